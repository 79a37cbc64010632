"""The one answer to "what may leave, of this log, under these settings?". It alone makes a `Cleared`."""

from ssg.gate.cleared import Cleared, Page, Remark
from ssg.gate.clearing import clear

__all__ = ["Cleared", "Page", "Remark", "clear"]
