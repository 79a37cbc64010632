"""What is said of one call: the line that stands for it, and what its body adds."""

import re
from typing import Literal, NamedTuple

from ssg.group import words
from ssg.group.wording import relative_path, relative_paths, shorten
from ssg.model import FileChange, Outcome, ToolCall

CallStatus = Outcome | Literal["running"]
_WIDTH = 200
_ROOM = {"read": 30, "edit": 30, "search": 40}
"""A line has room for about this much of a target, even on a phone. Other kinds have `_ROOM_FOR_WORDS`."""
_ROOM_FOR_WORDS = 60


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


def line(tool: ToolCall, status: CallStatus, cwd: str) -> Line:
    """The line that stands for a call. Only what went through is told in the past tense."""
    tense = 0 if status == "completed" else 1 if status == "running" else 2
    target = _first_line(relative_paths(tool.target, cwd))
    match tool.kind:
        case "read":
            return Line(words.READ[tense], relative_path(tool.target, cwd) or words.UNKNOWN_PATH)
        case "edit":
            paths = dict.fromkeys(relative_path(change.path, cwd) for change in tool.changes)
            action = tool.changes[0].action if len(tool.changes) == 1 else "update"
            return Line(words.CHANGE[action][tense], shorten(", ".join(paths), _WIDTH) or target)
        case "run":
            return Line(words.RUN[0 if status == "error" else tense] if target else tool_title(tool.tool_name), target)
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


def whole_target(tool: ToolCall, cwd: str) -> str:
    """The target for the body to repeat, if the line may have had no room for it."""
    target = tool.target
    if tool.kind == "read":
        target = relative_path(target, cwd) if tool.output or tool.files else ""
    elif tool.kind == "search":
        target = relative_paths(target, cwd)
    return target if len(target) > _ROOM.get(tool.kind, _ROOM_FOR_WORDS) or "\n" in target else ""


def result(tool: ToolCall, cwd: str) -> str:
    """What the call returned or, of a read that failed, why."""
    if tool.kind == "read" and tool.status == "error":
        message = relative_paths(tool.output.strip(), cwd) or words.READ_FAILED
        return message if len(message) <= 4000 else message[:4000] + "…"
    if tool.output.isspace():
        return ""
    return relative_paths(tool.output, cwd) if tool.kind in ("search", "edit") else tool.output


def read_range(tool: ToolCall) -> str:
    """`from line 40, cut short`; nothing for a whole file."""
    first, last, total = tool.first_line or 0, tool.last_line, tool.total_lines
    part = words.FROM_LINE.format(first) if first > 1 else ""
    if first and last and (first > 1 or last < (total or 0) or not tool.output):
        part = words.ONE_LINE.format(first) if first == last else words.LINES.format(first, last)
        part += words.OF_LINES.format(total) if total else ""
    return ", ".join(filter(None, (part, words.READ_TRUNCATED if tool.truncated else "")))


def changes(anchor: str, tool: ToolCall, status: CallStatus, cwd: str) -> list[ShownChange]:
    """The files of the call at `anchor`."""
    alone = tool.kind == "edit" and len(tool.changes) == 1 and status == "completed"
    shown = []
    for number, change in enumerate(tool.changes, 1):
        path = relative_path(change.path, cwd)
        if change.moved_to:
            path += f" → {relative_path(change.moved_to, cwd)}"
        elif alone and change.hunks and len(path) <= _ROOM["edit"]:
            path = ""
        deleted = words.DELETED if change.action == "delete" else ""
        state = words.NOT_APPLIED if status in ("error", "declined") else deleted
        shown.append(ShownChange(f"{anchor}--file{number}", change, path, state))
    return shown


def _first_line(text: str) -> str:
    first, _, rest = text.strip().partition("\n")
    return shorten(first, _WIDTH) + (" …" if rest and len(first) <= _WIDTH else "")
