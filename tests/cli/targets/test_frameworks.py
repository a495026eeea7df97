"""Catch2 2, doctest and Boost.Test, with the real frameworks. Each has a way to look green without running."""
from pathlib import Path

import pytest
from frameworks import CATCH2, CATCH2_EDITS, CATCH2_OUTCOMES, check_sweep
from proofs import named

# For each framework: a source with two tests that are switched off, the edit for the one that passes,
# and how the program is linked.
SMALL = {
    "catch2": (
        """
        #include <catch2/catch.hpp>
        TEST_CASE("good", "[.]") { CHECK(1 == 1); }
        TEST_CASE("bad", "[.]") { CHECK(1 == 2); }
        """,
        {'"good", "[.]"': '"good"'},
        {"cmake": "find_package(Catch2 REQUIRED)\ntarget_link_libraries(unit Catch2::Catch2WithMain)"},
    ),
    "doctest": (
        """
        #include <doctest/doctest.h>
        TEST_CASE("good" * doctest::skip()) { CHECK(1 == 1); }
        TEST_CASE("bad" * doctest::skip()) { CHECK(1 == 2); }
        """,
        {'"good" * doctest::skip()': '"good"'},
        {"main": "#define DOCTEST_CONFIG_IMPLEMENT_WITH_MAIN\n#include <doctest/doctest.h>\n"},
    ),
    "boost": (
        """
        #define BOOST_TEST_MODULE demo
        #define BOOST_TEST_DYN_LINK
        #include <boost/test/unit_test.hpp>
        BOOST_AUTO_TEST_CASE(on) { BOOST_TEST(1 == 1); }
        BOOST_AUTO_TEST_CASE(good, *boost::unit_test::disabled()) { BOOST_TEST(1 == 1); }
        BOOST_AUTO_TEST_CASE(bad, *boost::unit_test::disabled()) { BOOST_TEST(1 == 2); }
        """,
        {"good, *boost::unit_test::disabled()": "good"},
        {"cmake": "target_link_libraries(unit boost_unit_test_framework)"},
    ),
}


@pytest.mark.parametrize("framework", SMALL)
def test_a_small_sweep(project, framework):
    source, edits, linking = SMALL[framework]
    check_sweep(project, source, {"good": "stale", "bad": "needed"}, edits, **linking)


@pytest.mark.slow
def test_catch2(project):
    header = "#include <catch2/catch.hpp>\n"
    cmake = "find_package(Catch2 REQUIRED)\ntarget_link_libraries(unit Catch2::Catch2WithMain)"
    check_sweep(project, header + CATCH2, CATCH2_OUTCOMES, CATCH2_EDITS, cmake=cmake)


DOCTEST = """
#include <doctest/doctest.h>
static bool Here() { return true; }
TEST_CASE("on") { CHECK(Here()); }
TEST_CASE("good, with a comma" * doctest::skip()) { CHECK(1 == 1); }
TEST_CASE("bad" * doctest::skip(true)) { CHECK(1 == 2); }
TEST_CASE("between" * doctest::timeout(60) * doctest::may_fail() * doctest::description("d")) { CHECK(1 == 1); }
TEST_CASE("may and fails" * doctest::may_fail()) { CHECK(1 == 2); }
TEST_CASE("expected" * doctest::expected_failures(1)) { CHECK(1 == 2); }
TEST_CASE("only warns" * doctest::skip()) { WARN(1 == 2); }
// FIXME: wrong result.
TEST_CASE("in force" * doctest::skip(Here())) { CHECK(1 == 1); }
// FIXME: wrong sign.
TEST_CASE("not in force" * doctest::skip(!Here())) { CHECK(1 == 1); }
SCENARIO("story" * doctest::skip()) { GIVEN("a") { CHECK(1 == 1); } }
SCENARIO("sad story" * doctest::skip()) { GIVEN("a") { CHECK(1 == 1); } GIVEN("b") { CHECK(1 == 2); } }
TEST_SUITE("suite" * doctest::skip()) {
  TEST_CASE("first") { CHECK(1 == 1); }
  TEST_CASE_TEMPLATE("second", T, int, long) { CHECK(T(1) == 1); }
}
"""


@pytest.mark.slow
def test_doctest(project):
    findings = check_sweep(
        project,
        DOCTEST,
        {
            "good, with a comma": "stale",
            "bad": "needed",
            "between": "stale",
            "may and fails": "needed",
            "expected": "needed",
            "only warns": "checked open",
            "in force": "stale",
            "not in force": "covered open",
            "story": "stale",
            "sad story": "needed",
            "suite": "stale",
        },
        {
            'comma" * doctest::skip()': 'comma"',
            "(60) * doctest::may_fail()": "(60)",
            "// FIXME: wrong result.\n": "",
            " * doctest::skip(Here())": "",
            '("story" * doctest::skip()': '("story"',
            '"suite" * doctest::skip()': '"suite"',
        },
        main="#define DOCTEST_CONFIG_IMPLEMENT_WITH_MAIN\n#include <doctest/doctest.h>\n",
    )
    restored = project.unskip("restore", "--dry-run", named(findings, "suite")["id"]).stdout
    assert '+TEST_SUITE("suite" * doctest::skip()) {' in restored


