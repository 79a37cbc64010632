"""The keys of `ssg.toml` and of a page's settings file, with their types and defaults."""

import datetime as dt
import re
from typing import Annotated, Any, Literal

import msgspec

from ssg.model import Omission

SITE_FILE = "ssg.toml"
MANIFEST = ".ssg-manifest"
"""In a built site, it lists what ssg wrote."""

Layout = Literal["answers", "timeline"]
Thoughts = Literal["folded", "long", "full"]
RedactClass = Literal["secret", "personal", "email", "home"]
DestinationKind = Literal["gist", "pr", "pages", "s3", "command"]
Count = Annotated[int, msgspec.Meta(ge=0)]


class Table(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """Base of the TOML tables."""


class RedactSettings(Table, frozen=True, kw_only=True):
    """The `[redact]` table."""

    strings: tuple[str, ...] = ()
    from_file: tuple[str, ...] = ()
    """Files of more `strings`, one a line. Once settings are loaded, their lines are among `strings`."""
    patterns: tuple[str, ...] = ()
    allow: tuple[str, ...] = ()
    off: tuple[RedactClass, ...] = ()


class ShareSettings(Table, frozen=True, kw_only=True):
    """The `[share]` table, of a site or of the user. What is empty is not set."""

    to: DestinationKind | None = None
    remote: str = ""
    branch: str = ""
    base_url: str = ""
    previewer: bool | None = None
    bucket: str = ""
    expires: str = ""
    allow: tuple[DestinationKind, ...] | None = None


class OwnShareSettings(ShareSettings, frozen=True, kw_only=True):
    """The user's `[share]` table. Only it can name programs to run, since a site's file may be anyone's."""

    put: tuple[str, ...] = ()
    delete: tuple[str, ...] = ()


class NoteSettings(Table, frozen=True, kw_only=True):
    """One of `[[notes]]`."""

    at: str = ""
    text: str = ""


class UserSettings(Table, frozen=True, kw_only=True):
    """The user's own file, which holds for all sites."""

    redact: RedactSettings = RedactSettings()
    share: OwnShareSettings = OwnShareSettings()


class Settings(Table, frozen=True, kw_only=True):
    """`ssg.toml`, with any flags laid over it. docs/settings.md describes each key."""

    title: str = "Transcripts"
    description: str = ""
    content: str = "content"
    output: str = "site_out"
    base_url: str = ""
    search: bool = False
    index_size: Annotated[int, msgspec.Meta(ge=1)] = 100
    index_layout: Literal["list", "table"] = "list"
    columns: tuple[str, ...] = ()
    author: str = ""
    project: str = ""
    system_prompt: bool = False
    theme: str = "default"
    theme_options: dict[str, Any] = {}
    layout: Layout = "answers"
    thoughts: Thoughts | None = None
    long_thought_lines: Count = 30
    output_lines: Count = 400
    page_kb: Count = 1500
    timezone: str = "UTC"
    language: str = ""
    omit: tuple[Omission, ...] = ()
    omit_turns: str = ""
    redact: RedactSettings = RedactSettings()
    share: ShareSettings = ShareSettings()


class PageSettings(Table, frozen=True, kw_only=True):
    """`name.toml` beside a log. Where a display setting is None, the site's holds."""

    title: str = ""
    description: str = ""
    slug: str = ""
    tags: tuple[str, ...] = ()
    date: dt.datetime | None = None
    draft: bool = False
    unlisted: bool = False
    format: str = ""
    conversations: tuple[str, ...] = ()
    author: str = ""
    project: str = ""
    facts: dict[str, Any] = {}
    notes: tuple[NoteSettings, ...] = ()
    system_prompt: bool | None = None
    layout: Layout | None = None
    thoughts: Thoughts | None = None
    long_thought_lines: Count | None = None
    output_lines: Count | None = None
    page_kb: Count | None = None
    timezone: str | None = None
    language: str | None = None
    omit: tuple[Omission, ...] = ()
    omit_turns: str = ""
    turns: str = ""
    cut: tuple[str, ...] = ()
    redact: RedactSettings = RedactSettings()


def lifetime(text: str) -> dt.timedelta:
    """Parse `7d`, `12 hours` or `30m`. S3 signs no link for longer than a week."""
    units = {"d": "days", "h": "hours", "m": "minutes"}
    found = re.fullmatch(r"([0-9]{1,5}) *(d|days?|h|hours?|m|min|minutes?)", text.strip().lower())
    span = dt.timedelta(**{units[found[2][0]]: int(found[1])}) if found else None
    if not span or span > dt.timedelta(days=7):
        raise ValueError(f'\'{text}\' is not a time of up to 7 days. Write it as "7d", "12h" or "30m".')
    return span


def is_within(turn: int, ranges: list[tuple[int, int | None]]) -> bool:
    """Whether any of these `turn_ranges` has this turn."""
    return any(first <= turn <= (last or turn) for first, last in ranges)


def turn_ranges(text: str) -> list[tuple[int, int | None]]:
    """Parse `2,5-7,10-` to inclusive ranges, an open end being None."""
    ranges: list[tuple[int, int | None]] = []
    for item in filter(None, re.split(r"[,\s]+", re.sub(r"\s*(?:-|–|\.\.)\s*", "-", text))):
        match = re.fullmatch(r"([0-9]{1,9})(-([0-9]{1,9})?)?", item)
        first = int(match[1]) if match else 0
        last = first if not match or not match[2] else int(match[3]) if match[3] else None
        if first < 1 or (last is not None and last < first):
            raise ValueError(f"'{item}' is not a turn or a range of turns. Count prompts from 1, as in \"2,5-7,10-\".")
        ranges.append((first, last))
    return ranges
