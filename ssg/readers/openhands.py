"""The events of OpenHands' SDK and CLI: a folder with a file for each, one a line, or a list."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator

from ssg.model import Transcript
from ssg.readers.common.accounting.keys import type_names
from ssg.readers.common.builder import TranscriptBuilder
from ssg.readers.common.content.blocks import split_content
from ssg.readers.common.log import Log
from ssg.readers.common.values import Record, as_dict, as_int, as_str, dicts, dig, first, first_str
from ssg.readers.messages.dialogue import Dialogue

_EVENT_FILE = re.compile(r"event-(\d{1,12})-.*\.json", re.I)
_FIRST_FILES = 100
"""A file with a higher number is taken not to be the first, which saves listing a long folder once for each file."""
_BOOKKEEPING = ("CondensationRequest", "CondensationSummaryEvent", "TokenEvent", "LLMCompletionLogEvent", "PauseEvent")

DROPPED = """
    kind=ConversationStateUpdateEvent dynamic_context extended_content critic_result security_risk old_content
    new_content kind=ActionEvent/action
"""
DROPPED += type_names(_BOOKKEEPING, "kind")


def detect(log: Log) -> bool:
    return any(
        {"id", "timestamp", "source"} <= record.keys()
        and first_str(record, "kind").endswith(("Event", "Condensation", "CondensationRequest", "RejectObservation"))
        and record["source"] in ("user", "agent", "environment", "hook")
        for record in log.head
    )


def read(log: Log) -> Iterator[Transcript]:
    """Of a folder, the first file stands for the conversation."""
    logs: Iterable[Log] = [log]
    if own := _EVENT_FILE.fullmatch(log.filename):
        found = map(_EVENT_FILE.fullmatch, log.list() if int(own[1]) <= _FIRST_FILES else ())
        names = [match[0] for match in sorted(filter(None, found), key=lambda match: int(match[1]))]
        if names[:1] != [log.filename]:
            log.side_file = True
            return
        logs = filter(None, map(log.open, names))
    builder = TranscriptBuilder(log)
    dialogue, totals = Dialogue(builder), {}

    def add(event: Record) -> None:
        nonlocal totals
        builder.note(id=builder.facts.get("id") or first_str(event, "id"))
        if event.get("kind") == "ConversationStateUpdateEvent":
            totals = as_dict(dig(event, "value", "usage_to_metrics")) or totals
        else:
            _add(dialogue, event)

    for each in logs:
        builder.add_records(each.records(), add)
    for total in totals.values():
        builder.model(dig(total, "model_name"))
        builder.cost(dig(total, "accumulated_cost"))
        builder.count_tokens(dig(total, "accumulated_token_usage"))
    yield dialogue.finish(agent="OpenHands", results_recorded=True)


def _add(dialogue: Dialogue, event: Record) -> None:
    builder, call_id, tool = dialogue.builder, event.get("tool_call_id"), event.get("tool_name")
    match event.get("kind"):
        case "SystemPromptEvent":
            dialogue.instruct(event.get("system_prompt"))
        case "MessageEvent":
            message = as_dict(event.get("llm_message"))
            text = split_content(message.get("content"))[0]
            if message.get("role") == "user" and text.startswith("The task appears incomplete (iteration"):
                builder.notice("info", "OpenHands asked the agent to go on", text)
            else:
                _speak(dialogue, message, message.get("role"), "content")
        case "ActionEvent":
            _speak(dialogue, event, "assistant", "thought")
            _act(dialogue, event)
        case "ObservationEvent" if tool not in ("finish", "think"):
            seen = as_dict(event.get("observation"))
            code = max(as_int(seen.get("exit_code")) or 0, 0)  # -1 is a command that still runs.
            status = "error" if seen.get("is_error") or code else "completed"
            dialogue.result(call_id, first(seen, "content", "output"), status, tool).set(exit_code=code or None)
        case "AgentErrorEvent":
            dialogue.result(call_id, event.get("error"), "error", tool)
        case "UserRejectObservation":
            dialogue.result(call_id, event.get("rejection_reason"), "declined", tool)
        case "ConversationErrorEvent":
            builder.notice("error", first_str(event, "code"), first_str(event, "detail"))
        case "InterruptEvent":
            builder.notice("interrupted")
        case "Condensation":
            builder.notice("compaction", text=first_str(event, "summary"))
        case kind if kind not in (*_BOOKKEEPING, "ObservationEvent"):
            builder.unknown("event", kind)


def _speak(dialogue: Dialogue, fields: Record, role: object, key: str) -> None:
    """The thinking may be in three places at once."""
    blocks = []
    for block in dicts(fields.get(key)):
        urls = block.get("image_urls")
        blocks += [{"type": "image", "url": url} for url in urls] if isinstance(urls, list) else [block]
    thoughts = "\n\n".join(first_str(block, "thinking") for block in dicts(fields.get("thinking_blocks")))
    if "</think>" not in split_content(blocks)[0]:
        dialogue.builder.thinking(first_str(fields, "reasoning_content") or thoughts)
    dialogue.say(role, blocks or as_str(fields.get(key)), final=key == "content")


def _act(dialogue: Dialogue, event: Record) -> None:
    action = {key: value for key, value in as_dict(event.get("action")).items() if key != "kind" and value is not False}
    if event.get("tool_name") == "think":
        dialogue.builder.thinking(first_str(action, "thought"))
        return
    args = action if event.get("action") else dig(event, "tool_call", "arguments")
    call = dialogue.call(event.get("tool_name"), args, event.get("tool_call_id"))
    call.set(intent=first_str(event, "summary") or None)
