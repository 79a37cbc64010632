"""What tools for reading and running are given and print: numbered lines, tagged files, lists of arguments."""

from __future__ import annotations

import re
from typing import Any, NamedTuple

from ssg.readers.common.values import as_list, as_str
from ssg.shell.wrappers import script_of

_NUMBER = re.compile(r" {0,9}(\d{1,9})(→|\t|\| ?|: ?)")
_TOTAL = re.compile(r"(?:End of file - total|Showing lines \d+-\d+ of) (\d{1,9})")


def strip_line_numbers(text: str) -> tuple[str, int | None]:
    """File text without the number before each line, and the first number. Other text is returned as it is.

    The numbers must run on without a gap, so that a table whose rows start with numbers is seldom taken for them. A
    heading before them is dropped, and so is a short note after them, set off by a blank line.
    """
    lines = text.split("\n")
    if lines[0].startswith(("Here's the result of running `cat -n`", "Here's the content of", "[File: ")):
        lines = lines[1:] or lines
    opening = _NUMBER.match(lines[0])
    if not opening:
        return text, None
    start, mark = int(opening[1]), opening[2][0]
    # A space after `:` or `|` belongs to the mark only if every line that is not blank has one.
    spaced = mark in ":|"
    kept = []
    for expected, line in enumerate(lines, start):
        number, found, rest = line.partition(mark)
        if number.strip().lstrip("0") != str(expected).lstrip("0") or not (found or number.strip()):
            break
        spaced = spaced and rest[:1] in ("", " ", "\r")
        kept.append(rest)
    after = lines[len(kept) :]
    is_time = mark == ":" and not spaced and len(kept) == 1
    if not kept or is_time or (after and (after[0].strip() or len(after) > 6)):
        return text, None
    return "\n".join([line.removeprefix(" ") for line in kept] if spaced else kept), max(start, 1)


class FileText(NamedTuple):
    """What a read tool printed, taken apart."""

    text: str
    first_line: int | None
    total_lines: int | None
    note: str
    """What followed the text in brackets, such as `End of file - total 9 lines)`."""


def tagged_file(output: str) -> FileText | None:
    """The file in `<path>…</path> <content>…</content>` or `<file>…</file>`, which OpenCode and its kin print."""
    tag = "file" if output.startswith("<file>") else "content"
    if not output.startswith(("<file>", "<path>")) or f"<{tag}>" not in output:
        return None
    # Every line of the file has a number before it, so the first closing tag on a line of its own is the real one.
    text, _, note = output.partition(f"<{tag}>")[2].partition(f"\n</{tag}>")[0].partition("\n\n(")
    total = _TOTAL.match(note)
    return FileText(*strip_line_numbers(text.strip("\n")), int(total[1]) if total else None, note)


def shell_command(command: Any) -> str:
    """A command as it would be typed, whether the log has a string or a list."""
    return command if isinstance(command, str) else script_of([as_str(word) for word in as_list(command)])
