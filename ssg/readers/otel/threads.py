"""From spans to a conversation: which agent each span is of, and what is new in each model call's history."""

from __future__ import annotations

import json
from collections import Counter, defaultdict, deque
from itertools import groupby

from ssg.model import Transcript
from ssg.readers.common.builder import TranscriptBuilder
from ssg.readers.common.calls.call import Call
from ssg.readers.common.content.blocks import content_blocks
from ssg.readers.common.opening.json_text import parse_json
from ssg.readers.common.values import Record, as_str, first, first_str, keyword, parse_time, to_text
from ssg.readers.messages.dialogue import Dialogue
from ssg.readers.otel.spans import Span

_MAX_PARALLEL = 64
"""How many running tools are considered as the caller of an agent."""
_Key = tuple[str, str]


def conversation(builder: TranscriptBuilder, name: str, spans: list[Span]) -> Transcript:
    thread = _Thread(builder, _by_caller(spans))
    thread.read("")
    return thread.dialogue.finish(id=name, agent=thread.agent)


def _by_caller(spans: list[Span]) -> dict[str, list[Span]]:
    """The GenAI spans, under the id of the tool or agent span that ran them as a subagent, or else under ''."""
    known = {span.id for span in spans}
    children: dict[str, list[Span]] = defaultdict(list)
    for span in spans:
        children[span.parent if span.parent in known else ""].append(span)
    above: dict[str, Span | None] = {}  # The nearest tool or agent.
    pending: list[tuple[Span, Span | None]] = [(span, None) for span in children.pop("", [])]
    for span, outer in pending:
        above[span.id] = outer
        pending += [
            (child, span if span.operation in ("tool", "agent") else outer) for child in children.pop(span.id, [])
        ]
    threads: dict[str, list[Span]] = defaultdict(list)
    thread_in: dict[str, str] = {}
    speakers: set[str] = set()
    running: deque[Span] = deque(maxlen=_MAX_PARALLEL)
    for span in sorted((span for span in spans if span.operation), key=lambda span: (span.start, -span.end)):
        outer = above.get(span.id)
        thread = thread_in.get(outer.id, "") if outer else ""
        is_agent, in_tool = span.operation == "agent", outer is not None and outer.operation == "tool"
        # An agent's span need not be a child of the tool that ran it, but it lies within that tool's time.
        around = (
            tool for tool in running if tool.trace == span.trace and tool.start < span.start <= span.end < tool.end
        )
        if is_agent and not in_tool and (caller := min(around, key=lambda tool: tool.end, default=None)):
            running.remove(caller)
            thread = caller.id
        elif is_agent and outer and not in_tool and outer.id in speakers:
            threads[thread].append(span)
            thread = span.id
        threads[thread].append(span)
        thread_in[span.id] = span.id if span.operation == "tool" else thread
        if span.operation == "tool":
            running.append(span)
        elif span.has_messages:
            speakers.add(span.id if is_agent or not outer else outer.id)
    return threads


