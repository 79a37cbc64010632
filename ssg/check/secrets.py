"""The rule that nothing is published which redaction would remove. A finding never holds the value.

It looks in a page's text with the tags removed, in attributes and comments, and in the site's other text files.
"""

from collections.abc import Iterator
from itertools import chain
from typing import NamedTuple
from urllib.parse import unquote

from bs4.element import Comment, NavigableString, Tag

from ssg.check.document import Document
from ssg.check.findings import Fault
from ssg.check.markup import BLOCKS
from ssg.settings import RedactSettings

_UNSCANNED_ATTRIBUTES = frozenset({"class", "d", "viewbox", "points", "integrity"})
"""Attributes that hold only names of styles, coordinates and hashes."""
_SEPARATOR = "^^^^^^\n"
"""A line between two attributes, so that the first is not read as the label of the second."""


def in_text(text: str, settings: RedactSettings) -> Iterator[Fault]:
    from ssg.redact import find_secrets

    for finding in find_secrets(text, settings):
        yield Fault(finding.line or 1, "secret", "nothing that redaction removes", finding.kind)


class PageText(NamedTuple):
    text: str
    lines: list[int]
    """For each line of the text, its line in the file."""


def in_page(page: PageText, settings: RedactSettings) -> Iterator[Fault]:
    for found in in_text(page.text, settings):
        yield found._replace(line=page.lines[min(found.line, len(page.lines)) - 1])


def text_of(document: Document) -> PageText:
    """The text as a reader would copy it, so that colouring cannot hide a key, and then the attributes."""
    pieces: list[str] = []
    lines: list[int] = []
    attributes = ((line, _SEPARATOR + value, True) for line, value in _attributes(document))
    for line, text, apart in chain(_text(document), attributes):
        if apart or not lines:
            pieces.append("\n" if lines else "")
            lines.append(line)
        pieces.append(text)
        if text.startswith(_SEPARATOR):
            lines.append(line)
        lines.extend(range(line + 1, line + 1 + text.removeprefix(_SEPARATOR).count("\n")))
    return PageText("".join(pieces), lines)


def _text(document: Document) -> Iterator[tuple[int, str, bool]]:
    """Each string with its line, and whether a reader sees it apart from the one before."""
    line, apart = 1, False
    for element in document.soup.descendants:
        before = element.previous_sibling
        apart = apart or (isinstance(before, Tag) and before.name in BLOCKS)
        if isinstance(element, Tag):
            line = element.sourceline or line
            apart = apart or element.name in BLOCKS
        elif isinstance(element, NavigableString):
            yield line, element, apart or isinstance(element, Comment)
            line += element.count("\n")
            apart = isinstance(element, Comment)


def _attributes(document: Document) -> Iterator[tuple[int, str]]:
    seen: set[str] = set()
    for tag in document.tags:
        for name, written in tag.attrs.items():
            value = str(written)
            if (
                name in _UNSCANNED_ATTRIBUTES
                or value in seen
                or (value.startswith("data:") and ";base64," in value[:100])
            ):
                continue
            seen.add(value)
            yield tag.sourceline or 1, unquote(value) if name in ("href", "src") else value
