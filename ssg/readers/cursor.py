"""Cursor's agent transcripts. They hold prompts, text and calls, but no results, ids, model or tokens."""

from __future__ import annotations

import re
from collections import deque
from collections.abc import Iterator
from functools import cached_property

from ssg.model import File, Text, Transcript
from ssg.readers.common.accounting.bookkeeping import is_bookkeeping
from ssg.readers.common.builder import MAX_SUBAGENT_DEPTH, TranscriptBuilder
from ssg.readers.common.calls.call import Call, parse_todos
from ssg.readers.common.calls.tools import tool_kind
from ssg.readers.common.content.blocks import add_blocks, content_blocks, user_parts
from ssg.readers.common.content.media import file_from_url
from ssg.readers.common.content.tags import inner
from ssg.readers.common.log import Log
from ssg.readers.common.values import (
    Record,
    as_dict,
    as_str,
    dicts,
    dig,
    first,
    first_str,
    keyword,
    parse_role,
    parse_time,
    without,
)

_OPENING = re.compile(r"\s*+(?:\[Image\]\s*+)*+<([a-z_]{1,60})(?: [^<>\n]*+)?>")
_INJECTED = frozenset(
    """timestamp attached_files image_files external_links user_info rules git_status project_layout agent_skills
    agent_transcripts manually_attached_skills cursor_commands open_and_recently_viewed_files system_reminder
    system_notification""".split()  # noqa: SIM905
)
_IMAGE = re.compile(r"^\d+\. (.+)", re.M)
_TASK_ENDED = "Briefly inform the user about the task result"

FILTERED = "error message/content/type=text/text message/content/type=tool_use/input"


def detect(log: Log) -> bool:
    records = [record for record in log.head if record.get("role")]
    return bool(records) and all(
        isinstance(record.get("message"), dict) and not first(record, "type", "uuid", "sessionId", "content")
        for record in records[:3]
    )


def read(log: Log) -> Iterator[Transcript]:
    log.parents = list(_parents(log)) if log.folder_name == "subagents" else []
    if any(_shows(parent, log) for parent in log.parents):
        log.side_file = True
    else:
        log.lacks_session = log.folder_name == "subagents" and not log.parents
        yield _Session(TranscriptBuilder(log), _Subagents(log)).transcript("Cursor")


def _is_log(name: str) -> bool:
    return name.lower().endswith(".jsonl")


def _parents(log: Log) -> Iterator[Log]:
    """The logs that look in this one's folder: `X/X.jsonl`, or in the older layout `X.jsonl`, for `X/subagents/`."""
    yield from filter(None, map(log.open, filter(_is_log, log.list(".."))))
    for name in filter(_is_log, log.list("../..")):
        if log.exists(f"{name[: -len('.jsonl')]}/subagents/{log.filename}") and (parent := log.open(name)):
            yield parent


def _shows(parent: Log, log: Log) -> bool:
    subagents = _Subagents(parent)
    _Session(TranscriptBuilder(parent), subagents).transcript("")
    return log.filename in subagents.taken


class _Subagents:
    """The logs in `subagents/`. Nothing ties one to its call but the prompt."""

    def __init__(self, parent: Log) -> None:
        self.taken: set[str] = set()
        self._parent = parent

    @cached_property
    def _by_task(self) -> dict[str, deque[Log]]:
        logs: dict[str, deque[Log]] = {}
        names = self._parent.list("subagents") or self._parent.list(f"{self._parent.stem}/subagents")
        for log in filter(None, map(self._parent.open, filter(_is_log, names))):
            prompts = (_query(_text(record))[0] for record in log.head if parse_role(record.get("role")) == "user")
            logs.setdefault(next(filter(None, prompts), ""), deque()).append(log)
        return logs

    def take(self, task: str) -> Log | None:
        logs = self._by_task.get(task.strip()) if task.strip() else None
        if not logs:
            return None
        self.taken.add(logs[0].filename)
        return logs.popleft()


