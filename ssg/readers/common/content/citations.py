"""Citations, as Markdown links in the prose and as sources after it."""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import Any
from urllib.parse import quote

from ssg.model import Source
from ssg.readers.common.values import as_dict, as_int, dicts, first, first_str

_WEB = re.compile(r"https?://(?:[^/?#@\s]*@)?(?:www\.)?([^/?#\s]+)", re.I)
_OTHER_CHAT = re.compile(r"https://(?:claude\.ai/chat|chatgpt\.com/c|chat\.openai\.com/c)/")
_MARKUP = re.compile(r"[\\`*_<$&|\[\]]")


def web_source(item: Any) -> Source | None:
    """The web page that an object names. A link to another of the user's chats is none."""
    url = first_str(item, "url").strip()
    if _WEB.match(url) and not _OTHER_CHAT.match(url):
        return Source(url=url, title=first_str(item, "title").strip())
    return None


def unique(sources: Iterable[Source | None]) -> list[Source]:
    """Each page once, in order, with a title if any mention has one."""
    pages: dict[str, Source] = {}
    for source in filter(None, sources):
        if not pages.setdefault(source.url, source).title:
            pages[source.url] = source
    return list(pages.values())


def link(url: str, label: str = "") -> str:
    """A Markdown link that neither the label nor the address can break out of. The label defaults to the host."""
    label = " ".join(label.split()) or (host[1] if (host := _WEB.match(url)) else url)
    escaped = _MARKUP.sub(r"\\\g<0>", label)
    address = quote(url, safe="%/:?#@!&'*+,;=~")
    return f"[{escaped}]({address})"


def cite(text: str, citations: Any) -> tuple[str, list[Source]]:
    """Text with a link after each cited span, and the pages cited. With no span, the link goes at the end."""
    places: dict[int, list[Source]] = {}
    for citation in dicts(citations):
        fields = citation | as_dict(first(citation, "details", "url_citation"))
        if source := web_source(fields):
            end = as_int(fields.get("end_index"))
            places.setdefault(min(max(len(text) if end is None else end, 0), len(text)), []).append(source)
    pieces, position = [], 0
    for end, sources in sorted(places.items()):
        span = text[position:end].rstrip()
        links = ", ".join(link(source.url) for source in unique(sources) if source.url not in span)
        # After a closing fence, anything on the same line would leave the block open.
        gap = "\n\n" if span.endswith("```") else " "
        pieces += [span, f"{gap}({links})" if links else ""]
        position += len(span)
    return "".join(pieces) + text[position:], unique(source for end in sorted(places) for source in places[end])
