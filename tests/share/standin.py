"""A stand-in for GitHub's API on a Unix socket, after its documented replies and errors."""

import json
import re
import secrets
from http.server import BaseHTTPRequestHandler
from itertools import count
from socketserver import ThreadingMixIn, UnixStreamServer
from urllib.parse import parse_qsl, urlsplit

TOKEN = "stand-in-token"
USER = "sample"
REPOSITORY = "sample/notes"
NOT_FOUND = 404, {"message": "Not Found", "documentation_url": "https://docs.github.com/rest"}


def invalid(field, message):
    return 422, {"message": "Validation Failed", "errors": [{"code": "custom", "field": field, "message": message}]}


class StandIn(ThreadingMixIn, UnixStreamServer):
    """Tests read and set its attributes. It has one repository."""

    daemon_threads = True

    def __init__(self, path):
        super().__init__(str(path), Handler)
        self.login, self.scopes = USER, "gist, read:org, repo"
        self.hides_scopes = False
        """As for a fine-grained token."""
        self.private, self.pages = False, None
        self.gists, self.revisions, self.pulls, self.comments = {}, {}, [], {}
        self.changes = []
        """The method and path of each request that could change something."""
        self.fault = None
        """Called in place of the next change, with a function that makes it. Gives the reply, or None to hang up."""
        self._ids = count(1000)

    def open_pull(self, branch, title="Mend the retry test", state="OPEN"):
        number = len(self.pulls) + 1
        url = f"https://github.com/{REPOSITORY}/pull/{number}"
        self.pulls.append(
            {"id": f"PR_{number}", "number": number, "url": url, "title": title, "state": state}
            | {"headRefName": branch, "baseRefName": "main", "isCrossRepository": False}
            | {"headRepositoryOwner": {"id": "U_1", "login": USER}}
        )
        return url

    def add_comment(self, body, number=1, login=None):
        id = next(self._ids)
        url = f"https://github.com/{REPOSITORY}/pull/{number}#issuecomment-{id}"
        self.comments[id] = {"id": id, "html_url": url, "body": body, "user": {"login": login or self.login}}
        return self.comments[id]

    def serve_pages(self, branch="gh-pages", **more):
        source = {"branch": branch, "path": "/"}
        self.pages = {"html_url": "https://sample.github.io/notes/", "build_type": "legacy", "source": source}
        self.pages |= {"status": "built", "cname": None, "public": True} | more

    def answer(self, method, url, body):
        path, query = url.path, dict(parse_qsl(url.query))
        if path == "/graphql":
            return self._graphql(body["query"], body.get("variables", {}))
        if method != "GET":
            self.changes.append((method, path))
            if fault := self.fault:
                self.fault = None
                return fault(lambda: self._rest(method, path, query, body))
        return self._rest(method, path, query, body)

    def _graphql(self, query, variables):
        if "viewer" in query:
            return 200, {"data": {"viewer": {"login": self.login, "url": f"https://github.com/{self.login}"}}}
        if "headRefName" in variables:
            nodes = [pull for pull in self.pulls if pull["headRefName"] == variables["headRefName"]]
            return 200, {
                "data": {"repository": {"pullRequests": {"nodes": nodes}, "defaultBranchRef": {"name": "main"}}}
            }
        number = variables["pr_number"]
        if number <= len(self.pulls):
            return 200, {"data": {"repository": {"pullRequest": self.pulls[number - 1]}}}
        error = {"type": "NOT_FOUND", "message": f"Could not resolve to a PullRequest with the number of {number}."}
        return 200, {"data": {"repository": {"pullRequest": None}}, "errors": [error]}

    def _rest(self, method, path, query, body):
        if found := re.fullmatch(r"/gists(?:/(\w+))?", path):
            return self._gist(method, found[1], query, body)
        if found := re.fullmatch(rf"/repos/{REPOSITORY}/issues/(?:(\d+)/comments|comments/(\d+))", path):
            return self._comment(method, found[1], int(found[2] or 0), query, body)
        if path == f"/repos/{REPOSITORY}":
            return 200, {"full_name": REPOSITORY, "private": self.private}
        if path == f"/repos/{REPOSITORY}/pages" and self.pages:
            return 200, self.pages
        return NOT_FOUND

    def _gist(self, method, id, query, body):
        own = [gist for gist in self.gists.values() if gist["owner"]["login"] == self.login]
        if method == "GET":
            return (200, self.gists[id]) if id in self.gists else NOT_FOUND if id else (200, page_of(own, query))
        if (id and self.gists.get(id) not in own) or "gist" not in self.scopes:
            return NOT_FOUND
        if method == "DELETE":
            del self.gists[id], self.revisions[id]
            return 204, None
        if not all(file["content"].strip() for file in body["files"].values()):
            return invalid("files", "contents can't be blank")
        if method == "POST":
            id = secrets.token_hex(16)
            self.gists[id] = {"id": id, "html_url": f"https://gist.github.com/{self.login}/{id}", "files": {}}
            self.gists[id] |= {"public": body.get("public", False), "owner": {"login": self.login}}
        gist = self.gists[id]
        gist |= {"description": body.get("description"), "files": gist["files"] | body["files"]}
        self.revisions.setdefault(id, []).append(gist["files"])
        return 201 if method == "POST" else 200, gist

    def _comment(self, method, number, id, query, body):
        if id and id not in self.comments:
            return NOT_FOUND
        if method == "GET":
            on_pull = [comment for comment in self.comments.values() if f"/pull/{number}#" in comment["html_url"]]
            return 200, self.comments[id] if id else page_of(on_pull, query)
        if method == "DELETE":  # As for a maintainer, who may edit and delete anyone's comments.
            del self.comments[id]
            return 204, None
        if len(body["body"]) > 65536:
            return invalid("body", "Body is too long (maximum is 65536 characters)")
        if method == "POST":
            return 201, self.add_comment(body["body"], int(number))
        self.comments[id]["body"] = body["body"]
        return 200, self.comments[id]


def page_of(items, query):
    size = min(int(query.get("per_page", 30)), 100)
    return items[(int(query.get("page", 1)) - 1) * size :][:size]


class Handler(BaseHTTPRequestHandler):
    def handle_any(self):
        body = self.read_body()
        if self.headers.get("Authorization", "").split()[-1:] == [TOKEN]:
            reply = self.server.answer(self.command, urlsplit(self.path), json.loads(body) if body else None)
        else:
            reply = 401, {"message": "Bad credentials"}
        if reply:
            data = b"" if reply[1] is None else json.dumps(reply[1]).encode()
            self.send_response(reply[0])
            self.send_header("Content-Type", "application/json; charset=utf-8")
            self.send_header("Content-Length", str(len(data)))
            if not self.server.hides_scopes:
                self.send_header("X-OAuth-Scopes", self.server.scopes)
            self.end_headers()
            if data:
                self.wfile.write(data)

    do_GET = do_POST = do_PATCH = do_DELETE = handle_any

    def read_body(self):
        if self.headers.get("Transfer-Encoding") != "chunked":
            return self.rfile.read(int(self.headers.get("Content-Length", 0)))
        chunks = []
        while size := int(self.rfile.readline(), 16):
            chunks.append(self.rfile.read(size + 2)[:-2])
        self.rfile.readline()
        return b"".join(chunks)

    def log_message(self, *args):
        pass
