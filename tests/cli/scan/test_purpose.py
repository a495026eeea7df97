"""Tests that were never workarounds are held. Each has a twin that is off for a fault, and is examined."""

TEST = "TEST(S, DISABLED_A) { Run(); }\n"

COMMENTS = [
    ("DO NOT ENABLE: it wipes the cache.", "Do not enable until issue 12 is fixed."),
    ("Deletes the user's settings.", "Deletes the wrong row."),
    ("TODO: needs a running database server.", "TODO: needs a fix in the parser."),
    ("Requires a GPU.", "Requires a 6D reshape, which is not supported."),
    ("Small machines lack enough free memory for this.", "Crashes on inputs over 2 GB."),
    ("Allocates about 4 GB.", "Allocates twice, which is wrong."),
    ("Off, as one run takes a few minutes.", "Fails after a few minutes."),
    ("Takes about 40 seconds.", "Hangs, and takes 40 seconds to die."),
    ("Formats the attached disk.", "Formats the date without its year."),
    ("We cannot run this test always because of CI constraints.", "Breaks the constraints in CI."),
    ("Slow.", "Flaky if the disk is slow."),
    ("Run with --gtest_also_run_disabled_tests.", "Run() returns 3."),
    ("Enable it to update the golden files.", "Fails to update the golden files."),
    ("A micro-benchmark.", "Wrong result since the rewrite of the adder."),
]
SOURCES = [(f"// {comment}\n{TEST}", f"// {twin}\n{TEST}") for comment, twin in COMMENTS] + [
    ("TEST(S, DISABLED_A) {\n  // Destructive!\n  Run();\n}", "TEST(S, DISABLED_A) {\n  // Add up manually.\n}"),
    (f"// Never run this in CI.\n\n{TEST}", f"// Broken.\n\n{TEST}"),
    (f"// ---- Benchmarks ----\n\n{TEST}", f"// ---- Sums ----\n\n{TEST}"),
    ("TEST(S, DISABLED_UpdateGolden) {}", "TEST(S, DISABLED_MatchesGolden) {}"),
    ("TEST(S, DISABLED_RequiresNetwork) {}", "TEST(S, DISABLED_RequiresArgument) {}"),
    ("TEST(S, DISABLED_BM_Sort) {}", "TEST(S, DISABLED_BMP_Sort) {}"),
    ('TEST_CASE("a", "[.db]") {}', 'TEST_CASE("a", "[.db]") {}\nTEST_CASE("b", "[db]") {}'),
    ('TEST_CASE("a", "[.][integration]") {}', '// Crashes.\nTEST_CASE("a", "[.][integration]") {}'),
    ('TEST_CASE("a", "[.]") { BENCHMARK("b") {}; }', 'TEST_CASE("a", "[.broken]") {}'),
    (
        'TEST_CASE("a" * doctest::test_suite("bench") * doctest::skip()) {}',
        'TEST_CASE("a" * doctest::test_suite("sums") * doctest::skip()) {}',
    ),
    (
        'TEST_SUITE("perf") { TEST_CASE("a" * doctest::skip()) {} }',
        'TEST_SUITE("perf") {}\nTEST_CASE("a" * doctest::skip()) {}',
    ),
]


def cmake(condition, comment="", inside=False):
    add = "add_test(NAME a COMMAND a)\n"
    disable = f"{comment}set_tests_properties(a PROPERTIES DISABLED ON)\nendif()\n"
    return f"if({condition})\n{add}{disable}" if inside else f"{add}if({condition})\n{disable}"


def meson(condition):
    return f"if {condition}\n  args = []\nelse\n  args = ['--gtest_filter=-A.B']\nendif\n"


def bazel(key):
    return f'cc_test(args = select({{\n    "{key}": ["--gtest_filter=-A.B"],\n    "//conditions:default": [],\n}}))\n'


FILES = [(".cc", *pair) for pair in SOURCES] + [
    (".cmake", cmake("NOT ZLIB_FOUND", "# Fails then.\n"), cmake("NOT WIN32")),
    (".cmake", cmake("NOT WITH_CONVERSION"), cmake("SDK_VERSION VERSION_LESS 2")),
    (".cmake", cmake("USE_NPU"), cmake("USE_NPU", "# Crashes.\n")),
    (".cmake", cmake("NOT TARGET zlib"), cmake("BUILD_TESTING", inside=True)),
    ("/meson.build", meson("zlib.found()"), meson("host_machine.system() == 'linux'")),
    ("/BUILD", bazel(":without_gpu"), bazel("@platforms//os:windows")),
]


def test_what_is_held(project):
    texts = {}
    for index, (ending, held, twin) in enumerate(FILES):
        texts |= {f"held{index}{ending}": held, f"twin{index}{ending}": twin}
    texts |= {"held/bench/a.cc": TEST, "twin/bench/a.cc": "// Crashes.\n" + TEST}
    for name, text in texts.items():
        project.write(name, text)
    found = {finding["file"]: finding["hold"] for finding in project.findings("scan")}
    assert found.keys() == texts.keys()
    assert [(texts[name], hold) for name, hold in found.items() if bool(hold) != name.startswith("held")] == []
