"""Calls as readers give them. In these tests a call's place is its index."""

import difflib

from ssg.model import FileChange, ToolCall
from ssg.outcome import outcome_of
from ssg.readers.common.diffs import change_from_content, change_from_strings, changes_from_diff

CWD = "/work/app"


def outcome(*calls, cwd=CWD, branch="", agent=""):
    return outcome_of(enumerate(calls), cwd, branch, agent)


def run(command, output="", code=0, **fields):
    fields = {"tool_name": "Bash", "status": "error" if code else "completed"} | fields
    return ToolCall(kind="run", target=command, output=output, exit_code=code, **fields)


def text_of(lines):
    return "".join(f"{line}\n" for line in lines)


def changing(*changes, tool_name="edit", status="completed"):
    return ToolCall(tool_name=tool_name, kind="edit", status=status, changes=changes)


def edit(old, new, path="a.py", context=3, **fields):
    """With line numbers, from the whole file before and after."""
    diff = "\n".join(difflib.unified_diff(list(old), list(new), n=context, lineterm=""))
    return changing(*changes_from_diff(diff, path), **fields)


def replace(old, new, path="a.py"):
    return changing(change_from_strings(path, old, new))


def write(lines, path="a.py"):
    return changing(change_from_content(path, text_of(lines)), tool_name="write")


def delete(path="a.py"):
    return changing(FileChange(path=path, action="delete"))


def read(lines, path="a.py", start=0, end=None):
    return ToolCall(
        tool_name="read",
        kind="read",
        status="completed",
        target=path,
        output=text_of(lines[start:end]),
        first_line=start + 1,
        total_lines=len(lines),
    )


def patched(lines, hunks):
    """Apply a diff strictly: every line and number on both sides must be right."""
    result, done = [], 0
    for hunk in hunks:
        assert done <= hunk.old_start - 1 <= len(lines)
        result += lines[done : hunk.old_start - 1]
        done = hunk.old_start - 1
        assert len(result) == hunk.new_start - 1
        for line in hunk.text.split("\n"):
            if line[0] != "+":
                assert lines[done] == line[1:]
                done += 1
            if line[0] != "-":
                result.append(line[1:])
    return result + list(lines[done:])
