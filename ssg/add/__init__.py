"""Storing cleaned copies of logs in a content folder."""

from ssg.add.copies import KeptError
from ssg.add.folder import Added, ContentFolder

__all__ = ["Added", "ContentFolder", "KeptError"]
