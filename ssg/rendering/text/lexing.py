"""Running the lexer of a language: by the quick driver where that gives the same result, otherwise by its own loop."""

from collections.abc import Iterator
from functools import cache
from importlib import import_module
from typing import Any

from ssg.rendering.text.budget import Watch
from ssg.rendering.text.colours import Span, add_tokens
from ssg.rendering.text.driver import WATCH, Driver, driver_for
from ssg.rendering.text.languages import lexer_location

STEPS_PER_CHARACTER = 10
BASE_SECONDS = 1.0
SECONDS_PER_CHARACTER = 5e-6

# These call their keys tags.
_KEYED = {"json", "yaml"}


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


def tokens_of(code: str, language: str) -> Iterator[tuple[int, Any, str]]:
    """The tokens of code within other code, on the budget of the whole."""
    lexer = _lexer(language)
    return lexer.tokens(code) if isinstance(lexer, Driver) else lexer.get_tokens_unprocessed(code)


@cache
def _lexer(language: str) -> Any:
    module, name = lexer_location(language)
    lexer_class = getattr(import_module(module), name)
    return driver_for(lexer_class) or lexer_class()
