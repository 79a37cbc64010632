"""The output of `opencode run --format json`: the parts of the replies, without the prompt."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from ssg.model import Transcript
from ssg.readers.common.builder import TranscriptBuilder
from ssg.readers.common.log import Log
from ssg.readers.common.values import Record, as_dict, as_str, dig, first_str, keyword
from ssg.readers.opencode.calls import add_call

_TYPES = ("step_start", "step_finish", "text", "reasoning", "tool_use", "error")

DROPPED = "responseHeaders responseBody state/title"
FILTERED = "part/state/input|output|error"


def detect(log: Log) -> bool:
    record = log.first_record
    return record.get("type") in _TYPES and "timestamp" in record and as_str(record.get("sessionID")).startswith("ses_")


def read(log: Log) -> Iterator[Transcript]:
    builder = TranscriptBuilder(log)
    builder.finished = False
    builder.add_records(log.records(), partial(_add, builder), key=lambda record: dig(record, "part", "id"))
    yield builder.finish(agent="OpenCode")


def _add(builder: TranscriptBuilder, record: Record) -> None:
    kind, part = keyword(record), as_dict(record.get("part"))
    builder.note(id=builder.facts.get("id") or first_str(record, "sessionID"))
    builder.finished = kind == "error" or (kind == "step_finish" and part.get("reason") != "tool-calls")
    if kind == "text":
        builder.text(first_str(part, "text"))
    elif kind == "reasoning":
        builder.thinking(first_str(part, "text"))
    elif kind == "tool_use":
        add_call(builder, part)
    elif kind == "error":
        error = record.get("error")
        builder.notice("error", text=as_str(dig(error, "data", "message")) or first_str(error, "name"))
    elif kind == "step_finish":
        builder.count_tokens(part.get("tokens"), cache="apart")
        builder.cost(part.get("cost"))
        if builder.finished:
            builder.mark_final()
    elif kind != "step_start":
        builder.unknown("record", record.get("type"))
