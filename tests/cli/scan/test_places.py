"""The places to which comments tie a failure. Each case has a twin that names none."""

import pytest
from test_limits import capped

# A comment, its places, and a twin.
WORDINGS = [
    ("Fails with MSVC.", ["msvc"], "Fails with SIGSEGV."),
    ("Crashes in Visual Studio 2019", ["msvc"], "Crashes in Conv2D"),
    ("Data race under TSan.", ["tsan"], "Race under heavy load."),
    ("ThreadSanitizer reports a race", ["tsan"], "The checker reports a race"),
    ("Fails under HWASan and UBSan", ["hwasan", "ubsan"], "Under investigation, fails"),
    ("Miscompiled by g++ 12", ["gcc"], "Broken by clang-format"),
    ("Fails on Windows with Clang", ["windows clang"], "Fails on overlapping windows"),
    ("Fails on RISC-V, ppc64le and s390x.", ["riscv", "powerpc", "s390"], "Fails on NaN, Inf and zeros."),
    ("Fails on 32-bit builds.", ["32-bit"], "Fails on 32-bit indices."),
    ("Fails on 64 bit", ["64-bit"], "Fails on 64-bit inputs"),
    ("On 32-bit results differ", ["32-bit"], "The sum is wrong if it does not fit in 32 bits"),
    ("Fails on x86", ["x86_64"], "Fails on 3x3"),
    ("Fails on 32-bit x86", ["x86"], "Fails on 32 bit floats"),
    ("Fails on Windows x86 (32-bit)", ["windows x86"], "Fails on 5D tensors (large)"),
    ("Fails on 32-bit ARM and i686", ["arm32", "x86"], "Fails on int8 weights"),
    ("Fails on armv7", ["arm32"], "Fails on rank 5"),
    ("ORT test failures on qcs6490", ["qcs6490"], "Fails on large inputs"),
    ("Fails on Zorblax", ["zorblax"], "Fails on empty tensors"),
    ("Fails on Zorblax and Quux.", ["zorblax", "quux"], "Fails on exit and leaves a lock behind."),
    ("Hangs on Linux, Zorblax or Quux since QNN 2.17", ["linux", "zorblax", "quux"], "Hangs on the second run"),
    ("Misbehaves on `zorblax`", ["zorblax"], "Fails on ragged partitions"),
    ("Gives 3 on Zorblax", ["zorblax"], "Fails depending on luck"),
    ("On Zorblax results differ", ["zorblax"], "On average results differ"),
    ("On Jetson, the output is wrong", ["jetson"], "On overflow, the output is wrong"),
    ("Fails on Jetson\n// output differs", ["jetson"], "Fails on Conv nodes"),
    ("Fails on Snapdragon 8 Gen 2", ["snapdragon-8-gen-2"], "Fails on QNN SDK 2.17"),
    ("Fails on Pixel 6 with QNN 2.17", ["pixel-6"], "Fails on TinyQ SDK 2.17"),
    ("Fails on QNN HTP 2.17", ["htp"], "Fails on QNN 2.x"),
    ("Fails on the GPU backend", ["gpu"], "Fails on purpose"),
    ("Fails on CPU backend with QNN SDK 2.22.0 due to inaccuracy.", ["cpu"], "Fails, less accurate than CPU."),
    ("HTP gives wrong results", ["htp"], "Conv gives wrong results"),
    ("The zorblax backend crashes", ["zorblax"], "The backend crashes"),
    ("Crashes when run on the Zorblax board", ["zorblax"], "Crashes when run on a cyclic graph"),
    ("Times out on the simulator", ["simulator"], "Times out on the last iteration"),
    ("Fails under qemu", ["qemu"], "Fails under some conditions"),
    ("Fails in debug builds", ["debug"], "Fails in nearest mode"),
    ("Fails in release mode", ["release"], "Fails in release 2.17"),
    ("Fails with Zorblax only", ["zorblax"], "Fails with large inputs only"),
    ("Only on Zorblax.", ["zorblax"], "Only on exit."),
    ("Zorblax only.", ["zorblax"], "For reference only."),
    ("Fails (Zorblax-only)", ["zorblax"], "Fails: Conv only supports floats"),
    ("Fails with -ffast-math", ["ffast-math"], "Fails with axis=-1"),
    ("Fails with libc++", ["libc++"], "Fails with error code 6000"),
    ("Fails on some devices", ["some-devices"], "Fails on all platforms"),
    ("Fails on Jetson every time", ["jetson"], "Fails on conversion every time"),
    ("Fails for zx900", ["zx900"], "Fails for LSTM"),
    ("Fails when built with Zorblax", ["zorblax"], "Fails when called with nothing"),
    ("Fails on Firefly, Quux", ["firefly", "quux"], "Fails on ties, occasionally"),
    ("Flaky in CI", ["ci"], "Flaky in general"),
    ("Works on Jetson, fails on Zorblax", ["zorblax"], "Fails. Works on Zorblax."),
    ("Works on Linux but not on Zorblax", ["zorblax"], "Fails on large inputs, but not on Zorblax"),
    ("Works everywhere except on Zorblax", ["zorblax"], "Fails everywhere except on Zorblax"),
    ("Fails on non-Linux systems", ["non-linux"], "Fails on non-square inputs"),
    ("Fails everywhere except on Linux and macOS", ["non-linux non-macos"], "Fails except for small inputs"),
    ("Fails on platforms other than Linux", ["non-linux"], "Fails on inputs other than zero"),
    ("Fails on other systems than Linux or macOS", ["non-linux non-macos"], "Fails on other shapes than squares"),
    ("On compilers besides GCC it crashes", ["non-gcc"], "It crashes on sizes besides 4"),
    ("Fails on machines that are not Windows", ["non-windows"], "Fails on sizes that are not even"),
    ("Fails on boards other than v79", ["boards", "non-v79"], "Fails on ranks other than 4"),
    ("Fails on platforms other than Zorblax", ["zorblax"], "Fails on types other than float"),
    ("Only works on Windows", ["non-windows"], "Also works on Windows"),
    ("No longer works on Zorblax", ["zorblax"], "Still works on Zorblax"),
    ("Still fails on Zorblax.", ["zorblax"], "Still fails on QNN SDK 2.28: wrong on Windows"),
    ("Fails on:\n//  - Zorblax\n//  - Quux", ["zorblax", "quux"], "Fails on:\n//  - empty inputs\n//  - NaN"),
    ("Tests the bias, which is wrong on Zorblax", ["zorblax"], "Tests the bias on Zorblax"),
    ("Tegra fails this.", ["tegra"], "Rounding fails this."),
    ("Zorblax fails this.", ["zorblax"], "Hangs on reconnect."),
    ("The result is wrong if a Zorblax computes it", ["zorblax"], "Crashes on self-assignment."),
    ("Schlägt auf tegra fehl", ["tegra"], "Fails on leap years."),
    ("Ne marche pas avec le ZX900", ["zx900"], "Fails with EBCDC line endings."),
    ("Crashes on real hardware", ["hardware"], "Crashes on hosts with two names"),
    ("Fails on Windows.\n// unskip: on qnx arm64, pixel-6", ["qnx arm64", "pixel-6"], "On iOS.\n// unskip: on any"),
    # Conditions
    ("Disabled: heap-use-after-free, see issue 52.", ["asan"], "Segfaults, see issue 52."),
    ("Leaks memory on Windows", ["windows", "asan"], "Crashes with a stack overflow"),
    ("Has a data race", ["tsan"], "Is flaky"),
    ("Fails through undefined behaviour", ["ubsan"], "Fails with an undefined symbol"),
    ("Trips the assertion in reserve().", ["debug"], "Fails: ASSERT_EQ(a, b) gives 3"),
    ("Crashes: a.cc:3: f: Assertion `n > 0' failed.", ["debug"], "Fails:\n// t.cc:3: Failure\n// Expected: true"),
    ("Fails when NDEBUG is defined.", ["release"], "Fails, though it works with NDEBUG."),
    ("Fails without NDEBUG.", ["debug"], "Fails, debug it later."),
    ("Wrong with GCC at -O2", ["gcc optimised"], "Wrong after the graph optimization"),
    ("Overflows without optimisation", ["unoptimised"], "Overflows without padding"),
    ("Collides with another test when ctest runs them in parallel.", ["parallel"], "Wrong for parallel lines."),
    ("Fails in some time zones", ["timezone"], "Fails at times"),
    ("Fails in a German locale", ["locale"], "Fails with a local copy"),
    ("Fails with a decimal comma", ["locale"], "Fails with a local variable"),
    ("Fails when run as root", ["root"], "Fails for the root directory"),
    ("Fails when not run as root", ["non-root"], "Fails, with no root cause known"),
]


