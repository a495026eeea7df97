"""`--working-tree`: the files are swept as they are, and edited in place."""

import pytest


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_work_that_is_not_committed_is_swept_and_edited(project, newline):
    project.git("config", "core.autocrlf", "input")
    project.models("first", "second", "third", mended=["second"])
    head = project.git("rev-parse", "HEAD")
    source = project.read("models.cc").replace("int main", '#include "new.h"\nint main').replace("\n", newline)
    project.write("models.cc", source.encode())
    project.write("new.h", "// not yet added\n")
    assert project.verdicts("verify", "--working-tree") == {"first": "needed", "second": "stale", "third": "needed"}
    assert "Edited 1 file in place" in project.unskip("fix", "--working-tree").stdout
    entry = '  broken_tests.insert({"second", "differs"});' + newline
    assert (project.path / "models.cc").read_bytes() == source.replace(entry, "").encode()
    assert project.git("rev-parse", "HEAD") == head and not project.git("branch", "--list", "unskip/*")
    assert project.git("status", "--short").split() == ["M", "models.cc", "??", "new.h"]

    project.reconfigure(suites=[{**project.config["suites"][0], "cases": ["second", "fourth"]}])
    project.unskip("quarantine", "--working-tree")
    assert '{"fourth", ' in project.read("models.cc") and not project.git("branch", "--list", "unskip/*")


def test_a_file_that_changes_meanwhile_is_refused(project):
    project.models("m", mended=["m"])
    build = project.config["builds"][0]
    project.reconfigure(builds=[{**build, "command": f"{build['command']} && echo // >>'{project.path}/models.cc'"}])
    assert "models.cc has changed during the sweep" in project.unskip("fix", "--working-tree", status=2).stderr
    assert '{"m", ' in project.read("models.cc")
    assert "--branch" in project.unskip("fix", "--working-tree", "--branch", "b", status=2).stderr
