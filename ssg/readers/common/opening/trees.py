"""Chats in which each message holds its replies, so that the nesting is as deep as the chat is long."""

from __future__ import annotations

from typing import Any

from ssg.readers.common.values import Record, as_dict, dicts, first


def unnest(roots: Any) -> list[Record]:
    """The messages depth first, without their `children`, each naming its parent."""
    messages, pending = [], dicts(roots)[::-1]
    while pending:
        message = dict(pending.pop())
        parent = {"parentMessageId": message.get("messageId")}
        pending += [child | parent for child in reversed(dicts(message.pop("children", None)))]
        messages.append(message)
    return messages


def unnest_export(value: Any) -> Any:
    """A LibreChat export as a flat list, since fifty messages would pass the limit on depth. Anything else as it is."""
    if "conversationId" not in as_dict(value) or not (roots := dicts(first(value, "messagesTree", "messages"))):
        return value
    return value | {"messages": None, "messagesTree": unnest(roots)} if "messageId" in roots[0] else value
