"""CMake and CTest, with the real programs."""
import json
import shutil

import pytest
import yaml
from systems import MAIN, TWINS, VERDICTS, built, cmake, save, source, verdicts_by_file

ONE_PROGRAM = "program(unit t.cc)\nadd_test(NAME unit COMMAND unit)\n"


def test_from_clone_to_cleanup_with_no_configuration(project):
    cmake(
        project,
        """
        option(DEMO_BUILD_TESTS "" OFF)
        option(DEMO_BUILD_GPU_TESTS "" OFF)
        add_executable(product product.cc)
        execute_process(COMMAND git describe --tags --dirty OUTPUT_VARIABLE VERSION OUTPUT_STRIP_TRAILING_WHITESPACE)
        if(DEMO_BUILD_GPU_TESTS)
          message(FATAL_ERROR "no GPU")
        elseif(DEMO_BUILD_TESTS)
          add_subdirectory(tests)
        endif()
        """,
    )
    project.write(
        "tests/CMakeLists.txt",
        """
        configure_file(three.txt three.txt COPYONLY)
        program(a "a[1].cc")
        target_compile_definitions(a PRIVATE VERSION="${VERSION}")
        gtest_discover_tests(a)
        program(b b.cc)
        add_test(old-style b)
        program(without_findings c.cc)
        """,
    )
    project.write("MODULE.bazel", "")
    project.write("product.cc", "#error not a test program\n")
    project.write("tests/three.txt", "3")
    source(
        project,
        "tests/a[1].cc",
        """
        TEST(S, On) { EXPECT_EQ(Word("three.txt"), "3"); }
        TEST(S, DISABLED_Same) { EXPECT_EQ(Word("three.txt") + VERSION, "3v1.0"); }
        """,
    )
    source(project, "tests/b.cc", "TEST(S, On) { EXPECT_EQ(1, 1); }\nTEST(S, DISABLED_Same) { EXPECT_EQ(1, 2); }\n")
    source(project, "tests/c.cc", "#error it holds no finding\nTEST(S, On) {}\n")
    source(project, "tests/unbuilt.cc", "TEST(U, DISABLED_Nowhere) { EXPECT_EQ(1, 1); }\n")
    save(project, None)
    project.git("tag", "v1.0")

    done = project.unskip("fix", "--format", "json")
    assert {f["file"]: f["verdict"] for f in json.loads(done.stdout)["findings"]} == {
        "tests/a[1].cc": "stale",
        "tests/b.cc": "needed",
        "tests/unbuilt.cc": "unproven",
    }
    for line in (
        "found CMake",
        "also Bazel",
        "turned its tests on with -DDEMO_BUILD_TESTS=ON",
        "will build 2 test programs and run them on this-machine: a, b",
        "no test program of a known framework holds tests/unbuilt.cc",
    ):
        assert line in done.stderr
    assert "DISABLED_" not in project.cleaned("tests/a[1].cc")
    assert project.git("status", "--porcelain", "--ignored") == ""
    assert project.git("branch", "--format=%(refname:short)").split() == ["main", "unskip/cleanup"]
    assert built(project, "build.ninja") == bool(shutil.which("ninja"))


def test_a_test_has_to_pass_in_every_way_that_ctest_starts_it(project):
    cmake(
        project,
        """
        program(unit t.cc)
        add_test(NAME cpu COMMAND unit cpu "two words" {name} WORKING_DIRECTORY ${CMAKE_SOURCE_DIR}/data)
        add_test(NAME npu COMMAND ${CMAKE_COMMAND} -E env LAUNCHED=1 $<TARGET_FILE:unit> npu "two words" {name}
                 WORKING_DIRECTORY ${CMAKE_SOURCE_DIR}/data)
        set_tests_properties(cpu npu PROPERTIES TIMEOUT 2 ENVIRONMENT A=1 ENVIRONMENT_MODIFICATION A=string_append:2)
        add_test(NAME refuses COMMAND unit nonsense)
        set_tests_properties(refuses PROPERTIES WILL_FAIL ON)
        """,
    )
    project.write("data/here.txt", "here")
    source(
        project,
        "t.cc",
        MAIN
        + """
TEST(S, On) { EXPECT_EQ(1, 1); }
TEST(S, DISABLED_Both) {
  EXPECT_EQ(arguments, Env("LAUNCHED") == "1" ? "npu|two words|{name}|" : "cpu|two words|{name}|");
  EXPECT_EQ(Word("here.txt") + Env("A"), "here12");
}
TEST(S, DISABLED_CpuOnly) { EXPECT_EQ(arguments[0], 'c'); }
TEST(S, DISABLED_Overruns) { if (arguments[0] == 'c') sleep(30); EXPECT_EQ(1, 1); }
""",
    )
    save(project)
    assert project.verdicts("verify") == {"S.Both": "stale", "S.CpuOnly": "needed", "S.Overruns": "needed"}


