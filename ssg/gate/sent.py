"""A record of what was shared, to tell later whether a new version leaves out more or hides less. It holds no text."""

import base64
import zlib
from typing import Any

import msgspec

from ssg.gate.cleared import Cleared
from ssg.gate.receipt import Receipt
from ssg.gate.versions import Redactions, hidden_in, no_longer_hidden, texts_in
from ssg.model import Notice, UserMessage

_MOST_PLACES = 400


class SentRecord(msgspec.Struct, frozen=True):
    """All versions of one share."""

    receipt: Receipt
    """Knows the conversation again, and what was left out of it."""
    texts: str
    """For each text, checksums of its place and its content, and its length."""
    hidden: Redactions | None = {}
    """Of the last version, for the places that had any. None where there were too many to tell."""
    edited: bool = False
    """The last version was made from a copy that had been edited."""
    by_any_rule: bool = True
    """Release 1.1 counted in `hidden` what any rule removed, and not just the user's own."""

    @classmethod
    def of(cls, receipt: Receipt, cleared: Cleared, *, edited: bool) -> "SentRecord":
        texts = _texts(cleared)
        marks = sorted(_mark(place, text) for place, text in texts.items())
        hidden = {place: counts for place, counts in _hidden(cleared, by_any_rule=False).items() if counts[0]}
        return cls(receipt, " ".join(marks), hidden, edited, by_any_rule=False)

    def with_revisions(self, marks: list[str]) -> "SentRecord":
        """With the texts that only earlier versions have, where those can still be read."""
        return msgspec.structs.replace(self, texts=" ".join(sorted({*self.texts.split(), *marks})))

    def as_note(self) -> str:
        """What the link itself carries, so that a share from another machine leaves out the same."""
        hidden = self.hidden if len(self.hidden or ()) <= _MOST_PLACES else None
        public = msgspec.structs.replace(self, texts="", hidden=hidden)
        return base64.b64encode(zlib.compress(msgspec.json.encode(public))).decode()

    @classmethod
    def from_note(cls, note: str) -> "SentRecord | None":
        try:
            return msgspec.json.decode(zlib.decompressobj().decompress(base64.b64decode(note), 1 << 20), type=cls)
        except (ValueError, zlib.error, msgspec.DecodeError):
            return None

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

    def may_be_uncovered_by(self, cleared: Cleared) -> bool:
        """Whether `cleared` may show something that the last version hid."""
        return self.hidden is None or bool(no_longer_hidden(self.hidden, _hidden(cleared, self.by_any_rule)))

    def hides_less_than(self, other: "SentRecord") -> bool:
        ours = self.hidden or {}
        return any(count > ours.get(place, (0, 0))[0] for place, (count, _) in (other.hidden or {}).items())


def _mark(place: str, text: str) -> str:
    return f"{place}:{_checksum(text)}:{len(text)}"


def _checksum(text: str) -> str:
    return f"{zlib.crc32(text.encode(errors='replace')):x}"


def _hidden(cleared: Cleared, by_any_rule: bool) -> Redactions:
    return hidden_in((_texts(cleared) | {"title": cleared.transcript.title}).items(), by_any_rule=by_any_rule)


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
