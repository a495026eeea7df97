import json

import pytest

PIN = {"file": "sdk.txt", "pattern": r"QNN=(\S+)"}


def arrive(project, **sdk):
    """Each model is listed while one release is pinned; the file is renamed on the way."""
    names = []
    for version, name in (("2.17.0", "old"), ("2.31.1", "middle"), ("2.34.0", "new")):
        project.write("sdk.txt", f"QNN={version}\n")
        project.commit()
        names.append(name)
        project.models(*names, mended=names, sdk={"pin": PIN, **sdk})
        project.git("mv", "models.cc", "former.cc")
        project.commit()
        project.git("mv", "former.cc", "models.cc")
    project.write("sdk.txt", "QNN=2.35.0\n")
    project.commit()


def test_the_pin_dates_workarounds(project):
    arrive(project, examine_through="2.31")
    found = project.by_name("verify")
    assert [(f["sdk_version"], f["verdict"]) for f in found.values()] == [
        ("2.17.0", "stale"),
        ("2.31.1", "stale"),
        ("2.34.0", "held"),
    ]
    assert "examine_through" in found["new"]["reason"]
    assert [f["sdk_version"] for f in project.findings("scan")] == ["2.17.0", "2.31.1", "2.34.0"]


def test_keep_recent(project):
    arrive(project, keep_recent=3)
    assert project.verdicts("verify") == {"old": "stale", "middle": "held", "new": "held"}


@pytest.mark.parametrize("flag", ["--depth=2", "--filter=blob:none"])
def test_in_a_cut_clone_the_age_is_unknown(project, flag):
    arrive(project, examine_through="2.31")
    project.git("config", "uploadpack.allowFilter", "true")
    found = project.clone("cut", flag).findings("verify")
    assert [(f["sdk_version"], f["verdict"]) for f in found] == [(None, "held")] * 3
    assert "age is unknown" in found[0]["reason"]


def test_restore_after_later_changes_and_then_hold(project):
    project.gtest(
        """
        // Tests A.
        // Fails on QNN 2.17.
        TEST(S, DISABLED_A) { Check(0); }
        TEST(S, DISABLED_B) { Check(0); }
        TEST(S, C) { Check(0.01, QDQTolerance(0.1f)); }
        """
    )
    found = project.by_name("fix")
    project.git("merge", "-q", "--squash", "unskip/cleanup")
    project.git("commit", "-q", "--no-edit")
    project.write("t.cc", "// new\n" + project.read("t.cc").replace("A) { Check(0);", "A) { Check(0.001);"))
    head = project.commit()
    for name in ("S.A", "S.C"):
        project.unskip("restore", found[name]["id"][:6])
        assert project.git("rev-parse", "HEAD") == head and project.git("status", "--porcelain") == ""
        project.git("merge", "-q", f"unskip/restore-{found[name]['id']}")
        head = project.git("rev-parse", "HEAD")
    assert project.read("t.cc").endswith(
        "// Tests A.\n// Fails on QNN 2.17.\nTEST(S, DISABLED_A) { Check(0.001); }\n"
        "TEST(S, B) { Check(0); }\nTEST(S, C) { Check(0.01, QDQTolerance(0.1f)); }\n"
    )
    assert "there already" in project.unskip("restore", found["S.A"]["id"], status=2).stderr
    assert "no commit" in project.unskip("restore", "0000aaaa", status=2).stderr
    assert [(f["verdict"], "came back" in f["reason"]) for f in project.findings("verify")] == [("held", True)] * 2


def test_restore_one_of_neighbouring_entries_before_the_merge(project):
    project.models("a", "b", "c", mended=["a", "b", "c"])
    project.unskip("restore", project.by_name("fix")["b"]["id"])
    assert [line for line in project.cleaned("models.cc").splitlines() if '"differs"' in line] == [
        '  broken_tests.insert({"b", "differs"});'
    ]
    project.unskip("fix", status=2)


