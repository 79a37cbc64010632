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
"""So many of a file's new lines, if they are a quarter of them, may have been written under another name."""
_SLACK = timedelta(hours=1)
_COMMIT = re.compile(b"commit")
_NAME_END = re.compile(rb"[\w.-]*\Z")
"""As much of a file's name as every log spells alike."""
_TIME = re.compile(rb'"timestamp": ?"(\d{4}-\d\d-\d\dT\d\d:\d\d)[\d:.]*Z')
# A line is cut wherever JSON may spell a character in several ways, or a formatter may break it.
_BREAKS = b"\"'\\\n,;<>&/()[]{}" + bytes(range(127, 256))
_TO_BREAKS = bytes.maketrans(_BREAKS, b"\n" * len(_BREAKS))
_ESCAPE = re.compile(rb"\\u[0-9a-fA-F]{4}")
_AGENT_ID = re.compile(rb'"agentId": ?"([\w-]+)"')
_WORK_ELSEWHERE = (b'"spawn_agent"', b'"history_base"')
"""Signs that some of a session's calls are in other logs, which only its reader can find."""


class Search:
    """A log passes if one record has a changed file's name and a piece of a new line of it, or a commit's subject.

    Of a log that went on after the change's base was written, less is asked: the name alone, or some lines alone.
    """

    def __init__(self, targets: Sequence[Target], commits: Sequence[Commit], since: datetime | None) -> None:
        self._since, self._until = since, max(commit.committed for commit in commits) + _SLACK
        self._by_name: defaultdict[bytes, set[bytes]] = defaultdict(set)
        for target in targets:
            old = (*target.removed, *(line.text for line in target.lines if not line.commit))
            new = (line.text for key, line in zip(target.keys, target.lines, strict=True) if key in target.new_keys)
            pieces = _longest_pieces(new, familiar=set(_spelled("\n".join(old))))
            for name in target.names:
                self._by_name[_NAME_END.findall(file_name(name).encode())[0]] |= pieces
        self._subjects = _longest_pieces(commit.subject for commit in commits)
        self._patterns = _patterns(self._by_name)

    def may_be_in(self, log: Path) -> bool:
        if log.suffix not in (".json", ".jsonl") or is_pointer(log):
            return True
        try:
            started, ended = _times(log)
            if started and started > self._until:
                return False
            is_recent = self._since is not None and ended + _SLACK >= self._since
            data = log.read_bytes()
            if b"\0" in data[:4] or ((is_recent or not self._since) and any(it in data for it in _WORK_ELSEWHERE)):
                return True
            subagents = (file.read_bytes() for file in _subagents(log, data))
            return any(self._is_in(each, is_recent) for each in chain([data], subagents))
        except OSError:
            return True  # Its reader says what is wrong.

    def _is_in(self, data: bytes, is_recent: bool) -> bool:
        for record in (record for pattern in self._patterns for record in _records_with(pattern, data)):
            if is_recent:
                return True
            pieces = set(_pieces(record))
            if any(not pieces.isdisjoint(lines) and name in record for name, lines in self._by_name.items()):
                return True
        if any(not self._subjects.isdisjoint(_pieces(record)) for record in _records_with(_COMMIT, data)):
            return True
        pieces = set(_pieces(data)) if is_recent else set[bytes]()
        return any(len(pieces & lines) >= max(_WITHOUT_ITS_NAME, len(lines) / 4) for lines in self._by_name.values())


def _patterns(names: Iterable[bytes]) -> list[re.Pattern[bytes]]:
    """A pattern that starts with plain text is found much faster, so each starts at a suffix and looks back."""
    by_suffix: defaultdict[bytes, list[bytes]] = defaultdict(list)
    for name in names:
        by_suffix[name[max(name.rfind(b"."), 0) :]].append(b"(?<=%b)" % re.escape(name))
    choices = {suffix: b"(?:%b)" % b"|".join(names) for suffix, names in by_suffix.items()}
    dotted = [re.escape(suffix[1:]) + choice for suffix, choice in choices.items() if suffix.startswith(b".")]
    others = [re.escape(suffix) for suffix in choices if not suffix.startswith(b".")]
    return [re.compile(it) for it in ([rb"\.(?:%b)" % b"|".join(dotted), *others] if dotted else others)]


def _records_with(pattern: re.Pattern[bytes], data: bytes) -> Iterator[bytes]:
    """In JSON Lines, a call's path and its text stand in one line. Any other file is one record."""
    end = 0
    while end < len(data) and (found := pattern.search(data, end)):
        start, end = data.rfind(b"\n{", 0, found.start()) + 1, data.find(b"\n{", found.end()) + 1 or len(data)
        yield data[start:end]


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
