"""Notices that a file changed between two edits, as when a formatter ran. Each result has the file as it found it."""

from __future__ import annotations

from typing import Any

from msgspec.structs import replace

from ssg.readers.common.calls.call import Call
from ssg.readers.common.values import Record, as_str, dicts, first_str

Versions = tuple[int | None, int | None]
"""Hashes of a file before and after an edit, where the log tells."""


def versions(result: Record) -> Versions:
    """From an edit's result, whose texts are too large to keep."""
    before = result.get("originalFile", result.get("originalFileContents"))
    after = result.get("content")
    if isinstance(before, str) and not isinstance(after, str):
        after = before
        for edit in dicts(result.get("edits")) or [result]:
            after = _edited(after, edit)
    return _hash(before), _hash(after)


def _edited(text: str | None, edit: Record) -> str | None:
    old, new = first_str(edit, "oldString", "old_string"), first_str(edit, "newString", "new_string")
    if text is None or (old not in text if old else text):
        return None
    if not new and not old.endswith("\n") and f"{old}\n" in text:
        old += "\n"  # The tool takes the line break along.
    count = text.count(old) if edit.get("replaceAll") or edit.get("replace_all") else 1
    return text.replace(old, new, count) if count * len(new) < 1 << 24 else None


def _hash(text: Any) -> int | None:
    if not isinstance(text, str):
        return None
    return hash((text.replace("\r\n", "\n") if "\r" in text else text).rstrip("\n"))


class OutsideEdits:
    """What each file's last edit left."""

    def __init__(self) -> None:
        self._left: dict[str, int | None] = {}

    def note(self, call: Call, details: Record) -> None:
        if call.status != "completed" or "versions" not in details:
            return
        path, (before, after) = as_str(details.get("filePath")), details["versions"]
        left, self._left[path] = self._left.get(path), after
        if None not in (left, before) and left != before:
            call.set(changes=[replace(change, drifted=True) for change in call.fields.get("changes", ())] or None)

    def forget(self) -> None:
        """A subagent may have edited any file, in a log of its own."""
        self._left.clear()