def places(project):
    return [finding["platforms"] for finding in project.findings("scan")]


def test_wording(project):
    comments = {comment: expected for comment, expected, _ in WORDINGS} | {twin: [] for _, _, twin in WORDINGS}
    for index, comment in enumerate(comments):
        project.write(f"t{index:03}.cc", f"// {comment}\nTEST(S, DISABLED_A) {{}}\n")
    assert dict(zip(comments, places(project), strict=True)) == comments


def test_a_name_in_the_tests_own_code_is_no_place(project):
    tests = ["A) { Run(); }", "Zorblax) { Run(); }", "B) { MakeZorblaxTable(); }", "C) { /* Zorblax */ }"]
    project.write("t.cc", "".join(f"// Fails on Zorblax.\nTEST(S, DISABLED_{test}\n\n" for test in tests))
    assert places(project) == [["zorblax"], [], [], ["zorblax"]]


def test_a_configured_tag_is_a_place_in_any_spelling(project):
    project.write("t.cc", "// The big iron gets this wrong.\nTEST(S, DISABLED_BigIron) {}\n")
    assert places(project) == [[]]
    project.write(".unskip.yaml", "targets: [{name: far, tags: [big-iron]}]\n")
    assert places(project) == [["big-iron"]]


def test_a_place_mark_goes_with_its_workaround(project):
    project.write("t.cc", "// Tests the bias.\n// unskip: on qnx\nTEST(S, DISABLED_A) {}\n")
    project.unskip("edit", "t.cc:3")
    assert project.read("t.cc") == "// Tests the bias.\nTEST(S, A) {}\n"


