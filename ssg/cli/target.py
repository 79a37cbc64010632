"""Where a single page goes. `-o` means the same to every command that writes one."""

import os
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import click

from ssg.errors import UsageError
from ssg.readers import SOURCE_SUFFIXES
from ssg.system.cache import cache_folder
from ssg.system.files import write_file
from ssg.system.stamps import digest, name_digest


def is_folder(target: str) -> bool:
    """Whether `-o` names a folder, which need not exist yet."""
    path = Path(target)
    return path.is_dir() or target.endswith(("/", os.sep)) or not (path.suffix or path.exists())


def write_page(text: str, target: str | None, name: str, log: Path | None = None, lists: Sequence[str] = ()) -> str:
    """Write to `target`, or to `name` in it if it is a folder. Returns the words that say where.

    `lists` are the files of strings to hide.
    """
    data = text.encode()
    if target == "-":
        click.echo(data, nl=False)
        return "Wrote the page to standard output"
    is_named = bool(target and not is_folder(target))
    file = Path(target or "") if is_named else Path(target or "", name)
    if file.exists():
        if any(map(file.samefile, lists)):
            raise UsageError("lists strings to hide, so it is not replaced. Choose another name with -o.", file)
        if log and file.samefile(log):
            raise UsageError("is the log itself. Choose another name with -o.", file)
        if file.resolve().suffix.lower() in (*SOURCE_SUFFIXES, ".toml") and not _is_ours(file, data):
            raise UsageError("looks like a log or its settings, so it is not replaced. Give -o another name.", file)
        if not is_named and not _is_ours(file, data):
            advice = "Choose another name with -o, or give -o this name to replace it."
            raise UsageError(f"is already there, and is not as this command left it. {advice}", file)
    write_file(file, data)
    with suppress(OSError):
        _receipt(file).write_text(digest(data), encoding="utf-8")
    return f"Wrote {file}"


def _is_ours(file: Path, new: bytes) -> bool:
    """Whether replacing it loses nothing: it is what was last written there, or what is about to be."""
    with suppress(OSError):
        old = file.read_bytes() if file.is_file() else b""
        return old == new or digest(old) == _receipt(file).read_text(encoding="utf-8")
    return False


def _receipt(file: Path) -> Path:
    """Where the digest of what was last written to `file` is kept."""
    return cache_folder("written") / name_digest(str(file.resolve()))
