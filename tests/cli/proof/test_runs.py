"""`control`, `fresh`, `alone` and `repeated`: what runs have to show. What stays has a twin that is cleaned."""

import re
import signal

import pytest
from cloud import Cloud
from project import GTEST_PREAMBLE, dedent, wait_for
from proofs import named, outcomes, replaced


def counted(project, name, script=""):
    """Mends a model with a script in which $run is the number of this run, from 1. Returns the file that counts."""
    runs = project.outside / f"{name}.runs"
    runs.touch()
    project.mend(name, script=f"printf x >>{runs}; run=$(wc -c <{runs})\n{script}")
    return runs


def compile_once(project, **more):
    """Each `verify` of one commit has the same probes, so the first program serves all."""
    [build] = project.config["builds"]
    command = f'[ -e "$UNSKIP_BUILD_DIR/unit" ] || {{ {build["command"]}; }}'
    project.reconfigure(builds=[{**build, "command": command}], **more)


def branches(project):
    return project.git("branch", "--list", "unskip/*")


def test_neighbours_order_names_and_noise(project):
    project.write("z.cc", GTEST_PREAMBLE + "int level = 1;\nTEST(Later, Level) { EXPECT_EQ(level, 1); }\n")
    project.gtest(
        r"""
        TEST(Licensed, Enabled) { EXPECT_TRUE(getenv("LICENCE")); }
        TEST(Licensed, DISABLED_Too) { EXPECT_TRUE(getenv("LICENCE")); }
        TEST(Sound, Enabled) { Check(0); }
        TEST(Sound, DISABLED_Fails) { Check(1); }

        static bool opened;
        TEST(Order, Opens) { opened = true; Check(0); }
        TEST(Order, DISABLED_Leans) { EXPECT_TRUE(opened); }
        TEST(Order, LeansWithATolerance) { Check(opened ? 0 : 0.02, QDQTolerance(0.03f)); }
        TEST(Order, DISABLED_Stands) { opened = true; EXPECT_TRUE(opened); }

        extern int level;
        TEST(Global, DISABLED_Leaves) { level = 2; Check(0); }
        TEST(Global, DISABLED_Resets) { const int before = level++; Check(0); level = before; }

        static std::string Name() { return testing::UnitTest::GetInstance()->current_test_info()->name(); }
        TEST(Name, DISABLED_Old) { EXPECT_EQ(Name().find("Old"), 9u); }
        TEST(Name, DISABLED_New) { EXPECT_EQ(Name(), "New"); }

        static void Shout() { for (int i = 0; i < 12000; i++) printf("%060d\n", i); }
        TEST(Loud, DISABLED_Passes) { Shout(); Check(0); }
        TEST(Loud, DISABLED_Crashes) { Shout(); Check(0); abort(); }
        static const int banner = printf("driver 7.1, ");
        """
    )
    found = project.findings("verify")
    assert outcomes(found) == {
        "Licensed.Too": "control open",
        "Sound.Fails": "needed",
        "Order.Leans": "needed",
        "Order.LeansWithATolerance": "loose",
        "Order.Stands": "stale",
        "Global.Leaves": "alone failed",
        "Global.Resets": "stale",
        "Name.Old": "needed",
        "Name.New": "stale",
        "Loud.Passes": "stale",
        "Loud.Crashes": "needed",
    }
    assert named(found, "Order.LeansWithATolerance")["proposed"] > 0.02
    assert "Later.Level" in named(found, "Global.Leaves")["reason"]
    assert "prove nothing: Licensed.Enabled" in named(found, "Name.New")["proof"][1]["reason"]
    assert project.builds() == 1


def test_tolerances_in_tests_beyond_the_suites_filter(project):
    project.gtest(
        """
        TEST(Quick, A) { Check(0); }
        TEST(Long, Mended) { Check(0.001, QDQTolerance(0.03f)); }
        TEST(Long, Needed) { Check(0.029, QDQTolerance(0.03f)); }
        """
    )
    project.reconfigure(suites=[{"name": "unit", "runner": "gtest", "command": ["unit", "--gtest_filter=Quick.*"]}])
    assert outcomes(project.findings("verify")) == {"Long.Mended": "stale", "Long.Needed": "needed"}


