"""Gathers what a reader finds, in order, into a transcript: pairs calls with results and gives everything an id."""

from __future__ import annotations

from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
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
    UserMessage,
    UserPart,
)
from ssg.readers.common.calls.call import Call
from ssg.readers.common.calls.pairing import Answer, Pairing
from ssg.readers.common.log import Log
from ssg.readers.common.totals import Totals
from ssg.readers.common.values import Record, as_dict, as_str, is_ambiguous_date, parse_time

MAX_SUBAGENT_DEPTH = 8

Field = str | Callable[[Record], Any]
"""Where a record holds something: under a key, or where a function finds it."""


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


def _field_of(record: Record, field: Field) -> Any:
    return record.get(field) if isinstance(field, str) else field(record)


class TranscriptBuilder(Totals):
    """`add_records` goes through a log, and a reader says what each holds."""

    def __init__(self, log: Log) -> None:
        super().__init__()
        self.log = log
        self.line: int | None = None
        self.time: datetime | None = None
        self.depth = 0
        """How many parents this conversation has."""
        self.awaits_task = False
        """This is a subagent whose first prompt is still to come."""
        self.finished: bool | None = None
        """Whether the last turn has ended, if the log tells."""
        self.facts: Record = {}
        """Other fields of the transcript, as records give them."""
        self.subagents_taken: set[str] = set()
        """The ids of the conversations on the page, at any depth."""
        self._messages: list[_Reply | UserMessage | Notice] = []
        self._reply: _Reply | None = None
        self._scope, self._key, self._place = "", "", 0
        self._uses: Counter[str] = Counter()
        self._ids: set[str] = set()
        self._pairing = Pairing()
        self._dropped: set[str] = set()
        self._turn = 0
        self._keeping_anchors = self._interrupted = False
        self._last_reply: _Reply | None = None
        """The last message, if it is a reply, not counting notices from `keeping_anchors`."""
        self._started: datetime | None = None

    def add_records(
        self,
        records: Iterable[tuple[int | None, Any]],
        add: Callable[[Record], object],
        *,
        key: Field = "id",
        time: Field = "timestamp",
    ) -> None:
        """Pass each record, given with its line, to `add`. `key` and `time` say where it has its id and its time."""
        for line, record in records:
            with self.record(line, _field_of(as_dict(record), key), _field_of(as_dict(record), time)):
                if isinstance(record, dict):
                    add(record)
                elif record is not None:
                    self.log.skip("a message that is not a JSON object", line)

    @contextmanager
    def record(self, line: int | None, key: Any = None, time: Any = None) -> Iterator[None]:
        """One step of that loop, for a reader with records of its own kind. A malformed one costs only itself."""
        with self.log.guard(line):
            self.at(line, key, time)
            yield

    def unknown(self, what: str, type_name: Any) -> None:
        """Warn that this record, or a part of it, is of a type that the reader does not know."""
        self.log.unknown(what, type_name, self.line)

    def note(self, **facts: str) -> None:
        """Set those `facts` that are not empty."""
        self.facts |= {name: text for name, text in facts.items() if text}

    def at(self, line: int | None = None, key: Any = None, time: Any = None) -> None:
        """Begin a record. Ids come from `key`, the record's own id, or else from how many records came before."""
        self._place += 1
        self._key = as_str(key) or f"#{self._place}"
        self._reply, self._interrupted = None, False
        self.line = line
        self.time = parse_time(time)
        if self.time is None and is_ambiguous_date(time):
            self.log.warn("left out a time whose day and month could be swapped. Write it as 2026-01-31T09:00Z.", line)

    @contextmanager
    def keeping_anchors(self, time: Any = None) -> Iterator[None]:
        """For what an earlier release did not show. It takes no turn number, and all else keeps its anchor."""
        reply, own_time, was_keeping = self._reply, self.time, self._keeping_anchors
        self.time, self._keeping_anchors = parse_time(time) or own_time, True
        try:
            yield
        finally:
            self.time, self._keeping_anchors = own_time, was_keeping
            if self._reply is not reply:
                self._reply, self._interrupted = None, self._interrupted or reply is not None

    def child(self, key: Any, log: Log | None = None) -> TranscriptBuilder:
        """A builder for a subagent, whose ids differ from all others on the page."""
        child = TranscriptBuilder(log or self.log)
        child._scope, child._ids, child.depth = f"{self._scope}{as_str(key)}/", self._ids, self.depth + 1
        child.awaits_task, child.subagents_taken = True, self.subagents_taken
        return child

    def may_nest(self) -> bool:
        """Whether there is room for a subagent. If not, it warns."""
        if self.depth >= MAX_SUBAGENT_DEPTH:
            self.log.warn(f"has subagents more than {MAX_SUBAGENT_DEPTH} levels deep, which are left out.", self.line)
        return self.depth < MAX_SUBAGENT_DEPTH

    def open_child(self, key: str, *names: str) -> TranscriptBuilder | None:
        """A builder for a subagent whose log is the first of these files. None if there is none, or it is shown."""
        log = next(filter(None, map(self.log.open, names)), None) if key and key not in self.subagents_taken else None
        if not log or not self.may_nest():
            return None
        self.subagents_taken.add(key)
        return self.child(key, log)

    def new_id(self, prefix: str, wanted: str = "") -> str:
        """An anchor that is not yet taken: `wanted`, or else the next one of this record."""
        self._started = self._started or self.time
        series = f"+{prefix}" if self._keeping_anchors else prefix
        while not wanted or wanted in self._ids:
            seed = f"{self._scope}{self._key}:{series}"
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
            id, numbered = self.new_id("m", id), numbered and not self._keeping_anchors
            self._put(UserMessage(content=kept, id=id, time=self.time, pending=pending, numbered=numbered))
            self._pairing.end_batch()

    def prompt(self, parts: Iterable[UserPart]) -> None:
        """As `user`, but a subagent's first prompt is left out. That is its task, which the parent's call shows."""
        if self.awaits_task:
            self.awaits_task = all(map(_is_blank, parts))
        else:
            self.user(parts)

    def command_prompt(self, text: str) -> None:
        """A slash command that carries a request. It has the anchor that a notice would have, and no turn number."""
        id = self.new_id("m")
        with self.keeping_anchors():
            part = self._named(Text(text=text))
        self._put(UserMessage(content=(part,), id=id, time=self.time, numbered=False))

    def reword_prompt(self, reword: Callable[[str], str]) -> None:
        """Change the text of the prompt that was just added. Parts that stay keep their anchors."""
        if self._messages and isinstance(prompt := self._messages[-1], UserMessage):
            parts = (
                replace(part, text=reword(part.text)) if isinstance(part, Text) else part for part in prompt.content
            )
            if kept := tuple(part for part in parts if not isinstance(part, Text) or part.text.strip()):
                self._messages[-1] = replace(prompt, content=kept)
            else:
                self.prompt_to_notice("info", "The app sent the agent instructions")

    def prompt_to_notice(self, kind: NoticeKind, title: str, text: str = "") -> None:
        """The prompt that was just added is not the person's. As a notice, it keeps its anchor and turn number."""
        if self._messages and isinstance(was := self._messages[-1], UserMessage):
            self._messages[-1] = Notice(
                kind=kind, id=was.id, time=was.time, title=title, text=text, numbered=was.numbered
            )

    def notice(self, kind: NoticeKind, title: str = "", text: str = "", *, id: str = "", **fields: Any) -> str:
        """Add a notice, and return its anchor."""
        id = self.new_id("m", id)
        self._put(Notice(kind=kind, id=id, time=self.time, title=title, text=text, **fields))
        return id

    def _put(self, message: _Reply | UserMessage | Notice) -> None:
        self._messages.append(message)
        self._reply = message if isinstance(message, _Reply) else None
        self._turn += not isinstance(message, _Reply) and message.numbered
        self._interrupted = self._interrupted and self._keeping_anchors
        if not (self._keeping_anchors and isinstance(message, Notice)):
            self._last_reply = self._reply

    @property
    def last_notice(self) -> Notice | None:
        """The last message, if it is a notice."""
        last = self._messages[-1] if self._messages else None
        return last if isinstance(last, Notice) else None

    def amend_notice(self, **fields: Any) -> None:
        """Change the notice that was just added, for logs that give its detail in a later record."""
        if notice := self.last_notice:
            self._messages[-1] = replace(notice, **fields)

    def complete_notice(self, kind: NoticeKind, text: str) -> None:
        """Give this text to the notice that was just added or, if that is of another kind, to a new one."""
        if self.last_notice and self.last_notice.kind == kind:
            self.amend_notice(text=text)
        else:
            self.notice(kind, text=text)

    # The agent's side

    def reply(self, *, unordered: bool = False, id: str = "") -> None:
        """Open an agent's message. The first part of a record does so by itself."""
        self._put(_Reply(self.new_id("m", id), self.time, unordered, keep=bool(id)))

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
        last = self._last_reply
        return last.parts[-1] if last and last.parts else None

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
            # The rest of a message that `keeping_anchors` cut in two is itself new.
            was_keeping, self._keeping_anchors = self._keeping_anchors, self._keeping_anchors or self._interrupted
            self.reply()
            self._keeping_anchors = was_keeping
        assert self._reply
        self._reply.parts.append(part)

    # Calls

    def call(
        self, name: str, args: Any = None, call_id: Any = "", kind: ToolKind | None = None, *, id: str = ""
    ) -> Call:
        """Add a call. `args` is an object, JSON text or raw text. Without `kind`, the name decides."""
        call = Call(self.new_id("p", id), name, args, kind, started=self.time, turn=self._turn)
        self._append(call)
        self._pairing.add(call, as_str(call_id))
        return call

    def find(self, call_id: Any) -> Call | None:
        """The latest call with this id."""
        return self._pairing.latest.get(as_str(call_id))

    def result(
        self,
        call_id: Any,
        output: str = "",
        *,
        error: bool = False,
        status: Outcome | None = None,
        name: str = "",
        refine: Answer | None = None,
        **fields: Any,
    ) -> Call:
        """Give a call, or the call with an id, its result and other `ToolCall` fields.

        With no call, one is made, which gives way to the real one if that comes later. So work that depends on the
        call's name or arguments belongs in `refine`, which then runs again.
        """

        def answer(call: Call) -> None:
            call.status, call.output = status or ("error" if error else "completed"), output
            call.set(**fields)
            if refine:
                refine(call)

        def copy(real: Call) -> None:
            real.set(status=call.status, output=call.output, **call.fields)

        key = as_str(call_id)
        found = call_id if isinstance(call_id, Call) else self._pairing.unanswered(key)
        call = found or self.call(name, None, key)
        if key and not found:
            self._pairing.stray(key, call, answer if refine else copy)
        self._pairing.end_batch()
        call.ended = self.time
        answer(call)
        return call

    def pair_early_results(self) -> None:
        """Give each result that came before its call to that call. `finish` does so too."""
        with self.log.guard(None):
            for stand_in in self._pairing.reunite():
                self.drop(stand_in)

    def drop(self, call: Call) -> None:
        """Take back a call that another has turned out to show."""
        self._dropped.add(call.id)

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

    def finish(self, *, results_recorded: bool = True, **fields: Any) -> Transcript:
        """The transcript, with any of its other fields. Where a log records no results, calls are unconfirmed."""
        self.pair_early_results()
        messages: list[Message] = []
        for message in self._messages:
            if not isinstance(message, _Reply):
                messages.append(message)
            elif (content := tuple(self._parts(message, results_recorded))) or message.keep:
                messages.append(
                    AgentMessage(content=content, id=message.id, time=message.time, unordered=message.unordered)
                )
        found = {"messages": tuple(messages), "started": self._started, "finished": self.finished} | self.totals()
        fields = self.facts | fields
        if self.depth:
            fields["system_prompt"] = None
        return Transcript(**found | {name: value for name, value in fields.items() if value is not None})

    def _parts(self, reply: _Reply, results_recorded: bool) -> Iterator[AgentPart]:
        for part in reply.parts:
            if part.id in self._dropped:
                continue
            if isinstance(part, Call):
                if part.status is None and not results_recorded:
                    part.set(status="completed", unconfirmed=True)
                yield from part.finish()
            elif not isinstance(part, _Passage):
                yield part
            elif part.thinking:
                yield Reasoning(text="".join(part.chunks), id=part.id, seconds=part.seconds)
            else:
                yield Text(text="".join(part.chunks), id=part.id, final=part.final)
