import json
import shutil
import sqlite3
from contextlib import closing

from project import ROOT, wait_for


def counted(project, *names, script=""):
    log = project.outside / "runs"
    project.mend(*names, script=f'echo "$1" >>{log}\n{script}')
    return lambda: len(log.read_text().split()) if log.exists() else 0


def test_a_killed_sweep_resumes(project):
    project.models("a", policy={"repeats": 10})
    runs = counted(project, "a", script=f'[ "$(wc -l <{project.outside}/runs)" -ne 7 ] || sleep 600')
    sweep = project.start("verify")
    wait_for(lambda: runs() == 7)
    sweep.kill()
    sweep.communicate()
    assert project.findings("verify")[0]["evidence"][0]["passes"] == 10
    assert runs() == 11


def test_evidence_is_reused_only_when_nothing_differs(project):
    project.models("a")
    runs = counted(project, "a")

    def new_runs(*flags, sdk="1"):
        before = runs()
        assert project.verdicts("verify", *flags, env={"VERSION": sdk}) == {"a": "stale"}
        return runs() - before

    assert [new_runs(), new_runs()] == [3, 3], "without an identity, the SDK may have changed unseen"
    project.reconfigure(targets=[{**project.config["targets"][0], "identify": "echo SDK $VERSION"}])
    assert [new_runs(), new_runs(), new_runs(sdk="2"), new_runs("--fresh"), new_runs()] == [3, 0, 3, 3, 0]
    project.write("data", "x")
    project.commit()
    assert new_runs() == 3
    for change in (
        lambda c: c["targets"][0]["env"].append("X=1"),
        lambda c: c["builds"][0].update(command=c["builds"][0]["command"] + " "),
    ):
        change(project.config)
        project.write(".unskip.yaml", json.dumps(project.config))
        assert [new_runs(), new_runs()] == [3, 0]


def test_once_flaky_stays_on_flaky_repeats(project):
    project.models("a")
    counted(project, "a", script=f'[ "$(wc -l <{project.outside}/runs)" -ne 2 ] || exit 1')
    assert project.verdicts("verify") == {"a": "flaky"}
    assert [project.findings("verify")[0]["evidence"][0]["passes"] for _ in range(2)] == [8, 8]


def test_explain(project):
    project.gtest(
        "TEST(S, A) { Check(0.0095, QDQTolerance(0.01f)); }\nTEST(S, DISABLED_B) { Check(0); }\n",
        policy={"repeats": 10},
    )
    found = project.by_name("verify")
    text = project.unskip("explain", found["S.A"]["id"][:7]).stdout
    assert "needed: S.A" in text and "headroom 5.0%" in text and "failed        S.A at 0.004\n" in text
    assert "[  FAILED  ] S.A" in text
    assert "[  FAILED  ] S.A" in project.run("sh", "-c", text.splitlines()[-1], status=1).stdout
    assert "below 26% at 95%" in project.unskip("explain", found["S.B"]["id"]).stdout
    assert project.findings("explain", found["S.B"]["id"])[0]["runs"][0]["count"] == 10
    assert "no finding" in project.unskip("explain", "zz", status=2).stderr


def test_a_ledger_that_release_8bee4fe_wrote_opens_whole(project):
    project.models("mended", "broken", "uneven", mended=["mended", "uneven"])
    (project.path / ".git/unskip").mkdir()
    shutil.copy(ROOT / "tests/cli/cleanup/ledger-8bee4fe.sqlite", project.path / ".git/unskip/ledger.sqlite")
    ids = {finding["name"]: finding["id"] for finding in project.findings("scan")}

    def stored(name):
        [finding] = project.findings("explain", ids[name])
        return finding["verdict"], [(run["outcome"], run["count"]) for run in finding["runs"] if run["sweep"] == 1]

    assert stored("mended") == ("stale", [("passed", 3), ("passed", 1)])
    assert stored("broken") == ("needed", [("failed", 1)])
    assert stored("uneven") == ("flaky", [("passed", 1), ("failed", 1)])
    assert "| result differs" in project.unskip("explain", ids["broken"]).stdout

    # What was flaky then is a suspect now, and the old runs stay.
    assert [finding["evidence"][0]["passes"] for finding in project.findings("verify")] == [3, 0, 8]
    assert stored("uneven") == ("stale", [("passed", 1), ("failed", 1)])


