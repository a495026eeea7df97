"""Skips under a condition, and tests that macros declare or that are compiled out. What stays has a twin that goes."""
import pytest
from proofs import named, outcomes, replaced

SKIPS = """
    #define SKIP_IF(condition, why) do { if (condition) GTEST_SKIP() << why; } while (0)
    #define NOT_ON_A() do { if (On("a")) GTEST_SKIP() << "crashes on a"; } while (0)
    static bool ready = false;
    static bool Prepare() { return ready = true; }

    // Tells the first target.
    static bool OnlyAsked() { return On("a"); }

    TEST(Skip, Plain) {
      if (OnlyAsked()) GTEST_SKIP() << "FIXME: wrong result";
      Check(0);
    }
    TEST(Skip, Needed) {
      if (On("a")) GTEST_SKIP() << "FIXME: still wrong";
      Check(On("a"));
    }
    TEST(Skip, NeverTrue) {
      if (On("c")) GTEST_SKIP() << "FIXME: wrong elsewhere";
      Check(0);
    }
    TEST(Skip, HalfTrue) {
      if (On("a") || On("c")) GTEST_SKIP() << "FIXME: wrong in two places";
      Check(0);
    }
    TEST(Skip, BothTrue) {
      // FIXME: wrong in both places.
      if (On("a") || On("b")) {
        GTEST_SKIP();
      }
      Check(0);
    }
    TEST(Skip, Capability) {
      if (On("a")) GTEST_SKIP() << "Failed to open the device";
      Check(0);
    }
    TEST(Skip, Prepares) {
      if (Prepare() && On("a")) GTEST_SKIP() << "FIXME: hangs";
      Check(!ready);
    }
    TEST(Skip, Else) {
      if (On("b")) {
        GTEST_SKIP() << "FIXME: off by one";
      } else {
        Check(0);
      }
    }
    TEST(Skip, Constant) {
      if constexpr (sizeof(int) == 4) {
        GTEST_SKIP() << "FIXME: overflows";
      }
      Check(0);
    }
    TEST(Macro, Always) {
      SKIP_IF(true, "later");
      Check(0);
    }
    TEST(Macro, Sometimes) {
      SKIP_IF(On("b"), "wrong result");
      Check(0);
    }
    TEST(Macro, Never) {
      SKIP_IF(On("c"), "wrong sign");
      Check(0);
    }
    TEST(Macro, Learned) {
      NOT_ON_A();
      Check(0);
    }
    static void InHelper(double error) {
      if (On("b")) GTEST_SKIP() << "FIXME: helper";
      Check(error);
    }
    TEST(Helper, User) { InHelper(0); }

    #if 0
    TEST(Out, Good) { Check(0); }
    TEST(Out, Bad) { Check(1); }
    #endif
    // Crashes on Linux.
    #ifndef __linux__
    TEST(Out, Here) { Check(0); }
    #endif
    // Crashes.
    #if !defined(__QNX__)
    TEST(Out, Elsewhere) { Check(0); }
    #endif
    #if 0
    struct Rows : testing::TestWithParam<int> {};
    TEST_P(Rows, Out) { Check(0); }
    INSTANTIATE_TEST_SUITE_P(All, Rows, testing::Values(1, 2));
    #endif
    #if 0
    TEST(Out, Rotten) { Gone(); }
    #endif
"""


