import os
import pty
import subprocess

from project import GTEST_PREAMBLE, UNSKIP, alive, wait_for


def test_ways_to_look_green(project):
    project.write("not_built/t.cc", "TEST(S, DISABLED_FileNotCompiled) { Check(0); }\n")
    project.gtest(
        r"""
        TEST(S, DISABLED_Passes) { Check(0); }
        TEST(S, DISABLED_Fails) { Check(1); }
        #ifdef NEVER
        TEST(S, DISABLED_NotCompiled) { Check(0); }
        #endif
        struct NoBackend : testing::Test { void SetUp() override { if (!On("z")) GTEST_SKIP(); } };
        TEST_F(NoBackend, DISABLED_Skipped) { Check(0); }
        TEST(S, DISABLED_CrashesAtExit) { Check(0); atexit(abort); }
        TEST(S, DISABLED_Exits) { Check(0); exit(0); }
        TEST(S, DISABLED_Crashes) { abort(); }
        TEST(S, DISABLED_FailsOnce) { EXPECT_NE(Count("once"), 7); }
        struct DISABLED_Suite : testing::Test {};
        TEST_F(DISABLED_Suite, Member) { Check(0); }
        TEST(S, DISABLED_LegacyOutput) { puts("caf\xe9"); RecordProperty("p", "\xe9\xff"); Check(0); }
        TEST(S, DISABLED_LegacyFailure) { ADD_FAILURE() << "caf\xe9 \x1b[31m 5 \xc2\xb5s \\u00E9"; }
        struct P : testing::TestWithParam<int> {};
        TEST_P(P, DISABLED_AllValues) { Check(0); }
        TEST_P(P, DISABLED_OneValueFails) { EXPECT_NE(GetParam(), 3); }
        TEST_P(P, DISABLED_OneValueSkips) { if (GetParam() == 2) GTEST_SKIP(); Check(0); }
        INSTANTIATE_TEST_SUITE_P(Small, P, testing::Values(1, 2, 3));
        struct Q : testing::TestWithParam<int> {};
        TEST_P(Q, Any) { Check(0); }
        INSTANTIATE_TEST_SUITE_P(DISABLED_Large, Q, testing::Values(9));
        template <typename> struct T : testing::Test {};
        using Types = testing::Types<char, int>;
        TYPED_TEST_SUITE(T, Types);
        TYPED_TEST(T, DISABLED_AllTypes) { Check(0); }
        TYPED_TEST(T, DISABLED_OneTypeFails) { EXPECT_EQ(sizeof(TypeParam), 1u); }
        TEST(S, DISABLED_Empty) {}
        TEST(S, DISABLED_ReturnsEarly) { ASSERT_TRUE(true); if (!On("z")) return; Check(0); }
        TEST(S, DISABLED_AssertionBypassed) { if (On("z")) EXPECT_EQ(1, 2); }
        TEST(S, DISABLED_Dies) { EXPECT_DEATH(abort(), ""); }
        TEST(S, DISABLED_Collides) { Check(0); }
        #ifdef __linux__
        #define MAYBE_Macro DISABLED_Macro
        #else
        #define MAYBE_Macro Macro
        #endif
        TEST(S, MAYBE_Macro) { Check(0); }
        """.replace(
            "if (On(\"z\")) EXPECT_EQ(1, 2);", "if (On(\"z\")) { EXPECT_EQ(1, 2); }"
        ),
        policy={"repeats": 10},
    )
    project.write("other.cc", GTEST_PREAMBLE + "TEST(S, Collides) {}\n")
    project.commit()
    found = project.by_name(
        "fix",
        env={
            "GTEST_TOTAL_SHARDS": "50",
            "GTEST_SHARD_INDEX": "49",
            "GTEST_REPEAT": "2",
            "GTEST_FILTER": "-*",
            "GTEST_FAIL_FAST": "1",
            "GTEST_BRIEF": "1",
        },
    )
    assert "5 \u00b5s \\u00E9" in found["S.LegacyFailure"]["reason"]
    assert {
        verdict: sorted(name for name in found if found[name]["verdict"] == verdict)
        for verdict in {f["verdict"] for f in found.values()}
    } == {
        "stale": [
            "Large/Q",
            "P.AllValues",
            "S.Dies",
            "S.LegacyOutput",
            "S.Macro",
            "S.Passes",
            "Suite.Member",
            "T.AllTypes",
        ],
        "needed": ["P.OneValueFails", "S.Crashes", "S.CrashesAtExit", "S.Fails", "S.LegacyFailure", "T.OneTypeFails"],
        "flaky": ["S.FailsOnce"],
        "unproven": [
            "NoBackend.Skipped",
            "P.OneValueSkips",
            "S.AssertionBypassed",
            "S.Collides",
            "S.Empty",
            "S.Exits",
            "S.FileNotCompiled",
            "S.NotCompiled",
            "S.ReturnsEarly",
        ],
    }
    assert "collide" in found["S.Collides"]["reason"] and "signal 6" in found["S.CrashesAtExit"]["reason"]
    assert found["S.Passes"]["evidence"][0]["passes"] == 10
    assert project.builds() == 2


