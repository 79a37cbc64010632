"""Inspect's evaluation logs, with a conversation for each sample and epoch. A `.eval` is a zip with a file for each.

Left out on purpose, as they can give a benchmark's answers away or hold keys: a sample's `target`, `choices`,
`metadata`, `store`, `files` and `setup`, a score's `answer` and `explanation`, and of the header all but the task, the
model and the date. Left out as repeats: `input`, `output`, a call's `view`, `summaries.json`, `reductions`, and
`events` other than a subagent's. Also `redacted` reasoning, `data` parts and an error's traceback.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Iterator
from typing import Any

from ssg.model import Outcome, Transcript
from ssg.readers.common.builder import TranscriptBuilder
from ssg.readers.common.content.blocks import content_blocks, split_content
from ssg.readers.common.facts import score_facts
from ssg.readers.common.log import Log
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
)
from ssg.readers.messages.dialogue import Dialogue

_GRADES = {"c": 1.0, "true": 1.0, "yes": 1.0, "p": 0.5, "i": 0.0, "n": 0.0, "false": 0.0, "no": 0.0}
_FAILURES: dict[str, Outcome] = {"approval": "declined", "cancelled": "interrupted"}
_last_header: dict[Hashable, Record] = {}
"""Thousands of samples may share a header, which lists them all."""

DROPPED = """
    target choices store files setup scores output view reductions events attachments eval plan results stats
    traceback traceback_ansi error_retries type=data
"""
FILTERED = "input samples/input messages/content/reasoning samples/messages/content/reasoning"


def detect(log: Log) -> bool:
    return _is_header(log.first_record) or _is_sample(log, log.first_record)


def read(log: Log) -> Iterator[Transcript]:
    for line, record in log.records():
        if _is_header(record):
            header, samples = record, dicts(record.get("samples"))
            is_unpacked = not log.in_archive and (log.filename == "header.json" or log.folder_name == "_journal")
            log.side_file = is_unpacked and not samples
        elif log.filename == "sample.json" and "messages" not in record:
            log.warn("is a sample stored in chunks, which is not read. Use `inspect log convert --to json`.", line)
            continue
        else:
            header, samples = _header_beside(log), [record]
        for sample in samples:
            with log.guard(line):
                yield _Sample(sample).read(TranscriptBuilder(log), header, line)


def _is_header(record: Record) -> bool:
    return {"task", "model"} <= as_dict(record.get("eval")).keys() and ("plan" in record or "version" in record)


def _is_sample(log: Log, record: Record) -> bool:
    return {"id", "epoch", "target"} <= record.keys() and ("messages" in record or log.filename == "sample.json")


def _header_beside(log: Log) -> Record:
    """A run that did not end has only the header that it began with."""
    if log.folder_name != "samples" or not (other := log.open("../header.json") or log.open("../_journal/start.json")):
        return {}
    if (header := _last_header.get(other.version)) is None:
        _last_header.clear()
        header = _last_header[other.version] = other.first_record
    return header


class _Sample:
    def __init__(self, sample: Record) -> None:
        self._sample = sample
        self._attachments = as_dict(sample.get("attachments"))
        self._events: dict[str, Record] = {}
        """The event of each reply and call, by the id of that reply or call."""
        self._inside: dict[str, list[Record]] = defaultdict(list)
        """The model's and the tools' events under each tool's span."""
        self._agents: dict[str, str] = {}
        """The agent that a tool's span ran."""
        self._index(dicts(sample.get("events")))

    def _index(self, events: list[Record]) -> None:
        tool_of: dict[str, str] = {}
        caller_of: dict[str, str] = {}
        for event in events:
            kind, span = event.get("event"), first_str(event, "span_id")
            if kind == "span_begin":
                span, outer = first_str(event, "id"), tool_of.get(first_str(event, "parent_id"), "")
                tool_of[span], caller_of[span] = span if event.get("type") == "tool" else outer, outer
                if event.get("type") == "agent" and outer:
                    self._agents.setdefault(outer, first_str(event, "name"))
            elif kind == "model":
                self._events[as_str(dig(event, "output", "choices", 0, "message", "id"))] = event
                self._inside[tool_of.get(span, "")].append(event)
            elif kind == "tool":
                self._events[first_str(event, "id")] = event
                self._inside[caller_of.get(span, "")].append(event)
        self._events.pop("", None)

    def read(self, builder: TranscriptBuilder, header: Record, line: int) -> Transcript:
        sample, about, dialogue = self._sample, as_dict(header.get("eval")), Dialogue(builder)
        started = parse_time(sample.get("started_at") or dig(sample, "events", 0, "timestamp") or about.get("created"))
        asked = sample.get("input")
        messages = dicts(sample.get("messages")) or dicts(asked) or [{"role": "user", "content": asked}]
        for message in messages:
            self._add(dialogue, message, line)
        builder.at(line, "end")
        if error := first_str(sample.get("error"), "message"):
            builder.notice("error", text=error)
        if limit := as_dict(sample.get("limit")):
            builder.notice("info", f"Stopped at the {first_str(limit, 'type')} limit of {first_str(limit, 'limit')}")
        model, usages = first_str(about, "model"), as_dict(sample.get("model_usage"))
        for usage in [usages[model]] if model in usages else usages.values():  # The others are graders, as a rule.
            builder.count_tokens(usage, cache="either")  # It differs by version and provider.
            builder.cost(dig(usage, "total_cost"))
        task, name, epoch = first_str(about, "task"), first_str(sample, "id"), first_str(sample, "epoch")
        repeated = epoch != "1" or (as_int(dig(about, "config", "epochs")) or 1) > 1
        title = f"{task}: sample {name}, epoch {epoch}" if repeated else f"{task}: sample {name}"
        return dialogue.finish(
            agent="Inspect",
            id=f"{first_str(about, 'task_id', 'run_id') or task}-{name}-{epoch}" if task else name,
            title=title if task else "",
            models=(model,) if model else None,
            started=started,
            finished=True,
            task=f"{task}/{name}" if task else name,
            trial=epoch,
            **_result_facts(as_dict(sample.get("scores")), header),
        )

    def _resolved(self, value: Any) -> Any:
        if isinstance(value, dict):
            return {key: self._resolved(item) for key, item in value.items()}
        if isinstance(value, list):
            return [self._resolved(item) for item in value]
        is_reference = isinstance(value, str) and value.startswith("attachment://")
        return self._attachments.get(value.removeprefix("attachment://"), value) if is_reference else value

    def _add(self, dialogue: Dialogue, message: Record, line: int) -> None:
        message, builder = self._resolved(message), dialogue.builder
        event = self._events.get(first_str(message, "tool_call_id", "id"), {})
        builder.at(line, message.get("id"), first(event, "completed", "timestamp"))
        blocks = [each for block in content_blocks(message.get("content")) for each in _blocks(block)]
        if parse_role(message.get("role")) == "tool":
            self._result(dialogue, message, blocks, event)
            return
        builder.model(message.get("model"))
        dialogue.say(message.get("role"), blocks)
        for call in dicts(message.get("tool_calls")):
            dialogue.call(call.get("function"), call.get("arguments"), call.get("id"))

    def _result(self, dialogue: Dialogue, message: Record, blocks: list[Record], event: Record) -> None:
        error = message.get("error") or message.get("tool_error")
        status = _FAILURES.get(keyword(error), "error") if error else None
        blocks += [{"type": "text", "text": first_str(error, "message") or as_str(error)}]
        call = dialogue.result(message.get("tool_call_id"), blocks, status, message.get("function"))
        call.set(started=parse_time(event.get("timestamp")), truncated=bool(event.get("truncated")))
        span = first_str(event, "span_id")
        if call.name == "submit" and not error:
            dialogue.conclude(call)
        # After a handoff, the other agent's messages are among the sample's own.
        elif span in self._agents and not call.name.startswith("transfer_to_") and dialogue.builder.may_nest():
            events = self._inside.pop(span, [])
            task = split_content(self._resolved(dig(events, 0, "input", -1, "content")))[0]
            child = self._subagent(dialogue.builder.child(call.id), events, self._agents[span])
            call.set(kind="subagent", subagent=child, target=task or first_str(call.args, "input") or None)

    def _subagent(self, builder: TranscriptBuilder, events: list[Record], name: str) -> Transcript:
        dialogue = Dialogue(builder)
        for event in events:
            result = {"role": "tool", "tool_call_id": event.get("id"), "content": event.get("result")}
            message = result | event if event["event"] == "tool" else dig(event, "output", "choices", 0, "message")
            if isinstance(message, dict):
                self._add(dialogue, message, 1)
        return dialogue.finish(agent=name)


