"""What one reading gathers beside its transcripts: warnings, and the other files that it looked at."""

from __future__ import annotations

from collections import Counter
from dataclasses import replace

from ssg.errors import Problem
from ssg.readers.common.accounting.unread_text import TextAccount
from ssg.system.stamps import Stamp

MAX_WARNINGS = 20
_FIELDS_NAMED = 5


class Report:
    """Shared by a log and all its side files."""

    def __init__(self, file: str) -> None:
        self.file = file
        self.looked_at: dict[str, Stamp] = {}
        self.files_read: list[str] = []
        """The files whose records a reader took in."""
        self.account: TextAccount | None = None
        """Where records are counted, while a reader is at work."""
        self.skipped: set[str | tuple[str, int | None]] = set()
        """The types, and the files and lines, of which a warning has said that they were skipped."""
        self._firsts: dict[tuple[str, str], Problem] = {}
        self._counts: Counter[tuple[str, str]] = Counter()
        self._dropped = 0

    def warn(self, message: str, file: str, line: int | None = None, where: str = "") -> None:
        """A warning that repeats is given once, at its first line, with a count."""
        key = (file, message)
        if key in self._firsts or len(self._firsts) < MAX_WARNINGS:
            self._firsts.setdefault(key, Problem(f"{where}: {message}" if where else message, file, line))
            self._counts[key] += 1
        else:
            self._dropped += 1

    def warn_of_unread(self, account: TextAccount) -> None:
        """Say what text was neither shown nor dropped by name, unless a warning has said so."""
        unread = [
            field
            for field in account.unread()
            if (field.file, field.line) not in self.skipped
            and self.skipped.isdisjoint(step.partition("=")[2] for step in field.path)
        ]
        for field in unread[:_FIELDS_NAMED]:
            self.warn(field.message, field.file, field.line)
        if rest := unread[_FIELDS_NAMED:]:
            size = sum(field.characters for field in rest)
            self.warn(f"has more text under other keys that ssg does not understand ({size:,} characters).", self.file)

    def problems(self) -> list[Problem]:
        problems = [
            first if self._counts[key] == 1 else replace(first, message=f"{first.message} ({self._counts[key]} times)")
            for key, first in self._firsts.items()
        ]
        if self._dropped:
            problems.append(Problem(f"{self._dropped} more warnings are not shown.", self.file))
        return problems