def test_a_main_that_takes_no_orders(project):
    project.gtest(
        """
        TEST(S, Enabled) { Check(0); }
        TEST(S, DISABLED_Mended) { Check(0); }
        int main(int argc, char** argv) {
          if (On("drops")) argc = 1;
          testing::InitGoogleTest(&argc, argv);
          if (On("filters")) testing::GTEST_FLAG(filter) = "S.Enabled";
          if (On("widens")) testing::GTEST_FLAG(filter) = "*";
          if (On("old")) testing::GTEST_FLAG(output) = "";
          return RUN_ALL_TESTS();
        }
        """
    )
    compile_once(project, targets=[{"name": "a"}])
    for manner, status, cause in [
        ("drops", 3, "its main() has to hand argc and argv to testing::InitGoogleTest"),
        ("filters", 0, "main() sets a filter of its own"),
        ("widens", 0, "main() sets a filter of its own"),
        ("old", 3, "its GoogleTest is older than 1.8.1"),
    ]:
        [finding] = project.findings("verify", env={"TARGET": manner}, status=status)
        assert finding["verdict"] == "unproven" and cause in finding["reason"], manner
        assert "is down" not in finding["reason"], manner
    assert outcomes(project.findings("verify")) == {"S.Mended": "stale"}


def test_a_build_that_leaves_the_last_program(project):
    project.models("a", mended=["a"])
    [build] = project.config["builds"]
    project.reconfigure(builds=[{**build, "command": f'[ -n "$IDLE" ] || {{ {build["command"]}; }}'}])
    assert outcomes(project.findings("verify")) == {"a": "stale"}

    project.write("models.cc", project.read("models.cc") + "int added;\n")
    project.commit()
    assert outcomes(project.findings("fix", env={"IDLE": "1"})) == {"a": "fresh open"}
    assert branches(project) == ""
    assert outcomes(project.findings("fix")) == {"a": "stale"}
    assert '"differs"' not in project.cleaned("models.cc")


def test_each_sweep_starts_without_what_runs_left(project):
    project.models("cold", "tidy")
    project.mend("cold", script="[ -e kernels.bin ] || { touch kernels.bin; exit 1; }")
    project.mend("tidy", script="touch scratch.bin")
    for words in (["verify"], ["fix", "--fresh"]):
        assert outcomes(project.findings(*words)) == {"cold": "flaky", "tidy": "stale"}
    assert '"cold"' in project.cleaned("models.cc") and '"tidy"' not in project.cleaned("models.cc")


def test_a_confirming_build_that_swallows_its_error(project):
    project.models(
        mended=["breaks", "fine"],
        entries="""\
  broken_tests.insert({"fine", "x"});
  using Text = const char*;
  broken_tests.insert({"breaks", Text("x")});
""",
    )
    build = 'g++ -Werror=unused-local-typedefs models.cc -o "$UNSKIP_BUILD_DIR/run" 2>&1 | cat'
    project.reconfigure(builds=[{"name": "host", "command": build}])
    assert outcomes(project.findings("fix")) == {"fine": "stale", "breaks": "same-edit failed"}
    assert project.cleaned("models.cc") == replaced(
        project.read("models.cc"), {'  broken_tests.insert({"fine", "x"});\n': ""}
    )


def test_a_probe_that_does_not_compile_shows_the_error(project):
    project.models(
        mended=["a"],
        entries="""
        struct QDQTolerance { constexpr QDQTolerance(float share = 0.004f) : value(share) {} float value; };
        static_assert(QDQTolerance(0.5f).value > 0, "");
        broken_tests.insert({"a", "x"});
        """,
    )
    tolerance, entry = project.findings("verify")
    assert [tolerance["verdict"], entry["verdict"]] == ["unproven", "stale"]
    assert re.search(r"probe does not compile.*error: non-constant condition", tolerance["reason"])


