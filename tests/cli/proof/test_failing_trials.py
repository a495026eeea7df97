"""A trial ends soon after its first failure, and the tests that share its process get their verdicts."""
import pytest
from cloud import Cloud
from frameworks import check_sweep
from proofs import named, outcomes

# Checks a million elements, and leaves a file if it gets far.
ELEMENTS = r"""
#include <unistd.h>
#include <fstream>
#define EACH_ELEMENT(check) for (int i = 0; i < 1000000; i++) { check; if (i == 1000) { Overrun(); _exit(9); } }
inline void Overrun() { std::ofstream("@MARK@") << "x"; }
"""
GTEST = """
#include <thread>
static bool held;
struct Device : testing::Test {
  void SetUp() override { ASSERT_FALSE(held); held = true; }
  void TearDown() override { EXPECT_TRUE(held); held = false; }
};
static void CheckAll(double error, QDQTolerance tolerance = QDQTolerance()) {
  if (error <= tolerance.value) Check(error, tolerance); else EACH_ELEMENT(Check(error, tolerance))
}
TEST_F(Device, Enabled) { Check(0); }
TEST_F(Device, DISABLED_Before) { Check(0); }
TEST_F(Device, DISABLED_Floods) { EACH_ELEMENT(EXPECT_EQ(i, -1)) }
TEST_F(Device, DISABLED_InAThread) { std::thread([] { EACH_ELEMENT(EXPECT_EQ(i, -1)) }).join(); }
TEST_F(Device, DISABLED_After) { Check(0); }
TEST_F(Device, Large) { CheckAll(0.0097, QDQTolerance(0.01f)); }
TEST_F(Device, Wide) { CheckAll(0.02, QDQTolerance(0.1f)); }
TEST_F(Device, Small) { CheckAll(0.001, QDQTolerance(0.02f)); }
"""
FRAMEWORKS = {
    "catch2": ("#include <catch2/catch.hpp>", 'TEST_CASE("{}", "[.]")', "CHECK", {', "[.]") { CHECK(1': ") { CHECK(1"},
               "", "find_package(Catch2 REQUIRED)\ntarget_link_libraries(unit Catch2::Catch2WithMain)"),
    "doctest": ("#include <doctest/doctest.h>", 'TEST_CASE("{}" * doctest::skip())', "CHECK",
                {" * doctest::skip()) { CHECK(1": ") { CHECK(1"},
                "#define DOCTEST_CONFIG_IMPLEMENT_WITH_MAIN\n#include <doctest/doctest.h>\n", ""),
    "boost": ("#define BOOST_TEST_DYN_LINK\n#define BOOST_TEST_MODULE m\n#include <boost/test/unit_test.hpp>",
              "BOOST_AUTO_TEST_CASE({}, *boost::unit_test::disabled())", "BOOST_CHECK",
              {", *boost::unit_test::disabled()) { BOOST_CHECK(1": ") { BOOST_CHECK(1"},
              "", "target_link_libraries(unit boost_unit_test_framework)"),
}


def elements(project):
    return ELEMENTS.replace("@MARK@", str(project.outside / "overrun"))


@pytest.mark.parametrize(
    "flags, transport",
    [("", "local"), ("-fno-exceptions", "local"), pytest.param("", "batch", marks=pytest.mark.slow)],
)
def test_a_flood_of_failures_is_cut_short(project, flags, transport):
    targets = [Cloud(project).target()] if transport == "batch" else None
    project.gtest(elements(project) + GTEST, flags=flags, targets=targets)
    findings = project.findings("verify")
    assert outcomes(findings) == {
        "Device.Before": "stale",
        "Device.Floods": "needed",
        "Device.InAThread": "needed",
        "Device.After": "stale",
        "Device.Large": "needed",
        "Device.Wide": "loose",
        "Device.Small": "stale",
    }
    assert all("Expected equality" in named(findings, f"Device.{name}")["reason"] for name in ("Floods", "InAThread"))
    assert not (project.outside / "overrun").exists()


@pytest.mark.slow
def test_a_long_test_ends_soon_after_a_single_failure(project):
    project.gtest(elements(project) + """
        TEST(S, Enabled) { Check(0); }
        TEST(S, DISABLED_Long) { Check(1); EACH_ELEMENT(Check(0); usleep(50000)) }
        """.replace("\n        ", "\n"))
    assert project.verdicts("verify") == {"S.Long": "needed"}
    assert not (project.outside / "overrun").exists()


@pytest.mark.slow
@pytest.mark.parametrize("name", FRAMEWORKS)
def test_each_framework_ends_a_flood(project, name):
    header, declaration, check, edits, main, cmake = FRAMEWORKS[name]
    source = (f"{header}\n{elements(project)}"
              f"{declaration.format('floods')} {{ EACH_ELEMENT({check}(i == -1)) }}\n"
              f"{declaration.format('mended')} {{ {check}(1 == 1); }}\n"
              f"{declaration.format('on').partition(' *')[0].partition(',')[0].rstrip(')')}) {{ {check}(2 == 2); }}\n")
    check_sweep(project, source, {"floods": "needed", "mended": "stale"}, edits, main=main, cmake=cmake)
    assert not (project.outside / "overrun").exists()
