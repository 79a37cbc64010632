"""A log on disk on its way through the gate: its settings, the conversations that are wanted, and its warnings."""

import dataclasses
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, islice
from pathlib import Path

from msgspec.structs import replace

from ssg.errors import Problem, SourceError, UsageError
from ssg.gate import names
from ssg.gate.choice import Choice
from ssg.gate.cleared import Cleared
from ssg.gate.clearing import clear, clear_message, count_turns, missed_turns, require_anchors
from ssg.gate.conversation import Conversation
from ssg.gate.cuts import anchors_in, base_of
from ssg.gate.inputs import Inputs, encodable, relative
from ssg.gate.own_settings import RENUMBERED, HeldBackError, SettingsFiles
from ssg.gate.receipt import read_receipt
from ssg.gate.sources import Source
from ssg.model import Transcript
from ssg.readers import Reading, read
from ssg.settings import PageSettings, Settings, combined, for_page, page_settings_file

Ask = Callable[[list[tuple[str, str, str]]], Sequence[int]]
"""Lists conversations by day, id and title, and returns the indexes of those that the user picks."""

_NO_SETTINGS = PageSettings()
_WHOLE_HISTORY = (
    "is an export of a whole history, so none of it was taken. Pick conversations with `ssg add`, "
    'list their ids or titles as `conversations = ["..."]` in a .toml file of the same name, or pass --all.'
)
_NO_PAGE_OF_ITS_OWN = "is shown within another log, so its settings do nothing. Put them beside that log."
_NO_SUCH = "has no conversation with the id or title '{}'. `ssg add` on this file lists them."


