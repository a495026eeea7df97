"""The bound of a framework's own comparison is a finding only if it has an excuse, or was raised."""
import pytest
from proofs import outcomes
from systems import save

TESTS = """
#include <gtest/gtest.h>
TEST(S, Born) { EXPECT_NEAR(1.0, 1.0, 0.1); }
TEST(S, Raised) { EXPECT_NEAR(1.00001, 1.0, RAISED); }
TEST(S, Lowered) { EXPECT_NEAR(1.0, 1.0, LOWERED); }
TEST(S, Expects) { EXPECT_NEAR(EXPECTED, 2.0, 0.5); }
TEST(S, Story) {
  // This used to fail, see issue 12.
  EXPECT_NEAR(3.0, 3.0, 0.1);
}
TEST(S, Excused) {
  // Loosened for the old solver.
  EXPECT_NEAR(1.001, 1.0, 0.1);
}
"""


def version(raised, lowered, expected):
    return TESTS.replace("RAISED", raised).replace("LOWERED", lowered).replace("EXPECTED", expected)


def test_only_a_raised_or_excused_bound_is_tightened(project):
    project.gtest(version("1e-4", "0.2", "2.1"))
    [name] = [path.name for path in project.path.glob("*.cc")]
    project.write(name, version("0.3", "0.1", "2.0"))
    project.commit()
    assert list(project.by_name("scan")) == ["S.Excused"]
    assert list(project.by_name("scan", "--history")) == ["S.Raised", "S.Excused"]
    assert outcomes(project.findings("fix")) == {"S.Raised": "loose", "S.Excused": "loose"}
    assert "1.00001, 1.0, 1e-4)" in project.cleaned(name) and "1.001, 1.0, 0.001" in project.cleaned(name)


def test_a_bound_changes_no_other_id(project):
    project.write("t.cc", "TEST(S, A) {\n  // FIXME: fails.\n  EXPECT_NEAR(Run(QDQTolerance(0.1f)), 1, 0.2);\n}\n")
    both = [finding["id"] for finding in project.findings("scan")]
    project.write(".unskip.yaml", "rules: [onnxruntime]\n")
    assert len(both) == 2 and [finding["id"] for finding in project.findings("scan")] == both[:1]


EXCUSE = "// FIXME: loosened from 1e-6.\n"
OTHERS = {
    "doctest": (
        "#define DOCTEST_CONFIG_IMPLEMENT_WITH_MAIN\n#include <doctest/doctest.h>\n"
        f'TEST_CASE("a") {{\n{EXCUSE}CHECK(1.001 == doctest::Approx(1.0).epsilon(0.1));\n}}\n',
        "",
    ),
    "catch2": (
        f'#include <catch2/catch.hpp>\nTEST_CASE("a") {{\n{EXCUSE}CHECK(1.001 == Approx(1.0).margin(0.1));\n}}\n'
        f'TEST_CASE("b") {{\n{EXCUSE}CHECK_THAT(1.001, Catch::WithinAbs(1.0, 0.1));\n}}\n',
        "find_package(Catch2 REQUIRED)\ntarget_link_libraries(unit Catch2::Catch2WithMain)",
    ),
    "boost": (
        "#define BOOST_TEST_MODULE t\n#define BOOST_TEST_DYN_LINK\n#include <boost/test/unit_test.hpp>\n"
        f"BOOST_AUTO_TEST_CASE(a) {{\n{EXCUSE}BOOST_CHECK_CLOSE_FRACTION(1.001, 1.0, 0.1);\n}}\n"
        f"{EXCUSE}BOOST_AUTO_TEST_CASE(b, *boost::unit_test::tolerance(0.1)) {{ BOOST_TEST(1.001 == 1.0); }}\n",
        "target_link_libraries(unit boost_unit_test_framework)",
    ),
}


@pytest.mark.slow
@pytest.mark.parametrize("framework", OTHERS)
def test_the_other_frameworks_bounds(project, framework):
    source, linking = OTHERS[framework]
    project.write("t.cc", source)
    project.write(
        "CMakeLists.txt",
        "cmake_minimum_required(VERSION 3.20)\nproject(demo CXX)\ninclude(CTest)\nadd_executable(unit t.cc)\n"
        f"target_compile_options(unit PRIVATE -Wall -Wextra -Werror)\nadd_test(NAME unit COMMAND unit)\n{linking}\n",
    )
    save(project)
    findings = project.findings("verify")
    assert [finding["verdict"] for finding in findings] == ["loose"] * source.count(EXCUSE), findings
    assert all(0.0004 < float(finding["proposed"]) < 0.002 for finding in findings)
