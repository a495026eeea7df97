"""How often, and in which ways, a test runs before it is believed."""
import re

import pytest
from proofs import named, outcomes


@pytest.mark.slow
def test_a_quick_test_runs_a_thousand_times_in_changing_orders_and_under_load(project):
    project.gtest(
        """
        #include <fstream>
        static bool first = true;
        static bool Loaded() {
          std::string command;
          std::getline(std::ifstream("/proc/" + std::to_string(getppid()) + "/cmdline"), command);
          return command.find("while :") != std::string::npos;
        }
        TEST(Plain, DISABLED_Good) { first = false; EXPECT_EQ(1, 1); }
        TEST(Rare, DISABLED_Late) { EXPECT_NE(Count("@/late"), 300); }
        TEST(Rare, DISABLED_Beside) { EXPECT_EQ(1, 1); }
        TEST(Load, DISABLED_Calm) { EXPECT_FALSE(Loaded()); }
        TEST(Seed, DISABLED_Fixed) { EXPECT_FALSE(testing::GTEST_FLAG(shuffle)); }
        """.replace("@", str(project.outside)),
        policy={"repeat_seconds": 600, "flaky_seconds": 600},
    )
    found = project.findings("verify")
    assert outcomes(found) == {
        "Plain.Good": "stale",
        "Rare.Late": "flaky",
        "Rare.Beside": "stale",
        "Load.Calm": "flaky",
        "Seed.Fixed": "flaky",
    }
    assert [named(found, name)["evidence"][0]["passes"] for name in ("Plain.Good", "Rare.Beside")] == [1000, 3000]
    explained = project.unskip("explain", named(found, "Plain.Good")["id"]).stdout
    assert re.search(r"\b1000\b", explained)
    assert (project.path / ".git/unskip/ledger.sqlite").stat().st_size < 2 ** 20


def test_a_flaky_bystander_costs_no_cleanup_and_a_silent_test_runs_once(project):
    project.gtest(
        """
        TEST(Net, Connects) { EXPECT_NE(Count("@/net"), 1); }
        TEST(S, DISABLED_Good) { EXPECT_EQ(1, 1); }
        TEST(S, DISABLED_Silent) { Count("@/silent"); }
        """.replace("@", str(project.outside))
    )
    assert outcomes(project.findings("fix")) == {"S.Good": "stale", "S.Silent": "checked open"}
    assert (project.outside / "silent.count").read_text() == "x"


def test_a_tag_that_the_program_contradicts_is_an_error(project):
    project.models("good", mended=["good"])
    for tag, truth in [("Windows", "is linux"), ("asan", "is built without that sanitizer"), ("clang", "is gcc")]:
        project.config["targets"][0]["tags"] = ["v73", tag]
        project.reconfigure()
        said = project.unskip("verify", status=2).stderr
        assert re.search(rf"\.unskip\.yaml:\d+: .*tags: .*has the tag {tag}, but the program .* {truth}", said)


@pytest.mark.parametrize("first, second", [
    ("run >= 1 && run <= 4", "false"),
    ("run == 1 || run == 2 || run == 6", "run == 3"),
])
def test_unlucky_bystanders_cost_no_cleanup(project, first, second):
    """One fails a few times in a row. Or a second one ends the runs before the first has failed without the cleanup."""
    project.gtest(
        f"""
        static long run;
        TEST(Net, Connects) {{ run = Count("{project.outside}/net"); EXPECT_FALSE({first}); }}
        TEST(Net, Sends) {{ EXPECT_FALSE({second}); }}
        TEST(S, DISABLED_Good) {{ EXPECT_EQ(1, 1); }}
        TEST(S, Loose) {{ Check(0, QDQTolerance(0.1f)); }}
        """,
        policy={"repeat_seconds": 3},
    )
    assert outcomes(project.findings("fix")) == {"S.Good": "stale", "S.Loose": "stale"}