def test_fixtures_are_built_set_up_and_cleaned_up_for_each_run(project):
    cmake(
        project,
        f"""
        program(unit t.cc)
        gtest_discover_tests(unit PROPERTIES FIXTURES_REQUIRED data)
        add_executable(generate generate.cc)
        add_test(NAME generate COMMAND generate)
        add_test(NAME directory COMMAND sh -c "test ! -e {project.outside}/broken && mkdir made || ! echo no room")
        add_test(NAME remove COMMAND rm -r made)
        set_tests_properties(generate PROPERTIES FIXTURES_SETUP data FIXTURES_REQUIRED room)
        set_tests_properties(directory PROPERTIES FIXTURES_SETUP room)
        set_tests_properties(remove PROPERTIES FIXTURES_CLEANUP room)
        """,
    )
    project.write("generate.cc", '#include <stdio.h>\nint main() { return fputs("7", fopen("made/n", "w")) < 0; }\n')
    source(project, "t.cc", TWINS.replace("EXPECT_EQ(1, 1)", 'EXPECT_EQ(Word("made/n"), "7")'))
    save(project, "targets: [{name: here, slots: 2}]")
    assert project.verdicts("verify") == VERDICTS
    assert built(project, "generate") and not built(project, "made")

    (project.outside / "broken").touch()
    assert "set-up of its fixture failed: directory: no room" in project.unskip("doctor", status=3).stdout


def test_programs_that_hold_a_file_through_a_header_or_a_library(project):
    cmake(
        project,
        """
        add_library(shared OBJECT shared.cc)
        target_include_directories(shared PRIVATE include)
        program(linking main.cc)
        target_link_libraries(linking shared)
        program(including including.cc)
        program(namesake other/namesake.cc)
        add_executable(product product.cc)
        """,
    )
    source(project, "include/cases.h", "TEST(S, DISABLED_Good) { EXPECT_EQ(1, 1); }\n")
    project.write("include/all.h", '#include "cases.h"\n')
    project.write("shared.cc", "#include <all.h>\n")
    project.write("main.cc", "")
    project.write("including.cc", '#define CASES "include/cases.h"\n#include CASES\n')
    project.write("other/cases.h", "")
    source(project, "other/namesake.cc", '#include "cases.h"\nTEST(S, On) {}\n')
    project.write("product.cc", "#include <gtest/gtest.h>\nint main() {}\n")
    save(project, None)
    assert "this-machine: including, linking\n" in project.unskip("init").stderr


def test_a_preset_with_several_configurations(project):
    cmake(project, ONE_PROGRAM + "target_compile_definitions(unit PRIVATE RELEASE=$<CONFIG:Release>)\n")
    source(project, "t.cc", TWINS.replace("EXPECT_EQ(1, 1)", 'EXPECT_EQ(RELEASE, Env("SDK") == "a b" ? 1 : 2)'))
    preset = {
        "name": "ci",
        "generator": "Ninja Multi-Config",
        "binaryDir": "out",
        "environment": {"SDK": "a b"},
        "cacheVariables": {"CMAKE_DEFAULT_BUILD_TYPE": "Release"},
    }
    project.write("CMakePresets.json", json.dumps({"version": 3, "configurePresets": [preset]}))
    save(project)
    assert "No such preset" in project.unskip("verify", "--preset", "nope", status=3).stderr
    assert project.verdicts("verify", "--preset", "ci") == VERDICTS
    assert built(project, "Release/unit")


