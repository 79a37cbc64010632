"""Pygments' many token types, reduced to the few classes that themes colour."""

from collections.abc import Iterable
from functools import cache
from typing import Any

from pygments.token import Comment, Generic, Keyword, Name, Number, Operator, String

from ssg.rendering.text.budget import Watch

# Start, end and class of a coloured stretch of text.
Span = tuple[int, int, str]

TOKEN_TYPES: dict[str, tuple[Any, ...]] = {
    "k": (Keyword, Operator.Word, Comment.Preproc),
    "s": (String, Comment.PreprocFile),
    "c": (Comment, Generic.Prompt),
    "n": (Number, Keyword.Constant, Name.Constant, String.Symbol),
    "f": (Name.Function,),
    "t": (Keyword.Type, Name.Class, Name.Builtin, Name.Exception, Name.Tag),
    "a": (Name.Attribute, Name.Decorator, Name.Variable, Name.Property, Name.Label),
    "gi": (Generic.Inserted,),
    "gd": (Generic.Deleted,),
    "gh": (Generic.Heading, Generic.Subheading),
}
_CLASSES = {token_type: name for name, token_types in TOKEN_TYPES.items() for token_type in token_types}


@cache
def colour(token_type: Any) -> str:
    """The class of a token type, or "" if it has none."""
    while token_type and token_type not in _CLASSES:
        token_type = token_type.parent
    return _CLASSES.get(token_type, "")


def add_tokens(spans: list[Span], text: str, position: int, tokens: Iterable[Any], watch: Watch) -> None:
    """Note the coloured ones among tokens that begin at `position`.

    Some lexers drop text and some report wrong offsets, so a token counts only where it is really found.
    """
    for count, (offset, token_type, value) in enumerate(tokens, 1):
        if not count % watch.BATCH:
            watch.check()
        if not text.startswith(value, position):
            if offset < position or not text.startswith(value, offset):
                continue
            position = offset
        end = position + len(value)
        if value and (name := colour(token_type)):
            spans.append((position, end, name))
        position = end
