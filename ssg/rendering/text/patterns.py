"""A lexer's regular expression that is compiled late, and knows which characters it can start with.

This reads the tree of the standard library's own regex parser, which is not a public interface. So anything in it
that is not known here counts as "can start with any character", which costs time and changes no result.
"""

import re
from collections.abc import Callable
from functools import cache, cached_property
from typing import Any

from pygments import unistring
from pygments.lexer import Future

_parser: Any = re._parser  # pyright: ignore[reportAttributeAccessIssue]
_compiler: Any = re._compiler  # pyright: ignore[reportAttributeAccessIssue]

Matcher = Callable[[str, int], re.Match[str] | None]

# A set of characters is a bit mask: a bit for each ASCII character, and one for all the others together.
_OTHER = 1 << 128
_ANY = (_OTHER << 1) - 1
_LETTERS = sum(1 << point for point in range(65, 91))


def character_bit(character: str) -> int:
    return 1 << min(ord(character), 128)


class Pattern:
    def __init__(self, source: Any, flags: int) -> None:
        self._source = source
        self._flags = int(flags)

    @cached_property
    def _tree(self) -> Any:
        source = self._source.get() if isinstance(self._source, Future) else self._source
        if len(source) > len(unistring.xid_start):
            # Python's lexer spells out every letter of Unicode in many rules, which is most of its time to start.
            source = source.replace(f"[{unistring.xid_start}]", r"[^\W\d]").replace(unistring.xid_continue, r"\w")
        return _parser.parse(source, self._flags)

    @cached_property
    def match(self) -> Matcher:
        return _compiler.compile(self._tree, self._flags).match

    @cached_property
    def starts(self) -> int:
        """The characters at which a match is possible."""
        starts, can_be_empty = _starts(self._tree, bool(self._tree.state.flags & re.IGNORECASE))
        return _ANY if can_be_empty else starts


def _starts(sequence: Any, any_case: bool) -> tuple[int, bool]:
    """The characters that a sequence of nodes can start with, and whether it can also match without one."""
    mask = 0
    for operation, value in sequence:
        empty = False
        match operation.name:
            case "LITERAL":
                starts = _set(((operation, value),), any_case)
            case "IN":
                starts = _set(value, any_case)
            case "NOT_LITERAL" | "ANY":
                starts = _ANY
            case "SUBPATTERN":
                starts, empty = _starts(value[3], any_case or bool(value[1] & re.IGNORECASE))
            case "BRANCH":
                starts = 0
                for branch in value[1]:
                    more, can_be_empty = _starts(branch, any_case)
                    starts, empty = starts | more, empty or can_be_empty
            case "MAX_REPEAT" | "MIN_REPEAT" | "POSSESSIVE_REPEAT":
                starts, empty = _starts(value[2], any_case)
                empty = empty or value[0] == 0
            case "AT" | "ASSERT" | "ASSERT_NOT":
                starts, empty = 0, True
            case _:
                starts, empty = _ANY, True
        mask |= starts
        if not empty:
            return mask, False
    return mask, True


def _set(items: Any, any_case: bool) -> int:
    mask, negated = 0, False
    for operation, value in items:
        match operation.name:
            case "LITERAL":
                mask |= 1 << min(value, 128)
            case "RANGE":
                mask |= (2 << min(value[1], 128)) - (1 << min(value[0], 128))
            case "CATEGORY" if value.name in _CATEGORIES:
                mask |= _category(value.name)
            case "NEGATE":
                negated = True
            case _:
                return _ANY
    if negated:
        return ~mask & _ANY | _OTHER
    if any_case:  # Case also joins letters across the edge of ASCII, such as k and the Kelvin sign.
        letters = _LETTERS if mask & _OTHER else (mask | mask >> 32) & _LETTERS
        mask |= letters | letters << 32 | _OTHER
    return mask


_CATEGORIES = {
    **{"CATEGORY_DIGIT": r"\d", "CATEGORY_SPACE": r"\s", "CATEGORY_WORD": r"\w"},
    **{"CATEGORY_NOT_DIGIT": r"\D", "CATEGORY_NOT_SPACE": r"\S", "CATEGORY_NOT_WORD": r"\W"},
}


@cache
def _category(name: str) -> int:
    return _OTHER | sum(1 << ord(found) for found in re.findall(_CATEGORIES[name], bytes(range(128)).decode()))
