"""The `added` key of a copy: how to know its log again, and whether the copy was edited.

The copy is committed, so the receipt holds no path, and no hash against which a guess at removed text could be
checked. A log is known by its outline: the length of each passage, and one byte of its checksum.
"""

import hashlib
import json
import re
import zlib
from collections.abc import Iterator
from pathlib import Path

import msgspec

from ssg.errors import SourceError
from ssg.gate.cleared import Cleared
from ssg.model import AgentMessage, Omission, Reasoning, Text, ToolCall, Transcript, UserMessage
from ssg.model.places import gap
from ssg.readers import read
from ssg.redact import redact
from ssg.settings import PageSettings, RedactSettings, Settings, combined, turn_ranges

READERS = 2
"""Raised when a release reads some log into other passages than the one before it did."""
HOLDS = ("draft", "unlisted")
_HEAD_BYTES = 4096
_KEY = re.compile(r'"added"\s*:\s*(\{[^{}]*+\})')


class Receipt(msgspec.Struct, frozen=True, kw_only=True, omit_defaults=True):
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
    turns: str = ""
    cut: tuple[str, ...] = ()
    holds: tuple[str, ...] = ()
    """Which of `HOLDS` the log's own settings had."""
    readers: int = 1
    """The `READERS` that the log was read with."""

    @property
    def is_old(self) -> bool:
        """Whether the same log may give another outline today."""
        return self.readers < READERS

    @property
    def left_out(self) -> PageSettings:
        """What the copy lacks, as settings."""
        return PageSettings(omit=self.omit, omit_turns=self.omit_turns, turns=self.turns, cut=self.cut)

    def within(self, copy: "Receipt") -> "Receipt":
        """As it holds for the log, if it was made for a `copy` of that log."""
        both = combined(self.left_out, copy.left_out)
        turns = {"omit_turns": ",".join(_items(both.omit_turns)), "turns": both.turns}
        return msgspec.structs.replace(self, omit=both.omit, cut=both.cut, readers=copy.readers, **turns)

    def beyond(self, settings: Settings, own: PageSettings) -> Iterator[str]:
        """In words, what the copy lacks although these settings do not leave it out."""
        yield from (kind for kind in self.omit if kind not in settings.omit)
        yield from (f"turns {item}" for item in _items(self.omit_turns) if item not in _items(settings.omit_turns))
        if turn_ranges(self.turns) != turn_ranges(own.turns):
            yield f"all but turns {self.turns}"
        yield from (f"#{anchor}" for anchor in self.cut if anchor not in own.cut)

    def falls_short_of(self, asked: PageSettings, beside: PageSettings) -> bool:
        """Whether `asked` leaves out a part that neither the copy nor the settings `beside` it do."""
        has = combined(beside, self.left_out)
        due = combined(has, asked)
        return (due.omit, due.cut, _items(due.omit_turns), turn_ranges(due.turns)) != (
            has.omit, has.cut, _items(has.omit_turns), turn_ranges(has.turns),
        )  # fmt: skip

    def keys(self, file: Path) -> list[str]:
        """What to look its copy up by: `Fingerprint.conversation`, and for an old one also `Fingerprint.id`."""
        if not self.is_old:
            return [self.conversation]
        with file.open("rb") as stream:
            found = re.search(r'"id"\s*:\s*"([^"]+)"', stream.read(_HEAD_BYTES).decode(errors="replace"))
        return [self.conversation, *(found.groups() if found else ())]


