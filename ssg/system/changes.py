"""Changes to the user's files, made whole or not at all, and taken back exactly."""

import os
import re
from collections.abc import Sequence
from json import detect_encoding
from pathlib import Path
from typing import NamedTuple

from ssg.errors import OutputError
from ssg.system.files import patiently, write_in_site


class Change(NamedTuple):
    """One file's bytes before and after. None is no file."""

    file: Path
    before: bytes | None
    after: bytes | None

    def reversed(self) -> "Change":
        return Change(self.file, self.after, self.before)


def change_to(file: Path, data: bytes | None) -> Change:
    return Change(file, _bytes_of(file), data)


class TextFile:
    """A file as it is now, which need not exist."""

    def __init__(self, path: Path) -> None:
        self._file = path.resolve()  # A link stays a link.
        self._data = _bytes_of(self._file)
        self._encoding = detect_encoding(self._data or b"")
        self.text = (self._data or b"").decode(self._encoding)

    def changed_to(self, text: str) -> Change:
        """In the file's own encoding and line endings."""
        if self.text.count("\n") == self.text.count("\r\n") > 0:
            text = re.sub(r"\r?\n", "\r\n", text)
        return Change(self._file, self._data, text.encode(self._encoding))

    def with_lines(self, lines: Sequence[str]) -> Change:
        """With those of `lines` that it lacks, at its end."""
        present = {line.strip() for line in self.text.splitlines()}
        new = "".join(f"{line}\n" for line in lines if line not in present)
        if new and self.text and not self.text.endswith("\n"):
            new = "\n" + new
        return self.changed_to(self.text + new)


def undoing(changes: Sequence[Change]) -> list[Change]:
    """What takes them all back, with one change for each file."""
    back: dict[Path, Change] = {}
    for file, before, after in reversed(changes):
        back[file.resolve()] = Change(file, back[file.resolve()].before if file.resolve() in back else after, before)
    return list(back.values())


def apply(changes: Sequence[Change]) -> None:
    """Make all of them, in order, or none. Nothing is written over an edit that someone else has made."""
    for file, before, _ in changes:
        if _bytes_of(file) != before:
            raise OutputError("was edited in the meantime, so it is left as it is. Change it in your editor.", file)
        if before is not None and not os.access(file, os.W_OK):
            raise OutputError("is read-only.", file)
    for number, change in enumerate(changes):
        try:
            _write(change)
        except OutputError as error:
            for done in reversed(changes[:number]):
                _write(done.reversed())
            raise OutputError(error.problem.message.partition(". ")[0] + ".", change.file) from error


def _write(change: Change) -> None:
    if change.after == change.before:
        return
    if change.after is None:
        patiently(Path.unlink, change.file)
    else:
        mode = None if change.before is None else change.file.stat().st_mode
        write_in_site(change.file, change.after)
        if mode is not None:
            change.file.chmod(mode)


def _bytes_of(file: Path) -> bytes | None:
    return file.read_bytes() if file.exists() else None
