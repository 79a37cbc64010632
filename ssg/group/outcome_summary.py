"""An `Outcome` in one line, and the sentences that say where its diffs fall short. Git's figures come first."""

from collections.abc import Iterator

from ssg.group import words
from ssg.group.overview import Link, Place
from ssg.group.short_text import count
from ssg.outcome import Outcome, Stat


def summary(outcome: Outcome[Place]) -> str:
    return ", ".join((*_work(outcome), *_opened(outcome), *_verdicts(outcome)))


def net_counts(outcome: Outcome[Place]) -> tuple[int, int]:
    """The lines added and removed in all files. Both are 0 if one file's are not known, or git counted others."""
    if not all(file.is_counted for file in outcome.files):
        return 0, 0
    own = sum(file.change.added for file in outcome.files), sum(file.change.removed for file in outcome.files)
    stats = outcome.stats
    return own if not stats or own == (sum(it.added for it in stats), sum(it.removed for it in stats)) else (0, 0)


def caveats(outcome: Outcome[Place]) -> Iterator[Link]:
    """Where git's figures for the commits match the diffs, nothing is missing from them."""
    stats = outcome.stats
    agrees = _agrees_with_git(outcome)
    if stats:
        largest = max(stats, key=lambda stat: stat.files)
        place = next(commit.place for commit in outcome.commits if commit.stat is largest)
        if largest.files > len(outcome.paths) and outcome.files:
            yield Link(place, words.GIT_HAS_MORE.format(count(largest.files, "file")))
            agrees = False
        elif not agrees and outcome.files and not outcome.edited_since_commit and len(stats) == _made(outcome):
            yield Link(place, words.GIT_DIFFERS)
    if outcome.shell_edit and not (stats and agrees):
        yield Link(outcome.shell_edit, words.SHELL_EDITS)
    if absent := outcome.absent_subagents:
        yield Link(absent[0], words.ABSENT_SUBAGENTS.format(count(len(absent), "subagent")))


def _agrees_with_git(outcome: Outcome[Place]) -> bool:
    """Where one side has no net counts, only the growth in lines can be compared."""
    if any(net_counts(outcome)):
        return True
    committed = len(outcome.paths) - outcome.edited_since_commit
    if len(outcome.stats) == _made(outcome) and sum(stat.files for stat in outcome.stats) < committed:
        return False
    if len(outcome.stats) == 1 and all(file.is_counted for file in outcome.files):
        return outcome.stats[0].added == outcome.stats[0].removed == 0
    growth = sum(edit.change.added - edit.change.removed for file in outcome.files for edit in file.edits)
    return growth == sum(stat.added - stat.removed for stat in outcome.stats)


def _made(outcome: Outcome[Place]) -> int:
    return sum(commit.status == "made" for commit in outcome.commits)


def _work(outcome: Outcome[Place]) -> Iterator[str]:
    made = _made(outcome)
    commits, files = count(made, "commit"), count(len(outcome.paths), "file")
    if outcome.may_have_more_commits:
        commits = words.AT_LEAST.format(commits)
    largest = max(outcome.stats, key=_size, default=None)
    # Where git counted only some commits, the largest of those may be a small part of the work.
    if largest and (len(outcome.stats) == made or 2 * largest.files >= len(outcome.paths)):
        changed = (words.CHANGED if made == 1 else words.ONE_COMMIT_CHANGED).format(count(largest.files, "file"))
        yield f"{commits} ({changed}, +{largest.added:,} −{largest.removed:,})"
        if outcome.edited_since_commit:
            yield words.EDITED_SINCE.format(count(outcome.edited_since_commit, "file"))
        return
    is_partial = outcome.shell_edit or outcome.absent_subagents or outcome.has_gaps
    added, removed = net_counts(outcome)
    if outcome.paths and is_partial:
        yield words.AT_LEAST.format(words.CHANGED.format(files))
    elif outcome.paths:
        yield words.CHANGED.format(files) + (f" (+{added:,} −{removed:,})" if added or removed else "")
    elif outcome.files and not is_partial and not made:
        yield words.NO_NET_CHANGE
    if made:
        yield commits


def _size(stat: Stat) -> int:
    return stat.files + stat.added + stat.removed


def _opened(outcome: Outcome[Place]) -> Iterator[str]:
    opened = [request.number for request in outcome.pull_requests if request.opened]
    if len(opened) == 1:
        yield words.OPENED.format(words.PULL_REQUEST.format(*opened))
    elif opened:
        phrase = words.OPENED.format(count(len(opened), "pull request"))
        yield words.AT_LEAST.format(phrase) if outcome.may_have_more_pull_requests else phrase


def _verdicts(outcome: Outcome[Place]) -> Iterator[str]:
    for verdict in outcome.verdicts:
        said = f"{words.CHECK_NOUNS[verdict.of]} {words.CHECK_RESULTS[verdict.status]}"
        yield words.VERDICT_AGES[verdict.edited_after].format(said)
