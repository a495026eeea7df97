"""Targets without a live connection: `transport: batch`, `export` and `import`."""
import json
import shutil
import signal
import xml.etree.ElementTree as ElementTree

import pytest
from cloud import EVERY_KIND, Cloud, assert_every_verdict
from project import Project, alive, wait_for
from remote_checks import AWKWARD

TOOLS = "cat chmod cp date dirname find grep head mkdir printf rm setsid sha1sum sleep sort tail uniq wc".split()


@pytest.fixture
def cloud(project):
    return Cloud(project)


def branches(project):
    return project.git("branch", "--list", "unskip/*")


def verdicts(found):
    return [finding["verdict"] for finding in found]


def phone(project, shell, box):
    programs = project.outside / f"{shell}-bin"
    programs.mkdir()
    (programs / "sh").symlink_to(shutil.which(shell))
    for name in TOOLS:
        (programs / name).symlink_to(shutil.which(box))
    if box == "toybox":
        # As in Android 11, where it forks and exits with 0 at once.
        (programs / "setsid").unlink()
        (programs / "setsid").write_text(f'#!/bin/sh\nexec {shutil.which("setsid")} --fork "$@"\n')
        (programs / "setsid").chmod(0o755)
    return Cloud(project, [programs / "sh"], programs)


@pytest.mark.slow
@pytest.mark.parametrize("shell, box", [("busybox", "busybox"), ("mksh", "toybox")])
def test_a_whole_fix_takes_two_round_trips(project, shell, box):
    cloud = phone(project, shell, box)
    project.gtest(EVERY_KIND, targets=[cloud.target(identify="echo 'SDK 2.35'")], policy={"timeout": 3})
    found = project.findings("fix")
    assert_every_verdict(found)
    assert cloud.jobs() == ["1-a-1", "2-a-1"] and project.builds() == 2
    assert "signal 6" in found[2]["reason"] and "timeout" in found[3]["reason"]
    assert found[0]["evidence"][0]["sdk"] == "SDK 2.35" and "TEST(S, Passes)" in project.cleaned("t.cc")
    assert "--gtest_filter=S.Fails" in project.unskip("explain", found[1]["id"]).stdout


@pytest.mark.slow
def test_targets_that_need_different_values_cost_no_further_trip(project, cloud):
    project.gtest(
        """
        TEST(S, Differs) { Check(On("a") ? 0.01 : On("b") ? 0.001 : 0.03, QDQTolerance(0.1f)); }
        TEST(S, FailsOnOne) { Check(On("b") ? 0.099 : 0.01, QDQTolerance(0.1f)); }
        TEST(Other, LeftOut) { Check(0.001, QDQTolerance(0.1f)); }
        TEST(Other, DISABLED_LeftOutToo) { Check(0); }
        """,
        targets=[cloud.target("a"), cloud.target("b"), {"name": "live", "env": ["TARGET=c"]}],
    )
    project.reconfigure(suites=[{**project.config["suites"][0], "args": ["--gtest_filter=S.*"]}])
    found = project.findings("fix")
    assert verdicts(found) == ["loose", "needed", "stale", "stale"] and found[0]["proposed"] == 0.0316
    assert sorted(cloud.jobs()) == ["1-a-1", "1-b-1", "2-a-1", "2-b-1"]


def test_a_bundle_has_its_data_and_writes_junit(project, cloud):
    name = "it's $(a) <model>"
    project.sdk = project.path / "sdk data"
    project.models(name, "b", targets=[cloud.target(env=["SDK={source}/sdk data", f"AWKWARD={AWKWARD}"])])
    project.mend(name, script=f'printf "%s|" "$1" "$2" "$AWKWARD" >{project.outside}/seen')
    project.reconfigure(suites=[{**project.config["suites"][0], "data": ["sdk*"], "args": [AWKWARD]}])
    directory = project.outside / "jobs"
    project.unskip("export", directory)
    cloud.run_exported(directory)
    assert (project.outside / "seen").read_text() == f"{name}|{AWKWARD}|{AWKWARD}|"
    cases = ElementTree.parse(next(directory.rglob("junit.xml"))).findall(".//testcase")
    assert [case.find("failure") is not None for case in cases] == [False, False, True]
    assert project.verdicts("fix") == {name: "stale", "b": "needed"}
    assert "ok    suite models on a: its bundle came back" in project.unskip("doctor").stdout
    project.reconfigure(suites=[{**project.config["suites"][0], "command": ["gone", "{name}"]}])
    assert "FAIL  suite models on a: there is no program" in project.unskip("doctor", status=3).stdout


