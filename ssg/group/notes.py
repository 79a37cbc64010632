"""Puts the author's notes among the nodes, each after what it is about."""

import re
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from msgspec.structs import replace

from ssg.gate import Page
from ssg.group import words
from ssg.group.calls import ShownCall
from ssg.group.node import CutMark, Node, ShownNote
from ssg.group.overview import Place
from ssg.group.short_text import opening
from ssg.group.view import AgentTurn, AnswerLink, RailItem, ReadGroup, Run, UserTurn

_PART_OF_NODE = r"--(?:open|steps|window|more[0-9]*|file[0-9]+)$"
_FOLDED = {AgentTurn: "folded", Run: "entries", ReadGroup: "entries", ShownCall: "subagent"}
"""The field that holds what is in a node's fold."""

Rails = list[tuple[RailItem, ...]]


class NoteLink(NamedTuple):
    """A line of the header's list."""

    place: Place
    preview: str


def with_notes_placed(rails: Rails, page: Page, scope: str) -> tuple[Rails, tuple[NoteLink, ...]]:
    """The rails with the page's notes, and links to those in order. A note with no place stands at the top."""
    if not page.notes:
        return rails, ()
    placer = _Placer(page, f"{scope}--in-" if scope else "")
    rails = [placer.with_notes(rail, part) for part, rail in enumerate(rails, 1)]
    stray = [replace(note, at="") for notes in placer.waiting.values() for note in notes]
    links = (*(_link(note, Place(1, note.id)) for note in stray), *placer.links)
    return [(*stray, *rails[0]), *rails[1:]], links


class _Placer:
    def __init__(self, page: Page, prefix: str) -> None:
        self.links: list[NoteLink] = []
        self.waiting: dict[str, list[ShownNote]] = {}
        label = words.NOTE_BY.format(page.author) if page.author else words.NOTE
        for number, remark in enumerate(page.notes, 1):
            at = prefix + re.sub(_PART_OF_NODE, "", remark.at)
            note = ShownNote(id=f"{prefix}note--{number}", at=at, label=label, text=remark.text)
            self.waiting.setdefault(at, []).append(note)

    def with_notes(self, nodes: Sequence[Node], part: int, in_reads: bool = False) -> tuple[Any, ...]:
        placed: list[Node] = []
        for node in nodes:
            placed.append(self._entered(node, part))
            for anchor in _anchors(node):
                for note in self.waiting.pop(anchor, ()):
                    placed.append(replace(note, at=node.id))
                    # A theme may draw a group's reads alone, so the link leads to the read.
                    self.links.append(_link(note, Place(part, node.id if in_reads else note.id)))
        return tuple(placed)

    def _entered(self, node: Node, part: int) -> Node:
        if field := _FOLDED.get(type(node)):
            before = len(self.links)
            inside = self.with_notes(getattr(node, field), part, isinstance(node, ReadGroup))
            node = replace(node, notes=len(self.links) - before, **{field: inside})
        return replace(node, shown=self.with_notes(node.shown, part)) if isinstance(node, AgentTurn) else node


def _anchors(node: Node) -> Iterator[str]:
    if not isinstance(node, AnswerLink):
        yield node.id
    if isinstance(node, CutMark):
        yield from node.anchors
    elif isinstance(node, UserTurn):
        yield from (*node.text_ids, *(file.id for file in node.files), *(_anchors(node.cut) if node.cut else ()))


def _link(note: ShownNote, place: Place) -> NoteLink:
    return NoteLink(place, opening(note.text, 140) or note.label)
