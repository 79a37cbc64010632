"""What the user has withheld of each conversation, whichever file or command it was said to.

Nothing here lifts a decision but `forget` and `undo`. A build and the Python API use no memory.
"""

from collections.abc import Iterable, Iterator
from functools import cache
from operator import ne
from pathlib import Path
from typing import NamedTuple

from ssg.errors import Problem, SettingsError
from ssg.gate.copies import Copies, Copy, files_under
from ssg.gate.cuts import turns_of
from ssg.gate.exclusions import NOTHING, Exclusions, turn_range
from ssg.gate.fingerprint import Fingerprint
from ssg.gate.memory.files import (
    edit_of,
    fingerprints_in,
    logs_of,
    logs_with_settings,
    only_conversation,
    site_files,
    turns_in,
    withholds,
)
from ssg.gate.memory.forks import Inherited, inherited
from ssg.gate.memory.records import Place, Record, Records
from ssg.gate.receipt import READERS, is_untouched, read_receipt
from ssg.model import Transcript
from ssg.settings import load_page_settings, load_settings, page_settings_file, turn_ranges
from ssg.system.stamps import digest, digest_of

__all__ = ["Memory", "Place", "Withheld", "is_untouched", "turn_range", "turn_ranges"]


class Withheld(NamedTuple):
    """All that is known to be withheld of one conversation."""

    exclusions: Exclusions = NOTHING
    site_wide: Exclusions = NOTHING
    """Left out of its pages, but not taken out of its copies."""
    stand_ins: Exclusions = NOTHING
    """Among `exclusions`, turns that go only for a cut in a fork. If they were recorded, the fork would lose them."""
    forgotten: Exclusions = NOTHING
    stated: tuple[tuple[Path, Exclusions], ...] = ()
    """What settings files say at this moment."""
    copies: tuple[tuple[Copy, Place], ...] = ()
    numbers_from: int = READERS
    """The oldest `READERS` that gave any of its turn numbers."""
    is_edited: bool = False
    """A copy of it or of a fork was edited by hand, so there may be more that the user has taken out."""
    edits_are_forgotten: bool = False
    fault: Problem | None = None
    """Why what was just learned could not be kept."""

    @property
    def everything(self) -> Exclusions:
        return self.exclusions | self.site_wide


