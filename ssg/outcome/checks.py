"""The runs of tests and checks that tell the result, and what they come to.

A run replaces an earlier one if it covers the same tests, with the same options and variables or more.
"""

from __future__ import annotations

import posixpath
import re
import shlex
from collections.abc import Iterator
from itertools import pairwise
from typing import Generic, Literal, NamedTuple, get_args

from msgspec.structs import replace

from ssg.outcome.arguments import Git
from ssg.outcome.check_results import Result
from ssg.outcome.findings import Check, CheckKind, Place, Staleness, Verdict
from ssg.outcome.paths import Project
from ssg.outcome.runners import Runner
from ssg.outcome.suites import Suite, suite_of
from ssg.shell import Command
from ssg.shell.paths import resolve

Moment = tuple[int, int]
"""The index of an event, and of a command in its script."""

_MAX_OPEN = 200
"""Each run is compared with this many earlier ones at most."""
_PLUMBING = re.compile(r"(?i)(?:\w*(?:PATH|CACHE|COLOR|HOME|_DIR|TMPDIR)\w*|CI|TERM|LANG|LC_\w+)=")
"""Variables that say nothing of what was tested."""
_PROGRAM_FOLDER = re.compile(r"^(?:/|[A-Z]:|\./node_modules).*[/\\]\.?bin[/\\](?=[\w-]+(?:\.exe)?$)")
_FOLDER_OPTIONS = ("-C", "--prefix", "--dir", "--directory", "--cwd", "--manifest-path", "--package-path")
_SCRIPT_ENDINGS = (".sh", ".ps1", ".py", ".js", ".mjs", ".ts")
_COMPILE_FIRST = ("cargo", "go", "dotnet", "swift", "mix")
"""Tools whose tests and lints pass only if the code builds."""


class _Entry(NamedTuple, Generic[Place]):
    moment: Moment
    runner: Runner
    suite: Suite
    printed_by: frozenset[str]
    is_elsewhere: bool
    """It ran outside the project or on another machine, where the files may be other ones."""
    check: Check[Place]

    def is_like(self, other: _Entry[Place]) -> bool:
        """Whether both are runs of one runner, be it through a script."""
        names = self.printed_by | {self.runner.name}
        return self.check.kind == other.check.kind and not names.isdisjoint(other.printed_by | {other.runner.name})


class Checks(Generic[Place]):
    """Follows a session's tests and checks, in order."""

    def __init__(self, project: Project, shell_stays: bool) -> None:
        self.edited: Moment = (-1, 0)
        """When the project's files last changed."""
        self.maybe_edited: Moment = (-1, 0)
        self._project, self._shell_stays = project, shell_stays
        self._open: list[_Entry[Place]] = []
        """The runs that no later one has covered, oldest first."""
        self._before_stash: list[_Entry[Place]] | None = None
        self._before_checkout: list[_Entry[Place]] | None = None
        self._checked_out: Moment = (-1, 0)

    def add_git(self, moment: Moment, git: Git) -> None:
        """What runs while the work is stashed, or on a visit to another commit, says nothing of the work."""
        if git.verb in ("checkout", "switch") and not git.paths and not git.starts_branch:
            if self._before_checkout is not None and self.edited < self._checked_out:
                self._open, self._before_checkout = self._before_checkout, None
            else:
                self._before_checkout, self._checked_out = self._open.copy(), moment
        if git.verb != "stash":
            return
        action = "".join(git.arguments.operands[:1])
        if action in ("", "push", "save"):
            self._before_stash = self._open.copy()
        elif action in ("pop", "apply") and self._before_stash is not None:
            self._open, self._before_stash = self._before_stash, None

    def remove_file(self, path: str) -> None:
        """No later run can name a file that is gone, so a run of the other files is all that can be asked."""
        path = self._project.relative(path)
        for at, entry in enumerate(self._open):
            rest = frozenset(name for name in entry.suite.paths if posixpath.join(entry.check.folder, name) != path)
            if rest:
                self._open[at] = entry._replace(suite=entry.suite._replace(paths=rest))

    def add(self, moment: Moment, place: Place, command: Command, runner: Runner, result: Result) -> None:
        scripts = (resolve(word, command.folder) for word in command.typed if word.endswith(_SCRIPT_ENDINGS))
        named = (path for option, path in pairwise(command.words) if option in _FOLDER_OPTIONS)
        folder = resolve(next(named, "."), command.folder)
        is_in_loop = command.optional and re.match(r"\$\{?\w", folder)
        if not is_in_loop and any(self._project.is_scratch(path) for path in (folder, *scripts)):
            return
        typed = [*(f"{name}={value}" for name, value in command.variables.items()), *command.typed]
        typed = [_PROGRAM_FOLDER.sub("", word) for word in typed if not _PLUMBING.match(word) and word != "env"]
        variables = [word for word in typed[: -len(command.words)] if re.match(r"\w+=", word)]
        check = Check(
            place=place,
            command=" ".join(shlex.quote(word) if re.search(r"[\s|&;<>]|^$", word) else word for word in typed),
            kind=runner.kind,
            status=result.status,
            counts=result.counts,
            folder="another machine" if "ssh" in command.wrappers else self._project.relative(command.folder),
        )
        is_elsewhere = "ssh" in command.wrappers or not self._project.holds(folder)
        new = _Entry(moment, runner, suite_of(runner, variables), result.printed_by, is_elsewhere, check)
        self._open = [old for old in self._open[-_MAX_OPEN:] if not self._ends(new, old)] + [new]

    def _ends(self, new: _Entry[Place], old: _Entry[Place]) -> bool:
        """Whether a run makes an earlier one old news."""
        folders = {new.check.folder, old.check.folder}
        # A shell may stay where an earlier call left it, so a run that names no folder may be in any of the project's.
        is_anywhere = self._shell_stays and "" in folders and not new.is_elsewhere and not old.is_elsewhere
        if len(folders) > 1 and not is_anywhere:
            return False
        if new.check.status == "unknown" and old.check.status != "unknown" and self.edited < old.moment:
            return False
        if (new.check.status, old.check.status) == ("failed", "passed") and new.suite.options > old.suite.options:
            return False
        if new.runner.name == old.runner.name:
            return new.suite.covers(old.suite)
        if new.check.status != "passed" or not new.suite.is_whole:
            return False
        if old.runner.name in new.printed_by and new.check.kind == "test":  # A script ran the whole suite.
            return new.runner.name.endswith(" test") and new.suite.covers(old.suite)
        tool = new.runner.name.split()[0]
        is_failed_build = old.check.kind == "build" and old.check.status == "failed"
        return is_failed_build and tool in _COMPILE_FIRST and old.runner.name.startswith(f"{tool} ")

    def found(self) -> tuple[tuple[Check[Place], ...], tuple[Verdict, ...]]:
        entries = [
            entry._replace(check=replace(entry.check, edited_after=self._staleness(entry.moment)))
            for entry in reversed(self._open)
        ]
        entries = [entry for entry in entries if entry.check.status != "unknown" or not entry.is_elsewhere]
        tests = [entry for entry in entries if entry.check.kind == "test"]
        shown_tests = list(_telling(tests))
        others = [entry for entry in entries if entry.check.kind != "test"]
        shown_others = list(_telling([entry for entry in others if _is_worth_telling(entry, others)]))
        of_tests = _verdict("tests", shown_tests, tests)
        of_others = _verdict("checks", shown_others, entries)
        is_any_open = any(entry.check.status != "passed" for entry in others)
        if of_others and of_others.status == "passed" and (tests or is_any_open):
            of_others = None
        kinds = get_args(CheckKind)
        checks = sorted((entry.check for entry in shown_tests + shown_others), key=lambda it: kinds.index(it.kind))
        return tuple(checks), tuple(filter(None, (of_tests, of_others)))

    def _staleness(self, moment: Moment) -> Staleness:
        if self.edited > moment:
            return "yes"
        return "maybe" if self.maybe_edited > moment else "no"


