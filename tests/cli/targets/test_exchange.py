"""What `export` and `import` remember, what they delete, and what may travel in a bundle."""
import json
import shutil
import signal

import pytest
from cloud import Cloud
from project import wait_for


@pytest.fixture
def jobs(project):
    return project.outside / "jobs"


def batch(project, **more):
    return {"name": "a", "transport": "batch", "env": [f"SDK={project.sdk}"], **more}


def listed(jobs):
    return [jobs / bundle["name"] for bundle in json.loads((jobs / "bundles.json").read_text())]


def run_in_place(project, jobs, **options):
    bundles = listed(jobs)
    for bundle in bundles:
        if (bundle / "build.sh").exists():
            project.run("sh", bundle / "build.sh", project.path, **options)
        project.run("sh", bundle / "run.sh", bundle / "results", **options)
    return bundles


def finish(project, jobs, *flags, **options):
    while run_in_place(project, jobs, **options):
        done = project.unskip("import", jobs, *flags, **options)
    return done


def files_with(text, *directories):
    paths = (path for directory in directories for path in directory.rglob("*") if path.is_file())
    return [path for path in paths if text.encode() in path.read_bytes()]


def test_import_goes_on_with_all_that_export_was_given(project, jobs):
    project.models("a", mended=["a"], targets=[batch(project)], policy={"repeats": 1})
    project.git("mv", ".unskip.yaml", "lab.yaml")
    project.write("docs/index.md", "")
    project.commit()
    project.unskip("export", "--config=../lab.yaml", "--branch=sdk-2", "--narrow", jobs, "../models.cc",
                   cwd=project.path / "docs")
    run_in_place(project, jobs)
    assert "--preset: the sweep was begun with none" in project.unskip("import", jobs, "--preset=x", status=2).stderr
    project.unskip("import", jobs)
    finish(project, jobs)
    assert project.git("branch", "--format=%(refname:short)").split() == ["main", "sdk-2"]


def test_only_the_sweeps_own_bundles_are_deleted(project, jobs):
    project.models("a", mended=["a"], targets=[batch(project)], policy={"repeats": 1})
    project.unskip("export", jobs, "--state=../first", "--branch=first")
    [first] = run_in_place(project, jobs)
    shutil.copytree(first, jobs / "my copy")
    project.unskip("export", jobs, "--state=../second", "--branch=second")
    assert listed(jobs) != [first]
    finish(project, jobs, "--state=../second")
    project.unskip("import", jobs, "--state=../first")
    finish(project, jobs, "--state=../first")
    assert project.git("rev-parse", "first^{tree}") == project.git("rev-parse", "second^{tree}")
    assert sorted(path.name for path in jobs.iterdir()) == ["bundles.json", "my copy"]

    # A sweep that is begun anew deletes the bundles of the last, unless they have been run.
    project.unskip("export", jobs)
    project.unskip("export", jobs, "--fresh")
    assert run_in_place(project, jobs) == [first]
    project.unskip("export", jobs, "--fresh")
    assert (first / "results/observations").exists() and listed(jobs) != [first]


def test_an_import_that_was_killed_is_made_good_by_the_next(project, jobs):
    project.models("a", mended=["a"], targets=[batch(project)], policy={"repeats": 1})
    project.unskip("export", jobs)
    run_in_place(project, jobs)
    shutil.copytree(jobs, project.outside / "before")
    project.unskip("import", jobs)

    # As if it had saved the sweep, and nothing else.
    shutil.rmtree(jobs)
    shutil.copytree(project.outside / "before", jobs)
    project.unskip("import", jobs)
    [last] = run_in_place(project, jobs)
    assert last.name == "2-a-1"

    # As if the last one had forgotten the sweep, and deleted nothing.
    (project.path / ".git/unskip/exported.json").unlink()
    project.unskip("import", jobs)
    assert listed(jobs) == [] and not last.exists()


def test_export_stops_on_a_signal_and_its_patch_is_there_once(project, jobs):
    for i in range(60):
        project.write(f"unit/t{i}.cc", f'#include "helper.h"\nTEST(A{i}, DISABLED_B) {{ Helper(); }}\n')
    for name in ("unit/helper.h", "support/helper.cc", "other/u.cc"):
        project.write(name, '#include <gtest/gtest.h>\nvoid Helper() { if (rand()) return; EXPECT_EQ(1, 1); }\n')
    project.write("support/helper.cc", '#include "unit/helper.h"\n' + project.read("other/u.cc"))
    suite = {"name": "unit", "runner": "gtest", "command": ["unit"], "files": ["unit/*"]}
    project.configure("", [suite], [batch(project, max_minutes=0.1)],
                      builds=[{"name": "b", "export": True, "command": "true"}])
    project.unskip("export", jobs)
    [patch] = jobs.rglob("changes.patch")
    assert len(listed(jobs)) == 60 and patch.stat().st_size < 200_000
    assert "+++ b/support/helper.cc" in patch.read_text() and "other/u.cc" not in patch.read_text()

    project.write("unit/many.cc", "".join(f"TEST(M, DISABLED_T{i}) {{}}\n" for i in range(2000)))
    project.commit()
    shutil.rmtree(jobs)
    export = project.start("export", jobs)
    wait_for((jobs / "1-a-1").exists)
    export.send_signal(signal.SIGTERM)
    export.communicate()
    assert export.returncode == 130 and len(list(jobs.iterdir())) < 2000


