"""Gemini CLI's chat recordings: one JSON document, or the later JSONL log of updates."""

from __future__ import annotations

import re
from collections.abc import Iterator
from hashlib import sha256
from itertools import islice
from typing import Any

from ssg.model import Transcript
from ssg.readers.common.accounting.bookkeeping import is_bookkeeping
from ssg.readers.common.builder import TranscriptBuilder
from ssg.readers.common.content.blocks import block_file, content_blocks, error_message
from ssg.readers.common.log import Log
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
from ssg.readers.gemini_cli import prompts
from ssg.readers.gemini_cli.calls import add_call
from ssg.readers.gemini_cli.history import History, is_user

_CANCELLED = ("Request cancelled", "User cancelled the request")
_CANNED = (
    "Got it. Thanks for the additional context!",
    "Got it. Thanks for the context!",
    "[The previous response was interrupted before it completed.]",
)
_WORKSPACE = re.compile(r"(?:Workspace Directories:\*\*\n +- |currently working in the directory: )(.+)")
_PATHS_TRIED = 20

DROPPED = """
    resultDisplay type=info type=warning functionResponse memoryScratchpad toolCalls/description $set/messages
"""
FILTERED = """
    content|displayContent content|displayContent/text thoughts/subject|description toolCalls/args messages/content
    messages/content/text messages/thoughts/subject messages/toolCalls/args
"""


def detect(log: Log) -> bool:
    header = log.first_record
    if "sessionId" in header and "projectHash" in header:
        return True
    return any(keyword(message) == "gemini" for message in dicts(header.get("messages")) or log.head)


def read(log: Log) -> Iterator[Transcript]:
    is_subagent = as_str(log.first_record.get("kind")).lower() == "subagent"
    if is_subagent and any(_calls(other, log) for other in _parents(log)):
        log.side_file = True
    else:
        log.lacks_session = is_subagent and not log.parents
        yield _Session(TranscriptBuilder(log)).transcript("Gemini CLI")


def _parents(log: Log) -> Iterator[Log]:
    """The session that this subagent's folder is named after, then the other subagents in it."""
    names = [name for name in log.list("..") if name.lower().endswith((".json", ".jsonl"))]
    # A session's file name holds the start of its id, unless it was renamed.
    for parent in filter(None, map(log.open, sorted(names, key=lambda name: log.folder_name[:8] not in name))):
        if parent.first_record.get("sessionId") == log.folder_name:
            log.parents.append(parent)
            yield parent
    siblings = [name for name in log.list() if name.endswith(".jsonl") and name != log.filename]
    yield from filter(None, map(log.open, siblings))


def _calls(parent: Log, log: Log) -> bool:
    """Whether any call started this subagent. One that was rewound counts, so that its subagent gets no page."""
    for _, record in parent.peek_records():
        for message in (record, *dicts(record.get("messages")), *dicts(dig(record, "$set", "messages"))):
            if any(f"{call.get('agentId')}.jsonl" == log.filename for call in dicts(message.get("toolCalls"))):
                return True
    return False


