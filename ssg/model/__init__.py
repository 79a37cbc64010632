"""What was said and done, the same for every log format.

All values are immutable, and every string is untrusted text. Field names and tags are those of the stored format
(docs/stored-format.md), so a field may be added, with a default, but never renamed or removed.
"""

from __future__ import annotations

from datetime import datetime
from typing import Any, Literal

import msgspec

ToolKind = Literal["read", "search", "edit", "run", "web", "plan", "question", "subagent", "other"]
Outcome = Literal["completed", "error", "interrupted", "declined"]
NoticeKind = Literal["command", "shell", "compaction", "session", "info", "omitted", "task", "error", "interrupted"]
Verdict = Literal["passed", "failed"]
Omission = Literal["thinking", "tool-output", "file-contents", "tools", "images", "times"]


class Value(msgspec.Struct, frozen=True, kw_only=True, omit_defaults=True, repr_omit_defaults=True):
    """Base of the model's classes. Copy one with changes through `msgspec.structs.replace`."""


# Parts of a message. Each `id` becomes an anchor, so it stays the same as the log grows.


class Text(Value, frozen=True, kw_only=True, tag="text"):
    """A prompt, or one passage of the agent's prose, in Markdown."""

    text: str
    id: str = ""
    final: bool = False
    """The log marks this passage as an answer."""


class Reasoning(Value, frozen=True, kw_only=True, tag="reasoning"):
    """Readable thinking, in Markdown."""

    text: str
    id: str = ""
    seconds: float | None = None


class File(Value, frozen=True, kw_only=True, tag="file"):
    """An image or file that was attached, generated or returned by a tool. The log may hold only its name."""

    id: str = ""
    name: str = ""
    media_type: str = ""
    data: bytes = b""
    """The bytes of a PNG, JPEG, GIF or WebP image. No other binary content is kept."""
    text: str = ""
    """The content of a text file, SVG included."""
    url: str = ""
    """Where a remote file is. It is linked, never fetched."""


class Source(Value, frozen=True, kw_only=True, tag="source"):
    """A page that was cited or found."""

    url: str
    id: str = ""
    title: str = ""


class Artifact(Value, frozen=True, kw_only=True, tag="artifact"):
    """A piece of work that is itself an answer: a proposed plan (Markdown), or a document shown as source."""

    text: str
    id: str = ""
    kind: Literal["plan", "source"] = "source"
    title: str = ""
    language: str = ""


class Hunk(Value, frozen=True, kw_only=True):
    """One stretch of a diff."""

    text: str
    """Lines joined by newlines, each starting with a space, `+` or `-`."""
    old_start: int | None = None
    new_start: int | None = None


class FileChange(Value, frozen=True, kw_only=True):
    """What one call did, or set out to do, to one file."""

    path: str
    action: Literal["add", "update", "delete"] = "update"
    moved_to: str = ""
    hunks: tuple[Hunk, ...] = ()
    added: int = 0
    """Lines added. Kept apart from the hunks so that it outlives them when file contents are left out."""
    removed: int = 0
    drifted: bool = False
    """The log shows that something else had changed the file since the agent's previous edit of it."""


class Todo(Value, frozen=True, kw_only=True):
    """One item of a to-do list."""

    text: str
    status: Literal["pending", "active", "done", "cancelled"] = "pending"


class Question(Value, frozen=True, kw_only=True):
    """A question that the agent put to the user."""

    text: str
    options: tuple[str, ...] = ()
    answer: str = ""


class ToolCall(Value, frozen=True, kw_only=True, tag="tool-call"):
    """A call together with its result."""

    tool_name: str
    """The tool's name as the log spells it."""
    id: str = ""
    kind: ToolKind = "other"
    status: Outcome | None = None
    """None when the log holds no result."""
    unconfirmed: bool = False
    """It is `completed` only because the log leaves results out, which shows nothing about how it went."""
    target: str = ""
    """What the call acts on: the path read, the command run, the pattern, the URL or query, a subagent's task."""
    intent: str = ""
    """The agent's own one-line description of the call or, for a built-in tool, a label such as `Used memory`."""
    language: str = ""
    """Of a run: the language of `target` where it is not a shell's, such as `python`."""
    args: dict[str, Any] = {}
    """The arguments that no other field holds."""
    output: str = ""
    """Text returned, with wrappers and line numbers taken off: file text, a report, or the message of a failure."""
    exit_code: int | None = None
    first_line: int | None = None
    """Of a read: the number, from 1, of the first line of `output`, where that is known."""
    last_line: int | None = None
    total_lines: int | None = None
    """Of a read: the length of the whole file."""
    truncated: bool = False
    """The agent's harness cut the output short."""
    changes: tuple[FileChange, ...] = ()
    todos: tuple[Todo, ...] = ()
    """The whole list as it stood after this call."""
    questions: tuple[Question, ...] = ()
    sources: tuple[Source, ...] = ()
    files: tuple[File, ...] = ()
    subagent: Transcript | None = None
    """The child's conversation, without the opening prompt, which is `target`."""
    started: datetime | None = None
    ended: datetime | None = None


