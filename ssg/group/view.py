"""A transcript as a page shows it. Templates receive these values as `node` (docs/themes.md).

Each class names the template that draws it. Every `id` is unique in the transcript and safe as an anchor.
"""

from __future__ import annotations

from datetime import datetime
from typing import ClassVar, Literal

import msgspec

from ssg.model import Artifact, File, NoticeKind, Outcome, Source, ToolCall

CallStatus = Outcome | Literal["running"]
TurnStatus = Literal["completed", "running", "error", "interrupted"]


class Node(msgspec.Struct, frozen=True, kw_only=True):
    """Base of all that a template draws."""

    template: ClassVar[str]
    id: str


class Call(Node, frozen=True, kw_only=True):
    """One tool call."""

    template = "call"
    tool: ToolCall
    status: CallStatus
    path: str = ""
    """Of a read: its path, relative to the project."""
    subagent: tuple[RailItem, ...] = ()
    reported: bool = False
    """The subagent's conversation already ends with what the call returned."""
    step: bool = False
    """The call is a whole run, and so a step."""
    open: bool = False
    """It is the current run of a live turn."""

    @property
    def failures(self) -> int:
        return int(self.status == "error")


class ReadGroup(Node, frozen=True, kw_only=True):
    """Two or more reads in a row."""

    template = "read-group"
    reads: tuple[Call, ...]
    label: str
    status: CallStatus
    failures: int
    step: bool = False
    open: bool = False


class Run(Node, frozen=True, kw_only=True):
    """A step of adjacent tool calls, with two or more entries."""

    template = "run"
    entries: tuple[Call | ReadGroup, ...]
    digest: str
    failures: int
    open: bool = False


class Thought(Node, frozen=True, kw_only=True):
    """A step of adjacent thinking."""

    template = "thought"
    texts: tuple[str, ...]
    preview: str
    folded: bool
    seconds: float | None = None


class Narration(Node, frozen=True, kw_only=True):
    """Agent text that stays among the steps."""

    template = "narration"
    text: str


class Answer(Node, frozen=True, kw_only=True):
    """Agent text that shows at rest."""

    template = "answer"
    text: str


class AnswerLink(Node, frozen=True, kw_only=True):
    """Stands among the steps where an answer was. `id` is the answer's."""

    template = "answer-link"
    preview: str


class Card(Node, frozen=True, kw_only=True):
    """An answer that is not prose."""

    template = "card"
    kind: Literal["plan", "source", "file", "image", "sources"]
    artifact: Artifact | None = None
    file: File | None = None
    sources: tuple[Source, ...] = ()
    overtaken: bool = False
    """The agent went on to work after it, so it is no longer the last word."""


class Note(Node, frozen=True, kw_only=True):
    """A notice, on the rail or within an agent turn."""

    template = "notice"
    kind: NoticeKind
    title: str
    text: str
    time: datetime | None


class Asked(Node, frozen=True, kw_only=True):
    """A question that the user answered."""

    template = "question"
    tool: ToolCall
    status: CallStatus


class UserTurn(Node, frozen=True, kw_only=True):
    """A prompt."""

    template = "user-turn"
    number: int
    """Its place among the prompts, from 1."""
    time: datetime | None
    texts: tuple[str, ...]
    files: tuple[File, ...]
    preview: str
    pending: bool


Step = Thought | Run | ReadGroup | Call
TurnItem = Step | Narration | Answer | AnswerLink | Card | Note


class AgentTurn(Node, frozen=True, kw_only=True):
    """All that the agent did between two other things on the rail, or the part of that which is on one page."""

    template = "agent-turn"
    time: datetime | None
    status: TurnStatus
    folded: tuple[TurnItem, ...]
    """What the container holds. Empty when the turn has no container."""
    shown: tuple[TurnItem, ...]
    """What shows at rest, after any container."""
    calls: tuple[Call, ...]
    steps: int
    digest: str
    failures: int
    seconds: float | None
    activity: str = ""
    """Of a live turn: `Thinking…` or `Calling NAME…`."""
    unordered: bool = False
    continued: bool = False
    """An earlier part of the turn is on the page before."""
    continues: bool = False


RailItem = UserTurn | AgentTurn | Note | Asked
