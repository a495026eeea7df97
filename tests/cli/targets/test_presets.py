"""The presets for ONNX Runtime and its QNN plugin, on a build directory of their shape with stand-ins for programs."""
import pytest
import yaml

PLUGIN = "Release/onnxruntime_plugin_ep_onnx_test -j 1 -n unskip_no_such_test --plugin_ep_libs qnn|{} --plugin_eps qnn"
UPSTREAM = "onnx_test_runner -j 1 -n unskip_no_such_test -e qnn"
RUNNERS = {
    "qnn-ep-models": PLUGIN.format("libonnxruntime_providers_qnn.so") + " -i backend_type|{} cases",
    "qnn-ep-windows-models": PLUGIN.format("onnxruntime_providers_qnn.dll") + " -i backend_type|{} cases",
    "ort-models": f"Release/{UPSTREAM} -i backend_type|{{}} cases",
    "qnn-models": f"{UPSTREAM} -i backend_type|{{}} -C session.disable_cpu_ep_fallback|1 cases",
}
PROGRAM = """
    #!/bin/sh
    echo "${0#$UNSKIP_BUILD_DIR/} $*" >>"$SEEN"
    for word; do case $word in --gtest_output=json:*)
        [ -e testdata/x ] && echo '{"testsuites": [{"name": "S", "testsuite": [{"name": "T"}]}]}' >"${word#*:}"
    esac; done
    echo "result: Total test cases: 0"
    """
BUILD = """
    for d in "$UNSKIP_BUILD_DIR" "$UNSKIP_BUILD_DIR/Release"; do
        mkdir -p "$d/testdata" && touch "$d/testdata/x" "$d/libonnxruntime.so.1" "$d/libQnnHtp.so" "$d/big.a"
        for p in onnxruntime_plugin_ep_onnx_test onnx_test_runner onnxruntime_provider_test onnxruntime_test_all; do
            cp program "$d/$p"
        done
    done""".strip()


@pytest.fixture
def phone(project):
    """A target whose SDK is not on this machine, since the build brings its libraries along."""
    project.write("program", PROGRAM).chmod(0o755)
    project.program("adb", '#!/bin/sh\nexec sh -c "$3"\n')
    return {
        "name": "a",
        "preset": "qnn-android",
        "dir": str(project.outside / "phone"),
        "deploy": ["!{env:QNN_SDK_ROOT}/*"],
        "env": [f"SEEN={project.outside}/seen"],
        "identify": "true",
    }


def test_each_model_runner_gets_the_options_of_its_project(project, phone):
    wanted = {f"{name}-{unit}": line.format(unit) for name, line in RUNNERS.items() for unit in ("cpu", "gpu", "htp")}
    project.configure(BUILD, [{"name": name, "preset": name, "args": ["cases"]} for name in wanted], [phone])
    project.unskip("doctor")
    assert (project.outside / "seen").read_text().splitlines() == list(wanted.values())


def test_unit_tests_find_their_data_and_libraries_on_a_device(project, phone):
    names = ["qnn-ep-unit", "ort-unit", "ort-test-all", "qnn-unit"]
    project.configure(BUILD, [{"name": name, "preset": name} for name in names], [phone])
    assert project.unskip("doctor").stdout.count("on a: 1 test") == 4
    [sent] = project.outside.glob("phone/*/build/Release")
    assert sorted(path.name for path in sent.iterdir()) == [
        "libQnnHtp.so",
        "libonnxruntime.so.1",
        "onnxruntime_provider_test",
        "onnxruntime_test_all",
        "testdata",
    ]


def test_the_preset_of_a_phone_serves_in_a_device_cloud(project, phone):
    del phone["dir"]
    phone.update(transport="batch", submit='sh "$UNSKIP_BUNDLE/run.sh" "$UNSKIP_RESULTS"')
    project.configure(BUILD, [{"name": "s", "preset": "qnn-ep-unit"}], [phone])
    assert "suite s on a: 1 test" in project.unskip("doctor").stdout
    project.reconfigure(targets=[{**phone, "reset": "true"}])
    assert "reset: with `transport: batch`" in project.unskip("doctor", status=2).stderr


def test_a_pattern_of_a_preset_is_dropped(project, phone):
    project.configure(BUILD, [{"name": "s", "preset": "ort-models-cpu", "deploy": ["!*", "Release/libonnx*"]}], [phone])
    project.unskip("doctor")
    sent = project.outside.glob("phone/*/build/*/*")
    assert sorted(path.name for path in sent) == ["libonnxruntime.so.1", "onnx_test_runner"]


@pytest.mark.parametrize(
    "path, text, presets",
    [
        ("cmake/patches/ort_core/1.patch", "", ["qnn-ep-unit", "qnn-ep-models-cpu"]),
        ("cmake/onnxruntime_unittests.cmake", "onnxruntime_provider_test", ["ort-unit", "ort-models-cpu"]),
        ("cmake/onnxruntime_unittests.cmake", "onnxruntime_test_all", ["ort-test-all", "ort-models-cpu"]),
    ],
)
def test_init_picks_the_presets_of_the_checkout(project, path, text, presets):
    project.write(path, text)
    project.write("build.sh", "")
    project.write("onnxruntime/test/providers/qnn/t.cc", "TEST(S, DISABLED_A) {}\n")
    project.write("onnxruntime/test/onnx/m.cc", 'void F() { broken_tests->insert({"a", "b"}); }\n')
    project.unskip("init")
    config = yaml.safe_load(project.read(".unskip.yaml"))
    assert [suite["preset"] for suite in config["suites"]] == presets
    assert "--config Release" in config["builds"][0]["command"] and len(project.findings("scan")) == 2
