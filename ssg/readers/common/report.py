"""What one reading gathers beside its transcripts: warnings, and the other files that it looked at."""

from __future__ import annotations

from collections import Counter

from ssg.errors import Problem
from ssg.readers.common.files import Input, Inputs

MAX_WARNINGS = 20


class Report:
    """Shared by a log and all its side files."""

    def __init__(self, file: str) -> None:
        self.file = file
        self.looked_at: dict[Input, None] = {}
        self._lines: dict[tuple[str, str], int | None] = {}
        self._counts: Counter[tuple[str, str]] = Counter()
        self._dropped = 0

    def warn(self, message: str, file: str, line: int | None = None) -> None:
        """A warning that repeats is given once, at its first line, with a count."""
        key = (file, message)
        if key in self._lines or len(self._lines) < MAX_WARNINGS:
            self._lines.setdefault(key, line)
            self._counts[key] += 1
        else:
            self._dropped += 1

    def clear(self) -> None:
        self._lines.clear()
        self._counts.clear()
        self._dropped = 0

    def problems(self) -> list[Problem]:
        problems = [
            Problem(message if count == 1 else f"{message} ({count} times)", file, self._lines[file, message])
            for (file, message), count in self._counts.items()
        ]
        if self._dropped:
            problems.append(Problem(f"{self._dropped} more warnings are not shown.", self.file))
        return problems

    def inputs(self) -> Inputs:
        return Inputs(tuple(self.looked_at))