@pytest.fixture(scope="module")
def one_model(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("cloud") / "repo")
    cloud = Cloud(project)
    project.models("a", mended=["a"], targets=[cloud.target()], policy={"repeats": 2})
    return project, cloud


@pytest.mark.parametrize(
    "faults, message",
    [
        (["lose"], "are missing: there is no file"),
        (["none", "lose"], "are missing: there is no file"),
        (["truncate"], "are cut: the file ends inside record"),
        (["none", "truncate"], "are cut: the file ends inside record"),
        (["none", "flip"], "are damaged: record"),
        (["drop-record"], "are damaged: record 2"),
        (["repeat-record"], "are damaged: record 3"),
        (["crlf"], "are damaged: the file does not begin with a stamp"),
        (["huge"], "larger than 300 MB"),
        (["none", "earlier"], "earlier ones"),
        (["link"], "is a link"),
        (["linked-directory"], "are missing"),
        (["fifo"], "special file"),
    ],
)
def test_unsound_results_lead_to_no_commit(one_model, faults, message):
    project, cloud = one_model
    cloud.behave(*faults)
    done = project.unskip("fix", "--format", "json", status=3)
    [finding] = json.loads(done.stdout)["findings"]
    assert finding["verdict"] == "unproven" and message in finding["reason"] and message in done.stderr
    assert branches(project) == "" and len(cloud.jobs()) == len(faults) + 1


@pytest.mark.parametrize("faults", [["lose", "none", "earlier", "none"], ["copy"], ["status"]])
def test_a_passing_fault_costs_only_time(one_model, faults):
    project, cloud = one_model
    cloud.behave(*faults)
    [finding] = project.findings("fix", "--dry-run")
    assert finding["verdict"] == "stale" and len(cloud.jobs()) == max(2, len(faults))
    assert finding["evidence"][0]["passes"] == 2


def test_a_job_that_is_cut_off_keeps_what_it_finished(project, cloud):
    project.models(*"abcd", targets=[cloud.target()], policy={"repeats": 2})
    project.mend(*"abd", script=f'echo "$1" >>{project.outside}/ran')
    project.mend("c", script=f"! mkdir {project.outside}/once || {{ touch {cloud.home}/cut; sleep 600; }}")
    done = project.unskip("fix")
    assert "was cut off, with 3 of its 5 jobs done" in done.stderr and cloud.trips() == 3
    assert (project.outside / "ran").read_text().split() == [*"aabbdd", *"abd"]
    assert '"differs"' not in project.cleaned("models.cc")


def test_a_test_that_always_ends_its_job_takes_the_target_down(project, cloud):
    project.models("a", targets=[cloud.target()])
    project.mend("a", script=f"touch {cloud.home}/cut; sleep 600")
    assert "cut off before it had finished anything" in project.unskip("fix", status=3).stderr
    assert branches(project) == ""


def test_work_is_split_to_fit_and_submitted_side_by_side(project, cloud):
    project.models(*"abcdef", mended="abcde", targets=[cloud.target(max_minutes=0.5)], policy={"repeats": 3})
    cloud.behave("wait-for-another", "none")
    assert verdicts(project.findings("fix")) == ["stale"] * 5 + ["needed"]
    assert sorted(cloud.jobs()) == ["1-a-1", "1-a-2", "1-a-3", "2-a-1"]


def test_a_bundle_stops_before_its_time_is_up(project, cloud):
    project.models("a", targets=[cloud.target(max_minutes=0.07)], policy={"repeats": 5})
    project.mend("a", script="sleep 1")
    done = project.unskip("fix")
    assert "stopped at its limit" in done.stderr and '"differs"' not in project.cleaned("models.cc")


