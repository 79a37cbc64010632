"""The keyword arguments of the Python API, for type checkers. docs/settings.md describes each."""

import datetime as dt
from collections.abc import Sequence
from os import PathLike
from typing import Any, Literal, TypedDict

from ssg.model import Omission
from ssg.settings import Layout, RedactClass, Thoughts

StrPath = str | PathLike[str]


class Redact(TypedDict, total=False):
    """The `[redact]` table."""

    strings: Sequence[str]
    from_file: Sequence[str]
    patterns: Sequence[str]
    allow: Sequence[str]
    off: Sequence[RedactClass]


class Note(TypedDict):
    """One of `[[notes]]`."""

    at: str
    text: str


class _Common(TypedDict, total=False):
    title: str | None
    description: str | None
    author: str | None
    project: str | None
    system_prompt: bool
    theme: StrPath
    theme_options: dict[str, Any]
    layout: Layout
    thoughts: Thoughts
    long_thought_lines: int
    output_lines: int
    timezone: str
    language: str
    omit: Sequence[Omission]
    omit_turns: str | int | Sequence[int | str]
    redact: Redact


class PageArguments(_Common, total=False):
    """What `render` takes."""

    tags: Sequence[str]
    date: dt.date | str | None
    unlisted: bool
    facts: dict[str, Any]
    notes: Sequence[Note]
    turns: str | int | Sequence[int | str]
    cut: Sequence[str]


class SiteArguments(_Common, total=False):
    """What `build` takes."""

    base_url: str
    search: bool
    index_size: int
    index_layout: Literal["list", "table"]
    columns: Sequence[str]
    page_kb: int
