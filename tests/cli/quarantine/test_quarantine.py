"""`unskip quarantine` on running tests: each failure gets the smallest workaround, and `fix` takes it back."""

import json
import re

import pytest
from cloud import Cloud

BRANCH = "unskip/quarantine"

# The SDK is a file beside the repository: its version, and what it makes go wrong.
SDK = """
    static bool Upgraded() { return std::getenv("BROKEN") && !access(std::getenv("BROKEN"), F_OK); }
    static double Error(double upgraded, double before = 0.001) { return Upgraded() ? upgraded : before; }
    static void CheckAt(double error, int opset = 17, QDQTolerance limit = QDQTolerance()) {
      Check(error * !!opset, limit);
    }
    TEST(Sound, One) { CheckAt(Error(0.001)); }
    TEST(Sound, Many) { Check(0); }
""" + "".join(f"    TEST(Sound, N{number}) {{ Check(0); }}\n" for number in range(12))

EVERY_ROW = SDK + """
    // Checks the bias.
    TEST(S, Drifts) {
      CheckAt(Error(0.0046));
    }
    TEST(S, DriftsFurther) {
      Check(Error(0.013, 0.0099), QDQTolerance(0.01f));
      Check(0.0199, QDQTolerance(0.02f));
    }
    // Checks the shape.
    TEST(S, Wrong) {
      Check(Error(0.009));
    }
    TEST(S, AlsoWrong) { Check(Error(0.5)); }
    TEST(S, Crashes) { if (Upgraded()) abort(); Check(0); }
    TEST(S, ComesAndGoes) { Check(Upgraded() && Count(std::string(std::getenv("BROKEN")) + "-runs") % 3 == 1); }
    struct P : testing::TestWithParam<int> {};
    TEST_P(P, OneInstance) {
      Check(GetParam() == 1 ? Error(1) : 0);
    }
    INSTANTIATE_TEST_SUITE_P(Sizes, P, testing::Values(0, 1, 2));
    static bool warm;
    TEST(T, Warms) { warm = true; Check(0); }
    TEST(T, NeedsWarmth) { Check(Upgraded() && !warm); }
"""


def sdk_target(project, name="a", **more):
    return {"name": name, "env": [f"TARGET={name}", f"BROKEN={project.outside}/broken"],
            "identify": f"cat {project.outside}/version", **more}


def install(project, version, broken):
    (project.outside / "version").write_text(f"QNN SDK {version}\n")
    (project.outside / "broken").unlink(missing_ok=True)
    if broken:
        (project.outside / "broken").touch()


def upgraded(project, source, **more):
    more.setdefault("targets", [sdk_target(project)])
    project.share_objects()
    project.gtest(source, **more)
    install(project, "2.41.0", broken=True)


def quarantine(project, *words, **options):
    return json.loads(project.unskip("quarantine", "--format", "json", *words, **options).stdout)


def changes(report):
    return sorted(finding["change"] for finding in report["findings"])


def left(report):
    return {test["test"]: test["conduct"] for test in report["failing"]}


def written(project, name="t.cc"):
    return project.run("git", "show", f"{BRANCH}:{name}").stdout


def assert_fix_gives_the_first_bytes(project):
    first = project.git("rev-parse", "HEAD^{tree}")
    project.git("merge", "-q", "--ff-only", BRANCH)
    install(project, "2.42.0", broken=False)
    project.unskip("fix")
    assert project.git("diff", first, "unskip/cleanup") == ""


