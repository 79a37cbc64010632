"""A record of what was shared, to tell later whether a new version leaves out more or hides less. It holds no text."""

import base64
import zlib
from collections.abc import Iterator
from typing import Any, Self

import msgspec

from ssg.gate.cleared import Cleared
from ssg.gate.echoes import MARK
from ssg.gate.receipt import Receipt
from ssg.gate.versions import Redactions, hidden_in, no_longer_hidden, texts_in
from ssg.model import Notice, UserMessage
from ssg.model.calls import calls_of

_MOST_PLACES = 400


class LinkRecord(msgspec.Struct, frozen=True):
    """What a link shows. It is kept in the list of shares and, where the host has room for a note, in the link."""

    def as_note(self) -> str:
        """What the link itself carries, so that a share from another machine leaves out the same."""
        return base64.b64encode(zlib.compress(msgspec.json.encode(self))).decode()

    @classmethod
    def from_note(cls, note: str) -> Self | None:
        try:
            return msgspec.json.decode(zlib.decompressobj().decompress(base64.b64decode(note), 1 << 20), type=cls)
        except (ValueError, zlib.error, msgspec.DecodeError):
            return None

    @classmethod
    def read(cls, stored: Any) -> Self | None:
        """From its form in the list of shares. None if that does not say."""
        try:
            return msgspec.convert(stored, cls)
        except msgspec.ValidationError:
            return None


class SentRecord(LinkRecord, frozen=True):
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
    open_calls: dict[str, list[str]] = {}
    """For each call that had no result yet, the marks of its texts. The result may put others in their place."""

    @classmethod
    def of(cls, receipt: Receipt, cleared: Cleared, *, edited: bool) -> "SentRecord":
        texts = _texts(cleared)
        marks = sorted(_mark(place, text) for place, text in texts.items())
        hidden = {place: counts for place, counts in _hidden(cleared, by_any_rule=False).items() if counts[0]}
        calls = _texts_of_calls(cleared, are_finished=False).items()
        open_calls = {call: [_mark(*each) for each in own.items()] for call, own in calls}
        return cls(receipt, " ".join(marks), hidden, edited, by_any_rule=False, open_calls=open_calls)

    def with_revisions(self, marks: list[str]) -> "SentRecord":
        """With the texts that only earlier versions have, where those can still be read."""
        return msgspec.structs.replace(self, texts=" ".join(sorted({*self.texts.split(), *marks})))

    def as_note(self) -> str:
        """Without the marks of its texts, which are too many."""
        hidden = self.hidden if len(self.hidden or ()) <= _MOST_PLACES else None
        public = msgspec.structs.replace(self, texts="", hidden=hidden, open_calls={})
        return LinkRecord.as_note(public)

    def withdrawn(self, cleared: Cleared, *, is_edited: bool = False) -> list[str]:
        """The marks of the texts that were sent, and that `cleared` has neither whole nor as the start of one."""
        now, gone = _texts(cleared), []
        settled = set() if is_edited else self._settled_in(cleared)
        for mark in self.texts.split():
            place, _, length = mark.split(":")
            if mark not in settled and _mark(place, now.get(place, "")[: int(length)]) != mark:
                gone.append(mark)
        return gone

    def _settled_in(self, cleared: Cleared) -> set[str]:
        """The marks of the calls that have had their result since, and of which nothing is withheld."""
        if not self.open_calls or set(cleared.settings.omit) - set(self.receipt.omit):
            return set()
        finished = _texts_of_calls(cleared, are_finished=True)
        said = {call: " ".join(finished[call].values()) for call in self.open_calls if call in finished}
        whole = (call for call, text in said.items() if "[redacted:" not in text and MARK not in text)
        return {mark for call in whole for mark in self.open_calls[call]}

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


def _texts_of_calls(cleared: Cleared, *, are_finished: bool) -> dict[str, dict[str, str]]:
    """By the id of each call that has a result, or of each that has none. A subagent's texts are not its call's."""
    tools = (call.tool for call in calls_of(cleared.transcript))
    calls = {call.id: {} for call in tools if (call.status is not None) == are_finished}
    for place, text in _placed_texts(cleared) if calls else ():
        call, _, field = place.rpartition("/content/")[2].partition("/")
        if call in calls and not field.startswith("subagent/"):
            calls[call][_checksum(place)] = text
    return calls


def _texts(cleared: Cleared) -> dict[str, str]:
    return {_checksum(place): text for place, text in _placed_texts(cleared)}


def _placed_texts(cleared: Cleared) -> Iterator[tuple[str, str]]:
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
    return texts_in(msgspec.to_builtins((shown, cleared.page)))
