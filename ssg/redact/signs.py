"""Skips the searches that cannot match. Each reads all the text, and most look for something that few logs have.

A pattern's sign is a short, simple pattern that matches wherever it does. One pass finds which signs a text has.
"""

import re
from collections.abc import Iterable
from functools import cache
from typing import Any

_SIGNS: list[bytes] = []


class RarePattern:
    """A pattern that is compiled and tried only on a text that has its sign, which is in lower case and for RE2.

    Make these when a module is imported, since all signs are compiled together.
    """

    def __init__(self, pattern: bytes, sign: bytes = b"") -> None:
        self.pattern, self.number = pattern, len(_SIGNS)
        _SIGNS.append(sign or pattern)


class Signs:
    """Which signs a text has, from one pass of RE2. Where that is not installed, every search is made."""

    def __init__(self, lower: bytes) -> None:
        signs = _compiled(len(_SIGNS))
        self._present = range(len(_SIGNS)) if signs is None else signs.Match(lower) or ()

    def matches(self, rare: RarePattern, text: bytes) -> Iterable[re.Match[bytes]]:
        return re.finditer(rare.pattern, text) if rare.number in self._present else ()


@cache
def _compiled(count: int) -> Any:
    try:
        import re2
    except ImportError:
        return None
    options = re2.Options()
    options.encoding = re2.Options.Encoding.LATIN1
    signs = re2.Set.SearchSet(options)
    for sign in _SIGNS[:count]:
        signs.Add(sign)
    signs.Compile()
    return signs
