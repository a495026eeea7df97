"""Bundles for Windows, under PowerShell on Linux; the example workflows; and the demo through each kind of target."""
import json
import re
import shutil

import pytest
from cloud import EVERY_KIND, Cloud, assert_every_verdict
from project import ROOT, Project
from remote_checks import AWKWARD
from servers import TOOLS


@pytest.fixture
def windows(project):
    powershell = project.program(
        "powershell",
        f"""
        #!/bin/sh
        export HOME={project.outside} POWERSHELL_TELEMETRY_OPTOUT=1 POWERSHELL_UPDATECHECK=Off
        export DOTNET_SYSTEM_GLOBALIZATION_INVARIANT=1 DOTNET_ROOT={TOOLS}/powershell/lib/dotnet
        # Windows has no modes that a zip could lose.
        find "${{3%/*}}" -name '*.exe' -exec chmod +x {{}} +
        exec {TOOLS}/powershell/bin/pwsh "$@"
        """,
    )
    return Cloud(project, [powershell, "-NoProfile", "-File"], script="ps1")


def test_a_whole_fix_takes_two_round_trips(project, windows):
    project.gtest(EVERY_KIND, targets=[windows.target(identify="'SDK ' + 2.35")], policy={"timeout": 5})
    project.config["builds"][0]["command"] += ' && mv "$UNSKIP_BUILD_DIR/unit" "$UNSKIP_BUILD_DIR/unit.exe"'
    project.reconfigure()
    found = project.findings("fix")
    assert_every_verdict(found)
    assert windows.jobs() == ["1-a-1", "2-a-1"] and found[0]["evidence"][0]["sdk"] == "SDK 2.35"
    assert "timeout" in found[3]["reason"]


def test_a_runner_builds_from_the_patch_and_runs(project, windows):
    name, awkward = "it's $(a) model", AWKWARD + " ‘curly’"
    target = windows.target(env=["SDK={source}/sdk data", f"AWKWARD={awkward}"])
    project.sdk = project.path / "sdk data"
    project.models(name, "b", "c", mended=["c"], targets=[target], policy={"repeats": 2})
    project.mend(name, script=f'printf "%s|" "$1" "$2" "$AWKWARD" >{project.outside}/seen')
    project.reconfigure(
        builds=[{"name": "windows", "export": True, "command": 'g++ models.cc -o "$env:UNSKIP_BUILD_DIR/run.exe"'}],
        suites=[{**project.config["suites"][0], "data": ["sdk*"], "args": [awkward]}],
    )
    checkout = project.clone("cloud/the checkout")
    assert [finding["verdict"] for finding in windows.sweep_exported()] == ["stale", "needed", "stale"]
    assert windows.trips() == 2 and checkout.git("status", "--porcelain") == ""
    assert (project.outside / "seen").read_text() == f"{name}|{awkward}|{awkward}|"

    project.write("models.cc", project.read("models.cc") + "#error the SDK is missing\n")
    project.commit()
    checkout.git("pull", "-q")
    windows.behave()
    assert "the SDK is missing" in project.unskip("doctor", status=3).stdout


def test_bundles_share_one_build_and_take_no_private_file(project, windows):
    target = windows.target(env=["SDK={source}/data", "KEY={env:LICENCE}"], max_minutes=0.1)
    project.sdk = project.path / "data"
    project.models(*"abc", targets=[target], policy={"repeats": 1})
    project.mend("a", script='[ "$KEY" = "the key" ] || exit 1')
    command = f'Add-Content {project.outside}/builds "" ; g++ models.cc -o "$env:UNSKIP_BUILD_DIR/run.exe"'
    project.reconfigure(builds=[{"name": "windows", "export": True, "command": command}],
                        suites=[{**project.config["suites"][0], "data": ["data"]}])
    project.write("data/.env", "private")
    jobs, env, shell = project.outside / "jobs", {"LICENCE": "the key"}, windows.settings["shell"]
    project.unskip("export", jobs, env=env)
    for number, checkout in enumerate(([project.path], [project.path], []), 1):
        project.run(*shell, jobs / f"1-a-{number}/build.ps1", *checkout)
        assert [path.name for path in (jobs / f"1-a-{number}/source/data").iterdir()] == ["a"]
    assert project.builds() == 1 and "the key" not in (jobs / "1-a-1/plan.ps1").read_text()
    assert "set LICENCE" in project.run(*shell, jobs / "1-a-1/run.ps1", jobs / "results", status=2).stderr
    project.run(*shell, jobs / "1-a-1/run.ps1", jobs / "results", env=env)
    assert "<failure" not in (jobs / "results/junit.xml").read_text()


def test_the_example_workflows_pass_actionlint(project):
    for name in ("github-bot.yml", "github-stretches.yml", "unskip-trip.yml"):
        project.write(f".github/workflows/{name}", (ROOT / "tool/docs/examples" / name).read_bytes())
    project.run(f"{TOOLS}/actionlint/bin/actionlint", "-shellcheck", shutil.which("shellcheck"))


def test_the_demo_has_the_same_verdicts_every_way(tmp_path):
    project = Project(shutil.copytree(ROOT / "fixtures/tinyq", tmp_path / "demo"))
    project.share_objects()
    project.write("sdk.version", "2.35\n")
    live = project.read(".unskip.yaml").replace("policy:\n", "policy:\n  repeats: 3\n")
    # The emulated target would double the time.
    live = re.sub(r"  - name: (arm|aarch64)\n(    .*\n)+", "", live)
    project.write(".unskip.yaml", live)
    project.commit()
    cloud = Cloud(project)
    batch = f"    transport: batch\n    submit: {json.dumps(cloud.target()['submit'])}\n    tags:"
    (tmp_path / "batch.yaml").write_text(live.replace("    tags:", batch))

    # Each has a ledger of its own, and so knows nothing of the others.
    local = project.findings("fix", "--dry-run")
    settings = ("--config", tmp_path / "batch.yaml", "--state")
    submitted = project.findings("fix", "--dry-run", *settings, tmp_path / "submitted")
    # The first trip shows a flaky test, so those of its fixture take a trip of their own for more repeats.
    assert cloud.trips() == 3
    cloud.behave()
    exported = cloud.sweep_exported(*settings, tmp_path / "state")
    assert cloud.trips() == 3

    assert {finding["verdict"] for finding in local} == {"stale", "loose", "needed", "flaky", "unproven", "held"}
    for found in (submitted, exported):
        assert [(f["id"], f["verdict"]) for f in found] == [(f["id"], f["verdict"]) for f in local]
        assert [f.get("proposed") or 0 for f in found] == pytest.approx([f.get("proposed") or 0 for f in local], 0.02)
