"""Finding the sessions that may have a part in a change, and opening them at the gate."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from functools import cached_property
from pathlib import Path

from ssg.change.matching import touches, wrote_new_lines
from ssg.change.search import Search
from ssg.change.targets import Target
from ssg.change.work import Work
from ssg.errors import Problem, SettingsError, SourceError, UnknownFormatError, UsageError
from ssg.gate import Choice, Conversation, OpenLog, Source, find_sources
from ssg.gate.exclusions import NOTHING, Exclusions
from ssg.gate.sources import LoneSources
from ssg.model.patch import Commit
from ssg.readers import read

Opener = Callable[[Source], OpenLog]
_LOOK_BACK = timedelta(days=30)
"""How long before the first commit a session of another checkout may have ended."""
_NAME_LENGTH = 6


@dataclass(eq=False)
class Session:
    """One conversation, by the best of the files that hold it."""

    conversation: Conversation
    work: Work
    twins: list[Conversation] = field(default_factory=list)
    """Its other logs and copies."""
    name: str = ""
    """What the user calls it in an option. It is the same for a log and its copy, and as it grows."""

    @cached_property
    def exclusions(self) -> Exclusions:
        """What any of its files, or the memory of them, says is withheld."""
        found = NOTHING
        for each in (self.conversation, *self.twins):
            found |= each.withheld.everything | Exclusions.of(each.log.in_force()) | Exclusions.of(each.log.asked())
            if each.receipt:
                found |= each.receipt.lacks - each.withheld.forgotten
        return found


def logs_in(places: Sequence[Path]) -> list[Source]:
    """Those that the user named, or that are in the folders named."""
    sources: list[Source] = []
    lone = LoneSources()
    for place in places:
        if not place.exists():
            raise UsageError("does not exist. Give --sessions a log, or a folder of logs.", place)
        found = find_sources(place) if place.is_dir() else [lone.of(place)]
        sources += (it for it in found if not it.path.lower().endswith((".toml", ".toml.txt")))
    return sources


def local_logs(root: Path, commits: Sequence[Commit]) -> list[Source]:
    """The agents' own: all of this checkout, and the recent ones of any other folder."""
    from ssg.readers.local import find_logs

    since = min((commit.authored for commit in commits), default=datetime.now(UTC)) - _LOOK_BACK
    logs = (log for log in find_logs() if log.modified >= since or Path(log.project or root).is_relative_to(root))
    lone = LoneSources()
    return [lone.of(log.path) for log in logs]


def open_sessions(
    sources: Sequence[Source],
    open_log: Opener,
    targets: Sequence[Target],
    commits: Sequence[Commit],
    since: datetime | None,
) -> tuple[list[Session], list[Problem]]:
    """Those that touch the change, each conversation once; and a warning for each log that could not be read."""
    search, problems = Search(targets, commits, since), []
    found: list[Session] = []
    for source in {Path(it.path).resolve(): it for it in sources}.values():
        if not search.may_be_in(Path(source.path)):
            continue
        try:
            found += _sessions_in(source, open_log(source), targets, commits)
        except UnknownFormatError:
            continue
        except _HeldBackError:
            raise
        except SourceError as error:
            problems.append(Problem(error.problem.message, error.problem.file, error.problem.line))
    return _merged(found), problems


class _HeldBackError(SourceError):
    """A log wrote lines of the change, and it is unclear what is withheld of it."""


def _sessions_in(
    source: Source, log: OpenLog, targets: Sequence[Target], commits: Sequence[Commit]
) -> Iterator[Session]:
    fault, count = None, 0
    try:
        for conversation in log.discovered(Choice(), drafts=True):
            count += 1
            if touches(work := Work(conversation.raw), targets, commits):
                yield Session(conversation, work)
        if not count or log.several:
            fault = next((problem for problem in log.problems() if problem.about_settings), None)
    except (SettingsError, SourceError) as error:
        fault = error.problem
    if fault and any(wrote_new_lines(Work(it), targets) for it in read(Path(source.path)).transcripts):
        raise _HeldBackError(fault.message, fault.file or source.path, fault.line)


def _merged(found: Sequence[Session]) -> list[Session]:
    """A copy that was edited by hand stands for its log. Otherwise the longest does, and a log before its copy."""

    def worth(session: Session) -> tuple[bool, int, bool]:
        it = session.conversation
        return it.is_edited_copy, it.fingerprint.passages, not it.log.is_stored

    kept: list[Session] = []
    for session in sorted(found, key=worth, reverse=True):
        own = session.conversation.fingerprint
        same = (
            it for it in kept if it.conversation.fingerprint.matches(own) or own.matches(it.conversation.fingerprint)
        )
        if better := next(same, None):
            better.twins.append(session.conversation)
        else:
            kept.append(session)
    uses = Counter[str]()
    for session in sorted(kept, key=lambda it: (str(it.conversation.raw.started), it.conversation.log.path)):
        name = session.conversation.fingerprint.conversation[:_NAME_LENGTH]
        uses[name] += 1  # Two logs that have no id may start alike.
        session.name = name if uses[name] == 1 else f"{uses[name]}x{name}"
    return kept