BOOST = """
#define BOOST_TEST_MODULE demo
#include <boost/test/included/unit_test.hpp>
namespace utf = boost::unit_test;
BOOST_AUTO_TEST_CASE(on) { BOOST_TEST(1 == 1); }
BOOST_AUTO_TEST_SUITE(mesh)
BOOST_AUTO_TEST_CASE(good, *utf::disabled()) { BOOST_TEST(1 == 1); }
BOOST_AUTO_TEST_CASE(bad, *utf::disabled()) { BOOST_TEST(1 == 2); }
BOOST_AUTO_TEST_CASE(never, *utf::enable_if<false>() * utf::label("a")) { BOOST_CHECK_EQUAL(1, 1); }
BOOST_AUTO_TEST_CASE(mended, *utf::expected_failures(1)) { BOOST_TEST(1 == 1); }
BOOST_AUTO_TEST_CASE(expected, *utf::expected_failures(1)) { BOOST_TEST(1 == 2); }
BOOST_AUTO_TEST_CASE_EXPECTED_FAILURES(by_macro, 1)
BOOST_AUTO_TEST_CASE(by_macro) { BOOST_TEST(1 == 1); }
BOOST_AUTO_TEST_CASE(only_warns, *utf::disabled()) { BOOST_WARN(1 == 2); }
static void compare(int value) { BOOST_WARN_EQUAL(value, 2); BOOST_TEST_WARN(value > 0); }
BOOST_AUTO_TEST_CASE(helper_warns, *utf::disabled()) { compare(1); compare(2); }
BOOST_AUTO_TEST_CASE(warns_and_checks, *utf::disabled()) { compare(1); BOOST_TEST(1 == 1); }
BOOST_AUTO_TEST_SUITE_END()
BOOST_AUTO_TEST_SUITE(whole, *utf::disabled())
BOOST_AUTO_TEST_CASE(inside) { BOOST_TEST(1 == 1); }
BOOST_AUTO_TEST_SUITE_END()
"""


@pytest.mark.slow
def test_boost(project):
    check_sweep(
        project,
        BOOST,
        {
            "mesh/good": "stale",
            "mesh/bad": "needed",
            "mesh/never": "stale",
            "mesh/mended": "stale",
            "mesh/expected": "needed",
            "mesh/by_macro": "stale",
            "mesh/only_warns": "checked open",
            "mesh/helper_warns": "checked open",
            "mesh/warns_and_checks": "stale",
            "whole": "stale",
        },
        {
            "warns_and_checks, *utf::disabled()": "warns_and_checks",
            "good, *utf::disabled()": "good",
            "*utf::enable_if<false>() * utf": "* utf",
            "mended, *utf::expected_failures(1)": "mended",
            "BOOST_AUTO_TEST_CASE_EXPECTED_FAILURES(by_macro, 1)\n": "",
            "whole, *utf::disabled()": "whole",
        },
        # It is compiled in, so that what it leaves uninitialised is not zero by luck.
        cmake="target_compile_options(unit PRIVATE -ftrivial-auto-var-init=pattern)",
    )


def test_a_dataset_mode_is_edited(project):
    project.write("t.cpp", "DATA_TEST_CASE(Large, framework::DatasetMode::DISABLED, Shapes(), s) { validate(s); }\n")
    project.unskip("edit", "t.cpp:1")
    assert "(Large, framework::DatasetMode::ALL, Shapes(), s)" in project.read("t.cpp")


@pytest.mark.slow
def test_a_copy_of_doctest_under_another_extension(project):
    project.write("doctest.hpp", Path("/usr/include/doctest/doctest.h").read_text())
    check_sweep(
        project,
        """
        #include "doctest.hpp"
        TEST_CASE("on") { CHECK(1 == 1); }
        TEST_CASE("good" * doctest::skip()) { CHECK(1 == 1); }
        TEST_CASE("bad" * doctest::skip()) { CHECK(1 == 2); }
        """,
        {"good": "stale", "bad": "needed"},
        {'"good" * doctest::skip()': '"good"'},
        main='#define DOCTEST_CONFIG_IMPLEMENT_WITH_MAIN\n#include "doctest.hpp"\n',
    )
