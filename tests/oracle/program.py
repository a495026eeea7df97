"""Builds one commit for one platform and runs its tests, without unskip."""
import os
import re
import subprocess
import tempfile
from dataclasses import dataclass

from .model import macro

PASSED, FAILED, SKIPPED = "passed", "failed", "skipped"
ENVIRONMENT = {"PATH": os.environ["PATH"], "SDK_TRACE": "1"}


class BuildError(Exception):
    pass


@dataclass
class Run:
    result: str
    operations: set


def compile_with(*words):
    done = subprocess.run([str(word) for word in words], env=ENVIRONMENT, text=True, stdout=subprocess.PIPE,
                          stderr=subprocess.STDOUT)
    if done.returncode:
        raise BuildError("\n".join(re.findall(r".*(?:error|undefined reference).*", done.stdout)[:3]) or done.stdout)


def make_variables(compiler, cache):
    """They choose the compiler, and spare it the reading of GoogleTest's headers, which is much of a build's time."""
    header = cache / compiler / "framework.h"
    if not header.exists():
        header.parent.mkdir(parents=True)
        header.write_text("#include <gmock/gmock.h>\n")
        more = ["-fpch-instantiate-templates"] if compiler == "clang++" else []
        compile_with(compiler, "-std=c++17", "-O0", *more, "-x", "c++-header", header, "-o", f"{header}.gch")
    return [f"COMPILER={compiler}", f"TEST_FLAGS=-include {header}"]


class Program:
    """A case is a GoogleTest test's full name, or a pair of a provider and a model."""

    def __init__(self, plan, source, platform, variables):
        self.directory = source.with_name(f"{source.name}-{platform}")
        self.directory.mkdir()
        compile_with("make", "-s", "-C", source, f"OUT={self.directory}", f"PLATFORM={macro(platform)}", *variables)
        self.tests = self.enabled_tests()
        self.alone = {case: self.run(case) for case in self.tests + plan.models}

    def launch(self, program, *arguments, broken=""):
        with tempfile.TemporaryDirectory(dir=self.directory) as fresh:
            return subprocess.run([self.directory / program, *arguments], cwd=fresh, text=True, timeout=300,
                                  env={**ENVIRONMENT, "SDK_BREAK": broken}, stdout=subprocess.PIPE,
                                  stderr=subprocess.STDOUT)

    def enabled_tests(self):
        names, suite = [], ""
        for indent, word in re.findall(r"(?m)^(  )?(\S+)(?:  #.*)?$", self.launch("unit", "--gtest_list_tests").stdout):
            if indent:
                names.append(suite + word)
            else:
                suite = word
        return [name for name in names if not re.search(r"(?:^|[./])DISABLED_", name)]

    def run(self, case, broken=""):
        """Runs one case in a process and a directory of its own."""
        if isinstance(case, tuple):
            done = self.launch("models", *case, broken=broken)
            passed, skipped = "ran 1 case" in done.stdout, "ran 0 cases" in done.stdout
        else:
            done = self.launch("unit", f"--gtest_filter={case}", broken=broken)
            passed, skipped = "[  PASSED  ] 1 test" in done.stdout, "[  SKIPPED ] 1 test" in done.stdout
        result = FAILED if done.returncode or not (passed or skipped) else PASSED if passed else SKIPPED
        return Run(result, set(re.findall(r"(?m)^operation (\S+)$", done.stdout)))

    def failing_together(self, without):
        """The tests that neither pass nor skip when all but those run in one process."""
        output = self.launch("unit", "--gtest_filter=-" + ":".join(without)).stdout
        return set(self.tests) - set(without) - set(re.findall(r"\[ +(?:OK|SKIPPED) \] ([^\s,]+)", output))

    def reaches(self, operation):
        return any(operation.name in run.operations for run in self.alone.values())

    def rejects(self, operation, error):
        """Whether a case that passes would fail if the operation had that error."""
        return any(self.run(case, f"{operation.name}={error}").result == FAILED
                   for case, run in self.alone.items() if run.result == PASSED and operation.name in run.operations)