class _Thread:
    """One agent's side of a conversation."""

    def __init__(self, builder: TranscriptBuilder, threads: dict[str, list[Span]]) -> None:
        self.dialogue, self._builder, self._threads = Dialogue(builder), builder, threads
        self.agent = self.task = self.answer = self._trace = ""
        self._seen: Counter[_Key] = Counter()
        self._not_run: dict[str, deque[Call]] = defaultdict(deque)
        self._not_returned: dict[str, Call] = {}
        """The calls whose results no history has held yet, by anchor."""
        self._model_spoke = False

    def read(self, name: str) -> None:
        spans = self._threads.pop(name, [])
        counted = "model" if any(span.operation == "model" for span in spans) else "agent"
        # An agent's answer comes after all that it did, and a model's at once.
        steps = [(span.start, 0, place) for place, span in enumerate(spans)]
        steps += [(span.end, 1, place) for place, span in enumerate(spans) if span.operation == "agent"]
        for time, is_end, place in sorted(steps):
            span = spans[place]
            self._builder.at(span.line, span.id, time)
            is_callee = span.operation == "agent" and span.id in self._threads
            if span.operation == "tool" or is_callee:
                if not is_end:
                    self._run(span)
            elif is_end:
                self._output(span)
            else:
                self._input(span, counted=span.operation == counted)
                if span.operation == "model":
                    self._builder.at(span.line, span.id, span.end)
                    self._output(span)

    def _input(self, span: Span, *, counted: bool) -> None:
        fields = span.attributes
        self.agent = self.agent or first_str(fields, "gen_ai.agent.name")
        if counted:
            self._builder.model(first(fields, "gen_ai.response.model", "gen_ai.request.model"))
            usage = {key.removeprefix("gen_ai.usage."): value for key, value in fields.items()}
            self._builder.count_tokens(usage, span.id)
            self._builder.cost(usage.get("cost"))
        system = fields.get("gen_ai.system_instructions")
        for part in content_blocks(parse_json(system) or system):
            self.dialogue.instruct(first_str(part, "content", "text"))
        parts, counts, new = span.parts("input", self._builder.log), Counter[_Key](), []
        for role, part in parts:
            key = _key(role, part)
            counts[key] += 1
            if counts[key] > self._seen[key]:
                self._seen[key] += 1
                if key[0] != "call" or not self._builder.find(part.get("id")):
                    new.append((role, part))
        if parts and not new and span.trace != self._trace and parts[-1][0] == "user":
            new = parts[-1:]  # The same words again, sent without the history that would tell them apart.
        self._trace = span.trace if parts else self._trace
        self._add(new)

    def _output(self, span: Span) -> None:
        parts = span.parts("output", self._builder.log)
        if span.operation == "model":
            self._model_spoke = self._model_spoke or bool(parts)
        else:
            parts = [(role, part) for role, part in parts if not self._is_repeat(role, part)]
        self._seen.update(_key(role, part) for role, part in parts)
        self._add(parts)
        if span.error is not None and not self._builder.last_notice:
            self._builder.notice("error", text=span.error)

    def _is_repeat(self, role: str, part: Record) -> bool:
        return self._model_spoke and self._seen[_key(role, part)] > 0

    def _add(self, parts: list[tuple[str, Record]]) -> None:
        for speaker, run in groupby(parts, lambda entry: _key(*entry)[0]):
            group = [part for _, part in run]
            if speaker in ("call", "result"):
                for part in group:
                    (self._call if speaker == "call" else self._result)(part)
                continue
            text = "\n\n".join(first_str(part, "content", "text") for part in group if keyword(part) == "text")
            if speaker == "user" and self._builder.depth and not self.task:
                self.task = text
            else:
                self.answer = text if speaker == "assistant" else self.answer
                self.dialogue.say(speaker, [_block(part) for part in group])

    def _call(self, part: Record) -> Call:
        call = self.dialogue.call(part.get("name"), first(part, "arguments", "server_tool_call"), part.get("id"))
        self._not_run[call.name].append(call)
        self._not_returned[call.id] = call
        return call

    def _result(self, part: Record) -> None:
        """The tool's own span may have given it already."""
        call = self._builder.find(part.get("id")) or next(iter(self._not_returned.values()), None)
        self._not_returned.pop(call.id if call else "", None)
        if not (call and call.output):
            content = first(part, "response", "result", "server_tool_call_response", "content")
            self.dialogue.result(call or part.get("id"), content, "error" if call and call.status == "error" else None)

    def _run(self, span: Span) -> None:
        fields = span.attributes
        name = first_str(fields, "gen_ai.tool.name" if span.operation == "tool" else "gen_ai.agent.name")
        call_id, waiting = fields.get("gen_ai.tool.call.id"), self._not_run[name]
        args = fields.get("gen_ai.tool.call.arguments")
        while waiting and waiting[0].status:
            waiting.popleft()
        # Tools that run side by side need not start in the order of their calls.
        nearest = (waiting[index] for index in range(min(len(waiting), _MAX_PARALLEL)))
        alike = (each for each in nearest if not each.status and _same(each.args, args))
        call = self._builder.find(call_id) or next(alike, waiting[0] if waiting else None)
        if call is None:
            part = {"type": "tool_call", "name": name, "id": call_id, "arguments": args}
            self._seen[_key("assistant", part)] += 1
            call = self._call(part)
        result = fields.get("gen_ai.tool.call.result")
        if span.id in self._threads and self._builder.may_nest():
            child = _Thread(self._builder.child(call.id), self._threads)
            child.read(span.id)
            if (transcript := child.dialogue.finish(agent=child.agent)).messages:
                call.set(kind="subagent", subagent=transcript, target=child.task or None)
                result = result or child.answer
        self.dialogue.result(call, span.error if result is None else result, None if span.error is None else "error")
        call.set(started=parse_time(span.start), ended=parse_time(span.end))


def _same(one: object, other: object) -> bool:
    return (parse_json(one) or one) == (parse_json(other) or other)


def _key(role: str, part: Record) -> _Key:
    """Who or what a part is, and what tells it from others, however a later history spells it."""
    kind = keyword(part).removeprefix("server_")
    if kind == "tool_call":
        # Not by id: a history may give a call another one than the answer that made it did.
        args = parse_json(part.get("arguments")) or part.get("arguments") or {}
        return "call", first_str(part, "name") + json.dumps(args, sort_keys=True)
    if kind == "tool_call_response" or role == "tool":
        return "result", as_str(part.get("id")) or to_text(part)
    return role, first_str(part, "content", "text").strip() or to_text(part)


def _block(part: Record) -> Record:
    """A part, as a model's API would spell it."""
    match keyword(part):
        case "text" | "reasoning" as kind:
            return {"type": kind, "text": first_str(part, "content", "text")}
        case "blob":
            return {"type": "file", "data": part.get("content"), "mime_type": part.get("mime_type")}
        case "uri":
            return {"type": "file", "url": part.get("uri"), "mime_type": part.get("mime_type")}
        case _:
            return part
