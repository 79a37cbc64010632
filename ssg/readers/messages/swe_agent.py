"""Runs of SWE-agent and mini-swe-agent, where a command may be a fenced block and its output a user's message."""

from __future__ import annotations

import re

from ssg.model import Artifact, Hunk
from ssg.readers.common.calls.call import Call
from ssg.readers.common.content.blocks import split_content
from ssg.readers.common.diffs import change_from_content, change_from_hunks, change_from_strings
from ssg.readers.common.opening.json_text import parse_json
from ssg.readers.common.values import Record, as_dict, as_int, as_str, dig, first_str, parse_role
from ssg.readers.messages.chat import Chat

_FENCES = ("```mswea_bash_command\n", "```bash\n")
_STATE = re.compile(r"\n?\(Open file: ([^\n]*)\)\n\(Current directory: ([^\n]*)\)\nbash-\$\s*\Z")
_WINDOW = re.compile(
    r"^\[File: ([^\n]*) \((\d{1,9}) lines total\)\]\n(?:\(\d+ more lines above\)\n)?((?:\d+:[^\n]*\n?)*+)", re.M
)
_ISSUE = re.compile(r"\A[^\n]{0,200}\nISSUE:\n([^\r\n]{1,200})|\APlease solve this issue: ([^\r\n]{1,200})")
_INSTANCE = re.compile(r"[\w.-]{1,100}__[\w.-]{1,100}-\w{1,40}")
_EDIT = re.compile(r"edit (\d{1,9}):(\d{1,9})\n(.*)\nend_of_edit", re.S)
_ONE_ARGUMENT = re.compile(r"""(open|create|find_file|search_dir|search_file) ("[^"\n]*"|'[^'\n]*'|\S+)(?: (\S+))?""")
_ARGUMENT_NAMES = {
    "open": ("path", "line_number"),
    "create": ("filename", "more"),
    "find_file": ("file_name", "dir"),
    "search_dir": ("search_term", "dir"),
    "search_file": ("search_term", "file"),
}
_VIEWS = ("open", "goto", "scroll_up", "scroll_down")
_REFUSED = "Your proposed edit has introduced new syntax error"
_NO_OUTPUT = "Your command ran successfully and did not produce any output."


def _text(item: Record) -> str:
    return split_content(item.get("content") or "")[0].replace("\r\n", "\n")


def _is_mini(record: Record, items: list[Record]) -> bool:
    return first_str(record, "trajectory_format").startswith("mini-swe-agent") or any(
        parse_role(item.get("role")) == "user" and _text(item).startswith("<returncode>") for item in items
    )


def is_run(record: Record, items: list[Record]) -> bool:
    return any("action" in item and "thought" in item for item in items) or _is_mini(record, items)


