"""A record of what was shared, to tell later whether a new version leaves out more or hides less. It holds no text."""

import re
import zlib
from collections.abc import Iterator
from typing import Any

import msgspec

from ssg.gate.cleared import Cleared
from ssg.gate.receipt import Outline, Receipt
from ssg.model import Notice, UserMessage

# These change as a session goes on, and tell nothing of it.
_UNSETTLED = ("role", "type", "kind", "status", "ended", "id", "url", "branch", "slug")
_PLACEHOLDER = re.compile(r"\[redacted:[a-z0-9.-]{1,60}\]")


class SentRecord(msgspec.Struct, frozen=True):
    """All versions of one share."""

    receipt: Receipt
    """Knows the conversation again, and what was left out of it."""
    texts: str
    """For each text, checksums of its place and its content, and its length."""
    hidden: dict[str, tuple[int, int]] = {}
    """The `_redactions` of the last version, for the places that had any."""

    @classmethod
    def of(cls, outline: Outline, cleared: Cleared, *kept: "SentRecord") -> "SentRecord":
        """`kept` are of earlier versions that can still be read."""
        marks = {_mark(place, text) for place, text in _texts(cleared).items()}
        marks.update(mark for record in kept for mark in record.withdrawn(cleared))
        hidden = {place: counts for place, counts in _redactions(cleared).items() if counts[0]}
        return cls(outline.receipt(cleared), " ".join(sorted(marks)), hidden)

    @classmethod
    def read(cls, stored: Any) -> "SentRecord | None":
        """From its form in the list of shares. None if that does not say."""
        try:
            return msgspec.convert(stored, cls)
        except msgspec.ValidationError:
            return None

    def withdrawn(self, cleared: Cleared) -> list[str]:
        """The marks of the texts that were sent, and that `cleared` has neither whole nor as the start of one."""
        now, gone = _texts(cleared), []
        for mark in self.texts.split():
            place, _, length = mark.split(":")
            gone += [mark] * (_mark(place, now.get(place, "")[: int(length)]) != mark)
        return gone

    def bared(self, cleared: Cleared) -> int:
        """How many fewer things `cleared` redacts, in texts that show more than they did in the last version."""
        now = _redactions(cleared)
        pairs = ((before, now[place]) for place, before in self.hidden.items() if place in now)
        return sum(max(0, had - has) for (had, showed), (has, shows) in pairs if shows > showed)


def _mark(place: str, text: str) -> str:
    return f"{place}:{_checksum(text)}:{len(text)}"


def _checksum(text: str) -> str:
    return f"{zlib.crc32(text.encode(errors='replace')):x}"


def _redactions(cleared: Cleared) -> dict[str, tuple[int, int]]:
    """For each place, the number of things redacted, and the length of the text around them."""
    texts = _texts(cleared) | {"title": cleared.transcript.title}
    pieces = ((place, _PLACEHOLDER.split(text)) for place, text in texts.items())
    return {place: (len(around) - 1, sum(map(len, around))) for place, around in pieces}


def _texts(cleared: Cleared) -> dict[str, str]:
    transcript = cleared.transcript
    messages = [
        message
        for message in transcript.messages
        if not (isinstance(message, Notice) and message.kind == "omitted")
        and not (isinstance(message, UserMessage) and message.pending)
    ]
    # An agent renames its session as it works, so it counts only whether the title is there, and whole.
    title = "whole" if transcript.title and "[redacted:" not in transcript.title else ""
    shown = msgspec.structs.replace(transcript, messages=tuple(messages), title=title, omitted=None, started=None)
    return {_checksum(place): text for place, text in _leaves(msgspec.to_builtins((shown, cleared.page)), "")}


def _leaves(value: Any, place: str) -> Iterator[tuple[str, str]]:
    if isinstance(value, str) and value:
        yield place, value
    elif isinstance(value, dict):
        is_ours = "/args" not in place and "/facts" not in place
        for key, item in value.items():
            yield from () if is_ours and key in _UNSETTLED else _leaves(item, f"{place}/{key}")
    elif isinstance(value, list | tuple):
        for index, item in enumerate(value):
            yield from _leaves(item, f"{place}/{(isinstance(item, dict) and item.get('id')) or index}")
