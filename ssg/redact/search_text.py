"""All the text to search, as one run of bytes: the strings, then their variants.

Rendering drops colour codes, applies backspaces and decodes escapes, so a secret can appear on the page that is not
in the string. A variant is a text as a reader may meet it. It knows where its bytes came from, so that a match in it
is removed from the original.
"""

import html
import re
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import accumulate, pairwise
from operator import itemgetter, methodcaller

SEPARATOR = b"\n^^^^^^\n"

Span = tuple[int, int]
# The start, end and kind of something to remove.
Hit = tuple[int, int, str]
# Bytes of a variant, and the span that they were made from.
_Piece = tuple[bytes, int, int]
# Works out the pieces of a variant. It is not bound to its `SearchText`, whose text would then outlive its use.
_Maker = Callable[["SearchText"], Iterable[_Piece]]

# Each pattern starts with one set of bytes, which `re` skips to quickly.
_HIDDEN = re.compile(
    rb"""[\x00-\x08\x0b-\x1f\x7f\xc2\xe2\xed\xef-\xf4] (?:
        (?<=\x1b) (?: \[[0-?]*+[ -/]*+[@-~] | [\]PX^_k](?:[^\x07\x1b\n\xc2]|\xc2(?!\x9c))*+(?:\x07|\x1b\\|\xc2\x9c)
                    | [ -/]*+[0-~] )?
      | (?<=\r) (?!\n)
      | (?<=[\x00-\x0c\x0e-\x1f\x7f])
      | (?<=\xc2) (?: \x9b[0-?]*+[ -/]*+[@-~] | [\x80-\x9f\xad] )            # C1 controls, soft hyphen
      | (?<=\xe2) (?: \x80[\x8b-\x8f\xaa-\xae] | \x81[\xa0-\xaf] )           # zero-width and bidi
      | (?<=\xed) [\xa0-\xbf].                                               # half a surrogate pair
      | (?<=\xef) (?: \xbb\xbf | \xb8[\x80-\x8f] | \xb7[\x90-\xaf] | \xbf[\xbe\xbf] )
      | (?<=[\xf0-\xf4]) (?: [\x8f\x9f\xaf\xbf]\xbf[\xbe\xbf] | (?<=\xf3)\xa0[\x80\x81]. )
    )""",
    re.VERBOSE,
)
_ESCAPED = re.compile(
    rb"""[\\%&*`~] (?:
        (?<=\\) (?: (?:u001[bB]|x1[bB]|033|e)\[[0-9;]*+m | u[dD][89abAB]\w\w\\u[dD]\w{3} | u[0-9a-fA-F]{4}
                  | [nrt!-/:-@\[-`{-~] )
      | (?<=%) (?: [0-7] | [c-fC-F](?=.%) | (?<=%..%)[89abAB] ) [0-9a-fA-F]      # UTF-8, so not `%DB_NAME%`
      | (?<=&) (?: \#[0-9]{1,7} | \#[xX][0-9a-fA-F]{1,6} | [A-Za-z]{2,20} );
      | (?<=[\w-][*`~]) [*`~]{0,2} (?=[\w-])
    )""",
    re.VERBOSE,
)
_MOVES = re.compile(rb"[\x08\x0b\x0c]|\r(?!$)|\x1b\[(?:[01]?G|[12]K)")
_SECRET_KEY = re.compile(r"(?i)pass|pwd|secret|token|key|auth|cookie|cred")
_SEAM = 300


def encode(text: str) -> bytes:
    return text.encode(errors="surrogatepass")


