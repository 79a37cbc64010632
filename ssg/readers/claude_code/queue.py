"""Messages that were typed while the agent worked. The operations on their queue may be all the trace they leave."""

from __future__ import annotations

from collections import Counter, deque

import msgspec

from ssg.readers.claude_code.entry import Entry
from ssg.readers.claude_code.markup import text_kind
from ssg.readers.common.values import as_str, dig, first_str

_LONGEST = 200
"""How many messages are followed at once, so that each step takes bounded time."""


class _Message(msgspec.Struct, eq=False):
    entry: Entry
    text: str
    carried: bool = False
    """Another line shows it."""
    certain: bool = False
    """The log says that it was delivered. Older ones leave that to be seen from whether the turn goes on."""
    removed: str = ""
    follows: Entry | None = None


def replay_queue(entries: list[Entry]) -> list[Entry]:
    """The other lines, with each message that only the queue records put in `absorbed` of the line before it."""
    if not any(entry.kind == "queue-operation" for entry in entries):
        return entries
    queue, kept = _Queue({entry.text.strip() for entry in entries if entry.kind == "user"}), []
    for entry in entries:
        if entry.kind == "queue-operation":
            queue.operate(entry, kept[-1] if kept else None)
        else:
            queue.see(entry)
            kept.append(entry)
    queue.end_turn()
    return kept


class _Queue:
    def __init__(self, user_lines: set[str]) -> None:
        self._user_lines = user_lines
        self._waiting: deque[_Message] = deque(maxlen=_LONGEST)
        self._removed: deque[_Message] = deque(maxlen=_LONGEST)
        self._due: Counter[str] = Counter()
        """Messages that were taken to start a turn, whose lines are still to come."""

    def operate(self, entry: Entry, previous: Entry | None) -> None:
        operation, reason = entry.record.get("operation"), entry.record.get("reason")
        if operation == "enqueue":
            self._waiting.append(_Message(entry, entry.text.strip()))
        elif operation == "popAll":
            self._waiting.clear()
        elif operation == "dequeue" and self._waiting:
            self._due[self._waiting.popleft().text] += 1
        elif operation == "remove" and (message := self._take(entry)) and reason in (None, "absorbed_mid_turn"):
            message.certain, message.follows = bool(reason), previous
            message.removed = as_str(entry.record.get("timestamp"))
            message.entry.record |= {"commandUuid": _command(entry) or _command(message.entry)}
            self._removed.append(message)

    def _take(self, remove: Entry) -> _Message | None:
        """The message with this text, or the oldest. Some versions pass over a notice, which starts a later turn."""
        text = remove.text.strip()
        for message in self._waiting:
            if message.text == text if text else _is_typed(message) or message.text not in self._user_lines:
                self._waiting.remove(message)
                return message
        return None

    def see(self, entry: Entry) -> None:
        if entry.kind == "assistant":
            self._reply(entry)
        elif entry.kind == "queued":
            self._carry(entry)
        elif entry.kind == "user" and not entry.blocks("tool_result"):
            is_new = not self._carry(entry) and not entry.record.get("isMeta")
            if is_new and text_kind(entry.text) in ("prompt", "interrupted"):
                self.end_turn()
        elif entry.kind == "result" or entry.record.get("subtype") == "turn_duration":
            self.end_turn()

    def _reply(self, entry: Entry) -> None:
        time = as_str(entry.record.get("timestamp"))
        for message in self._removed:
            if time and time < message.removed:  # A reply is written some lines after it began.
                message.follows = entry
            else:
                message.certain, message.removed = True, ""
        if dig(entry.record, "message", "stop_reason") == "end_turn":
            self.end_turn()

    def _carry(self, entry: Entry) -> bool:
        """Match a line with the one message that it shows, which may still be waiting."""
        text, source = entry.text.strip(), first_str(entry.record.get("attachment"), "source_uuid")
        if entry.kind == "user" and self._due[text]:
            self._due[text] -= 1
            return False
        unshown = [message for message in (*self._removed, *self._waiting) if not message.carried]
        named = [message for message in unshown if source and _command(message.entry) == source]
        if message := next(iter(named or (each for each in unshown if each.text == text)), None):
            message.carried = True
            if entry.kind == "user" and message in self._waiting:  # Some versions log no dequeue.
                self._waiting.remove(message)
        return message is not None

    def end_turn(self) -> None:
        for message in self._removed:
            if message.certain and message.follows and not message.carried and _is_typed(message):
                message.follows.absorbed.append(message.entry)
        self._removed.clear()


def _command(entry: Entry) -> str:
    return first_str(entry.record, "commandUuid")


def _is_typed(message: _Message) -> bool:
    if not message.text:
        return bool(message.entry.blocks("image"))
    return text_kind(message.text) == "prompt" and not message.entry.is_from_peer
