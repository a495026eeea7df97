"""Any subset of edits leaves a source that compiles, keeps what is no part of them, and rescans to exactly the rest."""
import random

import pytest

PREAMBLE = """\
#define TEST(s, n) void s##_##n()
#define GTEST_SKIP() return
struct QDQTolerance { QDQTolerance() {} explicit QDQTolerance(float) {} };
void Run(int, QDQTolerance = QDQTolerance(), bool = false);
struct Entry { const char *name, *reason; };
struct List { void insert(Entry); };
"""
TESTS = [
    "// Fails on QNN 2.17.\nTEST(S, DISABLED_T@) { Run(@); }\n",
    "#ifdef A\n// Crashes.\nTEST(S, DISABLED_T@) {\n#else\nTEST(S, T@) {\n#endif\n  Run(@, QDQTolerance(0.01f));\n}\n",
    "#ifndef A\n#define MAYBE_T@ T@\n#else\n#define MAYBE_T@ DISABLED_T@\n#endif\nTEST(S, MAYBE_T@) { Run(@); }\n",
    "TEST(S, T@) {\n  Run(@,  // keep@\n      // Needs a tolerance of 1%.\n      QDQTolerance(0.01f));\n"
    "  Run(-@, QDQTolerance(0.02f), true);\n}\n",
    "TEST(S, T@) {\n#if A\n  QDQTolerance t = QDQTolerance(0.01f);\n#else\n  QDQTolerance t = QDQTolerance();\n#endif\n"
    "  Run(@, t);\n}\n",
    "TEST(S, T@) {\n#ifdef _WIN32\n  GTEST_SKIP();\n#endif\n  Run(@);\n}\n",
    "TEST(S, T@) {\n#if A\n  // Fails here.\n#else\n  Run(@, QDQTolerance(0.03f));\n#endif\n}\n",
    'void F@(List& broken_tests, int p) {\n  (void)broken_tests;\n  if (p == 1) {\n    // These next 2 fail.\n'
    '    broken_tests.insert({"a@", "x"});\n    broken_tests.insert(\n        {"b@", "x"});\n#if A\n'
    '    broken_tests.insert({"c@", "x"});\n#else\n    broken_tests.insert({"d@", "x"});\n#endif\n  }\n}\n',
    'const Entry* F@() {\n  static const Entry qnn_disabled_tests[] = {\n      {"a@", "x"}, {"b@", "x"},  // old\n'
    '      {kKept, "x"},  // keep@\n      {"c@", "x"},\n      {"d@", "x"}};\n  return qnn_disabled_tests;\n}\n',
]


@pytest.mark.parametrize("seed", range(25))
def test_any_subset(project, seed):
    rng = random.Random(seed)
    parts = [rng.choice(TESTS).replace("@", str(i + 100)) for i in range(12)]
    source = (
        PREAMBLE + "const char kKept[] = {0};\n" + "".join(f"int mark{i};\n\n{part}\n" for i, part in enumerate(parts))
    )
    project.write("t.cc", source)
    findings = project.findings("scan")
    chosen = rng.sample(findings, rng.randint(1, len(findings)))
    project.unskip("edit", *(f"t.cc:{f['line']}:{f['column']}" for f in chosen))
    result = project.read("t.cc")

    assert [f["id"] for f in project.findings("scan")] == [f["id"] for f in findings if f not in chosen]
    for flags in ([], ["-DA", "-D_WIN32"]):
        project.run("g++", "-fsyntax-only", "-Wall", "-Wextra", "-Werror", *flags, "t.cc")
    for i, part in enumerate(parts):
        first = source[: source.index(part)].count("\n") + 1
        assert result.count(f"int mark{i};") == 1 and (f"keep{i + 100}" in result) == ("keep" in part)
        if not any(first <= f["line"] < first + part.count("\n") for f in chosen):
            assert f"int mark{i};\n\n{part}" in result