@pytest.mark.slow
def test_each_failure_gets_the_smallest_workaround_and_gives_it_back(project):
    upgraded(project, EVERY_ROW, hook={"require": ["sdk_version", "issue"]}, policy={"flaky_repeats": 12})
    assert "give --ticket" in project.unskip("quarantine", status=2).stderr
    report = quarantine(project, "--ticket", "AISW-1234")
    assert changes(report) == [
        "Loosen 0.004f in S.Drifts to 0.005f",
        "Loosen 0.01f in S.DriftsFurther to 0.014f",
        "Switch off S.AlsoWrong",
        "Switch off S.ComesAndGoes",
        "Switch off S.Crashes",
        "Switch off S.Wrong",
        "Switch off Sizes/P.OneInstance/1",
    ]
    assert left(report) == {"T.NeedsWarmth": "fails-alone"}
    text = written(project)
    assert "  CheckAt(Error(0.0046), 17, QDQTolerance(0.005f));\n" in text and "QDQTolerance(0.02f)" in text
    assert "// Checks the shape.\n// unskip: fails with QNN SDK 2.41.0 on a; see AISW-1234:\n// \"" in text
    assert re.search(r'actual: 0.00\d+ vs 0.004"\nTEST\(S, DISABLED_Wrong\) {', text)
    assert re.search(r'on a; in \d+ of \d+ runs; see .*\n.*\nTEST\(S, DISABLED_ComesAndGoes\)', text)
    message = project.git("log", "-1", "--format=%B", BRANCH)
    groups = [group for group in message.split("\nFailure: ") if "- Switch off S.Wrong: " in group]
    assert "S.AlsoWrong" in groups[0] and "S.Crashes" not in groups[0]

    wrong = next(finding for finding in report["findings"] if finding["name"] == "S.DISABLED_Wrong")
    assert "failed        S.Wrong by itself" in project.unskip("explain", wrong["id"]).stdout
    assert "+TEST(S, Wrong) {" in project.unskip("restore", "--dry-run", wrong["id"]).stdout

    project.git("checkout", "-q", BRANCH)
    project.unskip("scan", "--since", "main")
    scanned = project.findings("scan")
    assert {it["id"] for it in scanned if it["quarantined"]} == {it["id"] for it in report["findings"]}
    assert {it["sdk_version"] for it in scanned if it["quarantined"]} == {"2.41.0"}
    project.git("checkout", "-q", "main")
    assert_fix_gives_the_first_bytes(project)


def two_builds(project, **guard):
    command = project.config["builds"][0]["command"]
    project.reconfigure(
        builds=[{"name": "a", "command": command}, {"name": "b", "command": command.replace("g++", "g++ -DBOARD")}],
        targets=[sdk_target(project, "a", build="a"), sdk_target(project, "b", build="b", **guard)],
    )


ON_ONE = SDK + """
    TEST(S, Wrong) {
      Check(On("b") ? Error(1) : 0);
    }
    TEST(S, Drifts) {
      Check(On("b") ? Error(0.005) : 0);
    }
"""


@pytest.mark.slow
def test_a_failure_on_one_target_is_worked_around_there_alone(project):
    upgraded(project, ON_ONE)
    two_builds(project, guard="defined(BOARD)")
    assert len(quarantine(project)["findings"]) == 2
    text = written(project)
    assert "TEST(S, DISABLED_Wrong) {\n#else\nTEST(S, Wrong) {\n#endif\n" in text
    assert 'QDQTolerance(0.006f));\n#else\n  Check(On("b") ? Error(0.005) : 0);\n#endif\n' in text
    assert_fix_gives_the_first_bytes(project)


@pytest.mark.slow
def test_targets_that_code_cannot_tell_apart_keep_their_passing_test(project):
    upgraded(project, ON_ONE.replace("Error(0.005)", "0"), targets=[sdk_target(project, name) for name in "ab"])
    report = quarantine(project, status=1)
    assert not report["findings"] and "`skip_with`" in report["failing"][0]["help"]

    skip = 'if (On("b")) GTEST_SKIP() << "{reason}"'
    project.reconfigure(targets=[sdk_target(project), sdk_target(project, "b", skip_with=skip)])
    assert changes(quarantine(project)) == ["Switch off S.Wrong"]
    assert '  if (On("b")) GTEST_SKIP() << "fails with QNN SDK 2.41.0";\n' in written(project)


@pytest.mark.slow
def test_a_pair_and_the_teams_own_regression_are_left(project):
    releases = [{"version": "2.40.0", "run_env": ["BROKEN=/no/such/file"]},
                {"version": "2.41.0", "run_env": ["NEWEST=1"]}]
    upgraded(project, SDK + """
        static bool spoiled;
        TEST(S, Spoils) { spoiled = Upgraded(); Check(0); }
        TEST(S, Suffers) { Check(spoiled); }
        TEST(S, Regressed) { FAIL() << "ours"; }
        TEST(S, Wrong) { ASSERT_FALSE(Upgraded()); }
        """, sdk={"releases": releases})
    report = quarantine(project)
    assert changes(report) == ["Switch off S.Wrong"] and "fails since QNN SDK 2.41.0 on a:" in written(project)
    assert left(report) == {"S.Suffers": "fails-after-another", "S.Regressed": "fails"}
    assert report["failing"][0]["after"] == "S.Spoils" and "release 2.40.0 too" in report["failing"][1]["reason"]

    diff = project.unskip("quarantine", "--test", "S.Regressed", "--dry-run").stdout
    assert "TEST(S, DISABLED_Regressed)" in diff and diff.count("fails with QNN") == 1


def test_it_refuses_when_most_tests_of_a_backend_fail(project):
    broken = "".join(f"TEST(GpuBackendTests, N{number}) {{ Check(Error(1)); }}\n" for number in range(5))
    upgraded(project, SDK + broken)
    assert "5 of the 5 tests of GpuBackendTests on a fail" in project.unskip("quarantine", status=1).stderr
    assert not project.git("branch", "--list", BRANCH)


