"""Each case is a diff: `-` lines go, `+` lines come, and `<` marks a line that is given to `unskip edit`."""
import re

import pytest
from project import dedent

CASES = {
    "plain test": """
         // Test Gemm with a bias.
        -// TODO: Fails on QNN SDK 2.17 with an error in the
        -// graph compiler.
        -//
        -// Verbose logs:
        -// Starting the optimiser
        -// Expected: 1.5, Actual: 0
        <TEST_F(Cpu, DISABLED_Bias) {  // broken
        +TEST_F(Cpu, Bias) {
           Run();
         }
        """,
    "excuse before the description, and on its line": """
        -// since Qnn v2.34 value pair (1.25, 2.25) at index #0 don't match, which is 1 from 1.25
        -// Test Gemm. Fails on Linux.
        +// Test Gemm.
         //
         // Maps to FullyConnected.
        <TEST(S, DISABLED_A) { Run(); }
        +TEST(S, A) { Run(); }
        """,
    "what goes on about the excuse": """
         // Adds two rows.
        -// The sum reads past its buffer. Therefore we disable it.
        -// It's probably the allocator. One can still run it by hand.
        -// Example:
        -// row 3 has 5 entries
        <TEST(S, DISABLED_A) { Run(); }
        +TEST(S, A) { Run(); }
        -// FIXME
        -// Fails at the check
        -// ASSERT_EQ(a, b);
         // Run(2);
        <TEST(S, DISABLED_B) {  // [E:loader] No such operator. Use another opset.
        -  // Disable this test on the farm.
        +TEST(S, B) {
           Run();
         }
        """,
    "a bare fault or a bare call to mend it, and their namesakes": """
        -// It has a memory leak.
        <TEST(S, DISABLED_A) { Run(); }
        +TEST(S, A) { Run(); }
        -// TODO(ann): fix on WebAssembly
        <TEST(S, DISABLED_B) { Run(); }
        +TEST(S, B) { Run(); }
         // The checker reports a pool that has a leak.
         // TODO: fix the spelling of its name
        <TEST(S, DISABLED_C) { Run(); }
        +TEST(S, C) { Run(); }
        """,
    "the story of a bug, and a banner": """
         // The bug came from a graph with two outputs
         // A copy was put between them
        -//
        -// Crashes since QNN 2.20.
        <TEST(S, DISABLED_A) { Run(); }
        +TEST(S, A) { Run(); }
         //
         // Pooling
         //
        -// Regression in the compiler.
         // Regression test for empty windows.
        <TEST(S, DISABLED_B) { Run(); }
        +TEST(S, B) { Run(); }
        """,
    "a description that goes on about the fault it tests, and an excuse in the same words": """
         // Tests a workaround in the converter.
         // This workaround keeps the weights signed.
        -// Fails on the farm.
        <TEST(S, DISABLED_A) { Run(); }
        +TEST(S, A) { Run(); }
         // Regression test for a crash in the loader. The crash came from an empty graph.
        <TEST(S, DISABLED_B) { Run(); }
        +TEST(S, B) { Run(); }
         // Regression test for a crash in the loader.
        -// The crash is back, so this is disabled.
        <TEST(S, DISABLED_C) { Run(); }
        +TEST(S, C) { Run(); }
         // Regression test for a crash in the loader.
        -// The crash is back in QNN 2.20.
        <TEST(S, DISABLED_D) { Run(); }
        +TEST(S, D) { Run(); }
         // Tests the loader.
        -// This crash comes from the driver.
        <TEST(S, DISABLED_E) { Run(); }
        +TEST(S, E) { Run(); }
        """,
    "prose that opens as a log does": """
        -// Crashes in the driver.
         // Got these shapes from a customer's model.
        <TEST(S, DISABLED_A) { Run(); }
        +TEST(S, A) { Run(); }
        -// Crashes in the driver.
         // Inputs are signed.
         // 16-bit weights take the other path.
        <TEST(S, DISABLED_B) { Run(); }
        +TEST(S, B) { Run(); }
        -// Crashes in the driver.
        -// Input: two rows
        -// got 3 rows
        -// 2 of them differ
        <TEST(S, DISABLED_C) { Run(); }
        +TEST(S, C) { Run(); }
        """,
    "a label with a remark": """
         TEST(S, A) {
        -  Run(1,
        <      QDQTolerance(0.01f));  // abs err. Half precision cannot do better.
        +  Run(1);
         }
        """,
    "a description that speaks of failure": """
         // Test that a bad shape fails.
        <TEST(S, DISABLED_A) { Run(); }
        +TEST(S, A) { Run(); }
        """,
    "block comments": """
         /*
          * Tests the bias.
        - * Crashes on QNN 2.17.
          */
        <TEST(S, DISABLED_A) { Run(); }
        +TEST(S, A) { Run(); }
        -/* Broken. */
        <TEST(S, DISABLED_B) { Run(); }
        +TEST(S, B) { Run(); }
        """,
    "twin headers in either order": """
         // Tests A.
        -#ifdef __linux__
        -// Fails on Linux.
        <TEST(S, DISABLED_A) {
        -#else
         TEST(S, A) {
        -#endif  // __linux__
           Run();
         }
        -// Crashes on Windows.
        -#if !defined(_WIN32)
         TEST(S, B)
        -#else
        <TEST(S, DISABLED_B)
        -#endif
         { Run(); }
        """,
    "three headers of which one stays disabled": """
         #if A
        <TEST(S, DISABLED_A) {
        +TEST(S, A) {
         #elif B
         TEST(S, DISABLED_A) {
         #else
         TEST(S, A) {
         #endif
           Run();
         }
        """,
    "MAYBE macro": """
         int x;
        -
        -// Flaky on Windows.
        -#if defined(_WIN32)
        <#define MAYBE_A DISABLED_A
        -#else
        -#define MAYBE_A A
        -#endif

        -TEST(S, MAYBE_A) { Run(); }
        +TEST(S, A) { Run(); }
        """,
    "disabled suite with its class": """
        -// Fails on QNN 2.17.
        -class DISABLED_S : public Test { DISABLED_S(); };
        +class S : public Test { S(); };
        <TEST_F(DISABLED_S, A) { Run(); }
        <TEST_P(DISABLED_S, B) { Run(); }
        -INSTANTIATE_TEST_SUITE_P(All, DISABLED_S, Values(1));
        +TEST_F(S, A) { Run(); }
        +TEST_P(S, B) { Run(); }
        +INSTANTIATE_TEST_SUITE_P(All, S, Values(1));
        """,
    "one test of a disabled suite": """
        -class DISABLED_S : public Test {};
        <TEST_F(DISABLED_S, A) { Run(); }
        -TEST_F(DISABLED_S, B) { Run(); }
        +class S : public Test {};
        +TEST_F(S, A) { Run(); }
        +TEST_F(S, DISABLED_B) { Run(); }
        """,
    "suite that is an alias": """
         class S : public Test {};
        -using DISABLED_S = S;
        <TEST_F(DISABLED_S, A) { Run(); }
        +TEST_F(S, A) { Run(); }
        """,
    "registered typed test": """
        <TYPED_TEST_P(S, DISABLED_A) { Run(); }
        -REGISTER_TYPED_TEST_SUITE_P(S, B, DISABLED_A);
        +TYPED_TEST_P(S, A) { Run(); }
        +REGISTER_TYPED_TEST_SUITE_P(S, B, A);
        """,
    "last argument": """
         TEST(S, A) {
           Run(false,  // contrib
        -      13,     // opset
        -      // Need a tolerance of 0.5% after QNN SDK 2.17
        <      QDQTolerance(0.005f));
        +      13);    // opset
           Run(1,
        -      13,  // opset
        <      QDQTolerance(0.005f));  // tolerance
        +      13);  // opset
        <  Run(13, QDQTolerance{0.005f});  // the usual case
        +  Run(13);  // the usual case
         }
        """,
    "middle argument, only argument, and a helper with another default": """
         void Wide(int opset, QDQTolerance tolerance = kWide);
         void Bare(int opset, QDQTolerance tolerance);
         TEST(S, A) {
        <  Run(1, QDQTolerance(0.005f), true);
        <  Run(QDQTolerance(0.005f));
        <  Wide(1, test::QDQTolerance(0.005f));
        <  Bare(1, QDQTolerance(0.005f));
        +  Run(1, QDQTolerance(), true);
        +  Run(QDQTolerance());
        +  Wide(1, test::QDQTolerance());
        +  Bare(1, QDQTolerance());
         }
        """,
    "variables and their twins": """
         TEST(S, A) {
        -#ifdef __linux__
        -  // On Linux QNN SDK 2.17: Need a tolerance of 0.7% to pass.
        <  QDQTolerance tolerance = QDQTolerance(0.007f);
        -#else
        -  QDQTolerance tolerance = QDQTolerance();  // Default
        -#endif
        -  Run(13, tolerance);
        -  Run(13, tolerance, true);
        +  Run(13);
        +  Run(13, QDQTolerance(), true);
         }
         TEST(S, B) {
        <  const QDQTolerance tolerance(0.007f);
        -
        -  Run(13, tolerance);
        +  Run(13);
         }
         TEST(S, C) {
        -  float error = 1e-5f;
        -#if defined(_M_ARM64)
        <  error = 3e-2f;
        -#endif
        -  RunQnnModelTest(build, options, 13, All, error);
        +  RunQnnModelTest(build, options, 13, All);
         }
        """,
    "a variable whose twin stays": """
         TEST(S, A) {
         #if A
        <  auto tolerance = QDQTolerance(0.007f);
        +  auto tolerance = QDQTolerance();
         #else
           auto tolerance = QDQTolerance(0.009f);
         #endif
           Run(13, tolerance);
         }
        """,
    "twin arguments": """
         TEST(S, A) {
           Run(13,
        -#if A
        <      QDQTolerance(0.007f));
        -#else
               QDQTolerance());
        -#endif
         }
        """,
    "bare floats": """
         TEST(S, A) {
           RunQnnModelTest(Build<float, int>(), options, 13,
        -                  All,
        <                  4e-4f);  // Accuracy decreased in QNN SDK 2.17.
        -                           // Expected: 9.945, Actual: 9.946
        +                  All);
        <  RunQnnModelTest(build, options, 13, All, /*fp32_abs_err=*/4e-4f);
        <  RunQnnModelTest(build, options, 13, All, 4e-4f, kVerbose);
        +  RunQnnModelTest(build, options, 13, All);
        +  RunQnnModelTest(build, options, 13, All, 1e-5f, kVerbose);
         }
        """,
    "tightening": """
         TEST(S, A) {
           Run(13,
        -      // Require tolerance of 0.74% on Windows ARM64.
        <      QDQTolerance(0.0074f)); =0.00410f
        +      QDQTolerance(0.00410f));
           // HTP computes in FP16, which is inaccurate.
        <  Einsum(a, /*tolerance=*/9e-2f); =2e-2f
        +  Einsum(a, /*tolerance=*/2e-2f);
         }
        <constexpr AbsoluteTolerance<uint8_t> step(2); /**< For 8 bits */ =1
        +constexpr AbsoluteTolerance<uint8_t> step(1); /**< For 8 bits */
        """,
    "list entries and group comments": """
         void List() {
           // These next 2 fail with QNN 2.22.
        <  broken_tests->insert({"a", "differs"});
           broken_tests->insert({"b", "differs"});
        -  // Fails with QNN 2.31:
        -  // expected 1 (3f800000), got 3
        -  broken_tests->insert(
        <      {"c", "differs",
        -       {"opset9", "opset10"}});
        <  broken_tests->insert({"d", "differs"});  // slow path

        -#if defined(_WIN32)
        -  // The loader rounds differently here.
        <  broken_tests->insert({"e", "differs"});
        -#endif
        -
           return;
         }
        """,
    "emptied blocks and variables": """
         void List(const std::string& provider_name) {
        -  const char* why = "no 5D tensors";
        -  if (provider_name == "dml") {
        <    broken_tests->insert({"a", why});
        -  }
        <  if (provider_name == "cuda") broken_tests->insert({"c", "x"});
           if (provider_name == "qnn") {
        -#ifdef _WIN32
        <    broken_tests->insert({"b", "x"});
        -#else
        +#ifndef _WIN32
             broken_tests->insert({"d", "x"});
         #endif
           }
         }
        -void Other(const std::string& provider_name) {
        -  if (provider_name == "dml") {
        <    broken_tests->insert({"z", "x"});
        -  }
        +void Other(const std::string& /*provider_name*/) {
         }
        """,
    "initializer lists and arrays": """
         void List(bool qnn) {
           auto broken_tests = std::make_unique<Set>(std::initializer_list<Broken>{
        <      {"a", "x"},
        -      {"b", "x", {"opset9"}},
        <      {"c",
        -       "x"}});
        +      {"b", "x", {"opset9"}}});
        <  static const char* dml_disabled_tests[] = {T("d"), T("e"), T("f")}; :56
        +  static const char* dml_disabled_tests[] = {T("d"), T("f")};
        -  static const char* qnn_disabled_tests[] = {
        <      T("g"),
        -  };
           Use(qnn, dml_disabled_tests);
        -  if (qnn) {
        -    all.insert(std::begin(qnn_disabled_tests), std::end(qnn_disabled_tests));
        -  }
         }
        """,
    "skips": """
        -// Accuracy issue on v79.
         // Test LRN.
         TEST(S, A) {
        <  QNN_SKIP_TEST_ON_ARM64("below tolerance");
        -
           Run();
         }
         TEST(S, B) {
        -#if defined(__APPLE__)
        -  // TODO: unskip when fixed
        <  GTEST_SKIP() << "crashes "
        -               << "here";
        -#endif
           Run();
        <#if defined(__linux__)
        -  // TODO: This fails on Linux. Works on Windows ARM64.
        -#else
           // The broadcast case.
           Run(2);
        -#endif
        -#ifdef _WIN32
        <  GTEST_SKIP();
        -#else
           Run(3);
        -#endif
         }
        """,
    "Compute Library": """
        <DISABLED_FIXTURE_DATA_TEST_CASE(RunLarge, Fixture, Mode::ALL, Shapes())
        +FIXTURE_DATA_TEST_CASE(RunLarge, Fixture, Mode::ALL, Shapes())
         {
             validate(a, b);
         }
        """,
}


