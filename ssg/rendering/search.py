"""The document that Pagefind indexes for one transcript. No theme has a part in it, and no reader sees it.

The default theme's search.js reads it back: each passage follows an empty `<article>` with its anchor, each page of a
split transcript an `<hr>`, and the words that only serve to be found an `<aside>`.
"""

import re
from html import escape
from itertools import groupby

from ssg.group import Document
from ssg.group.search_passages import Passage, inner_words, passages
from ssg.group.short_text import visible
from ssg.lists import words
from ssg.lists.entry import IndexEntry
from ssg.lists.facets import FACETS

_HEAVY = '<span data-pagefind-weight="4">{}</span>'
_SEGMENTED = re.compile(r"(?i)(?:zh|ja|th)\b")
"""One build of Pagefind would cut these languages into words, and the other would not."""


def search_document(whole: Document, entry: IndexEntry, language: str) -> str:
    """`language` chooses how words are stemmed."""
    found = passages(whole)
    about = " ".join((entry.description, *(f"#{tag}" for tag in entry.tags), entry.task, *entry.facts.values()))
    lines = [
        f'<html lang="{"en" if _SEGMENTED.match(language) else escape(language)}"><body>',
        f"<h1>{_text(entry.title)}</h1>",
        f'<i data-pagefind-meta="date:{entry.date.date()}"></i>' if entry.date else "",
        *(
            f'<i data-pagefind-filter="{words.KINDS[kind]}[title]" title="{_text(value)}"></i>'
            for kind, values in FACETS.items()
            for value in filter(None, values(entry))
        ),
        f'<header id="about"></header> {_text(about)}',
    ]
    for part, own in groupby(found, lambda passage: passage.part):
        lines.append(f'<hr id="{part}">')
        lines += (f'<article id="{escape(passage.id)}"></article> {_weighed(passage)}' for passage in own)
    inner = inner_words([entry.title, about, *(passage.text for passage in found)])
    changed = [*entry.files, *inner_words(passage.text for passage in found if passage.is_edit)]
    lines += ('<aside id="inner"></aside>', _text(" ".join(inner)), _HEAVY.format(_text(" ".join(changed))))
    return "\n".join([*lines, "</body></html>"])


def _weighed(passage: Passage) -> str:
    return _HEAVY.format(_text(passage.text)) if passage.is_edit else _text(passage.text)


def _text(text: str) -> str:
    """Pagefind takes a zero-width space to mean that it has cut the text into words itself."""
    return escape(" ".join(visible(text).replace("\u200b", "").replace("\ufeff", "").split()))
