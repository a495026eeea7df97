"""What a trial has to take in: all tests of a suite, each section, and what the clock or a script adds to a run."""
import re

import pytest
from frameworks import check_sweep

NEAR = "#include <gtest/gtest.h>\nstatic void Near(double a, double error = 1e-6) { EXPECT_NEAR(a, 0, error); }\n"


def untried(project, directory):
    """How many findings of a directory a sweep would try, and for how many no run can prove anything."""
    plan = project.unskip("verify", "--plan", directory).stdout
    return tuple(map(int, re.match(r"(\d+) workarounds? to try, 0 held, (\d+)", plan).groups()))


def write_pairs(project, pairs):
    for index, (name, stays, twin) in enumerate(pairs):
        project.write(f"stays/{index}{name}", stays)
        project.write(f"twins/{index}{name}", twin)
    project.configure("true", [{"name": "unit", "runner": "gtest", "command": ["unit"]}])
    assert (untried(project, "stays"), untried(project, "twins")) == ((0, len(pairs)), (len(pairs), 0))


def test_a_tolerance_is_not_fitted_to_the_clock(project):
    sources = [
        "TEST(S, A) { Near(@, 0.2); }",
        "static int Seed() { return @; }\nstatic int Draw() { return Seed(); }\nTEST(S, A) { Near(Draw(), 0.2); }",
        "namespace { const long kSeed = @; }\nTEST(S, A) { Near(kSeed, 0.2); }",
        "#define SEED @\nTEST(S, A) { Near(SEED, 0.2); }",
        "struct F : testing::Test { void SetUp() override; long n; };\nvoid F::SetUp() { n = @; }\n"
        "TEST_F(F, A) { Near(n, 0.2); }",
        "static void Check(int n) { Near(n, 0.2); }\nTEST(S, A) { Check(@); }",
        "static int seed;\nint main() { seed = @; }\nTEST(S, A) { Near(seed, 0.2); }",
    ]
    clocks = ["std::time(nullptr)", "std::chrono::system_clock::now().count()"]
    timed = "\nTEST(S, Other) { time(0); }\n"
    pairs = [(".cc", NEAR + text.replace("@", clocks[i % 2]), NEAR + text.replace("@", "7") + timed)
             for i, text in enumerate(sources)]
    project.write("test/today.h", "inline long Today() { return time(0) / 86400; }\ninline long One() { return 1; }\n")
    shared = NEAR + '#include "test/today.h"\nTEST(S, A) { Near(@(), 0.2); }'
    write_pairs(project, pairs + [(".cc", shared.replace("@", "Today"), shared.replace("@", "One"))])


def test_an_exclusion_is_not_tried_without_its_scripts_settings(project):
    run = "b/unit --gtest_filter=-A.B"
    steps = "jobs:\n  a:\n    steps:\n      - name: one\n        run: {}\n{}      - name: two\n        run: true\n{}"
    env = "        env:\n          TZ: UTC\n"
    write_pairs(
        project,
        [
            (".sh", f"TZ=Asia/Tokyo {run}\n", f"TZ=Asia/Tokyo b/other\n{run}\n"),
            (".sh", f"export LC_ALL=de_DE\n{run}\n", f"export GTEST_COLOR=1\n{run}\nexport LC_ALL=de_DE\n"),
            (".sh", f"valgrind -q \\\n  {run}\n", "cd b && ./unit --gtest_color=no \\\n  --gtest_filter=-A.B\n"),
            (".sh", f"if taskset -c 0 {run}; then :; fi\n", f"if time {run}; then :; fi\n"),
            (".sh", "GTEST_FILTER=-A.B TZ=UTC b/unit\n", "GTEST_FILTER=-A.B b/unit\n"),
            (".ps1", f'$env:TZ = "UTC"\n{run}\n', f'# $env:TZ = "UTC"\n{run}\n'),
            (".yml", steps.format(run, env, ""), steps.format(run, "", env)),
            (".yml", "env:\n  TZ: UTC\n" + steps.format(run, "", ""), steps.format(run, "", "")),
        ],
    )


DOCTEST = """
#include <doctest/doctest.h>
#include <cstdlib>
TEST_CASE("on") { CHECK(1 == 1); }
TEST_CASE("silent section" * doctest::skip()) {
  SUBCASE("corpus") { if (std::getenv("NO_SUCH_CORPUS")) CHECK(1 == 2); }
  SUBCASE("plain") { CHECK(1 == 1); }
}
TEST_CASE("section not entered" * doctest::skip()) {
  if (std::getenv("NO_SUCH_CORPUS")) { SUBCASE("corpus") { CHECK(1 == 2); } }
  CHECK(1 == 1);
}
TEST_CASE("all assert" * doctest::skip()) {
  int n = 0;
  SUBCASE("only sets") { n = 1; }
  SUBCASE("nested") { SUBCASE("a") { CHECK(n == 0); } SUBCASE("b") { CHECK(n < 1); } }
  CHECK(n < 2);
}
TEST_CASE("forgiven" * doctest::may_fail()) { CHECK(1 == 1); }
TEST_SUITE("included" * doctest::skip()) {
TEST_CASE("here") { CHECK(1 == 1); }
#include "cases.inc"
}
"""


@pytest.mark.slow
def test_sections_and_included_tests(project):
    project.write("cases.inc", 'TEST_CASE("there") { CHECK(1 == 2); }\n')
    expected = {
        "silent section": "checked open",
        "section not entered": "checked open",
        "all assert": "stale",
        "forgiven": "stale",
        "included": "needed",
    }
    edits = {'"all assert" * doctest::skip()': '"all assert"', " * doctest::may_fail()": ""}
    main = "#define DOCTEST_CONFIG_IMPLEMENT_WITH_MAIN\n#include <doctest/doctest.h>\n"
    findings = check_sweep(project, DOCTEST, expected, edits, main=main)
    forgiven = next(finding for finding in findings if finding["name"] == "forgiven")
    assert forgiven["evidence"][0]["runs"] >= 8  # the tests' `flaky_repeats`


BOOST = """
#define BOOST_TEST_DYN_LINK
#include <boost/test/unit_test.hpp>
BOOST_AUTO_TEST_SUITE(good{0})
BOOST_AUTO_TEST_CASE({1}) {{ BOOST_TEST(1 == 1); }}
BOOST_AUTO_TEST_SUITE_END()
BOOST_AUTO_TEST_SUITE(bad{0})
BOOST_AUTO_TEST_CASE({1}) {{ BOOST_TEST(1 == {2}); }}
BOOST_AUTO_TEST_SUITE_END()
"""


@pytest.mark.slow
def test_a_suite_that_another_file_opens_again(project):
    off = ", *boost::unit_test::disabled()"
    check_sweep(
        project,
        "#define BOOST_TEST_MODULE t" + BOOST.format(off, "first", 1) + "BOOST_AUTO_TEST_CASE(on) { BOOST_TEST(1); }",
        {"good": "stale", "bad": "needed"},
        {"good" + off: "good"},
        main=BOOST.format("", "second", 2),
        cmake="target_link_libraries(unit boost_unit_test_framework)",
    )
