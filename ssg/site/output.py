"""The output folder: replacing files whole, and deleting only our own.

New files are first written to a work folder inside the output. The manifest takes in their names before any is moved
into place, and gives up old names only once those files are gone, so it is right wherever a build is killed.
"""

# ruff: noqa: PTH103, PTH105, PTH106, PTH108, PTH118, PTH120, PTH208
# Paths are strings here: each build handles thousands, and pathlib would take longer than the disk.

import os
import shutil
import stat
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from ssg.errors import OutputError, Problem
from ssg.site.stamps import Stamp, digest, name_digest

MANIFEST = ".ssg-manifest"
_HEADING = "# Digests of the paths that ssg wrote here. Without this file it cannot remove old pages."
_WORK = ".ssg-work"
_LOCK = ".ssg-lock"
_FOREIGN = (
    f"is in the way, and {MANIFEST} does not list it as written by ssg, so it is left as it is. "
    "Move it away, or build elsewhere with -o."
)


class Stage(NamedTuple):
    """Where one build's new files wait, each under the digest of its bytes."""

    folder: str

    def put(self, data: bytes) -> str:
        """Keep `data`, and return its digest."""
        name = digest(data)
        draft = Path(self.folder, f"{name}.{os.getpid()}")
        draft.write_bytes(data)
        draft.replace(self.path(name))
        return name

    def path(self, name: str) -> str:
        return os.path.join(self.folder, name)


class Output:
    """One output folder, with the stamps of the files that earlier builds put there."""

    def __init__(self, folder: Path, stamps: dict[str, Stamp]) -> None:
        self.folder = folder
        self.stamps = stamps
        self._prefix = os.path.join(folder, "")

    def holds(self, files: Mapping[str, str]) -> bool:
        """Whether each of these paths has a file with the digest given."""
        return all(self._holds(path, content) for path, content in files.items())

    def is_exactly(self, files: Mapping[str, str]) -> bool:
        """Whether a build that gives `files`, all known to be in place, has nothing to clear away."""
        leftovers = any(os.path.lexists(self._prefix + name) for name in (_WORK, _LOCK))
        return not leftovers and self._read_manifest() == _digests(_with_folders(files))

    @contextmanager
    def locked(self, on_wait: Callable[[], None]) -> Iterator[None]:
        """Wait until no other build writes here."""
        from filelock import FileLock, Timeout

        with writing(self.folder):
            self.folder.mkdir(parents=True, exist_ok=True)
            lock = FileLock(self.folder / _LOCK)
            try:
                lock.acquire(blocking=False)
            except Timeout:
                on_wait()
                lock.acquire()
        try:
            yield
        finally:
            # Where an open file can be removed it goes while still held, and a waiter then locks a new one.
            if os.name != "nt":
                (self.folder / _LOCK).unlink(missing_ok=True)
            lock.release()

    @contextmanager
    def staging(self) -> Iterator[Stage]:
        """A place for new files. It goes afterwards, along with whatever a killed build left."""
        work = self.folder / _WORK
        with writing(self.folder):
            if work.is_symlink():
                raise OutputError("is a link, where ssg needs a folder of its own. Remove it.", work)
            shutil.rmtree(work, ignore_errors=True)
            own = work / os.urandom(4).hex()
            own.mkdir(parents=True)
        try:
            yield Stage(str(own))
        finally:
            shutil.rmtree(work, ignore_errors=True)

    def publish(self, files: Mapping[str, str], stage: Stage) -> list[Problem]:
        """Make our part of the folder just `files`, which maps paths to digests. Returns what stood in the way."""
        with writing(self.folder):
            listed = self._read_manifest()
            wanted = _with_folders(files)
            marks = {path: _mark(path) for path in wanted}
            # A lost manifest is made good by the cache, for the files that are still as we wrote them.
            remembered = [
                path
                for path, old in self.stamps.items()
                if (marks.get(path) or _mark(path)) not in listed and old.holds(self._prefix + path)
            ]
            owned = listed | _digests(_with_folders(remembered))
            self._remove(owned.difference(marks.values()))

            blocked: set[str] = set()
            problems = []
            for path in sorted(wanted):  # A folder sorts before what it holds.
                if _parent(path) in blocked:
                    blocked.add(path)
                elif self._is_foreign(path, files.get(path, ""), marks[path] in owned):
                    blocked.add(path)
                    problems.append(Problem(_FOREIGN, str(self.folder / path), severity="error"))
            ours = {mark for path, mark in marks.items() if path not in blocked}
            if ours != listed:
                draft = stage.put("\n".join([_HEADING, *sorted(ours), ""]).encode())
                os.replace(stage.path(draft), self.folder / MANIFEST)
            self.move_in({path: content for path, content in files.items() if path not in blocked}, stage)
            for path in [path for path in self.stamps if path not in files or path in blocked]:
                del self.stamps[path]
        return problems

    def _holds(self, path: str, content: str) -> bool:
        stamp = self.stamps.get(path)
        if not (stamp and stamp.holds(self._prefix + path)):
            stamp = Stamp.take(self._prefix + path)
            if stamp.content != content:
                return False
            self.stamps[path] = stamp
        return stamp.content == content

    def _is_foreign(self, path: str, content: str, owned: bool) -> bool:
        try:
            mode = os.lstat(self._prefix + path.rstrip("/")).st_mode
        except FileNotFoundError:
            return False
        if path.endswith("/"):
            return not stat.S_ISDIR(mode)
        return not (stat.S_ISREG(mode) and (owned or self._holds(path, content)))

    def move_in(self, files: Mapping[str, str], stage: Stage) -> None:
        """Images and styles go first and index pages last, so that a link seldom leads nowhere."""
        staged = set(os.listdir(stage.folder))
        changed = [path for path, content in files.items() if content in staged and not self._holds(path, content)]
        changed.sort(key=lambda path: (path.endswith(".html"), path.rpartition("/")[2].startswith("index")))
        last_use = {files[path]: path for path in changed}
        for path in changed:
            content, target = files[path], self._prefix + path
            source = stage.path(content)
            if last_use[content] != path:
                source = shutil.copyfile(source, stage.path("copy"))
            os.makedirs(os.path.dirname(target), exist_ok=True)
            os.replace(source, target)
            self.stamps[path] = Stamp.take(target, content)

    def _remove(self, marks: set[str]) -> None:
        """Delete the files with these marks, and such folders as that leaves empty. No link is followed."""
        folders = [""] if marks else []
        for folder in folders:
            with os.scandir(self._prefix + folder) as listing:
                entries = list(listing)
            for entry in entries:
                if entry.is_file(follow_symlinks=False) and _mark(folder + entry.name) in marks:
                    os.unlink(entry.path)
                elif entry.is_dir(follow_symlinks=False) and entry.name != ".git" and os.access(entry, os.R_OK):
                    folders.append(f"{folder}{entry.name}/")
        for folder in reversed(folders):
            if _mark(folder) in marks:
                with suppress(OSError):  # It holds a file of someone else's.
                    os.rmdir(self._prefix + folder)

    def _read_manifest(self) -> set[str]:
        try:
            lines = (self.folder / MANIFEST).read_bytes().decode("ascii", "replace").splitlines()
        except OSError:
            return set()
        return {line for line in lines if len(line) == 32}


