"""Splits a long rail into pages.

Where a thing goes depends only on what came before it, so a link into a log keeps working while the log grows.
"""

from collections.abc import Iterator
from typing import NamedTuple

from msgspec.structs import replace

from ssg.group.rail import Laid, Stretch, lay
from ssg.group.view import ShownNotice, UserTurn
from ssg.model import AgentPart, Artifact, File, Reasoning, Text, ToolCall, Transcript
from ssg.model.places import Anchors
from ssg.settings import Settings

_MARKUP = 400
"""About how many bytes of markup go round any one part."""
_TURN = 3_000
"""A turn weighs more than its bytes: a browser lays it out at once, unlike what is folded. Fewer turns to a page is
the cure, since `content-visibility` makes links land beside their targets."""
_LINE = 60


class Layout(NamedTuple):
    """A transcript's rail, and the same page by page."""

    rail: list[Laid]
    pages: list[list[Laid]]


def layout_of(transcript: Transcript, settings: Settings, scope: str = "") -> Layout:
    rail = lay(transcript, Anchors(scope))
    return Layout(rail, split(rail, settings.page_kb, settings.output_lines))


def split(rail: list[Laid], page_kb: int, output_lines: int) -> list[list[Laid]]:
    """Pages of about `page_kb` of text, or one page if that is 0. A reply starts on the page of its prompt."""
    if not page_kb:
        return [rail]
    limit, shown = page_kb * 1000, output_lines * _LINE
    pages: list[list[Laid]] = [[]]
    filled = 0
    for item in rail:
        for piece, weight in _pieces(item, limit, shown):
            if isinstance(piece, Stretch):
                turn_page = piece.continued or (filled >= limit and not isinstance(pages[-1][-1], UserTurn))
            else:
                turn_page = filled >= limit
            if turn_page:
                pages.append([])
                filled = 0
            pages[-1].append(piece)
            filled += weight
    return pages


def _pieces(item: Laid, limit: int, shown: int) -> Iterator[tuple[Laid, int]]:
    """The item with its weight; or, of a turn that alone is too big, each of its parts."""
    if isinstance(item, UserTurn):
        yield item, _TURN + sum(map(len, item.texts)) + sum(_weight(file, shown) for file in item.files)
    elif not isinstance(item, Stretch):
        yield item, _weight(item if isinstance(item, ShownNotice) else item.tool, shown)
    else:
        start, weight = 0, _TURN
        for index, (_, part) in enumerate(item.parts):
            if weight >= limit and index > start:
                yield (
                    replace(item, parts=item.parts[start:index], times=[], continued=start > 0, continues=True),
                    weight,
                )
                start, weight = index, _TURN
            weight += _weight(part, shown)
        yield (replace(item, parts=item.parts[start:], times=[], continued=True) if start else item), weight


def _weight(part: AgentPart | ShownNotice, shown: int) -> int:
    if isinstance(part, Text | Reasoning | Artifact | File | ShownNotice):
        return _MARKUP + len(part.text)
    if not isinstance(part, ToolCall):
        return _MARKUP
    sizes = [len(part.target), len(part.output), len(str(part.args))]
    sizes += (sum(len(hunk.text) for hunk in change.hunks) for change in part.changes)
    messages = part.subagent.messages if part.subagent else ()
    child = sum(_weight(inner, shown) for message in messages for inner in getattr(message, "content", ()))
    return _MARKUP + child + sum(min(size, shown or size) for size in sizes)