def _blocks(block: Record) -> list[Record]:
    """A part of a message, as Anthropic's API would spell it."""
    match keyword(block):
        case "reasoning":
            text = first_str(block, "summary") if block.get("redacted") else first_str(block, "reasoning", "summary")
            return [{"type": "thinking", "thinking": text}]
        case "audio" | "video" | "document" as kind:
            return [block | {"type": "file", "file": block.get(kind)}]
        case "tool_use":  # The provider ran it.
            name, call_id = first_str(block, "name", "tool_type"), block.get("id")
            result = {"content": first(block, "error", "result"), "is_error": bool(block.get("error"))}
            call = {"type": "tool_use", "id": call_id, "name": name, "input": block.get("arguments")}
            return [call, result | {"type": "tool_result", "tool_use_id": call_id}]
        case "data":
            return []
        case _:
            return [block]


def _result_facts(scores: Record, header: Record) -> Record:
    """The first scorer's result. A number may be on any scale, so it is a verdict only if it is an accuracy."""
    scorer = next(iter(scores), "")
    value = dig(scores, scorer, "value")
    if str(value).lower() in _GRADES:
        return score_facts(_GRADES[str(value).lower()])
    if as_float(value) is None:
        grade = as_str(value).strip()
        return {"grade": grade if len(grade) <= 20 else ""}  # A longer text may give the answer away.
    results = dicts(dig(header, "results", "scores"))
    is_accuracy = any(each.get("name") == scorer and "accuracy" in as_dict(each.get("metrics")) for each in results)
    return score_facts(value) if is_accuracy else {"score": as_float(value)}