class Run:
    """Finds the commands in a run's messages, and leaves the rest of each to `chat`."""

    def __init__(self, chat: Chat, record: Record, items: list[Record]) -> None:
        self._chat, self._builder = chat, chat.builder
        self._info = as_dict(record.get("info"))
        self._config = as_dict(parse_json(record.get("replay_config")) or record.get("replay_config"))
        """SWE-agent's settings. They hold keys, so only single fields are taken."""
        self._named = "instance_id" in record
        self._mini = _is_mini(record, items)
        self._waiting: Call | None = None
        self._title = self._cwd = ""
        self._window: tuple[str, int, list[str]] = ("", 0, [])
        """The open file: its path, and the lines last shown with the number of the first."""
        self._ended = False

    def add(self, item: Record) -> None:
        role, text = parse_role(item.get("role")), _text(item)
        if item.get("is_demo"):
            return
        if item.get("role") == "exit":
            self._ended = True
        elif role == "assistant" and not item.get("tool_calls"):
            self._step(item, text)
        elif role == "tool":
            call_id = first_str(item, "tool_call_id") or dig(item, "tool_call_ids", 0)
            self._observe(self._builder.result(call_id), text)
        elif role == "user" and self._waiting:
            self._observe(self._waiting, text)
        elif role == "user":
            if not self._title and (issue := _ISSUE.match(text)):
                self._title = (issue[1] or issue[2]).strip()
            self._chat.add(item | {"content": self._without_state(text)} if "bash-$" in text[-20:] else item)
        else:
            self._chat.add(item)

    def close(self) -> Record:
        builder, info = self._builder, self._info
        if (patch := first_str(info, "submission").replace("\r\n", "\n").strip("\n")).strip():
            builder.add(Artifact(text=patch, title="Submission", language="diff" if "diff --git" in patch else ""))
        builder.model(dig(info, "config", "model", "model_name") or dig(self._config, "agent", "model", "name"))
        stats = as_dict(info.get("model_stats"))
        if not self._chat.counted:
            builder.usage(input=stats.get("tokens_sent"), output=stats.get("tokens_received"))
        ended = self._ended or bool(info.get("exit_status"))
        if ended and patch and self._waiting:
            self._waiting.status = "completed"  # The submission is its result.
        agent = "mini-swe-agent" if self._mini else "SWE-agent"
        facts = {"agent": agent, "title": self._title or None, "cwd": self._cwd, "finished": ended or None}
        if not self._named:
            facts["task"] = self._task()
        return facts | {"results_recorded": True}

    def _task(self) -> str:
        """SWE-agent names a run's file after its task."""
        name = self._builder.log.stem.removesuffix(".traj")
        return name if _INSTANCE.fullmatch(name) else as_str(dig(self._config, "problem_statement", "id"))

    def _step(self, item: Record, text: str) -> None:
        command = first_str(item, "action").strip()
        if command:
            text = as_str(item.get("thought"))
        elif fence := next((fence for fence in _FENCES if text.count(fence) == 1), None):
            before, _, rest = text.partition(fence)
            command, _, after = rest.partition("\n```")
            text = before + after
        self._chat.add(item | {"content": text.strip().removeprefix("THOUGHT: ")})
        self._waiting = self._chat.calls.call(*_command(command, mini=self._mini)) if command else None

    def _without_state(self, text: str) -> str:
        """SWE-agent ends each message with a prompt that names the open file and the folder."""
        if state := _STATE.search(text, max(len(text) - 1000, 0)):
            self._cwd = self._cwd or state[2]
            return text[: state.start()].rstrip()
        return text

    def _observe(self, call: Call, text: str) -> None:
        self._waiting = None
        text = self._without_state(text).removeprefix("OBSERVATION:\n").removeprefix(_NO_OUTPUT)
        refused = text.startswith(_REFUSED)
        self._chat.calls.answer(call, text, "error" if refused else None)
        args = as_dict(parse_json(call.args) or call.args)
        if call.name == "submit" or "COMPLETE_TASK_AND_SUBMIT_FINAL_OUTPUT" in first_str(args, "command"):
            self._ended = True
        if call.name == "edit" and "replacement_text" in args:
            self._edit(call, args)
        if refused or not (window := _WINDOW.search(text)):
            return
        rows = [row.partition(":") for row in window[3].removesuffix("\n").split("\n")]
        start, lines = as_int(rows[0][0]), [line for _, _, line in rows]
        path = window[1] if window[1].startswith("/") or not self._cwd else f"{self._cwd}/{window[1]}"
        self._window = (path, start or 0, lines)
        if call.name in _VIEWS:
            call.args = None
            call.set(kind="read", target=path, output="\n".join(lines), first_line=start, total_lines=int(window[2]))
        elif call.name == "create":
            call.args = None
            call.set(kind="edit", target=path, output="", changes=[change_from_content(path, "")])
        elif call.name == "edit":
            call.output = ""

    def _edit(self, call: Call, args: Record) -> None:
        """An edit names only a range of lines. What stood there is known if the window showed it."""
        path, shown_from, lines = self._window
        start, end = as_int(args.get("start_line")) or 1, as_int(args.get("end_line")) or 1
        if not path:
            return
        new = as_str(args["replacement_text"])
        if shown_from <= start <= end < shown_from + len(lines):
            old = "\n".join(lines[start - shown_from : end - shown_from + 1]) + "\n"
            change = change_from_strings(path, "" if lines == [""] else old, new, start)
            call.args = None
        else:
            added = "\n".join(f"+{line}" for line in new.split("\n"))
            change = change_from_hunks(path, [Hunk(text=added, new_start=start)])
            call.args = {"start_line": start, "end_line": end}
        call.set(kind="edit", target=path, changes=[change])


def _command(text: str, *, mini: bool) -> tuple[str, Record]:
    """A command that was typed, as the call that later versions make for it."""
    if not mini:
        if edit := _EDIT.fullmatch(text):
            return "edit", {"start_line": int(edit[1]), "end_line": int(edit[2]), "replacement_text": edit[3]}
        if simple := _ONE_ARGUMENT.fullmatch(text):
            return simple[1], dict(zip(_ARGUMENT_NAMES[simple[1]], (simple[2].strip("\"'"), simple[3]), strict=True))
        name, _, rest = text.partition(" ")
        if name in (*_VIEWS, "submit"):
            return name, {"input": rest or None}
    return "bash", {"command": text}
