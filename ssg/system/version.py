"""Telling whether work was done by just the code that runs now."""

# ruff: noqa: PTH123, PTH208
# Paths are strings here: every build looks at hundreds, and pathlib would take longer than the disk.

import os
import sys
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path

from ssg.system.stamps import digest, digest_of


@cache
def code_version() -> str:
    """A digest of Python's version, ssg's own code and the versions of the installed libraries."""
    code = sorted(_code_in(str(Path(__file__).parent.parent)))
    libraries: set[str] = set()
    for folder in filter(None, sys.path):
        with suppress(OSError):
            libraries.update(name for name in os.listdir(folder) if name.endswith("-info"))
    return digest_of(sys.version, code, sorted(libraries))


def _code_in(folder: str) -> Iterator[tuple[str, str]]:
    """The name and digest of each module."""
    with suppress(OSError), os.scandir(folder) as listing:  # A frozen program has no such folder.
        for entry in listing:
            if entry.name.endswith(".py"):
                with open(entry, "rb", buffering=0) as file:
                    yield entry.name, digest(file.read())
            elif entry.name != "__pycache__" and entry.is_dir():
                yield from _code_in(entry.path)
