"""A change as a page shows it. Templates see it as `change` (docs/themes.md)."""

from collections.abc import Mapping
from datetime import UTC, datetime
from typing import NamedTuple

from msgspec.structs import replace

from ssg.change.explained import Cause, Change, scope_of
from ssg.gate.change import LEFT_OUT
from ssg.group import Document, document, words
from ssg.group.change_files import ShownFile, asks_behind, show_file
from ssg.group.outcome_view import ShownCheck
from ssg.group.reasons import Ask, Reasons
from ssg.group.short_text import count

_MOST_ASKS = 4
_MOST_COMMITS = 5


class ShownSession(NamedTuple):
    name: str
    id: str
    """Its anchor, which is also the scope of those within it."""
    label: str
    """Such as `Session 2`."""
    document: Document


class ChangeCommit(NamedTuple):
    hash: str
    subject: str
    anchor: str
    """Of the call that made it, if the page has that."""


class ShownChange(NamedTuple):
    title: str
    facts: list[str]
    explained: int
    total: int
    left_out: str
    asks: list[Ask]
    """The prompts behind the most lines, in their order."""
    other_asks: list[Ask]
    commits: list[ChangeCommit]
    other_commits: list[ChangeCommit]
    checks: list[ShownCheck]
    files: list[ShownFile]
    sessions: list[ShownSession]

    @property
    def coverage(self) -> str:
        if not self.total:
            return "The change adds no line that says something."
        percent = self.explained * 100 // self.total
        return f"The sessions explain {self.explained:,} of {count(self.total, 'added line')} ({percent}%)."

    def label(self, ask: Ask) -> str:
        """Such as `Session 2, prompt 5`."""
        if len(self.sessions) == 1:
            return f"Prompt {ask.turn}"
        return f"Session {[it.name for it in self.sessions].index(ask.session) + 1}, prompt {ask.turn}"


def show_change(change: Change) -> ShownChange:
    patch = change.patch
    reasons = {name: Reasons(name, it.transcript, scope_of(name)) for name, it in change.sessions.items()}
    sessions = [
        ShownSession(name, scope_of(name), f"Session {number}", document(it, one_page=True, scope=scope_of(name)))
        for number, (name, it) in enumerate(change.sessions.items(), 1)
    ]
    files = [
        show_file(f"file--{number}", file, sources, counts, reasons)
        for number, (file, sources, counts) in enumerate(zip(patch.files, change.lines, change.counts, strict=True), 1)
    ]
    commits = [
        ChangeCommit(it.hash[:7], it.subject, reasons[cause.session].calls[cause.key].anchor if cause else "")
        for it in patch.commits
        for cause in [change.commits.get(it.hash)]
    ]
    asks, other_asks = _asks(files, list(reasons))
    agents = dict.fromkeys(it.transcript.agent for it in change.sessions.values() if it.transcript.agent)
    sizes = [count(len(commits), "commit"), count(len(files), "file"), count(len(sessions), "session")]
    has_diff = "file-contents" not in change.git.settings.omit
    return ShownChange(
        title=_title(change),
        facts=[*agents, *sizes, f"+{sum(it.added for it in files):,} −{sum(it.removed for it in files):,}"],
        explained=sum(explained for explained, _ in change.counts),
        total=sum(total for _, total in change.counts),
        left_out="" if has_diff else "The author left out the diff.",
        asks=asks,
        other_asks=other_asks,
        commits=commits[:_MOST_COMMITS],
        other_commits=commits[_MOST_COMMITS:],
        checks=_last_checks(change, sessions, reasons),
        files=files,
        sessions=sessions,
    )


def _title(change: Change) -> str:
    subjects = [commit.subject for commit in change.patch.commits if commit.subject not in ("", LEFT_OUT)]
    first = subjects[0] if subjects else "A change"
    if len(change.patch.commits) == 1:
        return first
    return change.patch.branch or f"{first}, and {count(len(change.patch.commits) - 1, 'more commit')}"


def _asks(files: list[ShownFile], names: list[str]) -> tuple[list[Ask], list[Ask]]:
    def place(ask: Ask) -> tuple[int, int]:
        return names.index(ask.session), ask.turn

    asks = asks_behind(stretch for file in files for stretch in file.stretches)
    return sorted(asks[:_MOST_ASKS], key=place), sorted(asks[_MOST_ASKS:], key=place)


def _last_checks(change: Change, sessions: list[ShownSession], reasons: Mapping[str, Reasons]) -> list[ShownCheck]:
    """Those of the session that ran one last. They are stale if any session wrote a line afterwards."""
    never = datetime.min.replace(tzinfo=UTC)
    times = {call.anchor: call.time or never for it in reasons.values() for call in it.calls.values()}
    causes = {it for sources in change.lines for it in sources.values() if isinstance(it, Cause)}
    last_edit = max((reasons[it.session].calls[it.key].time or never for it in causes), default=never)
    outcomes = (session.document.header.outcome for session in reversed(sessions))
    lists = (outcome.checks for outcome in outcomes if outcome and outcome.checks)
    checks = max(lists, key=lambda checks: max(times.get(it.place.id, never) for it in checks), default=())
    return [
        replace(check, stale=True, remark=words.EDITED_AFTER["yes"])
        if never < times.get(check.place.id, never) < last_edit
        else check
        for check in checks
    ]
