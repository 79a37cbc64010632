"""What the harnesses of several coding agents write around the words of the user and the output of tools."""

from __future__ import annotations

import re
from collections.abc import Iterable

from ssg.model import File, Text
from ssg.readers.common.calls.call import Call
from ssg.readers.common.reads import strip_line_numbers
from ssg.readers.common.values import Record


def take_line_numbers(call: Call, mark: str) -> bool:
    """Take the numbers off the lines of a read, where `mark` follows each. False if it has no such numbers."""
    tabbed = re.sub(rf"(?m)^( {{0,9}}\d{{1,9}}){re.escape(mark)}(?: |$)", "\\1\t", call.output)
    text, first_line = strip_line_numbers(tabbed)
    if first_line and tabbed != call.output:
        call.set(output=text, first_line=first_line)
    return bool(first_line)


def is_reminder(text: str) -> bool:
    """Whether a block of the user's is nothing but one `<system-reminder>`."""
    before, closing, after = text.strip().partition("</system-reminder>")
    return before.startswith("<system-reminder>") and bool(closing) and not after


def without_reminders(parts: Iterable[Text | File]) -> list[Text | File]:
    return [part for part in parts if isinstance(part, File) or not is_reminder(part.text)]


def checklist(text: str) -> list[Record]:
    """The items of a to-do list that is written as lines, such as `- [x] Test` or `2. [in_progress] Test`."""
    marks = {"x": "done", "-": "active", "~": "active"}
    items = re.findall(r"(?m)^[-*\d. \t]{0,20}\[([^\]\n]{0,20})\](.+)", text)
    return [{"text": words.strip(), "status": marks.get(mark.lower(), mark)} for mark, words in items]
