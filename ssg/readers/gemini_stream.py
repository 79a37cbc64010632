"""The output of `gemini -p --output-format stream-json`. It holds what the terminal showed, and no thinking."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from ssg.model import Transcript
from ssg.readers.common.builder import TranscriptBuilder
from ssg.readers.common.log import Log
from ssg.readers.common.values import Record, as_dict, as_str, dig, first_str, keyword, without


def detect(log: Log) -> bool:
    header = log.first_record
    return header.get("type") == "init" and "session_id" in header and "model" in header


def read(log: Log) -> Iterator[Transcript]:
    builder, header = TranscriptBuilder(log), log.first_record
    builder.finished = False
    builder.add_records(log.records(), partial(_add, builder))
    if not builder.totals()["models"]:  # The header may name a router, so the closing statistics come first.
        builder.model(header.get("model"))
    yield builder.finish(id=first_str(header, "session_id"), agent="Gemini CLI")


def _add(builder: TranscriptBuilder, record: Record) -> None:
    kind, error = keyword(record), as_str(dig(record, "error", "message"))
    failed = keyword(record, "status") == "error"
    builder.finished = kind in ("result", "error")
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
        builder.count_tokens(without(record.get("stats"), "input"))  # That is the input without the cache.
        for model in as_dict(dig(record, "stats", "models")):
            builder.model(model)
        if failed:
            builder.notice("error", text=error)
        else:
            builder.mark_final()
    elif kind != "init":
        builder.unknown("record", record.get("type"))
