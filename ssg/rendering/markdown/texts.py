"""The pieces that hold a log's longer texts: prose, code, output, diffs and files."""

from collections.abc import Iterable
from functools import partial

from ssg.group import words
from ssg.group.clipping import clip, diff_limit, spread_json
from ssg.group.short_text import count
from ssg.model import File, FileChange, Hunk, Source
from ssg.rendering.markdown.blocks import fence
from ssg.rendering.markdown.pieces import Fold, Item, Kind, Passage, Piece
from ssg.rendering.markdown.prose import prose
from ssg.rendering.markdown.spans import Code, Line, italic, joined, link, paragraph
from ssg.rendering.text import plain, safe_url
from ssg.rendering.text.languages import find_language


def said(kind: Kind, text: str, *, breaks: bool = False) -> list[Piece]:
    """A text in Markdown."""
    return [Passage(kind, text, partial(prose, breaks=breaks))] if text.strip() else []


def code(kind: Kind, text: str, limit: int, *, language: str = "", path: str = "") -> list[Piece]:
    """Without its middle, if it has more than `limit` lines."""
    shown = _clipped(text, limit)
    return [Passage(kind, shown, partial(fence, language=find_language(language, path)))] if shown.strip() else []


def output(kind: Kind, text: str, limit: int) -> list[Piece]:
    """What a tool printed, as it last stood on the screen."""
    if spread := spread_json(text):
        return code(kind, spread, limit, language="json")
    return code(kind, plain(text).rstrip().lstrip("\n"), limit)


def diff(kind: Kind, change: FileChange, limit: int, title: Line = ()) -> Piece:
    """The `title` goes when the diff does."""
    if not change.hunks:
        return paragraph(title)
    hunks = (_hunk(hunk, first=not place) for place, hunk in enumerate(change.hunks))
    return Passage(
        kind,
        _clipped("\n".join(hunks), diff_limit(limit)),
        lambda text: f"{paragraph(title)}\n\n{fence(text, 'diff')}".lstrip(),
    )


def diff_stat(added: int, removed: int) -> str:
    return f"+{added} −{removed}" if added or removed else ""


def attachment(kind: Kind, file: File, limit: int) -> Piece:
    """An image is only named: GitHub shows none that is within the text."""
    is_image = bool(file.data) or file.media_type.startswith("image/")
    name = Code(file.name) if file.name else words.IMAGE if is_image else words.FILE
    if file.text and not file.data:
        lines = count(file.text.rstrip().count("\n") + 1, "line")
        return Fold(joined(name, lines), code(kind, file.text, limit, path=file.name))
    return paragraph(link(file.url, [name]) if safe_url(file.url) else joined(name, italic(words.NOT_INCLUDED)))


def source_list(sources: Iterable[Source]) -> list[Piece]:
    lines = (link(source.url, joined(source.title.strip())) for source in sources)
    return [Item(line, f"{number}.") for number, line in enumerate(lines, 1)]


def _clipped(text: str, limit: int) -> str:
    cut = clip(text.removesuffix("\n"), limit)
    return f"{cut.head}\n⋯ {cut.gap}\n{cut.tail}" if cut.gap else cut.head


def _hunk(hunk: Hunk, *, first: bool) -> str:
    starts = [f"{sign}{start} " for sign, start in (("-", hunk.old_start), ("+", hunk.new_start)) if start is not None]
    return (f"@@ {''.join(starts)}@@\n" if starts or not first else "") + hunk.text.removesuffix("\n")