A, B, C = (f"TEST(S, DISABLED_{name}) {{ Run(); }}\n" for name in "ABC")

# A source in which @ stands for what it fails on, and whether each finding in it is tied to that.
POSITIONS = {
    "reason": ('TEST(S, A) { GTEST_SKIP() << "not on @"; Run(); }', [True]),
    "body": ("TEST(S, DISABLED_A) {\n  Run();\n  // Fails on @.\n  Run();\n}\n" + B, [True, False]),
    "body, no failure": ("TEST(S, DISABLED_A) {\n  Run();\n  // Run it on @.\n  Run();\n}\n", [False]),
    "header": ("TEST(S, DISABLED_A /* fails on @ */) {}\n" + B, [True, False]),
    "after the test": ("TEST(S, DISABLED_A) { Run(); }  // Fails on @.\n" + B, [True, False]),
    "below the test": (A + "// That one fails on @.\n\n" + B, [True, False]),
    "empty lines": ("// Fails on @.\n\n\n// Tests the bias.\n" + A + "\n" + B, [True, False]),
    "previous test": ("// Fails on @.\nTEST(S, On) {\n  // Fails on @.\n}\n\n" + B, [False]),
    "commented-out test": ("// Fails on @.\n// TEST(S, Old) {\n// }\n\n" + B, [False]),
    "second sentence": ("// It crashes. Seen on @.\n\n" + A, [True]),
    "tolerance": ("TEST(S, A) {\n  // Inaccurate on @.\n  Set();\n  Run(QDQTolerance(0.1f));\n}\n", [True]),
    "tolerance's test": ("// Inaccurate on @.\nTEST(S, A) {\n  Run(QDQTolerance(0.1f));\n}\n", [True]),
    "skip": ("TEST(S, A) {\n  GTEST_SKIP();\n  Run();  // Crashes on @.\n}\n", [True]),
    "other branch": (
        "TEST(S, A) {\n#if X\n  // Wrong on @.\n  Run(QDQTolerance(0.2f));\n"
        "#else\n  Run(QDQTolerance(0.1f));\n#endif\n}\n",
        [True, False],
    ),
    "fixture": (
        "// These tests fail on @.\nclass F : public Test {};\nusing G = F;\nTEST_F(G, DISABLED_A) {}\n" + B,
        [True, False],
    ),
    "later fixture": (B + C + "// Hangs on @.\nstruct F {};\nTEST_F(F, DISABLED_A) {}\n", [False, False, True]),
    "set-up": ("// Hangs on @.\nclass F : public Test {\n  void SetUp() override { GTEST_SKIP(); }\n};\n", [True]),
    "#if": ("// Crashes on @.\n#if X\n" + A + B + "#endif\n" + C, [True, True, False]),
    "heading": (
        "// The tests below fail on @.\n" + A + "TEST(S, On) {}\n// Tests the bias.\n" + B + "\n// Pool tests\n\n" + C,
        [True, True, False],
    ),
    "banner": ("// ---- Broken on @ ----\n\n" + A + "\n" + B + "\n// ---- Pool ----\n" + C, [True, True, False]),
    "box": ("//\n// Broken on @\n//\n" + A + B + "/*********\n * Pool\n *********/\n" + C, [True, True, False]),
    "under a banner": ("// =====\n// Pool\n// =====\n// Fails on @.\n" + A + B, [True, False]),
    "counted": ("// The next two fail on @.\nTEST(S, On) {}\n" + A + B, [True, False]),
    "file": ("// All tests in this file crash on @.\n#include <a>\n" + A + "// --- Pool ---\n" + B, [True, True]),
    "list": ('// Wrong on @.\nconst char* qnn_disabled_tests[] = {\n  "a",\n  "b"};\n' + A, [True, True, False]),
}


