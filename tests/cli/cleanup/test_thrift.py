"""What a sweep is spared by earlier ones, and what it does within `--max-minutes`."""
import re
import sqlite3
from contextlib import closing

import pytest
from cloud import Cloud
from systems import cmake, save, source


@pytest.fixture
def ran(project):
    """Gives the models that have run since the last call."""
    log = project.outside / "ran"

    def take():
        names = "".join(sorted(set(log.read_text().split()))) if log.exists() else ""
        log.write_text("")
        return names

    project.mend("version")
    (project.sdk / "version").write_text("2.31")
    take.script = f'echo "$1" >>{log}'
    return take


def commit(project, name, text="text"):
    project.write(name, text)
    project.commit()


@pytest.mark.parametrize("transport", ["local", "batch"])
def test_a_commit_that_changes_no_input_runs_no_test(project, ran, transport):
    cloud = Cloud(project)
    target = cloud.target() if transport == "batch" else {"name": "a", "env": [f"SDK={project.sdk}"]}
    project.write("names.h", 'const char *kGolden = "golden.txt";\n')
    project.models("a", "b", targets=[{**target, "identify": "cat $SDK/version"}], policy={"repeats": 2})
    project.mend("a", script=ran.script)
    project.mend("b", script=ran.script + "; exit 1")

    def sweep(*flags):
        cloud.behave()
        assert project.verdicts("fix", *flags) == {"a": "stale", "b": "needed"}
        assert project.git("rev-parse", "unskip/cleanup^") == project.git("rev-parse", "HEAD")
        return ran()

    assert sweep() == "ab"
    commit(project, "README.md")
    commit(project, "docs/guide.md")
    assert sweep() == "" and len(cloud.jobs()) == (transport == "batch")
    (project.sdk / "version").write_text("2.32")
    assert sweep() == "ab" and cloud.trips() == (3 if transport == "batch" else 0)
    if transport == "local":
        for name in ("golden.txt", "testdata/case.md"):
            commit(project, name)
            assert sweep() == "ab", name
        assert sweep("--fresh") == "ab"


def test_what_is_needed_is_not_run_again_when_another_program_changes(project, ran):
    noted = "{ (void)!system(\"echo %s >>" + str(project.outside / "ran") + "\"); EXPECT_TRUE(%s); }\n"
    source(project, "one.cc", "TEST(One, DISABLED_N) " + noted % ("n", "false"))
    source(project, "two.cc", "TEST(Two, DISABLED_M) " + noted % ("m", "false"))
    cmake(project, "foreach(name one two)\n  program(${name} ${name}.cc)\n  add_test(NAME ${name} COMMAND ${name})\n"
                   "endforeach()\n")
    save(project, "targets: [{name: here, identify: echo SDK 1}]\n")
    assert project.verdicts("verify") == {"One.N": "needed", "Two.M": "needed"} and ran() == "mn"
    commit(project, "two.cc", project.read("two.cc").replace("false", "true"))
    found = project.by_name("verify")
    assert (found["One.N"]["verdict"], found["Two.M"]["verdict"], ran()) == ("needed", "stale", "m")
    assert "log of a run that failed" in project.unskip("explain", found["One.N"]["id"]).stdout


@pytest.mark.parametrize("transport", ["local", "batch"])
def test_a_budget_commits_what_it_has_proven_and_the_next_sweep_goes_on(project, ran, transport):
    target = Cloud(project).target() if transport == "batch" else {"name": "a", "env": [f"SDK={project.sdk}"]}
    project.models(*"abcdef", targets=[target], policy={"repeats": 2})
    project.mend(*"abcdef", script=ran.script + "; sleep 0.25")
    left = [6]
    while left[-1]:
        done = project.unskip("fix", "--max-minutes=0.05")
        left.append(project.cleaned("models.cc").count('"differs"')
                    if project.git("branch", "--list", "unskip/cleanup") else 6)
        assert left[-1] <= left[-2] and len(left) < 30
        assert ("left for the next sweep" in done.stderr) == (left[-1] > 0)
    assert set(left) - {0, 6}
    assert "not a number above 0" in project.unskip("fix", "--max-minutes=0", status=2).stderr


def test_a_budget_stops_a_test_that_takes_longer_than_was_guessed(project, ran):
    project.models("a", "b", policy={"repeats": 100})
    project.mend("a", "b", script=ran.script + "; sleep 0.1")
    for name in "ab":
        assert project.verdicts("fix", "--max-minutes=0.005") == {"a": "unproven", "b": "unproven"}
        assert len((project.outside / "ran").read_text().split()) < 5 and ran() == name


def test_the_plan_has_minutes_and_jobs_and_the_ledger_drops_old_logs(project):
    project.models(*"abcd", targets=[Cloud(project).target(max_minutes=0.25)], policy={"repeats": 2})
    assert re.search(r"a: \S+ minutes, guessed .*; 4 jobs, and 1", project.unskip("verify", "--plan").stdout)
    for words in ("first words", "second words"):
        project.mend(*"abcd", script=f"echo {words}")
        found = project.findings("verify")
    assert re.search(r"a: \S+ minutes by the times on record, .*; 1 job,", project.unskip("verify", "--plan").stdout)
    assert "second words" in project.unskip("explain", found[0]["id"]).stdout
    with closing(sqlite3.connect(project.path / ".git/unskip/ledger.sqlite")) as ledger:
        assert "first words" not in "".join(ledger.iterdump())


def test_an_exported_build_has_a_budget_and_is_spared_too(project, ran):
    cloud = Cloud(project)
    project.models(*"abc", targets=[cloud.target(identify="cat $SDK/version")], policy={"repeats": 1})
    project.mend(*"abc", script=ran.script)
    project.reconfigure(builds=[{**project.config["builds"][0], "export": True}])
    project.clone("cloud/the checkout")
    found = cloud.sweep_exported("--max-minutes=0.2")
    assert [finding["verdict"] for finding in found] == ["stale"] * 3 and cloud.trips() == 3 and ran() == "abc"
    cloud.behave()
    assert cloud.sweep_exported() == found and cloud.trips() == 1 and ran() == ""


def test_runs_are_not_reused_with_another_compiler(project, ran):
    noted = '(void)!system("echo n >>%s");' % (project.outside / "ran")
    source(project, "one.cc", "TEST(One, DISABLED_N) { %s EXPECT_TRUE(false); }\n" % noted)
    cmake(project, "program(one one.cc)\nadd_test(NAME one COMMAND one)\n")
    save(project, "targets: [{name: here, identify: echo SDK 1}]\n")
    assert project.verdicts("verify") == {"One.N": "needed"} and ran() == "n"
    commit(project, "README.md")
    assert project.verdicts("verify") == {"One.N": "needed"} and ran() == ""
    commit(project, "NEWS.md")
    assert project.verdicts("verify", env={"CXX": "clang++"}) == {"One.N": "needed"} and ran() == "n"


def test_a_build_command_does_not_hide_another_compiler(project, ran):
    noted = '(void)!system("echo n >>%s");' % (project.outside / "ran")
    project.gtest("TEST(One, DISABLED_N) { %s EXPECT_TRUE(false); }" % noted,
                  targets=[{"name": "here", "identify": "echo SDK 1"}])
    assert project.verdicts("verify") == {"One.N": "needed"} and ran() == "n"
    commit(project, "README.md")
    assert project.verdicts("verify") == {"One.N": "needed"} and ran() == ""
    commit(project, "NEWS.md")
    project.program("g++", 'exec clang++ "$@"')
    assert project.verdicts("verify") == {"One.N": "needed"} and ran() == "n"
