"""What the index keeps of a page."""

from datetime import datetime

import msgspec


class IndexEntry(msgspec.Struct, frozen=True, kw_only=True, omit_defaults=True, gc=False):
    """One transcript, as the lists, `index.json` and the sitemap have it."""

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
    models: tuple[str, ...] = ()
    author: str = ""
    project: str = ""
    branch: str = ""
    seconds: float | None = None
    tokens: int = 0
    """In and out together."""
    cost: float | None = None
    task: str = ""
    trial: str = ""
    score: float | None = None
    verdict: str = ""
    outcome: str = ""
    """What came of it, in one line."""
    files: tuple[str, ...] = ()
    """The paths of those that it changed."""
    commits: int = 0
    hashes: tuple[str, ...] = ()
    """Of its commits, as far as the log shows them."""
    failures: int = 0
    facts: dict[str, str] = {}
    """The author's own."""
