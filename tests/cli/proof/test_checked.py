"""`checked`: the code that was switched off ran, and asserted something. What stays has a twin that is cleaned."""

from proofs import named, outcomes, replaced

# As in ONNX Runtime, a result that is as exact as the reference passes before the tolerance is looked at.
HELPERS = """
    #pragma once
    #include "support.h"
    inline bool HasDevice(const char* name) { return On(name); }
    inline void CompareWithReference(double error, double reference_error, QDQTolerance tolerance = QDQTolerance()) {
      const bool as_exact = error <= reference_error;
      EXPECT_TRUE(as_exact || error - reference_error <= tolerance.value);
    }
    inline void RunOnDevice(const char* device, double error, QDQTolerance tolerance = QDQTolerance()) {
      ASSERT_NE(device, nullptr);
      if (!HasDevice(device)) return;
      CompareWithReference(error, 0, tolerance);
    }
    inline void OnlyLogs(double error, QDQTolerance tolerance = QDQTolerance()) {
      printf("%f of %f", error, tolerance.value);
    }
"""

SOURCE = """
    #include <gmock/gmock.h>
    #include "helpers.h"

    TEST(Header, DISABLED_Exact) { CompareWithReference(0.01, 0.01); }
    TEST(Header, ExactAtAnyTolerance) { CompareWithReference(0.01, 0.01, QDQTolerance(0.021f)); }
    TEST(Header, DISABLED_NoAssertion) { OnlyLogs(1); }
    TEST(Header, NeverCompared) { OnlyLogs(1, QDQTolerance(0.022f)); Check(0); }

    TEST(Device, DISABLED_Absent) { RunOnDevice("z", 1); }
    TEST(Device, DISABLED_Present) { RunOnDevice("a", 0); }
    TEST(Device, AbsentTolerance) { RunOnDevice("z", 0.02, QDQTolerance(0.023f)); }
    TEST(Device, PresentTolerance) { RunOnDevice("a", 0, QDQTolerance(0.024f)); }

    __attribute__((noinline)) static void Attributed(const char* device) {
      ASSERT_NE(device, nullptr);
      if (!HasDevice(device)) return;
      Check(0);
    }
    #define NOTHING_FOR(name)
    NOTHING_FOR(Now)
    static void AfterMacro(const char* device) {
      ASSERT_NE(device, nullptr);
      if (!HasDevice(device)) return;
      Check(0);
    }
    TEST(Prefixed, DISABLED_AttributeAbsent) { Attributed("z"); }
    TEST(Prefixed, DISABLED_MacroAbsent) { AfterMacro("z"); }
    TEST(Prefixed, DISABLED_BothPresent) { Attributed("a"); AfterMacro("a"); }

    TEST(Branch, DISABLED_NotTaken) { ASSERT_FALSE(On("y")); if (HasDevice("z")) { EXPECT_EQ(2 * 2, 5); } }
    TEST(Branch, DISABLED_Taken) { ASSERT_FALSE(On("y")); if (HasDevice("a")) { EXPECT_EQ(2 * 2, 4); } }
    TEST(Loop, DISABLED_NoRounds) { ASSERT_FALSE(On("y")); for (int i = 0; i < On("z"); i++) Check(1); }
    TEST(Loop, DISABLED_OneRound) { ASSERT_FALSE(On("y")); for (int i = 0; i < On("a"); i++) Check(0); }

    struct Prepared : testing::Test { void SetUp() override { ASSERT_TRUE(On("a")); } };
    TEST_F(Prepared, DISABLED_OnlySetUp) { OnlyLogs(1); }
    TEST_F(Prepared, DISABLED_OwnCheck) { Check(0); }
    TEST(Wrapper, DISABLED_AroundNothing) { ASSERT_NO_FATAL_FAILURE(OnlyLogs(1)); }
    TEST(Wrapper, DISABLED_AroundACheck) { ASSERT_NO_FATAL_FAILURE(Check(0)); }

    struct Row { const char* device; double error; QDQTolerance tolerance; };
    TEST(Table, Rows) {
      const Row rows[] = {
          {"z", 0.02, QDQTolerance(0.025f)},
          {"a", 0, QDQTolerance(0.026f)},
      };
      for (const Row& row : rows)
        if (HasDevice(row.device)) Check(row.error, row.tolerance);
    }

    TEST(Skip, BeforeNothing) {
      Check(0);
      GTEST_SKIP() << "the rest is to be written";
    }
    TEST(Skip, BeforeACheck) {
      Check(0);
      GTEST_SKIP() << "the rest is wrong";
      Check(0.001);
    }
    TEST(Skip, BodyInElse) {
      Check(0);
    #if defined(__linux__)
      GTEST_SKIP() << "first";
    #elif defined(SLOW_CLOCK)
      GTEST_SKIP() << "second";
    #else
      Check(1);
    #endif
    }

    struct Queue { MOCK_METHOD(void, Flush, ()); };
    TEST(Mock, DISABLED_Expects) { Queue queue; EXPECT_CALL(queue, Flush()); queue.Flush(); }
    TEST(Mock, DISABLED_Unmet) { Queue queue; EXPECT_CALL(queue, Flush()); }
    TEST(Mock, DISABLED_OnlyStubs) { Queue queue; ON_CALL(queue, Flush()).WillByDefault([] {}); queue.Flush(); }

    TEST(Death, DISABLED_Exits) { EXPECT_EXIT(_exit(4), testing::ExitedWithCode(4), ""); }
    TEST(Death, DISABLED_Survives) { EXPECT_DEATH(OnlyLogs(0), ""); }
    TEST(Death, DISABLED_NotRun) { if (HasDevice("z")) { EXPECT_DEATH(abort(), ""); } }

    // Crashes while logging.
    TEST(Smoke, DISABLED_Crashed) { OnlyLogs(0); }

    // Crashes while logging.
    TEST(Smoke, DISABLED_LeavesEarly) { if (!HasDevice("z")) return; OnlyLogs(0); }

    // The output is wrong.
    TEST(Smoke, DISABLED_WasWrong) { OnlyLogs(0); }

    static long allocations;
    extern "C" void* __libc_malloc(size_t);
    extern "C" void* malloc(size_t size) noexcept { allocations++; return __libc_malloc(size); }
    TEST(Probes, DISABLED_AllocateNothing) { const long at = allocations; Check(0); EXPECT_EQ(allocations, at); }
    TEST(Probes, KeepErrno) { errno = EDOM; Check(0, QDQTolerance(0.027f)); EXPECT_EQ(errno, EDOM); }
"""


