"""Keeping what is withheld, and lifting it."""

from collections.abc import Iterable
from pathlib import Path

from ssg.errors import SettingsError
from ssg.gate.copies import files_under
from ssg.gate.cuts import turns_of
from ssg.gate.exclusions import NOTHING, Exclusions
from ssg.gate.fingerprint import Fingerprint
from ssg.gate.memory.files import edit_of, logs_of, only_conversation, site_files, withholds
from ssg.gate.memory.recalling import Recaller, Withheld
from ssg.gate.memory.records import Place, Record
from ssg.gate.receipt import READERS, read_receipt
from ssg.model import Transcript
from ssg.settings import load_page_settings, load_settings, page_settings_file
from ssg.system.stamps import digest, digest_of


class Memory(Recaller):
    """For the length of one command, or of one build."""

    def __init__(self, site: Place | None = None) -> None:
        super().__init__(site)
        self._looked_at: set[Path] = {Path(site.site_file)} if site else set()

    def meet(self, fingerprint: Fingerprint, transcript: Transcript, log: Path, own: Exclusions) -> Withheld:
        """Recall a conversation whose `log` was opened, and keep what its `own` settings and all others now say."""
        withheld = self.recall(fingerprint, transcript)
        withheld = withheld._replace(exclusions=withheld.exclusions | own, stand_ins=withheld.stand_ins - own)
        edits = [edit for copy, _ in withheld.copies if (edit := edit_of(copy))]
        edits += (edit for fork in self._forks_of(fingerprint) for edit in self._edits_of(fork))
        if not (withheld.exclusions or withheld.copies or edits):
            return withheld
        try:
            with self._records.changing(fingerprint) as record:
                record.exclusions -= withheld.replaced
                record.forgotten |= withheld.replaced
                _learn(record, withheld.exclusions - withheld.stand_ins, transcript, log)
                record.numbers_from = withheld.numbers_from if record.exclusions.omit_turns else 0
                record.copies = {str(copy.file): place for copy, place in withheld.copies}
                record.edits += sorted({*edits} - {*record.edits, *record.forgotten_edits})
            if own:
                self.know(page_settings_file(log))
        except SettingsError as error:
            return withheld._replace(fault=error.problem, is_edited=withheld.is_edited or bool(edits))
        return withheld._replace(is_edited=bool(record.edits))

    def remember(
        self,
        fingerprint: Fingerprint,
        exclusions: Exclusions,
        transcript: Transcript | None = None,
        log: Path | None = None,
    ) -> None:
        """Keep what is in force as a conversation is stored or sent, and from then on heed the settings of its log."""
        site_file = Path(self._site.site_file) if self._site and self._site.site_file else None
        of_site = Exclusions.of(load_settings(site_file)).only("omit", "omit_turns")
        with self._records.changing(fingerprint) as record:
            record.site_wide |= of_site - (of_site - exclusions)
            _learn(record, exclusions - (record.site_wide - record.exclusions), transcript, log)
        if site_file:  # It may lie beside the log, and is no stray.
            self.know(site_file)

    def remember_session(self, subagent: Fingerprint, session: Fingerprint, log: Path) -> None:
        """What is withheld of a session, whose `log` this is, holds from now on for a subagent's copy too."""
        with self._records.changing(session) as record:
            _learn(record, NOTHING, None, log)
            if not any(map(subagent.matches, record.subagents)):
                record.subagents = [*record.subagents, subagent.stored()]
        with self._records.changing(subagent) as record:
            if not any(map(session.matches, record.sessions)):
                record.sessions = [*record.sessions, session.stored()]

    def remember_published(self, fingerprint: Fingerprint, site: Exclusions) -> None:
        """Keep what a site's settings left out of a page that was published."""
        records = self._records.of(fingerprint) if site else []
        if site - (records[0].exclusions.hidden | records[0].site_wide if records else NOTHING):
            with self._records.changing(fingerprint) as record:
                record.exclusions |= site.hidden
                record.site_wide |= site - site.hidden

    def remember_copy(
        self, fingerprint: Fingerprint, file: Path, place: Place, *, replaces_edits: bool = False
    ) -> None:
        with self._records.changing(fingerprint) as record:
            record.copies = {name: it for name, it in record.copies.items() if Path(name).is_file()}
            record.copies[str(file.absolute())] = place
            if replaces_edits:
                record.forgotten_edits, record.edits = record.forgotten_edits + record.edits, []

    def remember_archive(self, project: Path, place: Place) -> None:
        """The sessions of this project go to that archive, so its rules hold for those that are not there yet."""
        for file in site_files(place):
            self._records.add_note(f"archive {str(project)!a}", str(file))
        self._archives_of.cache_clear()

    def forget(self, fingerprint: Fingerprint, lifted: Exclusions, *, edits: bool) -> None:
        with self._records.changing(fingerprint) as record:
            record.exclusions -= lifted
            record.site_wide -= lifted
            record.forgotten |= lifted
            if not record.exclusions.omit_turns:
                record.numbers_from = 0
            if edits:
                record.forgotten_edits, record.edits = record.forgotten_edits + record.edits, []

    def undo(self, fingerprint: Fingerprint, exclusions: Exclusions) -> None:
        """Take back what was remembered a moment ago, also from the relatives that have learned it since."""
        relatives = self._records.starting_like(fingerprint) + self._relatives_of(fingerprint)
        for each in (fingerprint, *(record.versions[-1] for record in relatives)):
            with self._records.changing(each) as record:
                record.exclusions -= exclusions

    def heeds(self, log: Path, fingerprint: Fingerprint) -> bool:
        """Whether `log` holds a fork of this conversation, whose settings as they are now hold for it."""
        logs = (Path(name) for fork in self._forks_of(fingerprint) for name in fork.logs)
        return any(it.resolve() == log.resolve() and self.knows(page_settings_file(it)) for it in logs)

    def know(self, *files: Path, note: str = "") -> None:
        """Take note of files as they are now. `knows` says so until one of them, or the `note`, is another."""
        self._records.add_note(_state_of(files, note))

    def knows(self, *files: Path, note: str = "") -> bool:
        return bool(self._records.notes(_state_of(files, note)))

    def look_around(self, settings: Iterable[Path] = ()) -> list[Path]:
        """Learn what the site's settings files, and these, say of their logs, since one may have been forked or copied.

        Returns those of `settings` that have no log and were never seen with one: nobody can tell what they are for.
        """
        strays: list[Path] = []
        if self._site and Path(self._site.folder) not in self._looked_at:
            self._looked_at.add(Path(self._site.folder))
            self.look_around(file for file in files_under(Path(self._site.folder)) if file.suffix == ".toml")
        for file in (file.absolute() for file in settings):
            if file in self._looked_at or self.knows(file) or not withholds(file):
                self._looked_at.add(file)
            elif logs := logs_of(file):
                self._looked_at.add(file)
                self._meet_logs(logs)
            else:
                strays.append(file)
        return strays

    def _meet_logs(self, logs: list[Path]) -> None:
        for log in logs:
            if not read_receipt(log) and (transcript := only_conversation(log)):
                try:
                    own = Exclusions.of(load_page_settings(log))
                except SettingsError:  # Whoever opens that log is told.
                    continue
                self.meet(Fingerprint.of(transcript), transcript, log, own)


def _learn(record: Record, exclusions: Exclusions, transcript: Transcript | None, log: Path | None) -> None:
    record.exclusions |= exclusions
    if record.exclusions.omit_turns:
        record.numbers_from = record.numbers_from or READERS
    if transcript and record.exclusions.cut:
        record.turn_of_cut = record.turn_of_cut | turns_of(record.exclusions.cut, transcript)
    logs = record.logs
    if log and str(log.absolute()) not in logs:
        logs = [*logs, str(log.absolute())]
    record.logs = [name for name in logs if Path(name).parent.exists()]


def _state_of(files: Iterable[Path], note: str) -> str:
    contents = [(ascii(str(file.absolute())), digest(file.read_bytes()) if file.is_file() else "") for file in files]
    return f"files {digest_of(contents, ascii(note))}"
