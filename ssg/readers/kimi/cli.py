"""Kimi CLI: `wire.jsonl` is the session as the user saw it, and `context.jsonl` as the model last did."""

from __future__ import annotations

from functools import partial
from typing import Any

from ssg.model import Transcript
from ssg.readers.common.builder import TranscriptBuilder
from ssg.readers.common.calls.call import Call
from ssg.readers.common.content.blocks import add_blocks, split_content, user_parts
from ssg.readers.common.content.tags import inner
from ssg.readers.common.harness import without_reminders
from ssg.readers.common.log import Log
from ssg.readers.common.opening.json_text import parse_json
from ssg.readers.common.values import Record, as_dict, as_list, as_str, dicts, dig, first, first_str, keyword

SILENT = ("", "StepBegin", "CompactionEnd", "ApprovalRequest", "ApprovalResponse", "ApprovalRequestResolved")
SILENT += ("MCPLoadingBegin", "MCPLoadingEnd", "QuestionRequest", "HookTriggered", "HookResolved", "StepRetry")


def from_wire(log: Log) -> Transcript:
    wire = _Wire(TranscriptBuilder(log))
    wire.builder.add_records(log.records(), lambda record: wire.add(as_dict(record.get("message"))), key="")
    return wire.finish("Kimi CLI")


def from_context(log: Log) -> Transcript:
    """The fuller `wire.jsonl` is read in its place if the prompts are the same, and so the turns' numbers are."""
    builder = TranscriptBuilder(log)
    builder.add_records(log.records(), partial(_add_message, builder), key="", time="")
    context = builder.finish(agent="Kimi CLI")
    wire = log.open("wire.jsonl") if log.filename == "context.jsonl" else None
    return fuller if wire and _prompts(fuller := from_wire(wire)) == _prompts(context) else context


def _add_message(builder: TranscriptBuilder, message: Record) -> None:
    role, content = keyword(message, "role"), message.get("content")
    if role == "user":
        _user(builder, content)
    elif role == "assistant":
        add_blocks(builder, content)
        for call in dicts(message.get("tool_calls")):
            _call(builder, call)
    elif role == "tool":
        text = split_content(content or "")[0]
        note = inner(text, "system") if text.startswith("<system>") else ""
        output = text.removeprefix(f"<system>{note}</system>").removeprefix("\n")
        result = {"output": output, "message": note.removeprefix("ERROR: "), "is_error": note.startswith("ERROR")}
        _result(builder, message.get("tool_call_id"), result)
    elif role == "_system_prompt":
        builder.note(system_prompt=as_str(content))
    elif role not in ("_checkpoint", "_usage"):
        builder.unknown("message", message.get("role"))


def _user(builder: TranscriptBuilder, content: Any) -> None:
    """Kimi's own messages have the user's role, and take a turn's number as they do in any list of messages."""
    parts = without_reminders(user_parts(builder, content))
    if parts and parts[0].text.startswith("<system>"):
        kind = "compaction" if "compacted" in inner(parts[0].text, "system") else "task"
        shown = parts[1:] if kind == "compaction" else parts
        builder.notice(kind, text="\n\n".join(part.text for part in shown), numbered=True)
    else:
        builder.user(parts)


def _prompts(transcript: Transcript) -> list[list[str]]:
    prompts = (message for message in transcript.messages if getattr(message, "numbered", False))
    return [[getattr(part, "text", "") for part in getattr(prompt, "content", ())] for prompt in prompts]


def _call(builder: TranscriptBuilder, record: Record) -> Call:
    function = record.get("function")
    return builder.call(first_str(function, "name"), first_str(function, "arguments"), record.get("id"))


def _result(builder: TranscriptBuilder, call_id: Any, result: Record) -> None:
    output, files = split_content(result.get("output") or "")
    failed = bool(result.get("is_error"))
    output = "\n".join(filter(None, (output.removesuffix("\n"), first_str(result, "message")))) if failed else output
    call = builder.result(call_id, output, error=failed, files=files)
    call.args = args = as_dict(parse_json(call.args)) or call.args
    if edit := dig(args, "edit"):
        edits = dicts(as_list(edit) or [edit])
        args["edits"] = [{"old_text": each.get("old"), "new_text": each.get("new")} for each in edits]
        del args["edit"]
    call.read_ending()


class _Wire:
    """The messages of one agent."""

    def __init__(self, builder: TranscriptBuilder) -> None:
        self.builder = builder
        self._open: tuple[Call, list[str]] | None = None
        self._subagents: dict[str, tuple[Call, _Wire]] = {}

    def add(self, message: Record) -> None:
        builder, kind, payload = self.builder, first_str(message, "type"), as_dict(message.get("payload"))
        if kind == "ToolCallPart":
            if self._open:
                self._open[1].append(first_str(payload, "arguments_part"))
        elif kind in ("TurnBegin", "SteerInput"):
            builder.user([] if builder.depth else user_parts(builder, payload.get("user_input")))
        elif kind == "ContentPart":
            add_blocks(builder, payload, join=True)
        elif kind == "ToolCall":
            self._close_call()
            call = _call(builder, payload)
            self._open = call, [call.args]
        elif kind == "ToolResult":
            if self._open and self._open[0] is builder.find(payload.get("tool_call_id")):
                self._close_call()
            _result(builder, payload.get("tool_call_id"), as_dict(payload.get("return_value")))
        elif kind == "StatusUpdate":
            builder.count_tokens(payload.get("token_usage"), cache="apart")
        elif kind in ("StepInterrupted", "CompactionBegin"):
            builder.notice("interrupted" if kind == "StepInterrupted" else "compaction")
        elif kind == "TurnEnd":
            builder.mark_final()
        elif kind == "SubagentEvent":
            if child := self._subagent(as_str(first(payload, "parent_tool_call_id", "task_tool_call_id"))):
                child.builder.at(builder.line, time=builder.time)
                child.add(as_dict(payload.get("event")))
        elif kind not in SILENT:
            builder.unknown("message", kind)

    def _close_call(self) -> None:
        """Arguments come in pieces."""
        if self._open:
            self._open[0].args, self._open = "".join(self._open[1]), None

    def _subagent(self, call_id: str) -> _Wire | None:
        builder = self.builder
        if call_id not in self._subagents:
            if not builder.may_nest():
                return None
            call = builder.find(call_id) or builder.call("Agent", None, call_id)
            self._subagents[call_id] = call, _Wire(builder.child(call_id))
        return self._subagents[call_id][1]

    def finish(self, agent: str) -> Transcript:
        self._close_call()
        for call, child in self._subagents.values():
            call.set(subagent=child.finish(first_str(call.args, "subagent_type", "subagent_name")))
        return self.builder.finish(agent=agent)
