"""A workaround keeps its age wherever it goes, and the trend counts only what was really added or removed."""
import json

import pytest

OFF = "TEST(S, DISABLED_A) { Run(1); }\n"
ON = "TEST(S, A) { Run(1); }\n"
OTHER = "TEST(S, Other) { Check(2); }\n"
LOOSE = "TEST(S, A) { Run(%s, QDQTolerance(%s)); }\n"
INSERT = 'void F() { if (%s) { broken_tests.insert({"a", "%s"}); } }\n'
ENTRY = INSERT % ('provider_name == "qnn"', "differs")
PATCH = "--- /dev/null\n+++ b/runner.cc\n@@ -0,0 +1 @@\n+" + ENTRY
PIN = {"file": "sdk.txt", "pattern": r"QNN=(\S+)"}


def commit(project, day, files, message="change"):
    """A text of None deletes its file."""
    for name, text in files.items():
        project.write(name, text) if text is not None else (project.path / name).unlink()
    project.env["GIT_COMMITTER_DATE"] = f"{day}T12:00:00Z"
    return project.commit(message)


def yearly(project, *steps):
    for year, files in enumerate(steps, 2020):
        commit(project, f"{year}-01-15", files)


def history(project, *words):
    return json.loads(project.unskip("scan", "--history", "--format", "json", *words).stdout)


def changes(report):
    return [(p["name"], p["added"], p["removed"], p["total"]) for p in report["trend"]["periods"]
            if p["added"] or p["removed"]]


@pytest.mark.parametrize(
    "before, after",
    [
        ({"a.cc": OFF + OTHER}, {"a.cc": OTHER, "t.cc": OFF}),
        ({"a.cc": OFF + OTHER * 9}, {"a.cc": None, "t.cc": OFF.replace("(S,", "(Suite,")}),
        ({"a.cc": ENTRY + OTHER}, {"a.cc": OTHER, "t.cc": 'const char *qnn_disabled_tests[] = {"a"};\n'}),
        ({"t.cc": OFF}, {"t.cc": 'TEST(S, A) { GTEST_SKIP() << "fails"; Run(1); }\n'}),
        ({"t.cc": OFF}, {"t.cc": OFF.replace("_A", "_Renamed")}),
        ({"t.cc": ENTRY}, {"t.cc": INSERT % ('provider_name == "qnn" || provider_name == "gpu"', "wrong")}),
        ({"t.cc": ENTRY}, {"t.cc": ENTRY.replace("qnn", "renamed")}),
        ({"t.cc": LOOSE % (1, "0.1f")}, {"t.cc": LOOSE % (2, "1e-1f")}),
        ({"t.cc": LOOSE % (1, "0.2f")}, {"t.cc": LOOSE % (2, "0.1f")}),
    ],
)
def test_what_is_moved_or_respelled_keeps_its_age(project, before, after):
    yearly(project, before, after)
    report = history(project)
    assert [finding["added"]["date"] for finding in report["findings"]] == ["2020-01-15"]
    assert changes(report) == [("2020-01", 1, 0, 1)]
    assert history(project, "t.cc")["findings"] == report["findings"]


@pytest.mark.parametrize(
    "steps",
    [
        [{"t.cc": OFF + "TEST(S, B) { Run(1); }\n"}, {"t.cc": ON + OFF.replace("_A", "_B")}],
        [{"t.cc": ENTRY}, {"t.cc": INSERT % ('provider_name == "gpu"', "crashes")}],
        [{"a.cc": ENTRY}, {"t.cc": ENTRY.replace("differs", "crashes")}],
        [{"a.cc": LOOSE % (1, "0.1f") + OTHER}, {"a.cc": OTHER, "t.cc": LOOSE % (1, "0.2f")}],
        [{"a.cc": OFF}, {"a.cc": None}, {"t.cc": OFF}],
    ],
)
def test_what_only_resembles_an_older_one_is_new(project, steps):
    yearly(project, *steps)
    assert history(project)["findings"][-1]["added"]["date"] == f"{2019 + len(steps)}-01-15"


def test_a_time_in_which_no_rule_could_see_it_does_not_count(project):
    array = 'const char *%s[] = {"a"};\n'
    yearly(project, {"t.cc": array % "qnn_disabled_tests"}, {"t.cc": array % "unknown", "u.cc": OFF + "void F() {\n"},
           {"t.cc": array % "qnn_disabled_tests", "u.cc": OFF})
    report = history(project)
    assert [finding["added"]["date"] for finding in report["findings"]] == ["2020-01-15", "2021-01-15"]
    assert changes(report) == [("2020-01", 1, 0, 1), ("2021-01", 1, 0, 2)]


def test_a_copy_in_a_patch_is_as_old_as_its_original(project):
    project.write(".unskip.yaml", json.dumps({"version": 1, "sdk": {"pin": PIN, "keep_recent": 1}}))
    yearly(project, {"a.cc": ENTRY, "sdk.txt": "QNN=2.1\n"}, {"sdk.txt": "QNN=2.2\n"}, {"fix.patch": PATCH})
    assert changes(history(project)) == [("2020-01", 1, 0, 1), ("2022-01", 1, 0, 2)]
    for _ in ("with the original", "once that is deleted"):
        [copy] = project.findings("scan", "fix.patch")
        assert (copy["added"]["date"], copy["sdk_version"], copy["hold"]) == ("2020-01-15", "2.1", None)
        project.git("rm", "-q", "--ignore-unmatch", "a.cc")
        project.commit()


