"""What a sweep costs in a CMake project with no configuration: against building its programs, and with very many."""
import os
import subprocess
import time
from pathlib import Path

from project import UNSKIP, Project
from systems import cmake, save, source

PROGRAMS = "abcdef"
WITH_FINDINGS = "ab"
LIBRARY_FILES = 16
FILES_IN_A_PROGRAM = 4


def generate(project):
    """A library and six test programs. Two of them have one file with findings each."""
    for i in range(LIBRARY_FILES):
        project.write(
            f"src/part{i}.cc",
            "#include <map>\n#include <sstream>\n"
            f"int Part{i}() {{ std::map<std::string, int> m; std::ostringstream s; s << {i}; return ++m[s.str()]; }}\n",
        )
    for name in PROGRAMS:
        for i in range(FILES_IN_A_PROGRAM):
            prefix = "DISABLED_" if name in WITH_FINDINGS and i == 0 else ""
            broken = 1 if prefix else 0
            tests = "".join(
                f"TEST(File{i}, {prefix * (n < 3)}Case{n}) {{ EXPECT_EQ(Part{n}(), {1 + (n < broken)}); }}\n"
                for n in range(10)
            )
            source(project, f"tests/{name}{i}.cc", "".join(f"int Part{n}();\n" for n in range(10)) + tests)
    cmake(
        project,
        f"""
        file(GLOB parts src/*.cc)
        add_library(parts ${{parts}})
        foreach(name {" ".join(PROGRAMS)})
          file(GLOB files tests/${{name}}*.cc)
          program(${{name}} ${{files}})
          target_link_libraries(${{name}} parts)
          gtest_discover_tests(${{name}})
        endforeach()
        """,
    )
    save(project, None)


def seconds(action):
    start = time.perf_counter()
    action()
    return time.perf_counter() - start


def cost(scratch, _):
    project = Project(scratch / "projects/repo")
    del project.env["G_SLICE"]
    generate(project)
    # A launcher of its own also keeps ccache out of both sides.
    log = project.outside / "compiled"
    launcher = project.program("note", f'#!/bin/sh\nfor last; do :; done\necho "$last" >>{log}\nexec "$@"\n')
    project.env["CMAKE_CXX_COMPILER_LAUNCHER"] = str(launcher)

    def build():
        project.run("cmake", "-G", "Ninja", "-B", project.outside / "plain")
        project.run("cmake", "--build", project.outside / "plain", "-j", os.cpu_count(), "--target", *WITH_FINDINGS)

    theirs = seconds(build)
    ours = seconds(lambda: project.unskip("fix", "--dry-run"))
    yield "first sweep / building its programs", ours / theirs, "<=", 1.5, f"{ours:.1f} s and {theirs:.1f} s"

    log.write_text("")
    project.unskip("fix", "--dry-run")
    # CMake's own check of the compiler is no file of the project.
    own = {Path(path).name for path in project.git("ls-files").splitlines()}
    compiled = {Path(line).name for line in log.read_text().splitlines()} & own
    others = compiled - {f"{name}0.cc" for name in WITH_FINDINGS}
    yield "second sweep's files without findings", len(others), "<=", 0, "compiled " + " ".join(sorted(compiled))


def many_programs(project, count):
    """Each has seven disabled tests, and links one library that has ten sources for each program."""
    sources = [f"src/s{i}.cc" for i in range(count * 10)]
    lists = "cmake_minimum_required(VERSION 3.20)\nproject(p CXX)\nenable_testing()\n"
    lists += f"add_library(core {' '.join(sources)})\n"
    for i, name in enumerate(sources):
        project.write(name, f"int v{i};\n")
    for i in range(count):
        tests = "".join(f"TEST(S{i}, DISABLED_T{n}) {{ EXPECT_EQ(1, 1); }}\n" for n in range(7))
        project.write(f"tests/t{i}.cc", "#include <gtest/gtest.h>\n" + tests)
        lists += f"add_executable(t{i} tests/t{i}.cc)\ntarget_link_libraries(t{i} core)\n"
        lists += f"add_test(NAME t{i} COMMAND t{i})\n"
    project.write("CMakeLists.txt", lists)
    project.commit()


def planning(scratch, _):
    """Processor time of `verify --plan`, less CMake's."""
    times = []
    for count in (200, 2000):
        project = Project(scratch / f"programs{count}/repo")
        del project.env["G_SLICE"]
        project.git("config", "gc.auto", "0")
        many_programs(project, count)
        times.append(own_seconds(project, "verify", "--plan"))
    small, large = times
    yield "ten times the test programs", large / small, "<=", 12, f"{large:.2f} s and {small:.2f} s"
    yield "planning 2,000 programs, s", large, "<=", 10, "beyond configuring"


def own_seconds(project, *words):
    """Until it is reaped, a process that has ended still tells its own time apart from its children's."""
    run = subprocess.Popen(
        [UNSKIP, *words], cwd=project.path, env=project.env, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    )
    os.waitid(os.P_PID, run.pid, os.WEXITED | os.WNOWAIT)
    user, system = Path(f"/proc/{run.pid}/stat").read_text().rpartition(")")[2].split()[11:13]
    assert run.wait() == 0
    return (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")
