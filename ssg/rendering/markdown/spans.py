"""Text within a line, written so that GitHub and GitLab find in it no markup but what is asked for.

Both look for mentions and references after parsing, so no escape stops them. They skip code, so those become code.
GitLab obeys a line that starts with a slash, such as `/merge`, so none does.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import count, groupby
from typing import NamedTuple
from urllib.parse import unquote

from ssg.rendering.text import plain, safe_url
from ssg.rendering.text.characters import escape_text

MAX_BACKTICKS = 40
"""GitHub's parser miscounts very long runs of them, so code that would need one is written as HTML."""

_ISSUE = re.compile(r"/(?:issues|pulls?|discussions|merge_requests|work_items|epics)/+\d", re.IGNORECASE)
_LIVE = re.compile(
    r"""(?aix)
      (?<![a-z]) [a-z]*+ :// (?:\S*[^\s.,;:!?)])? | www\. (?:\S*[^\s.,;:!?)])?     # An address that is no link of ours.
    | (?<![\w./+-]) [\w./+-]*+ (?: @(?=\.?\w) | [\#!&](?=\d) ) [\w./@\#+-]*\w     # @name, @org/team, #12, a/b#12, !12
    | gh-\d+ | /(?:issues|pulls?|discussions)/\d+
    """
)
_ENTITY = r"&(?=\#?\w+;)"
_MARKUP = re.compile(
    rf"""(?x)
      ` | {_ENTITY} | <(?![ ]) | \\(?![^\W_]) | !\Z
    | (?<![ ])\* | \*(?![ ]) | (?<![^\W_])_ | _(?![^\W_]) | (?<![ (])~ | ~(?=~)
    | (?<=\])\( | \[(?=\^)
    """
)
_OPENING_BRACKET = re.compile(r"^([ \t]*)\[", re.MULTILINE)
_BLOCK_START = re.compile(r"\d+(?=[.)](?:\s|$))|(?=[-+=:|>#/]|\*(?:\s|$))")
_MARKS = {"strong": "**", "em": "*", "s": "~~"}
_BESIDE_MARKS = frozenset(" \n\xa0()\"'.,:;!?/-–—“”")


class Code(NamedTuple):
    """Characters that stand as they are."""

    text: str


class Maths(NamedTuple):
    """A formula in TeX."""

    text: str


class Styled(NamedTuple):
    """What is within an HTML element, such as `strong`."""

    tag: str
    spans: Sequence[Span]


class Link(NamedTuple):
    """Made by `link`. With no `spans` it shows its address."""

    url: str
    spans: Sequence[Span] = ()


Span = str | Code | Maths | Styled | Link
Line = Sequence[Span]


def bold(text: str) -> Styled:
    return Styled("strong", [text])


def italic(text: str) -> Styled:
    return Styled("em", [text])


def link(address: str, label: Line = ()) -> Line:
    """A link, unless the address is unsafe or is an issue's, which would get a backlink. Those show as code."""
    url = safe_url(address)
    if url and not _ISSUE.search(unquote(url)):
        return [Link(url, label)]
    words = "".join(span if isinstance(span, str) else span.text for span in label if isinstance(span, str | Code))
    if not label or words == address:
        return [Code(address)]
    return label if address in words else [*label, " (", Code(address), ")"]


def joined(*parts: Span | list[Span], by: str = " · ") -> list[Span]:
    """Those of the parts that say something."""
    lines = [part if isinstance(part, list) else [part] for part in parts]
    return [span for line in lines if any(map(_says_something, line)) for span in (by, *line)][1:]


def paragraph(spans: Line) -> str:
    """Markdown in which no line starts another kind of block. A line that ends in two spaces keeps its break."""
    lines = (line.lstrip(" \t") for line in _markdown(spans).split("\n") if line.strip())
    return "\n".join(
        f"{line[: at.end()]}\\{line[at.end() :]}" if (at := _BLOCK_START.match(line)) else line for line in lines
    ).rstrip(" \t")


def one_line(spans: Line) -> str:
    """For a heading, a table's cell or a list's item."""
    return paragraph(spans).replace("  \n", "<br>").replace("\n", " ")


def heading(level: int, spans: Line) -> str:
    return "#" * level + " " + re.sub(r"(?<= )#(?=#*$)", r"\\#", one_line(spans))