@pytest.mark.parametrize("source, tied", POSITIONS.values(), ids=POSITIONS)
def test_position(project, source, tied):
    for name, cause in (("a.cc", "Zorblax"), ("b.cc", "large inputs")):
        project.write(name, source.replace("@", cause))
    assert places(project) == [["zorblax"] if is_tied else [] for is_tied in tied] + [[]] * len(tied)


def test_nearby_comments_are_not_the_findings_own(project):
    project.write("t.cc", "// ---- Broken on HTP since QNN 2.17, too slow ----\n\n" + A)
    [finding] = project.findings("scan")
    assert [finding[key] for key in ("platforms", "comment", "sdk_version", "hold")] == [["htp"], None, None, None]


def test_a_lists_provider_is_no_place(project):
    entry = 'void L() {{ if (provider_name == "{}") {{ broken_tests.insert({{"a", "wrong on CUDA"}}); }} }}\n'
    project.write("t.cc", entry.format("cuda") + entry.format("other"))
    assert places(project) == [[], ["cuda"]]


def test_a_pack_adds_words(project):
    project.write(".unskip.yaml", "rules: [gtest, ours.yaml]\n")
    project.write("ours.yaml", "platforms: [{tag: z1, pattern: Zorblax}]\nwords: {input: ^Voxel$, place: ^Quux$}\n")
    project.write("t.cc", f"// Fails on Zorblax\n{A}// Fails on Voxel\n{B}// Quux crashes\n{C}")
    assert places(project) == [["z1"], [], ["quux"]]


@pytest.mark.parametrize(
    "content, count",
    [
        ("TEST(S, A) {\n" + "".join(f"// Fails on z{i}x.\nGTEST_SKIP();\n" for i in range(5000)) + "}", 5000),
        ("".join(f"// The next 999 fail on z{i}x.\n\n{A}" for i in range(5000)), 5000),
        ("// Fails on z.\n\n" * 20_000 + "#if X\n" + A * 5000 + "#endif\n", 5000),
        ("// Fails " + "on z and Linux, " * 50_000 + "\n" + A, 1),
    ],
    ids=["body", "headings", "#if", "sentence"],
)
def test_many_comments(project, content, count):
    project.write("t.cc", content)
    assert len(project.findings("scan", "-j2", preexec_fn=capped)) == count


def test_a_counted_heading_ends_after_its_tests(project):
    tests = "".join(f"TEST(S, DISABLED_T{i}) {{ Run({i}); }}\n\n" for i in range(3))
    project.write("t.cc", "// These next 2 tests fail on iOS.\n" + tests)
    assert [finding["platforms"] for finding in project.findings("scan")] == [["ios"], ["ios"], []]


def test_a_negated_place_takes_a_target_without_it(project):
    entries = """\
  broken_tests.insert({"a", "fails on non-Linux systems"});
  broken_tests.insert({"b", "fails on non-Windows systems"});
"""
    project.models(entries=entries, mended=["a", "b"])
    kept, cleaned = project.findings("verify")
    assert (kept["verdict"], cleaned["verdict"]) == ("unproven", "stale")
    assert "add a target without `tags: [linux]`" in kept["help"]
