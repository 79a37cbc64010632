"""The text of messages. Codex sends its own context in the user's role, and has the model write marks for its apps."""

from __future__ import annotations

import re
from typing import Any

from ssg.model import Artifact, File, Text, UserPart
from ssg.readers.common import Builder, block_file, first_str, parse_role
from ssg.readers.common.blocks import content_blocks

_OPENING_TAG = re.compile(r"<([A-Za-z_][\w-]{0,60})[^<>\n]{0,300}>")
_NOTICES = ("turn_aborted", "subagent_notification", "user_action", "user_shell_command")
_CONTEXT = (
    *("environment_context", "user_instructions", "recommended_plugins", "plugins_instructions", "skill"),
    *("permissions", "INSTRUCTIONS", "codex_internal_context", "goal_context", "hook_prompt"),
)
_CONTEXT_STARTS = (
    "# AGENTS.md instructions",
    "Warning: apply_patch was requested via ",
    "Warning: The maximum number of unified exec processes",
    "Warning: Your account was flagged for potentially high-risk",
)
_IMAGE_BRACKET = re.compile(r"</?image\b[^\n]*>")
_REQUEST = re.compile(r"^## My request(?: for Codex)?:", re.M)
_MENTION = re.compile(r"^## ([^\n]{1,255}?): (?:/|[A-Za-z]:[\\/]|\\\\)", re.M)
_IMAGE_SUFFIXES = (".png", ".jpg", ".jpeg", ".gif", ".webp")

_DIRECTIVE = re.compile(r"::([a-z][a-z-]*)\{(.*)\}\s*")
_ATTRIBUTE = re.compile(r'\b(\w{1,20})="((?:[^"\\]|\\.)*+)"')
_WEB_CITATION = re.compile("\ue200[^\ue200\ue201]*\ue201")
_FILE_CITATION = re.compile(r"【F:([^†【】`\n]+)†L(\d+)(?:-L\d+)?】")


def between(text: str, tag: str) -> str:
    """The text inside a tag."""
    inside = text.partition(f"<{tag}>")[2]
    return (inside.rpartition(f"</{tag}>")[0] or inside).strip("\n")


def split_user(content: Any, typed: set[str]) -> tuple[list[UserPart], list[tuple[str, str]]]:
    """What the person sent, and the tag and text of each part that Codex added."""
    parts: list[UserPart] = []
    added: list[tuple[str, str]] = []
    blocks = content_blocks(content)
    files = [block_file(block) for block in blocks]
    has_images = any(files)
    for block, file in zip(blocks, files, strict=True):
        text = first_str(block, "text")
        if file:
            parts.append(file)
        elif tag := _added_tag(text.strip(), typed):
            added.append((tag, text))
        elif text.strip() and not _IMAGE_BRACKET.fullmatch(text):
            parts += _request(text, has_images)
    return parts, added


def is_prompt(message: dict[str, Any], typed: set[str]) -> bool:
    return parse_role(message.get("role")) == "user" and bool(split_user(message.get("content"), typed)[0])


def _added_tag(text: str, typed: set[str]) -> str:
    if text.startswith(_CONTEXT_STARTS):
        return "instructions"
    opening = _OPENING_TAG.match(text)
    if not opening:
        return ""
    tag = opening[1]
    closed = text.endswith(f"</{tag}>")
    if tag in _NOTICES or tag in _CONTEXT:
        return tag if closed or text not in typed else ""
    # Each release brings new tags. Where the log says what was typed, the rest can be told from it.
    return tag if closed and typed and text not in typed else ""


def _request(text: str, has_images: bool) -> list[UserPart]:
    """Editors put the open tabs and attached files before what was typed."""
    request = _REQUEST.search(text) if text.lstrip().startswith(("# ", "## My request", "<")) else None
    if not request:
        return [Text(text=text)]
    names = _MENTION.findall(text[: request.start()].partition("# Files mentioned by the user:")[2])
    files = [File(name=name) for name in names if not (has_images and name.lower().endswith(_IMAGE_SUFFIXES))]
    return [Text(text=text[request.end() :].strip()), *files]


def add_passage(builder: Builder, text: str, *, final: bool = False) -> None:
    """Add what the agent wrote. A plan that it proposes becomes a part of its own."""
    lines: list[str] = []
    block, fenced = "", False

    def flush() -> None:
        body = "\n".join(lines).strip("\n")
        lines.clear()
        if not block:
            builder.text(_FILE_CITATION.sub(r" (`\1:\2`)", _WEB_CITATION.sub("", body)), final=final)
        elif block == "proposed_plan" and body:
            builder.add(Artifact(text=body, kind="plan"))

    for line in text.split("\n"):
        mark = line.strip()
        fenced ^= mark.startswith(("```", "~~~"))
        if block and mark == f"</{block}>":
            flush()
            block, fenced = "", False
        elif not fenced and not block and mark in ("<proposed_plan>", "<oai-mem-citation>"):
            flush()
            block = mark[1:-1]
        elif not fenced and (directive := _DIRECTIVE.fullmatch(line)):
            lines += _directive(directive[1], directive[2])
        else:
            lines.append(line)
    flush()


def _directive(name: str, attributes: str) -> list[str]:
    """Most such lines only make the desktop app show a button. A review comment has something to say."""
    if name != "code-comment":
        return []
    fields = {key: value.replace('\\"', '"').replace("\\n", "\n") for key, value in _ATTRIBUTE.findall(attributes)}
    place = f" (`{fields['file']}`)" if "file" in fields else ""
    return ["", f"**{fields.get('title', 'Comment')}**{place}: {fields.get('body', '')}", ""]
