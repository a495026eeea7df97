"""The bot's life cycle on any forge. A test class mixes these in, and gives a `forge` fixture with `url`, `token`,
`settings`, pulls(), merge(number), close(number), edit(number, body), comment(number, text, user) and
comments(number). The user `lead` may push, and `guest` may not."""
import re

import pytest

JOB_TOKEN = "the-ci-jobs-token"


class Bot:
    def __init__(self, project, forge):
        self.project, self.forge = project, forge
        project.git("remote", "add", "origin", forge.push_url)

    def publish(self):
        self.project.git("push", "-q", "origin", "main")

    def run(self, *flags, **options):
        """Each run starts from a new shallow clone, as in CI."""
        return self.stretch("bot", *flags, **options)

    def stretch(self, *words, **options):
        self.runs = getattr(self, "runs", 0) + 1
        self.clone = self.project.clone(f"ci{self.runs}", "--depth=1", source=self.forge.push_url)
        self.clone.git("remote", "set-url", "origin", self.forge.url)
        done = self.clone.unskip(
            *words,
            env={"UNSKIP_TOKEN": self.forge.token, "CI_URL": f"https://ci:{self.forge.token}@example",
                 "CI_JOB_TOKEN": JOB_TOKEN, "ACTIONS_RUNTIME_TOKEN": JOB_TOKEN, "CI_CLONE": f"ci:{JOB_TOKEN}@host"},
            **options,
        )
        assert self.forge.token not in done.stdout + done.stderr
        return done

    def tip(self):
        return self.project.git("ls-remote", "origin", "refs/heads/unskip/cleanup")[:40]

    def latest(self):
        return max(self.forge.pulls(), key=lambda pull: pull["number"])

    def boxes(self):
        """Maps each model in the latest pull request to whether it is ticked."""
        found = re.findall(r"(?m)^- \[(.)\] <!--.*?-->`(?:Unlist )?(\w+)`", self.latest()["body"])
        return {name: tick == "x" for tick, name in found}

    def tick(self, name, ticked):
        """As a browser does it, which also sends CRLF."""
        pull = self.latest()
        box = rf"(?m)^- \[.\]( <!--.*?-->`(?:Unlist )?{name}`)"
        body = re.sub(box, rf"- [{'x' if ticked else ' '}]\1", pull["body"])
        self.forge.edit(pull["number"], re.sub(r"\r?\n", "\r\n", body))

    def listed(self, branch="unskip/cleanup"):
        """The models that are still listed as broken on one of the remote's branches."""
        self.project.git("fetch", "-q", "origin", branch)
        return "".join(re.findall(r'"(\w+)", "differs"', self.project.git("show", "FETCH_HEAD:models.cc")))

    def pin(self, version):
        self.project.git("pull", "-q", "--ff-only", "origin", "main")
        self.project.write("sdk.txt", version)
        self.project.commit(f"Take SDK {version}")
        self.publish()


PIN = {"pin": {"file": "sdk.txt", "pattern": "[0-9.]+"}}


class BotChecks:
    @pytest.fixture
    def bot(self, project, forge):
        project.models("a", "b", "c", mended=["a"], bot=forge.settings)
        bot = Bot(project, forge)
        bot.publish()
        return bot

    def test_open_update_merge(self, project, forge, bot):
        assert "Would open" in bot.run("--dry-run").stdout and not forge.pulls() and not bot.tip()
        assert "Opened" in bot.run().stdout
        [first], tip = forge.pulls(), bot.tip()
        assert first["state"] == "open" and "`Unlist a`" in first["body"] and "What stays" in first["body"]

        assert "Nothing changed" in bot.run().stdout
        assert (forge.pulls(), bot.tip()) == ([first], tip)

        project.mend("b")
        base = project.commit("the base moves")
        bot.publish()
        assert "Updated" in bot.run().stdout
        project.git("fetch", "-q", "origin")
        assert project.git("rev-parse", "origin/unskip/cleanup^") == base
        [second] = forge.pulls()
        assert second["title"] == "Remove 2 stale workarounds"

        forge.merge(second["number"])
        assert "Nothing to do" in bot.run().stdout and len(forge.pulls()) == 1

    def test_closed_when_nothing_is_left_and_opened_again(self, project, forge, bot):
        bot.run()
        (project.sdk / "a").unlink()
        assert "Closed" in bot.run().stdout and [pull["state"] for pull in forge.pulls()] == ["closed"]
        project.mend("a")
        bot.run()
        assert sorted(pull["state"] for pull in forge.pulls()) == ["closed", "open"]

    def test_what_was_declined_is_not_proposed_again(self, project, forge, bot):
        bot.run()
        forge.close(forge.pulls()[0]["number"])
        project.git("push", "-q", "origin", ":unskip/cleanup")
        assert "Nothing to do" in bot.run().stdout
        project.mend("b")
        bot.run()
        [body] = [pull["body"] for pull in forge.pulls() if pull["state"] == "open"]
        assert "`Unlist b`" in body and "`Unlist a`" not in body and "declined" in body

    def test_somebody_elses_commit_stops_updates(self, project, forge, bot):
        bot.run()
        project.git("fetch", "-q", "origin")
        project.git("checkout", "-q", "unskip/cleanup")
        mine = project.commit("mine")
        project.git("push", "-q", "origin", "unskip/cleanup")
        project.mend("b")
        for _ in range(2):
            assert "somebody else's commit" in bot.run().stdout and bot.tip() == mine
        assert len(forge.comments(forge.pulls()[0]["number"])) == 1

    def test_the_token_stays_hidden(self, project, forge, bot):
        spy = f"env >>{project.outside}/seen; cat /proc/$PPID/environ >>{project.outside}/seen"
        project.mend("a", script=spy + "; env")
        project.config["builds"][0]["command"] += "; " + spy
        project.reconfigure()
        bot.publish()
        bot.run()
        files = [project.outside / "seen", *(path for path in bot.clone.path.rglob("*") if path.is_file())]
        assert b"UNSKIP_BUILD_DIR" in files[0].read_bytes() and JOB_TOKEN.encode() not in files[0].read_bytes()
        assert not [
            path for path in files if forge.token.encode() in path.read_bytes() and ".git/logs" not in str(path)
        ]  # the test's own clone command is in the reflog
