"""Storing cleaned copies of logs in a content folder."""

from ssg.add.folder import Added, ContentFolder, KeptError
from ssg.add.updating import update_copies

__all__ = ["Added", "ContentFolder", "KeptError", "update_copies"]
