"""`sdk.releases`: bisect, and proofs on the oldest supported release."""
import json

import pytest

VERSIONS = [f"2.{minor}" for minor in range(30, 38)]
BUILD = '[ -e "$SDK" ] && g++ -Wall -Werror -DMINOR="$MINOR" models.cc -o "$UNSKIP_BUILD_DIR/run"'


def install(project, passing, missing=(), guards=False, **sdk):
    """A directory for each release, with the models that pass on it. The newest is also the usual one."""
    releases = []
    for index, version in enumerate(VERSIONS):
        directory = project.outside / version
        releases.append({"version": version, "env": [f"SDK={directory}", f"MINOR={30 + index}"],
                         **({"guard": f"MINOR <= {30 + index}"} if guards else {})})
        if version not in missing:
            directory.mkdir(exist_ok=True)
            for name in (name for name, marks in passing.items() if marks[index] == "+"):
                (directory / name).touch()
    project.env.update(SDK=str(directory), MINOR="37")
    project.reconfigure(builds=[{"name": "host", "command": f"printf x >>'{project.outside}/builds' && {BUILD}"}],
                        targets=[{"name": "a"}], sdk={"releases": releases, **sdk})


def models(project, passing, **more):
    project.models(*passing)
    install(project, passing, **more)


def tried(item):
    return {it["version"]: it["result"] for it in item["releases"] if it["result"] != "untried"}


def test_one_workaround_takes_few_releases_and_its_cleanup_names_the_answer(project):
    models(project, {"one": "---+++++", "two": "+-++++++"})
    identity = project.by_name("scan")["one"]["id"]
    one, = project.findings("bisect", identity[:6])
    assert (one["mended_in"], one["previous"]) == ("2.33", "2.32")
    assert tried(one).items() >= {"2.32": "needed", "2.33": "stale", "2.34": "stale", "2.37": "stale"}.items()
    assert project.builds() == len(tried(one)) <= 3 + 2

    assert [(it["mended_in"], it["notes"]) for it in project.findings("fix")] == [
        ("2.33", ["mended in 2.33"]), (None, [])]
    assert "  note: mended in 2.33" in project.git("log", "-1", "--format=%B", "unskip/cleanup")


def test_vendored_code_is_not_bisected(project):
    project.write("third_party/t.cc", "TEST(Theirs, DISABLED_Off) {}\n")
    models(project, {"ours": "---+++++"})
    found = project.by_name("bisect")
    assert found["ours"]["mended_in"] == "2.33" and "vendored" in found["Theirs.Off"]["summary"]


def test_all_findings_share_each_release_and_the_report_says_which_were_tried(project):
    models(project, {"early": "-+++++++", "late": "-------+", "never": "--------", "always": "++++++++",
                     "back": "---+-+++", "gap": "--++++++"}, missing=["2.32"])
    done = project.unskip("bisect")
    for summary in ["early: mended in 2.31 [", "late: mended in 2.37 [", "never: still needed on 2.37, the newest",
                    "always: not needed even on 2.30, the oldest", "gap: mended after 2.31 and by 2.33 [",
                    "  2.32: unbuildable: the build host+2.32 failed", "  not tried: 2.30, 2.31, 2.32, 2.33, 2.34"]:
        assert summary in done.stdout
    assert "back: mended in 2.33" not in done.stdout
    assert "release 2.32 is skipped" in done.stderr
    assert all(done.stderr.count(f"trying release {version}\n") <= 1 for version in VERSIONS)


def test_a_fault_that_came_back_gives_no_release_to_quote(project):
    models(project, {"back": "---+-+++", "other": "---+++++"})
    identities = [it["id"] for it in reversed(project.findings("scan"))]
    project.write("models.cc", project.read("models.cc").replace('"back"', '"x"').replace('"other"', '"back"')
                  .replace('"x"', '"other"'))
    project.commit()
    back = project.by_name("bisect", *identities)["back"]
    assert back["summary"] == "mended in 2.33, but needed again on 2.34" and back["mended_in"] is None


def test_it_names_the_release_that_broke_a_test(project):
    project.models("listed")
    install(project, {"model": "+++++---"})
    test, = json.loads(project.unskip("bisect", "--test", "model", "--format", "json").stdout)["tests"]
    assert test["broken_in"] == "2.35"
    assert tried(test).items() >= {"2.34": "passes", "2.35": "fails", "2.36": "fails"}.items()
    assert "listed: no answer on 2.37" in project.unskip("bisect", "--test", "listed").stdout


@pytest.mark.slow
def test_a_build_system_is_configured_for_each_release(project):
    project.write("CMakeLists.txt", """
        cmake_minimum_required(VERSION 3.20)
        project(demo CXX)
        enable_testing()
        add_executable(unit t.cc)
        target_compile_definitions(unit PRIVATE MINOR=$ENV{MINOR})
        target_link_libraries(unit gtest gtest_main)
        add_test(NAME unit COMMAND unit)
        """)
    project.write("t.cc", """
        #include <gtest/gtest.h>
        TEST(S, Sound) { EXPECT_GT(MINOR, 0); }
        TEST(S, Breaks) { EXPECT_LT(MINOR, 2); }
        TEST(S, DISABLED_Mended) { EXPECT_GE(MINOR, 2); }
        """)
    releases = [{"version": f"1.{minor}", "env": [f"MINOR={minor}"]} for minor in (1, 2)]
    project.write(".unskip.yaml", json.dumps({"sdk": {"releases": releases}}))
    project.commit()
    assert "S.Breaks: broken in 1.2\n" in project.unskip("bisect", "--test", "S.Breaks").stdout
    assert project.findings("bisect")[0]["mended_in"] == "1.2"


