"""Copilot Chat in VS Code: an export, a stored session, or the log of patches from which one is put together.

A request that was undone is left out and counted as rewound, and a reply that was partly undone ends there. A request
that VS Code made itself is a notice. Other turns keep their numbers.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from ssg.model import Transcript
from ssg.readers.common.accounting.keys import type_names
from ssg.readers.common.log import Log
from ssg.readers.common.values import Record, as_dict, as_int, as_list, dig
from ssg.readers.vscode_copilot.chat import HOOKS, SILENT, transcript

DROPPED = """
    inputState agent followups contentReferences codeCitations message/parts variableData details pendingRequests
    slashCommand editedFileEvents kind=toolInvocationSerialized kind=textEditGroup baseUri uris
    kind=questionCarousel systemInitiatedLabel promptTokenDetails requesterUsername responderUsername
"""
DROPPED += type_names((*SILENT, *HOOKS), "kind")


def detect(log: Log) -> bool:
    record = log.first_record
    chat = as_dict(record.get("v")) if record.get("kind") == 0 else record
    is_chat = isinstance(chat.get("requests"), list) and ("responderUsername" in chat or "creationDate" in chat)
    return is_chat or _is_workspace(log)


def _is_workspace(log: Log) -> bool:
    return log.filename == "workspace.json" and "chatSessions" in log.folders()


def read(log: Log) -> Iterator[Transcript]:
    if _is_workspace(log):
        log.side_file = True
    elif "kind" in log.first_record:
        yield transcript(log, _replay(log), 1)
    else:
        yield from (transcript(log, chat, line) for line, chat in log.peek_records())


def _replay(log: Log) -> Record:
    chat: Record = {}
    for line, patch in log.peek_records():
        path = [step for step in as_list(patch.get("k")) if isinstance(step, str | int)]
        if patch.get("kind") == 0:
            chat = as_dict(patch.get("v"))
        elif not (path and _apply(patch, dig(chat, *path[:-1]), path[-1])):
            log.skip("a change that does not fit the chat, so a line before it may be missing", line)
    return chat


def _apply(patch: Record, parent: Any, key: Any) -> bool:
    """Kind 1 sets a value, 2 cuts a list to length `i` and extends it, and 3 deletes a value."""
    kind = patch.get("kind")
    places = range(len(parent)) if isinstance(parent, list) else ()
    if kind not in (1, 2, 3) or not (key in places if isinstance(key, int) else isinstance(parent, dict)):
        return False
    value = patch.get("v") if kind == 1 else None
    if kind == 2:
        value = as_list(dig(parent, key))
        if (length := as_int(patch.get("i"))) is not None:
            del value[length:]
        value += as_list(patch.get("v"))
    parent[key] = value
    return True
