"""A change as it may leave: git's patch, its sessions, and the call behind each line."""

from collections.abc import Mapping, Sequence
from itertools import groupby
from typing import Literal, NamedTuple, TypeVar

from ssg.gate import Cleared
from ssg.gate.change import LineKey
from ssg.model import FileChange
from ssg.model.patch import Patch, is_lock_file, lines_of, path_of, says_something

_T = TypeVar("_T")


class Cause(NamedTuple):
    """A call that one of the change's cleared sessions has."""

    session: str
    """Its name."""
    key: str


Source = Cause | Literal["withheld", "unshown"]
"""`unshown` is a call in a turn that was not chosen for this page."""


class Change(NamedTuple):
    """All text in it has passed the gate."""

    patch: Patch
    sessions: dict[str, Cleared]
    """By name, in the order of their work."""
    lines: Sequence[Mapping[LineKey, Source]]
    """For each file. A line that no call wrote is not there."""
    commits: Mapping[str, Cause]
    counts: Sequence[tuple[int, int]]
    """For each file, how many added lines that say something have a `Cause`, and how many there are."""
    git: Cleared
    """The patch as the review reads it, with the settings of the page."""


def scope_of(name: str) -> str:
    """What keeps the anchors of a session apart from those of the others."""
    return f"s{name}"


def with_neighbours(file: FileChange, known: Mapping[LineKey, _T]) -> dict[LineKey, _T]:
    """Short lines go with the line before them, or else after. Removed lines go with what took their place."""
    filled = dict(known)
    lines = (line for hunk in file.hunks for line in (*lines_of(hunk), None))
    for is_changed, adjacent in groupby(lines, lambda line: line is not None and line.sign != " "):
        run = [line for line in adjacent if line and is_changed]
        added = [line for line in run if line.sign == "+"]
        leading = (line for line in added if says_something(line.text) or ("+", line.new) in known)
        first = last = next((known.get(("+", line.new)) for line in leading), None)
        for line in added:
            if says_something(line.text) or ("+", line.new) in known:
                last = known.get(("+", line.new))
            elif last:
                filled["+", line.new] = last
        if first:
            filled |= {("-", line.old): first for line in run if line.sign == "-"}
    return filled


def count_explained(file: FileChange, sources: Mapping[LineKey, Source]) -> tuple[int, int]:
    lines = () if is_lock_file(path_of(file)) else (line for hunk in file.hunks for line in lines_of(hunk))
    numbers = [line.new for line in lines if line.sign == "+" and says_something(line.text)]
    return sum(isinstance(sources.get(("+", number)), Cause) for number in numbers), len(numbers)
