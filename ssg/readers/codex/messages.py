"""The text of messages. Codex sends its own context in the user's role, and has the model write marks for its apps."""

from __future__ import annotations

import re
from typing import Any

from msgspec.structs import replace

from ssg.model import Artifact, File, Text, UserPart
from ssg.readers.common.builder import TranscriptBuilder
from ssg.readers.common.content.blocks import block_file, content_blocks
from ssg.readers.common.content.tags import inner, split_tags
from ssg.readers.common.opening.json_text import parse_json
from ssg.readers.common.values import dicts, dig, first_str, parse_role, to_text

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

_DIRECTIVE = re.compile(r"::([a-z][a-z-]*)\{(.*)\}")
_ATTRIBUTE = re.compile(r'\b(\w{1,20})="((?:[^"\\]|\\.)*+)"')
_INLINE_DIRECTIVE = re.compile(
    r"``[^`]*+``|`[^`]*+`|(?<![\w\\]):{1,2}codex-([a-z-]{1,40})(?:\[([^\[\]]*+)\])?"
    r'\{((?: *+\w++=(?:"(?:[^"\\]|\\.)*+"|[^\s{}"]++)){0,12}+) *+\}'
)
QUESTION_REPLY = "send_user_message_question_reply"
_WEB_CITATION = re.compile("\ue200[^\ue200\ue201]*\ue201")
_FILE_CITATION = re.compile(r" ?【F:([^†【】`\n]+)†L(\d+)(?:-L\d+)?】")


def split_user(content: Any, typed: set[str]) -> tuple[list[UserPart], list[tuple[str, str]]]:
    """What the person sent, and the tag and text of each part that Codex added."""
    parts: list[UserPart] = []
    added: list[tuple[str, str]] = []
    mentioned: list[str] = []
    for block in content_blocks(content):
        text = first_str(block, "text")
        if file := block_file(block):
            parts.append(file)
        elif tag := _added_tag(text.strip(), typed):
            added.append((tag, text))
        elif text.strip() and not _IMAGE_BRACKET.fullmatch(text):
            text, names = _request(text)
            parts.append(Text(text=text))
            mentioned += names
    # A picture is both mentioned by name and attached without one.
    unnamed = [at for at, part in enumerate(parts) if isinstance(part, File) and not part.name][::-1]
    for name in mentioned:
        if unnamed and name.lower().endswith(_IMAGE_SUFFIXES):
            at = unnamed.pop()
            parts[at] = replace(parts[at], name=name)
        else:
            parts.append(File(name=name))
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


def _request(text: str) -> tuple[str, list[str]]:
    """What was typed, and the names of attached files. Editors put these and the open tabs first."""
    request = _REQUEST.search(text) if text.lstrip().startswith(("# ", "## My request", "<")) else None
    if not request:
        return text, []
    files = text[: request.start()].partition("# Files mentioned by the user:")[2]
    return text[request.end() :].strip(), _MENTION.findall(files)


def answers_in_words(text: str) -> str:
    """The app sends the answers to a question that did not wait for them as JSON. Other text stays as it is."""
    if not text.lstrip().startswith(f"<{QUESTION_REPLY}>"):
        return text
    body = parse_json(inner(text, QUESTION_REPLY, outermost=True).strip())
    paragraphs = []
    for reply in dicts(body if isinstance(body, list) else [body]):
        question, answer = first_str(reply, "question").replace("\n", "\n> "), reply.get("answer")
        words = ", ".join(map(to_text, answer)) if isinstance(answer, list) else to_text(answer)
        paragraphs += [question and f"> {question}", words]
    rest = text.rpartition(f"</{QUESTION_REPLY}>")[2].strip()
    return "\n\n".join(filter(None, (*paragraphs, rest))) if any(paragraphs) else text


def review_in_words(text: str) -> str:
    """The thread that Codex starts for a review answers in JSON. Other text stays as it is."""
    review = parse_json(text.strip().removeprefix("```json").removesuffix("```"))
    if not isinstance(review, dict) or not {"findings", "overall_explanation"} <= review.keys():
        return text
    verdict = first_str(review, "overall_correctness").strip().capitalize()
    paragraphs = [f"**{verdict}.**" if verdict else "", first_str(review, "overall_explanation")]
    for finding in dicts(review["findings"]):
        place = finding.get("code_location")
        file, line = first_str(place, "absolute_file_path"), dig(place, "line_range", "start")
        where = f" (`{file}:{line}`)" if line else f" (`{file}`)"
        paragraphs.append(f"**{first_str(finding, 'title')}**{where if file else ''}: {first_str(finding, 'body')}")
    return "\n\n".join(filter(None, paragraphs)) or text


def compaction_summary(message: str) -> str:
    """The summary, without the line before it that instructs the model."""
    has_preamble = message.lstrip().startswith("Another language model started to solve this problem")
    return message.lstrip().partition("\n")[2].strip() if has_preamble else message


def add_passage(builder: TranscriptBuilder, text: str, *, final: bool = False) -> None:
    """Add what the agent wrote. A plan that it proposes becomes a part of its own."""
    for piece in split_tags(text, "proposed_plan", "oai-mem-citation"):
        if not piece.tag:
            builder.text(_prose(piece.text), final=final)
        elif piece.tag == "proposed_plan" and piece.text.strip():
            builder.add(Artifact(text=piece.text.strip(), kind="plan"))


def _prose(text: str) -> str:
    lines: list[str] = []
    fenced = False
    for line in text.split("\n"):
        fenced ^= line.lstrip().startswith(("```", "~~~"))
        if fenced:
            lines.append(line)
        elif directive := _DIRECTIVE.fullmatch(line.rstrip()):
            lines += _directive(directive[1], directive[2])
        else:
            line = _INLINE_DIRECTIVE.sub(_inline_directive, line) if ":codex-" in line else line
            lines.append(_FILE_CITATION.sub(r" (`\1:\2`)", _WEB_CITATION.sub("", line)))
    return "\n".join(lines).strip("\n")


def _inline_directive(found: re.Match[str]) -> str:
    """The app shows a file's name or a button. What is in code, or is not understood, stays as it is."""
    fields = dict(_ATTRIBUTE.findall(found[3] or ""))
    if found[1] == "file-citation" and (name := re.split(r"[/\\]", fields.get("path", ""))[-1].replace("`", "")):
        line = fields.get("line_range_start")
        return f"`{name}:{line}`" if line else f"`{name}`"
    return found[2] or (found[1] == "followup" and fields.get("prompt")) or found[0]


def _directive(name: str, attributes: str) -> list[str]:
    """Most such lines only make the desktop app show a button. A review comment has something to say."""
    if name != "code-comment":
        return []
    fields = {key: value.replace('\\"', '"').replace("\\n", "\n") for key, value in _ATTRIBUTE.findall(attributes)}
    place = f" (`{fields['file']}`)" if "file" in fields else ""
    return ["", f"**{fields.get('title', 'Comment')}**{place}: {fields.get('body', '')}", ""]
