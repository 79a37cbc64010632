"""LangChain's messages, flat, as constructors or as stored: a bare list, or the state of a LangGraph graph."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from ssg.model import Transcript
from ssg.readers.common.builder import TranscriptBuilder
from ssg.readers.common.content.blocks import content_blocks, user_parts
from ssg.readers.common.log import Log
from ssg.readers.common.values import (
    Record,
    as_dict,
    as_list,
    as_str,
    dicts,
    dig,
    first,
    first_str,
    keyword,
    parse_role,
    parse_time,
)
from ssg.readers.messages.chat import is_message
from ssg.readers.messages.dialogue import Dialogue
from ssg.readers.messages.envelope import find_messages, first_messages, message_lists, run_facts

_TYPES = ("human", "ai", "tool", "system", "function", "chat", "remove")
_CALLS = ("tool_use", "tool_call", "function_call", "invalid_tool_call", "tool_call_chunk")

DROPPED = """
    type=remove artifact additional_kwargs response_metadata usage_metadata invalid_tool_calls/error
"""


def detect(log: Log) -> bool:
    return any(map(_is_langchain, first_messages(log, _find)))


def read(log: Log) -> Iterator[Transcript]:
    for record, entries in message_lists(log, _find):
        dialogue = Dialogue(TranscriptBuilder(log))
        is_plain_list = any(is_message(item) for _, item in entries)
        for line, item in entries:
            message = _unwrap(as_dict(item))
            with dialogue.builder.record(line, message.get("id"), first(message, "timestamp", "created_at")):
                if is_plain_list and not is_message(item) and message.get("type") == "human":
                    # Read as a plain list, which settings may count on, the file has no such prompt.
                    dialogue.ask(user_parts(dialogue.builder, message.get("content")), numbered=False)
                elif isinstance(item, dict):
                    _add(dialogue, message)
                elif item is not None:
                    log.skip("a message that is not a JSON object", line)
        name = first_str(record, "conversation_id", "session_id", "id", "task_id", "instance_id")
        trial, thread = as_str(record.get("trial")), "" if is_plain_list else first_str(record, "thread_id")
        yield dialogue.finish(
            **run_facts(record, record),
            agent="LangChain",
            id=f"{name}-{trial}" if name and trial else name or thread,
            title=first_str(record, "title", "instance_id").strip(),
            started=parse_time(first(record, "created_at", "createdAt", "created", "timestamp", "ts")),
        )


def _find(record: Record) -> list[Any] | None:
    """A server's thread and a checkpoint hold the state one level down."""
    state = first(as_dict(record.get("checkpoint")) or record, "values", "channel_values")
    return as_list(dig(state, "messages")) or find_messages(record)


def _unwrap(item: Record) -> Record:
    """A message in the flat spelling."""
    kind, fields = keyword(item), item
    if kind == "constructor":
        kind, fields = as_str(dig(item, "id", -1)).lower(), as_dict(item.get("kwargs"))
    elif "content" not in item and "content" in as_dict(item.get("data")):
        fields = item["data"]
    kind = kind.removesuffix("chunk").removesuffix("message")
    return fields | {"type": kind} if kind in _TYPES else item


def _is_langchain(item: Record) -> bool:
    message = _unwrap(item)
    is_stored = "content" not in item and item.get("type") in ("human", "ai")
    marked = is_stored or "lc" in item or bool(message.keys() & {"additional_kwargs", "response_metadata"})
    return marked and message.get("type") in _TYPES and "content" in message


def _add(dialogue: Dialogue, message: Record) -> None:
    role, content = parse_role(first(message, "role", "type")), message.get("content")
    # LangChain's own messages have a `role` only if their type is `chat`.
    is_own = message.get("type") in _TYPES or (role and "role" not in message)
    if role == "user" or not is_own:
        dialogue.add(message)
    elif role == "assistant":
        _reply(dialogue, message)
    elif role == "tool":
        status = "error" if keyword(message, "status") == "error" else None
        call = dialogue.builder.find(message.get("tool_call_id"))
        if call and call.status == "error":  # The reply to a call that could not be parsed.
            dialogue.result(call, content, "error")
        else:
            dialogue.result(message.get("tool_call_id"), content, status, message.get("name"))
    elif message["type"] != "remove":
        dialogue.say(first(message, "role", "type"), content)


def _reply(dialogue: Dialogue, message: Record) -> None:
    extra, about = as_dict(message.get("additional_kwargs")), as_dict(message.get("response_metadata"))
    dialogue.builder.model(first(about, "model_name", "model", "model_id"))
    if usage := as_dict(message.get("usage_metadata")):
        dialogue.builder.count_tokens(usage, message.get("id"))
    else:
        dialogue.count_tokens(message.get("id"), first(about, "token_usage", "tokenUsage", "usage"))
    dialogue.builder.cost(dig(about, "token_usage", "cost"))
    summary = "\n\n".join(first_str(part, "text") for part in dicts(dig(extra, "reasoning", "summary")))
    dialogue.builder.thinking(first_str(extra, "reasoning_content") or summary)
    valid, invalid = dicts(message.get("tool_calls")), dicts(message.get("invalid_tool_calls"))
    blocks = content_blocks(message.get("content") or first_str(extra, "refusal"))
    calls = valid + invalid or [block for block in blocks if keyword(block) in _CALLS]
    calls = calls or dicts([*as_list(extra.get("tool_calls")), extra.get("function_call")])
    stopped = first_str(about, "finish_reason", "stop_reason").lower() in ("stop", "end_turn")
    dialogue.say("assistant", [block for block in blocks if keyword(block) not in _CALLS], final=stopped and not calls)
    for index, record in enumerate(calls):
        fields = record | as_dict(record.get("function"))
        args = first(fields, "args", "input", "arguments")
        call = dialogue.call(fields.get("name"), args, first(fields, "call_id", "id"))
        if invalid and index >= len(valid):
            dialogue.result(call, fields.get("error"), "error")
