"""Finds the logs that coding agents keep on this computer.

There may be thousands, so only file names, times and the head of a file are looked at.
"""

import hashlib
import json
import os
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cache
from pathlib import Path

import zstandard

_HEAD_BYTES = 32 * 1024
# Inside a JSON string every quote is escaped, so these match only real keys.
_CWD = re.compile(rb'"cwd"\s*:\s*("(?:[^"\\]|\\.)*+")')
_CODEX_SUBAGENT = re.compile(rb'"source"\s*:\s*\{\s*"subagent"')
_CODEX_CONTEXT = re.compile(rb'<cwd>([^<"]*+)</cwd>')
_SHA256 = re.compile(r"[0-9a-f]{64}")


@dataclass(frozen=True, slots=True)
class LocalLog:
    """The log of one session."""

    path: Path
    agent: str
    """The product that wrote it, such as `Claude Code`."""
    modified: datetime
    project: str = ""
    """The project's folder; failing that, the agent's name for the project; failing that, empty."""


@dataclass(frozen=True, slots=True)
class _Found:
    path: Path
    folder: str = ""
    """The project's folder, where the agent noted it."""
    label: str = ""
    """Otherwise a name made from the folder, which can be compared but not turned back into a path."""


def find_logs(project: Path | None = None) -> list[LocalLog]:
    """The user's sessions, newest first, without subagent logs and other side files.

    `project` is any folder of a project and keeps only that project's logs. In a Git checkout the project is the
    checkout. Elsewhere it is the nearest folder, at or above this one, in which an agent was started.
    """
    found = [(agent, item) for agent, place, scan in _sources() for item in scan(place)]
    names: dict[str, str] = {}
    if project is not None:
        found, names = _of_project(found, _real(str(project)))
    logs = []
    for agent, item in found:
        try:
            modified = datetime.fromtimestamp(item.path.stat().st_mtime, UTC)
        except OSError:
            continue
        name = item.folder or names.get(item.label) or ("" if _SHA256.fullmatch(item.label) else item.label)
        logs.append(LocalLog(item.path, agent, modified, name))
    logs.sort(key=lambda log: (log.modified, log.path), reverse=True)
    # An agent that moves or converts a session leaves the old copy behind, under the same name.
    newest: dict[tuple[str, str, str], LocalLog] = {}
    for log in logs:
        scope = "" if log.agent in ("Codex", "Gemini CLI") else log.project
        newest.setdefault((log.agent, scope, log.path.name.partition(".json")[0]), log)
    return list(newest.values())


def places() -> list[Path]:
    """The folders that `find_logs` looks in, whether or not they exist."""
    return [place for _, place, _ in _sources()]


def _sources() -> list[tuple[str, Path, Callable[[Path], Iterator[_Found]]]]:
    home = Path.home()
    codex = _setting("CODEX_HOME", home / ".codex")
    pi = _setting("PI_CODING_AGENT_DIR", home / ".pi" / "agent")
    return [
        ("Claude Code", _setting("CLAUDE_CONFIG_DIR", home / ".claude") / "projects", _claude_code),
        ("Codex", codex / "sessions", _codex),
        ("Codex", codex / "archived_sessions", _codex),
        ("Gemini CLI", _setting("GEMINI_CLI_HOME", home) / ".gemini" / "tmp", _gemini_cli),
        ("pi", _setting("PI_CODING_AGENT_SESSION_DIR", pi / "sessions"), _pi),
        ("Cursor", _setting("CURSOR_DATA_DIR", home / ".cursor") / "projects", _cursor),
    ]


def _setting(variable: str, default: Path) -> Path:
    value = os.environ.get(variable, "").strip()
    return Path(os.path.expanduser(value)) if value else default  # noqa: PTH111 (pathlib raises on `~unknown`)


# Where each agent puts its sessions


def _claude_code(place: Path) -> Iterator[_Found]:
    for path in _files(place, "*/*.jsonl"):
        if path.name.startswith("agent-"):
            continue
        head = _head(path)
        if len(head) == _HEAD_BYTES or b'"message"' in head:  # Some files hold only titles or snapshots.
            yield _Found(path, _cwd(head), _slug(path.parent.name))


