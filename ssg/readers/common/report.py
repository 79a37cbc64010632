"""What one reading gathers beside its transcripts: warnings, and the other files that it looked at."""

from __future__ import annotations

from collections import Counter
from dataclasses import replace

from ssg.errors import Problem
from ssg.stamps import Stamp

MAX_WARNINGS = 20


class Report:
    """Shared by a log and all its side files."""

    def __init__(self, file: str) -> None:
        self.file = file
        self.looked_at: dict[str, Stamp] = {}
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

    def clear(self) -> None:
        self._firsts.clear()
        self._counts.clear()
        self._dropped = 0

    def problems(self) -> list[Problem]:
        problems = [
            first if self._counts[key] == 1 else replace(first, message=f"{first.message} ({self._counts[key]} times)")
            for key, first in self._firsts.items()
        ]
        if self._dropped:
            problems.append(Problem(f"{self._dropped} more warnings are not shown.", self.file))
        return problems
