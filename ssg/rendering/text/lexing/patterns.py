"""A lexer's regular expression that is compiled late, and knows which characters it can start with.

This reads the tree of the standard library's own regex parser, which is not a public interface. So anything in it
that is not known here counts as "can start with any character", which costs time and changes no result.
"""

import re
from collections.abc import Callable
from functools import cache, cached_property
from typing import Any

from pygments import unistring
from pygments.regexopt import regex_opt

_parser: Any = re._parser  # pyright: ignore[reportAttributeAccessIssue]
_compiler: Any = re._compiler  # pyright: ignore[reportAttributeAccessIssue]

Matcher = Callable[[str, int, int], re.Match[str] | None]

# A set of characters is a bit mask: a bit for each ASCII character, and one for all the others together. A set of
# places is two of those: characters within a line, and above them characters that start one.
_OTHER = 1 << 128
_CHARACTERS = (_OTHER << 1) - 1
_LINE_START = 129
_ANYWHERE = 1 | 1 << _LINE_START
_ANY = _CHARACTERS * _ANYWHERE
_ANY_CASE = int(re.IGNORECASE)
_LETTERS = sum(1 << point for point in range(65, 91))


# Parts of rules that can match the same text in two ways, and so take exponential time to fail.
_REPAIRS = (
    (r"(?:\w|[^\x00-\x7f])", r"[^\x00-/:-@\[-^`{-\x7f]"),  # A name in PHP.
    (r"(\\\\|\\!|[^!])*", r"(\\[\s\S]|[^\\!])*"),  # s!…!…! in Perl.
    (r"//(?:.|(?<=\\)\n)*\n", r"//(?:[^\n]|(?<=\\)\n)*(?<!\\)\n"),  # A comment in C.
    # These are tried at every name or line, and would give back each character in vain.
    (r"[a-z_]\w*[!?]?)|[A-Z]\w*(?:", r"[a-z_]\w*+[!?]?)|[A-Z]\w*+(?:"),  # A keyword's name in Elixir.
    (r"^([^\S\n]*)([rRuUbB]{,2})", r"^([^\S\n]*+)([rRuUbB]{,2}+)"),  # What comes before a docstring in Python.
)


def place_bit(character: str, starts_line: bool) -> int:
    bit = 1 << min(ord(character), 128)
    return bit << _LINE_START if starts_line else bit


def repaired(source: str) -> str:
    """A pattern without the parts that are known to be very slow, to compile or to match."""
    if len(source) > len(unistring.xid_start):  # Python's rules spell out every letter of Unicode, many times over.
        source = source.replace(f"[{unistring.xid_start}]", r"[^\W\d]").replace(unistring.xid_continue, r"\w")
    if unistring.Nl in source:  # So do JavaScript's.
        letters = unistring.combine("Lu", "Ll", "Lt", "Lm", "Lo", "Nl")
        source = source.replace(f"[$_{letters}]", r"(?:[^\W\d]|\$)")
        source = source.replace(letters + unistring.combine("Mn", "Mc", "Nd", "Pc"), r"\w")
    for ambiguous, sound in _REPAIRS:
        source = source.replace(ambiguous, sound)
    return source


class Pattern:
    """The source is a regular expression, or some words with the expressions before and after them."""

    def __init__(self, source: str | tuple[tuple[str, ...], str, str], flags: int) -> None:
        self._source = source
        self._flags = int(flags)

    @cached_property
    def _tree(self) -> Any:
        source = self._source if isinstance(self._source, str) else regex_opt(*self._source)
        return _parser.parse(repaired(source), self._flags)

    @cached_property
    def match(self) -> Matcher:
        return _compiler.compile(self._tree, self._flags).match

    @cached_property
    def starts(self) -> int:
        """The places at which a match is possible."""
        starts, empty = _starts(self._tree, bool(self._tree.state.flags & _ANY_CASE))
        return starts | empty


def _starts(sequence: Any, any_case: bool) -> tuple[int, int]:
    """The places at which a sequence of nodes can match some text, and those at which it can match none."""
    mask, reached = 0, _ANY
    for operation, value in sequence:
        starts, empty = 0, 0
        match operation.name:
            case "LITERAL":
                starts = _set(((operation, value),), any_case) * _ANYWHERE
            case "IN":
                starts = _set(value, any_case) * _ANYWHERE
            case "NOT_LITERAL" | "ANY":
                starts = _ANY
            case "SUBPATTERN":
                starts, empty = _starts(value[3], any_case or bool(value[1] & _ANY_CASE))
            case "BRANCH":
                for branch in value[1]:
                    more, more_empty = _starts(branch, any_case)
                    starts, empty = starts | more, empty | more_empty
            case "MAX_REPEAT" | "MIN_REPEAT" | "POSSESSIVE_REPEAT":
                starts, empty = _starts(value[2], any_case)
                empty = empty if value[0] else _ANY
            case "AT" if value.name in ("AT_BEGINNING", "AT_BEGINNING_STRING"):
                empty = _CHARACTERS << _LINE_START
            case "AT" | "ASSERT" | "ASSERT_NOT":
                empty = _ANY
            case _:
                starts = empty = _ANY
        mask |= starts & reached
        reached &= empty
        if not reached:
            break
    return mask, reached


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
                return _CHARACTERS
    if negated:
        return ~mask & _CHARACTERS | _OTHER
    if any_case:  # Case also joins letters across the edge of ASCII, such as k and the Kelvin sign.
        letters = _LETTERS if mask & _OTHER else (mask | mask >> 32) & _LETTERS
        mask |= letters | letters << 32 | _OTHER
    return mask


_CATEGORIES = {
    "CATEGORY_DIGIT": r"\d",
    "CATEGORY_SPACE": r"\s",
    "CATEGORY_WORD": r"\w",
    "CATEGORY_NOT_DIGIT": r"\D",
    "CATEGORY_NOT_SPACE": r"\S",
    "CATEGORY_NOT_WORD": r"\W",
}


@cache
def _category(name: str) -> int:
    return _OTHER | sum(1 << ord(found) for found in re.findall(_CATEGORIES[name], bytes(range(128)).decode()))
