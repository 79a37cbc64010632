"""Plans the pages that list transcripts: all of them, each folder's and each tag's."""

import re
from collections.abc import Iterator, Sequence
from datetime import UTC
from hashlib import blake2s
from typing import NamedTuple

from ssg.rendering.page import IndexEntry, part_url

HOME = "index.html"


class Shelf(NamedTuple):
    """A folder or a tag."""

    name: str
    url: str
    size: int


class IndexPage(NamedTuple):
    """One page of one list."""

    url: str
    kind: str
    """`site`, `folder` or `tag`."""
    name: str
    entries: Sequence[IndexEntry]
    total: int
    folders: Sequence[Shelf]
    tags: Sequence[Shelf]
    number: int
    last: int
    first_url: str


def listed(entries: Sequence[IndexEntry]) -> list[IndexEntry]:
    """The entries that an index may show, newest first, and the undated last."""

    def age(entry: IndexEntry) -> tuple[float, str]:
        date = entry.date and entry.date.replace(tzinfo=entry.date.tzinfo or UTC)
        return (-date.timestamp() if date else float("inf"), entry.url)

    return sorted((entry for entry in entries if not entry.unlisted), key=age)


def tag_url(tag: str) -> str:
    """Tags that differ only in letter case are one tag. Others never share a page, even if their letters agree."""
    name = tag.casefold()
    slug = re.sub(r"[^\w-]+", "-", name).strip("-")[:40]
    mark = "" if slug == name else "." + blake2s(name.encode(errors="replace"), digest_size=3).hexdigest()
    return f"index~tag-{slug}{mark}.html"


def index_pages(entries: Sequence[IndexEntry], size: int) -> Iterator[IndexPage]:
    """Every page of every list. A folder's list has the transcripts of its subfolders too."""
    by_folder: dict[str, list[IndexEntry]] = {"": []}
    by_tag: dict[str, list[IndexEntry]] = {}
    names: dict[str, str] = {}
    for entry in entries:
        steps = entry.url.split("/")
        for depth in range(len(steps)):
            by_folder.setdefault("/".join(steps[:depth]), []).append(entry)
        for url, tag in {tag_url(tag): tag for tag in entry.tags}.items():
            by_tag.setdefault(url, []).append(entry)
            names.setdefault(url, tag)
    inside: dict[str, list[Shelf]] = {}
    for folder in sorted(filter(None, by_folder)):
        parent, _, name = folder.rpartition("/")
        inside.setdefault(parent, []).append(Shelf(name, f"{folder}/{HOME}", len(by_folder[folder])))
    tags = [Shelf(names[url], url, len(tagged)) for url, tagged in sorted(by_tag.items())]
    for folder, found in by_folder.items():
        url, kind = (f"{folder}/{HOME}", "folder") if folder else (HOME, "site")
        yield from _paged(url, kind, folder, found, inside.get(folder, []), [] if folder else tags, size)
    for tag in tags:
        yield from _paged(tag.url, "tag", tag.name, by_tag[tag.url], [], [], size)


def _paged(
    url: str, kind: str, name: str, entries: list[IndexEntry], folders: list[Shelf], tags: list[Shelf], size: int
) -> Iterator[IndexPage]:
    last = max(-(-len(entries) // size), 1)
    for number in range(1, last + 1):
        shelves = (folders, tags) if number == 1 else ([], [])
        shown = entries[(number - 1) * size : number * size]
        yield IndexPage(part_url(url, number), kind, name, shown, len(entries), *shelves, number, last, url)
