"""Which records of a rollout count: not the copies of other records, nor turns that were replayed or rolled back."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ssg.readers.codex.messages import is_prompt
from ssg.readers.codex.relatives import Relatives, id_time, spawn_of
from ssg.readers.common.branches import without_undone
from ssg.readers.common.content.blocks import split_content
from ssg.readers.common.log import Log
from ssg.readers.common.totals import parse_tokens
from ssg.readers.common.values import as_dict, as_int, as_str, dig, first_str, keyword, parse_role, without

_ENVELOPES = ("session_meta", "response_item", "event_msg", "turn_context", "compacted")
_UNUSED_FIELDS = ("encrypted_content", "replacement_history", "base_instructions", "instructions", "dynamic_tools")
_MIRRORS = {
    **dict.fromkeys(("user_message", "UserMessage"), "user"),
    **dict.fromkeys(("agent_message", "AgentMessage"), "assistant"),
}
_MAX_BASES = 64
FORK_NOTE = "You are the newly spawned agent."
"""How the call that started a subagent is answered in the subagent's own copy of the history."""


@dataclass(slots=True)
class Entry:
    """One record, the same for every layout."""

    line: int
    key: str
    time: Any
    ordinal: int | None
    is_event: bool
    type: str
    payload: dict[str, Any]


def is_rollout_record(record: dict[str, Any]) -> bool:
    if "payload" in record:
        return keyword(record) in _ENVELOPES and isinstance(record["payload"], dict)
    return record.get("record_type") == "state" or _is_flat_header(record)


def _is_flat_header(record: dict[str, Any]) -> bool:
    return {"id", "timestamp"} < record.keys() <= {"id", "timestamp", "instructions", "git"}


def entries_of(log: Log, prefix: str = "") -> Iterator[Entry]:
    for index, (line, record) in enumerate(log.records()):
        if "record_type" in record:
            continue
        outer, payload = keyword(record), as_dict(record.get("payload", record))
        kind = outer or ("message" if "role" in record else "session_meta" if index == 0 else "")
        if outer in ("response_item", "event_msg"):
            kind = keyword(payload) or ("message" if "role" in payload else "")
        if kind == "item_completed":
            payload = as_dict(payload.get("item"))
            kind = as_str(payload.get("type"))
        payload = without(payload, *_UNUSED_FIELDS)
        time, ordinal = record.get("timestamp"), as_int(record.get("ordinal"))
        yield Entry(line, f"{prefix}{index}", time, ordinal, outer == "event_msg", kind, payload)


class RunningTokens:
    """Tokens used, from running totals. A total may be repeated, be stale, start again, or include another thread's."""

    def __init__(self) -> None:
        self.used: tuple[int, ...] = (0, 0, 0)
        """Sent, cached and received."""
        self._last = (0, 0, 0)
        self._seen: set[tuple[int, int, int]] = set()

    def read_event(self, event: dict[str, Any], *, counts: bool) -> None:
        self.read(dig(event, "info", "total_token_usage"), dig(event, "info", "last_token_usage"), counts=counts)

    def read(self, total: Any, last_call: Any = None, *, counts: bool = True) -> None:
        if not (now := _counts(total)):
            return
        if now[0] >= self._last[0]:
            used = [max(new - old, 0) for new, old in zip(now, self._last, strict=True)]
        elif counts and now in self._seen:
            return  # An earlier total, written again.
        else:
            used = _counts(last_call) or now
        if counts:
            self.used = tuple(before + more for before, more in zip(self.used, used, strict=True))
        self._last = now
        self._seen.add(now)


def _counts(usage: Any) -> tuple[int, int, int] | None:
    if not isinstance(usage, dict):
        return None
    tokens = parse_tokens(usage)
    return tokens.input, tokens.cache_read, tokens.output