class _Session:
    def __init__(self, builder: TranscriptBuilder) -> None:
        self._builder, self._history = builder, History(builder.log)
        self._id = as_str(self._history.header.get("sessionId"))

    def transcript(self, agent: str) -> Transcript:
        history, builder = self._history, self._builder
        builder.add_records(_in_order(history.messages), self._add)
        return builder.finish(
            id=self._id,
            title=as_str(history.header.get("summary")).strip(),
            agent=agent,
            cwd=_project_folder(history),
            started=parse_time(history.header.get("startTime")),
            rewound=history.rewound,
        )

    def _add(self, message: Record) -> None:
        if is_user(message):
            self._user(message)
        elif parse_role(message.get("type")) == "assistant":
            self._reply(message)
        else:
            self._notice(message)

    def _user(self, message: Record) -> None:
        for text in filter(prompts.is_snapshot, prompts.texts(message.get("content"))):
            self._builder.notice("compaction", text=prompts.snapshot_markdown(text))
        if shell := prompts.shell_escape(prompts.typed_text(message)):
            self._builder.notice("shell", *shell)
        else:
            self._builder.prompt(prompts.prompt_parts(message))

    def _reply(self, message: Record) -> None:
        builder, content = self._builder, message.get("content")
        for thought in dicts(message.get("thoughts")):
            time = parse_time(thought.get("timestamp"))
            if not content and not message.get("tokens") and time and builder.time and time > builder.time:
                continue  # The record of a cancelled call is saved with the thoughts of the reply after it.
            subject = as_str(thought.get("subject")).strip()
            body = as_str(thought.get("description")).removeprefix("\\n\\n").strip()
            builder.thinking(f"**{subject}**\n\n{body}".strip() if subject else body)
        text = "".join(prompts.texts(content))
        builder.text("" if text in _CANNED else text)
        for file in filter(None, map(block_file, content_blocks(content))):
            builder.add(file)
        for record in dicts(message.get("toolCalls")):
            call = add_call(builder, record)
            if call.name == "complete_task" and builder.depth:
                call.args, call.output = None, ""  # The parent's call holds this report.
            if child := self._child(as_str(record.get("agentId"))):
                name = first_str(record.get("args"), "agent_name") or call.name
                call.args = without(call.args, "agent_name")
                call.set(subagent=_Session(child).transcript(name))
        builder.model(message.get("model"))
        tokens = {name: as_int(count) or 0 for name, count in as_dict(message.get("tokens")).items()}
        sent, received = tokens.get("input", 0) + tokens.get("tool", 0), tokens.get("output", 0)
        builder.usage(input=sent, cached=tokens.get("cached"), output=received + tokens.get("thoughts", 0))

    def _child(self, key: str) -> TranscriptBuilder | None:
        further = [f"{key}.jsonl", f"../{self._id}/{key}.jsonl"] if self._builder.depth else []
        return self._builder.open_child(key, f"{self._id}/{key}.jsonl", *further)

    def _notice(self, message: Record) -> None:
        """Every line that the interface showed is recorded. Most are tips and update reminders."""
        kind, text = keyword(message), "".join(prompts.texts(message.get("content"))).strip()
        if _is_cancellation(message):
            self._builder.notice("interrupted")
        elif text.startswith("[API Error: "):
            text = text.removeprefix("[API Error: ").removesuffix("]")
            self._builder.notice("error", text=error_message(text))
        elif text.lstrip("⚠\ufe0f ").startswith(("Response truncated", "Response stopped")):
            self._builder.notice("error", text=text)
        elif kind not in ("info", "warning", "error", "system") and not is_bookkeeping(message, ("id", "timestamp")):
            self._builder.unknown("message", message.get("type"))


def _is_cancellation(message: Record) -> bool:
    return not parse_role(message.get("type")) and "".join(prompts.texts(message.get("content"))).startswith(_CANCELLED)


def _in_order(messages: list[tuple[int, Record]]) -> list[tuple[int, Record]]:
    """Calls are recorded when they end, so those that the user stopped come after the notice of it."""
    ordered = list(messages)
    for index in range(1, len(ordered)):
        statuses = [keyword(call, "status") for call in dicts(ordered[index][1].get("toolCalls"))]
        if "cancelled" in statuses and _is_cancellation(ordered[index - 1][1]):
            ordered[index - 1], ordered[index] = ordered[index], ordered[index - 1]
    return ordered


def _project_folder(history: History) -> str:
    """No field holds it. The opening context may name it, and `projectHash` tells which parent of a path it is."""
    for _, message in history.messages[:1]:
        for text in filter(prompts.is_context, prompts.texts(message.get("content"))):
            if workspace := _WORKSPACE.search(text):
                return workspace[1].strip()
    calls = (call for _, message in history.messages for call in dicts(message.get("toolCalls")))
    for path in islice(filter(None, map(_absolute_path, calls)), _PATHS_TRIED):
        for separator in re.finditer(r"[/\\]", path[:1000]):
            if sha256(path[: separator.start()].encode()).hexdigest() == history.header.get("projectHash"):
                return path[: separator.start()]
    return ""


def _absolute_path(call: dict[str, Any]) -> str:
    path = first_str(call.get("resultDisplay"), "filePath") or first_str(call.get("args"), "absolute_path", "file_path")
    return path if path.startswith("/") or path[1:2] == ":" else ""
