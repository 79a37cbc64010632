"""The commits that git's own commands and output show, and the branch."""

from __future__ import annotations

import re
from collections import defaultdict, deque
from typing import Generic, Literal

from msgspec.structs import replace

from ssg.group.outcome.arguments import Git
from ssg.group.outcome.paths import Project
from ssg.group.outcome.runs import Run
from ssg.group.outcome.shell import Command
from ssg.group.outcome.view import Commit, Place

_SHORT = 7
_MAKERS = ("commit", "cherry-pick", "revert", "merge", "pull")
_NO_COMMIT = ("--dry-run", "--no-commit", "--abort", "--quit", "--squash", "--ff-only", "--help", "-h")
_MOVERS = (*_MAKERS, "checkout", "switch", "reset", "rebase", "am", "bisect", "filter-branch")
_QUOTERS = ("cat", "grep", "rg", "sed", "awk", "head", "tail", "jq", "echo", "printf")
_HEADER = (
    r"(?m)^\[(?P<branch>detached HEAD|[^\s\[\]]++)(?: \([^()\n]{1,30}\))? (?P<hash>[0-9a-f]{4,40})\] (?P<subject>.*)"
)
_REFUSAL = (
    r"(?m)^(?:nothing (?:added )?to commit|no changes added to commit|Aborting commit|Author identity unknown"
    r"|husky - [\w-]+ (?:hook|script) (?:exited|failed)|error: (?:gpg failed|Committing is not possible|could not apply)"
    r"|Automatic merge failed)"
)
_LOGGED = (
    r"(?m)^(?:\* )?([0-9a-f]{7,40}) (?:\((?:HEAD|tag: |origin/)[^()\n]*\) )?(.+)"
    r"|^commit ([0-9a-f]{7,40})\b.*\n(?:[A-Z]\w+: .*\n){1,6}\n    (.+)"
)
_BRANCH = r"(?m)^(?:On branch |## (?!No commits|HEAD \()|(?:Switched to (?:a new )?branch|Already on) ')([^\s']+?)(?:'|\.\.\.|$)"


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
        self._latest: dict[str, int] = {}
        self._head: dict[str, int] = {}
        self._failed: defaultdict[str, list[int]] = defaultdict(list)
        self._hashless: defaultdict[str, dict[str, int | None]] = defaultdict(dict)
        """By subject; None where two share one."""
        self._hashes: set[str] = set()
        self._recent: tuple[int, int] | None = None
        """The event that made the latest commit, and that commit."""

    def found(self) -> tuple[Commit[Place], ...]:
        return tuple(commit for index, commit in enumerate(self._all) if index not in self._unconfirmed)

    def lose_track(self) -> None:
        """Any commit may be checked out from here on."""
        self._head.clear()
        self._hashless.clear()

    def add(self, order: int, run: Run[Place]) -> None:
        if not run.gits:
            return
        said = _Output(run)
        for command, git in run.gits.items():
            if _makes_commits(git):
                made = said.commits(command, git)
                for commit, confirmed in made:
                    self._record(commit, confirmed, git.folder)
                    self._recent = order, len(self._all) - 1
                if not made:
                    self.lose_track()
            elif git.verb in ("log", "show", "rev-parse"):
                self._identify(order, git, said)
            elif git.verb in _MOVERS and not git.starts_branch and (git.arguments.operands or git.verb != "reset"):
                steps_back = git.verb == "reset" and git.arguments.operands in (["HEAD~"], ["HEAD~1"], ["HEAD^"])
                if steps_back and run.succeeded(command) and git.folder in self._head:
                    self._mark(self._head[git.folder], "undone")
                self.lose_track()
        if all(git.folder == self._project.root for git in run.gits.values()):
            self.branch = said.branch() or self.branch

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
        self._head[folder] = self._latest[folder] = index
        if commit.hash:
            self._hashes.add(commit.hash[:_SHORT])
        elif subject := self._all[index].subject:
            self._hashless[folder][subject] = None if subject in self._hashless[folder] else index

    def _amend(self, index: int, confirmed: bool, folder: str) -> None:
        if not confirmed or folder not in self._latest:
            self._hashless[folder].clear()
            return
        old, new = self._all[self._latest[folder]], self._all[index]
        self._hashless[folder].pop(old.subject, None)
        follows = folder in self._head or (old.subject == new.subject and old.branch == new.branch != "")
        if follows and (old.branch == new.branch or not old.branch or not new.branch):
            self._mark(self._latest[folder], "replaced")
            self._all[index] = replace(new, subject=new.subject or old.subject)

    def _retry(self, folder: str) -> None:
        for index in self._failed.pop(folder, ()):
            self._mark(index, "retried")

    def _mark(self, index: int, status: Literal["replaced", "undone", "retried"]) -> None:
        self._all[index] = replace(self._all[index], status=status)

    def _identify(self, order: int, git: Git, said: _Output[Place]) -> None:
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


def _makes_commits(git: Git) -> bool:
    stages_only = git.verb in ("cherry-pick", "revert") and git.arguments.has("-n")
    return git.verb in _MAKERS and not stages_only and not git.arguments.has(*_NO_COMMIT)


def _subject(command: Command, git: Git) -> str:
    """The first paragraph of the message on one line, as git has it. Empty if the shell would have changed it."""
    message = git.arguments.value("-m", "--message") if git.verb in ("commit", "merge") else ""
    if git.arguments.value("-F", "--file") in ("-", "/dev/stdin"):
        message = command.stdin
    paragraph = re.split(r"\n[ \t\r]*\n", message.strip(), maxsplit=1)[0]
    return "" if re.search(r"\$[({A-Za-z_]", paragraph) else " ".join(map(str.strip, paragraph.split("\n")))