def test_skips_under_conditions_and_tests_compiled_out(project):
    project.gtest(SKIPS, two_targets=True)
    findings = project.findings("fix")
    assert outcomes(findings) == {
        "Skip.Plain": "stale",
        "Skip.Needed": "needed",
        "Skip.NeverTrue": "covered open",
        "Skip.HalfTrue": "covered open",
        "Skip.BothTrue": "stale",
        "Skip.Prepares": "needed",
        "Skip.Else": "stale",
        "Skip.Constant": "stale",
        "Macro.Always": "stale",
        "Macro.Sometimes": "stale",
        "Macro.Never": "covered open",
        "Macro.Learned": "stale",
        "InHelper": "stale",
        "Out.Good": "stale",
        "Out.Bad": "needed",
        "Out.Here": "stale",
        "Out.Elsewhere": "covered open",
        "Rows.Out": "stale",
        "Out.Rotten": "covered open",
    }
    assert 'On("c")' in named(findings, "Skip.HalfTrue")["reason"]
    assert project.cleaned("t.cc") == replaced(
        project.read("t.cc"),
        {
            '// Tells the first target.\nstatic bool OnlyAsked() { return On("a"); }\n\n': "",
            '  if (OnlyAsked()) GTEST_SKIP() << "FIXME: wrong result";\n': "",
            '  // FIXME: wrong in both places.\n  if (On("a") || On("b")) {\n    GTEST_SKIP();\n  }\n': "",
            '  if (On("b")) {\n    GTEST_SKIP() << "FIXME: off by one";\n  } else {\n    Check(0);\n  }\n': (
                "  Check(0);\n"
            ),
            '  if constexpr (sizeof(int) == 4) {\n    GTEST_SKIP() << "FIXME: overflows";\n  }\n': "",
            '  SKIP_IF(true, "later");\n': "",
            '  SKIP_IF(On("b"), "wrong result");\n': "",
            "  NOT_ON_A();\n": "",
            '  if (On("b")) GTEST_SKIP() << "FIXME: helper";\n': "",
            "#if 0\nTEST(Out, Good) { Check(0); }\n": "TEST(Out, Good) { Check(0); }\n#if 0\n",
            "#if 0\nstruct Rows": "struct Rows",
            "Values(1, 2));\n#endif\n": "Values(1, 2));\n",
            "// Crashes on Linux.\n#ifndef __linux__\nTEST(Out, Here) { Check(0); }\n#endif\n": (
                "TEST(Out, Here) { Check(0); }\n"
            ),
        },
    )
    restored = project.unskip("restore", "--dry-run", named(findings, "Skip.Plain")["id"]).stdout
    assert "+static bool OnlyAsked()" in restored and "+  if (OnlyAsked())" in restored


MACROS = """
    #pragma once
    #include "support.h"
    #define ASYNC_TEST(suite, name) static void Body_##name(); TEST(suite, name) { Body_##name(); } void Body_##name()
    #define CATEGORY Serial
    #ifdef __linux__
    #define NOT_HERE(name) DISABLED_##name
    #else
    #define NOT_HERE(name) name
    #endif
    #ifdef __QNX__
    #define NOT_THERE(name) DISABLED_##name
    #else
    #define NOT_THERE(name) name
    #endif
    #define BROKEN_TEST(suite, name) TEST(suite, DISABLED_##name)
    class DISABLED_Shared : public testing::Test {};
    class Safe {
      int code = 4;
      FRIEND_TEST(Friend, DISABLED_Good);
      FRIEND_TEST(Friend, DISABLED_Bad);
    };
    inline void Near(double value, double bound = 1e-3) { EXPECT_NEAR(value, 1, bound); }
    inline void Relay(double error, float share = 0.004f) { Check(error, QDQTolerance(share)); }
"""

DECLARED = """
    #include "test_macros.h"
    TEST(On, One) { Check(0); }
    ASYNC_TEST(Queue, DISABLED_Drains) { Check(0); }
    ASYNC_TEST(Queue, DISABLED_Stalls) { Check(1); }
    TEST(CATEGORY, DISABLED_Named) { Check(0); }
    TEST(Pasted, NOT_HERE(Good)) { Check(0); }
    TEST(Pasted, NOT_HERE(Bad)) { Check(1); }
    TEST(Pasted, NOT_THERE(Idle)) { Check(0); }
    BROKEN_TEST(Pasted, Whole) { Check(0); }
    TEST_F(DISABLED_Shared, Good) { Check(0); }
    TEST(Friend, DISABLED_Good) { EXPECT_EQ(Safe().code, 4); }
    TEST(Friend, DISABLED_Bad) { EXPECT_EQ(Safe().code, 5); }
    TEST(Bound, Stale) { Near(1.0001, 0.5); }
    TEST(Bound, Needed) { Near(1.49, 0.5); }
    TEST(Bound, Relayed) { Relay(0.001, 0.05f); }
"""


