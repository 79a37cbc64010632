"""Content blocks as Anthropic's API spells them, which many logs follow, with the near spellings of other vendors."""

from __future__ import annotations

from typing import Any

from ssg.model import File, Source, Text
from ssg.readers.common.builder import TranscriptBuilder
from ssg.readers.common.content.media import file_from_base64, file_from_url
from ssg.readers.common.opening.json_text import parse_json
from ssg.readers.common.values import as_dict, as_str, dicts, dig, first, first_str, keyword, to_text

_TEXT = ("text", "input_text", "output_text")
_FILES = ("image", "image_url", "input_image", "output_image", "document", "file", "input_file", "audio", "input_audio")
_ADVICE = ("advisor_result", "advisor_redacted_result")
_CALLS = ("tool_use", "server_tool_use", "mcp_tool_use")


def content_blocks(content: Any) -> list[dict[str, Any]]:
    """Content as a list of blocks, whether it is a string, one block or a list of either."""
    items = content if isinstance(content, list) else [content]
    return [item if isinstance(item, dict) else {"type": "text", "text": to_text(item)} for item in items]


def _type(block: dict[str, Any]) -> str:
    return keyword(block) or ("text" if isinstance(block.get("text"), str) else "")


def block_file(block: Any) -> File | None:
    """The image or document in a block, if it is one."""
    block = as_dict(block)
    inline = first(block, "inlineData", "inline_data")
    if _type(block) not in _FILES and not inline:
        return None
    inner = inline or first(block, "source", "image_url", "file", "image")
    fields = block | (inner if isinstance(inner, dict) else {"url": inner or block.get("url")})
    name = first_str(fields, "name", "filename", "file_name", "title")
    media_type = first_str(fields, "media_type", "mediaType", "mimeType", "mime_type", "mime")
    if as_dict(inner).get("type") == "text":
        return File(name=name, media_type=media_type, text=as_str(fields.get("data")))
    if data := first_str(fields, "data", "base64", "file_data"):
        return file_from_base64(data, name, media_type)
    return file_from_url(first_str(fields, "url", "uri", "file_url", "path"), name, media_type)


def split_content(content: Any) -> tuple[str, tuple[File, ...]]:
    """A tool's result as text and files. What is neither is shown as JSON."""
    if isinstance(content, str):
        return content, ()
    if isinstance(content, list) and not any(_type(block) for block in dicts(content)):
        return ("\n".join(content) if all(isinstance(item, str) for item in content) else to_text(content)), ()
    texts, files = [], []
    for block in content_blocks(content):
        if file := block_file(block):
            files.append(file)
        elif _type(block) in _TEXT or _type(block) in _ADVICE:
            texts.append(to_text(block.get("text")))
        elif _type(block) == "tool_reference":
            texts.append(as_str(block.get("tool_name")))
        else:
            texts.append(to_text(block))
    return "\n".join(filter(None, texts)), tuple(files)


def error_message(text: str) -> str:
    """An API's error with the JSON body, if it ends in one, cut down to its message."""
    status, brace, rest = text.partition("{")
    body = parse_json(brace + rest)
    message = as_str(dig(body, "error", "message")) or first_str(body, "detail")
    return status + message if message else text


def add_blocks(builder: TranscriptBuilder, content: Any, *, join: bool = False) -> None:
    """Add the content of an agent's message. With `join`, its text and thinking are chunks of a stream."""
    for block in content_blocks(content):
        kind = _type(block)
        if kind in _TEXT:
            builder.text(as_str(block.get("text")), join=join)
            for source in _sources(block.get("citations")):
                builder.add(source)
        elif kind in ("thinking", "reasoning", "think"):
            builder.thinking(first_str(block, "thinking", "think", "text"), join=join)
        elif kind in _CALLS:
            builder.call(as_str(block.get("name")), block.get("input"), as_str(block.get("id")))
        elif kind.endswith("tool_result"):
            _add_result(builder, block)
        elif file := block_file(block):
            builder.add(file)
        elif kind != "redacted_thinking":
            builder.unknown("block", block.get("type"))


def user_parts(builder: TranscriptBuilder, content: Any) -> list[Text | File]:
    """What the person said or attached. Tool results, which travel in the user's messages, go to their calls."""
    parts: list[Text | File] = []
    for block in content_blocks(content):
        kind = _type(block)
        if kind in _TEXT:
            parts.append(Text(text=as_str(block.get("text"))))
        elif kind.endswith("tool_result"):
            _add_result(builder, block)
        elif file := block_file(block):
            parts.append(file)
        else:
            builder.unknown("block", block.get("type"))
    return parts


def _add_result(builder: TranscriptBuilder, block: dict[str, Any]) -> None:
    content = block.get("content")
    sources = _sources(content) if _type(block) == "web_search_tool_result" else ()
    output, files = ("", ()) if sources else split_content(content)
    failed = bool(block.get("is_error")) or _type(as_dict(content)).endswith("_error")
    call_id, name = as_str(block.get("tool_use_id")), as_str(block.get("name"))
    builder.result(call_id, output, error=failed, name=name, files=files, sources=sources)


def _sources(items: Any) -> tuple[Source, ...]:
    return tuple(
        Source(url=url, title=as_str(item.get("title"))) for item in dicts(items) if (url := as_str(item.get("url")))
    )
