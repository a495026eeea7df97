"""Whom to ask about a finding: owners, author and tickets."""
import pytest

OFF = "TEST(S, DISABLED_A) {}\n"

GITHUB = """\
# The last match wins.
* @all
*.cpp @cpp someone@example.com # not @this
/top @top
flat/* @flat
nested/ @nested
a/b @org/rooted
**/deep/**/x_*.cc @deep
with\\ space/ @space
/top/free
"""

GITLAB = """\
* @all
[Backend][2] @backend @@maintainer
a/b/
!skipped.cc
/a/b/own.cc @own
*ped.cc @too-late
^[Docs]
/a/ @first
[backend] @again
/c/
"""


def owners(project, *paths):
    for path in paths:
        project.write(path, OFF)
    return {finding["file"]: " ".join(finding["owners"]) for finding in project.findings("scan")}


@pytest.mark.parametrize("save", [str.encode, lambda text: text.replace("\n", "\r\n").encode("utf-8-sig")])
def test_codeowners_as_github_reads_it(project, save):
    project.write(".github/CODEOWNERS", save(GITHUB))
    expected = {
        "t.cc": "@all", "x/t.cpp": "@cpp someone@example.com", "top/x/t.cc": "@top", "x/top/t.cc": "@all",
        "topmost/t.cc": "@all", "flat/t.cc": "@flat", "flat/x/t.cc": "@all", "x/nested/y/t.cc": "@nested",
        "a/b/t.cc": "@org/rooted", "x/a/b/t.cc": "@all", "deep/x_1.cc": "@deep", "x/deep/y/z/x_1.cc": "@deep",
        "with space/t.cc": "@space", "top/free/t.cc": "",
    }
    assert owners(project, *expected) == expected


def test_codeowners_as_gitlab_reads_it(project):
    project.write(".gitlab/CODEOWNERS", GITLAB)
    expected = {
        "t.cc": "@all", "x/a/b/t.cc": "@all @backend @@maintainer", "a/b/skipped.cc": "@all @first",
        "a/b/own.cc": "@all @own @first", "c/t.cc": "@all @again",
    }
    assert owners(project, *expected) == expected


def test_the_first_place_that_has_codeowners_counts(project):
    assert owners(project, "t.cc") == {"t.cc": ""}
    for place in (".gitlab", "docs", ".", ".github"):
        project.write(f"{place}/CODEOWNERS", f"* @in{place}\n")
        assert owners(project) == {"t.cc": f"@in{place}"}


def test_tickets_come_from_the_comment_the_reason_and_the_commit(project):
    project.write("t.cc", """
        // Fails for input #2 with UTF-8 and FP-16 on SDK-2.31: AISW-77, org/other#5.
        // See https://example.com/o/r/issues/9#note_1 and https://example.com/manual/AB-1#3.
        TEST(S, DISABLED_A) {}
        TEST(S, B) { GTEST_SKIP() << "crashes, b/123"; }
    """)
    project.commit("Switch off two tests (#40)\n\nTracked in AISW-77.")
    found = project.by_name("scan", "--history")
    assert found["S.A"]["tickets"] == ["AISW-77", "org/other#5", "https://example.com/o/r/issues/9", "#40"]
    assert found["S.B"]["tickets"] == ["b/123", "#40", "AISW-77"]
    assert project.by_name("scan")["S.B"]["tickets"] == ["b/123"]


def test_a_sweep_takes_the_owners_from_the_commit(project):
    project.write("CODEOWNERS", "*.cc @committed\n")
    project.models("a", mended=["a"])
    project.write("CODEOWNERS", "*.cc @edited\n")
    [finding] = project.findings("verify")
    assert (finding["verdict"], finding["owners"], finding["added"]["author"]) == ("stale", ["@committed"], "Tester")