def test_where_no_release_builds_there_is_no_answer(project):
    models(project, {"one": "--------"}, missing=VERSIONS)
    assert "no answer: no release builds" in project.unskip("bisect", status=3).stdout


def test_a_removal_is_proven_on_the_oldest_supported_release_too(project):
    models(project, {"old": "--++++++", "new": "-----+++"}, oldest_supported="2.33")
    found = project.by_name("fix")
    assert [it["target"] for it in found["old"]["evidence"]] == ["a", "a+2.33"]
    assert (found["old"]["verdict"], found["new"]["verdict"]) == ("stale", "needed")
    assert "on a+2.33" in found["new"]["reason"] and "to narrow it by version" in found["new"]["help"]


def test_with_guards_it_is_narrowed_by_version_until_the_old_releases_are_dropped(project):
    models(project, {"new": "------++"}, guards=True, oldest_supported="2.34")
    finding, = project.findings("fix")
    assert (finding["narrow_to"], finding["mended_in"]) == ("MINOR <= 35", "2.36")
    assert "#if MINOR <= 35\n" in project.cleaned("models.cc")
    project.git("merge", "-q", "unskip/cleanup")
    assert [(it["verdict"], it["narrow_to"]) for it in project.findings("fix")] == [("needed", None)]

    install(project, {}, guards=True, oldest_supported="2.36")
    finding, = project.findings("fix")
    assert finding["verdict"] == "unproven" and f"`unskip edit {finding['id']}` removes it" in finding["help"]
    project.unskip("edit", finding["id"])
    assert "static List broken_tests;\n  for (" in project.read("models.cc")


@pytest.mark.parametrize("words, cause", [
    (["beef"], "no workaround has the id 'beef'"),
    (["be"], "at least 4 characters"),
    (["--test", "a", "beef"], "either a test or the ids"),
    (["--test", ""], "expected a name"),
    (["--format", "html"], "text or json"),
])
def test_bad_usage(project, words, cause):
    models(project, {"one": "--------"})
    assert cause in project.unskip("bisect", *words, status=2).stderr


@pytest.mark.parametrize("sdk, cause", [
    ({}, "list them under `sdk.releases`"),
    ({"releases": [{"version": "2", "env": ["A=1"]}, {"version": "1", "env": ["A=2"]}]}, "version: list the releases"),
    ({"releases": [{"version": "1", "env": ["A=1"]}] * 2}, "version: an earlier item is 1 too"),
    ({"releases": [{"version": "../1", "env": ["A=1"]}]}, "version: expected a version"),
    ({"releases": [{"version": "1"}]}, "env: give the variables"),
    ({"releases": [{"version": "1", "env": ["A"]}]}, "env: 'A' is not NAME=value"),
    ({"releases": [{"version": "1", "env": ["A=1"], "guard": "A <"}]}, "guard: expected one preprocessor expression"),
    ({"oldest_supported": "1"}, "`sdk.releases` has no version 1"),
])
def test_mistakes_in_the_releases_name_their_key(project, sdk, cause):
    project.models("one", sdk=sdk)
    assert cause in project.unskip("bisect", status=2).stderr


def select_at_run_time(project, passing, build_env=lambda index: [], **sdk):
    models(project, passing)
    releases = [{"version": version, "env": build_env(index), "run_env": [f"ROOT={project.outside / version}"]}
                for index, version in enumerate(VERSIONS)]
    project.env["ROOT"] = project.env["SDK"]
    project.reconfigure(targets=[{"name": "a", "env": ["SDK={env:ROOT}"]}], sdk={"releases": releases, **sdk})


def test_releases_that_differ_at_run_time_share_one_build(project):
    select_at_run_time(project, {"early": "-+++++++", "late": "------++", "never": "--------"})
    assert [it["mended_in"] for it in project.findings("bisect")] == ["2.31", "2.36", None]
    assert project.builds() == 1


def test_releases_with_the_same_env_share_their_builds(project):
    select_at_run_time(project, {"early": "-+++++++", "late": "------++"}, lambda index: [f"MINOR={index // 4}"])
    assert [it["mended_in"] for it in project.findings("bisect")] == ["2.31", "2.36"]
    assert project.builds() == 2


def test_a_build_that_another_has_overwritten_is_made_again(project):
    select_at_run_time(project, {"early": "-+++++++", "late": "------++"}, lambda index: [f"MINOR={index // 4}"])
    project.config["builds"][0]["command"] += (
        ' && mv "$UNSKIP_BUILD_DIR/run" . && echo $MINOR >>run && ln -s "$PWD/run" "$UNSKIP_BUILD_DIR/run"')
    project.config["builds"][0]["command"] = 'rm -f "$UNSKIP_BUILD_DIR/run"; ' + project.config["builds"][0]["command"]
    project.reconfigure()
    assert [it["mended_in"] for it in project.findings("bisect")] == ["2.31", "2.36"]
    assert project.builds() > 2


def test_the_oldest_supported_release_takes_no_build_of_its_own(project):
    select_at_run_time(project, {"always": "++++++++", "late": "------++"}, oldest_supported="2.30")
    assert project.verdicts("fix") == {"always": "stale", "late": "needed"}
    assert project.builds() == 2
