"""`covered`: each place that an edit changes was in force on some target. What stays has a twin that is cleaned."""

import pytest
from proofs import named, outcomes, replaced

GUARDS = """
    #define DSP_SKIP_TEST_ON_LINUX(why) GTEST_SKIP() << why
    #define NPU_SKIP_TEST_ON_LINUX(why) static_cast<void>(why)

    TEST(Either, OneSide) {
    #if defined(__QNX__) || defined(__linux__)
      GTEST_SKIP() << "one side";
    #endif
      Check(0);
    }
    TEST(Either, BothSides) {
    #if defined(__unix__) || defined(__linux__)
      GTEST_SKIP() << "both sides";
    #endif
      Check(0);
    }
    TEST(Macro, Idle) {
      NPU_SKIP_TEST_ON_LINUX("idle");
      Check(0);
    }
    TEST(Macro, Fires) {
      DSP_SKIP_TEST_ON_LINUX("fires");
      Check(0);
    }

    #if defined(__APPLE__) || defined(__linux__)
    #define MAYBE_Either DISABLED_Either
    #else
    #define MAYBE_Either Either
    #endif
    TEST(Maybe, MAYBE_Either) { Check(0); }
    #if defined(__FreeBSD__)
    #define MAYBE_Twins DISABLED_Twins
    #elif defined(__linux__)
    #define MAYBE_Twins DISABLED_Twins
    #else
    #define MAYBE_Twins Twins
    #endif
    TEST(Maybe, MAYBE_Twins) { Check(0); }

    struct Sizes : testing::TestWithParam<int> {};
    TEST_P(Sizes, Fit) { EXPECT_LT(GetParam(), 64); }
    #ifndef WIDE_VECTORS
    INSTANTIATE_TEST_SUITE_P(DISABLED_Twins, Sizes, testing::Values(32));
    #else
    INSTANTIATE_TEST_SUITE_P(DISABLED_Twins, Sizes, testing::Values(128));
    #endif
    INSTANTIATE_TEST_SUITE_P(DISABLED_Single, Sizes, testing::Values(16));
"""

USERS = """
    static void MacroNeeds(double error) { Check(error, QDQTolerance(0.031f)); }
    static void MacroFits(double error) { Check(error, QDQTolerance(0.032f)); }
    static void IncludeNeeds(double error) { Check(error, QDQTolerance(0.033f)); }
    static void IncludeFits(double error) { Check(error, QDQTolerance(0.034f)); }
    TEST(Written, Out) { MacroNeeds(0); IncludeNeeds(0); }
    #define CASE(helper, error) TEST(Made, helper##Case) { helper(error); }
    CASE(MacroNeeds, 0.0305)
    CASE(MacroFits, 0.002)
    #include "cases.def"
    TEST(Written, Too) { Check(0); }

    static void DisabledUser(double error) { Check(error, QDQTolerance(0.035f)); }
    TEST(Users, Enabled) { DisabledUser(0); }
    TEST(Users, DISABLED_Off) { DisabledUser(1); }
    static void SkippedUser(double error) { Check(error, QDQTolerance(0.036f)); }
    TEST(Users, Runs) { SkippedUser(0); }
    TEST(Users, Skips) { if (!On("z")) GTEST_SKIP(); SkippedUser(0.035); }

    static void BehindMacro(double error) { Check(error, QDQTolerance(0.037f)); }
    static void BehindAttribute(double error) { Check(error, QDQTolerance(0.038f)); }
    static void BehindType(double error) { Check(error, QDQTolerance(0.039f)); }
    static void BehindVariable(double error) { Check(error, QDQTolerance(0.0395f)); }
    static void BehindFits(double error) { Check(error, QDQTolerance(0.04f)); }
    CASE(Check, 0)
    static void AfterMacro(double error) { BehindMacro(error); }
    __attribute__((noinline)) static void AfterAttribute(double error) { BehindAttribute(error); }
    static std::function<void(double)> AfterType() { return BehindType; }
    __attribute__((used)) static const auto pointer = BehindVariable;
    __attribute__((noinline)) static void AfterFits(double error) { BehindFits(error); }
    TEST(Behind, Enabled) { AfterMacro(0); AfterAttribute(0); AfterType()(0); pointer(0); AfterFits(0); }
    TEST(Behind, DISABLED_Off) { AfterMacro(1); AfterAttribute(1); AfterType()(1); pointer(1); }

    static const QDQTolerance kHalfCompiled(0.041f);
    static const QDQTolerance kAllCompiled(0.042f);
    TEST(Constant, First) { Check(0, kHalfCompiled); Check(0.02, kAllCompiled); }
    #ifdef WITH_DSP
    TEST(Constant, Dsp) { Check(0.04, kHalfCompiled); }
    #else
    TEST(Constant, Plain) { Check(0, kAllCompiled); }
    #endif

    static const QDQTolerance kUsedOnOneSide(0.043f);
    #if defined(__QNX__) || defined(__linux__)
    TEST(Constant, Either) { Check(0, kUsedOnOneSide); }
    #endif

    struct Plan { int threads; QDQTolerance bound; };
    static const Plan& LateNeed() { static const Plan plan{2, QDQTolerance(0.051f)}; return plan; }
    static const Plan& NoNeed() { static const Plan plan{2, QDQTolerance(0.052f)}; return plan; }
    TEST(Static, First) { Check(0, LateNeed().bound); Check(0, NoNeed().bound); }
    TEST(Static, Second) { Check(0.05, LateNeed().bound); Check(0.001, NoNeed().bound); }

    TEST(Value, Overwritten) {
      QDQTolerance bound = QDQTolerance(0.061f);
    #ifdef __linux__
      bound = QDQTolerance(0.062f);
    #endif
      Check(0.06, bound);
    }

    static void Busy(double error) { Check(error, QDQTolerance(0.071f)); }
    TEST(Threads, Many) { for (int i = 0; i < 20; i++) std::thread(Busy, 0).join(); }
    TEST(Threads, Last) { std::thread(Busy, 0.07).join(); }
"""

