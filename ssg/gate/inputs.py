"""The files that were read for one log, to tell later whether its pages are still right.

They are kept in the cache, so each goes by its path from the log's folder, with the log's own name masked.
"""

# ruff: noqa: PTH100, PTH118
# Paths are strings here: each build handles thousands, and pathlib would take longer than the disk.

import os
import sys
from collections.abc import Mapping
from pathlib import Path

from ssg.gate.names import split_extension
from ssg.readers import Reading
from ssg.system.stamps import Stamp

_MASK = "\ue000"


class Inputs:
    """Nothing outside `root`, by default the log's folder, is looked at."""

    def __init__(self, log: str, root: Path | None) -> None:
        self._log, self._root = log, root
        self._stamps: dict[str, Stamp] = {}
        self._can_keep = True

    @property
    def stamps(self) -> dict[str, Stamp] | None:
        """None if they cannot vouch for the pages: a file changed while it was read, or its name is a secret."""
        return self._stamps if self._can_keep and are_unchanged(self._stamps, self._log, self._root) else None

    def add(self, path: str | Path) -> None:
        """Note a file that is about to be read."""
        self._stamps[self._masked(str(path))] = Stamp.take(str(path))

    def add_side_files(self, reading: Reading) -> None:
        """Note the other files that a reader looked at."""
        self._stamps |= {self._masked(path): stamp for path, stamp in reading.inputs.items()}

    def names(self) -> tuple[str, ...]:
        """Those that redaction must see."""
        return tuple(name for name in self._stamps if name not in ("", f"{_MASK}.toml"))

    def forget_unless(self, names_are_clean: bool) -> None:
        self._can_keep &= names_are_clean

    def _masked(self, path: str) -> str:
        if path == self._log:
            return ""
        folder, name = os.path.split(self._log)
        own, parts = split_extension(name)[0], Path(relative(path, Path(folder))).parts or (".",)
        return sys.intern(encodable(os.path.join(*(_MASK + p[len(own) :] if p.startswith(own) else p for p in parts))))


def are_unchanged(stamps: Mapping[str, Stamp], log: str, root: Path | None) -> bool:
    """Whether all that was read for `log` is as it was."""
    folder, name = os.path.split(log)
    return all(
        stamp.matches(
            os.path.join(folder, masked.replace(_MASK, split_extension(name)[0])), root=str(root or folder or ".")
        )
        if masked
        else stamp.matches(log)
        for masked, stamp in stamps.items()
    )


def relative(path: str | Path, folder: Path) -> str:
    """The shorter way from `folder` to `path`, which a reader may have given with its links followed."""
    ways = []
    for start in (os.path.abspath(folder), os.path.realpath(folder)):
        try:
            ways.append(Path(os.path.relpath(path, start)).as_posix())
        except ValueError:  # On another drive.
            ways.append(str(path))
    return min(ways, key=lambda way: way.split("/").count(".."))


def encodable(text: str) -> str:
    """`text` without the half surrogates that stand for a file name's undecodable bytes."""
    return text.encode(errors="replace").decode()
