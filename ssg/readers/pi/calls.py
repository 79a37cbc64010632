"""The results of pi's built-in tools."""

from __future__ import annotations

import re
from typing import Any

from ssg.model import FileChange, Hunk
from ssg.readers.common.calls.call import Call
from ssg.readers.common.calls.results import split_exit_code
from ssg.readers.common.calls.tools import tool_kind
from ssg.readers.common.diffs import change_from_hunks
from ssg.readers.common.values import as_dict, as_int, as_str, dig, first_str

_STOPPED = ("Command aborted", "Operation aborted", "Skipped due to queued user message.")
_SHOWN = re.compile(r"\[Showing lines \d+-\d+ of (\d{1,9})\b.*\]")
_MORE = re.compile(r"(?:\[|\.\.\. \()(\d{1,9}) more lines (?:in file|not shown)\. Use offset=(\d{1,9}) to continue.*")
_DIFF_LINE = re.compile(r"([ +-]) *+(\d{1,9})(?: (.*))?", re.S)


def refine(call: Call, details: Any) -> None:
    """Move what the result says in words into the call's fields."""
    body, _, note = call.output.rpartition("\n\n")
    if call.status == "error" and note in _STOPPED:
        call.set(status="interrupted", output=body)
    elif tool_kind(call.name) == "run":
        printed, code = split_exit_code(call.output)
        if call.status == "error" and code is not None:
            call.set(output=printed.rstrip("\n"), exit_code=code)
        call.output = "" if call.output == "(no output)" else call.output
    elif call.status == "completed" and call.name == "read":
        _read(call, body, note)
    elif call.status == "completed" and call.name in ("edit", "write"):
        change = _change(first_str(call.args, "path", "file_path"), as_str(dig(details, "diff")))
        call.set(changes=[change] if change else None, output="" if call.output.startswith("Successfully ") else None)
    if dig(details, "truncation", "truncated"):
        call.set(truncated=True)


def _read(call: Call, body: str, note: str) -> None:
    args = call.args = dict(as_dict(call.args))
    offset, limit = as_int(args.pop("offset", None)), args.pop("limit", None)
    call.set(first_line=max(offset or 1, 1))
    if call.fields.get("files") and call.output.startswith("Read image file"):
        call.output = ""
    elif shown := _SHOWN.fullmatch(note):
        call.set(output=body, total_lines=int(shown[1]), truncated=True)
    elif more := _MORE.fullmatch(note):
        last = int(more[2]) - 1
        call.set(output=body, last_line=last, total_lines=last + int(more[1]), truncated=not limit)


def _change(path: str, diff: str) -> FileChange | None:
    """pi's own diff has a sign, a number and the text on each line. Only added lines count in the new file."""
    hunks: list[tuple[int, int, list[str]]] = []
    growth, expected, is_lead = 0, None, False
    for line in diff.split("\n"):
        match = _DIFF_LINE.fullmatch(line)
        if not match:
            if line.strip() not in ("", "..."):
                return None
            is_lead = is_lead and not line.strip()
            continue
        sign = match[1]
        old = int(match[2]) - (growth if sign == "+" else 0)
        if old != expected and is_lead and sign != " " and old > len(lead := hunks[-1][2]):
            # Old versions do not count the lines that they skip before this context.
            hunks[-1] = (old - len(lead), old - len(lead) + growth, lead)
        elif old != expected:
            hunks.append((old, old + growth, []))
            is_lead = True
        is_lead = is_lead and sign == " "
        hunks[-1][2].append(sign + (match[3] or ""))
        growth += (sign == "+") - (sign == "-")
        expected = old + (sign != "+")
    found = [Hunk(text="\n".join(lines), old_start=old, new_start=new) for old, new, lines in hunks]
    return change_from_hunks(path, found) if found and path else None