def test_a_move_is_followed_through_files_that_have_no_findings_left(project):
    project.write(".unskip.yaml", json.dumps({"version": 1, "sdk": {"pin": PIN}}))
    yearly(project, {"a.cc": OFF + OTHER, "sdk.txt": "QNN=2.1\n"}, {"a.cc": OTHER, "b.cc": OFF + OTHER},
           {"b.cc": OTHER, "t.cc": OFF})
    assert project.findings("scan")[0]["added"]["date"] == "2020-01-15"
    (project.path / "t.cc").rename(project.path / "uncommitted.cc")
    assert project.findings("scan")[0]["added"]["date"] == "2020-01-15"


def test_a_version_after_the_pinned_one_is_no_reason_to_hold(project):
    project.write(".unskip.yaml", json.dumps({"version": 1, "sdk": {"pin": PIN, "keep_recent": 1}}))
    old = "".join(f"// Fails with QNN SDK {version}.\nTEST(S, DISABLED_{name}) {{}}\n\n"
                  for name, version in (("Typo", "3.36"), ("Recent", "2.36")))
    yearly(project, {"t.cc": old, "sdk.txt": "QNN=2.30\n"}, {"sdk.txt": "QNN=2.36.1\n"})
    found = project.by_name("scan")
    assert found["S.Typo"]["hold"] is None and "keep_recent" in found["S.Recent"]["hold"]


def test_a_test_of_the_build_that_was_renamed_and_named_back_is_not_held(project):
    lists = "add_test(NAME {0} COMMAND false)\n# FIXME: it fails\nset_tests_properties({0} PROPERTIES WILL_FAIL ON)\n"
    yearly(project, *({"CMakeLists.txt": lists.format(name)} for name in ("A::dates", "A::B::dates", "A::dates")))
    [finding] = history(project)["findings"]
    assert (finding["hold"], finding["added"]["date"]) == (None, "2020-01-15")
    yearly(project, {"CMakeLists.txt": "add_test(NAME A::dates COMMAND false)\n"},
           {"CMakeLists.txt": lists.format("A::dates")})
    assert "came back" in history(project)["findings"][0]["hold"]


def test_the_author_is_who_wrote_it_and_not_who_merged_it(project):
    commit(project, "2020-01-01", {"t.cc": ON, ".mailmap": "Branch Author <branch@localhost>\n"})
    project.git("switch", "-q", "-c", "topic")
    project.env["GIT_AUTHOR_EMAIL"] = "branch@localhost"
    written = commit(project, "2020-02-01", {"t.cc": OFF}, "Switch A off for AB-1")
    del project.env["GIT_AUTHOR_EMAIL"]
    commit(project, "2020-03-01", {"t.cc": OFF + OTHER})
    project.git("switch", "-q", "main")
    project.git("merge", "-q", "--no-ff", "-m", "Merge topic", "topic")
    [finding] = history(project)["findings"]
    assert finding["added"] == {
        "commit": written, "date": "2020-02-01", "author": "Branch Author", "subject": "Switch A off for AB-1"
    }
    assert finding["tickets"] == ["AB-1"]


def test_the_trend_in_text_and_json(project):
    project.write(".unskip.yaml", json.dumps({"version": 1, "sdk": {"pin": PIN}}))
    commit(project, "2024-01-10", {"gone.cc": OFF + ENTRY, "mended/t.cc": LOOSE % (1, "0.1f"), "sdk.txt": "QNN=2.1\n"})
    upgrade = commit(project, "2024-03-05", {"sdk.txt": "QNN=2.2\n", "t.cc": OFF.replace("_A", "_B")})
    commit(project, "2024-05-20", {"gone.cc": None, "mended/t.cc": ON})
    trend = history(project)["trend"]
    assert [tuple(period.values()) for period in trend["periods"]] == [
        ("2024-01", "2024-01-01", 3, 0, 3),
        ("2024-02", "2024-02-01", 0, 0, 3),
        ("2024-03", "2024-03-01", 1, 0, 4),
        ("2024-04", "2024-04-01", 0, 0, 4),
        ("2024-05", "2024-05-01", 0, 3, 1),
    ]
    assert trend["complete"] and trend["sdk_upgrades"] == [{"date": "2024-03-05", "version": "2.2", "commit": upgrade}]
    assert (
        "month             added  removed    total  SDK upgrades\n"
        "2024-01               3        0        3\n"
        "2024-03               1        0        4  2.2\n"
        "2024-05               0        3        1\n"
    ) in project.unskip("scan", "--history").stdout
    assert changes(history(project, "mended")) == [("2024-01", 1, 0, 1), ("2024-05", 0, 1, 0)]
    assert "trend" not in json.loads(project.unskip("scan", "--format", "json").stdout)

    cut = history(project.clone("cut", "--depth", "2"))
    assert not cut["trend"]["complete"] and changes(cut) == [("2024-05", 0, 3, 1)]
