"""Plans the pages that list transcripts. docs/archive.md states the rules.

An entry is in the site's list and in those of its folders, its values and its task. Each such list can be narrowed by
verdict or put in one of two other orders, and no list but the site's names the values of a facet. So the pages grow no
faster than the site.
"""

from collections.abc import Iterator
from math import ceil

from msgspec.structs import replace

from ssg.group.figures import compact, duration
from ssg.group.short_text import count, shorten
from ssg.lists import words
from ssg.lists.benchmarks import OF_BENCHMARK, benchmarks_of, by_benchmark
from ssg.lists.columns import Column, columns_from_setting, default_columns, distinctions
from ssg.lists.entry import IndexEntry
from ssg.lists.facets import Subset, orders, subsets, useful_facets, useful_subsets
from ssg.lists.grid import by_trial, grids, rate_of
from ssg.lists.page import IndexPage, LinkRow, ListLink, month_of
from ssg.lists.trail import HOME, Link, Trail, down_to
from ssg.settings import Settings

_SHORT_LIST = 10
"""A list of no more entries needs no headings."""
_SITE = HOME.removesuffix(".html")


def index_pages(entries: list[IndexEntry], settings: Settings) -> Iterator[IndexPage]:
    """Every page of every list of these entries, which are in the order of `listed`."""
    table = settings.index_layout == "table"
    site = IndexPage(kind="site", name="", table=table, columns=_columns(entries, settings))
    facets = useful_facets(entries)
    tags, folders = subsets("tag", entries), _folders(entries)
    inside: dict[str, list[ListLink]] = {}
    for path, folder in folders.items():
        inside.setdefault(path.rpartition("/")[0], []).append(_link_to(folder))

    choices = [LinkRow(words.KINDS[kind], list(map(_link_to, found))) for kind, found in facets.items()]
    home = replace(site, folders=inside.get("", []), tags=list(map(_link_to, tags)), facets=choices)
    benchmarks = benchmarks_of(entries)
    names, tasks = subsets("task", entries), _tasks(entries, benchmarks)
    # A run's page links to the list of its task's name, so that is made even if it holds several tasks.
    task_lists = {task.stem: task for task in (*names, *tasks)}
    yield from _with_tasks(home, Subset("", _SITE, entries), tasks, list(task_lists.values()), settings)
    for path, folder in folders.items():
        page = replace(site, kind="folder", name=path, trail=Trail(down_to(path)[:-1]), folders=inside.get(path, []))
        # If the site's list of a task has runs from elsewhere, the folder has its own.
        own = [
            task
            if len(task.entries) == len(task_lists[task.stem].entries)
            else task._replace(stem=f"{path}/{task.stem}")
            for task in _tasks(folder.entries, benchmarks)
        ]
        apart = [task for task in own if task.stem not in task_lists] if _has_grid(own) else []
        yield from _with_tasks(page, folder, own, apart, settings)
    below = Trail(down_to(""))
    for kind, found in (facets | {"tag": tags}).items():
        for subset in found:
            yield from _views(replace(site, kind=kind, name=subset.name, trail=below), subset, settings)


def _folders(entries: list[IndexEntry]) -> dict[str, Subset]:
    """By path. A folder's list has the transcripts of its subfolders too."""
    found: dict[str, Subset] = {}
    for entry in entries:
        *steps, _ = entry.url.split("/")
        for depth, name in enumerate(steps, 1):
            path = "/".join(steps[:depth])
            found.setdefault(path, Subset(name, f"{path}/{_SITE}", [])).entries.append(entry)
    return dict(sorted(found.items()))


def _tasks(entries: list[IndexEntry], benchmarks: dict[str, str]) -> list[Subset]:
    return [task for named in subsets("task", entries) for task in by_benchmark(named, benchmarks)]


def _has_grid(tasks: list[Subset]) -> bool:
    return any(len(task.entries) > 1 for task in tasks)


def _with_tasks(
    page: IndexPage, whole: Subset, tasks: list[Subset], with_list: list[Subset], settings: Settings
) -> Iterator[IndexPage]:
    """The views of the site or a folder, the grid of its `tasks`, and a list for those that are `with_list`."""
    url = f"{whole.stem}~grid.html"
    parts = list(grids(tasks, settings.index_size)) if _has_grid(tasks) else []
    to_grid = Link(words.GRID, url) if parts else None
    yield from _views(replace(page, trail=page.trail._replace(beside=to_grid)), whole, settings)
    below = replace(_without_link_rows(page), trail=Trail(down_to(page.name)))
    grid_page = replace(below, view=words.GRID, first_url=url, last=len(parts), total=len(whole.entries))
    for number, (grid, runs) in enumerate(parts, 1):
        summary = [grid.summary[0], *filter(None, [grid.rate.text]), *grid.summary[1:]]
        yield replace(grid_page, number=number, grid=grid, entries=runs, summary=summary)
    task_page = replace(below, kind="task", trail=below.trail._replace(beside=to_grid))
    namesakes: dict[str, list[ListLink]] = {}
    for task in tasks:
        namesakes.setdefault(task.stem.rpartition(OF_BENCHMARK)[0], []).append(_link_to(task))
    for task in with_list:
        own = replace(task_page, name=shorten(task.name, 120), first_url=f"{task.stem}.html")
        if task.stem in namesakes:
            own = replace(own, facets=[LinkRow(words.TASKS, namesakes[task.stem])])
        yield from _paged(own, by_trial(task.entries), settings)


