"""Which of the scanner's patterns match a text, asked of RE2, which compiles them in a small part of the time.

The sieve may name a rule too many, never one too few. One pass finds the words that each pattern cannot do without,
and only the patterns whose words are there are compiled and tried.
"""

import re
from binascii import a2b_base64
from collections.abc import Iterator, Mapping
from functools import cache
from typing import Any

import re2

# Patterns that need no rarer words than these would be tried on most texts, so they are first tried all in one pass.
_EVERYDAY = b"secret_key token access path application_ global linked checkout private box total-sum spa-app task-api-"
_EVERYDAY += b" failure_"
# What hundreds of patterns have between a name and its value, and after the value. It holds no word to look for.
_WORDLESS = (
    r"""(?:[ \t\w.-]{0,20})""",
    r"""[\s'"]{0,3}""",
    r"""(?:=|>|:{1,3}=|\|\||:|=>|\?=|,)[\x60'"\s=]{0,5}""",
    r"""(?:\\?['"\x60]|[\s;]|\\[nr]|$)""",
)

# The parts of a pattern that Kingfisher and RE2 read differently: sets, escapes, and counts.
_SET = r"\[\^?\]?(?:\[:\w+:\]|\\.|[^\]\\])*+\]"
_SET_OR_ESCAPE = re.compile(rf"{_SET}|\\.")
_COUNT = re.compile(r"\{(?<!\\\{)(?<!\\x\{)(\d+)(?:,(\d*))?\}")
_MOST_REPEATS = 1_000

_BASE64 = bytes(ord("a" if re.match(rb"[\w+/-]", bytes([byte])) else " ") for byte in range(256))
_SHORTEST_BASE64 = b"a" * 30  # 32 with its padding.
_STANDARD_ALPHABET = bytes.maketrans(b"-_", b"+/")


class Sieve:
    """Is made from the pattern of each rule, by its name."""

    def __init__(self, patterns: Mapping[str, str]) -> None:
        self._options = re2.Options()
        self._options.encoding = re2.Options.Encoding.LATIN1
        self._options.never_capture = True
        self._options.log_errors = False
        self._patterns = patterns
        self._compiled: dict[tuple[str, ...], Any] = {}
        self._filter = re2.Filter()
        self._names = list(patterns)
        for pattern in self._patterns.values():
            try:
                self._filter.Add(_only_words(pattern).encode(), self._options)
            except re2.error:
                self._filter.Add(b"", self._options)
        self._filter.Compile()
        self._everyday = tuple(sorted(self._possible(_EVERYDAY)))

    def rules_for(self, text: bytes, *respaced: bytes) -> set[str]:
        """The names of the patterns that match the text, or any base64 in it, which Kingfisher also reads.

        The `respaced` texts are searched too. They have spaces in place of its punctuation, and so the same base64.
        """
        return set().union(*map(self._matching, (text, b"\n".join(_decoded(text)), *respaced)))

    def _matching(self, text: bytes) -> set[str]:
        if not text:
            return set()
        possible = self._possible(text)
        if not self._any_matches(self._everyday, text):
            possible.difference_update(self._everyday)
        return {name for name in possible if self._any_matches((name,), text)}

    def _possible(self, text: bytes) -> set[str]:
        return {self._names[index] for index in self._filter.Match(text, potential=True) or ()}

    def _any_matches(self, names: tuple[str, ...], text: bytes) -> bool:
        """A pattern that RE2 cannot read counts as matching."""
        if names not in self._compiled:
            source = "|".join(f"(?m:{_for_re2(self._patterns[name])})" for name in names).encode()
            try:
                self._compiled[names] = re2.compile(source, self._options)
            except re2.error:
                self._compiled[names] = re2.compile(b"", self._options)
        return bool(self._compiled[names].search(text))


def _for_re2(pattern: str) -> str:
    """RE2 has no verbose flag, no count over a thousand, and no vertical tab in `\\s`."""
    if not re.search(r"[\s#]", pattern):  # Otherwise the flag has a meaning.
        pattern = pattern.removeprefix("(?x)")
    pattern = _COUNT.sub(lambda count: f"{{{count[1]},}}" if int(count[2] or 0) > _MOST_REPEATS else count[0], pattern)
    return _SET_OR_ESCAPE.sub(lambda part: _part_for_re2(part[0]), pattern)


@cache
def _part_for_re2(part: str) -> str:
    if part.startswith("["):
        return re.sub(r"\\.", lambda escape: "[:space:]" if escape[0] == r"\s" else escape[0], part)
    # Decoded texts are searched together, so the ends of each are those of a line.
    return {r"\s": "[[:space:]]", r"\A": "^", r"\z": "$"}.get(part, part)


def _only_words(pattern: str) -> str:
    """A pattern for RE2 with the same words, which is far quicker to compile."""
    for wordless in _WORDLESS:
        pattern = pattern.replace(wordless, ".*")
    return _COUNT.sub(lambda count: "+" if int(count[1]) else "*", _for_re2(pattern))


def _decoded(text: bytes) -> Iterator[bytes]:
    """Each long run of base64 that holds ASCII."""
    runs, end = text.translate(_BASE64) + b" ", 0
    while (start := runs.find(_SHORTEST_BASE64, end)) >= 0:
        end = runs.find(b" ", start)
        if (end - start) % 4 != 1:
            decoded = a2b_base64(text[start:end].translate(_STANDARD_ALPHABET) + b"==")
            if decoded.isascii():
                yield decoded
