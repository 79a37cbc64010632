"""What git says of a range of commits. Every string is untrusted text."""

import re
from collections.abc import Iterator
from datetime import datetime
from typing import NamedTuple

import msgspec

from ssg.model import FileChange, Hunk
from ssg.model.paths import file_name

_SHORTEST_LINE = 12
_LOCK_FILE = re.compile(r"(?i).*[.-]lock(?:\.json|\.ya?ml|\.hcl|b|file)?|go\.(?:work\.)?sum|npm-shrinkwrap\.json")
_FORMATTING = str.maketrans("'", '"', " \t\r\f\ufeff,;")


class Commit(msgspec.Struct, frozen=True, kw_only=True):
    hash: str
    subject: str
    authored: datetime
    committed: datetime
    """A rebase or an amendment moves this time, and leaves the other."""


class Patch(msgspec.Struct, frozen=True, kw_only=True):
    """A range of commits, and its diff as a whole."""

    commits: tuple[Commit, ...] = ()
    """Oldest first."""
    files: tuple[FileChange, ...] = ()
    """Paths start at the repository's root. A binary file has no hunks."""
    branch: str = ""
    """The one that the range ends at, if any."""


class DiffLine(NamedTuple):
    """One line of a hunk. Its number on a side where it does not stand is that of the next line there."""

    sign: str
    text: str
    old: int
    new: int


def lines_of(hunk: Hunk) -> Iterator[DiffLine]:
    old, new = hunk.old_start or 0, hunk.new_start or 0
    for line in hunk.text.split("\n"):
        sign = line[:1] or " "
        yield DiffLine(sign, line[1:], old, new)
        if sign != "+":
            old += 1
        if sign != "-":
            new += 1


def path_of(change: FileChange) -> str:
    """Where the file is afterwards."""
    return change.moved_to or change.path


def key_of(line: str) -> str:
    """What a formatter leaves of a line: all but its spacing, its commas and semicolons, and its kind of quotes."""
    return line.translate(_FORMATTING)


def says_something(line: str) -> bool:
    """A shorter line, such as a closing bracket, is no evidence, and goes with its neighbours."""
    return len(line.strip()) >= _SHORTEST_LINE


def is_lock_file(path: str) -> bool:
    return bool(_LOCK_FILE.fullmatch(file_name(path)))
