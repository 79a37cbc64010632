"""Ruling out logs that cannot have some words in their title or id, without parsing them."""

import json
import re
from collections.abc import Iterable, Sequence

_LINE_START = 1000
"""How far into a line its type is looked for."""


class Search:
    """Any one of `texts` is wanted. With none, everything is. It may let too many logs through, never too few."""

    def __init__(self, texts: Sequence[str] = ()) -> None:
        wanted = list(map(_sure_words, texts))
        self._takes_all = not wanted or not all(wanted)
        self._spellings = {
            spelling
            for words in wanted
            for spelling in (
                tuple(word.encode() for word in words),
                tuple(json.dumps(word)[1:-1].encode() for word in words),
            )
        }

    def may_be_in(self, lines: Iterable[bytes], never_a_title: re.Pattern[bytes] | None = None) -> bool:
        """Whether one line has all the words of a text. In JSON, a title or a prompt is never split over lines."""
        if self._takes_all:
            return True
        for line in lines:
            if never_a_title and never_a_title.search(line, 0, _LINE_START):
                continue
            lower = line.lower()
            for words in self._spellings:
                if words[0] in lower and all(word in lower for word in words):
                    return True
        return False

    def may_be_called(self, *names: str) -> bool:
        return self.may_be_in(name.encode(errors="replace") for name in names)


def _sure_words(text: str) -> list[str]:
    """The pieces of `text` that a log spells in only one way, letter case aside, the longest first.

    In bytes, case can be ignored only for ASCII and for scripts that have none. An `ss` may stand for `ß`.
    """
    words = re.findall(r"[^\W_]+", re.sub("ss+", " ", text.casefold()))
    return sorted((word for word in words if word.isascii() or word == word.upper()), key=len, reverse=True)
