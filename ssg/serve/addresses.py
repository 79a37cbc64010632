"""Which log gives which page, and where a page went when its log was renamed or its name changed."""

import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from ssg.gate import Source
from ssg.settings import page_settings_file

_ID_LENGTH = len("-123abc.html")
"""The name of one conversation among several ends in a digest of its id."""


class Origin(NamedTuple):
    """Where a page comes from."""

    source: Source
    position: int
    """Among the pages of that source."""
    several: bool


class Addresses:
    """Those of one build. `earlier` are the last build's, and `renames` say where some logs have gone since."""

    def __init__(
        self,
        sources: Iterable[tuple[Source, tuple[str, ...]]] = (),
        earlier: "Addresses | None" = None,
        renames: Mapping[Path, Path] | None = None,
    ) -> None:
        listed = list(sources)
        self.sources = [source for source, _ in listed]
        self.origins = {
            url: Origin(source, position, len(urls) > 1) for source, urls in listed for position, url in enumerate(urls)
        }
        self._moved: dict[str, str] = {}
        self._lost: dict[str, Origin] = {}
        if earlier:
            self._follow(earlier, renames or {})

    def find(self, url: str) -> str:
        """The first part of the page that is or was at `url`. Empty if there is none."""
        url = first_part(url)
        return url if url in self.origins else self._moved.get(url, "")

    def _follow(self, earlier: "Addresses", renames: Mapping[Path, Path]) -> None:
        gone = {url: origin for url, origin in (earlier._lost | earlier.origins).items() if url not in self.origins}
        new = (url for url in self.origins if gone and url not in earlier.origins)
        by_mark = {mark: url for url in new for mark in _marks(url, self.origins[url])}
        for url, origin in gone.items():
            marks = (*_marks(url, origin), (renames.get(Path(origin.source.path).resolve()), ""))
            if now := next(filter(None, map(by_mark.get, marks)), ""):
                self._moved[url] = now
            else:
                self._lost[url] = origin
        for url, then in earlier._moved.items():
            if now := self.find(then):
                self._moved[url] = now


def first_part(url: str) -> str:
    """`a.html` for `a~2.html`."""
    return re.sub(r"~[0-9]+(?=\.html$)", "", url)


def renamed(log: Source) -> Path | None:
    """The file that a log has become, if it is gone and one beside it has its size and time.

    Not while its settings are left behind, as they may keep something out of the page.
    """
    path = Path(log.path)
    with suppress(OSError):
        for other in () if path.exists() else path.parent.glob(f"*{path.suffix}"):
            if ((info := other.stat()).st_size, info.st_mtime) == (log.size, log.modified):
                return other if page_settings_file(other).exists() or not log.has_settings else None
    return None


def _marks(url: str, origin: Origin) -> Iterator[tuple[object, ...]]:
    """What to know a page by. Renaming a file keeps its size and time, and a new `slug` keeps its path."""
    source, conversation = origin.source, url[-_ID_LENGTH:] if origin.several else ""
    yield Path(source.path).resolve(), conversation
    yield source.size, source.modified, conversation
