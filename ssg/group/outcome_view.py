"""What came of a session, in words and links. Templates see it as `page.outcome` (docs/themes.md)."""

from typing import Literal

import msgspec

from ssg.group import words
from ssg.group.node import Place, PromptLink
from ssg.group.overview import Link
from ssg.group.short_text import count, shorten
from ssg.model import FileChange
from ssg.model.paths import file_name


class ShownCommit(msgspec.Struct, frozen=True, kw_only=True):
    """A commit, or an attempt at one."""

    place: Place
    status: Literal["made", "doubtful", "replaced", "undone", "failed", "retried"]
    hash: str
    """Short; empty where no call shows it."""
    subject: str
    remark: str
    """Such as `amended` or `failed`; nothing for an ordinary commit."""
    files: str
    """Such as `40 files`. This and the two counts are git's own, and empty or 0 where it printed none."""
    added: int
    removed: int


class ShownPullRequest(msgspec.Struct, frozen=True, kw_only=True):
    """`place` is the call that shows it or, if none does, the outcome itself. `url` is its own page."""

    place: Place
    status: Literal["opened", "linked"]
    url: str
    label: str
    """`#12`."""
    title: str
    remark: str


class ShownCheck(msgspec.Struct, frozen=True, kw_only=True):
    """The last run of a test or check command."""

    place: Place
    status: Literal["completed", "error", "unknown"]
    command: str
    result: str
    """`41 passed, 1 failed`, `passed` or `result not shown`."""
    remark: str
    """Such as `files edited since`."""
    stale: bool
    """Files were edited after it, or may have been."""


class ShownEdit(msgspec.Struct, frozen=True, kw_only=True):
    """One edit of a file. `id` is the anchor, on the first page, to which the edit links back."""

    id: str
    place: Place
    change: FileChange | None
    """Given where it stands in for a net diff."""
    prompt: PromptLink | None
    """None if the session has only one."""


class NetDiff(msgspec.Struct, frozen=True, kw_only=True):
    """All that the edits did to one file."""

    id: str
    path: str
    """`old → new` if it was moved."""
    state: str
    """Such as `new` or `deleted`; nothing for a file that was only changed."""
    added: int
    """Net, as `removed` is. Both are 0 where that is not known."""
    removed: int
    change: FileChange | None
    """The net diff, if there are lines to show."""
    edits: tuple[ShownEdit, ...]
    remarks: tuple[Link, ...]
    """Sentences: why there is no net diff, and what may have changed the file later. Each leads to the cause."""

    @property
    def prompts(self) -> str:
        """`prompts 2, 5`: those that changed it."""
        names = dict.fromkeys(edit.prompt.name for edit in self.edits if edit.prompt)
        if len(names) > 1:
            return words.SEVERAL_PROMPTS.format(", ".join(names))
        return words.PROMPT.format(*names) if names else ""

    def size(self) -> int:
        """About how many lines its edits touched."""
        return self.added + self.removed or sum(change.added + change.removed for change in self.diffs)

    @property
    def in_pieces(self) -> bool:
        """Its edits stand in for a net diff."""
        return any(edit.change for edit in self.edits)

    @property
    def diffs(self) -> list[FileChange]:
        return [self.change] if self.change else [edit.change for edit in self.edits if edit.change]


class ShownOutcome(msgspec.Struct, frozen=True, kw_only=True):
    """Of each pair of lists, the first always shows and the second is folded."""

    id: str
    summary: str
    """One line, such as `3 files changed (+40 −2), 1 commit, tests passed`."""
    branch: str
    commits: tuple[ShownCommit, ...]
    """Newest first."""
    other_commits: tuple[ShownCommit, ...]
    other_commits_label: str
    commits_made: int
    pull_requests: tuple[ShownPullRequest, ...]
    other_pull_requests: tuple[ShownPullRequest, ...]
    checks: tuple[ShownCheck, ...]
    other_checks: tuple[ShownCheck, ...]
    other_checks_label: str
    untested: str
    """Words to say that a project's files changed and no check is to be seen; otherwise nothing."""
    files: tuple[NetDiff, ...]
    """The project's, by path."""
    outside: tuple[NetDiff, ...]
    """Files elsewhere, which are in no total."""
    paths: tuple[str, ...]
    """Of the project's files that ended up changed, relative to it."""
    added: int
    """Net, as `removed` is. Both are 0 unless every file's count is known, and git counted nothing else."""
    removed: int
    caveats: tuple[Link, ...]
    """Sentences that say that the diffs are only a part, and why. Each leads to the cause."""
    answer: Link | None = None
    """The last one, with its opening words."""

    @property
    def other_pull_requests_label(self) -> str:
        return count(len(self.other_pull_requests), words.MORE.format("pull request"))

    @property
    def files_label(self) -> str:
        return words.FILES_CHANGED if self.files else words.OUTSIDE

    @property
    def files_count(self) -> int:
        return len(self.paths if self.files else self.outside)

    @property
    def names(self) -> str:
        """Those of the files, the most changed first."""
        files = sorted(self.files or self.outside, key=NetDiff.size, reverse=True)
        return shorten(", ".join(dict.fromkeys(file_name(file.path) for file in files)), 120)