def split(case):
    before, after, places = [], [], []
    for line in dedent(case).splitlines():
        mark, text = line[:1], line[1:]
        if mark == "<":
            text, extra = re.fullmatch(r"(.*?)(?: ([=:][\w.-]+))?", text).groups("")
            places.append(f"t.cc:{len(before) + 1}{extra}")
        before += [text] * (mark != "+")
        after += [text] * (mark not in ("-", "<"))
    return "\n".join(before) + "\n", "\n".join(after) + "\n", places


@pytest.mark.parametrize("newline", ["\n", "\r\n"], ids=["lf", "crlf"])
@pytest.mark.parametrize("name", CASES)
def test_shape(project, name, newline):
    before, after, places = split(CASES[name])
    path = project.write("t.cc", before.replace("\n", newline).encode())
    assert "unverified" in project.unskip("edit", *places).stdout
    assert path.read_bytes().decode() == after.replace("\n", newline)


def test_bazel_list(project):
    project.write(
        "BUILD",
        'ats(\n    dont_register = [\n        "OneHot",  # unsupported\n        "a#b",\n    ],\n)\n'
        'ats(\n    dont_register = ["x", "y"],\n)\n',
    )
    project.unskip("edit", "BUILD:3", "BUILD:8:27")
    assert (
        project.read("BUILD")
        == 'ats(\n    dont_register = [\n        "a#b",\n    ],\n)\nats(\n    dont_register = ["x"],\n)\n'
    )


