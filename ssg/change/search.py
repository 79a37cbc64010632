"""Ruling out the logs that cannot have a part in a change, without parsing them."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from pathlib import Path

from ssg.change.targets import Target
from ssg.model.patch import Commit, says_something
from ssg.model.paths import file_name
from ssg.readers.local.peek import files_in
from ssg.readers.pointers import is_pointer

_SHORTEST_PIECE = 6
# A line is cut wherever JSON may spell a character in several ways, or a formatter may break it.
_BREAKS = b"\"'\\\n,;<>&/()[]{}" + bytes(range(127, 256))
_TO_BREAKS = bytes.maketrans(_BREAKS, b"\n" * len(_BREAKS))
_ESCAPE = re.compile(rb"\\u[0-9a-fA-F]{4}")
_WORK_ELSEWHERE = (b'"spawn_agent"', b'"history_base"', b'"agentId"')
"""Signs that some of a session's calls are in other logs, which only its reader can find."""


class Search:
    """It looks for the longest piece of each new line and of each commit's subject. Too many logs may pass."""

    def __init__(self, targets: Sequence[Target], commits: Sequence[Commit]) -> None:
        lines = [*(line for target in targets for line in _sought(target)), *(commit.subject for commit in commits)]
        longest = (max(_pieces(json.dumps(line).encode()), key=len) for line in lines)
        self._pieces = {piece for piece in longest if len(piece) >= _SHORTEST_PIECE}
        self._deleted = [file_name(target.path).encode() for target in targets if target.is_deleted]

    def may_be_in(self, log: Path) -> bool:
        if log.suffix not in (".json", ".jsonl") or is_pointer(log):
            return True
        beside = [*files_in(log.with_suffix(""), "subagents/**/*.jsonl"), *files_in(log.parent, "subagents/*.jsonl")]
        try:
            data = log.read_bytes()
            if b"\0" in data[:4] or (not beside and any(sign in data for sign in _WORK_ELSEWHERE)):
                return True
            return self._is_in(data) or any(self._is_in(file.read_bytes()) for file in beside)
        except OSError:
            return True  # Its reader says what is wrong.

    def _is_in(self, data: bytes) -> bool:
        return not self._pieces.isdisjoint(_pieces(data)) or any(name in data for name in self._deleted)


def _sought(target: Target) -> Iterator[str]:
    """Of each run of changed lines, those that are new to the file; failing that, all; or else the lines round it."""
    for is_added, run in groupby(range(len(target.lines)), lambda index: target.lines[index].commit is not None):
        if is_added:
            indexes = list(run)
            new = [target.lines[index].text for index in indexes if target.keys[index] in target.new_keys]
            around = target.lines[max(indexes[0] - 1, 0) : indexes[-1] + 2]
            yield from new or _saying(target.lines[index].text for index in indexes) or (it.text for it in around)
    for removal in target.removals:
        yield max((line.text for line in removal), key=len)


def _saying(lines: Iterable[str]) -> list[str]:
    return list(filter(says_something, lines))


def _pieces(data: bytes) -> list[bytes]:
    """Without spacing, and without the signs that a diff puts before a line."""
    data = _ESCAPE.sub(b"\n", data) if b"\\u" in data else data
    data = data.replace(b"\\n", b"\n").replace(b"\\t", b"").replace(b"\\r", b"")
    return data.translate(_TO_BREAKS, b" \t\r+-").split(b"\n")
