"""The commits that git's own commands and output show, which of them still stand, and the branch.

A commit that printed nothing counts once an exit code, a push or a later listing proves it. Where history is
rewritten in a way that is not followed here, the commits that this can have touched become doubtful.
"""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable
from itertools import pairwise
from typing import Any, Generic

from msgspec import Struct, field
from msgspec.structs import replace

from ssg.outcome.arguments import Git
from ssg.outcome.arguments import git as parse_git
from ssg.outcome.findings import Commit, Place
from ssg.outcome.git_output import SHORT, GitOutput, makes_commits
from ssg.outcome.paths import Project
from ssg.outcome.runs import Run
from ssg.shell import Command
from ssg.shell.paths import resolve
from ssg.shell.programs import REMOVE_FILES

_REPORTED = re.compile(r"(?m)^Commit ([0-9a-f]{7,40}) (.*)")
_REPORTED_UNDO = re.compile(r"(?:Removed: |Commit `(?=\w+` was reset))([0-9a-f]{7,40})\b")
_IRRELEVANT = ("add", "diff", "grep", "blame", "ls-files", "fetch")
_STEPS_BACK = re.compile(r"(?:HEAD|@)(?:~(\d{1,4})|([~^]*))")
_HASH = re.compile(r"([0-9a-f]{7})[0-9a-f]{0,33}(\^|~1?)?")
_REMOTE = re.compile(r"@\{u|(?:origin|upstream)/")
_PROVISIONAL = re.compile(r"(?i)\W?(?:wip|te?mp|checkpoint)\b(?![/.-])|(?:fixup|squash)!")
_OTHER_BASE = re.compile(r"(?:main|master|develop|dev|trunk)$|\$\(git merge-base ")


class _Entry(Struct, Generic[Place], eq=False):
    commit: Commit[Place]
    order: int
    """The index of the event that made it."""
    is_confirmed: bool = True
    """False if its command showed neither success nor failure. It counts only once a later command shows it."""
    is_pushed: bool = False
    last_edit: int = -1
    """Of a commit that an agent reports, the index of its reply's last edit, or else its own."""

    def update(self, **changes: Any) -> None:
        self.commit = replace(self.commit, **changes)


def _doubt(entries: Iterable[_Entry[Place]]) -> None:
    for entry in entries:
        if entry.commit.status == "made":
            entry.update(status="doubtful")


def _may_drop_commits(command: Command, git: Git) -> bool:
    """Whether a rebase does more than replay each commit, and fold in those that are marked as fixes."""
    if git.arguments.has("--onto", "--skip"):
        return True
    if not git.arguments.has("-i", "--interactive"):
        return False
    if editor := command.variables.get("GIT_SEQUENCE_EDITOR"):
        return editor not in ("true", ":", "cat")
    return not git.arguments.has("--autosquash") or any("sequence.editor" in word for word in command.words)


def _removes_found_repositories(run: Run[Any]) -> bool:
    """Whether it searches for folders called `.git`, and removes something."""
    words = [word.lower() for command in run.commands if "-prune" not in command.words for word in command.words]
    return not REMOVE_FILES.isdisjoint(words) and not {("-name", ".git"), ("-filter", ".git")}.isdisjoint(
        pairwise(words)
    )


def _steps_back(target: str) -> int | None:
    """2 for `HEAD~2`."""
    steps = _STEPS_BACK.fullmatch(target)
    return int(steps[1] or len(steps[2])) if steps else None


def _start_of_last(count: int, line: list[_Entry[Place]]) -> int:
    """The index at which the last so many confirmed commits begin."""
    start = len(line)
    while count and start:
        start -= 1
        if line[start].is_confirmed:
            count -= 1
    return start


