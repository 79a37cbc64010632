"""The events that `codex exec --json` prints. They hold no prompts, times or diffs."""

from __future__ import annotations

from typing import Any

from ssg.model import Artifact, FileChange, Outcome, Transcript
from ssg.readers.codex.agents import Agents
from ssg.readers.codex.commands import set_changes, set_command
from ssg.readers.codex.messages import add_passage
from ssg.readers.codex.rollout import add_error, add_web_search
from ssg.readers.codex.thread import RunningTokens
from ssg.readers.common.accounting.bookkeeping import is_bookkeeping
from ssg.readers.common.builder import TranscriptBuilder
from ssg.readers.common.calls.call import Call, parse_todos
from ssg.readers.common.content.blocks import split_content
from ssg.readers.common.log import Log
from ssg.readers.common.values import as_dict, as_int, as_str, dicts, dig, first, first_str

_ITEM_EVENTS = ("item.started", "item.updated", "item.completed")
_CALLS = ("command_execution", "file_change", "mcp_tool_call", "collab_tool_call", "todo_list")
_SILENT = ("item.plan.delta", "request_user_input")
_STATUS: dict[str, Outcome] = {"failed": "error", "declined": "declined"}


def is_event(record: dict[str, Any]) -> bool:
    kind = record.get("type")
    return (kind == "thread.started" and "thread_id" in record) or (kind in _ITEM_EVENTS and "item" in record)


def read_stream(log: Log) -> Transcript:
    builder = TranscriptBuilder(log)
    stream = _Stream(builder)
    builder.add_records(log.records(), stream.event, key="")
    builder.usage(None, *stream.tokens.used)
    return builder.finish(id=stream.first_id, agent="Codex")


class _Stream:
    def __init__(self, builder: TranscriptBuilder) -> None:
        self.builder = builder
        self.agents = Agents(builder)
        self.tokens = RunningTokens()
        self.first_id = self.id = ""
        self.calls: dict[str, Call] = {}

    def event(self, event: dict[str, Any]) -> None:
        builder, kind = self.builder, as_str(event.get("type"))
        match kind:
            case "thread.started":
                thread_id = first_str(event, "thread_id")
                if self.id not in ("", thread_id):
                    builder.notice("session")
                    self.tokens.read({}, counts=False)
                    self.builder.finished = None
                self.first_id, self.id = self.first_id or thread_id, thread_id
            case "turn.started":
                if self.builder.finished is not None:
                    builder.notice("info", "Next turn. The log does not hold its prompt.")
                self.builder.finished, self.calls = False, {}
            case "turn.completed":
                builder.mark_final()
                self.tokens.read(event.get("usage"))
                self.builder.finished = True
            case "turn.failed" | "error":
                add_error(builder, first_str(event.get("error"), "message") or first_str(event, "message", "error"))
                self.builder.finished = self.builder.finished or kind == "turn.failed"
            case _ if kind in _ITEM_EVENTS:
                self.item(as_dict(event.get("item")), done=kind == "item.completed")
            case _ if kind not in _SILENT and not is_bookkeeping(event, ("timestamp",)):
                builder.unknown("event", kind)

    def item(self, item: dict[str, Any], *, done: bool) -> None:
        builder, kind = self.builder, first_str(item, "type", "item_type")
        if kind in _CALLS:
            self.call(kind, item, done)
        elif not done:
            return
        elif kind in ("agent_message", "assistant_message"):
            add_passage(builder, first_str(item, "text"))
        elif kind == "reasoning":
            builder.thinking(first_str(item, "text"))
        elif kind == "plan":
            builder.add(Artifact(text=first_str(item, "text"), kind="plan"))
        elif kind == "web_search":
            add_web_search(builder, item)
        elif kind == "error":
            builder.mark_final()
            add_error(builder, first_str(item, "message"))
        else:
            builder.unknown("item", kind)

    def call(self, kind: str, item: dict[str, Any], done: bool) -> None:
        """Each event holds the whole item as it then stands."""
        key = first_str(item, "id")
        call = self.calls.pop(key, None) or self.builder.call(kind)
        if done or kind == "todo_list":
            call.status = _STATUS.get(first_str(item, "status"), "completed")
        if not done:
            self.calls[key] = call
        if kind == "command_execution":
            set_command(call, {"command": item.get("command")}, "", None)
            code = None if call.status == "declined" else as_int(item.get("exit_code"))
            call.set(output=first_str(item, "aggregated_output"), exit_code=code, status="error" if code else None)
        elif kind == "file_change":
            call.kind = "edit"
            set_changes(call, tuple(map(_change, dicts(item.get("changes")))))
        elif kind == "todo_list":
            call.set(kind="plan", todos=parse_todos(item.get("items")))
        elif kind == "mcp_tool_call":
            call.name, call.args = f"mcp__{first_str(item, 'server')}__{first_str(item, 'tool')}", item.get("arguments")
            text, files = split_content(first(item.get("result"), "content", "structured_content"))
            call.set(output=first_str(item.get("error"), "message") or text, files=files)
        else:
            self.collaboration(call, item, done)

    def collaboration(self, call: Call, item: dict[str, Any], done: bool) -> None:
        call.name, call.args = first_str(item, "tool"), {"message": item.get("prompt")}
        if call.name == "spawn_agent":
            self.agents.spawned(call, as_str(dig(item, "receiver_thread_ids", 0)))
        elif done:
            states = as_dict(item.get("agents_states")).items()
            reports = (self.agents.report(key, {first_str(it, "status"): dig(it, "message")}) for key, it in states)
            call.output = "\n".join(line for report in reports for line in report if line)


def _change(change: dict[str, Any]) -> FileChange:
    kind = change.get("kind")
    return FileChange(path=first_str(change, "path"), action=kind if kind in ("add", "delete") else "update")
