"""Sessions that are there and cannot be read. Taking an older one in their place could publish the wrong one."""

import glob
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from ssg.errors import SourceError
from ssg.readers.common.values import Record, as_dict, dicts, dig, first_str, path_of_uri, unix_seconds
from ssg.readers.databases import sessions_in
from ssg.readers.databases.sqlite import connect, json_in, rows, tables
from ssg.readers.local.peek import files_in, small_json
from ssg.readers.local.projects import Found, of_project, real_path
from ssg.readers.local.stores import cursor_folders, cursor_projects, databases

_ONLY_IN_CURSOR = (
    "holds a newer Cursor session, which has no transcript file, and ssg cannot read Cursor's databases. "
    "To take another session, pick it from the list or name its log."
)


def newer_unread(than: float, project: Path | None = None) -> SourceError | None:
    """Why a session that changed after the Unix time `than` is not among those that are found, if there may be one."""
    for agent, database in databases():
        if _changed(database) > than:
            try:
                sessions_in(database, agent)
            except SourceError as error:
                return SourceError(f"may hold a newer {agent} session, but {error.problem.message}", database)
    chats, *editors = cursor_folders()
    found = [*_command_line_chats(chats, than), *(chat for user in editors for chat in _editor_chats(user, than))]
    if found:
        transcripts = files_in(cursor_projects(), "*/agent-transcripts/*.jsonl", "*/agent-transcripts/*/*.jsonl")
        readable = {path.stem for path in transcripts}
        unread = [("Cursor", chat) for chat in found if chat.session not in readable]
        for _, chat in of_project(unread, real_path(str(project)))[0] if project else unread:
            return SourceError(_ONLY_IN_CURSOR, chat.path)
    return None


def _changed(database: Path) -> float:
    """Recent writes are in the journal. That is empty if it was made by a reader."""
    files = files_in(database.parent, glob.escape(database.name), f"{glob.escape(database.name)}-wal")
    with suppress(OSError):
        return max((file.stat().st_mtime for file in files), default=0)
    return 0


def _command_line_chats(chats: Path, than: float) -> Iterator[Found]:
    """Each has a database of its own, under the digest of its project's folder."""
    for database in files_in(chats, "*/*/store.db"):
        if _changed(database) > than:
            with suppress(SourceError), connect(database) as connection:
                if rows(connection, "SELECT 1 FROM blobs LIMIT 1"):
                    yield Found(database, label=database.parent.parent.name, session=database.parent.name)


def _editor_chats(user: Path, than: float) -> Iterator[Found]:
    """A chat has no name until it has a prompt."""
    database = user / "globalStorage/state.vscdb"
    for header in _headers(database) if _changed(database) > than else ():
        if header.get("name") and not header.get("isSubagent") and unix_seconds(header.get("lastUpdatedAt")) > than:
            workspace = first_str(header, "workspaceId") or first_str(header.get("workspaceIdentifier"), "id")
            folder = first_str(small_json(user / "workspaceStorage" / workspace / "workspace.json"), "folder")
            yield Found(database, path_of_uri(folder), session=first_str(header, "composerId"))


def _headers(database: Path) -> list[Record]:
    """Cursor 3 lists its chats under one key, and its later releases in a table."""
    with suppress(SourceError), connect(database) as connection:
        if "composerHeaders" in tables(connection) and (found := rows(connection, "SELECT * FROM composerHeaders")):
            return [as_dict(json_in(row, "value")) | row for row in found]
        found = rows(connection, "SELECT value FROM ItemTable WHERE key = 'composer.composerHeaders'")
        return [header for row in found for header in dicts(dig(json_in(row, "value"), "allComposers"))]
    return []
