"""What came of a session, as data. A `Place` is whatever the caller gave with a call, and is only handed back."""

from __future__ import annotations

from enum import Enum
from typing import Generic, Literal, TypeVar

import msgspec

from ssg.model import FileChange

Place = TypeVar("Place")

CheckKind = Literal["test", "check", "types", "lint", "build"]
"""`check` is a script with a name such as `check` or `ci`, which may do any of the others."""


class Commit(msgspec.Struct, Generic[Place], frozen=True, kw_only=True):
    """A commit, or an attempt at one."""

    place: Place
    status: Literal["made", "replaced", "undone", "failed", "retried"] = "made"
    """Only `made` stands. `replaced`: amended later. `undone`: reset. `retried`: failed, and a later one was made."""
    hash: str = ""
    """Short. Empty where no call shows it."""
    subject: str = ""
    """Empty where no call shows it, as of a merge with git's own message."""
    kind: Literal["commit", "amend", "merge", "cherry-pick", "revert"] = "commit"
    quiet: bool = False
    """Git printed no line for it, so the subject is the command's, and any hash is from a later command."""
    branch: str = ""
    folder: str = ""
    """Where it was made, if that is not the project's own folder."""


class PullRequest(msgspec.Struct, Generic[Place], frozen=True, kw_only=True):
    """A pull or merge request that the session opened, acted on, or found for its branch."""

    place: Place
    number: int
    url: str
    opened: bool = False
    title: str = ""


class Counts(msgspec.Struct, frozen=True, kw_only=True):
    """The figures of a runner's summary. Errors count as failed; of `problems` there are only failed ones."""

    passed: int = 0
    failed: int = 0
    skipped: int = 0
    unit: Literal["tests", "packages", "problems"] = "tests"


class Check(msgspec.Struct, Generic[Place], frozen=True, kw_only=True):
    """The last run of one test or check command."""

    place: Place
    """The call that shows the result."""
    command: str
    """Without `cd`, redirections and pipes."""
    kind: CheckKind
    status: Literal["passed", "failed", "unknown"]
    counts: Counts | None = None
    folder: str = ""
    """Where it ran, if that is not the project's own folder."""
    edited_after: Literal["yes", "maybe", "no"] = "no"
    """`maybe`: no edit follows, but a cut does, or a command that rewrites files."""
    runs: int = 1
    superseded: bool = False
    """It ran a part of a suite, and the whole suite passed later."""
    main: bool = False
    """One of the few that tell the result."""


class Unjoined(Enum):
    """Why a file's edits have no net diff."""

    COMMAND = "command"
    """A formatter or another command that can rewrite the file ran between them."""
    DISAGREES = "disagrees"
    """An edit or a read shows other text than the edits before it left."""
    NO_LINE_NUMBERS = "no-line-numbers"
    """The log does not say where an edit was, and the file's text does not settle it."""
    OLD_TEXT_UNKNOWN = "old-text-unknown"
    """The file was overwritten or deleted, and the log lacks what it held."""
    NO_TEXT = "no-text"
    """The log lacks an edit's lines, or they were left out."""
    REDACTED = "redacted"
    """Lines that would have to be compared were redacted."""
    CUT = "cut"
    """Something between them was cut, and may have been an edit."""
    UNCONFIRMED = "unconfirmed"
    """An edit between them has no result, so may or may not have been made."""
    TOO_LONG = "too-long"


class Edit(msgspec.Struct, Generic[Place], frozen=True, kw_only=True):
    """One change that went through."""

    place: Place
    index: int
    """Of `change` among its call's changes, from 0."""
    change: FileChange


class ChangedFile(msgspec.Struct, Generic[Place], frozen=True, kw_only=True):
    """All that the edits did to one file."""

    change: FileChange
    """The net diff, with paths relative to the project. If `unjoined`, it has no hunks, and the edits' sums."""
    edits: tuple[Edit[Place], ...]
    unjoined: Unjoined | None = None
    obstacle: Place | None = None
    """If `unjoined`: the command, cut, read or edit at which joining stopped."""
    undone: bool = False
    """The file ended as it began: the edits cancel out, or it was created and then deleted."""
    changed_later: Place | None = None
    """A command after the last edit that can have rewritten, moved or removed the file."""


class Outcome(msgspec.Struct, Generic[Place], frozen=True, kw_only=True):
    """What a session's calls show that it did."""

    branch: str = ""
    commits: tuple[Commit[Place], ...] = ()
    """Oldest first."""
    pull_requests: tuple[PullRequest[Place], ...] = ()
    checks: tuple[Check[Place], ...] = ()
    """The `main` ones first and the `superseded` ones last; within those by kind, then newest first."""
    files: tuple[ChangedFile[Place], ...] = ()
    """In the project, in the order of their first edits."""
    outside: tuple[ChangedFile[Place], ...] = ()
    """Files elsewhere. They are in no total."""

    @property
    def changed(self) -> int:
        return sum(not file.undone for file in self.files)

    @property
    def added(self) -> int:
        return sum(file.change.added for file in self.files)

    @property
    def removed(self) -> int:
        return sum(file.change.removed for file in self.files)
