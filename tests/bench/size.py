"""How a sweep grows with many tests, many list entries, and many tolerances in one test."""
import resource
import sys

from project import UNSKIP, Project

# Many tests, without the time that it would take to compile them.
MANY_TESTS = """
struct Plain : testing::Test {
  explicit Plain(int n) : n(n) {}
  void TestBody() override { if (n < HELPERS) helpers[n](); else Check(0); }
  int n;
};
static const bool registered = [] {
  for (int i = 0; i < 50000; i++)
    testing::RegisterTest(("S" + std::to_string(i / 100)).c_str(), ("T" + std::to_string(i)).c_str(), nullptr, nullptr,
                          __FILE__, __LINE__, [i]() -> Plain* { return new Plain(i); });
  return true;
}();
"""

# Runs a command, and prints the peak memory of that process alone, in MB.
WATCH = """
import os, subprocess, sys, time
child = subprocess.Popen(sys.argv[1:], stdout=subprocess.DEVNULL)
peak = 0
while not os.waitid(os.P_PID, child.pid, os.WEXITED | os.WNOHANG | os.WNOWAIT):
    for line in open(f"/proc/{child.pid}/status"):
        peak = int(line.split()[1]) if line.startswith("VmHWM") else peak
    time.sleep(0.02)
print(peak / 1024)
sys.exit(child.wait())
"""


def removed(project):
    return project.git("log", "main..unskip/cleanup").count("Unskip-Removed")


def memory(scratch, _):
    project = Project(scratch / "memory/repo")
    names = [f"H{i}" for i in range(1000)]
    helpers = "".join(f"inline void {name}() {{ Check(0.001, QDQTolerance(0.02f)); }}\n" for name in names)
    project.write("helpers.h", helpers)
    project.gtest(
        f'#include "helpers.h"\nenum {{ HELPERS = {len(names)} }};\n'
        f'void (*const helpers[])() = {{{", ".join(names)}}};\n{MANY_TESTS}'
    )
    del project.env["G_SLICE"]
    peak = float(project.run(sys.executable, "-c", WATCH, UNSKIP, "fix").stdout)
    yield "MB for 1,000 tolerances, 50,000 tests", peak, "<=", 300, f"{removed(project)} removed"


def processor_seconds():
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def entries(scratch, _):
    times = []
    for count in (500, 5000):
        project = Project(scratch / f"entries{count}/repo")
        names = [f"model_{i}" for i in range(count)]
        project.models(*names, mended=names[::2], policy={"repeats": 1})
        project.write("models.cc", project.read("models.cc").replace("entries[2000]", f"entries[{count}]"))
        project.commit()
        del project.env["G_SLICE"]
        before = processor_seconds()
        project.unskip("fix")
        times.append(processor_seconds() - before)
        assert removed(project) == count // 2
    yield "5,000 list entries / 500", times[1] / times[0], "<=", 12, f"{times[1]:.1f} s and {times[0]:.1f} s"


def crowd(scratch, _):
    for failing in (0, 3):
        project = Project(scratch / f"crowd{failing}/repo")
        launches = project.outside / "launches"
        errors = [0.01 if failing and i % (300 // failing) == 50 else 0.001 for i in range(300)]
        project.gtest(
            "TEST(S, All) {\n" + "".join(f"  Check({error}, QDQTolerance(0.02f));\n" for error in errors) + "}\n",
            targets=[{"name": "a", "wrapper": ["sh", "-c", f'printf x >>{launches}; exec "$@"', "sh"]}],
            policy={"repeats": 10},
        )
        project.unskip("fix")
        assert removed(project) == 300 - failing
        yield f"processes, 300 in a test, {failing} failing", len(launches.read_text()), "<=", 30 + 60 * failing, ""