class Fingerprint:
    """The prompts, prose and calls of a log, in order."""

    def __init__(self, transcript: Transcript) -> None:
        self._passages = list(_passages(transcript)) or [""]
        self._digests: dict[tuple[int, int], str] = {}
        self._anchors = {message.id for message in transcript.messages}
        self.id = redact(transcript.id, RedactSettings())[0]
        self.conversation = _digest([self.id, _mark(self._passages[0])])

    def receipt(self, cleared: Cleared) -> Receipt:
        return Receipt(
            conversation=self.conversation,
            passages=len(self._passages),
            last_length=len(self._passages[-1]),
            outline=self.whole,
            omit=cleared.settings.omit,
            omit_turns=",".join(_items(cleared.settings.omit_turns)),
            turns=cleared.turns,
            cut=cleared.transcript.omitted.anchors if cleared.transcript.omitted else (),
            holds=tuple(key for key in HOLDS if getattr(cleared.page, key)),
            readers=READERS,
        )

    def continues(self, copy: Path, receipt: Receipt) -> bool:
        """Whether this log is the one that was copied, as it was or grown. Anchors outlast a change of reader."""
        if self.is_grown_from(receipt):
            return True
        return receipt.is_old and bool(self.id) and self._anchors.issuperset(_anchors(copy)[-1:])

    def is_grown_from(self, receipt: Receipt) -> bool:
        """Whether this log starts with all the passages that the receipt is for."""
        in_reach = 0 < receipt.passages <= len(self._passages)
        return in_reach and self._up_to(receipt.passages, receipt.last_length) == receipt.outline

    @property
    def whole(self) -> str:
        """As the `outline` of a receipt for all of it."""
        return self._up_to(len(self._passages), len(self._passages[-1]))

    def starts_as(self, copy: Path) -> bool:
        """Whether the first message of a copy with this log's id is one of the log's."""
        return self._anchors.issuperset(_anchors(copy)[:1])

    def _up_to(self, count: int, length: int) -> str:
        if (count, length) not in self._digests:
            passages = [*self._passages[: count - 1], self._passages[count - 1][:length]]
            self._digests[count, length] = _digest(list(map(_mark, passages)))
        return self._digests[count, length]


def with_receipt(cleared: Cleared, receipt: Receipt) -> bytes:
    """The stored form of a transcript, with `receipt` as its first key."""
    from ssg.readers.stored import dumps

    stored = dumps(cleared.transcript)
    receipt = msgspec.structs.replace(receipt, copy=_digest(json.loads(stored)))
    rest = stored.removeprefix(b"{")
    indent = rest[: len(rest) - len(rest.lstrip())]
    return b'{%b"added": %b,%b' % (indent, msgspec.json.encode(receipt), rest)


def read_receipt(file: Path) -> Receipt | None:
    """The receipt in a copy, even in one that an edit has broken. None for any other file."""
    try:
        with file.open("rb") as stream:
            data = stream.read(_HEAD_BYTES)
            encoding = json.detect_encoding(data)
            if not re.search('"(?:added|ssg)"', data.decode(encoding, "replace")):
                return None
            found = _KEY.search(data.decode(encoding, "replace"))
            found = found or _KEY.search((data + stream.read()).decode(encoding, "replace"))
        return msgspec.json.decode(found[1], type=Receipt) if found else None
    except (OSError, msgspec.DecodeError):
        return None


def is_untouched(file: Path, receipt: Receipt) -> bool:
    """Whether the copy says what it did when it was written."""
    try:
        content = json.loads(file.read_bytes())
        return _digest({key: value for key, value in content.items() if key != "added"}) == receipt.copy
    except (OSError, ValueError, AttributeError, RecursionError):
        return False


def _anchors(copy: Path) -> list[str]:
    """Of the messages that a copy has from its log."""
    try:
        return [message.id for each in read(copy).transcripts for message in each.messages if not gap(message)]
    except SourceError:
        return []


def _items(turns: str) -> list[str]:
    return list(dict.fromkeys(filter(None, map(str.strip, turns.split(",")))))


def _passages(transcript: Transcript) -> Iterator[str]:
    for message in transcript.messages:
        if isinstance(message, AgentMessage) or (
            isinstance(message, UserMessage) and message.numbered and not message.pending
        ):
            for part in message.content:
                if isinstance(part, Text | Reasoning | ToolCall):
                    yield part.tool_name if isinstance(part, ToolCall) else part.text


def _mark(text: str) -> tuple[int, int]:
    return len(text), zlib.crc32(text.encode(errors="replace")) & 0xFF


def _digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:20]
