"""ChatGPT's data export: conversations whose messages are the nodes of a tree."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from ssg.model import Transcript
from ssg.readers.chatgpt.assets import Assets
from ssg.readers.chatgpt.conversation import read_conversation
from ssg.readers.common.exports import is_account_file, is_export, read_export
from ssg.readers.common.log import Log

DROPPED = """
    content_type=user_editable_context content_type=model_editable_context content_type=reasoning_recap
    content_type=tether_browsing_display content_type=tether_quote content_type=sonic_webpage moderation_results
    safe_urls blocked_urls thoughts/chunks
"""
FILTERED = """
    mapping/message/content/parts|text|result|summary mapping/message/content/parts/text
    mapping/message/content/thoughts/content|summary
"""


def detect(log: Log) -> bool:
    return is_export(log, "mapping", _is_tree) or is_account_file(log)


def read(log: Log) -> Iterator[Transcript]:
    assets = Assets(log)
    return read_export(log, "mapping", lambda record, line: read_conversation(log, assets, record, line))


def _is_tree(mapping: Any) -> bool:
    return isinstance(mapping, dict) and any(isinstance(node, dict) and "message" in node for node in mapping.values())
