"""Finding the copies of a conversation in a folder, wherever they were moved and whatever they are called."""

import os
import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from ssg.errors import SourceError
from ssg.gate.fingerprint import Fingerprint, public_id
from ssg.gate.receipt import Receipt, read_receipt
from ssg.migrations import has_unique_anchors
from ssg.model import Transcript
from ssg.model.places import gap
from ssg.readers import read

_HEAD_BYTES = 4096


class Copy(NamedTuple):
    file: Path
    receipt: Receipt


class Copies:
    """Those under a folder.

    One that an older release stored may have another outline than its log has today. It is known by the log's id and
    by the anchors of its messages, which outlast a change of reader.
    """

    def __init__(self, folder: Path) -> None:
        self._by_key: defaultdict[str, dict[Path, Receipt]] = defaultdict(dict)
        for file in files_under(folder):
            is_ours = file.suffix.lower() == ".json" and file.is_file() and not file.is_symlink()
            if is_ours and (receipt := read_receipt(file)):
                self._by_key[receipt.conversation][file] = receipt
                if receipt.is_old and (identity := _id_in(file)):
                    self._by_key[identity][file] = receipt

    def of(self, fingerprint: Fingerprint, transcript: Transcript | None = None) -> list[Copy]:
        """Those of one conversation. `transcript` is its log's, if that is open."""
        found = {file: it for file, it in self._by_key[fingerprint.conversation].items() if fingerprint.matches(it)}
        if transcript and _is_known_by_anchors(fingerprint, transcript):
            old = self._by_key[public_id(transcript)].items() if fingerprint.has_id else self.in_doubt(fingerprint)
            found |= {file: it for file, it in old if _has_messages(transcript, _anchors(file)[:1])}
        return [Copy(*pair) for pair in found.items()]

    def in_doubt(self, fingerprint: Fingerprint) -> list[Copy]:
        """Those that may be of a log though they differ from it: it has no id, and they had an older reader."""
        alike = self._by_key[fingerprint.conversation].items()
        return [Copy(file, it) for file, it in alike if it.is_old and not (fingerprint.has_id or fingerprint.run)]

    def receipts(self) -> list[Receipt]:
        return [receipt for copies in self._by_key.values() for receipt in copies.values()]

    def replace(self, earlier: Copy | None, copy: Copy) -> None:
        """Take note of a copy that was just written."""
        if earlier:
            for key in (earlier.receipt.conversation, _id_in(copy.file)):
                self._by_key[key].pop(earlier.file, None)
        self._by_key[copy.receipt.conversation][copy.file] = copy.receipt


def is_continued_by(copy: Copy, fingerprint: Fingerprint, transcript: Transcript) -> bool:
    """Whether a log still has all that its copy has, as it was or grown."""
    if fingerprint.is_grown_from(copy.receipt):
        return True
    is_old = copy.receipt.is_old and _is_known_by_anchors(fingerprint, transcript)
    return is_old and _has_messages(transcript, _anchors(copy.file)[-1:])


def _is_known_by_anchors(fingerprint: Fingerprint, transcript: Transcript) -> bool:
    """Those of many formats only count the messages, and so tell nothing without an id."""
    return fingerprint.has_id or has_unique_anchors(transcript.agent)


def files_under(root: Path) -> Iterator[Path]:
    for folder, folders, names in os.walk(root):
        folders[:] = sorted(name for name in folders if not name.startswith(".") and name != "node_modules")
        yield from (Path(folder, name) for name in sorted(names))


def _id_in(copy: Path) -> str:
    with copy.open("rb") as stream:
        found = re.search(r'"id"\s*:\s*"([^"]+)"', stream.read(_HEAD_BYTES).decode(errors="replace"))
    return found[1] if found else ""


def _has_messages(transcript: Transcript, anchors: list[str]) -> bool:
    return {message.id for message in transcript.messages}.issuperset(anchors)


def _anchors(copy: Path) -> list[str]:
    """Of the messages that a copy has from its log."""
    try:
        return [message.id for each in read(copy).transcripts for message in each.messages if not gap(message)]
    except SourceError:
        return []
