"""File changes, from each way in which logs state them."""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import Literal

import msgspec

from ssg.model import FileChange, Hunk
from ssg.model.diff import compare, to_hunks

Action = Literal["add", "update", "delete"]

_HUNK_HEADER = re.compile(r"@@ -(\d{1,12})(?:,(\d{1,12}))? \+(\d{1,12})(?:,(\d{1,12}))? @@")
_PATCH_HEADER = re.compile(r"\*\*\* (Add File|Update File|Delete File|Move to): (.*)")
_ACTIONS: dict[str, Action] = {"Add File": "add", "Update File": "update", "Delete File": "delete"}
_ESCAPED = {b"t": b"\t", b"n": b"\n"}


def _lines(text: str) -> list[str]:
    return text.replace("\r\n", "\n").removesuffix("\n").split("\n") if text else []


def change_from_hunks(path: str, hunks: Iterable[Hunk], action: Action = "update", moved_to: str = "") -> FileChange:
    kept = tuple(hunk for hunk in hunks if hunk.text)
    added, removed = (sum(hunk.text.count(f"\n{sign}") + hunk.text.startswith(sign) for hunk in kept) for sign in "+-")
    return FileChange(path=path, action=action, moved_to=moved_to, hunks=kept, added=added, removed=removed)


def one_change_a_file(changes: Iterable[FileChange]) -> tuple[FileChange, ...]:
    """Join the changes that one call made to the same file. The first says what became of it."""
    by_path: dict[str, list[FileChange]] = {}
    for change in changes:
        by_path.setdefault(change.path, []).append(change)
    return tuple(
        change_from_hunks(path, [hunk for part in parts for hunk in part.hunks], parts[0].action, parts[0].moved_to)
        for path, parts in by_path.items()
    )


def change_from_content(path: str, text: str) -> FileChange:
    """A file that is written whole."""
    return change_from_hunks(path, [Hunk(text="\n".join(f"+{line}" for line in _lines(text)), new_start=1)], "add")


def change_from_files(path: str, old: str, new: str) -> FileChange:
    """A file that was overwritten, from all its text before and after."""
    return change_at(path, old, new, 1, 1)


def change_at(path: str, old: str, new: str, old_line: int, new_line: int) -> FileChange:
    """One text replaced by another, where it is known on which line each starts."""
    return change_from_hunks(path, to_hunks(compare(_lines(old), _lines(new)), old_line - 1, new_line - 1))


def change_from_strings(path: str, old: str, new: str, first_line: int | None = None) -> FileChange:
    """One text replaced by another. They may be whole files, so unchanged lines far from a change are left out."""
    if first_line:
        return change_at(path, old, new, first_line, first_line)
    return change_from_hunks(path, (Hunk(text=hunk.text) for hunk in change_from_files(path, old, new).hunks))


class _Section(msgspec.Struct):
    """One file of a diff, while it is read."""

    path: str
    action: Action = "update"
    moved_to: str = ""
    named: bool = False
    """Git's header has said which file was moved or copied where."""
    hunks: list[tuple[int | None, int | None, list[str]]] = msgspec.field(default_factory=list)

    def change(self) -> FileChange:
        hunks = [
            Hunk(text="\n".join(lines if old or new else _shortest(lines)), old_start=old, new_start=new)
            for old, new, lines in self.hunks
        ]
        return change_from_hunks(self.path, hunks, self.action, self.moved_to)


def _shortest(hunk: list[str]) -> list[str]:
    """A hunk with no numbers was written by a model, which may remove a line and add it again. That is no change."""
    old, new = ([line[1:] for line in hunk if not line.startswith(other)] for other in "+-")
    shortest = [sign + text for sign, text in compare(old, new)]
    return min(hunk, shortest, key=len)