# The ledger of release 7020607 is from a `bisect` and a `verify` of exactly this tree. In that sweep,
# UNEVEN named a file.
SWEPT_BY_7020607 = {
    "models.cc": """
        #include <cstdio>
        #include <cstdlib>
        #include <set>
        #include <string>
        int main(int, char** argv) {
          std::set<std::string> broken_tests;
          broken_tests.insert({"mended"});
          broken_tests.insert({"broken"});
          broken_tests.insert({"uneven"});
          const std::string name = argv[1];
          if (broken_tests.count(name)) return 0;
          if (name == "uneven" && getenv("UNEVEN") && !fopen(getenv("UNEVEN"), "wx")) return puts("now and then"), 1;
          if (name == "broken" || (name == "mended" && getenv("OLD"))) return puts("result differs"), 1;
          puts("ran 1 case");
        }
        """,
    ".unskip.yaml": """
        policy: {repeats: 3, flaky_repeats: 8, flaky_seconds: 0}
        sdk: {releases: [{version: "1.0", env: [OLD=1]}, {version: "1.1", env: [NEW=1]}]}
        builds: [{name: host, command: 'g++ models.cc -o "$UNSKIP_BUILD_DIR/run"'}]
        targets: [{name: a}]
        suites: [{name: models, runner: command, command: [run, "{name}"], ran: ran 1 case}]
        """,
}


def rows_of(path):
    with closing(sqlite3.connect(path)) as database:
        tables = [name for name, in database.execute("SELECT name FROM sqlite_master WHERE type = 'table'")]
        return {table: database.execute(f"SELECT * FROM {table} ORDER BY rowid").fetchall() for table in tables}


def test_a_ledger_that_release_7020607_wrote_opens_whole(project):
    for name, text in SWEPT_BY_7020607.items():
        project.write(name, text)
    project.commit()
    ledger = project.write(".git/unskip/ledger.sqlite", (ROOT / "tests/cli/cleanup/ledger-7020607.sqlite").read_bytes())
    before = rows_of(ledger)
    assert len(before) == 6 and all(before.values())

    ids = {name: finding["id"] for name, finding in project.by_name("scan").items()}
    assert [project.findings("explain", ids[name])[0]["verdict"] for name in ids] == ["stale", "needed", "flaky"]
    assert "| result differs" in project.unskip("explain", ids["broken"]).stdout
    assert rows_of(ledger) == {**before, "runs": [(*row, None, 1, None) for row in before["runs"]],
                               "launches": [(*row, None) for row in before["launches"]], "needs": [], "snapshots": []}

    # Its failure on record still counts for this tree, and so does the answer of `bisect`.
    found = project.by_name("verify")
    assert (found["mended"]["verdict"], found["mended"]["mended_in"]) == ("stale", "1.1")
    assert found["uneven"]["verdict"] == "flaky" and "in an earlier sweep" in found["uneven"]["reason"]


def test_a_newer_or_damaged_ledger_is_left_alone(project):
    project.models("a", mended=["a"])
    project.unskip("verify")
    path = project.path / ".git/unskip/ledger.sqlite"
    database = sqlite3.connect(path)
    database.execute("PRAGMA user_version = 99")
    database.close()
    assert "has version 99" in project.unskip("verify", status=2).stderr
    path.write_text("rubbish" * 1000)
    assert "move it away" in project.unskip("verify", status=2).stderr and path.read_text() == "rubbish" * 1000


def test_a_finding_is_named_for_its_own_function_and_has_the_id_that_release_8bee4fe_gave_it(project):
    project.write(
        "t.cc",
        """
        namespace a {
        void First() {}
        void Second() { Run(QDQTolerance(0.01f)); }
        }
        class Case : TestWithParam<std::function<void(int)>> {
          int count;
          void Check() { Run(QDQTolerance(0.02f)); }
        };
        """,
    )
    found = {finding["name"]: finding["id"] for finding in project.findings("scan")}
    assert found == {"Second": "0f82316295f5", "Check": "704c58c5961a"}
