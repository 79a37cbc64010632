"""The steps of a trajectory, and of those that continue it, as a transcript."""

from __future__ import annotations

import os
import re
from collections import deque
from typing import Any

from ssg.model import File, Text, Transcript, UserPart
from ssg.readers.atif import terminus
from ssg.readers.atif.family import open_trajectory, subagent_references
from ssg.readers.common.builder import TranscriptBuilder
from ssg.readers.common.calls.call import Call
from ssg.readers.common.content.blocks import block_file, content_blocks, split_content
from ssg.readers.common.content.media import file_from_bytes
from ssg.readers.common.facts import git_facts
from ssg.readers.common.log import Log
from ssg.readers.common.values import (
    Record,
    as_dict,
    as_float,
    as_str,
    dicts,
    dig,
    first,
    first_str,
    parse_role,
    without,
)
from ssg.readers.messages.chat import Chat

_COMPACTION = re.compile(r"summari[sz]|compact|condens", re.I)
_USERS_OWN = ("# AGENTS.md", "<")
"""How system steps begin that hold the user's instructions or other context, and not the agent's prompt."""
_AGENTS = {"openhands": "OpenHands", "terminus-2": "Terminus 2", "claude-code": "Claude Code", "codex": "Codex"}


class Trajectory:
    """Reads one conversation."""

    def __init__(self, builder: TranscriptBuilder, line: int) -> None:
        self._builder, self._line = builder, line
        builder.subagents_taken.add(os.path.normpath(builder.log.name))
        self._chat = Chat(builder)
        self._log = builder.log
        self._embedded: dict[str, Record] = {}
        self._images: dict[tuple[str, str], File] = {}
        self._acted = False
        self._instructions = ""
        self.task = ""
        """Of a subagent: its opening prompt."""

    def read(self, root: Record) -> Transcript:
        builder, record = self._builder, root
        self._steps(root, dicts(root.get("steps")))
        while name := first_str(record, "continued_trajectory_ref"):
            if not (found := self._open(name, "continuation")):
                break
            self._log, record = found
            self._steps(record, [step for step in dicts(record["steps"]) if not step.get("is_copied_context")])
        if not self._chat.counted:
            totals = as_dict(record.get("final_metrics"))
            builder.count_tokens({key.removeprefix("total_"): count for key, count in totals.items()})
        agent = first_str(root.get("agent"), "name")
        extra = dig(root, "agent", "extra")
        return self._chat.finish(
            **git_facts(dig(extra, "git") or {"branch": dig(extra, "git_branches", -1)}),
            cost=as_float(dig(record, "final_metrics", "total_cost_usd")) or None,
            system_prompt=self._instructions,
            id=first_str(root, "trajectory_id", "session_id"),
            agent=_AGENTS.get(agent, agent),
        )

    def _steps(self, record: Record, steps: list[Record]) -> None:
        children = dicts(record.get("subagent_trajectories"))
        self._embedded = {first_str(child, "trajectory_id") or f"#{at}": child for at, child in enumerate(children)}

        def add(step: Record) -> None:
            if step is steps[-1]:
                self._add_unreferenced(step)
            self._step(step, record)

        self._builder.add_records([(self._line, step) for step in steps], add, key="step_id")

    def _step(self, step: Record, record: Record) -> None:
        builder = self._builder
        role = parse_role(step.get("source")) or ("assistant" if first(step, "model_name", "tool_calls") else "")
        text = split_content(step.get("message") or "")[0]
        if role == "system" and not self._acted and not self._instructions and not text.startswith(_USERS_OWN):
            self._instructions = text
        elif role == "assistant":
            builder.model(step.get("model_name") or dig(record, "agent", "model_name"))
            self._agent(terminus.parsed(step))
        elif role == "user" and text.startswith(terminus.HANDOFF):
            builder.complete_notice("compaction", text)
        elif role == "user" and builder.depth and not self.task:
            self.task = terminus.task(text)
        elif role == "user":
            self._instructions = self._instructions or terminus.instructions(text)
            self._chat.calls.went_on()
            builder.user(self._parts(terminus.task(text) if text == step.get("message") else step.get("message")))
        elif role != "system":
            self._log.unknown("step", step.get("source"), self._line)
        # Any other system step is a prompt, or context that the harness put in.
        elif self._acted and (dig(step, "extra", "context_management") or _COMPACTION.search(text[:40])):
            builder.notice("compaction")

    def _agent(self, step: Record) -> None:
        builder, chat = self._builder, self._chat
        self._acted = True
        builder.count_tokens(step.get("metrics"))
        builder.cost(dig(step, "metrics", "cost_usd"))
        builder.thinking(first_str(step, "reasoning_content"))
        for part in self._parts(step.get("message")):
            if isinstance(part, Text):
                chat.prose(part.text)
            else:
                builder.add(part)
        calls = [(first_str(call, "tool_call_id"), self._call(call)) for call in dicts(step.get("tool_calls"))]
        if any(call.name == "mark_task_complete" for _, call in calls):
            builder.finished = True
        self._answer(calls, dicts(dig(step, "observation", "results")))

    def _call(self, record: Record) -> Call:
        name, args = first_str(record, "function_name"), record.get("arguments")
        if isinstance(args, dict):
            args = without(args, "duration" if "keystrokes" in args else "security_risk")
            if isinstance(args.get("keystrokes"), str):
                args["keystrokes"] = args["keystrokes"].removesuffix("\n")
        return self._chat.calls.call(name, args)

    def _answer(self, calls: list[tuple[str, Call]], results: list[Record]) -> None:
        """Pair by id, then by place. Fewer results than calls are the output of the whole step, so go to the last."""
        by_id: dict[str, deque[Call]] = {}
        for call_id, call in calls:
            by_id.setdefault(call_id, deque()).append(call)
        loose, answered = [], set()
        for result in results:
            call_id = first_str(result, "source_call_id")
            if call_id and by_id.get(call_id):
                answered.add((call := by_id[call_id].popleft()).id)
                self._result(call, result)
            else:
                loose.append(result)
        waiting = deque(call for _, call in calls if call.id not in answered)
        while len(waiting) > len(loose) > 0:
            waiting.popleft().status = "completed"
        for result in loose:
            self._result(waiting.popleft() if waiting else self._builder.call("observation"), result)

    def _result(self, call: Call, result: Record) -> None:
        content = result.get("content")
        parts = self._parts(content) if isinstance(content, list) else [Text(text=split_content(content or "")[0])]
        text = "\n".join(part.text for part in parts if isinstance(part, Text))
        text = terminus.screen(text, first_str(call.args, "keystrokes"))
        failed = result.get("is_error") or dig(result, "extra", "is_error") or text.startswith(terminus.PARSE_ERROR)
        self._chat.calls.answer(call, text, "error" if failed else None)
        call.set(files=[part for part in parts if isinstance(part, File)])
        for index, reference in enumerate(subagent_references(result)):
            self._subagent(self._builder.call(call.name) if index else call, reference)

    def _subagent(self, call: Call, reference: Record) -> None:
        call.set(kind="subagent", status=call.status or "completed")
        if (record := self._embedded.pop(first_str(reference, "trajectory_id"), None)) is not None:
            log = self._log
        elif found := self._open(first_str(reference, "trajectory_path"), "subagent"):
            log, record = found
        else:
            return
        if self._builder.may_nest():
            child = Trajectory(self._builder.child(call.id, log), self._line)
            call.nest(child.read(record), target=child.task or None)

    def _add_unreferenced(self, last: Record) -> None:
        """Children that no result refers to have no known place, so they stand before the last step."""
        results = dicts(dig(last, "observation", "results"))
        wanted = {first_str(each, "trajectory_id") for result in results for each in subagent_references(result)}
        for key in [key for key in self._embedded if key not in wanted]:
            self._subagent(self._builder.call("subagent"), {"trajectory_id": key})

    def _open(self, name: str, what: str) -> tuple[Log, Record] | None:
        if not (found := open_trajectory(self._log, name)):
            self._log.warn(f"refers to a {what} whose file is missing or outside the input, so it is left out.")
            return None
        if (path := os.path.normpath(found[0].name)) in self._builder.subagents_taken:
            return None
        self._builder.subagents_taken.add(path)
        return found

    def _parts(self, content: Any) -> list[UserPart]:
        parts: list[UserPart] = []
        for block in content_blocks(content):
            file = block_file(block)
            path = as_str(dig(block, "source", "path"))
            if file and path and not (file.url or file.data or file.text) and block.get("type") == "image":
                file = self._image(path, file)
            parts.append(file or Text(text=split_content([block])[0]))
        return parts

    def _image(self, path: str, named: File) -> File:
        """Only an image is taken from disk, so that a log cannot publish the other files around it."""
        if (key := (self._log.name, path)) not in self._images:
            image = file_from_bytes(self._log.read_bytes(path.replace("\\", "/")), named.name)
            self._images[key] = image if image.data else named
        return self._images[key]
