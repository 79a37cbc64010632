"""Where a log and its side files lie: a folder, a zip or a database. No name in a log may lead outside the input."""

from __future__ import annotations

import os
import posixpath
import stat
from collections.abc import Hashable
from copy import copy
from io import BytesIO
from pathlib import Path
from typing import IO, TYPE_CHECKING

from ssg.errors import SourceError
from ssg.system.stamps import Stamp, status

if TYPE_CHECKING:
    from zipfile import ZipFile

_ZIP_STORED, _ZIP_ZSTANDARD = 0, 93


def _entries(folder: Path) -> list[tuple[str, bool]]:
    """Each name in a folder, and whether it is a folder itself. Links to folders are not followed."""
    try:
        with os.scandir(folder) as entries:
            return sorted((entry.name, entry.is_dir(follow_symlinks=False)) for entry in entries)
    except OSError:
        return []


class Folder:
    """The folder of a log. Every look at another file is noted in `looked_at`."""

    def __init__(self, log: Path, root: Path | None, looked_at: dict[str, Stamp]) -> None:
        self._log = log
        self.named_alone = root is None
        self._root = os.path.normcase(os.path.join(os.path.realpath(root or log.parent), ""))  # noqa: PTH118
        self._allowed: set[str] = set()
        self._looked_at = looked_at
        if root and not self._inside(os.path.realpath(log)):
            raise SourceError(f"leads outside {root}, so it is not read. Copy the file into that folder.", log)

    def allow(self, name: str) -> None:
        """Let a log that was named alone see one more file or folder. A link there leads no further."""
        if self.named_alone:
            self._allowed.add(os.path.normcase(os.path.normpath(self._root + name) + os.sep))

    def _inside(self, real: str) -> bool:
        return os.path.normcase(real + os.sep).startswith((self._root, *self._allowed))

    def _look(self, name: str) -> Path | None:
        path = (self._log.parent / name).absolute()
        try:
            # First by name alone: on Windows, merely resolving a network path contacts its host.
            if path.anchor != self._log.absolute().anchor:
                return None
            inside = self._inside(real := os.path.realpath(path))
            if (inside or real != os.path.normpath(path)) and str(path) not in self._looked_at:
                self._looked_at[str(path)] = Stamp.take(str(path), root=self._root)
        except (ValueError, OSError):  # A NUL, or a character that no file name can hold.
            return None
        return path if inside else None

    def size(self, name: str) -> int | None:
        """None unless the name is that of a file which may be read."""
        path = self._log if name == self._log.name else self._look(name)
        try:
            info = path.stat() if path else None
        except OSError:
            return None
        return info.st_size if info and stat.S_ISREG(info.st_mode) else None

    def open(self, name: str) -> IO[bytes]:
        return (self._log.parent / name).open("rb")

    def entries(self, folder: str) -> list[tuple[str, bool]]:
        path = self._look(folder)
        return _entries(path) if path else []

    def label(self, name: str) -> str:
        """The file's name in a message."""
        return str(self._log.parent / name)

    def version(self, name: str) -> Hashable:
        """A key that is the same only for this file with this content."""
        path = self._log.parent / name
        return os.path.realpath(path), status(path.stat())


class Archive:
    """A zip. Nothing is unpacked to disk, so a member's name can do no harm."""

    def __init__(self, archive: ZipFile, file: str) -> None:
        self._archive = archive
        self._file = file
        self._opening = object()
        self.members = {
            posixpath.normpath(info.filename.replace("\\", "/").lstrip("/")): info
            for info in archive.infolist()
            if not info.filename.endswith("/")
        }
        self._folders: dict[str, set[tuple[str, bool]]] = {}
        for name in self.members:
            steps = name.split("/")[:32]
            for index, step in enumerate(steps):
                self._folders.setdefault("/".join(steps[:index]) or ".", set()).add((step, index < len(steps) - 1))

    def size(self, name: str) -> int | None:
        return self.members[name].file_size if name in self.members else None

    def open(self, name: str) -> IO[bytes]:
        info = self.members[name]
        if info.flag_bits & 1:
            raise SourceError("is protected by a password. Unpack the zip first.", self.label(name))
        if info.compress_type == _ZIP_ZSTANDARD:
            # `zipfile` unpacks this only from Python 3.14. Handed over still packed, it is read as any .zst file is.
            info = copy(info)
            info.compress_type, info.file_size = _ZIP_STORED, info.compress_size
            del info.CRC  # It is that of the unpacked bytes.
        return self._archive.open(info)

    def entries(self, folder: str) -> list[tuple[str, bool]]:
        return sorted(entry for entry in self._folders.get(folder, ()) if entry[0] not in (".", ".."))

    def label(self, name: str) -> str:
        return f"{self._file}/{name}"

    def version(self, name: str) -> Hashable:
        return self._opening, name


class Exports:
    """Logs in memory, such as the sessions of a database, as if each had been exported into `folder`."""

    def __init__(self, folder: Path, files: dict[str, bytes]) -> None:
        self._folder, self._files = folder, files
        self._opening = object()

    def size(self, name: str) -> int | None:
        return len(self._files[name]) if name in self._files else None

    def open(self, name: str) -> IO[bytes]:
        return BytesIO(self._files[name])

    def entries(self, folder: str) -> list[tuple[str, bool]]:
        return []

    def label(self, name: str) -> str:
        return str(self._folder / name)

    def version(self, name: str) -> Hashable:
        return self._opening, name


Place = Folder | Archive | Exports
"""Files by `/`-separated name."""
