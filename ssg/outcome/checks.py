"""The last result of each test or check command, and which of them tell the most."""

from __future__ import annotations

import shlex
from collections import defaultdict
from collections.abc import Iterable
from typing import Generic, NamedTuple, get_args

from msgspec.structs import replace

from ssg.outcome.check_results import Result
from ssg.outcome.findings import Check, CheckKind, Place
from ssg.outcome.paths import Project
from ssg.outcome.runners import Runner
from ssg.shell import Command

Moment = tuple[int, int]
"""The index of an event, and of a command in its script."""


class _Entry(NamedTuple, Generic[Place]):
    moment: Moment
    runner: Runner
    check: Check[Place]


class Checks(Generic[Place]):
    """Follows a session's tests and checks, in order."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self._last: defaultdict[Runner, dict[str, _Entry[Place]]] = defaultdict(dict)
        """For each command, its last run in each folder, oldest first."""

    def add(self, moment: Moment, place: Place, command: Command, runner: Runner, result: Result) -> None:
        folder = self._project.relative(command.folder)
        by_folder = self._last[runner]
        # A shell may stay where an earlier call left it, so only runs that name different folders are kept apart.
        same = [folder, ""] if folder or "" in by_folder else [next(reversed(by_folder), "")]
        earlier = [entry.check for name in same if (entry := by_folder.pop(name, None))]
        check = Check(
            place=place,
            command=shlex.join(command.typed),
            kind=runner.kind,
            status=result.status,
            counts=result.counts,
            folder=folder,
            runs=1 + sum(check.runs for check in earlier),
        )
        by_folder[folder] = _Entry(moment, runner, check)

    def ranked(self, edited: Moment, maybe_edited: Moment) -> tuple[Check[Place], ...]:
        """Given when the project's files last changed, and when they last may have."""
        entries = [entry for by_folder in self._last.values() for entry in by_folder.values()]
        entries.sort(key=lambda entry: entry.moment, reverse=True)
        checks = [
            replace(check, edited_after="yes" if edited > moment else "maybe" if maybe_edited > moment else "no")
            for moment, _, check in entries
        ]
        checks = _mark_main(zip((entry.runner for entry in entries), checks, strict=True))
        kinds = get_args(CheckKind)
        return tuple(sorted(checks, key=lambda check: (not check.main, check.superseded, kinds.index(check.kind))))


def _mark_main(newest_first: Iterable[tuple[Runner, Check[Place]]]) -> list[Check[Place]]:
    """Say which checks are superseded, and which are main.

    Main are, for each test runner and each other kind, the newest run and the newest of a whole suite; and the newest
    failure, unless an edit and a pass of its kind both came after it. Of the other kinds, only a result is worth it.
    """
    marked: list[Check[Place]] = []
    passed_suites: set[tuple[str, str, frozenset[str]]] = set()
    passed_kinds: set[CheckKind] = set()
    failing: set[str] = set()
    covers_suite: dict[str, bool] = {}
    """For each group with a main check, whether that covers a whole suite."""
    for runner, check in newest_first:
        is_part, options = runner.scope()
        suite = (runner.name, check.folder, options)
        group = runner.name if check.kind == "test" else check.kind
        superseded = suite in passed_suites
        is_mended = check.edited_after == "yes" and check.kind in passed_kinds
        is_open_failure = check.status == "failed" and not is_mended and group not in failing
        is_news = group not in covers_suite or (check.kind == "test" and not is_part and not covers_suite[group])
        is_worth_showing = check.status != "unknown" or check.kind == "test"
        main = not superseded and (is_open_failure or (is_news and is_worth_showing))
        if main:
            failing |= {group} if check.status == "failed" else set()
            covers_suite[group] = covers_suite.get(group, False) or not is_part
        if check.status == "passed":
            passed_kinds.add(check.kind)
            if not is_part:
                passed_suites.add(suite)
        marked.append(replace(check, superseded=superseded, main=main))
    return marked
