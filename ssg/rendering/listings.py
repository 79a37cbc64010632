"""File text, terminal output and diffs as blocks of lines, with the middle of a very long one left out."""

from collections.abc import Callable, Iterator
from itertools import count, groupby, islice, repeat
from operator import itemgetter
from typing import Literal, NamedTuple

from markupsafe import Markup, escape

from ssg.group.clipping import Clip, clip, diff_limit, spread_json
from ssg.model import FileChange, Hunk
from ssg.rendering.text import highlight, highlight_lines, plain, terminal

_SIGNS: dict[str, Literal["added", "removed"]] = {"+": "added", "-": "removed"}


class Block(NamedTuple):
    """Adjacent lines of one kind. A `gap` holds the words for what is left out; a `break` parts two hunks."""

    kind: Literal["text", "added", "removed", "gap", "break"]
    html: Markup


class Listing(NamedTuple):
    """What the `listing` macro draws."""

    blocks: list[Block]
    numbers: str = ""
    """A line of the gutter for each line of the blocks, or nothing."""


def code(text: str, limit: int, *, path: str = "", language: str = "", first_line: int | None = None) -> Listing:
    """Highlighted source, numbered if its first line is known."""
    cut = clip(text.removesuffix("\n"), limit)
    blocks = _blocks(cut, lambda piece: highlight(piece, path=path, language=language))
    if first_line is None:
        return Listing(blocks)
    numbers = [*map(str, range(first_line, first_line + cut.head.count("\n") + 1))]
    if cut.gap:
        start = first_line + cut.tail_line
        numbers += ["", *map(str, range(start, start + cut.tail.count("\n") + 1))]
    return Listing(blocks, "\n".join(numbers))


def output(text: str, limit: int) -> Listing:
    """What a tool printed, with its colours. JSON on one line is spread out."""
    if spread := spread_json(text):
        return code(spread, limit, language="json")
    # Progress lines collapse before the cut, so that it counts what would be seen.
    if "\r" in text and "\x1b" not in text:
        text = plain(text)
    return Listing(_blocks(clip(text.rstrip().lstrip("\n"), limit), terminal))


def diff(change: FileChange, limit: int) -> Listing:
    """The hunks of one file. A removed line has its old number, the others their new one."""
    lines: list[str] = []  # An empty one parts two hunks.
    numbers: list[str] = []
    for place, hunk in enumerate(change.hunks):
        if place > 0:
            lines.append("")
            numbers.append("")
        own = [line or " " for line in hunk.text.removesuffix("\n").split("\n")]
        lines += own
        numbers += _numbers(hunk, own)
    cut = clip("\n".join(lines), diff_limit(limit))
    head = cut.head.split("\n")[: len(lines)]
    if cut.gap and not head[-1]:  # The cut came just before a line, so it keeps only its sign.
        head[-1] = lines[len(head) - 1][:1]
    blocks = list(_diff_blocks(head, change.path))
    if cut.gap:
        first, *rest = lines[cut.tail_line :]
        tail = [first[:1] + first[1:][-len(cut.tail) :], *rest]
        blocks += [Block("gap", escape(cut.gap)), *_diff_blocks(tail, change.path)]
        numbers = [*numbers[: len(head)], "", *numbers[cut.tail_line :]]
    return Listing(blocks, "\n".join(numbers) if any(numbers) else "")


def _numbers(hunk: Hunk, lines: list[str]) -> list[str]:
    old, new = (repeat("") if start is None else map(str, count(start)) for start in (hunk.old_start, hunk.new_start))
    numbers = []
    for line in lines:
        before = "" if line[0] == "+" else next(old)
        numbers.append(before if line[0] == "-" else next(new))
    return numbers


def _diff_blocks(lines: list[str], path: str) -> Iterator[Block]:
    for is_hunk, adjacent in groupby(lines, bool):
        if not is_hunk:
            yield from (Block("break", Markup()) for _ in adjacent)
            continue
        hunk = list(adjacent)
        coloured = iter(highlight_lines("\n".join([line[1:] for line in hunk]), path=path))
        for sign, same in groupby(hunk, itemgetter(0)):
            mark, html = sign if sign in _SIGNS else " ", islice(coloured, len(list(same)))
            yield Block(_SIGNS.get(sign, "text"), Markup(mark + f"\n{mark}".join(html)))


def _blocks(cut: Clip, draw: Callable[[str], Markup]) -> list[Block]:
    head = [Block("text", draw(cut.head))]
    return [*head, Block("gap", escape(cut.gap)), Block("text", draw(cut.tail))] if cut.gap else head
