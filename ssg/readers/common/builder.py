"""Gathers what a reader finds, in order, into a transcript: pairs calls with results and gives everything an id."""

from __future__ import annotations

from collections import Counter, deque
from collections.abc import Iterable, Iterator
from datetime import datetime
from hashlib import blake2b
from typing import Any

import msgspec
from msgspec.structs import replace

from ssg.model import (
    AgentMessage,
    AgentPart,
    Message,
    Notice,
    NoticeKind,
    Outcome,
    Reasoning,
    Text,
    ToolKind,
    Transcript,
    Usage,
    UserMessage,
    UserPart,
)
from ssg.readers.common.calls import Call
from ssg.readers.common.log import Log
from ssg.readers.common.values import as_int, as_str, is_ambiguous_date, parse_time

MAX_SUBAGENT_DEPTH = 8


class _Passage(msgspec.Struct):
    """Text or thinking that may still grow."""

    id: str
    thinking: bool
    chunks: list[str]
    final: bool = False
    seconds: float | None = None


class _Reply(msgspec.Struct):
    id: str
    time: datetime | None
    unordered: bool = False
    keep: bool = False
    parts: list[_Passage | Call | AgentPart] = msgspec.field(default_factory=list)


def _is_blank(part: UserPart) -> bool:
    return isinstance(part, Text) and not part.id and not part.text.strip()


