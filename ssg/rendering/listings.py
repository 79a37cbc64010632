"""File text, terminal output and diffs as blocks of lines, with the middle of a very long one left out."""

from collections.abc import Callable, Iterator
from itertools import groupby
from typing import Literal, NamedTuple

import msgspec
from markupsafe import Markup, escape

from ssg.group import words
from ssg.group.wording import count
from ssg.model import FileChange, Hunk
from ssg.rendering.text import highlight, highlight_lines, plain, terminal

_LINE_WIDTH = 200
"""Output is also cut past this many characters for each line allowed, so that one huge line cannot flood a page."""
_SPREAD_JSON = 20_000
"""Longer JSON stays on its line: indenting what is deeply nested multiplies its size."""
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


class _Cut(NamedTuple):
    head: str
    gap: str = ""
    tail: str = ""
    tail_line: int = 0
    """How many lines come before the tail."""


def code(text: str, limit: int, *, path: str = "", language: str = "", first_line: int | None = None) -> Listing:
    """Highlighted source, numbered if its first line is known."""
    cut = _cut(text.removesuffix("\n"), limit)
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
    if len(text) <= _SPREAD_JSON and text.startswith(("{", "[{", '["')) and "\n" not in text.rstrip():
        try:
            return code(msgspec.json.format(text, indent=2), limit, language="json")
        except (ValueError, RecursionError):
            pass
    # Progress lines collapse before the cut, so that it counts what would be seen.
    if "\r" in text and "\x1b" not in text:
        text = plain(text)
    return Listing(_blocks(_cut(text.rstrip().lstrip("\n"), limit), terminal))


def diff(change: FileChange, limit: int) -> Listing:
    """The hunks of one file. A removed line has its old number, the others their new one."""
    rows = [row for place, hunk in enumerate(change.hunks) for row in [("", None)][:place] + list(_rows(hunk))]
    cut = _cut("\n".join(line or "" for _, line in rows), limit)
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
            yield Block(_SIGNS.get(sign, "text"), Markup("\n".join([f"{mark}{html}" for _, html in same])))


def _blocks(cut: _Cut, draw: Callable[[str], Markup]) -> list[Block]:
    head = [Block("text", draw(cut.head))]
    return [*head, Block("gap", escape(cut.gap)), Block("text", draw(cut.tail))] if cut.gap else head


def _cut(text: str, limit: int) -> _Cut:
    """At most `limit` lines: three quarters from the start, and the rest from the end. 0 keeps all."""
    lines = text.count("\n") + 1
    if not limit or (lines <= limit and len(text) <= limit * _LINE_WIDTH):
        return _Cut(text)
    last = max(limit // 4, 1)
    first = max(limit - last, 1)
    end = len("\n".join(text[: first * _LINE_WIDTH].split("\n", first)[:first]))
    start = max(end, len(text) - len("\n".join(text[-last * _LINE_WIDTH :].rsplit("\n", last)[-last:])))
    middle = text[end:start]
    if not middle.strip("\n"):
        return _Cut(text)
    whole_lines = middle.startswith("\n") and middle.endswith("\n")
    amount = count(middle.count("\n") - 1, "line") if whole_lines else count(len(middle), "character")
    return _Cut(text[:end], words.GAP.format(amount), text[start:], text.count("\n", 0, start))
