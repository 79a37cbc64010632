"""What the readers of chat apps and agent frameworks share. Each turns its records into an API's messages."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from typing import Any

from ssg.model import Outcome, Transcript, UserPart
from ssg.readers.common.builder import TranscriptBuilder
from ssg.readers.common.calls.call import Call
from ssg.readers.common.calls.tools import plain_name
from ssg.readers.common.content.blocks import split_content
from ssg.readers.common.log import Log
from ssg.readers.common.opening.json_text import parse_json
from ssg.readers.common.values import Record, as_dict, as_str, dig, parse_role, to_text
from ssg.readers.messages.chat import Chat
from ssg.readers.messages.finding import bare_lists

_RENAMED = {
    "task": ("description", "prompt"),
    "tasktracker": ("task_list", "todos"),
    "executecode": ("lang", "language"),
}
"""Arguments that these tools spell in a way of their own."""


class Dialogue:
    """A `Chat`, with the system prompt and the tools of apps and frameworks."""

    def __init__(self, builder: TranscriptBuilder) -> None:
        self.builder = builder
        self.chat = Chat(builder)
        self._instructions: dict[str, None] = {}
        self._went_on = False
        """A prompt or a call has come since the last message that `chat` saw."""

    def ask(self, parts: Iterable[UserPart], *, numbered: bool = True) -> None:
        """Add a prompt whose parts the reader has made itself."""
        self._went_on = True
        self.chat.calls.went_on()
        self.builder.user(parts, numbered=numbered)

    def say(self, role: Any, content: Any, *, final: bool = False) -> None:
        """Add a message whose content is text, or blocks in any API's spelling."""
        if parse_role(role) == "system":
            self.instruct(content)
        else:
            self._went_on = False
            self.chat.add({"role": role or "unnamed", "content": content, "finish_reason": "stop" if final else None})

    def instruct(self, content: Any) -> None:
        """Add to the system prompt, unless it is there already."""
        if content and (text := split_content(content)[0].strip()):
            self._instructions[text] = None

    def call(self, name: Any, args: Any, call_id: Any = "") -> Call:
        plain = plain_name(as_str(name))
        if plain in _RENAMED:
            own, usual = _RENAMED[plain]
            if own in (fields := as_dict(parse_json(args) or args)) and usual not in fields:
                args = {usual if key == own else key: value for key, value in fields.items()}
        self._went_on = True
        return self.chat.calls.call(as_str(name), args, as_str(call_id))

    def result(self, call: Any, content: Any, status: Outcome | None = None, name: Any = "") -> Call:
        """Answer a call, or the call with an id. Without a `status`, the content decides."""
        answered = self.builder.result(call, name=as_str(name))
        self.chat.calls.answer(answered, content, status)
        return answered

    def conclude(self, call: Call) -> None:
        """The call's arguments are the answer: a lone text as it is, anything else as JSON."""
        answer = parse_json(call.args) or call.args
        if len(fields := as_dict(answer)) == 1 and fields.keys() <= {"answer", "response"}:
            (answer,) = fields.values()
        if answer not in (None, {}):
            call.args = None
            self.say("assistant", answer if isinstance(answer, str) else f"```json\n{to_text(answer)}\n```", final=True)

    def finish(self, **facts: Any) -> Transcript:
        system_prompt = "" if self.builder.depth else "\n\n".join(self._instructions)
        found: Record = {"system_prompt": system_prompt}
        if self._went_on:
            found["finished"] = self.chat.calls.finished
        return self.builder.finish(**self.chat.close() | found | facts)


def message_lists(log: Log, find: Callable[[Record], list[Any] | None]) -> Iterator[tuple[int, Record, list[Any]]]:
    """Each conversation's line, the object that holds it, if any, and its messages. `find` looks in such an object."""
    if any(map(find, log.head)):
        for number, (line, record) in enumerate(log.records(), 1):
            if (messages := find(record)) is None:
                log.skip(f"record {number}, which holds no list of messages", line)
            else:
                yield line, record, messages
        return
    for entries in bare_lists(log):
        yield entries[0][0] if entries else 1, {}, [message for _, message in entries]


def first_messages(log: Log, find: Callable[[Record], list[Any] | None]) -> Iterator[Record]:
    """Early messages of the same lists, to tell the format by."""
    if not log.head and log.is_array:
        yield as_dict(dig(next(log.documents())[1], 0, 0))
    for record in log.head:
        yield from map(as_dict, (find(record) or [record])[:5])
