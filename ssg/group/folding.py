"""Cuts a very long prompt or plan in two, so that its start can show and the rest can fold."""

import re
from typing import NamedTuple

from ssg.group.wording import count

FOLD_FROM = 18
"""Lines, as they would wrap. Folding fewer would save no room."""
_COLUMNS = 90
_HEADING = re.compile(r"#{1,6} ")
_FENCE = re.compile(r" {0,3}(`{3,}(?!.*`)|~{3,})")


class Folded(NamedTuple):
    """Markdown that shows at rest, and Markdown that is folded. A text of ordinary length has no `rest`."""

    start: str
    rest: str = ""

    @property
    def size(self) -> str:
        return count(len(self.rest.split()), "word")


def start_and_rest(prompt: str, start_lines: int = 10) -> Folded:
    """A code block that is cut goes on in the rest."""
    lines = prompt.strip("\n").split("\n")
    if sum(map(_height, lines[: FOLD_FROM + 1])) <= FOLD_FROM:
        return Folded(prompt)
    place, room = 0, start_lines
    while _height(lines[place]) <= room:
        room -= _height(lines[place])
        place += 1
    if room > start_lines // 2:
        line, width = lines[place], room * _COLUMNS
        cut = line.rfind(" ", width // 2, width) + 1 or width
        lines[place : place + 1] = line[:cut], line[cut:]
        place += 1
    elif blank := [at for at in range(start_lines // 3, place) if not lines[at].strip()]:
        place = blank[-1]
    while place > 1 and (not lines[place - 1].strip() or _HEADING.match(lines[place - 1])):
        place -= 1  # A heading stays with its text.
    start, rest = lines[:place], lines[place:]
    if opener := _open_fence(start):
        start, rest = [*start, opener[1]], [opener.string, *rest]
    return Folded("\n".join(start), "\n".join(rest))


def _height(line: str) -> int:
    return len(line) // _COLUMNS + 1


def _open_fence(lines: list[str]) -> re.Match[str] | None:
    opener = None
    for fence in filter(None, map(_FENCE.match, lines)):
        if not opener:
            opener = fence
        elif fence[1].startswith(opener[1]) and fence.string.strip() == fence[1]:
            opener = None
    return opener
