"""Opening a log, and taking from it the conversations that are wanted."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from itertools import chain, islice
from pathlib import Path

from ssg.errors import Problem, SourceError, UsageError
from ssg.gate import names
from ssg.gate.choice import Choice
from ssg.gate.cleared import Cleared
from ssg.gate.clearing import clear_message, count_turns, require_anchors
from ssg.gate.conversation import Conversation
from ssg.gate.cuts import anchors_in, base_of
from ssg.gate.fingerprint import Fingerprint
from ssg.gate.log import LogFile
from ssg.gate.memory.files import only_conversation
from ssg.gate.own_settings import RENUMBERED, HeldBackError
from ssg.model import Transcript
from ssg.readers import Reading, has_conversation, read
from ssg.readers.neighbours import neighbour_settings
from ssg.settings import page_settings_file

Ask = Callable[[list[tuple[str, str, str]]], Sequence[int]]
"""Lists conversations by day, id and title, and returns the indexes of those that the user picks."""

_WHOLE_HISTORY = (
    "is an export of a whole history, so none of it was taken. Pick conversations with `ssg add`, "
    'list their ids or titles as `conversations = ["..."]` in a .toml file of the same name, or pass --all.'
)
_NO_PAGE_OF_ITS_OWN = "is shown within another log, so its settings do nothing. Put them beside that log."
_OF_ANOTHER_LOG = "belongs to another log, as a subagent's does. Name the main log, and this comes along."
_STRAY = (
    "is held back, as {0} beside it keeps something back and has no log of its name. If this log was renamed, rename "
    "that to {1}. Otherwise move it away, or make an empty {1}."
)
_NO_SUCH = "has no conversation with the id or title '{}'. `ssg add` on this file lists them."


class OpenLog(LogFile):
    """A log from which conversations are taken, one at a time."""

    def for_site(self, *, everything: bool, drafts: bool) -> Iterator[Cleared]:
        """What a build may make pages of."""
        return map(Conversation.clear, self.discovered(Choice(everything=everything), drafts=drafts))

    def discovered(self, choice: Choice, *, drafts: bool) -> Iterator[Conversation]:
        """Of a log that was found and not named, the wanted conversations. One that is held back is a warning."""
        if fault := self._source.fault:
            self._warnings.append(fault)
            return
        try:
            self._read_settings()
            if self.own.draft and not drafts:
                self._remember_draft(choice)
                return
            self.inputs.add(self._source.path)
            for transcript in self._wanted(choice, None, one=False):
                conversation = Conversation(transcript, self)
                if drafts or not conversation.is_draft:
                    yield conversation
        except HeldBackError as error:
            self._warnings.append(Problem(error.problem.message, about_settings=True))
            self.inputs.forget_unless(False)

    def conversations(self, choice: Choice, ask: Ask | None = None, *, one: bool = False) -> Iterator[Conversation]:
        """Of a log that the user named, those that both its settings and `choice` take, one at a time.

        `ask` picks from someone's whole history if nothing else does, and picks if just `one` is wanted of several.
        """
        if fault := self._source.fault:
            raise HeldBackError(fault.message, self.path)
        self._read_settings()
        yield from (Conversation(transcript, self) for transcript in self._wanted(choice, ask, one=one))
        if self._reading and self._reading.side_file:
            raise SourceError(_OF_ANOTHER_LOG, self.path)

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

    @property
    def is_unchosen(self) -> bool:
        """Whether it is someone's whole history, of which nothing was chosen."""
        return Problem(_WHOLE_HISTORY) in self._warnings

    def _read_settings(self) -> None:
        self.own = self._trial or self._files.own()
        if self.memory and not self._root:
            beside = [file for file in neighbour_settings(self.path) if file != page_settings_file(self.path)]
            strays = [file for file in self.memory.look_around(beside) if file.parent == self.path.parent.absolute()]
            if strays and not self._source.has_settings:
                raise HeldBackError(_STRAY.format(strays[0].name, page_settings_file(self.path).name), self.path)

    def _remember_draft(self, choice: Choice) -> None:
        """A draft that cannot be read has no page to lose."""
        with suppress(SourceError):
            for transcript in self._wanted(choice, None, one=False) if self.memory else ():
                Conversation(transcript, self)
        self._reading, self._warnings = None, []

    def _read(self) -> Reading:
        """In a build, the log's own `format` wins, as a flag is about a whole folder."""
        formats = (self.own.format, self._format) if self._root else (self._format, self.own.format)
        return read(self.path, root=self._root, format=next(filter(None, formats), "").lower(), system_prompt=True)

    def _is_heeded(self, transcript: Transcript, origin: Path) -> bool:
        """A fork may take its first turns from the log of its origin, whose settings the memory applies."""
        return self.memory is not None and self.memory.heeds(origin, Fingerprint.of(transcript))

    def _session_logs(self, reading: Reading) -> list[Path]:
        """Those of the session, if this is a subagent's log."""
        is_read_further = reading.lacks_session and not self._root
        if is_read_further:  # A log that is named alone is read within its own folder, and its session may lie above.
            path = self.path.resolve()
            reading = read(path, root=Path(path.anchor), format=self._format or self.own.format.lower())
            with suppress(SourceError):
                next(reading.transcripts, None)
        if reading.parents or reading.lacks_session or not (is_read_further or self.path.parent.name == "subagents"):
            return [Path(os.path.normpath(it)) for it in reading.parents] if is_read_further else reading.parents
        # The reader found the session and does not say which it is, so all that it looked at count.
        looked_at = dict.fromkeys(Path(os.path.normpath(name)) for name in reading.inputs)
        logs = [log for log in looked_at if log != self.path.resolve() and only_conversation(log)]
        if is_read_further and not logs:
            raise HeldBackError(_OF_ANOTHER_LOG, self.path)
        return logs

    def _wanted(self, choice: Choice, ask: Ask | None, *, one: bool) -> Iterator[Transcript]:
        listed = Choice.listed(self.own.conversations)

        def is_wanted(transcript: Transcript) -> bool:
            is_meant = self.is_stored or not (self.several or (self._root and not self._source.has_settings))
            return (is_meant or has_conversation(transcript)) and listed.takes(transcript) and choice.takes(transcript)

        self._reading = reading = self._read()
        ahead = list(islice(reading.transcripts, 2))
        self.several = len(ahead) > 1
        if self.several and (cut := self.asked().cut):
            cuts = set(map(base_of, cut))
            known = {at for each in self._read().transcripts for at in anchors_in(each) if at in cuts}
            try:
                require_anchors(cut, known)
            except SourceError as error:
                raise self.located(error) from error
        if reading.lacks_session and self._root and not self._source.has_settings:
            self.inputs.add_side_files(reading)  # Its session was deleted, and its settings with it.
            return
        wanted = filter(is_wanted, chain((ahead.pop(0) for _ in range(len(ahead))), reading.transcripts))
        self.parents = self._session_logs(reading)
        self.own = self._files.shared_with(self.own, self.parents, reading.twin)
        has_old_excerpt = self.own.turns and self.renumbered_by > 2  # Release 1.0 had no `turns`.
        if self.renumbered_by and (self.own.omit_turns or self._settings.omit_turns or has_old_excerpt):
            raise HeldBackError(RENUMBERED, self.path)
        if not self.several:
            self.inputs.add_side_files(reading)
        elif one or (reading.personal and not (listed or choice)):
            wanted = self._picked(wanted, ask, is_wanted) if ask else ()
            self._warnings += () if ask else [Problem(_WHOLE_HISTORY)]
        for transcript in wanted:
            self._files.require_none_within(
                reading, self.in_force(), self.own.draft, partial(self._is_heeded, transcript)
            )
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


def _row(transcript: Transcript) -> tuple[str, str, str]:
    return f"{transcript.started:%Y-%m-%d}" if transcript.started else "", transcript.id, names.title_of(transcript)
