"""Waits for the files that a preview depends on to change."""

import math
import re
import threading
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from queue import SimpleQueue
from typing import NamedTuple

import watchfiles

from ssg.readers import SOURCE_SUFFIXES
from ssg.readers.databases import files_behind
from ssg.serve.preview import Preview
from ssg.settings import page_settings_file
from ssg.settings.parsing import listed_files
from ssg.system.stamps import status

_STEP_MS = 5
_WAIT_SECONDS = 0.25
_FEW_FILES = 4
_SETTLE_SECONDS = 0.2
"""When files come or go, more may follow: a copy of many, or an editor that moves the old file away first."""
_LONGEST_SETTLING = 25
_SCRATCH = re.compile(r"(^|/)(\.|#|4913$|__pycache__/|node_modules/)|(~|\.tmp|\.sw[a-px]|\.bak|\.crdownload|___)$")


class Scope(NamedTuple):
    """What to watch. Only folders can be: a watch on a file is lost when an editor saves by renaming."""

    trees: frozenset[Path]
    """All that is under these."""
    names: frozenset[Path]
    """Just these files and folders, which need not exist."""
    beside: frozenset[Path]
    """The logs and settings directly in these."""
    output: Path
    identity: tuple[int, ...]
    """Tells a folder from a new one of the same name."""
    databases: frozenset[Path]
    """Those of `names` that hold a session. Merely reading one can be reported as a change."""

    def matters(self, path: Path) -> bool:
        """Whether a change to `path` can change the site."""
        if path in self.names:
            return True
        if path.parent in self.beside and path.suffix.lower() in (*SOURCE_SUFFIXES, ".toml"):
            return not _SCRATCH.search(path.name)
        inside = (tree for tree in self.trees if path.is_relative_to(tree))
        return any(
            not _SCRATCH.search(path.relative_to(tree).as_posix() if path != tree else "")
            and not (path.is_relative_to(self.output) and self.output.is_relative_to(tree) and self.output != tree)
            for tree in inside
        )


def scope_of(preview: Preview) -> Scope:
    """The content, the settings file and the themes, a theme that would not load among them."""
    content = Path(preview.settings.content).resolve()
    one_log = content.suffix.lower() in SOURCE_SUFFIXES if not content.exists() else content.is_file()
    # A log's subagents lie beside it, or in a folder of its name.
    folders = {content.with_suffix("") if one_log else content, preview.own_themes, *preview.theme.folders}
    folders |= {Path(preview.settings.theme)} if Path(preview.settings.theme).is_dir() else set()
    faulty = (Path(problem.file) for problem in preview.snapshot.problems)
    folders |= {file.parent for file in faulty if file.name == "theme.toml"}
    names = {path.resolve() for path in (*folders, content, preview.config, *_lists_of_strings(preview))}
    databases = frozenset(file.resolve() for file in files_behind(content))
    names |= databases
    trees = sorted(path for path in names if path.is_dir())
    identity: list[int] = []
    for folder in (*trees, *sorted({name.parent for name in names})):
        with suppress(OSError):
            identity.append(folder.stat().st_ino)
    beside = frozenset([content.parent] if one_log else [])
    output = Path(preview.settings.output).resolve()
    return Scope(frozenset(trees), frozenset(names), beside, output, tuple(identity), databases)


def _lists_of_strings(preview: Preview) -> Iterator[Path]:
    """The files that the site's and the pages' settings name in `from_file`, which may lie anywhere."""
    logs = (Path(source.path) for source in preview.snapshot.addresses.sources if source.has_settings)
    for file in (preview.config, *map(page_settings_file, logs)):
        with suppress(OSError):
            yield from _listed_in(file, status(file.stat()))


@lru_cache(maxsize=2**15)
def _listed_in(file: Path, _status: int) -> list[Path]:
    return listed_files(file)


class Watcher:
    """Watches in the background, so that what changes during a build is not missed."""

    def __init__(self) -> None:
        self._changed, self._stop = threading.Event(), threading.Event()
        self._threads: list[threading.Thread] = []
        self._scope: Scope | None = None
        self._unsettled = False
        self._written: dict[Path, tuple[int, int]] = {}
        self._paths: SimpleQueue[Path] = SimpleQueue()

    def follow(self, scope: Scope) -> bool:
        """Watch `scope` from now on. True if that is new, as a change just before may then have gone unseen."""
        if scope == self._scope:
            return False
        self.close()
        self._scope, self._stop = scope, threading.Event()
        parents = {name.parent for name in scope.names if name.parent.is_dir()}
        for folders, recursive in ((scope.trees, True), (parents, False)):
            if folders:
                ready = threading.Event()
                thread = threading.Thread(target=self._watch, args=(scope, folders, recursive, ready), daemon=True)
                thread.start()
                self._threads.append(thread)
                ready.wait()
        return True

    def wait(self, seconds: float) -> bool:
        """Return when something has changed and is at rest, or after `seconds`. True if something has."""
        # In short steps, as Windows lets Ctrl-C through only between them.
        if not any(self._changed.wait(_WAIT_SECONDS) for _ in range(math.ceil(seconds / _WAIT_SECONDS))):
            return False
        self._changed.clear()
        if self._unsettled:
            for _ in range(_LONGEST_SETTLING):
                if not self._changed.wait(_SETTLE_SECONDS):
                    break
                self._changed.clear()
        self._unsettled = False
        return True

    def take_modified(self) -> set[Path]:
        """The files that changed since the last call, if they are few."""
        paths = {self._paths.get() for _ in range(self._paths.qsize())}
        return paths if len(paths) <= _FEW_FILES else set()

    def wake(self) -> None:
        """End the wait as a change would."""
        self._changed.set()

    def close(self) -> None:
        """Stop watching."""
        self._stop.set()
        while self._threads:
            self._threads.pop().join()

    def _matters(self, scope: Scope, path: Path) -> bool:
        if path in scope.databases:
            with suppress(OSError):
                info, before = path.stat(), self._written.get(path)
                self._written[path] = (info.st_size, info.st_mtime_ns)
                return self._written[path] != before
        return scope.matters(path)

    def _watch(self, scope: Scope, folders: set[Path], recursive: bool, ready: threading.Event) -> None:
        try:
            for changes in watchfiles.watch(
                *folders,
                watch_filter=lambda _, path: self._matters(scope, Path(path)),
                recursive=recursive,
                step=_STEP_MS,
                debounce=300,
                stop_event=self._stop,
                rust_timeout=50,
                yield_on_timeout=True,
                ignore_permission_denied=True,
            ):
                ready.set()
                if changes:
                    for _, path in changes:
                        self._paths.put(Path(path))
                    self._unsettled |= any(change != watchfiles.Change.modified for change, _ in changes)
                    if any(
                        change == watchfiles.Change.deleted and Path(path) in scope.trees for change, path in changes
                    ):
                        self._scope = None  # A new folder may get the old one's number, but not its watch.
                    self._changed.set()
        except FileNotFoundError:
            self._scope = None
            self._changed.set()
        finally:
            ready.set()
