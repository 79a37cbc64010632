"""The tables of OpenCode, and of Kilo Code, which is built on it, to what `opencode export` prints.

Version 1 has `session`, `message` and `part`. Version 2 copies them into tables of its own, and leaves them behind.
"""

from collections import defaultdict
from sqlite3 import Connection

from ssg.readers.common.values import Record, as_dict, as_str, unix_seconds
from ssg.readers.databases.sqlite import Listed, json_in, rows, tables

_MIGRATED = "SELECT time_created FROM kv WHERE key = 'migration.v1-v2' AND value LIKE '%completed%'"


def sessions(connection: Connection, only: str = "") -> list[Listed]:
    from ssg.readers.opencode import title_of  # Not above: most who list their sessions have no such database.

    return [
        Listed(as_str(row["id"]), as_str(row.get("directory")), title_of(row), unix_seconds(row.get("time_updated")))
        for _, row in _current(connection, "id", only).values()
        if not row.get("parent_id")
    ]


def exports(connection: Connection, session: str) -> dict[str, Record]:
    """The session and its subagents at any depth, by id. Nothing if it is gone."""
    found: dict[str, Record] = {}
    pending = list(_current(connection, "id", session).values())
    while pending:
        version, row = pending.pop()
        if row["id"] not in found:
            found[row["id"]] = _export(connection, version, row)
            pending += _current(connection, "parent_id", row["id"]).values()
    return found


def _export(connection: Connection, version: int, row: Record) -> Record:
    session = row["id"]
    info = {
        **{column: row.get(column) for column in ("id", "title", "directory", "cost")},
        "parentID": row.get("parent_id"),
        "revert": json_in(row, "revert"),
        "time": {"created": row.get("time_created")},
    }
    messages = _messages_1(connection, session) if version == 1 else _messages_2(connection, session)
    return {"info": info, "messages": messages}


def _current(connection: Connection, column: str, only: str) -> dict[str, tuple[int, Record]]:
    """The version and row of each session, or of those with the value `only` in a column.

    Of version 1's rows, only those count that changed after they were copied.
    """
    present = tables(connection)

    def select(table: str) -> list[Record]:
        if only:
            return rows(connection, f"SELECT * FROM {table} WHERE {column} = ?", only)
        return rows(connection, f"SELECT * FROM {table}")

    if "session_v2" not in present:
        return {row["id"]: (1, row) for row in select("session")}
    found = {row["id"]: (2, row) for row in select("session_v2")}
    if "session" in present:
        migrations = rows(connection, _MIGRATED) if "kv" in present else []
        copied = max((unix_seconds(row["time_created"]) for row in migrations), default=0)
        for row in select("session"):
            newer = found[row["id"]][1] if row["id"] in found else {}
            if unix_seconds(row.get("time_updated")) > max(copied, unix_seconds(newer.get("time_updated"))):
                found[row["id"]] = (1, row)
    return found


def _messages_1(connection: Connection, session: str) -> list[Record]:
    parts = defaultdict(list)
    for row in rows(connection, "SELECT id, message_id, data FROM part WHERE session_id = ? ORDER BY id", session):
        parts[row["message_id"]].append(_data(row, "id"))
    query = "SELECT id, data FROM message WHERE session_id = ? ORDER BY time_created, id"
    return [{"info": _data(row, "id"), "parts": parts[row["id"]]} for row in rows(connection, query, session)]


def _messages_2(connection: Connection, session: str) -> list[Record]:
    """The parts of a reply that is still being written have rows of their own."""
    query = "SELECT id, type, data FROM session_message WHERE session_id = ? ORDER BY seq"
    messages = {row["id"]: _data(row, "id", "type") for row in rows(connection, query, session)}
    parts = defaultdict(list)
    if "session_part" in tables(connection):
        query = "SELECT message_id, type, data FROM session_part WHERE session_id = ? ORDER BY ordinal"
        for row in rows(connection, query, session):
            parts[row["message_id"]].append(_data(row, "type"))
    return [message | {"content": parts[key]} if key in parts else message for key, message in messages.items()]


def _data(row: Record, *columns: str) -> Record:
    """The JSON of a row, with the fields that are kept in columns instead."""
    return as_dict(json_in(row, "data")) | {column: row[column] for column in columns}
