"""The filters that templates use (docs/themes.md). Those that take `context` follow the page's settings."""

import json
import re
from collections.abc import Callable
from datetime import UTC, datetime
from typing import Any
from urllib.parse import urlsplit

from jinja2 import pass_context
from jinja2.runtime import Context
from markupsafe import Markup

from ssg.group import wording
from ssg.model import FileChange
from ssg.rendering import listings, text
from ssg.rendering.prompts import start_and_rest

_MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")


@pass_context
def markdown(context: Context, source: str, breaks: bool = False, level: int | None = None) -> Markup:
    """One message, its headings below that of its turn."""
    return text.markdown(source, breaks=breaks, heading_base=min(level or context["level"], 6))


@pass_context
def code(context: Context, source: str, cut: bool = True, **about: Any) -> listings.Listing:
    return listings.code(source, context["display"].output_lines if cut else 0, **about)


@pass_context
def output(context: Context, printed: str) -> listings.Listing:
    return listings.output(printed, context["display"].output_lines)


@pass_context
def diff(context: Context, change: FileChange) -> listings.Listing:
    return listings.diff(change, context["display"].output_lines)


@pass_context
def path(context: Context, full: str) -> str:
    return wording.relative_path(full, context["cwd"])


@pass_context
def paths(context: Context, words: str) -> str:
    """Text with the project's folder taken off the paths in it, and off a leading `cd`."""
    folder = context["cwd"].rstrip("/\\")
    if not folder or folder not in words:
        return words
    cwd = re.escape(folder)
    return re.sub(rf"""\Acd ["']?{cwd}/?["']? *&& *|(?<![^\s"'=(]){cwd}[/\\](?=[\w.])""", "", words)


@pass_context
def local(context: Context, moment: datetime) -> datetime:
    """In the page's time zone. A date from a settings file that names no zone stays as it was written."""
    name = context["display"].timezone
    if moment.tzinfo is None or not 1 < moment.year < 9999:
        return moment
    if name == "UTC":
        return moment.astimezone(UTC)
    from zoneinfo import ZoneInfo

    return moment.astimezone(ZoneInfo(name))


def day(moment: datetime) -> str:
    """`3 Feb 2026`, whatever the locale."""
    return f"{moment.day} {_MONTHS[moment.month - 1]} {moment.year}"


def clock(moment: datetime) -> str:
    """`14:05 UTC`."""
    zone = moment.tzname() or ""
    return f"{moment:%H:%M} {'UTC' + zone if zone.startswith(('+', '-')) else zone}".rstrip()


def iso(moment: datetime) -> str:
    """For a `datetime` attribute."""
    return moment.isoformat(timespec="seconds").replace("+00:00", "Z")


def duration(seconds: float) -> str:
    """`42s`, `3m 5s`, `2h 10m`, `3d 4h`."""
    left = max(round(seconds), 1) if 0 <= seconds < 1e12 else 0
    amounts = {"d": left // 86400, "h": left // 3600 % 24, "m": left // 60 % 60, "s": left % 60}
    units = list(amounts)
    first = next((place for place, unit in enumerate(units) if amounts[unit]), 0)
    return " ".join(f"{amounts[unit]}{unit}" for unit in units[first : first + 2] if amounts[unit])


def compact(number: int) -> str:
    """`950`, `12.3k`, `4.5M`."""
    for size, unit in ((10**9, "B"), (10**6, "M"), (10**3, "k")):
        if size * 0.9995 <= number < 10**15:
            return f"{number / size:.{0 if number >= size * 100 else 1}f}".removesuffix(".0") + unit
    return str(number)


def tool_title(name: str) -> str:
    """`Create issue (github)` for `mcp__github__create_issue`; `Tool search` for `ToolSearch`."""
    server, _, tool = name.removeprefix("mcp__").rpartition("__")
    words = re.sub(r"(?<=[a-z])[A-Z](?=[a-z])", lambda match: " " + match[0].lower(), tool[:200])
    words = " ".join(re.split(r"[\s_.-]+", words)).strip() or name or "Tool"
    return words[:1].upper() + words[1:] + (f" ({server})" if server else "")


def host(url: str) -> str:
    """`example.org`, of a URL that may be linked."""
    try:
        return (urlsplit(text.safe_url(url)).hostname or "").removeprefix("www.")
    except ValueError:
        return ""


def as_text(value: object) -> str:
    """An argument's value: a string as it is, anything else as JSON."""
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, default=str)


FILTERS: dict[str, Callable[..., Any]] = {
    "markdown": markdown,
    "start_and_rest": start_and_rest,
    "code": code,
    "output": output,
    "diff": diff,
    "path": path,
    "paths": paths,
    "file_name": wording.file_name,
    "shorten": lambda words, limit: wording.shorten(text.plain(words[: limit * 16]), limit),
    "count_of": wording.count,
    "local": local,
    "day": day,
    "clock": clock,
    "iso": iso,
    "duration": duration,
    "compact": compact,
    "tool_title": tool_title,
    "safe_url": text.safe_url,
    "host": host,
    "as_text": as_text,
}
