"""Searching only what a growing log has gained, where that gives what a search of all of it would.

Three things join one string to another: a secret goes from all of them, so does a user's name, and the scanner knows
the halves of a pair. So once there is a secret, a new name or anything for the scanner, all is searched again.
"""

from itertools import chain
from typing import NamedTuple

from ssg.redact.search import Edit, Search
from ssg.redact.walk import Leaves
from ssg.settings import RedactSettings
from ssg.system.repeats import current_memory


class _Searched(NamedTuple):
    leaves: Leaves
    settings: RedactSettings
    edits: dict[str, Edit]
    names: set[bytes]
    is_quiet: bool


def edits_of(leaves: Leaves, settings: RedactSettings) -> dict[str, Edit]:
    """The edit of each string that needs one."""
    if not (memory := current_memory()):
        return _whole(leaves, settings, may_be_quiet=False).edits
    key = edits_of, next(iter(leaves.strings), "")
    last: _Searched | None = memory.last.get(key)
    may_be_quiet = not last or last.is_quiet
    grown = _grown(last, leaves) if last and last.is_quiet and last.settings == settings else None
    memory.now[key] = searched = grown or _whole(leaves, settings, may_be_quiet)
    return searched.edits


def _whole(leaves: Leaves, settings: RedactSettings, may_be_quiet: bool) -> _Searched:
    search = Search(leaves.strings, settings, leaves.entries, leaves.neighbours, leaves.asks)
    return _Searched(leaves, settings, search.edits(), search.names, may_be_quiet and search.is_quiet())


def _grown(last: _Searched, leaves: Leaves) -> _Searched | None:
    old = last.leaves
    if last.edits.keys() - leaves.strings.keys() or old.entries.keys() - leaves.entries.keys():
        return None
    runs = [run for run in leaves.neighbours if run not in old.neighbours]
    # A string counts as new also if it has a new key or neighbour, or answers another request.
    new = {
        *(leaves.strings.keys() - old.strings.keys()),
        *(value for _, value in leaves.entries.keys() - old.entries.keys()),
        *(text for text, _ in leaves.asks.items() ^ old.asks.items()),
        *chain(*runs, *(old.neighbours.keys() - leaves.neighbours.keys())),
    }
    strings = [text for text in leaves.strings if text in new]
    search = Search(strings, last.settings, leaves.entries, runs, leaves.asks, last.names)
    edits = search.edits()
    is_as_before = all(edits.get(text) == last.edits.get(text) for text in strings if text in old.strings)
    if not (is_as_before and search.names == last.names and search.is_quiet()):
        return None
    return last._replace(leaves=leaves, edits=last.edits | edits)
