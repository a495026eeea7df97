"""What the bot makes of a review, and what a reviewer can do in a clone of their own."""
import json

import pytest
from bot_checks import PIN, Bot

ON_GITHUB = pytest.mark.parametrize("forge", ["github"], indirect=True)


@pytest.fixture
def bot(project, forge):
    project.write("sdk.txt", "2.31")
    project.models(*"abc", mended="abc", bot=forge.settings, sdk=PIN, policy={"repeats": 1})
    bot = Bot(project, forge)
    bot.ids = {name: finding["id"] for name, finding in project.by_name("scan").items()}
    bot.publish()
    return bot


def holds(clone, *words):
    return {name: finding.get("reason") or finding["hold"] for name, finding in clone.by_name(*words).items()}


@ON_GITHUB
def test_boxes_and_comments_take_changes_out_and_put_them_back(project, forge, bot):
    bot.run()
    bot.tick("a", False)
    forge.comment(1, f"Thanks.\r\n`unskip: keep {bot.ids['b'][:5]}` slow on @v81 -- see #7\r\nunskip: keep 0000")
    forge.comment(1, f"unskip: keep {bot.ids['c']}", "guest")
    forge.comment(1, f"> unskip: keep {bot.ids['c']}")
    assert "guest may not push" in bot.run().stderr
    body = bot.latest()["body"]
    assert bot.listed() == "ab" and bot.boxes() == {"c": True, "a": False, "b": False}
    assert "`slow on @ v81 -- see # 7`" in body and "one id of this page: `unskip: keep 0000`" in body
    assert "Nothing changed" in bot.run().stdout
    assert "slow on @v81" in holds(bot.clone, "scan")["b"] and holds(bot.clone, "scan")["c"] is None

    bot.tick("b", True)
    bot.run()
    assert bot.listed() == "a"
    forge.comment(1, "unskip: retry")
    bot.run()
    assert bot.listed() == ""

    for name in "abc":
        bot.tick(name, False)
    assert "Closed" in bot.run().stdout and "Nothing to do" in bot.run().stdout


@ON_GITHUB
def test_a_rejection_outlasts_a_squash_and_lapses_with_the_sdk(project, forge, bot):
    bot.run()
    bot.tick("a", False)
    bot.run()

    # A squash that keeps the messages tells any clone.
    clone = project.clone("squashed", source=forge.url)
    clone.git("merge", "-q", "--squash", "origin/unskip/cleanup")
    clone.git("commit", "-q", "--no-edit")
    assert "declined in review" in holds(clone, "scan")["a"] and clone.verdicts("verify") == {"a": "held"}
    assert "commit a line `// unskip: retry`" in clone.unskip("scan", "--format", "html").stdout
    clone.write("models.cc", clone.read("models.cc").replace('"differs"});', '"differs"});  // unskip: retry'))
    assert holds(clone, "scan") == {"a": None}

    forge.merge(1)
    assert "Nothing to do" in bot.run().stdout
    bot.pin("2.31.1")
    assert "Opened" in bot.run().stdout and bot.listed() == ""


@pytest.mark.parametrize("forge", ["gitlab"], indirect=True)
def test_the_holds_of_a_closed_pull_request_lapse(project, forge, bot):
    bot.run()
    forge.close(1)
    forge.comment(1, f"unskip: retry {bot.ids['b']}")
    forge.comment(1, "unskip: retry", "guest")
    bot.run()
    assert bot.listed() == "ac" and "once an SDK after 2.31 is pinned" in bot.latest()["body"]
    bot.pin("2.32")
    bot.run()
    assert bot.listed() == "" and len(forge.pulls()) == 2


@ON_GITHUB
def test_the_commands_of_the_body_work_in_a_new_clone(project, forge, bot):
    bot.run()
    reviewer = project.clone("reviewer", "--depth=1", source=forge.url)
    explained = reviewer.unskip("explain", bot.ids["a"][:6]).stdout
    assert "stale: a" in explained and "[x] repeated" in explained and "1 x passed" in explained
    assert "git push origin unskip/cleanup" in reviewer.unskip("restore", bot.ids["a"]).stdout
    reviewer.git("push", "-q", "origin", "unskip/cleanup")
    assert "Updated" in bot.run().stdout and bot.boxes() == {"b": True, "c": True, "a": False}

    # This one is merged before the bot has seen it.
    reviewer.git("fetch", "-q", "origin", "+unskip/cleanup:unskip/cleanup")
    reviewer.unskip("restore", bot.ids["b"])
    reviewer.git("push", "-q", "origin", "unskip/cleanup")
    reviewer.git("merge", "-q", "--squash", "unskip/cleanup")
    reviewer.git("commit", "-q", "--no-edit")
    assert "`unskip restore` took it out" in holds(reviewer, "scan")["b"]
    forge.merge(1)
    project.git("push", "-q", "origin", ":unskip/cleanup")
    assert "Nothing to do" in bot.run().stdout and bot.listed("main") == "ab"

    later = project.clone("later", source=forge.url)
    later.unskip("restore", bot.ids["c"])
    assert later.git("diff", "main^", f"unskip/restore-{bot.ids['c']}") == ""