def test_results_that_never_come_are_given_up(project, cloud):
    project.models("a", mended=["a"], targets=[cloud.target(start_timeout=1, max_minutes=0.001)])
    cloud.behave("never")
    assert "`submit` was ended after 1.06 s" in project.unskip("fix", status=3).stderr
    assert branches(project) == ""


def test_an_interrupt_ends_the_test_on_the_device(project):
    target = {"name": "a", "transport": "batch", "submit": 'sh "$UNSKIP_BUNDLE/run.sh" "$UNSKIP_RESULTS"'}
    project.models("a", targets=[{**target, "env": [f"SDK={project.sdk}"]}])
    pid = project.outside / "pid"
    project.mend("a", script=f"echo $$ >{pid}.new; mv {pid}.new {pid}; exec sleep 600")
    sweep = project.start("fix")
    wait_for(pid.exists)
    sweep.send_signal(signal.SIGINT)
    sweep.communicate()
    assert sweep.returncode == 130
    wait_for(lambda: not alive(pid.read_text()), 20)


def test_devices_have_to_agree_on_their_sdk(project, cloud):
    project.models("a", mended=["a"], targets=[cloud.target(identify=f"echo SDK 2.$(wc -l <{cloud.home}/jobs)")])
    assert 'both as "SDK 2.1" and as "SDK 2.2"' in project.unskip("fix", status=3).stderr
    assert branches(project) == ""


def test_each_import_can_run_in_a_new_clone(project, cloud):
    project.models("a", "b", mended=["a"], targets=[cloud.target(submit=None)])
    del project.config["targets"][0]["submit"]
    project.reconfigure()
    state = ("--state", project.outside / "state")
    assert "has no `submit`" in project.unskip("fix", *state, status=2).stderr
    clones = [project.clone(name) for name in ("second", "third")]
    found = cloud.sweep_exported(*state, projects=iter(clones))
    assert verdicts(found) == ["stale", "needed"] and project.builds() == 2 and cloud.trips() == 2
    assert '"a"' not in clones[1].cleaned("models.cc") and branches(project) == branches(clones[0]) == ""
    assert sorted(path.name for path in (project.outside / "exported").iterdir()) == ["bundles.json", "results"]
    assert "result differs" in project.unskip("explain", found[1]["id"], *state).stdout
    assert not (project.path / ".git/unskip/ledger.sqlite").exists()
    assert "earlier ones" in project.unskip("import", project.outside / "exported", *state, status=2).stderr


def test_import_waits_for_late_results_and_refuses_others(project, cloud):
    project.models("a", mended=["a"], targets=[cloud.target("a"), cloud.target("b")])
    jobs, late = project.outside / "jobs", project.outside / "late"
    project.unskip("export", jobs)
    (jobs / "notes").write_text("mine")
    cloud.run_exported(jobs)
    (jobs / "results/1-b-1").rename(late)
    project.unskip("export", jobs)
    assert "bundle 1-b-1: its results are missing" in project.unskip("import", jobs, status=3).stderr

    project.commit("the branch moves on")
    assert "the results are for the commit" in project.unskip("import", late, status=2).stderr
    project.git("reset", "-q", "--hard", "HEAD^")
    project.write(".unskip.yaml", project.read(".unskip.yaml").replace('"repeats": 3', '"repeats": 1'))
    assert "another configuration" in project.unskip("import", late, status=2).stderr
    project.git("checkout", ".")

    late.rename(jobs / "late")
    project.unskip("import", jobs)
    refused = project.unskip("import", jobs, status=3).stderr
    assert refused.count("earlier ones") == 2 and branches(project) == ""

    cloud.run_exported(jobs)
    (jobs / "results").rename(jobs / "first")
    project.mend("a", script="echo another run")
    cloud.run_exported(jobs)
    assert "it ran twice" in project.unskip("import", jobs, status=3).stderr
    shutil.rmtree(jobs / "results")
    assert "Made 1 commit" in project.unskip("import", jobs).stdout and (jobs / "notes").read_text() == "mine"


