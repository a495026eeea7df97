"""More tests than the arguments of one process hold, and programs whose lines end as on Windows."""
import pytest
from remote_checks import sweep_many_instances

# A GoogleTest that is built with Abseil has no --gtest_flagfile, so chosen tests have to do without.
AS_ON_WINDOWS = """
    #!/bin/sh
    line=$*
    case $line in *flagfile*) exit 1 ;; esac
    [ ${#line} -lt 32767 ] && exec "$@"
    """
WITH_CRLF = r"""
    #!/bin/bash
    set -o pipefail
    "$@" 2>&1 | sed 's/$/\r/'
    status=$?
    sed -i 's/$/\r/' "$UNSKIP_HITS" "${UNSKIP_HITS%/*}/report" 2>/dev/null
    exit $status
    """


@pytest.mark.slow
def test_a_whole_run_leaves_out_more_tests_than_a_command_holds(project):
    sweep_many_instances(project, [{"name": "a"}])


@pytest.mark.slow
def test_420_instances_are_chosen_within_the_limit_of_windows(project):
    project.write("BUILD", 'ats(\n    backend = "npu",\n    dont_register = [\n        "OneHot",\n    ],\n)\n')
    project.write(
        "t.cc",
        """
        #include <gtest/gtest.h>
        struct Ats : testing::TestWithParam<int> {};
        TEST_P(Ats, Run) {
          if (EXCLUDED) GTEST_SKIP();
          EXPECT_GE(GetParam(), 0);
        }
        INSTANTIATE_TEST_SUITE_P(All, Ats, testing::Range(0, 420), [](const auto& info) {
          return "OneHot_" + std::string(80, 'x') + std::to_string(info.param);
        });
        """,
    )
    wrapper = project.program("windows", AS_ON_WINDOWS)
    project.configure(
        'g++ -std=c++17 -DEXCLUDED=$(grep -c OneHot BUILD) t.cc -o "$UNSKIP_BUILD_DIR/ats.exe" -lgtest -lgtest_main',
        [{"name": "s", "runner": "gtest", "provider": "npu", "command": ["ats.exe"]}],
        [{"name": "a", "wrapper": [str(wrapper)]}],
        policy={"repeats": 1},
    )
    assert project.verdicts("fix") == {"OneHot": "stale"}


@pytest.mark.slow
def test_output_and_reports_with_crlf_are_read_alike(project):
    project.gtest(
        """
        TEST(S, Enabled) { Check(0); }
        TEST(S, DISABLED_Passes) { Check(0); }
        TEST(S, DISABLED_Fails) { Check(1); }
        TEST(S, DISABLED_Exits) { exit(7); }
        TEST(S, Steps) { Check(0.02, QDQTolerance(0.1f)); }
        """,
        policy={"repeats": 1},
    )
    plain = [(f["verdict"], f["reason"], f["proposed"]) for f in project.findings("verify")]
    project.reconfigure(targets=[{"name": "a", "wrapper": [str(project.program("crlf", WITH_CRLF))]}])
    assert [(f["verdict"], f["reason"], f["proposed"]) for f in project.findings("verify")] == plain
    assert [verdict for verdict, *_ in plain] == ["stale", "needed", "needed", "loose"]