def test_suspects_and_their_siblings(project):
    comments = {
        "plain": "The result differs.",
        "says_so": "Fails intermittently.",
        "flaky_by_name": "The shape differs.",
        "wavers": "The sum differs.",
        "sibling": "The sum differs.",
        "fails_late": "Fails sporadically.",
    }
    entries = [f'\n  // {text}\n  broken_tests.insert({{"{name}", "x"}});\n' for name, text in comments.items()]
    project.models(mended=comments, entries="".join(entries))
    counted(project, "wavers", "[ $run -ne 2 ] || exit 1")
    counted(project, "fails_late", "[ $run -ne 7 ] || exit 1")
    found = project.findings("verify")
    assert outcomes(found) == {
        "plain": "stale",
        "says_so": "stale",
        "flaky_by_name": "stale",
        "wavers": "flaky",
        "sibling": "stale",
        "fails_late": "flaky",
    }
    passed = {f["name"]: f["evidence"][0] for f in found if f["verdict"] == "stale"}
    assert {name: (each["passes"], round(each["failure_rate_below"], 2)) for name, each in passed.items()} == {
        "plain": (3, 0.63),
        "says_so": (8, 0.31),
        "flaky_by_name": (8, 0.31),
        "sibling": (8, 0.31),
    }


def test_a_suspect_runs_for_its_time(project):
    project.models(
        mended=["plain", "steady"],
        entries="""
        broken_tests.insert({"plain", "differs"});
        broken_tests.insert({"steady", "flaky"});
        """,
        policy={"flaky_seconds": 1.5, "repeat_seconds": 0},
    )
    found = project.findings("verify")
    assert outcomes(found) == {"plain": "stale", "steady": "stale"}
    plain, steady = (finding["evidence"][0]["passes"] for finding in found)
    assert plain == 3 and 8 < steady <= 3000


def test_a_failure_in_the_confirming_run_stays_on_record(project):
    project.models("once", "steady", mended=["steady"])
    counted(project, "once", "[ $run -ne 4 ] || exit 1")
    for once in ("alone failed", "repeated open"):
        assert outcomes(project.findings("fix")) == {"once": once, "steady": "stale"}
        assert '"once"' in project.cleaned("models.cc") and '"steady"' not in project.cleaned("models.cc")


def test_a_crash_before_an_interrupt_stays_on_record(project):
    project.models("once", "steady", mended=["steady"])
    runs = counted(project, "once", "case $run in 1) kill -SEGV $$;; 2) exec sleep 60;; esac")
    sweep = project.start("verify")
    wait_for(lambda: len(runs.read_text()) >= 2)
    sweep.send_signal(signal.SIGINT)
    sweep.communicate()
    found = project.findings("fix")
    assert outcomes(found) == {"once": "flaky", "steady": "stale"}
    assert found[0]["evidence"][0]["runs"] - found[0]["evidence"][0]["passes"] == 1
    assert '"once"' in project.cleaned("models.cc")


def test_a_shared_process_that_crashed_before_an_interrupt(project):
    runs = project.outside / "runs.count"
    project.gtest(
        f"""
        TEST(S, DISABLED_Bystander) {{ Check(0); }}
        TEST(S, DISABLED_Culprit) {{
          const long before = Count("{project.outside}/runs");
          if (before == 0) atexit(abort);
          if (before == 1) sleep(60);
          Check(0);
        }}
        """
    )
    compile_once(project)
    sweep = project.start("verify")
    wait_for(lambda: runs.exists() and len(runs.read_text()) >= 2)
    sweep.send_signal(signal.SIGINT)
    sweep.communicate()
    assert outcomes(project.findings("verify")) == {"S.Bystander": "repeated open", "S.Culprit": "repeated open"}
    assert outcomes(project.findings("verify", "--fresh")) == {"S.Bystander": "stale", "S.Culprit": "stale"}


