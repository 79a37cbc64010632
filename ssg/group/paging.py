"""Splits a long rail into pages.

Where a thing goes depends only on what came before it, so a link into a log keeps working while the log grows.
"""

from collections.abc import Iterator
from typing import NamedTuple

from msgspec.structs import replace

from ssg.group.rail import UngroupedItem, UngroupedTurn, rail_of
from ssg.group.view import ShownNotice, UserTurn
from ssg.model import AgentPart, Artifact, File, Reasoning, Text, ToolCall, Transcript
from ssg.model.places import Anchors
from ssg.settings import Settings

_MARKUP_BYTES = 400
"""About how many bytes of markup go round any one part."""
_TURN_WEIGHT = 3_000
"""A turn weighs more than its bytes: a browser lays it out at once, unlike what is folded. Fewer turns to a page is
the cure, since `content-visibility` makes links land beside their targets."""
_BYTES_PER_LINE = 60


class Layout(NamedTuple):
    """A transcript's rail, and the same page by page."""

    rail: list[UngroupedItem]
    pages: list[list[UngroupedItem]]


def layout_of(transcript: Transcript, settings: Settings, scope: str = "") -> Layout:
    rail = rail_of(transcript, Anchors(scope))
    return Layout(rail, split(rail, settings.page_kb, settings.output_lines))


def split(rail: list[UngroupedItem], page_kb: int, output_lines: int) -> list[list[UngroupedItem]]:
    """Pages of about `page_kb` of text, or one page if that is 0. A reply starts on the page of its prompt."""
    if not page_kb:
        return [rail]
    limit, output_limit = page_kb * 1000, output_lines * _BYTES_PER_LINE
    pages: list[list[UngroupedItem]] = [[]]
    filled = 0
    for item in rail:
        for piece, weight in _pieces(item, limit, output_limit):
            if isinstance(piece, UngroupedTurn):
                turn_page = piece.continued or (filled >= limit and not isinstance(pages[-1][-1], UserTurn))
            else:
                turn_page = filled >= limit
            if turn_page:
                pages.append([])
                filled = 0
            pages[-1].append(piece)
            filled += weight
    return pages


def _pieces(item: UngroupedItem, limit: int, output_limit: int) -> Iterator[tuple[UngroupedItem, int]]:
    """The item with its weight; or, of a turn that alone is too big, each of its parts."""
    if isinstance(item, UserTurn):
        yield item, _TURN_WEIGHT + sum(map(len, item.texts)) + sum(_weight(file, output_limit) for file in item.files)
    elif not isinstance(item, UngroupedTurn):
        yield item, _weight(item if isinstance(item, ShownNotice) else item.tool, output_limit)
    else:
        start, weight = 0, _TURN_WEIGHT
        for index, (_, part) in enumerate(item.parts):
            if weight >= limit and index > start:
                yield (
                    replace(item, parts=item.parts[start:index], times=[], continued=start > 0, continues=True),
                    weight,
                )
                start, weight = index, _TURN_WEIGHT
            weight += _weight(part, output_limit)
        yield (replace(item, parts=item.parts[start:], times=[], continued=True) if start else item), weight


def _weight(part: AgentPart | ShownNotice, output_limit: int) -> int:
    if isinstance(part, Text | Reasoning | Artifact | File | ShownNotice):
        return _MARKUP_BYTES + len(part.text)
    if not isinstance(part, ToolCall):
        return _MARKUP_BYTES
    sizes = [len(part.target), len(part.output), len(str(part.args))]
    sizes += (sum(len(hunk.text) for hunk in change.hunks) for change in part.changes)
    messages = part.subagent.messages if part.subagent else ()
    child = sum(_weight(inner, output_limit) for message in messages for inner in getattr(message, "content", ()))
    return _MARKUP_BYTES + child + sum(min(size, output_limit or size) for size in sizes)
