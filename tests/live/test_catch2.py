"""Catch2 3, which tests/live/setup.sh installs."""
from frameworks import CATCH2, CATCH2_EDITS, CATCH2_OUTCOMES, check_sweep

SKIPS = """
TEST_CASE("skips") {
  if (sizeof(int) > 1) SKIP("FIXME: wrong result");
  CHECK(1 == 1);
}
TEST_CASE("skips and fails") { SKIP("later"); CHECK(1 == 2); }
"""


def test_catch2_3(project):
    check_sweep(
        project,
        "#include <catch2/catch_test_macros.hpp>\n" + CATCH2 + SKIPS,
        {**CATCH2_OUTCOMES, "skips": "stale", "skips and fails": "needed"},
        {**CATCH2_EDITS, '  if (sizeof(int) > 1) SKIP("FIXME: wrong result");\n': ""},
        cmake="find_package(Catch2 3 REQUIRED PATHS /opt/unskip-live/catch2 NO_DEFAULT_PATH)\n"
        "target_link_libraries(unit Catch2::Catch2WithMain)\n"
        "target_link_directories(unit PRIVATE /opt/unskip-live/catch2/lib)",
    )
