"""The values under a heading: in CSV, Markdown, a database's or a tool's table, and in SQL."""

import re
from collections.abc import Callable, Generator, Iterable, Iterator
from operator import itemgetter
from typing import TypeVar

from ssg.redact.names import as_secret_name
from ssg.redact.search_text import Hit, Span
from ssg.redact.values import is_ordinary

_T = TypeVar("_T")
# A cell, what its heading means, the line of headings, and whether a rule stands under that.
_Cell = tuple[Span, _T, Span, bool]

_WIDEST = 2000
# As patterns. Headings may stand in the top of a box, so its corners and joints part cells too.
_BARS = (rb"\|", "│|┃|║|┆|┌|┬|┐".encode(), b"\t", b",", b";")
_AROUND_CELL = b" \r\n\"'`*"
_ALIGNED = b"  "
_ENDS_HEADING = re.compile(rb"""(?: [A-Za-z(]\w*+\)?){0,3}+["'`*]{0,2}(?:[|\t,;)]| [| ]| ?\xe2\x94|[ ]?\r?\n)""")
_HEADINGS = re.compile(rb"""(?:[\w \t"'`*|,;.#/()\r+-]|[\xc3-\xe1\xe4-\xef][\x80-\xbf]{1,2}|\xe2[\x94\x95\x86].)++""")
_SEVERAL = re.compile(rb"\S(?:[|\t,;]| [| ]| ?\xe2)[^\w\xc3-\xe1\xe4-\xed]*+[\w\xc3-\xed]")
_RULE = re.compile(rb"(?:[-+=|: \t\r]|\xe2[\x94\x95].)++")
_UNDERLINE = re.compile(rb"\n[+| :]{0,3}+(?:---|\xe2\x94[\x80\x9c])")
_FIRST_INDEX = re.compile(rb"\r?\n[0-9]{1,9}+ ")
# In a data frame, and over a rule with gaps of one space, a single space may part two headings.
_HAS_NARROW_GAPS = re.compile(rb"\r?\n(?:[0-9]{1,9}+ |-++ -)")
_LINE_NUMBER = re.compile(rb" {0,9}+[0-9]{1,7}+(?:\t|\xe2\x86\x92)")
_STATEMENT = re.compile(rb"""(?i)[\w"`, \n]{0,1000}+\)\s{1,20}+(?:(values)\s{0,20}+(?=\()|from stdin;\r?\n)""")
_SQL_ROW = rb"""[\s,]{0,40}+\(((?:'[^']{0,2000}+'|\([^()]{0,200}+\)|[^()']){1,2000}+)\)"""


def columns(data: bytes, names: Iterable[Span]) -> Iterator[Hit]:
    """The secrets under those of `names` that are headings."""
    for (left, right), name, _, is_ruled in cells_under(data, names, as_secret_name):
        # Without a rule under it, a heading may be a line of code or of prose.
        value = data[left:right]
        if name.fits_as_literal(value) if is_ruled else name.fits(value) and not is_ordinary(value[:300]):
            yield left, right, name.kind


def cells_under(data: bytes, names: Iterable[Span], meaning: Callable[[bytes], _T | None]) -> Iterator[_Cell[_T]]:
    """The cells of the tables in which one of `names` is a heading, under each heading that has a `meaning`."""
    in_statement = in_table = 0
    for start, end in names:
        if start < in_statement or not _ENDS_HEADING.match(data, end):
            continue
        if data.find(b")", end, end + 1001) >= 0 and (statement := _STATEMENT.match(data, end)):
            top = data.rfind(b"(", max(0, start - 1000), start) + 1 or start, data.index(b")", end)
            rows = _sql_rows(data, statement.end()) if statement[1] else _rows(data, statement.end(), b"\t")
            in_statement = yield from _table(data, top, b",", rows, meaning)
        elif start >= in_table:
            low, high = data.rfind(b"\n", max(0, start - _WIDEST), start) + 1, data.find(b"\n", end, end + _WIDEST)
            in_table = max(high, end)
            if high >= 0 and start - low <= _WIDEST and (bar := _bar(data[low:high])):
                in_table = yield from _table(data, (low, high), bar, _rows(data, high + 1, bar), meaning)


