"""Claude.ai's data export, and single chats saved from its web API."""

from __future__ import annotations

from collections.abc import Iterator

from ssg.model import File, Text, Transcript, UserPart
from ssg.readers.claude_ai.replies import SILENT, Replies, blocks_of
from ssg.readers.common.accounting.keys import type_names
from ssg.readers.common.branches import kept_branch
from ssg.readers.common.builder import TranscriptBuilder
from ssg.readers.common.content.blocks import block_file
from ssg.readers.common.exports import is_export, read_export
from ssg.readers.common.log import Log
from ssg.readers.common.values import Record, as_str, dicts, first, first_str, parse_role, parse_time, unix_seconds

_ROOT = "00000000-0000-4000-8000-000000000000"
_FINISHED = ("end_turn", "stop_sequence", "user_canceled", "refusal")

DROPPED = """
    summary summaries account project type=knowledge display_content type=tool_use/message type=tool_result/message
    approval_options context citations
"""
DROPPED += type_names(SILENT)
FILTERED = """
    chat_messages/text chat_messages/content/type=text/text chat_messages/content/type=thinking/thinking
    chat_messages/content/type=tool_use/input chat_messages/content/type=tool_result/content/text
    chat_messages/attachments/extracted_content
"""


def detect(log: Log) -> bool:
    return is_export(log, "chat_messages", lambda value: isinstance(value, list))


def read(log: Log) -> Iterator[Transcript]:
    return read_export(log, "chat_messages", lambda record, line: _conversation(log, record, line))


def _conversation(log: Log, record: Record, line: int) -> Transcript:
    messages = dicts(record["chat_messages"])
    kept = _kept(messages, as_str(record.get("current_leaf_message_uuid")))
    builder = TranscriptBuilder(log)
    builder.model(record.get("model"))
    replies = Replies(builder)

    def add(message: Record) -> None:
        if _role(message) == "user":
            builder.user(_prompt(message))
        elif _role(message) == "assistant":
            replies.add(message)
        elif _role(message) != "system":
            builder.unknown("message", message.get("sender"))

    builder.add_records([(line, message) for message in kept], add, key="uuid", time="created_at")
    return builder.finish(
        id=first_str(record, "uuid", "id"),
        title=first_str(record, "name", "title").strip(),
        agent="Claude",
        started=parse_time(record.get("created_at")),
        finished=True if kept and kept[-1].get("stop_reason") in _FINISHED else None,
        rewound=_prompts(messages) - _prompts(kept),
    )


def _role(message: Record) -> str:
    return parse_role(first(message, "sender", "role"))


def _prompts(messages: list[Record]) -> int:
    return sum(_role(message) == "user" for message in messages)


def _kept(messages: list[Record], leaf: str) -> list[Record]:
    """The list also holds abandoned branches. A message whose parent is lost follows the one before it."""
    if not any(message.get("parent_message_uuid") for message in messages):
        return messages
    by_id = {as_str(message.get("uuid")) or f"#{index}": message for index, message in enumerate(messages)}
    roots = (_ROOT, messages[0].get("parent_message_uuid", _ROOT))
    parents = {}
    for previous, (key, message) in zip(["", *by_id], by_id.items(), strict=False):
        parent = message.get("parent_message_uuid", "")
        parents[key] = "" if parent in roots else as_str(parent) if as_str(parent) in by_id else previous
    return [by_id[key] for key in kept_branch(parents, leaf, lambda key: unix_seconds(by_id[key].get("created_at")))]


def _prompt(message: Record) -> list[UserPart]:
    parts: list[UserPart] = []
    for block in blocks_of(message):
        if block["type"] in ("text", "voice_note"):
            parts.append(Text(text=as_str(block.get("text"))))
        elif file := block_file(block):
            parts.append(file)
    attachments = dicts(message.get("attachments"))
    for attachment in attachments:
        kind = first_str(attachment, "file_type")
        name, text = first_str(attachment, "file_name") or "Pasted text", first_str(attachment, "extracted_content")
        parts.append(File(name=name, media_type=kind if "/" in kind else "", text=text))
    # Exports list an attachment again among the files, which have no content.
    attached = {first_str(attachment, "file_name") for attachment in attachments}
    names = (first_str(file, "file_name") for file in dicts(first(message, "files_v2", "files")))
    return parts + [File(name=name or "file") for name in names if name not in attached]
