"""What `opencode export` prints. A message is `{info, parts}` in version 1, and flat in version 2."""

from __future__ import annotations

import re
from collections.abc import Iterator

from msgspec.structs import replace

from ssg.model import File, Text, Transcript, UserPart
from ssg.readers.common.accounting.bookkeeping import is_bookkeeping
from ssg.readers.common.accounting.keys import type_names
from ssg.readers.common.builder import MAX_SUBAGENT_DEPTH as MAX_SUBAGENT_DEPTH
from ssg.readers.common.builder import TranscriptBuilder
from ssg.readers.common.calls.call import Call
from ssg.readers.common.content.media import file_from_base64, file_from_url
from ssg.readers.common.log import Log
from ssg.readers.common.reads import tagged_file
from ssg.readers.common.totals import parse_tokens
from ssg.readers.common.values import (
    Record,
    as_dict,
    as_float,
    as_int,
    as_str,
    dicts,
    dig,
    first,
    first_str,
    keyword,
    parse_role,
    parse_time,
    seconds_between,
)
from ssg.readers.opencode.calls import add_call

_UNTITLED = re.compile(r"(?:New|Child) session - \d{4}-\d\d-\d\dT\S+|.{97}\.\.\.")
"""The title that a session is made with, or the start of an answer that the model gave in place of a title."""
_SILENT_PARTS = ("step-start", "step-finish", "patch", "snapshot", "agent", "retry")
_SILENT_MESSAGES = ("synthetic", "system", "skill", "idle")
_DELEGATING = ("task", "subagent")
_SHELL_ESCAPE = "The following tool was executed by the user"

DROPPED = "info synthetic=true ignored=true state/title state/raw type=file/source model/variant"
DROPPED += type_names((*_SILENT_PARTS, *_SILENT_MESSAGES))
FILTERED = "messages/parts/type=text|type=reasoning/text messages/parts/state/input|output|error"


def detect(log: Log) -> bool:
    export = log.first_record
    if not isinstance(export.get("messages"), list):
        return False
    return as_str(dig(export, "info", "id")).startswith("ses_") or bool(dig(export, "messages", 0, "info", "role"))


def read(log: Log) -> Iterator[Transcript]:
    for line, export in log.records():
        parent, own = as_str(dig(export, "info", "parentID")), as_str(dig(export, "info", "id"))
        log.parents = list(filter(None, [log.open(f"{parent}.json")] if parent else []))
        if log.filename == f"{own}.json" and any(own in _children(other) for other in log.parents):
            log.side_file = True
        else:
            log.lacks_session = bool(parent) and not log.parents and len(log.head) == 1
            builder = TranscriptBuilder(log)
            builder.subagents_taken.add(log.stem)
            yield _Session(builder, line).transcript(export, first_str(export, "agent") or "OpenCode")


def title_of(session: Record) -> str:
    title = as_str(session.get("title")).strip()
    return "" if _UNTITLED.fullmatch(title) else title


def _children(log: Log | None) -> Iterator[str]:
    """The sessions that an export's calls started."""
    for message in dicts(dig(log and log.head, 0, "messages")):
        yield from (_child_id(part) for part in _parts(message))


def _child_id(part: Record) -> str:
    delegates = keyword(part) == "tool" and first_str(part, "tool", "name") in _DELEGATING
    return first_str(dig(part, "state", "metadata"), "sessionId", "sessionID") if delegates else ""


