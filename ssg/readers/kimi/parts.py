"""What Kimi Code and Kimi CLI spell alike."""

from __future__ import annotations

from typing import Any

from ssg.readers.common.builder import TranscriptBuilder
from ssg.readers.common.content.blocks import add_blocks
from ssg.readers.common.values import Record, as_dict, as_int, first, first_str, keyword


def add_part(builder: TranscriptBuilder, part: Record, *, join: bool = False) -> None:
    if keyword(part) == "think":
        builder.thinking(first_str(part, "think"), join=join)
    elif keyword(part) == "text":
        builder.text(first_str(part, "text"), join=join)
    else:
        add_blocks(builder, part)


def count_tokens(builder: TranscriptBuilder, usage: Any) -> None:
    fresh, written, cached = (
        as_int(first(usage, f"input{name.title().replace('_', '')}", f"input_{name}")) or 0
        for name in ("other", "cache_creation", "cache_read")
    )
    builder.usage(None, fresh + written + cached, cached, as_dict(usage).get("output"))
