"""With no configuration, a sweep takes the build that holds the tests, turns them on, or says what keeps them out."""
import json

import yaml
from systems import TWINS, VERDICTS, cmake, save, source

HEAD = "cmake_minimum_required(VERSION 3.20)\nproject(demo {})\n"
UNIT = "add_executable(unit t.cc)\ntarget_link_libraries(unit gtest_main gtest)\n"
MESON_UNIT = "test('unit', executable('unit', 't.cc', dependencies: dependency('gtest', main: true)))\n"


def plan(project, *words):
    done = project.unskip("verify", "--plan", *words)
    return done.stderr + done.stdout


def test_of_two_systems_the_one_that_builds_the_tests(project):
    project.write("CMakeLists.txt", HEAD.format("NONE"))
    project.write("meson.build", "project('demo', 'cpp')\n" + MESON_UNIT)
    source(project, "t.cc")
    save(project, None)
    first = plan(project)
    assert "found CMake" in first and "trying Meson" in first and "unit on this-machine: 2 workarounds" in first
    written = project.unskip("init", "--dry-run")
    assert yaml.safe_load(written.stdout)["builds"][0]["system"] == "meson"
    assert "found Meson" in written.stderr and "with CMake" not in written.stderr


def test_a_build_without_tests_does_not_hide_the_one_that_lacks_a_dependency(project):
    project.write("CMakeLists.txt", HEAD.format("NONE"))
    project.write("test/CMakeLists.txt", HEAD.format("NONE") + "find_package(NoSuchSdk REQUIRED)\n")
    source(project, "test/t.cc")
    save(project, None)
    message = project.unskip("verify", status=3).stderr
    assert "NoSuchSdk_DIR" in message and 'directory: "test"' in message


def test_a_test_directory_that_is_a_project_of_its_own(project):
    project.write("CMakeLists.txt", HEAD.format("NONE") + "add_subdirectory(lib)\n")
    project.write("lib/CMakeLists.txt", "project(entered NONE)\n")
    project.write("test/unit/CMakeLists.txt", HEAD.format("CXX") + UNIT)
    source(project, "test/unit/t.cc")
    source(project, "lib/unbuilt.cc", "TEST(U, DISABLED_Nowhere) { EXPECT_EQ(1, 1); }\n")
    save(project, None)
    text = plan(project)
    assert "trying CMake in test/unit" in text and "unit on this-machine: 2 workarounds" in text
    assert "CMake in lib" not in text


def test_a_superbuild_gives_its_project_options_and_dependencies(project):
    project.write(
        "CMakeLists.txt",
        HEAD.format("NONE") + "include(ExternalProject)\n"
        "ExternalProject_Add(sdk SOURCE_DIR ${CMAKE_SOURCE_DIR}/sdk\n"
        "  CMAKE_ARGS -DCMAKE_INSTALL_PREFIX=${CMAKE_BINARY_DIR}/prefix)\n"
        "ExternalProject_Add(app SOURCE_DIR ${CMAKE_SOURCE_DIR}/app DEPENDS sdk INSTALL_COMMAND \"\"\n"
        "  CMAKE_ARGS -DCMAKE_PREFIX_PATH=${CMAKE_BINARY_DIR}/prefix CMAKE_CACHE_ARGS \"-DWORDS:STRING=a b\")\n",
    )
    project.write("sdk/CMakeLists.txt", HEAD.format("NONE") + "install(FILES sdk.h DESTINATION include)\n")
    project.write("sdk/sdk.h", "")
    project.write(
        "app/CMakeLists.txt",
        HEAD.format("CXX") + "find_path(SDK sdk.h REQUIRED)\n"
        f'if(WORDS STREQUAL "a b")\n{UNIT}endif()\nenable_testing()\nadd_test(NAME unit COMMAND unit)\n',
    )
    source(project, "app/t.cc")
    save(project)
    project.env["CMAKE_GENERATOR"] = "Unix Makefiles"
    assert "its project app is taken, after building sdk" in plan(project)
    project.run("rm", "-r", ".git/unskip/build")
    del project.env["CMAKE_GENERATOR"]
    assert project.verdicts("fix") == VERDICTS and "DISABLED_Good" not in project.cleaned("app/t.cc")


