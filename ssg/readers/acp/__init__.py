"""Agent Client Protocol: recordings of the messages between an editor and an agent, in versions 1 and 2."""

from __future__ import annotations

from collections.abc import Iterator

from ssg.model import Transcript
from ssg.readers.acp.connection import Connection
from ssg.readers.acp.frames import is_acp, segments, unwrap
from ssg.readers.acp.session import SILENT
from ssg.readers.common.accounting.keys import type_names
from ssg.readers.common.log import Log

DROPPED = """
    method=session.request_permission method=initialize method=session.new method=session.load method=fs.*
    method=terminal.* sessionUpdate=_* requestedSchema configOptions authMethods modes models agentInfo rawOutput
    sessionUpdate=terminal_output_chunk sessionUpdate=terminal_update type=diff title outcome error rawInput
"""
DROPPED += type_names(SILENT, "sessionUpdate")
FILTERED = "params/prompt/text frame/params/prompt/text"


def detect(log: Log) -> bool:
    return any(is_acp(unwrap(record)[0]) for record in log.head)


def read(log: Log) -> Iterator[Transcript]:
    """One transcript for each session."""
    parts = segments(log)
    log.side_file = not parts
    connection = Connection(log)
    for part in parts:
        for line, record in part.records():
            with part.guard(line):
                connection.receive(*unwrap(record), line)
    yield from connection.transcripts()
