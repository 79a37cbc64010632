"""The filters that templates use (docs/themes.md). Those that take `context` follow the page's settings."""

from collections.abc import Callable
from datetime import datetime
from typing import Any
from urllib.parse import urlsplit

from jinja2 import pass_context
from jinja2.runtime import Context
from markupsafe import Markup

from ssg.group import figures, short_text
from ssg.group.calls import as_text
from ssg.group.node import Place
from ssg.model import FileChange
from ssg.model.paths import file_name, relative_path
from ssg.rendering import listings, text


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


def whole_diff(change: FileChange) -> listings.Listing:
    return listings.diff(change, 0)


@pass_context
def net_diff_link(context: Context, anchor: str) -> str:
    """The link to an anchor among the net diffs; nothing if the theme has not drawn that anchor."""
    return context["pager"].to(Place(1, anchor)) if context["net_diff_anchors"].can_link_to(anchor) else ""


@pass_context
def path(context: Context, full: str) -> str:
    return relative_path(full, context["cwd"])


@pass_context
def local(context: Context, moment: datetime) -> datetime:
    return figures.in_zone(moment, context["display"].timezone)


def iso(moment: datetime) -> str:
    """For a `datetime` attribute."""
    return moment.isoformat(timespec="seconds").replace("+00:00", "Z")


def host(url: str) -> str:
    """`example.org`, of a URL that may be linked."""
    try:
        return (urlsplit(text.safe_url(url)).hostname or "").removeprefix("www.")
    except ValueError:
        return ""


FILTERS: dict[str, Callable[..., Any]] = {
    "markdown": markdown,
    "code": code,
    "output": output,
    "diff": diff,
    "whole_diff": whole_diff,
    "net_diff_link": net_diff_link,
    "path": path,
    "file_name": file_name,
    "shorten": short_text.shorten,
    "count_of": short_text.count,
    "local": local,
    "day": figures.day,
    "clock": figures.clock,
    "iso": iso,
    "duration": figures.duration,
    "compact": figures.compact,
    "safe_url": text.safe_url,
    "host": host,
    "as_text": as_text,
}
