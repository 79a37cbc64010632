"""Running the lexer of a language: by the quick driver where that gives the same result, otherwise by its own loop."""

import re
from collections.abc import Iterator
from functools import cache
from importlib import import_module
from typing import Any

from pygments.lexer import RegexLexer
from pygments.token import String, Text

from ssg.rendering.text.budget import Watch
from ssg.rendering.text.colours import Span, add_tokens
from ssg.rendering.text.driver import WATCH, Driver
from ssg.rendering.text.languages import find_language, lexer_location

STEPS_PER_CHARACTER = 10
BASE_SECONDS = 1.0
SECONDS_PER_CHARACTER = 5e-6

# Lexers whose own loop does nothing but give some names another type.
_RENAMING = {"CFamilyLexer", "ElixirLexer", "SwiftLexer"}
# These call their keys tags.
_KEYED = {"json", "yaml"}


def coloured_spans(code: str, language: str) -> list[Span]:
    """The coloured stretches of code that ends in a newline, in order. Raises OverBudgetError."""
    lexer = _lexer(language, language == "php" and "<?" not in code)
    watch = Watch(1_000 + STEPS_PER_CHARACTER * len(code), BASE_SECONDS + SECONDS_PER_CHARACTER * len(code))
    WATCH.set(watch)
    if isinstance(lexer, Driver):
        return lexer.spans(code)
    spans: list[Span] = []
    add_tokens(spans, code, 0, lexer.get_tokens_unprocessed(code), watch)
    if language in _KEYED:
        return [(start, end, "a" if name == "t" else name) for start, end, name in spans]
    return spans


@cache
def _lexer(language: str, inside_php: bool) -> Any:
    module, name = lexer_location(language)
    lexer_class = getattr(import_module(module), name)
    loop = next(base for base in lexer_class.__mro__ if "get_tokens_unprocessed" in vars(base))
    if (loop is RegexLexer or loop.__name__ in _RENAMING) and not hasattr(lexer_class, "token_variants"):
        callbacks = {"_handle_codeblock": _fenced_code} if language == "markdown" else None
        return Driver(lexer_class, renames=loop is not RegexLexer, callbacks=callbacks)
    return lexer_class(startinline=inside_php)


def _fenced_code(_: Any, match: re.Match[str]) -> Iterator[tuple[int, Any, str]]:
    """Code in a Markdown file. Pygments would run any of its lexers on it, and search the plugins for more."""
    text, (start, end) = match.string, match.span("code")
    yield match.start(), String, text[match.start() : match.end("lang")]
    yield match.end("lang"), Text, text[match.end("lang") : start]
    if language := find_language(match["lang"], ""):
        lexer = _lexer(language, False)
        run = lexer.tokens if isinstance(lexer, Driver) else lexer.get_tokens_unprocessed
        for offset, token_type, value in run(match["code"]):
            yield start + offset, token_type, value
    else:
        yield start, String, match["code"]
    yield end, String, text[end : match.end()]
