"""ATIF, the Agent Trajectory Interchange Format that Harbor writes: numbered steps, each with its calls and results."""

from __future__ import annotations

import os
from collections.abc import Iterator

from ssg.model import Transcript
from ssg.readers.atif.family import is_referred_to, is_trajectory
from ssg.readers.atif.steps import Trajectory
from ssg.readers.common import Builder, Log


def detect(log: Log) -> bool:
    return any(map(is_trajectory, log.head))


def read(log: Log) -> Iterator[Transcript]:
    if is_referred_to(log):
        log.side_file = True
        return
    for line, record in log.records():
        if is_trajectory(record):
            yield Trajectory(Builder(log), line, {os.path.normpath(log.name)}).read(record)
        else:
            log.warn("skipped a record that has no steps.", line)