class _Session:
    def __init__(self, builder: TranscriptBuilder, line: int) -> None:
        self._builder, self._line = builder, line
        self._in_shell = False

    def transcript(self, export: Record, agent: str) -> Transcript:
        session, builder = as_dict(export.get("info")), self._builder
        messages = [(as_dict(item.get("info")) or item, _parts(item)) for item in dicts(export.get("messages"))]
        kept = _before_undo(messages, as_dict(session.get("revert")))
        for info, parts in kept:
            with builder.record(self._line, info.get("id"), dig(info, "time", "created")):
                self._message(info, parts)
        return builder.finish(
            id=as_str(session.get("id")),
            title=title_of(session),
            agent=agent,
            cwd=as_str(session.get("directory") or dig(session, "location", "directory")),
            started=parse_time(dig(session, "time", "created")),
            cost=as_float(session.get("cost")) or None,
            rewound=sum(_role(info) == "user" and bool(_typed(parts)) for info, parts in messages[len(kept) :]),
        )

    def _message(self, info: Record, parts: list[Record]) -> None:
        kind = keyword(info)
        if _role(info) == "user":
            self._user(parts)
        elif _role(info) == "assistant":
            self._reply(info, parts)
        elif kind == "shell":
            output = first_str(info, "output") or as_str(dig(info, "output", "output"))
            self._builder.notice("shell", as_str(info.get("command")), output)
        elif kind == "compaction":
            self._builder.notice("compaction", text=as_str(info.get("summary")))
        elif kind in _SILENT_MESSAGES or kind.endswith("-switched") or _role(info) == "system":
            return
        elif parts or not is_bookkeeping(info, ("id", "time", "role")):
            self._builder.unknown("message", first(info, "type", "role"))

    def _user(self, parts: list[Record]) -> None:
        builder = self._builder
        self._in_shell = any(part.get("synthetic") and part.get("text") == _SHELL_ESCAPE for part in parts)
        for part in parts:
            if keyword(part) == "compaction":
                builder.notice("compaction")
            elif keyword(part) == "subtask":  # The call that follows holds the command's prompt.
                builder.notice("command", "/" + first_str(part, "command", "agent").removeprefix("/"))
            elif keyword(part) not in ("text", "file", *_SILENT_PARTS):
                builder.unknown("part", part.get("type"))
        if content := [*_typed(parts), *_attachments(parts)]:
            builder.prompt(content)
            builder.finished = False

    def _reply(self, info: Record, parts: list[Record]) -> None:
        builder = self._builder
        if self._in_shell:
            self._in_shell = False
            for state in (as_dict(part.get("state")) for part in parts if keyword(part) == "tool"):
                builder.notice("shell", as_str(dig(state, "input", "command")), first_str(state, "output", "error"))
            return
        if info.get("summary") is True:
            builder.complete_notice("compaction", "\n\n".join(part.text for part in _typed(parts)))
        else:
            for part in parts:
                self._part(part)
        self._ending(info, parts)
        builder.model(info.get("modelID") or dig(info, "model", "id"))
        _count_tokens(builder, as_dict(info.get("tokens")))
        builder.cost(info.get("cost"))

    def _part(self, part: Record) -> None:
        builder, kind = self._builder, keyword(part)
        if kind == "text":
            final = dig(part, "metadata", "openai", "phase") == "final_answer"
            builder.text(as_str(part.get("text")) if _typed([part]) else "", final=final)
        elif kind == "reasoning":
            times = part.get("time")
            seconds = seconds_between(first(times, "start", "created"), first(times, "end", "completed"))
            builder.thinking(as_str(part.get("text")).removesuffix("[REDACTED]"), seconds=seconds)
        elif kind == "tool":
            call = add_call(builder, part)
            if call.name in _DELEGATING and builder.may_nest():
                self._subagent(call, part)
        elif kind == "file":
            builder.add(_file(part))
        elif kind not in _SILENT_PARTS:
            builder.unknown("part", part.get("type"))

    def _ending(self, info: Record, parts: list[Record]) -> None:
        builder, error, finish = self._builder, as_dict(info.get("error")), keyword(info, "finish")
        name = first_str(error, "name", "type")
        if "abort" in name.lower():
            builder.notice("interrupted")
        elif error:
            builder.notice("error", text=as_str(dig(error, "data", "message")) or first_str(error, "message") or name)
        elif finish == "length":
            builder.notice("error", "The reply reached the output limit")
        elif finish == "stop":
            builder.mark_final()
        # A refused call ends the turn, although the step still says that it was to go on.
        refused = any(as_str(dig(part, "state", "error")).endswith("specific tool call.") for part in parts)
        if error or refused or finish:
            self._builder.finished = bool(error) or refused or finish not in ("tool-calls", "unknown")
        else:
            self._builder.finished = None if dig(info, "time", "completed") else False

    def _subagent(self, call: Call, part: Record) -> None:
        """The child is a session of its own. Use its export if that lies beside, or else the list of its calls."""
        key, name = _child_id(part), first_str(call.args, "subagent_type", "agent")
        taken = self._builder.subagents_taken
        log = self._builder.log.open(f"{key}.json") if key and key not in taken else None
        taken.add(key)
        builder = self._builder.child(call.id, log)
        if log and log.head:
            child = _Session(builder, 1).transcript(log.head[0], name)
        else:
            for step in dicts(dig(part, "state", "metadata", "summary")):
                status = {"completed": "completed", "error": "error"}.get(as_str(dig(step, "state", "status")))
                builder.call(as_str(step.get("tool"))).set(status=status, target=as_str(dig(step, "state", "title")))
            child = builder.finish(agent=name, finished=call.status == "completed")
        if child.messages:
            call.args.pop("subagent_type", None)
            call.set(subagent=child)


