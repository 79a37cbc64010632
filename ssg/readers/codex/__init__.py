"""Codex: rollouts in the flat, envelope and paginated layouts, and the output of `codex exec --json`."""

from __future__ import annotations

import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ssg.errors import SourceError
from ssg.model import Transcript
from ssg.readers.codex.relatives import Relatives, meta_of, parent_of
from ssg.readers.codex.rollout import SILENT, Rollout, spawns
from ssg.readers.codex.stream import is_event, read_stream
from ssg.readers.codex.thread import is_rollout_record
from ssg.readers.common.accounting.keys import type_names
from ssg.readers.common.builder import MAX_SUBAGENT_DEPTH, TranscriptBuilder
from ssg.readers.common.log import Log
from ssg.readers.common.values import dig, first_str

_INDEXES = ({"session_id", "ts", "text"}, {"id", "thread_name", "updated_at"})
"""The keys of `history.jsonl` and `session_index.jsonl`, which lie beside the rollouts."""

DROPPED = """
    type=session_meta type=turn_context type=event_msg replacement_history type=item.started type=item.updated
    internal_chat_message_metadata_passthrough
"""
DROPPED += type_names(SILENT)
FILTERED = """
    item/aggregated_output
    payload/content|summary|output/text payload/output|input|arguments content|summary/text output|arguments
    type=compacted/payload/message payload/action/query|queries|command
"""


def detect(log: Log) -> bool:
    return _is_index(log.head) or any(is_rollout_record(record) or is_event(record) for record in log.head)


def read(log: Log) -> Iterator[Transcript]:
    if any(map(is_event, log.head)):
        yield read_stream(log)
    elif _is_index(log.head) or _is_side_file(log):
        log.side_file = True
    else:
        if log.named_alone:
            _require_newest(log)
        log.lacks_session = _lacks_session(log)
        yield Rollout(TranscriptBuilder(log)).read()


def _is_index(head: list[dict[str, Any]]) -> bool:
    return bool(head) and set(head[0]) in _INDEXES


def _is_side_file(log: Log) -> bool:
    """Whether this is Codex's own review of an approval, or a subagent that its parent's page will hold."""
    meta = meta_of(log)
    if dig(meta, "source", "subagent") in ("guardian", {"other": "guardian"}):
        return True
    if not (parent := Relatives(log).parent()):
        return False
    own, child = first_str(meta, "id"), parent
    if spawns(parent, own):
        return True
    rollouts = [parent, *filter(None, map(parent.open, Relatives(parent).replacements()))]
    log.parents = rollouts[::-1]
    for _ in range(MAX_SUBAGENT_DEPTH - 1):
        if not (child := Relatives(child).parent()):
            break
        log.parents.append(child)
    return any(spawns(rollout, own) for rollout in rollouts[1:])


def _lacks_session(log: Log) -> bool:
    """Whether the line of this subagent's parents breaks off before it reaches a session."""
    eldest = log.parents[-1] if log.parents else log
    parent = parent_of(meta_of(eldest))
    return bool(parent) and Relatives(eldest).thread(parent) is None


def _require_newest(log: Log) -> None:
    """A replaced rollout still holds what the user took back. In a folder or a zip, it never comes this far."""
    if later := Relatives(log).replacements():
        newest = os.path.normpath(Path(log.name).parent / later[-1])
        raise SourceError(f"holds a prompt that was later edited or taken back. Name the newer {newest}.", log.name)
