"""A namespace, template, lambda, method or overload around a workaround changes no verdict and no rewrite.

Each shape is written twice, once so that it has to stay and once as a twin that is cleaned. In a shape, `@` stands for
what makes its names its own.
"""

import pytest
from proofs import outcome, replaced

# By name: code with a tolerance LOOSE, and a test that gets to it.
HELPERS = {
    "namespace": ("namespace a@ { namespace b { static void Run@() { Check(0, LOOSE); } } }", "a@::b::Run@();"),
    "second in its namespace": (
        "namespace a@::b { inline void First@() {} inline void Run@() { Check(0, LOOSE); } }", "a@::b::Run@();"),
    "after a namespace": (
        "namespace a@ { inline void First@() {} }\nstatic void Run@() { Check(0, LOOSE); }", "Run@();"),
    "anonymous": ("namespace { void Run@() { Check(0, LOOSE); } }", "Run@();"),
    "inline": ("inline namespace v@ { void Run@() { Check(0, LOOSE); } }", "Run@();"),
    "extern": ('extern "C" { void Run@() { Check(0, LOOSE); } }', "Run@();"),
    "qualified": ("namespace a@ { void Run@(); }\nvoid a@::Run@() { Check(0, LOOSE); }", "a@::Run@();"),
    "template": ("template <class T = void(int), int N = sizeof(T*)> void Run@() { Check(0, LOOSE); }", "Run@();"),
    "constrained": (
        "template <class T> std::enable_if_t<sizeof(T) == 1> Run@() { Check(0, LOOSE); }", "Run@<char>();"),
    "specialisation": (
        "template <class T> void Run@() {}\ntemplate <> void Run@<char>() { Check(0, LOOSE); }", "Run@<char>();"),
    "trailing type": (
        "inline auto First@() -> void {}\nstatic auto Run@() noexcept -> void { Check(0, LOOSE); }", "Run@();"),
    "class template": (
        "template <class T = int> struct Box@ { static void Run() { Check(0, LOOSE); } };", "Box@<>::Run();"),
    "aligned class": (
        "struct alignas(16) Box@ { int size = 0; void Do() const { Check(size, LOOSE); } };", "Box@().Do();"),
    "functor": ("struct Box@ { void operator()() const { Check(0, LOOSE); } };", "const Box@ box{}; box();"),
    "overload": ("inline void Run@(int) {}\nstatic void Run@() { Check(0, LOOSE); }", "Run@();"),
    "conditional": ("static void Run@(bool npu) { if (npu) Check(0, LOOSE); }", "Run@(true);"),
    "chain": ("static void Last@() { Check(0, LOOSE); }\nstatic void Run@() { for (int i : {1, 2}) if (i) Last@(); }",
              "Run@();"),
    "macro": ("static void Run@() { Check(0, LOOSE); }\n#define RUN_@() Run@()", "RUN_@();"),
    "lambda in a test": ("", "auto run = [] { Check(0, LOOSE); }; run();"),
    "called from a lambda": ("static void Run@() { Check(0, LOOSE); }", "[] { Run@(); }();"),
    "lambda in a helper": ("static void Run@() { auto run = [] { Check(0, LOOSE); }; run(); }", "Run@();"),
    "lambda variable": ("namespace { const auto run@ = [](auto error) { Check(error, LOOSE); }; }", "run@(0);"),
    "function object": ("static const std::function<void(int)> run@ = [](int) { Check(0, LOOSE); };", "run@(0);"),
    "function pointer": ("static void (*const run@)() = [] { Check(0, LOOSE); };", "run@();"),
    "table of lambdas": ("static const std::function<void()> runs@[] = {[] { Check(0, LOOSE); }};", "runs@[0]();"),
    "returned lambda": (
        "static auto Make@() { return [] { Check(0, LOOSE); }; }\nstatic const auto run@ = Make@();", "run@();"),
    "default argument": (
        "namespace a@ { inline void Run@(QDQTolerance bound = LOOSE) { Check(0, bound); } }", "a@::Run@();"),
}
HELPERS = {name: (code, "TEST(Suite@, NAME) { %s }" % call) for name, (code, call) in HELPERS.items()}
HELPERS["method"] = ("struct Suite@ : testing::Test { void Go() const { Check(0, LOOSE); } };",
                     "TEST_F(Suite@, NAME) { Go(); }")
