"""Builds a commit and runs the project's own test command on it, without unskip."""
import json
import os
import re
import shutil
import subprocess
from dataclasses import dataclass

from .program import BuildError


@dataclass
class Answer:
    failed: set  # The names that the command gives its failed tests.
    operations: set  # Those that ran.


class Checkout:
    """A copy of one revision. Its tests get a new home and temporary directory for each run."""

    def __init__(self, project, revision, directory):
        self.source, self.scratch = directory / "source", directory / "scratch"
        self.source.mkdir(parents=True)
        project.run("tar", "-xC", self.source, input=project.run("git", "archive", revision).raw)
        self.env = {"PATH": os.environ["PATH"], "HOME": str(self.scratch), "TMPDIR": str(self.scratch), "TZ": "UTC"}
        self.scratch.mkdir()

    def text(self, file):
        return (self.source / file).read_text()

    def call(self, words, env):
        return subprocess.run([str(word) for word in words], cwd=self.source, env={**self.env, **env}, text=True,
                              errors="replace", timeout=900, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)

    def build(self, configure, directory, compiler):
        """No fault is in force, since a build may start a program to list its tests."""
        for words in (configure, ["ninja", "-j1", "-C", directory]):
            done = self.call(words, {"CXX": compiler, "SDK_ONLY": "0"})
            if done.returncode:
                raise BuildError("\n".join(re.findall(r"(?i).*error.*", done.stdout)[:3]) or done.stdout)

    def test(self, words, directory, **env):
        """Runs `ctest`, `meson test` or a script as on a new machine, on its worst day."""
        build, trace = self.source / directory, self.scratch / "trace"
        for left in (self.scratch, build / "Testing"):
            shutil.rmtree(left, ignore_errors=True)
        for left in build.glob("*.left"):
            left.unlink()
        self.scratch.mkdir()
        trace.touch()
        done = self.call(words, {"SDK_WORST": "1", "SDK_TRACE": str(trace), **env})
        if words[0] == "meson":
            log = map(json.loads, (build / "meson-logs/testlog.json").read_text().splitlines())
            failed = {test["name"] for test in log if test["result"] not in ("OK", "SKIP")}
        else:
            failed = set(re.findall(r"(?m)^\s+\d+ - (.*) \(.*\)$", done.stdout.partition("tests FAILED:")[2]))
        return Answer((failed or {"the command"}) if done.returncode else set(), set(trace.read_text().split()))
