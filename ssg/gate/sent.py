"""A record of what was shared, to tell later whether a new version leaves out more or hides less. It holds no text."""

import zlib
from typing import Any

import msgspec

from ssg.gate.cleared import Cleared
from ssg.gate.receipt import Receipt
from ssg.gate.versions import Redactions, no_longer_redacted, redactions, texts_in
from ssg.model import Notice, UserMessage


class SentRecord(msgspec.Struct, frozen=True):
    """All versions of one share."""

    receipt: Receipt
    """Knows the conversation again, and what was left out of it."""
    texts: str
    """For each text, checksums of its place and its content, and its length."""
    hidden: Redactions = {}
    """Of the last version, for the places that had any."""
    edited: bool = False
    """The last version was made from a copy that had been edited."""

    @classmethod
    def of(cls, receipt: Receipt, cleared: Cleared, *kept: "SentRecord", edited: bool = False) -> "SentRecord":
        """`kept` are of earlier versions that can still be read."""
        texts = _texts(cleared)
        marks = {_mark(place, text) for place, text in texts.items()}
        marks.update(mark for record in kept for mark in record.withdrawn(cleared))
        hidden = {place: counts for place, counts in _redactions(texts, cleared).items() if counts[0]}
        return cls(receipt, " ".join(sorted(marks)), hidden, edited)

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
            if _mark(place, now.get(place, "")[: int(length)]) != mark:
                gone.append(mark)
        return gone

    def no_longer_redacted(self, cleared: Cleared) -> int:
        """How many of the things that the last version had redacted `cleared` shows."""
        return no_longer_redacted(self.hidden, _redactions(_texts(cleared), cleared))


def _mark(place: str, text: str) -> str:
    return f"{place}:{_checksum(text)}:{len(text)}"


def _checksum(text: str) -> str:
    return f"{zlib.crc32(text.encode(errors='replace')):x}"


def _redactions(texts: dict[str, str], cleared: Cleared) -> Redactions:
    return redactions((texts | {"title": cleared.transcript.title}).items())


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
    return {_checksum(place): text for place, text in texts_in(msgspec.to_builtins((shown, cleared.page)))}