def _role(info: Record) -> str:
    return parse_role(first(info, "role", "type"))


def _parts(message: Record) -> list[Record]:
    text = [{"type": "text", "text": message["text"]}] if message.get("text") else []
    files = [file | {"type": "file"} for file in dicts(message.get("files"))]
    return dicts(first(message, "parts", "content")) + text + files


def _before_undo(messages: list[tuple[Record, list[Record]]], undo: Record) -> list[tuple[Record, list[Record]]]:
    """Undone messages stay in the session until the next prompt. `revert` names the first of them."""
    for index, (info, parts) in enumerate(messages):
        if undo.get("messageID") and info.get("id") == undo["messageID"]:
            cut = next((n for n, part in enumerate(parts) if part.get("id") == undo.get("partID", "")), 0)
            return messages[:index] + ([(info, parts[:cut])] if cut else [])
    return messages


def _typed(parts: list[Record]) -> list[Text]:
    """The text that the program did not write itself."""
    own = (part for part in parts if keyword(part) == "text" and not part.get("synthetic") and not part.get("ignored"))
    return [Text(text=text) for part in own if (text := as_str(part.get("text"))).strip()]


def _attachments(parts: list[Record]) -> Iterator[UserPart]:
    """A text file's content is in a part of its own, which is the read tool's output and starts with the path."""
    reads = [as_str(part.get("text")) for part in parts if part.get("synthetic")]
    contents = {read[6:].partition("</path>")[0]: read for read in reads if read.startswith("<path>")}
    for part in parts:
        if keyword(part) == "file":
            file = _file(part)
            read = contents.get(as_str(part.get("url")).removeprefix("file://").partition("?")[0], "")
            yield replace(file, text=found.text) if (found := tagged_file(read)) else file


def _file(part: Record) -> File:
    name, media_type = first_str(part, "filename", "name"), as_str(part.get("mime"))
    if part.get("data"):
        return file_from_base64(part["data"], name, media_type)
    return file_from_url(first(part, "url", "uri"), name, media_type)


def _count_tokens(builder: TranscriptBuilder, usage: Record) -> None:
    tokens, reasoning = parse_tokens(usage), as_int(usage.get("reasoning")) or 0
    # Only later versions count reasoning apart from the output.
    is_apart = tokens.total > tokens.with_cache + tokens.output or reasoning > tokens.output
    builder.usage(None, tokens.with_cache, tokens.cache_read, tokens.output + reasoning if is_apart else tokens.output)
