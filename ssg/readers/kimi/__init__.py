"""Kimi Code, and the older Kimi CLI. Both call their log `wire.jsonl`, and there the likeness ends."""

from __future__ import annotations

from collections.abc import Iterator

from ssg.model import Transcript
from ssg.readers.common.accounting.keys import type_names
from ssg.readers.common.builder import TranscriptBuilder
from ssg.readers.common.log import Log
from ssg.readers.common.values import dig
from ssg.readers.kimi import cli, code

_WIRE, _CONTEXT = "wire.jsonl", "context.jsonl"
_CONTEXT_ROLES = ("_system_prompt", "_checkpoint", "_usage")
_STATE_FILES = ("state.json", "metadata.json")

# `display` repeats the arguments of a call, and `note` is for the model.
DROPPED = "display note contextSummary return_value/message arguments_part"
DROPPED += type_names(cli.SILENT) + type_names(code.SILENT, starts=True)
FILTERED = "input/text event/args event/part/text|think event/result/output message/payload/return_value/output"


def detect(log: Log) -> bool:
    return _is_wire(log) or _is_context(log) or _is_state(log)


def _is_wire(log: Log) -> bool:
    header = log.first_record
    has_header = header.get("type") == "metadata" and "protocol_version" in header
    return has_header or dig(header, "message", "type") == "TurnBegin"


def _is_context(log: Log) -> bool:
    return any(record.get("role") in _CONTEXT_ROLES for record in log.head[:3])


def _is_state(log: Log) -> bool:
    return log.filename in _STATE_FILES and (log.exists("agents/main/wire.jsonl") or log.exists("wire.jsonl"))


def read(log: Log) -> Iterator[Transcript]:
    if _is_context(log):
        log.twin = log.open(_WIRE) if log.filename == _CONTEXT else None
        yield cli.from_context(log)
    elif (context := _context(log)) and log.named_alone:
        log.twin = context
        yield cli.from_context(context)
    elif context or _is_state(log) or _is_subagent(log):
        log.side_file = True
    elif any(dig(record, "message", "payload") is not None for record in log.head):
        yield cli.from_wire(log)
    else:
        if log.filename == _WIRE and log.folder_name == "main":
            log.allow("../../agents", "../../state.json")
        log.lacks_session = log.filename == _WIRE and log.folder_name.startswith("agent-")
        yield code.session(TranscriptBuilder(log))


def _context(log: Log) -> Log | None:
    """The twin of Kimi CLI's wire log, from which the session has its page."""
    context = log.open(_CONTEXT) if log.filename == _WIRE else None
    return context if context and _is_context(context) else None


def _is_subagent(log: Log) -> bool:
    return log.filename == _WIRE and log.folder_name != "main" and log.exists(f"../main/{_WIRE}")
