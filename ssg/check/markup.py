"""HTML as a BeautifulSoup tree, and the text in it."""

from collections.abc import Callable, Iterable, Iterator
from html.parser import HTMLParser
from sys import intern

from bs4 import BeautifulSoup, Comment, Tag
from bs4.builder import HTMLTreeBuilder
from bs4.element import NavigableString, PageElement

from ssg.errors import SourceError

MAX_DEPTH = 512
"""Chromium nests no deeper. Reading stops there, which bounds every walk up the tree."""
HEADINGS = frozenset({"h1", "h2", "h3", "h4", "h5", "h6"})
BLOCKS = HEADINGS | {
    *("address", "article", "aside", "blockquote", "br", "caption", "dd", "details", "div", "dl", "dt", "fieldset"),
    *("figcaption", "figure", "footer", "form", "header", "hr", "legend", "li", "main", "nav", "ol", "p", "pre"),
    *("script", "section", "style", "summary", "table", "td", "th", "title", "tr", "ul"),
}
_UNSHOWN = frozenset({"head", "script", "style", "template", "title", "annotation"})
_MEDIA = frozenset({"img", "svg", "math", "hr", "video", "audio", "input"})
_CLOSED_BY_TWIN = frozenset({"p", "li", "dt", "dd", "tr", "td", "th", "option"})


class TooDeepError(SourceError):
    """Elements are nested deeper than `MAX_DEPTH`."""


class _SoupFeeder(HTMLParser):
    """Feeds a soup. The adapter that BeautifulSoup ships takes quadratic time on a page with many `<br>`."""

    def __init__(self, soup: BeautifulSoup) -> None:
        super().__init__()
        self.soup = soup

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if tag in _CLOSED_BY_TWIN and self.soup.currentTag is not None and self.soup.currentTag.name == tag:
            self.soup.handle_endtag(tag)
        if len(self.soup.tagStack) > MAX_DEPTH:
            message = f"nests elements more than {MAX_DEPTH} deep. Look for a tag that is never closed."
            raise TooDeepError(message, line=self.getpos()[0])
        # As in a browser, the first of a name wins. Most names and values recur thousands of times.
        values = {intern(name): intern(value or "") for name, value in reversed(attrs)}
        element = self.soup.handle_starttag(intern(tag), None, None, values, sourceline=self.getpos()[0], sourcepos=0)
        if element is not None and element.can_be_empty_element:
            self.soup.handle_endtag(tag)

    def handle_endtag(self, tag: str) -> None:
        self.soup.handle_endtag(tag)

    def handle_data(self, data: str) -> None:
        self.soup.handle_data(data)

    def handle_comment(self, data: str) -> None:
        self.soup.endData()
        self.soup.handle_data(data)
        self.soup.endData(Comment)

    def parse_marked_section(self, i: int, report: bool = True) -> int:
        """In HTML `<![` starts a comment; some versions of the standard parser raise on it."""
        return self.parse_bogus_comment(i)


class _SoupBuilder(HTMLTreeBuilder):
    def __init__(self, pieces: Iterable[str]) -> None:
        super().__init__(multi_valued_attributes={})
        self._pieces = iter(pieces)

    def feed(self, markup: str | bytes) -> None:
        assert self.soup is not None
        events = _SoupFeeder(self.soup)
        for piece in self._pieces:
            events.feed(piece)
        events.close()


def parse(pieces: Iterable[str]) -> BeautifulSoup:
    """The tree of the HTML that these pieces make up. Every attribute, `class` too, is one string."""
    return BeautifulSoup("", builder=_SoupBuilder(pieces))


def attribute(tag: Tag, name: str) -> str:
    return str(tag.attrs.get(name, ""))


def child_tags(tag: Tag) -> list[Tag]:
    return [child for child in tag.contents if isinstance(child, Tag)]


def text(tag: Tag, *, skip: Callable[[PageElement], bool] | None = None, limit: int | None = None) -> str:
    """The words in `tag` on one line, without what `skip` picks, and cut to `limit` characters."""
    pieces: list[str] = []
    size = 0
    for piece in _pieces(tag, skip):
        pieces.append(piece)
        size += len(piece.strip())
        if limit and size > limit and len(" ".join("".join(pieces).split())) > limit:
            break
    line = " ".join("".join(pieces).split())
    return line[: limit - 1].rstrip() + "…" if limit and len(line) > limit else line


def visible_text(tag: Tag) -> str:
    """The words in `tag` that show before any click. Stylesheets are not consulted."""
    return "" if any(map(_hidden, tag.self_and_parents)) else text(tag, skip=_hidden)


def shows_something(element: PageElement) -> bool:
    """Whether `element` holds any words or a picture."""
    for item in element.self_and_descendants if isinstance(element, Tag) else (element,):
        if item.name in _MEDIA if isinstance(item, Tag) else type(item) is NavigableString and item.strip():
            return True
    return False


def _hidden(element: PageElement) -> bool:
    if isinstance(element, Tag) and ("hidden" in element.attrs or element.name == "summary"):
        return "hidden" in element.attrs
    parent = element.parent
    return parent is not None and parent.name == "details" and "open" not in parent.attrs


def _pieces(tag: Tag, skip: Callable[[PageElement], bool] | None) -> Iterator[str]:
    stack = [(iter(tag.contents), "")]
    while stack:
        element = next(stack[-1][0], None)
        if element is None:
            yield stack.pop()[1]
        elif skip and skip(element):
            continue
        elif isinstance(element, Tag):
            if element.name not in _UNSHOWN:
                gap = " " if element.name in BLOCKS else ""
                stack.append((iter(element.contents), gap))
                yield gap
        elif type(element) is NavigableString:
            yield element
