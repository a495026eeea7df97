"""A pass counts only if the backend did the work: signs in the log, and libraries that have to be loaded."""
import pytest
from cloud import Cloud
from proofs import named, outcomes

# A runtime that computes on the CPU when its backend is missing. It unloads the backend before anything is compared.
RUNTIME = r"""
    #include <dlfcn.h>
    inline bool Offloads(const char* library, const char* complaint = nullptr) {
      void* backend = dlopen(library, RTLD_NOW);
      if (!backend && complaint) fprintf(stderr, "\033[1;31m12:00 [E] %s %s\033[m\n", complaint, library);
      return backend && dlclose(backend) == 0;
    }
    """
SIGNS = RUNTIME + r"""
    inline double Error(const char* library) { return Offloads(library, "QNN SetupBackend failed") ? 0.001 : 0; }
    inline bool Once() { static const bool up = Offloads("libQnnCpu.so", "QNN SetupBackend failed"); return up; }
    struct Shared : testing::Test { static void SetUpTestSuite() { Error("libQnnCpu.so"); } };
    TEST(Cpu, Enabled) { Check(Error("libQnnCpu.so")); }
    TEST(Cpu, DISABLED_Passes) { Check(Error("libQnnCpu.so")); }
    TEST(Cpu, DISABLED_Fails) { Check(1 + Error("libQnnCpu.so")); }
    TEST(Cpu, DISABLED_Floods) { Check(Error("libQnnCpu.so")); puts(std::string(900000, '\n').c_str()); }
    TEST(Cpu, Loose) { Check(Error("libQnnCpu.so"), QDQTolerance(0.1f)); }
    TEST(Cached, DISABLED_First) { Check(Once()); }
    TEST(Cached, DISABLED_Second) { Check(Once()); }
    TEST_F(Shared, DISABLED_InSetUp) { Check(0); }
    TEST(Own, DISABLED_Sign) { Check(Offloads("libnpu.so", "npu: no device")); }
    TEST(Htp, Enabled) { Check(Error("libQnnHtp.so")); }
    TEST(Htp, DISABLED_Passes) { Check(Error("libQnnHtp.so")); }
    TEST(Htp, Loose) { Check(Error("libQnnHtp.so"), QDQTolerance(0.2f)); }
    """
SILENT = RUNTIME + """
    TEST(QnnCPUBackendTests, Enabled) { Check(Offloads("libQnnCpu.so") * 0.001); }
    TEST(QnnCPUBackendTests, DISABLED_Passes) { Check(Offloads("libQnnCpu.so") * 0.001); }
    TEST(QnnCPUBackendTests, DISABLED_OnAnother) { Check(Offloads("libQnnHtp.so") * 0.001); }
    TEST(QnnHTPBackendTests, Enabled) { Check(Offloads("libQnnHtp.so") * 0.001); }
    TEST(QnnHTPBackendTests, DISABLED_Passes) { Check(Offloads("libQnnHtp.so") * 0.001); }
    TEST(QnnHTPBackendTests, DISABLED_Crashes) { dlopen("libQnnHtp.so", RTLD_NOW); abort(); }
    TEST(QnnHTPBackendTests, DISABLED_KeepsItLoaded) { EXPECT_TRUE(dlopen("libQnnHtp.so", RTLD_NOW)); }
    TEST(QnnHTPBackendTests, DISABLED_NeverAsks) { Check(0); }
    """


def install(project, directory, *libraries):
    directory.mkdir(parents=True, exist_ok=True)
    for library in libraries:
        project.run("gcc", "-xc", "-shared", "-o", directory / library, "-", input=b"int version;")


@pytest.mark.parametrize("transport", ["local", pytest.param("batch", marks=pytest.mark.slow)])
def test_a_sign_in_the_log_voids_the_results_of_its_backend_alone(project, transport):
    install(project, project.sdk, "libQnnHtp.so")
    target = Cloud(project).target() if transport == "batch" else {"name": "a"}
    target.update(env=[f"LD_LIBRARY_PATH={project.sdk}"], tags=["cpu", "htp"])
    project.gtest(SIGNS, targets=[target], backend_down=["npu: no device"])
    findings = project.findings("fix")
    voided = "Cpu.Passes Cpu.Fails Cpu.Floods Cpu.Loose Cached.First Cached.Second Shared.InSetUp Own.Sign".split()
    assert outcomes(findings) == {**dict.fromkeys(voided, "control open"), "Htp.Passes": "stale", "Htp.Loose": "stale"}
    assert named(findings, "Cpu.Passes")["reason"].endswith(": QNN SetupBackend failed libQnnCpu.so")
    assert named(findings, "Own.Sign")["reason"].endswith(": npu: no device libnpu.so")
    assert project.cleaned("t.cc").count("DISABLED_") == 7


