"""A secret gist, with the Markdown and the page."""

import re
from contextlib import suppress
from typing import Any

from ssg.share.destination import NAME_PATTERN, Destination, Location, Outlook, Parcel
from ssg.share.errors import NotFoundError, ShareError
from ssg.share.github import GitHub
from ssg.share.share_list import Share

_PREVIEWER = "gisthost.github.io"
_MAX_BYTES = 10_000_000  # Beyond this, only a clone gives the file.
_MAX_TITLE = 256
_MARKDOWN = "conversation.md"  # GitHub shows files in the order of their names, and this one should lead.
_PAGE = re.compile(rf"page-({NAME_PATTERN})\.html")
_LINK = re.compile(
    r"(?:gist(?:host|preview)\.github\.io/\?|(?:\bgist\.(?P<parent>[\w.-]+)|//(?P<host>[\w.-]+)/gist)/(?:[\w-]+/)?)"
    r"(?P<id>[0-9a-f]{20,})\b"
)


def parse_link(link: str) -> tuple[str, str] | None:
    """The host and the id in a gist's link, or in a previewer's."""
    found = _LINK.search(link.lower().replace("gist.githubusercontent.", "gist.github."))
    return (found["parent"] or found["host"] or "github.com", found["id"]) if found else None


class Gist(Destination):
    """The gists of whoever is logged in. With `previewer`, the link to print shows the page on another site."""

    kind = "gist"
    formats = ("markdown", "html")
    remains = "Its revisions went with it. Forks, clones, downloads and the previews that chat apps made may remain."

    def __init__(self, *, previewer: bool = False, host: str = "") -> None:
        self._account = account = GitHub(host).account()
        self._api, self._previewer = GitHub(account.host), previewer
        self.place, self.route = f"{account.host}/{account.login}", {"host": account.host}
        if account.scopes is not None and "gist" not in account.scopes:
            raise self._no_scope()
        if previewer and account.host != "github.com":
            raise ShareError(f"The previewer cannot read gists on {account.host}. Share without it.")

    def look(self) -> Outlook:
        audience = "Anyone who has the link can read it, and every earlier version of it. It is not listed anywhere."
        if self._previewer:
            audience += f" The link goes through {_PREVIEWER}, a third party, which can then read it too."
        where = f"a secret gist of {self._account.login} on {self._account.host}"
        return Outlook(where, audience, keeps_revisions=True, max_bytes=_MAX_BYTES)

    def find(self, key: str, listed: Share | None) -> Location | None:
        if not listed or not (gist := self._fetch(Location(listed.name, listed.link))):
            return None
        if gist["public"]:
            advice = f"Run `ssg unshare {gist['html_url']}`, and share again for a secret one."
            raise ShareError(f"The gist of this conversation has been made public, so it is not updated. {advice}")
        return Location(listed.name, gist["html_url"])

    def put(self, share: Share, parcel: Parcel) -> str:
        files = {_MARKDOWN: {"content": parcel.markdown}, _page_file(share): {"content": parcel.html}}
        body = {"description": " ".join(parcel.title.split())[:_MAX_TITLE], "files": files}
        if earlier := parse_link(share.link):
            with suppress(NotFoundError):  # Deleted by hand a moment ago.
                return self._api.change("PATCH", f"gists/{earlier[1]}", body)["html_url"]
        try:
            return self._api.change("POST", "gists", body | {"public": False})["html_url"]
        except NotFoundError:
            raise self._no_scope() from None

    def delete(self, location: Location) -> bool:
        if not (gist := self._fetch(location)):
            return False
        if (owner := gist["owner"]["login"]) != self._account.login:
            advice = f"If that account is yours, run `gh auth login` as {owner}."
            raise ShareError(f"That gist is {owner}'s, and gh is logged in as {self._account.login}. {advice}")
        if not (location.name or _name_in(gist)):
            raise ShareError("ssg did not make that gist, so it is left as it is. `gh gist delete` removes any gist.")
        self._api.change("DELETE", f"gists/{gist['id']}")
        return True

    def link_to_print(self, share: Share) -> str:
        found = parse_link(share.link)
        return f"https://{_PREVIEWER}/?{found[1]}/{_page_file(share)}" if self._previewer and found else share.link

    def _fetch(self, location: Location) -> Any:
        if found := parse_link(location.link):
            return self._api.get(f"gists/{found[1]}")
        return next((gist for gist in self._api.each("gists") if _name_in(gist) == location.name), None)

    def _no_scope(self) -> ShareError:
        advice = f"Run `gh auth refresh --hostname {self._account.host} --scopes gist`, or use a token that has it."
        return ShareError(f"gh's token lacks the gist scope. {advice}")


def _page_file(share: Share) -> str:
    return f"page-{share.name}.html"


def _name_in(gist: Any) -> str:
    return next((found[1] for file in gist["files"] if (found := _PAGE.fullmatch(file))), "")
