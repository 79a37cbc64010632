"""A transcript as a page shows it. Templates receive these values as `node` (docs/themes.md).

Each class names the template that draws it. Every `id` is unique in the transcript and safe as an anchor. Labels are
properties, so a preview spends nothing on those of the turns that it has already drawn.
"""

from __future__ import annotations

from datetime import datetime
from typing import Any, ClassVar, Literal

import msgspec

from ssg.group import calls, words
from ssg.group.calls import CallStatus
from ssg.group.figures import time_taken
from ssg.group.folding import Folded, start_and_rest
from ssg.group.wording import count, file_name, relative_path, shorten
from ssg.model import Artifact, File, NoticeKind, Source, ToolCall

TurnStatus = Literal["completed", "running", "error", "interrupted"]


class Node(msgspec.Struct, frozen=True, kw_only=True):
    """Base of all that a template draws."""

    template: ClassVar[str]
    id: str


class ShownCall(Node, frozen=True, kw_only=True):
    """One tool call."""

    template = "call"
    tool: ToolCall
    status: CallStatus
    cwd: str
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

    @property
    def inner_failures(self) -> int:
        return sum(turn.failures for turn in self.subagent if isinstance(turn, AgentTurn))

    @property
    def path(self) -> str:
        """Of a read: its path, relative to the project."""
        return relative_path(self.tool.target, self.cwd) if self.tool.kind == "read" else ""

    @property
    def line(self) -> calls.Line:
        return calls.line(self.tool, self.status, self.cwd)

    @property
    def stat(self) -> tuple[int, int]:
        """The lines added and removed, if the call went through."""
        changes = self.tool.changes if self.status == "completed" else ()
        return sum(change.added for change in changes), sum(change.removed for change in changes)

    @property
    def intent(self) -> str:
        """The agent's description of the call, unless the line has it."""
        intent = self.tool.intent
        return "" if not intent or self.tool.kind == "subagent" or intent in " ".join(self.line[:2]) else intent

    @property
    def whole_target(self) -> str:
        return calls.whole_target(self.tool, self.cwd)

    @property
    def arguments(self) -> list[tuple[str, Any]]:
        """That a call ran in the project's folder goes without saying."""
        return [(name, value) for name, value in self.tool.args.items() if value != (self.cwd or ".")]

    @property
    def result(self) -> str:
        return calls.result(self.tool, self.cwd)

    @property
    def read_range(self) -> str:
        return calls.read_range(self.tool)

    @property
    def changes(self) -> list[calls.ShownChange]:
        return calls.changes(self.id, self.tool, self.status, self.cwd)

    @property
    def task(self) -> Folded:
        """Of a subagent."""
        return start_and_rest(self.tool.target)


class ReadGroup(Node, frozen=True, kw_only=True):
    """Two or more reads in a row."""

    template = "read-group"
    reads: tuple[ShownCall, ...]
    label: str
    status: CallStatus
    failures: int
    step: bool = False
    open: bool = False

    @property
    def names(self) -> str:
        """Those of the files, unless the label has the only one."""
        paths = dict.fromkeys(read.path for read in self.reads if read.path)
        return shorten(", ".join(map(file_name, paths)), 160) if len(paths) > 1 else ""


class Run(Node, frozen=True, kw_only=True):
    """A step of adjacent tool calls, with two or more entries."""

    template = "run"
    entries: tuple[ShownCall | ReadGroup, ...]
    digest: str
    failures: int
    open: bool = False

    @property
    def label(self) -> str:
        return self.digest[:1].upper() + self.digest[1:]


class Thought(Node, frozen=True, kw_only=True):
    """A step of adjacent thinking."""

    template = "thought"
    texts: tuple[str, ...]
    preview: str
    folded: bool
    seconds: float | None = None

    @property
    def duration(self) -> str:
        return time_taken(self.seconds)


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

    @property
    def label(self) -> str:
        title = self.artifact.title if self.artifact and self.kind == "source" else ""
        return title or words.CARDS.get(self.kind, "")

    @property
    def hint(self) -> str:
        """A plan's title, or the language of a source."""
        return "" if not self.artifact else self.artifact.title if self.kind == "plan" else self.artifact.language

    @property
    def plan(self) -> Folded:
        text = self.artifact.text if self.artifact else ""
        return start_and_rest(text, 8) if self.overtaken else Folded(text)


class ShownNotice(Node, frozen=True, kw_only=True):
    """A notice, on the rail or within an agent turn."""

    template = "notice"
    kind: NoticeKind
    title: str
    text: str
    time: datetime | None

    @property
    def typed(self) -> str:
        """The command, if the user typed one."""
        return self.title if self.kind in ("command", "shell") else ""

    @property
    def label(self) -> str:
        return self.title if self.title and not self.typed else words.NOTICES[self.kind]

    @property
    def printed(self) -> bool:
        """The text is terminal output, rather than Markdown."""
        return self.kind in ("command", "shell", "error")

    @property
    def folded(self) -> bool:
        """A line or so of plain output needs no fold."""
        text = self.text.strip()
        return bool(text) and not (self.printed and "\n" not in text and len(text) <= 200)

    @property
    def preview(self) -> str:
        """What its line shows of the text."""
        return self.text.strip() if not self.folded else shorten(self.text, 200) if self.kind == "error" else ""


class Asked(Node, frozen=True, kw_only=True):
    """A question that the user answered."""

    template = "question"
    tool: ToolCall
    status: CallStatus


class UserTurn(Node, frozen=True, kw_only=True):
    """A prompt."""

    template = "user-turn"
    number: int
    """That of its turn in the whole log, which the settings take."""
    numbered: bool
    """False if it has no number of its own, and belongs to the turn before it."""
    time: datetime | None
    when: str = ""
    texts: tuple[str, ...]
    files: tuple[File, ...]
    preview: str
    pending: bool

    @property
    def state(self) -> str:
        return words.QUEUED if self.pending else ""

    @property
    def passages(self) -> list[Folded]:
        return [start_and_rest(text) for text in self.texts]


Step = Thought | Run | ReadGroup | ShownCall
TurnItem = Step | Narration | Answer | AnswerLink | Card | ShownNotice


class AgentTurn(Node, frozen=True, kw_only=True):
    """All that the agent did between two other things on the rail, or the part of that which is on one page."""

    template = "agent-turn"
    time: datetime | None
    when: str
    """The time in words, with the day if that is not the header's."""
    status: TurnStatus
    folded: tuple[TurnItem, ...]
    """What the container holds. Empty when the turn has no container."""
    shown: tuple[TurnItem, ...]
    """What shows at rest, after any container."""
    calls: tuple[ShownCall, ...]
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

    @property
    def state(self) -> str:
        """How it stands, in words; nothing if it simply ended."""
        state = words.WORKING if self.activity else words.TURN_STATES.get(self.status)
        return ", ".join(filter(None, (state, self.continued and words.CONTINUED)))

    @property
    def progress(self) -> str:
        """`3 steps`, or what a live turn is at."""
        return self.activity or count(self.steps, "step").replace(",", "")

    @property
    def duration(self) -> str:
        return "" if self.activity else time_taken(self.seconds)


RailItem = UserTurn | AgentTurn | ShownNotice | Asked