def _codex(place: Path) -> Iterator[_Found]:
    for path in _files(place, "**/rollout-*.jsonl", "**/rollout-*.jsonl.zst"):
        head = _head(path)
        if not _CODEX_SUBAGENT.search(head.partition(b"\n")[0]):
            context = _CODEX_CONTEXT.search(head)  # The oldest logs name the folder only in a message.
            yield _Found(path, _cwd(head) or (_string(b'"%s"' % context[1]) if context else ""))


def _gemini_cli(place: Path) -> Iterator[_Found]:
    for path in _files(place, "*/chats/session-*.json", "*/chats/session-*.jsonl"):
        if path.suffix == ".json" and path.with_suffix(".jsonl").exists():
            continue
        store = path.parent.parent
        yield _Found(path, _head(store / ".project_root").decode(errors="replace").strip(), store.name)


def _pi(place: Path) -> Iterator[_Found]:
    for path in _files(place, "*.jsonl", "*/*.jsonl"):
        header = _head(path).partition(b"\n")[0]
        if b'"session"' in header:
            yield _Found(path, _cwd(header))


def _cursor(place: Path) -> Iterator[_Found]:
    for path in _files(place, "*/agent-transcripts/*.jsonl", "*/agent-transcripts/*/*.jsonl"):
        if path.parent.name != "subagents":
            yield _Found(path, label=_slug(path.relative_to(place).parts[0]))


def _files(place: Path, *patterns: str) -> Iterator[Path]:
    for pattern in patterns:
        try:
            paths = list(place.glob(pattern))
        except OSError:
            continue
        for path in paths:
            try:
                if path.is_file() and path.stat().st_size:
                    yield path
            except OSError:
                continue


def _head(path: Path) -> bytes:
    try:
        with zstandard.open(path, "rb") if path.suffix == ".zst" else path.open("rb") as file:
            return file.read(_HEAD_BYTES)
    except (OSError, zstandard.ZstdError):
        return b""


def _cwd(head: bytes) -> str:
    match = _CWD.search(head)
    return _string(match[1]) if match else ""


def _string(literal: bytes) -> str:
    try:
        return json.loads(literal)
    except ValueError:
        return ""


# Which project a session belongs to


def _of_project(found: list[tuple[str, _Found]], start: Path) -> tuple[list[tuple[str, _Found]], dict[str, str]]:
    """The sessions of the project around `start`, and the folders that their labels stand for."""
    real, checkout_of = cache(_real), cache(_checkout)
    checkout = checkout_of(start)
    folders = [folder for folder in _upwards(start) if checkout is None or folder.is_relative_to(checkout)]
    labels = {label: folder for folder in folders for label in _labels(folder)}
    homes = [real(item.folder) if item.folder else labels.get(item.label) for _, item in found]
    if checkout is None:
        nearest = next((folder for folder in folders if folder in homes), start)
        kept = [entry for entry, home in zip(found, homes, strict=True) if home == nearest]
    else:
        kept = [entry for entry, home in zip(found, homes, strict=True) if home and checkout_of(home) == checkout]
    return kept, {label: str(folder) for label, folder in labels.items()}


def _upwards(start: Path) -> list[Path]:
    """A folder and those above it, short of the home folder and the root: these hold every project and are none."""
    home = _real(str(Path.home()))
    return [start, *(folder for folder in start.parents[:-1] if not home.is_relative_to(folder))]


def _checkout(start: Path) -> Path | None:
    return next((folder for folder in _upwards(start) if os.path.lexists(folder / ".git")), None)


def _real(folder: str) -> Path:
    return Path(os.path.realpath(folder.replace("\0", "").encode(errors="replace").decode()))


def _labels(folder: Path) -> tuple[str, str]:
    """What Claude Code and Cursor, and what older versions of Gemini CLI, call a folder."""
    return _slug(str(folder)), hashlib.sha256(os.fsencode(folder)).hexdigest()


def _slug(text: str) -> str:
    slug = re.sub(r"[^A-Za-z0-9]+", "-", text).strip("-")
    return slug.lower() if os.name == "nt" else slug
