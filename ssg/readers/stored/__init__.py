"""The stored format: the model's own fields as JSON, and shorter forms to write by hand (docs/stored-format.md)."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from ssg.errors import SourceError
from ssg.migrations import mark_unconfirmed_calls
from ssg.model import Transcript
from ssg.readers.common.accounting.keys import type_names
from ssg.readers.common.builder import TranscriptBuilder
from ssg.readers.common.log import Log
from ssg.readers.common.values import as_float, dicts
from ssg.readers.stored.messages import HIDDEN_PARTS, message_list, transcript_from
from ssg.readers.stored.writer import VERSION, dumps

__all__ = ["VERSION", "detect", "dumps", "read"]

DROPPED = type_names(HIDDEN_PARTS)
FILTERED = """
    messages/role=notice/text messages/content/type=text|type=reasoning|type=artifact|type=file/text
    messages/content/type=tool-call/output|target|intent|args messages/content/changes/hunks/text
    messages/content/todos|questions/text messages/content/questions/options|answer
"""
"""The model's own fields. Naming them spares a build the search for their text in every stored copy."""


def detect(log: Log) -> bool:
    if any("ssg" in record for record in log.head[:1]):
        return True
    return any(map(_has_our_shape, first_messages(log)))


def first_messages(log: Log) -> list[dict[str, Any]]:
    """The messages to tell the format by, whether or not an object holds them."""
    return dicts(message_list(log.head[0])) or log.head if log.head else []


def _has_our_shape(message: dict[str, Any]) -> bool:
    return message.get("role") == "notice" or any(
        part.get("type") in ("tool-call", "tool-result") and ("tool_name" in part or "tool_call_id" in part)
        for part in dicts(message.get("content"))
    )


def read(log: Log) -> Iterator[Transcript]:
    loose = []
    for line, record in log.records():
        _check_version(record, log, line)
        if "ssg" in record or message_list(record) is not None:
            mark_unconfirmed_calls(record)
            yield transcript_from(record, TranscriptBuilder(log), line if line > 1 else None)
        else:
            loose.append(record)
    if loose:
        yield transcript_from({"messages": loose}, TranscriptBuilder(log))


def _check_version(record: dict[str, Any], log: Log, line: int) -> None:
    version = VERSION if record.get("ssg") is None else as_float(record["ssg"])
    if version is None or version < 1:
        raise SourceError(f'has a value for "ssg" that is not a version. Write "ssg": {VERSION}.', log.name, line)
    if version > VERSION:
        message = f"is in stored format {version:g}, and this ssg reads up to {VERSION}. Upgrade transcript-ssg."
        raise SourceError(message, log.name, line)