def _views(page: IndexPage, whole: Subset, settings: Settings) -> Iterator[IndexPage]:
    """A list in each of its orders, and by verdict. Only the site's list has all its pages in every order."""
    found = sorted(useful_subsets("verdict", whole.entries), key=lambda verdict: verdict.name, reverse=True)
    verdicts = [verdict._replace(stem=whole.stem + verdict.stem.removeprefix(_SITE)) for verdict in found]
    verdict_links = [_link_to(each) for each in (whole._replace(name=words.ALL), *verdicts)]
    names = words.ORDERS if any(entry.date for entry in whole.entries) else words.ORDERS | {"date": words.UNDATED}
    ordered = dict(orders(whole.entries))
    urls = {order: f"{whole.stem}.html" if order == "date" else f"{whole.stem}~by-{order}.html" for order in ordered}
    order_links = [ListLink(names[order], url) for order, url in urls.items()]

    for order, entries in ordered.items():
        by_date = order == "date"
        switches = _switch(words.KINDS["verdict"], verdict_links, urls["date"])
        switches += _switch(words.ORDER, order_links, urls[order])
        view = replace(page, view="" if by_date else names[order], first_url=urls[order], switches=switches)
        view = replace(view, by_month=by_date and _spans_months(entries))
        yield from _paged(view, entries, settings, only_first=not by_date and page.kind != "site")
    for verdict in verdicts:
        url = f"{verdict.stem}.html"
        switches = _switch(words.KINDS["verdict"], verdict_links, url)
        view = replace(_without_link_rows(page), view=verdict.name, first_url=url, switches=switches)
        yield from _paged(replace(view, by_month=_spans_months(verdict.entries)), verdict.entries, settings)


def _switch(name: str, links: list[ListLink], current: str) -> list[LinkRow]:
    """The row of these links, unless it would offer no choice."""
    return [LinkRow(name, [link._replace(current=link.url == current) for link in links])] if len(links) > 1 else []


def _paged(
    page: IndexPage, entries: list[IndexEntry], settings: Settings, only_first: bool = False
) -> Iterator[IndexPage]:
    size = settings.index_size
    last = max(ceil(len(entries) / size), 1)
    rate = rate_of(entries)
    summary = [count(len(entries), "transcript")]
    is_several_tasks = page.kind == "task" and page.facets
    if (rate.mixed or not page.view) and not is_several_tasks:
        summary.append(rate.text)
    summary += _totals(entries)
    if only_first and last > 1:
        last, summary = 1, [*summary, words.FIRST_ONLY.format(size)]
    columns = _columns(entries, settings) if page.table else page.columns
    page = replace(page, total=len(entries), last=last, summary=list(filter(None, summary)), columns=columns)
    for number in range(1, last + 1):
        shown = entries[(number - 1) * size : number * size]
        own = page if number == 1 else _without_link_rows(page)
        yield replace(own, number=number, entries=shown, distinctions=distinctions(shown, columns, page.table))


def _totals(entries: list[IndexEntry]) -> Iterator[str]:
    """The tokens and active time of a list. Where some logs do not tell, it says how many do."""
    tokens = [entry.tokens for entry in entries if entry.tokens]
    seconds = [entry.seconds for entry in entries if entry.seconds]
    for known, text in (
        (tokens, words.TOKENS.format(compact(sum(tokens)))),
        (seconds, words.ACTIVE.format(duration(sum(seconds)))),
    ):
        if known:
            yield text if len(known) == len(entries) else words.IN_SOME.format(text, len(known))


def _columns(entries: list[IndexEntry], settings: Settings) -> list[Column]:
    if settings.columns:
        return columns_from_setting(settings.columns, entries)
    return default_columns(entries, settings.index_layout == "table")


def _spans_months(entries: list[IndexEntry]) -> bool:
    return len(entries) > _SHORT_LIST and len(set(map(month_of, entries))) > 1


def _without_link_rows(page: IndexPage) -> IndexPage:
    """The page without the links whose number grows with the site."""
    return replace(page, folders=(), tags=(), facets=())


def _link_to(subset: Subset) -> ListLink:
    return ListLink(subset.name, f"{subset.stem}.html", len(subset.entries))
