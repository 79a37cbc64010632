"""What the index keeps of a page, and the URLs of its parts."""

from datetime import datetime

import msgspec


class IndexEntry(msgspec.Struct, frozen=True, kw_only=True):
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
    clipped: int = 0
    """How many outputs, files and diffs its pages cut to `output_lines`."""


def part_url(url: str, number: int) -> str:
    """`a/b.html` for the first part of a page, then `a/b~2.html` and so on. No source's URL holds a `~`."""
    return url if number == 1 else f"{url.removesuffix('.html')}~{number}.html"
