"""One file's edits to one diff, or the reason why there is none.

Every line that an edit or a read shows is checked against what the steps before it left. So a net diff is exact
unless something that the log does not show changed the file, and in a place that the log does not show either.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import Generic, NamedTuple

from ssg.model import FileChange, Hunk, ToolCall
from ssg.model.diff import Line
from ssg.outcome.findings import Place, Unjoined
from ssg.outcome.partial_file import CannotJoin, PartialFile

_PLACEHOLDER = "[redacted:"
_MAX_SEARCHED = 1_000_000_000
"""Characters of one file that are searched for edits without line numbers, all told."""


class Step(NamedTuple, Generic[Place]):
    """An edit of the file (a call and its change), a read of it (a call), or what may have changed it unseen."""

    place: Place
    call: ToolCall | None = None
    change: FileChange | None = None
    obstacle: Unjoined | None = None


class NetDiff(NamedTuple, Generic[Place]):
    """The net diff, or why there is none and at which step."""

    hunks: Sequence[Hunk] = ()
    reason: Unjoined | None = None
    place: Place | None = None


def is_usable_read(call: ToolCall) -> bool:
    """Whether a read's output is lines of the file, at a known place."""
    is_cut = call.truncated and call.total_lines is None
    return call.status == "completed" and bool(call.first_line and call.output) and not is_cut


def is_overwrite(step: Step[Place]) -> bool:
    """Whether an edit gives the file's whole new text, and none of the old."""
    if not step.call or not step.change:
        return False
    is_bare = [(hunk.old_start, hunk.new_start) for hunk in step.change.hunks] == [(None, 1)]
    return step.change.action == "add" or (is_bare and "end_line" not in step.call.args)


def join(steps: Sequence[Step[Place]], is_new: bool) -> NetDiff[Place]:
    """`steps` hold at least one edit. `is_new` says that the first one created the file."""
    edits = [at for at, step in enumerate(steps) if step.change]
    first, last = steps[edits[0]], steps[edits[-1]]
    if len(edits) == 1 and first.change and (is_new or not is_overwrite(first)):
        return NetDiff(first.change.hunks, None if _has_text(first.change) else Unjoined.NO_TEXT, first.place)
    if is_new and last.change and last.change.action == "delete":
        return NetDiff()
    # Reads after the last edit can only object.
    end = next((at for at in range(edits[-1], len(steps)) if steps[at].obstacle), len(steps))
    steps = steps[_start(steps, edits, is_new) : end]
    return _Replay(is_new, _lost_its_tabs(steps)).run(steps)


def _start(steps: Sequence[Step[Place]], edits: list[int], is_new: bool) -> int:
    """The first step that matters."""
    if is_new:  # All of a new file is added, so nothing counts before its text was last given in full.
        return max(at for at in range(edits[0], edits[-1] + 1) if is_overwrite(steps[at]) or _is_whole_read(steps[at]))
    if any(_needs_text(steps[at]) for at in edits):
        for at in reversed(range(edits[0])):
            if steps[at].obstacle:
                break
            if _is_whole_read(steps[at]):
                return at
    return edits[0]


def _has_text(change: FileChange) -> bool:
    return bool(change.hunks) or not (
        change.added or change.removed or (change.action == "update" and not change.moved_to)
    )


def _needs_text(step: Step[Place]) -> bool:
    change = step.change
    return bool(change) and (change.action != "update" or any(hunk.old_start is None for hunk in change.hunks))


def _read_lines(call: ToolCall) -> list[str]:
    return call.output.replace("\r\n", "\n").removesuffix("\n").split("\n")


def _is_whole_read(step: Step[Place]) -> bool:
    """Whether it is a read of all the file. Claude Code counts an empty line after the last newline."""
    call = step.call
    if not call or step.change or call.first_line != 1 or call.truncated or _PLACEHOLDER in call.output:
        return False
    ends_in_empty_line = call.tool_name == "Read" and call.total_lines == call.output.count("\n") + 1
    return ends_in_empty_line or call.total_lines == call.output.removesuffix("\n").count("\n") + 1


def _lost_its_tabs(steps: Sequence[Step[Place]]) -> bool:
    """Claude Code's hunks have two spaces for each leading tab. The file's other text is then read that way too."""
    hunks = "".join(
        f"\n{hunk.text}"
        for step in steps
        if step.call and step.change and step.call.tool_name in ("Edit", "MultiEdit", "Write")
        for hunk in step.change.hunks
        if hunk.old_start is not None
    )
    return bool(re.search(r"\n.  ", hunks)) and not re.search(r"\n.\t", hunks)