class _Checkout(Struct, Generic[Place]):
    """What is known of the repository in one folder."""

    branch: str = ""
    line: list[_Entry[Place]] = field(default_factory=list)
    """The session's commits on the branch, oldest first. An unconfirmed one stands for any number of commits."""
    other_lines: dict[str, list[_Entry[Place]]] = field(default_factory=dict)
    """The same for the branches that were left."""
    gathered: list[_Entry[Place]] = field(default_factory=list)
    """Commits whose changes wait to be committed again, after a soft reset or `merge --squash`."""
    failed: list[_Entry[Place]] = field(default_factory=list)
    hashless: dict[str, _Entry[Place] | None] = field(default_factory=dict)
    """By subject; None where two share one."""

    def other_branch_with(self, entry: _Entry[Place]) -> str | None:
        return next((name for name, line in self.other_lines.items() if entry in line), None)

    def leave(self, branch: str = "") -> None:
        if self.branch:
            self.other_lines[self.branch] = self.line
        self.branch, self.line = branch, self.other_lines.pop(branch, []) if branch else []
        self.hashless.clear()
        self.gathered.clear()

    def add_unknown(self, place: Place) -> None:
        """The branch has moved by commits that are not known, so steps back cannot be counted past here."""
        self.line.append(_Entry(Commit(place=place, kind="merge"), order=-1, is_confirmed=False))

    def drop_branch(self, name: str) -> None:
        if dropped := self.other_lines.pop(name, []):
            kept = set(self.line).union(*self.other_lines.values())
            _doubt(entry for entry in dropped if entry not in kept and not entry.is_pushed)