def test_what_a_person_removed_and_put_back_is_held(project):
    project.models("a", "b", mended=["a", "b"])
    project.models("b")
    project.models("a", "b")
    assert project.verdicts("verify") == {"a": "held", "b": "stale"}


def returned(project):
    return sorted(name for name, f in project.by_name("scan", "--history").items() if "came back" in (f["hold"] or ""))


def commit_source(project, text, message="change"):
    project.write("t.cc", text)
    return project.commit(message)


OFF, ON = "TEST(S, DISABLED_A) { Run(); }\n", "TEST(S, A) { Run(); }\n"
ARRAY = 'const char *%s[] = {"a"};\n'
CALL = "TEST(S, A) { Run(%d, QDQTolerance(0.1f)); }\n"
INSERT = 'void F() { if (provider_name == "qnn"%s) { broken_tests.insert({"a", "differs"}); } }\n'


@pytest.mark.parametrize(
    "usual, between, held",
    [
        (OFF, ON, ["S.A"]),
        (OFF, "TEST(S, Other) { Run(); }\n", []),
        (ARRAY % "qnn_disabled_tests", ARRAY % "qnn_and_gpu_disabled_tests", []),
        (ARRAY % "qnn_disabled_tests", "// " + ARRAY % "former", ["a"]),
        (CALL % 1, CALL % 2, []),
        (CALL % 1, (CALL % 1).replace("0.1f", "0.05f"), ["S.A"]),
        (INSERT % "", INSERT % ' || provider_name == "gpu"', []),
        (INSERT % "", (INSERT % "").replace("qnn", "gpu"), ["a"]),
    ],
)
def test_only_what_was_really_gone_came_back(project, usual, between, held):
    for text in (usual, between, usual):
        commit_source(project, text)
    assert returned(project) == held


@pytest.mark.parametrize("day, held", [("01-03", []), ("06-01", ["S.A"])])
def test_a_commit_that_was_backed_out_and_relanded(project, day, held):
    project.env["GIT_COMMITTER_DATE"] = "2025-01-01T12:00:00"
    commit_source(project, ON)
    commit_source(project, OFF, "Upgrade the SDK")
    project.env["GIT_COMMITTER_DATE"] = f"2025-{day}T12:00:00"
    project.git("revert", "--no-edit", "HEAD")
    commit_source(project, OFF, "Upgrade the SDK again")
    assert returned(project) == held


def test_a_reverted_removal_is_held_through_further_reverts(project):
    commit_source(project, OFF)
    commit_source(project, ON, "Revert workarounds for old releases")
    for _ in range(2):
        project.git("revert", "--no-edit", "HEAD")
        assert returned(project) == ["S.A"]
        project.git("revert", "--no-edit", "HEAD")


def test_a_hold_lapses_with_a_later_sdk(project):
    project.write(".unskip.yaml", json.dumps({"version": 1, "sdk": {"pin": PIN}}))
    for version, text in (("2.9", OFF), ("2.9", ON), ("2.10", OFF)):
        project.write("sdk.txt", f"QNN={version}\n")
        commit_source(project, text)
    for version, held in (("2.10 # again", ["S.A"]), ("2.9", ["S.A"]), ("2.11", [])):
        project.write("sdk.txt", f"QNN={version}\n")
        project.commit()
        assert returned(project) == held


def test_a_retry_mark_releases_a_hold_once(project):
    marked = "// Tests A.\n// unskip: retry\n" + OFF
    for text in (OFF, ON, OFF, marked):
        commit_source(project, text)
    assert returned(project) == []
    project.unskip("edit", "t.cc:3")
    assert project.read("t.cc") == "// Tests A.\n" + ON
    project.commit()
    commit_source(project, marked)
    assert returned(project) == ["S.A"]
    commit_source(project, marked.replace("retry", "retry with the new driver"))
    assert returned(project) == []
