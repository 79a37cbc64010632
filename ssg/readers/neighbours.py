"""Where the forks of a conversation would lie."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from ssg.readers.pointers import is_pointer

_CODEX_DAY = re.compile(r"\d{4}/\d\d/\d\d")
_IN_A_FOLDER_OF_ITS_OWN = ("events", "api_conversation_history", "ui_messages", "context", "wire")
"""The names of logs whose agents make a folder for each session."""


def neighbour_settings(log: Path) -> Iterator[Path]:
    """The .toml files in the folders that would hold a fork of this log's conversation, or its origin."""
    for folder, pattern in neighbourhood(log):
        yield from filter(os.path.isfile, folder.glob(pattern))


def neighbourhood(log: Path) -> Iterator[tuple[Path, str]]:
    """Where those are, as folders with a pattern each.

    That is its own folder, any day's for Codex, and the folders beside its own where each session has one.
    No log is opened.
    """
    folder, name = log.absolute().parent, log.name.partition(".")[0]
    is_by_day = _CODEX_DAY.fullmatch("/".join(folder.parts[-3:]))
    if name.startswith("rollout-") and (is_by_day or folder.name == "archived_sessions"):
        sessions = folder.parents[2] if is_by_day else folder.with_name("sessions")
        yield sessions, "[0-9][0-9][0-9][0-9]/[0-9][0-9]/[0-9][0-9]/*.toml"
        yield sessions.parent / "archived_sessions", "*.toml"
    elif folder.parts[-2:] == ("agents", "main") and name == "wire":  # Kimi Code's.
        yield folder.parent.parent.parent, "*/agents/main/*.toml"
    elif name in _IN_A_FOLDER_OF_ITS_OWN or name == folder.name:
        yield folder.parent, "*/*.toml"
    else:
        yield folder, "*.toml"
    if is_pointer(log):  # Goose copies its older logs into the database beside them.
        from ssg.readers.databases import files_behind

        for database in files_behind(log)[:1]:
            yield database.parent, "*.toml"
