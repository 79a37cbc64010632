"""Open models write their thinking and their calls into the text, between tags."""

from __future__ import annotations

import re
from collections.abc import Iterator

from ssg.readers.common.content.tags import split_tags

_THINKING = ("think", "thinking")
_REASONING = re.compile(r"\s*<reasoning>")


def split_prose(text: str) -> Iterator[tuple[str, str]]:
    """Pairs of `think`, `tool_call` or nothing, and the text."""
    thought, closing, rest = text.partition("</think>")
    # A chat template often supplies the opening tag, which is then not in the log. A tag in code is only a mention.
    if closing and "<think>" not in thought and not thought.endswith("`") and thought.count("```") % 2 == 0:
        yield "think", thought.strip()
        text = rest.lstrip()
    pieces = list(split_tags(text, *_THINKING, "tool_call"))
    for tag, body, _ in pieces:
        yield "think" if tag in _THINKING else tag, body.strip() if len(pieces) > 1 else body


def leading_reasoning(text: str) -> tuple[str, str]:
    """The thinking in `<reasoning>` tags that open a passage, one for each streamed chunk, and the rest of it."""
    chunks, position = [], 0
    while opening := _REASONING.match(text, position):
        end = text.find("</reasoning>", opening.end())
        chunks.append(text[opening.end() : end if end >= 0 else None])
        position = end + len("</reasoning>") if end >= 0 else len(text)
    return "".join(chunks).strip(), text[position:].lstrip() if chunks else text