class Thread:
    """The entries to show, in order. A `nested` thread leaves out the history that it was given by its parent."""

    def __init__(self, log: Log, *, nested: bool) -> None:
        self.relatives = Relatives(log)
        self.tokens = RunningTokens()
        self.typed: set[str] = set()
        """What the interface recorded as typed by the user."""
        self.title = ""
        entries = list(entries_of(log))
        self.meta = _first_meta(entries)
        self.started = self.meta.get("timestamp")
        if start := _own_start(entries, self.meta):
            entries = self._split_fork(entries, start, nested)
        if not nested:
            entries = self._inherited(log) + entries
        entries = list(self._once(entries))  # Only after this is it known what was typed.
        self.entries, self.rewound = without_undone(entries, self._is_prompt, _turns_undone)

    def _split_fork(self, entries: list[Entry], start: int, nested: bool) -> list[Entry]:
        """Replayed records bear the time of the fork, not their own."""
        for entry in entries[:start]:
            entry.time = None
            if nested and entry.type == "token_count":
                self.tokens.read_event(entry.payload, counts=False)
        if nested:
            return entries[start:]
        fork = Entry(entries[start - 1].line, "fork", self.meta.get("timestamp"), None, True, "fork", self.meta)
        return [*entries[:start], fork, *entries[start:]]

    def _inherited(self, log: Log) -> list[Entry]:
        """A paginated fork or revert does not copy its history, but points into another rollout."""
        meta, parts, seen = self.meta, [], set()
        while (base := as_dict(meta.get("history_base"))) and len(seen) < _MAX_BASES:
            name, end = first_str(base, "thread_id"), as_int(base.get("end_ordinal_exclusive")) or 0
            if name in seen or (source := self.relatives.find(name)) is None:
                log.warn("continues a rollout that is not beside it, so its first turns are missing. Copy that too.")
                break
            seen.add(name)
            entries = [entry for entry in entries_of(source, f"{name}:") if (entry.ordinal or 0) < end]
            meta = _first_meta(entries)
            if meta.get("id") == self.meta.get("id"):  # The same thread, before a revert.
                self.started, log.twin = meta.get("timestamp"), log.twin or source
            log.renumbered |= _was_out_of_reach(source, log)
            parts.append([entry for entry in entries if entry.type != "session_meta"])
        return [entry for part in reversed(parts) for entry in part]

    def _once(self, entries: list[Entry]) -> Iterator[Entry]:
        """Without mirror events, and without turns that a fork further down the same file replays."""
        has_messages = any(entry.type == "message" for entry in entries)
        turns: set[str] = set()
        forked = replayed = False
        for entry in entries:
            payload = entry.payload
            if entry.type == "session_meta":
                forked = forked or (bool(turns) and bool(payload.get("forked_from_id")))
            elif entry.type == "task_started" and (turn := first_str(payload, "turn_id")):
                replayed = forked and turn in turns
                turns.add(turn)
            if entry.type == "token_count":
                self.tokens.read_event(payload, counts=not replayed)
            elif entry.type == "thread_name_updated":
                self.title = first_str(payload, "thread_name")
            elif replayed:
                continue
            elif entry.is_event and (role := _MIRRORS.get(entry.type)):
                text = first_str(payload, "message") or _item_text(payload)
                if role == "user":
                    self.typed.add(text.strip())
                if not has_messages:
                    entry.is_event, entry.type, entry.payload = False, "message", payload | {"role": role}
                    entry.payload["content"] = text
                    yield entry
            elif entry.type != "message" or parse_role(payload.get("role")) != "system":
                yield entry

    def _is_prompt(self, entry: Entry) -> bool:
        return entry.type == "message" and is_prompt(entry.payload, self.typed)


def _was_out_of_reach(source: Log, log: Log) -> bool:
    """Whether release 1.1 read `log` without the turns in `source`, and so numbered the rest otherwise."""
    ours, theirs = (Path(each.name).resolve().parent for each in (log, source))
    return ours != theirs and (log.named_alone or "archived_sessions" in (ours.name, theirs.name))


def _turns_undone(entry: Entry) -> int:
    return (as_int(entry.payload.get("num_turns")) or 0) if entry.type == "thread_rolled_back" else 0


def _item_text(item: dict[str, Any]) -> str:
    parts = item.get("content")
    return "".join(first_str(part, "text") for part in parts) if isinstance(parts, list) else as_str(parts)


def _first_meta(entries: list[Entry]) -> dict[str, Any]:
    return next((entry.payload for entry in entries if entry.type == "session_meta"), {})


def _own_start(entries: list[Entry], meta: dict[str, Any]) -> int:
    """How many entries a fork took over from its parent."""
    if (ordinal := as_int(meta.get("subagent_history_start_ordinal"))) is not None:
        start = next((at for at, entry in enumerate(entries) if (entry.ordinal or 0) >= ordinal), len(entries))
        return start if start > 1 else 0
    if not meta.get("forked_from_id"):
        return 0
    born = id_time(meta.get("id"))
    turns = [
        (at, began)
        for at, entry in enumerate(entries)
        if entry.type == "task_started" and (began := id_time(entry.payload.get("turn_id")))
    ]
    if born and turns:
        return next((at for at, began in turns if began >= born), len(entries)) if turns[0][1] < born else 0
    notes = (
        at + 1
        for at, entry in enumerate(entries)
        if entry.type == "function_call_output" and split_content(entry.payload.get("output"))[0].startswith(FORK_NOTE)
    )
    return max(notes, default=0) if spawn_of(meta) else 0
