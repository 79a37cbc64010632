"""The records of what was withheld, in one SQLite file that only the user can read.

It is the user's data: a file that cannot be understood is never written over, and nothing leaves without it.
"""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import msgspec

from ssg.errors import SettingsError
from ssg.gate.exclusions import NOTHING, Exclusions
from ssg.gate.fingerprint import Fingerprint
from ssg.gate.receipt import Receipt
from ssg.migrations import receipts_of_shares
from ssg.system.data import data_folder, private_file

_FILE = "withheld.sqlite"
_VERSION = 1
_TABLES = (
    "CREATE TABLE records (id INTEGER PRIMARY KEY, conversation TEXT, opening TEXT, begun TEXT, record TEXT)",
    "CREATE INDEX by_conversation ON records (conversation)",
    "CREATE INDEX by_opening ON records (opening)",
    "CREATE INDEX by_begun ON records (begun)",
    "CREATE TABLE notes (key TEXT, value TEXT, UNIQUE (key, value))",
)
_WAIT_SECONDS = 60


class Place(msgspec.Struct, frozen=True, omit_defaults=True):
    """Where a copy was stored."""

    folder: str
    """The content folder, in which it may have been moved since."""
    site_file: str = ""
    made_from: str = ""
    """A digest of the copy and of all that it was made from, to tell that storing it again would change nothing."""

    @classmethod
    def of(cls, folder: Path, site_file: Path | None) -> "Place":
        return cls(str(folder.absolute()), str(site_file.absolute()) if site_file else "")


class Record(msgspec.Struct, kw_only=True, omit_defaults=True):
    """One conversation. All paths are absolute."""

    versions: list[Fingerprint]
    """The newest last. One with no id is known by each version that was stored or sent."""
    exclusions: Exclusions = NOTHING
    site_wide: Exclusions = NOTHING
    """The kinds and turns that a whole site left out when it was sent. Its copy keeps them, as it did then."""
    forgotten: Exclusions = NOTHING
    """What the user has lifted. It is not learned again from an old copy, a link or a fork that lacks it."""
    turn_of_cut: dict[str, int] = {}
    numbers_from: int = 0
    """The oldest `READERS` that gave any of the numbers in its `omit_turns`. 0 if it has none."""
    edits: list[str] = []
    """The digests of its copies that were found edited by hand."""
    forgotten_edits: list[str] = []
    logs: list[str] = []
    """Those whose own settings hold for it."""
    copies: dict[str, Place] = {}
    sessions: list[Fingerprint] = []
    """Of a subagent's log that was stored or sent alone: the conversations that it worked for."""
    subagents: list[Fingerprint] = []
    """Those that have it among their `sessions`."""
    id: int | None = None


class Records:
    """The file is made when there is first something to keep."""

    def __init__(self) -> None:
        self.file = data_folder() / _FILE
        self._connection: sqlite3.Connection | None = None

    def of(self, fingerprint: Fingerprint) -> list[Record]:
        """Those of one conversation. One with no id may have several."""
        alike = self._select("conversation = ?", fingerprint.conversation)
        return [record for record in alike if any(map(fingerprint.matches, record.versions))]

    def starting_like(self, fingerprint: Fingerprint) -> list[Record]:
        """Those of its forks, and its own."""
        return self._select("opening = ? OR begun = ?", fingerprint.opening or None, fingerprint.begun or None)

    @contextmanager
    def changing(self, fingerprint: Fingerprint) -> Iterator[Record]:
        """The conversation's record, or a new one, which no other command changes until it is saved."""
        with self._faults(), self._open() as connection:
            connection.execute("BEGIN IMMEDIATE")
            record = next(iter(self.of(fingerprint)), None) or Record(versions=[])
            before = msgspec.json.encode(record)
            if fingerprint.texts or not record.versions:
                older = [it for it in record.versions if not fingerprint.has_id and it.outline != fingerprint.outline]
                record.versions = [*older, fingerprint.stored()]
            yield record
            if msgspec.json.encode(record) != before:
                _save(connection, record)

    def notes(self, key: str) -> list[str]:
        """What is kept of something other than a conversation."""
        return [value for (value,) in self._query("SELECT value FROM notes WHERE key = ?", key)]

    def add_note(self, key: str, value: str = "") -> None:
        if value not in self.notes(key):
            with self._faults():
                self._open().execute("INSERT OR IGNORE INTO notes VALUES (?, ?)", (key, value))

    def _select(self, condition: str, *values: str | None) -> list[Record]:
        rows = self._query(f"SELECT id, record FROM records WHERE {condition} ORDER BY id", *values)
        with self._faults():
            return [msgspec.structs.replace(msgspec.json.decode(text, type=Record), id=row) for row, text in rows]

    def _query(self, query: str, *values: str | None) -> list[tuple]:
        with self._faults():
            is_empty = not (self._connection or self.file.exists() or receipts_of_shares(data_folder()))
            return [] if is_empty else self._open().execute(query, values).fetchall()

    def _open(self) -> sqlite3.Connection:
        if self._connection is None:
            connection = sqlite3.connect(private_file(_FILE), timeout=_WAIT_SECONDS, isolation_level=None)
            connection.execute("PRAGMA secure_delete = ON")
            if not _version(connection):
                _start(connection)
            if _version(connection) > _VERSION:
                raise SettingsError("was written by a newer ssg. Upgrade ssg to use it.", self.file)
            self._connection = connection
        return self._connection

    @contextmanager
    def _faults(self) -> Iterator[None]:
        try:
            yield
        except (OSError, sqlite3.Error, msgspec.DecodeError) as error:
            cause = getattr(error, "strerror", None) or error
            advice = "Put that right, or set SSG_DATA_DIR to another folder, where nothing is remembered yet."
            raise SettingsError(
                f"keeps what you withheld, and cannot be used ({cause}). {advice}", self.file
            ) from error


def _version(connection: sqlite3.Connection) -> int:
    return connection.execute("PRAGMA user_version").fetchone()[0]


def _start(connection: sqlite3.Connection) -> None:
    """Make the tables, with a record for each link that was shared before there were any."""
    with connection:
        connection.execute("BEGIN IMMEDIATE")
        if _version(connection):  # Another command got here first.
            return
        for statement in _TABLES:
            connection.execute(statement)
        for key, stored in receipts_of_shares(data_folder()):
            receipt = msgspec.convert(stored, Receipt)
            version = Fingerprint.at(receipt, has_id=key == receipt.conversation)
            readers = receipt.readers if receipt.omit_turns else 0
            _save(connection, Record(versions=[version], exclusions=receipt.lacks, numbers_from=readers))
        connection.execute(f"PRAGMA user_version = {_VERSION}")


def _save(connection: sqlite3.Connection, record: Record) -> None:
    newest, text = record.versions[-1], msgspec.json.encode(msgspec.structs.replace(record, id=None)).decode()
    row = (record.id, newest.conversation, newest.opening, newest.begun, text)
    connection.execute("INSERT OR REPLACE INTO records VALUES (?, ?, ?, ?, ?)", row)
