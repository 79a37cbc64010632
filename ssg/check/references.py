"""Every URL in a page or a stylesheet, and what a browser does with it.

Requests are sources, `srcset`, `<link>`, form actions, pings, refreshes, and CSS `url()`, `image-set()` and `@import`.
Canonical and alternate links, and `<meta>` previews, are not.
"""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple
from urllib.parse import urljoin

from bs4 import Tag

from ssg.check.document import Document
from ssg.check.markup import attribute

Use = Literal["link", "asset", "mention"]
"""A link is followed on a click, an asset is loaded with the page, and a mention (a canonical URL) is neither."""

_URL_ATTRIBUTES = frozenset({
    *("href", "xlink:href", "src", "srcset", "imagesrcset", "poster", "data", "background", "manifest"),
    *("action", "formaction", "ping", "cite"),
})  # fmt: skip
_CSS_ATTRIBUTES = frozenset({"style", "fill", "stroke", "filter", "mask", "clip-path"})
_MENTIONS = frozenset({"canonical", "alternate", "author", "license", "me", "next", "prev", "help", "sitemap"})
_SCHEME = re.compile(r"([a-z][a-z0-9+.-]*):", re.IGNORECASE)
_IGNORED_IN_URL = str.maketrans({"\t": None, "\n": None, "\r": None, "\\": "/"})
_SPACE_AND_CONTROLS = "".join(map(chr, range(33)))
_SRCSET_CANDIDATE = re.compile(r"([^\s,]\S*)(?:(?<=,)|[^,]*)")
_REFRESH = re.compile(r"[\d.\s]*+[;,]?\s*+(?:url\s*+=)?[\s'\"]*+([^'\"]*)", re.IGNORECASE)

_CSS_ESCAPE = re.compile(r"\\(?:([0-9a-fA-F]{1,6})\s?|(.))", re.DOTALL)
_CSS_TOKEN = re.compile(
    r"""/\*.*?(?:\*/|\Z)
      | "(?P<double>(?:[^"\\\n]|\\.)*+)"? | '(?P<single>(?:[^'\\\n]|\\.)*+)'?
      | (?P<word>@?(?:[\w-]|\\[0-9a-fA-F]{1,6}\s?|\\.)++)(?P<call>\()?
      | [(){};]""",
    re.DOTALL | re.VERBOSE,
)
_CSS_BARE_URL = re.compile(r"""\s*+(?!["'])((?:[^)\\]|\\.)*+)""", re.DOTALL)
_CSS_LOADERS = frozenset({"url", "src", "image", "image-set", "-webkit-image-set"})


class Reference(NamedTuple):
    line: int
    use: Use
    url: str
    """As a browser reads it: trimmed, without tabs and newlines, and with forward slashes."""

    @property
    def scheme(self) -> str:
        """Empty for a URL on the same host."""
        if match := _SCHEME.match(self.url):
            return match[1].lower()
        return "https" if self.url.startswith("//") else ""

    @property
    def is_local(self) -> bool:
        """Whether it leads to a place in its own page."""
        return self.url.startswith("#")

    def joined_to(self, base: str) -> "Reference":
        """Where it leads in a page with this `<base>`."""
        if not base or self.scheme:
            return self
        try:
            absolute = base.startswith("/") or "://" in base
            url = urljoin(base, self.url) if absolute else base[: base.rfind("/") + 1] + self.url
        except ValueError:
            url = base
        return self._replace(url=url)


def in_page(document: Document) -> Iterator[Reference]:
    for tag in document.tags:
        line = tag.sourceline or 1
        for name, value in tag.attrs.items():
            if name in _CSS_ATTRIBUTES:
                yield from in_css(str(value), line)
            elif name in _URL_ATTRIBUTES:
                urls = _SRCSET_CANDIDATE.findall(str(value)) if name.endswith("srcset") else [str(value)]
                yield from (_reference(line, _use(tag, name), url.rstrip(",")) for url in urls)
        if tag.name == "style":
            yield from in_css(tag.get_text(), line)
        elif tag.name == "meta" and attribute(tag, "http-equiv").lower() == "refresh":
            target = _REFRESH.match(attribute(tag, "content"))
            yield _reference(line, "asset", target[1] if target else "")


def in_css(css: str, line: int = 1) -> Iterator[Reference]:
    """What `url()`, `image-set()` and `@import` load. Comments and other strings load nothing."""
    calls: list[str] = []
    rule = ""
    position = counted = 0
    while token := _CSS_TOKEN.search(css, position):
        position = token.end()
        url = token["double"] or token["single"]
        word = _unescape(token["word"] or "").lower()
        if url and not (calls[-1] in _CSS_LOADERS if calls else rule == "@import"):
            url = None
        elif token["call"] or token[0] == "(":
            calls.append(word)
            if word == "url" and (bare := _CSS_BARE_URL.match(css, position)):
                url, position = bare[1], bare.end()
        elif word.startswith("@"):
            rule = word
        elif token[0] == ")":
            del calls[-1:]
        elif token[0] in ("{", "}", ";"):
            calls, rule = [], ""
        if url and rule != "@namespace":
            line, counted = line + css.count("\n", counted, token.start()), token.start()
            reference = _reference(line, "asset", _unescape(url))
            if not reference.is_local:
                yield reference


def _reference(line: int, use: Use, url: str) -> Reference:
    return Reference(line, use, url.strip(_SPACE_AND_CONTROLS).translate(_IGNORED_IN_URL))


def _use(tag: Tag, name: str) -> Use:
    if name == "cite" or tag.name == "base":
        return "mention"
    if tag.name == "link":
        return "mention" if _MENTIONS.issuperset(attribute(tag, "rel").lower().split()) else "asset"
    return "link" if tag.name in ("a", "area") and name != "ping" else "asset"


def _unescape(css: str) -> str:
    return _CSS_ESCAPE.sub(lambda match: match[2] or chr(min(int(match[1], 16), 0x10FFFF)), css)
