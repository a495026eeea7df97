import os

import pytest
from project import Project


@pytest.fixture
def origin(project):
    project.write("docs/far/readme", "x")
    project.models("a", "b", mended=["a"])
    project.commit()
    project.git("config", "uploadpack.allowFilter", "true")
    return project


def cleans(project, **options):
    before = project.git("status", "--porcelain"), project.git("rev-parse", "HEAD")
    assert list(project.by_name("scan", **options)) == ["a", "b"]
    assert project.verdicts("fix", **options) == {"a": "stale", "b": "needed"}
    assert project.git("diff", "--numstat", "HEAD", "unskip/cleanup") == "0\t1\tmodels.cc"
    assert (project.git("status", "--porcelain"), project.git("rev-parse", "HEAD")) == before
    project.unskip("hook", **options)
    project.git("fsck", "--strict")


@pytest.mark.parametrize(
    "flags, then",
    [
        (["--depth=1"], []),
        (["--filter=blob:none"], []),
        (["--filter=tree:0"], []),
        ([], ["checkout", "-q", "--detach"]),
        (["--sparse"], []),
        ([], ["sparse-checkout", "set", "--sparse-index", "none"]),
        ([], ["update-index", "--split-index"]),
        ([], ["update-index", "--index-version", "4"]),
        (["--config", "core.autocrlf=true"], []),
        (["--separate-git-dir=../apart"], []),
    ],
    ids=str,
)
def test_clones(origin, flags, then):
    clone = origin.clone("my clone ü", *flags)
    if then:
        clone.git(*then)
    cleans(clone)


def test_a_linked_worktree_from_a_subdirectory(origin):
    origin.git("worktree", "add", "-q", "-b", "side", origin.outside / "linked")
    linked = Project(origin.outside / "linked", git=False)
    cleans(linked, cwd=linked.path / "docs/far")
    assert list(linked.by_name("verify", "../models.cc", cwd=linked.path / "docs")) == ["a", "b"]
    assert "no such path" in linked.unskip("verify", "nothing", status=2).stderr


def test_what_a_build_gets(origin):
    library = Project(origin.outside / "library")
    library.write("lib.h", "TEST(S, DISABLED_NotOurs) {}")
    library.commit()
    origin.git("submodule", "add", "-q", library.path, "lib")
    origin.git("lfs", "install", "--local")
    origin.write(".gitattributes", "*.bin filter=lfs -text\n*.bat eol=crlf\n*.cc text eol=crlf\n")
    origin.write("weights.bin", "real weights")
    origin.write("run.bat", "a\n")
    origin.write("tool.sh", "#!/bin/sh\n").chmod(0o755)
    os.symlink("docs/far", origin.path / "link")
    origin.config["builds"][0]["command"] += (
        " && grep -q NotOurs lib/lib.h && grep -q 'real weights' weights.bin && ./tool.sh"
        " && test -L link && test -f link/readme && test $(wc -c <run.bat) = 3"
        f" && test $(git -C lib rev-parse HEAD) = {library.git('rev-parse', 'HEAD')}"
    )
    origin.reconfigure()
    cleans(origin)

    bare = origin.clone("without")
    assert "submodule is not checked out" in bare.unskip("verify", status=3).stderr


def test_the_workspace_follows_head_and_stays_incremental(origin):
    origin.write("gone.txt", "x")
    origin.commit()
    origin.unskip("verify")
    workspace = origin.path / ".git/unskip/workspace"
    times = [(workspace / name).stat().st_mtime_ns for name in ("docs/far/readme", "models.cc")]
    origin.unskip("verify")
    assert (workspace / "models.cc").stat().st_mtime_ns == times[1]
    origin.git("rm", "-q", "gone.txt")
    origin.commit()
    origin.unskip("verify")
    assert not (workspace / "gone.txt").exists()
    assert (workspace / "docs/far/readme").stat().st_mtime_ns == times[0]


def test_a_link_that_becomes_a_directory_is_not_written_through(origin):
    (origin.outside / "elsewhere").mkdir()
    os.symlink(origin.outside / "elsewhere", origin.path / "data")
    origin.commit()
    origin.unskip("verify")
    (origin.path / "data").unlink()
    origin.write("data/file", "x")
    origin.commit()
    origin.unskip("verify")
    assert not list((origin.outside / "elsewhere").iterdir())
    assert (origin.path / ".git/unskip/workspace/data/file").exists()


def test_messages_name_the_cause(origin, tmp_path):
    missing = origin.clone("missing", "--sparse", "--filter=blob:none")
    assert "docs/far/readme: it is not in this partial clone" in missing.unskip("verify", status=2).stderr

    for name, git, message in (("new", True, "no commits yet"), ("plain", False, "not in a git repository")):
        other = Project(tmp_path / name, git=git)
        other.write(".unskip.yaml", origin.read(".unskip.yaml"))
        other.write("t.cc", "TEST(S, DISABLED_A) {}")
        assert len(other.findings("scan", "--history")) == 1
        assert message in other.unskip("fix", status=2).stderr

    origin.git("config", "core.repositoryformatversion", "1")
    origin.git("config", "extensions.future", "true")
    assert "repository format" in origin.unskip("verify", status=2).stderr
    assert len(origin.findings("scan")) == 2


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can give a directory away")
def test_another_users_repository(origin):
    origin.run("chown", "-R", "nobody", origin.path)
    assert "belongs to another user" in origin.unskip("verify", status=2).stderr


@pytest.mark.parametrize("blocker", ["unskip", "unskip/cleanup/old"])
def test_a_branch_in_the_way_is_named_before_any_build(project, blocker):
    project.models("a", mended=["a"])
    project.git("branch", blocker)
    assert f"beside the branch {blocker}\n" in project.unskip("fix", status=2).stderr
    assert project.builds() == 0
    project.git("branch", "-m", blocker, "unskip/cleanups")
    assert project.verdicts("fix") == {"a": "stale"}


def test_precious_objects_and_a_worktrees_own_settings(project):
    project.models("a", mended=["a"])
    project.git("config", "core.repositoryFormatVersion", "1")
    project.git("config", "extensions.preciousObjects", "true")
    project.git("config", "extensions.worktreeConfig", "true")
    project.git("worktree", "add", "-q", project.outside / "linked")
    linked = Project(project.outside / "linked", git=False)
    linked.git("config", "--worktree", "user.email", "linked@localhost")
    linked.unskip("fix")
    project.unskip("fix", "--branch", "other")
    assert project.git("log", "-1", "--format=%ae", "unskip/cleanup") == "linked@localhost"
    assert project.git("log", "-1", "--format=%ae", "other") == "tester@localhost"
