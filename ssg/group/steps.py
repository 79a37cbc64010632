"""Gathers the parts of a turn into steps, read groups and cards."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from msgspec.structs import replace

from ssg.group.digests import digest, read_label
from ssg.group.view import CallStatus, Card, ReadGroup, Run, ShownCall, ShownNotice, Thought
from ssg.group.wording import first_line
from ssg.model import Artifact, Cut, File, Reasoning, Source, Text
from ssg.settings import Settings

LONG_THOUGHT_FLOOR = 20
_COLUMNS = 80
_GROUP_STATES: tuple[CallStatus, ...] = ("running", "error", "interrupted", "declined", "completed")

Part = Text | Reasoning | ShownCall | ShownNotice | Artifact | File | Source | Cut
"""Each one's `id` is its anchor."""
Gathered = Thought | Run | ReadGroup | ShownCall | Text | Card | ShownNotice


def gather(parts: Sequence[Part], settings: Settings) -> list[Gathered]:
    """The turn in its own order. A source ends no run: those cited during one come straight after it."""
    items: list[Gathered] = []
    for span in _spans(parts):
        first = span[0]
        if isinstance(first, Reasoning):
            items.append(_thought([part for part in span if isinstance(part, Reasoning)], settings))
        elif isinstance(first, ShownCall):
            items.append(_run(span))
        elif isinstance(first, Text | ShownNotice):
            items.append(first)
        items += _cards(span)
    return items


def _spans(parts: Sequence[Part]) -> Iterator[list[Part]]:
    span: list[Part] = []
    for part in parts:
        same_run = span and isinstance(part, Reasoning | ShownCall) and type(part) is type(span[0])
        if span and not same_run and not isinstance(part, Source):
            yield span
            span = []
        span.append(part)
    if span:
        yield span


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
    return sum(-(-len(line.rstrip()) // _COLUMNS) for line in text.split("\n"))


def _run(span: list[Part]) -> Run | ReadGroup | ShownCall:
    entries: list[ShownCall | ReadGroup] = []
    for reading, adjacent in groupby(span, lambda part: isinstance(part, ShownCall) and part.tool.kind == "read"):
        calls = [part for part in adjacent if isinstance(part, ShownCall)]
        entries += [_read_group(calls)] if reading and len(calls) > 1 else calls
    if len(entries) == 1:
        return replace(entries[0], step=True)
    return Run(
        id=f"{span[0].id}--run",
        entries=tuple(entries),
        digest=digest([part for part in span if isinstance(part, ShownCall)]),
        failures=sum(entry.failures for entry in entries),
    )


def _read_group(reads: list[ShownCall]) -> ReadGroup:
    status = min((read.status for read in reads), key=_GROUP_STATES.index)
    return ReadGroup(
        id=f"{reads[0].id}--reads",
        reads=tuple(reads),
        label=read_label(reads, running=status == "running"),
        status=status,  # pyright: ignore[reportArgumentType]
        failures=sum(read.failures for read in reads),
    )


def _cards(span: list[Part]) -> Iterator[Card]:
    for part in span:
        if isinstance(part, Artifact):
            yield Card(id=part.id, kind=part.kind, artifact=part)
        elif isinstance(part, File):
            yield Card(id=part.id, kind="image" if part.data else "file", file=part)
    if sources := tuple(part for part in span if isinstance(part, Source)):
        yield Card(id=sources[0].id, kind="sources", sources=sources)
