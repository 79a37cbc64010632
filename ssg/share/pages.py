"""One page, under a name that cannot be guessed, on the Pages branch."""

import re
from functools import cached_property

from ssg.share.branch import SHARED, Branch, Files
from ssg.share.destination import NAME_PATTERN, Destination, Location, Outlook, Parcel
from ssg.share.errors import ShareError
from ssg.share.hosts import DELAY, Hosting, hosting
from ssg.share.share_list import Share

_LINK = re.compile(rf"/{SHARED}({NAME_PATTERN})\b")


def parse_link(link: str) -> str | None:
    """The name in a shared page's link."""
    return found[1] if (found := _LINK.search(link.lower())) else None


class Pages(Destination):
    """A branch that is served at `base_url`, or else at the address that its CNAME file or its remote gives."""

    kind = "pages"
    formats = ("html",)
    remains = (
        "The host may serve it for some minutes more. Clones, forks, caches and old deployments may keep it, "
        "and GitHub shows a replaced commit to anyone who has its id until its support purges it."
    )

    def __init__(self, branch: Branch, base_url: str = "") -> None:
        self._branch, self._base_url = branch, base_url
        self.place = branch.place
        self.route = {"remote": branch.remote.url, "branch": branch.name, "folder": str(branch.remote.folder)}

    @cached_property
    def _hosting(self) -> Hosting:
        found = hosting(self._branch, self._base_url)
        if not found.address:
            advice = "Set `base_url` under [share] in the site's settings, or beside this `remote` in your own."
            raise ShareError(f"ssg cannot tell at what address {self._branch} is served. {advice}")
        return found

    def look(self) -> Outlook:
        host = self._hosting
        where = f"a page under {host.address}, on {self._branch}"
        return Outlook(
            where,
            host.audience,
            keeps_revisions=False,
            max_bytes=host.file_bytes,
            notes=host.notes,
            is_public=host.is_public,
        )

    def afterword(self) -> str:
        return DELAY

    def find(self, key: str, listed: Share | None) -> Location | None:
        if listed and path_of(listed.name) in self._branch.tip.files:
            return Location(listed.name, self._hosting.address + path_of(listed.name))
        return None

    def put(self, share: Share, parcel: Parcel) -> str:
        page = self._branch.store([(path_of(share.name), parcel.html.encode())])

        def with_page(files: Files) -> Files:
            files = {**files, **page}
            self._hosting.check_fit(files)
            return files

        self._branch.update(with_page)
        return self._hosting.address + path_of(share.name)

    def delete(self, location: Location) -> bool:
        page = path_of(location.name or parse_link(location.link) or "")
        tip = self._branch.tip
        # A page that was deleted by hand is still in the commits before that one.
        if page in tip.files or (location.name and tip.has_history):
            self._branch.update(lambda files: {path: file for path, file in files.items() if path != page})
        return page in tip.files


def path_of(name: str) -> str:
    return f"{SHARED}{name}.html"