def test_only_what_asserted_is_cleaned(project):
    project.write("helpers.h", HELPERS)
    project.gtest(SOURCE)
    [build] = project.config["builds"]
    project.reconfigure(builds=[{**build, "command": build["command"].replace("-lgtest ", "-lgmock -lgtest ")}])
    found = project.findings("fix")
    assert outcomes(found) == {
        "Header.Exact": "stale",
        "Header.ExactAtAnyTolerance": "stale",
        "Header.NoAssertion": "checked open",
        "Header.NeverCompared": "checked open",
        "Device.Absent": "checked open",
        "Device.Present": "stale",
        "Device.AbsentTolerance": "checked open",
        "Device.PresentTolerance": "stale",
        "Prefixed.AttributeAbsent": "checked open",
        "Prefixed.MacroAbsent": "checked open",
        "Prefixed.BothPresent": "stale",
        "Branch.NotTaken": "checked open",
        "Branch.Taken": "stale",
        "Loop.NoRounds": "checked open",
        "Loop.OneRound": "stale",
        "Prepared.OnlySetUp": "checked open",
        "Prepared.OwnCheck": "stale",
        "Wrapper.AroundNothing": "checked open",
        "Wrapper.AroundACheck": "stale",
        "Table.Rows": "checked open, stale",
        "Skip.BeforeNothing": "checked open",
        "Skip.BeforeACheck": "stale",
        "Skip.BodyInElse": "checked open",
        "Mock.Expects": "stale",
        "Mock.Unmet": "needed",
        "Mock.OnlyStubs": "checked open",
        "Death.Exits": "stale",
        "Death.Survives": "needed",
        "Death.NotRun": "checked open",
        "Smoke.Crashed": "stale",
        "Smoke.LeavesEarly": "checked open",
        "Smoke.WasWrong": "checked open",
        "Probes.AllocateNothing": "stale",
        "Probes.KeepErrno": "stale",
    }
    assert "the helper at helpers.h:" in named(found, "Device.Absent")["reason"]
    enabled = [f["name"].replace(".", ", ") for f in found if f["verdict"] == "stale" and "DISABLED_" in f["name"]]
    assert project.cleaned("t.cc") == replaced(
        project.read("t.cc"),
        {
            "// Crashes while logging.\nTEST(Smoke, DISABLED_Crashed": "TEST(Smoke, DISABLED_Crashed",
            **{f"({name})": f"({name.replace('DISABLED_', '')})" for name in enabled},
            ", QDQTolerance(0.021f)": "",
            ", QDQTolerance(0.024f)": "",
            "0.026f": "",
            ", QDQTolerance(0.027f)": "",
            '  GTEST_SKIP() << "the rest is wrong";\n': "",
        },
    )
    assert project.builds() == 2


