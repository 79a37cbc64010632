"""A transcript as a page shows it. Templates receive these values as `node` (docs/themes.md)."""

from datetime import datetime
from typing import Literal

from ssg.group import words
from ssg.group.calls import CallStatus, ShownCall
from ssg.group.figures import time_taken
from ssg.group.folding import Folded, fold
from ssg.group.node import CutMark, Node, PromptLink, ShownNote
from ssg.group.short_text import count, shorten
from ssg.model import Artifact, File, NoticeKind, Source, ToolCall
from ssg.model.paths import file_name

TurnStatus = Literal["completed", "running", "error", "interrupted"]


class ReadGroup(Node, frozen=True, kw_only=True):
    """Two or more reads in a row."""

    template = "read-group"
    reads: tuple[ShownCall, ...]
    entries: tuple[ShownCall | CutMark | ShownNote, ...]
    """The reads, with the cuts and notes among them."""
    label: str
    status: CallStatus
    failures: int
    step: bool = False
    open: bool = False
    alone: bool = False
    """It is its container's only step, so it may open with the container."""

    @property
    def names(self) -> str:
        """Those of the files, unless the label has the only one."""
        paths = dict.fromkeys(read.path for read in self.reads if read.path)
        return shorten(", ".join(map(file_name, paths)), 160) if len(paths) > 1 else ""


class Run(Node, frozen=True, kw_only=True):
    """A step of adjacent tool calls, with two or more entries."""

    template = "run"
    entries: tuple[ShownCall | ReadGroup | CutMark | ShownNote, ...]
    digest: str
    failures: int
    inner_failures: int = 0
    """How many calls of its subagents failed."""
    open: bool = False
    folded: bool = True
    """False if it is its container's only step, where a fold would repeat the container's line."""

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
    alone: bool = False
    """It is all that its container holds, so it may open with the container."""

    @property
    def duration(self) -> str:
        return time_taken(self.seconds)


class Narration(Node, frozen=True, kw_only=True):
    """Agent text that stays among the steps."""

    template = "narration"
    text: str


class Answer(Node, frozen=True, kw_only=True):
    """Agent text that shows without a click."""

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
        if not self.artifact:
            return ""
        return self.artifact.title if self.kind == "plan" else self.artifact.language

    @property
    def plan(self) -> Folded:
        text = self.artifact.text if self.artifact else ""
        return fold(text, 5) if self.overtaken else Folded(text)


class ShownNotice(Node, frozen=True, kw_only=True):
    """A notice, on the rail or within an agent turn."""

    template = "notice"
    kind: NoticeKind
    title: str
    text: str
    time: datetime | None
    cut: bool = False

    @property
    def typed(self) -> str:
        """The command, if the user typed one."""
        return self.title if self.kind in ("command", "shell") else ""

    @property
    def label(self) -> str:
        usual = words.CUT if self.cut else words.NOTICES[self.kind]
        return self.title if self.title and not self.typed else usual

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
        if not self.folded:
            return self.text.strip()
        return shorten(self.text, 200) if self.kind == "error" else ""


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
    text_ids: tuple[str, ...]
    """The anchor of each text."""
    files: tuple[File, ...]
    """Each one's `id` is its anchor."""
    preview: str
    pending: bool
    cut: CutMark | None = None

    @property
    def state(self) -> str:
        return words.QUEUED if self.pending else ""

    @property
    def in_parts(self) -> bool:
        """It has more than one, so each has a link of its own."""
        parts = len(self.texts) + len(self.files)
        return parts > 0 if self.cut else parts > 1

    @property
    def passages(self) -> list[Folded]:
        return [fold(text, keep_end=True) for text in self.texts]


Step = Thought | Run | ReadGroup | ShownCall
TurnItem = Step | Narration | Answer | AnswerLink | Card | ShownNotice | CutMark | ShownNote


class AgentTurn(Node, frozen=True, kw_only=True):
    """All that the agent did between two other things on the rail, or the part of that which is on one page."""

    template = "agent-turn"
    number: int
    """That of the turn that it belongs to; 0 before the first prompt."""
    time: datetime | None
    when: str
    """The time in words, with the day if that is not the header's."""
    status: TurnStatus
    folded: tuple[TurnItem, ...]
    """What the container holds. Empty when the turn has no container."""
    shown: tuple[TurnItem, ...]
    """What shows without a click, after any container."""
    calls: tuple[ShownCall, ...]
    steps: int
    digest: str
    failures: int
    inner_failures: int = 0
    """How many calls of its subagents failed."""
    seconds: float | None
    activity: str = ""
    """Of a live turn: `Thinking…` or `Calling NAME…`."""
    unordered: bool = False
    continued: bool = False
    """An earlier part of the turn is on the page before."""
    continues: bool = False
    prompt: PromptLink | None = None
    """What it answers, if it made calls and there are several prompts."""

    @property
    def state(self) -> str:
        """How it stands, in words; nothing if it simply ended."""
        state = words.WORKING if self.activity else words.TURN_STATES.get(self.status)
        return ", ".join(filter(None, (state, words.CONTINUED if self.continued else "")))

    @property
    def progress(self) -> str:
        """`3 steps`, or what a live turn is at."""
        return self.activity or count(self.steps, "step").replace(",", "")

    @property
    def duration(self) -> str:
        return "" if self.activity else time_taken(self.seconds)


RailItem = UserTurn | AgentTurn | ShownNotice | Asked | ShownNote
