"""Skips the searches that cannot match. Each reads all the text, and most look for something that few logs have.

A pattern's sign is a short, simple pattern that matches wherever it does. One pass finds which signs of a group a text
has. RE2 works out a state for each mixture of half-matched signs that it meets, so words and shapes are kept apart.
"""

import re
from collections import defaultdict
from collections.abc import Container, Iterable
from functools import cache
from typing import Any, Literal

Group = Literal["words", "labels", "shapes"]
_SIGNS: defaultdict[Group, list[bytes]] = defaultdict(list)


class RarePattern:
    """A pattern that is compiled and tried only on a text that has its sign, which is in lower case and for RE2.

    Make these when a module is imported, since the signs of a group are compiled together.
    """

    def __init__(self, pattern: bytes, sign: bytes = b"", group: Group = "words") -> None:
        self.pattern, self.number = pattern, len(_SIGNS[group])
        self.group: Group = group
        _SIGNS[group].append(sign or pattern)


class Signs:
    """Which signs a text has. Where RE2 is not installed, every search is made."""

    def __init__(self, lower: bytes) -> None:
        self._lower = lower
        self._present: dict[Group, Container[int]] = {}

    def matches(self, rare: RarePattern, text: bytes) -> Iterable[re.Match[bytes]]:
        if rare.group not in self._present:
            signs = _SIGNS[rare.group]
            compiled = _compiled(tuple(signs))
            self._present[rare.group] = range(len(signs)) if compiled is None else compiled.Match(self._lower) or ()
        return re.finditer(rare.pattern, text) if rare.number in self._present[rare.group] else ()


@cache
def _compiled(signs: tuple[bytes, ...]) -> Any:
    try:
        import re2
    except ImportError:
        return None
    options = re2.Options()
    options.encoding = re2.Options.Encoding.LATIN1
    compiled = re2.Set.SearchSet(options)
    for sign in signs:
        compiled.Add(sign)
    compiled.Compile()
    return compiled
