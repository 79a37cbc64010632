"""Plain lists of messages, as model APIs take them and as data sets and benchmarks publish them."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from ssg.model import Transcript
from ssg.readers.common.accounting.keys import type_names
from ssg.readers.common.builder import TranscriptBuilder
from ssg.readers.common.log import Log
from ssg.readers.common.values import Record, as_dict, as_str, dicts, dig, first, first_str, parse_time
from ssg.readers.messages import openhands, responses, swe_agent
from ssg.readers.messages.chat import SILENT, Chat, is_message
from ssg.readers.messages.envelope import Entry, bare_lists, find_messages, held_lists, request_in, run_facts, runs_in

DROPPED = """
    info instance_config replay_config expected_answer reference_solution delegated_response reward_info tasks policy
    raw_data extras llm_metrics tool_call_metadata extra logprobs providerMetadata providerOptions
    callProviderMetadata type=data_* type=tool_approval* type=tool_search_output type=function/function/arguments
"""
DROPPED += type_names(SILENT) + type_names(openhands.SILENT, "action") + type_names(openhands.SILENT, "observation")
FILTERED = "history/action trajectory/action|observation|response"


def detect(log: Log) -> bool:
    if not log.head:  # An array of arrays.
        return log.is_array and is_message(dig(next(log.documents())[1], 0, 0))
    return any(_holds_messages(record) for record in log.head) or _is_flat(log.head)


def read(log: Log) -> Iterator[Transcript]:
    lists = held_lists(log, find_messages) if log.head and not _is_flat(log.head) else bare_lists(log)
    for record, entries in lists:
        with log.guard(entries[0][0]):
            yield _conversation(log, record, entries)


def _holds_messages(record: Record) -> bool:
    items = (item for run in runs_in(record) for item in find_messages(run) or ())
    return any(is_message(item) or openhands.is_event(item) for item in items)


def _is_flat(head: list[Record]) -> bool:
    """Whether the records are themselves the messages. A few others, such as a header, may be among them."""
    count = sum(is_message(record) or openhands.is_event(record) for record in head)
    count += sum(responses.is_item(record) and not is_message(record) for record in head) if count else 0
    return 2 * count >= len(head) and not any(map(_holds_messages, head))


def _conversation(log: Log, record: Record, entries: list[Entry]) -> Transcript:
    chat = Chat(TranscriptBuilder(log))
    chat.instruct(first(request_in(record), "system", "instructions", "system_prompt"))
    items = dicts([item for _, item in entries])
    if any(map(openhands.is_event, items)):
        dialect = openhands.Events(chat)
    elif swe_agent.is_run(record, items):
        dialect = swe_agent.Run(chat, record, items)
    else:
        dialect = chat
    chat.builder.add_records(entries, dialect.add, time=_time)
    facts = _facts(chat, record)
    if isinstance(dialect, swe_agent.Run):
        facts |= dialect.close()
    # A run that was scored is over, even if it ends in a call.
    if record.get("reward") is not None or facts["score"] is not None:
        facts["finished"] = True
    return chat.finish(**facts)


def _time(message: Record) -> Any:
    return first(message, "timestamp", "created_at", "createdAt", "time")


def _facts(chat: Chat, record: Record) -> Record:
    """What the object around the messages says about them."""
    request, response = request_in(record), as_dict(record.get("response")) or record
    chat.builder.model(response.get("model") or request.get("model") or record.get("model"))
    if not chat.counted:
        chat.count_tokens(None, response.get("usage"))
    # `user_cost` is that of the simulated user, and `total_cost` that of a whole batch.
    chat.builder.cost(first(record, "agent_cost") or dig(record, "info", "model_stats", "instance_cost"))
    task = first_str(record, "instance_id") or first_str(request.get("metadata"), "instance_id")
    name = first_str(record, "conversation_id", "session_id", "id", "task_id") or task
    trial = as_str(record.get("trial"))
    return run_facts(record, request) | {
        "id": f"{name}-{trial}" if name and trial else name,
        "title": first_str(record, "title").strip() or task,
        "started": parse_time(first(response, "created_at", "createdAt", "created", "timestamp")),
    }
