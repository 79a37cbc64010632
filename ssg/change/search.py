"""Ruling out the logs that cannot have a part in a change, without parsing them."""

import json
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from datetime import UTC, datetime, timedelta
from itertools import groupby
from pathlib import Path

from ssg.change.targets import Target
from ssg.model.patch import Commit
from ssg.model.paths import file_name
from ssg.readers.local.peek import files_in, head_of, tail_of
from ssg.readers.pointers import is_pointer

_SHORTEST_PIECE = 4
_TELLING_PIECE = 24
_ZONES_DIFFER = timedelta(days=1)
_TIME = re.compile(rb'"timestamp": ?"(\d{4}-\d\d-\d\dT\d\d:\d\d)')
# A line is cut wherever JSON may spell a character in several ways, or a formatter may break it.
_BREAKS = b"\"'\\\n,;<>&/()[]{}" + bytes(range(127, 256))
_TO_BREAKS = bytes.maketrans(_BREAKS, b"\n" * len(_BREAKS))
_ESCAPE = re.compile(rb"\\u[0-9a-fA-F]{4}")
_WORK_ELSEWHERE = (b'"spawn_agent"', b'"history_base"', b'"agentId"')
"""Signs that some of a session's calls are in other logs, which only its reader can find."""


class Search:
    """It looks for a piece of each new line and of each commit's subject. Too many logs may pass."""

    def __init__(self, targets: Sequence[Target], commits: Sequence[Commit], since: datetime | None) -> None:
        self._since, self._until = since, max(commit.committed for commit in commits) + _ZONES_DIFFER
        self._telling = _longest_pieces(commit.subject for commit in commits)
        self._with_name: defaultdict[bytes, set[bytes]] = defaultdict(set)
        """The pieces that count only in a log which also names their file."""
        self._if_recent: defaultdict[bytes, set[bytes]] = defaultdict(set)
        """The same, of lines that the file had before, which any older log may show."""
        self._deleted = [file_name(target.path).encode() for target in targets if target.is_deleted]
        for target in targets:
            lines = zip(target.keys, target.lines, strict=True)
            new = _longest_pieces(line.text for key, line in lines if key in target.new_keys)
            self._telling |= {piece for piece in new if len(piece) >= _TELLING_PIECE}
            for name in target.names:
                piece = max(_pieces(json.dumps(file_name(name)).encode()), key=len)
                self._with_name[piece] |= new
                self._if_recent[piece] |= _longest_pieces(_familiar_lines(target))

    def may_be_in(self, log: Path) -> bool:
        if log.suffix not in (".json", ".jsonl") or is_pointer(log):
            return True
        try:
            started, ended = _times(log)
            if started and started > self._until:
                return False
            is_recent = not self._since or ended + _ZONES_DIFFER >= self._since
            data = log.read_bytes()
            beside = [
                *files_in(log.with_suffix(""), "subagents/**/*.jsonl"),
                *files_in(log.parent, "subagents/*.jsonl"),
            ]
            if b"\0" in data[:4] or (not beside and any(sign in data for sign in _WORK_ELSEWHERE)):
                return True
            return self._is_in(data, is_recent) or any(self._is_in(file.read_bytes(), is_recent) for file in beside)
        except OSError:
            return True  # Its reader says what is wrong.

    def _is_in(self, data: bytes, is_recent: bool) -> bool:
        pieces = set(_pieces(data))
        if not self._telling.isdisjoint(pieces) or (is_recent and any(name in data for name in self._deleted)):
            return True
        sought = [*self._with_name.items(), *(self._if_recent.items() if is_recent else ())]
        return any(not pieces.isdisjoint(lines) and name in data for name, lines in sought)


def _times(log: Path) -> tuple[datetime | None, datetime]:
    """When it starts, if it says, and when it ends."""
    ends = [_TIME.findall(part) for part in (head_of(log), tail_of(log))]
    try:
        first, last = ([datetime.fromisoformat(time.decode()).replace(tzinfo=UTC) for time in end] for end in ends)
    except ValueError:
        first = last = []
    return min(first, default=None), max(last, default=datetime.fromtimestamp(log.stat().st_mtime, UTC))


def _familiar_lines(target: Target) -> Iterator[str]:
    """Of each changed stretch that has no new line, its lines and those round it; or the longest that it removes."""
    for is_added, run in groupby(range(len(target.lines)), lambda index: target.lines[index].commit is not None):
        indexes = list(run)
        if is_added and target.new_keys.isdisjoint(target.keys[index] for index in indexes):
            yield from (line.text for line in target.lines[max(indexes[0] - 1, 0) : indexes[-1] + 2])
    for removal in target.removals:
        yield max((line.text for line in removal), key=len)


def _longest_pieces(lines: Iterable[str]) -> set[bytes]:
    longest = (max(_pieces(json.dumps(line).encode()), key=len) for line in lines)
    return {piece for piece in longest if len(piece) >= _SHORTEST_PIECE}


def _pieces(data: bytes) -> list[bytes]:
    """Without spacing, and without the signs that a diff puts before a line."""
    data = _ESCAPE.sub(b"\n", data) if b"\\u" in data else data
    data = data.replace(b"\\n", b"\n").replace(b"\\t", b"").replace(b"\\r", b"")
    return data.translate(_TO_BREAKS, b" \t\r+-").split(b"\n")