HELPERS["set-up"] = ("struct Suite@ : testing::Test { void SetUp() override { Check(0, LOOSE); } };",
                     "TEST_F(Suite@, NAME) {}")
HELPERS["typed method"] = (
    "template <class T> struct Suite@ : testing::Test { template <class U> void Step() { Check(0, LOOSE); } };\n"
    "TYPED_TEST_SUITE(Suite@, testing::Types<int>, );",
    "TYPED_TEST(Suite@, NAME) { this->template Step<char>(); }")
HELPERS["same name in a namespace"] = (
    "namespace a@ { static void Fit() { Check(0, LOOSE); } }", "namespace a@ { TEST(Suite@, NAME) { Fit(); } }")

EITHER = "#if defined(WITH_DSP) || defined(__linux__)\n%s\n#endif"
INCLUDES = "#include <functional>\n#include <type_traits>\n"


class Shapes:
    """A source in which each workaround has a line of its own."""

    def __init__(self):
        self.text, self.expected, self.marks = INCLUDES, {}, {}

    def add(self, name, expected, text, mark=None):
        """`mark` is what stands on the workaround's line, if that is not LOOSE."""
        number = len(self.expected) + 1
        value = f"QDQTolerance(0.0{100 + number}f)"
        self.text += text.replace("@", f"N{number}").replace("LOOSE", value).replace("NAME", "Runs") + "\n"
        self.expected[name] = expected
        self.marks[name] = mark.replace("@", f"N{number}") if mark else value

    def outcomes(self, project, command="fix", **more):
        project.gtest(self.text, **more)
        lines = project.read("t.cc").split("\n")
        found = project.findings(command)
        return {name: ", ".join(outcome(it) for it in found if mark in lines[it["line"] - 1])
                for name, mark in self.marks.items()}

    def stale(self):
        return [self.marks[name] for name, expected in self.expected.items() if expected == "stale"]


def without(text, values):
    return replaced(text, dict((f", {value}", "") if f", {value}" in text else (value, "QDQTolerance()")
                               for value in values))


@pytest.mark.parametrize("flags, guarded", [("", "covered open"), ("-DWITH_DSP", "stale")])
def test_the_if_around_a_test_reaches_its_helpers(project, flags, guarded):
    shapes = Shapes()
    for name, (code, test) in HELPERS.items():
        shapes.add(name, guarded, f"{code}\n{EITHER % test}")
        shapes.add(f"{name}, twin", "stale", f"{code}\n{test}")
    assert shapes.outcomes(project, flags=flags) == shapes.expected
    assert project.cleaned("t.cc") == without(project.read("t.cc"), shapes.stale())


def test_a_test_that_does_not_run_is_found_behind_each_shape(project):
    shapes = Shapes()
    for name, (code, test) in HELPERS.items():
        if code:
            absent = "#ifdef WITH_DSP\n%s\n#endif" % test.replace("NAME", "Dsp")
            shapes.add(name, "covered open", f"{code}\n{test}\n{absent}")
    for name in ("method", "typed method", "same name in a namespace", "class template"):
        shapes.add(f"{name}, twin", "stale", "\n".join(HELPERS[name]))
    assert shapes.outcomes(project, "verify") == shapes.expected


