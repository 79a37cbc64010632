"""Finds the logs that coding agents keep on this computer.

There may be thousands, so as a rule only file names, times and the two ends of a file are looked at.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from pathlib import Path

from ssg.readers.databases import pointer_to
from ssg.readers.local.projects import Found, of_project, real_path
from ssg.readers.local.search import Search
from ssg.readers.local.stores import stores
from ssg.readers.local.unread import newer_unread

__all__ = ["LocalLog", "find_logs", "newer_unread", "places"]

_UNIQUE_NAMES = ("Codex", "Gemini CLI", "OpenCode", "Kilo Code", "Goose")
"""The agents that never give the same name to sessions of two projects."""
_DIGEST = re.compile(r"[0-9a-f]{32}|[0-9a-f]{64}")


@dataclass(frozen=True, slots=True)
class LocalLog:
    """The log of one session."""

    path: Path
    """For a session in a database, the file that stands for it."""
    agent: str
    """The product that wrote it, such as `Claude Code`."""
    modified: datetime
    project: str = ""
    """The project's folder; failing that, the agent's name for the project; failing that, empty."""


def find_logs(project: Path | None = None, *, matching: Sequence[str] = ()) -> list[LocalLog]:
    """The user's sessions, newest first, without subagent logs and other side files.

    `project` is any folder of a project and keeps only that project's logs. In a Git checkout the project is the
    checkout. Elsewhere it is the nearest folder, at or above this one, in which an agent was started.
    `matching` passes over logs that cannot have one of these texts in their title or id. Others may lack them too.
    """
    start = real_path(str(project or "."))
    found = [(agent, item) for agent, place, scan in stores(start, Search(matching)) for item in scan(place)]
    names: dict[str, str] = {}
    if project is not None:
        found, names = of_project(found, start)
    logs = []
    for agent, item in found:
        try:
            seconds = item.listed.updated if item.listed else item.path.stat().st_mtime
        except OSError:
            continue
        name = item.folder or names.get(item.label) or ("" if _DIGEST.fullmatch(item.label) else item.label)
        logs.append((LocalLog(item.path, agent, datetime.fromtimestamp(seconds, UTC), name), item))
    logs.sort(key=lambda entry: (entry[0].modified, entry[0].path), reverse=True)
    # An agent that moves or converts a session leaves the old copy behind, under the same name.
    newest: dict[tuple[str, str, str], tuple[LocalLog, Found]] = {}
    for log, item in logs:
        scope = "" if log.agent in _UNIQUE_NAMES else log.project
        newest.setdefault((log.agent, scope, item.session or item.path.name.partition(".json")[0]), (log, item))
    return [
        replace(log, path=pointer_to(log.path, log.agent, item.listed)) if item.listed else log
        for log, item in newest.values()
    ]


def places() -> list[Path]:
    """The folders and databases that `find_logs` looks in, whether or not they exist."""
    return list(dict.fromkeys(place for _, place, _ in stores(real_path("."), Search())))
