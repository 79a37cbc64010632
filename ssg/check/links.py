"""The rules that links, anchors and assets resolve.

Letter case must match, and a link may not leave the site's folder. The 404 page may use absolute URLs under the site's
address, which comes from the index's canonical link, else `base_url`, else the page's own link home.
"""

from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path
from urllib.parse import unquote

from ssg.check import safety
from ssg.check.files import Scan, is_page
from ssg.check.findings import Fault, quote
from ssg.check.references import Reference


class Links:
    """Follows references among files. `root` is the site's folder, or None for a page on its own."""

    def __init__(self, root: Path | None, base_url: str, scan: Callable[[Path], Scan]) -> None:
        self.root = root
        self.base_url = base_url
        self.scan = scan
        self.assets: set[Path] = set()
        """The files that the pages followed so far load."""
        self._listing = cache(_listing)
        self._target = cache(self._find)

    def faults(self, file: Path, scan: Scan) -> Iterator[Fault]:
        # A host shows the 404 page at any address, so that page alone may link from the top of the site.
        address = (self.base_url or _own_address(scan)) if scan.kind == "not-found" else ""
        for written in scan.references:
            reference = written.joined_to(scan.base)
            inside = _within_site(reference, address) if address else None
            if inside is None:
                yield from safety.url_faults([reference])
            if reference.use == "mention":
                continue
            if inside is not None:
                yield from self._follow(written, inside or "index.html", file)
            elif reference.scheme:
                continue
            elif reference.url.startswith("/"):
                yield Fault(written.line, written.use, "a relative URL", quote(written.url))
            else:
                yield from self._follow(written, reference.url, file)

    def _follow(self, reference: Reference, url: str, file: Path) -> Iterator[Fault]:
        address, _, fragment = url.partition("#")
        path = unquote(address.partition("?")[0])
        target = self._target(file.parent, path) if path else file
        if target is None:
            yield Fault(reference.line, reference.use, f"a file of the site at {quote(reference.url)}", "none")
            return
        if reference.use == "asset":
            self.assets.add(target)
        if fragment and is_page(target):
            yield from self.scan(target).anchor_faults(reference)

    def _find(self, folder: Path, path: str) -> Path | None:
        """Walk by listings, so that a wrong letter case fails here as it would on the host."""
        names = path.split("/")
        for name in names:
            if name == ".." and folder != self.root:
                folder = folder.parent
            elif name in self._listing(folder):
                folder = folder / name
            elif name not in ("", "."):
                return None
        if folder.is_dir():
            folder /= "index.html"
        return folder if folder.is_file() else None


def _within_site(reference: Reference, address: str) -> str | None:
    """An absolute URL as a path from the top of the site, if it is under the site's address."""
    origin = "/".join(address.split("/")[:3]) if "//" in address else ""
    url = origin + reference.url if reference.url.startswith("/") and not reference.scheme else reference.url
    return url.removeprefix(address) if url.startswith(address) else None


def _own_address(not_found: Scan) -> str:
    """Where a 404 page says that its site is: at its `<base>`, or the link to the index."""
    links = (reference for reference in not_found.references if reference.use == "link")
    homes = (link.url.removesuffix("index.html") for link in links if link.scheme or link.url.startswith("/"))
    return not_found.base or min((home for home in homes if home.endswith("/")), key=len, default="/")


def _listing(folder: Path) -> frozenset[str]:
    try:
        return frozenset(entry.name for entry in folder.iterdir())
    except OSError:
        return frozenset()
