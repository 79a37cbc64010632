"""Saved Coder chats: pages of messages as the API returns them, newest first, with or without the chat's own object.

The pages may come in any order, as an array or one after another. Only the chat's object has the title.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import groupby
from typing import Any

from ssg.model import NoticeKind, Transcript
from ssg.readers.coder.tools import Tools, error_text
from ssg.readers.common.builder import MAX_SUBAGENT_DEPTH, TranscriptBuilder
from ssg.readers.common.calls.tools import tool_kind
from ssg.readers.common.log import Log
from ssg.readers.common.values import Record, as_dict, as_int, as_str, dicts, dig
from ssg.readers.stored.messages import add_message

_MARKERS: dict[str, NoticeKind] = {"chat_summarized": "compaction", "chat_cleared": "session"}

DROPPED = "result/diff|questions|truncated type=context-file type=skill type=hook-context"
FILTERED = "messages/content/args messages/content/result/error|output|content|report"


@dataclass(slots=True)
class _Chat:
    messages: dict[Any, tuple[int, Record]] = field(default_factory=dict)
    queued: dict[Any, tuple[int, Record]] = field(default_factory=dict)
    about: Record = field(default_factory=dict)
    has_more: list[bool] = field(default_factory=list)


def detect(log: Log) -> bool:
    return any(
        "ssg" not in record and (_is_page(record) or any(map(_is_message, [record, *dicts(record.get("messages"))])))
        for record in log.head
    )


def _is_page(record: Record) -> bool:
    return "messages" in record and ("queued_messages" in record or ("has_more" in record and not record["messages"]))


def _is_message(record: Record) -> bool:
    has_parts = "role" in record and isinstance(record.get("content"), list)
    return has_parts and "chat_id" in record and as_int(record.get("id")) is not None


def read(log: Log) -> Iterator[Transcript]:
    chats = _gather(log)
    while chats:
        # A subagent's chat is taken out by its parent, so parents go first.
        yield _transcript(next(iter(chats)), chats, TranscriptBuilder(log))


def _gather(log: Log) -> dict[str, _Chat]:
    chats: dict[str, _Chat] = {}
    abouts, key = [], ""
    for line, record in log.records():
        is_message = "role" in record
        for name in ("messages", "queued_messages"):
            for message in [record] if is_message and name == "messages" else dicts(record.get(name)):
                key = as_str(message.get("chat_id")) or key
                chat = chats.setdefault(key, _Chat())
                found = chat.messages if name == "messages" else chat.queued
                found[as_str(message.get("id")) or len(found)] = (line, message)
        if "has_more" in record and key in chats:
            chats[key].has_more.append(record["has_more"] is True)
        if not is_message:
            about = as_dict(record.get("chat")) or record
            abouts += [(as_str(each.get("id")) or key, each) for each in [about, *dicts(about.get("children"))]]
    for key, about in abouts:
        if key in chats and (about.get("title") or (about.get("last_error") and not chats[key].about)):
            chats[key].about = about
    children = {_child_id(part) for chat in chats.values() for _, m in chat.messages.values() for part in _parts(m)}
    return dict(sorted(chats.items(), key=lambda item: item[0] in children))


def _parts(message: Record) -> list[Record]:
    """Neighbouring pieces of text are one passage."""
    parts: list[Record] = []
    for is_text, run in groupby(filter(None, dicts(message.get("content"))), lambda part: part.get("type") == "text"):
        if is_text:
            parts.append({"type": "text", "text": "".join(as_str(part.get("text")) for part in run)})
        else:
            parts += run
    return parts


def _child_id(part: Record) -> str:
    spawns = part.get("type") == "tool-result" and tool_kind(as_str(part.get("tool_name"))) == "subagent"
    return as_str(dig(part, "result", "chat_id")) if spawns else ""


def _in_order(messages: dict[Any, tuple[int, Record]]) -> list[tuple[int, Record]]:
    return sorted(messages.values(), key=lambda entry: as_int(entry[1].get("id")) or 0)


def _transcript(key: str, chats: dict[str, _Chat], builder: TranscriptBuilder) -> Transcript:
    chat = chats.pop(key)
    if chat.has_more and all(chat.has_more):
        builder.log.warn("holds only part of a chat (has_more is true). Append the chat's other pages to this file.")
    messages = _in_order(chat.messages)
    if builder.depth:  # The opening prompt is the call's target.
        opening = next((entry for entry in messages if entry[1].get("role") == "user"), None)
        messages = [entry for entry in messages if entry is not opening]
    tools = Tools()
    builder.add_records(messages, lambda message: _add(message, chats, builder, tools), time="created_at")
    if chat.about.get("status") == "error":
        with builder.keeping_anchors():
            builder.notice("error", text=error_text(chat.about.get("last_error")))
    for line, message in _in_order(chat.queued):
        builder.at(line, f"queued-{as_str(message.get('id'))}", message.get("created_at"))
        add_message({"role": "user", "content": _parts(message), "pending": True}, builder)
    title, branch = as_str(chat.about.get("title")), as_str(dig(chat.about, "diff_status", "head_branch"))
    return builder.finish(id=key, title=title, agent="" if builder.depth else "Coder", branch=branch)


def _add(message: Record, chats: dict[str, _Chat], builder: TranscriptBuilder, tools: Tools) -> None:
    parts = _parts(message)
    kept = [part for part in parts if as_str(part.get("tool_name")) not in _MARKERS]
    content = message["content"] if isinstance(message.get("content"), str) else kept
    add_message({"role": message.get("role"), "content": content}, builder)
    for part in parts:
        marker = _MARKERS.get(as_str(part.get("tool_name")))
        if marker and part.get("type") == "tool-result":
            builder.notice(marker, text=as_str(dig(part, "result", "summary")))
        child = _child_id(part)
        call = builder.find(part.get("tool_call_id"))
        if call and not marker and part.get("type") == "tool-result":
            tools.refine(call, as_dict(part.get("result")))
        if call and child and child in chats and builder.depth < MAX_SUBAGENT_DEPTH:
            call.set(subagent=_transcript(child, chats, builder.child(child)))
    builder.count_tokens(message.get("usage"), cache="apart")
