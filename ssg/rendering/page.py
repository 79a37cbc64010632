"""A page's place in a site, and what the index keeps of it."""

from datetime import datetime

import msgspec


class Page(msgspec.Struct, frozen=True, kw_only=True):
    """What is known of a page beyond its transcript. A title or date given here wins over the log's."""

    url: str = "page.html"
    """Relative to the site's root, with forward slashes, and not yet percent-encoded."""
    title: str = ""
    description: str = ""
    tags: tuple[str, ...] = ()
    date: datetime | None = None
    draft: bool = False
    unlisted: bool = False
    live: bool = False
    """An agent may still be writing the log."""


class Entry(msgspec.Struct, frozen=True, kw_only=True):
    """One transcript, as the index and the sitemap list it."""

    url: str
    title: str
    description: str = ""
    prompt: str = ""
    """The start of the first one."""
    agent: str = ""
    date: datetime | None = None
    prompts: int = 0
    tool_calls: int = 0
    tags: tuple[str, ...] = ()
    draft: bool = False
    unlisted: bool = False


def part_url(url: str, number: int) -> str:
    """`a/b.html` for the first part of a page, then `a/b~2.html` and so on. No source's URL holds a `~`."""
    return url if number == 1 else f"{url.removesuffix('.html')}~{number}.html"
