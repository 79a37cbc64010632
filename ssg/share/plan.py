"""What a share of one conversation would send. A link never shows more of what it already covered."""

from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING

import msgspec

from ssg.add import update_copies
from ssg.errors import SourceError
from ssg.gate import Conversation
from ssg.gate.exclusions import NOTHING
from ssg.gate.fingerprint import Fingerprint
from ssg.gate.receipt import Receipt
from ssg.gate.sent import SentRecord
from ssg.settings import PageSettings, turn_ranges
from ssg.share.destination import Destination, Parcel
from ssg.share.share_list import shares
from ssg.share.sharing import Offer, Sent, prepare, send
from ssg.system.changes import Change

if TYPE_CHECKING:
    from ssg.rendering.markdown import Limit

_GIST_BYTES = 450_000  # GitHub shows about 1 MB of a file, and renders only 500 KiB of a README.
_SHORT_COMMENT = 6_000


class SharePlan:
    """Only a `new_excerpt` can choose other turns than the link has. With `fresh` the link will be a new one."""

    def __init__(self, conversation: Conversation, destination: Destination, *, new_excerpt: bool, fresh: bool) -> None:
        self._conversation = conversation
        self.offer = offer = prepare(destination, _key(conversation.fingerprint))
        listed = SentRecord.read(offer.earlier.record) if offer.earlier else None
        noted = SentRecord.from_note(offer.note)
        self._is_from_elsewhere = noted is not None and (listed is None or listed.as_note() != offer.note)
        self._before = before = noted if self._is_from_elsewhere else listed
        if offer.earlier and not (before or fresh):
            raise self._refusal(
                "ssg has no record of what that leaves out", "Add --fresh to replace it with a new link."
            )

        lacks, excerpt = NOTHING, ""
        if before:
            conversation.require_same_numbers(before.receipt)
            conversation.require_no_lost_edits(
                is_edited=before.edited and not conversation.withheld.edits_are_forgotten
            )
            due = before.receipt.lacks - conversation.withheld.forgotten
            lacks = conversation.applicable(due)
            if before.receipt.is_old and (due - lacks).cut and not conversation.receipt:
                cause = "something that was cut there has lost its anchor"
                raise self._refusal(cause, "Run `ssg forget --only cuts` on it, and make its cuts again.")
            excerpt = "" if new_excerpt else before.receipt.turns
        self.cleared = conversation.clear(lacks.as_settings(), PageSettings(turns=excerpt)).unlisted()
        self.still_withheld = conversation.still_withheld(lacks)
        self._require_as_much_hidden()

        receipt = Receipt.of(conversation.fingerprint, self.cleared, conversation.receipt)
        self._record = SentRecord.of(receipt, self.cleared, edited=conversation.is_edited_copy)
        self._note = self._record.as_note()

    def limit(self, max_chars: int | None) -> "Limit | None":
        """What to fit the Markdown to, so that it has at most `max_chars`, and the destination shows all of it."""
        return markdown_limit(self.offer, max_chars, self._note)

    def remarks(self) -> Iterator[str]:
        """What the user should know of this link's turns, and of the conversation's other links."""
        turns = self._record.receipt.turns
        if self._before and turn_ranges(self._before.receipt.turns) != turn_ranges(turns):
            has = f"turns {self._before.receipt.turns}" if self._before.receipt.turns else "the whole conversation"
            yield f"The link has {has}, and this makes it turns {turns}."
        elif self._before and turn_ranges(self.cleared.turns) != turn_ranges(self._conversation.log.asked().turns):
            yield f"It is an excerpt of turns {turns}, as before. --turns chooses others."
        for other in shares():
            record = SentRecord.read(other.record) if other.key == self.offer.key else None
            is_alike = record and not self.offer.covers(other) and record.receipt.turns == turns
            if record and is_alike and record.withdrawn(self.cleared):
                yield f"{other.link} still shows what this leaves out. Share there again, or `ssg unshare` it."

    def needs_fresh_link(self) -> bool:
        """Whether an earlier revision, which stays readable, may show what this version leaves out."""
        before, now = self._before, self._record
        if not (before and self.offer.outlook.keeps_revisions):
            return False
        if not self._is_from_elsewhere:
            return bool(before.withdrawn(self.cleared, is_edited=now.edited))
        lacks_more = now.receipt.lacks - before.receipt.lacks or now.receipt.turns != before.receipt.turns
        return bool(lacks_more or before.hides_less_than(now) or now.edited)

    def send(
        self, title: str, texts: dict[str, str], *, fresh: bool, on_update: Callable[[list[Change]], None]
    ) -> Sent:
        """What is in force is remembered first, so that it holds wherever the command is stopped."""
        conversation, record = self._conversation, self._record
        conversation.remember(self.cleared)
        if memory := conversation.log.memory:
            on_update(update_copies(memory, conversation.fingerprint, conversation.raw))
        if self._before and self.offer.outlook.keeps_revisions and not fresh:
            record = record.with_revisions(self._before.withdrawn(self.cleared, is_edited=record.edited))
        parcel = Parcel(title, record=msgspec.to_builtins(record), note=self._note, **texts)
        return send(self.offer, parcel, fresh=fresh)

    def _require_as_much_hidden(self) -> None:
        """Hidden strings are never sent, so those of another machine, or of release 1.1, are not known here."""
        before = self._before
        if before and not self._conversation.withheld.forgotten.hidden and before.may_be_uncovered_by(self.cleared):
            cause = "that hides text which no setting on this machine names"
            raise self._refusal(cause, "Hide the same strings here, or `ssg unshare` that link first.")

    def _refusal(self, cause: str, advice: str) -> SourceError:
        link = self.offer.earlier.link if self.offer.earlier else ""
        return SourceError(
            f"is held back, as it is shared at {link}, and {cause}. {advice}", self._conversation.log.path
        )


def markdown_limit(offer: Offer, max_chars: int | None, note: str = "") -> "Limit | None":
    """A comment also has to hold the `note`, which is what its link must remember."""
    from ssg.rendering.markdown import Limit

    if offer.destination.kind == "gist":
        rest = "The whole page is this gist's HTML file: download it, and open it in a browser."
        if max_chars and max_chars * 3 <= _GIST_BYTES:  # No character has more than three bytes to its length.
            return Limit(max_chars, rest=rest)
        return Limit(min(max_chars or _GIST_BYTES, _GIST_BYTES), "byte", rest)
    if not offer.outlook.max_chars:
        return None
    room = _SHORT_COMMENT if offer.page else offer.outlook.max_chars - len(note)
    return Limit(min(max_chars or room, room))


def _key(fingerprint: Fingerprint) -> str:
    """What the list of shares knows this conversation by, however it has grown."""
    if fingerprint.has_id:
        return fingerprint.conversation
    records = ((share.key, SentRecord.read(share.record)) for share in shares())
    known = (key for key, record in records if record and fingerprint.matches(record.receipt))
    return next(known, fingerprint.outline + fingerprint.run[:20])
