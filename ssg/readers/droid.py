"""Factory's Droid: stored sessions, and the output of `droid exec --output-format stream-json`."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from ssg.model import File, Text, Transcript
from ssg.readers.common.builder import MAX_SUBAGENT_DEPTH, TranscriptBuilder
from ssg.readers.common.calls.call import Call, parse_todos
from ssg.readers.common.content.blocks import add_blocks, content_blocks, split_content, user_parts
from ssg.readers.common.harness import checklist, without_reminders
from ssg.readers.common.log import Log
from ssg.readers.common.opening.json_text import parse_json
from ssg.readers.common.values import Record, as_dict, as_int, as_str, dicts, dig, first, first_str, keyword

_SETTINGS = ".settings.json"

DROPPED = "type=todo_state owner"  # `todo_state` is the last `TodoWrite` again.
FILTERED = """
    message/content/type=text/text message/content/type=tool_result/content finalText
    message/content/type=tool_use/input
"""


def detect(log: Log) -> bool:
    header = log.first_record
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
        if caller not in ("", log.stem):  # The last of the callers is the session, unless that has a caller too.
            log.lacks_session = not (log.parents and _stands_alone(log, log.parents[-1].stem))
        yield _Session(TranscriptBuilder(log)).transcript()


def _callers(log: Log, session: str) -> Iterator[Log]:
    """The sessions that led to this one, the nearest first."""
    for _ in range(MAX_SUBAGENT_DEPTH):
        if session in ("", log.stem) or not (caller := log.open(f"{session}.jsonl")):
            return
        yield caller
        session = first_str(_settings(log, session), "callingSessionId")


def _settings(log: Log, session: str) -> Record:
    """The file beside a session, which alone has its model and tokens, and says who started it."""
    return log.first_record_of(session + _SETTINGS)


def _stands_alone(log: Log, session: str) -> bool:
    return log.exists(f"{session}.jsonl") and not _settings(log, session).get("callingSessionId")


class _Session:
    def __init__(self, builder: TranscriptBuilder) -> None:
        self._builder = builder
        self._answer = ""
        self._delegates = False

    def transcript(self) -> Transcript:
        builder, log = self._builder, self._builder.log
        builder.add_records(log.records(), self._add)
        settings = _settings(log, log.stem)
        builder.count_tokens(settings.get("tokenUsage"), cache="apart")
        builder.model(settings.get("model"))
        if builder.depth:
            builder.facts, builder.finished = {}, None  # Its call says what it is and how it ended.
            return builder.finish()
        if self._delegates:
            _nest_subagents(builder)
        return builder.finish(agent="Droid")

    def _add(self, record: Record) -> None:
        builder, kind, message = self._builder, keyword(record), as_dict(record.get("message")) or record
        if kind in ("session_start", "system"):
            title = first_str(record, "sessionTitle").replace("New Session", "")
            builder.note(id=first_str(record, "session_id", "id"), cwd=first_str(record, "cwd"), title=title)
            builder.model(record.get("model"))
        elif kind == "message" and builder.awaits_task:
            builder.awaits_task = False
        elif kind == "message":
            self._answer = _message(builder, message)
            self._delegates |= any(block.get("name") == "Task" for block in dicts(message.get("content")))
        elif kind in ("completion", "session_end"):
            final = first_str(record, "finalText")
            builder.text("" if final.strip() == self._answer.strip() else final)
            builder.mark_final()
            builder.finished = True
        else:
            _event(builder, kind, record)


def _nest_subagents(builder: TranscriptBuilder) -> None:
    log = builder.log
    for name in (name.removesuffix(_SETTINGS) for name in log.list() if name.endswith(_SETTINGS)):
        settings = _settings(log, name)
        if settings.get("callingSessionId") == log.stem and (own := log.open(f"{name}.jsonl")):
            call = builder.find(settings.get("callingToolUseId")) or builder.call("Task")
            call.set(subagent=_Session(builder.child(name, own)).transcript())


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
        builder.unknown("record", record.get("type"))


def _message(builder: TranscriptBuilder, message: Record) -> str:
    """Add a message, and give the agent's last passage in it."""
    blocks = content_blocks(first(message, "content", "text"))
    if keyword(message, "role") == "assistant":
        add_blocks(builder, blocks)
        return as_str(dig(blocks, -1, "text"))
    if keyword(message, "role") != "user":
        builder.unknown("message", message.get("role"))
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
    call.read_ending(as_int(dig(content, "exitCode")))
    _refine(call)


def _refine(call: Call) -> None:
    args = as_dict(call.args)
    if call.name == "TodoWrite" and (items := checklist(as_str(args.get("todos")))):
        call.set(todos=parse_todos(items), output="" if call.status == "completed" else None)
        del args["todos"]
    elif call.known_kind == "edit" and (success := dig(parse_json(call.output), "success")) is not None:
        call.set(output="" if success else None, status=None if success else "error")
    elif call.name == "Read" and call.status == "completed":
        call.set(first_line=max(as_int(args.pop("offset", 0)) or 0, 0) + 1)
