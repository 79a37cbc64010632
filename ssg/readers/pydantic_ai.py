"""Pydantic AI's `all_messages_json()`: requests to the model and its responses, each a list of parts."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from ssg.model import File, Outcome, Text, Transcript
from ssg.readers.common.builder import TranscriptBuilder
from ssg.readers.common.calls.call import Call
from ssg.readers.common.content.blocks import content_blocks
from ssg.readers.common.content.media import file_from_base64, file_from_url
from ssg.readers.common.log import Log
from ssg.readers.common.values import Record, as_dict, as_list, dicts, dig, first, first_str, keyword, to_text
from ssg.readers.messages.dialogue import Dialogue
from ssg.readers.messages.envelope import first_messages, message_lists

_OUTCOMES: dict[str, Outcome] = {"failed": "error", "denied": "declined", "interrupted": "interrupted"}

DROPPED = "provider_details"


def detect(log: Log) -> bool:
    return any(
        message.get("kind") in ("request", "response") and "part_kind" in as_dict(dig(message, "parts", 0))
        for message in first_messages(log, _find)
    )


def read(log: Log) -> Iterator[Transcript]:
    for record, entries in message_lists(log, _find):
        run = _Run(Dialogue(TranscriptBuilder(log)))
        run.dialogue.builder.add_records(entries, run.add, key="", time=_time)
        if run.answer:
            run.dialogue.conclude(run.answer)
        name = first_str(entries[0][1], "conversation_id", "run_id")
        yield run.dialogue.finish(agent="Pydantic AI", id=name, title=first_str(record, "title"))


def _time(message: Record) -> Any:
    return dig(dicts(message.get("parts")), 0, "timestamp") or message.get("timestamp")


def _find(record: Record) -> list[Any] | None:
    return as_list(first(record, "messages", "all_messages", "message_history", "history")) or None


class _Run:
    def __init__(self, dialogue: Dialogue) -> None:
        self.dialogue, self._builder = dialogue, dialogue.builder
        self.answer: Call | None = None
        """A call that gives a structured answer, which has not yet been accepted or rejected."""

    def add(self, message: Record) -> None:
        parts = dicts(message.get("parts"))
        if not isinstance(message.get("parts"), list):
            self._builder.unknown("message", message.get("kind"))
        self._builder.model(message.get("model_name"))
        self._builder.count_tokens(message.get("usage"))
        self._builder.cost(dig(message, "provider_details", "cost"))
        self.dialogue.instruct(message.get("instructions"))
        for part in parts:
            self._part(part, final=message.get("finish_reason") == "stop" and part is parts[-1])

    def _part(self, part: Record, *, final: bool) -> None:
        dialogue, content = self.dialogue, part.get("content")
        match keyword(part, "part_kind").removeprefix("builtin-"):
            case "system-prompt":
                dialogue.instruct(content)
            case "user-prompt":
                blocks = (block for block in content_blocks(content) if block.get("kind") != "cache-point")
                dialogue.ask(_file(block) or Text(text=first_str(block, "text", "content")) for block in blocks)
            case "text":
                dialogue.say("assistant", content, final=final)
            case "thinking":
                self._builder.thinking(to_text(content))
            case "tool-call":
                call = dialogue.call(part.get("tool_name"), part.get("args"), part.get("tool_call_id"))
                self.answer = self.answer or (call if call.name.startswith("final_result") else None)
            case "tool-return":
                self._result(part, content, _OUTCOMES.get(keyword(part, "outcome")))
            case "retry-prompt" if part.get("tool_name"):
                self._result(part, to_text(content), "error")
            case "retry-prompt":
                self._builder.notice("error", "The reply was rejected", to_text(content))
            case "file":
                self._builder.add(_file(as_dict(content)) or File())
            case "compaction":
                self._builder.notice("compaction", text=first_str(part, "content"))
            case _:
                self._builder.unknown("part", part.get("part_kind"))

    def _result(self, part: Record, content: Any, status: Outcome | None) -> None:
        file = _file(as_dict(content))
        call = self.dialogue.result(part.get("tool_call_id"), "" if file else content, status, part.get("tool_name"))
        call.set(files=[file] if file else None)
        if call is self.answer:
            self.answer = None
            if not status:
                self.dialogue.conclude(call)


def _file(item: Record) -> File | None:
    kind, media_type = keyword(item, "kind"), first_str(item, "media_type")
    if kind == "binary":
        return file_from_base64(item.get("data"), media_type=media_type)
    if kind in ("image-url", "document-url", "audio-url", "video-url", "uploaded-file"):
        return file_from_url(item.get("url"), media_type=media_type)
    return None