def html(spans: Line) -> str:
    """For a fold's summary, where Markdown does not work."""
    written = []
    for span in _defused(spans):
        match span:
            case str():
                written.append(escape_text(span))
            case Code(text) | Maths(text):
                written.append(f"<code>{escape_text(text)}</code>")
            case Styled(tag, inner):
                tag = {"strong": "b", "em": "i"}.get(tag, tag)
                written.append(f"<{tag}>{html(inner)}</{tag}>")
            case Link(url, inner):
                written.append(html(inner or [url]))
    return "".join(written).replace("\n", " ")


def _says_something(span: Span) -> bool:
    if isinstance(span, Styled):
        return any(map(_says_something, span.spans))
    return bool(span if isinstance(span, str) else span[0])


def _defused(spans: Line) -> list[Span]:
    """Clean, with what GitHub would act on as code. Neighbours are joined, as they could make markup between them."""
    parted: list[Span] = []
    for span in _merged(spans):
        parted += _live_as_code(span) if isinstance(span, str) else [span]
    return list(_merged(parted))


def _cleaned(span: Span) -> Span:
    if isinstance(span, Code | Maths):
        return type(span)(plain(span.text))
    return plain(span) if isinstance(span, str) else span


def _merged(spans: Iterable[Span]) -> Iterator[Span]:
    for kind, same in groupby(filter(_says_something, map(_cleaned, spans)), type):
        if kind is str:
            yield "".join(map(str, same))
        elif kind is Code:
            yield Code("".join(span[0] for span in same))
        else:
            yield from same


def _live_as_code(text: str) -> Iterator[Span]:
    done = 0
    for match in _LIVE.finditer(text):
        yield from (text[done : match.start()], Code(match[0]))
        done = match.end()
    yield text[done:]


def _markdown(spans: Line, in_link: bool = False) -> str:
    spans = _defused(spans)
    written: list[str] = []
    for index, span in enumerate(spans):
        match span:
            case str():
                written.append(_escaped(span, in_link))
            case Code(text):
                written.append(_code(text, in_link))
            case Maths(text):
                written.append(f"${_code(text, in_link)}$")
            case Link(url, inner):
                written.append(_link(url, _markdown(inner, True).strip()))
            case Styled(tag, inner):
                before = spans[index - 1] if index else " "
                after = spans[index + 1] if index + 1 < len(spans) else " "
                apart = isinstance(before, str) and isinstance(after, str) and {before[-1], after[0]} <= _BESIDE_MARKS
                written.append(_styled(tag, _markdown(inner, in_link), apart))
    return "".join(written)


def _escaped(text: str, in_link: bool) -> str:
    """Brackets mostly stay bare: with no definition anywhere, they are markup only before `(` or to start one."""
    if in_link:
        return "".join(
            "\\" + part if part in ("[", "]") else _escaped(part, False) for part in re.split(r"([\[\]])", text)
        )
    return _OPENING_BRACKET.sub(r"\1\\[", _MARKUP.sub(r"\\\g<0>", text))


def _code(text: str, in_link: bool) -> str:
    text = text.replace("\n", " ")
    runs = set(map(len, re.findall("`+", text)))
    ticks = next(size for size in count(1) if size not in runs)
    if ticks > MAX_BACKTICKS or (in_link and "]" in text):  # A definition's label may end even within code.
        return "<code>{}</code>".format(re.sub(r"[^\w ]|_", lambda match: f"&#{ord(match[0])};", text))
    padding = " " if "`" in (text[0], text[-1]) or (text[0] == text[-1] == " " and text.strip(" ")) else ""
    return f"{'`' * ticks}{padding}{text}{padding}{'`' * ticks}"


def _link(url: str, label: str) -> str:
    if not label and not re.search(_ENTITY, url):
        return f"<{url}>"
    target = re.sub(r"[()]", r"\\\g<0>", re.sub(_ENTITY, "&amp;", url))
    return f"[{label or _code(url, True)}]({target})"


def _styled(tag: str, inner: str, apart: bool) -> str:
    """With Markdown's marks where those are sure to be read so, and otherwise with tags."""
    core = inner.strip()
    if tag in _MARKS and apart and core and core == inner and not {core[0], core[-1]} & set("*~"):
        return f"{_MARKS[tag]}{core}{_MARKS[tag]}"
    start = len(inner) - len(inner.lstrip())
    return f"{inner[:start]}<{tag}>{core}</{tag}>{inner[start + len(core) :]}"