def test_a_crash_that_no_test_repeats_proves_nothing(project):
    project.gtest(
        """
        TEST(S, DISABLED_A) { Check(0); if (Count("a") == 1) atexit(abort); }
        TEST(S, DISABLED_B) { Check(0); }
        """
    )
    assert project.verdicts("verify") == {"S.A": "unproven", "S.B": "unproven"}


def test_a_failure_before_a_crash_is_not_lost(project):
    project.gtest(
        """
        TEST(S, DISABLED_FailsAtFirst) { EXPECT_GT(Count("a"), 0); }
        TEST(S, DISABLED_Crashes) { abort(); }
        """
    )
    assert project.verdicts("verify") == {"S.FailsAtFirst": "flaky", "S.Crashes": "needed"}


def test_a_tolerance_that_is_also_used_outside_tests(project):
    project.gtest(
        """
        static void Helper(double error) { Check(error, QDQTolerance(0.1f)); }
        struct Warm : testing::Test { static void SetUpTestSuite() { Helper(0.09); } };
        TEST_F(Warm, A) { Check(0); }
        TEST(S, B) { Helper(0); }
        """
    )
    assert "outside any test" in project.findings("verify")[0]["reason"]


def test_targets_platforms_and_skips(project):
    project.gtest(
        """
        #define QNN_SKIP_TEST_ON_V73(reason) if (On("b")) GTEST_SKIP() << reason
        TEST(S, DISABLED_FailsOnB) { EXPECT_FALSE(On("b")); }
        // Fails on Windows ARM64.
        TEST(S, DISABLED_OtherPlatform) { Check(0); }
        // Fails on v73 Linux.
        TEST(S, DISABLED_OurPlatform) { Check(0); }
        // Fails randomly.
        TEST(S, DISABLED_SaysFlaky) { Check(0); }
        TEST(S, StaleSkip) { QNN_SKIP_TEST_ON_V73("wrong"); Check(0); }
        TEST(S, NeededSkip) { QNN_SKIP_TEST_ON_V73("wrong"); EXPECT_FALSE(On("b")); }
        TEST(S, OnlyASkip) { GTEST_SKIP(); }
        TEST(S, ForeignSkip) {
        #ifdef _WIN32
          GTEST_SKIP();
        #endif
          Check(0);
        }
        TEST(S, StaleStatement) {
        #ifdef __linux__
          // Fails here.
        #else
          Check(0);  // the real check
        #endif
        }
        TEST(S, NeededStatement) {
          Check(0);
        #ifndef __linux__
          Check(1);
        #else
          // Fails here.
        #endif
        }
        struct Off : testing::Test { void SetUp() override { GTEST_SKIP() << "crashes"; } };
        TEST_F(Off, A) { Check(0); }
        """,
        two_targets=True,
    )
    found = project.by_name("fix")
    assert {name: f["verdict"] for name, f in found.items()} == {
        "S.FailsOnB": "needed",
        "S.OtherPlatform": "unproven",
        "S.OurPlatform": "stale",
        "S.SaysFlaky": "stale",
        "S.StaleSkip": "stale",
        "S.NeededSkip": "needed",
        "S.OnlyASkip": "unproven",
        "S.ForeignSkip": "unproven",
        "S.StaleStatement": "stale",
        "S.NeededStatement": "needed",
        "SetUp": "stale",
    }
    assert "on b:" in found["S.FailsOnB"]["reason"] and "[windows, arm64]" in found["S.OtherPlatform"]["help"]
    assert [e["passes"] for e in found["S.SaysFlaky"]["evidence"]] == [8, 8]