def test_other_bytes_and_the_mode_are_kept(project):
    path = project.write(
        "t.cc", b"\xef\xbb\xbf// Fails.\r\nTEST(S, DISABLED_A) {\n\tRun(\"\xe9\x82\xa0\"); // \xff\r\n}"
    )
    path.chmod(0o750)
    project.unskip("edit", "t.cc:2")
    assert path.read_bytes() == b"\xef\xbb\xbfTEST(S, A) {\n\tRun(\"\xe9\x82\xa0\"); // \xff\r\n}"
    assert path.stat().st_mode & 0o777 == 0o750


def test_only_changed_lines_are_formatted(project):
    project.write(".clang-format", "BasedOnStyle: Google\n")
    project.write(
        "t.cc", "int  ugly ;\nTEST(S, A) {\n  Other( 1 );\n  Run(13,\n      true,\n      QDQTolerance(0.01f));\n}\n"
    )
    project.unskip("edit", "t.cc:6")
    assert project.read("t.cc") == "int  ugly ;\nTEST(S, A) {\n  Other( 1 );\n  Run(13, true);\n}\n"


def test_a_doubtful_comment_stays_and_is_pointed_out(project):
    project.write("t.cc", "// Fails on QNN 2.17.\n// The weights come from MobileNet.\nTEST(S, DISABLED_A) {}\n")
    assert 'kept: "The weights come from MobileNet."' in project.unskip("edit", "t.cc:3").stdout
    assert project.read("t.cc") == "// The weights come from MobileNet.\nTEST(S, A) {}\n"


