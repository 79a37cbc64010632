"""Gathering what is withheld of a conversation from all that speaks of it. Nothing here writes."""

from collections.abc import Iterable, Iterator
from functools import cache
from operator import ne
from pathlib import Path
from typing import NamedTuple

from ssg.errors import Problem
from ssg.gate.copies import Copies, Copy
from ssg.gate.exclusions import NOTHING, Exclusions
from ssg.gate.fingerprint import Fingerprint
from ssg.gate.memory.files import edit_of, fingerprints_in, logs_with_settings, site_files, turns_in, turns_of_lost_cuts
from ssg.gate.memory.forks import Inherited, inherited
from ssg.gate.memory.records import Place, Record, Records
from ssg.gate.receipt import READERS, read_receipt
from ssg.model import Transcript
from ssg.settings import Settings, load_page_settings, load_settings, page_settings_file, with_user_rules


class Withheld(NamedTuple):
    """All that is known to be withheld of one conversation."""

    exclusions: Exclusions = NOTHING
    site_wide: Exclusions = NOTHING
    """Left out of its pages, but not taken out of its copies."""
    stand_ins: Exclusions = NOTHING
    """Among `exclusions`, turns that go only for a cut in a fork. If they were recorded, the fork would lose them."""
    forgotten: Exclusions = NOTHING
    replaced: Exclusions = NOTHING
    """Among `forgotten`, cuts whose anchors have just moved or vanished. Their whole turns go in their place."""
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


