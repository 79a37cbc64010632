"""ATIF, the Agent Trajectory Interchange Format that Harbor writes: numbered steps, each with its calls and results."""

from __future__ import annotations

from collections.abc import Iterator

from msgspec.structs import replace

from ssg.model import Transcript
from ssg.readers.atif.family import is_referred_to, is_trajectory, lacks_session
from ssg.readers.atif.harbor import is_harbor_file, trial_facts
from ssg.readers.atif.steps import Trajectory
from ssg.readers.common.builder import TranscriptBuilder
from ssg.readers.common.log import Log

DROPPED = "extra notes metrics final_metrics"
FILTERED = "steps/message"


def detect(log: Log) -> bool:
    return any(map(is_trajectory, log.head)) or is_harbor_file(log)


def read(log: Log) -> Iterator[Transcript]:
    if is_harbor_file(log) or is_referred_to(log):
        log.side_file = True
        return
    log.lacks_session = lacks_session(log)
    for line, record in log.records():
        if is_trajectory(record):
            transcript = Trajectory(TranscriptBuilder(log), line).read(record)
            yield replace(transcript, **trial_facts(log))
        else:
            log.skip("a record that has no steps", line)
