"""The evidence for a range of commits, or for some lines of a file as it is now."""

from collections.abc import Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

from ssg.change.evidence import Evidence
from ssg.change.git import Origin, Range, Repository
from ssg.change.matching import match
from ssg.change.sessions import Opener, local_logs, logs_in, open_sessions
from ssg.change.targets import Target, targets_of
from ssg.errors import Problem, SourceError, UsageError
from ssg.model import FileChange, Hunk
from ssg.model.diff import compare
from ssg.model.patch import Commit, Patch


class Logs(NamedTuple):
    """Where to look for sessions, and how to open one."""

    open: Opener
    named: Sequence[Path] = ()
    """In place of the agents' own folders and of `copies`."""
    copies: Path | None = None
    """A site's content folder."""


class Gathered(NamedTuple):
    evidence: Evidence
    problems: list[Problem]
    searched: int
    """How many logs."""


def of_range(repository: Repository, text: str, logs: Logs) -> Gathered:
    range = repository.range(text)
    patch = repository.patch(range)
    since = repository.commits("--max-count=1", range.base)[0].authored if range.base else None
    gathered = _gather(repository, patch, targets_of(repository, range, patch), since, logs)
    if not gathered.evidence.authors:
        raise SourceError(f"Found no session that made this change. {where_was_looked(gathered, logs)}")
    return gathered


def of_lines(repository: Repository, file: Path, first: int, last: int | None, logs: Logs) -> Gathered:
    """As a patch that adds those lines. Those that are not committed yet have a commit without a hash."""
    if not file.resolve().is_relative_to(repository.root.resolve()):
        raise UsageError(f"is outside the repository at {repository.root}.", file)
    path = file.resolve().relative_to(repository.root.resolve()).as_posix()
    lines = _origins(repository, path, file)
    if first > len(lines):
        raise UsageError(f"has no line {first:,}. Its last is {len(lines):,}.", file)
    wanted = lines[first - 1 : last]
    commits = sorted({line.commit for line in wanted if line.commit}, key=lambda commit: commit.authored)
    if commits[0].hash:
        repository.require_history_of(commits[0])
    # All lines of those commits count as evidence, since one line alone proves little.
    evidence = [line if line.commit in commits else line._replace(commit=None) for line in lines]
    target = Target(path, evidence, {path, *(line.path for line in wanted)})
    hunk = Hunk(text="\n".join(f"+{line.text}" for line in wanted), new_start=first)
    patch = Patch(commits=tuple(commits), files=(FileChange(path=path, hunks=(hunk,)),))
    return _gather(repository, patch, [target], None, logs)


def where_was_looked(gathered: Gathered, logs: Logs) -> str:
    where = ", ".join(map(str, logs.named)) or "your agents' folders"
    count = "1 log" if gathered.searched == 1 else f"{gathered.searched:,} logs"
    unread = f" {gathered.problems[0]}" if gathered.problems else ""
    return f"ssg looked through {count} in {where}. If the logs are elsewhere, name them with --sessions.{unread}"


def _gather(
    repository: Repository, patch: Patch, targets: list[Target], since: datetime | None, logs: Logs
) -> Gathered:
    if logs.named:
        sources = logs_in(logs.named)
    else:
        sources = local_logs(repository.root, patch.commits)
        sources += logs_in([logs.copies]) if logs.copies and logs.copies.is_dir() else []
    sessions, problems = open_sessions(sources, logs.open, targets, patch.commits, since)
    matches = match([session.work for session in sessions], targets, patch.commits, since)
    return Gathered(Evidence.of(patch, targets, sessions, matches), problems, len(sources))


def _origins(repository: Repository, path: str, file: Path) -> list[Origin]:
    """The working file is compared here, since git would run the repository's filters on it."""
    text = file.read_text(encoding="utf-8", errors="replace")
    if "\0" in text or not text:
        raise UsageError("has no lines of text to explain.", file)
    head, now = repository.commit_id("HEAD"), datetime.now(UTC)
    blamed = repository.blame(Range("", head), path) if repository.has_file(head, path) else []
    committed, uncommitted = iter(blamed), Commit(hash="", subject="", authored=now, committed=now)
    origins: list[Origin] = []
    for sign, line in compare([origin.text for origin in blamed], text.removesuffix("\n").split("\n")):
        origin = Origin(line, uncommitted, path) if sign == "+" else next(committed)
        if sign != "-":
            origins.append(origin)
    return origins
