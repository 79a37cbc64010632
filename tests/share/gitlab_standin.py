"""A stand-in for GitLab's REST API on loopback, after its manual on users, projects, merge requests and notes."""

import json
import re
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import count
from urllib.parse import parse_qsl, urlsplit

from tests.share.standin import TOKEN, USER, Handler, page_of

HOST = "code.example.test"
PROJECT = "team/sample/notes"
REQUEST = f"https://{HOST}/{PROJECT}/-/merge_requests/3"
NOT_FOUND = 404, {"message": "404 Not found"}


class GitLabStandIn(ThreadingHTTPServer):
    """It has one project, with one merge request from the branch main. Tests read and set its attributes."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), GitLabHandler)
        self.project = {"id": 7, "path_with_namespace": PROJECT, "visibility": "private"}
        self.request = {"id": 903, "iid": 3, "project_id": 7, "title": "Mend the retry test", "state": "opened"}
        self.request |= {"web_url": REQUEST, "source_branch": "main", "author": {"username": USER}}
        self.notes = {}
        self.fault = None
        """As in the stand-in for GitHub."""
        self._ids = count(300)

    def add_note(self, body, login=USER):
        id = next(self._ids)
        self.notes[id] = {"id": id, "body": body, "author": {"username": login}, "system": False}
        return self.notes[id]

    def answer(self, method, url, body):
        path = url.path.removeprefix("/api/v4/").replace(PROJECT.replace("/", "%2F"), "7")
        query = dict(parse_qsl(url.query))
        if found := re.fullmatch(r"projects/7/merge_requests/3/notes(?:/(\d+))?", path):
            if method != "GET" and (fault := self.fault):
                self.fault = None
                return fault(lambda: self._note(method, int(found[1] or 0), query, body))
            return self._note(method, int(found[1] or 0), query, body)
        known = {
            "user": {"id": 1, "username": USER},
            "projects/7": self.project,
            "projects/7/merge_requests": [self.request] if query.get("source_branch") == "main" else [],
            "projects/7/merge_requests/3": self.request,
        }
        return (200, known[path]) if method == "GET" and path in known else NOT_FOUND

    def _note(self, method, id, query, body):
        if id and id not in self.notes:
            return NOT_FOUND
        if method == "GET":
            return 200, self.notes[id] if id else page_of(list(reversed(self.notes.values())), query)
        if method == "DELETE":
            del self.notes[id]
            return 204, None
        if not body:
            return 400, {"error": "body is missing"}
        if (method, bool(id)) == ("POST", False):
            return 201, self.add_note(body["body"])
        if method != "PUT":
            return 405, {"error": "405 Not Allowed"}
        self.notes[id]["body"] = body["body"]
        return 200, self.notes[id]


class GitLabHandler(BaseHTTPRequestHandler):
    read_body, log_message = Handler.read_body, Handler.log_message

    def handle_any(self):
        data = self.read_body()
        body = json.loads(data) if data and self.headers.get_content_type() == "application/json" else None
        if self.headers.get("Private-Token") == TOKEN:
            reply = self.server.answer(self.command, urlsplit(self.path), body)
        else:
            reply = 401, {"message": "401 Unauthorized"}
        if reply:
            data = b"" if reply[1] is None else json.dumps(reply[1]).encode()
            self.send_response(reply[0])
            self.send_header("Content-Type", "application/json")
            self.send_header("Content-Length", str(len(data)))
            self.end_headers()
            if data:
                self.wfile.write(data)

    do_GET = do_POST = do_PUT = do_PATCH = do_DELETE = handle_any