@ON_GITHUB
def test_a_box_that_is_unticked_during_a_sweep_is_heard(project, forge, bot):
    bot.run()
    answer = forge.answer

    def answer_after_a_review(*request):
        if (project.outside / "swept").exists():
            bot.tick("a", False)
        return answer(*request)

    forge.answer = answer_after_a_review
    project.mend("b", script=f"touch {project.outside}/swept")
    assert "meanwhile" in bot.run().stderr and bot.listed() == "a"


@pytest.mark.parametrize("forge", ["gitlab"], indirect=True)
def test_the_body_tells_where_a_workaround_came_from_and_owners_are_asked(project, forge):
    project.write("CODEOWNERS", "*.cc @owner @team/npu someone@example.org\n")
    project.models("z", bot={**forge.settings, "reviewers": ["lead"]}, policy={"repeats": 1})
    entry = '  // Fails on QNN 2.17, see AISW-12.\n  broken_tests.insert({"a", "wrong sum"});\n'
    project.write("models.cc", project.read("models.cc").replace("  for (int i", entry + "  for (int i"))
    commit = project.commit("Take QNN 2.17, fixes #31, closes AISW-12")
    project.mend("a")
    Bot(project, forge).publish()
    project.unskip("bot", "models.cc", env={"UNSKIP_TOKEN": forge.token})
    [pull] = forge.pulls()
    assert f"in `{commit[:10]}` by `Tester`: `Take QNN 2.17, fixes # 31, closes\xa0AISW-12`" in pull["body"]
    assert "Fails on QNN 2.17, see AISW-12.`" in pull["body"] and "Its reason: `wrong sum`" in pull["body"]
    assert "stay open: `AISW-12`, `# 31`" in pull["body"]
    assert pull["reviewers"] == [42, 9]


@ON_GITHUB
def test_the_branch_is_pushed_again_only_if_it_no_longer_merges(project, forge, bot):
    bot.run()
    tip = bot.tip()
    for change in ("// one\n", "// two\n"):
        project.write("models.cc", change + project.read("models.cc"))
        project.commit()
    bot.publish()
    assert "Nothing changed" in bot.run().stdout and bot.tip() == tip
    project.write("models.cc", project.read("models.cc").replace('"b", "differs"', '"b",  "differs"'))
    project.commit()
    bot.publish()
    assert "Pushed" in bot.run().stdout and bot.tip() != tip


@ON_GITHUB
def test_an_edit_of_a_workflow_that_the_forge_refuses_is_announced(project, forge):
    project.write(".github/workflows/ci.yml", "jobs:\n  t:\n    steps:\n"
                  "      - run: ./unit --gtest_also_run_disabled_tests --gtest_filter=S.DISABLED_A\n")
    project.gtest("TEST(S, DISABLED_A) { Check(0); }\n", bot=forge.settings, policy={"repeats": 1})
    bot = Bot(project, forge)
    bot.publish()
    hook = forge.bare / "hooks/update"
    hook.write_text('#!/bin/sh\ngit diff --quiet main "$3" -- .github/workflows || [ "$1" = refs/unskip/evidence ] ||\n'
                    "! echo 'refusing to allow a GitHub App to create or update workflow `ci.yml`'\n")
    hook.chmod(0o755)
    assert "may not change workflows" in bot.run().stderr
    assert project.git("-C", forge.bare, "diff", "--name-only", "main", "unskip/cleanup") == "t.cc"
    assert "    +      - run: ./unit --gtest_also_run_disabled_tests --gtest_filter=S.A\n" in bot.latest()["body"]


@ON_GITHUB
def test_in_stretches_the_base_may_move_and_a_review_begins_anew(project, forge, bot):
    project.reconfigure(targets=[{**project.config["targets"][0], "transport": "batch"}])
    bot.publish()
    jobs, state = project.outside / "jobs", "--state=../state"

    def trip():
        for bundle in json.loads((jobs / "bundles.json").read_text()):
            project.run("sh", jobs / bundle["name"] / "run.sh", jobs / bundle["name"] / "results")
        return bot.stretch("import", jobs, state)

    bot.run("--export", jobs, state)
    project.commit("the base moves")
    bot.publish()
    assert "Opened" not in trip().stdout and "Opened" in trip().stdout
    bot.run("--export", jobs, state, "--fresh")
    bot.tick("a", False)
    assert "begins anew" in trip().stderr
    trip()
    assert "Updated" in trip().stdout and bot.listed() == "a" and len(forge.pulls()) == 1
