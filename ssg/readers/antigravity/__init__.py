"""Antigravity's `transcript.jsonl`: numbered steps, in which results follow their calls in order, with no ids.

Long texts are cut short there. `transcript_full.jsonl`, beside it, has them whole, but may lack steps.
"""

from __future__ import annotations

import re
from collections import deque
from collections.abc import Iterator

from ssg.model import Transcript
from ssg.readers.antigravity.calls import add_call, answer, command_result
from ssg.readers.antigravity.family import find_parents
from ssg.readers.common.accounting.keys import type_names
from ssg.readers.common.builder import TranscriptBuilder
from ssg.readers.common.calls.call import Call
from ssg.readers.common.content.tags import inner
from ssg.readers.common.log import Log
from ssg.readers.common.values import Record, as_int, dicts, first_str, keyword, unix_seconds

_SHORT, _FULL = "transcript.jsonl", "transcript_full.jsonl"
_FOR_THE_MODEL = (
    *("CONVERSATION_HISTORY", "EPHEMERAL_MESSAGE", "CHECKPOINT", "KNOWLEDGE_ARTIFACTS", "KNOWLEDGE_GENERATION"),
    "DIRECTORY_RULES",
)
_TIMES = re.compile(r"\A(?:(?:Created|Completed) At: \S+(?:\n|\Z))+")
_MODEL = re.compile(r"`Model Selection` from .{1,100}? to (.{1,100}?)\. No need")
_STARTED = re.compile(r"Tool is running as a background task with task id: (\S+)")
_MESSAGE = re.compile(r"\[Message\] timestamp=\S+ sender=(\S+) priority=(\S+) content=")

DROPPED = "toolAction toolSummary ArtifactMetadata" + type_names(_FOR_THE_MODEL)
FILTERED = """
    content error tool_calls/args/CommandLine|Description|Instruction|CodeContent|TargetContent|ReplacementContent
    tool_calls/args/ReplacementChunks tool_calls/args/ReplacementChunks/TargetContent|ReplacementContent
"""

Step = tuple[int, Record]


def detect(log: Log) -> bool:
    return any({"step_index", "source", "type"} <= record.keys() for record in log.head[:3])


def read(log: Log) -> Iterator[Transcript]:
    log.twin = twin = log.open(_SHORT if log.filename == _FULL else _FULL) if log.filename in (_SHORT, _FULL) else None
    if twin and log.filename == _FULL and not log.named_alone:
        log.side_file = True
        return
    main, full = (twin, log) if twin and log.filename == _FULL else (log, twin)
    whole = {_identity(step): step for _, step in full.peek_records()} if full else {}
    kept, rewound = _in_order(main)
    steps = [(line, whole.get(_identity(step), step)) for line, step in kept]
    for line, step in steps:
        main.account_for(step, line)
    builder = TranscriptBuilder(main)
    builder.add_records(steps, _Conversation(builder).add, key=_identity, time="created_at")
    folder = re.search(r"([^/\\]+)[/\\]\.system_generated[/\\]logs[/\\]", main.name)
    name = folder[1] if folder and re.fullmatch(r"[0-9a-f-]{36}", folder[1]) else ""
    find_parents(log, name)
    yield builder.finish(agent="Antigravity", id=name, rewound=rewound)


def _index(step: Record) -> int:
    return as_int(step.get("step_index")) or 0


def _identity(step: Record) -> str:
    return f"{_index(step)} {keyword(step)} {unix_seconds(step.get('created_at'))}"


def _in_order(log: Log) -> tuple[list[Step], int]:
    """Steps are written as they end. A prompt that takes an earlier one's place has replaced all from there on."""
    steps: dict[tuple[int, str], Step] = {}
    prompts, rewound = list[int](), 0
    for line, step in log.peek_records():
        index = _index(step)
        if keyword(step) == "user_input":
            while prompts and prompts[-1] >= index:
                prompts.pop()
                rewound += 1
                while steps and next(reversed(steps))[0] >= index:
                    steps.popitem()
            prompts.append(index)
        steps[index, keyword(step)] = line, step
    return sorted(steps.values(), key=lambda entry: _index(entry[1])), rewound


class _Conversation:
    def __init__(self, builder: TranscriptBuilder) -> None:
        self._builder = builder
        self._waiting: deque[Call] = deque()
        self._background: dict[str, Call] = {}
        self._last_index = 0

    def add(self, step: Record) -> None:
        builder, kind, text = self._builder, keyword(step), _TIMES.sub("", first_str(step, "content"))
        # A step that was not written was the result of a call, where more than one awaits theirs.
        for _ in range(min(_index(step) - self._last_index - 1, len(self._waiting) - 1)):
            self._waiting.popleft()
        self._last_index = _index(step)
        if kind == "user_input":
            self._prompt(text)
        elif kind == "planner_response":
            builder.thinking(first_str(step, "thinking").strip())
            builder.text(text)
            builder.count_tokens(step, cache="apart")
            self._waiting = deque(add_call(builder, call) for call in dicts(step.get("tool_calls")))
            builder.finished = not self._waiting
        elif kind == "system_message":
            self._message(inner(text.partition("\n")[2] or text, "SYSTEM_MESSAGE", outermost=True).strip())
        elif kind == "error_message":
            error = (first_str(step, "error") or text).partition("\nGuidance: ")[0].strip()
            if self._waiting:
                builder.result(self._waiting.popleft(), error, error=True)
            else:
                builder.notice("error", text=error)
        elif kind.upper() in _FOR_THE_MODEL:
            return
        elif keyword(step, "source") == "model":
            self._result(self._waiting.popleft() if self._waiting else builder.call(kind), step, text)
        else:
            builder.unknown("step", step.get("type"))

    def _prompt(self, text: str) -> None:
        before, opening, _ = text.partition("<USER_REQUEST>")
        request = inner(text, "USER_REQUEST", outermost=True) if opening else ""
        if model := _MODEL.search(text.rpartition("</USER_REQUEST>")[2]):
            self._builder.model(model[1])
        # What comes before the request is the user's comments on a plan.
        self._builder.user(f"{before.strip()}\n\n{request.strip()}".strip())
        self._builder.finished = False
        self._waiting.clear()
        self._background.clear()  # Text is never copied from one turn to another.

    def _result(self, call: Call, step: Record, text: str) -> None:
        if started := _STARTED.match(text):
            self._background[started[1]] = call
            call.status = None if call.kind == "run" else "completed"
            return
        self._builder.result(call, text, error=keyword(step, "status") == "error")
        answer(call, is_cut="content" in str(step.get("truncated_fields")))

    def _message(self, text: str) -> None:
        """From a background task or a subagent. Those of low priority only concern the harness."""
        heading = _MESSAGE.match(text)
        if not heading or heading[2].endswith("_LOW"):
            return
        text = text[heading.end() :].partition("\nLog: file://")[0]
        opening, ended, result = text.partition(" finished with result:")
        call = self._background.pop(heading[1], None)
        if ended and call and call.kind == "run":
            self._builder.result(call, result)
            command_result(call)
        elif ended and opening.startswith("Task id "):
            self._builder.notice("task", "A background task ended", result.replace("\n\t\t\t\t", "\n").strip())
        elif not call:  # Otherwise it is a timer that the agent set for itself.
            self._builder.notice("task", "A message that the user did not type", text.strip())