COMMENTS = """
    // Hangs on the Kestrel board.
    TEST(Chip, DISABLED_Unknown) { Check(0); }

    // Hangs on the Osprey board.
    TEST(Chip, DISABLED_Tagged) { Check(0); }

    TEST(Chip, DISABLED_InBody) {
      // The sum is wrong on mt8195.
      Check(0);
    }

    // Crashes with Clang.
    TEST(Self, DISABLED_OtherCompiler) { Check(0); }

    // Crashes with GCC.
    TEST(Self, DISABLED_OwnCompiler) { Check(0); }

    // Crashes on 32-bit systems.
    TEST(Self, DISABLED_OtherWidth) { Check(0); }

    // Crashes on 64-bit Linux.
    TEST(Self, DISABLED_OwnWidth) { Check(0); }

    // Fails under UBSan.
    TEST(Self, DISABLED_NoSanitizer) { Check(0); }

    // The tests below fail on Harrier.
    TEST(Heading, DISABLED_First) { Check(0); }
    TEST(Heading, DISABLED_Second) { Check(0); }
"""


def test_guards_users_and_comments(project):
    project.write("cases.def", "TEST(Included, Cases) { IncludeNeeds(0.0325); IncludeFits(0.002); }\n")
    project.gtest(
        "\n    #include <functional>\n    #include <thread>" + GUARDS + USERS + COMMENTS,
        flags="-pthread",
        targets=[{"name": "a", "env": ["TARGET=a"], "tags": ["osprey"]}],
    )
    found = project.findings("fix")
    assert outcomes(found) == {
        "Either.OneSide": "covered open",
        "Either.BothSides": "stale",
        "Macro.Idle": "covered open",
        "Macro.Fires": "stale",
        "Maybe.Either": "covered open",
        "Maybe.Twins": "covered open, stale",
        "Twins/Sizes": "stale, covered open",
        "Single/Sizes": "stale",
        "MacroNeeds": "needed",
        "MacroFits": "stale",
        "IncludeNeeds": "needed",
        "IncludeFits": "stale",
        "DisabledUser": "covered open",
        "Users.Off": "needed",
        "SkippedUser": "covered open",
        "BehindMacro": "covered open",
        "BehindAttribute": "covered open",
        "BehindType": "covered open",
        "BehindVariable": "covered open",
        "BehindFits": "stale",
        "Behind.Off": "needed",
        "kHalfCompiled": "covered open",
        "kAllCompiled": "loose",
        "kUsedOnOneSide": "covered open",
        "LateNeed": "needed",
        "NoNeed": "stale",
        "Value.Overwritten": "checked open, needed",
        "Busy": "needed",
        "Chip.Unknown": "covered open",
        "Chip.Tagged": "stale",
        "Chip.InBody": "covered open",
        "Self.OtherCompiler": "covered open",
        "Self.OwnCompiler": "stale",
        "Self.OtherWidth": "covered open",
        "Self.OwnWidth": "stale",
        "Self.NoSanitizer": "covered open",
        "Heading.First": "covered open",
        "Heading.Second": "covered open",
    }
    for name, tag in {"Chip.Unknown": "kestrel", "Chip.InBody": "mt8195", "Heading.Second": "harrier"}.items():
        assert f"`tags: [{tag}]`" in named(found, name)["help"]
    assert "__QNX__" in named(found, "Either.OneSide")["reason"]
    assert project.cleaned("t.cc") == replaced(
        project.read("t.cc"),
        {
            '#if defined(__unix__) || defined(__linux__)\n  GTEST_SKIP() << "both sides";\n#endif\n': "",
            '  DSP_SKIP_TEST_ON_LINUX("fires");\n': "",
            "(__linux__)\n#define MAYBE_Twins DISABLED_Twins": "(__linux__)\n#define MAYBE_Twins Twins",
            "DISABLED_Twins, Sizes, testing::Values(32)": "Twins, Sizes, testing::Values(32)",
            "DISABLED_Single": "Single",
            ", QDQTolerance(0.032f)": "",
            ", QDQTolerance(0.034f)": "",
            ", QDQTolerance(0.04f)": "",
            "0.042f": named(found, "kAllCompiled")["proposed_text"],
            "0.052f": "",
            "// Hangs on the Osprey board.\nTEST(Chip, DISABLED_": "TEST(Chip, ",
            "// Crashes with GCC.\nTEST(Self, DISABLED_": "TEST(Self, ",
            "// Crashes on 64-bit Linux.\nTEST(Self, DISABLED_": "TEST(Self, ",
        },
    )
    assert project.builds() == 2