def test_a_contradicted_branch_is_replaced_and_then_withdrawn(project):
    project.models("a", "b", mended=["a", "b"])
    project.unskip("fix")
    assert '"differs"' not in project.cleaned("models.cc")

    (project.sdk / "a").unlink()
    assert re.search(r"Replaced unskip/cleanup, .* models.cc:\d+ is now needed", project.unskip("fix").stdout)
    assert project.cleaned("models.cc") == replaced(
        project.read("models.cc"), {'  broken_tests.insert({"b", "differs"});\n': ""}
    )

    (project.sdk / "b").unlink()
    tip = project.git("rev-parse", "unskip/cleanup")
    project.unskip("fix", "--dry-run")
    assert f"Withdrew unskip/cleanup, which was at {tip[:10]}" in project.unskip("fix").stdout
    assert branches(project) == ""


def test_explain_prints_the_checklist(project):
    project.models(
        mended=["mended", "elsewhere"],
        entries="""
        broken_tests.insert({"mended", "differs"});
        broken_tests.insert({"failing", "differs"});
        broken_tests.insert({"elsewhere", "fails on Kestrel"});
        """,
    )
    found = project.findings("verify")
    assert outcomes(found) == {"mended": "stale", "failing": "needed", "elsewhere": "covered open"}
    for finding in found:
        text = project.unskip("explain", finding["id"]).stdout
        boxes = {"met": "x", "open": " ", "failed": "!"}
        assert re.findall(r"^  \[(.)\] (\S+) +(\w+) +(.*)(?:\n +next: (.*))?", text, re.MULTILINE) == [
            (boxes[claim["state"]], claim["name"], claim["state"], claim["reason"], claim["next"] or "")
            for claim in finding["proof"]
        ]


# One of two disabled tests leaves a mark that LATER may mind.
SPOILER = """
static bool dirty;
TEST(A, DISABLED_Spoils) { dirty = true; EXPECT_EQ(1, 1); }
TEST(A, DISABLED_Harmless) { EXPECT_EQ(1, 1); }
TEST(A, On) { EXPECT_EQ(1, 1); }
"""
HIDDEN_HARM = {
    "outside a test, beside one that fails anyway": """
        struct B : testing::Test { static void TearDownTestSuite() { EXPECT_FALSE(dirty); } };
        TEST_F(B, Later) { EXPECT_EQ(1, 1); }
        TEST(C, FailsAnyway) { EXPECT_EQ(1, 2); }
        """,
    "a crash, where the program ends badly anyway": """
        struct B : testing::Test { static void SetUpTestSuite() { if (dirty) abort(); } };
        TEST_F(B, Later) { EXPECT_EQ(1, 1); }
        TEST(C, EndsBadly) { atexit([] { _exit(23); }); EXPECT_EQ(1, 1); }
        """,
    "an early exit with the status that the program has anyway": """
        struct B : testing::Test { static void SetUpTestSuite() { if (dirty) _exit(23); } };
        TEST_F(B, Later) { EXPECT_EQ(1, 1); }
        TEST(C, EndsBadly) { atexit([] { _exit(23); }); EXPECT_EQ(1, 1); }
        """,
    "a skip, beside tests that the probe build brings in": """
        TEST(B, Later) { if (dirty) GTEST_SKIP() << "no device"; EXPECT_EQ(1, 1); }
        #if 0
        TEST(C, LeftOut) { EXPECT_EQ(1, 1); FAIL(); }
        #endif
        #if 0
        TEST(C, Hollow) {}
        #endif
        """,
}


@pytest.mark.parametrize("later", HIDDEN_HARM.values(), ids=HIDDEN_HARM)
def test_harm_to_a_later_test_that_other_trouble_could_hide(project, later):
    project.gtest(SPOILER + dedent(later))
    found = outcomes(project.findings("fix"))
    assert (found["A.Spoils"], found["A.Harmless"]) == ("alone failed", "stale")


