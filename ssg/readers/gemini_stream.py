"""The output of `gemini -p --output-format stream-json`. It holds what the terminal showed, and no thinking."""

from __future__ import annotations

from collections.abc import Iterator

from ssg.model import Transcript
from ssg.readers.common.builder import TranscriptBuilder
from ssg.readers.common.log import Log
from ssg.readers.common.values import Record, as_dict, as_str, dig, first_str, keyword


def detect(log: Log) -> bool:
    header = log.head[0] if log.head else {}
    return header.get("type") == "init" and "session_id" in header and "model" in header


def read(log: Log) -> Iterator[Transcript]:
    builder, finished = TranscriptBuilder(log), False
    header, models = log.head[0] if log.head else {}, {}
    for line, record in log.records():
        with log.guard(line):
            builder.at(line, record.get("id"), record.get("timestamp"))
            finished = keyword(record) in ("result", "error")
            models |= as_dict(dig(record, "stats", "models"))
            _add(builder, record)
    for model in models or [header.get("model")]:  # The header may name a router.
        builder.model(model)
    yield builder.finish(id=first_str(header, "session_id"), agent="Gemini CLI", finished=finished)


def _add(builder: TranscriptBuilder, record: Record) -> None:
    kind, error = keyword(record), as_str(dig(record, "error", "message"))
    failed = keyword(record, "status") == "error"
    if kind == "message" and keyword(record, "role") == "user":
        builder.user(first_str(record, "content"))
    elif kind == "message":
        builder.text(first_str(record, "content"), join=record.get("delta") is True)
    elif kind == "tool_use":
        builder.call(first_str(record, "tool_name"), record.get("parameters"), record.get("tool_id"))
    elif kind == "tool_result":
        builder.result(record.get("tool_id"), error or first_str(record, "output"), error=failed)
    elif kind == "error":
        builder.notice("error", text=first_str(record, "message"))
    elif kind == "result":
        builder.usage(None, *(dig(record, "stats", key) for key in ("input_tokens", "cached", "output_tokens")))
        if failed:
            builder.notice("error", text=error)
        else:
            builder.mark_final()
    elif kind != "init":
        builder.log.unknown("record", record.get("type"), builder.line)
