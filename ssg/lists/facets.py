"""The facts that lists and search are narrowed by, and the orders of a list."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import UTC
from functools import lru_cache
from hashlib import blake2s
from typing import NamedTuple

from ssg.group.words import VERDICTS
from ssg.lists.entry import IndexEntry

FACETS: dict[str, Callable[[IndexEntry], Sequence[str]]] = {
    "verdict": lambda entry: [VERDICTS.get(entry.verdict, "")],
    "agent": lambda entry: [entry.agent],
    "model": lambda entry: entry.models,
    "project": lambda entry: [entry.project],
    "author": lambda entry: [entry.author],
    "tag": lambda entry: entry.tags,
}
_MEASURES: dict[str, Callable[[IndexEntry], float | None]] = {
    "cost": lambda entry: entry.cost,
    "score": lambda entry: entry.score,
}


class Subset(NamedTuple):
    """The entries that have one value. Its list's URL is `stem` and `.html`."""

    name: str
    stem: str
    entries: list[IndexEntry]


def listed(entries: Sequence[IndexEntry]) -> list[IndexEntry]:
    """The entries that an index may show, newest first, and the undated last: runs by task and trial."""

    def age(entry: IndexEntry) -> tuple[float, list[str], list[str], str]:
        date = entry.date and entry.date.replace(tzinfo=entry.date.tzinfo or UTC)
        return (
            -date.timestamp() if date else float("inf"),
            natural_sort_key(entry.task),
            natural_sort_key(entry.trial),
            entry.url,
        )

    return sorted((entry for entry in entries if not entry.unlisted), key=age)


def natural_sort_key(name: str) -> list[str]:
    """A key that sorts `2` before `10`."""
    return [piece.zfill(20) if piece.isdigit() else piece for piece in re.split(r"([0-9]+)", name.casefold())]


@lru_cache(maxsize=4096)
def stem_of(kind: str, value: str) -> str:
    """Values that differ only in letter case are one, but for tasks. Others never share a page."""
    name = value if kind == "task" else value.casefold()
    slug = re.sub(r"[^\w-]+", "-", name.casefold()).strip("-")[:40]
    mark = blake2s(name.encode(errors="replace"), digest_size=3 if kind == "tag" else 8).hexdigest()
    return f"index~{kind}-{slug}" + ("" if slug == name else f".{mark}")


def list_url(kind: str, value: str) -> str:
    """The list of all that have this value."""
    return f"{stem_of(kind, value)}.html"


def subsets(kind: str, entries: Sequence[IndexEntry]) -> list[Subset]:
    """One for each value of a facet, or each task, by name."""
    found: dict[str, Subset] = {}
    for entry in entries:
        values = [entry.task] if kind == "task" else FACETS[kind](entry)
        for stem, value in {stem_of(kind, value): value for value in values if value or kind == "tag"}.items():
            found.setdefault(stem, Subset(value, stem, [])).entries.append(entry)
    return sorted(found.values(), key=lambda subset: f"{subset.stem}.html")


def useful_subsets(kind: str, entries: Sequence[IndexEntry]) -> list[Subset]:
    """The subsets of a facet, the largest first; or none, unless one has several entries and yet not all."""
    found = sorted(subsets(kind, entries), key=lambda subset: -len(subset.entries))
    least = 1 if kind == "verdict" else 2
    return found if any(least <= len(subset.entries) < len(entries) for subset in found) else []


def useful_facets(entries: Sequence[IndexEntry]) -> dict[str, list[Subset]]:
    """The facets that have lists, by kind. Models have none if they part the entries just as agents do."""
    found = {kind: useful_subsets(kind, entries) for kind in ("agent", "model", "project", "author")}
    if _groups(found["model"]) == _groups(found["agent"]):
        del found["model"]
    return {kind: own for kind, own in found.items() if own}


def _groups(found: list[Subset]) -> set[tuple[str, ...]]:
    return {tuple(entry.url for entry in subset.entries) for subset in found}


def has_own_scores(entries: Iterable[IndexEntry]) -> bool:
    """Whether scores say more than verdicts. One of 0 or 1 beside a verdict does not."""
    return any(entry.score is not None and not (entry.verdict and entry.score in (0, 1)) for entry in entries)


def orders(entries: list[IndexEntry]) -> Iterator[tuple[str, list[IndexEntry]]]:
    """The entries by date, as they come, and then in each other order that tells something, the most first."""
    yield "date", entries
    for name, measure in _MEASURES.items():
        if len(set(map(measure, entries)) - {None}) > 1 and (name != "score" or has_own_scores(entries)):
            yield name, sorted(entries, key=lambda entry: _most_first(measure(entry)))


def _most_first(value: float | None) -> float:
    return float("inf") if value is None else -value
