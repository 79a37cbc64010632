"""The facts that lists and search are narrowed by, and the orders of a list."""

import re
from collections.abc import Callable, Iterator, Sequence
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
    "length": lambda entry: entry.prompts + entry.tool_calls,
    "cost": lambda entry: entry.cost,
    "score": lambda entry: entry.score,
}
SHORT_LIST = 10
"""A list of no more entries needs no order by length."""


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


def orders(entries: list[IndexEntry]) -> Iterator[tuple[str, list[IndexEntry]]]:
    """The entries by date, as they come, and then in each other order that tells something, the most first."""
    yield "date", entries
    for name, measure in _MEASURES.items():
        if len(set(map(measure, entries)) - {None}) > 1 and (name != "length" or len(entries) > SHORT_LIST):
            yield name, sorted(entries, key=lambda entry: _most_first(measure(entry)))


def _most_first(value: float | None) -> float:
    return float("inf") if value is None else -value
