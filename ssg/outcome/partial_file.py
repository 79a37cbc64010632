"""A file that is known only in part, as edits change it."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import cast

from ssg.model import Hunk
from ssg.model.diff import Line, compare, to_hunks
from ssg.outcome.findings import Unjoined

MAX_LINES = 100_000
"""Lines are kept in plain lists, so this bounds the cost of each edit."""
_STRIDE = 16
_UNKNOWN = [None] * _STRIDE
"""Most of a long file is unknown, and is passed over in strides."""


class CannotJoin(Exception):
    """The edits have no net diff that is certain."""

    def __init__(self, reason: Unjoined) -> None:
        self.reason = reason


class PartialFile:
    """The lines before the first edit and now. Each is None until an edit's context or a read shows it."""

    def __init__(self) -> None:
        self._before: list[str | None] = []
        self._now: list[str | None] = []
        self._origins: list[int | None] = []
        """For each line of `_now`, its index in `_before`; None if an edit added it."""
        self.is_whole = False
        """Every line is known, and so is where the file ends."""

    def see(self, start: int, lines: Sequence[str]) -> None:
        """Take note that these lines stand from index `start` on."""
        end = start + len(lines)
        if end > MAX_LINES:
            raise CannotJoin(Unjoined.TOO_LONG)
        missing = end - len(self._now)
        if start < 0 or (missing > 0 and self.is_whole):
            raise CannotJoin(Unjoined.DISAGREES)
        if missing > 0:
            self._origins += range(len(self._before), len(self._before) + missing)
            self._before += [None] * missing
            self._now += [None] * missing
        for at, line in enumerate(lines, start):
            if self._now[at] is None and (origin := self._origins[at]) is not None:
                self._now[at] = self._before[origin] = line
            elif self._now[at] != line:
                raise CannotJoin(Unjoined.DISAGREES)

    def see_all(self, lines: Sequence[str]) -> None:
        self.see(0, lines)
        if len(self._now) > len(lines):
            raise CannotJoin(Unjoined.DISAGREES)
        self.is_whole = True

    def apply(self, start: int, hunk: Sequence[Line]) -> None:
        old = [text for sign, text in hunk if sign != "+"]
        self.see(start, old)
        end = start + len(old)
        origins, kept = iter(self._origins[start:end]), []
        for sign, _ in hunk:
            origin = None if sign == "+" else next(origins)
            if sign != "-":
                kept.append(origin)
        self._origins[start:end] = kept
        self._now[start:end] = [text for sign, text in hunk if sign != "-"]

    def overwrite(self, lines: Sequence[str]) -> None:
        if not self.is_whole:
            raise CannotJoin(Unjoined.OLD_TEXT_UNKNOWN)
        self._now, self._origins = list(lines), [None] * len(lines)

    def text(self) -> str:
        """Of a file that is whole."""
        return "\n".join(cast("list[str]", self._now))

    def hunks(self) -> list[Hunk]:
        """The net diff."""
        return [hunk for old, new, lines in self._stretches() for hunk in to_hunks(lines, old, new)]

    def _stretches(self) -> Iterator[tuple[int, int, list[Line]]]:
        """Each run of known lines as a diff, and where it starts on each side. Unknown lines were never touched."""
        old = new = 0
        while True:
            old_end, new_end = _next_unknown(self._before, old), _next_unknown(self._now, new)
            before, now = cast("list[str]", self._before[old:old_end]), cast("list[str]", self._now[new:new_end])
            if before != now:
                kept = [(at - old, index) for index, at in enumerate(self._origins[new:new_end]) if at is not None]
                yield old, new, compare(before, now, kept)
            if old_end == len(self._before):
                return
            old, new = old_end + 1, new_end + 1
            while self._before[old : old + _STRIDE] == _UNKNOWN == self._now[new : new + _STRIDE]:
                old, new = old + _STRIDE, new + _STRIDE


def _next_unknown(lines: list[str | None], start: int) -> int:
    try:
        return lines.index(None, start)
    except ValueError:
        return len(lines)