def write_file(file: Path, data: bytes) -> None:
    """Write one file whole or not at all. A device or a pipe is written to, never replaced."""
    with writing(file):
        if file.exists() and not file.is_file():
            file.write_bytes(data)
            return
        file = file.resolve()
        file.parent.mkdir(parents=True, exist_ok=True)
        draft = file.with_name(f".ssg-{os.urandom(4).hex()}")
        try:
            draft.write_bytes(data)
            draft.replace(file)
        finally:
            draft.unlink(missing_ok=True)


@contextmanager
def writing(place: Path | str) -> Iterator[None]:
    """Turn a failure to write into a message."""
    try:
        yield
    except OSError as error:
        cause = error.strerror or error
        raise OutputError(
            f"cannot be written: {cause}. Put that right, or choose another place with -o.", place
        ) from error


def _mark(path: str) -> str:
    """What the manifest, which gets published, holds in place of a path."""
    return name_digest(unicodedata.normalize("NFC", path))


def _digests(paths: Iterable[str]) -> set[str]:
    return set(map(_mark, paths))


def _parent(path: str) -> str:
    return path[: path.rfind("/", 0, -1) + 1]


def _with_folders(files: Iterable[str]) -> set[str]:
    """`files` and the folders above them, each with a closing slash."""
    paths: set[str] = set()
    for path in files:
        while path and path not in paths:
            paths.add(path)
            path = _parent(path)
    return paths