def test_tolerances(project):
    project.write("helper.h", "inline void Shared(double error) { Check(error, QDQTolerance(0.5f)); }\n")
    project.write("other.cc", GTEST_PREAMBLE + '#include "helper.h"\nTEST(Other, Worst) { Shared(0.2); }\n')
    project.gtest(
        """
        #include "helper.h"
        template <typename T>
        struct AbsoluteTolerance { constexpr explicit AbsoluteTolerance(T v) : value(v) {} T value; };
        constexpr AbsoluteTolerance<int> kSteps(9);  // unskip: retry
        constexpr AbsoluteTolerance<float> kUnused(0.5f);  // unskip: retry
        AbsoluteTolerance<float> Pick(int bits) {
          switch (bits) { default: return AbsoluteTolerance<float>(8e-1f); }  // unskip: retry
        }
        void Near(float error, float bound) { EXPECT_LE(error, bound); }
        TEST(S, Stale) { Check(0.00392, QDQTolerance(0.01f)); }
        TEST(S, Loose) { Check(On("b") ? 0.02 : 0.01, QDQTolerance(0.1f)); }
        TEST(S, Needed) { Check(0.0095, QDQTolerance(0.01f)); }
        TEST(S, Stricter) { Check(0, QDQTolerance(0.001f)); }
        TEST(S, Broken) { Check(1, QDQTolerance(0.01f)); }
        TEST(S, Unreached) { Check(0); QDQTolerance wide(0.1f); if (On("z")) Check(0, wide); }
        TEST(S, SkippedOnB) { if (On("b")) GTEST_SKIP(); Check(0, QDQTolerance(0.1f)); }
        TEST(S, Flaky) { Check(Count("flaky") % 3 == 2 ? 0.05 : 0, QDQTolerance(0.1f)); }
        // unskip: retry
        TEST(S, Labelled) { Near(2e-4f, /*tolerance=*/1e-2f); }
        TEST(S, UsesShared) { Shared(0.1); }
        TEST(S, Steps1) { EXPECT_LE(1, kSteps.value); }
        TEST(S, Steps3) { EXPECT_LE(3, kSteps.value); Near(0.1f, Pick(8).value); }
        TEST(Two, InOne) {
          Check(0.001, QDQTolerance(0.2f));
          Check(0.05, QDQTolerance(0.3f));
        }
        TEST(S, DISABLED_Masked) {
          Check(1, QDQTolerance(0.7f));
        }
        """,
        two_targets=True,
    )
    done = project.findings("fix", "--kind", "tolerance")
    found = {f["name"] + ":" + f["value_text"] * (f["name"] == "Two.InOne"): f for f in done}
    assert {name: f["verdict"] for name, f in found.items()} == {
        "Shared:": "loose",
        "kSteps:": "loose",
        "kUnused:": "unproven",
        "Pick:": "loose",
        "S.Stale:": "stale",
        "S.Loose:": "loose",
        "S.Needed:": "needed",
        "S.Stricter:": "held",
        "S.Broken:": "unproven",
        "S.Unreached:": "unproven",
        "S.SkippedOnB:": "unproven",
        "S.Flaky:": "flaky",
        "S.Labelled:": "loose",
        "Two.InOne:0.2f": "stale",
        "Two.InOne:0.3f": "loose",
        "S.DISABLED_Masked:": "unproven",
    }
    for name, need in {
        "Shared:": 0.2,
        "Pick:": 0.1,
        "S.Loose:": 0.02,
        "S.Labelled:": 2e-4,
        "Two.InOne:0.3f": 0.05,
    }.items():
        assert need * 1.05 <= found[name]["proposed"] * 1.000001 <= need * 1.065
    assert found["kSteps:"]["proposed_text"] == "3" and found["S.Labelled:"]["proposed_text"].endswith("e-4f")
    assert [round(e["need"], 3) for e in found["S.Loose:"]["evidence"]] == [0.01, 0.02]
    assert 0.01 < found["S.Stale:"]["evidence"][0]["headroom"] <= 0.02
    assert "masked" in found["S.DISABLED_Masked:"]["reason"] and project.builds() == 2
    assert "(thin)" in project.git("log", "unskip/cleanup")
    project.git("merge", "-q", "unskip/cleanup")
    assert not {"stale", "loose"} & set(project.verdicts("verify").values())