class _Output(Generic[Place]):
    """What git printed in one run. Each line about a commit is handed out once."""

    def __init__(self, run: Run[Place]) -> None:
        self._run = run
        self._left = sum(_makes_commits(git) and git.verb not in ("merge", "pull") for git in run.gits.values())
        self._headers = deque(re.finditer(_HEADER, run.output) if self._left else ())
        self._by_subject: defaultdict[str, deque[re.Match[str]]] = defaultdict(deque)
        for header in self._headers:
            self._by_subject[header["subject"].strip()].append(header)
        self._taken: list[re.Match[str]] = []
        self._merges = f"\n{run.output}".count("\nMerge made by ")
        self._verbs = [git.verb for git in run.gits.values()]
        filters = {command.pipe for command in run.commands}
        self._quotes = any(_may_quote(command) for command in run.commands if command not in filters)
        self._refused = any(map(_makes_commits, run.gits.values())) and bool(re.search(_REFUSAL, run.output))
        self._log_taken = False

    def commits(self, command: Command, git: Git) -> list[tuple[Commit[Place], bool]]:
        """What a command made or failed to make, each with whether that is certain."""
        run, subject = self._run, _subject(command, git)
        if git.verb in ("merge", "pull"):
            commit = Commit(place=run.place, kind="merge", subject=subject, quiet=True)
            self._merges -= 1
            if self._merges >= 0:
                return [(commit, True)]
            return [(replace(commit, status="failed"), True)] if self._refused and run.failed(command) else []
        kind = "amend" if git.arguments.has("--amend") else "commit"
        commit = Commit(place=run.place, kind=git.verb if git.verb in ("cherry-pick", "revert") else kind)
        is_quiet = git.arguments.has("-q", "--quiet") or bool(command.writes)
        self._left -= 1
        if not is_quiet and (headers := self._take(subject, many=command.optional or git.verb != "commit")):
            return [(replace(commit, **_fields(header)), True) for header in headers]
        commit = replace(commit, subject=subject, quiet=True)
        if run.succeeded(command):
            return [(commit, True)]
        is_loud = not is_quiet and not command.pipe and not run.truncated and bool(run.output.strip())
        unheard = is_loud and run.ending == "failed" and run.started(command)
        # `git status` says "nothing to commit" too, most of all after a commit.
        refused = self._refused and run.started(command) and (is_loud or "status" not in self._verbs)
        if run.failed(command) or unheard or refused:
            return [(replace(commit, status="failed", quiet=False), True)]
        return [(commit, False)]

    def _take(self, subject: str, many: bool) -> list[re.Match[str]]:
        headers = self._headers
        if same := self._by_subject.get(subject):
            wanted = same.popleft()
            while headers and headers[0].start() <= wanted.start():
                headers.popleft()
            taken = [wanted]
        elif self._quotes or len(headers) <= self._left:
            taken = []
        else:  # The command has no subject, or a hook changed it. What a hook itself prints comes first.
            taken = [headers.popleft() for _ in range(len(headers) - self._left)]
            taken = taken if many else taken[-1:]
            for header in taken:
                self._by_subject.pop(header["subject"].strip(), None)
        self._taken += taken
        return taken

    def take_log(self) -> dict[str, str]:
        """The short hash of each subject that is listed with just one."""
        found: defaultdict[str, set[str]] = defaultdict(set)
        if not self._log_taken:
            for short, subject, full, title in re.findall(_LOGGED, self._run.output):
                found[(subject or title).strip()].add((short or full)[:_SHORT])
        self._log_taken = True
        return {subject: hashes.pop() for subject, hashes in found.items() if len(hashes) == 1}

    def head(self, git: Git) -> str:
        """The hash that `rev-parse HEAD` or `log -1` printed, if no other command can have."""
        if self._quotes or sum(verb in ("log", "show", "rev-parse") for verb in self._verbs) != 1:
            return ""
        if git.verb == "rev-parse":
            hashes = re.findall(r"(?m)^[0-9a-f]{7,40}$", self._run.output) if git.arguments.operands else []
        elif git.arguments.has("-1") and git.arguments.options.keys() <= {"-1", "--oneline", "--stat"}:
            hashes = [short or full for short, _, full, _ in re.findall(_LOGGED, self._run.output)]
        else:
            hashes = []
        return hashes[0][:_SHORT] if len(hashes) == 1 else ""

    def branch(self) -> str:
        named = [(header.start(), _fields(header)["branch"]) for header in self._taken]
        if not self._quotes and {"status", "checkout", "switch"} >= set(self._verbs) - {
            "add",
            "commit",
            "push",
            "fetch",
        }:
            named += [(match.start(), match[1]) for match in re.finditer(_BRANCH, self._run.output)]
        if [command.words[1:] for command in self._run.commands if command.program != "cd"] in (
            [["branch", "--show-current"]],
            [["rev-parse", "--abbrev-ref", "HEAD"]],
        ) and re.fullmatch(r"(?!HEAD$)[\w./+-]+", name := self._run.output.strip()):
            return name
        return max(named, default=(0, ""))[1]


def _may_quote(command: Command) -> bool:
    """Whether it can print what looks like git's output."""
    if command.writes or command.program not in _QUOTERS:
        return False
    is_label = command.program in ("echo", "printf") and not any(
        sign in word for word in command.words for sign in "[$"
    )
    return not is_label


def _fields(header: re.Match[str]) -> dict[str, str]:
    branch = "" if header["branch"] == "detached HEAD" else header["branch"]
    return {"branch": branch, "hash": header["hash"], "subject": header["subject"].strip()}
