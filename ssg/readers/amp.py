"""Amp's threads. They look like Anthropic's messages, but a result is in `run`."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from typing import Any

from ssg.model import Outcome, ToolKind, Transcript
from ssg.readers.common.builder import TranscriptBuilder
from ssg.readers.common.content.blocks import add_blocks, content_blocks, split_content, user_parts
from ssg.readers.common.diffs import changes_from_diff
from ssg.readers.common.harness import without_reminders
from ssg.readers.common.log import Log
from ssg.readers.common.values import (
    Record,
    as_dict,
    as_int,
    as_str,
    dicts,
    dig,
    first,
    first_str,
    keyword,
    parse_time,
    path_of_uri,
)

_OUTCOMES: dict[str, Outcome] = {"error": "error", "cancelled": "interrupted", "rejected-by-user": "declined"}
_RUNNING = ("in-progress", "queued", "blocked-on-user")
_KINDS: dict[str, ToolKind] = {"oracle": "subagent", "librarian": "subagent", "finder": "search"}

DROPPED = "meta ~debug env userState fileMentions progress trackFiles result/diff"
FILTERED = "messages/content/type=tool_use/input"


def detect(log: Log) -> bool:
    thread = log.first_record
    return as_str(thread.get("id")).startswith("T-") and "v" in thread and isinstance(thread.get("messages"), list)


def read(log: Log) -> Iterator[Transcript]:
    for line, thread in log.records():
        builder = TranscriptBuilder(log)
        messages = [(line, message) for message in dicts(thread.get("messages"))]
        builder.add_records(messages, partial(_add, builder), time=_time)
        tree = dig(thread, "env", "initial", "trees", 0)
        yield builder.finish(
            id=as_str(thread.get("id")),
            title=as_str(thread.get("title")).strip(),
            agent="Amp",
            cwd=path_of_uri(dig(tree, "uri")),
            branch=as_str(dig(tree, "repository", "ref")).removeprefix("refs/heads/"),
            started=parse_time(thread.get("created")),
        )


def _time(message: Record) -> Any:
    return dig(message, "meta", "sentAt") or dig(message, "usage", "timestamp")


def _add(builder: TranscriptBuilder, message: Record) -> None:
    builder.finished = None
    role, blocks = keyword(message, "role"), content_blocks(message.get("content"))
    if role == "assistant":
        _reply(builder, message, blocks)
    elif role == "user":
        for block in filter(_is_run, blocks):
            _result(builder, block)
        builder.user(without_reminders(user_parts(builder, [block for block in blocks if not _is_run(block)])))
    elif role == "info":
        for block in blocks:
            _info(builder, block)
    else:
        builder.unknown("message", message.get("role"))


def _is_run(block: Record) -> bool:
    return keyword(block) == "tool_result" and "run" in block


def _reply(builder: TranscriptBuilder, message: Record, blocks: list[Record]) -> None:
    usage, state = as_dict(message.get("usage")), message.get("state")
    builder.model(usage.get("model"))
    builder.count_tokens(usage, cache="apart")
    for block in blocks:
        if kind := _KINDS.get(name := as_str(block.get("name"))):
            call = builder.call(name, block.get("input"), block.get("id"), kind)
            call.set(target=as_str(as_dict(call.args).pop("query", "")) or None)
        else:
            add_blocks(builder, block)
    if keyword(state) in ("cancelled", "error"):
        kind = "error" if keyword(state) == "error" else "interrupted"
        builder.notice(kind, text=as_str(dig(state, "error", "message")))
        builder.finished = True
    elif keyword(state, "stopReason") == "end_turn":
        builder.mark_final()
        builder.finished = True
    elif state:
        builder.finished = False


def _result(builder: TranscriptBuilder, block: Record) -> None:
    run = as_dict(block.get("run"))
    if (status := keyword(run, "status")) in _RUNNING:
        return
    result = run.get("result")
    output, files = split_content(_output(run))
    call = builder.result(first(block, "toolUseID", "tool_use_id"), output, status=_OUTCOMES.get(status), files=files)
    diff = first_str(result, "diff") if call.known_kind == "edit" else ""
    if changes := changes_from_diff(diff, first_str(call.args, "path")):
        call.set(changes=changes, output="")
    elif dig(result, "isDirectory"):
        call.kind = "search"
    call.read_ending(as_int(dig(result, "exitCode")))


def _output(run: Record) -> Any:
    fields = as_dict(run.get("result"))
    text = next((fields[key] for key in ("output", "content", "diff") if key in fields), run.get("result"))
    return text or dig(run, "error", "message") or first_str(run, "error", "reason")


def _info(builder: TranscriptBuilder, block: Record) -> None:
    kind = keyword(block)
    if kind == "summary":
        builder.notice("compaction", text=first_str(block, "summary") or first_str(block.get("summary"), "summary"))
    elif kind == "manual_bash_invocation":
        output = split_content(_output(as_dict(block.get("toolRun"))))[0]
        builder.notice("shell", first_str(block.get("args"), "cmd"), output)
    else:
        builder.unknown("block", block.get("type"))
