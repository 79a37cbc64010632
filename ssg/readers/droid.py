"""Factory's Droid: stored sessions, and the output of `droid exec --output-format stream-json`.

Left out: `todo_state` (the last `TodoWrite` again), `owner`, `<system-reminder>` blocks, and a `finalText` that repeats
the answer.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from ssg.model import File, Text, Transcript
from ssg.readers.common.builder import MAX_SUBAGENT_DEPTH, TranscriptBuilder
from ssg.readers.common.calls.call import Call, parse_todos
from ssg.readers.common.content.blocks import add_blocks, content_blocks, split_content, user_parts
from ssg.readers.common.harness import checklist, kind_of, settle, without_reminders
from ssg.readers.common.log import Log
from ssg.readers.common.opening.json_text import parse_json
from ssg.readers.common.values import Record, as_dict, as_int, as_str, dicts, dig, first, first_str, keyword

_SETTINGS = ".settings.json"

DROPPED = "type=todo_state owner"
FILTERED = """
    message/content/type=text/text message/content/type=tool_result/content finalText
    message/content/type=tool_use/input
"""


def detect(log: Log) -> bool:
    header = log.head[0] if log.head else {}
    if header.get("type") == "system" and "session_id" in header:  # So does Claude Code's stream begin.
        return any(record.get("type") == "message" and "role" in record for record in log.head)
    is_session = header.get("type") == "session_start" and "id" in header and ("title" in header or "owner" in header)
    return is_session or _is_settings(log)


def _is_settings(log: Log) -> bool:
    return log.filename.endswith(_SETTINGS) and log.exists(log.filename.removesuffix(_SETTINGS) + ".jsonl")


def read(log: Log) -> Iterator[Transcript]:
    caller = "" if _is_settings(log) else first_str(_settings(log, log.stem), "callingSessionId")
    if _is_settings(log) or (caller not in ("", log.stem) and _stands_alone(log, caller)):
        log.side_file = True
    else:
        log.parents = list(_callers(log, caller))
        yield _transcript(TranscriptBuilder(log))


def _callers(log: Log, session: str) -> Iterator[Log]:
    """The sessions that led to this one, the nearest first."""
    for _ in range(MAX_SUBAGENT_DEPTH):
        if session in ("", log.stem) or not (caller := log.open(f"{session}.jsonl")):
            return
        yield caller
        session = first_str(_settings(log, session), "callingSessionId")


def _settings(log: Log, session: str) -> Record:
    """The file beside a session, which alone has its model and tokens, and says who started it."""
    beside = log.open(session + _SETTINGS)
    return beside.head[0] if beside and beside.head else {}


def _stands_alone(log: Log, session: str) -> bool:
    return log.exists(f"{session}.jsonl") and not _settings(log, session).get("callingSessionId")


def _transcript(builder: TranscriptBuilder) -> Transcript:
    log, facts, answer = builder.log, dict[str, Any](agent="Droid"), ""
    awaits_task, delegates = builder.depth > 0, False
    for line, record in log.records():
        with log.guard(line):
            builder.at(line, record.get("id"), record.get("timestamp"))
            kind, message = keyword(record), as_dict(record.get("message")) or record
            if kind in ("session_start", "system"):
                title = first_str(record, "sessionTitle").replace("New Session", "")
                facts |= {"id": first_str(record, "session_id", "id"), "cwd": first_str(record, "cwd"), "title": title}
                builder.model(record.get("model"))
            elif kind == "message" and awaits_task:
                awaits_task = False
            elif kind == "message":
                answer = _message(builder, message)
                delegates = delegates or any(block.get("name") == "Task" for block in dicts(message.get("content")))
            elif kind in ("completion", "session_end"):
                final = first_str(record, "finalText")
                builder.text("" if final.strip() == answer.strip() else final)
                builder.mark_final()
                facts["finished"] = True
            else:
                _event(builder, kind, record)
    settings = _settings(log, log.stem)
    usage = as_dict(settings.get("tokenUsage"))
    sent = sum(as_int(usage.get(f"{name}Tokens")) or 0 for name in ("input", "cacheCreation", "cacheRead"))
    builder.usage(None, sent, usage.get("cacheReadTokens"), usage.get("outputTokens"))
    builder.model(settings.get("model"))
    if delegates and not builder.depth:
        _nest_subagents(builder)
    return builder.finish(**{} if builder.depth else facts)


def _nest_subagents(builder: TranscriptBuilder) -> None:
    log = builder.log
    for name in (name.removesuffix(_SETTINGS) for name in log.list() if name.endswith(_SETTINGS)):
        settings = _settings(log, name)
        if settings.get("callingSessionId") == log.stem and (own := log.open(f"{name}.jsonl")):
            call = builder.find(settings.get("callingToolUseId")) or builder.call("Task")
            call.set(subagent=_transcript(builder.child(name, own)))


def _event(builder: TranscriptBuilder, kind: str, record: Record) -> None:
    call_id = first(record, "toolCallId", "id")
    if kind == "tool_call":
        builder.call(first_str(record, "toolName"), record.get("parameters"), call_id)
    elif kind == "tool_result":
        _result(builder, call_id, first(record, "value", "error"), record.get("isError"))
    elif kind == "reasoning":
        builder.thinking(first_str(record, "text"))
    elif kind == "error":
        builder.notice("error", text=first_str(record, "message"))
    elif kind == "compaction_state":
        builder.notice("compaction", text=first_str(record, "summaryText"))
    elif kind != "todo_state":
        builder.log.unknown("record", record.get("type"), builder.line)


def _message(builder: TranscriptBuilder, message: Record) -> str:
    """Add a message, and give the agent's last passage in it."""
    blocks = content_blocks(first(message, "content", "text"))
    if keyword(message, "role") == "assistant":
        add_blocks(builder, blocks)
        return as_str(dig(blocks, -1, "text"))
    if keyword(message, "role") != "user":
        builder.log.unknown("message", message.get("role"), builder.line)
        return ""
    for block in blocks:
        if keyword(block) == "tool_result":
            _result(builder, block.get("tool_use_id"), block.get("content"), block.get("is_error"))
    parts = without_reminders(user_parts(builder, [block for block in blocks if keyword(block) != "tool_result"]))
    builder.user([*parts[:1], *map(_attached, parts[1:])])
    return ""


def _attached(part: Text | File) -> Text | File:
    """A file that the prompt mentions follows it as text."""
    heading, _, text = part.text.partition("\n")
    name, is_file, _ = heading.removeprefix("Contents of ").rpartition(" (lines ")
    return File(name=name, text=text) if is_file and heading.startswith("Contents of ") else part


def _result(builder: TranscriptBuilder, call_id: Any, content: Any, failed: Any) -> None:
    streams = [as_str(dig(content, name)) for name in ("stdout", "stderr") if name in as_dict(content)]
    output, files = split_content("\n".join(filter(None, streams)) if streams else content or "")
    call = builder.result(call_id, output, error=bool(failed), files=files)
    settle(call, as_int(dig(content, "exitCode")))
    _refine(call)


def _refine(call: Call) -> None:
    args = as_dict(call.args)
    if call.name == "TodoWrite" and (items := checklist(as_str(args.get("todos")))):
        call.set(todos=parse_todos(items), output="" if call.status == "completed" else None)
        del args["todos"]
    elif kind_of(call) == "edit" and (success := dig(parse_json(call.output), "success")) is not None:
        call.set(output="" if success else None, status=None if success else "error")
    elif call.name == "Read" and call.status == "completed":
        call.set(first_line=max(as_int(args.pop("offset", 0)) or 0, 0) + 1)
