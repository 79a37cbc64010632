"""Tells what the person typed from all else that Gemini CLI sends in their name."""

from __future__ import annotations

import re
from textwrap import dedent
from typing import Any

from ssg.model import File, Text, UserPart
from ssg.readers.common.content.blocks import block_file, content_blocks
from ssg.readers.common.values import as_str

_CONTEXT = ("<session_context>", "This is the Gemini CLI. We are setting up the context")
_SNAPSHOT = ("<state_snapshot>", "<scratchpad>")
_INJECTED = (
    "<hook_context>",
    "<system_note>",
    "Here is the user's editor context",
    "Here is a summary of changes in the user's editor context",
    "System: Please continue.",
    "System: Potential loop detected.",
)
_REFERENCES, _REFERENCES_END = "--- Content from referenced files ---", "--- End of content ---"
_REFERENCE = re.compile(r"^Content from @(.+):\n", re.M)
_SHELL, _SHELL_RESULT = (
    "I ran the following shell command:\n```sh\n",
    "\n```\n\nThis produced the following result:\n```\n",
)
_SECTION = re.compile(r"<([a-z_]{1,40})>")


def texts(content: Any) -> list[str]:
    return [text for part in content_blocks(content) if not part.get("thought") and (text := as_str(part.get("text")))]


def is_context(text: str) -> bool:
    return text.lstrip().startswith(_CONTEXT)


def is_snapshot(text: str) -> bool:
    """The summary that stands in for the conversation after compression."""
    return text.lstrip().startswith((*_SNAPSHOT, "```xml")) and "</state_snapshot>" in text


def _own_text(content: Any) -> str:
    injected = _CONTEXT + _INJECTED
    return "".join(text for text in texts(content) if not text.lstrip().startswith(injected) and not is_snapshot(text))


def typed_text(message: dict[str, Any]) -> str:
    text = _own_text(message.get("displayContent")) or _own_text(message.get("content"))
    return text.partition(_REFERENCES)[0].partition("\n\n<hook_context>")[0].strip()


def prompt_parts(message: dict[str, Any]) -> list[UserPart]:
    """The prompt, with the images and `@` files that came with it."""
    content = message.get("content")
    if any(part.get("functionResponse") for part in content_blocks(content)):
        return []  # Results again, which their calls already hold.
    references = _own_text(content).partition(_REFERENCES)[2].removesuffix(_REFERENCES_END)
    _, *pairs = _REFERENCE.split(references)
    images = [file for part in content_blocks(content) if (file := block_file(part))]
    files = [File(name=name, text=text.strip("\n")) for name, text in zip(pairs[::2], pairs[1::2], strict=True)]
    return [Text(text=typed_text(message)), *(file for file in files if file.text or not images), *images]


def shell_escape(text: str) -> tuple[str, str] | None:
    """The command and output of a `!` line."""
    command, found, output = text.removeprefix(_SHELL).partition(_SHELL_RESULT)
    return (command, output.removesuffix("```").rstrip("\n")) if found and text.startswith(_SHELL) else None


def snapshot_markdown(text: str) -> str:
    """A snapshot's XML sections as Markdown, without the scratchpad before them."""
    body = text.rpartition("</state_snapshot>")[0].rpartition("<state_snapshot>")[2]
    sections, position = [], 0
    while (opening := _SECTION.search(body, position)) and (end := body.find(f"</{opening[1]}>", opening.end())) >= 0:
        sections.append(
            f"**{opening[1].replace('_', ' ').capitalize()}**\n\n{dedent(body[opening.end() : end]).strip()}"
        )
        position = end + len(opening[0]) + 1
    return "\n\n".join([*sections, dedent(body[position:]).strip()]).strip()
