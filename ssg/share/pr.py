"""A comment on a pull request. A hidden first line tells it from the user's other comments."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from ssg.share.destination import NAME_BYTES, NAME_PATTERN, Destination, Location, Outlook, Parcel
from ssg.share.errors import ShareError
from ssg.share.github import GitHub, NotFoundError, gh
from ssg.share.share_list import Share
from ssg.system.stamps import name_digest

_MAX_CHARS = 65_536
_MARKER = re.compile(
    rf"<!-- ssg-share (?P<conversation>\w+) (?P<name>{NAME_PATTERN}) -->(?:\s+<!-- (?P<note>[\w+/=]*) -->)?"
)
_PULL = r"https?://(?P<host>[\w.-]+)/(?P<repository>[\w.-]+/[\w.-]+)/pull/(?P<number>[0-9]+)"
_COMMENT = re.compile(rf"(?P<pull>{_PULL})[^#\s]*#issuecomment-(?P<id>[0-9]+)")


def parse_link(link: str) -> tuple[str, str] | None:
    """The pull request's URL and the comment's id in a comment's link."""
    found = _COMMENT.search(link.lower())
    return (found["pull"], found["id"]) if found else None


class PullRequest(Destination):
    """The pull request that `which` names by number, URL or branch, or else that of the branch in `folder`."""

    kind = "pr"
    formats = ("markdown",)
    remains = (
        "Its edit history went with it. The emails and notifications that GitHub sent hold its first version, "
        "and replies that quote it and copies in connected apps may remain."
    )

    def __init__(self, which: str = "", *, folder: Path = Path()) -> None:
        self._pull = pull = _resolve(which.strip(), folder)
        parts = re.fullmatch(_PULL, pull["url"])
        if not parts:
            raise ShareError(f"ssg cannot comment at the address {pull['url']}. Choose another destination with --to.")
        self.place, self.route = pull["url"], {}
        self._api, self._repository, self._number = GitHub(parts["host"]), parts["repository"], parts["number"]
        self._login = self._api.account().login

    def look(self) -> Outlook:
        private = (self._api.get(f"repos/{self._repository}") or {}).get("private")
        readers = {
            True: f"Everyone with access to the private repository {self._repository} can read it.",
            False: f"Anyone can read it: {self._repository} is public.",
            None: f"Whoever can see {self._repository} can read it; ssg cannot tell whether that is everyone.",
        }[private]
        state = self._pull["state"].lower()
        return Outlook(
            f'a comment by {self._login} on "{self._pull["title"]}" ({self.place})',
            f"{readers} GitHub emails a new comment to subscribers at once, and shows its earlier versions.",
            keeps_revisions=True,
            max_chars=_MAX_CHARS - len(_marker("", "0" * NAME_BYTES * 2, "")),
            notes=() if state == "open" else (f"This pull request is {state}.",),
        )

    def find(self, key: str, listed: Share | None) -> Location | None:
        found = [
            Location(marker["name"], comment["html_url"], marker["note"] or "")
            for comment, marker in self._marked()
            if marker["conversation"] == name_digest(key) and self._is_own(comment)
        ]
        return found[-1] if found else None

    def put(self, share: Share, parcel: Parcel) -> str:
        body = {"body": _marker(share.key, share.name, parcel.note) + parcel.markdown}
        if earlier := parse_link(share.link):
            with suppress(NotFoundError):  # Deleted by hand a moment ago.
                return self._api.change("PATCH", self._issues(f"comments/{earlier[1]}"), body)["html_url"]
        return self._api.change("POST", self._issues(f"{self._number}/comments"), body)["html_url"]

    def delete(self, location: Location) -> bool:
        if found := parse_link(location.link):
            comment = self._api.get(self._issues(f"comments/{found[1]}"))
        else:
            comment = next((comment for comment, marker in self._marked() if marker["name"] == location.name), None)
        if not comment:
            return False
        if not self._is_own(comment):
            raise ShareError(f"That comment is not by {self._login}. Run `gh auth login` as its author.")
        if not (location.name or _MARKER.match(comment["body"])):
            raise ShareError("ssg did not write that comment, so it is left as it is. Delete it on GitHub.")
        self._api.change("DELETE", self._issues(f"comments/{comment['id']}"))
        return True

    def _marked(self) -> Iterator[tuple[Any, re.Match[str]]]:
        for comment in self._api.each(self._issues(f"{self._number}/comments")):
            if marker := _MARKER.match(comment["body"]):
                yield comment, marker

    def _is_own(self, comment: Any) -> bool:
        return (comment["user"] or {}).get("login") == self._login

    def _issues(self, path: str) -> str:
        return f"repos/{self._repository}/issues/{path}"


def _marker(key: str, name: str, note: str) -> str:
    return f"<!-- ssg-share {name_digest(key)} {name} -->\n<!-- {note} -->\n\n"


def _resolve(which: str, folder: Path) -> Any:
    """Left to gh, which knows about forks, push remotes and `gh pr checkout`."""
    result = gh("pr", "view", "--json=url,title,state", *(["--", which] if which else []), cwd=folder)
    if not result.status:
        return json.loads(result.output)
    said = result.complaint
    if "HTTP 401" in said:
        raise ShareError(f"gh's login has expired or is wrong ({said}). Run `gh auth login`.")
    if re.search(r'error connecting|dial (tcp|unix)|Post "http|HTTP 5\d\d', said):
        raise ShareError(f"gh could not reach GitHub ({said}). Check the network, and run the command again.")
    advice = "Open one with `gh pr create`, or name one by its number, URL or branch."
    raise ShareError(f"Found no pull request ({said}). {advice}")