def test_only_the_calls_that_get_there_count(project):
    shapes = Shapes()
    both = "TEST(Suite@, Plain) { %s }\n" + EITHER % "TEST(Suite@, Guarded) { %s }"
    for name, code, reaches, passes_by in [
        ("overload", "inline void Run@(int) { Check(0); }\ninline void Run@() { Check(0, LOOSE); }",
         "Run@();", "Run@(1);"),
        ("condition", "inline void Run@(bool npu) { if (npu) Check(0, LOOSE); else Check(0); }",
         "Run@(true);", "Run@(false);"),
        ("object", "struct Cpu@ { void Go() { Check(0); } };\nstruct Npu@ { void Go() { Check(0, LOOSE); } };",
         "Npu@().Go();", "Cpu@().Go();"),
    ]:
        shapes.add(name, "covered open", f"{code}\n{both % (passes_by, reaches)}")
        shapes.add(f"{name}, twin", "stale", f"{code}\n{both % (reaches, passes_by)}")

    method = "struct Suite@ : testing::Test { void Step@() { Check(0, LOOSE); } };\n"
    method += "TEST_F(Suite@, Plain) { Step@(); }\n"
    for name, call, expected in [
        ("call under #if", EITHER % "Step@();", "covered open"),
        ("call that is not compiled", "#ifdef WITH_DSP\nStep@();\n#endif", "covered open"),
        ("call that is not made", 'if (On("dsp")) Step@();', "covered open"),
        ("call that is compiled", "#ifdef __linux__\nStep@();\n#endif", "stale"),
    ]:
        shapes.add(name, expected, method + "TEST_F(Suite@, Other) {\n%s\n}" % call)

    own_guard = "static void Run@() {\n#ifdef __linux__\n  Check(0, LOOSE);\n#endif\n}\n%s"
    shapes.add("own guard", "covered open", own_guard % (EITHER % "TEST(Suite@, Runs) { Run@(); }"))
    shapes.add("own guard, twin", "stale", own_guard % "TEST(Suite@, Runs) { Run@(); }")

    # A file's own function is an overload of the header's, and does not hide it.
    project.write("shared.h", '#include "support.h"\ninline void Shared() { Check(0, QDQTolerance(0.09f)); }\n')
    shapes.text += '#include "shared.h"\nstatic void Shared(int) { Shared(); }\n'
    shapes.text += EITHER % "TEST(Header, Runs) { Shared(0); }" + "\n"
    assert shapes.outcomes(project) == shapes.expected
    assert project.cleaned("shared.h") == project.read("shared.h")


def test_skips_in_helpers(project):
    shapes = Shapes()
    skip = '\n  if (Old@()) GTEST_SKIP() << "FIXME: wrong sum @";\n  Check(0);\n'
    cleaned = {}
    for name, condition, code, test in [
        ("namespace", "namespace {\n%s}" % "bool Old@() { return true; }\n", "namespace { void Run@() {%s} }",
         "TEST(Suite@, Runs) { Run@(); }"),
        ("lambda", "static const auto Old@ = [] { return true; };", "static const auto run@ = [] {%s};",
         "TEST(Suite@, Runs) { run@(); }"),
        ("method", "static bool Old@() { return true; }", "struct Suite@ : testing::Test { void Go() {%s} };",
         "TEST_F(Suite@, Runs) { Go(); }"),
    ]:
        shapes.add(name, "covered open", f"{condition}\n{code % skip}\n{EITHER % test}", "wrong sum @")
        shapes.add(f"{name}, twin", "stale", f"{condition}\n{code % skip}\n{test}", "wrong sum @")
        own = f"N{len(shapes.expected)}"
        cleaned[skip.replace("@", own)] = "\n  Check(0);\n"
        cleaned[condition.replace("@", own) + "\n"] = "namespace {\n}\n" if name == "namespace" else ""
    assert shapes.outcomes(project) == shapes.expected
    assert project.cleaned("t.cc") == replaced(project.read("t.cc"), cleaned)


def test_a_removal_falls_back_to_the_default_of_what_is_called(project):
    shapes = Shapes()
    parameters = "(double error, QDQTolerance bound = kTight) { Check(error, bound); }"
    shapes.text += "// unskip: keep the helpers' own default\nstatic const QDQTolerance kTight(0.001f);\n"
    for code, call in [
        ("namespace a@ { inline void First@() {} inline void Run@%s }", "a@::Run@"),
        ("namespace a@ { const QDQTolerance kOwn@ = kTight; }\nnamespace a@ { inline void Run@%s }", "a@::Run@"),
        ("namespace a@ { inline void Run%s }", "a@::Run"),
        ("namespace a@ { inline void Run%s }", "a@::Run"),
        ("template <class T = int> std::enable_if_t<sizeof(T) == 4> Run@%s", "Run@"),
        ("static const auto run@ = []%s;", "run@"),
    ]:
        shapes.add(len(shapes.expected), "stale", code % parameters + "\nTEST(Suite@, Runs) { %s(0, LOOSE); }" % call)
    shapes.add("local lambda", "stale", "TEST(Suite@, Runs) {\n  auto run = []%s;\n  run(0, LOOSE);\n}"
               % parameters.replace("kTight", "QDQTolerance()"))
    left_out = shapes.stale()

    # Neither call could do without its argument.
    shapes.add("namesake", "stale", """
        namespace a@ { inline void Run@(double error, QDQTolerance bound = QDQTolerance()) { Check(error, bound); } }
        namespace b@ { inline void Run@(double error, QDQTolerance bound) { Check(error, bound); } }
        TEST(Suite@, Runs) { b@::Run@(0, LOOSE); }""")
    shapes.add("overload", "stale", """
        inline void Run@(double error, QDQTolerance bound = QDQTolerance()) { Check(error, bound); }
        template <class T> std::enable_if_t<sizeof(T) == 4> Run@(T) {}
        TEST(Suite@, Runs) { Run@(0, LOOSE); }""")
    assert shapes.outcomes(project) == shapes.expected
    written = dict.fromkeys(shapes.stale()[len(left_out):], "QDQTolerance()")
    assert project.cleaned("t.cc") == replaced(without(project.read("t.cc"), left_out), written)


