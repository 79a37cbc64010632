"""Whose subagent a conversation is. Each has a folder named after its id, and only the parent's log tells for sure."""

import re
from collections.abc import Iterator

from ssg.readers.common.log import Log
from ssg.readers.common.values import first_str, keyword

_ID = r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}"
_FILES = ("transcript.jsonl", "transcript_full.jsonl")
_CREATED = "Created the following subagent"
_MOST_PARENTS = 16


def find_parents(log: Log, identity: str) -> None:
    """Set `parents` and `lacks_session`."""
    child: Log | None = log
    while child and len(log.parents) < _MOST_PARENTS:
        identity, logs = next(_creators(log, child, identity), ("", []))
        log.parents += logs
        child = logs[0] if logs else None
    log.lacks_session = not log.parents and _starts_with_a_task(log)


def _creators(log: Log, child: Log, identity: str) -> Iterator[tuple[str, list[Log]]]:
    """A subagent gets its task from its parent or reports to it, so only the ids that it mentions are tried."""
    text = (child.read_bytes(child.filename) or b"").decode(errors="replace")
    for other in dict.fromkeys(re.findall(rf"(?:sender=|Recipient\W{{1,12}})({_ID})(?!/)", text)):
        folder = f"../../../{other}/.system_generated/logs"
        log.allow(folder)
        logs = [found for name in _FILES if (found := log.open(f"{folder}/{name}"))] if other != identity else []
        said = (first_str(step, "content") for each in logs for _, step in each.peek_records())
        if any(_CREATED in content and identity in content for content in said):
            yield other, logs


def _starts_with_a_task(log: Log) -> bool:
    """From another conversation, where a session starts with what the user typed."""
    for step in log.head:
        if keyword(step) in ("user_input", "planner_response"):
            break
        if keyword(step) == "system_message" and re.search(rf"sender={_ID}\s", first_str(step, "content")):
            return True
    return False
