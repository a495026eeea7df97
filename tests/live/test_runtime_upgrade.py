"""A real upgrade: a list of broken tests that was true on ONNX Runtime 1.20.1, swept against 1.24.2."""
import shutil

import pytest
import yaml
from project import ROOT
from servers import TOOLS

MENDED = {f"{op}_uint8" for op in ("add", "sub", "mul", "div", "max", "min")} | {"max_int8", "min_int8"}


@pytest.fixture
def upgrade(project):
    shutil.copytree(ROOT / "fixtures/ort-upgrade", project.path, dirs_exist_ok=True)
    project.config = {**yaml.safe_load(project.read(".unskip.yaml")), "policy": {"repeats": 3}}
    project.env.update(ONNX_CASES="/usr/share/libonnx-testdata/data/node", ORT=str(TOOLS / "ort-1.24.2"))
    project.reconfigure()
    return project


def test_against_the_old_release_nothing_is_removed(upgrade):
    assert list(upgrade.verdicts("fix", env={"ORT": str(TOOLS / "ort-1.20.1")}).values()) == ["needed"] * 15
    assert upgrade.git("branch", "--list", "unskip/*") == ""


@pytest.mark.parametrize("transport", ["local", "sshd", "slurm"])
def test_against_the_new_release_the_mended_eight_are_removed(upgrade, transport, request):
    settings = {} if transport == "local" else request.getfixturevalue(transport)
    upgrade.reconfigure(targets=[{**upgrade.config["targets"][0], **settings}])
    found = upgrade.by_name("fix")
    assert {name for name, f in found.items() if f["verdict"] != "needed"} == MENDED
    assert found["add_uint8"]["evidence"][0]["sdk"] == "ONNX Runtime 1.24.2"
    upgrade.git("merge", "-q", "unskip/cleanup")
    assert set(upgrade.by_name("scan")) == set(found) - MENDED
    assert "8-bit arithmetic" not in upgrade.read("broken_tests.cc") and "Max and Min" in upgrade.read(
        "broken_tests.cc"
    )


def test_with_both_releases_the_old_one_is_the_reason(upgrade):
    versions = {"oldest": "1.20.1", "newest": "1.24.2"}
    upgrade.reconfigure(
        builds=[
            {"name": name, "command": f'sh build.sh {TOOLS}/ort-{version} "$UNSKIP_BUILD_DIR"'}
            for name, version in versions.items()
        ],
        targets=[{**upgrade.config["targets"][0], "name": name, "build": name} for name in versions],
    )
    found = upgrade.by_name("fix")
    assert {f["verdict"] for f in found.values()} == {"needed"} and upgrade.git("branch", "--list", "unskip/*") == ""
    assert {name for name, f in found.items() if "workaround on oldest:" in f["reason"]} == MENDED


def test_bisect_names_the_release_that_mended_add_uint8(upgrade):
    releases = ["1.15.1", "1.16.0", "1.16.3", "1.20.1", "1.24.2"]
    upgrade.reconfigure(sdk={"releases": [{"version": it, "env": [f"ORT={TOOLS}/ort-{it}"]} for it in releases]})
    found = upgrade.by_name("bisect")
    assert {name: f["mended_in"] for name, f in found.items() if f["mended_in"]} == dict.fromkeys(MENDED, "1.24.2")
    assert [it["result"] for it in found["add_uint8"]["releases"]] == ["untried"] * 2 + ["needed"] * 2 + ["stale"]
    assert upgrade.by_name("fix")["add_uint8"]["notes"] == ["mended in 1.24.2"]

    # The same without unskip: the answer, and the release before it. With no provider named, the list is empty.
    for release, result in (("1.20.1", "Succeeded: 0"), ("1.24.2", "Succeeded: 1")):
        build = upgrade.outside / release
        build.mkdir()
        upgrade.run("sh", "build.sh", TOOLS / f"ort-{release}", build)
        shown = upgrade.run(build / "node_runner", "-n", "add_uint8", upgrade.env["ONNX_CASES"], status=None).stdout
        assert "Total test cases: 1" in shown and result in shown
