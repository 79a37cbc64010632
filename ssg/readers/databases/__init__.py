"""Sessions that an agent keeps in SQLite.

Every command works on a file, and a log's settings lie beside it. So such a session has a pointer: a small file in
ssg's data folder that names the database, and holds nothing of the conversation. Reading the pointer reads the session
as it is now, in the shape of the agent's own export.
"""

import json
import os
import re
from contextlib import suppress
from pathlib import Path

from ssg.errors import SourceError
from ssg.readers.common.log import Log
from ssg.readers.common.opening.files import Exports
from ssg.readers.common.opening.json_text import parse_json
from ssg.readers.common.opening.report import Report
from ssg.readers.common.values import first_str
from ssg.readers.databases import goose, opencode
from ssg.readers.databases.sqlite import Listed, connect
from ssg.readers.pointers import POINTERS, is_pointer
from ssg.system.data import data_folder, private_folder
from ssg.system.files import write_file
from ssg.system.stamps import Stamp, status

_PLAIN_ID = re.compile(r"[\w-]{1,200}", re.ASCII)
_SCHEMAS = {"OpenCode": opencode, "Kilo Code": opencode, "Goose": goose}


def sessions_in(database: Path, agent: str) -> list[Listed]:
    """Without those of subagents. Raises `SourceError` if the database cannot be read."""
    with connect(database) as connection:
        return [session for session in _SCHEMAS[agent].sessions(connection) if _PLAIN_ID.fullmatch(session.id)]


def pointer_to(database: Path, agent: str, session: Listed) -> Path:
    """The file that stands for a session, made if it is new. Its place depends only on the agent and the id."""
    pointer = data_folder() / POINTERS / agent.lower().replace(" ", "-") / f"{session.id}.json"
    content = json.dumps({"agent": agent, "database": str(database.absolute())}).encode()
    if not pointer.is_file() or pointer.read_bytes() != content:
        with suppress(OSError):  # Writing the file fails too, and says why.
            private_folder()
        write_file(pointer, content)
    _date(pointer, session)
    return pointer


def files_behind(log: Path) -> list[Path]:
    """The database that a pointer names, and the journal in which it changes. Nothing for any other file."""
    target = _target(log)
    return [target[1], Path(f"{target[1]}-wal")] if target else []


def open_session(pointer: Path, report: Report) -> Log:
    """The session that a pointer stands for."""
    if not (target := _target(pointer)):
        raise SourceError("names no database. Pick the session again, with --last or --match TEXT.", pointer)
    agent, database = target
    schema = _SCHEMAS[agent]
    with connect(database) as connection:
        # After connecting, which may touch the journal, and before reading, so that no change goes unnoticed.
        report.looked_at |= {str(file): _stamp(file) for file in files_behind(pointer)}
        connection.execute("BEGIN")  # From here on, every query sees the same moment.
        for session in schema.sessions(connection, pointer.stem):
            _date(pointer, session)
        exports = {
            f"{key}.json": json.dumps(export | {"agent": agent}).encode()
            for key, export in schema.exports(connection, pointer.stem).items()
        }
    if pointer.name not in exports:
        raise SourceError(f"stands for a session that is no longer in {database}. Pick another.", pointer)
    return Log(Exports(pointer.parent, exports), pointer.name, report)


def _target(log: Path) -> tuple[str, Path] | None:
    """The agent and the database."""
    if not is_pointer(log):
        return None
    try:
        content = parse_json(log.read_text(encoding="utf-8", errors="replace"))
    except OSError:
        return None
    agent = first_str(content, "agent")
    return (agent, Path(first_str(content, "database"))) if agent in _SCHEMAS else None


def _date(pointer: Path, session: Listed) -> None:
    """A preview tells by a log's date whether the agent is still at work."""
    with suppress(OSError):
        if abs(pointer.stat().st_mtime - session.updated) > 2:  # Some file systems keep only even seconds.
            os.utime(pointer, (session.updated, session.updated))


def _stamp(file: Path) -> Stamp:
    """By its size and times alone, as a database may hold gigabytes."""
    try:
        return Stamp("database", status(file.stat()))
    except OSError:
        return Stamp("")