def test_what_a_projects_macros_and_helpers_hide_and_renames_across_files(project):
    project.write("test_macros.h", MACROS)
    project.write("u.cc", '#include "test_macros.h"\nTEST_F(DISABLED_Shared, Bad) { Check(1); }\n')
    project.write("ci/slow.txt", "Friend.DISABLED_Good\nFriend.DISABLED_GoodToo\nDISABLED_Shared.Bad\n")
    project.write("NEWS.txt", "Friend.DISABLED_Good is new.\n")
    project.gtest(DECLARED)
    findings = project.findings("fix")
    assert outcomes(findings) == {
        "Queue.Drains": "stale",
        "Queue.Stalls": "needed",
        "CATEGORY.Named": "stale",
        "Pasted.Good": "stale",
        "Pasted.Bad": "needed",
        "Pasted.Idle": "covered open",
        "Pasted.Whole": "stale",
        "Shared.Good": "stale",
        "Shared.Bad": "needed",
        "Friend.Good": "stale",
        "Friend.Bad": "needed",
        "Bound.Stale": "stale",
        "Bound.Needed": "needed",
        "Bound.Relayed": "stale",
    }
    assert project.cleaned("t.cc") == replaced(
        project.read("t.cc"),
        {
            "DISABLED_Drains": "Drains",
            "DISABLED_Named": "Named",
            "NOT_HERE(Good)": "Good",
            "BROKEN_TEST": "TEST",
            "DISABLED_Shared": "Shared",
            "DISABLED_Good": "Good",
            "1.0001, 0.5": "1.0001",
            "0.001, 0.05f": "0.001",
        },
    )
    header = replaced(project.read("test_macros.h"), {"DISABLED_Shared": "Shared", "DISABLED_Good": "Good"})
    assert project.cleaned("test_macros.h") == header
    assert "TEST_F(Shared, DISABLED_Bad)" in project.cleaned("u.cc")
    assert project.cleaned("ci/slow.txt") == "Friend.Good\nFriend.DISABLED_GoodToo\nShared.DISABLED_Bad\n"
    assert project.cleaned("NEWS.txt") == project.read("NEWS.txt")
    assert project.git("rev-list", "--count", "HEAD..unskip/cleanup") == "1"

    project.unskip("restore", named(findings, "Friend.Good")["id"])
    assert project.cleaned("test_macros.h") == replaced(header, {"Friend, Good": "Friend, DISABLED_Good"})
    assert project.cleaned("ci/slow.txt").startswith("Friend.DISABLED_Good\n")

    project.unskip("edit", named(findings, "Friend.Bad")["id"])
    assert "FRIEND_TEST(Friend, Bad)" in project.read("test_macros.h")


@pytest.mark.parametrize(
    "before, after",
    [
        ("if (a) { if (b) SKIP; } else { Other(); } Run();", "if (a) { } else { Other(); } Run();"),
        ("if (a) { if (b) { SKIP; return; } } Run();", "Run();"),
        ("if (a) First(); else if (b) SKIP; Run();", "if (a) First(); Run();"),
        ("if (b) SKIP; else Other(); Run();", "Other(); Run();"),
        ("for (int n : all) if (b) SKIP; Run();", "for (int n : all) {} Run();"),
        ("const bool npu = OnNpu(); if (npu) SKIP; Run();", "Run();"),
        ("if (Status s = Open(); !s) { SKIP; } Run();", "if (Status s = Open(); !s) { } Run();"),
    ],
)
def test_a_skip_takes_only_the_conditions_that_are_there_for_it(project, before, after):
    project.write("t.cc", "TEST(S, A) { %s }\n" % before.replace("SKIP", 'GTEST_SKIP() << "FIXME"'))
    project.unskip("edit", "t.cc:1")
    assert project.read("t.cc") == "TEST(S, A) { %s }\n" % after


@pytest.mark.parametrize(
    "code, advice",
    [
        ("CASE_OF(Queue, DISABLED_Drains) {}", "`tests: [{macros: [CASE_OF], suite: 1, name: 2, by_line: true}]`"),
        ('int a = Register("Queue", "DISABLED_Drains");', "no rule finds"),
        ("TEST(Queue, Drains) { Run(DISABLED_BY_POLICY); }", None),
    ],
)
def test_a_disabled_name_that_no_rule_finds_gets_a_warning(project, code, advice):
    project.write("t.cc", f"#include <gtest/gtest.h>\n{code}\n")
    warnings = project.unskip("scan").stderr
    assert "t.cc:2: warning" in warnings and advice in warnings if advice else not warnings


def test_a_usual_bound_and_a_whole_number_override_nothing(project):
    for n in range(6):
        project.write(f"t{n}.cc", "TEST(S, Usual) { EXPECT_THAT(a, FloatNear(1e-5)); }\n")
    project.write(
        "u.cc",
        """
        TEST(S, Looser) { EXPECT_THAT(a, FloatNear(1e-2)); }
        TEST(S, Tighter) { EXPECT_THAT(a, FloatNear(1e-7)); }
        TEST(S, Count) { RunQnnModelTest(build, options, All, input, 13); }
        """,
    )
    assert [finding["name"] for finding in project.findings("scan")] == ["S.Looser"]


@pytest.mark.parametrize("member", ["int count;", "void Reset() {}"])
@pytest.mark.parametrize("head", ["class Case", "class Case<void(A, B)>", "struct Case : Base<int(), A>, Other"])
def test_a_skip_in_a_fixture_is_found_whatever_stands_before_it(project, head, member):
    project.write("t.cc", f"{head} {{\n  {member}\n  void SetUp() override {{ GTEST_SKIP(); }}\n}};\n")
    assert [finding["name"] for finding in project.findings("scan")] == ["SetUp"]
