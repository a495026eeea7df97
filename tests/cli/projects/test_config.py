import pytest
import yaml
from project import ROOT

LAB = "builds: [{name: host, command: make}]\ntargets:\n  - name: a\n"


@pytest.mark.parametrize(
    "text, message",
    [
        ("version: 1\npolicy:\n  repeat: 3\n", ":3: policy.repeat: unknown key; the keys here are repeats,"),
        ("policy:\n  repeats: many\n", ":2: policy.repeats: expected a whole number"),
        ("policy:\n  margin: 5%\n", ":2: policy.margin: expected a number"),
        ("\nversion: 2\n", ":2: version: this unskip reads version 1"),
        ("rules: [gtst]\n", ":1: rules: 'gtst' is none of"),
        ("rules: [ours.yaml]\n", ":1: rules: there is no file"),
        ("exclude: x\n", ":1: exclude: expected a list"),
        ("exclude: []\nexclude: []\n", ":2: exclude: this key stands twice"),
        ("sdk:\n  keep_recent: 2\n", ":2: sdk.keep_recent: needs `sdk.pin`"),
        ("sdk:\n  pin: {file: a, pattern: '('}\n", ":2: sdk.pin.pattern: not a valid pattern"),
        ("builds:\n  - name: a\n", ":2: command: this key is required"),
        ("builds:\n  - {name: ../a, command: x}\n", ":2: name: use letters"),
        (LAB + "    build: hots\n", ":4: build: no build is named 'hots'"),
        (LAB + "    transport: usb\n", ":4: transport: 'usb' is none of local, ssh, adb, slurm"),
        (LAB + "    transport: ssh\n", ":3: devices: the ssh transport needs"),
        (LAB + "    env: [HTP]\n", ":4: env: expected NAME=value"),
        (LAB + "    preset: nope\n", ":4: preset: unknown preset; the presets are qnn-android"),
        (LAB + "    preset: qnn-android\n    deploy: ['!nope']\n", ":5: deploy: this drops nothing"),
        (LAB + "  - name: a\n", ":4: name: 'a' is taken"),
        (
            "suites:\n  - name: s\n    runner: command\n    command: [run, {name}]\n",
            ":4: command: expected text; put quotes",
        ),
        ("suites:\n  - {name: s, runner: cunit, command: [a]}\n", ":2: runner: 'cunit' is none of"),
        ("hook: {require: [ticket]}\n", ":1: hook.require: 'ticket' is none of"),
        ("policy:\n\trepeats: 3\n", ":2: not valid YAML"),
        ("sdk: &a {<<: *a}\n", ":1: sdk: aliases expand to too much"),
    ],
)
def test_a_mistake_names_file_line_and_key(project, text, message):
    project.write(".unskip.yaml", text.encode())
    assert ".unskip.yaml" + message in project.unskip("scan", status=2).stderr


def test_a_mistake_in_a_pack(project):
    project.write(".unskip.yaml", "rules: [ours.yaml]\n")
    project.write("ours.yaml", "rules:\n  - id: a\n    match: argument\n    name: Near\n")
    assert "ours.yaml:2: position: required by" in project.unskip("scan", status=2).stderr


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_as_people_save_it(project, encoding):
    project.write("a/t.cc", "TEST(S, DISABLED_A) {}\n")
    project.write("t.cc", "TEST(S, DISABLED_B) {}\n")
    project.write(".unskip.yaml", "---\r\n# größer\r\nexclude:\r\n- a/*\r\npolicy:\r\n".encode(encoding))
    assert list(project.by_name("scan")) == ["S.B"]


