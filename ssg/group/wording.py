"""The short texts that stand for something folded away."""

import re
from collections import Counter
from collections.abc import Sequence

from ssg.group.view import Call

_LINE = re.compile(r"[^\n]+")
_LINK = re.compile(r"!?\[(?!redacted:)([^\[\]]*)\]\([^()\s]*\)")
_MARKS = re.compile(r"^(?:#{1,6}(?:\s+|$)|>\s*|(?:```|~~~).*)|\*\*|`|\[Image #\d+\]|\\$")


def count(number: int, noun: str, plural: str = "") -> str:
    """`1 file`, `1,200 files`."""
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def shorten(text: str, limit: int) -> str:
    """`text` on one line of at most `limit` characters, cut between words where it can be."""
    line = " ".join(text[: limit * 8].split())
    if len(line) <= limit:
        return line
    space = line.rfind(" ", limit // 2, limit)
    return line[: space if space > 0 else limit - 1].rstrip(" ,;:.") + "…"


def first_line(markdown: str, limit: int = 140) -> str:
    """The first line that says something, without its Markdown marks."""
    for match in _LINE.finditer(markdown):
        line = _MARKS.sub("", _LINK.sub(r"\1", match[0].strip()[: limit * 8]))
        if line.strip(" \t-=*_#"):
            return shorten(line, limit)
    return ""


def opening(markdown: str, limit: int) -> str:
    """The start of a text as one line, without its Markdown marks."""
    return shorten(" ".join(first_line(line, limit * 2) for line in markdown[: limit * 8].split("\n")), limit)


def relative_path(path: str, cwd: str) -> str:
    """`path` relative to the project's folder, if it is inside it. Either may be a Unix or a Windows path."""
    folder = cwd.rstrip("/\\").replace("\\", "/")
    if folder and path.replace("\\", "/").startswith(folder + "/"):
        return path[len(folder) + 1 :] or "."
    return "." if folder and path.replace("\\", "/") == folder else path.removeprefix("./") or path


def file_name(path: str) -> str:
    """The last part of a Unix or Windows path."""
    return re.split(r"[/\\]", path.rstrip("/\\"))[-1] or path


def different_paths(reads: Sequence[Call]) -> int:
    """A read with no path counts as a file of its own."""
    return len({read.path or (read.id,) for read in reads})


def read_label(reads: Sequence[Call], running: bool) -> str:
    """`Read 3 files`, or `Read retry.py (4 parts)`."""
    files = different_paths(reads)
    what = f"{files} files" if files > 1 else f"{file_name(reads[0].path)} ({len(reads)} parts)"
    return f"Reading {what}…" if running else f"Read {what}"


def digest(calls: Sequence[Call], cwd: str) -> str:
    """`read 8 files, edited 2, ran 5 commands`. What did not go through is not told as done."""
    declined = sum(call.status == "declined" for call in calls)
    calls = [call for call in calls if call.status != "declined"]
    kinds = Counter(call.tool.kind for call in calls)
    read = different_paths([call for call in calls if call.tool.kind == "read"])
    edited = len(
        {
            relative_path(path, cwd)
            for call in calls
            if call.tool.kind == "edit" and call.status == "completed"
            for path in [change.path for change in call.tool.changes] or [call.tool.target or call.id]
        }
    )
    phrases = (
        (read, f"read {count(read, 'file')}"),
        (edited, f"edited {edited:,}" if read else f"edited {count(edited, 'file')}"),
        (not edited and kinds["edit"], f"tried {count(kinds['edit'], 'edit')}"),
        (kinds["run"], f"ran {count(kinds['run'], 'command')}"),
        (kinds["search"], f"searched {_times(kinds['search'])}"),
        (kinds["web"], "used the web" + (f" {_times(kinds['web'])}" if kinds["web"] > 1 else "")),
        (kinds["subagent"], f"used {count(kinds['subagent'], 'subagent')}"),
        (kinds["question"], f"asked {count(kinds['question'], 'question')}"),
        (kinds["plan"], "planned"),
        (kinds["other"], f"called {count(kinds['other'], 'tool' if len(kinds) == 1 else 'other tool')}"),
        (declined, f"{count(declined, 'call')} declined"),
    )
    return ", ".join(phrase for present, phrase in phrases if present)


def _times(number: int) -> str:
    return {1: "once", 2: "twice"}.get(number) or f"{number:,} times"
