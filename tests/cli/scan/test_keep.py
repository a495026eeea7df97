"""What `unskip: keep` holds. In these sources, @ stands for the mark, and a name with `Free` in it is not held."""
import pytest
from project import dedent

HOLD = "marked `unskip: keep`: until June"
PLACES = {
    "above a test": "// @\nTEST(S, DISABLED_A) { Run(); }",
    "above an empty line": "// @\n\nTEST(S, DISABLED_A) { Run(); }",
    "in a header": "TEST(S,  // @\n     DISABLED_A) { Run(); }",
    "after a test on one line": "TEST(S, DISABLED_A) { Run(); }  // @",
    "after a test": "TEST(S, DISABLED_A) {\n  Run();\n}  // @",
    "first in a body": "TEST(S, DISABLED_A) {\n  // @\n  Run();\n}",
    "last in a body": "TEST(S, DISABLED_A) {\n  Run();\n  // @\n}",
    "above a tolerance's test": "// @\nTEST(S, A) {\n  Prepare();\n  Run(QDQTolerance(0.01f));\n}",
    "on a tolerance's header": "TEST(S, A) {  // @\n  Prepare();\n  Run(QDQTolerance(0.01f));\n}",
    "earlier in the test": "TEST(S, A) {\n  // @\n  Prepare();\n\n  Run(QDQTolerance(0.01f));\n}",
    "after a long call": "TEST(S, A) {\n  Run(QDQTolerance(0.01f),\n      true);  // @\n}",
    "between arguments": "TEST(S, A) {\n  Run(QDQTolerance(0.01f) /* @ */, true);\n}",
    "where a variable is used": "void F() {\n  float e = 0.1f;\n  // @\n  RunQnnModelTest(a, b, 13, All, e);\n}",
    "on a skipped test's header": "TEST(S, A) {  // @\n  GTEST_SKIP();\n  Run();\n}",
    "in a skip's reason": 'TEST(S, A) {\n  GTEST_SKIP() << "@";\n  Run();\n}',
    "above a test with two kinds": """
        // @
        TEST(S, A) {
          Run(QDQTolerance(0.01f));
        #ifdef __linux__
          // Fails on Linux.
        #else
          Run(2);
        #endif
        }""",
    "above twin headers": """
        // @
        #ifdef _WIN32
        TEST(S, DISABLED_A) {
        #else
        TEST(S, A) {
        #endif
          Run(QDQTolerance(0.01f));
        }""",
    "above a macro": """
        // @
        #define MAYBE_A DISABLED_A
        TEST(S, DISABLED_Free) { Run(); }
        TEST(S, MAYBE_A) { Run(); }""",
    "above an array": '// @\nconst char* qnn_disabled_tests[] = {\n  "a",\n  "b"};',
    "by one element": 'const char* qnn_disabled_tests[] = {\n  "Free1",\n  "a",  // @\n  "Free2"};',
    "above an insert": 'void F() {\n  // @\n  broken_tests.insert({"a", ""});\n  broken_tests.insert({"Free", ""});\n}',
    "above a block": """
        void F() {
          // @
          if (provider_name == "qnn") {
            broken_tests.insert({"a", "differs"});
            broken_tests.insert({"b", "differs"});
          }
          broken_tests.insert({"Free", "differs"});
        }""",
}


def check(project, name, text, mark):
    project.write(name, text.replace("@", f"{mark} until June").encode())
    holds = [(finding["name"], finding["hold"]) for finding in project.findings("scan")]
    assert holds == [(name, None if "Free" in name else HOLD) for name, _ in holds]
    assert {hold for _, hold in holds} == {None, HOLD}


def between_others(text):
    return f"TEST(S, DISABLED_FreeBefore) {{ Run(); }}\n{dedent(text)}\nTEST(S, DISABLED_FreeAfter) {{ Run(); }}\n"


@pytest.mark.parametrize("place", PLACES)
def test_a_mark_holds_the_code_that_it_stands_on(project, place):
    check(project, "t.cc", between_others(PLACES[place]), "unskip: keep")


@pytest.mark.parametrize("mark", ["unskip:keep", "Unskip:  Keep:", "unskip:\u00a0keep"])
def test_any_spelling_holds_in_any_place(project, mark):
    for number, text in enumerate(PLACES.values()):
        project.write(f"t{number}.cc", text.replace("@", f"{mark} until June"))
    findings = project.findings("scan", "--verdict", "held")
    assert len({finding["file"] for finding in findings if finding["hold"] == HOLD}) == len(PLACES)


def test_a_mark_on_one_call_leaves_the_next(project):
    project.write(
        "t.cc", "TEST(S, A) {\n  Run(QDQTolerance(0.01f),\n    1);  // unskip: keep\n  Run(QDQTolerance(0.02f));\n}"
    )
    assert [finding["hold"] for finding in project.findings("scan")] == ["marked `unskip: keep`", None]


@pytest.mark.parametrize(
    "text",
    [
        '# @\nats(\n    dont_register = ["a", "b"],\n)',
        'ats(\n    # @\n    dont_register = [\n        "a",\n        "b",\n    ],\n)',
        'ats(\n    dont_register = [  # @\n        "a",\n        "b",\n    ],\n)',
        'ats(\n    dont_register = [\n        "a",\n        "b",\n    ],  # @\n)',
        'ats(\n    dont_register = [\n        "a",  # @\n        "Free",\n    ],\n)',
    ],
)
def test_marks_in_bazel_files(project, text):
    other = 'ats(\n    dont_register = ["FreeOther"],\n)\n'
    check(project, "BUILD", f"{other}{text}\n{other}", "unskip: keep")


def test_a_sweep_leaves_what_is_marked(project):
    project.gtest(
        """
        TEST(S, Marked) {  // unskip: keep until June
          Check(0);
          Check(0, QDQTolerance(0.1f));
        }
        TEST(S, Free) { Check(0, QDQTolerance(0.2f)); }
        """
    )
    assert project.verdicts("fix") == {"S.Marked": "held", "S.Free": "stale"}
    assert project.cleaned("t.cc") == project.read("t.cc").replace(", QDQTolerance(0.2f)", "")


def test_a_mark_that_covers_nothing_gets_a_warning(project):
    mark = "// unskip: keep until June\n"
    project.write("t.cc", f"{mark}TEST(S, A) {{ Run(); }}\n{mark}TEST(S, DISABLED_B) {{ Run(); }}\n\n{mark}")
    project.write("u.cc", f"{mark}TEST(S, Enabled) {{ Run(); }}\n")
    warnings = project.unskip("scan").stderr.splitlines()
    places = [line.split(": warning")[0] for line in warnings if "covers no workaround" in line]
    assert places == ["t.cc:1", "t.cc:6", "u.cc:1"]
