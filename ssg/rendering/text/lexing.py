"""Running the lexer of a language: by the quick driver where that gives the same result, otherwise by its own loop."""

import re
from collections.abc import Iterator
from functools import cache
from importlib import import_module
from typing import Any

from pygments.lexer import inherit
from pygments.token import String, Text

from ssg.rendering.text.budget import Watch
from ssg.rendering.text.colours import Span, add_tokens
from ssg.rendering.text.driver import WATCH, Driver, driver_for
from ssg.rendering.text.languages import find_language, lexer_location

STEPS_PER_CHARACTER = 10
BASE_SECONDS = 1.0
SECONDS_PER_CHARACTER = 5e-6

# These call their keys tags.
_KEYED = {"json", "yaml"}
# Markdown's rules see markup only in the first two characters of a word, and try it eight ways at every word and space.
_PLAIN_WORDS = r"(?:[A-Za-z]{2}[^\\\s]*+| (?=[A-Za-z]))++"


def coloured_spans(code: str, language: str) -> list[Span]:
    """The coloured stretches of code that ends in a newline, in order. Raises OverBudgetError."""
    lexer = _lexer(language)
    watch = Watch(1_000 + STEPS_PER_CHARACTER * len(code), BASE_SECONDS + SECONDS_PER_CHARACTER * len(code))
    WATCH.set(watch)
    if isinstance(lexer, Driver):
        return lexer.spans(code, ("root", "php") if language == "php" and "<?" not in code else ("root",))
    spans: list[Span] = []
    add_tokens(spans, code, 0, lexer.get_tokens_unprocessed(code), watch)
    if language in _KEYED:
        return [(start, end, "a" if name == "t" else name) for start, end, name in spans]
    return spans


@cache
def _lexer(language: str) -> Any:
    module, name = lexer_location(language)
    lexer_class = getattr(import_module(module), name)
    if language == "markdown":
        lexer_class = type(name, (lexer_class,), {"tokens": {"inline": [(_PLAIN_WORDS, Text), inherit]}})
        return Driver(lexer_class, {"_handle_codeblock": _fenced_code})
    return driver_for(lexer_class) or lexer_class()


def _fenced_code(_: Any, match: re.Match[str]) -> Iterator[tuple[int, Any, str]]:
    """Code in a Markdown file. Pygments would run any of its lexers on it, and search the plugins for more."""
    text, (start, end) = match.string, match.span("code")
    yield match.start(), String, text[match.start() : match.end("lang")]
    yield match.end("lang"), Text, text[match.end("lang") : start]
    if language := find_language(match["lang"], ""):
        lexer = _lexer(language)
        run = lexer.tokens if isinstance(lexer, Driver) else lexer.get_tokens_unprocessed
        for offset, token_type, value in run(match["code"]):
            yield start + offset, token_type, value
    else:
        yield start, String, match["code"]
    yield end, String, text[end : match.end()]