def test_a_cross_build_runs_under_its_emulator(project):
    cmake(
        project,
        """
        set(GTEST /usr/src/googletest/googletest)
        add_library(framework ${GTEST}/src/gtest-all.cc)
        target_include_directories(framework PUBLIC ${GTEST}/include ${GTEST})
        add_executable(unit t.cc)
        target_link_libraries(unit framework -static)
        add_test(NAME unit COMMAND unit)
        """,
    )
    project.write(
        "arm.cmake",
        """
        set(CMAKE_SYSTEM_NAME Linux)
        set(CMAKE_SYSTEM_PROCESSOR aarch64)
        set(CMAKE_CXX_COMPILER aarch64-linux-gnu-g++)
        set(CMAKE_CROSSCOMPILING_EMULATOR qemu-aarch64)
        """,
    )
    source(
        project,
        "t.cc",
        MAIN
        + """
TEST(S, On) { EXPECT_EQ(1, 1); }
// Fails on ARM64.
TEST(S, DISABLED_Good) { EXPECT_GT(int(char(200)), 0); }
// Fails on ARM64.
TEST(S, DISABLED_Bad) { EXPECT_LT(int(char(200)), 0); }
""",
    )
    save(project, "builds: [{name: arm, system: cmake, options: [--toolchain, arm.cmake]}]")
    assert project.verdicts("verify") == VERDICTS


def test_a_device_gets_the_program_and_its_libraries(project):
    cmake(
        project,
        """
        add_library(seven SHARED seven.cc)
        set_target_properties(seven PROPERTIES VERSION 1.2 SOVERSION 1 LIBRARY_OUTPUT_DIRECTORY lib)
        program(unit t.cc)
        target_link_libraries(unit seven)
        add_test(NAME unit COMMAND unit WORKING_DIRECTORY ${CMAKE_BINARY_DIR}/run/here)
        """,
    )
    project.write(
        "seven.cc", "#include <dlfcn.h>\nconst char* Home() { Dl_info i; dladdr((void*)Home, &i); return i.dli_fname; }"
    )
    at_home = 'EXPECT_EQ(std::string(Home()).find(Env("UNSKIP_BUILD_DIR")), 0u)'
    source(project, "t.cc", "const char* Home();\n" + TWINS.replace("EXPECT_EQ(1, 1)", at_home))
    project.program("ssh", '#!/bin/sh\nfor last; do :; done\ncase "$*" in *"-O "*) exit;; esac\nexec sh -c "$last"\n')
    save(project, f"targets: [{{name: board, transport: ssh, devices: [board], dir: '{project.outside}/board'}}]")
    assert project.verdicts("verify") == VERDICTS


def test_given_suites_replace_and_add(project):
    cmake(project, ONE_PROGRAM + "add_custom_target(data COMMAND echo 7 > n)\nprogram(other u.cc)\n")
    source(project, "t.cc", TWINS.replace("EXPECT_EQ(1, 1)", 'EXPECT_EQ(Env("MINE") + Word("../n"), "17")'))
    source(project, "u.cc", "TEST(U, DISABLED_Good) { EXPECT_EQ(1, 1); }\n")
    save(
        project,
        """
        builds: [{name: host, system: cmake, also: [data], options: [-G, Unix Makefiles]}]
        suites: [{name: mine, runner: gtest, command: [unit], files: [t.cc], env: [MINE=1], workdir: "{build}/new"}]
        """,
    )
    assert verdicts_by_file(project, "verify") == {
        ("t.cc", "S.Good"): "stale",
        ("t.cc", "S.Bad"): "needed",
        ("u.cc", "U.Good"): "stale",
    }


def test_a_missing_dependency_and_the_option_that_finds_it(project):
    cmake(project, 'option(DEMO_TEST "" OFF)\nif(DEMO_TEST)\nfind_package(Sdk REQUIRED)\n' + ONE_PROGRAM + "endif()\n")
    source(project, "t.cc")
    save(project, None)
    project.sdk.mkdir()
    (project.sdk / "SdkConfig.cmake").touch()

    message = project.unskip("fix", status=3).stderr
    for part in ("configuring the build host failed", "SdkConfig.cmake", "is: Sdk_DIR", "--option", "system: cmake"):
        assert part in message
    assert not built(project, "")
    assert "FAIL  " in project.unskip("doctor", status=3).stdout

    option = f"-DSdk_DIR={project.sdk}"
    assert "ok    suite unit on this-machine: 3 tests" in project.unskip("doctor", "--option", option).stdout
    assert "can run with it as it is" in project.unskip("init", "--option", option).stdout
    assert yaml.safe_load(project.read(".unskip.yaml"))["builds"] == [
        {"name": "host", "system": "cmake", "options": [option, "-DDEMO_TEST=ON"]}
    ]
    assert project.verdicts("verify") == VERDICTS


