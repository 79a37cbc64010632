"""A whole turn in one message: with `segments` in order, or in the older form, with `thinking` and `tools` apart."""

from __future__ import annotations

from typing import Any

from ssg.readers.common.builder import TranscriptBuilder
from ssg.readers.common.content.blocks import split_content
from ssg.readers.common.values import as_dict, as_int, as_list, as_str, first, first_str, to_text

_TYPE_KEYS = ("type", "kind")
_NAME_KEYS = ("name", "tool", "tool_name")
_RESULT_KEYS = ("output", "result")
_NOT_ARGUMENTS = (*_TYPE_KEYS, *_NAME_KEYS, *_RESULT_KEYS, "id", "args", "arguments", "truncated", "error", "is_error")
_SPELLINGS = {"tPath": "path", "tOffset": "offset", "tLimit": "limit"}


def is_turn(message: dict[str, Any]) -> bool:
    older = not isinstance(message.get("content"), list) and first(message, "thinking", "tools") is not None
    return older or message.get("segments") is not None


def add_turn(message: dict[str, Any], builder: TranscriptBuilder, own_id: str) -> None:
    segments, tools = as_list(message.get("segments")), as_list(message.get("tools"))
    thinking = split_content(message.get("thinking"))[0]
    builder.reply(unordered=not segments and bool(tools or thinking.strip()), id=own_id)
    if segments:
        sound = [_add_segment(segment, builder) for segment in segments]
    else:
        builder.thinking(thinking)
        sound = [_add_tool({"name": tool} if isinstance(tool, str) else as_dict(tool), builder) for tool in tools]
    for _ in range(sound.count(False) + (not isinstance(message.get("segments"), list | None))):
        builder.log.skip("a malformed segment", builder.line)
    builder.text(split_content(first(message, "text", "content", "answer"))[0], final=True)
    if error := message.get("error"):
        builder.notice("error", text="" if error is True else to_text(error))
    elif message.get("stopped"):
        builder.notice("interrupted")


def _add_segment(segment: Any, builder: TranscriptBuilder) -> bool:
    kind = first_str(segment, *_TYPE_KEYS).lower().replace("_", "-")
    if kind in ("tool", "tool-call", "tool-use"):
        return _add_tool(segment, builder)
    texts = [text for key in ("text", "thinking", "content") if isinstance(text := as_dict(segment).get(key), str)]
    if kind not in ("thinking", "reasoning", "thought", "text") or not texts:
        return False
    (builder.text if kind == "text" else builder.thinking)(texts[0])
    return True


def _add_tool(tool: dict[str, Any], builder: TranscriptBuilder) -> bool:
    name = first_str(tool, *_NAME_KEYS)
    if not name:
        return False
    args = {_SPELLINGS.get(key, key): value for key, value in tool.items() if key not in _NOT_ARGUMENTS}
    given = first(tool, "args", "arguments")
    call = builder.call(name, args | as_dict(given) if args or isinstance(given, dict) else given)
    # These records seldom hold results, so a call without one has not failed.
    failed = tool.get("error") or tool.get("is_error")
    call.set(status="error" if failed else "completed", truncated=tool.get("truncated") is True)
    call.output = to_text(first(tool, *_RESULT_KEYS)) or as_str(tool.get("error"))
    if (offset := as_int(args.get("offset"))) is not None and call.output and offset >= 0:
        call.set(first_line=offset + 1)
    return True
