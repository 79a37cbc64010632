"""The rules of a lexer that can match at one character, worked out once for each state.

A character goes by a key: its number in ASCII, or `_OTHER`, and `_STARTS_LINE` added if it does.
"""

import re
from collections.abc import Callable, Sequence
from itertools import accumulate
from typing import Any

from ssg.rendering.text.lexing.patterns import Matcher, Pattern, place_bit

KEYS = 256
_OTHER = 127  # As a character of its own it is a control, which clean code never holds.
_STARTS_LINE = 128
_NOT_ASCII = re.compile(r"[^\x00-\x7f]")

Candidates = tuple[tuple[Matcher, Any, Any], ...]
"""The rules that can match: the matcher, the action and the change of state of each."""


def keys_of(text: str) -> list[int]:
    """The key of each character, and one for the end."""
    keys = list((text if text.isascii() else _NOT_ASCII.sub(chr(_OTHER), text)).encode() + bytes([_OTHER]))
    for start in accumulate([len(line) + 1 for line in text.split("\n")[:-1]], initial=0):
        keys[start] += _STARTS_LINE
    return keys


def candidates_at(key: int, rules: Sequence[tuple[Any, Any, Any]], simplified: Callable[[Any], Any]) -> Candidates:
    """`rules` are those of one state. One that has a matcher in place of a `Pattern` may match anywhere."""
    starts_line, point = divmod(key, _STARTS_LINE)
    character = "\x80" if point == _OTHER else chr(point)
    bit = place_bit(character, bool(starts_line))
    candidates = []
    for pattern, action, move in rules:
        if not isinstance(pattern, Pattern):
            candidates.append((pattern, simplified(action), move))
        elif pattern.starts & bit:
            candidates.append((pattern.match, simplified(action), move))
    return tuple(candidates)
