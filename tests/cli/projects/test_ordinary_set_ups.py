"""Plain ways to start a test program, and to get its sources."""
import re

import pytest
from proofs import outcomes
from systems import PREAMBLE, TWINS, VERDICTS, check_fetched_patch, cmake, save, source


def test_a_patch_that_fetchcontent_applies(project):
    check_fetched_patch(project)


@pytest.mark.slow
def test_a_boost_test_that_depends_on_another_behind_a_subcommand(project):
    cmake(
        project,
        """
        add_executable(app t.cc)
        target_link_libraries(app boost_unit_test_framework)
        add_test(NAME unit COMMAND app selftest)
        """,
    )
    project.write(
        "t.cc",
        """
        #define BOOST_TEST_DYN_LINK
        #include <boost/test/unit_test.hpp>
        namespace utf = boost::unit_test;
        static int rows;
        BOOST_AUTO_TEST_SUITE(db)
        BOOST_AUTO_TEST_CASE(opens) { BOOST_TEST((rows = 1) == 1); }
        BOOST_AUTO_TEST_SUITE_END()
        BOOST_AUTO_TEST_CASE(counts, *utf::depends_on("db") * utf::disabled()) { BOOST_TEST(rows == 1); }
        BOOST_AUTO_TEST_CASE(sums, *utf::depends_on("db/opens") * utf::disabled()) { BOOST_TEST(rows == 2); }
        int main(int argc, char** argv) {
          if (argc < 2 || std::string(argv[1]) != "selftest") return 0;
          return utf::unit_test_main([] { return true; }, argc - 1, argv + 1);
        }
        """,
    )
    save(project)
    assert outcomes(project.findings("verify")) == {"counts": "stale", "sums": "needed"}


def test_what_ended_a_process_is_told(project):
    cmake(
        project,
        """
        program(unit t.cc)
        add_test(NAME unit COMMAND unit)
        set_tests_properties(unit PROPERTIES TIMEOUT 600)
        """,
    )
    source(
        project,
        "t.cc",
        """
        #include <unistd.h>
        TEST(S, On) { EXPECT_EQ(1, 1); }
        TEST(S, DISABLED_Good) { EXPECT_EQ(1, 1); }
        TEST(S, DISABLED_Throws) { testing::GTEST_FLAG(throw_on_failure) = true; ASSERT_EQ(1, 2001); }
        TEST(S, DISABLED_Hangs) { pause(); EXPECT_EQ(1, 1); }
        """,
    )
    save(project)
    findings = project.by_name("verify", "--timeout", "3")
    assert findings["S.Good"]["verdict"] == "stale"
    assert "2001" in findings["S.Throws"]["reason"] and "signal 6" in findings["S.Throws"]["reason"]
    assert "the timeout of 3 s" in findings["S.Hangs"]["reason"]
    assert "--timeout: expected seconds above 0" in project.unskip("verify", "--timeout=-1", status=2).stderr


@pytest.mark.parametrize("header, code", [
    ("old.h", "inline void Old() { int unused; }"),
    ("catch.hpp", "#ifndef CATCH_CONFIG_NO_POSIX_SIGNALS\n#include <csignal>\nchar altStackMem[SIGSTKSZ];\n#endif"),
])
def test_code_that_is_too_old_for_this_system_gets_advice_that_works(project, header, code):
    cmake(project, "program(unit t.cc)\ntarget_sources(unit PRIVATE old.cc)\n"
                   "target_compile_options(unit PRIVATE -Wall -Werror)")
    project.write(header, code + "\n")
    project.write("old.cc", f'#include "{header}"\n')
    source(project, "t.cc")
    save(project)
    message = project.unskip("verify", status=3).stderr
    assert "error: " in message and "] Building" not in message
    assert project.verdicts("verify", env={"CXXFLAGS": re.search("CXXFLAGS='(.*)'", message)[1]}) == VERDICTS


def test_a_missing_header_is_shown_after_one_build_with_advice_that_works(project):
    cmake(project, "program(unit t.cc)")
    project.write("t.cc", "#include <sdk.h>\n" + PREAMBLE + TWINS)
    project.write(project.outside / "include/sdk.h", "")
    save(project)
    message = project.unskip("verify", status=3).stderr
    assert message.count("building host") == 1 and "install what has sdk.h" in message
    assert project.verdicts("verify", env={"CPLUS_INCLUDE_PATH": str(project.outside / "include")}) == VERDICTS
