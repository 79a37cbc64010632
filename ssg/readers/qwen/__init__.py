"""Qwen Code and iFlow, which put Gemini CLI's tools in Claude Code's envelope, each in its own way."""

from __future__ import annotations

from collections.abc import Iterator

from ssg.model import Transcript
from ssg.readers.common import Log, Record, as_dict, as_str


def detect(log: Log) -> bool:
    return any("uuid" in record and (_is_qwen(record) or _is_iflow(record)) for record in log.head[:10])


def _is_qwen(record: Record) -> bool:
    return "sessionId" in record and ("systemPayload" in record or "parts" in as_dict(record.get("message")))


def _is_iflow(record: Record) -> bool:
    """Other logs may have been given such an id, but iFlow's also have this version."""
    return as_str(record.get("sessionId")).startswith("session-") and record.get("version") == "1.0.0"


def read(log: Log) -> Iterator[Transcript]:
    from ssg.readers.qwen import sessions  # This format is tried for every log of Claude Code.

    yield sessions.iflow(log) if any(map(_is_iflow, log.head)) else sessions.qwen_code(log)
