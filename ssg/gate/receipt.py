"""The `added` key of a copy: which log it is of, what it lacks, and whether it was edited.

The copy is committed, so the receipt holds no path and no hidden string.
"""

import json
import re
from pathlib import Path

import msgspec

from ssg.gate.cleared import Cleared
from ssg.gate.exclusions import Exclusions
from ssg.gate.fingerprint import Snapshot, digest, snapshot_fields
from ssg.model import Omission
from ssg.settings import PageSettings, combined

READERS = 3
"""Raised when a release reads some log into other passages than the one before it did."""
EDITED = "edited"
"""In place of a copy's digest, where ssg took more out of a copy that the user had edited."""
_HEAD_BYTES = 4096
_KEY = re.compile(r'"added"\s*:\s*(\{[^{}]*+\})')


class Receipt(Snapshot, frozen=True, kw_only=True, omit_defaults=True):
    copy: str = ""
    """A digest of the rest of the copy, however it is indented."""
    omit: tuple[Omission, ...] = ()
    omit_turns: str = ""
    turns: str = ""
    cut: tuple[str, ...] = ()
    holds: tuple[str, ...] = ()
    """Has `unlisted` if the log's own settings had that."""
    readers: int = 1
    """The `READERS` that the log was read with."""

    @classmethod
    def of(cls, snapshot: Snapshot, cleared: Cleared, copy: "Receipt | None" = None) -> "Receipt":
        """If `cleared` was made from a `copy`, it also lacks what that did."""
        lacks, excerpt = cleared.lacks, PageSettings(turns=cleared.turns)
        if copy:
            lacks, excerpt = copy.lacks | lacks, combined(excerpt, PageSettings(turns=copy.turns))
        return cls(
            **snapshot_fields(snapshot),
            omit=lacks.omit,
            omit_turns=",".join(lacks.omit_turns),
            turns=excerpt.turns,
            cut=lacks.cut,
            holds=copy.holds if copy else ("unlisted",) if cleared.page.unlisted else (),
            readers=copy.readers if copy else READERS,
        )

    @property
    def is_old(self) -> bool:
        """Whether the same log may give another outline today."""
        return self.readers < READERS

    @property
    def lacks(self) -> Exclusions:
        return Exclusions.of(PageSettings(omit=self.omit, omit_turns=self.omit_turns, cut=self.cut))


def with_receipt(cleared: Cleared, receipt: Receipt, *, is_edited: bool = False) -> bytes:
    """The stored form of a transcript, with `receipt` as its first key."""
    from ssg.readers.stored import dumps

    stored = dumps(cleared.transcript)
    receipt = msgspec.structs.replace(receipt, copy=EDITED if is_edited else digest(json.loads(stored)))
    rest = stored.removeprefix(b"{")
    indent = rest[: len(rest) - len(rest.lstrip())]
    return b'{%b"added": %b,%b' % (indent, msgspec.json.encode(receipt), rest)


def read_receipt(file: Path) -> Receipt | None:
    """The receipt in a copy, even in one that an edit has broken. None for any other file."""
    try:
        with file.open("rb") as stream:
            data = stream.read(_HEAD_BYTES)
            encoding = json.detect_encoding(data)
            if not re.search('"(?:added|ssg)"', data.decode(encoding, "replace")):
                return None
            found = _KEY.search(data.decode(encoding, "replace"))
            found = found or _KEY.search((data + stream.read()).decode(encoding, "replace"))
        return msgspec.json.decode(found[1], type=Receipt) if found else None
    except (OSError, msgspec.DecodeError):
        return None


def is_untouched(file: Path, receipt: Receipt) -> bool:
    """Whether the copy says what it did when it was written."""
    try:
        content = json.loads(file.read_bytes())
        return digest({key: value for key, value in content.items() if key != "added"}) == receipt.copy
    except (OSError, ValueError, AttributeError, RecursionError):
        return False
