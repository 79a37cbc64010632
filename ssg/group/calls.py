"""One tool call as a page shows it: its summary line, and what its body adds."""

import json
import re
from typing import Any, Literal, NamedTuple

from ssg.group import words
from ssg.group.folding import Folded, fold
from ssg.group.node import Node
from ssg.group.short_text import shorten, visible
from ssg.model import FileChange, Outcome, ToolCall
from ssg.model.paths import relative_path, relative_paths

CallStatus = Outcome | Literal["running"]
_PAST, _PRESENT, _PLAIN = range(3)
"""The place of each form in the verbs of `words`: `Ran`, `Running`, `Run`."""
_WIDTH = 200
_ROOM = {"read": 30, "edit": 30, "search": 40}
"""A line has room for about this much of a target, even on a phone. Other kinds have `_ROOM_FOR_WORDS`."""
_ROOM_FOR_WORDS = 60
_LINES_IN_VIEW = 12
_ERROR_LINES = 4
_ERROR_LINE = re.compile(
    r"\b(?:FAIL(?:ED)?\b|\w*Error: |error(?:\[\w+\]| [A-Z]+\d+)?: |fatal: |panic(?:ked|:))|^E  |\(fail\)"
)
_LEADING_CD = re.compile(
    r"""\s*+(?:cd +(?:/d +)?(?:"[^"\n]*+"|'[^'\n]*+'|\\.|[^\s;&|"'\\])++ *+(?:&&|;|\n)[\s\\]*+)++(?=\S)"""
)


class Line(NamedTuple):
    """What was done, and to what."""

    label: str
    target: str
    prose: bool = False
    """The target is words, rather than a path or code."""


class ShownChange(NamedTuple):
    """One file of a call. Its `caption` is empty if the call's line has said it all."""

    id: str
    change: FileChange
    caption: str
    state: str


class ShownCall(Node, frozen=True, kw_only=True):
    """One tool call."""

    template = "call"
    tool: ToolCall
    status: CallStatus
    cwd: str
    subagent: tuple[Node, ...] = ()
    """The turns and notices of the conversation that the call started."""
    inner_failures: int = 0
    """How many of the subagent's calls failed."""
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
    def path(self) -> str:
        """Of a read: its path, relative to the project."""
        return relative_path(self.tool.target, self.cwd) if self.tool.kind == "read" else ""

    @property
    def line(self) -> Line:
        return _line(self.tool, self.status, self.cwd)

    @property
    def stat(self) -> tuple[int, int]:
        """The lines added and removed, if the call completed."""
        changes = self.tool.changes if self.status == "completed" else ()
        return sum(change.added for change in changes), sum(change.removed for change in changes)

    @property
    def intent(self) -> str:
        """The agent's description of the call, unless the line has it."""
        intent = self.tool.intent
        return "" if not intent or self.tool.kind == "subagent" or intent in " ".join(self.line[:2]) else intent

    @property
    def whole_target(self) -> str:
        """The target for the body to repeat, if the line may have had no room for it."""
        tool, target = self.tool, self.tool.target
        if tool.kind == "read":
            target = self.path if tool.output or tool.files else ""
        elif tool.kind == "search":
            target = relative_paths(target, self.cwd)
        return target if len(target) > _ROOM.get(tool.kind, _ROOM_FOR_WORDS) or "\n" in target else ""

    @property
    def arguments(self) -> list[tuple[str, Any]]:
        """The arguments to show. One that only names the project's folder is left out."""
        return [(name, value) for name, value in self.tool.args.items() if value != (self.cwd or ".")]

    @property
    def result(self) -> str:
        """What the call printed or, of a read that failed, why. Nothing if that is a `report` or a `reason`."""
        tool = self.tool
        if tool.kind == "read" and self.failures:
            message = relative_paths(tool.output.strip(), self.cwd) or words.READ_FAILED
            return message if len(message) <= 4000 else message[:4000] + "…"
        if is_prose(tool) or tool.output.isspace():
            return ""
        return relative_paths(tool.output, self.cwd) if tool.kind in ("search", "edit") else tool.output

    @property
    def error(self) -> str:
        """Of a failed call whose body is long: the few lines that say why, to stand first."""
        tool = self.tool
        if not self.failures or tool.kind == "read":
            return ""
        lines = [line for line in tool.output.split("\n") if line.strip()]
        above = tool.target.count("\n") + sum(change.added + change.removed for change in tool.changes)
        above += (len(tool.target) + len(str(tool.args))) // 100
        found = next((at for at, line in enumerate(lines) if _ERROR_LINE.search(visible(line[:_WIDTH]))), None)
        start = max(len(lines) - _ERROR_LINES, 0) if found is None else found
        if above + start < _LINES_IN_VIEW:
            return ""
        return "\n".join(line[: 2 * _WIDTH] for line in lines[start : start + _ERROR_LINES])

    @property
    def reason(self) -> str:
        """Why the user declined the call."""
        return self.tool.output.strip() if self.status == "declined" else ""

    @property
    def report(self) -> str:
        """What a subagent handed back, in Markdown."""
        return self.tool.output.strip() if is_prose(self.tool) and not self.reason else ""

    @property
    def task(self) -> Folded:
        """What a subagent was given."""
        return fold(self.tool.target)

    @property
    def has_extras(self) -> bool:
        """It brought something that a call of any kind may bring. Most bring nothing."""
        return bool(self.tool.changes or self.tool.sources or self.tool.files or self.subagent)

    @property
    def read_range(self) -> str:
        """`from line 40, cut short`; nothing for a whole file."""
        tool = self.tool
        first, last, total = tool.first_line or 0, tool.last_line, tool.total_lines
        part = words.FROM_LINE.format(first) if first > 1 else ""
        if first and last and (first > 1 or last < (total or 0) or not tool.output):
            part = words.ONE_LINE.format(first) if first == last else words.LINES.format(first, last)
            part += words.OF_LINES.format(total) if total else ""
        return ", ".join(filter(None, (part, words.READ_TRUNCATED if tool.truncated else "")))

    @property
    def changes(self) -> list[ShownChange]:
        alone = self.tool.kind == "edit" and len(self.tool.changes) == 1 and self.status == "completed"
        shown = []
        for number, change in enumerate(self.tool.changes, 1):
            path = relative_path(change.path, self.cwd)
            if change.moved_to:
                path += f" → {relative_path(change.moved_to, self.cwd)}"
            elif alone and change.hunks and len(path) <= _ROOM["edit"]:
                path = ""
            deleted = words.DELETED if change.action == "delete" else ""
            state = words.NOT_APPLIED if self.status in ("error", "declined") else deleted
            shown.append(ShownChange(f"{self.id}--file{number}", change, path, state))
        return shown


