"""Finds where each agent turn starts and ends. The rail is a page's sequence of prompts, agent turns and notices."""

from collections.abc import Iterator
from datetime import datetime

import msgspec
from msgspec.structs import replace

from ssg.group import words
from ssg.group.node import CutMark
from ssg.group.short_text import opening
from ssg.group.view import Asked, ShownNotice, UserTurn
from ssg.model import AgentMessage, AgentPart, Cut, File, Notice, Reasoning, Text, ToolCall, Transcript, UserMessage
from ssg.model.places import Anchors, anchored, is_in_turn, is_on_rail, numbered


class UngroupedTurn(msgspec.Struct):
    """An agent turn before its parts are grouped."""

    id: str
    number: int
    time: datetime | None
    parts: list[tuple[str, AgentPart | ShownNotice]] = msgspec.field(default_factory=list)
    """Each with its anchor."""
    times: list[datetime] = msgspec.field(default_factory=list)
    unordered: bool = False
    emptied: bool = False
    """One of its messages has no content, as omitting leaves it."""
    continued: bool = False
    continues: bool = False


UngroupedItem = UserTurn | UngroupedTurn | ShownNotice | Asked


def rail_of(transcript: Transcript, anchors: Anchors) -> list[UngroupedItem]:
    """The things on the rail, in order."""
    left_out = bool(transcript.omitted and transcript.omitted.kinds)
    rail: list[UngroupedItem] = []
    for item in _joined(transcript, anchors):
        if not isinstance(item, UngroupedTurn):
            rail.append(item)
        elif item.parts and all(isinstance(part, ShownNotice) and part.kind == "task" for _, part in item.parts):
            rail.extend(part for _, part in item.parts if isinstance(part, ShownNotice))
        elif item.parts or (left_out and item.emptied):  # It keeps its place, so that links to it still land.
            rail.append(item)
    return rail


def _joined(transcript: Transcript, anchors: Anchors) -> Iterator[UngroupedItem]:
    turn: UngroupedTurn | None = None
    messages = transcript.messages
    for (number, _), (anchor, message, parts) in zip(numbered(messages), anchored(messages, anchors), strict=True):
        if isinstance(message, AgentMessage):
            turn = turn or UngroupedTurn(anchor, number, message.time)
            turn.unordered |= message.unordered
            turn.emptied |= not message.content
            if message.time:
                turn.times.append(message.time)
            for part_anchor, part in parts:
                if isinstance(part, Text | Reasoning) and not part.text.strip():
                    continue
                if isinstance(part, ToolCall) and is_on_rail(part):
                    yield from filter(None, [turn])
                    yield Asked(id=part_anchor, tool=part, status=part.status or "completed")
                    turn = None
                else:
                    turn = turn or UngroupedTurn(f"{part_anchor}--turn", number, None)
                    turn.parts.append((part_anchor, part))
        elif isinstance(message, Notice) and is_in_turn(message):
            turn = turn or UngroupedTurn(f"{anchor}--turn", number, message.time)
            turn.parts.append((anchor, _notice(message, anchor)))
        elif isinstance(message, Notice):
            yield from filter(None, [turn, _notice(message, anchor)])
            turn = None
        elif prompt := _prompt(message, anchor, parts, number, keep_empty=transcript.omitted is not None):
            yield from filter(None, [turn, prompt])
            turn = None
    yield from filter(None, [turn])


def _notice(notice: Notice, anchor: str) -> ShownNotice:
    return ShownNotice(
        id=anchor, kind=notice.kind, title=notice.title, text=notice.text, time=notice.time, cut=notice.cut
    )


def _prompt(
    message: UserMessage, anchor: str, parts: list[tuple[str, AgentPart]], number: int, keep_empty: bool
) -> UserTurn | None:
    passages = {at: part.text for at, part in parts if isinstance(part, Text) and part.text.strip()}
    texts = tuple(passages.values())
    files = tuple(replace(part, id=at) for at, part in parts if isinstance(part, File))
    cuts = {at: part.what for at, part in parts if isinstance(part, Cut)}
    if not (texts or files or cuts or keep_empty):
        return None
    preview = opening("\n".join(texts), 200) or next((file.name for file in files if file.name), "")
    return UserTurn(
        id=anchor,
        number=number,
        numbered=message.numbered,
        time=message.time,
        texts=texts,
        text_ids=tuple(passages),
        files=files,
        preview=preview or (words.CUT if cuts else ""),
        pending=message.pending,
        cut=CutMark(id=f"{anchor}--cut", kinds=tuple(dict.fromkeys(cuts.values())), anchors=tuple(cuts))
        if cuts
        else None,
    )