def test_a_model_that_passes_without_its_backend_stays_listed(project):
    project.models("fallen", "sound", mended=["sound"])
    project.mend("fallen", script="echo 'ERROR: TfLiteGpuDelegate Prepare: delegate is not initialized' >&2")
    assert outcomes(project.findings("fix")) == {"fallen": "control open", "sound": "stale"}


def test_a_pack_brings_signs_and_an_empty_one_is_refused(project):
    project.write("npu.yaml", "version: 1\nbackend_down: [the NPU is asleep]\n")
    project.models("fallen", rules=["onnxruntime", "npu.yaml"])
    project.mend("fallen", script="echo the NPU is asleep")
    assert project.verdicts("verify") == {"fallen": "unproven"}
    project.write("npu.yaml", "version: 1\nbackend_down: ['']\n")
    assert "npu.yaml:2: backend_down: expected words" in project.unskip("verify", status=2).stderr


def test_the_presets_libraries_give_a_silent_fallback_away(project):
    libraries = project.sdk / "lib/x86_64-linux-clang"
    install(project, libraries, "libQnnHtp.so")
    (project.sdk / "sdk.yaml").write_text("version: 2.40.0\n")
    project.env["QNN_SDK_ROOT"] = str(project.sdk)
    project.gtest(SILENT, targets=[{"name": "a", "preset": "qnn-simulator", "tags": ["cpu", "htp"]}])
    findings = project.findings("fix")
    assert outcomes(findings) == {
        "QnnCPUBackendTests.Passes": "control open",
        "QnnCPUBackendTests.OnAnother": "control open",
        "QnnHTPBackendTests.Passes": "stale",
        "QnnHTPBackendTests.Crashes": "needed",
        "QnnHTPBackendTests.KeepsItLoaded": "stale",
        "QnnHTPBackendTests.NeverAsks": "control open",
    }
    assert named(findings, "QnnCPUBackendTests.Passes")["reason"].endswith("never loaded libQnnCpu.so")

    said = project.unskip("doctor", status=3).stdout
    assert "ok    backends of suite unit on a: 1 test of QnnHTPBackendTests ran, and loaded libQnnHtp.so\n" in said
    assert "FAIL  backends of suite unit on a: 1 test of QnnCPUBackendTests ran without their backend" in said

    install(project, libraries, "libQnnCpu.so")
    assert "2 tests of QnnCPUBackendTests, QnnHTPBackendTests ran, and loaded " in project.unskip("doctor").stdout
    assert project.verdicts("verify", "--fresh")["QnnCPUBackendTests.Passes"] == "stale"


def test_doctor_quotes_the_sign(project):
    install(project, project.sdk, "libQnnHtp.so")
    project.gtest(SIGNS, targets=[{"name": "a", "env": [f"LD_LIBRARY_PATH={project.sdk}"]}])
    said = project.unskip("doctor", status=3).stdout
    assert "2 tests of Htp ran, and none says that a backend did not start\n" in said
    assert "2 tests of Cpu ran without their backend: QNN SetupBackend failed libQnnCpu.so\n" in said


def test_a_library_is_named_without_its_directory(project):
    project.models("a", targets=[{"name": "a", "libraries": ["/opt/libnpu.so"]}])
    assert "libraries: expected a file name without a directory" in project.unskip("verify", status=2).stderr


def test_a_presets_variable_that_is_not_set_is_named(project):
    project.env.pop("QNN_WHEEL", None)
    project.models("a", targets=[{"name": "a", "preset": "qnn-wheel"}])
    assert "the variable QNN_WHEEL is not set" in project.unskip("doctor", "--no-build", status=3).stdout
