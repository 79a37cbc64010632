"""One conversation of a log, waiting at the gate."""

from functools import cached_property
from pathlib import Path
from typing import TypeVar

from ssg.errors import SourceError
from ssg.gate import names
from ssg.gate.cleared import Cleared
from ssg.gate.clearing import clear_message
from ssg.gate.log import LogFile
from ssg.gate.own_settings import RENUMBERED, HeldBackError
from ssg.gate.receipt import Fingerprint
from ssg.model import Transcript
from ssg.settings import PageSettings, Settings, page_settings_file

_T = TypeVar("_T")


class Conversation:
    """One that is wanted. Only `clear` lets any of its text out."""

    def __init__(self, transcript: Transcript, log: LogFile) -> None:
        self._transcript, self.log = transcript, log

    @cached_property
    def fingerprint(self) -> Fingerprint:
        """How to know it again."""
        return Fingerprint(self._transcript)

    def clear(self, *more: PageSettings) -> Cleared:
        """What may leave of it. Any `more` settings can only leave out more."""
        try:
            return self.log.clear(self._transcript, *more)
        except SourceError as error:
            raise SourceError(error.problem.message, self.log.path) from error

    def clear_about(self, words: _T, cleared: Cleared) -> _T:
        """Any nest of texts about it, without the secrets that it holds or that the settings of `cleared` name."""
        return clear_message((self._transcript, words), cleared.settings)[1]

    def finds_hidden(self, copy: Path, beside: PageSettings) -> bool:
        """Whether its log's own rules match a copy, its name or its settings where those `beside` it do not."""
        if (rules := self.log.asked(beside).redact) == beside.redact:
            return False
        files = [file for file in (copy, page_settings_file(copy)) if file.is_file()]
        texts = [file.read_bytes().decode(errors="replace") for file in files]
        now, then = (
            (clear_message(texts, Settings(redact=each)), names.without_hidden(copy.stem, each.strings))
            for each in (rules, beside.redact)
        )
        return now != then

    @property
    def raw(self) -> Transcript:
        """Not redacted. It is for the review, which looks in it for the sender's name."""
        return self._transcript

    def require_same_numbers(self, left_out: PageSettings, advice: str) -> None:
        """Refuse to go by numbers that release 1.0 gave, where its turns have others now."""
        if left_out.omit_turns and self.log.is_renumbered:
            raise HeldBackError(f"{RENUMBERED} {advice}", self.log.path)

    def copy_name(self, cleared: Cleared, earlier: str = "", title: str = "") -> str:
        """The name for its stored copy. An `earlier` name, of a copy with this `title`, stays if it may."""
        if not earlier:
            return names.copy_name(cleared.transcript, cleared.page.title)
        titles = (title, clear_message(title, cleared.settings)) if title else (self.log.own.title, cleared.page.title)

        def is_telling(words: str) -> bool:
            shown = clear_message(words, cleared.settings)
            return names.without_hidden(shown, cleared.settings.redact.strings) != words

        return names.renamed_copy(earlier, self._transcript, cleared.transcript, titles, is_telling) or earlier
