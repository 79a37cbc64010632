"""A stored document's messages and their parts."""

from __future__ import annotations

from itertools import takewhile
from typing import Any

from msgspec.structs import replace

from ssg.model import Artifact, Cut, File, Notice, Reasoning, Source, Text, ToolCall, Transcript, UserPart
from ssg.readers.common.builder import TranscriptBuilder
from ssg.readers.common.content.blocks import block_file, content_blocks, split_content
from ssg.readers.common.content.media import file_from_base64
from ssg.readers.common.values import (
    as_int,
    as_list,
    as_str,
    dicts,
    first,
    first_str,
    keyword,
    parse_role,
    parse_time,
    seconds_between,
)
from ssg.readers.stored.fields import anchor, checked_file, read_fields
from ssg.readers.stored.results import add_result
from ssg.readers.stored.turns import add_turn, is_turn

_PARTS = {"text": Text, "reasoning": Reasoning, "thinking": Reasoning, "artifact": Artifact, "source": Source}
HIDDEN_PARTS = ("context-file", "skill", "hook-context")
_CHIPS = ("workspace-file-reference", "skill-invocation")


def message_list(record: dict[str, Any]) -> list[Any] | None:
    lists = (record.get(key) for key in ("messages", "chat", "history", "turns", "conversation"))
    return next((value for value in lists if isinstance(value, list)), None)


def message_role(message: dict[str, Any]) -> str:
    name = first_str(message, "role", "who", "sender", "author", "from")
    return "notice" if name.lower() == "notice" else parse_role(name)


def transcript_from(document: dict[str, Any], builder: TranscriptBuilder, line: int | None = None) -> Transcript:
    for number, message in enumerate(as_list(message_list(document)), 1):
        if not builder.depth:
            builder.log.where = f"message {number}"
        if not isinstance(message, dict):
            builder.log.skip("a message that is not a JSON object", line)
            continue
        with builder.record(line, message.get("id"), first(message, "time", "created_at", "timestamp")):
            builder.time = read_fields(Notice, {"time": message.get("time")}, builder).get("time") or builder.time
            add_message(message, builder)
    if not builder.depth:
        builder.log.where = ""
    document = document | {"id": as_str(document.get("id"))}
    skip = ["messages", "system_prompt"] if builder.depth else ["messages"]
    fields = read_fields(Transcript, document, builder, skip=skip)
    return replace(builder.finish(system_prompt=_system_prompt(document)), **{"started": None} | fields)


def _system_prompt(document: dict[str, Any]) -> str:
    opening = takewhile(lambda message: message_role(message) == "system", dicts(message_list(document)))
    return "\n\n".join(split_content(first(message, "content", "text", "message") or "")[0] for message in opening)


def add_message(message: dict[str, Any], builder: TranscriptBuilder) -> None:
    """Add a message in any of the forms. The builder must be at it."""
    role, own_id = message_role(message), anchor(message.get("id"))
    content = first(message, "content", "text", "message")
    parts = [] if content is None else content_blocks(content)
    if role == "notice":
        fields = read_fields(Notice, message, builder, skip=["id", "time"])
        builder.notice(fields.pop("kind", "info"), **fields, id=own_id)
    elif role == "user":
        pending, numbered = message.get("pending") is True, message.get("numbered") is not False
        builder.user(_user_parts(parts, builder), pending=pending, numbered=numbered, id=own_id)
    elif role == "assistant" and is_turn(message):
        add_turn(message, builder, own_id)
    elif role in ("assistant", "tool"):
        if role == "assistant":
            builder.reply(unordered=message.get("unordered") is True, id=own_id)
            builder.thinking(as_str(message.get("thinking")))
        for part in parts:
            if role == "tool" and _type(part) == "text":
                part = message | {"type": "tool-result", "result": part.get("text")}
            _add_agent_part(part, builder)
    elif role != "system":
        builder.unknown("message", message.get("role"))


def _type(part: dict[str, Any]) -> str:
    return keyword(part).replace("_", "-") or ("text" if "text" in part else "")


def _user_parts(parts: list[dict[str, Any]], builder: TranscriptBuilder) -> list[UserPart]:
    found: list[UserPart] = []
    for part in parts:
        kind = _type(part)
        if kind == "file-reference":
            start, end = as_int(part.get("start_line")), as_int(part.get("end_line"))
            lines = f":{start}-{end}" if start and end and end != start else f":{start}" if start else ""
            found.append(File(name=as_str(part.get("file_name")) + lines, text=as_str(part.get("content"))))
        elif kind in _CHIPS:
            found.append(File(name=first_str(part, "name", "file_name", "skill_name", "path") or kind))
        elif kind in ("tool-result", "hook-notice"):
            _add_agent_part(part, builder)
        elif isinstance(value := _plain_part(part, builder), Text | File | Cut):
            found.append(value)
        elif value:
            builder.log.skip(f"a {kind} part in a user's message", builder.line)
    return found


def _add_agent_part(part: dict[str, Any], builder: TranscriptBuilder) -> None:
    kind = _type(part)
    if kind == "tool-call":
        _add_call(part, builder)
    elif kind == "tool-result":
        add_result(part, builder)
    elif kind == "hook-notice":
        builder.notice("info", text=as_str(part.get("text")))
    elif value := _plain_part(part, builder):
        builder.add(value)


def _plain_part(
    part: dict[str, Any], builder: TranscriptBuilder
) -> Text | Reasoning | Artifact | Source | File | Cut | None:
    kind, own_id = _type(part), anchor(part.get("id"))
    if kind == "file":
        file = File(**read_fields(File, part, builder, skip=["id", "data"]), id=own_id)
        found = file_from_base64(part.get("data"), file.name, file.media_type)
        return checked_file(replace(file, data=found.data, text=file.text or found.text))
    if kind == "cut":
        return Cut(**read_fields(Cut, part, builder, skip=["id"]), id=own_id)
    if cls := _PARTS.get(kind):
        main = "url" if cls is Source else "text"
        text = first_str(part, main, kind)
        # An empty part is dropped, unless it has an id: then it was written from the model, and must come back.
        if not text.strip() and not own_id:
            return None
        fields = read_fields(cls, part, builder, skip=["id", main])
        fields[main] = text
        if cls is Reasoning and (seconds := seconds_between(part.get("created_at"), part.get("completed_at"))):
            fields["seconds"] = seconds
        return cls(**fields, id=own_id)
    if not (file := block_file(part)) and kind not in HIDDEN_PARTS:
        builder.unknown("part", part.get("type"))
    return file


def _add_call(part: dict[str, Any], builder: TranscriptBuilder) -> None:
    name, own_id = first_str(part, "tool_name", "name"), anchor(part.get("id"))
    fields = read_fields(ToolCall, part, builder, skip=["id", "tool_name", "subagent", "args"])
    if isinstance(child := part.get("subagent"), dict):
        fields["subagent"] = transcript_from(child, builder.child(own_id or builder.new_id("p")))
    args = part.get("args")
    if "kind" in fields and "tool_call_id" not in part and isinstance(args, dict | None):
        builder.add(ToolCall(tool_name=name, id=own_id, args=args or {}, **fields))
    else:
        call = builder.call(name, args, first_str(part, "tool_call_id", "id"), id=own_id)
        call.set(started=parse_time(part.get("created_at")))
        call.set(**fields)
