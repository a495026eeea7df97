"""What a sweep costs in a CMake project with no configuration, against building its programs."""
import os
import time
from pathlib import Path

from project import Project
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
