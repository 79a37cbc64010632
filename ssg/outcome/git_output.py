"""What the git commands of one run printed about commits and branches."""

from __future__ import annotations

import re
from collections import Counter, defaultdict, deque
from collections.abc import Sequence
from typing import Generic

from msgspec.structs import replace

from ssg.outcome.arguments import Git
from ssg.outcome.findings import Commit, Place, Stat
from ssg.outcome.runs import Run
from ssg.shell import Command

SHORT = 7
_MAKERS = ("commit", "cherry-pick", "revert", "merge", "pull", "am", "commit-tree")
_NO_COMMIT = ("--dry-run", "--no-commit", "--abort", "--quit", "--help", "-h")
_NO_MERGE_COMMIT = ("--squash", "--ff-only", "--rebase", "-r")
_QUOTERS = ("cat", "grep", "rg", "sed", "awk", "head", "tail", "jq", "echo", "printf")
_HEADER = (
    r"(?m)^\[(?P<branch>detached HEAD|[^\s\[\]]++)(?: \([^()\n]{1,30}\))? (?P<hash>[0-9a-f]{4,40})\] (?P<subject>.*)"
)
_REFUSAL = (
    r"(?m)^(?:nothing (?:added )?to commit|no changes added to commit|Aborting commit|Author identity unknown"
    r"|husky - [\w-]+ (?:hook|script) (?:exited|failed)"
    r"|error: (?:gpg failed|Committing is not possible|could not apply)|Automatic merge failed)"
)
_MERGE_ENDING = (
    r"(?m)^(?:Merge made by |Fast-forward|Already up.to.date|Automatic merge failed)"
    r"|Successfully rebased|Current branch \S+ is up to date"
)
_STAT = r" (\d{1,9}) files? changed(?:, (\d{1,9}) insertions?\(\+\))?(?:, (\d{1,9}) deletions?\(-\))?"
_STAT_OF_HEADER = re.compile(rf"\n(?: [A-Z]\w+: .*\n){{0,3}}(?:Your name and (?:.*\n){{1,20}}?)?{_STAT}")
_PUSHED = r"(?m)^ *(?:\+ )?(?:[0-9a-f]{7,40}\.{2,3}([0-9a-f]{7,40})|\* \[new branch\]) +(\S+) -> "
_STATISTICS = r"(?m)^ (?:\d+ files? changed|(?:create|delete) mode \d)"
_LOGGED = (
    r"(?m)^(?:\* |HEAD is now at )?([0-9a-f]{7,40}) (?:\((?:HEAD|tag: |origin/)[^()\n]*\) )?(.+)"
    r"|^commit ([0-9a-f]{7,40})\b.*\n(?:[A-Z]\w+: .*\n){1,6}\n    (.+)"
)
_BRANCH = (
    r"(?m)^(?:On branch |## (?!No commits|HEAD \()|(?:Switched to (?:a new )?branch|Already on) ')"
    r"([^\s']+?)(?:'|\.\.\.|$)"
)


def makes_commits(git: Git) -> bool:
    if git.is_merge and git.arguments.has(*_NO_MERGE_COMMIT) and git.arguments.value("--rebase") != "false":
        return False
    stages_only = git.verb in ("cherry-pick", "revert") and git.arguments.has("-n")
    return git.verb in _MAKERS and not stages_only and not git.arguments.has(*_NO_COMMIT)


def _subject(command: Command, git: Git) -> str:
    """The first paragraph of the message on one line, as git has it. Empty if the shell would have changed it."""
    message = git.arguments.value("-m", "--message") if git.verb in ("commit", "merge") else ""
    if git.arguments.value("-F", "--file") in ("-", "/dev/stdin"):
        message = command.input
    if git.arguments.has("--fixup", "--squash"):
        return "fixup!" if git.arguments.has("--fixup") else "squash!"
    paragraph = re.split(r"\n[ \t\r]*\n", message.strip(), maxsplit=1)[0]
    return "" if re.search(r"\$[({A-Za-z_]", paragraph) else " ".join(map(str.strip, paragraph.split("\n")))


