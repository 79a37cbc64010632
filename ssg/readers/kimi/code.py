"""Kimi Code: `agents/NAME/wire.jsonl` for the main agent and for each subagent."""

from __future__ import annotations

import re
from typing import Any

from ssg.model import Transcript
from ssg.readers.common.branches import without_undone
from ssg.readers.common.builder import TranscriptBuilder
from ssg.readers.common.content.blocks import add_blocks, split_content, user_parts
from ssg.readers.common.values import Record, as_dict, as_int, as_str, dig, first_str, keyword

SILENT = (
    *("metadata", "context.append_message", "context.update_", "llm.", "tools.", "permission.", "plan_mode.", "usage."),
    *("full_compaction.", "micro_compaction.", "token_counting.", "plugin.", "runtime.", "turn.ended", "step.begin"),
    *("context.undo", "agent.switched"),
)
"""How the types start of records that hold no conversation. `context.append_message` has prompts again."""


def session(builder: TranscriptBuilder) -> Transcript:
    builder.subagents_taken.add(builder.log.folder_name)
    _read(builder)
    state = builder.log.first_record_of("../../state.json") if builder.log.folder_name == "main" else {}
    builder.note(title=first_str(state, "title").replace("New Session", ""), cwd=first_str(state, "workDir"))
    return builder.finish(agent="Kimi Code")


def _is_prompt(record: Record) -> bool:
    origin = as_dict(record.get("origin"))
    is_input = keyword(record) in ("turn.prompt", "turn.steer")
    return is_input and (keyword(origin, "kind") in ("", "user") or origin.get("name") == "subagent")


def _turns_undone(record: Record) -> int:
    return (as_int(record.get("count")) or 1) if keyword(record) == "context.undo" else 0


def _event(record: Record) -> Record:
    return as_dict(record.get("event")) or record


def _read(builder: TranscriptBuilder) -> None:
    kept, builder.facts["rewound"] = without_undone(
        builder.log.records(), lambda entry: _is_prompt(entry[1]), lambda entry: _turns_undone(entry[1])
    )
    builder.add_records(
        [(line, record) for line, record in kept if not keyword(record).startswith(SILENT)],
        lambda record: _add(builder, _event(record)),
        key=lambda record: _event(record).get("uuid") or record.get("time"),
        time="time",
    )


def _add(builder: TranscriptBuilder, event: Record) -> None:
    kind = keyword(event)
    if _is_prompt(event):
        builder.prompt(user_parts(builder, event.get("input")))
        builder.finished = False
    elif kind in ("turn.prompt", "turn.steer"):
        builder.notice("task", "A message that the user did not type", split_content(event.get("input"))[0])
    elif kind == "content.part":
        add_blocks(builder, as_dict(event.get("part")))
    elif kind == "tool.call":
        plan = {"plan": text} if (text := as_str(dig(event, "display", "plan"))) else {}
        builder.call(first_str(event, "name"), as_dict(event.get("args")) | plan, event.get("toolCallId"))
        builder.note(cwd=builder.facts.get("cwd") or as_str(dig(event, "display", "cwd")))
    elif kind == "tool.result":
        _result(builder, event.get("toolCallId"), as_dict(event.get("result")))
    elif kind == "step.end":
        builder.count_tokens(event.get("usage"), cache="apart")
        builder.finished = keyword(event, "finishReason") != "tool_use"
        if keyword(event, "finishReason") == "end_turn":
            builder.mark_final()
    elif kind == "turn.cancel":
        builder.notice("interrupted")
        builder.finished = True
    elif kind == "context.apply_compaction":
        builder.notice("compaction", text=first_str(event, "summary"))
    elif kind == "context.clear":
        builder.notice("command", "/clear")
    elif kind in ("config.update", "profile.bind"):
        builder.model(first_str(event, "modelAlias").rpartition("/")[2])
        cwd = first_str(event.get("environmentDisclosure") or event, "cwd")
        builder.note(cwd=cwd, system_prompt=first_str(event, "systemPrompt"))
    elif not kind.startswith(SILENT):
        builder.unknown("record", event.get("type"))


def _result(builder: TranscriptBuilder, call_id: Any, result: Record) -> None:
    output, files = split_content(result.get("output") or "")
    call = builder.result(call_id, output, error=bool(result.get("isError")), files=files)
    call.read_ending()
    if total := re.search(r"Total lines in file: (\d{1,9})", first_str(result, "note")):
        call.set(total_lines=int(total[1]))
    elif call.name == "ExitPlanMode" and call.status == "completed":
        call.output = ""  # It repeats the plan.
    elif call.name == "Agent" and (name := re.match(r"agent_id: ([\w-]{1,100})\n", output)):
        call.output = output.partition("\n[summary]\n")[2] or output
        if child := builder.open_child(name[1], f"../{name[1]}/wire.jsonl"):
            _read(child)
            child.facts, child.finished = {}, None  # Its call says what it is and how it ended.
            call.set(subagent=child.finish(agent=as_str(as_dict(call.args).pop("subagent_type", ""))))
