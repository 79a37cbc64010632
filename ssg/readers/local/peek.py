"""Looking into the files of agents, as little as will do. A file that cannot be read gives nothing."""

import glob
import io
import json
import os
import re
import stat
from collections.abc import Iterator
from pathlib import Path
from typing import IO, Any

import zstandard

from ssg.readers.common.opening.json_text import parse_json

HEAD_BYTES = 32 * 1024


def files_in(place: Path, *patterns: str) -> Iterator[Path]:
    """Those that hold something."""
    for pattern in patterns:
        for name in glob.iglob(pattern, root_dir=place, recursive=True, include_hidden=True):  # noqa: PTH207 (quicker)
            try:
                info = os.stat(f"{place}/{name}")  # noqa: PTH116
            except OSError:
                continue
            if stat.S_ISREG(info.st_mode) and info.st_size:
                yield place / name


def head_of(path: Path) -> bytes:
    try:
        with _open(path) as file:
            return file.read(HEAD_BYTES)
    except (OSError, zstandard.ZstdError):
        return b""


def tail_of(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            file.seek(max(path.stat().st_size - 2 * HEAD_BYTES, 0))
            return file.read()
    except OSError:
        return b""


def lines_of(path: Path) -> Iterator[bytes]:
    """Reads no further than it is asked to."""
    try:
        with _open(path) as file:
            yield from file
    except (OSError, zstandard.ZstdError):
        return


def lines_with(path: Path, sign: bytes) -> Iterator[bytes]:
    return (line for line in lines_of(path) if sign in line)


def _open(path: Path) -> IO[bytes]:
    if path.name.endswith(".zst"):
        return io.BufferedReader(zstandard.open(path, "rb"))
    return path.open("rb", buffering=HEAD_BYTES)


def small_json(path: Path) -> Any:
    """The content of a file of settings or the like."""
    try:
        return parse_json(path.read_text(encoding="utf-8-sig", errors="replace"))
    except OSError:
        return None


def value_of(key: str, text: bytes) -> str:
    """The first string under a key. Inside a JSON string every quote is escaped, so only real keys match."""
    match = re.search(rb'"%s"\s*:\s*("(?:[^"\\]|\\.)*+")' % key.encode(), text)
    return json_string(match[1]) if match else ""


def json_string(literal: bytes) -> str:
    try:
        return json.loads(literal)
    except ValueError:
        return ""
