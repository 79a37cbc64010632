"""Commands that go on after their call has returned. How they ended is told later, and belongs on that call."""

from __future__ import annotations

import re

from ssg.model import Outcome
from ssg.readers.common.calls.call import Call
from ssg.readers.common.calls.results import split_exit_code
from ssg.readers.common.calls.tools import tool_kind
from ssg.readers.common.values import Record, as_str, dig, first_str

OUTCOMES: dict[str, Outcome] = {"failed": "error", "killed": "interrupted", "stopped": "interrupted"}
_STARTED = re.compile(r"Command [^\n]{0,100}?background[^\n]{0,30}? ID: ([\w-]+)")


class Background:
    """The commands of one conversation, by the id of the task and of the call."""

    def __init__(self) -> None:
        self._commands: dict[str, Call] = {}
        self._by_call: dict[str, tuple[str, Call]] = {}

    def note_result(self, call: Call, call_id: str, details: Record) -> None:
        """A result may start a command, or be a look at one that has ended."""
        if tool_kind(call.name) == "run":
            started = _STARTED.match(call.output)
            task = as_str(details.get("backgroundTaskId")) or (started[1] if started else "")
            if task:
                self._commands[task] = call
            if task or dig(call.args, "run_in_background"):
                self._by_call[call_id] = (task, call)
        elif call.name in ("BashOutput", "TaskOutput"):
            command = self._commands.get(first_str(call.args, "task_id", "bash_id", "shell_id"))
            if command and "exit_code" in call.fields:
                command.seen_to_exit(call)

    def ended(self, task: str, call_id: str, status: str, summary: str) -> None:
        own_task, command = self._by_call.get(call_id, ("", None))
        if task in self._commands or (task and own_task):  # Publishers may give every call the same id.
            command = self._commands.get(task)
        if command and (status in OUTCOMES or status == "completed"):
            command.exited(split_exit_code(summary, "claude-code task")[1], OUTCOMES.get(status))
