"""Puts each subagent under the call that started it."""

from __future__ import annotations

from collections.abc import Callable

import msgspec

from ssg.readers.claude_code.subagents import Subagent, Subagents
from ssg.readers.common.builder import MAX_SUBAGENT_DEPTH, TranscriptBuilder
from ssg.readers.common.calls.call import Call
from ssg.readers.common.values import as_str, dig

Nest = Callable[[Call, Subagent], None]


class Delegation(msgspec.Struct):
    """A call that started a subagent."""

    call: Call
    call_id: str
    agent_id: str = ""


def place_subagents(
    builder: TranscriptBuilder, subagents: Subagents, delegations: list[Delegation], nest: Nest
) -> None:
    """Those that lie too deep are adopted at the top instead."""
    if builder.depth < MAX_SUBAGENT_DEPTH:
        _claim(subagents, delegations, nest)
    if builder.depth == 0:
        _adopt(builder, subagents.unclaimed(), nest)


def _claim(subagents: Subagents, delegations: list[Delegation], nest: Nest) -> None:
    # Ids first, so that a match by prompt never takes the log of a twin.
    named = [
        subagents.by_id(each.agent_id) or subagents.by_id(each.call_id, in_shared_folder=False) for each in delegations
    ]
    for delegation, subagent in zip(delegations, named, strict=True):
        if not subagent and not delegation.agent_id:
            prompt = as_str(dig(delegation.call.args, "prompt"))
            subagent = subagents.by_prompt(prompt, in_shared_folder=False) or subagents.by_prompt(
                prompt, in_shared_folder=True
            )
        if subagent:
            nest(delegation.call, subagent)


def _adopt(builder: TranscriptBuilder, subagents: list[Subagent], nest: Nest) -> None:
    """Give each subagent that no call started, such as those of a workflow, a call of its own."""
    for subagent in subagents:
        builder.at(None, f"agent-{subagent.key}", subagent.started)
        call = builder.call("Agent", {"prompt": subagent.prompt, "description": subagent.description})
        call.status = "completed"
        nest(call, subagent)
    builder.place_by_time(len(subagents))
