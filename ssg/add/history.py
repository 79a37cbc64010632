"""Which conversations a folder has had copies of, so that one which the user deleted is not stored again unasked."""

from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from ssg.gate.fingerprint import Fingerprint, Snapshot
from ssg.settings import Settings
from ssg.system.files import write_in_site

_NAME = ".ssg-added"
_HEADING = "# Digests of the conversations that `ssg add` stored. With them it knows which copies you deleted."


class History:
    """It holds what the copies' own receipts do, one a line, so that it can be committed and merged with them."""

    def __init__(self, content: Path, present: Iterable[Snapshot]) -> None:
        is_of_site = content.absolute().name == Settings().content
        self._file = (content.absolute().parent if is_of_site else content) / _NAME
        self._lines: set[str] = set()
        with suppress(FileNotFoundError):
            self._lines = {line.strip() for line in self._file.read_text("utf-8-sig", "replace").splitlines()}
        self._deleted: dict[str, list[Snapshot]] = {}
        for line in self._lines - set(map(_line, present)):
            match line.split():
                case [conversation, passages, length, outline] if passages.isdecimal() and length.isdecimal():
                    receipt = Snapshot(
                        conversation=conversation, passages=int(passages), last_length=int(length), outline=outline
                    )
                    self._deleted.setdefault(conversation, []).append(receipt)

    def deleted(self, fingerprint: Fingerprint) -> list[Snapshot]:
        """The receipts of this log's copies that are gone."""
        return list(filter(fingerprint.matches, self._deleted.get(fingerprint.conversation, ())))

    def forget(self, fingerprint: Fingerprint) -> None:
        """The log has a copy again."""
        for receipt in self.deleted(fingerprint):
            self._deleted[fingerprint.conversation].remove(receipt)

    def save(self, present: Iterable[Snapshot]) -> None:
        gone = (receipt for receipts in self._deleted.values() for receipt in receipts)
        lines = {_line(receipt) for receipt in (*present, *gone)}
        if lines != self._lines - {_HEADING, ""}:
            write_in_site(self._file, "\n".join([_HEADING, *sorted(lines), ""]).encode())


def _line(receipt: Snapshot) -> str:
    return f"{receipt.conversation} {receipt.passages} {receipt.last_length} {receipt.outline}"
