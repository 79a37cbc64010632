"""What came of a session: its commits, pull requests, checks and net diffs. Only what a call shows is evidence."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import Generic

from ssg.model import Notice, ToolCall
from ssg.outcome.check_results import results
from ssg.outcome.checks import Checks, Moment
from ssg.outcome.commits import Commits
from ssg.outcome.files import Files
from ssg.outcome.findings import ChangedFile, Check, Commit, Outcome, Place, PullRequest, Stat, Unjoined, Verdict
from ssg.outcome.paths import Project
from ssg.outcome.pull_requests import PullRequests
from ssg.outcome.rewrites import Effect, Rewrite, Scope, code_rewrites, rewrites, scripts_run, written_file
from ssg.outcome.runs import STARTS_AFRESH, Event, Run, find_runs, is_gap
from ssg.shell import Command
from ssg.shell.paths import resolve

__all__ = ["ChangedFile", "Check", "Commit", "Outcome", "PullRequest", "Stat", "Unjoined", "Verdict", "outcome_of"]

_BEST_FIRST = ("passed", "unknown", "failed")
_ONLY_LOOK = ("explore", "plan", "explorer", "codebase_investigator")
"""Kinds of subagent that change nothing."""


def outcome_of(
    calls: Iterable[tuple[Place, Event]],
    cwd: str,
    branch: str = "",
    agent: str = "",
    pull_requests: Iterable[str] = (),
    runs: Mapping[int, list[Run[Place]]] | None = None,
) -> Outcome[Place] | None:
    """The outcome of a transcript with this `cwd`, `branch`, `agent` and `pull_requests`; None if nothing came of it.

    `calls` are its tool calls, cuts and notices, each with a place that the result hands back, in the order in which
    they started. A subagent's come before the call that started it or, where it worked beside others and the log has
    times, among theirs by time. A background command stands where it started: the calls that fetch its output are
    found here. A caller that has already asked `find_runs` about these calls passes its `runs`.
    """
    events = list(calls)
    session: _Session[Place] = _Session(Project(cwd), branch, agent)
    if runs is None:
        runs = find_runs(events, session.project, agent)
    for order, (place, event) in enumerate(events):
        if is_gap(event):
            session.add_gap(order, place)
        elif order in runs:
            session.add_runs(order, place, runs[order])
        elif isinstance(event, ToolCall):
            session.add_call(order, place, event)
        elif isinstance(event, Notice):
            session.add_notice(order, place, event)
    outcome = session.outcome(pull_requests)
    if any((outcome.commits, outcome.pull_requests, outcome.checks, outcome.files, outcome.outside)):
        return outcome
    return None


class _Session(Generic[Place]):
    def __init__(self, project: Project, branch: str, agent: str) -> None:
        self.project, self._branch = project, branch
        self._commits: Commits[Place] = Commits(project)
        self._pull_requests: PullRequests[Place] = PullRequests()
        self._checks: Checks[Place] = Checks(project, shell_stays=agent not in STARTS_AFRESH)
        self._check_runs: list[tuple[Place, str, str]] = []
        self._files: Files[Place] = Files(project)
        self._absent_subagents: list[Place] = []
        self._shell_edit: Place | None = None
        self._last_edit = -1
        self._has_gaps = False

    def add_gap(self, order: int, place: Place) -> None:
        self._commits.lose_track()
        self._files.add_gap(place)
        self._checks.maybe_edited = (order, 0)
        self._has_gaps = True

    def add_runs(self, order: int, place: Place, runs: list[Run[Place]]) -> None:
        index = 0
        for run in runs:
            discarded_after = self._commits.add(order, run)
            self._pull_requests.add_run(run, {self._branch, self._commits.branch} - {""})
            checks = results(run)
            found = ((place, runner.kind, result.status) for runner, result in checks.values())
            self._check_runs += sorted(found, key=lambda check: _BEST_FIRST.index(check[2]))
            for command in run.commands:
                index += 1
                self._add_command((order, index), place, command, run, discarded_after.get(command))
                if command in checks:
                    self._checks.add((order, index), run.place, command, *checks[command])

    def _add_command(
        self, moment: Moment, place: Place, command: Command, run: Run[Place], discarded_after: int | None
    ) -> None:
        if git := run.gits.get(command):
            self.project.add_worktree(git)
            self._files.add_git(moment[0], git, run.went_through(command))
            self._checks.add_git(moment, git)
        if (written := written_file(command, run)) and self.project.holds(written.path):
            self._files.add_written(moment[0], place, written)
            self._checks.edited = moment
            return
        if git and discarded_after is not None:
            self._files.discard(Scope(git.folder), after=discarded_after)
        own_scripts = (self._files.text_of_new(resolve(path, command.folder)) for path in scripts_run(command, run))
        for rewrite in (*rewrites(command, run), *code_rewrites("\n".join(own_scripts))):
            self._add_rewrite(moment, place, rewrite)

    def _add_rewrite(self, moment: Moment, place: Place, rewrite: Rewrite) -> None:
        is_own_file = self._files.is_new(rewrite.scope.path)
        if not self._files.add_rewrite(place, rewrite):
            return
        if rewrite.effect == Effect.REMOVES:
            self._checks.remove_file(rewrite.scope.path)
        if rewrite.effect in (Effect.EDITS, Effect.REMOVES, Effect.RESTORES, Effect.RESETS):
            self._checks.edited = moment
        else:
            self._checks.maybe_edited = moment
        is_unseen = rewrite.effect in (Effect.EDITS, Effect.MAY_EDIT)
        if self._shell_edit is None and (is_unseen or (rewrite.effect == Effect.REMOVES and not is_own_file)):
            self._shell_edit = place

    def add_call(self, order: int, place: Place, call: ToolCall) -> None:
        if call.kind == "edit" or call.changes:
            self._last_edit = order
            if self._files.add_edit(order, place, call):
                self._checks.edited = (order, 0)
                self._has_gaps |= not call.changes
                for change in call.changes:
                    if change.action == "delete" or change.moved_to:
                        self._checks.remove_file(resolve(change.path, self.project.folder_of(call)))
            elif call.status is None:  # It may have been made.
                self._checks.maybe_edited = (order, 0)
                self._has_gaps = True
        elif call.kind == "read":
            self._files.add_read(place, call)
        elif call.kind == "run" and call.language and call.status != "declined":
            self._pull_requests.add_call(place, call)
            for rewrite in code_rewrites(call.target):
                self._add_rewrite((order, 0), place, rewrite)
        elif call.kind == "subagent" and _hides_work(call):
            self._absent_subagents.append(place)
            self._checks.maybe_edited = (order, 0)
        elif call.kind == "other":
            if call.tool_name == "commit" and call.status == "completed":
                self._add_reported(order, place, call.output, self._last_edit)
            self._pull_requests.add_call(place, call)

    def add_notice(self, order: int, place: Place, notice: Notice) -> None:
        """Aider has commands of its own for git, and takes the start of a name for the whole."""
        if notice.kind != "command":
            return
        if notice.title.startswith(("/com", "/lint")):
            self._add_reported(order, place, notice.text, order)
        elif notice.title.startswith("/u") and (edits := self._commits.undo_reported(notice.text)):
            self._files.discard(Scope(""), after=edits.start - 1, before=edits.stop)
            self._checks.edited = (order, 0)

    def _add_reported(self, order: int, place: Place, report: str, last_edit: int) -> None:
        if self._commits.add_reported(order, place, report, last_edit):
            self._files.add_commit_of_all(order)

    def outcome(self, pull_requests: Iterable[str]) -> Outcome[Place]:
        files, outside = self._files.found()
        checks, verdicts = self._checks.found()
        return Outcome(
            branch=self._branch or self._commits.branch,
            commits=self._commits.found(),
            may_have_more_commits=self._commits.has_unproven,
            pull_requests=self._pull_requests.found(pull_requests),
            may_have_more_pull_requests=self._pull_requests.has_unproven,
            checks=checks,
            check_runs=tuple(self._check_runs),
            verdicts=verdicts,
            files=files,
            outside=outside,
            edited_since_commit=self._files.edited_after(self._commits.last_order),
            shell_edit=self._shell_edit,
            absent_subagents=tuple(self._absent_subagents),
            has_gaps=self._has_gaps or any(file.unjoined == Unjoined.MASKED_NAME for file in files),
        )


def _hides_work(call: ToolCall) -> bool:
    """Whether it started a subagent that can have changed something, and whose log is not there."""
    kind = call.args.get("subagent_type") or call.args.get("agent_type") or call.tool_name
    return not call.subagent and call.status not in ("error", "declined") and str(kind).lower() not in _ONLY_LOOK
