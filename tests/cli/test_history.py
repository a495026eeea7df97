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