class _Replay:
    def __init__(self, is_new: bool, spaces: bool) -> None:
        self._file, self._spaces, self._searched = PartialFile(), spaces, 0
        self._awaits_text = is_new
        if is_new:
            self._file.see_all([])

    def run(self, steps: Sequence[Step[Place]]) -> NetDiff[Place]:
        for step in steps:
            try:
                if step.obstacle:
                    raise CannotJoin(step.obstacle)
                if step.call and step.change:
                    self._edit(step.call, step.change, is_overwrite(step))
                elif step.call:
                    self._read(step.call, _is_whole_read(step))
            except CannotJoin as error:
                return NetDiff(reason=error.reason, place=step.place)
            self._awaits_text = False
        return NetDiff(self._file.hunks())

    def _plain(self, line: str) -> str:
        line = line.removesuffix("\r")
        if self._spaces and line.startswith("\t"):
            text = line.lstrip("\t")
            return "  " * (len(line) - len(text)) + text
        return line

    def _read(self, call: ToolCall, is_whole: bool) -> None:
        lines = [self._plain(line) for line in _read_lines(call)]
        if self._awaits_text:
            self._file.overwrite(lines)
        elif is_whole:
            self._file.see_all(lines)
        elif _PLACEHOLDER not in call.output:
            self._file.see((call.first_line or 1) - 1, lines)

    def _edit(self, call: ToolCall, change: FileChange, overwrites: bool) -> None:
        if not _has_text(change):
            raise CannotJoin(Unjoined.NO_TEXT)
        hunks = [[(line[:1], self._plain(line[1:])) for line in hunk.text.split("\n")] for hunk in change.hunks]
        lines = [line for hunk in hunks for line in hunk]
        # Two secrets have one placeholder, and one placeholder may stand for many lines.
        signs = [sign for sign, _ in lines]
        if (signs.count("+"), signs.count("-")) != (change.added, change.removed) or any(
            sign not in ("+", "-", " ") or (sign != "+" and _PLACEHOLDER in text) for sign, text in lines
        ):
            raise CannotJoin(Unjoined.REDACTED)
        if overwrites:
            self._file.overwrite([text for _, text in lines])
        elif change.action == "delete":
            if lines:
                self._file.see_all([text for _, text in lines])
            self._file.overwrite([])
        else:
            growth = 0
            for hunk, body in zip(change.hunks, hunks, strict=True):
                if all(sign == " " for sign, _ in body):
                    continue  # It changes nothing, and in a stored copy of an old pi log its numbers are wrong.
                if hunk.old_start is not None:
                    self._file.apply(_position(hunk.old_start + growth, hunk.new_start or 0, body), body)
                elif hunk.new_start is None:
                    self._apply_by_text(body, whole_lines=bool(re.search("(?i)patch|shell|exec", call.tool_name)))
                else:
                    raise CannotJoin(Unjoined.OLD_TEXT_UNKNOWN)
                growth += sum((sign == "+") - (sign == "-") for sign, _ in body)

    def _apply_by_text(self, hunk: list[Line], whole_lines: bool) -> None:
        """A patch names whole lines. Other tools replace a piece of text, which may start and end within a line."""
        old, new = ([text for sign, text in hunk if sign != other] for other in "+-")
        # Where a piece is replaced by nothing, the hunk does not say whether its last newline went too.
        if not self._file.is_whole or not old or not (new or whole_lines):
            raise CannotJoin(Unjoined.NO_LINE_NUMBERS)
        text = f"\n{self._file.text()}\n"
        edge = "\n" if whole_lines else ""
        self._searched += len(text)
        if self._searched > _MAX_SEARCHED:
            raise CannotJoin(Unjoined.TOO_LONG)
        piece = edge + "\n".join(old) + edge
        bounds = (0, len(text)) if whole_lines else (1, len(text) - 1)
        at = text.find(piece, *bounds)
        if at < 0:
            raise CannotJoin(Unjoined.DISAGREES)
        if text.find(piece, at + 1, bounds[1]) >= 0:
            raise CannotJoin(Unjoined.NO_LINE_NUMBERS)
        start, end = at + len(edge), at + len(piece) - len(edge)
        head, tail = text[text.rfind("\n", 0, start) + 1 : start], text[end : text.find("\n", end)]
        if head or tail:
            sides = (("-", old), ("+", new))
            hunk = [(sign, line) for sign, lines in sides for line in (head + "\n".join(lines) + tail).split("\n")]
        self._file.apply(text.count("\n", 1, start), hunk)


def _position(by_old: int, by_new: int, hunk: list[Line]) -> int:
    """A hunk's index, from its two line numbers. For a side with no lines, tools differ on which line they name."""
    signs = {sign for sign, _ in hunk}
    if signs == {"+"}:
        agree = by_new - by_old in (0, 1)
    elif signs == {"-"}:
        agree, by_new = by_old - by_new in (0, 1), by_old
    else:
        agree = by_old == by_new
    if not agree:
        raise CannotJoin(Unjoined.DISAGREES)
    return by_new - 1
