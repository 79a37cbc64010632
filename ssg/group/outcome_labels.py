"""Puts an `Outcome` into words, and chooses the few lines of it that show unfolded."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TypeVar

from msgspec.structs import replace

from ssg.group import words
from ssg.group.outcome_view import NetDiff, ShownCheck, ShownCommit, ShownEdit, ShownOutcome, ShownPullRequest
from ssg.group.overview import Link, Place
from ssg.group.short_text import count, shorten
from ssg.outcome import ChangedFile, Check, Commit, Outcome, PullRequest

MOST_UNFOLDED = 3
"""How many commits, pull requests or checks show unfolded."""
_T = TypeVar("_T")
_STATUS = {"passed": "completed", "failed": "error", "unknown": "unknown"}


def label_outcome(
    outcome: Outcome[Place], calls: set[Place], anchor: str, room: int, has_project: bool
) -> ShownOutcome:
    """A link to one of the `calls` opens its fold. Diffs take at most `room` characters, unless that is 0."""

    def opened(place: Place) -> Place:
        return Place(place.part, f"{place.id}--open") if place in calls else place

    branch = _branch(outcome)
    commits = [_commit(commit, opened(commit.place), branch) for commit in reversed(outcome.commits)]
    standing = [commit for commit in commits if commit.status in ("made", "failed")]
    commits, other_commits = _shown_and_folded(commits, standing)
    newest = sorted(outcome.pull_requests, key=lambda request: request.opened)[::-1]
    requests = [_pull_request(request, opened(request.place)) for request in newest]
    requests, other_requests = _shown_and_folded(requests, requests)
    checks = [_check(check, opened(check.place)) for check in outcome.checks]
    main = [shown for shown, check in zip(checks, outcome.checks, strict=True) if check.main]
    checks, other_checks = _shown_and_folded(checks, sorted(main, key=lambda check: check.status != "error"))
    every_file = (*outcome.files, *outcome.outside)
    diffs = [_net_diff(file, f"{anchor}--diff{number}", opened) for number, file in enumerate(every_file, 1)]
    diffs = list(_diffs_that_fit(diffs, room)) if room else diffs
    made = sum(commit.status == "made" for commit in outcome.commits)
    return ShownOutcome(
        id=anchor,
        summary=", ".join(_summary(outcome, made)),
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
        untested=words.NO_CHECKS if has_project and outcome.changed and not outcome.checks else "",
        files=_by_path(diffs[: len(outcome.files)]),
        outside=_by_path(diffs[len(outcome.files) :]),
        paths=tuple(sorted({file.change.moved_to or file.change.path for file in outcome.files if not file.undone})),
        added=outcome.added,
        removed=outcome.removed,
    )


def _shown_and_folded(items: Sequence[_T], best: Sequence[_T]) -> tuple[tuple[_T, ...], tuple[_T, ...]]:
    """The first few of `best`, and the other items, each in the order of `items`. To fold one would save no room."""
    chosen = set(map(id, best if len(best) == len(items) == MOST_UNFOLDED + 1 else best[:MOST_UNFOLDED]))
    return tuple(item for item in items if id(item) in chosen), tuple(item for item in items if id(item) not in chosen)


def _branch(outcome: Outcome[Place]) -> str:
    """Where the work is, even if the session then went back to another branch."""
    made = (commit.branch for commit in reversed(outcome.commits) if commit.status == "made" and not commit.folder)
    return next(made, "") or outcome.branch


def _summary(outcome: Outcome[Place], commits: int) -> Iterator[str]:
    if outcome.changed:
        stat = f" (+{outcome.added:,} −{outcome.removed:,})" if outcome.added or outcome.removed else ""
        yield words.CHANGED.format(count(outcome.changed, "file")) + stat
    if commits:
        yield count(commits, "commit")
    opened = [request.number for request in outcome.pull_requests if request.opened]
    if opened:
        yield words.OPENED.format(
            words.PULL_REQUEST.format(*opened) if len(opened) == 1 else count(len(opened), "pull request")
        )
    known = [check for check in outcome.checks if check.main and check.status != "unknown"]
    tests = [check for check in known if check.kind == "test"]
    others = [check for check in known if check.kind != "test"]
    for noun, checks in (("tests", tests), ("checks", others)):
        failed = [check for check in checks if check.status == "failed"]
        if failed or (checks and (noun == "tests" or not tests)):
            said = f"{words.CHECK_NOUNS[noun]} {words.CHECK_RESULTS['failed' if failed else 'passed']}"
            is_stale = all(check.edited_after == "yes" for check in failed or checks)
            yield words.BEFORE_LAST_EDIT.format(said) if is_stale else said


def _commit(commit: Commit[Place], place: Place, branch: str) -> ShownCommit:
    went_through = commit.status not in ("failed", "retried")
    remarks = (
        words.COMMIT_KINDS.get(commit.kind),
        words.COMMIT_STATES.get(commit.status),
        commit.quiet and went_through and words.QUIET,
        commit.branch not in ("", branch) and words.ON_BRANCH.format(shorten(commit.branch, 60)),
        commit.folder and words.IN_FOLDER.format(shorten(commit.folder, 60)),
    )
    return ShownCommit(
        place=place,
        status=commit.status,
        hash=commit.hash,
        subject=shorten(commit.subject, 160) or words.NO_SUBJECT,
        remark=_joined(remarks),
    )


def _other_commits(commits: Sequence[ShownCommit], after_some: bool) -> str:
    made = sum(commit.status == "made" for commit in commits)
    failed = sum(commit.status in ("failed", "retried") for commit in commits)
    gone = len(commits) - made - failed
    return _joined(
        (
            made and _more(made, "commit", after_some),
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
        check.folder and words.IN_FOLDER.format(shorten(check.folder, 60)),
        words.SUPERSEDED if check.superseded else words.EDITED_AFTER.get(check.edited_after),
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


def _net_diff(file: ChangedFile[Place], anchor: str, opened: Callable[[Place], Place]) -> NetDiff:
    change = file.change
    edits = []
    for edit in file.edits:
        at = Place(edit.place.part, f"{edit.place.id}--file{edit.index + 1}")
        shown = edit.change if file.unjoined and edit.change.hunks else None
        edits.append(ShownEdit(id=f"{at.id}--net", place=at, change=shown))
    remarks = []
    if file.unjoined:
        remarks.append(Link(opened(file.obstacle or file.edits[0].place), words.UNJOINED[file.unjoined.value]))
    if file.changed_later and not file.undone:
        remarks.append(Link(opened(file.changed_later), words.CHANGED_LATER))
    return NetDiff(
        id=anchor,
        path=f"{change.path} → {change.moved_to}" if change.moved_to else change.path,
        state=words.FILE_STATES.get("undone" if file.undone else change.action, ""),
        added=change.added,
        removed=change.removed,
        change=change if change.hunks else None,
        edits=tuple(edits),
        remarks=tuple(remarks),
    )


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
