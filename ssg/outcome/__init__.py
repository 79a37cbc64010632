"""What came of a session: its commits, pull requests, checks and net diffs. Only what a call shows is evidence."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Generic

from ssg.model import ToolCall
from ssg.outcome.check_results import results
from ssg.outcome.checks import Checks, Moment
from ssg.outcome.commits import Commits
from ssg.outcome.files import Files
from ssg.outcome.findings import ChangedFile, Check, Commit, Counts, Edit, Outcome, Place, PullRequest, Unjoined
from ssg.outcome.paths import Project
from ssg.outcome.pull_requests import PullRequests
from ssg.outcome.rewrites import code_rewrites, rewrites
from ssg.outcome.runs import Event, Run, find_runs, is_gap

__all__ = ["ChangedFile", "Check", "Commit", "Counts", "Edit", "Outcome", "PullRequest", "Unjoined", "outcome_of"]


def outcome_of(
    calls: Iterable[tuple[Place, Event]], cwd: str, branch: str = "", agent: str = ""
) -> Outcome[Place] | None:
    """The outcome of a transcript with this `cwd`, `branch` and `agent`; None if nothing came of it.

    `calls` are its tool calls, cuts and notices, each with a place that the result hands back, in the order in which
    they started. A subagent's come before the call that started it or, where it worked beside others and the log has
    times, among theirs by time. A background command stands where it started: the calls that fetch its output are
    found here.
    """
    events = list(calls)
    session: _Session[Place] = _Session(Project(cwd), branch)
    runs = find_runs(events, session.project, agent)
    for order, (place, event) in enumerate(events):
        if is_gap(event):
            session.add_gap(order, place)
        elif order in runs:
            session.add_run(order, place, runs[order])
        elif isinstance(event, ToolCall):
            session.add_call(order, place, event)
    outcome = session.outcome()
    return (
        outcome
        if any((outcome.commits, outcome.pull_requests, outcome.checks, outcome.files, outcome.outside))
        else None
    )


class _Session(Generic[Place]):
    def __init__(self, project: Project, branch: str) -> None:
        self.project, self._branch = project, branch
        self._commits: Commits[Place] = Commits(project)
        self._pull_requests: PullRequests[Place] = PullRequests()
        self._checks: Checks[Place] = Checks(project)
        self._files: Files[Place] = Files(project)
        self._edited: Moment = (-1, 0)
        self._maybe_edited: Moment = (-1, 0)

    def add_gap(self, order: int, place: Place) -> None:
        self._commits.lose_track()
        self._files.add_gap(place)
        self._maybe_edited = (order, 0)

    def add_run(self, order: int, place: Place, run: Run[Place]) -> None:
        self._commits.add(order, run)
        self._pull_requests.add_run(run, {self._branch, self._commits.branch} - {""})
        checks = results(run)
        for index, command in enumerate(run.commands):
            for rewrite in rewrites(command, run):
                if self._files.add_rewrite(place, rewrite):
                    self._maybe_edited = (order, index)
            if command in checks:
                self._checks.add((order, index), run.place, command, *checks[command])

    def add_call(self, order: int, place: Place, call: ToolCall) -> None:
        if call.kind == "edit" or call.changes:
            if self._files.add_edit(place, call):
                self._edited = (order, 0)
        elif call.kind == "read":
            self._files.add_read(place, call)
        elif call.kind == "run" and call.language and call.status != "declined":
            for rewrite in code_rewrites(call.target):
                if self._files.add_rewrite(place, rewrite):
                    self._maybe_edited = (order, 0)
        elif call.kind == "other":
            self._commits.add_call(place, call)
            self._pull_requests.add_call(place, call)

    def outcome(self) -> Outcome[Place]:
        files, outside = self._files.found()
        return Outcome(
            branch=self._branch or self._commits.branch,
            commits=self._commits.found(),
            pull_requests=self._pull_requests.found(),
            checks=self._checks.ranked(self._edited, self._maybe_edited),
            files=files,
            outside=outside,
        )
