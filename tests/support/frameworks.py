"""A sweep of a Catch2 project, which has the same result with both of its versions."""
from proofs import outcomes, replaced
from systems import save

CATCH2 = """
TEST_CASE("on", "[mesh]") { CHECK(1 == 1); }
// Fails since 2.17.
TEST_CASE("hidden, and [good]", "[mesh][.]") { CHECK(1 == 1); }
TEST_CASE("hidden and bad", "[.]") { CHECK(1 == 2); }
TEST_CASE("dotted", "[.mesh]") { SECTION("a") { CHECK(1 == 1); } SECTION("b") { CHECK(2 == 2); } }
TEST_CASE("may and passes", "[!mayfail]") { CHECK(1 == 1); }
TEST_CASE("may and fails", "[!mayfail][mesh]") { CHECK(1 == 2); }
TEST_CASE("should and fails", "[!shouldfail]") { CHECK(1 == 2); }
TEST_CASE("checks nothing", "[.]") { if (sizeof(int) > 1) return; CHECK(1 == 1); }
TEST_CASE("operator*", "[.]") { CHECK(1 == 1); }
TEST_CASE("operator*=") { CHECK(1 == 1); }
TEST_CASE("on purpose", "[.][benchmark]") { CHECK(1 == 1); }
"""
CATCH2_OUTCOMES = {
    "hidden, and [good]": "stale",
    "hidden and bad": "needed",
    "dotted": "stale",
    "may and passes": "stale",
    "may and fails": "needed",
    "should and fails": "needed",
    "checks nothing": "checked open",
    "operator*": "alone open",
    "on purpose": "held",
}
CATCH2_EDITS = {
    "// Fails since 2.17.\n": "",
    '"[mesh][.]"': '"[mesh]"',
    '"[.mesh]"': '"[mesh]"',
    'passes", "[!mayfail]"': 'passes"',
}


def check_sweep(project, source, expected, edits, main="", cmake=""):
    """Sweeps one program with no settings but a small number of repeats."""
    project.write("t.cc", source)
    project.write("main.cc", main)
    project.write(
        "CMakeLists.txt",
        "cmake_minimum_required(VERSION 3.20)\nproject(demo CXX)\ninclude(CTest)\nadd_executable(unit t.cc main.cc)\n"
        f"target_compile_options(unit PRIVATE -Wall -Wextra -Werror)\nadd_test(NAME unit COMMAND unit)\n{cmake}\n",
    )
    save(project)
    findings = project.findings("fix")
    assert outcomes(findings) == expected, [(finding["name"], finding["reason"]) for finding in findings]
    assert project.cleaned("t.cc") == replaced(project.read("t.cc"), edits)
    return findings
