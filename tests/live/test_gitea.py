import itertools
import json
import re
import shutil
import urllib.error
import urllib.request

import pytest
from bot_checks import Bot, BotChecks
from project import ROOT, UNSKIP, wait_for

NUMBERS = itertools.count()


class Gitea:
    settings = {"forge": "gitea"}

    def __init__(self, token):
        self.token, name = token, f"app{next(NUMBERS)}"
        self.call("POST", "/user/repos", name=name, private=True, default_branch="main")
        self.repository = f"/repos/bot/{name}"
        self.url = f"http://127.0.0.1:3000/bot/{name}.git"
        self.push_url = self.url.replace("//", f"//bot:{token}@")

    def call(self, method, path, **body):
        request = urllib.request.Request(
            "http://127.0.0.1:3000/api/v1" + path,
            json.dumps(body).encode(),
            method=method,
            headers={"Authorization": f"token {self.token}", "Content-Type": "application/json"},
        )
        with urllib.request.urlopen(request) as reply:
            return json.loads(reply.read() or "null")

    def pulls(self):
        try:
            pulls = self.call("GET", f"{self.repository}/pulls?state=all")
        except urllib.error.HTTPError as error:  # for a moment after the first push, the repository counts as empty
            assert error.code == 404
            return []
        return [{key: pull[key] for key in ("number", "state", "title", "body")} for pull in pulls]

    def comments(self, number):
        return self.call("GET", f"{self.repository}/issues/{number}/comments")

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
    project.program("unskip", f'#!/bin/sh\nexec "{UNSKIP}" "$@"\n')
    env = {"REMOTE": forge.push_url, "FORGE": "gitea", "UNSKIP_TOKEN": forge.token}
    stats = project.outside / "stats"
    for kind, block in re.findall(r"```(sh|text)\n(.*?)```", (ROOT / "tool/docs/tutorial.md").read_text(), re.S):
        if block.startswith("git pull"):
            forge.merge(1)
        if kind == "sh":
            shown = project.run("sh", "-ec", block, env=env, cwd=stats if stats.exists() else ROOT).stdout
        else:
            assert [line for line in block.splitlines() if line not in shown] == [], shown
    assert [pull["state"] for pull in forge.pulls()] == ["closed"]
    assert (stats / "stats_test.cc").read_text().count("DISABLED_") == 2