class GitOutput(Generic[Place]):
    """What git printed in one run. Each line about a commit is handed out once."""

    def __init__(self, run: Run[Place]) -> None:
        self._run = run
        self._left = sum(makes_commits(git) and not git.is_merge for git in run.gits.values())
        self._headers = deque(re.finditer(_HEADER, run.output) if self._left else ())
        self._by_subject: defaultdict[str, deque[re.Match[str]]] = defaultdict(deque)
        for header in self._headers:
            self._by_subject[header["subject"].strip()].append(header)
        self._taken: list[re.Match[str]] = []
        merges = [command for command, git in run.gits.items() if git.is_merge and not git.is_quiet]
        endings = re.findall(_MERGE_ENDING, run.output) if merges else []
        self.merge_endings = dict(zip(merges, endings, strict=True)) if len(merges) == len(endings) else {}
        """What each merge or pull said of its result, such as `Already up to date`, if every one said something."""
        self._verbs = Counter(git.verb for git in run.gits.values())
        self._is_blank = not run.output.strip()
        filters = {command.pipe for command in run.commands}
        self._quotes = any(_may_quote(command) for command in run.commands if command not in filters)
        self._refused = any(map(makes_commits, run.gits.values())) and bool(re.search(_REFUSAL, run.output))
        self._log_taken = False

    def commits(self, command: Command, git: Git) -> list[tuple[Commit[Place], bool]]:
        """What a command made or failed to make, each with whether that is certain."""
        run, subject = self._run, _subject(command, git)
        if git.is_merge:
            return self._merge(command, git, Commit(place=run.place, kind="merge", subject=subject))
        if git.verb in ("am", "commit-tree"):  # Neither tells what became of the branch.
            return [] if run.failed(command) else [(Commit(place=run.place), False)]
        kind = "amend" if git.arguments.has("--amend") else "commit"
        commit = Commit(place=run.place, kind=git.verb if git.verb in ("cherry-pick", "revert", "merge") else kind)
        is_quiet = git.is_quiet or bool(command.writes)
        self._left -= 1
        is_doubtful = self._quotes and (self._refused or run.failed(command)) and not run.succeeded(command)
        if (
            not is_quiet
            and not is_doubtful
            and (headers := self._take(subject, many=command.optional or git.verb != "commit"))
        ):
            return [(replace(commit, stat=self._stat_after(header), **_fields(header)), True) for header in headers]
        commit = replace(commit, subject=subject)
        if not is_quiet and self._shows_its_end("commit"):
            stats = re.findall(f"(?m)^{_STAT}", run.output)
            return [(replace(commit, stat=_stat(stats[0]) if len(stats) == 1 else None), True)]
        if run.succeeded(command):  # A wrapper may hide git's exit code.
            is_denied = self._refused and self._verbs["commit"] == 1 and self._verbs.keys() <= {"add", "commit", "push"}
            return [(commit, not is_denied)]
        is_loud = not is_quiet and not command.pipe and not run.truncated and not self._is_blank
        unheard = is_loud and run.ending == "failed" and run.started(command)
        # `git status` says "nothing to commit" too, most of all after a commit.
        refused = self._refused and run.started(command) and (is_loud or "status" not in self._verbs)
        if run.failed(command) or unheard or refused:
            return [(replace(commit, status="failed"), True)]
        return [(commit, False)]

    def _merge(self, command: Command, git: Git, commit: Commit[Place]) -> list[tuple[Commit[Place], bool]]:
        """Success proves no commit, since the branch may only have moved forward."""
        run, ending = self._run, self.merge_endings.get(command, "")
        if run.failed(command):
            return [(replace(commit, status="failed"), True)] if self._refused else []
        if ending and (not self._quotes or run.succeeded(command)):
            return [(commit, True)] if ending.startswith("Merge made") else []
        return [(commit, git.arguments.has("--no-ff") and self._shows_its_end("merge"))]

    def pushed(self) -> list[tuple[str, str]]:
        """Each branch that was pushed, with its new hash unless the branch itself is new."""
        found = [] if self._refused else re.findall(_PUSHED, self._run.output)
        return [(branch, full[:SHORT]) for full, branch in found]

    def reset_to(self) -> str:
        """The hash that a hard reset printed."""
        hashes = re.findall(r"(?m)^HEAD is now at ([0-9a-f]{7})", self._run.output)
        return hashes[0] if len(hashes) == 1 else ""

    def stat_of_head(self, git: Git, short: str) -> Stat | None:
        """What `show --stat` or `log -1 --stat` printed of the commit with this hash, if nothing else can have."""
        is_of_one = git.verb == "show" or (git.verb == "log" and git.arguments.has("-1"))
        is_alone = self._verbs.keys() <= {"add", "commit", "status", "push", "show", "log"} and not self._quotes
        is_asked = git.arguments.has("--stat", "--shortstat") and not git.arguments.has("--")
        stats = re.findall(f"(?m)^{_STAT}", self._run.output) if is_of_one and is_alone and is_asked else []
        return _stat(stats[0]) if len(stats) == 1 and short and short in self._run.output else None

    def _stat_after(self, header: re.Match[str]) -> Stat | None:
        """Git prints it next, after the date of an amended commit or its advice about the author's name."""
        found = _STAT_OF_HEADER.match(self._run.output, header.end())
        return _stat(found.groups("")) if found else None

    def _shows_its_end(self, verb: str) -> bool:
        """Whether the lines that follow a commit's own are there, as after `| tail`, and can be of nothing else."""
        is_alone = self._verbs[verb] == 1 and self._verbs.keys() <= {verb, "add", "status", "push", "checkout"}
        return is_alone and not self._quotes and bool(re.search(_STATISTICS, self._run.output))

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
                found[(subject or title).strip()].add((short or full)[:SHORT])
        self._log_taken = True
        return {subject: hashes.pop() for subject, hashes in found.items() if len(hashes) == 1}

    def head(self, git: Git) -> str:
        """The hash that `rev-parse HEAD` or `log -1` printed, if no other command can have."""
        if self._quotes or sum(self._verbs[verb] for verb in ("log", "show", "rev-parse")) != 1:
            return ""
        if git.verb == "rev-parse":
            hashes = re.findall(r"(?m)^[0-9a-f]{7,40}$", self._run.output) if git.arguments.operands else []
        elif git.arguments.has("-1") and git.arguments.options.keys() <= {"-1", "--oneline", "--stat"}:
            hashes = [short or full for short, _, full, _ in re.findall(_LOGGED, self._run.output)]
        else:
            hashes = []
        return hashes[0][:SHORT] if len(hashes) == 1 else ""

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


def _stat(figures: Sequence[str]) -> Stat:
    return Stat(*(int(figure or 0) for figure in figures))


def _fields(header: re.Match[str]) -> dict[str, str]:
    branch = "" if header["branch"] == "detached HEAD" else header["branch"]
    return {"branch": branch, "hash": header["hash"], "subject": header["subject"].strip()}
