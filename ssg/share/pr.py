"""A comment on a pull request on GitHub."""

import json
import re
from pathlib import Path
from typing import Any

from ssg.share.comment import MAX_CHARS, Comment
from ssg.share.destination import Outlook
from ssg.share.errors import ShareError
from ssg.share.github import GitHub, gh

_PULL = r"https?://(?P<host>[\w.-]+)/(?P<repository>[\w.-]+/[\w.-]+)/pull/(?P<number>[0-9]+)"
_COMMENT = re.compile(rf"(?P<pull>{_PULL})[^#\s]*#issuecomment-(?P<id>[0-9]+)")


def parse_link(link: str) -> tuple[str, str] | None:
    """The pull request's URL and the comment's id in a comment's link."""
    found = _COMMENT.search(link.lower())
    return (found["pull"], found["id"]) if found else None


class PullRequest(Comment):
    """The pull request that `which` names by number, URL or branch, or else that of the branch in `folder`."""

    _edit_method = "PATCH"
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
        api = GitHub(parts["host"])
        self._api, self._login, self._repository = api, api.account().login, parts["repository"]
        issues = f"repos/{self._repository}/issues"
        self._all_path, self._one_path = f"{issues}/{parts['number']}/comments", f"{issues}/comments"

    def look(self) -> Outlook:
        private = (self._api.get(f"repos/{self._repository}") or {}).get("private")
        readers = {
            True: f"Everyone with access to the private repository {self._repository} can read it.",
            False: f"Anyone can read it: {self._repository} is public.",
            None: f"Whoever can see {self._repository} can read it; ssg cannot tell whether that is everyone.",
        }[private]
        is_public = None if private is None else not private
        if is_public and self._api.host != "github.com":  # It may be within a company's network.
            is_public = None
        state = self._pull["state"].lower()
        return Outlook(
            f'a comment by {self._login} on "{self._pull["title"]}" ({self.place})',
            f"{readers} GitHub emails a new comment to subscribers at once, and shows its earlier versions.",
            keeps_revisions=True,
            max_chars=MAX_CHARS,
            is_public=is_public,
            notes=() if state == "open" else (f"This pull request is {state}.",),
        )

    def _link(self, comment: Any) -> str:
        return comment["html_url"]

    def _author(self, comment: Any) -> str:
        return (comment["user"] or {}).get("login", "")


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
