"""File text, terminal output and diffs as blocks of lines, with the middle of a very long one left out."""

from collections.abc import Callable, Iterator
from itertools import groupby
from typing import Literal, NamedTuple

from markupsafe import Markup, escape

from ssg.group.clipping import Clip, clip, spread_json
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
    rows = [row for place, hunk in enumerate(change.hunks) for row in [("", None)][:place] + list(_rows(hunk))]
    cut = clip("\n".join(line or "" for _, line in rows), limit)
    head = cut.head.split("\n")
    kept = [(number, None if line is None else shown) for (number, line), shown in zip(rows, head, strict=False)]
    blocks = list(_diff_blocks([line for _, line in kept], change.path))
    numbers = [number for number, _ in kept]
    if cut.gap:
        tail = rows[cut.tail_line :]
        tail[0] = (tail[0][0], tail[0][1] and tail[0][1][0] + tail[0][1][1:][-len(cut.tail) :])
        blocks += [Block("gap", escape(cut.gap)), *_diff_blocks([line for _, line in tail], change.path)]
        numbers += ["", *(number for number, _ in tail)]
    return Listing(blocks, "\n".join(numbers) if any(numbers) else "")


def _rows(hunk: Hunk) -> Iterator[tuple[str, str | None]]:
    old, new = hunk.old_start, hunk.new_start
    for line in hunk.text.removesuffix("\n").split("\n"):
        number = old if line.startswith("-") else new
        yield "" if number is None else str(number), line or " "
        old = old + 1 if old is not None and not line.startswith("+") else old
        new = new + 1 if new is not None and not line.startswith("-") else new


def _diff_blocks(lines: list[str | None], path: str) -> Iterator[Block]:
    for is_break, adjacent in groupby(lines, lambda line: line is None):
        if is_break:
            yield from (Block("break", Markup()) for _ in adjacent)
            continue
        hunk = [line for line in adjacent if line is not None]
        coloured = highlight_lines("\n".join(line[1:] for line in hunk), path=path)
        for sign, same in groupby(zip(hunk, coloured, strict=True), lambda pair: pair[0][:1]):
            mark = sign if sign in _SIGNS else " "
            yield Block(_SIGNS.get(sign, "text"), Markup(mark + f"\n{mark}".join([html for _, html in same])))


def _blocks(cut: Clip, draw: Callable[[str], Markup]) -> list[Block]:
    head = [Block("text", draw(cut.head))]
    return [*head, Block("gap", escape(cut.gap)), Block("text", draw(cut.tail))] if cut.gap else head