def test_a_program_reports_its_compiler_and_sanitizer(project):
    project.gtest(
        """
        // Fails under UBSan with Clang.
        TEST(Shift, DISABLED_Mended) { volatile int by = 3; EXPECT_NE(1 << by, 0); }

        // Fails under UBSan with Clang.
        TEST(Shift, DISABLED_TooFar) { volatile int by = 35; EXPECT_NE(1 << by, -1); }

        // Fails under ASan.
        TEST(Self, DISABLED_OtherSanitizer) { Check(0); }

        // Fails with GCC.
        TEST(Self, DISABLED_OtherCompiler) { Check(0); }

        TEST(Probe, OfAVariable) {
          const QDQTolerance wide(0.03f);
          Check(0, wide);
        }
        """,
        targets=[{"name": "a"}],
    )
    # Clang's own runtime is a package apart, and GCC's serves its checks too.
    build = (
        "clang++ -std=c++17 -Wall -Wextra -Wcomma -Wshadow -Wconversion -Werror -fsanitize=undefined -c t.cc "
        '-o "$UNSKIP_BUILD_DIR/t.o" && cd "$UNSKIP_BUILD_DIR" && '
        "g++ -fsanitize=undefined t.o -o unit -lgtest -lgtest_main"
    )
    project.reconfigure(builds=[{"name": "host", "command": build}])
    found = project.findings("verify")
    assert outcomes(found) == {
        "Shift.Mended": "stale",
        "Shift.TooFar": "needed",
        "Self.OtherSanitizer": "covered open",
        "Self.OtherCompiler": "covered open",
        "Probe.OfAVariable": "stale",
    }
    assert "shift exponent 35" in named(found, "Shift.TooFar")["reason"]


def test_each_side_of_an_entrys_condition(project):
    project.models(
        mended=["one_side", "both_sides"],
        entries="""
        const bool on_a = *getenv("TARGET") == 'a', on_b = *getenv("TARGET") == 'b', on_c = !on_a && !on_b;
        if (on_a || on_c) {
          broken_tests.insert({"one_side", "x"});
        }
        if (on_a || on_b) {
          broken_tests.insert({"both_sides", "x"});
        }
        """,
        targets=[{"name": name, "env": [f"TARGET={name}", f"SDK={project.sdk}"]} for name in "ab"],
    )
    found = project.findings("fix")
    assert outcomes(found) == {"one_side": "covered open", "both_sides": "stale"}
    assert "on_c" in found[0]["reason"]
    assert '"one_side"' in project.cleaned("models.cc") and '"both_sides"' not in project.cleaned("models.cc")


@pytest.mark.parametrize("tags, unguarded", [(["osprey"], "covered open"), (["osprey", "heron"], "stale")])
def test_supported_platforms(project, tags, unguarded):
    project.models(
        mended=["unguarded", "guarded"],
        entries="""
        broken_tests.insert({"unguarded", "x"});
        #ifdef __linux__
        broken_tests.insert({"guarded", "x"});
        #endif
        """,
        targets=[{"name": tag, "env": [f"SDK={project.sdk}"], "tags": [tag]} for tag in tags],
        supported=[["linux", "gcc", "osprey"], ["heron"]],
    )
    found = project.findings("verify")
    assert outcomes(found) == {"unguarded": unguarded, "guarded": "stale"}
    assert unguarded == "stale" or "`tags: [heron]`" in found[0]["help"]