def test_a_hang_is_ended_with_its_process_group(project):
    project.gtest(
        f"""
        TEST(S, DISABLED_Before) {{ Check(0); }}
        TEST(S, DISABLED_Hangs) {{ EXPECT_EQ(system("sleep 600 & echo $! >{project.outside}/pid; wait"), 0); }}
        TEST(S, DISABLED_After) {{ Check(0); }}
        """,
        policy={"timeout": 2},
    )
    found = project.by_name("verify")
    assert [f["verdict"] for f in found.values()] == ["stale", "needed", "stale"] and "timeout" in found["S.Hangs"][
        "reason"
    ]
    wait_for(lambda: not alive((project.outside / "pid").read_text()))


def test_a_probe_that_does_not_compile_costs_only_its_finding(project):
    project.gtest(
        """
        constexpr double Pass(double, double bound) { return bound; }
        static_assert(true);
        // unskip: retry
        TEST(S, AtItsLine) { static_assert(Pass(0, /*tolerance=*/0.5) > 0); Check(0); }
        void FloatNear(float) {}
        // unskip: retry
        TEST(S, Elsewhere) {
          constexpr float kBound = 0.5f;
          FloatNear(kBound);
          static_assert(kBound > 0);
        }
        TEST(S, DISABLED_Fine) { Check(0); }
        """
    )
    found = project.by_name("verify")
    assert [f["verdict"] for f in found.values()] == ["unproven", "unproven", "stale"]
    assert all("probe does not compile" in f["reason"] for f in list(found.values())[:2])


def test_list_entries(project):
    project.models(
        mended=["mended", "twice", "versioned", "other", "windows"],
        entries="""
        const struct { bool operator==(const char* name) const { return !strcmp(name, "qnn"); } } provider_name;
        broken_tests.insert({"unguarded", "x"});
        if (provider_name == "qnn") {
          broken_tests.insert({"mended", "x"});
          broken_tests.insert({"failing", "x"});
          broken_tests.insert({"twice", "x"});
          broken_tests.insert({"twice", "x"});
        #ifdef _WIN32
          broken_tests.insert({"windows", "x"});
        #endif
        }
        if (provider_name == "dml") broken_tests.insert({"other", "x"});
        """,
    )
    project.reconfigure(suites=[{**project.config["suites"][0], "provider": "qnn"}])
    found = project.by_name("verify")
    assert {name: f["verdict"] for name, f in found.items()} == {
        "unguarded": "unproven",
        "mended": "stale",
        "failing": "needed",
        "twice": "unproven",
        "windows": "unproven",
        "other": "unproven",
    }
    assert "masked by the entry at models.cc:" in found["twice"]["reason"]


def test_output_without_ran_proves_nothing(project):
    project.models("silent", "unstartable")
    project.mend("silent", script="exit 0")
    project.mend("unstartable", script="no-such-program; exit")
    assert project.verdicts("verify") == {"silent": "unproven", "unstartable": "unproven"}


def test_progress_and_colour_on_a_terminal(project):
    project.models("a", mended=["a"])

    def on_terminal(**env):
        ours, theirs = pty.openpty()
        subprocess.run(
            [UNSKIP, "verify"],
            cwd=project.path,
            env={**project.env, "TERM": "xterm", **env},
            check=True,
            stdout=theirs,
            stderr=theirs,
        )
        text = os.read(ours, 65536).decode()
        os.close(ours)
        os.close(theirs)
        return text

    coloured = on_terminal(NO_COLOR="")
    assert " tests, 0:00 so far: " in coloured and "\033[1;32mstale" in coloured
    assert "\033[1" not in on_terminal(NO_COLOR="1")
