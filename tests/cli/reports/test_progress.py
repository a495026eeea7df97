"""What a sweep says before and while it works."""
import os
import pty
import re
import subprocess

from project import UNSKIP


def watch_until(project, seen, pattern):
    """Sweeps on a terminal, and makes the file `seen` once that has shown the pattern."""
    ours, theirs = pty.openpty()
    sweep = subprocess.Popen(
        [UNSKIP, "verify"], cwd=project.path, env={**project.env, "TERM": "xterm"}, stdout=theirs, stderr=theirs
    )
    os.close(theirs)
    text = b""
    try:
        while not re.search(pattern, text):
            text += os.read(ours, 4096)
            assert len(text) < 100000, text[-300:]
    finally:
        seen.touch()
    assert sweep.wait() == 0
    os.close(ours)


def test_a_plan_builds_and_runs_nothing(project):
    entries = """\
  broken_tests.insert({"a", "differs"});
  broken_tests.insert({"b", "flaky"});
  broken_tests.insert({"c", "differs"});  // unskip: keep until the next release
"""
    project.models(entries=entries)
    plan = project.unskip("verify", "--plan").stdout
    assert "2 workarounds to try, 1 held, 0 that no run can prove" in plan
    assert "  host: printf x" in plan and "  models on a: 2 workarounds\n" in plan
    assert "  11 of the workarounds' own tests" in plan and "each of 1 that may be flaky" in plan
    assert project.builds() == 0
    assert "text only" in project.unskip("verify", "--plan", "--format", "json", status=2).stderr


def test_only_verbose_shows_the_build(project):
    project.models("a", mended=["a"])
    project.config["builds"][0]["command"] += r" && printf 'linking \033[31m\nall done'"
    project.reconfigure()
    assert "all done" not in project.unskip("verify").stderr
    shown = project.unskip("verify", "-v").stderr
    assert "\nall done\n" in shown and "\nlinking " in shown and "\033" not in shown


def test_the_live_line_has_the_builds_percentage(project):
    project.models("a", mended=["a"])
    seen = project.outside / "seen"
    project.config["builds"][0]["command"] += f" && echo '[3/12] x' && until [ -e {seen} ]; do sleep 0.05; done"
    project.reconfigure()
    watch_until(project, seen, rb"\r\033\[K  building host: 25%, about ")


def test_the_live_line_counts_tests_and_names_the_running_one(project):
    seen = project.outside / "seen"
    project.gtest(
        f"""
        TEST(S, First) {{ Check(0); }}
        TEST(S, DISABLED_Off) {{ Check(0); }}
        TEST(S, Slow) {{ while (access("{seen}", F_OK)) usleep(1000); }}
        TEST(S, Last) {{ Check(0); }}
        """
    )
    watch_until(project, seen, rb"\r\033\[K  2 of 3 tests, \d:\d\d so far: S\.Slow")
