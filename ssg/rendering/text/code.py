"""Source code as HTML, with a span for each coloured stretch and nothing else.

Code stays uncoloured if its language is not in `languages.LANGUAGES`, if it is longer than `MAX_CODE` characters, if
it has a line longer than `MAX_LINE` or a word or stretch of white space longer than `MAX_RUN`, or if it takes the
lexer more than 10 steps a character. The last resort, for text on which patterns backtrack within those limits, is a
clock: one second of CPU time and five more for each million characters, over twenty times what code takes.
"""

import re
from functools import lru_cache

from markupsafe import Markup

from ssg.rendering.text.characters import clean_code, escape_text, keep_first_newline
from ssg.rendering.text.languages import find_language

MAX_CODE = 250_000
MAX_LINE = 2_000
MAX_RUN = 300

# Each ASCII character as a space, "w" for a part of a word, or a dot.
_KINDS = re.sub(rb"[^ w]", b".", re.sub(rb"\w", b"w", re.sub(rb"\s", b" ", bytes(range(256)))))
_WIDE_SPACE = re.compile("[\xa0\u1680\u2000-\u200a\u2028\u2029\u202f\u205f\u3000]")

# A control character, which clean code never holds, stands for each tag until the text has been escaped in one go.
_TAG = "\x00"


def highlight(code: str, *, language: str = "", path: str = "") -> Markup:
    """The inside of a `<pre>`. The language is found by its name or, failing that, by the file's."""
    return Markup(keep_first_newline(_html(code, language, path, by_line=False)))


def highlight_lines(code: str, *, language: str = "", path: str = "") -> list[str]:
    """The HTML of each of `code.split("\\n")`, with its tags balanced."""
    return _html(code, language, path, by_line=True).split("\n")


def _html(code: str, name: str, path: str, *, by_line: bool) -> str:
    code = clean_code(code)
    if not (name or path) or len(code) > MAX_CODE or not (language := find_language(name, path)):
        return escape_text(code)
    return (_remember_short if len(code) <= 4_000 else _remember_long)(code, language, by_line)


def _colour(code: str, language: str, by_line: bool) -> str:
    from ssg.rendering.text.lexing import coloured_spans

    if len(code) > MAX_RUN and _invites_backtracking(code):
        return escape_text(code)
    try:
        spans = coloured_spans(code if code.endswith("\n") else code + "\n", language)
    except Exception:  # Over budget, or a fault in a lexer: neither is worth a page.
        return escape_text(code)
    return _tagged(code, spans, by_line)


def _invites_backtracking(code: str) -> bool:
    if len(code) > MAX_LINE and max(map(len, code.split("\n"))) > MAX_LINE:
        return True
    if not code.isascii():
        code = _WIDE_SPACE.sub(" ", code)
    kinds = code.encode("ascii", "replace").translate(_KINDS)
    return b" " * (MAX_RUN + 1) in kinds or b"w" * (MAX_RUN + 1) in kinds


# Two sizes, so that the memory that they hold is bounded.
_remember_short = lru_cache(maxsize=512)(_colour)
_remember_long = lru_cache(maxsize=16)(_colour)


def _tagged(code: str, spans: list[tuple[int, int, str]], by_line: bool) -> str:
    """The code as HTML, with tags round its spans. Those of one class with only spacing between them become one."""
    pieces: list[str] = []  # Plain and coloured, in turn.
    tags: list[str] = []
    position = first = last = 0
    current = ""
    for start, end, name in (*spans, (len(code), len(code), "")):
        if name != current or (start > last and not code[last:start].isspace()):
            if "\n" in (text := code[first:last]):
                for line in text.split("\n") if by_line else (text.rstrip("\n"),):
                    if line.strip():
                        pieces += code[position:first], line
                        tags += f'<span class="{current}">', "</span>"
                        position = first + len(line)
                    first += len(line) + 1
            elif text.strip():
                pieces += code[position:first], text
                tags += f'<span class="{current}">', "</span>"
                position = last
            first, current = start if start > last else last, name
        if end > last:
            last = end
    html = [""] * (2 * len(tags) + 1)
    html[::2], html[1::2] = escape_text(_TAG.join([*pieces, code[position:]])).split(_TAG), tags
    return "".join(html)
