"""A log on disk on its way through the gate: its settings, its warnings, and clearing what it holds."""

import dataclasses
from collections.abc import Iterable, Iterator
from pathlib import Path

from msgspec.structs import replace

from ssg.errors import NoSuchPlaceError, Problem, SourceError
from ssg.gate import names
from ssg.gate.cleared import Cleared
from ssg.gate.clearing import clear, clear_message, missed_turns
from ssg.gate.cuts import anchors_in, base_of
from ssg.gate.exclusions import NOTHING, Exclusions
from ssg.gate.fingerprint import Fingerprint
from ssg.gate.inputs import Inputs, encodable, relative
from ssg.gate.memory import Memory, Withheld
from ssg.gate.own_settings import SettingsFiles
from ssg.gate.receipt import read_receipt
from ssg.gate.sources import Source
from ssg.migrations import readers_that_renumbered
from ssg.model import Transcript
from ssg.readers import Reading
from ssg.settings import PageSettings, Settings, combined, for_page, page_settings_file, read_toml
from ssg.settings.parsing import line_of

_NO_SETTINGS = PageSettings()


class LogFile:
    """`root` is the content folder, if the log is built with one. `flags` leave out more than its own settings do.

    `trial` stands in for the settings beside the log, to see what they would do before they are written.
    With a `memory`, what was withheld of its conversations before is left out too, and what its settings say is kept.
    """

    def __init__(
        self,
        source: Source,
        settings: Settings,
        *,
        root: Path | None = None,
        format: str = "",
        flags: PageSettings = _NO_SETTINGS,
        live: bool = False,
        trial: PageSettings | None = None,
        memory: Memory | None = None,
    ) -> None:
        self._source, self._settings, self._root, self._format = source, settings, root, format.lower()
        self._flags, self._live, self._trial = flags, live, trial
        self._reading: Reading | None = None
        self._altered: dict[int, Problem] = {}
        self._warnings: list[Problem] = []
        self._name = ""
        self.path = Path(source.path)
        self.folder = root or self.path.parent
        """The one that its name starts from."""
        self.inputs = Inputs(source.path, root)
        self._files = SettingsFiles(source, root, self.inputs)
        self.own = _NO_SETTINGS
        """The settings beside the log."""
        self.several = False
        self.parents: list[Path] = []
        """Of a subagent's log: those of its session."""
        self.turns = 0
        """The most that a wanted conversation has."""
        self.memory = memory
        self.recalled: list[tuple[Fingerprint, Exclusions]] = []
        """All that the memory was asked, with its answers."""
        self.still_withheld = NOTHING
        """What is left out of its conversations only because it is remembered."""

    def note_recall(self, fingerprint: Fingerprint, withheld: Withheld) -> None:
        self.recalled.append((fingerprint.stored(), withheld.everything))
        if withheld.fault and not self.recalled[1:]:
            self._warnings.append(dataclasses.replace(withheld.fault, severity="warning"))

    def clear(self, transcript: Transcript, *more: PageSettings) -> Cleared:
        """Clear one of its conversations, and with it all that is said of the log: a secret may stand in both."""
        warnings, paths = self._reader_warnings(), self.inputs.names()
        own = self.asked()
        if self.several and own.cut:  # The others are in its other conversations.
            here = set(anchors_in(transcript))
            own = replace(own, cut=tuple(anchor for anchor in own.cut if base_of(anchor) in here))
        cleared = clear(
            transcript,
            self._settings,
            combined(own, *more),
            name=encodable(self._source.name),
            warnings=warnings,
            paths=paths,
            several=self.several,
            is_copy=self.is_stored and not self.several and read_receipt(self.path) is not None,
            live=self._live,
        )
        self._name = cleared.name
        self.inputs.forget_unless(paths == cleared.paths)
        self._altered |= {n: cleared.warnings[n] for n, old in enumerate(warnings) if cleared.warnings[n] != old}
        self._warnings += cleared.warnings[len(warnings) :]
        return cleared

    def located(self, error: SourceError) -> SourceError:
        """The error, at the line of the log's own settings that caused it, or else at the log."""
        file = page_settings_file(self.path)
        if isinstance(error, NoSuchPlaceError) and file.is_file() and not self.is_trial:
            is_own = error.value in self.own.cut if error.key == "cut" else error.value == self.own.turns
            if is_own:
                line = line_of(read_toml(file)[1], error.key)
                return SourceError(f"{error.key}: its log {error.problem.message}", file, line)
        return SourceError(error.problem.message, self.path)

    def conclude(self, error: Problem | None = None) -> tuple[str, list[Problem]]:
        """The log's name and its warnings, or else `error`, as they may be shown and kept.

        Files are named from the content folder or the log's own, and the log itself is not named.
        """
        problems = self._placed([error] if error else [*self._warnings, *self._missed()])
        problems[:0] = [] if error else self._reader_warnings()
        paths = () if self._name and not self.several else self.inputs.names()
        if problems or paths or (self.still_withheld and not self._name):
            name = self._name or encodable(self._source.name)
            settings = self.in_force(self.still_withheld.as_settings())
            self._name, problems, clean = clear_message((name, problems, paths), settings)
            self._name = names.without_hidden(self._name, settings.redact.strings)
            self.inputs.forget_unless(paths == clean)
        return self._name, problems

    def problems(self, error: Problem | None = None) -> list[Problem]:
        """The same warnings or error, each with the path of its file."""
        name, problems = self.conclude(error)
        return [dataclasses.replace(problem, file=str(self.folder / (problem.file or name))) for problem in problems]

    @property
    def is_stored(self) -> bool:
        return self._reading is not None and self._reading.format == "ssg"

    @property
    def is_trial(self) -> bool:
        return self._trial is not None

    @property
    def renumbered_by(self) -> int:
        """Readers older than these gave its turns other numbers. 0 if they never had others."""
        return readers_that_renumbered(self._reading.format) if self._reading and self._reading.renumbered else 0

    def asked(self, *more: PageSettings) -> PageSettings:
        """Its own settings, with the flags."""
        return combined(self.own, self._flags, *more)

    def in_force(self, *more: PageSettings) -> Settings:
        """The settings that hold for its pages."""
        return for_page(self._settings, self.asked(*more))

    def _missed(self) -> Iterator[Problem]:
        """A folder's build holds the site's own `omit_turns` to its longest log."""
        if self._name:
            yield from missed_turns(self._flags.omit_turns, self.turns, "--omit-turns")
            yield from missed_turns(self.own.omit_turns, self.turns)
            for problem in missed_turns("" if self._root else self._settings.omit_turns, self.turns):
                yield dataclasses.replace(problem, about_settings=False)  # It may be meant for the site's longer logs.

    def _reader_warnings(self) -> list[Problem]:
        warnings = self._placed(self._reading.warnings if self._reading else [])
        return [self._altered.get(number, warning) for number, warning in enumerate(warnings)]

    def _placed(self, problems: Iterable[Problem]) -> list[Problem]:
        def placed(problem: Problem) -> Problem:
            file = encodable(relative(problem.file, self.folder)) if problem.file else ""
            file = "" if file == encodable(self._source.name) else file
            return dataclasses.replace(problem, message=encodable(problem.message), file=file)

        return list(map(placed, problems))