def test_an_exported_build_is_made_once_a_trip_and_takes_no_private_file(project, jobs):
    project.models(*"abc", mended="ab", targets=[batch(project, max_minutes=0.1)], policy={"repeats": 1})
    project.write(".gitignore", ".env\nmade\nlocal/\n")
    project.write("data/input", "tracked")
    (project.path / "data/link").symlink_to("../local/key")
    build = project.config["builds"][0]
    project.reconfigure(
        builds=[{**build, "export": True, "command": build["command"] + " && echo >data/made"}],
        suites=[{**project.config["suites"][0], "data": ["data"]}],
    )
    for name in ("data/.env", "data/customer/model", "local/key"):
        project.write(name, "private")
    project.unskip("export", jobs)
    for trip in (1, 2):
        bundles = listed(jobs)
        assert "name a checkout" in project.run("sh", bundles[0] / "build.sh", status=2).stderr
        for bundle, checkout in zip(bundles, ([project.path], [project.path], [])):
            project.run("sh", bundle / "build.sh", *checkout)
            project.run("sh", bundle / "run.sh", bundle / "results")
        assert project.builds() == trip and len(bundles) == (3 if trip == 1 else 1)
        for bundle in bundles:
            assert sorted(path.name for path in (bundle / "source/data").iterdir()) == ["input", "made"]
        project.unskip("import", jobs)
    assert listed(jobs) == [] and project.cleaned("models.cc").count('"differs"') == 1


def test_the_value_of_a_variable_is_neither_stored_nor_exported(project, jobs):
    env, key = {"LICENCE": "it's a secret key"}, "secret key"
    target = batch(project, env=[f"SDK={project.sdk}", "KEY={env:LICENCE}"])
    project.models("a", "b", targets=[target, {**target, "name": "live", "transport": "local"}], policy={"repeats": 1})
    project.config["builds"][0]["command"] += ' && echo "$LICENCE"'
    project.reconfigure()
    project.mend("a", script='case $KEY in it*key) ;; *) exit 1 ;; esac')
    project.mend("b", script='echo "refused $KEY"; exit 1')
    assert key not in project.unskip("export", "-v", jobs, env=env).stderr and not files_with(key, jobs)
    assert "set LICENCE" in project.run("sh", listed(jobs)[0] / "run.sh", jobs / "results", status=2).stderr

    found = json.loads(finish(project, jobs, "--format=json", env=env).stdout)["findings"]
    assert [finding["verdict"] for finding in found] == ["stale", "needed"] and key not in json.dumps(found)
    assert not files_with(key, project.path / ".git")
    explained = project.unskip("explain", found[1]["id"]).stdout
    assert "refused {env:LICENCE}" in explained
    assert '"$LICENCE"' in explained.splitlines()[-1]
    rerun = project.run("sh", "-c", "echo " + explained.splitlines()[-1].partition("&&")[2], env=env).stdout
    assert f"KEY={env['LICENCE']} " in rerun


def test_a_submitted_bundle_has_what_its_target_asks_for_and_no_secret_of_a_preset(project):
    cloud = Cloud(project)
    project.write("t.cc", """
        #include <gtest/gtest.h>
        TEST(A, DISABLED_B) { EXPECT_TRUE(getenv("SHARED") && getenv("KEY") && !getenv("PIN") && !getenv("URL")); }
        """)
    project.write("CMakeLists.txt", """
        cmake_minimum_required(VERSION 3.21)
        project(p CXX)
        enable_testing()
        add_executable(unit t.cc)
        target_link_libraries(unit gtest_main gtest pthread)
        add_test(NAME unit COMMAND unit)
        """)
    shared = {"name": "all", "environment": {"SHARED": "everybody", "URL": "https://$penv{LOGIN}@host"}}
    own = {"name": "me", "inherits": "all", "environment": {"PASSWORD": "secret-in-file", "PIN": "12"}}
    project.write("CMakePresets.json", json.dumps({"version": 3, "configurePresets": [shared]}))
    project.write(".gitignore", "CMakeUserPresets.json\n")
    project.write("CMakeUserPresets.json", json.dumps({"version": 3, "configurePresets": [own]}))
    project.write(".unskip.yaml", json.dumps({
        "policy": {"repeats": 1}, "targets": [cloud.target(env=["KEY={env:LICENCE}"])]}))
    project.commit()
    env = {"LOGIN": "secret-in-env", "LICENCE": "for-the-device"}
    flags = ("--preset=me", "--option=-DA=1", "--state=../state")
    assert project.verdicts("verify", *flags, env=env) == {"A.B": "stale"}
    project.unskip("export", "../jobs", *flags, env=env)
    assert "begun with -DA=1" in project.unskip("import", "../jobs", flags[2], "--option=-DA=2", status=2).stderr
    assert not files_with("secret-in", cloud.home, project.outside / "state", project.outside / "jobs")
    assert not [log for log in (project.path / ".git/unskip").glob("*.log") if "secret-in" in log.read_text()]


@pytest.mark.parametrize("linked", [False, True])
def test_a_branch_that_is_being_rebased_is_not_moved(project, linked):
    project.models("a", mended=["a"], policy={"repeats": 1})
    project.unskip("fix")
    project.commit("move on")
    place = project.outside / "review" if linked else project.path
    if linked:
        project.git("worktree", "add", "-q", "--detach", place)
    project.git("rebase", "-i", "unskip/cleanup^", "unskip/cleanup", cwd=place,
                env={"GIT_SEQUENCE_EDITOR": "sed -i s/^pick/edit/"})
    project.git("checkout", "-q", "--detach", "main", cwd=place)
    tip = project.git("rev-parse", "unskip/cleanup")
    assert "is being rebased" in project.unskip("fix", status=2).stderr
    assert project.git("rev-parse", "unskip/cleanup") == tip
    project.git("rebase", "--quit", cwd=place)
    assert "Made 1 commit" in project.unskip("fix").stdout
