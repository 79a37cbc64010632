"""Sessions of the pi coding agent: a list of entries in version 1, a tree of them since."""

from __future__ import annotations

import re
from collections.abc import Iterator

from ssg.model import File, Text, Transcript, UserPart
from ssg.readers.common.accounting.bookkeeping import is_bookkeeping
from ssg.readers.common.accounting.keys import type_names
from ssg.readers.common.builder import TranscriptBuilder
from ssg.readers.common.calls.call import Call
from ssg.readers.common.content.blocks import add_blocks, content_blocks, error_message, split_content
from ssg.readers.common.log import Log
from ssg.readers.common.opening.json_text import parse_json
from ssg.readers.common.values import (
    Record,
    as_dict,
    as_int,
    as_str,
    dicts,
    dig,
    first_str,
    keyword,
    parse_role,
    parse_time,
    without,
)
from ssg.readers.pi.calls import refine

_SILENT = ("session", "session_info", "model_change", "thinking_level_change", "custom", "label", "context_edit")
_ENVELOPE = ("id", "parentId", "timestamp")
_EVENTS = ("agent_", "turn_", "message_start", "message_update", "tool_execution_", "auto_", "compaction_", "queue_")
"""`pi --mode json` prints these around the `message_end` events, which hold whole messages."""
_SKILL = re.compile(r'<skill name="([^"\n]+)" location="[^"\n]*">\n')
_FILE = re.compile(r'<file name="([^"\n]+)">\n?')

DROPPED = """
    details display=false errorMessage type=message_start type=message_update type=tool_execution* type=turn_*
    type=agent_* diagnostics type=toolCall/partialJson
"""
DROPPED += type_names(_SILENT)
FILTERED = """
    message/content message/content/type=text/text message/content/type=thinking/thinking
    message/content/type=toolCall/arguments message/command|output summary
"""


def detect(log: Log) -> bool:
    header = log.first_record
    if keyword(header) != "session":
        return False
    return ("id" in header and "cwd" in header) or any(dig(entry, "message", "role") for entry in log.head)


def read(log: Log) -> Iterator[Transcript]:
    entries = [(line, entry) for line, entry in log.records() if not keyword(entry).startswith(_EVENTS)]
    header = next((entry for _, entry in entries if keyword(entry) == "session"), {})
    names = [as_str(entry.get("name")) for _, entry in entries if keyword(entry) == "session_info"]
    branch = _kept_branch(entries)
    builder = TranscriptBuilder(log)
    builder.add_records(branch, _Session(builder).entry, time=_time)
    yield builder.finish(
        id=as_str(header.get("id")),
        title=names[-1].strip() if names else "",
        agent="pi",
        cwd=as_str(header.get("cwd")),
        started=parse_time(header.get("timestamp")),
        rewound=_count_prompts(entries) - _count_prompts(branch),
    )


def _time(entry: Record) -> object:
    return entry.get("timestamp") or dig(entry, "message", "timestamp")


def _count_prompts(entries: list[tuple[int, Record]]) -> int:
    return sum(parse_role(dig(entry, "message", "role")) == "user" for _, entry in entries)


def _kept_branch(entries: list[tuple[int, Record]]) -> list[tuple[int, Record]]:
    """The path from the root to the last entry. An entry with no id, or a lost parent, follows the one before."""
    places: dict[str, int] = {}
    parents = []
    is_tree = any(entry.get("parentId") for _, entry in entries)
    for place, (_, entry) in enumerate(entries):
        key, parent = as_str(entry.get("id")), as_str(entry.get("parentId"))
        is_root = is_tree and key and not parent and keyword(entry) != "session"
        parents.append(-1 if is_root else places.get(parent, place - 1))
        if key:
            places[key] = place
    branch, place = [], len(entries) - 1
    while place >= 0:
        branch.append(entries[place])
        place = parents[place]
    return branch[::-1]


