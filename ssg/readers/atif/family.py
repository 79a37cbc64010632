"""The files of one run: the first trajectory, its continuations, and those of its subagents."""

from __future__ import annotations

import os
from collections.abc import Iterator

from ssg.readers.common.log import Log
from ssg.readers.common.values import Record, dicts, dig, first_str

_MAX_RELATIVES = 50
_SUMMARIZER = "trajectory.summarization-"
"""How Terminus names the files of the subagents that shorten its history."""


def is_trajectory(record: Record) -> bool:
    if not isinstance(steps := record.get("steps"), list):
        return False
    if first_str(record, "schema_version").upper().startswith("ATIF"):
        return True
    return "agent" in record and any("step_id" in step and "source" in step for step in dicts(steps))


def open_trajectory(log: Log, name: str) -> tuple[Log, Record] | None:
    other = log.open(name.replace("\\", "/")) if name else None
    return (other, other.first_record) if other and is_trajectory(other.first_record) else None


def subagent_references(result: Record) -> list[Record]:
    references = result.get("subagent_trajectory_ref")
    return dicts(references if isinstance(references, list) else [references])


def is_referred_to(log: Log) -> bool:
    """Whether this file is part of another's page. Nothing in it says so: the likely parents must be asked."""
    stem, dot, _ = log.stem.partition(".")
    names = ["../trajectory.json", "trajectory.json", *([f"{stem}.json"] if dot else [])]
    if log.folder_name == "subagents":
        names += [name for name in log.list("..") if name.lower().endswith(".json")][:_MAX_RELATIVES]
    own = os.path.normpath(log.name)
    seen = {own}
    pending = [(log, name) for name in names if name != log.filename]
    # A file at the head of its folder yields only to one above it, so that a ring of files still has a page.
    pending = pending[:1] if log.filename == "trajectory.json" else pending
    while pending and len(seen) <= _MAX_RELATIVES:
        found = open_trajectory(*pending.pop())
        if not found or (name := os.path.normpath(found[0].name)) in seen:
            continue
        seen.add(name)
        parent, record = found
        for path in _paths(record):
            if os.path.normpath(os.path.join(os.path.dirname(name), path)) == own:  # noqa: PTH118, PTH120
                return True
        pending.append((parent, first_str(record, "continued_trajectory_ref")))
    return False


def lacks_session(log: Log) -> bool:
    """Whether this is a subagent's file with no run to belong to. Only its name or folder tells that it is one."""
    if log.folder_name == "subagents":
        names = (name for name in log.list("..") if name.lower().endswith(".json") and _SUMMARIZER not in name)
        return not any(open_trajectory(log, name) for name in names)
    return log.filename.startswith(_SUMMARIZER) and not log.exists("trajectory.json")


def _paths(record: Record) -> Iterator[str]:
    yield first_str(record, "continued_trajectory_ref")
    for step in dicts(record.get("steps")):
        for result in dicts(dig(step, "observation", "results")):
            yield from (first_str(reference, "trajectory_path") for reference in subagent_references(result))
