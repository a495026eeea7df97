"""fixtures/qnn on Qualcomm's real backends. Of the wheels, only the oldest has the CPU backend."""
import shutil

import pytest
import yaml
from project import ROOT, UNSKIP, Project, dedent
from servers import TOOLS

WHEELS = TOOLS / "qnn"
SDK_OF = {"2.3.0": "2.47.0", "2.4.0": "2.48.40", "2.7.0": "2.51.0"}
NO_CPU_BACKEND = "QNN SetupBackend failed Unable to load backend, error:"
ON_NEWEST = {
    "GemmBias": "unproven",
    "MaxPoolCeil": "unproven",
    "RmsNorm": "stale",
    "MaxPoolCeil16": "needed",
    "Tanh": "stale",
    "Cos": "loose",
    "Softplus": "needed",
    "erf": "needed",
    "average_pool_ceil": "needed",
    "lp_pool": "stale",
    "rms_norm": "stale",
}


def wheel(release):
    return {"QNN_WHEEL": str(WHEELS / release / "onnxruntime_qnn")}


def findings(project, *words, **options):
    """By the name of the test or model, without its suite."""
    return {name.rpartition(".")[2]: it for name, it in project.by_name(*words, **options).items()}


def verdicts(found):
    return {name: it["verdict"] for name, it in found.items()}


def prepare(project):
    project.share_objects()
    project.env.update(wheel("2.7.0"), ORT_WHEEL=str(WHEELS / "runtime/onnxruntime"))
    return project


@pytest.fixture
def qnn(project):
    shutil.copytree(ROOT / "fixtures/qnn", project.path, dirs_exist_ok=True)
    project.config = {**yaml.safe_load(project.read(".unskip.yaml")), "policy": {"repeats": 2}}
    project.reconfigure()
    return prepare(project)


def test_the_demo_cleans_up_only_what_a_backend_ran(tmp_path):
    demo = prepare(Project(tmp_path / "demo", git=False))
    shown = demo.run("sh", ROOT / "fixtures/demo-qnn.sh", UNSKIP, WHEELS, "2.7.0", demo.path).stdout
    assert NO_CPU_BACKEND in shown

    found = findings(demo, "verify")
    assert verdicts(found) == ON_NEWEST
    assert found["RmsNorm"]["evidence"][0]["sdk"] == "QNN SDK 2.51.0"
    for name in ("GemmBias", "MaxPoolCeil"):
        assert NO_CPU_BACKEND in found[name]["reason"] and "libQnnCpu.so" in found[name]["reason"]
    assert not any("[1;31m" in it["reason"] or "[m" in it["reason"] for it in found.values())

    diff = demo.git("diff", "--unified=0", "main", "unskip/cleanup").splitlines()
    assert [line for line in diff if line.startswith(("-", "+")) and not line.startswith("---")] == dedent("""
        +++ b/models/broken.cc
        -    // These next 2 fail with QNN SDK 2.47.
        -    broken_tests.insert({"lp_pool", "not supported"});
        -    broken_tests.insert({"rms_norm", "does not finalize"});
        +++ b/tests/htp_test.cc
        -// Fails with QNN SDK 2.47: the graph does not finalize.
        -TEST(QnnHTPBackendTests, DISABLED_RmsNorm) { CheckOnHtp(RmsNorm(), 8); }
        +TEST(QnnHTPBackendTests, RmsNorm) { CheckOnHtp(RmsNorm(), 8); }
        -TEST(QnnHTPBackendTests, Tanh) {
        -  // Inaccurate near zero.
        -  CheckOnHtp({"Tanh", {Ramp({1, 2, 4, 8}, -6, 6)}}, 8, QDQTolerance(0.02f));
        -}
        +TEST(QnnHTPBackendTests, Tanh) { CheckOnHtp({"Tanh", {Ramp({1, 2, 4, 8}, -6, 6)}}, 8); }
        -  CheckOnHtp({"Cos", {Ramp({1, 2, 4, 8}, -4, 9)}}, 8, QDQTolerance(0.1f));
        +  CheckOnHtp({"Cos", {Ramp({1, 2, 4, 8}, -4, 9)}}, 8, QDQTolerance(0.0248f));
        """).splitlines()

    # Without unskip: the cleaned tree passes, and a test on the CPU backend passes only where that is missing.
    demo.git("merge", "-q", "unskip/cleanup")
    demo.run("make", "-j2")
    assert "[       OK ] QnnHTPBackendTests.RmsNorm" in demo.run("out/unit_tests").stdout
    assert "Succeeded: 3" in demo.run("out/run_model", "-e", "qnn").stdout
    refused = ("out/unit_tests", "--gtest_also_run_disabled_tests", "--gtest_filter=*_MaxPoolCeil")
    assert "[  PASSED  ] 1 test" in demo.run(*refused).stdout
    assert "Failed to compose Qnn graph" in demo.run(*refused, env=wheel("2.3.0"), status=1).stdout


