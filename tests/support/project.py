"""A scratch repository, and the real unskip binary run on it."""
import json
import os
import subprocess
import textwrap
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
UNSKIP = os.environ.get("UNSKIP", str(ROOT / "build/unskip"))
SANITIZED = "sanitized" in Path(UNSKIP).parts

GTEST_PREAMBLE = """\
#include <gtest/gtest.h>
#include "support.h"
"""

SUPPORT = r"""
#pragma once
#include <gtest/gtest.h>
#include <unistd.h>
#include <cstdio>
#include <cstdlib>
#include <string>
struct QDQTolerance {
  QDQTolerance() = default;
  explicit QDQTolerance(float share) : value(share) {}
  float value = 0.004f;
};
inline void Check(double error, QDQTolerance tolerance = QDQTolerance()) { EXPECT_LE(error, tolerance.value); }
inline bool On(const std::string& target) { return std::getenv("TARGET") && target == std::getenv("TARGET"); }
// How often this has been called before with that name, in any process of this target.
inline long Count(const std::string& name) {
  FILE* file = fopen((name + ".count" + (On("b") ? "b" : "")).c_str(), "a");
  const long before = ftell(file);
  fputc('x', file);
  fclose(file);
  return before;
}
"""

# A model passes if a file of its name is in the directory that SDK names. A script of that name runs in its place.
MODEL_RUNNER = r"""
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
struct Entry { const char *name, *reason; };
struct List {
  Entry entries[2000];
  int count = 0;
  void insert(Entry entry) { entries[count++] = entry; }
};
int main(int, char** argv) {
  static List broken_tests;
@ENTRIES@
  for (int i = 0; i < broken_tests.count; i++)
    if (!strcmp(broken_tests.entries[i].name, argv[1])) return puts("ran 0 cases") < 0;
  char path[4096];
  snprintf(path, sizeof path, "%s/%s", getenv("SDK"), argv[1]);
  if (access(path, X_OK) == 0) execv(path, argv);
  puts("ran 1 case");
  return access(path, F_OK) == 0 ? 0 : (puts("result differs"), 1);
}
"""


def dedent(text):
    return textwrap.dedent(text).lstrip("\n")


def wait_for(condition, seconds=600):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "the condition never held"
        time.sleep(0.02)