class _Session:
    def __init__(self, builder: TranscriptBuilder, subagents: _Subagents) -> None:
        self._builder, self._subagents = builder, subagents
        self._todos: dict[str, Record] = {}

    def transcript(self, agent: str) -> Transcript:
        builder, log = self._builder, self._builder.log
        for line, record in log.records():
            role = parse_role(record.get("role"))
            if keyword(record) == "turn_ended":  # It is no record of its own, since anchors count those.
                self._turn_ended(line, record)
            elif role in ("user", "assistant", "tool"):
                with builder.record(line, time=record.get("timestamp")):
                    if builder.finished:
                        builder.finished = False
                    (self._reply if role == "assistant" else self._user)(record)
            elif role != "system" and not is_bookkeeping(record, ("timestamp",)):
                log.unknown("record", first(record, "type", "role"), line)
        # Cursor names a file after its session. Any other name is the user's, and tells no two sessions apart.
        key = log.stem if re.fullmatch(r"[0-9a-f]{8}-[0-9a-f-]{27}", log.stem) else ""
        return builder.finish(results_recorded=False, id=key, agent=agent)

    def _turn_ended(self, line: int, record: Record) -> None:
        builder, status, error = self._builder, keyword(record, "status"), as_str(record.get("error"))
        builder.line, builder.time = line, None
        builder.finished = True
        if status == "aborted" or error.startswith("User aborted"):
            builder.notice("interrupted")
        elif status == "error":
            builder.notice("error", text=error)
        else:
            builder.mark_final()

    def _user(self, record: Record) -> None:
        builder = self._builder
        files = [part for part in user_parts(builder, dig(record, "message", "content")) if isinstance(part, File)]
        text, context = _query(_text(record))
        builder.time = builder.time or parse_time(context.get("timestamp", "").strip())
        files = files or [file_from_url(path) for path in _IMAGE.findall(context.get("image_files", ""))]
        if text.startswith(_TASK_ENDED) or (not text and "system_notification" in context):
            builder.notice("task")
        else:
            builder.prompt([Text(text=text), *files])

    def _reply(self, record: Record) -> None:
        builder = self._builder
        for block in content_blocks(dig(record, "message", "content")):
            kind = keyword(block)
            if kind == "tool_use":
                self._refine(builder.call(as_str(block.get("name")), block.get("input"), block.get("id")))
            elif kind in ("text", ""):
                builder.text(_without_reasoning(as_str(block.get("text"))))
            else:
                add_blocks(builder, block)
        builder.model(dig(record, "message", "model"))

    def _refine(self, call: Call) -> None:
        args = as_dict(call.args)
        if call.name in ("CallMcpTool", "CallDynamicTool") and args.get("toolName"):
            names = (first_str(args, "server", "namespace"), as_str(args["toolName"]))
            call.args = args.get("arguments")
            call.set(target=": ".join(filter(None, names)), intent=as_str(args.get("description")))
        elif call.name == "TodoWrite" and dicts(args.get("todos")):
            self._todos = self._todos if args.get("merge") else {}
            for item in dicts(args["todos"]):
                key = first_str(item, "id", "content")
                self._todos[key] = self._todos.get(key, {}) | {name: value for name, value in item.items() if value}
            call.args = None
            call.set(todos=parse_todos(list(self._todos.values())))
        elif tool_kind(call.name) == "subagent":
            self._subagent(call, args)

    def _subagent(self, call: Call, args: Record) -> None:
        if self._builder.depth < MAX_SUBAGENT_DEPTH and (log := self._subagents.take(as_str(args.get("prompt")))):
            call.args = without(args, "subagent_type")
            child = _Session(self._builder.child(call.id, log), self._subagents)
            call.set(subagent=child.transcript(as_str(args.get("subagent_type"))))


def _text(record: Record) -> str:
    return "\n".join(as_str(block.get("text")) for block in content_blocks(dig(record, "message", "content")))


def _query(text: str) -> tuple[str, dict[str, str]]:
    """What was typed, and by tag the context that Cursor put before it."""
    context, position, wrapped = {}, 0, "<user_query>" in text
    while (opening := _OPENING.match(text, position)) and opening[1] != "user_query":
        end = text.find(f"</{opening[1]}>", opening.end())
        if end < 0 or not (wrapped or opening[1] in _INJECTED):
            break
        context[opening[1]] = text[opening.end() : end]
        position = end + len(opening[1]) + 3
    text = text[position:]
    if "<user_query>" in text and "</user_query>" in text:
        text = inner(text, "user_query", outermost=True)
    return text.strip(), context


def _without_reasoning(text: str) -> str:
    """Where Cursor took out reasoning, it left `[REDACTED]` as a last line."""
    lines = text.rstrip().split("\n")
    while lines and lines[-1].strip() in ("", "[REDACTED]"):
        lines.pop()
    return "\n".join(lines)