class Memory:
    """For the length of one command, or of one build. `site` is where else to look for copies and their settings."""

    def __init__(self, site: Place | None = None) -> None:
        self._site, self._records = site, Records()
        self._copies_in = cache(Copies)
        self._fingerprints_in = cache(fingerprints_in)
        self._logs_with_settings = cache(logs_with_settings)
        self._turns_in, self._edit_of = cache(turns_in), cache(edit_of)
        self._site_rules = cache(lambda file: Exclusions.of(load_settings(file)).hidden)
        self._looked_at: set[Path] = {Path(site.site_file)} if site else set()

    def recall(self, fingerprint: Fingerprint, transcript: Transcript | None = None) -> Withheld:
        """From its record, its settings files, its copies and its forks. This changes nothing."""
        records = self._records.of(fingerprint)
        copies = self._copies(fingerprint, transcript, records)
        for copy, _ in copies:
            if copy.receipt.conversation != fingerprint.conversation:  # An older release read its log otherwise.
                records += self._records.of(Fingerprint.at(copy.receipt, has_id=True))
        own = records[0] if records else Record(versions=[fingerprint])
        stated = [pair for record in records for pair in self._beside_logs(record)] + self._beside_copies(copies)
        stated += self._of_archives(transcript.cwd if transcript else "")

        known = fingerprint if fingerprint.prompts else own.versions[-1]
        of_forks = [self._from_fork(fork, known) for fork in self._records.starting_like(known) if fork not in records]
        of_sessions = _union(map(self._all_of, self._records_of(own.sessions)))
        of_others = _union(it.exclusions for it in of_forks)
        if copies:  # A session that is in a site does not become a draft because one goes on from it.
            of_others -= Exclusions(draft=True)
        of_others |= of_sessions - of_sessions.only("omit_turns", "cut")
        of_others |= _union(map(self._all_of, self._records_of(own.subagents))).hidden
        of_others |= _union(record.exclusions for record in records[1:])
        if any(map(ne, known.anchors, own.versions[-1].anchors)):  # Codex gives new ones when a prompt is edited.
            of_others |= self._from_fork(own, known).stand_ins
        chosen = own.exclusions | _union(it for _, it in stated) | (of_others - own.forgotten)
        stand_ins = _union(it.stand_ins for it in of_forks) - own.forgotten - chosen
        lacks = _union(copy.receipt.lacks for copy, _ in copies)
        readers = [it.numbers_from for it in records if it is own or (it.exclusions - own.forgotten).omit_turns]
        readers += (copy.receipt.readers for copy, _ in copies if (copy.receipt.lacks - own.forgotten).omit_turns)
        return Withheld(
            exclusions=chosen | stand_ins | (lacks - own.forgotten),
            stand_ins=stand_ins,
            site_wide=own.site_wide,
            forgotten=own.forgotten,
            stated=tuple((file, it) for file, it in stated if it),
            copies=tuple(copies),
            numbers_from=min(filter(None, [READERS, *readers])),
            is_edited=bool(own.edits),
            edits_are_forgotten=bool(own.forgotten_edits),
        )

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
        with self._records.changing(fingerprint) as record:
            _learn(record, exclusions - (record.site_wide - record.exclusions), transcript, log)
        if self._site and self._site.site_file:  # It may lie beside the log, and is no stray.
            self.know(Path(self._site.site_file))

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
        if site:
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

    def relatives_that_lack(self, fingerprint: Fingerprint, exclusions: Exclusions) -> list[Fingerprint]:
        """Its forks, subagents and sessions that have a copy, and have yet to learn some of `exclusions`."""
        relatives = self._relatives_of(fingerprint) if exclusions else ()
        return [it.versions[-1] for it in relatives if it.copies and exclusions - it.exclusions - it.forgotten]

    def heeds(self, log: Path, fingerprint: Fingerprint) -> bool:
        """Whether `log` holds a fork of this conversation, whose settings as they are now hold for it."""
        logs = (Path(name) for fork in self._forks_of(fingerprint) for name in fork.logs)
        return any(it.resolve() == log.resolve() and self.knows(page_settings_file(it)) for it in logs)

    def rules_of(self, place: Place) -> Exclusions:
        """The strings and patterns that a site hides."""
        return _union(map(self._site_rules, site_files(place)))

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
            if transcript := only_conversation(log):
                try:
                    own = Exclusions.of(load_page_settings(log))
                except SettingsError:  # Whoever opens that log is told.
                    continue
                self.meet(Fingerprint.of(transcript), transcript, log, own)

    def _copies(
        self, fingerprint: Fingerprint, transcript: Transcript | None, records: list[Record]
    ) -> list[tuple[Copy, Place]]:
        """A folder is looked through only if the copy is not where it was."""
        found: dict[Path, tuple[Copy, Place]] = {}
        to_search = {self._site.folder: self._site} if self._site else {}
        for name, place in (pair for record in records for pair in record.copies.items()):
            receipt = read_receipt(Path(name))
            if receipt and any(it.matches(receipt) for record in records for it in (fingerprint, *record.versions)):
                found[Path(name)] = Copy(Path(name), receipt), place
                to_search.pop(place.folder, None)
            else:
                to_search[place.folder] = place
        for folder, place in to_search.items():
            for file, _ in self._copies_in(Path(folder)).of(fingerprint, transcript):
                if receipt := read_receipt(file):  # It may have been written since the folder was looked through.
                    found[file] = Copy(file, receipt), place
        return list(found.values())

    def _beside_logs(self, record: Record) -> Iterator[tuple[Path, Exclusions]]:
        """A log that is gone may have been renamed. One that is there may now be another with its name."""
        known = list(map(Path, record.logs))
        folders = dict.fromkeys(log.parent for log in known if not log.exists())
        for log in dict.fromkeys([*known, *(log for folder in folders for log in self._logs_with_settings(folder))]):
            stated = Exclusions.of(load_page_settings(log))
            found = self._fingerprints_in(log) if stated - record.exclusions or log not in known else None
            is_ours = any(it.matches(version) for it in found or () for version in record.versions)
            if is_ours or (found is None and log in known):
                yield page_settings_file(log), stated

    def _beside_copies(self, copies: list[tuple[Copy, Place]]) -> list[tuple[Path, Exclusions]]:
        beside = [(page_settings_file(copy.file), Exclusions.of(load_page_settings(copy.file))) for copy, _ in copies]
        return beside + [(file, self._site_rules(file)) for _, place in copies for file in site_files(place)]

    def _of_archives(self, cwd: str) -> list[tuple[Path, Exclusions]]:
        folders = (Path(cwd), *Path(cwd).parents) if cwd else ()
        files = (Path(name) for folder in folders for name in self._records.notes(f"archive {str(folder)!a}"))
        return [(file, self._site_rules(file)) for file in files if file.is_file()]

    def _records_of(self, fingerprints: Iterable[Fingerprint]) -> list[Record]:
        return [record for fingerprint in fingerprints for record in self._records.of(fingerprint)]

    def _relatives_of(self, fingerprint: Fingerprint) -> list[Record]:
        named = (it for record in self._records.of(fingerprint) for it in (*record.subagents, *record.sessions))
        return self._forks_of(fingerprint) + self._records_of(named)

    def _forks_of(self, fingerprint: Fingerprint) -> list[Record]:
        """Without those that may start alike by chance."""
        own = self._records.of(fingerprint)
        known = own[0].versions[-1] if own and not fingerprint.prompts else fingerprint
        alike = self._records.starting_like(known)
        return [it for it in alike if it not in own and known.is_surely_related(it.versions[-1])]

    def _copies_of(self, record: Record) -> list[tuple[Copy, Place]]:
        return self._copies(record.versions[-1], None, [record])

    def _edits_of(self, record: Record) -> list[str]:
        now = (self._edit_of(copy) for copy, _ in self._copies_of(record))
        return record.edits + [edit for edit in now if edit and edit not in record.forgotten_edits]

    def _all_of(self, record: Record) -> Exclusions:
        """What another conversation's record and settings files withhold."""
        stated = [*self._beside_logs(record), *self._beside_copies(self._copies_of(record))]
        return record.exclusions | _union(it for _, it in stated)

    def _from_fork(self, fork: Record, ours: Fingerprint) -> Inherited:
        withheld, turn_of_cut = self._all_of(fork), fork.turn_of_cut
        if unplaced := tuple(anchor for anchor in withheld.cut if anchor not in turn_of_cut):
            for file in (*(copy.file for copy, _ in self._copies_of(fork)), *map(Path, fork.logs)):
                turn_of_cut = self._turns_in(file, unplaced) | turn_of_cut
        return inherited(ours, fork.versions[-1], withheld, turn_of_cut)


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


def _union(parts: Iterable[Exclusions]) -> Exclusions:
    whole = NOTHING
    for part in parts:
        whole |= part
    return whole


def _state_of(files: Iterable[Path], note: str) -> str:
    contents = [(ascii(str(file.absolute())), digest(file.read_bytes()) if file.is_file() else "") for file in files]
    return f"files {digest_of(contents, ascii(note))}"