def _is_worth_telling(lint: _Entry[Place], others: list[_Entry[Place]]) -> bool:
    """A lint or a build needs a result, and one from before an edit must not have been tried again."""
    is_retried = any(other.moment > lint.moment and other.is_like(lint) for other in others)
    is_old_failure = lint.check.status == "failed" and lint.check.edited_after == "yes" and is_retried
    return lint.check.status != "unknown" and not is_old_failure


def _telling(newest_first: list[_Entry[Place]]) -> Iterator[_Entry[Place]]:
    """For each runner: the last full run in each folder, the last failure, and the partial runs of the last call."""
    shown: list[_Entry[Place]] = []
    for entry in newest_first:
        alike = [other for other in shown if other.is_like(entry) and other.is_elsewhere == entry.is_elsewhere]
        if entry.check.status == "failed":
            is_news = not any(other.check.status == "failed" for other in alike)
        elif entry.suite.is_whole:
            rivals = (other for other in alike if other.suite.is_whole and other.check.status != "unknown")
            is_news = not any(
                (it.runner.name, it.check.folder) == (entry.runner.name, entry.check.folder) for it in rivals
            )
        else:
            later = [other for other in alike if other.moment[0] != entry.moment[0] or other.suite.is_whole]
            is_last = all(other.check.status == "unknown" for other in later)
            is_news = not alike or (is_last and entry.check.status == "passed")
        if is_news:
            shown.append(entry)
    for entry in shown:
        # Beside a full run that still holds, a run of a part adds nothing.
        holding = (it for it in shown if it.suite.is_whole and it.check.status == "passed" and it.is_like(entry))
        is_extra = not entry.suite.is_whole and any(it.check.edited_after == "no" for it in holding)
        if entry.check.status == "failed" or not is_extra:
            yield entry


def _verdict(of: Literal["tests", "checks"], shown: list[_Entry[Place]], every: list[_Entry[Place]]) -> Verdict | None:
    """None unless the evidence is plain. The lists are newest first."""
    failures = [entry for entry in shown if entry.check.status == "failed"]
    for failure in failures:
        later = [entry for entry in every if entry.moment > failure.moment and entry.check.status != "failed"]
        is_stale = failure.check.edited_after != "no"
        # An agent often makes one test fail on purpose, and then changes the code.
        may_be_mended = any(map(failure.is_like, later)) or (is_stale and (later or not failure.suite.is_whole))
        # Where the whole passes, a run that fails only with other variables, or a part with other options, is a trial.
        wholes = (it for it in every if it.suite.is_whole and it.check.status == "passed" and it.is_like(failure))
        extras = (extra for it in wholes for extra in failure.suite.options - it.suite.options)
        is_trial = any(not failure.suite.is_whole or not extra.startswith("-") for extra in extras)
        if not (may_be_mended or is_trial or failure.is_elsewhere):
            return Verdict(of=of, status="failed", edited_after=failure.check.edited_after)
    own = [entry for entry in shown if not entry.is_elsewhere]
    if failures or not own or any(entry.check.status == "unknown" for entry in own):
        return None
    whole = [entry for entry in own if entry.suite.is_whole]
    oldest = whole[-1] if whole and of == "tests" else own[0]
    what = "selected tests" if of == "tests" and not whole else of
    return Verdict(of=what, status="passed", edited_after=oldest.check.edited_after)
