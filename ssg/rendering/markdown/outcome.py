"""What came of the session: pull requests, commits, checks, and a net diff for each file."""

from collections.abc import Iterator

from ssg.group import words
from ssg.group.outcome_view import NetDiff, ShownCheck, ShownCommit, ShownOutcome, ShownPullRequest
from ssg.group.short_text import count
from ssg.rendering.markdown import texts
from ssg.rendering.markdown.pieces import Fold, Item, Kind, Part, Piece
from ssg.rendering.markdown.spans import Code, Line, bold, heading, italic, joined, link, paragraph

_CHECK_MARKS = {"completed": "✓", "error": "✕", "unknown": ""}


def outcome(shown: ShownOutcome, limit: int) -> Iterator[Piece]:
    """`limit` is the most lines of a diff."""
    yield heading(3, [words.OUTCOME])
    yield paragraph(joined(shown.summary, [words.ON_BRANCH.format(""), Code(shown.branch)] if shown.branch else ""))
    rows = (
        (words.PULL_REQUESTS, shown.pull_requests, shown.other_pull_requests, shown.other_pull_requests_label),
        (words.COMMITS, shown.commits, shown.other_commits, shown.other_commits_label),
        (words.CHECKS, shown.checks, shown.other_checks, shown.other_checks_label),
    )
    for name, main, others, label in rows:
        title = [paragraph([bold(name)]), *(Item(outcome_line(each)) for each in main)]
        rest = Part(Kind.OUTCOME_LIST, [Fold([label], [Item(outcome_line(each)) for each in others])])
        if main or others:
            yield Part(Kind.OUTCOME, [*title, rest] if others else title)
    yield paragraph([italic(shown.untested)])
    yield paragraph([italic(" ".join(caveat.text for caveat in shown.caveats))])
    if shown.files:
        line = joined(bold(words.FILES_CHANGED), str(len(shown.paths)), texts.diff_stat(shown.added, shown.removed))
        yield Fold(line, [_file(file, limit) for file in shown.files], indented=True)
    if shown.outside:
        line = joined(bold(words.OUTSIDE), count(len(shown.outside), "file"))
        yield Fold(line, [_file(file, limit) for file in shown.outside], indented=True)


def outcome_line(what: ShownPullRequest | ShownCommit | ShownCheck) -> Line:
    match what:
        case ShownPullRequest():
            return joined(joined(Code(what.label), what.title, by=" "), italic(what.remark), list(link(what.url)))
        case ShownCommit():
            figures = joined(what.files, texts.diff_stat(what.added, what.removed), by=" ")
            return joined(joined(Code(what.hash), what.subject, by=" "), figures, italic(what.remark))
        case ShownCheck():
            result = joined(_CHECK_MARKS[what.status], what.result, by=" ")
            return joined(Code(what.command), result, italic(what.remark))


def _file(file: NetDiff, limit: int) -> Piece:
    """Its remarks are about the diff, so they stand above the first one, and go with it."""
    remarks = [italic(" ".join(remark.text for remark in file.remarks))]
    diffs = [
        texts.diff(Kind.NET_DIFF, change, limit, () if place else remarks) for place, change in enumerate(file.diffs)
    ]
    line = joined(Code(file.path), italic(file.state), texts.diff_stat(file.added, file.removed), file.prompts)
    return Part(Kind.FILE, [Fold(line, diffs or [paragraph(remarks)])])