class Recaller:
    """The half of the memory that reads. `site` is where else to look for copies and their settings."""

    def __init__(self, site: Place | None = None) -> None:
        self._site, self._records = site, Records()
        self._copies_in = cache(Copies)
        self._fingerprints_in = cache(fingerprints_in)
        self._logs_with_settings = cache(logs_with_settings)
        self._turns_in, self._edit_of = cache(turns_in), cache(edit_of)
        self._archives_of = cache(self._find_archives)
        self._files_of_site = cache(lambda folder, site_file: site_files(Place(folder, site_file)))
        self._site_settings = cache(load_settings)
        self._site_rules = cache(lambda file: Exclusions.of(self._site_settings(file)).hidden)
        self._with_user_rules = cache(lambda file: with_user_rules(self._site_settings(file)))

    def recall(self, fingerprint: Fingerprint, transcript: Transcript | None = None, cwd: str = "") -> Withheld:
        """From its record, its settings files, its copies and its forks. `cwd` is for a log that is not open."""
        records = self._records.of(fingerprint)
        copies = self._copies(fingerprint, transcript, records)
        for copy, _ in copies:
            if copy.receipt.conversation != fingerprint.conversation:  # An older release read its log otherwise.
                records += self._records.of(Fingerprint.at(copy.receipt, has_id=True))
        own = records[0] if records else Record(versions=[fingerprint])
        stated = [pair for record in records for pair in self._beside_logs(record)] + self._beside_copies(copies)
        stated += [(file, self._site_rules(file)) for file in self._archives_of(transcript.cwd if transcript else cwd)]

        known = fingerprint if fingerprint.prompts else own.versions[-1]
        of_forks = [self._from_fork(fork, known) for fork in self._records.starting_like(known) if fork not in records]
        of_others = _union(it.exclusions for it in of_forks)
        if copies and of_others.draft:  # One in a site does not become a draft because another goes on from it.
            of_others -= Exclusions(draft=True)
        if own.sessions or own.subagents or records[1:]:
            of_sessions = _union(map(self._all_of, self._records_of(own.sessions)))
            of_others |= of_sessions - of_sessions.only("omit_turns", "cut")
            of_others |= _union(map(self._all_of, self._records_of(own.subagents))).hidden
            of_others |= _union(record.exclusions for record in records[1:])
        turns = replaced = NOTHING
        if any(map(ne, known.anchors, own.versions[-1].anchors)):  # Codex gives new ones when a prompt is edited.
            _, turns, replaced = self._from_fork(own, known)
        if transcript and fingerprint.prompts:
            for anchor, numbers in _lost_cuts(copies, own.forgotten, transcript):
                turns |= Exclusions(omit_turns=tuple(map(str, sorted(numbers))))
                replaced |= Exclusions(cut=(anchor,))
        forgotten = own.forgotten | replaced
        chosen = _union([own.exclusions - replaced, turns, *(it for _, it in stated), of_others - forgotten])
        stand_ins = _union(it.stand_ins for it in of_forks) - forgotten - chosen
        lacks = _union(copy.receipt.lacks for copy, _ in copies)
        readers = [it.numbers_from for it in records if it is own or (it.exclusions - own.forgotten).omit_turns]
        readers += (copy.receipt.readers for copy, _ in copies if (copy.receipt.lacks - own.forgotten).omit_turns)
        return Withheld(
            exclusions=_union([chosen, stand_ins, lacks - forgotten]),
            stand_ins=stand_ins,
            site_wide=own.site_wide,
            forgotten=forgotten,
            replaced=replaced,
            stated=tuple((file, it) for file, it in stated if it),
            copies=tuple(copies),
            numbers_from=min(filter(None, [READERS, *readers])),
            is_edited=bool(own.edits),
            edits_are_forgotten=bool(own.forgotten_edits),
        )

    def relatives_that_lack(self, fingerprint: Fingerprint, exclusions: Exclusions) -> list[Fingerprint]:
        """Its forks, subagents and sessions that have a copy, and have yet to learn some of `exclusions`."""
        relatives = self._relatives_of(fingerprint) if exclusions else ()
        return [it.versions[-1] for it in relatives if it.copies and exclusions - it.exclusions - it.forgotten]

    def rules_of(self, place: Place) -> Exclusions:
        """The strings and patterns that a site hides."""
        return _union(map(self._site_rules, self._site_files(place)))

    def settings_of(self, place: Place) -> Settings:
        """Those of the site in which a copy lies, with the user's own rules."""
        return self._with_user_rules(next(reversed(self._site_files(place)), None))

    def _site_files(self, place: Place) -> list[Path]:
        return self._files_of_site(place.folder, place.site_file)

    def _copies(
        self, fingerprint: Fingerprint, transcript: Transcript | None, records: list[Record]
    ) -> list[tuple[Copy, Place]]:
        """A folder is looked through only if the copy is not where it was."""
        found: dict[Path, tuple[Copy, Place]] = {}
        to_search = {self._site.folder: self._site} if self._site else {}
        for name, place in (pair for record in records for pair in record.copies.items()):
            receipt = read_receipt(file := Path(name))
            if receipt and any(it.matches(receipt) for record in records for it in (fingerprint, *record.versions)):
                found[file] = Copy(file, receipt), place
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
            file, stated = _stated_beside(log)
            found = self._fingerprints_in(log) if (stated and stated - record.exclusions) or log not in known else None
            is_ours = any(it.matches(version) for it in found or () for version in record.versions)
            if is_ours or (found is None and log in known):
                yield file, stated

    def _beside_copies(self, copies: list[tuple[Copy, Place]]) -> list[tuple[Path, Exclusions]]:
        beside = [_stated_beside(copy.file) for copy, _ in copies]
        return beside + [(file, self._site_rules(file)) for _, place in copies for file in self._site_files(place)]

    def _find_archives(self, cwd: str) -> list[Path]:
        """The settings files of those to which this project's sessions go."""
        folders = (Path(cwd), *Path(cwd).parents) if cwd else ()
        files = (Path(name) for folder in folders for name in self._records.notes(f"archive {str(folder)!a}"))
        return [file for file in files if file.is_file()]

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


def _lost_cuts(
    copies: list[tuple[Copy, Place]], forgotten: Exclusions, transcript: Transcript
) -> Iterator[tuple[str, set[int]]]:
    """An older release may have given an anchor to something that is now shown in another way."""
    for copy, _ in copies:
        if copy.receipt.is_old:
            cuts = ((copy.receipt.lacks | _stated_beside(copy.file)[1]) - forgotten).cut
            yield from turns_of_lost_cuts(copy.file, cuts, transcript).items()


def _stated_beside(log: Path) -> tuple[Path, Exclusions]:
    file = page_settings_file(log)
    return file, Exclusions.of(load_page_settings(log)) if file.is_file() else NOTHING


def _union(parts: Iterable[Exclusions]) -> Exclusions:
    whole = NOTHING
    for part in filter(None, parts):
        whole |= part
    return whole