@pytest.mark.parametrize(
    "guard, stays", [("#ifndef _WIN32", True), ("#ifdef _WIN32", False), ("#if !defined(__ANDROID__)", False)]
)
def test_an_excuse_for_the_guard_around_a_test_stays(project, guard, stays):
    excuse = "// Crashes on Windows.\n"
    project.write("t.cc", f"{guard}\n{excuse}TEST(S, DISABLED_A) {{}}\n#endif\n")
    assert ('kept: "Crashes on Windows."' in project.unskip("edit", "t.cc:3").stdout) == stays
    assert project.read("t.cc") == f"{guard}\n{excuse * stays}TEST(S, A) {{}}\n#endif\n"


def test_a_heading_goes_with_the_last_test_that_it_excuses(project):
    heading = "// Disabled all Norm tests due to a bug.\n\n"
    other = "\n// Pooling\n\nTEST(S, DISABLED_C) {}\n"
    project.write("t.cc", heading + "TEST(S, DISABLED_A) {}\nTEST(S, DISABLED_B) {}\n" + other)
    project.unskip("edit", "t.cc:3")
    assert project.read("t.cc").startswith(heading)
    project.unskip("edit", "t.cc:4")
    assert project.read("t.cc") == "TEST(S, A) {}\nTEST(S, B) {}\n" + other


