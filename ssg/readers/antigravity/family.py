"""Whose subagent a conversation is. Each has a folder named after its id, and only the parent's log tells for sure."""

import re
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from ssg.readers.common.log import Log
from ssg.readers.common.values import first_str, keyword
from ssg.system.stamps import status

_ID = r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}"
_FILES = ("transcript.jsonl", "transcript_full.jsonl")
_ALL_CONVERSATIONS = "../../.."
_CREATED = re.compile(rb'Created the following subagent|status\\":\s*\\"added')
"""The result of starting subagents, or of adding a worker to a swarm."""
_CHILD = re.compile(rf"conversation_?[Ii]d\W{{1,12}}({_ID})".encode())


def find_parents(log: Log, identity: str) -> None:
    """Set `parents` and `lacks_session`. `identity` is empty if the log was taken out of its folder."""
    children = _children_by_parent(log) if identity else {}
    family = [identity]
    for member in family:
        family += [parent for parent, own in children.items() if member in own and parent not in family]
    for parent in family[1:]:
        folder = f"{_ALL_CONVERSATIONS}/{parent}/.system_generated/logs"
        log.allow(folder)
        log.parents += filter(None, (log.open(f"{folder}/{name}") for name in _FILES))
    log.lacks_session = not log.parents and _starts_with_a_task(log)


def _children_by_parent(log: Log) -> dict[str, set[str]]:
    """A subagent's log need not name its parent, or look like a subagent's, so all the others are asked.

    They are not read through `log`, whose pages would then depend on every one of them.
    """
    children: dict[str, set[str]] = {}
    if log.in_archive or not (log.named_alone or log.folders(_ALL_CONVERSATIONS)):
        return children
    conversations = (Path(log.name).parent / _ALL_CONVERSATIONS).resolve()
    for file in sorted(conversations.glob("*/.system_generated/logs/transcript*.jsonl")):
        with suppress(OSError):
            if file.is_file():
                children.setdefault(file.parts[-4], set()).update(_created_in(file, status(file.stat())))
    return children


@lru_cache(maxsize=8192)
def _created_in(file: Path, _status: int) -> list[str]:
    with file.open("rb") as lines:
        return [child.decode() for line in lines if _CREATED.search(line) for child in _CHILD.findall(line)]


def _starts_with_a_task(log: Log) -> bool:
    """From another conversation, where a session starts with what the user typed."""
    for step in log.head:
        if keyword(step) in ("user_input", "planner_response"):
            break
        if keyword(step) == "system_message" and re.search(rf"sender={_ID}\s", first_str(step, "content")):
            return True
    return False
