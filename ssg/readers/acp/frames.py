"""The protocol defines no file, so each recorder wraps the messages, and splits a long log, in its own way."""

from __future__ import annotations

import re
from typing import Any

from ssg.readers.common.log import Log
from ssg.readers.common.opening.json_text import parse_json
from ssg.readers.common.values import as_dict, dig, first, first_str

_WRAPPERS = ("msg", "frame", "message", "payload", "data")
_TIMES = ("at", "recordedAt", "timestamp", "ts", "time")
_METHODS = ("session/update", "session/prompt", "session/new", "session/load", "session/request_permission")
_ROTATED = re.compile(r"(.*\.stream)(?:\.(\d{1,9}))?(\.ndjson)", re.I)
_NUMBERED = re.compile(r"\d{6}\.ndjson", re.I)


def unwrap(record: dict[str, Any]) -> tuple[dict[str, Any], Any]:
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


def is_acp(frame: dict[str, Any]) -> bool:
    return frame.get("method") in _METHODS or dig(frame, "result", "agentCapabilities") is not None


def segments(log: Log) -> list[Log]:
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
