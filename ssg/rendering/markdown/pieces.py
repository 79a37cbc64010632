"""The tree that a transcript is laid out as, with what may go to fit a limit marked, and how it is written."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum
from itertools import groupby
from typing import NamedTuple

from ssg.group import words
from ssg.group.short_text import count, shorten
from ssg.rendering.markdown.blocks import fold_edges, item
from ssg.rendering.markdown.spans import Line, heading, italic, one_line, paragraph
from ssg.rendering.markdown.words import PROMPTS_ONLY


class Kind(Enum):
    """What may go, by the name that it goes under. `fitting` has the order."""

    OUTPUT = "output"
    THOUGHT = "thought"
    INPUT = "input"
    DIFF = "diff"
    INNER_STEP = "subagent step"
    INNER_TEXT = "subagent message"
    SUBAGENT = "subagent conversation"
    REPORT = "subagent report"
    CALL = "grouped call"
    REMARK = "remark"
    STEP = "step"
    BACKGROUND = "folded text"
    NET_DIFF = "net diff"
    OUTCOME_LIST = "folded outcome list"
    PROMPT = "prompt"
    ANSWER = "answer"
    TURN = "turn"
    FILE = "changed file"
    OUTCOME = "outcome row"
    LAST_ANSWER = "last answer"
    NOTE = "note"


@dataclass(eq=False, slots=True)
class Passage:
    """A text that can be shortened. `draw` makes Markdown of the `source`, or of its start."""

    kind: Kind
    source: str
    draw: Callable[[str], str]
    _drawn: dict[int | None, str] = field(default_factory=dict)

    def written(self, room: int | None) -> str:
        """With at most `room` characters of the source."""
        if room not in self._drawn:
            self._drawn[room] = self.draw(self.source) if room is None else self._start(room)
        return self._drawn[room]

    def _start(self, room: int) -> str:
        ends = (self.source.rfind(space, room * 3 // 4, room) for space in ("\n", " "))
        end = next((end for end in ends if end > 0), room)
        return f"{self.draw(self.source[:end])}\n\n{gap(count(len(self.source) - end, 'character'))}"


@dataclass(eq=False, slots=True)
class Part:
    """Pieces that go together."""

    kind: Kind
    pieces: Sequence[Piece]
    prompt: str = ""
    """Of a turn: the line that stands for it when it has had to give way."""


class Fold(NamedTuple):
    """A line that opens. With nothing left within it is a paragraph or, in another fold, an `Item`."""

    line: Line
    pieces: Sequence[Piece]
    indented: bool = False
    label_only: bool = False
    """The line says nothing by itself, so it goes with the last of the pieces."""


class Item(NamedTuple):
    """A line of a list."""

    line: Line
    marker: str = "-"


Piece = str | Passage | Part | Fold | Item
"""A string is finished Markdown."""

Room = Mapping[Passage | Part, int]
"""How many characters are left to those that had to give way. With 0 they are gone."""

_COUNTED = {Kind.TURN: "turn", Kind.STEP: "step", Kind.INNER_STEP: "step", Kind.CALL: "call", Kind.FILE: "file"}


class _Block(NamedTuple):
    text: str
    is_item: bool = False
    is_gap: bool = False


def gap(amount: str) -> str:
    return paragraph([italic("⋯ " + words.GAP.format(amount))])


def write(pieces: Iterable[Piece], room: Room) -> str:
    blocks = groupby(_blocks(pieces, room), lambda block: block.is_item)
    return "\n\n".join(("\n" if is_item else "\n\n").join(block.text for block in same) for is_item, same in blocks)


def optional(pieces: Iterable[Piece]) -> Iterator[Passage | Part]:
    """All that may go, in order, each after what is within it."""
    for piece in pieces:
        if isinstance(piece, Part | Fold):
            yield from optional(piece.pieces)
        if isinstance(piece, Part | Passage):
            yield piece


def _blocks(pieces: Iterable[Piece], room: Room, in_fold: bool = False) -> Iterator[_Block]:
    missing: list[str] = []
    is_listing = False
    for piece in pieces:
        if isinstance(piece, Part | Passage) and room.get(piece) == 0:
            missing += [_COUNTED[piece.kind]] if piece.kind in _COUNTED else []
        elif blocks := [block for block in _blocks_of(piece, room, in_fold) if block.text]:
            is_listed = isinstance(piece, Part) and piece in room
            if is_listed and not is_listing:
                yield _Block(heading(2, [PROMPTS_ONLY]))
            yield from _gaps(missing)
            yield from blocks
            missing, is_listing = [], is_listed
    yield from _gaps(missing)


def _gaps(missing: list[str]) -> list[_Block]:
    return [_Block(gap(count(len(missing), missing[0])), is_gap=True)] if missing else []


def _blocks_of(piece: Piece, room: Room, in_fold: bool) -> Iterable[_Block]:
    match piece:
        case str():
            return [_Block(piece)]
        case Passage():
            return [_Block(piece.written(room.get(piece)))]
        case Part() if piece in room:
            return _blocks_of(Item([shorten(piece.prompt, room[piece])]), room, in_fold)
        case Part():
            return _blocks(piece.pieces, room, in_fold)
        case Item(line, marker):
            return [_Block(item(one_line(line), marker), is_item=True)]
        case Fold():
            inside = list(_blocks(piece.pieces, room, in_fold=True))
            if all(block.is_gap for block in inside):
                line = Item(piece.line) if in_fold else paragraph(piece.line)
                return [] if piece.label_only else _blocks_of(line, room, in_fold)
            start, end = fold_edges(piece.line, indented=piece.indented)
            return [_Block(start), *inside, _Block(end)]
