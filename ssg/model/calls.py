"""The calls of a transcript, each with its place and the words that led to it."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import datetime

from ssg.model import AgentMessage, Cut, Notice, Text, ToolCall, Transcript, UserMessage
from ssg.model.places import Anchors, anchored, numbered

_HOUSEKEEPING = ("/add", "/clear", "/compact", "/config", "/context", "/cost", "/effort", "/login", "/model", "/status")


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
    after: str
    """The anchor of the last prompt or slash command before it. A turn may have several."""


def own_calls(transcript: Transcript) -> Iterator[ToolCall]:
    """The calls of this conversation, without those of its subagents."""
    for message in transcript.messages:
        if isinstance(message, AgentMessage):
            yield from (part for part in message.content if isinstance(part, ToolCall))


def calls_of(transcript: Transcript, scope: str = "") -> Iterator[Call]:
    """In order. A subagent's come before the call that started it, and have its turn."""
    words = after = ""
    messages, uses = transcript.messages, Counter[tuple[int, str]]()
    for (turn, _), (place, message, parts) in zip(numbered(messages), anchored(messages, Anchors(scope)), strict=True):
        if not isinstance(message, AgentMessage):
            if _sets_to_work(message):
                words, after = "", place
            continue
        for anchor, part in parts:
            if isinstance(part, Text) and part.text.strip():
                words = part.text
            elif isinstance(part, Cut) and part.what in ("call", "read"):
                uses[turn, part.id] += 1
            elif isinstance(part, ToolCall):
                uses[turn, part.id] += 1
                key = f"{turn} {part.id} {uses[turn, part.id]}"
                call = Call(part, key, anchor, turn, part.started or message.time, words, after)
                for inner in calls_of(part.subagent, anchor) if part.subagent else ():
                    key, time = f"{call.key} {inner.key}", inner.time or call.time
                    yield replace(inner, key=key, turn=turn, time=time, words=inner.words or words, after=after)
                yield call


def _sets_to_work(message: UserMessage | Notice) -> bool:
    if isinstance(message, UserMessage):
        return not message.pending
    return message.numbered or (message.kind == "command" and not message.title.startswith(_HOUSEKEEPING))
