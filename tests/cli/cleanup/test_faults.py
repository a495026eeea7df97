import os
import signal
import subprocess
import time
from pathlib import Path

import pytest
from bot_checks import Bot
from project import SANITIZED, UNSKIP, alive, wait_for

SIGNALS = [signal.SIGKILL, signal.SIGINT]
POINTS = 10


def processes_of(project):
    """Whatever unskip started inherits this project's HOME."""
    mark = f"HOME={project.outside}\0".encode()
    found = []
    for entry in Path("/proc").glob("[0-9]*"):
        try:
            found += [entry.name] * (mark in (entry / "environ").read_bytes() and alive(entry.name))
        except OSError:
            pass
    return found


def kill_along_the_way(project, words, number, check, env=None):
    """Times one whole run, and then ends others at even steps of that time."""
    start = time.monotonic()
    project.unskip(*words, env=env)
    duration = time.monotonic() - start
    check()
    for point in range(1, POINTS + 1):
        run = project.start(*words, env=env)
        time.sleep(duration * point / POINTS)
        run.send_signal(number)
        run.communicate()
        assert run.returncode in (0, 130, -number)
        if number == signal.SIGINT:
            assert processes_of(project) == []
        wait_for(lambda: not processes_of(project))
        check()
        project.git("fsck", "--strict")
    project.unskip(*words, env=env)


@pytest.mark.parametrize("number", SIGNALS)
def test_fix_killed_at_any_point(project, number):
    project.models("a", "b", "c", mended=["a", "b"])
    source = project.read("models.cc")

    def check():
        assert project.read("models.cc") == source and project.git("status", "--porcelain") == ""
        if project.git("branch", "--list", "unskip/cleanup"):
            assert project.cleaned("models.cc").count('"differs"') == 1
            project.git("branch", "-D", "unskip/cleanup")

    (project.path / ".git/refs/heads/unskip").mkdir()
    kill_along_the_way(project, ["fix", "--fresh"], number, check)
    assert project.cleaned("models.cc").count('"differs"') == 1


def test_a_lock_left_on_the_branch(project):
    project.models("a", mended=["a"])
    project.write(".git/refs/heads/unskip/cleanup.lock", "")
    assert "Made 1 commit" in project.unskip("fix").stdout


@pytest.mark.parametrize("number", SIGNALS)
def test_edit_killed_at_any_point(project, number):
    before = "TEST(S, DISABLED_A) {}\n" + "// filler\n" * 5000
    names = [f"t{i}.cc" for i in range(20)]

    def check():
        assert {project.read(name) for name in names} <= {before, before.replace("DISABLED_", "")}
        for name in names:
            project.write(name, before)

    for name in names:
        project.write(name, before)
    project.commit()
    kill_along_the_way(project, ["edit", *(f"{name}:1" for name in names)], number, check)
    assert project.git("ls-files", "--others") == ""


@pytest.mark.parametrize("number", SIGNALS)
@pytest.mark.parametrize("forge", ["github"], indirect=True)
def test_bot_killed_at_any_point(project, forge, number):
    project.models("a", "b", mended=["a"], bot=forge.settings)
    bot = Bot(project, forge)
    bot.publish()

    def check():
        assert len(forge.pulls()) <= 1
        if bot.tip():
            assert project.git("-C", forge.bare, "diff", "--numstat", "main", "unskip/cleanup") == "0\t1\tmodels.cc"
            project.git("-C", forge.bare, "branch", "-D", "unskip/cleanup")
        forge.items.clear()

    kill_along_the_way(project, ["bot"], number, check, env={"UNSKIP_TOKEN": forge.token})
    assert len(forge.pulls()) == 1 and bot.tip()


def test_two_at_once(project):
    project.models("a", "b", mended=["a"])
    outputs = [run.communicate()[0] for run in [project.start("fix"), project.start("fix")]]
    assert sorted(text.splitlines()[-1][:13] for text in outputs) == ["Made 1 commit", "Nothing to do"]

    project.write("t.cc", "".join(f"TEST(S, DISABLED_T{i}) {{}}\n" for i in range(6)))
    for run in [project.start("edit", f"t.cc:{line + 1}") for line in range(6)]:
        run.communicate()
    assert "DISABLED_" not in project.read("t.cc")


@pytest.fixture
def small_disk(project):
    disk = project.outside / "disk"
    disk.mkdir()
    if subprocess.run(["mount", "-t", "tmpfs", "-o", "size=4m", "tmpfs", disk], capture_output=True).returncode:
        pytest.skip("mounting a small file system takes root")
    yield disk
    subprocess.run(["umount", disk], check=True)


@pytest.mark.slow
def test_a_full_disk(project, small_disk):
    project.write("big.cc", "TEST(S, DISABLED_A) {}\n" + "// filler\n" * 3000)
    project.write("a.cc", "TEST(S, DISABLED_B) {}\n")
    project.models("a", "b", mended=["a"], exclude=["a.cc", "big.cc"])
    clone = project.clone("disk/clone")
    clone.env = project.env
    filler = small_disk / "filler"

    def leave(room):
        filler.unlink(missing_ok=True)
        free = os.statvfs(small_disk)
        filler.write_bytes(bytes(free.f_bavail * free.f_frsize - room))

    leave(8192)
    assert "No space" in clone.unskip("edit", "a.cc:1", "big.cc:1", status=3).stderr
    statuses = set()
    for room in range(0, 800_000, 32768):
        clone.run("rm", "-rf", ".git/unskip")
        leave(room)
        statuses.add(clone.unskip("fix", status=None).returncode)
        filler.unlink()
        assert clone.git("status", "--porcelain") == ""
        clone.git("fsck", "--strict")
        assert clone.verdicts("fix") == {"a": "stale", "b": "needed"}
        assert clone.git("diff", "--numstat", "HEAD", "unskip/cleanup") == "0\t1\tmodels.cc"
        clone.git("branch", "-D", "unskip/cleanup")
    assert statuses == {0, 3}
    with open("/dev/full", "w") as full:
        assert subprocess.run([UNSKIP, "scan"], cwd=clone.path, env=clone.env, stdout=full).returncode == 3


def test_tests_that_flood_fork_or_close_their_output(project):
    pid = project.outside / "pid"
    project.models("floods", "forks", "closes", policy={"repeats": 1})
    project.mend("floods", script="head -c 2G /dev/zero")
    project.mend("forks", script=f"sleep 600 & echo $! >{pid}; setsid sleep 3 &")
    project.mend("closes", script="echo ran 1 case; exec >&- 2>&-; sleep 0.3; exit")
    run = project.start("verify")
    _, status, usage = os.wait4(run.pid, 0)
    assert status == 0 and run.communicate()[0].count("passed 1 of 1") == 3
    assert SANITIZED or usage.ru_maxrss < 200_000
    assert not alive(pid.read_text())
