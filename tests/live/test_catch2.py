"""Catch2 3, which tests/live/setup.sh installs."""
import pytest
from frameworks import CATCH2, CATCH2_EDITS, CATCH2_OUTCOMES, check_sweep
from proofs import outcomes
from systems import cmake, save

SKIPS = """
TEST_CASE("skips") {
  if (sizeof(int) > 1) SKIP("FIXME: wrong result");
  CHECK(1 == 1);
}
TEST_CASE("skips and fails") { SKIP("later"); CHECK(1 == 2); }
"""


@pytest.mark.parametrize("release", ["catch2", "catch2-debian-13"])
def test_catch2_3(project, release):
    check_sweep(
        project,
        "#include <catch2/catch_test_macros.hpp>\n" + CATCH2 + SKIPS,
        {**CATCH2_OUTCOMES, "skips": "stale", "skips and fails": "needed"},
        {**CATCH2_EDITS, '  if (sizeof(int) > 1) SKIP("FIXME: wrong result");\n': ""},
        cmake=f"find_package(Catch2 3 REQUIRED PATHS /opt/unskip-live/{release} NO_DEFAULT_PATH)\n"
        "target_link_libraries(unit Catch2::Catch2WithMain)\n"
        f"target_link_directories(unit PRIVATE /opt/unskip-live/{release}/lib)",
    )


def test_behind_a_subcommand_and_discovered_with_a_reporter(project):
    cmake(
        project,
        """
        find_package(Catch2 3 REQUIRED PATHS /opt/unskip-live/catch2 NO_DEFAULT_PATH)
        link_directories(/opt/unskip-live/catch2/lib)
        include(Catch)
        add_library(cases OBJECT t.cc)
        target_link_libraries(cases Catch2::Catch2)
        add_executable(unit)
        target_link_libraries(unit cases Catch2::Catch2WithMain)
        catch_discover_tests(unit REPORTER junit OUTPUT_DIR . OUTPUT_SUFFIX .xml)
        add_executable(app app.cc)
        target_link_libraries(app cases)
        add_test(NAME app COMMAND app selftest --reporter junit)
        """,
    )
    project.write(
        "t.cc",
        """
        #include <catch2/catch_test_macros.hpp>
        TEST_CASE("on") { CHECK(1 == 1); }
        TEST_CASE("also on") { CHECK(1 == 1); }
        TEST_CASE("good", "[.]") { CHECK(1 == 1); }
        TEST_CASE("bad", "[.]") { CHECK(1 == 2); }
        """,
    )
    project.write(
        "app.cc",
        """
        #include <catch2/catch_session.hpp>
        int main(int argc, char** argv) {
          return argc > 1 && argv[1] == std::string("selftest") ? Catch::Session().run(argc - 1, argv + 1) : 0;
        }
        """,
    )
    save(project)
    findings = project.findings("verify")
    assert outcomes(findings) == {"good": "stale", "bad": "needed"}
    assert {evidence["suite"] for evidence in findings[0]["evidence"]} == {"unit", "app"}
