"""Whose subagent a conversation is. Each has a folder named after its id, and only the parent's log tells for sure."""

import os
import re
from contextlib import suppress
from functools import lru_cache
from itertools import product
from pathlib import Path

from ssg.readers.common.log import Log
from ssg.readers.common.values import first_str, keyword

_ID = r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}"
_FILES = ("transcript.jsonl", "transcript_full.jsonl")
_LOGS = ".system_generated/logs"
_ALL_CONVERSATIONS = "../../.."
_CREATED = re.compile(rb'Created the following subagent|status\\":\s*\\"added')
"""The result of starting subagents, or of adding a worker to a swarm."""
_CHILD = re.compile(rf"conversation_?[Ii]d\W{{1,12}}({_ID})".encode())


def find_parents(log: Log, identity: str) -> None:
    """Set `parents` and `lacks_session`. `identity` is empty if the log was taken out of its folder."""
    parents = _parents_of_all(log) if identity else {}
    family = [identity]
    for member in family:
        family += [parent for parent in dict.fromkeys(parents.get(member, ())) if parent not in family]
    for parent in family[1:]:
        folder = f"{_ALL_CONVERSATIONS}/{parent}/{_LOGS}"
        log.allow(folder)
        log.parents += filter(None, (log.open(f"{folder}/{name}") for name in _FILES))
    log.lacks_session = not log.parents and _starts_with_a_task(log)


def _parents_of_all(log: Log) -> dict[str, list[str]]:
    """A subagent's log need not name its parent, or look like a subagent's, so all the others are asked.

    They are not read through `log`, whose pages would then depend on every one of them.
    """
    if log.in_archive or not (log.named_alone or log.folders(_ALL_CONVERSATIONS)):
        return {}
    folder = (Path(log.name).parent / _ALL_CONVERSATIONS).resolve()
    return _parents_in(folder, tuple(sorted(os.listdir(folder)))) if os.access(folder, os.R_OK) else {}  # noqa: PTH208


@lru_cache(maxsize=4)
def _parents_in(folder: Path, conversations: tuple[str, ...]) -> dict[str, list[str]]:
    """By the id of each subagent. It holds until there is another conversation."""
    parents: dict[str, list[str]] = {}
    for identity, name in product(conversations, _FILES):
        file = folder / identity / _LOGS / name
        with suppress(OSError):
            for line in file.read_bytes().split(b"\n") if file.is_file() else ():
                if (children := _CHILD.findall(line)) and _CREATED.search(line):
                    for child in children:
                        parents.setdefault(child.decode(), []).append(identity)
    return parents


def _starts_with_a_task(log: Log) -> bool:
    """From another conversation, where a session starts with what the user typed."""
    for step in log.head:
        if keyword(step) in ("user_input", "planner_response"):
            break
        if keyword(step) == "system_message" and re.search(rf"sender={_ID}\s", first_str(step, "content")):
            return True
    return False
