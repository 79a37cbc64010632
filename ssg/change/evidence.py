"""From what the logs and git show, to what may be said of it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cached_property
from typing import NamedTuple

from ssg.change.explained import Cause, Change, Source, count_explained, with_neighbours
from ssg.change.matching import Author, Matches, wrote_new_lines
from ssg.change.sessions import Session
from ssg.change.targets import Target
from ssg.change.turns import bearing_turns, in_ranges, prompts_of
from ssg.gate import Cleared
from ssg.gate.change import LineKey, Withholding, clear_patch, has_unknown_gaps, withheld_calls
from ssg.gate.excerpt import as_ranges
from ssg.gate.exclusions import NOTHING, Exclusions
from ssg.model import FileChange
from ssg.model.calls import calls_of
from ssg.model.patch import Patch, is_lock_file, lines_of, path_of
from ssg.settings import PageSettings, Settings


class Wish(NamedTuple):
    """What the sender, or an earlier link, asks of one session."""

    turns: frozenset[int] | None = None
    """None for those that bear on the change."""
    exclusions: Exclusions = NOTHING


@dataclass
class Evidence:
    """Nothing in it is redacted. Only `clear` lets any of its text out."""

    patch: Patch
    targets: Sequence[Target]
    sessions: list[Session]
    """Those that made the change, in order; then any others that wrote some of its new lines and withhold something."""
    matches: Matches

    @classmethod
    def of(cls, patch: Patch, targets: Sequence[Target], sessions: Sequence[Session], matches: Matches) -> "Evidence":
        def start(session: Session) -> tuple[bool, datetime, str]:
            calls = matches.calls_of(session.work)
            return not calls, min((it.time for it in calls if it.time), default=datetime.now(UTC)), session.name

        def is_involved(session: Session) -> bool:
            withholds = session.exclusions or has_unknown_gaps(session.conversation)
            return bool(matches.calls_of(session.work) or (withholds and wrote_new_lines(session.work, targets)))

        return cls(patch, targets, sorted(filter(is_involved, sessions), key=start), matches)

    @property
    def authors(self) -> list[Session]:
        return [session for session in self.sessions if self.matches.calls_of(session.work)]

    def exclusions_of(self, session: Session, wish: Wish) -> Exclusions:
        return session.conversation.applicable(session.exclusions | wish.exclusions)

    def turns_of(self, session: Session, wish: Wish) -> set[int]:
        """Those that the page is to have. An excerpt in the session's own settings narrows them."""
        exclusions, transcript = self.exclusions_of(session, wish), session.work.transcript
        if exclusions.draft:
            return set()
        turns = set(prompts_of(transcript))
        if own := session.conversation.log.asked().turns:
            turns = in_ranges(turns, own)
        turns -= in_ranges(turns, ",".join(exclusions.omit_turns))
        if wish.turns is not None:
            return turns & wish.turns
        withheld = withheld_calls(session.conversation, exclusions)
        writers = {it.call for lines in self.matches.lines.values() for it in lines.values() if it.work is session.work}
        committers = {it.call for it in self.matches.commits.values() if it.work is session.work}
        kept = ([call for call in calls if call.key not in withheld] for calls in (writers, committers))
        return turns & bearing_turns(session.work, *kept)

    def clear(self, settings: Settings, wishes: Mapping[str, Wish]) -> Change:
        """`wishes` are by the sessions' names."""
        wanted = {session: wishes.get(session.name, Wish()) for session in self.sessions}
        exclusions = {session: self.exclusions_of(session, wish) for session, wish in wanted.items()}
        common = NOTHING
        for each in exclusions.values():
            common |= each.hidden | Exclusions(omit=tuple(kind for kind in each.omit if kind == "file-contents"))
        cleared: dict[Session, Cleared] = {}
        for session in self.authors:
            if turns := self.turns_of(session, wanted[session]):
                session.conversation.require_no_lost_edits()
                more = (exclusions[session] | common.hidden).as_settings()
                cleared[session] = session.conversation.clear(more, PageSettings(turns=as_ranges(sorted(turns))))
        withheld = {it.work: withheld_calls(it.conversation, exclusions[it]) for it in self.sessions}
        shown = {it.work: {call.key for call in calls_of(each.transcript)} for it, each in cleared.items()}
        names = {session.work: session.name for session in self.sessions}

        def source(author: Author) -> Source:
            if author.call.key in withheld[author.work]:
                return "withheld"
            if author.call.key in shown.get(author.work, ()):
                return Cause(names[author.work], author.call.key)
            return "unshown"

        lines = [
            self._sources(file, {at: source(author) for at, author in self.matches.lines[target].items()})
            for file, target in zip(self.patch.files, self.targets, strict=True)
        ]
        commits: dict[str, Source] = {it.hash: "withheld" for it in self.patch.commits if self._has_unknown_gaps}
        commits |= {hash: source(author) for hash, author in self.matches.commits.items()}
        held = Withholding(
            common,
            [call for calls in withheld.values() for call in calls.values()],
            [{at for at, it in sources.items() if it == "withheld"} for sources in lines],
            {hash for hash, it in commits.items() if it == "withheld"},
        )
        logs = [it.raw for session in self.sessions for it in (session.conversation, *session.twins)]
        patch, git, sessions = clear_patch(self.patch, list(cleared.values()), logs, held, settings)
        return Change(
            patch=patch,
            sessions={session.name: each for session, each in zip(cleared, sessions, strict=True)},
            lines=lines,
            commits={hash: it for hash, it in commits.items() if isinstance(it, Cause)},
            counts=[count_explained(file, sources) for file, sources in zip(self.patch.files, lines, strict=True)],
            git=git,
        )

    def _sources(self, file: FileChange, known: dict[LineKey, Source]) -> dict[LineKey, Source]:
        sources = with_neighbours(file, known)
        if self._has_unknown_gaps and not is_lock_file(path_of(file)):
            for line in (line for hunk in file.hunks for line in lines_of(hunk) if line.sign == "+"):
                sources.setdefault(("+", line.new), "withheld")
        return sources

    @cached_property
    def _has_unknown_gaps(self) -> bool:
        return any(has_unknown_gaps(session.conversation) for session in self.sessions)
