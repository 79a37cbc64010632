"""What happened to each file: its edits, its reads, and whatever came between."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import dataclass, field
from typing import Generic, NamedTuple

from ssg.model import FileChange, ToolCall
from ssg.outcome.findings import ChangedFile, Edit, Place, Unjoined
from ssg.outcome.net_diff import Step, is_usable_read, join
from ssg.outcome.paths import Project
from ssg.outcome.rewrites import Rewrite, Scope, scopes_of
from ssg.shell.paths import resolve

_EVERY_FILE = Scope("")
_MAX_PATH = 4096


class _Mark(NamedTuple, Generic[Place]):
    """Something that may have changed files unseen."""

    serial: int
    place: Place
    reason: Unjoined
    removes: bool


@dataclass(slots=True)
class _History(Generic[Place]):
    path: str = ""
    """Where the file was at its first edit."""
    steps: list[Step[Place]] = field(default_factory=list)
    edits: list[Edit[Place]] = field(default_factory=list)
    serial: int = 0
    """Of the last mark that `steps` account for."""
    exists: bool = False
    """A read showed it before any edit."""


class Files(Generic[Place]):
    """Follows a session's calls, in order."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self._at: defaultdict[str, _History[Place]] = defaultdict(_History[Place])
        self._edited: list[_History[Place]] = []
        self._marks: dict[Scope, _Mark[Place]] = {}
        self._serial = 0

    def add_gap(self, place: Place) -> None:
        self._mark(_EVERY_FILE, place, Unjoined.CUT)

    def add_rewrite(self, place: Place, rewrite: Rewrite) -> bool:
        """Returns whether it is likely to have changed the project's sources."""
        scope = rewrite.scope
        self._mark(scope, place, Unjoined.COMMAND, rewrite.removes)
        is_edited = scope.path in self._at and bool(self._at[scope.path].edits)
        return not scope.path or (self._project.holds(scope.path) and (rewrite.edits or is_edited))

    def add_read(self, place: Place, call: ToolCall) -> None:
        if is_usable_read(call):
            history = self._history(self._path(call.target, call))
            history.steps.append(Step(place, call))
            history.exists |= not history.edits

    def add_edit(self, place: Place, call: ToolCall) -> bool:
        """Returns whether it changed the project."""
        if call.status in ("error", "declined"):
            return False
        if not call.changes and call.target:
            self._mark(Scope(self._path(call.target, call)), place, Unjoined.NO_TEXT)
        changed = not call.changes and self._project.holds(self._path(call.target, call))
        for index, change in enumerate(call.changes):
            path = self._path(change.path, call)
            if call.status != "completed":
                self._mark(Scope(path), place, Unjoined.UNCONFIRMED)
                continue
            history = self._history(path)
            if not history.edits:
                history.path = path
                self._edited.append(history)
            elif change.drifted:
                history.steps.append(Step(place, obstacle=Unjoined.DISAGREES))
            history.steps.append(Step(place, call, change))
            history.edits.append(Edit(place=place, index=index, change=change))
            if change.moved_to:
                self._at[self._path(change.moved_to, call)] = self._at.pop(path)
            changed |= self._project.holds(path)
        return changed and call.status == "completed"

    def found(self) -> tuple[tuple[ChangedFile[Place], ...], tuple[ChangedFile[Place], ...]]:
        """The files in the project, and those outside it."""
        paths = {id(history): path for path, history in self._at.items()}
        inside, outside = [], []
        for history in self._edited:
            path = paths.get(id(history))  # None if another file was moved over it.
            is_inside = self._project.holds(history.path) or self._project.holds(path or history.path)
            (inside if is_inside else outside).append(self._changed(history, path))
        return tuple(inside), tuple(outside)

    def _path(self, path: str, call: ToolCall) -> str:
        return resolve(path[:_MAX_PATH], self._project.folder_of(call))

    def _mark(self, scope: Scope, place: Place, reason: Unjoined, removes: bool = False) -> None:
        self._serial += 1
        self._marks[scope] = _Mark(self._serial, place, reason, removes)

    def _last_mark(self, path: str, since: int) -> _Mark[Place] | None:
        if since == self._serial:
            return None
        marks = (mark for scope in (_EVERY_FILE, *scopes_of(path)) if (mark := self._marks.get(scope)))
        return max((mark for mark in marks if mark.serial > since), key=lambda mark: mark.serial, default=None)

    def _history(self, path: str) -> _History[Place]:
        """A file's history, brought up to date."""
        history = self._at[path]
        if history.steps and (mark := self._last_mark(path, history.serial)):
            history.steps.append(Step(mark.place, obstacle=mark.reason))
            history.exists &= not mark.removes or bool(history.edits)
        history.serial = self._serial
        return history

    def _changed(self, history: _History[Place], path: str | None) -> ChangedFile[Place]:
        changes = [edit.change for edit in history.edits]
        is_new = changes[0].action == "add" and not history.exists
        is_gone = changes[-1].action == "delete"
        hunks, reason, obstacle = join(history.steps, is_new)
        if reason or (hunks and hunks is changes[0].hunks):  # The log's own counts outlive redaction.
            added, removed = sum(change.added for change in changes), sum(change.removed for change in changes)
        else:
            added, removed = (sum(f"\n{hunk.text}".count(f"\n{sign}") for hunk in hunks) for sign in "+-")
        now = path or history.path
        mark = self._last_mark(now, history.serial)
        later = [step.place for step in _after_edits(history.steps) if step.obstacle == Unjoined.COMMAND]
        later += [mark.place] if mark and mark.reason == Unjoined.COMMAND else []
        moved_to = "" if is_new or is_gone or now == history.path else self._project.relative(now)
        is_scratch = is_new and (is_gone or bool(mark and mark.removes))
        undone = is_scratch or not (is_new or is_gone or moved_to or reason or hunks)
        change = FileChange(
            path=self._project.relative(now if is_new else history.path) or ".",
            action="delete" if is_gone else "add" if is_new else "update",
            moved_to=moved_to,
            hunks=() if undone else tuple(hunks),
            added=0 if undone else added,
            removed=0 if undone else removed,
        )
        return ChangedFile(
            change=change,
            edits=tuple(history.edits),
            unjoined=None if undone else reason,
            obstacle=obstacle if reason and not undone else None,
            undone=undone,
            changed_later=later[-1] if later else None,
        )


def _after_edits(steps: list[Step[Place]]) -> list[Step[Place]]:
    return steps[max(at for at, step in enumerate(steps) if step.change) :]
