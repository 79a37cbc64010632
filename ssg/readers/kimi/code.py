"""Kimi Code: `agents/NAME/wire.jsonl` for the main agent and for each subagent.

Left out, besides the records in `SILENT`: a call's `description` and `display`, which repeat its arguments, a
result's `note`, which is for the model, and a compaction's `contextSummary`.
"""

from __future__ import annotations

import re
from typing import Any

from ssg.model import Transcript
from ssg.readers.common.builder import MAX_SUBAGENT_DEPTH, TranscriptBuilder
from ssg.readers.common.calls.call import Call
from ssg.readers.common.content.blocks import split_content, user_parts
from ssg.readers.common.harness import settle
from ssg.readers.common.log import Log
from ssg.readers.common.values import Record, as_dict, as_int, as_str, dig, first_str, keyword
from ssg.readers.kimi.parts import add_part, count_tokens

SILENT = (
    *("metadata", "context.append_message", "context.update_", "llm.", "tools.", "permission.", "plan_mode.", "usage."),
    *("full_compaction.", "micro_compaction.", "token_counting.", "plugin.", "runtime.", "turn.ended", "step.begin"),
    *("context.undone", "agent.switched"),
)
"""How the types start of records that hold no conversation. `context.append_message` has prompts again."""


def session(builder: TranscriptBuilder) -> Transcript:
    agent = _Agent(builder, {builder.log.folder_name})
    agent.read()
    state = builder.log.open("../../state.json") if builder.log.folder_name == "main" else None
    if state and state.head:
        agent.facts["title"] = first_str(state.head[0], "title").replace("New Session", "")
        agent.facts["cwd"] = first_str(state.head[0], "workDir") or agent.facts.get("cwd")
    return builder.finish(agent="Kimi Code", **agent.facts)


def _is_prompt(record: Record) -> bool:
    origin = as_dict(record.get("origin"))
    is_input = keyword(record) in ("turn.prompt", "turn.steer")
    return is_input and (keyword(origin, "kind") in ("", "user") or origin.get("name") == "subagent")


def _without_undone(log: Log) -> tuple[list[tuple[int, Record]], int]:
    """The records that `context.undo` did not take back, and how many prompts it did."""
    kept: list[tuple[int, Record]] = []
    starts, undone = [], 0
    for line, record in log.records():
        if keyword(record) == "context.undo":
            for _ in range(min(as_int(record.get("count")) or 1, len(starts))):
                del kept[starts.pop() :]
                undone += 1
        elif not keyword(record).startswith(SILENT):
            starts += [len(kept)] * _is_prompt(record)
            kept.append((line, record))
    return kept, undone


class _Agent:
    def __init__(self, builder: TranscriptBuilder, opened: set[str]) -> None:
        self._builder, self._opened = builder, opened
        self._awaits_task = builder.depth > 0
        self.facts: dict[str, Any] = {}

    def read(self) -> None:
        builder = self._builder
        records, self.facts["rewound"] = _without_undone(builder.log)
        for line, record in records:
            with builder.log.guard(line):
                event = as_dict(record.get("event")) or record
                builder.at(line, event.get("uuid") or record.get("time"), record.get("time"))
                self._add(keyword(event), event)

    def _add(self, kind: str, event: Record) -> None:
        builder = self._builder
        if _is_prompt(event):
            builder.user([] if self._awaits_task else user_parts(builder, event.get("input")))
            self._awaits_task = self.facts["finished"] = False
        elif kind in ("turn.prompt", "turn.steer"):
            builder.notice("task", "A message that the user did not type", split_content(event.get("input"))[0])
        elif kind == "content.part":
            add_part(builder, as_dict(event.get("part")))
        elif kind == "tool.call":
            plan = {"plan": text} if (text := as_str(dig(event, "display", "plan"))) else {}
            builder.call(first_str(event, "name"), as_dict(event.get("args")) | plan, event.get("toolCallId"))
            self.facts["cwd"] = self.facts.get("cwd") or as_str(dig(event, "display", "cwd"))
        elif kind == "tool.result":
            self._result(event.get("toolCallId"), as_dict(event.get("result")))
        elif kind == "step.end":
            count_tokens(builder, event.get("usage"))
            self.facts["finished"] = keyword(event, "finishReason") != "tool_use"
            if keyword(event, "finishReason") == "end_turn":
                builder.mark_final()
        elif kind == "turn.cancel":
            builder.notice("interrupted")
            self.facts["finished"] = True
        elif kind == "context.apply_compaction":
            builder.notice("compaction", text=first_str(event, "summary"))
        elif kind == "context.clear":
            builder.notice("command", "/clear")
        elif kind in ("config.update", "profile.bind"):
            builder.model(first_str(event, "modelAlias").rpartition("/")[2])
            found = {"cwd": first_str(event.get("environmentDisclosure") or event, "cwd")}
            found["system_prompt"] = first_str(event, "systemPrompt")
            self.facts |= {name: text for name, text in found.items() if text}
        elif not kind.startswith(SILENT):
            builder.log.unknown("record", event.get("type"), builder.line)

    def _result(self, call_id: Any, result: Record) -> None:
        output, files = split_content(result.get("output") or "")
        call = self._builder.result(call_id, output, error=bool(result.get("isError")), files=files)
        settle(call)
        if total := re.search(r"Total lines in file: (\d{1,9})", first_str(result, "note")):
            call.set(total_lines=int(total[1]))
        elif call.name == "ExitPlanMode" and call.status == "completed":
            call.output = ""  # It repeats the plan.
        elif call.name == "Agent" and (child := re.match(r"agent_id: ([\w-]{1,100})\n", output)):
            call.output = output.partition("\n[summary]\n")[2] or output
            self._nest(call, child[1])

    def _nest(self, call: Call, name: str) -> None:
        parent = self._builder
        if name in self._opened or parent.depth >= MAX_SUBAGENT_DEPTH:
            return
        self._opened.add(name)
        if log := parent.log.open(f"../{name}/wire.jsonl"):
            _Agent(builder := parent.child(name, log), self._opened).read()
            call.set(subagent=builder.finish(agent=as_str(as_dict(call.args).pop("subagent_type", ""))))