def alive(pid):
    try:
        return Path(f"/proc/{int(pid)}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    except (FileNotFoundError, ProcessLookupError):
        return False


class Project:
    def __init__(self, path, git=True):
        self.path = Path(path)
        self.outside = self.path.parent
        self.sdk = self.outside / "sdk"
        self.path.mkdir(parents=True, exist_ok=True)
        self.env = {
            key: value for key, value in os.environ.items() if not key.startswith("GIT_") and "TOKEN" not in key
        }
        self.env.update(
            HOME=str(self.outside),
            XDG_CONFIG_HOME=str(self.outside),
            XDG_CACHE_HOME=str(self.outside / "cache"),
            GIT_CONFIG_NOSYSTEM="1",
            G_SLICE="always-malloc",
            G_DEBUG="fatal-criticals",
            # The sanitizer misjudges the thread-local storage of libraries loaded on demand, and then crashes at exit.
            ASAN_OPTIONS="exitcode=99:intercept_tls_get_addr=0",
            UBSAN_OPTIONS="exitcode=99:print_stacktrace=1",
            LSAN_OPTIONS=f"suppressions={ROOT}/tests/leaks.supp:print_suppressions=0",
        )
        if not (self.outside / ".gitconfig").exists():
            (self.outside / ".gitconfig").write_text(
                "[user]\nname = Tester\nemail = tester@localhost\n[protocol \"file\"]\nallow = always\n"
            )
        if git:
            self.git("init", "-q", "-b", "main")

    def run(self, *words, status=0, env=None, cwd=None, **options):
        done = subprocess.run(
            [str(word) for word in words],
            cwd=cwd or self.path,
            env={**self.env, **(env or {})},
            capture_output=True,
            timeout=900,
            **options,
        )
        done.raw = done.stdout
        done.stdout, done.stderr = (stream.decode(errors="replace") for stream in (done.stdout, done.stderr))
        assert status is None or done.returncode == status, f"{words}: {done.returncode}\n{done.stdout}\n{done.stderr}"
        return done

    def git(self, *words, **options):
        return self.run("git", *words, **options).stdout.strip()

    def unskip(self, *words, **options):
        return self.run(UNSKIP, *words, **options)

    def start(self, *words, env=None):
        return subprocess.Popen(
            [UNSKIP, *words],
            cwd=self.path,
            env={**self.env, **(env or {})},
            text=True,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
        )

    def findings(self, *words, **options):
        return json.loads(self.unskip(*words, "--format", "json", **options).stdout)["findings"]

    def by_name(self, *words, **options):
        return {finding["name"].replace("DISABLED_", ""): finding for finding in self.findings(*words, **options)}

    def verdicts(self, *words, **options):
        return {name: finding["verdict"] for name, finding in self.by_name(*words, **options).items()}

    def write(self, name, content):
        path = self.path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else dedent(content).encode())
        return path

    def read(self, name):
        return (self.path / name).read_text()

    def commit(self, message="change"):
        self.git("add", "-A")
        self.git("commit", "-q", "--allow-empty", "-m", message)
        return self.git("rev-parse", "HEAD")

    def cleaned(self, name):
        return self.run("git", "show", f"unskip/cleanup:{name}").stdout

    def clone(self, name, *flags, source=None):
        self.git("clone", "-q", *flags, source or f"file://{self.path}", self.outside / name)
        return Project(self.outside / name, git=False)

    def builds(self):
        log = self.outside / "builds"
        return len(log.read_text()) if log.exists() else 0

    def configure(self, build, suites, targets=None, **more):
        self.config = {
            "version": 1,
            "policy": {"repeats": 3, "flaky_repeats": 8, "flaky_seconds": 0, "timeout": 60},
            "builds": [{"name": "host", "command": f"printf x >>'{self.outside}/builds' && {build}"}],
            "targets": targets or [{"name": "a", "env": ["TARGET=a", f"SDK={self.sdk}"], "tags": ["linux"]}],
            "suites": suites,
        }
        self.reconfigure(**more)

    def reconfigure(self, **more):
        self.config["policy"].update(more.pop("policy", {}))
        self.config.update(more)
        self.write(".unskip.yaml", json.dumps(self.config, indent=1))
        self.commit()

    def gtest(self, source, two_targets=False, flags="", **more):
        """One GoogleTest program of all the .cc files."""
        self.write("support.h", SUPPORT)
        self.write("t.cc", GTEST_PREAMBLE + dedent(source))
        if two_targets:
            more["targets"] = [
                {"name": name, "env": [f"TARGET={name}"], "tags": ["linux", tag]}
                for name, tag in (("a", "x86_64"), ("b", "v73"))
            ]
        self.configure(
            f'g++ -std=c++17 -Wall -Wextra -Werror {flags} *.cc -o "$UNSKIP_BUILD_DIR/unit" -lgtest -lgtest_main',
            [{"name": "unit", "runner": "gtest", "command": ["unit"]}],
            **more,
        )

    def models(self, *names, mended=(), entries=None, **more):
        """A quick program with a list of broken models."""
        lines = entries or "".join(f'  broken_tests.insert({{{json.dumps(name)}, "differs"}});\n' for name in names)
        self.write("models.cc", MODEL_RUNNER.replace("@ENTRIES@\n", lines))
        self.mend(*mended)
        self.configure(
            'g++ models.cc -o "$UNSKIP_BUILD_DIR/run"',
            [{"name": "models", "runner": "command", "command": ["run", "{name}"], "ran": "ran 1 case"}],
            **more,
        )

    def mend(self, *names, script=None):
        self.sdk.mkdir(exist_ok=True)
        for name in names:
            (self.sdk / name).write_text(f"#!/bin/sh\n{script}\necho ran 1 case\n" if script else "")
            (self.sdk / name).chmod(0o755 if script else 0o644)

    def share_objects(self):
        """Compiles through one cache for all the tests that build the same large sources."""
        self.env.update(PATH=f"/usr/lib/ccache:{self.env['PATH']}", CCACHE_DIR=str(ROOT / "build/ccache"),
                        CCACHE_NOHASHDIR="1")

    def program(self, name, text):
        """Puts a script first on the PATH."""
        path = self.outside / "bin" / name
        path.parent.mkdir(exist_ok=True)
        path.write_text(dedent(text))
        path.chmod(0o755)
        self.env["PATH"] = f"{path.parent}:{os.environ['PATH']}"
        return path
