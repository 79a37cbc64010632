"""The one answer to "what may leave, of this log, under these settings?". It alone makes a `Cleared`.

A log on disk goes through `OpenLog`, and a transcript in memory through `clear`.
"""

from ssg.gate.choice import Choice
from ssg.gate.cleared import Cleared, Page, Remark
from ssg.gate.clearing import clear, clear_message, count_turns, missed_turns, public_settings, without_hidden_text
from ssg.gate.conversation import Conversation
from ssg.gate.log import LogFile
from ssg.gate.open_log import OpenLog
from ssg.gate.sources import Source, find_sources, lone_source
from ssg.redact import Finding, report_lines, summary

__all__ = [
    "Choice", "Cleared", "Conversation", "Finding", "LogFile", "OpenLog", "Page", "Remark", "Source", "clear",
    "clear_message", "count_turns", "find_sources", "lone_source", "missed_turns", "public_settings", "report_lines",
    "summary", "without_hidden_text",
]  # fmt: skip
