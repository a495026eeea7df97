"""Plain set-ups in which the probes, or a test's name, once stood in the way."""
import shutil

import pytest
from proofs import outcomes
from systems import cmake, save, source

TESTS = """
TEST(S, On) { EXPECT_EQ(1, 1); }
TEST(S, DISABLED_Good) { EXPECT_EQ(1, 1); }
TEST(S, DISABLED_Bad) { EXPECT_EQ(1, 2); }
"""
OUTCOMES = {"S.Good": "stale", "S.Bad": "needed"}


def test_tests_that_cmake_reads_from_the_sources_and_computed_names(project):
    cmake(
        project,
        """
        include(GoogleTest)
        program(unit t.cc)
        gtest_add_tests(TARGET unit)
        foreach(word true false)
          add_test(NAME all_${word} COMMAND ${word})
          set_tests_properties(all_${word} PROPERTIES DISABLED ON)
        endforeach()
        add_test(NAME ${PROJECT_NAME}_good COMMAND true)
        set_tests_properties(${PROJECT_NAME}_good PROPERTIES DISABLED ON)
        """,
    )
    source(project, "t.cc", TESTS)
    save(project)
    assert outcomes(project.findings("fix")) == OUTCOMES | {"all_${word}": "needed", "${PROJECT_NAME}_good": "stale"}
    probed = next((project.path / ".git/unskip/workspace").rglob("t.cc")).read_text()
    assert "class Watch" not in probed


@pytest.mark.slow
def test_meson_expects_a_failure(project):
    tests = "".join(
        f"# FIXME: wrong result.\ntest('{name}', find_program('{program}'), should_fail: true)\n"
        for name, program in (("good", "true"), ("bad", "false"))
    )
    tests += "if false\n  test('twin', find_program('false'), should_fail: true)  # FIXME: wrong result.\n"
    tests += "else\n  test('twin', find_program('true'))\nendif\n"
    project.write("meson.build", "project('demo')\n" + tests)
    save(project)
    assert outcomes(project.findings("fix")) == {"good": "stale", "bad": "needed", "twin": "same-edit open"}
    assert project.cleaned("meson.build").count("should_fail") == 2


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("clang++"), reason="it needs a compiler with modules")
def test_a_module_unit(project):
    project.write("t.cc", "module;\n#include <gtest/gtest.h>\nmodule sum;\n" + TESTS)
    project.write("sum.cppm", "export module sum;\n")
    compiler = "clang++ -std=c++20 -pthread"
    project.configure(
        f"B=$UNSKIP_BUILD_DIR; {compiler} --precompile sum.cppm -o $B/sum.pcm && "
        f"{compiler} -fmodule-file=$B/sum.pcm t.cc $B/sum.pcm -lgtest_main -lgtest -o $B/unit",
        [{"name": "unit", "runner": "gtest", "command": ["unit"]}],
    )
    assert outcomes(project.findings("fix")) == OUTCOMES


def test_a_framework_that_is_too_old_is_named_with_its_version(project):
    project.write("../old/doctest.h", '#define DOCTEST_VERSION 20001\n#define DOCTEST_VERSION_STR "2.0.1"\n')
    project.write("t.cc", '#include <doctest.h>\n#if NEVER\nTEST_CASE("a" * doctest::skip()) {}\n#endif\nint main(){}')
    project.configure(
        f"g++ -I{project.outside}/old t.cc -o $UNSKIP_BUILD_DIR/unit",
        [{"name": "unit", "runner": "doctest", "command": ["unit"]}],
    )
    said = project.unskip("verify", status=None)
    assert "unskip needs doctest 2.3.5 or later, and this is 2.0.1" in said.stdout + said.stderr
