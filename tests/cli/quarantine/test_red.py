"""Every command says which enabled tests fail, and a target on another SDK than the pinned one is an error."""

import json

import pytest


@pytest.mark.slow
def test_failing_tests_are_named_in_every_format(project):
    project.gtest("""
        TEST(S, DISABLED_Stale) { Check(0); }
        TEST(S, Red) { FAIL() << "<b>wrong</b>"; }
        TEST(S, Green) { Check(0); }
        """, targets=[{"name": "a", "identify": "echo SDK 2.41"}])
    report = json.loads(project.unskip("fix", "--format", "json").stdout)
    [red] = report["failing"]
    assert (red["test"], red["target"], red["file"], red["line"]) == ("S.Red", "a", "t.cc", 4)
    for form in ("text", "markdown", "html", "sarif"):
        text = project.unskip("verify", "--format", form).stdout
        assert "S.Red fails on a" in text and "unskip quarantine" in text and "S.Green fails" not in text
        assert form != "html" or "<b>wrong" not in text
    assert "red   S.Red on a: " in project.unskip("doctor").stdout


def test_a_target_on_another_sdk_than_the_pinned_one(project):
    project.write("pin", "2.41.0\n")
    targets = [{"name": "a", "env": [f"SDK={project.sdk}"], "identify": f"cat {project.outside}/version"}]
    project.models("m", mended=["m"], targets=targets, sdk={"pin": {"file": "pin", "pattern": "(?<version>[\\d.]+)"}})
    (project.outside / "version").write_text("QNN SDK 2.40.1")
    for command in ("verify", "fix", "quarantine", "doctor"):
        done = project.unskip(command, status=3)
        assert "the target a has SDK 2.40.1, but pin pins 2.41.0" in done.stdout + done.stderr
    for same in ("QNN SDK 2.41.0.251031", "2.41", "Linux 6.1"):
        (project.outside / "version").write_text(same)
        assert project.verdicts("verify") == {"m": "stale"}