def test_checks_behind_each_shape(project):
    shapes = Shapes()
    for name, code, test in [
        ("namespace", "namespace { constexpr int Size@() { return 0; } void Run@() { BODY Check(Size@()); } }",
         "TEST(Suite@, DISABLED_Runs) { Check(0); CALL Run@(); }"),
        ("template", "template <class T = int> std::enable_if_t<sizeof(T) == 4> Run@() { BODY Check(0); }",
         "TEST(Suite@, DISABLED_Runs) { Check(0); CALL Run@(); }"),
        ("lambda variable", "constexpr auto run@ = [] { BODY Check(0); };",
         "TEST(Suite@, DISABLED_Runs) { Check(0); CALL run@(); }"),
        ("local lambda", "",
         "TEST(Suite@, DISABLED_Runs) { auto run = [] { BODY Check(0); }; Check(0); CALL run(); }"),
        ("lambda handed on", "",
         "TEST(Suite@, DISABLED_Runs) { auto run = [] { BODY Check(0); }; Check(0); CALL std::invoke(run); }"),
        ("returned lambda", "static auto Make@() { return [] { BODY Check(0); }; }",
         "TEST(Suite@, DISABLED_Runs) { auto run = Make@(); Check(0); CALL run(); }"),
        ("method", "struct Suite@ : testing::Test { void Step@() { BODY Check(0); } };",
         "TEST_F(Suite@, DISABLED_Runs) { Check(0); CALL this->Step@(); }"),
    ]:
        for variant, body, call, expected in [
            ("returns early", 'if (!On("dsp")) return;', "", "checked open"),
            ("is not called", "", 'if (On("dsp"))', "checked open"),
            ("twin", 'if (On("dsp")) return;', 'if (!On("dsp"))', "stale"),
        ]:
            text = f"{code}\n{test}".replace("BODY", body).replace("CALL", call)
            shapes.add(f"{name} {variant}", expected, text, "(Suite@, DISABLED_")
    assert shapes.outcomes(project, "verify", flags="-Wshadow") == shapes.expected


def test_what_a_helper_in_a_namespace_is_given_changes_no_other_id(project):
    """The ids are those of release 7020607, which did not learn RunConv."""
    project.write("a_test.cc", """
        #include <gtest/gtest.h>
        namespace test {
        inline void First() {}
        inline void RunConv(int size, float error = 1e-5f, QDQTolerance bound = QDQTolerance(0.03f)) {
          EXPECT_NEAR(Conv(size), 0, error);
        }
        TEST(Conv, Both) { RunConv(1, 1e-2f, QDQTolerance(0.02f)); }
        TEST(Conv, Labelled) {
          RunConv(1, 1e-2f, QDQTolerance(0.02f));
          RunConv(1, /*tolerance=*/1e-2f, QDQTolerance(0.02f));
        }
        }
        namespace { void Second() {} }
        void RunPool() { Check(0, QDQTolerance(0.04f)); }
    """)
    found = {(it["line"], it["value_text"]): it["id"] for it in project.findings("scan")}
    assert found.pop((7, "1e-2f")) and found.pop((9, "1e-2f"))
    assert found == {
        (4, "0.03f"): "36612af73461",
        (7, "0.02f"): "845fa6f29426",
        (9, "0.02f"): "045542acd7b3",
        (10, "1e-2f"): "589603ee9829",
        (10, "0.02f"): "7086bda295f2",
        (14, "0.04f"): "26f16ab061c0",
    }
