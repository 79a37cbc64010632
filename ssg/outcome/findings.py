"""What came of a session, as data. A `Place` is whatever the caller gave with a call, and is only handed back."""

from __future__ import annotations

from enum import Enum
from typing import Generic, Literal, TypeVar

import msgspec

from ssg.model import FileChange

Place = TypeVar("Place")

CheckKind = Literal["test", "check", "types", "lint", "build"]
"""`check` is a script with a name such as `check` or `ci`, which may do any of the others."""
Staleness = Literal["yes", "maybe", "no"]
"""Whether files were edited later. `maybe`: no edit follows, but a cut does, or a command that can rewrite files."""


class Stat(msgspec.Struct, frozen=True):
    """Git's own figures for a commit."""

    files: int
    added: int
    removed: int


class Commit(msgspec.Struct, Generic[Place], frozen=True, kw_only=True):
    """A commit, or an attempt at one."""

    place: Place
    status: Literal["made", "doubtful", "replaced", "undone", "failed", "retried"] = "made"
    """Only `made` stands. `replaced`: amended or squashed. `undone`: reset. `retried`: failed, and another followed.
    `doubtful`: history was rewritten later, and no call shows what became of it."""
    hash: str = ""
    """Short. Empty where no call shows it."""
    subject: str = ""
    """Empty where no call shows it, as of a merge with git's own message."""
    kind: Literal["commit", "amend", "merge", "cherry-pick", "revert"] = "commit"
    stat: Stat | None = None
    rebased: bool = False
    """A later rebase gave it another hash."""
    branch: str = ""
    folder: str = ""
    """Where it was made, if that is not the project's own folder."""
    is_elsewhere: bool = False
    """That folder is outside the project."""


class PullRequest(msgspec.Struct, Generic[Place], frozen=True, kw_only=True):
    """A pull or merge request that the session opened, acted on, or found for its branch."""

    place: Place | None
    """None if only the log's own records name it."""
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
    """With the variables that were set for it, and without `cd`, redirections and pipes."""
    kind: CheckKind
    status: Literal["passed", "failed", "unknown"]
    counts: Counts | None = None
    folder: str = ""
    """Where it ran, if that is not the project's own folder."""
    edited_after: Staleness = "no"


class Verdict(msgspec.Struct, frozen=True, kw_only=True):
    """What the tests, or the other checks, come to."""

    of: Literal["tests", "selected tests", "checks"]
    status: Literal["passed", "failed"]
    edited_after: Staleness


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
    MASKED_NAME = "masked-name"
    """The file's name was redacted, so the edits may be of several files."""
    CUT = "cut"
    """Something between them was cut, and may have been an edit."""
    UNCONFIRMED = "unconfirmed"
    """An edit between them has no result, so may or may not have been made."""
    TOO_LONG = "too-long"


class Edit(msgspec.Struct, Generic[Place], frozen=True, kw_only=True):
    """One change that went through."""

    place: Place
    index: int | None
    """Of `change` among its call's changes, from 0. None if a shell command wrote it."""
    change: FileChange


class ChangedFile(msgspec.Struct, Generic[Place], frozen=True, kw_only=True):
    """All that the edits did to one file."""

    change: FileChange
    """The net diff, with paths relative to the project. If `unjoined`, it has no hunks."""
    edits: tuple[Edit[Place], ...]
    is_counted: bool = True
    """The counts of `change` are net ones. Otherwise they are not known, and are 0."""
    unjoined: Unjoined | None = None
    obstacle: Place | None = None
    """If `unjoined`: the command, cut, read or edit at which joining stopped."""
    undone: bool = False
    """The file ended as it began: the edits cancel out or were taken back, or it was created and then deleted."""
    changed_later: Place | None = None
    """A command after the last edit that can have rewritten, moved or removed the file."""


class Outcome(msgspec.Struct, Generic[Place], frozen=True, kw_only=True):
    """What a session's calls show that it did."""

    branch: str = ""
    commits: tuple[Commit[Place], ...] = ()
    """Oldest first."""
    may_have_more_commits: bool = False
    """A command may have made one more, and nothing shows whether it did."""
    pull_requests: tuple[PullRequest[Place], ...] = ()
    may_have_more_pull_requests: bool = False
    checks: tuple[Check[Place], ...] = ()
    """The last full run of each suite, and the open failures: by kind, then newest first."""
    check_runs: tuple[tuple[Place, str, str], ...] = ()
    """Every run, in order, with its kind and status. Of those in one script, the worst comes last."""
    verdicts: tuple[Verdict, ...] = ()
    """Only those for which the evidence is plain."""
    files: tuple[ChangedFile[Place], ...] = ()
    """In the project, in the order of their first edits."""
    outside: tuple[ChangedFile[Place], ...] = ()
    """Files elsewhere. They are in no total."""
    edited_since_commit: int = 0
    """How many of `files` were edited after the last commit."""
    shell_edit: Place | None = None
    """The first command that can have changed the project in a way that no diff shows."""
    absent_subagents: tuple[Place, ...] = ()
    """The calls that started a subagent whose own calls are not in the log."""
    has_gaps: bool = False
    """Calls were cut or left out, or the log lacks what an edit changed or which file."""

    @property
    def paths(self) -> tuple[str, ...]:
        """Of the project's files that ended up changed."""
        return tuple(sorted({file.change.moved_to or file.change.path for file in self.files if not file.undone}))

    @property
    def stats(self) -> list[Stat]:
        """Of the commits that stand in the project."""
        return [each.stat for each in self.commits if each.stat and each.status == "made" and not each.is_elsewhere]
