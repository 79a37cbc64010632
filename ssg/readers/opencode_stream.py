"""The output of `opencode run --format json`: the parts of the replies, without the prompt.

Left out: of an error, the provider's headers and response body.
"""

from __future__ import annotations

from collections.abc import Iterator

from ssg.model import Transcript
from ssg.readers.common.builder import TranscriptBuilder
from ssg.readers.common.log import Log
from ssg.readers.common.values import as_dict, as_float, as_int, as_str, dig, first_str, keyword

_TYPES = ("step_start", "step_finish", "text", "reasoning", "tool_use", "error")

DROPPED = "responseHeaders responseBody state/title"
FILTERED = "part/state/input|output|error"


def detect(log: Log) -> bool:
    record = log.head[0] if log.head else {}
    return record.get("type") in _TYPES and "timestamp" in record and as_str(record.get("sessionID")).startswith("ses_")


def read(log: Log) -> Iterator[Transcript]:
    from ssg.readers.opencode.calls import add_call

    builder, session, finished, cost = TranscriptBuilder(log), "", False, 0.0
    for line, record in log.records():
        with log.guard(line):
            kind, part = keyword(record), as_dict(record.get("part"))
            builder.at(line, part.get("id"), record.get("timestamp"))
            session = session or first_str(record, "sessionID")
            finished = kind == "error" or (kind == "step_finish" and part.get("reason") != "tool-calls")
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
                tokens = as_dict(part.get("tokens"))
                counts = (tokens.get("input"), dig(tokens, "cache", "write"), cached := dig(tokens, "cache", "read"))
                builder.usage(None, sum(as_int(count) or 0 for count in counts), cached, tokens.get("output"))
                cost += as_float(part.get("cost")) or 0
                if finished:
                    builder.mark_final()
            elif kind != "step_start":
                log.unknown("record", record.get("type"), line)
    yield builder.finish(id=session, agent="OpenCode", finished=finished, cost=cost or None)
