"""A loopback server that gives GitHub's or GitLab's documented replies, over a real bare repository."""
import json
import threading
from datetime import datetime, timezone
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import parse_qs, urlencode, urlsplit

USERS = {"bot": (1, "write", 40), "lead": (42, "write", 30), "guest": (7, "read", 20), "owner": (9, "admin", 50)}


def now():
    return datetime.now(timezone.utc).isoformat()


class FakeForge:
    token = "secret-token-0123456789"

    def __init__(self, kind, project):
        self.kind, self.project = kind, project
        self.bare = project.outside / "remote.git"
        project.git("init", "-q", "--bare", "-b", "main", self.bare)
        self.url = self.push_url = f"file://{self.bare}"
        self.items, self.requests, self.faults = [], [], []
        self.name = "team/app"
        forge = self

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                body = json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))) or "{}")
                status, answer, headers = forge.answer(self.command, self.path, self.headers, body)
                data = json.dumps(answer).encode()
                self.send_response(status)
                for name, value in {**headers, "Content-Length": len(data)}.items():
                    self.send_header(name, str(value))
                self.end_headers()
                self.wfile.write(data)

            do_POST = do_PATCH = do_PUT = do_GET

            def log_message(self, *_):
                pass

        self.server = HTTPServer(("127.0.0.1", 0), Handler)
        self.origin = f"http://127.0.0.1:{self.server.server_port}"
        self.settings = {"forge": kind, "api_url": self.origin + "/api", "repository": "team/app"}
        threading.Thread(target=self.server.serve_forever, args=(0.02,), daemon=True).start()

    def stop(self):
        self.server.shutdown()
        self.server.server_close()

    def pulls(self):
        return [dict(item) for item in self.items]

    def comments(self, number):
        return self.items[number - 1]["comments"]

    def comment(self, number, text, user="lead"):
        comments, author = self.comments(number), {"id": USERS[user][0], "login": user, "username": user}
        comments.append({"id": len(comments), "body": text, "created_at": now(), "user": author, "author": author})

    def edit(self, number, body):
        self.items[number - 1]["body"] = body

    def close(self, number):
        self.items[number - 1].update(state="closed", sha=self.head(), closed_at=now())

    def merge(self, number):
        """A squash whose message is the title alone."""
        self.items[number - 1].update(state="merged", sha=self.head())
        tree = self.project.git("-C", self.bare, "merge-tree", "--write-tree", "main", "unskip/cleanup")
        commit = self.project.git("-C", self.bare, "commit-tree", tree, "-p", "main", "-m", "Clean up")
        self.project.git("-C", self.bare, "branch", "-f", "main", commit)

    def head(self):
        return self.project.git("-C", self.bare, "rev-parse", "-q", "--verify", "unskip/cleanup", status=None)

    def show(self, item):
        sha = item.get("sha") or self.head()
        if self.kind == "gitlab":
            return {
                "iid": item["number"],
                "state": item["state"].replace("open", "opened"),
                "title": item["title"],
                "description": item["body"],
                "sha": sha,
                "web_url": f"{self.origin}/mr/{item['number']}",
                "closed_at": item.get("closed_at"),
                "reviewers": [{"id": number} for number in item["reviewers"]],
                "source_project_id": 7,
                "target_project_id": 7,
            }
        return {
            "number": item["number"],
            "state": "open" if item["state"] == "open" else "closed",
            "merged_at": "2025-01-01T00:00:00Z" if item["state"] == "merged" else None,
            "title": item["title"],
            "body": item["body"],
            "closed_at": item.get("closed_at"),
            "html_url": f"{self.origin}/pull/{item['number']}",
            "head": {"ref": "unskip/cleanup", "sha": sha, "repo": {"id": 7}},
            "base": {"ref": "main", "repo": {"id": 7}},
        }

    def answer(self, method, target, headers, body):
        github = self.kind == "github"
        url = urlsplit(target)
        query = {key: values[0] for key, values in parse_qs(url.query).items()}
        self.requests.append((method, url.path, body))
        if self.faults and self.faults[0][0] == method:
            return self.faults.pop(0)[1:]
        if self.token != (
            headers.get("Authorization", "").removeprefix("Bearer ") if github else headers["PRIVATE-TOKEN"]
        ):
            return 401, {"message": f"Bad credentials: {headers.get('Authorization') or headers['PRIVATE-TOKEN']}"}, {}
        if url.path == "/api/users" and not github:
            return 200, [{"id": USERS[query["username"]][0], "username": query["username"]}], {}
        if self.name != "team/app" and url.path.startswith("/api/repos/team/app"):
            moved = self.origin + target.replace("/repos/team/app", "/repositories/7")
            return 301 if method == "GET" else 307, {"message": "Moved Permanently"}, {"Location": moved}
        url = url._replace(path=url.path.replace("/repositories/7", f"/repos/{self.name}"))
        root = f"/api/repos/{self.name}" if github else "/api/projects/team%2Fapp"
        if not url.path.startswith(root):
            return 404, {"message": "Not Found"}, {}
        parts = url.path.removeprefix(root).split("/")[1:]
        text = body.get("body" if github else "description")
        if github and len(text or "") > 65536:
            return 422, {"message": "Validation Failed", "errors": [{"message": "body is too long"}]}, {}
        if not parts:
            return 200, {"id": 7, "full_name": self.name}, {}
        if len(parts) == 1:
            return self.list(url.path, query) if method == "GET" else self.create(body, text)
        if parts[0] == "collaborators":
            return 200, {"permission": USERS[parts[1]][1]}, {}
        if parts[0] == "members":
            return 200, [{"id": number, "access_level": level} for number, _, level in USERS.values()], {}
        item = self.items[int(parts[1]) - 1]
        if len(parts) == 3 and method == "GET":
            return 200, [] if parts[0] == "pulls" else item["comments"], {}
        if len(parts) == 3:
            if parts[2] in ("comments", "notes"):
                self.comment(item["number"], body["body"], "bot")
            return 201, {}, {}
        if method == "GET":
            return 200, self.show(item), {}
        if method != ("PATCH" if github else "PUT"):
            return 405, {}, {}
        item.update(title=body.get("title", item["title"]), body=text or item["body"],
                    reviewers=body.get("reviewer_ids", item["reviewers"]))
        if body.get("state") == "closed" if github else body.get("state_event") == "close":
            self.close(item["number"])
        return 200, self.show(item), {}

    def list(self, path, query):
        """One item a page, so that every test with two pull requests needs the paging."""
        head = self.name.split("/")[0] + ":unskip/cleanup"
        if query.get("head", head) != head and ":" in query["head"]:
            return 200, [], {}
        wanted = {"head": head} if self.kind == "github" else {"source_branch": "unskip/cleanup"}
        if not {**wanted, "state": "all"}.items() <= query.items():
            return 400, {"message": "unfiltered"}, {}
        page = int(query.get("page", 1))
        link = (
            f'<{self.origin}{path}?{urlencode({**query, "page": page + 1})}>; rel="next", <{self.origin}>; rel="first"'
        )
        return (
            200,
            [self.show(item) for item in self.items[page - 1 : page]],
            {"Link": link} if page < len(self.items) else {},
        )

    def create(self, request, text):
        if not self.head() or any(item["state"] == "open" for item in self.items):
            return 422 if self.kind == "github" else 409, {"message": "A pull request already exists"}, {}
        self.items.append(
            {"number": len(self.items) + 1, "state": "open", "title": request["title"], "body": text, "comments": [],
             "reviewers": request.get("reviewer_ids", [])}
        )
        return 201, self.show(self.items[-1]), {}
