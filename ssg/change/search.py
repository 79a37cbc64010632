"""Ruling out the logs that cannot have a part in a change, without parsing them."""

import json
import re
from collections import defaultdict
from collections.abc import Container, Iterable, Iterator, Sequence
from datetime import UTC, datetime, timedelta
from itertools import chain
from pathlib import Path

from ssg.change.targets import Target
from ssg.model.patch import Commit
from ssg.model.paths import file_name
from ssg.readers.local.peek import files_in, head_of, tail_of
from ssg.readers.pointers import is_pointer

_SHORTEST_PIECE = 4
_WITHOUT_ITS_NAME = 3
"""So many lines of one file may have been written to it under another name."""
_ZONES_DIFFER = timedelta(days=1)
_TIME = re.compile(rb'"timestamp": ?"(\d{4}-\d\d-\d\dT\d\d:\d\d)')
# A line is cut wherever JSON may spell a character in several ways, or a formatter may break it.
_BREAKS = b"\"'\\\n,;<>&/()[]{}" + bytes(range(127, 256))
_TO_BREAKS = bytes.maketrans(_BREAKS, b"\n" * len(_BREAKS))
_ESCAPE = re.compile(rb"\\u[0-9a-fA-F]{4}")
_AGENT_ID = re.compile(rb'"agentId": ?"([\w-]+)"')
_WORK_ELSEWHERE = (b'"spawn_agent"', b'"history_base"')
"""Signs that some of a session's calls are in other logs, which only its reader can find."""


class Search:
    """A log passes if it has a piece of a new line or of a commit's subject, or is recent and names a changed file."""

    def __init__(self, targets: Sequence[Target], commits: Sequence[Commit], since: datetime | None) -> None:
        self._since, self._until = since, max(commit.committed for commit in commits) + _ZONES_DIFFER
        self._subjects = _longest_pieces(commit.subject for commit in commits)
        self._by_name: defaultdict[bytes, set[bytes]] = defaultdict(set)
        for target in targets:
            old = (*target.removed, *(line.text for line in target.lines if not line.commit))
            new = (line.text for key, line in zip(target.keys, target.lines, strict=True) if key in target.new_keys)
            pieces = _longest_pieces(new, familiar=set(_spelled("\n".join(old))))
            for name in target.names:
                self._by_name[max(_spelled(file_name(name)), key=len)] |= pieces
        self._all = self._subjects.union(*self._by_name.values())

    def may_be_in(self, log: Path) -> bool:
        if log.suffix not in (".json", ".jsonl") or is_pointer(log):
            return True
        try:
            started, ended = _times(log)
            if started and started > self._until:
                return False
            is_old = self._since is not None and ended + _ZONES_DIFFER < self._since
            data = log.read_bytes()
            if b"\0" in data[:4] or (not is_old and any(sign in data for sign in _WORK_ELSEWHERE)):
                return True
            subagents = (file.read_bytes() for file in _subagents(log, data))
            return any(self._is_in(each, is_old) for each in chain([data], subagents))
        except OSError:
            return True  # Its reader says what is wrong.

    def _is_in(self, data: bytes, is_old: bool) -> bool:
        found = self._all.intersection(_pieces(data))
        if not self._subjects.isdisjoint(found):
            return True
        for name, pieces in self._by_name.items():
            if not is_old and len(pieces & found) >= _WITHOUT_ITS_NAME:
                return True
            if self._since and not is_old and name in data:
                return True
            if not pieces.isdisjoint(found) and name in data:
                # Where each record is one line, a call's path and its text stand in the same.
                records = data.split(b"\n") if b"}\n{" in data else [data]
                if any(name in record and not pieces.isdisjoint(_pieces(record)) for record in records):
                    return True
        return False


def _subagents(log: Path, data: bytes) -> Iterator[Path]:
    yield from files_in(log.with_suffix(""), "subagents/**/*.jsonl")
    beside = (f"agent-{name.decode()}.jsonl" for name in set(_AGENT_ID.findall(data)))
    yield from files_in(log.parent, "subagents/*.jsonl", *beside)


def _times(log: Path) -> tuple[datetime | None, datetime]:
    """When it starts, if it says, and when it ends."""
    ends = [_TIME.findall(part) for part in (head_of(log), tail_of(log))]
    try:
        first, last = ([datetime.fromisoformat(time.decode()).replace(tzinfo=UTC) for time in end] for end in ends)
    except ValueError:
        first = last = []
    return min(first, default=None), max(last, default=datetime.fromtimestamp(log.stat().st_mtime, UTC))


def _longest_pieces(lines: Iterable[str], familiar: Container[bytes] = ()) -> set[bytes]:
    """One of each line that has any which is not `familiar`."""
    usable = ([it for it in _spelled(line) if len(it) >= _SHORTEST_PIECE and it not in familiar] for line in lines)
    return {max(pieces, key=len) for pieces in usable if pieces}


def _spelled(text: str) -> list[bytes]:
    return _pieces(json.dumps(text).encode())


def _pieces(data: bytes) -> list[bytes]:
    """Without spacing, and without the signs that a diff puts before a line."""
    data = _ESCAPE.sub(b"\n", data) if b"\\u" in data else data
    data = data.replace(b"\\n", b"\n").replace(b"\\t", b"").replace(b"\\r", b"")
    return data.translate(_TO_BREAKS, b" \t\r+-").split(b"\n")
