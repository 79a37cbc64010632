"""Knowing a conversation again as it grows, is renamed, copied or forked.

It is known by its id and its outline: the length of each passage, and one byte of its checksum. That is too little to
check a guess at removed text against, so a `Snapshot` may be committed.
"""

import hashlib
import json
import zlib
from collections.abc import Iterator, Sequence
from functools import cached_property

import msgspec

from ssg.model import AgentMessage, Message, Reasoning, Text, ToolCall, Transcript, UserMessage
from ssg.model.places import numbered, takes_number
from ssg.redact import redact
from ssg.settings import RedactSettings

_TELLING_REPLY = 200
"""Two conversations whose first replies agree for this many characters did not come about independently."""


class Snapshot(msgspec.Struct, frozen=True, kw_only=True, omit_defaults=True):
    """A conversation as far as it had come at one moment."""

    conversation: str
    """A digest of the log's id and its first passage."""
    passages: int
    last_length: int
    """The last passage may have been cut off while it was being written."""
    outline: str
    run: str = ""
    """Of a benchmark's run: a digest of its task, trial and model, followed by its outline once it has a result."""


class Fingerprint(Snapshot, frozen=True, kw_only=True, omit_defaults=True, dict=True):
    """All that is known of who a conversation is. It stays on the user's machine."""

    has_id: bool = False
    """Whether its id alone tells it from all others, however its passages change."""
    opening: str = ""
    """A digest of its first prompt and the start of the reply, which its forks share. Empty where that is not known."""
    begun: str = ""
    """A digest of its first prompt with its time, which tells a fork even before there is a reply."""
    is_common: bool = False
    """Its opening is so short that another conversation may have it by chance."""
    prompts: tuple[int, ...] = ()
    """A checksum of the prompt of each turn."""
    anchors: tuple[str, ...] = ()
    """The anchor of each of those prompts. A fork may give the same anchors to other things."""
    texts: tuple[str, ...] = ()
    """Its passages, while its log is open. They are never stored."""

    @classmethod
    def of(cls, transcript: Transcript) -> "Fingerprint":
        texts = tuple(_passages(transcript.messages)) or ("",)
        outline, run = _outline(texts), ""
        has_result = transcript.score is not None or transcript.verdict is not None
        if transcript.task or has_result:
            run = digest([transcript.task, transcript.trial, transcript.models[:1]]) + (outline if has_result else "")
        prompts = [message for message in transcript.messages if takes_number(message)]
        first_turn = [] if run else [message for turn, message in numbered(transcript.messages) if turn == 1]
        prompt, reply = " ".join(_passages(first_turn[:1])), " ".join(_passages(first_turn[1:]))
        time, is_common = first_turn[0].time if first_turn else None, len(reply) < _TELLING_REPLY
        return cls(
            conversation=digest([public_id(transcript), _mark(texts[0])]),
            passages=len(texts),
            last_length=len(texts[-1]),
            outline=outline,
            run=run,
            has_id=bool(transcript.id) and not run,  # The id of a run often names only its task.
            opening=digest([prompt, reply[:_TELLING_REPLY]]) if first_turn and not (is_common and time) else "",
            begun=digest([prompt, str(time)]) if time else "",
            is_common=is_common,
            prompts=tuple(_checksum(" ".join(_passages([it]))) for it in prompts),
            anchors=tuple(it.id for it in prompts),
            texts=texts,
        )

    @classmethod
    def at(cls, snapshot: Snapshot, *, has_id: bool) -> "Fingerprint":
        """Of a copy or a link, which goes by the log that it was made from."""
        return cls(**snapshot_fields(snapshot), has_id=has_id and not snapshot.run)

    def stored(self) -> "Fingerprint":
        return msgspec.structs.replace(self, texts=())

    def matches(self, earlier: Snapshot) -> bool:
        """Whether this is the conversation of which `earlier` was taken."""
        is_alike = self.conversation == earlier.conversation and self.run.startswith(earlier.run)
        return is_alike and (self.has_id or self.is_grown_from(earlier))

    def is_grown_from(self, earlier: Snapshot) -> bool:
        """Whether it starts with all the passages that `earlier` had."""
        if self.outline == earlier.outline:
            return True
        count, length = end = earlier.passages, earlier.last_length
        if not 0 < count <= len(self.texts):
            return False
        if end not in self._outlines:
            self._outlines[end] = _outline([*self.texts[: count - 1], self.texts[count - 1][:length]])
        return self._outlines[end] == earlier.outline

    def is_surely_related(self, fork: "Fingerprint") -> bool:
        """Whether one that starts alike does so by more than chance. Many chats start with the same greeting."""
        goes_on_alike = len(self.prompts) > 1 and self.prompts[:2] == fork.prompts[:2]
        return bool(self.begun) or not self.is_common or goes_on_alike

    def turns_in_common(self, fork: "Fingerprint") -> int | None:
        """How many turns it shares with a fork. None if it has all of the fork's, so that there may be more."""
        for count, prompt in enumerate(fork.prompts):
            if self.prompts[count : count + 1] != (prompt,):
                return count
        return None

    @cached_property
    def _outlines(self) -> dict[tuple[int, int], str]:
        """A file of runs may have thousands that start alike, and each is held against this one."""
        return {}


def snapshot_fields(snapshot: Snapshot) -> dict:
    return {name: getattr(snapshot, name) for name in Snapshot.__struct_fields__}


def public_id(transcript: Transcript) -> str:
    """Its id as a copy has it."""
    return redact(transcript.id, RedactSettings())[0] if transcript.id else ""


def digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:20]


def _passages(messages: Sequence[Message]) -> Iterator[str]:
    """The prompts, prose and calls, in order."""
    for message in messages:
        if isinstance(message, AgentMessage) or (
            isinstance(message, UserMessage) and message.numbered and not message.pending
        ):
            for part in message.content:
                if isinstance(part, Text | Reasoning | ToolCall):
                    yield part.tool_name if isinstance(part, ToolCall) else part.text


def _outline(texts: Sequence[str]) -> str:
    return digest(list(map(_mark, texts)))


def _mark(text: str) -> tuple[int, int]:
    return len(text), _checksum(text) & 0xFF


def _checksum(text: str) -> int:
    return zlib.crc32(text.encode(errors="replace"))
