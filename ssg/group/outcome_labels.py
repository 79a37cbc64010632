"""Puts an `Outcome` into words, and chooses the few lines of it that show unfolded."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import TypeVar

from msgspec.structs import replace

from ssg.group import words
from ssg.group.node import Place, PromptLink
from ssg.group.outcome_summary import caveats, net_counts, summary
from ssg.group.outcome_view import NetDiff, ShownCheck, ShownCommit, ShownEdit, ShownOutcome, ShownPullRequest
from ssg.group.overview import Link
from ssg.group.short_text import count, shorten
from ssg.outcome import ChangedFile, Check, Commit, Outcome, PullRequest, Stat

MOST_UNFOLDED = 3
"""How many commits, pull requests or checks show unfolded."""
_MOST_CHECKS = 8
_T = TypeVar("_T")
_STATUS = {"passed": "completed", "failed": "error", "unknown": "unknown"}


def label_outcome(
    outcome: Outcome[Place],
    opened: Callable[[Place], Place],
    prompts: Mapping[str, PromptLink],
    anchor: str,
    room: int,
    has_project: bool,
) -> ShownOutcome:
    """`opened` gives the link that opens a call's fold. Diffs take at most `room` characters, unless that is 0."""
    branch = _branch(outcome)
    commits = [_commit(commit, opened(commit.place), branch) for commit in reversed(outcome.commits)]
    standing = [commit for commit in commits if commit.status in ("made", "failed")]
    commits, other_commits = _shown_and_folded(commits, standing)
    newest = sorted(outcome.pull_requests, key=lambda request: request.opened)[::-1]
    requests = [_pull_request(request, opened(request.place or Place(1, anchor))) for request in newest]
    requests, other_requests = _shown_and_folded(requests, requests)
    checks = [_check(check, opened(check.place)) for check in outcome.checks]
    # Only a lint or a build that passed may be folded.
    at_rest = sum(check.kind == "test" or check.status == "failed" for check in outcome.checks)
    failures_first = sorted(checks, key=lambda check: check.status != "error")
    checks, other_checks = _shown_and_folded(checks, failures_first, min(max(at_rest, MOST_UNFOLDED), _MOST_CHECKS))
    every_file = (*outcome.files, *outcome.outside)
    diffs = [_net_diff(file, f"{anchor}--diff{number}", opened, prompts) for number, file in enumerate(every_file, 1)]
    diffs = list(_diffs_that_fit(diffs, room)) if room else diffs
    made = sum(commit.status == "made" for commit in outcome.commits)
    added, removed = net_counts(outcome)
    is_all_seen = has_project and not outcome.absent_subagents
    return ShownOutcome(
        id=anchor,
        summary=summary(outcome),
        branch=shorten(branch, 120),
        commits=commits,
        other_commits=other_commits,
        other_commits_label=_other_commits(other_commits, bool(commits)),
        commits_made=made,
        pull_requests=requests,
        other_pull_requests=other_requests,
        checks=checks,
        other_checks=other_checks,
        other_checks_label=_more(len(other_checks), "check", bool(checks)),
        untested=words.NO_CHECKS if is_all_seen and outcome.paths and not outcome.check_runs else "",
        files=_by_path(diffs[: len(outcome.files)]),
        outside=_by_path(diffs[len(outcome.files) :]),
        paths=outcome.paths,
        added=added,
        removed=removed,
        caveats=tuple(Link(opened(caveat.place), caveat.text) for caveat in caveats(outcome)),
    )


def _shown_and_folded(
    items: Sequence[_T], best: Sequence[_T], most: int = MOST_UNFOLDED
) -> tuple[tuple[_T, ...], tuple[_T, ...]]:
    """The first few of `best`, and the other items, each in the order of `items`. To fold one would save no room."""
    chosen = set(map(id, best if len(best) == len(items) == most + 1 else best[:most]))
    return tuple(item for item in items if id(item) in chosen), tuple(item for item in items if id(item) not in chosen)


def _branch(outcome: Outcome[Place]) -> str:
    """Where the work is, even if the session then went back to another branch."""
    made = (commit.branch for commit in reversed(outcome.commits) if commit.status == "made" and not commit.folder)
    return next(made, "") or outcome.branch


def _commit(commit: Commit[Place], place: Place, branch: str) -> ShownCommit:
    remarks = (
        words.COMMIT_KINDS.get(commit.kind),
        words.COMMIT_STATES.get(commit.status),
        commit.rebased and commit.status == "made" and words.REBASED,
        commit.branch not in ("", branch) and words.ON_BRANCH.format(shorten(commit.branch, 120)),
        commit.folder and words.IN_FOLDER.format(shorten(commit.folder, 120)),
    )
    stat = commit.stat or Stat(0, 0, 0)
    return ShownCommit(
        place=place,
        status=commit.status,
        hash=commit.hash,
        subject=shorten(commit.subject, 160) or words.NO_SUBJECT,
        remark=_joined(remarks),
        files=count(stat.files, "file") if stat.files else "",
        added=stat.added,
        removed=stat.removed,
    )


