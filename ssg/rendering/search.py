"""The document that Pagefind indexes for one transcript. No theme has a part in it, and no reader sees it.

The default theme's search.js reads it back. Each block of text follows an empty `<article>` with its anchor, or a
`<section>` if it is an edit. Each page of a split transcript follows an `<hr>`, each changed file an `<ins>`, and the
keys that only serve to be found an `<aside>`.
"""

import re
from collections.abc import Iterable, Iterator
from html import escape, unescape
from itertools import groupby, pairwise

from ssg.group import Document
from ssg.group.figures import day
from ssg.group.search_passages import Passage, passages
from ssg.group.short_text import visible
from ssg.lists import words
from ssg.lists.columns import run_name
from ssg.lists.entry import IndexEntry
from ssg.lists.facets import FACETS
from ssg.rendering.text import markdown

_HEAVY = '<span data-pagefind-weight="4">{}</span>'
_SEGMENTED = re.compile(r"(?i)(?:zh|ja|th)\b")
"""One build of Pagefind would cut these languages into words, and the other would not."""
_BLOCK_END = re.compile(r"</?(?:p|br|div|li|h[1-6]|pre|td|th|dt|dd|summary|figcaption)\b[^>]*>")
_TAG = re.compile(r"<[^>]*>")

# search.js cuts a query by the same two patterns.
_UNSPACED = re.compile(
    r"[\u0e00-\u0e7f\u3005\u3041-\u30fa\u30fc-\u30ff\u3400-\u9fff\uac00-\ud7a3\U00020000-\U0003ffff]+"
)
"""Thai, Japanese, Chinese and Korean."""
_PIECE = re.compile(r"[^ -/:-@\[-`{-~\u2010-\u205e\u2190-\u21ff\u3001-\u303f\u30fb\uff01-\uff0f\uff1a-\uff20]+")
"""What stands between punctuation marks."""
_HUMP = re.compile(r"(?<=[a-z])[A-Z]")
_LONGEST_NAME = 80


def search_document(whole: Document, entry: IndexEntry, language: str) -> str:
    """`language` chooses how words are stemmed."""
    blocks = [(passage, text) for passage in passages(whole) for text in _blocks(passage) if text]
    tags = (f"#{tag}" for tag in entry.tags)
    about = _line(" ".join((entry.description, *tags, run_name(entry), entry.branch, *entry.facts.values())))
    facts = {"run": run_name(entry), "date": day(entry.date) if entry.date else ""}
    lines = [
        f'<html lang="{"en" if _SEGMENTED.match(language) else escape(language)}"><body>',
        f"<h1>{escape(_line(entry.title))}</h1>",
        *(f'<i data-pagefind-meta="{name}[title]" title="{escape(text)}"></i>' for name, text in facts.items() if text),
        *(
            f'<i data-pagefind-filter="{words.KINDS[kind]}[title]" title="{escape(_line(value))}"></i>'
            for kind, values in FACETS.items()
            for value in filter(None, values(entry))
        ),
        f'<header id="about"></header> {escape(about)}',
    ]
    for part, own in groupby(blocks, lambda block: block[0].part):
        lines.append(f'<hr id="{part}">')
        for passage, text in own:
            tag = "section" if passage.kind == "edit" else "article"
            lines.append(f'<{tag} id="{escape(passage.id)}"></{tag}> {escape(text)}')
    files = [_line(path) for path in entry.files]
    lines += (f'<ins id="changed"></ins> {escape(path)}' for path in files)
    keys = _keys([_line(entry.title), about, *(text for _, text in blocks)])
    lines += ('<aside id="keys"></aside>', escape(keys), _HEAVY.format(escape(_keys(files))), "</body></html>")
    return "\n".join(lines)


def _blocks(passage: Passage) -> Iterator[str]:
    """Each paragraph, item, cell or line of code, in the words that the page shows. A link can then lead to those."""
    if passage.kind in ("plain", "edit"):
        yield _line(passage.text)
        return
    html = markdown(passage.text, breaks=passage.kind == "prompt")
    for number, stretch in enumerate(re.split(r"(?s)(<pre\b.*?</pre>)", html)):
        is_code = number % 2 == 1
        for block in stretch.split("\n") if is_code else _BLOCK_END.split(stretch):
            yield _line(unescape(_TAG.sub("", block)))


def _keys(texts: Iterable[str]) -> str:
    """What people search for that no space sets apart.

    Of `src/useCart.ts` these are the pieces, each pair of them (`usecartts`) and the ends of a name (`cart`). Of a
    script that has no spaces, they are the pairs of characters.
    """
    found: set[str] = set()
    for word in {word.strip(".,:;!?()\"'") for text in texts for word in text.split()}:
        for run in _UNSPACED.findall(word):
            found.update(run[place : place + 2] for place in range(len(run)))
        for rest in _UNSPACED.split(word):
            pieces = _PIECE.findall(rest)
            found.update(piece for piece in pieces if piece != word)
            found.update(first + second for first, second in pairwise(pieces))
            for name in (piece for piece in pieces if len(piece) <= _LONGEST_NAME):
                found.update(name[hump.start() :] for hump in _HUMP.finditer(name))
    return " ".join(sorted({key.lower() for key in found}))


def _line(text: str) -> str:
    """Pagefind takes a zero-width space to mean that it has cut the text into words itself."""
    return " ".join(visible(text).replace("\u200b", "").replace("\ufeff", "").split())
