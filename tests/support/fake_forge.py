"""A loopback server that gives GitHub's or GitLab's documented replies, over a real bare repository."""
import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import parse_qs, urlencode, urlsplit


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

    def close(self, number):
        self.items[number - 1].update(state="closed", sha=self.head())

    def merge(self, number):
        self.items[number - 1].update(state="merged", sha=self.head())
        self.project.git("-C", self.bare, "branch", "-f", "main", "unskip/cleanup")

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
                "source_project_id": 7,
                "target_project_id": 7,
            }
        return {
            "number": item["number"],
            "state": "open" if item["state"] == "open" else "closed",
            "merged_at": "2025-01-01T00:00:00Z" if item["state"] == "merged" else None,
            "title": item["title"],
            "body": item["body"],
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
            return 200, [{"id": 42, "username": query["username"]}], {}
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
        item = self.items[int(parts[1]) - 1]
        if len(parts) == 3:
            if parts[2] in ("comments", "notes"):
                item["comments"].append(body["body"])
            return 201, {}, {}
        if method != ("PATCH" if github else "PUT"):
            return 405, {}, {}
        item.update(title=body.get("title", item["title"]), body=text)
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
            {"number": len(self.items) + 1, "state": "open", "title": request["title"], "body": text, "comments": []}
        )
        return 201, self.show(self.items[-1]), {}
