import base64
import re
import signal
import threading
import time
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from bot_checks import Bot, BotChecks
from fake_forge import FakeForge


class GitHost(BaseHTTPRequestHandler):
    """Notes each password that it is sent, and asks for one, unless the repository has moved to another server."""

    def do_GET(self):
        self.server.passwords.append(base64.b64decode(self.headers.get("Authorization", "")[6:]).decode())
        self.send_response(301 if self.server.moved_to else 401)
        self.send_header("Location", self.server.moved_to + self.path)
        self.send_header("WWW-Authenticate", "Basic")
        self.end_headers()

    def log_message(self, *_):
        pass


class TestBot(BotChecks):
    @pytest.mark.parametrize("forge", ["github"], indirect=True)
    def test_git_gives_the_token_to_the_remote_and_not_to_where_that_redirects(self, project, forge, bot):
        ours, other = servers = [HTTPServer(("127.0.0.1", 0), GitHost) for _ in range(2)]
        for server in servers:
            server.passwords, server.moved_to = [], ""
            threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        project.git("remote", "set-url", "origin", f"http://127.0.0.1:{ours.server_port}/team/app.git")
        # As GitLab's runner has it.
        project.git("config", f"url.http://gitlab-ci-token:job-token@127.0.0.1:{ours.server_port}/.insteadOf",
                    f"http://127.0.0.1:{ours.server_port}/")
        project.reconfigure(bot={**forge.settings, "api_url": f"http://127.0.0.1:{ours.server_port}/api"})
        for ours.moved_to in ("", f"http://127.0.0.1:{other.server_port}"):
            project.unskip("bot", env={"UNSKIP_TOKEN": forge.token}, status=3)
        for server in servers:
            server.shutdown()
            server.server_close()
        assert any(sent.endswith(forge.token) for sent in ours.passwords)
        assert not any(sent.endswith("job-token") for sent in ours.passwords)
        assert set(other.passwords) == {""}

    def test_labels_reviewers_and_draft(self, project, forge, bot):
        project.reconfigure(bot={**forge.settings, "labels": ["qnn", "tests"], "reviewers": ["lead"], "draft": True})
        bot.publish()
        bot.run()
        posts = [body for method, _, body in forge.requests if method == "POST"]
        if forge.kind == "github":
            assert posts[0]["draft"] and posts[1:] == [{"labels": ["qnn", "tests"]}, {"reviewers": ["lead"]}]
        else:
            assert (posts[0]["title"][:7], posts[0]["labels"], posts[0]["reviewer_ids"]) == (
                "Draft: ",
                "qnn,tests",
                [42],
            )

    def test_rate_limits_and_passing_faults(self, forge, bot):
        forge.faults = [
            ("GET", 429, {}, {"Retry-After": 1}),
            ("GET", 403, {}, {"X-RateLimit-Remaining": 0, "X-RateLimit-Reset": int(time.time())}),
            ("GET", 502, {}, {}),
            ("POST", 404, {}, {}),
        ]
        assert bot.run().stderr.count("rate limit") == 2
        assert len(forge.pulls()) == 1 and not forge.faults

    @pytest.mark.parametrize("forge", ["github"], indirect=True)
    def test_a_secondary_rate_limit_without_a_time_takes_a_minute(self, project, forge, bot):
        primary = {"X-RateLimit-Remaining": 4000, "X-RateLimit-Reset": int(time.time()) + 3000}
        for status in (403, 429):
            forge.faults = [("GET", status, {"message": "You have exceeded a secondary rate limit."}, primary)]
            run = project.start("bot", env={"UNSKIP_TOKEN": forge.token})
            line = next(line for line in run.stderr if "rate limit" in line)
            run.send_signal(signal.SIGINT)
            run.communicate()
            assert "waiting 60 s" in line
        forge.faults = [("GET", 403, {"message": "Resource not accessible by integration"}, primary)]
        assert "status 403" in bot.run(status=3).stderr and len(forge.requests) == 3

    @pytest.mark.parametrize("forge", ["github"], indirect=True)
    def test_a_repository_that_went_to_another_owner_keeps_its_pull_request(self, project, forge, bot):
        bot.run()
        before = bot.tip()
        forge.name = "company/product"
        project.mend("b")
        bot.publish()
        assert "team/app is now company/product" in bot.run().stderr
        assert [pull["state"] for pull in forge.pulls()] == ["open"] and bot.tip() != before
        assert [method for method, _, _ in forge.requests].count("POST") == 1

    @pytest.mark.parametrize("forge", ["github"], indirect=True)
    def test_redirects_keep_the_request_stay_on_the_forge_and_end(self, project, forge, bot):
        elsewhere = FakeForge("github", project)
        forge.faults = [("GET", 301, {}, {"Location": elsewhere.origin + "/api/repos/team/app/pulls"})]
        assert "`bot.api_url`" in bot.run(status=3).stderr and not elsewhere.requests
        elsewhere.stop()
        forge.faults = [("GET", 301, {}, {"Location": "/api/again"})] * 9
        assert "status 301" in bot.run(status=3).stderr and len(forge.faults) == 3
        forge.faults = [("POST", 307, {}, {"Location": "/api/repositories/7/pulls"})]
        bot.run()
        assert len(forge.pulls()) == 1 and forge.pulls()[0]["body"]

    def test_retries_end(self, forge, bot):
        forge.faults = [("GET", 503, {"message": "down"}, {})] * 9
        assert "status 503" in bot.run(status=3).stderr and len(forge.requests) == 6

    def test_a_wrong_or_missing_token(self, project, forge, bot):
        done = project.unskip("bot", env={"UNSKIP_TOKEN": "wrong-token-123"}, status=3)
        assert "status 401" in done.stderr and "wrong-token-123" not in done.stderr
        assert "set UNSKIP_TOKEN" in project.unskip("bot", status=2).stderr
        assert "team/app" in project.unskip("doctor", "--no-build", env={"UNSKIP_TOKEN": forge.token}).stdout

    def test_a_rejected_push(self, forge, bot):
        hook = forge.bare / "hooks/pre-receive"
        hook.write_text("#!/bin/sh\necho protected branch; exit 1\n")
        hook.chmod(0o755)
        assert "protected branch" in bot.run(status=3).stderr and not forge.pulls()

    def test_a_failed_target_closes_nothing(self, project, forge, bot):
        bot.run()
        before = forge.pulls()
        project.reconfigure(targets=[{"name": "a", "identify": "exit 1"}])
        bot.publish()
        bot.run(status=3)
        assert forge.pulls() == before


def test_the_body_fits_and_text_stays_text(project, forge):
    names = ["@team closes #12 `x` <img src=x> | fixes https://example.org/issues/1"]
    names += [f"{'long' * 50}{i}" for i in range(300)]
    project.models(*names, mended=names[1:], bot=forge.settings, policy={"repeats": 1})
    project.config["suites"][0]["command"] = ["/bin/sh", "-c", '"$0" "$1"; echo ran 1 case', "{build}/run", "{name}"]
    project.reconfigure()
    bot = Bot(project, forge)
    bot.publish()
    bot.run()
    body = forge.pulls()[0]["body"]
    assert ("did not fit" in body) == (forge.kind == "github")
    assert "`Unlist @ team closes # 12 'x' <img src=x> ¦ fixes https: //example.org/issues/1`" in body
    message = project.git("-C", forge.bare, "log", "-1", "--format=%B", "unskip/cleanup")
    assert "closes # 12" in message and not re.search(r"@\w|#\d|://", body + message)
