"""What the terminal showed, as entries: each starts with a mark in the first column, and may have results under it."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable
from itertools import groupby, pairwise

import msgspec

from ssg.readers.common.log import Log

PROMPT, AGENT = ">❯", "⏺●"
RESULT = "  ⎿"
_START = re.compile(rf"[{PROMPT}{AGENT}!✻✽✶✳✢※∴](?:\s|$)|═{{3}}|╭─")
_FOLDED = re.compile(r"  (?:Read|Searched|Listed|Ran|Wrote|Recalled) .*\(ctrl\+o to expand\)\s*$")
_LIST_ITEM = re.compile(r"\s*(?:[-*•]|\d{1,3}[.)]) ")
_DRAWING = re.compile(r"[─-╿]")
_EDITED = re.compile(r" *(?:Added|Removed|Updated|Wrote) ")
_LONG_WORD = re.compile(r"[\w+/=-]{20}")
_NARROWEST = 40
_INDENT, _RESULT_INDENT = 2, 5


class Entry(msgspec.Struct):
    line: int
    mark: str
    """Empty for the banner."""
    lines: list[str]
    """With the mark, or the two columns that it takes."""
    results: list[list[str]] = msgspec.field(default_factory=list)


def entries(log: Log) -> list[Entry]:
    found, after_blank = [Entry(1, "", [])], True
    for number, text in log.lines():
        text, last = text.replace("\xa0", " "), found[-1]
        # Older releases do not indent a prompt, so one of its lines may look like the start of an entry.
        may_start = after_blank or not last.mark or last.mark not in PROMPT or bool(last.results)
        if may_start and _START.match(text) and not (text[0] == "╭" and not last.mark and not any(last.lines)):
            found.append(Entry(number, text[0], [text]))
        elif after_blank and _FOLDED.match(text):
            found.append(Entry(number, AGENT[0], [text]))
        elif text.startswith(RESULT):
            last.results.append([" " * _RESULT_INDENT + _dedented(text[len(RESULT) :], 2)])
        else:
            (last.results[-1] if last.results else last.lines).append(text)
        after_blank = not text.strip()
    return found


def _dedented(line: str, columns: int) -> str:
    return line[:columns].lstrip(" ") + line[columns:]


class Wrapping:
    """Joins the lines that the terminal wrapped. A key that it cut in two must be whole again to be found."""

    def __init__(self, entries: list[Entry]) -> None:
        said = [line for entry in entries if entry.mark in PROMPT + AGENT for line in entry.lines]
        ends = _last_columns((line for line in said if not _DRAWING.search(line)), 5)
        self._edge = max((end for end, count in ends.items() if count >= 3), default=max(ends, default=0))
        """The column at which prompts, prose and calls are wrapped, between words. 0 if none is long."""
        results = (lines for entry in entries for lines in entry.results if not _EDITED.match(lines[0]))
        output_ends = _last_columns((line for lines in results for line in lines), 2)
        self._output_edge = max(output_ends, key=lambda end: (output_ends[end], end), default=0)
        """The column at which output is wrapped, at any character."""
        self._is_sure = ends.total() >= 3 and abs(self._output_edge - self._edge) <= _RESULT_INDENT

    def text(self, lines: list[str]) -> list[str]:
        """Without the mark or the indent."""
        joined, above = [[lines[0][_INDENT:].rstrip()]], lines[0].rstrip()
        for line in map(str.rstrip, lines[1:]):
            word = "".join(line.split()[:1])
            is_full = word and above and len(above) - _INDENT <= self._edge <= len(above) + 1 + len(word)
            if not is_full or _LIST_ITEM.match(line) or _DRAWING.search(above + line):
                joined.append([_dedented(line, _INDENT)])
            elif len(above) >= self._edge - _INDENT and len(above.split()[-1] + word) > self._edge - 10:
                joined[-1].append(line.lstrip())  # The word was too long for any line.
            else:
                joined[-1].append(f" {line.lstrip()}")
            above = line
        return ["".join(pieces) for pieces in joined]

    def output(self, lines: list[str]) -> str:
        """Where the file does not bear its width out, only a long word that seems to be cut is joined."""
        pieces = []
        for line, below in pairwise([*lines, ""]):
            text, rest = _dedented(line, _RESULT_INDENT).rstrip(), _dedented(below, _RESULT_INDENT)
            is_cut = self._is_sure or _LONG_WORD.search(text[-19:] + rest[:19])
            pieces += [text, "" if len(line.rstrip()) == self._output_edge and is_cut else "\n"]
        return "".join(pieces).strip("\n")


def _last_columns(lines: Iterable[str], within: int) -> Counter[int]:
    """How many of the longest lines end at each column."""
    ends = [len(line.rstrip()) for line in lines]
    shortest = max(max(ends, default=0) - within, _NARROWEST)
    return Counter(end for end in ends if end >= shortest)


def markdown(lines: list[str]) -> str:
    """The terminal drew the Markdown, so its marks are lost. Tables and indented code are kept as they were drawn."""
    paragraphs = []
    for paragraph in re.split(r"\n{2,}", "\n".join(lines).strip("\n")):
        for is_drawn, group in groupby(paragraph.split("\n"), lambda row: bool(_DRAWING.search(row))):
            rows = list(group)
            is_code = any(row.startswith("  ") for row in rows) and not any(map(_LIST_ITEM.match, rows))
            if "```" not in paragraph and (is_code or is_drawn):
                paragraphs.append("\n".join(["```", *rows, "```"]))
            else:
                paragraphs.append("  \n".join(rows))
    return "\n\n".join(paragraphs)