def test_import_keeps_the_flags_of_export(project, cloud):
    project.models("a", targets=[cloud.target("a", guard="defined(SOME_BOARD)"), cloud.target("b")])
    project.config["builds"] = [
        {"name": name, "command": f"{project.config['builds'][0]['command']} {flag}"}
        for name, flag in (("a", "-DSOME_BOARD"), ("b", ""))
    ]
    project.reconfigure(targets=[{**target, "build": target["name"]} for target in project.config["targets"]])
    project.mend("a", script='[ "$TARGET" = b ] || exit 1')
    jobs = project.outside / "jobs"
    project.unskip("export", "--narrow", jobs, "models.cc")
    while cloud.run_exported(jobs):
        project.unskip("import", jobs)
    assert "#if defined(SOME_BOARD)" in project.cleaned("models.cc") and cloud.trips() == 2


def test_a_damaged_export_state_is_refused(project, cloud):
    project.models("a", mended=["a"], targets=[cloud.target()])
    project.unskip("export", "../jobs")
    state = project.path / ".git/unskip/exported.json"
    state.write_text(state.read_text().replace('"a/', '"z/').replace('"trips":1', '"trips":2'))
    assert "is damaged" in project.unskip("import", "../jobs", status=2).stderr
    assert verdicts(cloud.sweep_exported("--fresh")) == ["stale"]


def export_build(project, cloud):
    project.reconfigure(builds=[{**project.config["builds"][0], "export": True}])
    return project.clone("cloud/the checkout")


def test_an_exported_build_is_made_from_its_patch(project, cloud):
    project.models("a", "b", mended=["a"], targets=[cloud.target()])
    checkout = export_build(project, cloud)
    project.unskip("export", "../exported")
    assert project.builds() == 0
    cloud.behave("no-build")
    cloud.run_exported(project.outside / "exported")
    assert "build.sh has to run first" in project.unskip("import", "../exported", status=3).stderr

    cloud.behave()
    assert verdicts(cloud.sweep_exported()) == ["stale", "needed"]
    assert project.builds() == cloud.trips() == 2 and checkout.git("status", "--porcelain") == ""


def test_an_exported_build_that_fails_drops_the_culprit(project, cloud):
    project.models("a", "b", mended="ab", targets=[cloud.target()], policy={"repeats": 1})
    project.config["builds"][0]["command"] += """ && { grep -q '"b"' models.cc || ! echo undefined reference; }"""
    export_build(project, cloud)
    found = project.findings("fix")
    assert verdicts(found) == ["stale", "unproven"] and "does not compile" in found[1]["reason"]

    project.write("models.cc", project.read("models.cc") + "#error the SDK is missing\n")
    project.commit()
    Project(cloud.home / "the checkout", git=False).git("pull", "-q")
    assert "the SDK is missing" in project.unskip("fix", "--branch", "other", status=3).stderr
    assert project.git("branch", "--list", "other") == ""


@pytest.mark.parametrize(
    "target, build, message",
    [
        ({"submit": "true"}, {}, "submit: this goes with `transport: batch`"),
        ({"transport": "batch", "devices": ["x"]}, {}, "devices: with `transport: batch`"),
        ({}, {"export": True}, "its targets need `transport: batch`"),
        ({}, {}, "no target has `transport: batch`"),
    ],
)
def test_settings_that_do_not_go_together(project, target, build, message):
    project.models("a", targets=[{"name": "a", **target}], builds=[{"name": "b", "command": "true", **build}])
    assert message in project.unskip("export", "../jobs", status=2).stderr


def test_bisect_finds_the_release_that_broke_a_test(project):
    releases = [{"version": f"1.{minor}", "run_env": [f"MINOR={minor}"]} for minor in (1, 2)]
    project.gtest('TEST(S, Breaks) { EXPECT_STREQ(getenv("MINOR"), "1"); }\n',
                  targets=[Cloud(project).target()], sdk={"releases": releases})
    assert "S.Breaks: broken in 1.2\n" in project.unskip("bisect", "--test", "S.Breaks").stdout
