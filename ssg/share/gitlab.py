"""A comment on a merge request on GitLab, through `glab`."""

import json
import os
import re
import shutil
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from ssg.share.api import Api
from ssg.share.comment import MAX_CHARS, Comment
from ssg.share.destination import Outlook
from ssg.share.errors import ShareError
from ssg.share.programs import Result, run

_REQUEST = re.compile(r"(?P<project>https?://[^\s?#]+?)/-/merge_requests/(?P<number>[0-9]+)", re.IGNORECASE)
_NOTE = re.compile(rf"(?P<request>{_REQUEST.pattern})[^#\s]*#note_(?P<id>[0-9]+)")
_HOST = re.compile(r"(?:\w+://)?(?:[^/@]+@)?([\w.-]+)[:/]")
_QUIET = {"NO_COLOR": "1", "GLAB_NO_PROMPT": "1", "GLAB_CHECK_UPDATE": "false", "GLAB_DEBUG_HTTP": "false"}


def parse_link(link: str) -> tuple[str, str] | None:
    """The merge request's URL and the comment's id in a comment's link."""
    found = _NOTE.search(link.lower())
    return (found["request"], found["id"]) if found else None


def is_meant(which: str) -> bool:
    """Whether `which` is a merge request's URL or, if it is no URL, this folder's remote is on a GitLab."""
    if "://" in which:
        return bool(_REQUEST.match(which.strip()))
    if not shutil.which("git"):
        return False
    found = _HOST.match(run("git", ["ls-remote", "--get-url"], env=os.environ).output.decode(errors="replace"))
    host = found[1].lower() if found else ""
    if not host or host.endswith("github.com"):
        return False
    if "gitlab" in host:
        return True
    if not shutil.which("glab"):
        return False
    # glab asks only a host that it has a login for. Its exit status differs between versions.
    return bool(re.search("Logged in to|API call failed", _glab("auth", "status", f"--hostname={host}").complaint))


class GitLab(Api):
    name, program, token_variable = "GitLab", "glab", "GITLAB_TOKEN"

    def _request(self, options: list[str], path: str, body: bytes) -> Result:
        host = [] if ":" in self.host else [f"--hostname={self.host}"]  # The option takes no port.
        return _glab("api", *options, *host, "--", path, input=body, GITLAB_HOST=self.host)


class MergeRequest(Comment):
    """The merge request that `which` names by number, URL or branch, or else that of the current branch."""

    _edit_method = "PUT"
    remains = "The emails that GitLab sent, replies that quote it and copies in connected apps may remain."

    def __init__(self, which: str = "") -> None:
        self._request = request = _resolve(which.strip())
        self.place, self.route = request["web_url"], {}
        self._api, self._project = GitLab(urlsplit(self.place).netloc), f"projects/{request['project_id']}"
        self._all_path = self._one_path = f"{self._project}/merge_requests/{request['iid']}/notes"
        self._login = (self._api.get("user") or {}).get("username", "")

    def look(self) -> Outlook:
        project = self._api.get(self._project) or {}
        for_members = project.get("merge_requests_access_level") == "private"
        readers, is_public = {
            "private": ("The project's members can read it.", False),
            "internal": (f"Everyone who can sign in to {self._api.host} can read it.", False),
            "public": (f"Anyone who can reach {self._api.host} can read it: the project is public.", True),
        }.get(
            "private" if for_members else project.get("visibility", ""),
            ("Whoever can see the project can read it; ssg cannot tell whether that is everyone.", None),
        )
        if is_public and self._api.host != "gitlab.com":  # It may be within a company's network.
            is_public = None
        state = self._request["state"]
        return Outlook(
            f'a comment by {self._login} on "{self._request["title"]}" ({self.place})',
            f"{readers} GitLab emails a new comment to participants at once.",
            keeps_revisions=False,
            max_chars=MAX_CHARS,
            notes=() if state == "opened" else (f"This merge request is {state}.",),
            is_public=is_public,
        )

    def _link(self, comment: Any) -> str:
        return f"{self.place}#note_{comment['id']}"

    def _author(self, comment: Any) -> str:
        return comment["author"]["username"]


def _glab(*args: str, input: bytes = b"", **variables: str) -> Result:
    return run("glab", args, env=os.environ | _QUIET | variables, cwd=Path(), input=input)


def _resolve(which: str) -> Any:
    """Left to glab, which knows about forks and `glab mr checkout`."""
    if url := _REQUEST.match(which):
        result = _glab("mr", "view", "--output=json", f"--repo={url['project']}", url["number"])
    else:
        result = _glab("mr", "view", "--output=json", *(["--", which.lstrip("!#")] if which else []))
    if not result.status:
        return json.loads(result.output)
    said = result.complaint
    if re.search(r"\b401\b|glab auth login", said):
        raise ShareError(f"glab is not logged in there, or its login has expired ({said}). Run `glab auth login`.")
    if re.search(r'error connecting|dial tcp|Get "http|: 5\d\d\b', said):
        raise ShareError(f"glab could not reach GitLab ({said}). Check the network, and run the command again.")
    advice = "Open one with `glab mr create`, or name one by its number, URL or branch."
    raise ShareError(f"Found no merge request ({said}). {advice}")