def test_notes_on_comments_that_a_person_has_to_look_at(project):
    project.write(
        "t.cc",
        """
        // Some kernels crash here.

        // TODO: use the new loader
        // When this is fixed, enable Other.Test as well.
        TEST(S, DISABLED_A) {}
        """,
    )
    assert re.findall("note: (.*)", project.unskip("edit", "t.cc:5").stdout) == [
        'this comment went, and asks for more: "When this is fixed, enable Other.Test as well."',
        'check this comment, which was kept: "TODO: use the new loader"',
        'check this comment, which was kept: "Some kernels crash here."',
    ]


def test_a_masked_entry_is_not_called_enabled(project):
    project.write(
        "a.cc", 'void F(S provider_name) {\n if (provider_name == "qnn") {\n broken_tests->insert({"x", "y"});\n}}\n'
    )
    project.write("main.cc", 'const char* qnn_disabled_tests[] = {"x", "z"};\n')
    assert project.findings("scan")[0]["masked_by"] == "main.cc:1"
    assert "still masked" in project.unskip("edit", "a.cc:3").stdout


@pytest.mark.parametrize(
    "source, place, cause",
    [
        ("TEST(S, DISABLED_A) {}\nTEST(S, A) {}", "1", "collide with S.A on line 2"),
        ("void F() { Run(1, QDQTolerance(0.001f)); }", "1", "stricter than the default"),
        ("void F() { Run(1, QDQTolerance(0.01f)); }", "1=0.02f", "never loosened"),
        ("void F() { Run(1, QDQTolerance(0.01f)); }", "1=0);x(", "not a C++ number"),
        ("void F() { Run(1, /*tolerance=*/0.01f); }", "1", "default is unknown"),
        ("void F() { Run(1, QDQTolerance(2 * kStep)); }", "1", "computed"),
        ("const AbsoluteTolerance<int> step(2);", "1=0.5", "whole numbers"),
        ("TEST(S, DISABLED_A) {}", "1=3", "only a tolerance"),
        ("TEST(S, DISABLED_A) {}", "9", "no workaround here"),
        ('const char* qnn_disabled_tests[] = {"a", "b"};', "1", "name one of t.cc:1:37 t.cc:1:42"),
        ('const char* qnn_disabled_tests[2] = {"a",\n"b"};', "1", "fixed size"),
        ('void F() { const char* qnn_disabled_tests[] = {"a"};\nUse(qnn_disabled_tests); }', "1", "line 2 still needs"),
        (
            'void F() { broken_tests->insert({"a",\n#if X\n"x"\n#else\n"y"\n#endif\n}); }',
            "1",
            "split by a preprocessor",
        ),
    ],
)
def test_refusal_changes_no_file(project, source, place, cause):
    project.write("a.cc", "TEST(S, DISABLED_Fine) {}\n")
    project.write("t.cc", source + "\n")
    project.commit()
    assert cause in project.unskip("edit", "a.cc:1", f"t.cc:{place}", status=2).stderr
    assert project.git("status", "--porcelain") == ""