def test_the_options_that_gate_a_file_are_turned_on_or_named(project):
    cmake(
        project,
        """
        set(DEMO_GTEST OFF CACHE STRING "")
        set_property(CACHE DEMO_GTEST PROPERTY STRINGS OFF LOCAL SYSTEM)
        option(DEMO_LEAN "" ON)
        option(DEMO_NPU "" OFF)
        if(DEMO_GTEST)
          add_subdirectory(tests)
        endif()
        if(DEMO_NPU)
          find_package(NoSuchSdk REQUIRED)
          program(npu npu.cc)
        endif()
        find_package(NoSuchRing QUIET)
        if(NOT NoSuchRing_FOUND)
          return()
        endif()
        program(ring ring.cc)
        """,
    )
    project.write(
        "tests/CMakeLists.txt",
        'option(DEMO_CODEC "" OFF)\nif(DEMO_CODEC AND NOT DEMO_LEAN)\nprogram(unit t.cc)\nendif()\n',
    )
    for name in ("tests/t.cc", "npu.cc", "ring.cc"):
        source(project, name, TWINS.replace("(S,", f"({name[-4]},"))
    save(project, None)
    text = plan(project)
    assert "with -DDEMO_LEAN=OFF -DDEMO_GTEST=SYSTEM -DDEMO_CODEC=ON\n" in text
    assert "unit on this-machine: 2 workarounds" in text

    done = project.unskip("fix", "npu.cc", "ring.cc")
    assert done.stdout.startswith("No workaround could be tried") and "Nothing to do" not in done.stdout
    assert "suite" not in done.stdout
    assert "that takes -DDEMO_NPU=ON, with which the project does not configure here" in done.stdout
    assert "FindNoSuchSdk.cmake" in done.stdout and "only if `NoSuchRing_FOUND` (CMakeLists.txt:" in done.stdout


def test_mesons_gates(project):
    project.write("meson_options.txt", "option('codec', type: 'feature', value: 'disabled')\n")
    project.write(
        "meson.build",
        "project('demo', 'cpp')\nif not get_option('codec').disabled()\n  subdir('tests')\nendif\n"
        "ring = dependency('no-such-ring', required: false, method: 'pkg-config')\n"
        "if ring.found() # optional\n  executable('ring', 'ring.cc')\nendif\n",
    )
    project.write("tests/meson.build", MESON_UNIT)
    source(project, "tests/t.cc")
    source(project, "ring.cc", "TEST(R, DISABLED_Ring) { EXPECT_EQ(1, 1); }\n")
    save(project, None)
    assert "turned its tests on with -Dcodec=enabled" in plan(project)
    [finding] = json.loads(project.unskip("verify", "--format", "json", "ring.cc").stdout)["findings"]
    assert finding["reason"].endswith("only if `ring.found()` (meson.build:6)") and "--option" in finding["help"]


def test_tests_find_the_sources_above_their_build_directory(project):
    cmake(project, "program(unit t.cc)\nadd_test(NAME unit COMMAND unit)\n")
    source(project, "t.cc", """
        TEST(S, On) { EXPECT_EQ(Word("../data/word"), "yes"); }
        TEST(S, DISABLED_Good) { EXPECT_EQ(Word("../data/word"), "yes"); }
        TEST(S, DISABLED_Bad) { EXPECT_EQ(Word("../data/word"), "no"); }
        TEST(S, DISABLED_Writes) { EXPECT_TRUE(std::ofstream("../board/note") << "new"); }
        """)
    project.write("data/word", "yes")
    project.write("board/note", "old")
    save(project)
    assert project.verdicts("fix") == {**VERDICTS, "S.Writes": "unproven"}

    save(project, "builds: [{name: board, system: cmake}]")
    assert project.verdicts("verify")["S.Good"] == "stale"
    assert [path.name for path in (project.path / ".git/unskip/workspace/board").iterdir()] == ["note"]


def test_a_test_that_ran_and_checked_nothing_counts_as_tried(project):
    cmake(project, "program(unit t.cc)")
    source(project, "t.cc", "TEST(S, DISABLED_Silent) { Env(\"HOME\"); }")
    save(project)
    said = project.unskip("fix").stdout
    assert "no assertion ran" in said and "could be tried" not in said