class Cut(Value, frozen=True, kw_only=True, tag="cut"):
    """Stands where the author cut something, and keeps its anchor."""

    id: str = ""
    what: Literal["call", "read", "thought", "passage", "image", "file", "prompt", "turn"] = "passage"
    """A `read` is a call that read a file. A `prompt` or a `turn` is all of a user's or an agent's turn."""


UserPart = Text | File | Cut
AgentPart = Text | Reasoning | ToolCall | File | Source | Artifact | Cut


# Messages. All times carry a time zone.


class UserMessage(Value, frozen=True, kw_only=True, tag_field="role", tag="user"):
    """Something that the person typed or attached."""

    content: tuple[UserPart, ...] = ()
    id: str = ""
    time: datetime | None = None
    pending: bool = False
    """Queued, and never delivered to the agent."""
    numbered: bool = True
    """False if it has no turn number of its own, and belongs to the turn before it. See `ssg.model.places.numbered`."""


class AgentMessage(Value, frozen=True, kw_only=True, tag_field="role", tag="assistant"):
    """Part or all of what the agent did in a turn."""

    content: tuple[AgentPart, ...] = ()
    id: str = ""
    time: datetime | None = None
    unordered: bool = False
    """The log does not say in which order the thinking and the calls came."""


class Notice(Value, frozen=True, kw_only=True, tag_field="role", tag="notice"):
    """Something that happened, which neither side said.

    `task` (background work ended), `error` (the model's API failed) and `interrupted` (the user stopped the agent)
    belong to the agent's turn. The other kinds end it: `command` (a slash command), `shell` (a shell escape),
    `compaction`, `session` (a new one starts), `omitted` (turns were left out here) and `info`.
    """

    kind: NoticeKind = "info"
    id: str = ""
    time: datetime | None = None
    title: str = ""
    """One line, such as `/model opus` or the shell command. Empty gives the kind's usual wording."""
    text: str = ""
    """The detail: terminal output for `command`, `shell` and `error`; otherwise Markdown."""
    numbered: bool = False
    """It takes a turn number, as a prompt does."""
    cut: bool = False
    """The author cut it, so it has no title and no text."""


Message = UserMessage | AgentMessage | Notice


class Usage(Value, frozen=True, kw_only=True):
    """Tokens, counted once per reply. A subagent's are in its own transcript."""

    input_tokens: int = 0
    """Everything sent to the model, cached or not."""
    cached_tokens: int = 0
    """The part of `input_tokens` that was read from a cache."""
    output_tokens: int = 0
    partial: bool = False
    """The log counts only some of the replies, so more was used."""


class Omitted(Value, frozen=True, kw_only=True):
    """What was left out on request, and the totals of the log as it was before."""

    kinds: tuple[Omission, ...] = ()
    turns: int = 0
    prompts: int = 0
    tool_calls: int = 0
    cuts: int = 0
    """How many things were cut by their anchors."""
    anchors: tuple[str, ...] = ()
    """Those anchors, so that the settings which name them still hold for a stored copy."""
    excerpt: str = ""
    """The turns that were kept, such as `3-5`, if this is an excerpt."""


class Transcript(Value, frozen=True, kw_only=True):
    """One conversation."""

    messages: tuple[Message, ...] = ()
    id: str = ""
    """The log's own name for the conversation, if it has one."""
    title: str = ""
    """The log's own title. Without one, pages use the first prompt."""
    agent: str = ""
    """The product that wrote the log, such as `Claude Code`; for a subagent, its type or name."""
    models: tuple[str, ...] = ()
    cwd: str = ""
    """The project's folder. Paths are shown relative to it."""
    started: datetime | None = None
    usage: Usage | None = None
    finished: bool | None = None
    """Whether the last turn ended; None where the log does not say."""
    rewound: int = 0
    """How many prompts were taken back, and so are not among the messages."""
    omitted: Omitted | None = None
    project: str = ""
    """The project's name, where the log has one apart from `cwd`."""
    branch: str = ""
    """The Git branch that the work was last on."""
    pull_requests: tuple[str, ...] = ()
    """The URLs that the log's own records name. They describe the whole session, so go when part of it is left out."""
    cost: float | None = None
    """In US dollars, as the log records it. Never an estimate."""
    task: str = ""
    """Of a benchmark's run: what was attempted. Runs of one task have the same."""
    trial: str = ""
    score: float | None = None
    grade: str = ""
    """A result that is no number, such as `B`."""
    verdict: Verdict | None = None
    """The benchmark's own result; None where it has none."""
    system_prompt: str = ""
    """Read only on request."""
