"""A comment on a pull request or a merge request. A hidden first line tells it from the user's other comments."""

import re
from abc import abstractmethod
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, ClassVar

from ssg.share.api import Api
from ssg.share.destination import NAME_BYTES, NAME_PATTERN, Destination, Location, Parcel
from ssg.share.errors import NotFoundError, ShareError
from ssg.share.share_list import Share
from ssg.system.stamps import name_digest

_MARKER = re.compile(
    rf"<!-- ssg-share (?P<conversation>\w+) (?P<name>{NAME_PATTERN}) -->(?:\s+<!-- (?P<note>[\w+/=]*) -->)?"
    r"(?:\s+\*\*\[Open the full page\]\(<(?P<page>[^\s<>]+)>\))?"
)
_ID = re.compile(r"#(?:issuecomment-|note_)([0-9]+)", re.IGNORECASE)


def _marker(key: str, name: str, note: str) -> str:
    return f"<!-- ssg-share {name_digest(key)} {name} -->\n<!-- {note} -->\n\n"


MAX_CHARS = 65_536 - len(_marker("", "0" * NAME_BYTES * 2, ""))
"""GitHub's limit. GitLab takes a million, which nobody would read in a comment."""


def with_page_link(markdown: str, link: str, afterword: str) -> str:
    """The link stands first, where no text of a log can."""
    return f"**[Open the full page](<{link}>)** {afterword}".rstrip() + f"\n\n{markdown}"


class Comment(Destination):
    """What is alike on GitHub and GitLab."""

    kind = "pr"
    formats = ("markdown",)
    _edit_method: ClassVar[str]
    _api: Api
    _login: str
    _all_path: str
    """Where the API lists the comments, and takes a new one."""
    _one_path: str
    """Where it has one comment, but for that one's id."""

    def link_to(self, page: Destination) -> None:
        """Have the full page go to `page`, if that suits the comment's readers."""
        ours, theirs = self.look(), page.look()
        if ours.is_public is None or ours.is_public != theirs.is_public:
            raise ShareError(f"It would be {theirs.where}, which may not have the same readers as the comment.")
        if theirs.is_brief:
            raise ShareError("Its link would end with your temporary credentials.")
        page.route = page.route | {"comment": self.place}
        self.page, self.formats = page, ("markdown", "html")

    @abstractmethod
    def _link(self, comment: Any) -> str: ...

    @abstractmethod
    def _author(self, comment: Any) -> str: ...

    def find(self, key: str, listed: Share | None) -> Location | None:
        found = [
            (comment, marker)
            for comment, marker in self._marked()
            if marker["conversation"] == name_digest(key) and self._author(comment) == self._login
        ]
        if not found:
            return None
        comment, marker = max(found, key=lambda pair: pair[0]["id"])
        self.linked_page = marker["page"] or ""
        return Location(marker["name"], self._link(comment), marker["note"] or "")

    def put(self, share: Share, parcel: Parcel) -> str:
        body = {"body": _marker(share.key, share.name, parcel.note) + parcel.markdown}
        if earlier := _ID.search(share.link):
            with suppress(NotFoundError):  # Deleted by hand a moment ago.
                return self._link(self._api.change(self._edit_method, f"{self._one_path}/{earlier[1]}", body))
        return self._link(self._api.change("POST", self._all_path, body))

    def delete(self, location: Location) -> bool:
        if found := _ID.search(location.link):
            comment = self._api.get(f"{self._one_path}/{found[1]}")
        else:
            comment = next((comment for comment, marker in self._marked() if marker["name"] == location.name), None)
        if not comment:
            return False
        if self._author(comment) != self._login:
            advice = f"Run `{self._api.program} auth login` as its author."
            raise ShareError(f"That comment is not by {self._login}. {advice}")
        if marker := _MARKER.match(comment["body"]):
            self.linked_page = marker["page"] or ""
        elif not location.name:
            raise ShareError(f"ssg did not write that comment, so it is left as it is. Delete it on {self._api.name}.")
        self._api.change("DELETE", f"{self._one_path}/{comment['id']}")
        return True

    def _marked(self) -> Iterator[tuple[Any, re.Match[str]]]:
        for comment in self._api.each(self._all_path):
            if marker := _MARKER.match(comment["body"]):
                yield comment, marker
