"""A reply and the edits in it. A block is a call only if Aider then says what became of it; otherwise it is prose."""

from __future__ import annotations

import re
from collections.abc import Iterator

from msgspec.structs import replace

from ssg.model import FileChange, Outcome
from ssg.readers.aider.history import Exchange
from ssg.readers.common.builder import TranscriptBuilder
from ssg.readers.common.diffs import change_from_content, change_from_hunks, change_from_strings, changes_from_diff

_THINKING = re.compile(r"</?thinking-content-[0-9a-f]{32}>")
_FENCE = re.compile(r"`{3,}|<(source|code|pre|codeblock|sourcecode)>(?=\w*\s*$)")
"""Aider asks for a tag where a file in the chat holds backticks."""
_MARKER = re.compile(r"(<{5,9} SEARCH|={5,9}|>{5,9} REPLACE)\s*$")
_FILE_NAME = re.compile(r"\S+\.\w+")
_OUTCOMES: dict[str, Outcome] = {"Applied edit to ": "completed", "Skipping edits to ": "declined"}

Pair = tuple[str, str]
"""What to search for, and what replaces it."""


def add_reply(builder: TranscriptBuilder, reply: Exchange, created: set[str]) -> str:
    """Returns the reply without its thinking.

    The model does not work on between edits, so all its prose is answer.
    """
    outcomes: dict[str, Outcome] = {
        _slashed(note.removeprefix(start)): outcome
        for note in reply.notes
        for start, outcome in _OUTCOMES.items()
        if note.startswith(start)
    }
    failure = "\n".join(reply.notes).partition("The LLM did not conform")[2]
    unshown = dict(outcomes)
    pieces = _THINKING.split(reply.text)
    for place, piece in enumerate(pieces):
        if place % 2:
            builder.thinking(piece.strip())
            continue
        prose: list[str] = []
        for lines, changes in _blocks(piece.split("\n")):
            path = changes[0].path if changes else ""
            status = outcomes.get(_slashed(path))
            if failure and not status and (pairs := _pairs(lines)):
                status, changes = _after_failure(path, pairs, failure, reply.overflow)
            if not status:
                prose += lines
                continue
            builder.text("\n".join(prose).strip("\n"), final=True)
            prose = []
            if status == "completed":
                changes = tuple(_as_applied(change, lines, created) for change in changes)
            builder.result(builder.call("edit", kind="edit"), status=status, target=path, changes=changes)
            for change in changes:
                unshown.pop(_slashed(change.path), None)
        builder.text("\n".join(prose).strip("\n"), final=True)
    for path, status in unshown.items():
        builder.result(builder.call("edit", kind="edit"), status=status, target=path, changes=[FileChange(path=path)])
    return "".join(pieces[::2])


def was_read_as_prose(text: str, notes: list[str]) -> bool:
    """Whether release 1.1 missed an edit of this reply. Its anchors must not now name other, shorter passages."""
    if "SEARCH\n=====" in text and any("applied successfully" in note for note in notes):
        return True
    return any(fence[1] for fence in map(_FENCE.match, text.split("\n")) if fence)


def _slashed(path: str) -> str:
    return path.replace("\\", "/")


def _spaced(text: str) -> str:
    return " ".join(text.split())


def _after_failure(
    path: str, pairs: list[Pair], failure: str, overflow: str
) -> tuple[Outcome | None, tuple[FileChange, ...]]:
    """Aider quotes each block that did not match. It applies the others, even those for the same file."""
    is_named = f"match lines in {path}" in failure
    quoted = _spaced(f"{failure}\n{overflow}" if is_named else failure)
    applied = [(old, new) for old, new in pairs if _spaced(f"in {path} <<<<<<< SEARCH {old} =======") not in quoted]
    if applied and "applied successfully" in quoted:
        return "completed", (_replacements(path, applied),)
    return ("error" if is_named else None), (_replacements(path, pairs),)


def _as_applied(change: FileChange, block: list[str], created: set[str]) -> FileChange:
    """A block looks the same whether it makes a file, overwrites it or, with nothing to search for, appends to it."""
    names = {name for name in created if f"/{_slashed(name)}".endswith(f"/{_slashed(change.path)}")}
    created -= names
    if names or change.action != "add":
        return change
    if pairs := _pairs(block):
        return change_from_strings(change.path, "", pairs[0][1])
    return replace(change, action="update")


def _blocks(lines: list[str]) -> Iterator[tuple[list[str], tuple[FileChange, ...]]]:
    """All the lines, in stretches, each with the changes that it proposes. A block includes the line with its path."""
    start = position = 0
    path = ""
    while position < len(lines):
        if not (fence := _FENCE.match(lines[position])):
            position += 1
            continue
        end = _closing(lines, position, f"</{fence[1]}>" if fence[1] else fence[0])
        named = position > start and bool(_path(lines[position - 1]))
        body = lines[position + 1 : end]
        if len(body) > 1 and _MARKER.match(body[1]) and not _MARKER.match(body[0]):  # The path is inside the fence.
            path, named = _path(body.pop(0)), False
        elif named:
            path = _path(lines[position - 1])
        elif position - 2 >= start and not lines[position - 1].strip() and _FILE_NAME.fullmatch(lines[position - 2]):
            path = lines[position - 2]
        if body and _MARKER.match(body[0]):  # With no path, it is for the same file as the last.
            changes = (_replacements(path, _pairs(body)),)
        elif lines[position].rstrip().endswith("`diff") and (changes := _diff(body)):
            named = False
        else:
            changes = (change_from_content(path, "".join(f"{line}\n" for line in body)),) if named else ()
        block_start = position - 1 if named else position
        yield lines[start:block_start], ()
        yield lines[block_start : end + 1], changes
        start = position = end + 1
    yield lines[start:], ()


def _closing(lines: list[str], opening: int, fence: str) -> int:
    """A fence between the markers is part of the file."""
    inside = False
    for position in range(opening + 1, len(lines)):
        if marker := _MARKER.match(lines[position]):
            inside = marker[1][0] == "<" or (inside and marker[1][0] == "=")
        elif not inside and lines[position].rstrip() == fence:
            return position
    return len(lines)


def _path(line: str) -> str:
    return "" if line.rstrip().endswith((".", ":")) and " " in line.strip() else line.strip().strip("#*`: ")


def _pairs(block: list[str]) -> list[Pair]:
    pairs: list[tuple[list[str], list[str]]] = []
    side = None
    for line in block:
        marker = found[1][0] if (found := _MARKER.match(line)) else ""
        if marker == "<":
            pairs.append(([], []))
            side = 0
        elif marker == ">" or (marker == "=" and side == 0):
            side = 1 if marker == "=" else None
        elif side is not None:
            pairs[-1][side].append(f"{line}\n")
    return [("".join(old), "".join(new)) for old, new in pairs]


def _replacements(path: str, pairs: list[Pair]) -> FileChange:
    if len(pairs) == 1 and not pairs[0][0].strip():
        return change_from_content(path, pairs[0][1])
    return change_from_hunks(path, [hunk for old, new in pairs for hunk in change_from_strings(path, old, new).hunks])


def _diff(body: list[str]) -> tuple[FileChange, ...]:
    """Aider asks the model to leave the numbers out of a hunk's header."""
    return changes_from_diff("\n".join("@@ -0,0 +0,0 @@" if line.startswith("@@") else line or " " for line in body))
