"""Where in an object its messages are."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from ssg.readers.common.log import Log
from ssg.readers.common.opening.json_text import parse_json
from ssg.readers.common.values import as_dict, as_list, dicts, dig, first

Entry = tuple[int, Any]
"""A message with its line."""

_LISTS = ("messages", "conversations", "conversation", "history", "traj", "trajectory", "chat", "chat_history", "turns")
_REQUESTS = ("responses_create_params", "request", "body")


def find_messages(record: dict[str, Any]) -> list[Any] | None:
    """The messages of a saved conversation, or of a request and its response. None if it is neither."""
    request = as_dict(first(record, *_REQUESTS)) or record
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


def bare_lists(log: Log) -> Iterator[list[Entry]]:
    """The conversations of a file that holds only messages: each array, and then the records that are in none."""
    loose: list[Entry] = []
    for line, document in log.documents():
        if not isinstance(document, list):
            loose.append((line, document))
            continue
        for items in document if isinstance(dig(document, 0), list) else [document]:
            yield [(line, item) for item in (items if isinstance(items, list) else [items])]
    yield loose


def message_time(message: dict[str, Any]) -> Any:
    return first(message, "timestamp", "created_at", "createdAt", "time")


def _replies(response: dict[str, Any]) -> list[Any]:
    if isinstance(message := dig(response, "choices", 0, "message"), dict):
        return [{"role": "assistant", "finish_reason": dig(response, "choices", 0, "finish_reason")} | message]
    return dicts(response.get("output"))
