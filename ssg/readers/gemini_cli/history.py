"""Replays a recording into the messages that the person saw.

The JSONL form logs updates to the model's context. That context is compressed, rolled back after a failure and written
again under new ids, and none of this changes what was said. Only a rewind takes messages back.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable
from typing import NamedTuple

from ssg.readers.common.log import Log
from ssg.readers.common.values import Record, as_dict, as_list, as_str, dicts, parse_role
from ssg.readers.gemini_cli.prompts import is_context, is_snapshot, texts, typed_text


class _Copy(NamedTuple):
    """Where to find the original of a message that was written again."""

    before: int
    text: str
    later_twins: int


class History:
    """The header and the messages, each with its line."""

    def __init__(self, log: Log) -> None:
        self.header: Record = {}
        self.messages: list[tuple[int, Record]] = []
        self.rewound = 0
        self._places: dict[str, int] = {}
        self._copies: dict[str, _Copy] = {}
        self._first_said: dict[str, int] = {}
        self._settled = 0
        for line, record in log.records():
            with log.guard(line):
                self._apply(line, record)

    def _apply(self, line: int, record: Record) -> None:
        if target := as_str(record.get("$rewindTo")):
            self._rewind(target)
        elif patch := as_dict(record.get("$patch")):
            if removed := {as_str(key) for key in as_list(patch.get("removeIds"))}:
                self._drop_copies(lambda key: key not in removed)
        elif update := as_dict(record.get("$set")):
            self.header |= update
            if update.get("messages"):
                self._replace(line, dicts(update["messages"]))
        elif record.get("type"):
            self._put(line, record)
        else:
            self.header |= record
            for message in dicts(record.get("messages")):
                self._put(line, message)

    def _put(self, line: int, message: Record) -> None:
        key = _id(message)
        if key in self._places:
            self.messages[self._places[key]] = (line, message)
        elif key not in self._copies:
            if key:
                self._places[key] = len(self.messages)
            if is_user(message):
                for text in texts(message.get("content")):
                    self._first_said.setdefault(text, len(self.messages))
            self.messages.append((line, message))

    def _replace(self, line: int, messages: list[Record]) -> None:
        """Take a new context. Messages that we have are fuller as they stand, so only those after them are new."""
        known = [
            n for n, message in enumerate(messages, 1) if _id(message) in self._places or _id(message) in self._copies
        ]
        for message in messages[max(known, default=0) :]:
            self._put(line, message)
        self._drop_copies({_id(message) for message in messages}.__contains__)

    def _drop_copies(self, in_context: Callable[[str], bool]) -> None:
        """The context was just replaced. If the last messages only repeat earlier ones, take them out again."""
        start = len(self.messages)
        while start > self._settled and _may_be_copy(last := self.messages[start - 1][1]) and in_context(_id(last)):
            start -= 1
        run = self.messages[start:]
        if self._repeats([message for _, message in run], start):
            self._cut(start)
            twins: Counter[str] = Counter()
            for _, message in reversed(run):
                text = typed_text(message) if is_user(message) else ""
                self._copies[_id(message)] = _Copy(start, text, twins[text])
                twins[text] += 1
            for line, message in run:
                fresh = [text for text in texts(message.get("content")) if self._first_said.get(text, -1) >= start]
                if summaries := list(filter(is_snapshot, fresh)):
                    self._first_said[summaries[0]] = len(self.messages)
                    self.messages.append((line, message | {"content": summaries[0]}))
            self._copies.pop("", None)
        self._settled = len(self.messages)

    def _repeats(self, run: list[Record], start: int) -> bool:
        said = [text for message in run if is_user(message) for text in texts(message.get("content"))]
        rewritten = any(map(is_context, said)) or not all(map(is_user, run))
        prompts = [text for text in said if not is_context(text) and not is_snapshot(text)]
        if not prompts:
            return any(map(is_snapshot, said))
        return rewritten and all(self._first_said.get(text, start) < start for text in prompts)

    def _rewind(self, target: str) -> None:
        place = self._places.get(target, 0)
        if copy := self._copies.get(target):
            place, twins = min(copy.before, len(self.messages)), copy.later_twins
            while copy.text and place and twins >= 0:
                place -= 1
                message = self.messages[place][1]
                twins -= is_user(message) and typed_text(message) == copy.text
        self.rewound += sum(is_user(message) and bool(typed_text(message)) for _, message in self.messages[place:])
        self._cut(place)

    def _cut(self, place: int) -> None:
        for _, message in self.messages[place:]:
            self._places.pop(_id(message), None)
        del self.messages[place:]
        self._settled = min(self._settled, place)


def is_user(message: Record) -> bool:
    return parse_role(message.get("type")) == "user"


def _id(message: Record) -> str:
    return as_str(message.get("id"))


def _may_be_copy(message: Record) -> bool:
    """A reply is first recorded as a string, and written again as a list of parts."""
    is_reply = parse_role(message.get("type")) == "assistant"
    return is_user(message) or (is_reply and isinstance(message.get("content"), list) and not message.get("toolCalls"))