def changes_from_diff(diff: str, path: str = "") -> tuple[FileChange, ...]:
    """The changes in a unified diff. `path` names the file, if the diff is of just one."""
    sections: list[_Section] = []
    lines = _lines(diff)
    body: list[str] | None = None
    old_left = new_left = 0
    in_git_header = False
    for index, line in enumerate(lines):
        # Inside a hunk, `--- x` is a removed line. Only the counts in the hunk's header tell the two apart.
        inside = old_left > 0 or new_left > 0
        if header := _HUNK_HEADER.match(line):
            sections, in_git_header = sections or [_Section(path)], False
            body, old_left, new_left = [], int(header[2] or 1), int(header[4] or 1)
            sections[-1].hunks.append((int(header[1]) or None, int(header[3]) or None, body))
        elif not inside and line.startswith("--- ") and "".join(lines[index + 1 : index + 2]).startswith("+++ "):
            if not (in_git_header and sections[-1].named):
                sections[len(sections) - in_git_header :] = [_diff_section(line, lines[index + 1])]
            body, in_git_header = None, False
        elif line.startswith("diff --git "):
            sections.append(_Section(_git_name(line.removeprefix("diff --git "))))
            body, old_left, new_left, in_git_header = None, 0, 0, True
        elif in_git_header:
            _git_header(sections[-1], line)
        elif body is not None and (line.startswith((" ", "+", "-")) or (inside and not line)):
            body.append(line or " ")
            old_left -= not line.startswith("+")
            new_left -= not line.startswith("-")
        elif not line.startswith("\\"):
            body, old_left, new_left = None, 0, 0
    if path and len(sections) == 1:
        sections[0].path, sections[0].moved_to = path, ""
    return tuple(section.change() for section in sections)


def _git_name(names: str) -> str:
    """The file in `a/NAME b/NAME`. Names may hold spaces, but the two differ only where later lines give them."""
    return _unquoted(names[len(names) // 2 + 1 :]).removeprefix("b/")


def _git_header(section: _Section, line: str) -> None:
    """These lines are all that Git says of a file that is moved unchanged, is empty, or is binary."""
    if line.startswith("rename from "):
        section.path = _unquoted(line.removeprefix("rename from "))
    elif line.startswith("rename to "):
        section.moved_to, section.named = _unquoted(line.removeprefix("rename to ")), True
    elif line.startswith("copy to "):
        section.path, section.action, section.named = _unquoted(line.removeprefix("copy to ")), "add", True
    elif line.startswith(("new file mode", "deleted file mode")):
        section.action = "add" if line.startswith("new") else "delete"


def _unquoted(name: str) -> str:
    """Git quotes an unusual name as C does a string, with each byte outside ASCII in octal."""
    if not name.startswith('"'):
        return name

    def byte(escape: re.Match[bytes]) -> bytes:
        return bytes([int(escape[1], 8)]) if escape[1] else _ESCAPED.get(escape[2], escape[2])

    quoted = name[1:].removesuffix('"').encode(errors="replace")
    return re.sub(rb'\\(?:([0-3][0-7]{2})|([tn"\\]))', byte, quoted).decode(errors="replace")


def _diff_section(old_line: str, new_line: str) -> _Section:
    old, new = (_unquoted(line[4:].partition("\t")[0].strip()) for line in (old_line, new_line))
    if old.startswith(("a/", "/dev/null")) and new.startswith(("b/", "/dev/null")):
        old, new = old.removeprefix("a/"), new.removeprefix("b/")
    if old == "/dev/null":
        return _Section(new, "add")
    return _Section(old, "delete") if new == "/dev/null" else _Section(old, moved_to="" if new == old else new)


def changes_from_patch(patch: str) -> tuple[FileChange, ...]:
    """The changes in `apply_patch` text, which has sections such as `*** Update File: PATH` and no line numbers."""
    sections: list[_Section] = []
    for line in _lines(patch):
        if header := _PATCH_HEADER.match(line):
            if action := _ACTIONS.get(header[1]):
                sections.append(_Section(header[2].strip(), action, hunks=[(None, 1 if action == "add" else None, [])]))
            elif sections:
                sections[-1].moved_to = header[2].strip()
        elif line.startswith("*** End Patch"):
            break
        elif sections and line.startswith("@@"):
            sections[-1].hunks.append((None, None, []))
        elif sections and not line.startswith("*** "):
            sections[-1].hunks[-1][2].append(line if line.startswith((" ", "+", "-")) else f" {line}")
    return tuple(section.change() for section in sections)
