"""What stands around a list of messages: where an object holds it, and what a benchmark says of the run."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Any

from ssg.readers.common.facts import score_facts
from ssg.readers.common.log import Log
from ssg.readers.common.opening.json_text import parse_json
from ssg.readers.common.values import Record, as_dict, as_list, dicts, dig, first, first_str

Entry = tuple[int, Any]
"""A message with its line."""
Finder = Callable[[Record], list[Any] | None]
"""Gives the messages that an object holds."""

_LISTS = ("messages", "conversations", "conversation", "history", "traj", "trajectory", "chat", "chat_history", "turns")


def request_in(record: Record) -> Record:
    """The record itself, unless it holds a request and its response."""
    return as_dict(first(record, "responses_create_params", "request", "body")) or record


def find_messages(record: Record) -> list[Any] | None:
    """The messages of a saved conversation, or of a request and its response. None if it is neither."""
    request = request_in(record)
    response = as_dict(dig(record, "response", "body") or record.get("response")) or record
    replies = [response] if response is not record and "role" in response else _replies(response)
    for holder in (record, request):
        for key in _LISTS:
            # Data sets that were saved from a table hold the list as JSON text.
            if dicts(items := as_list(parse_json(holder.get(key)) or holder.get(key))):
                return items if replies == items[-1:] else items + replies
    prompt = request.get("input")
    if isinstance(prompt, str) and replies:
        return [{"role": "user", "content": prompt}, *replies]
    if dicts(prompt) or replies:
        return as_list(prompt) + replies
    return [] if any(record.get(key) == [] for key in _LISTS) else None


def message_lists(log: Log, find: Finder) -> Iterator[tuple[Record, list[Entry]]]:
    """Each conversation, as the object that holds it, if any, and its messages."""
    if any(map(find, log.head)):
        return held_lists(log, find)
    return bare_lists(log)


def held_lists(log: Log, find: Finder) -> Iterator[tuple[Record, list[Entry]]]:
    """The conversations of a file in which each has an object around it."""
    runs = ((line, run) for line, record in log.records() for run in runs_in(record))
    for number, (line, record) in enumerate(runs, 1):
        if messages := find(record):
            yield record, [(line, message) for message in messages]
        elif messages is None:
            log.skip(f"record {number}, which holds no list of messages", line)


def bare_lists(log: Log) -> Iterator[tuple[Record, list[Entry]]]:
    """The conversations of a file that holds only messages: each array, and then the records that are in none."""
    loose: list[Entry] = []
    for line, document in log.documents():
        if not isinstance(document, list):
            loose.append((line, document))
            continue
        for items in document if isinstance(dig(document, 0), list) else [document]:
            if items != []:
                yield {}, [(line, item) for item in (items if isinstance(items, list) else [items])]
    if loose:
        yield {}, loose


def first_messages(log: Log, find: Finder) -> Iterator[Record]:
    """Early messages of the same lists, to tell the format by."""
    if not log.head and log.is_array:
        yield as_dict(dig(next(log.documents())[1], 0, 0))
    for record in log.head:
        yield from map(as_dict, (find(record) or [record])[:5])


def _replies(response: Record) -> list[Any]:
    if isinstance(message := dig(response, "choices", 0, "message"), dict):
        return [{"role": "assistant", "finish_reason": dig(response, "choices", 0, "finish_reason")} | message]
    return dicts(response.get("output"))


def runs_in(record: Record) -> list[Record]:
    """The record itself or, of tau2-bench's results, each simulation."""
    shared = {"model": dig(record, "info", "agent_info", "llm")}
    simulations = [shared | run for run in dicts(record.get("simulations")) if "task_id" in run]
    return simulations or [record]


def run_facts(record: Record, request: Record) -> Record:
    """`task`, `trial`, `score` and `verdict`, as tau-bench, tau2-bench, SWE-agent and NeMo Gym write them."""
    reward = record["reward"] if "reward" in record else dig(record, "reward_info", "reward")
    task = first_str(record, "instance_id", "task_id") or first_str(request.get("metadata"), "instance_id")
    if not task and "responses_create_params" in record:
        task = first_str(record, "id", "_ng_task_index")
    facts = score_facts(reward, record.get("resolved"))
    if "reward_info" in record and facts["score"] is not None:  # To tau2-bench, all short of full marks is failure.
        facts["verdict"] = facts["verdict"] or "failed"
    return facts | {"task": task, "trial": first_str(record, "trial", "_ng_rollout_index")}
