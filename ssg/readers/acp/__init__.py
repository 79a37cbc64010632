"""Agent Client Protocol: recordings of the messages between an editor and an agent, in versions 1 and 2.

The protocol defines no file, so each recorder wraps the messages, and splits a long log, in its own way.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Any

from ssg.model import Transcript
from ssg.readers.acp.connection import Connection
from ssg.readers.acp.session import SILENT
from ssg.readers.common.accounting.keys import type_names
from ssg.readers.common.log import Log
from ssg.readers.common.opening.json_text import parse_json
from ssg.readers.common.values import Record, as_dict, dig, first, first_str

_WRAPPERS = ("msg", "frame", "message", "payload", "data")
_TIMES = ("at", "recordedAt", "timestamp", "ts", "time")
_METHODS = ("session/update", "session/prompt", "session/new", "session/load", "session/request_permission")
_ROTATED = re.compile(r"(.*\.stream)(?:\.(\d{1,9}))?(\.ndjson)", re.I)
_NUMBERED = re.compile(r"\d{6}\.ndjson", re.I)

DROPPED = """
    method=session.request_permission method=initialize method=session.new method=session.load method=fs.*
    method=terminal.* sessionUpdate=_* requestedSchema configOptions authMethods modes models agentInfo rawOutput
    sessionUpdate=terminal_output_chunk sessionUpdate=terminal_update type=diff title outcome error rawInput
"""
DROPPED += type_names(SILENT, "sessionUpdate")
FILTERED = "params/prompt/text frame/params/prompt/text"


def detect(log: Log) -> bool:
    return any(_is_acp(_unwrap(record)[0]) for record in log.head)


def read(log: Log) -> Iterator[Transcript]:
    """One transcript for each session."""
    parts = _segments(log)
    log.side_file = not parts
    connection = Connection(log)
    for part in parts:
        for line, record in part.records():
            with part.guard(line):
                connection.receive(*_unwrap(record), line)
    yield from connection.transcripts()


def _unwrap(record: Record) -> tuple[Record, Any]:
    """The JSON-RPC message in a record, empty if there is none, and the record's time."""
    time, kind = first(record, *_TIMES), first_str(record, "kind")
    if record.get("dir") == "mux":
        return {"method": f"mux/{kind}", "params": record.get("msg")}, time
    if kind.startswith("claude."):
        return {}, time
    for candidate in (record, *(record.get(key) for key in _WRAPPERS)):
        frame = as_dict(parse_json(candidate) if isinstance(candidate, str) and candidate[:1] == "{" else candidate)
        if "sessionUpdate" in frame:
            frame = {"update": frame, "sessionId": frame.get("sessionId")}
        if dig(frame, "update", "sessionUpdate"):
            return {"method": "session/update", "params": frame}, time
        if "method" in frame or "result" in frame or "error" in frame:
            return frame, time
    return {}, time


def _is_acp(frame: Record) -> bool:
    return frame.get("method") in _METHODS or dig(frame, "result", "agentCapabilities") is not None


def _segments(log: Log) -> list[Log]:
    """The files of a recording, oldest first. Empty if `log` is a part, and another stands for the whole."""
    if own := _ROTATED.fullmatch(log.filename):
        # acpx writes to NAME.stream.ndjson, and moves it to NAME.stream.1.ndjson and upwards.
        matches = filter(None, map(_ROTATED.fullmatch, log.list()))
        ages = {match[0]: int(match[2] or 0) for match in matches if match[1] == own[1]}
        names = sorted(ages, key=lambda name: -ages[name])
        main = names[-1:]
    elif log.folder_name == "events" and _NUMBERED.fullmatch(log.filename):
        names = [name for name in log.list() if _NUMBERED.fullmatch(name)]
        main = names[:1]
    else:
        return [log]
    if main and main != [log.filename]:
        return []
    return list(filter(None, (log if name == log.filename else log.open(name) for name in names))) or [log]
