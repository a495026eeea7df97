"""`same-edit`: a rewrite does what was tried. What stays has a twin that is cleaned."""

from proofs import named, outcomes, replaced

HELPERS = """
    #pragma once
    #include "support.h"
    constexpr float kCoarse = 0.08f, kFine = 0.001f;
    inline void Coarse(double error, QDQTolerance bound = QDQTolerance(kCoarse)) { Check(error, bound); }
    inline void Fine(double error, QDQTolerance bound = QDQTolerance(kFine)) { Check(error, bound); }
    inline void Required(double error, QDQTolerance bound) { Check(error, bound); }
    inline void Overloaded(double error, QDQTolerance bound) { Check(error, bound); }
    inline void Overloaded(double error) { EXPECT_LT(error, 100); }
    inline void RunQnnModelTest(double error, int, int, int, float bound = 0.02f) { EXPECT_LE(error, bound); }
    inline bool Close(double error, QDQTolerance bound = QDQTolerance()) { return error <= bound.value; }
    inline void Near(float error, float bound) { EXPECT_LE(error, bound); }
"""

SOURCE = """
    #include "helpers.h"
    TEST(Default, Usual) { Check(0.002, QDQTolerance(0.011f)); }
    TEST(Default, Looser) { Coarse(0.002, QDQTolerance(0.012f)); }
    TEST(Default, TighterAndMet) { Fine(0.0005, QDQTolerance(0.013f)); }
    TEST(Default, TighterAndMissed) { Fine(0.002, QDQTolerance(0.014f)); }
    TEST(Default, None) { Required(0.002, QDQTolerance(0.015f)); }
    TEST(Default, Overload) { Overloaded(0.002, QDQTolerance(0.016f)); }
    TEST(Rule, HelperIsLooser) { RunQnnModelTest(0, 0, 0, 0, 0.017f); }
    TEST(Rule, HelperIsTighter) { RunQnnModelTest(0.01, 0, 0, 0, 0.18f); }
    TEST(Variable, AlsoPrinted) {
      const float bound = 0.019f;
      printf("within %g", bound);
      RunQnnModelTest(0, 0, 0, 0, bound);
    }
    // unskip: retry
    TEST(Floor, Exact) { Near(0, /*tolerance=*/0.21f); }
    // unskip: retry
    TEST(Floor, Reached) { Near(0, /*tolerance=*/5e-7f); }
    TEST(Negated, Differs) { EXPECT_FALSE(Close(3, QDQTolerance(0.22f))); }
    TEST(Negated, BothWays) { const QDQTolerance bound(0.23f); Check(0, bound); EXPECT_FALSE(Close(3, bound)); }
    TEST(Negated, Agrees) { EXPECT_TRUE(Close(0, QDQTolerance(0.24f))); }
    TEST(Prefix, DISABLED_DISABLED_Twice) { Check(0); }
    TEST(DISABLED_Prefixes, DISABLED_OnBoth) { Check(0); }
    TEST(Prefix, DISABLED_DISABLED_Fails) { Check(1); }
"""


def test_defaults_floors_negations_and_their_restoring(project):
    project.write("helpers.h", HELPERS)
    project.gtest(SOURCE)
    found = project.findings("fix")
    assert outcomes(finding for finding in found if finding["file"] == "t.cc") == {
        "Default.Usual": "stale",
        "Default.Looser": "stale",
        "Default.TighterAndMet": "stale",
        "Default.TighterAndMissed": "loose",
        "Default.None": "stale",
        "Default.Overload": "stale",
        "Rule.HelperIsLooser": "stale",
        "Rule.HelperIsTighter": "stale",
        "Variable.AlsoPrinted": "stale",
        "Floor.Exact": "loose",
        "Floor.Reached": "same-edit open",
        "Negated.Differs": "same-edit open",
        "Negated.BothWays": "same-edit open",
        "Negated.Agrees": "stale",
        "Prefix.Twice": "stale",
        "Prefixes.OnBoth": "stale",
        "Prefix.Fails": "needed",
    }
    assert 0.002 < named(found, "Default.TighterAndMissed")["proposed"] < 0.0022
    assert named(found, "Floor.Exact")["proposed"] == 5e-7
    changes = {
        ", QDQTolerance(0.011f)": "",
        "0.012f": "",
        ", QDQTolerance(0.013f)": "",
        "0.014f": named(found, "Default.TighterAndMissed")["proposed_text"],
        "0.015f": "",
        "0.016f": "",
        "0.017f": "1e-5f",
        ", 0.18f": "",
        "  const float bound = 0.019f;\n": "",
        '%g", bound': '%g", 1e-5f',
        "0, 0, bound": "0, 0, 1e-5f",
        "// unskip: retry\nTEST(Floor, Exact)": "TEST(Floor, Exact)",
        "0.21f": named(found, "Floor.Exact")["proposed_text"],
        ", QDQTolerance(0.24f)": "",
        "DISABLED_DISABLED_Twice": "Twice",
        "DISABLED_Prefixes, DISABLED_OnBoth": "Prefixes, OnBoth",
    }
    before = project.read("t.cc")
    cleaned = project.cleaned("t.cc")
    assert cleaned == replaced(before, changes)
    assert project.cleaned("helpers.h") == project.read("helpers.h")
    assert project.builds() == 2

    project.git("merge", "-q", "unskip/cleanup")
    for name, undone in {
        "Default.Usual": ", QDQTolerance(0.011f)",
        "Default.Looser": "0.012f",
        "Default.None": "0.015f",
        "Rule.HelperIsLooser": "0.017f",
        "Rule.HelperIsTighter": ", 0.18f",
    }.items():
        finding = named(found, name)["id"]
        project.unskip("restore", finding)
        restored = project.run("git", "show", f"unskip/restore-{finding}:t.cc").stdout
        assert restored == replaced(before, {old: new for old, new in changes.items() if old != undone}), name


def test_edit_takes_ids(project):
    before = "TEST(S, DISABLED_A) {}\nTEST(S, B) { Run(QDQTolerance(0.5f)); }\nTEST(S, DISABLED_C) {}\n"
    project.write("deep/t.cc", before)
    project.commit()
    first, second, _ = (finding["id"] for finding in project.findings("scan"))

    assert "no workaround has the id 'ffff0000'" in project.unskip("edit", first, "ffff0000", status=2).stderr
    assert project.read("deep/t.cc") == before
    project.unskip("edit", first, f"{second[:6]}=0.25f")
    assert project.read("deep/t.cc") == replaced(before, {"DISABLED_A": "A", "0.5f": "0.25f"})


def test_edit_refuses_an_ambiguous_id(project):
    before = project.write("t.cc", "".join(f"TEST(S, DISABLED_T{i}) {{}}\n" for i in range(1000))).read_text()
    project.commit()
    found = sorted(project.findings("scan"), key=lambda finding: finding["id"])
    one = next(one for one, other in zip(found, found[1:]) if one["id"][:4] == other["id"][:4])

    assert "give more of the id" in project.unskip("edit", one["id"][:4], status=2).stderr
    assert project.read("t.cc") == before
    project.unskip("edit", one["id"])
    assert project.read("t.cc") == before.replace(f"DISABLED_T{one['line'] - 1})", f"T{one['line'] - 1})")
