"""Who wrote each line of the history. Aider ends its own lines and the user's with two spaces; the model's are raw."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import groupby
from typing import Literal

import msgspec

from ssg.readers.common.log import Log

START = re.compile(r"\ufeff?# aider chat started at (\d{4}-\d\d-\d\d \d\d:\d\d:\d\d)\s*$")
QUESTION = re.compile(r"\? (?:\(Y\)es/\(N\)o|\[[yn]\] |[yn]$)")
_TRIMMED = re.compile(r"> (?:Tokens: [\d.]+[kM]? sent|Applied edit to |Commit [0-9a-f]{7,40} ).*\S$")
"""Aider's commonest notes, each of one line, without their ending."""
_FAILED = re.compile(r"# \d+ SEARCH/REPLACE blocks? failed")

Speaker = Literal["user", "model", "aider"]
Line = tuple[int, str]


class Exchange(msgspec.Struct):
    """A prompt or a reply, and what Aider said after it."""

    line: int
    speaker: Speaker
    text: str = ""
    notes: list[str] = []
    overflow: str = ""
    """The rest of a note on failed edits, which seems to end where a line that it quotes ends in two spaces."""


def runs(log: Log) -> Iterator[tuple[str, list[Line]]]:
    """Each run's start and lines. A file that was cut from a longer one may start with no heading."""
    started, lines = "", []
    for number, text in log.lines():
        if heading := START.match(text):
            yield started, lines
            started, lines = heading[1], []
        elif text.startswith("Cost: $") and lines and lines[-1][1].startswith("> Tokens: "):  # One note, on two lines.
            lines[-1] = lines[-1][0], f"{lines[-1][1]} {text}"
        else:
            lines.append((number, text))
    if started or not log.starts_as_json:
        yield started, lines


def exchanges(lines: list[Line]) -> list[Exchange]:
    found = [Exchange(0, "aider")]
    for _, run in groupby(_spoken(lines), lambda entry: entry[0]):
        block = list(run)
        speaker, texts = block[0][0], [text for _, _, text in block]
        text = "\n".join(texts).strip("\n")
        if speaker == "aider":
            found[-1].notes += texts
        elif text.strip() and (speaker == "model" or _is_prompt(text)):
            if found[-1].notes and _FAILED.match(found[-1].notes[-1]) and text.endswith("that failed to match.  "):
                found[-1].overflow = text
            found.append(Exchange(block[0][1], speaker, text))
    return found


def _is_prompt(text: str) -> bool:
    """An answer to one of Aider's questions may be written as if it were a prompt."""
    return text != "<blank>" and ("\n" in text or "? (Y)es/(N)o" not in text)


def _is_intact(line: Line) -> bool:
    return line[1].startswith(("> ", "#### ")) and line[1].endswith("  ")


def _trimmed(lines: list[Line]) -> set[int]:
    """The numbers of the lines from whose ends an editor has stripped the spaces.

    Aider goes on appending, so that is all before its first intact line, and any later stretch with a trimmed note.
    """
    numbers: set[int] = set()
    for place, (is_intact, group) in enumerate(groupby(lines, _is_intact)):
        stretch = list(group)
        if not is_intact and (place == 0 or any(_TRIMMED.match(text) for _, text in stretch)):
            numbers.update(number for number, _ in stretch)
    return numbers


def is_partly_trimmed(lines: list[Line]) -> bool:
    """Whether a run has a prompt that lost its ending, and lines that kept theirs."""
    trimmed = _trimmed(lines)
    return any(map(_is_intact, lines)) and any(number in trimmed and text.startswith("#### ") for number, text in lines)


def _spoken(lines: list[Line]) -> Iterator[tuple[Speaker, int, str]]:
    trimmed = _trimmed(lines)
    speaker: Speaker = "model"
    unended: list[str] = []  # Of a notice with several lines, only the first is marked, and only the last is ended.
    for number, text in lines:
        ended = number in trimmed or text.endswith("  ")
        if ended and (text.startswith("#### ") or text == "####"):
            if unended:
                yield "aider", number, "\n".join(unended)
            speaker, unended, text = "user", [], text[5:]
        elif unended or ((text.startswith("> ") or text == ">") and (ended or speaker != "model")):
            unended.append(text if unended else text[2:])
            if not ended and number != lines[-1][0]:
                continue
            speaker, unended, text = "aider", [], "\n".join(unended)
        else:
            speaker = "model"
        yield speaker, number, text if speaker == "model" else text.rstrip()