class OpenLog:
    """`root` is the content folder, if the log is built with one. `flags` leave out more than its own settings do.

    `trial` stands in for the settings beside the log, to see what they would do before they are written.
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
        self.turns = 0
        """The most that a wanted conversation has."""

    def for_site(self, *, everything: bool, drafts: bool) -> Iterator[Cleared]:
        """What a build may make pages of."""
        return map(Conversation.clear, self.discovered(Choice(everything=everything), drafts=drafts))

    def discovered(self, choice: Choice, *, drafts: bool) -> Iterator[Conversation]:
        """Of a log that was found and not named, the wanted conversations. One that is held back is a warning."""
        if fault := self._source.fault:
            self._warnings.append(fault)
            return
        try:
            self.own = self._trial or self._files.own()
            if drafts or not self.own.draft:
                self.inputs.add(self._source.path)
                wanted = self._wanted(choice, None, one=False)
                yield from (Conversation(transcript, self) for transcript in wanted if drafts or not self.own.draft)
        except HeldBackError as error:
            self._warnings.append(Problem(error.problem.message, about_settings=True))
            self.inputs.forget_unless(False)

    def conversations(self, choice: Choice, ask: Ask | None = None, *, one: bool = False) -> Iterator[Conversation]:
        """Of a log that the user named, those that both its settings and `choice` take, one at a time.

        `ask` picks from someone's whole history if nothing else does, and picks if just `one` is wanted of several.
        """
        if fault := self._source.fault:
            raise HeldBackError(fault.message, self.path)
        self.own = self._trial or self._files.own()
        yield from (Conversation(transcript, self) for transcript in self._wanted(choice, ask, one=one))
        if self._reading and self._reading.side_file:
            cause = "belongs to another log, as a subagent's does. Name the main log, and this comes along."
            raise SourceError(cause, self.path)

    def one(self, choice: Choice, ask: Ask) -> Conversation:
        """The one conversation that the user means."""
        if found := list(self.conversations(choice, ask, one=True)):
            return found[0]
        if self.own.conversations:
            cause = f"has no such conversation among those that {page_settings_file(self.path).name} lists."
            raise UsageError(f"{cause} Change `conversations` there.", self.path)
        if choice:
            raise UsageError("has no such conversation. Leave out --match and --id to see them all.", self.path)
        if format := self._format or self.own.format:
            given = "--from" if self._format else f"`format` in {page_settings_file(self.path).name}"
            cause = f"holds no messages in the {format} format. Leave out {given}, and the format is detected."
            raise SourceError(cause, self.path)
        raise SourceError("holds no messages, so there is no page to make. Name another log.", self.path)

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

    def conclude(self, error: Problem | None = None) -> tuple[str, list[Problem]]:
        """The log's name and its warnings, or else `error`, as they may be shown and kept.

        Files are named from the content folder or the log's own, and the log itself is not named.
        """
        problems = self._placed([error] if error else [*self._warnings, *self._missed()])
        problems[:0] = [] if error else self._reader_warnings()
        paths = () if self._name and not self.several else self.inputs.names()
        if problems or paths:
            name = self._name or encodable(self._source.name)
            self._name, problems, clean = clear_message((name, problems, paths), self.in_force())
            self._name = names.without_hidden(self._name, self.in_force().redact.strings)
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
    def is_unchosen(self) -> bool:
        """Whether it is someone's whole history, of which nothing was chosen."""
        return Problem(_WHOLE_HISTORY) in self._warnings

    @property
    def is_renumbered(self) -> bool:
        return self._reading is not None and self._reading.renumbered

    def asked(self, *more: PageSettings) -> PageSettings:
        """Its own settings, with the flags."""
        return combined(self.own, self._flags, *more)

    def in_force(self, *more: PageSettings) -> Settings:
        """The settings that hold for its pages."""
        return for_page(self._settings, self.asked(*more))

    def _read(self) -> Reading:
        """In a build, the log's own `format` wins, as a flag is about a whole folder."""
        formats = (self.own.format, self._format) if self._root else (self._format, self.own.format)
        return read(self.path, root=self._root, format=next(filter(None, formats), "").lower(), system_prompt=True)

    def _wanted(self, choice: Choice, ask: Ask | None, *, one: bool) -> Iterator[Transcript]:
        listed = Choice.listed(self.own.conversations)

        def is_wanted(transcript: Transcript) -> bool:
            return listed.takes(transcript) and choice.takes(transcript)

        self._reading = reading = self._read()
        ahead = list(islice(reading.transcripts, 2))
        self.several = len(ahead) > 1
        if self.several and (cut := self.asked().cut):
            cuts = set(map(base_of, cut))
            require_anchors(cut, {at for each in self._read().transcripts for at in anchors_in(each) if at in cuts})
        wanted = filter(is_wanted, chain((ahead.pop(0) for _ in range(len(ahead))), reading.transcripts))
        self.own = self._files.shared_with(self.own, reading.parents, reading.twin)
        if reading.renumbered and (self.own.omit_turns or self._settings.omit_turns):
            raise HeldBackError(RENUMBERED, self.path)
        if not self.several:
            self.inputs.add_side_files(reading)
        elif one or (reading.personal and not (listed or choice)):
            wanted = self._picked(wanted, ask, is_wanted) if ask else ()
            self._warnings += () if ask else [Problem(_WHOLE_HISTORY)]
        for transcript in wanted:
            self._files.require_none_within(reading, self.in_force(), self.own.draft)
            self.turns = max(self.turns, count_turns(transcript))
            yield transcript
        if self.several:
            self.inputs.add_side_files(reading)
        if reading.side_file and self._source.has_settings:
            self._warnings.append(Problem(_NO_PAGE_OF_ITS_OWN, about_settings=True))
        self._warnings += (Problem(_NO_SUCH.format(word), about_settings=True) for word in listed.unmet)

    def _picked(
        self, wanted: Iterator[Transcript], ask: Ask, is_wanted: Callable[[Transcript], bool]
    ) -> Iterator[Transcript]:
        """Few conversations are in memory at once, so the file is read again for any but the first."""
        first = list(islice(wanted, 1))
        rows = [_row(transcript) for transcript in chain(first, wanted)]
        picked = set(ask(clear_message(rows, self.in_force()))) if len(rows) > 1 else {0}
        again = first if picked == {0} else filter(is_wanted, self._read().transcripts)
        for index, transcript in enumerate(islice(again, max(picked) + 1)):
            if _row(transcript) != rows[index]:
                raise SourceError("changed in the meantime. Run the command again.", self.path)
            if index in picked:
                yield transcript

    def _missed(self) -> Iterator[Problem]:
        """A folder's build holds the site's own `omit_turns` to its longest log."""
        if self._name:
            yield from missed_turns(self._flags.omit_turns, self.turns, "--omit-turns")
            yield from missed_turns(self.own.omit_turns, self.turns)
            yield from missed_turns("" if self._root else self._settings.omit_turns, self.turns)

    def _reader_warnings(self) -> list[Problem]:
        warnings = self._placed(self._reading.warnings if self._reading else [])
        return [self._altered.get(number, warning) for number, warning in enumerate(warnings)]

    def _placed(self, problems: Iterable[Problem]) -> list[Problem]:
        def placed(problem: Problem) -> Problem:
            file = encodable(relative(problem.file, self.folder)) if problem.file else ""
            file = "" if file == encodable(self._source.name) else file
            return dataclasses.replace(problem, message=encodable(problem.message), file=file)

        return list(map(placed, problems))


def _row(transcript: Transcript) -> tuple[str, str, str]:
    return f"{transcript.started:%Y-%m-%d}" if transcript.started else "", transcript.id, names.title_of(transcript)
