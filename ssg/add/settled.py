"""The logs that `ssg add --new` need not open, since nothing that their copies depend on has changed."""

from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path

import msgspec

from ssg.add.folder import ContentFolder
from ssg.errors import OutputError, SettingsError
from ssg.gate import Conversation, OpenLog
from ssg.gate.exclusions import Exclusions
from ssg.gate.fingerprint import Fingerprint
from ssg.gate.inputs import are_unchanged
from ssg.gate.memory import Withheld
from ssg.readers.local.peek import files_in
from ssg.readers.neighbours import neighbourhood
from ssg.settings import page_settings_file
from ssg.system.data import data_folder
from ssg.system.files import write_file
from ssg.system.stamps import Stamp, name_digest
from ssg.system.version import code_version

_ANY_SETTINGS = "*.[tT][oO][mM][lL]*"
"""Also those that are misnamed, which hold a log back."""


class _Note(msgspec.Struct, array_like=True):
    """One log, as it was left."""

    setting: str
    """A digest of the code, the command's settings, and the settings files around the log."""
    inputs: dict[str, Stamp]
    conversations: list[tuple[Fingerprint, str]]
    """Each with its project's folder."""
    remembered: str
    """A digest of what the memory says of them."""
    copies: dict[str, Stamp]
    """With the settings beside them."""


class SettledLogs:
    """Those of `logs` that are settled in `folder`. `asked` is all of the command's settings and flags.

    The notes name projects and copies, so they lie in the private data folder. Losing them only costs time.
    """

    def __init__(self, folder: ContentFolder, logs: Sequence[Path], asked: object) -> None:
        self._folder, self._settings_in = folder, cache(_settings_in)
        self._asked = name_digest(ascii((code_version(), folder.place, asked)))
        self._file = data_folder() / f"settled-{name_digest(f'{Path.cwd()} {folder.place.folder}')}.json"
        self._saved, self._notes = b"", dict[str, _Note]()
        with suppress(OSError, msgspec.DecodeError):
            self._saved = self._file.read_bytes()
            notes = msgspec.json.decode(self._saved, type=dict[str, _Note])
            self._notes = {name: notes[name] for name in map(str, logs) if name in notes}

    def has(self, path: Path) -> bool:
        """Ask before the log is opened, as this is when the settings files around it are read."""
        setting, note = self._setting(path), self._notes.get(str(path))
        if not (note and note.setting == setting and are_unchanged(note.inputs, str(path), None)):
            return False
        if all(stamp.matches(file) for file, stamp in note.copies.items()):
            with suppress(SettingsError):  # It is told when the log is opened.
                return note.remembered == self._recall(note.conversations)[0]
        return False

    def note(self, path: Path, log: OpenLog, conversations: Sequence[Conversation]) -> None:
        """These were all that the log holds, and each has been dealt with."""
        # An older release's copy, and a subagent's session, are found only with the log open.
        if log.parents or any(copy.receipt.is_old for it in conversations for copy, _ in it.withheld.copies):
            return
        known = [(it.fingerprint.stored(), it.raw.cwd) for it in conversations]
        remembered, answers = self._recall(known)
        applied = Exclusions.of(log.in_force()) | Exclusions.of(log.asked())
        if any(
            now.everything - it.withheld.everything - applied for it, now in zip(conversations, answers, strict=True)
        ):
            return  # More was withheld in the meantime.
        files = [
            str(it) for now in answers for copy, _ in now.copies for it in (copy.file, page_settings_file(copy.file))
        ]
        if inputs := log.inputs.stamps:
            copies = {file: Stamp.take(file) for file in files}
            self._notes[str(path)] = _Note(self._setting(path), inputs, known, remembered, copies)

    def save(self) -> None:
        with suppress(OutputError, UnicodeError):
            if self._notes and (data := msgspec.json.encode(self._notes)) != self._saved:
                write_file(self._file, data, mode=0o600)

    def _setting(self, log: Path) -> str:
        places = [(log.parent, _ANY_SETTINGS), *neighbourhood(log)]
        return name_digest(ascii((self._asked, [self._settings_in(*place) for place in places])))

    def _recall(self, conversations: Sequence[tuple[Fingerprint, str]]) -> tuple[str, list[Withheld]]:
        """What the memory says now, and before that a digest of it and of which copies were deleted."""
        folder = self._folder
        answers = [folder.memory.recall(fingerprint, cwd=cwd) for fingerprint, cwd in conversations]
        deleted = [
            folder.had_copy(fingerprint)
            for (fingerprint, _), answer in zip(conversations, answers, strict=True)
            if all(place.folder != folder.place.folder for _, place in answer.copies)
        ]
        return name_digest(ascii((answers, deleted))), answers


def _settings_in(folder: Path, pattern: str) -> str:
    return name_digest(ascii(sorted((str(file), Stamp.take(str(file)).content) for file in files_in(folder, pattern))))