class SearchText:
    """`data` holds the strings and their variants, with `SEPARATOR` after each."""

    def __init__(
        self, strings: Sequence[str], entries: Iterable[tuple[str, str]], neighbours: Iterable[Sequence[str]]
    ) -> None:
        self.data = b""
        self.starts = [0]
        self.originals = len(strings)
        self._makers: list[_Maker] = []
        self._maps: dict[int, list[tuple[int, int, int, int]]] = {}
        self._append(list(map(encode, strings)))
        index = {text: number for number, text in enumerate(strings)}
        self._derive(
            methodcaller("_entry", key, self.span(index[value])) for key, value in entries if _SECRET_KEY.search(key)
        )
        first = len(self.starts) - 1
        self._derive(maker for run in neighbours for maker in self._seams([self.span(index[text]) for text in run]))
        self.seams = range(first, len(self.starts) - 1)
        self._derive(maker for line in self._lines(_HIDDEN) for maker in self._as_shown(line))
        done = len(self.data)
        self._derive(methodcaller("_replaced", _ESCAPED, _unescape, line) for line in self._lines(_ESCAPED))
        # Once more, for JSON inside JSON and a URL inside a URL.
        self._derive(methodcaller("_replaced", _ESCAPED, _unescape, line) for line in self._lines(_ESCAPED, done))

    def number(self, offset: int) -> int:
        """Which string or variant holds this offset."""
        return bisect_right(self.starts, offset) - 1

    def span(self, number: int) -> Span:
        return self.starts[number], self.starts[number + 1] - len(SEPARATOR)

    def sources(self, start: int, end: int) -> list[Span]:
        """The spans of the original strings that a span of `data` shows."""
        number = self.number(start)
        if number < self.originals:
            return [(start, end)]
        if number not in self._maps:
            pieces = [piece for piece in self._makers[number - self.originals](self) if piece[0]]
            edges = pairwise(accumulate((len(piece[0]) for piece in pieces), initial=self.starts[number]))
            self._maps[number] = [(*edge, *piece[1:]) for edge, piece in zip(edges, pieces, strict=True)]
        pieces = self._maps[number]
        spans: list[Span] = []
        for at in range(bisect_right(pieces, start, key=itemgetter(0)) - 1, len(pieces)):
            left, right, low, high = pieces[at]
            if left >= end:
                break
            if low == high:
                continue
            if right - left == high - low:
                low, high = low + max(start - left, 0), high - max(right - end, 0)
            if spans and self.number(low) == self.number(spans[-1][0]):
                low, high = min(low, spans[-1][0]), max(high, spans.pop()[1])
            spans.append((low, high))
        return [source for span in spans for source in self.sources(*span)]

    def _append(self, texts: list[bytes]) -> None:
        self.starts += accumulate([len(text) + len(SEPARATOR) for text in texts], initial=self.starts.pop())
        self.data = b"".join((self.data, SEPARATOR.join([*texts, b""])))

    def _derive(self, makers: Iterable[_Maker]) -> None:
        """Add variants. Their pieces are worked out again if something is found in them, which is rare."""
        added = list(makers)
        if added:
            self._makers += added
            self._append([b"".join(map(itemgetter(0), maker(self))) for maker in added])

    def _lines(self, pattern: re.Pattern[bytes], at: int = 0) -> Iterator[Span]:
        """The lines in which `pattern` matches."""
        data = self.data
        while match := pattern.search(data, at):
            at = data.index(b"\n", match.start())
            yield data.rfind(b"\n", 0, match.start()) + 1, at

    def _piece(self, start: int, end: int) -> _Piece:
        return self.data[start:end], start, end

    def _entry(self, key: str, span: Span) -> list[_Piece]:
        value = self._piece(*span)
        quote = next((mark for mark in (b'"', b"'") if mark not in value[0]), b"`")
        return [(encode(key) + b"=" + quote, 0, 0), value, (quote, 0, 0)]

    def _seams(self, spans: list[Span]) -> Iterator[_Maker]:
        """Passages joined, without the middles of long ones, and only where a word could run on."""
        groups: list[list[_Piece]] = [[]]
        for start, end in spans:
            head = self._piece(start, min(end, start + _SEAM))
            if head[0][:1].isspace():
                groups.append([])
            groups[-1].append(head)
            if end - start > _SEAM:
                groups.append([self._piece(end - _SEAM, end)])
            if self.data[end - 1 : end].isspace():
                groups.append([])
        return (lambda _, group=group: group for group in groups if len(group) > 1)

    def _as_shown(self, line: Span) -> Iterator[_Maker]:
        yield methodcaller("_replaced", _HIDDEN, lambda _: b"", line)
        if _MOVES.search(self.data, *line):
            yield methodcaller("_on_screen", line)

    def _replaced(self, pattern: re.Pattern[bytes], change: Callable[[bytes], bytes], line: Span) -> Iterator[_Piece]:
        data, at = self.data, line[0]
        for match in pattern.finditer(data, *line):
            start, end = match.span()
            yield data[at:start], at, start
            yield change(match[0]), start, end
            at = end
        yield self._piece(at, line[1])

    def _on_screen(self, line: Span) -> list[_Piece]:
        """The line with its backspaces applied, and with each state that was written over on a line of its own."""
        data = self.data
        kept: list[Span] = []
        for number, (text, start, end) in enumerate(self._replaced(_HIDDEN, bytes, line)):
            if text == b"\b" and kept:
                low, high = kept.pop()
                high -= 1
                while high > low and data[high] & 0xC0 == 0x80:
                    high -= 1
                if high > low:
                    kept.append((low, high))
            elif number % 2 and (text == b"\r" or _MOVES.match(text)):
                kept.append((start, start))
            elif text and not number % 2:
                kept.append((start, end))
        return [(data[low:high] or b"\n", low, high) for low, high in kept]


@lru_cache(maxsize=1024)
def _unescape(escape: bytes) -> bytes:
    first, rest = escape[:1], escape[1:]
    if first == b"%":
        return bytes.fromhex(rest.decode())
    if first == b"&":
        text = encode(html.unescape(escape.decode()))
    elif first != b"\\" or (len(rest) > 1 and rest.endswith(b"m")):
        return b""
    elif len(rest) == 1:
        return {b"n": b"\n", b"r": b"\n", b"t": b"\t"}.get(rest, rest)
    else:
        units = bytes.fromhex(re.sub(rb"[^0-9a-fA-F]", b"0", escape.replace(b"\\u", b"")).decode())
        text = units.decode("utf-16-be", "replace").encode()
    return _HIDDEN.sub(b"", text)
