"""What happened to each file: its edits, its reads, and whatever came between.

A file that a here-document wrote counts. An edit that git took back, or whose stash was dropped, does not. A worktree
of the project counts as the project.
"""

from __future__ import annotations

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Sequence
from math import inf
from typing import Generic, NamedTuple

from msgspec import Struct, field

from ssg.model import FileChange, Hunk, ToolCall
from ssg.outcome.arguments import Git
from ssg.outcome.findings import ChangedFile, Edit, Place, Unjoined
from ssg.outcome.net_diff import Step, is_usable_read, join
from ssg.outcome.paths import Project
from ssg.outcome.rewrites import Effect, Rewrite, Scope, scopes_of
from ssg.shell.paths import resolve

_EVERY_FILE = Scope("")
_MAX_PATH = 4096
_MASKED_NAME = re.compile(r"(?:REDACTED|\[redacted:)[^/]*$")
"""Our mark, or that of a tool that cleaned the log before. One such name can stand for several files."""
_HERE_DOCUMENT = ToolCall(tool_name="write", kind="edit", status="completed")


class _Mark(NamedTuple, Generic[Place]):
    """Something that may have changed files unseen."""

    serial: int
    place: Place
    reason: Unjoined
    removes: bool


class _History(Struct, Generic[Place]):
    path: str = ""
    """Where the file was at its first edit."""
    steps: list[Step[Place]] = field(default_factory=list)
    edits: list[Edit[Place]] = field(default_factory=list)
    orders: list[int] = field(default_factory=list)
    """For each of `edits`, the index of its event."""
    discarded: list[Edit[Place]] = field(default_factory=list)
    """The edits that git took back."""
    staged: int = -1
    """The index of the last edit's event when git was last given the file, as far as the commands tell."""
    committed: int = -1
    """The same when the last commit was made."""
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
        self._in_scope: defaultdict[Scope, list[_History[Place]]] = defaultdict(list)
        """The edited files, under each scope that holds them."""
        self._not_given: dict[str, _History[Place]] = {}
        """The files that were edited since git was last given them."""
        self._committed = -1
        """The index of the last event that may have made a commit."""
        self._stashed: list[tuple[_History[Place], range]] = []
        """The files in the last stash, each with the events whose edits are there."""

    def add_gap(self, place: Place) -> None:
        self._mark(_EVERY_FILE, place, Unjoined.CUT)

    def add_rewrite(self, place: Place, rewrite: Rewrite) -> bool:
        """Returns whether it is likely to have changed the project's sources."""
        scope = rewrite.scope._replace(path=self._project.spelled(rewrite.scope.path))
        if rewrite.effect in (Effect.RESTORES, Effect.RESETS):
            for history in self._in_scope.get(scope, ()):
                if not _is_new(history) or history.staged >= 0:  # Git leaves alone a file that it never had.
                    if rewrite.effect == Effect.RESETS:
                        history.staged = history.committed
                    self._discard(history, history.staged)
        is_edited = any(history.edits for history in self._in_scope.get(scope, ()))
        removes = rewrite.effect == Effect.REMOVES
        self._mark(scope, place, Unjoined.COMMAND, removes)
        if rewrite.is_by_product and not is_edited:
            return False
        return not scope.path or self._project.holds(scope.path)

    def add_git(self, order: int, git: Git, is_sure: bool) -> None:
        """Take in a command that may stage or commit files, whose edits a restore then leaves."""
        if git.verb == "stash":
            self._add_stash(order, git, is_sure)
        elif git.verb == "apply" or any(name.startswith("stash") for name in git.arguments.operands):
            self._stashed = []  # Some of it may be back.
        elif is_sure and git.only_unstages:
            for history in self._named_by(git, git.paths or [":/"]):
                history.staged = history.committed
                self._not_given[history.path] = history
        elif git.verb in ("add", "commit"):
            self._stage(git)
        if git.verb == "commit":
            self._committed = order
            for history in self._edited:
                history.committed = history.staged

    def add_commit_of_all(self, order: int) -> None:
        """An agent that commits by itself, as Aider does, commits whatever it has edited."""
        while self._not_given:
            _, history = self._not_given.popitem()
            history.committed = history.staged = max(history.orders, default=-1)
        self._committed = order

    def _stage(self, git: Git) -> None:
        is_named = git.verb == "add" and git.arguments.operands and "*" not in "".join(git.arguments.operands)
        scopes = set(self._scopes(git, git.arguments.operands if is_named else ["."]))
        for path in [path for path in self._not_given if not scopes.isdisjoint(scopes_of(path))]:
            history = self._not_given.pop(path)
            history.staged = max(history.orders, default=-1)

    def _scopes(self, git: Git, paths: Sequence[str]) -> list[Scope]:
        """Git spells the top of the repository `:/`."""
        found = (self._project.root if path == ":/" else resolve(path, git.folder) for path in paths)
        return [Scope(self._project.spelled(path)) for path in found]

    def _named_by(self, git: Git, paths: Sequence[str]) -> list[_History[Place]]:
        return [history for scope in self._scopes(git, paths) for history in self._in_scope.get(scope, ())]

    def _add_stash(self, order: int, git: Git, is_sure: bool) -> None:
        """Edits are lost with their stash, if that is dropped before it is applied."""
        action, *names = git.arguments.operands or ["push"]
        if action in ("list", "show"):
            return
        stashed, self._stashed = self._stashed, []
        if is_sure and action in ("drop", "clear") and names in ([], ["stash@{0}"]):
            for history, events in stashed:
                if history.orders and history.orders[-1] in events:
                    self._discard(history, events.start - 1)
        elif is_sure and action in ("push", "save") and not git.arguments.has("-k", "--keep-index", "--staged"):
            takes_new = git.arguments.has("-u", "--include-untracked", "-a", "--all")
            for history in self._named_by(git, names if action == "push" and names else ["."]):
                if takes_new or history.staged >= 0 or not (_is_new(history) or _is_typed(history)):
                    self._stashed.append((history, range(self._committed + 1, order + 1)))

    def discard(self, scope: Scope, after: int, before: float = inf) -> None:
        """Take back the edits between two events, since the commits that held them are gone.

        Later edits of the same files go too: Aider undoes a commit only if its files have not changed since.
        """
        for history in self._in_scope.get(scope, ()):
            if bisect_right(history.orders, after) < bisect_left(history.orders, before):
                self._discard(history, after)

    def _discard(self, history: _History[Place], after: int) -> None:
        while history.orders and history.orders[-1] > after:
            history.orders.pop()
            history.discarded.append(history.edits.pop())
            while not history.steps.pop().change:
                pass
        if not history.edits:
            history.steps.clear()

    def is_new(self, path: str) -> bool:
        """Whether the session made this file, as far as is known."""
        history = self._at.get(path)
        return bool(history) and (_is_new(history) or _is_typed(history))

    def text_of_new(self, path: str) -> str:
        """All that the session wrote into a file that it made."""
        edits = self._at[path].edits if self.is_new(path) else ()
        return "\n".join(hunk.text for edit in edits for hunk in edit.change.hunks)

    def edited_after(self, order: int) -> int:
        """How many of the project's files were edited after this event."""
        late = (history.path for history in self._edited if history.orders and history.orders[-1] > order)
        return len({self._project.relative(path) for path in late if self._project.holds(path)})

    def add_written(self, order: int, place: Place, change: FileChange) -> None:
        """Take in a file that a here-document wrote."""
        self._add(
            order, self._project.spelled(change.path), _HERE_DOCUMENT, Edit(place=place, index=None, change=change)
        )

    def add_read(self, place: Place, call: ToolCall) -> None:
        is_empty_file = call.status == "completed" and call.total_lines is not None and not call.output
        if not (is_usable_read(call) or is_empty_file):
            return
        history = self._history(self._path(call.target, call))
        history.exists |= not history.edits
        if not is_empty_file:
            history.steps.append(Step(place, call))

    def add_edit(self, order: int, place: Place, call: ToolCall) -> bool:
        """Returns whether it changed the project."""
        if call.status in ("error", "declined"):
            return False
        if not call.changes and call.target:
            self._mark(Scope(self._path(call.target, call)), place, Unjoined.NO_TEXT)
        changed = not call.changes and self._project.holds(self._path(call.target, call))
        for index, change in enumerate(call.changes):
            if not change.path:
                continue
            path = self._path(change.path, call)
            if call.status != "completed":
                self._mark(Scope(path), place, Unjoined.UNCONFIRMED)
                continue
            self._add(order, path, call, Edit(place=place, index=index, change=change))
            if change.moved_to:
                self._at[self._path(change.moved_to, call)] = self._at.pop(path)
            changed |= self._project.holds(path)
        return changed and call.status == "completed"

    def _add(self, order: int, path: str, call: ToolCall, edit: Edit[Place]) -> None:
        history = self._history(path)
        if not history.path:
            history.path = path
            self._edited.append(history)
            for scope in {_EVERY_FILE, *scopes_of(path)}:
                self._in_scope[scope].append(history)
        elif history.edits and edit.change.drifted:
            history.steps.append(Step(edit.place, obstacle=Unjoined.DISAGREES))
        history.steps.append(Step(edit.place, call, edit.change))
        history.edits.append(edit)
        history.orders.append(order)
        self._not_given[path] = history

    def found(self) -> tuple[tuple[ChangedFile[Place], ...], tuple[ChangedFile[Place], ...]]:
        """The files in the project, and those outside it."""
        paths = {id(history): path for path, history in self._at.items()}
        inside, outside = [], []
        for history in self._edited:
            path = paths.get(id(history))  # None if another file was moved over it.
            is_inside = self._project.holds(history.path) or self._project.holds(path or history.path)
            if file := self._changed(history, path):
                (inside if is_inside else outside).append(file)
        return tuple(inside), tuple(outside)

    def _path(self, path: str, call: ToolCall) -> str:
        return self._project.spelled(resolve(path[:_MAX_PATH], self._project.folder_of(call)))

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

    def _changed(self, history: _History[Place], path: str | None) -> ChangedFile[Place] | None:
        """None for a file that came and went if a command did either: it may have been there before, or have moved."""
        now = path or history.path
        if not history.edits:
            unchanged = FileChange(path=self._project.relative(history.path) or ".")
            return ChangedFile(change=unchanged, edits=tuple(reversed(history.discarded)), undone=True)
        changes = [edit.change for edit in history.edits]
        if len(changes) > 1 and _MASKED_NAME.search(now):
            change = FileChange(path=self._project.relative(now))
            return ChangedFile(
                change=change, edits=tuple(history.edits), is_counted=False, unjoined=Unjoined.MASKED_NAME
            )
        mark = self._last_mark(now, history.serial)
        is_new, is_removed = _is_new(history), bool(mark and mark.removes)
        is_gone = is_removed or changes[-1].action == "delete"
        if (is_gone and _is_typed(history)) or (is_removed and is_new):
            return None
        hunks, reason, obstacle = join(history.steps, is_new)
        if is_removed:
            hunks, reason, obstacle = (), Unjoined.OLD_TEXT_UNKNOWN, mark and mark.place
        later = [step.place for step in _after_edits(history.steps) if step.obstacle == Unjoined.COMMAND]
        later += [mark.place] if mark and mark.reason == Unjoined.COMMAND else []
        moved_to = "" if is_new or is_gone or now == history.path else self._project.relative(now)
        undone = is_gone if is_new else not (is_gone or moved_to or reason or hunks)
        counts = (0, 0) if undone else _net_counts(history, hunks, reason)
        added, removed = counts or (0, 0)
        change = FileChange(
            path=self._project.relative(now if is_new else history.path) or ".",
            action="delete" if is_gone else "add" if is_new else "update",
            moved_to=moved_to,
            hunks=() if undone else tuple(hunks),
            added=added,
            removed=removed,
        )
        return ChangedFile(
            change=change,
            edits=tuple(history.edits),
            is_counted=counts is not None,
            unjoined=None if undone else reason,
            obstacle=obstacle if reason and not undone else None,
            undone=undone,
            changed_later=later[-1] if later and not is_removed else None,
        )


def _is_new(history: _History[Place]) -> bool:
    return bool(history.edits) and history.edits[0].change.action == "add" and not history.exists


def _is_typed(history: _History[Place]) -> bool:
    """Whether the first that is known of the file is that a here-document wrote it."""
    return bool(history.edits) and history.edits[0].index is None and not history.exists


def _net_counts(history: _History[Place], hunks: Sequence[Hunk], reason: Unjoined | None) -> tuple[int, int] | None:
    """The lines added and removed from first to last, if that is known. A sum of edits is not that."""
    first = history.edits[0].change
    lacks_only_text = reason == Unjoined.NO_TEXT and len(history.edits) == 1 and not _is_typed(history)
    if lacks_only_text or (hunks and hunks is first.hunks):  # The log's own counts outlive redaction.
        return (first.added, first.removed) if first.added or first.removed else None
    if reason or (not hunks and first.action == "delete"):
        return None
    signs = [line[:1] for hunk in hunks for line in hunk.text.split("\n")]
    return signs.count("+"), signs.count("-")


def _after_edits(steps: list[Step[Place]]) -> list[Step[Place]]:
    return steps[max(at for at, step in enumerate(steps) if step.change) :]
