"""Spans and their messages, out of any container and either convention."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Any, Literal

import msgspec

from ssg.readers.common.content.blocks import content_blocks
from ssg.readers.common.log import Log
from ssg.readers.common.opening.json_text import parse_json
from ssg.readers.common.values import (
    Record,
    as_dict,
    as_list,
    as_str,
    dicts,
    dig,
    first,
    first_str,
    keyword,
    parse_role,
    unix_seconds,
)

Operation = Literal["model", "tool", "agent", ""]

_OPERATIONS: dict[str, Operation] = {"execute_tool": "tool", "invoke_agent": "agent", "invoke_workflow": "agent"}
_OPERATIONS |= dict.fromkeys(("chat", "text_completion", "generate_content"), "model")
_NUMBERED = re.compile(r"gen_ai\.(prompt|completion)\.(\d{1,6})\.(?:tool_calls\.(\d{1,6})\.)?(?:function\.)?(\w+)")
_SIDES = {"input": "prompt", "output": "completion"}


class Span(msgspec.Struct):
    line: int
    trace: str
    id: str
    parent: str
    start: float
    """A Unix time, in the file's unit."""
    end: float
    attributes: Record
    error: str | None
    """None unless it failed."""

    @property
    def has_messages(self) -> bool:
        keys = ("gen_ai.input.messages", "gen_ai.output.messages", "gen_ai.prompt.0.role", "gen_ai.prompt.0.content")
        return any(key in self.attributes for key in keys)

    @property
    def operation(self) -> Operation:
        named = _OPERATIONS.get(keyword(self.attributes, "gen_ai.operation.name"))
        return named or ("model" if self.has_messages else "tool" if "gen_ai.tool.name" in self.attributes else "")

    def parts(self, side: str, log: Log) -> list[tuple[str, Record]]:
        """Each part of the `input` or the `output`, with its speaker."""
        value = self.attributes.get(f"gen_ai.{side}.messages")
        parsed = parse_json(value) if isinstance(value, str) else value
        if value and parsed is None:
            log.warn("skipped messages that are not valid JSON. Raise the limit on an attribute's length.", self.line)
        messages = dicts(parsed) or self._numbered(_SIDES[side])
        if side == "output" and len(messages) > 1 and self.operation == "model":
            # Alternatives each say why they ended. Some libraries instead spread one answer over several messages.
            messages = messages[:1] if all(each.get("finish_reason") == "stop" for each in messages) else messages
        log.account_for(messages, self.line)
        usual = "user" if side == "input" else "assistant"
        return [(parse_role(each.get("role")) or usual, part) for each in messages for part in _parts(each)]

    def _numbered(self, side: str) -> list[Record]:
        """The older convention has an attribute for each field of each message."""
        messages: dict[int, Record] = {}
        for key, value in self.attributes.items():
            if (found := _NUMBERED.fullmatch(key)) and found[1] == side:
                message = messages.setdefault(int(found[2]), {})
                fields = message.setdefault("calls", {}).setdefault(found[3], {}) if found[3] else message
                fields[found[4]] = value
        return [
            each | {"tool_calls": list(as_dict(each.get("calls")).values())} for _, each in sorted(messages.items())
        ]


def _parts(message: Record) -> Iterator[Record]:
    content = message.get("content")
    if message.get("parts"):
        yield from content_blocks(message["parts"])
    elif parse_role(message.get("role")) == "tool":
        yield {"type": "tool_call_response", "id": message.get("tool_call_id"), "response": content}
    elif content:
        blocks = dicts(parse_json(content))
        yield from blocks if any(keyword(block) == "text" for block in blocks) else content_blocks(content)
    for call in dicts(message.get("tool_calls")):
        yield call | as_dict(call.get("function")) | {"type": "tool_call"}


def _raw_spans(record: Record) -> Iterator[Record]:
    for resource in dicts(first(record, "resourceSpans", "resource_spans", "batches")):
        for scope in dicts(first(resource, "scopeSpans", "scope_spans", "instrumentationLibrarySpans")):
            yield from dicts(scope.get("spans"))
    yield from dicts(record.get("spans")) or [record]


def _ids(raw: Record) -> tuple[str, str]:
    fields = raw | as_dict(raw.get("context"))
    return first_str(fields, "traceId", "trace_id"), first_str(fields, "spanId", "span_id")


def holds_spans(record: Record) -> bool:
    """A record with a role or messages of its own is a message list's that names its trace."""
    spans = (raw for raw in _raw_spans(record) if not raw.keys() & {"role", "messages"})
    return any("attributes" in raw and all(_ids(raw)) for raw in spans)


def spans_in(record: Record, line: int) -> Iterator[Span]:
    for raw in _raw_spans(record):
        trace, name = _ids(raw)
        if not name:
            continue
        attributes: Record = {}
        for holder in (*dicts(raw.get("events")), raw):
            found = _attributes(holder.get("attributes")).items()
            attributes |= {key: value for key, value in found if key.startswith(("gen_ai.", "error.", "exception.m"))}
        status = raw.get("status")
        failed = first_str(status, "code", "status_code").upper().endswith(("2", "ERROR")) or "error.type" in attributes
        error = first_str(status, "message", "description") or first_str(attributes, "exception.message", "error.type")
        start, end = (
            _time(first(raw, f"{edge}TimeUnixNano", f"{edge}_time_unix_nano", f"{edge}_time"))
            for edge in ("start", "end")
        )
        parent = first_str(raw, "parentSpanId", "parent_span_id", "parent_id")
        yield Span(line, trace, name, parent, start, max(start, end), attributes, error if failed else None)


def _time(value: Any) -> float:
    if re.fullmatch(r"\d{1,20}(\.\d{1,20})?(e\+\d\d)?", as_str(value)):
        return float(value)
    return unix_seconds(value)


def _attributes(pairs: Any) -> Record:
    return as_dict(pairs) or {first_str(pair, "key"): _value(pair.get("value")) for pair in dicts(pairs)}


def _value(value: Any) -> Any:
    if "kvlistValue" in as_dict(value):
        return _attributes(dig(value, "kvlistValue", "values"))
    if "arrayValue" in as_dict(value):
        return [_value(item) for item in as_list(dig(value, "arrayValue", "values"))]
    return next(iter(value.values()), None) if isinstance(value, dict) else value
