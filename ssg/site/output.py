"""The output folder: replacing files whole, and deleting only our own.

New files are first written to a work folder inside the output. The manifest takes in their names before any is moved
into place, and gives up old names only once those files are gone, so it is right wherever a build is killed.
"""

# ruff: noqa: PTH103, PTH106, PTH118, PTH120, PTH208
# Paths are strings here: each build handles thousands, and pathlib would take longer than the disk.

import os
import shutil
import stat
import unicodedata
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from ssg.errors import OutputError, Problem, UsageError
from ssg.settings import MANIFEST, Settings
from ssg.system.files import LOCK, long_form, patiently, writing
from ssg.system.stamps import Stamp, digest, name_digest
from ssg.urls import INDEX_JSON

_HEADING = "# Digests of the paths that ssg wrote here. Without this file it cannot remove old pages."
_WORK = ".ssg-work"
_FOREIGN = (
    f"is in the way, and {MANIFEST} does not list it as written by ssg, so it is left as it is. "
    "Move it away, or build elsewhere with -o."
)


def content_and_output(settings: Settings) -> tuple[Path, Path]:
    """The two ends of a build, once it is clear that writing the one cannot harm the other."""
    content, output = Path(settings.content), Path(settings.output)
    if not content.exists():
        raise UsageError(
            "does not exist. Name a folder of logs or one log, or run `ssg init` to start a site.", content
        )
    if not (content.is_dir() or content.is_file()):
        raise UsageError("is not a folder or an ordinary file. Save the log to a file first.", content)
    if output.exists():
        if not output.is_dir():
            raise UsageError("is a file, and a site needs a folder. For a single file, use `ssg page`.", output)
        places = (content.resolve(), content.absolute().parent.resolve() if content.is_file() else content.resolve())
        if any(output.samefile(folder) for place in places for folder in (place, *place.parents)):
            raise UsageError(
                f"is or holds the content ({content}), so publishing it would publish the raw logs. "
                "Choose another folder with -o.",
                output,
            )
    return content, output


class Stage(NamedTuple):
    """Where one build's new files wait, each under the digest of its bytes."""

    folder: str

    def put(self, data: bytes) -> str:
        """Keep `data`, and return its digest."""
        name = digest(data)
        draft = Path(self.folder, f"{name}.{os.getpid()}")
        draft.write_bytes(data)
        patiently(os.replace, draft, self.path(name))
        return name

    def path(self, name: str) -> str:
        return os.path.join(self.folder, name)


class Output:
    """One output folder, with the stamps of the files that earlier builds put there."""

    def __init__(self, folder: Path, stamps: dict[str, Stamp]) -> None:
        self.folder = folder
        self.stamps = stamps
        self.removed: list[str] = []
        self._prefix = os.path.join(long_form(folder), "")

    def has(self, files: Mapping[str, str]) -> bool:
        """Whether each of these paths has a file with the digest given."""
        return all(self._has(path, content) for path, content in files.items())

    def is_exactly(self, files: Mapping[str, str]) -> bool:
        """Whether a build that gives `files`, all known to be in place, has nothing to clear away."""
        leftovers = any(os.path.lexists(self._on_disk(name)) for name in (_WORK, LOCK))
        return not leftovers and self._read_manifest() == _digests(_with_folders(files))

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
            yield Stage(long_form(own))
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
                if (marks.get(path) or _mark(path)) not in listed and old.matches(self._on_disk(path))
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
                    severity = "warning" if path == INDEX_JSON else "error"  # No page needs that file.
                    problems.append(Problem(_FOREIGN, str(self.folder / path), severity=severity))
            ours = {mark for path, mark in marks.items() if path not in blocked}
            if ours != listed:
                draft = stage.put("\n".join([_HEADING, *sorted(ours), ""]).encode())
                patiently(os.replace, stage.path(draft), self._on_disk(MANIFEST))
            self.move_in({path: content for path, content in files.items() if path not in blocked}, stage)
            for path in [path for path in self.stamps if path not in files or path in blocked]:
                del self.stamps[path]
        return problems

    def _on_disk(self, path: str) -> str:
        """A path in its long form must have the system's own separators."""
        return self._prefix + path.replace("/", os.sep)

    def _has(self, path: str, content: str) -> bool:
        stamp = self.stamps.get(path)
        if not (stamp and stamp.matches(self._on_disk(path))):
            stamp = Stamp.take(self._on_disk(path))
            if stamp.content != content:
                return False
            self.stamps[path] = stamp
        return stamp.content == content

    def _is_foreign(self, path: str, content: str, owned: bool) -> bool:
        try:
            mode = os.lstat(self._on_disk(path.rstrip("/"))).st_mode
        except FileNotFoundError:
            return False
        if path.endswith("/"):
            return not stat.S_ISDIR(mode)
        return not (stat.S_ISREG(mode) and (owned or self._has(path, content)))

    def move_in(self, files: Mapping[str, str], stage: Stage) -> None:
        """Images and styles go first and index pages last, so that a link seldom leads nowhere."""
        staged = set(os.listdir(stage.folder))
        changed = [path for path, content in files.items() if content in staged and not self._has(path, content)]
        changed.sort(key=lambda path: (path.endswith(".html"), path.rpartition("/")[2].startswith("index")))
        last_use = {files[path]: path for path in changed}
        for path in changed:
            content, target = files[path], self._on_disk(path)
            source = stage.path(content)
            if last_use[content] != path:
                source = shutil.copyfile(source, stage.path("copy"))
            os.makedirs(os.path.dirname(target), exist_ok=True)
            patiently(os.replace, source, target)
            self.stamps[path] = Stamp.take(target, content)

    def _remove(self, marks: set[str]) -> None:
        """Delete the files with these marks, and such folders as that leaves empty. No link is followed."""
        folders = [""] if marks else []
        for folder in folders:
            with os.scandir(self._on_disk(folder)) as listing:
                entries = list(listing)
            for entry in entries:
                if entry.is_file(follow_symlinks=False) and _mark(folder + entry.name) in marks:
                    patiently(os.unlink, entry.path)
                    self.removed.append(folder + entry.name)
                elif entry.is_dir(follow_symlinks=False) and entry.name != ".git" and os.access(entry, os.R_OK):
                    folders.append(f"{folder}{entry.name}/")
        for folder in reversed(folders):
            if _mark(folder) in marks:
                with suppress(OSError):  # It holds a file of someone else's.
                    os.rmdir(self._on_disk(folder))

    def _read_manifest(self) -> set[str]:
        try:
            lines = (self.folder / MANIFEST).read_bytes().decode("ascii", "replace").splitlines()
        except OSError:
            return set()
        return {line for line in lines if len(line) == 32}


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