def brief_target(tool: ToolCall, cwd: str) -> str:
    """The target without the project's folder and, of a command, without the `cd` that leads up to it."""
    moves = tool.kind == "run" and _LEADING_CD.match(tool.target)
    return relative_paths(tool.target[moves.end() :] if moves else tool.target, cwd)


def _line(tool: ToolCall, status: CallStatus, cwd: str) -> Line:
    """The call's summary line. Only a call that completed is put in the past tense."""
    tense = {"completed": _PAST, "running": _PRESENT}.get(status, _PLAIN)
    if tool.kind == "read":
        return Line(words.READ[tense], relative_path(tool.target, cwd) or words.UNKNOWN_PATH)
    target = _first_line(brief_target(tool, cwd))
    match tool.kind:
        case "edit":
            paths = dict.fromkeys(relative_path(change.path, cwd) for change in tool.changes)
            action = tool.changes[0].action if len(tool.changes) == 1 else "update"
            return Line(words.CHANGE[action][tense], shorten(", ".join(paths), _WIDTH) or target)
        case "run" if described := shorten(tool.intent, 100):
            return Line(described, target)
        case "run":
            return Line(
                words.RUN[_PAST if status == "error" else tense] if target else tool_title(tool.tool_name), target
            )
        case "search":
            lists = tool.tool_name.lower() == "ls" or tool.tool_name.lower().startswith("list")
            return Line((words.LIST if lists else words.SEARCH)[tense], target)
        case "web" if tool.target.startswith(("http://", "https://")):
            title = tool.sources[0].title if tool.sources else ""
            return Line(words.FETCH[tense], title or target.partition("//")[2], True)
        case "web":
            return Line(words.WEB_SEARCH[tense], target, True)
        case "plan" if tool.todos:
            done = words.TODOS_DONE.format(sum(todo.status == "done" for todo in tool.todos), len(tool.todos))
            active = next((shorten(todo.text, 140) for todo in tool.todos if todo.status == "active"), "")
            return Line(words.TODO_LIST, f"{done} · {active}" if active else done, True)
        case "subagent":
            return Line(words.SUBAGENT, shorten(tool.intent or tool.target, _WIDTH), True)
        case "question":
            return Line(words.QUESTION, shorten(" ".join(it.text for it in tool.questions), _WIDTH) or target, True)
        case _ if 0 < len(tool.intent) <= 30 and "__" not in tool.tool_name:
            return Line(tool.intent, target or shorten(tool.tool_name, _WIDTH))
    about = tool.intent or next((value for value in tool.args.values() if isinstance(value, str)), "")
    return Line(tool_title(tool.tool_name), target or shorten(relative_paths(about, cwd), _WIDTH), True)


def tool_title(name: str) -> str:
    """`Create issue (github)` for `mcp__github__create_issue`; `Tool search` for `ToolSearch`."""
    server, _, tool = name.removeprefix("mcp__").rpartition("__")
    title = re.sub(r"(?<=[a-z])[A-Z](?=[a-z])", lambda match: " " + match[0].lower(), tool[:_WIDTH])
    title = " ".join(re.split(r"[\s_.-]+", title)).strip() or name or words.TOOL
    return title[:1].upper() + title[1:] + (f" ({server})" if server else "")


def as_text(value: object) -> str:
    """An argument's value: a string as it is, anything else as JSON."""
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, default=str)


def is_prose(tool: ToolCall) -> bool:
    """Whether the output is someone's words: a subagent's report, or the user's reason for declining."""
    report = tool.kind == "subagent" and tool.status == "completed" and not tool.output.startswith(("{", "[{"))
    return report or tool.status == "declined"


def _first_line(text: str) -> str:
    first, _, rest = text.strip().partition("\n")
    return shorten(first, _WIDTH) + (" …" if rest and len(first) <= _WIDTH else "")