def test_no_write_through_a_link_that_leaves_the_repository(project):
    outside = project.outside / "outside.cc"
    outside.write_text("TEST(S, DISABLED_A) {}\n")
    (project.path / "t.cc").symlink_to(outside)
    assert "outside" in project.unskip("edit", "t.cc:1", status=2).stderr
    assert "DISABLED_" in outside.read_text()


def test_comments_that_steer_a_tool_keep_their_place(project):
    project.write(
        "t.cc",
        """
        TEST(S, DISABLED_A) {  // NOLINT(misc-a) Hangs on the board.
          Run(1);
        }
        TEST(S, B) {
          // NOLINTBEGIN
          // clang-format off
          // NOLINTNEXTLINE(misc-b)
          GTEST_SKIP() << "wrong sums";
          Run(2, QDQTolerance(0.01f));  // Fails at the default. NOLINT
          // clang-format on
          // NOLINTEND
        }
        """,
    )
    project.unskip("edit", "t.cc:1", "t.cc:8", "t.cc:9")
    assert project.read("t.cc").splitlines() == [
        "TEST(S, A) {  // NOLINT(misc-a)",
        "  Run(1);",
        "}",
        "TEST(S, B) {",
        "  // NOLINTBEGIN",
        "  // clang-format off",
        "  Run(2);  // NOLINT",
        "  // clang-format on",
        "  // NOLINTEND",
        "}",
    ]


def test_an_excuse_with_a_directive_among_its_words_stays(project):
    source = "TEST(S, DISABLED_A) {  // crashes NOLINT(misc-a) on the board\n}\n"
    project.write("t.cc", source)
    assert "which was kept" in project.unskip("edit", "t.cc:1").stdout
    assert project.read("t.cc") == source.replace("DISABLED_", "")


def test_an_annotation_goes_above_a_directive_for_the_next_line(project):
    entries = '  // NOLINTNEXTLINE(misc-a)\n  broken_tests.insert({"a", "differs"});\n'
    project.models(entries=entries, targets=[{"name": "a", "env": [f"SDK={project.sdk}"], "identify": "echo 2.35"}])
    project.unskip("fix", "--annotate")
    assert "2.35: result differs\n" + entries in project.cleaned("models.cc")


def test_a_variable_stays_where_an_included_file_may_name_it(project):
    source = """\
const QDQTolerance kShared = QDQTolerance(0.02f);
TEST(S, A) { Run(1, kShared); }
TEST(S, B) {
  const QDQTolerance own = QDQTolerance(0.02f);
  Run(2, own);
}
#include "more.inc"
"""
    project.write("t.cc", source)
    project.unskip("edit", "t.cc:1", "t.cc:4")
    kept = source.replace("(0.02f)", "()", 1).replace("  const QDQTolerance own = QDQTolerance(0.02f);\n", "")
    assert project.read("t.cc") == kept.replace(", own", "")
