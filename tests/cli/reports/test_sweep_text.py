"""What a maintainer reads after a sweep: the text report, and `explain`."""
import pytest
from project import Project

SOURCE = r"""
    TEST(S, DISABLED_Mended) { puts("the mended one speaks"); Check(0); }
    TEST(S, DISABLED_Broken) { puts("\033[31mthe broken one speaks\033[0m"); FAIL() << "\033[1;31mred\033[m words"; }
    TEST(S, FailsAnyway) { Check(1); }
    TEST(S, Enabled) { Check(0); }
    // Fails on Windows.
    TEST(S, DISABLED_NamesWindows) { Check(0); }
    // Fails on Windows.
    TEST(S, DISABLED_FailsHereToo) { Check(1); }
    // Crashes on Linux.
    #ifndef __linux__
    TEST(S, LeftOut) { Check(1); }
    #endif
    #if defined(__aarch64__) || defined(__linux__)
    TEST(Npu, DISABLED_Waits) { puts("the waiting one speaks"); Check(0); }
    TEST(Npu, DISABLED_Broken) { Check(1); }
    TEST(Npu, Passes) { Check(0, QDQTolerance(0.1f)); }
    TEST(Npu, Fails) { Check(0.05, QDQTolerance(0.1f)); }
    #endif
    """


@pytest.fixture(scope="module")
def swept(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("text") / "repo")
    for name in "abc":
        project.write(f"z/{name}.cc", "".join(f"TEST({name.upper()}, DISABLED_N{n}) {{}}\n" for n in range(10)))
    project.gtest(SOURCE)
    project.config["suites"][0]["files"] = ["t.cc"]
    project.reconfigure()
    project.found = project.by_name("verify")
    project.text = project.unskip("verify").stdout
    return project


def test_what_no_suite_answers_for_is_one_line(swept):
    [line] = [line for line in swept.text.splitlines() if "z/" in line]
    assert line.startswith("z/a.cc and 2 more files: unproven: 30 findings: no suite answers for it; add its file")
    assert sum(it["file"].startswith("z/") for it in swept.found.values()) == 30
    assert swept.unskip("verify", "--verdict", "unproven").stdout.count("no suite answers") == 30


def test_what_changes_comes_last(swept):
    headings = [line for line in swept.text.splitlines() if line.startswith(("t.cc:", "z/"))]
    assert "stale: S.DISABLED_Mended" in headings[-2] and "S.FailsAnyway fails on a" in headings[-1]


def test_a_finding_that_only_lacks_a_target_says_what_it_did_here(swept):
    passes = ["it passes without the workaround on a, and waits for another target"]
    assert {name: (it["verdict"], it["notes"]) for name, it in swept.found.items() if name[0] in "NS"} == {
        "S.Mended": ("stale", []),
        "S.Broken": ("needed", []),
        "S.NamesWindows": ("unproven", passes),
        "S.FailsHereToo": ("needed", []),
        "S.LeftOut": ("needed", []),
        "Npu.Waits": ("unproven", passes),
        "Npu.Broken": ("needed", []),
        "Npu.Passes": ("unproven", passes),
        "Npu.Fails": ("unproven", ["it fails without the workaround on a"]),
    }
    waiting = swept.text.partition("2 pass without the workaround on a, and wait for another target:\n")[2]
    assert ["Npu.DISABLED_Waits" in line or "Npu.Passes" in line for line in waiting.splitlines()[:3]] == [1, 1, 0]


def test_explain_shows_the_tests_own_output(swept):
    for name, word in ("S.Mended", "mended"), ("Npu.Waits", "waiting"), ("S.Broken", "broken"):
        log = [line for line in swept.unskip("explain", swept.found[name]["id"]).stdout.splitlines() if "  | " in line]
        assert [line for line in log if "speaks" in line] == [f"    | the {word} one speaks"]
        assert word == "broken" or not any("FAILED" in line for line in log)


def test_a_test_that_only_the_probes_compile_does_not_fail_anyway(swept):
    assert swept.found["S.Mended"]["proof"][1]["reason"].endswith("and prove nothing: S.FailsAnyway")


def test_no_colour_code_gets_into_a_reason(swept):
    assert swept.found["S.Broken"]["reason"].endswith(": red words")