def test_the_last_check_of_an_if_branch_has_to_run(project):
    def body(device):
        return f'ASSERT_FALSE(On("y"));\nif (On("{device}")) {{ Check(0); }}\n'

    source = ""
    for name, device in (("Absent", "z"), ("Present", "a")):
        source += f"TEST(Inside, DISABLED_{name}) {{\n#ifdef __linux__\n{body(device)}#endif\n}}\n"
        source += f"TEST(Copied, {name}) {{\n#ifdef __linux__\nGTEST_SKIP();\n#else\n{body(device)}#endif\n}}\n"
    project.gtest(source)
    assert outcomes(project.findings("verify")) == {
        "Inside.Absent": "checked open",
        "Copied.Absent": "checked open",
        "Inside.Present": "stale",
        "Copied.Present": "stale",
    }


def test_a_death_test_that_ndebug_turns_into_a_plain_call(project):
    project.gtest(
        """
        TEST(S, DISABLED_OnlyInDebug) { EXPECT_DEBUG_DEATH(puts("alive"), "dead"); }
        TEST(S, DISABLED_Always) { EXPECT_DEATH(abort(), ""); }
        TEST(S, DISABLED_GoesOn) { EXPECT_DEBUG_DEATH(puts("alive"), "dead"); EXPECT_EQ(1, 1); }
        """,
        flags="-DNDEBUG",
    )
    found = outcomes(project.findings("verify"))
    assert found == {"S.OnlyInDebug": "checked open", "S.Always": "stale", "S.GoesOn": "stale"}


def test_the_last_check_of_an_arm_has_to_run(project):
    def tests(name, device):
        checks = f'{{ ASSERT_FALSE(On("y")); if (On("{device}")) {{ Check(0); }} }}'
        return f"""
            TEST(Then, DISABLED_{name}) {{ if (On("a")) {checks} else {{ Check(0); }} }}
            TEST(Else, DISABLED_{name}) {{ if (On("y")) {{ Check(0); }} else if (On("x")) Check(0); else {checks} }}
            TEST(Nested, DISABLED_{name}) {{
              for (int i = 0; i < 2; i++) {{
                if (On("y")) {{ Check(0); }} else {{ ASSERT_TRUE(On("a")); if (On("y")) {{ Check(0); }} else {checks} }}
              }}
            }}
            TEST(Skip, {name}) {{
              if (On("a")) {{
                GTEST_SKIP() << "wrong sum";
              }} else {checks}
            }}
        """

    project.gtest(tests("GoneRound", "z") + tests("Runs", "a"))
    suites = ("Then", "Else", "Nested", "Skip")
    assert outcomes(project.findings("fix")) == {
        **{f"{suite}.GoneRound": "checked open" for suite in suites},
        **{f"{suite}.Runs": "stale" for suite in suites},
    }
