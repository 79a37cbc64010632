"""The calls of a transcript, each with its place and the words that led to it."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import datetime

from ssg.model import AgentMessage, Cut, Text, ToolCall, Transcript
from ssg.model.places import Anchors, anchored, numbered


@dataclass(frozen=True, eq=False)
class Call:
    """One tool call, of the session itself or of a subagent."""

    tool: ToolCall
    key: str
    """Knows it again once other things are left out. An anchor may not, where a log repeats its ids."""
    anchor: str
    turn: int
    time: datetime | None
    words: str
    """What the agent last said before it, in that turn."""


def calls_of(transcript: Transcript, scope: str = "") -> Iterator[Call]:
    """In order. A subagent's come before the call that started it, and have its turn."""
    words, messages, uses = "", transcript.messages, Counter[tuple[int, str]]()
    for (turn, _), (_, message, parts) in zip(numbered(messages), anchored(messages, Anchors(scope)), strict=True):
        if not isinstance(message, AgentMessage):
            words = ""
            continue
        for anchor, part in parts:
            if isinstance(part, Text) and part.text.strip():
                words = part.text
            elif isinstance(part, Cut) and part.what in ("call", "read"):
                uses[turn, part.id] += 1
            elif isinstance(part, ToolCall):
                uses[turn, part.id] += 1
                call = Call(
                    part, f"{turn} {part.id} {uses[turn, part.id]}", anchor, turn, part.started or message.time, words
                )
                for inner in calls_of(part.subagent, anchor) if part.subagent else ():
                    key, time = f"{call.key} {inner.key}", inner.time or call.time
                    yield replace(inner, key=key, turn=turn, time=time, words=inner.words or words)
                yield call
