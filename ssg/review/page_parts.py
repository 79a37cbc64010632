"""The places of a page that can be linked to and cut, each with all of its text."""

from collections.abc import Iterator
from typing import NamedTuple

import msgspec

from ssg.gate import Cleared
from ssg.gate.cuts import anchors_in
from ssg.model import Notice, Text, ToolCall, Transcript, UserMessage
from ssg.model.places import numbered

# A page shows none of these as text. A subagent has parts of its own.
_UNSHOWN = frozenset({"id", "messages", "subagent", "omitted", "media_type"})


class PagePart(NamedTuple):
    """A prompt, a notice or a part of a reply; or the header, which has no anchor."""

    turn: int
    """A subagent's is that of the call which started it."""
    anchor: str
    cut: str
    """What cuts it alone. A file in a prompt has no link of its own, but it can be cut."""
    record: object
    text: bytes
    """Its strings, each on lines of its own."""


def parts_of(cleared: Cleared) -> Iterator[PagePart]:
    """In the order of the page, but for the header, which comes last so that a first place can be linked to."""
    yield from _parts(cleared.transcript, anchors_in(cleared.transcript), None)
    yield _page_part(0, "", "", (cleared.transcript, cleared.page))


def _parts(transcript: Transcript, anchors: Iterator[str], outer: int | None) -> Iterator[PagePart]:
    for number, message in numbered(transcript.messages):
        turn, anchor = number if outer is None else outer, next(anchors)
        if isinstance(message, Notice):
            yield _page_part(turn, anchor, anchor, message)
            continue
        for record in message.content:
            own = next(anchors)
            link = anchor if isinstance(message, UserMessage) else own
            yield _page_part(turn, link, link if isinstance(record, Text) else own, record)
            if isinstance(record, ToolCall) and record.subagent:
                yield from _parts(record.subagent, anchors, turn)


def _page_part(turn: int, anchor: str, cut: str, record: object) -> PagePart:
    return PagePart(turn, anchor, cut, record, "\n".join(_strings(record)).encode(errors="replace"))


def _strings(value: object, key: str = "") -> Iterator[str]:
    if isinstance(value, str):
        yield f"{key}: {value}" if key else value
    elif isinstance(value, msgspec.Struct):
        for name in value.__struct_fields__:
            if name not in _UNSHOWN and (item := getattr(value, name)):
                yield from _strings(item)
    elif isinstance(value, dict):
        for name, item in value.items():
            yield from _strings(item, str(name))
    elif isinstance(value, tuple | list):
        for item in value:
            yield from _strings(item, key)