def test_usage(project):
    assert project.unskip("--version").stdout.startswith("unskip 0.")
    assert "Commands:" in project.unskip(status=2).stderr
    assert "no command 'sweep'" in project.unskip("sweep", status=2).stderr
    assert "--nope" in project.unskip("scan", "--nope", status=2).stderr
    project.commit()
    assert "unskip init" in project.unskip("verify", status=2).stderr
    manual = project.unskip("--generate=man").stdout.replace("\\-", "-")
    completions = [project.unskip(f"--generate={shell}").stdout for shell in ("bash", "zsh")]
    for command in "scan verify fix edit explain restore init doctor hook bot export import bisect".split():
        text = project.unskip(command, "--help").stdout
        assert f"unskip {command}" in text.partition("Examples:")[2]
        flags = {word.split("=")[0] for word in text.partition("Examples:")[0].split() if word.startswith("--")}
        assert not [word for word in flags | {command} for other in [manual, *completions] if word not in other]


@pytest.mark.parametrize(
    "words, expected",
    [
        ("ve", "verify"),
        ("-C here fix --dr", "--dry-run"),
        ("scan --dr", ""),
        ("scan --format sa", "sarif"),
        ("fix --branch --", ""),
        ("fix --fresh --na", "--narrow"),
    ],
)
def test_completion_in_bash(project, words, expected):
    call = f'COMP_WORDS=(unskip {words}); COMP_CWORD={len(words.split())}; _unskip; echo "${{COMPREPLY[@]}}"'
    assert project.run("bash", "-c", project.unskip("--generate=bash").stdout + call).stdout == expected + "\n"


@pytest.mark.parametrize("target", sorted(path.stem for path in (ROOT / "hw/presets/targets").iterdir()))
def test_presets_load(project, target):
    suites = [{"name": path.stem, "preset": path.stem} for path in (ROOT / "hw/presets/suites").iterdir()]
    project.configure("true", suites, [{"name": "a", "preset": target, "devices": ["one"]}])
    assert project.findings("scan") == []


def test_a_preset_is_extended_and_overridden(project):
    project.sdk.mkdir()
    (project.sdk / "sdk.yaml").write_text("product: QAIRT\nversion: 2.35.0\n")
    project.configure(
        "true",
        [{"name": "s", "preset": "qnn-unit", "command": ["other"]}],
        [{"name": "a", "preset": "qnn-simulator", "env": ["MORE=1"]}],
    )
    done = project.unskip("doctor", env={"QNN_SDK_ROOT": str(project.sdk)}, status=3)
    assert "target a: QNN SDK 2.35.0" in done.stdout and "/other; does the build make it?" in done.stdout


def test_init_writes_what_it_finds(project):
    project.write("SConstruct", "")
    project.write("test/a b.cc", "TEST(S, DISABLED_A) { Run(QDQTolerance(0.1f)); }\n")
    project.write("m/m.cc", 'void F() { if (provider_name == "npu") broken_tests->insert({"a", "b"}); }\n')
    project.unskip("init")
    config = yaml.safe_load(project.read(".unskip.yaml"))
    assert config["builds"][0]["command"].startswith("scons") and config["rules"] == ["gtest", "onnxruntime"]
    assert [(s["files"], s.get("provider")) for s in config["suites"]] == [(["test/*"], None), (["m/*"], "npu")]
    assert len(project.findings("scan")) == 3
    assert "exists already" in project.unskip("init", status=2).stderr


def test_doctor(project):
    project.models("a")
    assert "ok    suite models on a" in project.unskip("doctor").stdout
    project.reconfigure(targets=[{"name": "a", "identify": "echo no chip; exit 1", "wrapper": ["no-such-qemu"]}])
    text = project.unskip("doctor", "--no-build", status=3).stdout
    assert "FAIL  target a: `identify` exited with status 1: no chip" in text and "FAIL  no-such-qemu" in text


def test_doctor_fails_a_suite_that_lists_no_test(project):
    project.gtest("#ifdef WITH_BACKEND\nTEST(S, DISABLED_A) { Check(0); }\n#endif\n", flags="-lgtest_main")
    assert "FAIL  suite unit on a: the program lists no test" in project.unskip("doctor", status=3).stdout
