"""The copies that a site already has, wherever they were moved and whatever they are called."""

import os
from collections import defaultdict
from collections.abc import Iterator
from itertools import count
from pathlib import Path
from typing import NamedTuple

from ssg.errors import OutputError
from ssg.gate.receipt import Fingerprint, Receipt, is_untouched, read_receipt
from ssg.urls import fold


class Copy(NamedTuple):
    file: Path
    receipt: Receipt


class KeptError(OutputError):
    """An earlier copy holds something that a new one would not."""

    def __init__(self, cause: str, copy: Copy, remark: str = "") -> None:
        super().__init__(f"{cause}, so it was kept.{remark} --force replaces it.", copy.file)
        self.cause, self.copy = cause, copy


class Copies:
    """Those under a folder, and the names that are taken there."""

    def __init__(self, folder: Path) -> None:
        self._by_key: defaultdict[str, dict[Path, Receipt]] = defaultdict(dict)
        self._stems: set[str] = set()
        self._numbers: defaultdict[str, count[int]] = defaultdict(lambda: count(1))
        self._sources: dict[Path, Path] = {}
        for file in _files(folder):
            self._stems.add(fold(file.name.partition(".")[0]))
            is_ours = file.suffix.lower() == ".json" and file.is_file() and not file.is_symlink()
            if is_ours and (receipt := read_receipt(file)):
                for key in receipt.keys(file):
                    self._by_key[key][file] = receipt

    def earlier(self, fingerprint: Fingerprint, source: Path, *, force: bool) -> Copy | None:
        """The copy that this log may replace. Two conversations of one file never share a copy."""
        free = [copy for copy in self._like(fingerprint) if self._sources.get(copy.file) != source]
        grown = [copy for copy in free if fingerprint.continues(*copy)]
        copy = max(grown or (free if fingerprint.id else []), key=lambda copy: copy.receipt.passages, default=None)
        if copy is None:
            return None
        if copy.file.samefile(source):
            raise OutputError("is itself the copy, and a source is never changed. Add the original log.", copy.file)
        if not force and not grown:
            raise KeptError("holds messages that the log no longer has, as after a rewind", copy)
        if not force and not is_untouched(*copy):
            raise KeptError("was edited after it was added", copy)
        return copy

    def current(self, fingerprint: Fingerprint) -> list[Copy]:
        """Those that were made when the log had just the passages that it has now."""
        return [copy for copy in self._like(fingerprint) if copy.receipt.outline == fingerprint.whole]

    def receipts(self) -> list[Receipt]:
        return [receipt for copies in self._by_key.values() for receipt in copies.values()]

    def in_doubt(self, fingerprint: Fingerprint) -> list[Copy]:
        """Those that may be of this log, though they differ from it: it has no id, and they had an older reader."""
        return [copy for copy in self._like(fingerprint) if copy.receipt.is_old and not fingerprint.id]

    def free_name(self, name: str) -> str:
        """`name`, or that with a number."""
        names = (f"{name}-{number}" if number > 1 else name for number in self._numbers[name])
        name = next(name for name in names if fold(name) not in self._stems and name != "ssg")
        self._stems.add(fold(name))
        return name

    def stored(self, copy: Copy, source: Path, earlier: Copy | None) -> None:
        """Take note of a copy that was just written."""
        if earlier:
            for key in earlier.receipt.keys(copy.file):
                self._by_key[key].pop(earlier.file, None)
        self._by_key[copy.receipt.conversation][copy.file] = copy.receipt
        self._sources[copy.file] = source

    def _like(self, fingerprint: Fingerprint) -> list[Copy]:
        by_id = {file: it for file, it in self._by_key[fingerprint.id].items() if fingerprint.starts_as(file)}
        return [Copy(*pair) for pair in (self._by_key[fingerprint.conversation] | by_id).items()]


def _files(root: Path) -> Iterator[Path]:
    for folder, folders, names in os.walk(root):
        folders[:] = sorted(name for name in folders if not name.startswith(".") and name != "node_modules")
        yield from (Path(folder, name) for name in sorted(names))
