"""The labels that stand for several calls."""

from collections import Counter
from collections.abc import Sequence

from ssg.group import words
from ssg.group.calls import ShownCall
from ssg.group.short_text import count
from ssg.model.paths import file_name, relative_path


def read_label(reads: Sequence[ShownCall], running: bool) -> str:
    """`Read 3 files`, or `Read retry.py (4 parts)`."""
    files = _different_paths(reads)
    what = words.FILES.format(files) if files > 1 else words.PARTS.format(file_name(reads[0].path), len(reads))
    return (words.READING_GROUP if running else words.READ_GROUP).format(what)


def digest(calls: Sequence[ShownCall]) -> str:
    """`read 8 files, edited 2, ran 5 commands`. Reads and edits that failed count only as tried."""
    declined = sum(call.status == "declined" for call in calls)
    calls = [call for call in calls if call.status != "declined"]
    kinds = Counter(call.tool.kind for call in calls)
    read = _different_paths([call for call in calls if call.tool.kind == "read" and not call.failures])
    edited = len(
        {
            relative_path(path, call.cwd)
            for call in calls
            if call.tool.kind == "edit" and call.status == "completed"
            for path in [change.path for change in call.tool.changes] or [call.tool.target or call.id]
        }
    )
    phrases = (
        ("read", read, count(read, "file")),
        ("tried", not read and kinds["read"], count(kinds["read"], "read")),
        ("edit", edited, f"{edited:,}" if read else count(edited, "file")),
        ("tried", not edited and kinds["edit"], count(kinds["edit"], "edit")),
        ("run", kinds["run"], count(kinds["run"], "command")),
        ("search", kinds["search"], _times(kinds["search"])),
        ("web", kinds["web"], _times(kinds["web"]) if kinds["web"] > 1 else ""),
        ("subagent", kinds["subagent"], count(kinds["subagent"], "subagent")),
        ("question", kinds["question"], count(kinds["question"], "question")),
        ("plan", kinds["plan"], ""),
        ("other", kinds["other"], count(kinds["other"], "tool" if len(kinds) == 1 else "other tool")),
        ("declined", declined, count(declined, "call")),
    )
    return ", ".join(words.DIGEST[key].format(amount).rstrip() for key, present, amount in phrases if present)


def _different_paths(reads: Sequence[ShownCall]) -> int:
    """A read with no path counts as a file of its own."""
    return len({read.path or (read.id,) for read in reads})


def _times(number: int) -> str:
    return words.TIMES.get(number) or count(number, "time")
