"""Tags that models and harnesses write into text, such as `<think>`. They look like XML, but nothing is escaped."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

_ATTRIBUTE = re.compile(r'\b([\w-]{1,30})="([^"]*)"')


def inner(text: str, tag: str, *, outermost: bool = False) -> str:
    """The text between a pair of tags. `outermost` is for free text, which may itself hold the closing tag."""
    rest = text.partition(f"<{tag}>")[2]
    before, closing, _ = rest.rpartition(f"</{tag}>") if outermost else rest.partition(f"</{tag}>")
    return before if closing else rest


class Piece(NamedTuple):
    """The inside of one tag or, if `tag` is empty, the prose between two."""

    tag: str
    text: str
    attributes: dict[str, str]


@cache
def _tokens(names: tuple[str, ...]) -> re.Pattern[str]:
    tag = rf'<(?P<tag>{"|".join(names)})(?P<attributes>(?:\s{{1,20}}[\w-]{{1,30}}="[^"\n]{{0,500}}"){{0,20}})\s?>'
    return re.compile(rf"^ {{0,8}}(?P<fence>```+)|`[^`\n]{{1,200}}`|{tag}", re.M)


def split_tags(text: str, *names: str) -> Iterator[Piece]:
    """Prose and the named tags, in order. A tag inside code is prose.

    So is one that is never closed, unless it starts a line: then the reply was cut short, and it runs to the end.
    """
    start = position = 0
    fence = ""
    last_closing = {name: text.rfind(f"</{name}>") for name in names if f"<{name}" in text}
    while last_closing and (token := _tokens(names).search(text, position)):
        position = token.end()
        if token["fence"]:
            fence = "" if fence and token["fence"].startswith(fence) else fence or token["fence"]
        if fence or not (name := token["tag"]):
            continue
        if last_closing[name] >= position:
            end = text.index(f"</{name}>", position)
        elif text[max(start, token.start() - 4) : token.start()].rstrip(" ")[-1:] in ("", "\n"):
            end = len(text)
        else:
            continue
        yield Piece("", text[start : token.start()], {})
        yield Piece(name, text[position:end], dict(_ATTRIBUTE.findall(token["attributes"])))
        start = position = end + len(f"</{name}>")
    yield Piece("", text[start:], {})