class Commits(Generic[Place]):
    """Follows a session's runs, in order."""

    def __init__(self, project: Project) -> None:
        self.branch = ""
        """The last that git named in the project."""
        self._project = project
        self._all: list[_Entry[Place]] = []
        self._checkouts: defaultdict[str, _Checkout[Place]] = defaultdict(_Checkout[Place])
        self._by_hash: dict[str, _Entry[Place]] = {}
        self._by_title: dict[tuple[str, str], _Entry[Place]] = {}
        """The latest commit of each branch and subject."""
        self._last_folder = ""
        self._commits_remotely = False
        self._trials: set[str] = set()
        """Temporary folders in which a repository was made, to try something."""

    @property
    def last_order(self) -> int:
        """The index of the event that made the last commit that stands, or may have."""
        standing = (entry.order for entry in self._all if entry.commit.status in ("made", "doubtful"))
        return max(standing, default=-1)

    @property
    def has_unproven(self) -> bool:
        """A command may have made a commit, and nothing shows whether it did, or whether it was kept."""
        known = sum(commit.status != "doubtful" for commit in self._proven())
        return self._commits_remotely or known < len(self._all)

    def found(self) -> tuple[Commit[Place], ...]:
        """A commit that was cherry-picked is one change, so only its last copy is among them."""
        commits: list[Commit[Place]] = []
        copied: set[str] = set()
        for commit in reversed(self._proven()):
            if commit.status == "made" and commit.subject in copied:
                copied.remove(commit.subject)
            else:
                commits.append(commit)
            if commit.status == "made" and commit.kind == "cherry-pick" and commit.subject:
                copied.add(commit.subject)
        return tuple(reversed(commits))

    def _proven(self) -> list[Commit[Place]]:
        """Two kinds are seldom kept unless pushed: work in progress that was left behind, and a trial on no branch."""
        last_line = set(self._checkouts[self._last_folder].line)
        proven = []
        for entry in self._all:
            commit = entry.commit
            is_left = commit.status == "made" and entry not in last_line and _PROVISIONAL.match(commit.subject)
            is_trial = commit.is_elsewhere and not commit.branch and self._project.is_scratch(commit.folder)
            if entry.is_confirmed and (entry.is_pushed or not (is_left or is_trial)):
                proven.append(commit)
        return proven

    def lose_track(self) -> None:
        """Any commit may be checked out from here on."""
        for checkout in self._checkouts.values():
            checkout.leave()

    def add(self, order: int, run: Run[Place]) -> dict[Command, int]:
        """Returns the hard resets that threw away commits, each with the event after which all edits are gone."""
        discarded: dict[Command, int] = {}
        self._drop_repositories(run)
        remote = (parse_git(command.words, "") for command in run.commands if command.is_remote and command.words)
        self._commits_remotely |= any(git.verb == "commit" for git in remote if git)
        if all(git.verb in _IRRELEVANT for git in run.gits.values()):
            return discarded
        said = GitOutput(run)
        for command, git in run.gits.items():
            checkout = self._checkout_in(git.folder)
            if git.is_merge and not run.failed(command):
                self._bring_in(git, run.place, said.merge_endings.get(command, ""))
            if git.verb == "init" and self._project.is_scratch(git.folder):
                self._trials.add(git.folder)
            elif makes_commits(git):
                made = said.commits(command, git)
                for commit, is_confirmed in made if run.pieces and git.folder not in self._trials else ():
                    self._record(_Entry(commit, order, is_confirmed), git.folder, git.gives_message)
            elif git.verb in ("log", "show", "rev-parse", "worktree"):
                self._identify(order, git, said)
            elif git.verb == "push":
                self._push(order, git, said)
            elif git.verb == "reset" and not git.paths:
                self._identify(order, git, said)
                if not run.failed(command):
                    undone = self._reset(command, git, run, said)
                    if undone and git.arguments.has("--hard"):
                        discarded[command] = self._order_before(undone[0])
            elif git.verb == "rebase":
                self._rebase(order, command, git, run)
            elif not run.failed(command):
                self._move(git, checkout)
        if all(self._project.relative(git.folder) == "" for git in run.gits.values()):
            self.branch = said.branch() or self.branch
        return discarded

    def _drop_repositories(self, run: Run[Place]) -> None:
        folders = list(self._checkouts) if _removes_found_repositories(run) else []
        for command, words in run.programs.items():
            if words[0] in REMOVE_FILES:
                paths = (resolve(command.expanded(word), command.folder) for word in words[1:])
                folders += [resolve("..", path) for path in paths if path.rpartition("/")[2] == ".git"]
        for folder in folders:
            checkout = self._checkouts.pop(folder, _Checkout[Place]())
            _doubt(set(checkout.line).union(*checkout.other_lines.values()))

    def add_reported(self, order: int, place: Place, report: str, last_edit: int) -> bool:
        """An agent may commit through a tool of its own, as Aider does. Returns whether it did."""
        reported = _REPORTED.findall(report)
        for full, subject in reported:
            commit = Commit(place=place, hash=full[:SHORT], subject=subject.strip())
            self._record(_Entry(commit, order, last_edit=last_edit), self._project.root)
        return bool(reported)

    def undo_reported(self, report: str) -> range | None:
        """Returns the events whose edits went with the commit."""
        removed = _REPORTED_UNDO.search(report)
        if not removed or not (entry := self._by_hash.get(removed[1][:SHORT])):
            return None
        entry.update(status="undone")
        # Between its edits and their commit, Aider may report a commit of what the user had changed.
        earlier = (other.order for other in reversed(self._all) if other.order < entry.last_edit)
        return range(next(earlier, -1) + 1, entry.order + 1)

    def _checkout_in(self, folder: str) -> _Checkout[Place]:
        """A shell may stay in the folder of the last commit, where a command that names none then runs."""
        if (
            folder == self._project.root
            and not self._checkouts[folder].line
            and self._last_folder.startswith(f"{folder}/")
        ):
            return self._checkouts[self._last_folder]
        return self._checkouts[folder]

    def _order_before(self, entry: _Entry[Place]) -> int:
        earlier = (other for other in reversed(self._all) if other.order < entry.order)
        return next((other.order for other in earlier if other.commit.status == "made"), -1)

    def _record(self, entry: _Entry[Place], folder: str, has_new_message: bool = True) -> None:
        checkout = self._checkout_in(folder)
        if checkout is self._checkouts[folder]:
            self._last_folder = folder
        entry.update(folder=self._project.relative(folder), is_elsewhere=not self._project.holds(folder))
        self._all.append(entry)
        if entry.commit.status == "failed":
            for earlier in checkout.failed:
                earlier.update(status="retried")
            checkout.failed = [entry]
            return
        if entry.commit.branch and checkout.branch not in ("", entry.commit.branch):
            checkout.leave(entry.commit.branch)
        checkout.branch = entry.commit.branch or checkout.branch
        if entry.commit.kind == "amend":
            self._amend(entry, checkout, has_new_message)
        if entry.is_confirmed:
            self._confirm(entry, checkout)
        commit = entry.commit
        checkout.line.append(entry)
        self._by_title[commit.branch, commit.subject] = entry
        if commit.hash:
            self._by_hash[commit.hash[:SHORT]] = entry
        elif commit.subject:
            checkout.hashless[commit.subject] = None if commit.subject in checkout.hashless else entry

    def _confirm(self, entry: _Entry[Place], checkout: _Checkout[Place]) -> None:
        entry.is_confirmed = True
        while checkout.failed:
            checkout.failed.pop().update(status="retried")
        while checkout.gathered:
            checkout.gathered.pop().update(status="replaced")

    def _amend(self, entry: _Entry[Place], checkout: _Checkout[Place], has_new_message: bool) -> None:
        new, old = entry.commit, checkout.line[-1] if checkout.line else None
        if not old and new.branch:  # One worktree may go by several paths.
            old = self._by_title.get((new.branch, new.subject))
        if not old:
            checkout.hashless.clear()
            return
        checkout.hashless.pop(old.commit.subject, None)
        if not has_new_message:
            entry.update(subject=new.subject or old.commit.subject)
        if checkout.other_branch_with(old) is None:
            checkout.gathered.append(old)
            _doubt(checkout.line[_start_of_last(1, checkout.line) :])  # Until both commits are confirmed.
        del checkout.line[-1:]

    def _bring_in(self, git: Git, place: Place, ending: str) -> None:
        """Take in what a merge or a pull does, besides making a commit."""
        checkout = self._checkout_in(git.folder)
        merged = [entry for name in git.arguments.operands for entry in checkout.other_lines.get(name, [])]
        own = set(checkout.line)
        merged = [entry for entry in merged if entry not in own]
        if git.arguments.has("--squash"):
            checkout.gathered += merged
        elif ending.startswith("Successfully rebased"):
            for entry in checkout.line:
                if entry.commit.hash and not entry.is_pushed:
                    entry.update(rebased=True)
            checkout.hashless.clear()
        elif not ending.endswith("date"):
            checkout.line += merged
            checkout.add_unknown(place)

    def _move(self, git: Git, checkout: _Checkout[Place]) -> None:
        """Take in a command that may start a branch, go to one, or move or delete one."""
        arguments, name = git.arguments, "".join(git.arguments.operands[:1])
        if git.starts_branch:
            checkout.other_lines[checkout.branch] = checkout.line.copy()
            checkout.drop_branch(name)
            checkout.branch = name
        elif git.verb == "branch" and arguments.has("-d", "-D", "--delete"):
            for each in arguments.operands:
                if arguments.has("-D", "-f", "--force"):
                    checkout.drop_branch(each)
                checkout.other_lines.pop(each, None)
        elif git.verb == "branch" and name and arguments.options.keys() <= {"-f"}:
            checkout.drop_branch(name)
            checkout.other_lines[name] = checkout.line.copy()
        elif git.verb == "branch" and arguments.has("-m", "-M") and len(arguments.operands) < 2:
            checkout.branch = name or arguments.value("-m")
        elif git.verb == "switch" or (git.verb == "checkout" and not git.paths):
            if arguments.has("-B", "-C"):
                checkout.leave()
                checkout.drop_branch(arguments.value("-C") or name)
            checkout.leave(arguments.value("-C") or name)
        elif git.verb.startswith("filter-") or (git.verb == "update-ref" and name.endswith(("HEAD", checkout.branch))):
            _doubt(checkout.line)

    def _push(self, order: int, git: Git, said: GitOutput[Place]) -> None:
        """A push that moved the branch shows that the quiet commits just before it were made."""
        checkout = self._checkout_in(git.folder)
        named = [short for branch, short in said.pushed() if checkout.branch in ("", branch) or branch == "HEAD"]
        if len(named) == 1 and checkout.line and named[0] not in self._by_hash:
            latest = checkout.line[-1]
            if order - latest.order <= 1 and (latest.is_confirmed or latest.commit.kind != "merge"):
                for entry in checkout.line:
                    if entry.order == latest.order and not entry.is_confirmed and entry.commit.kind != "merge":
                        self._confirm(entry, checkout)
                self._name(latest, named[0], checkout)
        for entry in checkout.line:
            entry.is_pushed = True

    def _reset(self, command: Command, git: Git, run: Run[Place], said: GitOutput[Place]) -> list[_Entry[Place]]:
        """Returns the commits that it surely undid."""
        checkout, is_hard = self._checkout_in(git.folder), git.arguments.has("--hard", "--keep")
        target, line = "".join(git.arguments.operands) or "HEAD", checkout.line
        named, steps = _HASH.fullmatch(target), _steps_back(target)
        known = self._by_hash.get(named[1] if named else said.reset_to())
        has_run = run.started(command) or (run.ending != "failed" and not command.optional)
        is_sure = has_run and bool(run.pieces) and "fatal:" not in run.output
        has_every_hash = all(entry.commit.hash and not entry.commit.rebased for entry in line)
        if steps is not None:
            stay = _start_of_last(steps, line)
            is_sure = is_sure and all(entry.is_confirmed for entry in line[stay:])
        elif known and known in line:
            stay = line.index(known) + (0 if named and named[2] else 1)
        elif _REMOTE.match(target) and (not checkout.branch or target.endswith((f"/{checkout.branch}", "}"))):
            stay = sum(entry.is_pushed for entry in line)
        elif not known and (_REMOTE.match(target) or _OTHER_BASE.match(target) or (named and has_every_hash)):
            stay = 0
        else:
            stay, is_sure = 0, False
            if known and not (named and named[2]):
                known.update(status="made")
        left, checkout.line = line[stay:], line[:stay]
        if not is_sure:
            kept = checkout.other_lines.get(target, [])
            _doubt(set(left).difference(kept))
            checkout.line += kept
            if steps != 0:
                checkout.add_unknown(run.place)
            return []
        # What was pushed, or is on another branch, outlives a move to another branch's commit.
        is_safe = is_hard and steps is None and not named
        undone = []
        for entry in left:
            keeper = checkout.other_branch_with(entry) if is_hard else None
            if keeper is not None:
                entry.update(branch=keeper)
            elif entry.is_confirmed and not (is_safe and entry.is_pushed):
                entry.update(status="undone")
                checkout.hashless.pop(entry.commit.subject, None)
                undone.append(entry)
        checkout.gathered += [] if is_hard else undone
        return undone

    def _rebase(self, order: int, command: Command, git: Git, run: Run[Place]) -> None:
        checkout, arguments = self._checkout_in(git.folder), git.arguments
        is_done = "Successfully rebased" in run.output or (run.succeeded(command) and "up to date" not in run.output)
        if arguments.has("--abort", "--quit"):
            return
        base = "".join(arguments.operands[:1])
        steps, upstream = _steps_back(base), set(checkout.other_lines.get(base, []))
        start = 0 if steps is None or arguments.has("--onto") else _start_of_last(steps, checkout.line)
        moved = [entry for entry in checkout.line[start:] if entry not in upstream]
        if _may_drop_commits(command, git):
            _doubt(moved)
        fixups = [entry for entry in moved if entry.commit.subject.startswith(("fixup!", "squash!"))]
        if arguments.has("--autosquash") and fixups:
            for entry in moved:  # The others take in their changes.
                entry.order = order
                entry.update(stat=None)
            for entry in fixups:
                entry.update(status="replaced" if is_done else "doubtful")
        if is_done:
            for entry in moved:
                entry.update(rebased=bool(entry.commit.hash))
            checkout.hashless.clear()
        checkout.line = [entry for entry in checkout.line if entry.commit.status == "made"]
        if not is_done or any(entry.commit.status == "doubtful" for entry in moved):
            checkout.add_unknown(run.place)

    def _identify(self, order: int, git: Git, said: GitOutput[Place]) -> None:
        """Take the hashes of quiet commits from a command that lists the current branch, or checks out its tip."""
        if git.arguments.has("--all", "--branches", "--remotes", "--reflog", "-g"):
            return
        if git.verb not in ("worktree", "reset") and not all(
            name == "HEAD" or name.endswith(("..", "..HEAD")) for name in git.arguments.operands
        ):
            return
        checkout = self._checkout_in(git.folder)
        if checkout.hashless:
            for subject, short in said.take_log().items():
                if short not in self._by_hash and (entry := checkout.hashless.pop(subject, None)):
                    self._name(entry, short, checkout)
        # A bare hash could be of another worktree that a subagent is in, unless it is asked for at once.
        latest = checkout.line[-1] if checkout.line else None
        is_fresh = latest and latest in self._all[-1:] and order - latest.order <= 1 and latest.is_confirmed
        if latest and is_fresh and (short := said.head(git)) and short not in self._by_hash:
            self._name(latest, short, checkout)
        if latest and is_fresh and not latest.commit.stat and latest.commit.kind != "merge":
            latest.update(stat=said.stat_of_head(git, latest.commit.hash))

    def _name(self, entry: _Entry[Place], short: str, checkout: _Checkout[Place]) -> None:
        if short and not entry.commit.hash:
            entry.update(hash=short)
            self._by_hash[short] = entry
            if not entry.is_confirmed:
                self._confirm(entry, checkout)
