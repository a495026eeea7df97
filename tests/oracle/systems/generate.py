"""From a seed to a repository."""
import json

from .. import sdk
from ..dialects import DIALECTS, preamble
from ..model import lines
from . import plants, traps
from .plan import SCRIPT, TESTS, SystemPlan

TOOL = """\
#include "sdk.h"

int main(int, char** argv) { return Error(argv[1]) <= 0.004f ? 0 : 1; }
"""

RELEASE_BY_DEFAULT = """\
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()"""


def draw(seed, size, kind, every_trap=False):
    """A plan with at least `size` workarounds, for a kind such as `cmake-gtest`. Layouts go by turns."""
    system, framework = kind.split("-")
    cmake, dialect = system == "cmake", DIALECTS[framework]
    plan = SystemPlan(seed, compiler="g++" if seed % 7 == 2 else "clang++", system=system, dialect=dialect,
                      one_by_one=cmake and bool(dialect.discovery) and (seed + seed // 10) % 2 == 1,
                      presets=cmake and seed % 10 not in (4, 7), has_settings=seed % 9 == 0)
    plan.defaults_to_release = not plan.presets and seed % 4 in (0, 1)
    planters = plants.once(plan) + traps.possible(plan)[:None if every_trap else 3 if size >= 100 else 1]
    # Each planter but one adds a workaround, and the first test is enabled.
    planters += [plan.pick(plants.MANY) for _ in range(size - len(planters) + (traps.flaky_bystander in planters))]
    plan.random.shuffle(planters)
    for planter in [lambda plan: plan.add_enabled(plan.op()), *planters]:
        plan.plant += 1
        planter(plan)
    return plan


def cmake_lists(plan):
    parts, dialect = plan.parts, plan.dialect
    properties = 'ENVIRONMENT SDK_DATA=1 TIMEOUT 120 FAIL_REGULAR_EXPRESSION "LEAK:"'
    if plan.one_by_one:
        filters = "".join(f' TEST_FILTER "-{name}"' for name in parts["filter"])
        tests = [dialect.discovery[0], f"{dialect.discovery[1]}(unit{filters} PROPERTIES {properties})"]
    else:
        filters = "".join(f" --gtest_filter=-{name}" for name in parts["filter"])
        tests = [f"add_test(NAME unit COMMAND unit{filters})", f"set_tests_properties(unit PROPERTIES {properties})"]
    for tag in parts["groups"]:
        tests += [f'add_test(NAME db COMMAND unit "{tag}")',
                  "set_tests_properties(db PROPERTIES LABELS optional ENVIRONMENT SDK_DATABASE=1)"]
    for name in parts["afterwards"]:
        tests += [f"add_test(NAME afterwards COMMAND tool {name})", "set_tests_properties(afterwards PROPERTIES "
                  f"{'RUN_SERIAL TRUE' if plan.one_by_one else 'DEPENDS unit'})"]
    return "\n\n".join(filter(None, [
        "cmake_minimum_required(VERSION 3.22)\nproject(ops CXX)\nenable_testing()",
        RELEASE_BY_DEFAULT * plan.defaults_to_release,
        lines("set(CMAKE_CXX_STANDARD 17)", "add_compile_options(-O0 -g0)",
              'option(OPS_WIDE_INDEX "Use 64-bit indices" OFF)',
              'option(OPS_SYSTEM_TESTS "Run the tests that change the system" OFF)',
              "find_package(Codec QUIET CONFIG)"),
        lines("add_library(sdk STATIC sdk.cc)", "target_include_directories(sdk PUBLIC .)",
              'target_compile_definitions(sdk PRIVATE SOURCE_DIR="${CMAKE_SOURCE_DIR}"',
              "                           $<$<BOOL:${OPS_WIDE_INDEX}>:WIDE_INDEX>)",
              "add_executable(tool tool.cc)", "target_link_libraries(tool sdk)"),
        "file(GLOB sources RELATIVE ${CMAKE_SOURCE_DIR} tests/*.cc)",
        *parts["removals"],
        lines("add_executable(unit ${sources})",
              f"target_link_libraries(unit {' '.join(['sdk', *dialect.libraries])})"),
        lines(*tests),
        *parts["ctests"],
    ]))


def presets(plan):
    """The third cannot run here."""
    def configure(name, variables, **more):
        return {"name": name, "generator": "Ninja", "binaryDir": "${sourceDir}/build/${presetName}",
                "cacheVariables": variables, **more}

    def test(name, **more):
        parallel = {"execution": {"jobs": 4}} if plan.one_by_one else {}
        return {"name": name, "configurePreset": name, **parallel, **more}

    windows = {"condition": {"type": "equals", "lhs": "${hostSystemName}", "rhs": "Windows"}}
    return json.dumps({
        "version": 3,
        "configurePresets": [configure("debug", {"CMAKE_BUILD_TYPE": "Debug"}),
                             configure("wide", {"CMAKE_BUILD_TYPE": "Release", "OPS_WIDE_INDEX": "ON"}),
                             configure("windows", {"CMAKE_CXX_COMPILER": "cl"}, **windows)],
        "testPresets": [test("debug"), test("wide", environment={"SDK_STRICT": "1"}), test("windows", **windows)],
    }, indent=1)


def meson_build(plan, tests):
    parts = plan.parts
    filters = "".join(f", args: ['--gtest_filter=-{name}']" for name in parts["filter"])
    protocol = ", protocol: 'gtest'" if plan.dialect.name == "gtest" else ""
    libraries = [f"-l{library}" for library in plan.dialect.libraries]
    ndebug = "true" if plan.defaults_to_release else "false"
    return lines(
        f"project('ops', 'cpp', default_options: ['cpp_std=c++17', 'buildtype=plain', 'b_ndebug={ndebug}'])",
        "add_project_arguments('-O0', language: 'cpp')",
        "sdk = static_library('sdk', 'sdk.cc', cpp_args: '-DSOURCE_DIR=\"@0@\"'.format(meson.current_source_dir()))",
        "tool = executable('tool', 'tool.cc', link_with: sdk)",
        f"unit = executable('unit', {tests}, link_with: sdk, link_args: {libraries})",
        f"test('unit', unit{filters}{protocol}, env: ['SDK_DATA=1'], timeout: 120)",
        *(f"test('db', unit, args: ['{tag}'], env: ['SDK_DATABASE=1'], suite: 'optional')" for tag in parts["groups"]),
        *(f"test('afterwards', tool, args: ['{name}'], is_parallel: false, priority: -1)"
          for name in parts["afterwards"]))


def sources(plan):
    """The text of each file. This gives the workarounds their places."""
    tests = {name: "\n\n".join([preamble(plan.dialect) if name == TESTS else '#include "checks.h"', *texts])
             for name, texts in plan.parts.items() if name.endswith(".cc")}
    if plan.dialect.main:
        tests["tests/main.cc"] = plan.dialect.main
    files = {**tests, **sdk.sources(sdk.row(it, it.faulty) for it in plan.operations), "tool.cc": TOOL,
             "tests/checks.h": plan.dialect.checks(), "tests/golden.txt": "old"}
    if plan.cmake:
        files["CMakeLists.txt"] = cmake_lists(plan)
    else:
        files["meson.build"] = meson_build(plan, sorted(tests))
    if plan.presets:
        files["CMakePresets.json"] = presets(plan)
    if plan.parts[SCRIPT]:
        files[SCRIPT] = lines("#!/bin/sh", "set -e", *plan.parts[SCRIPT])
    if plan.has_settings:
        files[".unskip.yaml"] = "version: 1\npolicy: {flaky_seconds: 5, repeat_seconds: 0.5}"
    return {name: plan.locate(name, text.rstrip("\n") + "\n") for name, text in files.items()}


def write(plan, project):
    """Commits the plan to an empty project, whose user has a file that no sweep may delete."""
    (project.outside / sdk.PRECIOUS).touch()
    (project.outside / "tmp").mkdir()
    project.env.update(CXX=plan.compiler, TZ="UTC", TMPDIR=str(project.outside / "tmp"))
    for name, text in sources(plan).items():
        project.write(name, text.encode())
    project.commit(f"Generate seed {plan.seed}")
