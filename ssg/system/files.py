"""Writing files whole, and taking turns at it."""

import ntpath
import os
import re
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from ssg.errors import OutputError
from ssg.system.data import drafts_folder

LOCK = ".ssg-lock"
WINDOWS = os.name == "nt"
_PAUSES = (0.01, 0.02, 0.05, 0.1, 0.2, 0.4, 0.8, 1.6)


def patiently(change: Callable[..., object], *paths: str | Path) -> None:
    """Replace or delete a file. Windows refuses while a browser or a virus scanner has it open, which is not long."""
    for pause in _PAUSES if WINDOWS else ():
        with suppress(PermissionError):
            change(*paths)
            return
        time.sleep(pause)
    change(*paths)


def long_form(path: str | Path) -> str:
    """`path` in the form in which Windows lets it, and what lies under it, pass 260 characters."""
    if not WINDOWS:
        return str(path)
    full = ntpath.abspath(path)
    if full.startswith(("\\\\?\\", "\\\\.\\")):
        return full
    return "\\\\?\\UNC" + full[1:] if full.startswith("\\\\") else "\\\\?\\" + full


def write_file(file: Path, data: bytes, mode: int = 0o666) -> None:
    """Write one file whole or not at all. A device or a pipe is written to, never replaced."""
    with writing(file):
        if file.exists() and not file.is_file():
            file.write_bytes(data)
        else:
            _write_by_draft(file, data, file.resolve().parent, mode)


def write_in_site(file: Path, data: bytes) -> None:
    """As `write_file`, for a folder that gets committed. A command that is killed leaves no draft in it."""
    with suppress(OSError):  # No file can be moved whole from another disk.
        file.parent.mkdir(parents=True, exist_ok=True)
        if file.parent.stat().st_gid == drafts_folder().stat().st_gid:  # A team's folder gives new files its group.
            _write_by_draft(file, data, drafts_folder())
            return
    write_file(file, data)


def _write_by_draft(file: Path, data: bytes, folder: Path, mode: int = 0o666) -> None:
    file, draft = Path(long_form(file.resolve())), Path(long_form(folder / f".ssg-{os.urandom(4).hex()}"))
    file.parent.mkdir(parents=True, exist_ok=True)
    try:
        draft.touch(mode)
        draft.write_bytes(data)
        patiently(os.replace, draft, file)
    finally:
        draft.unlink(missing_ok=True)


def remove_drafts(files: Iterable[Path]) -> None:
    """Delete the drafts of a command that was killed outright."""
    for file in files:
        if re.fullmatch(r"\.ssg-[0-9a-f]{8}", file.name):
            file.unlink(missing_ok=True)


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


@contextmanager
def locked(folder: Path, on_wait: Callable[[], None], name: str = LOCK) -> Iterator[None]:
    """Wait until no other ssg writes to `folder`."""
    from filelock import FileLock, Timeout

    with writing(folder):
        folder.mkdir(parents=True, exist_ok=True)
        lock = FileLock(folder / name)
        try:
            lock.acquire(blocking=False)
        except Timeout:
            on_wait()
            lock.acquire()
    try:
        yield
    finally:
        # Where an open file can be removed it goes while still held, and a waiter then locks a new one.
        if not WINDOWS:
            (folder / name).unlink(missing_ok=True)
        lock.release()
