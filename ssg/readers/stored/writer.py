"""Transcript to JSON."""

from __future__ import annotations

from typing import Any

import msgspec

from ssg.model import Transcript

VERSION = 1


def dumps(transcript: Transcript) -> bytes:
    """The transcript in the stored format: UTF-8, one field a line, and fields at their defaults left out."""
    document = {"ssg": VERSION} | _arranged(msgspec.to_builtins(transcript))
    return msgspec.json.format(msgspec.json.encode(document), indent=2) + b"\n"


def _arranged(transcript: dict[str, Any]) -> dict[str, Any]:
    """Messages go last, so that a growing conversation changes only the end of its file."""
    messages = transcript.pop("messages", ())
    for message in messages:
        for part in message.get("content", ()):
            if part["type"] == "tool-call":
                part.setdefault("kind", "other")  # Without one, the reader would classify the call afresh.
                if "subagent" in part:
                    part["subagent"] = _arranged(part.pop("subagent"))
    return transcript | {"messages": messages}
