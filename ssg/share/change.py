"""What a share of a change would send. Its link never shows more of what it already covered, unless the user asks."""

from collections.abc import Callable, Iterator, Mapping

import msgspec

from ssg.add import update_copies
from ssg.change.evidence import Evidence, Wish
from ssg.change.sessions import Session
from ssg.change.turns import in_ranges, prompts_of
from ssg.errors import SourceError
from ssg.gate.excerpt import as_ranges
from ssg.gate.exclusions import NOTHING, Exclusions
from ssg.gate.sent import LinkRecord
from ssg.rendering.markdown import Limit
from ssg.settings import Settings
from ssg.share.destination import Destination, Parcel
from ssg.share.plan import markdown_limit
from ssg.share.sharing import Sent, prepare, send
from ssg.system.changes import Change as FileUpdate

_NO_LINES = ("thinking", "tool-output", "images", "times")
"""The kinds whose omission takes nothing out of a diff."""


class Covered(msgspec.Struct, frozen=True, omit_defaults=True):
    """What a link has of one session. It is sent along, so it holds no text and no hidden string."""

    turns: str = ""
    seen: int = 0
    """How many turns the session had. Those that were not chosen then stay out."""
    lacks: Exclusions = NOTHING
    hides: int = 0
    """How many strings and patterns."""
    edited: bool = False
    """It was a copy that had been edited."""


class ChangeRecord(LinkRecord, frozen=True):
    sessions: dict[str, Covered]
    """By name."""


class ChangePlan:
    """`name` tells the change from the user's others. A pull request has one, whatever its commits come to be."""

    def __init__(
        self,
        evidence: Evidence,
        settings: Settings,
        wishes: Mapping[str, Wish],
        destination: Destination,
        name: str,
        *,
        fresh: bool,
    ) -> None:
        self._evidence = evidence
        self.offer = offer = prepare(destination, "change" if destination.kind == "pr" else f"change {name}")
        before = ChangeRecord.from_note(offer.note) or ChangeRecord.read(offer.earlier and offer.earlier.record)
        if offer.earlier and not (before or fresh):
            raise self._refusal("ssg has no record of what that leaves out", "Add --fresh to replace it.")
        self._before = before.sessions if before else {}
        self.wishes = {it.name: self._wish(it, wishes.get(it.name, Wish())) for it in evidence.sessions}
        self.change = evidence.clear(settings, self.wishes)
        self._hidden = Exclusions.of(self.change.git.settings).hidden
        self._now = {session.name: self._covered(session) for session in evidence.sessions}
        self._require_as_much_withheld()
        # A session that is not found this time is still held to its turns when it comes back.
        self._record = ChangeRecord(self._before | self._now)

    def limit(self, max_chars: int | None) -> Limit | None:
        return markdown_limit(self.offer, max_chars, self._record.as_note())

    def remarks(self) -> Iterator[str]:
        for session in self._evidence.authors:
            wish = self.wishes[session.name]
            left = self._evidence.turns_of(session, wish._replace(turns=None)) - (wish.turns or frozenset())
            if left and session.name in self._before:
                turns = as_ranges(sorted(left))
                yield f"The link still leaves out turns {turns} of {session.name}. --turns adds them."

    def needs_fresh_link(self) -> bool:
        """Whether an earlier revision, which stays readable, may show what this version leaves out."""
        pairs = ((before, self._now[name]) for name, before in self._before.items() if name in self._now)
        return self.offer.outlook.keeps_revisions and any(_leaves_out_more(*pair) for pair in pairs)

    def send(
        self, title: str, texts: dict[str, str], *, fresh: bool, on_update: Callable[[list[FileUpdate]], None]
    ) -> Sent:
        """What is in force is remembered first, so that it holds wherever the command is stopped."""
        for session in self._evidence.sessions:
            conversation, asked = session.conversation, self.wishes[session.name].exclusions
            if cleared := self.change.sessions.get(session.name):
                conversation.remember(cleared)
            if memory := conversation.log.memory:
                if asked:  # Also of a session that is not shown, and of a cut outside the turns that are.
                    memory.remember(conversation.fingerprint, asked, conversation.raw, conversation.log.path)
                on_update(update_copies(memory, conversation.fingerprint, conversation.raw))
        parcel = Parcel(title, record=msgspec.to_builtins(self._record), note=self._record.as_note(), **texts)
        return send(self.offer, parcel, fresh=fresh)

    def _wish(self, session: Session, asked: Wish) -> Wish:
        conversation = session.conversation
        if not (before := self._before.get(session.name)):
            return asked._replace(turns=frozenset(self._evidence.turns_of(session, asked)))
        conversation.require_no_lost_edits(is_edited=before.edited and not conversation.withheld.edits_are_forgotten)
        wish = asked._replace(exclusions=asked.exclusions | (before.lacks - conversation.withheld.forgotten))
        turns = self._evidence.turns_of(session, wish)
        if asked.turns is None:
            turns = {turn for turn in turns if turn > before.seen} | in_ranges(range(before.seen + 1), before.turns)
        return wish._replace(turns=frozenset(turns))

    def _covered(self, session: Session) -> Covered:
        wish = self.wishes[session.name]
        exclusions = self._evidence.exclusions_of(session, wish)
        return Covered(
            turns=as_ranges(sorted(self._evidence.turns_of(session, wish))),
            seen=max(prompts_of(session.work.transcript), default=0),
            lacks=exclusions - exclusions.hidden,
            hides=len(self._hidden.strings) + len(self._hidden.patterns),
            edited=session.conversation.is_edited_copy,
        )

    def _require_as_much_withheld(self) -> None:
        """Without a session's log, or another machine's hidden strings, the diff could show what they kept out."""
        is_lifted = any(it.conversation.withheld.forgotten.hidden for it in self._evidence.sessions)
        for name, before in self._before.items():
            if name not in self._now and (before.lacks - Exclusions(omit=_NO_LINES) or before.edited):
                cause = f"that leaves out parts of the session {name}, which was not found this time"
                raise self._refusal(cause, "Name its log with --sessions too, or `ssg unshare` that link first.")
            if before.hides > len(self._hidden.strings) + len(self._hidden.patterns) and not is_lifted:
                cause = "that hides text which no setting on this machine names"
                raise self._refusal(cause, "Hide the same strings here, or `ssg unshare` that link first.")

    def _refusal(self, cause: str, advice: str) -> SourceError:
        link = self.offer.earlier.handle if self.offer.earlier else ""
        return SourceError(f"This change is held back, as it is shared at {link}, and {cause}. {advice}")


def _leaves_out_more(before: Covered, now: Covered) -> bool:
    turns = range(before.seen + 1)
    has_fewer_turns = in_ranges(turns, before.turns) - in_ranges(turns, now.turns)
    return bool(has_fewer_turns or now.lacks - before.lacks or now.hides > before.hides or now.edited)
