"""Chats that keep each turn as one record. The shape is part of the stored format, whose reader does the work."""

from __future__ import annotations

from ssg.readers.common.log import Log
from ssg.readers.common.values import Record, first_str
from ssg.readers.stored import first_messages, read
from ssg.readers.stored.messages import message_role
from ssg.readers.stored.turns import is_turn

__all__ = ["detect", "read"]


def detect(log: Log) -> bool:
    return any(map(_is_turn_record, first_messages(log)))


def _is_turn_record(message: Record) -> bool:
    if message_role(message) != "assistant":
        return False
    # Plain message lists have `thinking` too, but beside `content`.
    older = "content" not in message and (is_turn(message) or first_str(message, "role", "who").lower() == "brain")
    return older or isinstance(message.get("segments"), list)
