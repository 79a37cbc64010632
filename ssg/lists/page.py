"""One page of a list, as templates see it."""

from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

import msgspec

from ssg.group.short_text import shorten
from ssg.group.words import MONTHS
from ssg.lists import words
from ssg.lists.columns import IN_EVERY_ENTRY, Column
from ssg.lists.entry import IndexEntry
from ssg.lists.grid import Grid
from ssg.lists.trail import HOME, Trail
from ssg.urls import part_url

_ROW_WIDTH, _LINK_PADDING = 100, 8
"""In characters: the room of a row of links with no fold, and what each link takes besides its name."""


class ListLink(NamedTuple):
    """A link to another list."""

    name: str
    url: str
    size: int = 0
    current: bool = False


class LinkRow(NamedTuple):
    """A row of links: to folders, to the values of a facet, or to other views of a list."""

    name: str
    links: Sequence[ListLink]

    @property
    def folded(self) -> bool:
        """On a phone, it would push the list itself out of sight."""
        return len(self.links) > 1 and sum(len(link.name) + _LINK_PADDING for link in self.links) > _ROW_WIDTH

    @property
    def preview(self) -> str:
        return shorten(", ".join(link.name for link in self.links[:_ROW_WIDTH]), 160)


class IndexPage(msgspec.Struct, frozen=True, kw_only=True):
    """One page of one list."""

    kind: str
    """`site`, `folder`, `task` or a facet."""
    name: str
    view: str = ""
    """In words, how it differs from the plain list: its verdict and its order, or that it is the grid."""
    first_url: str = HOME
    number: int = 1
    last: int = 1
    entries: Sequence[IndexEntry] = ()
    total: int = 0
    summary: Sequence[str] = ()
    trail: Trail = Trail()
    folders: Sequence[ListLink] = ()
    tags: Sequence[ListLink] = ()
    facets: Sequence[LinkRow] = ()
    switches: Sequence[LinkRow] = ()
    """Other views of the same list: by verdict, and in other orders."""
    table: bool = False
    columns: Sequence[Column] = ()
    grid: Grid | None = None
    by_month: bool = False
    distinctions: dict[str, str] = {}
    """By URL, what tells apart entries that would look the same."""

    @property
    def url(self) -> str:
        return part_url(self.first_url, self.number)

    @property
    def choices(self) -> list[LinkRow]:
        """The ways to a narrower list."""
        rows = (LinkRow(words.FOLDERS, self.folders), LinkRow(words.TAGS, self.tags), *self.facets)
        return [row for row in rows if row.links]

    @property
    def months(self) -> list[tuple[str, list[IndexEntry]]]:
        """The entries under their headings. A list that is not by month has one group, with no heading."""
        if not self.by_month:
            return [("", list(self.entries))]
        return [(month, list(own)) for month, own in groupby(self.entries, month_of)]

    def particulars(self, entry: IndexEntry) -> list[tuple[str, str]]:
        """For a list's entry: the name and text of each column that it does not show in any case."""
        named = ((column.name, column.text(entry)) for column in self.columns if column.kind not in IN_EVERY_ENTRY)
        return [(name, text) for name, text in named if text]


def month_of(entry: IndexEntry) -> str:
    return f"{MONTHS[entry.date.month - 1]} {entry.date.year}" if entry.date else words.NO_DATE
