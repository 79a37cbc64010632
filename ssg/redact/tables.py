"""The values under a heading that names a secret: in CSV, Markdown, a database's or a tool's table, and in SQL."""

import re
from collections.abc import Iterator

from ssg.redact.names import telling
from ssg.redact.readings import Hit, Span

_WIDEST = 2000
_BARS = (b"|", "│".encode(), "┃".encode(), b"\t", b",", b";")
_ALIGNED = b"  "
_ENDS_HEADING = re.compile(rb"""(?: [A-Za-z(]\w*+\)?){0,3}+["`*]{0,2}(?:[|\t,;)]| [| ]| ?\xe2\x94|[ ]?\r?\n)""")
_HEADINGS = re.compile(rb"""(?:[\w \t"`*|,;.#/()\r-]|\xe2[\x94\x95\x86].)++""")
_SEVERAL = re.compile(rb"\S(?:[|\t,;]| [| ]| ?\xe2)[^\w]*+\w")
_RULE = re.compile(rb"(?:[-+=|: \t\r]|\xe2[\x94\x95].)++")
_UNDERLINE = re.compile(rb"\n[+| :]{0,3}+(?:---|\xe2\x94[\x80\x9c])")
_STATEMENT = re.compile(rb"""(?i)[\w"`, \n]{0,1000}+\)\s{1,20}+(?:(values)\s{0,20}+(?=\()|from stdin;\r?\n)""")
_SQL_ROW = rb"""[\s,]{0,40}+\(((?:'[^']{0,2000}+'|\([^()]{0,200}+\)|[^()']){1,2000}+)\)"""


def column(data: bytes, start: int, end: int, done: dict[bytes, int]) -> Iterator[Hit]:
    """The secrets under the name from `start` to `end`, if it is a heading.

    `done` holds how far each name has been followed, so that a row which looks like a heading costs nothing.
    """
    if not _ENDS_HEADING.match(data, end):
        return
    low, high = data.rfind(b"\n", max(0, start - _WIDEST), start) + 1, data.find(b"\n", end, end + _WIDEST)
    if high < 0 or start - low > _WIDEST or high <= done.get(data[start:end], 0):
        return
    done[data[start:end]] = high
    if statement := _STATEMENT.match(data, end):
        bar, low, high = b",", data.rfind(b"(", max(0, start - 1000), start) + 1 or start, data.index(b")", end)
        rows = _sql_rows(data, statement.end()) if statement[1] else _rows(data, statement.end(), b"\t")
    elif _HEADINGS.fullmatch(data, low, high) and _SEVERAL.search(data, low, high) and b".." not in data[low:high]:
        bar = max(_BARS, key=data[low:high].count)
        bar = bar if bar in data[low:high] else _ALIGNED
        rows = _rows(data, high + 1, bar)
    else:
        return
    headings = _cells(data, low, high, bar)
    index = next((index for index, (left, right) in enumerate(headings) if left <= start < right), 0)
    heading = data[slice(*headings[index])] if headings else b""
    if len(headings) < 2 or heading.count(b" ") > 3 or not (name := telling(heading)):
        return
    # Without a rule under it, a heading may be a line of code or of prose.
    is_ruled = bar != _ALIGNED and bool(_UNDERLINE.match(data, high))
    for cells in rows:
        if len(cells) == len(headings):
            cell = cells[index]
        elif bar == _ALIGNED and len(cells) > 1:  # A cell is empty, so go by where the heading starts or ends.
            shift, (left, right) = data.rfind(b"\n", 0, cells[0][0]) + 1 - low, headings[index]
            cell = next((cell for cell in cells if cell[0] == left + shift or cell[1] == right + shift), (0, 0))
        else:
            return
        done[data[start:end]] = cells[-1][1]
        if (name.takes if is_ruled else name.fits)(data[slice(*cell)]):
            yield cell[0], cell[1], name.kind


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
    if bar == _ALIGNED:
        return [cell.span() for cell in re.compile(rb"\S++(?: \S++)*+").finditer(data, start, end)]
    quoted = rb"""(?:\s*+(?:"[^"]*+"|'[^']*+')++)?""" if bar in b",;" else b""
    pattern = re.compile(rb"(%b(?s:.*?))(%b|\Z)" % (quoted, re.escape(bar)))
    cells: list[Span] = []
    for cell in pattern.finditer(data, start, end):
        text = cell[1].lstrip(b" \r\n\"'`*")
        left = cell.end(1) - len(text)
        cells.append((left, left + len(text.rstrip(b" \r\n\"'`*"))))
        if not cell[2]:
            break
    return cells
