"""Sparing the rules their searches. Each reads all the text, and most look for something that few logs have."""

import re
from collections.abc import Iterable
from functools import cache
from typing import Any

# In lower case. A sign that is not listed is taken to be there, so a rule that is forgotten here is only slower.
_RARE = (
    *b"akia asia abia acca eyj ls0tls1 ya29. hvs. aiza authorization cookie @tcp( oracle:thin: sig= signature=".split(),
    *(b"private key", b"bearer ", b"identified ", b"kind: secret", b"vault "),
    *b"mnemonic hmac bearer jwt license_code licence_code".split(),
    *(b"e\t/", b"chpasswd", b"sudo -s", b"--password-stdin", b"auth(", b"auth=(", b"login(", b"credential("),
)


class Signs:
    """Which rare words a text lacks, from one pass of RE2. Where that is not installed, every search is made."""

    def __init__(self, lower: bytes) -> None:
        self._absent: set[bytes] = set()
        if (words := _word_set()) is not None:
            self._absent = set(_RARE) - {_RARE[number] for number in words.Match(lower) or ()}

    def matches(self, pattern: re.Pattern[bytes] | bytes, text: bytes, *signs: bytes) -> Iterable[re.Match[bytes]]:
        """Those of a pattern that cannot match without one of `signs`, if any are given."""
        return () if signs and self._absent.issuperset(signs) else re.finditer(pattern, text)


@cache
def _word_set() -> Any:
    try:
        import re2
    except ImportError:
        return None
    options = re2.Options()
    options.encoding, options.literal = re2.Options.Encoding.LATIN1, True
    words = re2.Set.SearchSet(options)
    for word in _RARE:
        words.Add(word)
    words.Compile()
    return words
