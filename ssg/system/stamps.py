"""Telling, quickly and exactly, whether a file or folder is as it was."""

# ruff: noqa: PTH116, PTH118, PTH123
# Paths are strings here: each build handles thousands, and pathlib would take longer than the disk.

import hashlib
import os
import stat
import time
from functools import lru_cache
from pathlib import Path
from typing import Any

import msgspec

_FINE_TICK_NS = 50_000_000
_COARSE_TICK_NS = 2_000_000_000  # A file system that keeps whole seconds may keep only the even ones.


def digest(data: bytes) -> str:
    """A name for these bytes."""
    return hashlib.sha256(data).hexdigest()[:32]


def digest_of(*values: Any) -> str:
    """A name for any nest of structs and plain values."""
    return digest(msgspec.json.encode(values))


def name_digest(name: str) -> str:
    """A stand-in for a name that must not be written down."""
    return hashlib.sha256(name.encode(errors="surrogatepass")).hexdigest()[:32]


class Stamp(msgspec.Struct, array_like=True, gc=False):
    """What a path held, and the times and size that vouch for it."""

    content: str
    """The digest of the file's bytes or the folder's names; empty if there was nothing to read."""
    status: int | None = None
    """None if the path was written so lately that a further write might leave its times the same."""

    @classmethod
    def take(cls, path: str, content: str = "", *, root: str = "") -> "Stamp":
        """Stamp `path` as it is now, reading nothing outside `root`. A caller that knows the digest gives it."""
        now = time.time_ns()
        try:
            info = os.stat(path)
            tick = _FINE_TICK_NS if info.st_mtime_ns % 1_000_000_000 else _COARSE_TICK_NS
            settled = abs(now - info.st_mtime_ns) > tick and abs(now - info.st_ctime_ns) > tick
            if root and not content and not is_inside(path, root):
                content = "outside"
            content = content or (_settled_content(path, status(info)) if settled else _content(path, info))
        except OSError:
            return _NOTHING
        return cls(content, status(info) if settled else None)

    def matches(self, path: str, *, root: str = "") -> bool:
        """Whether `path` has the same content still. It is read only if its times cannot tell."""
        try:
            if status(os.stat(path)) == self.status:
                return True
        except OSError:
            return not self.content
        current = Stamp.take(path, root=root)
        if current.content and current.content == self.content:
            self.status = current.status
        return current.content == self.content


_NOTHING = Stamp("")


def status(info: os.stat_result) -> int:
    """One number for the facts that a write or a replacement changes. Whole numbers hash alike in every process."""
    return hash((info.st_size, info.st_mtime_ns, info.st_ctime_ns, info.st_ino))


def is_inside(path: str | Path, root: str | Path) -> bool:
    """Whether `path`, with its links followed, lies in `root`."""
    inner, outer = (os.path.normcase(os.path.join(os.path.realpath(place), "")) for place in (path, root))
    return inner.startswith(outer)


@lru_cache(maxsize=256)
def _settled_content(path: str, _status: int) -> str:
    """Remembered, since each of a long log's subagents depends on that log."""
    return _content(path, os.stat(path))


def _content(path: str, info: os.stat_result) -> str:
    if stat.S_ISDIR(info.st_mode):
        with os.scandir(path) as listing:
            return name_digest(repr(sorted((entry.name, entry.is_dir(follow_symlinks=False)) for entry in listing)))
    if not stat.S_ISREG(info.st_mode) or info.st_size > 2 << 30:  # No reader takes these, so do not wait on them.
        return digest_of(status(info))
    with open(path, "rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:32]
