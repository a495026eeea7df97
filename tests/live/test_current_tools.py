"""The newest CMake, Meson and GoogleTest of tests/live/setup.sh, the oldest GoogleTest, and Bazel 7 and 9."""
import json

import pytest
from bazel import bazel_without_downloads, modules_without_downloads
from systems import TWINS, VERDICTS, check_fetched_patch, cmake, save, source, verdicts_by_file

TOOLS = "/opt/unskip-live"
CURRENT = f"{TOOLS}/current"
NEEDS_VARIABLE = TWINS.replace("Good) { EXPECT_EQ(1, 1)", 'Good) { EXPECT_EQ(Env("MODE"), "npu")')


def use(project, name):
    project.env["PATH"] = f"{TOOLS}/{name}/bin:" + project.env["PATH"]


def test_cmake_4_with_a_preset_and_the_newest_googletest(project):
    use(project, "current")
    cmake(
        project,
        f"""
        if(CMAKE_VERSION VERSION_LESS 4)
          message(FATAL_ERROR "this is not the new CMake")
        endif()
        find_package(GTest 1.17 CONFIG REQUIRED PATHS {CURRENT} NO_DEFAULT_PATH)
        link_directories({CURRENT}/lib)
        add_executable(unit t.cc)
        target_link_libraries(unit GTest::gtest_main)
        gtest_discover_tests(unit)
        """,
    )
    preset = {"name": "npu", "environment": {"MODE": "npu"}}
    project.write("CMakePresets.json", json.dumps({"version": 3, "configurePresets": [preset]}))
    source(project, "t.cc", NEEDS_VARIABLE)
    save(project, "builds: [{name: host, system: cmake, preset: npu}]\n")
    assert project.verdicts("fix") == VERDICTS and "DISABLED_Good" not in project.cleaned("t.cc")


def test_the_oldest_googletest(project):
    prefix = f"{TOOLS}/oldest-gtest"
    cmake(project, f"include_directories(BEFORE {prefix}/include)\nlink_directories({prefix}/lib)\n"
                   "program(unit t.cc)\ngtest_discover_tests(unit)\n")
    source(project, "t.cc", TWINS + """
#ifdef GTEST_SKIP
#error "this is not the old GoogleTest"
#endif
struct P : testing::TestWithParam<int> {};
TEST_P(P, DISABLED_Each) { EXPECT_GT(GetParam(), 0); }
INSTANTIATE_TEST_CASE_P(All, P, testing::Values(1, 2));
TEST(S, Near) {
  // Inaccurate since QNN SDK 2.30.
  EXPECT_NEAR(1.0, 1.002, 0.5);
}
""")
    save(project, "builds: [{name: host, system: cmake, options: [-DCMAKE_BUILD_TYPE=Debug]}]\n")
    assert project.verdicts("fix") == {**VERDICTS, "P.Each": "stale", "S.Near": "loose"}
    assert "DISABLED_Each" not in project.cleaned("t.cc")


def test_cmake_4_lists_tests_only_after_the_build_with_discover_tests(project):
    use(project, "current")
    cmake(
        project,
        r"""
        program(unit t.cc)
        discover_tests(COMMAND unit DISCOVERY_ARGS --gtest_list_tests DISCOVERY_MATCH "^  ([A-Z][a-z]+)$"
                       TEST_NAME "S.\\1" TEST_ARGS "--gtest_filter=S.\\1" TEST_PROPERTIES ENVIRONMENT MODE=npu)
        """,
    )
    source(project, "t.cc", NEEDS_VARIABLE)
    save(project, "builds: [{name: host, system: cmake}]\n")
    assert project.verdicts("fix") == VERDICTS and "DISABLED_Good" not in project.cleaned("t.cc")


def test_cmake_4_patches_a_dependency_anew(project):
    use(project, "current")
    check_fetched_patch(project)


def test_a_current_meson(project):
    use(project, "current")
    project.write(
        "meson.build",
        """
        project('demo', 'cpp', meson_version: '>= 1.9')
        if get_option('tests')
          unit = executable('unit', 't.cc', link_args: ['-lgtest_main', '-lgtest'])
          test('unit', unit, env: {'MODE': 'npu'}, protocol: 'gtest')
        endif
        """,
    )
    project.write("meson.options", "option('tests', type: 'boolean', value: false)\n")
    source(project, "t.cc", NEEDS_VARIABLE)
    save(project)
    assert project.verdicts("fix") == VERDICTS and "DISABLED_Good" not in project.cleaned("t.cc")


@pytest.mark.parametrize("release, command", [(7, "verify"), (9, "fix")])
def test_bazel(project, release, command):
    use(project, f"bazel-{release}")
    if release == 7:
        options, load = ["--option=--noenable_bzlmod", *bazel_without_downloads(project)], ""
        project.write("WORKSPACE", "")
        settings = ""
    else:
        options, load = [], 'load("@rules_cc//cc:cc_test.bzl", "cc_test")\n'
        project.write("MODULE.bazel", 'bazel_dep(name = "rules_cc")\n')
        settings = modules_without_downloads(project, f"{TOOLS}/bazel-9/bin/bazel-real")
    quick = "startup --host_jvm_args=-XX:TieredStopAtLevel=1 --host_jvm_args=-XX:+UseSerialGC\n"
    project.write(".bazelrc", f"{quick}common --experimental_repository_disable_download\n{settings}")
    project.write(
        "t/BUILD",
        load + 'GTEST = ["-lgtest_main", "-lgtest"]\n'
        'cc_test(name = "unit", srcs = ["t.cc"], data = ["mode.txt"], linkopts = GTEST)\n'
        'constraint_setting(name = "chip")\nconstraint_value(name = "npu", constraint_setting = ":chip")\n'
        'cc_test(name = "incompatible", srcs = ["npu.cc"], linkopts = GTEST, target_compatible_with = [":npu"])\n',
    )
    project.write("t/mode.txt", "npu")
    source(project, "t/t.cc", NEEDS_VARIABLE.replace('Env("MODE")', 'Word("t/mode.txt")'))
    source(project, "t/npu.cc", "TEST(S, DISABLED_Npu) { EXPECT_EQ(1, 1); }\n")
    save(project, "builds: [{name: host, system: bazel}]\n")
    assert verdicts_by_file(project, command, *options) == {
        ("t/t.cc", "S.Good"): "stale",
        ("t/t.cc", "S.Bad"): "needed",
        ("t/npu.cc", "S.Npu"): "unproven",
    }
    assert command == "verify" or "DISABLED_Good" not in project.cleaned("t/t.cc")
