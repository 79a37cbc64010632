"""One conversation of a log, waiting at the gate."""

from functools import cached_property
from pathlib import Path
from typing import TypeVar

from msgspec.structs import replace

from ssg.errors import SourceError
from ssg.gate import names
from ssg.gate.cleared import Cleared
from ssg.gate.clearing import clear_message, require_anchors
from ssg.gate.cuts import anchors_in, turns_of
from ssg.gate.exclusions import NOTHING, Exclusions
from ssg.gate.fingerprint import Fingerprint
from ssg.gate.log import LogFile
from ssg.gate.memory import Memory, Withheld
from ssg.gate.own_settings import OF_UNKNOWN_TURN, RENUMBERED, HeldBackError
from ssg.gate.receipt import Receipt, is_untouched, read_receipt
from ssg.model import Transcript
from ssg.readers import read
from ssg.settings import PageSettings, page_settings_file

_T = TypeVar("_T")
_RENUMBERED = f"{RENUMBERED} First run `ssg forget --only turns` on it, and delete any excerpt's copy or link."


class Conversation:
    """One that is wanted. Only `clear` lets any of its text out."""

    def __init__(self, transcript: Transcript, log: LogFile) -> None:
        self._transcript, self.log = transcript, log
        self.withheld = Withheld()
        """What is remembered of it."""
        self._sessions: list[tuple[Fingerprint, Path]] = []
        if log.memory:
            self._recall(log.memory)

    @cached_property
    def receipt(self) -> Receipt | None:
        """If its log is a copy that `ssg add` stored."""
        return read_receipt(self.log.path) if self.log.is_stored and not self.log.several else None

    @cached_property
    def is_edited_copy(self) -> bool:
        return self.receipt is not None and not is_untouched(self.log.path, self.receipt)

    @cached_property
    def fingerprint(self) -> Fingerprint:
        """A copy goes by its log's."""
        if self.receipt:
            return Fingerprint.at(self.receipt, has_id=bool(self._transcript.id))
        return Fingerprint.of(self._transcript)

    @property
    def is_draft(self) -> bool:
        return self.log.own.draft or self.withheld.exclusions.draft

    @property
    def raw(self) -> Transcript:
        """Not redacted. It is for the review, which looks in it for the sender's name."""
        return self._transcript

    def clear(self, *more: PageSettings) -> Cleared:
        """What may leave of it. Any `more` settings can only leave out more."""
        try:
            return self.log.clear(self._transcript, self.applicable(self.withheld.everything).as_settings(), *more)
        except SourceError as error:
            raise self.log.located(error) from error

    def applicable(self, exclusions: Exclusions) -> Exclusions:
        """Without the cuts of things that this version does not have, as after a rewind or in an older copy."""
        return replace(exclusions, cut=tuple(turns_of(exclusions.cut, self._transcript)))

    def still_withheld(self, of_link: Exclusions = NOTHING) -> Exclusions:
        """What is left out only because it is remembered, here or by a link."""
        asked = Exclusions.of(self.log.in_force()) | Exclusions.of(self.log.asked())
        return (
            self.applicable(self.withheld.everything | of_link)
            - asked
            - (self.receipt.lacks if self.receipt else NOTHING)
        )

    def remember(self, cleared: Cleared) -> None:
        """Keep all that was in force for `cleared`, which is about to be stored or sent."""
        in_force = cleared.lacks | Exclusions(draft=cleared.page.draft)
        if self.receipt:
            in_force = (in_force - self.receipt.lacks) | (self.receipt.lacks - self.withheld.forgotten)
        in_force -= self.withheld.stand_ins - Exclusions.of(self.log.in_force())
        if memory := self.log.memory:
            memory.remember(self.fingerprint, in_force, self._transcript, self.log.path)
            for session, log in self._sessions:
                memory.remember_session(self.fingerprint, session, log)

    def require_no_draft(self) -> None:
        if not self.is_draft:
            return
        files = [file for file, stated in self.withheld.stated if stated.draft]
        advice = "Run `ssg forget --only draft` on it."
        if files or self.log.own.draft:
            file = files[0] if files else "the settings of the log that it stands for"
            advice = f"Take `draft` out of {file}, and run `ssg forget --only draft` on it."
        raise HeldBackError(f"is a draft, so it is held back. {advice}", self.log.path)

    def require_no_lost_edits(self, *, is_edited: bool = False) -> None:
        """An edit by hand may have taken something out, and cannot be made again in another version."""
        if self.is_edited_copy or not (is_edited or self.withheld.is_edited):
            return
        way_on = "what you took out, and run `ssg forget --only edits` on this log."
        cause = f"it lacks your edits to an earlier copy of it, or to the copy of a fork. Hide or cut {way_on}"
        if edited := next((copy.file for copy, _ in self.withheld.copies if not is_untouched(*copy)), None):
            cause = f"it lacks your edits to its copy. Use {edited} in its place. Or hide or cut {way_on}"
        raise HeldBackError(f"is held back, as {cause}", self.log.path)

    def require_same_numbers(self, receipt: Receipt) -> None:
        """Refuse to go by numbers that an earlier release gave, where its turns have others now."""
        names_turns = receipt.turns or (receipt.lacks - self.withheld.forgotten).omit_turns
        if names_turns and receipt.readers < self.log.renumbered_by:
            raise HeldBackError(_RENUMBERED, self.log.path)

    def clear_about(self, words: _T, cleared: Cleared) -> _T:
        """Any nest of texts about it, without the secrets that it holds or that the settings of `cleared` name."""
        return clear_message((self._transcript, words), cleared.settings)[1]

    def copy_name(self, cleared: Cleared, earlier: str = "", title: str = "") -> str:
        """The name for its stored copy. An `earlier` name, of a copy with this `title`, stays if it may."""
        if not earlier:
            return names.copy_name(cleared.transcript, cleared.page.title)
        titles = (title, clear_message(title, cleared.settings)) if title else (self.log.own.title, cleared.page.title)

        def gives_away(words: str) -> bool:
            shown = clear_message(words, cleared.settings)
            return names.without_hidden(shown, cleared.settings.redact.strings) != words

        return names.renamed_copy(earlier, self._transcript, cleared.transcript, titles, gives_away) or earlier

    def _recall(self, memory: Memory) -> None:
        log = self.log
        if log.is_trial:
            withheld = memory.recall(self.fingerprint, self._transcript)
        else:
            withheld = memory.meet(self.fingerprint, self._transcript, log.path, Exclusions.of(log.own))
        log.note_recall(self.fingerprint, withheld)
        if withheld.exclusions.omit_turns and withheld.numbers_from < log.renumbered_by:
            raise HeldBackError(_RENUMBERED, log.path)
        self._require_cuts_of_copies(withheld)
        for parent in log.parents:
            for transcript in read(parent).transcripts:
                fingerprint = Fingerprint.of(transcript)
                theirs = memory.recall(fingerprint, transcript)
                log.note_recall(fingerprint, theirs)
                self._sessions.append((fingerprint, parent))
                parts = theirs.exclusions.only("omit_turns", "cut")
                if parts and not page_settings_file(log.path).is_file():
                    raise HeldBackError(OF_UNKNOWN_TURN.format(parent.name), log.path)
                withheld = withheld._replace(exclusions=withheld.exclusions | (theirs.exclusions - parts))
        self.withheld = withheld
        log.still_withheld |= self.still_withheld()

    def _require_cuts_of_copies(self, withheld: Withheld) -> None:
        """A cut beside a copy that matches nothing there may have been meant for something that is still here."""
        stated = dict(withheld.stated)
        for copy, _ in withheld.copies:
            cuts = (stated.get(page_settings_file(copy.file), NOTHING) - copy.receipt.lacks).cut
            if cuts and not self.receipt and self.fingerprint.is_grown_from(copy.receipt):
                try:
                    require_anchors(cuts, set(anchors_in(self._transcript)))
                except SourceError as error:
                    raise SourceError(error.problem.message, copy.file) from error
