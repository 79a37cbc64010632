"""Qwen Code and iFlow, which put Gemini CLI's tools in Claude Code's envelope, each in its own way."""

from __future__ import annotations

from collections.abc import Iterator

from ssg.model import Transcript
from ssg.readers.common.log import Log
from ssg.readers.common.values import Record, as_dict, as_str
from ssg.readers.qwen import sessions

DROPPED = "type=system systemPayload toolCallResult toolUseResult resultDisplay functionResponse"
FILTERED = """
    message/parts/text message/content message/content/type=text/text message/content/type=thinking/thinking
    message/content/type=tool_use/input message/content/type=tool_result/content
    message/content/type=tool_result/content/type=text/text message/parts/functionCall/args
"""


def detect(log: Log) -> bool:
    return any("uuid" in record and (_is_qwen(record) or _is_iflow(record)) for record in log.head[:10])


def _is_qwen(record: Record) -> bool:
    return "sessionId" in record and ("systemPayload" in record or "parts" in as_dict(record.get("message")))


def _is_iflow(record: Record) -> bool:
    """Other logs may have been given such an id, but iFlow's also have this version."""
    return as_str(record.get("sessionId")).startswith("session-") and record.get("version") == "1.0.0"


def read(log: Log) -> Iterator[Transcript]:
    yield sessions.iflow(log) if any(map(_is_iflow, log.head)) else sessions.qwen_code(log)
