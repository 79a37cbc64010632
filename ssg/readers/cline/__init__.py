"""Cline and Roo Code.

An extension's task is stored twice, as the model saw it and as the user did, and has one page. Later releases of Cline
keep a session in one file.
"""

from __future__ import annotations

from collections.abc import Iterator

from ssg.model import Transcript
from ssg.readers.cline import api, session, ui
from ssg.readers.common.accounting.keys import type_names
from ssg.readers.common.log import Log
from ssg.readers.common.values import as_str, dicts, keyword

_API, _UI = "api_conversation_history.json", "ui_messages.json"
_SIDE_FILES = ("task_metadata.json", "history_item.json", "context_history.json", "settings.json")

DROPPED = "say=api_req_started ask=tool say=tool modelInfo"
DROPPED += type_names(ui.SILENT, "say") + type_names(ui.SILENT, "ask")
FILTERED = """
    content/type=text/text content/type=tool_use/input content/type=tool_result/content
    content/type=tool_result/content/text messages/content/type=text/text messages/content/type=tool_use/input
    messages/content/type=tool_result/content messages/content/type=tool_result/content/query|result|error
"""


def detect(log: Log) -> bool:
    return session.is_session(log) or _is_ui(log) or _is_api(log) or _is_side_file(log)


def _is_ui(log: Log) -> bool:
    record = log.first_record
    return "ts" in record and keyword(record) in ("say", "ask") and keyword(record) in record


def _is_api(log: Log) -> bool:
    """Captured requests of these agents, in OpenAI's spelling, are plain lists of messages."""
    if not log.head or log.head[0].get("role") != "user" or any("tool_calls" in message for message in log.head):
        return False
    blocks = (block for message in log.head for block in dicts(message.get("content")))
    return any(as_str(block.get("text")).startswith("<environment_details>") for block in blocks)


def _is_side_file(log: Log) -> bool:
    if log.filename in _SIDE_FILES:
        return log.exists(_API) or log.exists(_UI)
    return session.is_side_file(log)


def _twin(log: Log, own: str, other: str) -> Log | None:
    twin = log.open(log.filename.removesuffix(own) + other) if log.filename.endswith(own) else None
    return twin if twin and twin.head else None


def read(log: Log) -> Iterator[Transcript]:
    main = _twin(log, _UI, _API)
    if _is_side_file(log) or (main and not log.named_alone):
        log.side_file = True
    elif session.is_session(log):
        yield from (session.transcript(log, document, line) for line, document in log.records())
    elif main:
        log.twin = main
        yield api.transcript(main, ui.totals(log))
    elif _is_ui(log):
        yield ui.transcript(log)
    else:
        log.twin = _twin(log, _API, _UI)
        log.renumbered = True  # As a plain list of messages, each tool's result was a prompt.
        yield api.transcript(log, ui.totals(log.twin) if log.twin else {})
