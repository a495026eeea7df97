"""The bot's life cycle on any forge. A test class mixes these in, and gives a `forge` fixture with `url`, `token`,
`settings`, pulls(), merge(number), close(number) and comments(number)."""
import pytest


class Bot:
    def __init__(self, project, forge):
        self.project, self.forge = project, forge
        project.git("remote", "add", "origin", forge.push_url)

    def publish(self):
        self.project.git("push", "-q", "origin", "main")

    def run(self, *flags, **options):
        """Each run starts from a new shallow clone, as in CI."""
        self.runs = getattr(self, "runs", 0) + 1
        self.clone = self.project.clone(f"ci{self.runs}", "--depth=1", source=self.forge.push_url)
        self.clone.git("remote", "set-url", "origin", self.forge.url)
        done = self.clone.unskip(
            "bot",
            *flags,
            env={"UNSKIP_TOKEN": self.forge.token, "CI_URL": f"https://ci:{self.forge.token}@example"},
            **options,
        )
        assert self.forge.token not in done.stdout + done.stderr
        return done

    def tip(self):
        return self.project.git("ls-remote", "origin", "refs/heads/unskip/cleanup")[:40]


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
        assert b"UNSKIP_BUILD_DIR" in files[0].read_bytes()
        assert not [
            path for path in files if forge.token.encode() in path.read_bytes() and ".git/logs" not in str(path)
        ]  # the test's own clone command is in the reflog
