"""Goose's tables, to what `goose session export --format json` prints."""

from sqlite3 import Connection

from ssg.readers.common.values import Record, as_str, first_str, unix_seconds
from ssg.readers.databases.sqlite import Listed, json_in, rows

_NOT_THE_USERS = ("sub_agent", "hidden")
_HEADER = (
    *("id", "name", "description", "working_dir", "created_at"),
    *("input_tokens", "output_tokens", "accumulated_input_tokens", "accumulated_output_tokens"),
)


def sessions(connection: Connection, only: str = "") -> list[Listed]:
    return [
        Listed(
            as_str(row.get("id")),
            as_str(row.get("working_dir")),
            first_str(row, "name", "description").strip(),
            unix_seconds(row.get("updated_at")),
        )
        for row in rows(connection, "SELECT * FROM sessions WHERE ? IN ('', id)", only)
        if row.get("session_type") not in _NOT_THE_USERS
    ]


def exports(connection: Connection, session: str) -> dict[str, Record]:
    """The session by its id, or nothing if it is gone."""
    if not (found := rows(connection, "SELECT * FROM sessions WHERE id = ?", session)):
        return {}
    query = "SELECT * FROM messages WHERE session_id = ? ORDER BY created_timestamp, id"
    messages = [_message(row) for row in rows(connection, query, session)]
    export = {
        **{column: found[0].get(column) for column in _HEADER},
        "model_config": json_in(found[0], "model_config_json"),
        "message_count": len(messages),
        "conversation": messages,
    }
    return {session: export}


def _message(row: Record) -> Record:
    return {
        "id": row.get("message_id"),
        "role": row.get("role"),
        "created": row.get("created_timestamp"),
        "content": json_in(row, "content_json"),
        "metadata": json_in(row, "metadata_json"),
    }
