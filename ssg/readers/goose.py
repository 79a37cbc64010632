"""Goose: the export of a session, the older JSONL files, and the output of `--output-format stream-json`.

Left out: the blocks in `_DROPPED`, messages that Goose hides from the user, the copy of an output that is meant for the
user alone, `structuredContent`, and of the header `recipe`, `extension_data` and `tools`.
"""

from __future__ import annotations

from collections.abc import Iterator

from ssg.model import File, Transcript
from ssg.readers.common.accounting.keys import type_names
from ssg.readers.common.builder import TranscriptBuilder
from ssg.readers.common.calls.results import is_refusal
from ssg.readers.common.calls.tools import tool_kind
from ssg.readers.common.content.blocks import add_blocks, content_blocks, split_content, user_parts
from ssg.readers.common.harness import without_reminders
from ssg.readers.common.log import Log
from ssg.readers.common.values import (
    Record,
    as_dict,
    as_int,
    as_list,
    as_str,
    dicts,
    dig,
    first,
    first_str,
    keyword,
    parse_time,
)

_REQUESTS = ("toolrequest", "frontendtoolrequest")
_DROPPED = ("toolconfirmationrequest", "actionrequired", "systemnotification", "redactedthinking")

DROPPED = "structuredContent recipe extension_data"
DROPPED += type_names(_DROPPED)
FILTERED = "conversation/content/type=text/text"


def detect(log: Log) -> bool:
    header = log.first_record
    if "working_dir" in header and "message_count" in header:
        return True
    messages = dicts(header.get("conversation")) or [as_dict(record.get("message")) or record for record in log.head]
    return any(
        "userVisible" in as_dict(message.get("metadata"))
        or any("toolCall" in block and block.get("type") == "toolRequest" for block in dicts(message.get("content")))
        for message in messages
        if "created" in message
    )


def read(log: Log) -> Iterator[Transcript]:
    if "conversation" in log.first_record:
        for line, export in log.records():
            yield _session(log, export, ((line, message) for message in dicts(export.get("conversation"))))
    else:
        yield _session(log, {} if "role" in log.first_record else log.first_record, log.records())


def _session(log: Log, header: Record, records: Iterator[tuple[int, Record]]) -> Transcript:
    builder, last_id = TranscriptBuilder(log), None

    def add(record: Record) -> None:
        nonlocal last_id
        if keyword(record, "role") in ("user", "assistant"):
            _message(builder, record, continues=bool(last_id) and last_id == record.get("id"))
            last_id = record.get("id")
        elif keyword(record) == "error":
            builder.notice("error", text=first_str(record, "error"))
        elif record is not header and keyword(record) not in ("complete", "notification", "model_change"):
            builder.unknown("record", first(record, "role", "type"))

    builder.add_records(((line, _unwrapped(record)) for line, record in records), add, time="created")
    builder.model(dig(header, "model_config", "model_name"))
    sent, received = (first(header, f"accumulated_{way}_tokens", f"{way}_tokens") for way in ("input", "output"))
    builder.usage(input=sent, output=received)
    return builder.finish(
        id=first_str(header, "id"),
        title=first_str(header, "name", "description").strip(),
        agent="Goose",
        cwd=first_str(header, "working_dir"),
        started=parse_time(header.get("created_at")),
    )


def _unwrapped(record: Record) -> Record:
    """Stream output puts each message in an event."""
    return as_dict(record.get("message")) if dig(record, "message", "role") else record


def _message(builder: TranscriptBuilder, message: Record, *, continues: bool) -> None:
    is_user, hidden = keyword(message, "role") == "user", dig(message, "metadata", "userVisible") is False
    said = []
    for block in content_blocks(message.get("content")):
        kind = keyword(block)
        if kind in _DROPPED or (hidden and not is_user):
            continue
        if kind in _REQUESTS:
            _call(builder, block)
        elif kind == "toolresponse":
            _result(builder, block)
        elif is_user:
            said += without_reminders(user_parts(builder, block))
        elif kind == "text":
            builder.text(as_str(block.get("text")), join=continues)
        else:
            add_blocks(builder, block)
    if not hidden:
        builder.user(said)
    elif any(isinstance(part, File) or part.text.strip() for part in said):
        builder.notice("info", "Goose sent the model a message of its own", numbered=True)


def _call(builder: TranscriptBuilder, block: Record) -> None:
    request = dig(block, "toolCall", "value")
    name, args = first_str(request, "name"), as_dict(dig(request, "arguments"))
    own = name.removeprefix("developer__")
    kind = "search" if own == "tree" else tool_kind(own, args)
    if own == "text_editor" and args.get("command") in ("view", "write", "str_replace"):
        del args["command"]
    if kind == "edit" and "before" in args:
        args["old_text"], args["new_text"] = args.pop("before"), args.pop("after", "")
    call = builder.call(name, args, block.get("id"), kind)
    if error := as_str(dig(block, "toolCall", "error")):
        call.set(status="error", output=error)


def _result(builder: TranscriptBuilder, block: Record) -> None:
    result = as_dict(block.get("toolResult"))
    value = result.get("value")
    items = dicts(value) or dicts(dig(value, "content"))
    for_model = [item for item in items if as_list(dig(item, "annotations", "audience")) != ["user"]] or items
    output, files = split_content([_text_of(item) for item in for_model] or first_str(result, "error"))
    failed = keyword(result, "status") == "error" or bool(dig(value, "isError"))
    known = builder.find(block.get("id"))
    call = builder.result(known or block.get("id"), output, error=failed, files=files)
    if is_refusal(output, "goose"):
        call.status = "error"  # Older versions call a refusal a success.
    call.read_ending(as_int(dig(value, "structuredContent", "exit_code")))


def _text_of(item: Record) -> Record:
    """A file that was read comes as an embedded resource."""
    text = dig(item, "resource", "text")
    return item if text is None else {"type": "text", "text": text}
