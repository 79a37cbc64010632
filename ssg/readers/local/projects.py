"""Which project a session belongs to."""

import hashlib
import os
import re
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from ssg.readers.databases.sqlite import Listed


@dataclass(frozen=True, slots=True)
class Found:
    """A session's log, and what is known of its project."""

    path: Path
    folder: str = ""
    """The project's folder, where the agent noted it."""
    label: str = ""
    """Otherwise a name made from the folder, which can be compared but not turned back into a path."""
    session: str = ""
    """What tells it from the agent's other sessions, where the file's name does not."""
    listed: Listed | None = None
    """The session, if `path` is a database."""


def of_project(found: list[tuple[str, Found]], start: Path) -> tuple[list[tuple[str, Found]], dict[str, str]]:
    """The sessions of the project around `start`, and the folders that their labels stand for."""
    real, checkout_of = cache(real_path), cache(_checkout)
    checkout, folders = checkout_of(start), project_folders(start)
    labels = {label: folder for folder in folders for label in _labels(folder)}
    homes = [real(item.folder) if item.folder else labels.get(item.label) for _, item in found]
    if checkout is None:
        nearest = next((folder for folder in folders if folder in homes), start)
        kept = [entry for entry, home in zip(found, homes, strict=True) if home == nearest]
    else:
        kept = [entry for entry, home in zip(found, homes, strict=True) if home and checkout_of(home) == checkout]
    return kept, {label: str(folder) for label, folder in labels.items()}


def project_folders(start: Path) -> list[Path]:
    """The folders, from `start` upwards, in which an agent may have been started to work on it."""
    checkout = _checkout(start)
    return [folder for folder in _upwards(start) if checkout is None or folder.is_relative_to(checkout)]


def _upwards(start: Path) -> list[Path]:
    """A folder and those above it, short of the home folder and the root: these hold every project and are none."""
    home = real_path(str(Path.home()))
    return [start, *(folder for folder in start.parents[:-1] if not home.is_relative_to(folder))]


def _checkout(start: Path) -> Path | None:
    return next((folder for folder in _upwards(start) if os.path.lexists(folder / ".git")), None)


def real_path(folder: str) -> Path:
    return Path(os.path.realpath(folder.replace("\0", "").encode(errors="replace").decode()))


def _labels(folder: Path) -> tuple[str, ...]:
    """What Claude Code and Cursor, older versions of Gemini CLI, and Kimi CLI call a folder."""
    return slug(str(folder)), hashlib.sha256(os.fsencode(folder)).hexdigest(), md5_of(str(folder))


def md5_of(folder: str) -> str:
    return hashlib.md5(folder.encode(errors="replace"), usedforsecurity=False).hexdigest()


def slug(text: str) -> str:
    slug = re.sub(r"[^A-Za-z0-9]+", "-", text).strip("-")
    return slug.lower() if os.name == "nt" else slug
