"""Plans the pages that list transcripts. docs/archive.md states the rules.

An entry is in the site's list and in those of its folders, its values and its task. Each such list can be narrowed by
verdict alone and has at most four orders, and no list but the site's names the values of a facet. So the pages grow no
faster than the site.
"""

from collections.abc import Iterator, Sequence
from math import ceil
from typing import NamedTuple

import msgspec
from msgspec.structs import replace

from ssg.group.short_text import count, shorten
from ssg.lists import words
from ssg.lists.columns import IN_EVERY_ENTRY, Column, columns_from_setting, default_columns
from ssg.lists.entry import IndexEntry
from ssg.lists.facets import FACETS, Subset, orders, subsets, useful_subsets
from ssg.lists.grid import Grid, by_trial, grids, rate_of
from ssg.lists.trail import HOME, Link, Trail, down_to
from ssg.settings import Settings
from ssg.urls import part_url

_ROW_WIDTH, _LINK_PADDING = 100, 8
"""In characters: the room of a row of links with no fold, and what each link takes besides its name."""
_SITE = HOME.removesuffix(".html")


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

    @property
    def url(self) -> str:
        return part_url(self.first_url, self.number)

    @property
    def choices(self) -> list[LinkRow]:
        """The ways to a narrower list."""
        rows = (LinkRow(words.FOLDERS, self.folders), LinkRow(words.TAGS, self.tags), *self.facets)
        return [row for row in rows if row.links]

    def particulars(self, entry: IndexEntry) -> list[tuple[str, str]]:
        """For a list's entry: the name and text of each column that it does not show in any case."""
        named = ((column.name, column.text(entry)) for column in self.columns if column.kind not in IN_EVERY_ENTRY)
        return [(name, text) for name, text in named if text]


def index_pages(entries: list[IndexEntry], settings: Settings) -> Iterator[IndexPage]:
    """Every page of every list of these entries, which are in the order of `listed`."""
    size, table = settings.index_size, settings.index_layout == "table"
    shown = columns_from_setting(settings.columns, entries) if settings.columns else default_columns(entries, table)
    site = IndexPage(kind="site", name="", table=table, columns=shown)
    facets = {kind: useful_subsets(kind, entries) for kind in FACETS if kind not in ("verdict", "tag")}
    tags, folders = subsets("tag", entries), _folders(entries)
    inside: dict[str, list[ListLink]] = {}
    for path, folder in folders.items():
        inside.setdefault(path.rpartition("/")[0], []).append(_link_to(folder))

    choices = [LinkRow(words.KINDS[kind], list(map(_link_to, found))) for kind, found in facets.items() if found]
    home = replace(site, folders=inside.get("", []), tags=list(map(_link_to, tags)), facets=choices)
    yield from _with_grid(home, Subset("", _SITE, entries), size)
    for path, folder in folders.items():
        trail = Trail(down_to(path)[:-1])
        page = replace(site, kind="folder", name=path, trail=trail, folders=inside.get(path, []))
        yield from _with_grid(page, folder, size)
    below = Trail(down_to(""))
    for kind, found in (facets | {"tag": tags}).items():
        for subset in found:
            yield from _views(replace(site, kind=kind, name=subset.name, trail=below), subset, size)
    tasks = subsets("task", entries)
    if any(len(task.entries) > 1 for task in tasks):
        below = below._replace(beside=Link(words.GRID, _grid_url(_SITE)))
    for task in tasks:
        page = replace(site, kind="task", name=shorten(task.name, 120), trail=below, first_url=f"{task.stem}.html")
        yield from _paged(page, by_trial(task.entries), size)


def _folders(entries: list[IndexEntry]) -> dict[str, Subset]:
    """By path. A folder's list has the transcripts of its subfolders too."""
    found: dict[str, Subset] = {}
    for entry in entries:
        *steps, _ = entry.url.split("/")
        for depth, name in enumerate(steps, 1):
            path = "/".join(steps[:depth])
            found.setdefault(path, Subset(name, f"{path}/{_SITE}", [])).entries.append(entry)
    return dict(sorted(found.items()))


def _with_grid(page: IndexPage, whole: Subset, size: int) -> Iterator[IndexPage]:
    """The views of the site or a folder, and its grid if it has one."""
    parts, url = list(grids(whole.entries, size)), _grid_url(whole.stem)
    trail = page.trail._replace(beside=Link(words.GRID, url) if parts else None)
    yield from _views(replace(page, trail=trail), whole, size)
    above = replace(
        _without_link_rows(page), view=words.GRID, trail=Trail(down_to(page.name)), first_url=url, last=len(parts)
    )
    for number, (grid, runs) in enumerate(parts, 1):
        summary = [grid.summary[0], *filter(None, [grid.rate.text]), *grid.summary[1:]]
        yield replace(above, number=number, grid=grid, entries=runs, total=len(whole.entries), summary=summary)


def _views(page: IndexPage, whole: Subset, size: int) -> Iterator[IndexPage]:
    """A list, whole and by verdict, in each of its orders. Only the site's list has all its pages in every order."""
    verdicts = sorted(useful_subsets("verdict", whole.entries), key=lambda verdict: verdict.name, reverse=True)
    parts = [whole._replace(name=words.ALL)]
    parts += (verdict._replace(stem=whole.stem + verdict.stem.removeprefix(_SITE)) for verdict in verdicts)
    names = words.ORDERS if any(entry.date for entry in whole.entries) else words.ORDERS | {"date": words.UNDATED}
    for part in parts:
        narrowed = part is not parts[0]
        by_verdict = LinkRow(words.KINDS["verdict"], [_link_to(each)._replace(current=each is part) for each in parts])
        ordered = dict(orders(part.entries))
        urls = {order: f"{part.stem}{'' if order == 'date' else f'~by-{order}'}.html" for order in ordered}
        for order, entries in ordered.items():
            links = [ListLink(names[each], url, current=each == order) for each, url in urls.items()]
            differences = [part.name] if narrowed else []
            if order != "date":
                differences.append(words.ORDERS[order])
            view = replace(
                _without_link_rows(page) if narrowed else page,
                view=", ".join(differences),
                first_url=urls[order],
                switches=[choice for choice in (by_verdict, LinkRow(words.ORDER, links)) if len(choice.links) > 1],
            )
            yield from _paged(view, entries, size, only_first=order != "date" and page.kind != "site")


def _paged(page: IndexPage, entries: list[IndexEntry], size: int, only_first: bool = False) -> Iterator[IndexPage]:
    last = max(ceil(len(entries) / size), 1)
    rate = rate_of(entries)
    summary = [count(len(entries), "transcript")]
    if rate.mixed or not page.view:
        summary.append(rate.text)
    if only_first and last > 1:
        last, summary = 1, [*summary, words.FIRST_ONLY.format(size)]
    page = replace(page, total=len(entries), last=last, summary=list(filter(None, summary)))
    for number in range(1, last + 1):
        yield replace(
            page if number == 1 else _without_link_rows(page),
            number=number,
            entries=entries[(number - 1) * size : number * size],
        )


def _without_link_rows(page: IndexPage) -> IndexPage:
    """The page without the links whose number grows with the site."""
    return replace(page, folders=(), tags=(), facets=())


def _link_to(subset: Subset) -> ListLink:
    return ListLink(subset.name, f"{subset.stem}.html", len(subset.entries))


def _grid_url(stem: str) -> str:
    return f"{stem}~grid.html"
