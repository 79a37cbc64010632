"""Subagents. Codex hands the parent each report up to three times: on waiting, as a notification, and on closing."""

from __future__ import annotations

from typing import Any

from ssg.readers.common.builder import TranscriptBuilder
from ssg.readers.common.calls.call import Call
from ssg.readers.common.opening.json_text import parse_json
from ssg.readers.common.values import as_dict, as_list, as_str, first, first_str, to_text, without

TOOLS = ("wait_agent", "wait", "close_agent", "send_input", "resume_agent")
_STATES = {"completed": "finished", "errored": "failed", "shutdown": "was closed", "not_found": "was not found"}


class Agents:
    """The subagents of one thread, by id. A report goes on the call that started its agent."""

    def __init__(self, builder: TranscriptBuilder) -> None:
        self.calls: dict[str, Call] = {}
        self._builder = builder
        self._names: dict[str, str] = {}
        self._reports: set[tuple[str, str]] = set()

    def spawned(self, call: Call, agent_id: str, name: str = "") -> None:
        if agent_id:
            self.calls[agent_id] = call
        if agent_id and name:
            self._names[agent_id] = name
            call.args = {"nickname": name} | as_dict(call.args)

    def name_targets(self, call: Call, args: dict[str, Any]) -> None:
        """Name the agents that a call waits for, writes to or closes."""
        keys = ("targets", "ids", "target", "id")
        ids = first(args, *keys)
        call.args = without(args, *keys, "timeout_ms")
        call.set(target=", ".join(self._name(as_str(item)) for item in as_list(ids) or [ids]))

    def answer(self, text: str, args: dict[str, Any]) -> str:
        """The result of such a call, in words."""
        result = as_dict(parse_json(text))
        status = first(result, "previous_status", "status")
        if agent_id := first_str(args, "target", "id"):
            status = {agent_id: status} if status else {}
        lines = ["\n\n".join(filter(None, self.report(*entry))) for entry in as_dict(status).items()]
        return "\n".join(lines) or (
            "Timed out." if result.get("timed_out") else "" if "submission_id" in result else text
        )

    def report(self, agent_id: str, status: Any) -> tuple[str, str]:
        """A line on how the agent stands, and its report if that has no other place."""
        state, detail = next(iter(as_dict(status).items()), (as_str(status), None))
        text = to_text(detail)
        if (agent_id, text) in self._reports:
            text = ""
        self._reports.add((agent_id, text))
        if text and (call := self.calls.get(agent_id)) and not call.output:
            call.set(output=text, ended=self._builder.time, status="error" if state == "errored" else None)
            text = ""
        return f"Subagent {self._name(agent_id)} {_STATES.get(state) or 'is ' + state.replace('_', ' ')}", text

    def _name(self, agent_id: str) -> str:
        return self._names.get(agent_id) or agent_id