def test_a_failure_for_want_of_a_file_is_taken_for_the_set_ups(project):
    project.models("old", mended=["a", "b", "c"])
    project.mend("reads", script="echo 'cannot open file ../data/x.bin'; exit 1")
    project.reconfigure(suites=[{**project.config["suites"][0], "cases": ["a", "b", "c", "reads", "wrong"]}])
    report = quarantine(project, status=1)
    assert changes(report) == ["List wrong"] and "lack a file" in report["failing"][0]["reason"]
    assert changes(quarantine(project, "--test", "reads")) == ["List reads", "List wrong"]


def test_a_model_is_listed_and_unlisted(project):
    project.models("old", mended=["fine", "good", "sound"])
    project.reconfigure(suites=[{**project.config["suites"][0], "cases": ["old", "new", "fine", "good", "sound"]}])
    first = project.read("models.cc")
    assert changes(quarantine(project)) == ["List new"]
    assert written(project, "models.cc") == first.replace('"differs"});\n', '''"differs"});
  // unskip: fails on a:
  // "result differs"
  broken_tests.insert({"new", "known failure"});
''')
    project.git("merge", "-q", "--ff-only", BRANCH)
    assert "Nothing to do: no enabled test fails." in project.unskip("quarantine").stdout
    project.mend("new")
    project.unskip("fix")
    assert project.cleaned("models.cc") == first


@pytest.mark.slow
def test_it_works_through_export_and_import(project):
    cloud = Cloud(project)
    target = cloud.target(env=[f"BROKEN={project.outside}/broken"], identify="echo QNN SDK 2.41.0")
    del target["submit"]
    upgraded(project, SDK + "TEST(S, Drifts) { Check(Error(0.005)); }\nTEST(S, Wrong) { Check(Error(1)); }\n",
             targets=[target])
    jobs = project.outside / "jobs"
    project.unskip("quarantine", "--export", jobs, "--ticket", "#12")
    while cloud.run_exported(jobs):
        assert not project.git("branch", "--list", BRANCH)
        project.unskip("import", jobs)
    text = written(project)
    assert "QDQTolerance(0.006f)" in text and "DISABLED_Wrong" in text and text.count("see #12:") == 2


@pytest.mark.slow
def test_a_disabled_test_gets_a_tolerance_instead(project):
    project.share_objects()
    project.gtest("""
        // Inaccurate since QNN SDK 2.30.
        TEST(S, DISABLED_Near) {
          Check(0.005);
        }
        TEST(S, DISABLED_Far) { Check(0.05); }
        TEST(S, DISABLED_Stale) { Check(0); }
        """)
    found = project.by_name("verify")
    assert found["S.Near"]["notes"] == ["it passes with a tolerance of 0.006f in place of 0.004f"]
    assert found["S.Near"]["verdict"] == "needed" and not found["S.Far"]["notes"]
    assert project.verdicts("fix", "--narrow") == {"S.Near": "stale", "S.Far": "needed", "S.Stale": "stale"}
    text = project.cleaned("t.cc")
    assert "TEST(S, Near) {\n  // unskip: fails on a; needs 0.005" in text and "Inaccurate" not in text
    assert "Check(0.005, QDQTolerance(0.006f));" in text and "TEST(S, DISABLED_Far) { Check(0.05); }" in text
    assert "TEST(S, Stale)" in text


def test_a_note_tells_equal_tolerances_of_one_statement_apart(project):
    upgraded(project, SDK + """
    static void Both(QDQTolerance a, double error, QDQTolerance b) { Check(0.0139, a), Check(error, b); }
    TEST(S, Two) {
      Both(QDQTolerance(0.014f), Error(0.013, 0.0099), QDQTolerance(0.01f));
    }
    """)
    assert changes(quarantine(project)) == ["Loosen 0.01f in S.Two to 0.014f"]
    assert "raised from 0.01f to 0.014f (occurrence 2)" in written(project).replace("\n  //", "")
    assert_fix_gives_the_first_bytes(project)


def test_a_long_failure_is_quoted_with_its_end(project):
    upgraded(project, SDK + """
    TEST(S, Wordy) { if (Upgraded()) FAIL() << "Finalize " << std::string(120, 'x') << " error code 6000"; Check(0); }
    """)
    quarantine(project)
    quoted = re.search(r'// "(.*)"', written(project))[1]
    assert re.fullmatch(r".*Finalize x+\.\.\.x+ error code 6000", quoted) and len(quoted) == 108
