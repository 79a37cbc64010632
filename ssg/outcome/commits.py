"""The commits that git's own commands and output show, and the branch."""

from __future__ import annotations

import re
from collections import defaultdict
from typing import Generic, Literal

from msgspec.structs import replace

from ssg.model import ToolCall
from ssg.outcome.arguments import Git
from ssg.outcome.findings import Commit, Place
from ssg.outcome.git_output import SHORT, GitOutput, makes_commits
from ssg.outcome.paths import Project
from ssg.outcome.runs import Run

_TOOL_COMMIT = re.compile(r"Commit ([0-9a-f]{7,40}) (.*)")
_IRRELEVANT = ("add", "diff", "grep", "blame", "ls-files", "fetch", "push")
_MOVERS = (
    "commit",
    "cherry-pick",
    "revert",
    "merge",
    "pull",
    "checkout",
    "switch",
    "reset",
    "rebase",
    "am",
    "bisect",
    "filter-branch",
)


class Commits(Generic[Place]):
    """Follows a session's runs, in order."""

    def __init__(self, project: Project) -> None:
        self.branch = ""
        """The last that git named in the project."""
        self._project = project
        self._all: list[Commit[Place]] = []
        self._unconfirmed: set[int] = set()
        """Commands that showed neither success nor failure. They count only once a log lists their subject."""
        # For each folder, indexes into `_all`:
        self._head: dict[str, int] = {}
        self._failed: defaultdict[str, list[int]] = defaultdict(list)
        self._hashless: defaultdict[str, dict[str, int | None]] = defaultdict(dict)
        """By subject; None where two share one."""
        self._hashes: set[str] = set()
        self._by_title: dict[tuple[str, str], int] = {}
        """The latest commit of each branch and subject."""
        self._recent: tuple[int, int] | None = None
        """The event that made the latest commit, and that commit."""

    def found(self) -> tuple[Commit[Place], ...]:
        return tuple(commit for index, commit in enumerate(self._all) if index not in self._unconfirmed)

    def lose_track(self) -> None:
        """Any commit may be checked out from here on."""
        self._head.clear()
        self._hashless.clear()

    def add(self, order: int, run: Run[Place]) -> None:
        if all(git.verb in _IRRELEVANT for git in run.gits.values()):
            return
        said = GitOutput(run)
        for command, git in run.gits.items():
            if makes_commits(git):
                made = said.commits(command, git)
                for commit, confirmed in made:
                    self._record(commit, confirmed, git.folder)
                    self._recent = order, len(self._all) - 1
                if not made:
                    self.lose_track()
            elif git.verb in ("log", "show", "rev-parse"):
                self._identify(order, git, said)
            elif git.verb == "rebase" and run.succeeded(command) and not git.arguments.has("-i", "--autosquash"):
                self._hashless.clear()  # The last commit stays the last, under another hash.
            elif git.starts_branch:
                self._head.pop(git.folder, None)  # What is amended from here on stays on the old branch.
            elif git.verb in _MOVERS and (git.arguments.operands or git.verb != "reset"):
                steps_back = git.verb == "reset" and git.arguments.operands in (["HEAD~"], ["HEAD~1"], ["HEAD^"])
                if steps_back and run.succeeded(command) and git.folder in self._head:
                    self._mark(self._head[git.folder], "undone")
                self.lose_track()
        if all(git.folder == self._project.root for git in run.gits.values()):
            self.branch = said.branch() or self.branch

    def add_call(self, place: Place, call: ToolCall) -> None:
        """An agent may commit through a tool of its own, as Aider does."""
        if call.tool_name == "commit" and call.status == "completed" and (made := _TOOL_COMMIT.match(call.output)):
            self._record(Commit(place=place, hash=made[1][:SHORT], subject=made[2].strip()), True, self._project.root)

    def _record(self, commit: Commit[Place], confirmed: bool, folder: str) -> None:
        index = len(self._all)
        self._all.append(replace(commit, folder=self._project.relative(folder)))
        if commit.status == "failed":
            self._failed[folder].append(index)
            return
        if commit.kind == "amend":
            self._amend(index, confirmed, folder)
        if confirmed:
            self._retry(folder)
        else:
            self._unconfirmed.add(index)
        self._head[folder] = self._by_title[commit.branch, commit.subject] = index
        if commit.hash:
            self._hashes.add(commit.hash[:SHORT])
        elif subject := self._all[index].subject:
            self._hashless[folder][subject] = None if subject in self._hashless[folder] else index

    def _amend(self, index: int, confirmed: bool, folder: str) -> None:
        new, head = self._all[index], self._head.get(folder)
        if head is None and new.branch:  # One worktree may go by several paths.
            head = self._by_title.get((new.branch, new.subject))
        if head is None or not confirmed:
            self._hashless[folder].clear()
            return
        old = self._all[head]
        self._hashless[folder].pop(old.subject, None)
        if old.branch == new.branch or not old.branch or not new.branch:
            self._mark(head, "replaced")
            self._all[index] = replace(new, subject=new.subject or old.subject)

    def _retry(self, folder: str) -> None:
        for index in self._failed.pop(folder, ()):
            self._mark(index, "retried")

    def _mark(self, index: int, status: Literal["replaced", "undone", "retried"]) -> None:
        self._all[index] = replace(self._all[index], status=status)

    def _identify(self, order: int, git: Git, said: GitOutput[Place]) -> None:
        """Take the hashes of quiet commits from a command that lists the current branch."""
        if git.arguments.has("--all", "--branches", "--remotes", "--reflog", "-g") or not all(
            name == "HEAD" or name.endswith(("..", "..HEAD")) for name in git.arguments.operands
        ):
            return
        if hashless := self._hashless.get(git.folder):
            for subject, short in said.take_log().items():
                if short not in self._hashes and (index := hashless.pop(subject, None)) is not None:
                    self._name(index, short, git.folder)
        # A bare hash could be of another worktree that a subagent is in, unless it is asked for at once.
        event, index = self._recent or (order, -1)
        is_fresh = order - event <= 1 and self._head.get(git.folder) == index and index not in self._unconfirmed
        if is_fresh and not self._all[index].hash and (short := said.head(git)) and short not in self._hashes:
            self._name(index, short, git.folder)

    def _name(self, index: int, short: str, folder: str) -> None:
        if not self._all[index].hash and not (index in self._unconfirmed and self._all[index].kind == "amend"):
            self._all[index] = replace(self._all[index], hash=short)
            self._hashes.add(short)
            if index in self._unconfirmed:
                self._unconfirmed.remove(index)
                self._retry(folder)
