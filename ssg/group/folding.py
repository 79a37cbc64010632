"""Folds the middle of a very long prompt, plan or task, between blocks wherever there are any."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from ssg.group.markdown_blocks import lines_and_blocks
from ssg.group.short_text import count

FOLD_FROM = 18
"""Lines, as they would wrap. Folding fewer would save no room."""
_OVERRUN = 7
"""How many lines past its room the start may run, to finish its first block."""
_TALLEST_START = 80
"""An opening block that cannot be split is folded whole if it has more lines."""
_END_LINES = 4
_COLUMNS = 90
_HEADING = re.compile(r"#{1,6} ")
_FENCE = re.compile(r" {0,3}(`{3,}+(?!.*`)|~{3,})")
_ITEM = re.compile(r"(?:[-*+]|[0-9]{1,9}[.)]) ")
_TABLE_RULE = re.compile(r"(?=.*\|)[ |:]*+-[ |:-]*+$")
_BREAK_IN_LINE = re.compile(
    r"\[[^\[\]]*+\]\([^()]*+\)|`[^`]*+`|\*\*[^*]*+\*\*|https?://\S*[^\s.!?]"  # Never split.
    r"|(?P<sentence>[.!?] +|[。！？])|(?P<word> +)"
)


class Folded(NamedTuple):
    """Markdown in three parts, of which the `rest` is folded. A text of ordinary length has only a `start`."""

    start: str
    rest: str = ""
    end: str = ""

    @property
    def size(self) -> str:
        return count(len(self.rest.split()), "word")


class _Break(NamedTuple):
    """The start of a line that is not blank."""

    offset: int
    line: str
    above: int
    """The height of the text before it, without blank lines."""
    new_block: bool
    follows_lead_in: bool
    """It follows a heading or a colon, which would be left hanging."""
    closer: str
    """The fence of the code block that it is in."""
    opener: str
    """The lines that take up again the code block or table that it is in."""
    whole: bool
    """`line` is all the lines of something that cannot be split."""


def fold(text: str, start_lines: int = 10, keep_end: bool = False) -> Folded:
    """A code block or table that is cut goes on in the rest. `keep_end` also shows the last few lines."""
    if sum(map(_height, text.strip("\n").split("\n", FOLD_FROM + 1)[: FOLD_FROM + 1])) <= FOLD_FROM:
        return Folded(text)
    if not (breaks := list(_breaks(text))):
        return Folded(text)
    at, cut = _end_of_start(breaks, start_lines)
    end = _start_of_end(breaks) if keep_end else len(text)
    if end < cut or not text[cut:end].strip():
        end = len(text)
    if not text[cut:end].strip():
        return Folded(text)
    start = text[:cut].strip("\n")
    if at.closer:
        start += f"\n{at.closer}"
    return Folded(start, at.opener + text[cut:end].rstrip("\n"), text[end:])


def _end_of_start(breaks: list[_Break], room: int) -> tuple[_Break, int]:
    """The last block that fits, or one that nearly does; failing those, a line, a sentence or a word."""
    useful = [each for each in breaks[: room * 4] if each.above >= max(room // 3, 1) and not each.follows_lead_in]
    blocks = [each for each in useful if each.new_block and each.above <= room + _OVERRUN]
    lines = [each for each in useful if room // 2 <= each.above <= room]
    if choices := [each for each in blocks if each.above <= room] or blocks[:1] or lines:
        return choices[-1], choices[-1].offset
    at = [each for each in breaks if each.above <= room][-1]
    if at.whole:
        return at, at.offset + (0 if at.above or _height(at.line) > _TALLEST_START else len(at.line))
    width = max(room - at.above, 2) * _COLUMNS
    if len(at.line) <= width:
        return at, at.offset + (0 if at.above else len(at.line))
    sentences, spaces = (_breaks_in_line(at.line[: width * 4], kind) for kind in ("sentence", "word"))
    near = [place for place in spaces + sentences if width // 2 <= place <= width]
    if near:
        return at, at.offset + near[-1]
    return at, at.offset + next((place for place in spaces if place > width), width)


def _start_of_end(breaks: list[_Break]) -> int:
    """Where the closing block, line or sentence starts, if that is short and is prose."""
    last = breaks[-1]
    whole = last.offset + len(last.line)
    if last.opener or last.whole or last.line.startswith(("    ", "\t")):
        return whole
    height = last.above + _height(last.line)
    near = [each for each in breaks[-_END_LINES:] if height - each.above <= _END_LINES and not each.opener]
    if near:
        return ([each for each in near if each.new_block] or near)[-1].offset
    tail = last.line.rstrip()[-_COLUMNS * _END_LINES * 4 :]
    sentences = [len(tail) - place for place in _breaks_in_line(tail, "sentence") if place < len(tail)]
    fits = sentences and sentences[-1] <= _COLUMNS * _END_LINES
    return last.offset + len(last.line.rstrip()) - sentences[-1] if fits else whole


def _breaks_in_line(line: str, kind: str) -> list[int]:
    return [match.end() for match in _BREAK_IN_LINE.finditer(line) if match.lastgroup == kind]


def _breaks(text: str) -> Iterator[_Break]:
    offset = above = 0
    closer = opener = before = ""
    ended = follows_lead_in = False
    for line, whole in lines_and_blocks(text):
        fence = None if whole else _FENCE.match(line)
        if line.strip():
            heading = not closer and bool(_HEADING.match(line))
            closes = bool(closer and fence and fence[1].startswith(closer) and line.strip() == fence[1])
            rule = not (opener or whole) and bool(_TABLE_RULE.match(line))
            starts = (
                not closer and not line[0].isspace() and bool(ended or heading or fence or whole or _ITEM.match(line))
            )
            if not rule:
                yield _Break(offset, line, above, starts, follows_lead_in, closer, opener, whole)
            if closes:
                closer = opener = ""
            elif fence and not closer:
                closer, opener = fence[1], f"{line}\n"
            elif rule:
                opener = f"{before}\n{line}\n"
            above += _height(line)
            ended, follows_lead_in = closes or whole, heading or (not closer and line.rstrip().endswith(":"))
        elif not closer:
            ended, opener = True, ""
        offset, before = offset + len(line) + 1, line


def _height(line: str) -> int:
    return len(line) // _COLUMNS + 1 + line.count("\n")