def test_a_switch_that_does_not_configure_is_put_back(project):
    switch = 'option(GPU_BUILD_TESTS "" OFF)\nif(GPU_BUILD_TESTS)\nfind_package(Gpu REQUIRED)\nendif()'
    cmake(project, ONE_PROGRAM + switch)
    source(project, "t.cc")
    source(project, "gpu.cc", "TEST(Gpu, DISABLED_A) {}\n")
    save(project)
    assert "does not configure with -DGPU_BUILD_TESTS=ON" in project.unskip("init", "--dry-run").stderr
    assert "with -DGPU_BUILD_TESTS=ON for the tests" in project.unskip("verify", "gpu.cc", status=3).stderr
    assert project.verdicts("verify", "t.cc") == VERDICTS

    # Configuring leaves the probes where they are, so that the next build has nothing to compile again.
    probed = project.path / ".git/unskip/workspace/t.cc"
    before = probed.stat().st_mtime_ns
    project.unskip("init", "--dry-run")
    assert probed.stat().st_mtime_ns == before


@pytest.mark.parametrize("generator", ["Ninja", "Unix Makefiles"])
def test_one_build_shows_every_error(project, generator):
    cmake(project, "program(a a.cc)\nprogram(b b.cc)\n")
    for name in "ab":
        project.write(f"{name}.cc", f"#include <no_{name}.h>\n#include <gtest/gtest.h>\nTEST(S, DISABLED_A) {{}}\n")
    save(project)
    text = project.unskip("doctor", "-j1", "--option", f"-G{generator}", status=3).stdout
    assert "no_a.h: No such file" in text and "no_b.h: No such file" in text


ON_NPU = """
TEST(S, On) { EXPECT_EQ(1, 1); }
TEST(Npu, DISABLED_Good) { EXPECT_EQ(1, 1); }
TEST(Npu, DISABLED_Bad) { EXPECT_EQ(Env("NPU"), ""); }
"""


def test_testing_that_is_enabled_only_in_a_directory(project):
    project.write("CMakeLists.txt", "cmake_minimum_required(VERSION 3.20)\nproject(demo)\nadd_subdirectory(tests)\n")
    project.write(
        "tests/CMakeLists.txt",
        """
        enable_testing()
        add_executable(unit t.cc)
        target_link_libraries(unit gtest_main gtest)
        add_test(NAME unit COMMAND unit)
        set_tests_properties(unit PROPERTIES ENVIRONMENT NPU=1)
        """,
    )
    source(project, "tests/t.cc", ON_NPU)
    save(project)
    assert project.verdicts("verify") == {"Npu.Good": "stale", "Npu.Bad": "needed"}


def test_a_way_to_start_a_program_whose_tests_are_all_disabled(project):
    cmake(
        project,
        """
        program(unit t.cc)
        gtest_discover_tests(unit TEST_FILTER "S.*")
        gtest_discover_tests(unit TEST_FILTER "Npu.*" PROPERTIES ENVIRONMENT NPU=1)
        """,
    )
    source(project, "t.cc", ON_NPU)
    save(project)
    assert project.verdicts("fix") == {"Npu.Good": "stale", "Npu.Bad": "needed"}


def test_a_program_that_a_script_starts_needs_a_suite(project):
    cmake(project, 'program(unit t.cc)\nadd_test(NAME wrapped COMMAND sh -c "NPU=1 $<TARGET_FILE:unit>")\n')
    source(project, "t.cc", ON_NPU)
    save(project)
    for finding in project.findings("verify"):
        assert finding["verdict"] == "unproven" and "wrapped starts its program through a script" in finding["reason"]
    save(project, "suites: [{name: unit, runner: gtest, command: [unit], env: [NPU=1]}]\n")
    assert project.verdicts("verify") == {"Npu.Good": "stale", "Npu.Bad": "needed"}
