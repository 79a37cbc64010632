"""What a build has yet to do, from its sources and the state of its site. Nothing here touches a file."""

from collections.abc import Collection, Iterable, Mapping
from typing import NamedTuple

from ssg import urls
from ssg.errors import OutputError
from ssg.gate import Source
from ssg.gate.names import split_extension
from ssg.site.state import BuiltPage, BuiltSource, State
from ssg.system.stamps import digest_of

LISTS, SEARCH = "lists", "search"


class Job(NamedTuple):
    """One source to be made into pages."""

    source: Source
    key: str
    """The digest of all that its pages depend on, other than the files that are read for it."""
    live: bool
    urls: tuple[str, ...] = ()
    """The URLs that its pages must take, where they cannot have those they ask for."""


class Keys(NamedTuple):
    """Digests of the code, settings and theme that each kind of file depends on."""

    pages: str
    lists: str
    search: str
    """Empty if builds make no search index."""


class Plan(NamedTuple):
    """Each step depends on what the ones before it give, so a build does the first that is due and plans again."""

    stale: list[Job]
    """Sources whose pages are not as they should be."""
    misplaced: list[Job]
    """A URL is known only once its log is cleared, so a page that cannot have the one it asks for is made again."""
    lists: str
    """The key of the indexes and the theme's files, if they must be made."""
    search: str
    """The key of the search index, if it must be made."""
    searched: dict[str, str]
    files: dict[str, str]
    """The digest of each file that the site is to have. Any other that ssg wrote is deleted."""

    @property
    def has_work(self) -> bool:
        return bool(self.stale or self.misplaced or self.lists or self.search)


def plan(jobs: Mapping[str, Job], state: State, intact: Collection[str], keys: Keys) -> Plan:
    """`intact` names the sources, and `LISTS` and `SEARCH`, whose inputs and files are as `state` records them."""
    pages = state.pages()
    searched = searched_pages(pages) if keys.search else {}
    lists, search = digest_of(keys.lists, [page.entry for page in pages]), digest_of(keys.search, searched)
    return Plan(
        stale=[job for name, job in jobs.items() if name not in intact],
        misplaced=misplaced(jobs, state.sources),
        lists="" if LISTS in intact and state.lists.key == lists else lists,
        search="" if SEARCH in intact and state.search.key == search else search,
        searched=searched,
        files={path: content for part in (*pages, state.lists, state.search) for path, content in part.files.items()},
    )


def searched_pages(pages: Iterable[BuiltPage]) -> dict[str, str]:
    """The digest of each search document, by the URL of its page."""
    found = {page.entry.url: page.files.get(urls.search_text_url(page.entry.url), "") for page in pages}
    return {url: content for url, content in found.items() if content}


def misplaced(jobs: Mapping[str, Job], built: Mapping[str, BuiltSource]) -> list[Job]:
    """The jobs that would give each page the URL that is its due. A slug counts for more than a file name."""
    ranked = sorted(built.items(), key=lambda item: not item[1].has_slug)
    pages = [(source, page) for _, source in ranked for page in source.pages]
    due = iter(urls.assign([page.wanted_url for _, page in pages], lambda index: _distance(*pages[index])))
    moves = []
    for name, source in ranked:
        own = tuple(next(due) for _ in source.pages)
        if own != tuple(page.entry.url for page in source.pages):
            moves.append(jobs[name]._replace(urls=own))
    return moves


def _distance(source: BuiltSource, page: BuiltPage) -> int:
    """How much of a log's path had to be respelt for its URL. `fix-bug.jsonl` comes before `fix bug.jsonl`."""
    if source.has_slug:
        return -1
    parts, url_parts = split_extension(source.name)[0].split("/"), page.wanted_url.removesuffix(".html").split("/")
    return sum(part != url_part for part, url_part in zip(parts, url_parts, strict=False))


def require_same_owners(before: Mapping[str, BuiltSource], after: Mapping[str, BuiltSource]) -> None:
    """Refuse a build that would give a page's URL to another log, unless a `slug` asks for that.

    Two logs that each have one URL when alone cannot both keep it, and the folder does not say which came first.
    The last build does. It can only stop this one, so what a build writes still depends on the folder alone.
    """
    owners = {urls.fold(page.entry.url): (name, page) for name, source in before.items() for page in source.pages}
    for name, source in after.items():
        for page in source.pages:
            owner, old = owners.get(urls.fold(page.entry.url), (name, page))
            if owner == name or (source.has_slug and not after[owner].has_slug):
                continue
            was_there = any(it.wanted_url == page.wanted_url for it in before[name].pages)
            if not was_there and any(it.wanted_url == old.wanted_url for it in after[owner].pages):
                raise OutputError(
                    f"would take over {old.entry.url} from {after[owner].name}, so the site is as it was. "
                    "Rename it, or set `slug` in a .toml file of the same name.",
                    source.name,
                )