class _Session:
    def __init__(self, builder: TranscriptBuilder) -> None:
        self.builder = builder

    def entry(self, entry: Record) -> None:
        kind = keyword(entry)
        if kind in ("message", "message_end"):
            self.message(as_dict(entry.get("message")))
        elif kind == "usage":
            self._count(entry.get("usage"))
        elif kind not in _SILENT and not self._notice(kind, entry) and not is_bookkeeping(entry, _ENVELOPE):
            self.builder.unknown("entry", entry.get("type"))

    def message(self, message: Record) -> None:
        role = parse_role(message.get("role"))
        if role == "user":
            text, files = split_content(content_blocks(message.get("content")))
            self.builder.user([*_prompt(text), *files])
            self.builder.finished = False
        elif role == "assistant":
            self._reply(message)
        elif role == "tool":
            self._result(message)
        elif role != "system" and not self._notice(keyword(message, "role"), message):
            self.builder.unknown("message", message.get("role"))

    def _notice(self, kind: str, record: Record) -> bool:
        """Each of these is spelled one way as an entry and another as a message."""
        if kind in ("compaction", "compactionsummary"):
            self.builder.notice("compaction", text=as_str(record.get("summary")))
        elif kind in ("branch_summary", "branchsummary"):
            self.builder.notice("info", "Summary of an abandoned branch", as_str(record.get("summary")))
        elif kind in ("custom_message", "custom", "hookmessage"):
            if record.get("display") is True:
                text, _ = split_content(content_blocks(record.get("content")))
                self.builder.notice("info", first_str(record, "customType") or "Extension", text)
        elif kind == "bashexecution":
            code = as_int(record.get("exitCode"))
            ending = "(cancelled)" if record.get("cancelled") else f"(exit code {code})" if code else ""
            output = f"{as_str(record.get('output')).rstrip()}\n{ending}".strip("\n")
            self.builder.notice("shell", as_str(record.get("command")), output)
        else:
            return False
        return True

    def _reply(self, message: Record) -> None:
        builder = self.builder
        for block in content_blocks(message.get("content")):
            if keyword(block) == "toolcall":
                builder.call(as_str(block.get("name")), block.get("arguments"), block.get("id"))
            elif not block.get("redacted"):
                add_blocks(builder, block)
                if dig(parse_json(block.get("textSignature")), "phase") == "final_answer":
                    builder.mark_final()
        reason, error = keyword(message, "stopReason"), as_str(message.get("errorMessage"))
        if reason == "aborted":
            builder.notice("interrupted")
        elif reason == "error":
            builder.notice("error", text=error_message(error))
        elif reason == "length":
            builder.notice("error", "The reply reached the output limit")
        elif reason == "stop":
            builder.mark_final()
        self.builder.finished = reason != "tooluse" if reason else None
        if message.get("content") or reason not in ("aborted", "error"):
            builder.model(message.get("model"))
        self._count(message.get("usage"))

    def _count(self, usage: object) -> None:
        self.builder.count_tokens(usage, cache="apart")
        self.builder.cost(dig(usage, "cost", "total"))

    def _result(self, message: Record) -> None:
        def details(call: Call) -> None:
            refine(call, message.get("details"))
            runs = [run for run in dicts(dig(message, "details", "results")) if dicts(run.get("messages"))]
            if runs and self.builder.may_nest():
                self._subagents(call, runs)

        output, files = split_content(content_blocks(message.get("content")))
        name, failed = as_str(message.get("toolName")), bool(message.get("isError"))
        self.builder.result(message.get("toolCallId"), output, error=failed, name=name, files=files, refine=details)

    def _subagents(self, call: Call, runs: list[Record]) -> None:
        """The subagent extension keeps its children's messages in the result. Several show as turns of one."""
        child = _Session(self.builder.child(call.id))
        for run in runs:
            for index, message in enumerate(dicts(run.get("messages"))):
                if index or len(runs) > 1 or parse_role(message.get("role")) != "user":
                    child.builder.at(self.builder.line, time=message.get("timestamp"))
                    child.message(message)
        names = dict.fromkeys(filter(None, (first_str(run, "agent") for run in runs)))
        call.args = without(call.args, "agent", "tasks", "chain")
        call.set(kind="subagent", subagent=child.builder.finish(agent=", ".join(names)))


def _prompt(text: str) -> list[UserPart]:
    """Undo what pi expands before it records a prompt: `@file` arguments, and a `/skill:` command."""
    if (skill := _SKILL.match(text)) and "\n</skill>" in text:
        request = text.partition("\n</skill>")[2].strip()
        return [Text(text=f"/skill:{skill[1]} {request}".strip())]
    files, position = [], 0
    while (file := _FILE.match(text, position)) and (end := text.find("</file>\n", file.end())) >= 0:
        files.append(File(name=file[1], text=text[file.end() : end].removesuffix("\n")))
        position = end + len("</file>\n")
    return [Text(text=text[position:]), *(file for file in files if file.text)]
