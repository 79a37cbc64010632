"""Content blocks and diffs."""

from __future__ import annotations

from typing import Any

from msgspec.structs import replace

from ssg.model import File, FileChange, Text
from ssg.readers.common.content.blocks import content_blocks
from ssg.readers.common.content.media import file_from_base64, file_from_url
from ssg.readers.common.diffs import (
    change_from_content,
    change_from_hunks,
    change_from_strings,
    changes_from_diff,
    one_change_a_file,
)
from ssg.readers.common.values import Record, as_dict, as_str, dicts, dig, first_str


def blocks(content: Any) -> list[Record]:
    return [] if content is None else content_blocks(content)


def block_part(block: Record) -> Text | File | None:
    """Text or an attachment. None for a block that the agent marks as not meant for the user."""
    if dig(block, "annotations", "audience") == ["assistant"]:
        return None
    if isinstance(block.get("text"), str):
        return Text(text=block["text"])
    fields = block | as_dict(block.get("resource"))
    media_type = first_str(fields, "mimeType")
    named = file_from_url(fields.get("uri"), first_str(fields, "title", "name"), media_type)
    if data := first_str(fields, "data", "blob"):
        return file_from_base64(data, named.name, media_type)
    if text := first_str(fields, "text"):
        return replace(named, text=text)
    return None if named == File() else named


def error_text(error: Any) -> str:
    """The words in a JSON-RPC error."""
    detail = dig(error, "data")
    lines = (as_str(error), first_str(error, "message"), as_str(detail), first_str(detail, "message", "details"))
    return "\n".join(dict.fromkeys(filter(None, lines)))


def changes_of(diffs: list[Record]) -> tuple[FileChange, ...]:
    """One change for each file. Some agents send a diff for each stretch of it."""
    changes: list[FileChange] = []
    for diff in diffs:
        changes += _patched(diff) if "changes" in diff else [_replaced(diff)]
    return one_change_a_file(changes)


def _replaced(diff: Record) -> FileChange:
    path, new = first_str(diff, "path"), as_str(diff.get("newText"))
    if diff.get("oldText") is None:
        return change_from_content(path, new)
    change = change_from_strings(path, as_str(diff["oldText"]), new)
    return replace(change, action="delete") if diff.get("deleted") else change


def _patched(diff: Record) -> list[FileChange]:
    """Version 2 lists the files, and may add one patch for them all."""
    found = changes_from_diff(first_str(diff.get("patch"), "text", "diff"))
    hunks = {(change.moved_to or change.path).lstrip("/"): change.hunks for change in found}
    listed = dicts(diff["changes"])
    changes = []
    for item in listed:
        path, old, operation = (first_str(item, key) for key in ("path", "oldPath", "operation"))
        own = hunks.get(path.lstrip("/")) or (found[0].hunks if len(found) == len(listed) == 1 else ())
        if operation == "move" and old:
            changes.append(change_from_hunks(old, own, moved_to=path))
        else:
            action = "add" if operation in ("add", "copy") else "delete" if operation == "delete" else "update"
            changes.append(change_from_hunks(path, own, action))
    return changes
