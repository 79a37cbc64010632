"""Tells a record that only holds an agent's own state from one that may hold part of the conversation."""

from __future__ import annotations

import re
from collections.abc import Collection
from typing import Any

from ssg.readers.common.values import Record

_SPEECH_KEY = re.compile(
    r"(?i)(?:text|contents?|messages?|prompt|summary|body|output|result|input|arguments|command|thinking|answer"
    r"|question|parts|error)$"
)
_PROSE = re.compile(r"[^\W\d_][,.:;!?]? [^\W\d_]+[,.:;!?]? [^\W\d_]|\w \w+[.!?]$")
_UNSPACED_PROSE = r"[\u0e00-\u0e7f\u3040-\ud7af]{4}"  # Slow to compile, and seldom needed.
_PATH = re.compile(r"[/~][^\n]*|[A-Za-z]:[\\/][^\n]*")


def is_bookkeeping(record: Record, envelope: Collection[str] = ()) -> bool:
    """Whether a record of unknown type may go in silence: it has fields of its own, and none holds text.

    `envelope` names the fields that every record has. Where there are no others, the type itself may be the message.
    """
    return any(key != "type" and key not in envelope for key in record) and not _holds_text(record)


def _holds_text(record: Any) -> bool:
    """Whether any string in it reads as prose, or stands under a key that formats use for what is said and done."""
    pending = [(record, False)]
    while pending:
        value, is_speech = pending.pop()
        if isinstance(value, dict):
            pending += [(item, is_speech or bool(_SPEECH_KEY.search(key))) for key, item in value.items()]
        elif isinstance(value, list):
            pending += [(item, is_speech) for item in value]
        elif isinstance(value, str) and (text := value.strip()[:1000]) and (is_speech or is_prose(text)):
            return True
    return False


def is_prose(text: str) -> bool:
    text = text[:1000]
    has_words = _PROSE.search(text) or (not text.isascii() and re.search(_UNSPACED_PROSE, text))
    return bool(has_words) and not _PATH.fullmatch(text)
