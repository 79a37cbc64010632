"""Finds the logs that coding agents keep on this computer.

There may be thousands, so as a rule only file names, times and the two ends of a file are looked at.
"""

import re
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from ssg.readers.local.neighbours import neighbour_settings
from ssg.readers.local.projects import of_project, real_path
from ssg.readers.local.stores import stores

__all__ = ["LocalLog", "find_logs", "neighbour_settings", "places"]

_DIGEST = re.compile(r"[0-9a-f]{32}|[0-9a-f]{64}")


@dataclass(frozen=True, slots=True)
class LocalLog:
    """The log of one session."""

    path: Path
    agent: str
    """The product that wrote it, such as `Claude Code`."""
    modified: datetime
    project: str = ""
    """The project's folder; failing that, the agent's name for the project; failing that, empty."""


def find_logs(project: Path | None = None) -> list[LocalLog]:
    """The user's sessions, newest first, without subagent logs and other side files.

    `project` is any folder of a project and keeps only that project's logs. In a Git checkout the project is the
    checkout. Elsewhere it is the nearest folder, at or above this one, in which an agent was started.
    """
    start = real_path(str(project or "."))
    found = [(agent, item) for agent, place, scan in stores(start) for item in scan(place)]
    names: dict[str, str] = {}
    if project is not None:
        found, names = of_project(found, start)
    logs = []
    for agent, item in found:
        try:
            modified = datetime.fromtimestamp(item.path.stat().st_mtime, UTC)
        except OSError:
            continue
        name = item.folder or names.get(item.label) or ("" if _DIGEST.fullmatch(item.label) else item.label)
        logs.append((LocalLog(item.path, agent, modified, name), item.session or item.path.name.partition(".json")[0]))
    logs.sort(key=lambda entry: (entry[0].modified, entry[0].path), reverse=True)
    # An agent that moves or converts a session leaves the old copy behind, under the same name.
    newest: dict[tuple[str, str, str], LocalLog] = {}
    for log, session in logs:
        scope = "" if log.agent in ("Codex", "Gemini CLI") else log.project
        newest.setdefault((log.agent, scope, session), log)
    return list(newest.values())


def places() -> list[Path]:
    """The folders that `find_logs` looks in, whether or not they exist."""
    return list(dict.fromkeys(place for _, place, _ in stores(real_path("."))))
