"""What a lexer can do at one character, worked out once for each state.

A character goes by a key: its number in ASCII, or `_OTHER`, and `_STARTS_LINE` added if it does.
"""

import re
from collections.abc import Callable, Sequence
from functools import cache
from itertools import accumulate
from typing import Any

from ssg.rendering.text.lexing.patterns import Matcher, Pattern, place_bit

KEYS = 256
_OTHER = 127  # As a character of its own it is a control, which clean code never holds.
_STARTS_LINE = 128
_NOT_ASCII = re.compile(r"[^\x00-\x7f]")

Choice = tuple[tuple[tuple[Matcher, Any, Any], ...], frozenset[int]]
"""The rules that can match: matcher, action and change of state. Then the keys before which no rule need be run, since
the character is a token of its own that changes nothing. Half of all tokens are."""


def keys_of(text: str) -> list[int]:
    """The key of each character, and one for the end."""
    keys = list((text if text.isascii() else _NOT_ASCII.sub(chr(_OTHER), text)).encode() + bytes([_OTHER]))
    for start in accumulate([len(line) + 1 for line in text.split("\n")[:-1]], initial=0):
        keys[start] += _STARTS_LINE
    return keys


def choice_at(key: int, rules: Sequence[tuple[Any, Any, Any]], simplified: Callable[[Any], Any]) -> Choice:
    """`rules` are those of one state. One that has a matcher in place of a `Pattern` may match anywhere."""
    starts_line, point = divmod(key, _STARTS_LINE)
    character = "\x80" if point == _OTHER else chr(point)
    bit = place_bit(character, bool(starts_line))
    possible = [
        (pattern, simplified(action), move)
        for pattern, action, move in rules
        if not isinstance(pattern, Pattern) or pattern.starts & bit
    ]
    matchers = tuple((rule.match if isinstance(rule, Pattern) else rule, *rest) for rule, *rest in possible)
    return matchers, frozenset() if point == _OTHER or character.isalnum() else _idle_before(character, possible)


def _idle_before(character: str, rules: Sequence[tuple[Any, Any, Any]]) -> frozenset[int]:
    """If no rule can take the next character, each matches or fails as it does on this one alone."""
    further = 0
    for pattern, action, move in rules:
        if not isinstance(pattern, Pattern):
            break
        further |= pattern.further
        if match := pattern.match(character, 0, 1):
            return _keys_outside(further) if match[0] and action == "" and move is None else frozenset()
    return frozenset()


@cache
def _keys_outside(characters: int) -> frozenset[int]:
    return frozenset(
        point + line for point in range(_OTHER) if not characters >> point & 1 for line in (0, _STARTS_LINE)
    )
