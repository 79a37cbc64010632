"""The base of all that a writer draws, and the two nodes that may stand anywhere: the author's cuts and notes."""

from collections.abc import Iterable
from itertools import groupby
from typing import ClassVar, TypeVar

import msgspec
from msgspec.structs import replace

from ssg.group import words
from ssg.model import Cut

_T = TypeVar("_T")


class Place(msgspec.Struct, frozen=True):
    """Where a link leads: a page of the transcript, from 1, and an anchor on it."""

    part: int
    id: str


class PromptLink(msgspec.Struct, frozen=True):
    """The prompt that something belongs to."""

    place: Place
    number: int
    """0 for a slash command, which has none."""
    preview: str

    @property
    def name(self) -> str:
        """`3`, or `/review`."""
        return str(self.number) if self.number else self.preview.split()[0]

    @property
    def label(self) -> str:
        return words.PROMPT.format(self.name)


class Node(msgspec.Struct, frozen=True, kw_only=True):
    """Each class names the template that draws it. Every `id` is unique in the transcript and safe as an anchor."""

    template: ClassVar[str]
    id: str
    notes: int = 0
    """How many of the author's notes its fold hides."""


class ShownNote(Node, frozen=True, kw_only=True):
    """A note of the author's. It follows what it is about."""

    template = "note"
    failures: ClassVar[int] = 0
    at: str
    """The anchor of what it follows; nothing if it stands at the top."""
    label: str
    text: str


class CutMark(Node, frozen=True, kw_only=True):
    """Stands for one or more adjacent things that the author cut."""

    template = "cut"
    failures: ClassVar[int] = 0
    kinds: tuple[str, ...]
    """The `what` of the cuts, each once."""
    anchors: tuple[str, ...] = ()
    """The other anchors that those things had, so that links to them land here."""

    @property
    def hint(self) -> str:
        return ", ".join(words.CUT_KINDS[kind] for kind in self.kinds)

    def also_at(self, fold: str) -> "CutMark":
        """This mark, with the anchors of a fold that the cuts removed."""
        return replace(self, anchors=(*self.anchors, fold, f"{fold}--open"))


def cut_mark(cut: Cut) -> CutMark:
    """The mark for one cut, whose `id` must already be its anchor."""
    had_body = cut.what in ("call", "read", "thought")
    return CutMark(id=cut.id, kinds=(cut.what,), anchors=(f"{cut.id}--open",) if had_body else ())


def merge_adjacent_cuts(items: Iterable[_T]) -> list[_T | CutMark]:
    """The items, with adjacent cut marks joined into one."""
    joined: list[_T | CutMark] = []
    for _, group in groupby(items, lambda item: isinstance(item, CutMark)):
        adjacent = list(group)
        if marks := [item for item in adjacent if isinstance(item, CutMark)]:
            kinds = dict.fromkeys(kind for each in marks for kind in each.kinds)
            first, *others = (anchor for each in marks for anchor in (each.id, *each.anchors))
            joined.append(CutMark(id=first, kinds=tuple(kinds), anchors=tuple(others)))
        else:
            joined += adjacent
    return joined
