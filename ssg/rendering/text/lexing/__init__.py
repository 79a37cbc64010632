"""Running the lexer of a language: by the quick driver where that gives the same result, otherwise by its own loop.

The driver reads parts of Pygments and of `re` that are not public. So wherever it fails, the stock loop takes over.
"""

from collections.abc import Iterator
from functools import cache
from importlib import import_module
from typing import Any

from pygments.token import Name

from ssg.rendering.text.budget import WATCH, OverBudgetError, Watch
from ssg.rendering.text.languages import lexer_location
from ssg.rendering.text.lexing.colours import Span, add_tokens

STEPS_PER_CHARACTER = 10
BASE_SECONDS = 1.0
SECONDS_PER_CHARACTER = 5e-6

# These call their keys tags.
_KEYED = {"json", "yaml"}
# These have rules that take exponential time unless the driver repairs them, so without it they stay plain.
_UNSAFE_AS_STOCK = {"c", "cpp", "cuda", "objective-c", "perl", "php"}


def coloured_spans(code: str, language: str) -> list[Span]:
    """The coloured stretches of code that ends in a newline, in order. Raises OverBudgetError."""
    watch = Watch(1_000 + STEPS_PER_CHARACTER * len(code), BASE_SECONDS + SECONDS_PER_CHARACTER * len(code))
    WATCH.set(watch)
    try:
        if driver := _driver(language):
            return driver.spans(code, ("root", "php") if language == "php" and "<?" not in code else ("root",))
    except OverBudgetError:
        raise
    except Exception:
        pass
    spans: list[Span] = []
    add_tokens(spans, code, 0, _stock_tokens(code, language), watch)
    return spans


def tokens_of(code: str, language: str) -> Iterator[tuple[int, Any, str]]:
    """The tokens of code within other code, on the budget of the whole."""
    driver = _driver(language)
    return driver.tokens(code) if driver else _stock_tokens(code, language)


def _stock_tokens(code: str, language: str) -> Iterator[tuple[int, Any, str]]:
    if language not in _UNSAFE_AS_STOCK:
        for offset, token_type, value in _lexer_class(language)().get_tokens_unprocessed(code):
            yield offset, Name.Attribute if language in _KEYED and token_type in Name.Tag else token_type, value


@cache
def _driver(language: str) -> Any:
    """None where the driver cannot be set up, or does not suit the lexer."""
    try:
        from ssg.rendering.text.lexing.driver import driver_for

        return driver_for(_lexer_class(language))
    except Exception:
        return None


@cache
def _lexer_class(language: str) -> Any:
    module, name = lexer_location(language)
    return getattr(import_module(module), name)
