import itertools
import json
import shutil
import urllib.error
import urllib.request

import pytest
from bot_checks import PIN, Bot, BotChecks
from cloud import Cloud
from manual import follow
from project import ROOT, wait_for

NUMBERS = itertools.count()


class Gitea:
    settings = {"forge": "gitea"}

    def __init__(self, tokens):
        self.tokens, self.token, name = tokens, tokens["bot"], f"app{next(NUMBERS)}"
        self.call("POST", "/user/repos", name=name, private=True, default_branch="main")
        self.repository = f"/repos/bot/{name}"
        self.url = f"http://127.0.0.1:3000/bot/{name}.git"
        self.push_url = self.url.replace("//", f"//bot:{self.token}@")

    def call(self, method, path, user="bot", **body):
        request = urllib.request.Request(
            "http://127.0.0.1:3000/api/v1" + path,
            json.dumps(body).encode(),
            method=method,
            headers={"Authorization": f"token {self.tokens[user]}", "Content-Type": "application/json"},
        )
        with urllib.request.urlopen(request) as reply:
            data = reply.read()
            return json.loads(data or "null") if "json" in reply.headers.get("Content-Type", "") else data.decode()

    def pulls(self):
        try:
            pulls = self.call("GET", f"{self.repository}/pulls?state=all")
        except urllib.error.HTTPError as error:  # for a moment after the first push, the repository counts as empty
            assert error.code == 404
            return []
        return [{key: pull[key] for key in ("number", "state", "title", "body")} for pull in pulls]

    def comments(self, number):
        return self.call("GET", f"{self.repository}/issues/{number}/comments")

    def comment(self, number, text, user="lead"):
        self.call("POST", f"{self.repository}/issues/{number}/comments", user, body=text)

    def edit(self, number, body):
        self.call("PATCH", f"{self.repository}/pulls/{number}", "lead", body=body)

    def close(self, number):
        self.call("PATCH", f"{self.repository}/pulls/{number}", state="closed")

    def merge(self, number):
        def merged():
            try:
                self.call("POST", f"{self.repository}/pulls/{number}/merge", Do="squash")
                return True
            except urllib.error.HTTPError as error:  # it is still checking for conflicts
                assert error.code in (405, 409)
                return False

        wait_for(merged)


@pytest.fixture
def forge(gitea):
    return Gitea(gitea)


class TestGitea(BotChecks):
    def test_labels_reviewers_and_draft(self, project, forge, bot):
        forge.call("POST", f"{forge.repository}/labels", name="cleanup", color="#00aa00")
        forge.call("PUT", f"{forge.repository}/collaborators/lead", permission="write")
        project.reconfigure(bot={**forge.settings, "labels": ["cleanup"], "reviewers": ["lead"], "draft": True})
        bot.publish()
        bot.run()
        pull = forge.call("GET", f"{forge.repository}/pulls/1")
        assert (pull["draft"], pull["labels"][0]["name"], pull["requested_reviewers"][0]["login"]) == (
            True,
            "cleanup",
            "lead",
        )


@pytest.mark.parametrize("in_stretches", [False, True])
def test_a_review_from_the_first_proposal_to_the_next_sdk(project, forge, in_stretches):
    for user, permission in (("lead", "write"), ("guest", "read")):
        forge.call("PUT", f"{forge.repository}/collaborators/{user}", permission=permission)
    if in_stretches:  # with a token that is no administrator's
        forge.token = forge.tokens["lead"]
    cloud, jobs = Cloud(project), project.outside / "jobs"
    project.write("sdk.txt", "2.31")
    project.write(".github/CODEOWNERS", f"*.cc @{'bot' if in_stretches else 'lead'}\n")
    project.models(*"abc", mended="abc", bot=forge.settings, sdk=PIN, policy={"repeats": 1},
                   targets=[cloud.target()] if in_stretches else None)
    ids = {name: finding["id"] for name, finding in project.by_name("scan").items()}
    bot = Bot(project, forge)
    bot.publish()

    def run():
        if not in_stretches:
            return bot.run().stdout
        cloud.behave()
        done = bot.run("--export", jobs, "--state=../state")
        while cloud.run_exported(jobs):
            done = bot.stretch("import", jobs, "--state=../state")
        return done.stdout

    assert "Opened" in run() and bot.listed() == ""
    assert len(forge.call("GET", f"{forge.repository}/pulls/1")["requested_reviewers"]) == 1
    page = forge.call("POST", "/markdown", Text=bot.latest()["body"], Mode="gfm")
    assert page.count('type="checkbox"') == 3 and "form=" not in page

    bot.tick("a", False)
    forge.comment(1, f"unskip: keep {ids['c']}", "guest")
    forge.call("POST", f"{forge.repository}/pulls/1/reviews", "bot" if in_stretches else "lead", event="COMMENT",
               comments=[{"path": "models.cc", "old_position": 14, "body": f"unskip: keep {ids['b'][:6]} it is slow"}])
    assert "Updated" in run() and bot.listed() == "ab" and bot.boxes() == {"c": True, "a": False, "b": False}

    forge.merge(1)
    assert "Nothing to do" in run() and len(forge.pulls()) == 1 and bot.listed("main") == "ab"
    reviewer = project.clone("reviewer", source=forge.push_url)
    assert "stale: c" in reviewer.unskip("explain", ids["c"]).stdout

    bot.pin("2.32")
    assert "Opened" in run() and bot.listed() == "" and len(forge.pulls()) == 2


def test_the_fixture_gets_one_pull_request(project, forge):
    project.share_objects()
    shutil.copytree(ROOT / "fixtures/tinyq", project.path, dirs_exist_ok=True)
    project.write(".unskip.yaml", project.read(".unskip.yaml") + "bot:\n  forge: gitea\n")
    project.commit()
    bot = Bot(project, forge)
    bot.publish()
    project.git("remote", "set-url", "origin", forge.url)
    project.env["GITEA_TOKEN"] = forge.token

    assert "Opened http" in project.unskip("bot").stdout
    [pull] = forge.pulls()
    assert pull["title"] == "Remove 8 workarounds and tighten 1 tolerance"
    before = forge.call("GET", f"{forge.repository}/pulls/1")
    assert project.unskip("bot").stdout.startswith("Nothing changed")
    after = forge.call("GET", f"{forge.repository}/pulls/1")
    assert (before["body"], before["title"]) == (after["body"], after["title"])
    assert before["head"]["sha"] == after["head"]["sha"]
    forge.merge(pull["number"])
    assert project.unskip("bot").stdout.startswith("Nothing to do") and len(forge.pulls()) == 1


def test_the_tutorial_as_it_is_written(project, forge):
    def merge_before_the_pull(block):
        if block.startswith("git pull"):
            forge.merge(1)

    env = {"REMOTE": forge.push_url, "FORGE": "gitea", "UNSKIP_TOKEN": forge.token}
    stats = follow(project, "tutorial.md", env, merge_before_the_pull)
    assert [pull["state"] for pull in forge.pulls()] == ["closed"]
    assert (stats / "stats_test.cc").read_text().count("DISABLED_") == 2
