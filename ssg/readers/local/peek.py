"""Looking into the files of agents, as little as will do. A file that cannot be read gives nothing."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import zstandard

from ssg.readers.common.opening.json_text import parse_json

HEAD_BYTES = 32 * 1024


def files_in(place: Path, *patterns: str) -> Iterator[Path]:
    for pattern in patterns:
        try:
            paths = list(place.glob(pattern))
        except OSError:
            continue
        for path in paths:
            try:
                if path.is_file() and path.stat().st_size:
                    yield path
            except OSError:
                continue


def head_of(path: Path) -> bytes:
    try:
        with zstandard.open(path, "rb") if path.suffix == ".zst" else path.open("rb") as file:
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


def lines_with(path: Path, sign: bytes) -> Iterator[bytes]:
    """Reads no further than it is asked to."""
    try:
        with path.open("rb") as file:
            yield from (line for line in file if sign in line)
    except OSError:
        return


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
