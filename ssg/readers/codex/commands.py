"""Shell commands. Codex has no tool for reading, and old releases none for editing, so a command may be either.

One that only prints a single file (`cat`, `sed -n`, `nl`, `head`, `tail`) is a read.
"""

from __future__ import annotations

import ntpath
import posixpath
import re
from typing import Any

from ssg.model import FileChange, Hunk
from ssg.readers.codex.outputs import Output
from ssg.readers.common.calls.call import Call
from ssg.readers.common.diffs import change_from_content, change_from_hunks, changes_from_diff, changes_from_patch
from ssg.readers.common.reads import shell_command
from ssg.readers.common.values import as_dict, as_list, as_str, first, first_str
from ssg.shell.reads import file_read
from ssg.shell.wrappers import without_shell

_PLUMBING = ("yield_time_ms", "max_output_tokens", "max_tokens", "timeout_ms", "timeout", "prefix_rule", "login", "tty")
"""Arguments that tell Codex how to wait and how much to return, and tell a reader nothing."""

_PATCH_COMMAND = re.compile(r"\s*apply_?patch\b[^\n]{0,40}\n?\*\*\* Begin Patch")


def command_text(command: Any) -> str:
    """The script, also where the log has it as one string with its shell: `bash -lc 'SCRIPT'`."""
    if isinstance(command, str):
        return without_shell(command)
    words = [as_str(word) for word in as_list(command)]
    return " ".join(words) if words[:1] in (["apply_patch"], ["applypatch"]) else shell_command(command)


def set_command(call: Call, args: dict[str, Any], cwd: str, output: Output | None) -> None:
    """Make `call` the read, edit or run that these arguments ask for."""
    command = command_text(first(args, "cmd", "command"))
    folder = first_str(args, "workdir", "working_directory")
    folder = "" if folder.rstrip("/\\") in (cwd.rstrip("/\\"), ".") else folder
    call.args = {
        name: value
        for name, value in args.items()
        if name not in (*_PLUMBING, "cmd", "command", "workdir", "working_directory", "type") and value != {}
    }
    if read := file_read(command):
        paths = ntpath if "\\" in folder else posixpath
        call.set(kind="read", target=read.path if read.path[0] == "~" else paths.join(folder, read.path))
        # Codex cuts out the middle of a long output, and lines after the cut cannot be numbered.
        if not read.numbered and not (output and output.truncated):
            call.set(first_line=read.first_line)
        if output and output.exit_code == 0 and not output.truncated and not read.numbered:
            call.set(total_lines=read.total_lines(output.text))
        return
    if folder:
        call.args["workdir"] = folder
    patch = command[start.end() :] if (start := _PATCH_COMMAND.match(command)) else ""
    changes = changes_from_patch(patch)
    if changes and len(patch.partition("\n*** End Patch")[2].split()) <= 1:
        call.kind = "edit"
        set_changes(call, changes)
    else:
        call.set(kind="run", target=command, changes=changes)


def set_changes(call: Call, changes: tuple[FileChange, ...]) -> None:
    if changes:
        call.set(changes=changes)
        if call.kind == "edit":
            call.set(target=changes[0].path if len(changes) == 1 else "")


def applied_changes(changes: Any) -> tuple[FileChange, ...]:
    """The changes as Codex reports them afterwards. Unlike the patch, these have line numbers."""
    return tuple(_applied_change(path, as_dict(change)) for path, change in sorted(as_dict(changes).items()))


def _applied_change(path: str, change: dict[str, Any]) -> FileChange:
    content = first_str(change, "content")
    if change.get("type") == "add":
        return change_from_content(path, content)
    if change.get("type") == "delete":
        lines = content.removesuffix("\n").split("\n") if content else []
        return change_from_hunks(path, [Hunk(text="\n".join(f"-{line}" for line in lines), old_start=1)], "delete")
    hunks = [hunk for found in changes_from_diff(first_str(change, "unified_diff"), path) for hunk in found.hunks]
    return change_from_hunks(path, hunks, moved_to=first_str(change, "move_path"))
