import shutil

import pytest
from project import ROOT, Project


@pytest.fixture(scope="module")
def published(tmp_path_factory):
    """A repository of the sources as they are now."""
    copy = Project(tmp_path_factory.mktemp("published") / "unskip")
    shutil.copytree(ROOT, copy.path, dirs_exist_ok=True, ignore=lambda at, _: ["build", ".git"] * (at == str(ROOT)))
    copy.commit()
    return copy


def sweeps(project, program):
    target = {"name": "a", "preset": "qnn-simulator", "identify": "true", "libraries": ["!*"]}
    project.gtest("TEST(S, DISABLED_A) { Check(0); }\n", targets=[target])
    assert "Made 1 commit" in project.run(program, "fix").stdout
    project.git("branch", "-D", "unskip/cleanup")


def test_install_from_a_clone_and_from_the_package(project, published):
    clone, stage, unpacked = (
        project.clone("clone", source=f"file://{published.path}"),
        project.outside / "st age",
        project.outside / "deb",
    )
    clone.share_objects()
    clone.run("make", "install", f"DESTDIR={stage}", "PREFIX=/opt/u")
    clone.run("make", "uninstall", f"DESTDIR={stage}", "PREFIX=/opt/u")
    assert not [path for path in stage.rglob("*") if path.is_file()]
    clone.run("make", "install", "deb", f"DESTDIR={stage}", "PREFIX=/opt/u")
    [package] = (clone.path / "build").glob("unskip_*.deb")
    assert "libclang" in project.run("dpkg-deb", "-f", package, "Depends").stdout
    assert "Inst unskip" in project.run("apt-get", "install", "--simulate", package).stdout
    project.run("dpkg-deb", "-x", package, unpacked)
    shutil.rmtree(clone.path)

    sweeps(project, stage / "opt/u/bin/unskip")
    sweeps(project, unpacked / "usr/bin/unskip")
    manual = project.run("man", "--warnings", "-l", unpacked / "usr/share/man/man1/unskip.1.gz")
    assert "EXIT STATUS" in manual.stdout and manual.stderr == ""
    assert (unpacked / "usr/share/zsh/vendor-completions/_unskip").exists()
    for words, expected in (
        ("unskip ve", "verify"),
        ("unskip fix --dr", "--dry-run"),
        ("unskip scan --format sa", "sarif"),
    ):
        assert (
            project.run(
                "bash",
                "-c",
                f'. "$0"; COMP_WORDS=({words}); COMP_CWORD={words.count(" ")}; _unskip; echo "${{COMPREPLY[@]}}"',
                unpacked / "usr/share/bash-completion/completions/unskip",
            ).stdout
            == expected + "\n"
        )


def test_the_hook_through_pre_commit(project, published):
    project.share_objects()
    project.write(
        ".pre-commit-config.yaml",
        f"""
        repos:
          - repo: file://{published.path}
            rev: {published.git("rev-parse", "HEAD")}
            hooks: [{{id: unskip}}]
        """,
    )
    project.write("t.cc", "TEST(S, A) { Run(); }\n")
    project.run("/usr/bin/pre-commit", "install")
    project.commit()
    project.write("t.cc", "TEST(S, DISABLED_A) { Run(); }\n")
    assert (
        "S.DISABLED_A: this disabled-test is new and gives no reason"
        in project.run("git", "commit", "-am", "x", status=1).stderr
    )
    project.write("t.cc", "// Fails on QNN SDK 2.35.\nTEST(S, DISABLED_A) { Run(); }\n")
    assert "Passed" in project.run("git", "commit", "-am", "x").stderr
