"""Tool calls in a rollout. Each is told by up to three records: the call, its output, and an event with more detail."""

from __future__ import annotations

import re
from typing import Any

from ssg.model import File
from ssg.readers.codex import agents, scripts
from ssg.readers.codex.commands import command_text
from ssg.readers.codex.outputs import unwrap_output
from ssg.readers.codex.records import CONFIRMATIONS, SHELLS, CallRecord, awaited_cell, finish_call, script_output
from ssg.readers.codex.thread import FORK_NOTE
from ssg.readers.common.builder import TranscriptBuilder
from ssg.readers.common.calls.call import Call
from ssg.readers.common.calls.tools import tool_kind
from ssg.readers.common.content.blocks import split_content
from ssg.readers.common.opening.json_text import parse_json
from ssg.readers.common.values import as_dict, as_str, dig, first, first_str

_RUNNING_CELL = re.compile(r"Script running with cell ID (\w+)")
_SESSION = re.compile(r"(?i)session(?:[ _]?id)?\W{1,3}(\d+)\W*\Z")


def _printed_session(record: CallRecord) -> str:
    """A script with one command may end by printing the id of its process, in words of its own."""
    is_alone = record.script and len(record.steps) == 1
    found = _SESSION.search(record.output.text[-100:]) if is_alone and record.output else None
    return found[1] if found else ""


class Calls:
    """The calls of one thread."""

    def __init__(self, builder: TranscriptBuilder) -> None:
        self.agents = agents.Agents(builder)
        self._builder = builder
        self._records: dict[str, CallRecord] = {}
        self._script: CallRecord | None = None
        self._last: CallRecord | None = None
        self._processes: dict[str, tuple[CallRecord, str]] = {}
        self._cells: dict[str, CallRecord] = {}

    def start(self, name: str, args: Any, call_id: Any, cwd: str) -> None:
        call = self._builder.call(name, args, call_id)
        record = self._last = self._records[call.id] = CallRecord(call, name, args, cwd)
        if name == "request_user_input_async":
            call.kind = "question"
        if isinstance(args, str) and isinstance(parsed := parse_json(args), dict):
            record.args = call.args = parsed
        elif name == "exec" and isinstance(args, str):
            self._script, record.script = record, scripts.scan(args)
            if record.script.complete and len(record.script.calls) == 1:
                record.tool, record.args = record.script.calls[0]
                call.args, call.kind = record.args, tool_kind(record.tool)
        if record.tool in agents.TOOLS and "cell_id" not in as_dict(record.args):
            self.agents.name_targets(call, as_dict(record.args))

    def answer(self, call_id: Any, content: Any) -> None:
        self._builder.result(call_id, refine=lambda call: self._answer(call, content))

    def _answer(self, call: Call, content: Any) -> None:
        record = self._records.setdefault(call.id, CallRecord(call, call.name, None, ""))
        if isinstance(content, dict) and "content" in content:
            record.failed, content = content.get("success") is False, content["content"]
        text, files = split_content(content)
        record.output = output = (
            script_output(record, content) if record.script or awaited_cell(record) else unwrap_output(text)
        )
        if call.name.startswith("mcp__") and output.text.startswith('[{"type"'):
            output.text, more = split_content(parse_json(output.text) or output.text)
            files += more
        call.set(files=files or None, status=output.status, output=output.text, exit_code=output.exit_code)
        call.set(truncated=output.truncated)
        self._note_processes(record)
        if record.script and (cell := _RUNNING_CELL.match(text)):
            self._cells[cell[1]] = record
        elif (script := self._cells.get(awaited_cell(record))) and script.call.turn == call.turn:
            call.set(target="\n".join(filter(None, self._labels(script))))
        self._interpret(record, output.text)

    def _note_processes(self, record: CallRecord) -> None:
        for (tool, args), piece in zip(record.steps, record.pieces or [record.output], strict=False):
            if piece and tool in SHELLS and (session := piece.session or _printed_session(record)):
                self._processes[session] = (record, command_text(first(args, "cmd", "command")))
            elif tool == "write_stdin" and (process := self._processes.get(first_str(args, "session_id"))):
                process[0].end_seen |= bool(piece and piece.exit_code is not None)
        labels = self._labels(record)
        if record.tool == "write_stdin" or (record.tool == "exec" and any(labels)):
            record.call.set(target="\n".join(filter(None, labels)))

    def _labels(self, record: CallRecord) -> list[str]:
        return [self._label(tool, args) for tool, args in record.steps]

    def _label(self, tool: str, args: Any) -> str:
        """The command that a step runs, or whose output it fetches."""
        if tool != "write_stdin":
            return command_text(first(args, "cmd", "command")) if tool in SHELLS else ""
        if process := self._processes.get(first_str(args, "session_id")):
            process[0].polled = True
            return process[1]
        return ""

    def _interpret(self, record: CallRecord, text: str) -> None:
        """Put a result that is meant for the model into the fields that are meant for a reader."""
        call = record.call
        if call.status != "completed":
            return
        if record.tool == "spawn_agent":
            result = as_dict(parse_json(text))
            self.agents.spawned(call, first_str(result, "agent_id"), first_str(result, "nickname"))
            if result or text.startswith(FORK_NOTE):
                call.output = ""
        elif record.tool in agents.TOOLS and "cell_id" not in as_dict(record.args):
            call.output = self.agents.answer(text, as_dict(record.args))
        elif record.tool == "request_user_input" and (answers := dig(parse_json(text), "answers")) is not None:
            call.args, call.output = as_dict(call.args) | {"answers": answers}, ""
        elif record.tool == "request_user_input_async" and dig(parse_json(text), "accepted"):
            call.output = ""  # The answer is a later prompt.
        elif record.tool in ("update_plan", "apply_patch", "view_image") and (
            text.startswith(CONFIRMATIONS) or text == "{}"
        ):
            call.output = ""

    def attach(self, files: list[File]) -> bool:
        """Older releases send the picture that `view_image` asked for as a message from the user."""
        last = self._last
        if not last or last.tool != "view_image" or last.call.fields.get("files") or last.call.status == "error":
            return False
        last.call.set(files=files)
        return True

    # Events

    def _concerned(self, event: dict[str, Any]) -> CallRecord | None:
        """What a script starts has an id of its own, and belongs to the latest script."""
        call_id = first_str(event, "call_id", "event_id", "id")
        if call := self._builder.find(call_id):
            return self._records.get(call.id)
        return self._script if call_id.startswith("exec-") else None

    def command_ended(self, event: dict[str, Any]) -> None:
        if (record := self._concerned(event)) and event.get("source") != "user_shell":
            record.commands.append(event)

    def patch_ended(self, event: dict[str, Any]) -> None:
        if record := self._concerned(event):
            record.patches.append(event)

    def mcp_ended(self, event: dict[str, Any]) -> None:
        errors = (dig(event, "result", "Err"), dig(event, "result", "Ok", "isError"), event.get("status") == "failed")
        if (record := self._concerned(event)) and any(errors):
            record.failed = True

    def agent_started(self, event: dict[str, Any]) -> None:
        if (record := self._concerned(event)) and record.tool == "spawn_agent":
            agent_id = first_str(event, "new_thread_id", "agent_thread_id") or dig(event, "receiver_thread_ids", 0)
            self.agents.spawned(record.call, as_str(agent_id))

    def finish(self) -> None:
        """Give each call what its records add up to."""
        self._builder.pair_early_results()
        for record in self._records.values():
            with self._builder.log.guard(None):
                finish_call(record)
