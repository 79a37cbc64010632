"""The `added` key of a copy: how to know its log again, and whether the copy was edited.

The copy is committed, so the record holds no path, and no hash against which a guess at removed text could be
checked. A log is known by its outline: the length of each passage, and one byte of its checksum.
"""

import hashlib
import json
import re
import zlib
from collections.abc import Iterator
from pathlib import Path

import msgspec

from ssg.model import Notice, Omission, Reasoning, Text, ToolCall, Transcript

_HEAD_BYTES = 4096


class Record(msgspec.Struct, frozen=True, kw_only=True, omit_defaults=True):
    conversation: str
    """A digest of the log's id and its first passage."""
    passages: int
    last_length: int
    """The last passage may have been cut off while it was being written."""
    outline: str
    copy: str = ""
    """A digest of the rest of the copy, however it is indented."""
    omit: tuple[Omission, ...] = ()
    omit_turns: str = ""


class Outline:
    """The prompts, prose and calls of a log, in order."""

    def __init__(self, transcript: Transcript, public_id: str) -> None:
        self._passages = list(_passages(transcript)) or [""]
        self._digests: dict[tuple[int, int], str] = {}
        self.conversation = _digest([public_id, _mark(self._passages[0])])

    def record(self) -> Record:
        count, length = len(self._passages), len(self._passages[-1])
        return Record(
            conversation=self.conversation, passages=count, last_length=length, outline=self._up_to(count, length)
        )

    def continues(self, record: Record) -> bool:
        """Whether this log is the recorded one, as it was or grown."""
        in_reach = 0 < record.passages <= len(self._passages)
        return in_reach and self._up_to(record.passages, record.last_length) == record.outline

    def _up_to(self, count: int, length: int) -> str:
        if (count, length) not in self._digests:
            passages = [*self._passages[: count - 1], self._passages[count - 1][:length]]
            self._digests[count, length] = _digest(list(map(_mark, passages)))
        return self._digests[count, length]


def with_record(stored: bytes, record: Record) -> bytes:
    """The stored form of a transcript, with `record` as its first key."""
    record = msgspec.structs.replace(record, copy=_digest(json.loads(stored)))
    rest = stored.removeprefix(b"{")
    indent = rest[: len(rest) - len(rest.lstrip())]
    return b'{%b"added": %b,%b' % (indent, msgspec.json.encode(record), rest)


def read_record(file: Path) -> Record | None:
    """The record in a copy, even in one that an edit has broken. None for any other file."""
    try:
        with file.open("rb") as stream:
            data = stream.read(_HEAD_BYTES)
            encoding = json.detect_encoding(data)
            if not re.search('"(?:added|ssg)"', data.decode(encoding, "replace")):
                return None
            text = (data + stream.read()).decode(encoding, "replace")
        found = re.search(r'"added"\s*:\s*(\{[^{}]*+\})', text)
        return msgspec.json.decode(found[1], type=Record) if found else None
    except (OSError, msgspec.DecodeError):
        return None


def is_untouched(file: Path, record: Record) -> bool:
    """Whether the copy says what it did when it was written."""
    try:
        content = json.loads(file.read_bytes())
        return _digest({key: value for key, value in content.items() if key != "added"}) == record.copy
    except (OSError, ValueError, AttributeError, RecursionError):
        return False


def _passages(transcript: Transcript) -> Iterator[str]:
    for message in transcript.messages:
        if not isinstance(message, Notice) and not getattr(message, "pending", False):
            for part in message.content:
                if isinstance(part, Text | Reasoning | ToolCall):
                    yield part.tool_name if isinstance(part, ToolCall) else part.text


def _mark(text: str) -> tuple[int, int]:
    return len(text), zlib.crc32(text.encode(errors="replace")) & 0xFF


def _digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:20]