def _other_commits(commits: Sequence[ShownCommit], after_some: bool) -> str:
    made = sum(commit.status == "made" for commit in commits)
    failed = sum(commit.status in ("failed", "retried") for commit in commits)
    doubtful = sum(commit.status == "doubtful" for commit in commits)
    gone = len(commits) - made - failed - doubtful
    return _joined(
        (
            made and _more(made, "commit", after_some),
            doubtful and words.DOUBTFUL.format(count(doubtful, "commit")),
            gone and words.REPLACED.format(gone),
            failed and count(failed, words.FAILED_ATTEMPT),
        )
    )


def _pull_request(request: PullRequest[Place], place: Place) -> ShownPullRequest:
    status = "opened" if request.opened else "linked"
    return ShownPullRequest(
        place=place,
        status=status,
        url=request.url,
        label=f"#{request.number}",
        title=shorten(request.title, 160),
        remark=words.PULL_REQUEST_STATES[status],
    )


def _check(check: Check[Place], place: Place) -> ShownCheck:
    remarks = (
        check.folder and words.IN_FOLDER.format(shorten(check.folder, 120)),
        words.EDITED_AFTER.get(check.edited_after),
    )
    return ShownCheck(
        place=place,
        status=_STATUS[check.status],  # pyright: ignore[reportArgumentType]
        command=shorten(check.command, 120),
        result=_result(check),
        remark=_joined(remarks),
        stale=check.edited_after != "no",
    )


def _result(check: Check[Place]) -> str:
    """The counts, after the verdict where they alone would suggest another."""
    verdict, counts = words.CHECK_RESULTS[check.status], check.counts
    if not counts:
        return verdict
    if counts.unit == "problems":
        return f"{verdict}, {count(counts.failed, 'problem')}" if counts.failed else verdict
    amounts = {"failed": counts.failed, "passed": counts.passed, "skipped": counts.skipped}
    figures = [
        f"{count(amount, 'package') if counts.unit == 'packages' else f'{amount:,}'} {words.CHECK_RESULTS[kind]}"
        for kind, amount in amounts.items()
        if amount
    ]
    suggested = next((kind for kind in ("failed", "passed") if amounts[kind]), "")
    return ", ".join(figures if suggested == check.status else [verdict, *figures])


def _more(number: int, noun: str, after_some: bool) -> str:
    return count(number, words.MORE.format(noun) if after_some else noun)


def _net_diff(
    file: ChangedFile[Place], anchor: str, opened: Callable[[Place], Place], prompts: Mapping[str, PromptLink]
) -> NetDiff:
    change = file.change
    edits = []
    for number, edit in enumerate(file.edits, 1):
        shown = edit.change if file.unjoined and edit.change.hunks else None
        prompt = prompts.get(edit.place.id)
        if edit.index is None:
            edits.append(ShownEdit(id=f"{anchor}--edit{number}", place=opened(edit.place), change=shown, prompt=prompt))
        else:
            at = Place(edit.place.part, f"{edit.place.id}--file{edit.index + 1}")
            edits.append(ShownEdit(id=f"{at.id}--net", place=at, change=shown, prompt=prompt))
    remarks = []
    if file.unjoined:
        remarks.append(Link(opened(file.obstacle or file.edits[0].place), words.UNJOINED[file.unjoined.value]))
    if file.changed_later:
        remarks.append(Link(opened(file.changed_later), words.CHANGED_LATER))
    return NetDiff(
        id=anchor,
        path=f"{change.path} → {change.moved_to}" if change.moved_to else change.path,
        state=_state(file),
        added=change.added,
        removed=change.removed,
        change=change if change.hunks else None,
        edits=tuple(edits),
        remarks=tuple(remarks),
    )


def _state(file: ChangedFile[Place]) -> str:
    """A file whose net counts are not known says how it was changed instead."""
    state = words.FILE_STATES.get("undone" if file.undone else file.change.action, "")
    if file.is_counted or file.change.action == "delete":
        return state
    is_written = all(edit.index is None for edit in file.edits)
    return _joined((state, words.WRITTEN if is_written else count(len(file.edits), "edit")))


def _diffs_that_fit(files: Iterable[NetDiff], room: int) -> Iterator[NetDiff]:
    """A file whose diffs do not fit in what is left keeps only its links."""
    for file in files:
        size = sum(len(hunk.text) for change in file.diffs for hunk in change.hunks)
        if size <= room:
            room -= size
            yield file
        else:
            edits = tuple(replace(edit, change=None) for edit in file.edits)
            yield replace(file, change=None, edits=edits, remarks=(Link(edits[0].place, words.NO_ROOM), *file.remarks))


def _by_path(files: Iterable[NetDiff]) -> tuple[NetDiff, ...]:
    return tuple(sorted(files, key=lambda file: file.path))


def _joined(phrases: Iterable[object]) -> str:
    """The phrases with commas between, without those that are empty or false."""
    return ", ".join(str(phrase) for phrase in phrases if phrase)