def test_a_wheel_with_the_cpu_backend_answers_for_its_tests(qnn):
    found = findings(qnn, "verify", "tests/cpu_test.cc", env=wheel("2.3.0"))
    assert verdicts(found) == {"GemmBias": "stale", "MaxPoolCeil": "needed"}
    assert found["GemmBias"]["evidence"][0]["sdk"] == "QNN SDK 2.47.0"


def test_doctor_says_which_backends_ran(qnn):
    shown = qnn.unskip("doctor", env=wheel("2.3.0")).stdout
    assert "QnnCPUBackendTests, QnnHTPBackendTests ran, and loaded libQnnCpu.so, libQnnHtp.so\n" in shown

    shown = qnn.unskip("doctor", status=3).stdout
    assert "4 tests of QnnHTPBackendTests ran, and loaded libQnnHtp.so\n" in shown
    assert f"1 test of QnnCPUBackendTests ran without their backend: {NO_CPU_BACKEND}" in shown

    qnn.write("build_and_package_info.py", "package_name = 'onnxruntime-qnn'\n")
    assert "FAIL  target emulator: `identify`" in qnn.unskip("doctor", env={"QNN_WHEEL": qnn.path}, status=3).stdout


def test_a_silent_log_does_not_hide_the_missing_backend(qnn):
    qnn.write("src/ort.h", qnn.read("src/ort.h").replace("kLogErrors = 3", "kLogErrors = 4"))
    qnn.commit()
    found = findings(qnn, "verify", "tests/cpu_test.cc")
    assert verdicts(found) == {"GemmBias": "unproven", "MaxPoolCeil": "unproven"}
    assert all("libQnnCpu.so" in it["reason"] and NO_CPU_BACKEND not in it["reason"] for it in found.values())


@pytest.mark.parametrize("transport", ["sshd", "slurm"])
def test_the_models_on_another_machine(qnn, transport, request):
    qnn.reconfigure(targets=[{**qnn.config["targets"][0], **request.getfixturevalue(transport)}])
    found = findings(qnn, "verify", "models")
    assert verdicts(found) == {name: verdict for name, verdict in ON_NEWEST.items() if name.islower()}


def test_bisect_names_the_release_with_one_build(qnn):
    releases = [
        {"version": sdk, "run_env": [f"QNN_WHEEL={wheel(release)['QNN_WHEEL']}"]} for release, sdk in SDK_OF.items()
    ]
    counted = f"printf x >>'{qnn.outside}/builds' && {qnn.config['builds'][0]['command']}"
    qnn.reconfigure(sdk={"releases": releases}, builds=[{"name": "host", "command": counted}])
    del qnn.env["QNN_WHEEL"]
    scanned = findings(qnn, "scan")
    found = findings(qnn, "bisect", *(scanned[name]["id"] for name in ("RmsNorm", "lp_pool", "MaxPoolCeil")))
    mended = {name: it["mended_in"] for name, it in found.items() if it["mended_in"]}
    assert mended == {"RmsNorm": "2.48.40", "lp_pool": "2.48.40"}
    assert [it["result"] for it in found["RmsNorm"]["releases"]] == ["needed", "stale", "stale"]
    assert found["MaxPoolCeil"]["releases"][-1]["result"] == "unclear"
    assert qnn.builds() == 1
