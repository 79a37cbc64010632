"""Gathers the parts of a turn into steps, read groups and cards."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from math import ceil

from msgspec.structs import replace

from ssg.group.calls import CallStatus, ShownCall
from ssg.group.node import CutMark, cut_mark, merge_adjacent_cuts
from ssg.group.short_text import first_line
from ssg.group.step_labels import digest, read_label
from ssg.group.view import Card, ReadGroup, Run, ShownNotice, Thought
from ssg.model import Artifact, Cut, File, Reasoning, Source, Text
from ssg.settings import Settings

LONG_THOUGHT_FLOOR = 20
_COLUMNS = 80
_GROUP_STATES: tuple[CallStatus, ...] = ("running", "error", "interrupted", "declined", "completed")

Part = Text | Reasoning | ShownCall | ShownNotice | Artifact | File | Source | Cut
"""Each one's `id` is its anchor."""
GroupedPart = Thought | Run | ReadGroup | ShownCall | Text | Card | ShownNotice | CutMark


def gather(parts: Sequence[Part], settings: Settings) -> list[GroupedPart]:
    """The turn in its own order. A source ends no run: those cited during one come straight after it."""
    items: list[GroupedPart] = []
    for span in _spans(parts):
        first = span[0]
        if (step := _step_kind(first)) == "thought":
            items += _thinking(span, settings)
        elif step:
            items.append(_run(span))
        elif isinstance(first, Cut):
            items.append(cut_mark(first))
        elif isinstance(first, Text | ShownNotice):
            items.append(first)
        items += _cards(span)
    return merge_adjacent_cuts(items)


def _step_kind(part: Part) -> str:
    """A cut keeps the place of what it stands for, so that the anchors round it stay."""
    if isinstance(part, Cut):
        return {"thought": "thought", "call": "calls", "read": "calls"}.get(part.what, "")
    if isinstance(part, Reasoning):
        return "thought"
    return "calls" if isinstance(part, ShownCall) else ""


def _is_read(part: Part) -> bool:
    return (isinstance(part, ShownCall) and part.tool.kind == "read") or (isinstance(part, Cut) and part.what == "read")


def _spans(parts: Sequence[Part]) -> Iterator[list[Part]]:
    span: list[Part] = []
    for part in parts:
        same_step = span and (kind := _step_kind(part)) and kind == _step_kind(span[0])
        if span and not same_step and not isinstance(part, Source):
            yield span
            span = []
        span.append(part)
    if span:
        yield span


def _thinking(span: list[Part], settings: Settings) -> list[GroupedPart]:
    kept = [part for part in span if isinstance(part, Reasoning)]
    thought = [_thought(kept, settings)] if kept else []
    marks = [cut_mark(part) for part in span if isinstance(part, Cut)]
    return [*marks, *thought] if isinstance(span[0], Cut) else [*thought, *marks]


def _thought(parts: list[Reasoning], settings: Settings) -> Thought:
    texts = tuple(part.text for part in parts)
    mode = settings.thoughts or ("full" if settings.layout == "timeline" else "folded")
    threshold = max(settings.long_thought_lines, LONG_THOUGHT_FLOOR)
    return Thought(
        id=parts[0].id,
        texts=texts,
        preview=first_line(texts[0]),
        folded=mode == "folded" or (mode == "long" and sum(map(_wrapped_lines, texts)) > threshold),
        seconds=sum(part.seconds or 0 for part in parts) or None,
    )


def _wrapped_lines(text: str) -> int:
    return sum(ceil(len(line.rstrip()) / _COLUMNS) for line in text.split("\n"))


def _run(span: list[Part]) -> Run | ReadGroup | ShownCall | CutMark:
    entries: list[ShownCall | ReadGroup | CutMark] = []
    for reading, adjacent in groupby(span, _is_read):
        calls = [
            cut_mark(part) if isinstance(part, Cut) else part for part in adjacent if isinstance(part, ShownCall | Cut)
        ]
        entries += _read_group(calls) if reading and len(calls) > 1 else calls
    entries, anchor = merge_adjacent_cuts(entries), f"{span[0].id}--run"
    if len(entries) == 1:
        return entries[0].also_at(anchor) if isinstance(entries[0], CutMark) else replace(entries[0], step=True)
    return Run(
        id=anchor,
        entries=tuple(entries),
        digest=digest([part for part in span if isinstance(part, ShownCall)]),
        failures=sum(entry.failures for entry in entries),
        inner_failures=sum(part.inner_failures for part in span if isinstance(part, ShownCall)),
    )


def _read_group(entries: list[ShownCall | CutMark]) -> Sequence[ShownCall | ReadGroup | CutMark]:
    """One group or, if cuts left fewer than two reads, the entries themselves."""
    anchor, reads = f"{entries[0].id}--reads", [entry for entry in entries if isinstance(entry, ShownCall)]
    if len(reads) < 2:
        first = next(entry for entry in entries if isinstance(entry, CutMark))
        return [first.also_at(anchor) if entry is first else entry for entry in entries]
    status = min((read.status for read in reads), key=_GROUP_STATES.index)
    group = ReadGroup(
        id=anchor,
        reads=tuple(reads),
        entries=tuple(merge_adjacent_cuts(entries)),
        label=read_label(reads, running=status == "running"),
        status=status,  # pyright: ignore[reportArgumentType]
        failures=sum(read.failures for read in reads),
    )
    return [group]


def _cards(span: list[Part]) -> Iterator[Card]:
    for part in span:
        if isinstance(part, Artifact):
            yield Card(id=part.id, kind=part.kind, artifact=part)
        elif isinstance(part, File):
            yield Card(id=part.id, kind="image" if part.data else "file", file=part)
    if sources := tuple(part for part in span if isinstance(part, Source)):
        yield Card(id=sources[0].id, kind="sources", sources=sources)