def test_a_control_that_dies_between_tests_shows_no_users(project):
    project.gtest(
        """
        static void (*hook)(double);
        static void Helper(double error) { Check(error, QDQTolerance(0.05f)); }
        TEST(A, Small) { hook = Helper; Helper(0.001); }
        struct B : testing::Test { static void TearDownTestSuite() { if (getenv("DIES")) abort(); } };
        TEST_F(B, Between) { EXPECT_EQ(1, 1); }
        TEST(C, Large) { if (hook) hook(0.02); EXPECT_EQ(1, 1); }
        """
    )
    compile_once(project)
    assert outcomes(project.findings("verify", env={"DIES": "1"})) == {"Helper": "control open"}
    assert outcomes(project.findings("verify")) == {"Helper": "loose"}


@pytest.mark.parametrize("ending", ["return -1", "return puts(NO_CASE) < 0"], ids=["fails", "runs nothing"])
def test_a_runner_that_ends_before_its_list_says_nothing_of_the_entries(project, ending):
    project.write(
        "models.cc",
        r"""
        #include <stdio.h>
        #include <stdlib.h>
        #include <string.h>
        #define NO_CASE "result: \n\tTotal test cases: 0"
        struct Entry { const char *name, *reason; };
        struct List { Entry entries[9]; int count = 0; void insert(Entry entry) { entries[count++] = entry; } };
        int main(int, char** argv) {
          if (!strcmp(getenv("TARGET"), "b") && !strcmp(argv[4], "resnet")) ENDING;
          static List broken_tests;
          broken_tests.insert({"resnet", "differs"});
          broken_tests.insert({"yolo", "differs"});
          for (int i = 0; i < broken_tests.count; i++)
            if (!strcmp(broken_tests.entries[i].name, argv[4])) return puts(NO_CASE) < 0;
          printf("Load Test Case: %s in x\nresult: \n\tTotal test cases: 1\n\t\tSucceeded: 1\n", argv[4]);
        }
        """.replace("ENDING", ending),
    )
    project.configure(
        'g++ models.cc -o "$UNSKIP_BUILD_DIR/run"',
        [{"name": "models", "runner": "onnx", "command": ["run"]}],
        targets=[{"name": name, "env": [f"TARGET={name}"]} for name in "ab"],
    )
    assert outcomes(project.findings("verify")) == {"resnet": "checked open", "yolo": "stale"}


def test_a_failure_on_an_identified_target_outlives_the_choice_of_paths(project):
    project.write("u.cc", GTEST_PREAMBLE + "TEST(U, DISABLED_Elsewhere) { EXPECT_EQ(1, 1); }\n")
    project.gtest(
        """
        TEST(S, DISABLED_Moody) { EXPECT_EQ(getenv("BAD_DAY"), nullptr); }
        TEST(S, DISABLED_Steady) { EXPECT_EQ(1, 1); }
        TEST(S, Drifts) { Check(getenv("BAD_DAY") ? 0.03 : 0, QDQTolerance(0.1f)); }
        """,
        targets=[{"name": "a", "identify": "echo SDK 2.30"}],
    )
    first = {"S.Moody": "needed", "S.Steady": "stale", "S.Drifts": "loose", "U.Elsewhere": "stale"}
    assert project.verdicts("verify", env={"BAD_DAY": "1"}) == first
    assert project.verdicts("verify") == first
    assert project.verdicts("verify", "t.cc") == {"S.Moody": "needed", "S.Steady": "stale", "S.Drifts": "flaky"}


def test_a_sibling_gets_its_larger_budget_in_one_more_round_trip(project):
    cloud = Cloud(project)
    entry = '\n  // The sum differs.\n  broken_tests.insert({{"{}", "x"}});\n'
    entries = entry.format("wavers") + entry.format("calm")
    policy = {"repeat_seconds": 0, "flaky_repeats": 4, "flaky_seconds": 1.5}
    project.models(mended=["calm"], entries=entries, targets=[cloud.target()], policy=policy)
    counted(project, "wavers", "[ $run -ne 2 ] || exit 1")
    project.mend("calm", script="sleep 0.02")
    found = project.findings("verify")
    assert outcomes(found) == {"wavers": "flaky", "calm": "stale"}
    assert cloud.trips() == 2 and found[1]["evidence"][0]["passes"] >= 4