def _bar(line: bytes) -> bytes:
    """What parts the cells of a line, if it could be one of headings."""
    number = _LINE_NUMBER.match(line)
    if number and not re.fullmatch(rb"\w+\r?", line[number.end() :]):  # A lone heading needs the numbers as a column.
        line = line[number.end() :]
    if not _HEADINGS.fullmatch(line) or not _SEVERAL.search(line) or b".." in line:
        return b""
    count, bar = max(((len(re.findall(bar, line)), bar) for bar in _BARS), key=itemgetter(0))
    return bar if count else _ALIGNED


def _table(
    data: bytes, top: Span, bar: bytes, rows: Iterable[list[Span]], meaning: Callable[[bytes], _T | None]
) -> Generator[_Cell[_T], None, int]:
    """Returns where the table ends."""
    low, end = top
    headings = _cells(data, low, end, bar)
    if bar == _ALIGNED and _HAS_NARROW_GAPS.match(data, end):
        headings = _words(data, low, end)
    if bar == _ALIGNED and data.startswith(b" ", low) and _FIRST_INDEX.match(data, end):
        headings = [(low, low), *headings]  # A data frame has no heading over its index.
    texts = enumerate(data[left:right] for left, right in headings)
    names = {index: name for index, text in texts if text.count(b" ") <= 3 and (name := meaning(text))}
    edges = {edge: name for index, name in names.items() for edge in headings[index]}
    is_ruled = bar != _ALIGNED and bool(_UNDERLINE.match(data, end) or data.endswith("┐".encode(), low, end))
    for cells in rows if names and len(headings) > 1 else ():
        if bar == _ALIGNED and 0 < len(cells) < len(headings) == len(words := _words(data, cells[0][0], cells[-1][1])):
            cells = words
        if len(cells) == len(headings):
            named = [(cells[index], name) for index, name in names.items()]
        elif bar == _ALIGNED and len(cells) > 1:  # A cell is empty, so go by where the heading starts or ends.
            shift = data.rfind(b"\n", 0, cells[0][0]) + 1 - low
            under = ((cell, edges.get(cell[0] - shift) or edges.get(cell[1] - shift)) for cell in cells)
            named = [(cell, name) for cell, name in under if name]
        else:
            break
        end = cells[-1][1]
        yield from ((cell, name, top, is_ruled) for cell, name in named)
    return end


def _words(data: bytes, start: int, end: int) -> list[Span]:
    return [word.span() for word in re.compile(rb"\S++").finditer(data, start, end)]


def _rows(data: bytes, at: int, bar: bytes) -> Iterator[list[Span]]:
    rules = 0
    while (end := data.find(b"\n", at, at + 10 * _WIDEST)) >= 0 and rules < 3:
        rules = rules + 1 if _RULE.fullmatch(data, at, end) else 0
        if not rules:
            yield _cells(data, at, end, bar)
        at = end + 1


def _sql_rows(data: bytes, at: int) -> Iterator[list[Span]]:
    while row := re.compile(_SQL_ROW).match(data, at):
        yield _cells(data, *row.span(1), b",")
        at = row.end()


def _cells(data: bytes, start: int, end: int, bar: bytes) -> list[Span]:
    """The cells of a row, without the spaces and quotes around each."""
    if bar != b"\t" and (number := _LINE_NUMBER.match(data, start, end)):
        start = number.end()
    if data.startswith((b"('", b"['"), start):  # A row of Python
        start, end = start + 1, end - 1
    if bar == _ALIGNED:
        return [cell.span() for cell in re.compile(rb"\S++(?: \S++)*+").finditer(data, start, end)]
    quoted = rb"""(?:\s*+(?:"[^"]*+"|'[^']*+')++)?""" if bar in b",;" else b""
    pattern = re.compile(rb"(%b(?s:.*?))(%b|\Z)" % (quoted, bar))
    cells: list[Span] = []
    for cell in pattern.finditer(data, start, end):
        text = cell[1].replace("─".encode(), b"   ").lstrip(_AROUND_CELL)
        left = cell.end(1) - len(text)
        cells.append((left, left + len(text.rstrip(_AROUND_CELL))))
        if not cell[2]:
            break
    return cells