class Builder:
    """Call `at` for each record, then say what it holds. With `shell_reads`, `cat FILE` and the like are reads."""

    def __init__(self, log: Log, *, shell_reads: bool = False) -> None:
        self.log = log
        self.line: int | None = None
        self.time: datetime | None = None
        self.depth = 0
        """How many parents this conversation has."""
        self._shell_reads = shell_reads
        self._messages: list[_Reply | UserMessage | Notice] = []
        self._reply: _Reply | None = None
        self._scope, self._key, self._place = "", "", 0
        self._uses: Counter[str] = Counter()
        self._ids: set[str] = set()
        self._latest: dict[str, Call] = {}
        self._waiting: dict[str, list[deque[Call]]] = {}
        self._batch_by_id: dict[str, deque[Call]] = {}
        self._batch: deque[Call] = deque()
        self._batch_over = False
        self._started: datetime | None = None
        self._models: dict[str, None] = {}
        self._usage: dict[object, tuple[int, ...]] = {}

    def at(self, line: int | None = None, key: Any = None, time: Any = None) -> None:
        """Begin a record. Ids come from `key`, the record's own id, or else from how many records came before."""
        self._place += 1
        self._key = as_str(key) or f"#{self._place}"
        self._reply = None
        self.line = line
        self.time = parse_time(time)
        if self.time is None and is_ambiguous_date(time):
            self.log.warn("left out a time whose day and month could be swapped. Write it as 2026-01-31T09:00Z.", line)

    def child(self, key: Any, log: Log | None = None) -> Builder:
        """A builder for a subagent, whose ids differ from all others on the page."""
        child = Builder(log or self.log, shell_reads=self._shell_reads)
        child._scope, child._ids, child.depth = f"{self._scope}{as_str(key)}/", self._ids, self.depth + 1
        return child

    def new_id(self, prefix: str, wanted: str = "") -> str:
        """An anchor that is not yet taken: `wanted`, or else the next one of this record."""
        self._started = self._started or self.time
        while not wanted or wanted in self._ids:
            seed = f"{self._scope}{self._key}:{prefix}"
            self._uses[seed] += 1
            wanted = prefix + blake2b(f"{seed}{self._uses[seed]}".encode(errors="replace"), digest_size=5).hexdigest()
        self._ids.add(wanted)
        return wanted

    # The main rail

    def user(
        self, content: str | Iterable[UserPart], *, pending: bool = False, numbered: bool = True, id: str = ""
    ) -> None:
        """Add a prompt, unless it is empty. Here and below, `id` is an anchor to keep, and keeps even what is empty."""
        parts = [Text(text=content)] if isinstance(content, str) else content
        kept = tuple(self._named(part) for part in parts if not _is_blank(part))
        if kept or id:
            id = self.new_id("m", id)
            self._messages.append(UserMessage(content=kept, id=id, time=self.time, pending=pending, numbered=numbered))
            self._reply = None
            self._batch_over = True

    def notice(self, kind: NoticeKind, title: str = "", text: str = "", *, id: str = "", **fields: Any) -> None:
        id = self.new_id("m", id)
        self._messages.append(Notice(kind=kind, id=id, time=self.time, title=title, text=text, **fields))
        self._reply = None

    @property
    def last_notice(self) -> Notice | None:
        """The last message, if it is a notice."""
        last = self._messages[-1] if self._messages else None
        return last if isinstance(last, Notice) else None

    def amend_notice(self, **fields: Any) -> None:
        """Change the notice that was just added, for logs that give its detail in a later record."""
        if notice := self.last_notice:
            self._messages[-1] = replace(notice, **fields)

    # The agent's side

    def reply(self, *, unordered: bool = False, id: str = "") -> None:
        """Open an agent's message. The first part of a record does so by itself."""
        self._reply = _Reply(self.new_id("m", id), self.time, unordered, keep=bool(id))
        self._messages.append(self._reply)

    def text(self, text: str, *, final: bool = False, join: bool = False) -> None:
        """Add a passage. With `join` it is a chunk, and continues a passage that comes just before it."""
        if passage := self._passage(text, thinking=False, join=join):
            passage.final = passage.final or final

    def thinking(self, text: str, *, seconds: float | None = None, join: bool = False) -> None:
        if (passage := self._passage(text, thinking=True, join=join)) and seconds is not None:
            passage.seconds = seconds

    def mark_final(self) -> None:
        """The log says that the turn ended here, so a passage that comes last is an answer."""
        if isinstance(last := self._last_part(), _Passage) and not last.thinking:
            last.final = True

    def add(self, part: AgentPart) -> None:
        """Add a part that is complete as it is."""
        self._append(self._named(part))

    def _named(self, part: Any) -> Any:
        return replace(part, id=self.new_id("p", part.id))

    def _last_part(self) -> _Passage | Call | AgentPart | None:
        last = self._messages[-1] if self._messages else None
        return last.parts[-1] if isinstance(last, _Reply) and last.parts else None

    def _passage(self, text: str, *, thinking: bool, join: bool) -> _Passage | None:
        if join and isinstance(last := self._last_part(), _Passage) and last.thinking == thinking:
            last.chunks.append(text)
            return last
        if not text.strip():
            return None
        passage = _Passage(self.new_id("p"), thinking, [text])
        self._append(passage)
        return passage

    def _append(self, part: _Passage | Call | AgentPart) -> None:
        if self._reply is None:
            self.reply()
        assert self._reply
        self._reply.parts.append(part)

    # Calls

    def call(
        self, name: str, args: Any = None, call_id: Any = "", kind: ToolKind | None = None, *, id: str = ""
    ) -> Call:
        """Add a call. `args` is an object, JSON text or raw text. Without `kind`, the name decides."""
        call = Call(self.new_id("p", id), name, args, kind, started=self.time)
        self._append(call)
        if self._batch_over:
            self._batch.clear()
            self._batch_by_id.clear()
            self._batch_over = False
        self._batch.append(call)
        if key := as_str(call_id):
            self._latest[key] = call
            if key not in self._batch_by_id:
                self._batch_by_id[key] = deque()
                self._waiting.setdefault(key, []).append(self._batch_by_id[key])
            self._batch_by_id[key].append(call)
        return call

    def find(self, call_id: Any) -> Call | None:
        """The latest call with this id."""
        return self._latest.get(as_str(call_id))

    def result(
        self,
        call_id: Any,
        output: str = "",
        *,
        error: bool = False,
        status: Outcome | None = None,
        name: str = "",
        **fields: Any,
    ) -> Call:
        """Give a call, or the call with an id, its result and other `ToolCall` fields. With no call, one is made."""
        call = call_id if isinstance(call_id, Call) else self._unanswered(as_str(call_id))
        call = call or self.call(name, None, call_id)
        self._batch_over = True
        call.status = status or ("error" if error else "completed")
        call.output = output
        call.ended = self.time
        call.set(**fields)
        return call

    def _unanswered(self, key: str) -> Call | None:
        """Ids repeat, so take the latest batch of calls in which one waits. With no id on one side, go by order."""
        batches = self._waiting.get(key, []) if key and self._latest else [self._batch]
        while batches:
            while batches[-1]:
                if (call := batches[-1].popleft()).status is None:
                    return call
            batches.pop()
        return None

    # The whole

    def place_by_time(self, count: int) -> None:
        """Move each of the last `count` messages, which are in order, to before the first that is later than it."""
        if not count:
            return
        late, merged = deque(self._messages[-count:]), []
        for message in self._messages[:-count]:
            while late and late[0].time and message.time and late[0].time < message.time:
                merged.append(late.popleft())
            merged.append(message)
        self._messages = [*merged, *late]

    def model(self, name: Any) -> None:
        if isinstance(name, str) and name.strip() and not name.startswith("<"):
            self._models[name] = None

    def usage(self, key: Any = None, input: Any = 0, cached: Any = 0, output: Any = 0) -> None:
        """Count a reply's tokens. `input` includes `cached`. One logged again counts once, at its largest."""
        slot = as_str(key) or len(self._usage)
        counts = (as_int(input) or 0, as_int(cached) or 0, as_int(output) or 0)
        self._usage[slot] = tuple(map(max, counts, self._usage.get(slot, (0, 0, 0))))

    def finish(self, *, results_recorded: bool = True, **fields: Any) -> Transcript:
        """The transcript, with any of its other fields. Where a format records no results, calls count as completed."""
        messages: list[Message] = []
        for message in self._messages:
            if not isinstance(message, _Reply):
                messages.append(message)
            elif (content := tuple(self._parts(message, results_recorded))) or message.keep:
                messages.append(
                    AgentMessage(content=content, id=message.id, time=message.time, unordered=message.unordered)
                )
        sent, cached, received = (sum(counts[index] for counts in self._usage.values()) for index in range(3))
        usage = Usage(input_tokens=sent, cached_tokens=cached, output_tokens=received) if sent or received else None
        found = {"messages": tuple(messages), "models": tuple(self._models), "started": self._started, "usage": usage}
        return Transcript(**found | {name: value for name, value in fields.items() if value is not None})

    def _parts(self, reply: _Reply, results_recorded: bool) -> Iterator[AgentPart]:
        for part in reply.parts:
            if isinstance(part, Call):
                if part.status is None and not results_recorded:
                    part.status = "completed"
                yield from part.finish(shell_reads=self._shell_reads)
            elif not isinstance(part, _Passage):
                yield part
            elif part.thinking:
                yield Reasoning(text="".join(part.chunks), id=part.id, seconds=part.seconds)
            else:
                yield Text(text="".join(part.chunks), id=part.id, final=part.final)
