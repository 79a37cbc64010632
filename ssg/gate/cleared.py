"""What the gate hands on."""

from datetime import datetime

import msgspec

from ssg.errors import Problem
from ssg.gate.exclusions import Exclusions
from ssg.model import Transcript
from ssg.redact import Finding
from ssg.settings import Settings


class Remark(msgspec.Struct, frozen=True):
    """A note of the author's, which is no part of the log."""

    at: str
    """The anchor that it stands at."""
    text: str
    """Markdown."""


class Page(msgspec.Struct, frozen=True, kw_only=True):
    """What is known of a page beyond its transcript. A title or date given here wins over the log's."""

    url: str = "page.html"
    """Relative to the site's root, with forward slashes, and not yet percent-encoded."""
    title: str = ""
    description: str = ""
    slug: str = ""
    """The name that the user gave it, if any."""
    tags: tuple[str, ...] = ()
    date: datetime | None = None
    draft: bool = False
    unlisted: bool = False
    live: bool = False
    """An agent may still be writing the log."""
    author: str = ""
    project: str = ""
    """It replaces the log's."""
    facts: dict[str, str] = {}
    """The author's own, by name."""
    notes: tuple[Remark, ...] = ()


class Cleared(msgspec.Struct, frozen=True, kw_only=True):
    """A transcript and all that is shown or said about it, as they may leave. Only the gate makes one."""

    transcript: Transcript
    page: Page
    settings: Settings
    """The settings that hold for this page."""
    turns: str = ""
    """The only ones that are wanted, also once the log has grown."""
    name: str = ""
    """The log's name."""
    warnings: tuple[Problem, ...] = ()
    findings: tuple[Finding, ...] = ()
    paths: tuple[str, ...] = ()
    """Of other files that were read."""

    @property
    def lacks(self) -> Exclusions:
        cut = self.transcript.omitted.anchors if self.transcript.omitted else ()
        return Exclusions.of(self.settings) | Exclusions(cut=cut)

    def at(self, url: str) -> "Cleared":
        """The same page under another URL."""
        return msgspec.structs.replace(self, page=msgspec.structs.replace(self.page, url=url))

    def unlisted(self) -> "Cleared":
        """The same page, marked for search engines to pass over."""
        return msgspec.structs.replace(self, page=msgspec.structs.replace(self.page, unlisted=True))
