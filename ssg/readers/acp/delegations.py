"""Subagents that have a session of their own. `subagent_update` names one, and no call need have started it."""

from __future__ import annotations

from ssg.model import Outcome, Transcript
from ssg.readers.acp.calls import Calls
from ssg.readers.acp.content import error_text
from ssg.readers.acp.notices import STOPS
from ssg.readers.common.builder import TranscriptBuilder
from ssg.readers.common.calls.call import Call
from ssg.readers.common.values import Record, as_dict, first_str

_OUTCOMES: dict[str, Outcome] = {"cancelled": "interrupted", "error": "error", **dict.fromkeys(STOPS, "error")}


class Delegations:
    """A call for each child of one session."""

    def __init__(self, builder: TranscriptBuilder, calls: Calls) -> None:
        self._builder, self._own_calls = builder, calls
        self._calls: dict[str, Call] = {}

    def update(self, name: str, update: Record) -> None:
        if name not in self._calls:
            with self._builder.keeping_anchors():
                self._calls[name] = self._builder.call("subagent", kind="subagent")
        call, state = self._calls[name], as_dict(update.get("state"))
        call.set(intent=first_str(update, "title") or None, target=first_str(update, "description") or None)
        if (reason := first_str(state, "stopReason")) or state.get("state") == "idle":
            message = error_text(state.get("error")) or STOPS.get(reason, "")
            call.set(status=_OUTCOMES.get(reason, "completed"), output=message, ended=self._builder.time)

    def nest(self, name: str, child: Transcript, task: str) -> None:
        """Where one of the agent's own calls names the child, the child belongs there."""
        call = self._calls[name]
        if (own := self._own_calls.that_started(name)) and own.turn == call.turn and "subagent" not in own.fields:
            self._builder.drop(call)
            own.set(kind="subagent", status=call.status, output=call.output or None)
            own.fields, call = call.fields | own.fields, own
        status = call.status or ("completed" if child.finished else None)
        call.nest(child, target=task or None, status=status)
