"""Reading a database that its agent may be writing to."""

import json
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from ssg.errors import SourceError
from ssg.readers.common.values import Record

_WAIT_SECONDS = 2


class Listed(NamedTuple):
    """What is known of a session without reading its messages."""

    id: str
    folder: str
    title: str
    """Empty if it has none, and so goes by its first prompt."""
    updated: float
    """In Unix seconds."""


@contextmanager
def connect(database: Path) -> Iterator[sqlite3.Connection]:
    """A read-only connection. The agent can go on writing, as all of them keep a write-ahead journal."""
    address = f"{database.absolute().as_uri()}?mode=ro"
    try:
        with closing(sqlite3.connect(address, uri=True, timeout=_WAIT_SECONDS)) as connection:
            connection.text_factory = lambda text: text.decode(errors="replace")
            connection.row_factory = sqlite3.Row
            connection.execute("PRAGMA schema_version").fetchall()  # The files are opened by the first query.
            yield connection
    except (sqlite3.Error, ValueError) as error:
        raise SourceError(f"cannot be read: {error}. Export the session, and name that file.", database) from error


def rows(connection: sqlite3.Connection, query: str, *values: Any) -> list[Record]:
    """Each row by its columns' names. Agents add columns often, so a query takes all and its caller allows for gaps."""
    return [dict(row) for row in connection.execute(query, values)]


def tables(connection: sqlite3.Connection) -> set[str]:
    return {row["name"] for row in rows(connection, "SELECT name FROM sqlite_master WHERE type = 'table'")}


def json_in(row: Record, column: str) -> Any:
    """Damage is an error: a message that is skipped could be the one that takes a prompt back."""
    try:
        return json.loads(row.get(column) or "null")
    except (ValueError, TypeError, RecursionError):
        raise ValueError(f"a row's {column} is not JSON") from None
