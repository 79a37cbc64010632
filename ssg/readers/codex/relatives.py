"""The other files that belong with a rollout: its subagents, its parent, those it continues, and Codex's index."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any

from ssg.readers.common.builder import MAX_SUBAGENT_DEPTH
from ssg.readers.common.log import Log
from ssg.readers.common.opening.json_text import parse_json
from ssg.readers.common.values import as_dict, as_int, as_str, dig, first_str, parse_time
from ssg.readers.rollout_names import UUID, own_id, thread_of

_SUFFIXES = (".jsonl", ".json", ".ndjson", ".zst")
_DAY = re.compile(r"\d{4}/\d\d/\d\d")
_MAX_RENAMED = 100
"""How many renamed files are opened in search of a parent."""


def id_time(value: Any) -> datetime | None:
    """When a thread or turn began. Their ids are version 7 UUIDs, which start with the time."""
    text = as_str(value)
    return parse_time(int(text[:8] + text[9:13], 16)) if UUID.fullmatch(text) and text[14] == "7" else None


def spawn_of(meta: dict[str, Any]) -> dict[str, Any]:
    """How a subagent was started. Empty for any other thread."""
    return as_dict(dig(meta, "source", "subagent", "thread_spawn"))


def parent_of(meta: dict[str, Any]) -> str:
    """The thread that started a subagent or a review. Empty for any other thread."""
    if not dig(meta, "source", "subagent"):
        return ""
    return first_str(spawn_of(meta), "parent_thread_id") or first_str(meta, "parent_thread_id")


def meta_of(log: Log) -> dict[str, Any]:
    """The header of a rollout."""
    return as_dict(log.first_record.get("payload"))


class Relatives:
    """Finds rollouts by the id in their file names: beside the log, under any day, and among the archived ones."""

    def __init__(self, log: Log) -> None:
        self._log = log
        self._listings: dict[str, list[str]] = {}
        self._by_id: dict[str, dict[str, str]] = {}
        self._days = self._archive = self._index = ""
        folder, home = Path(log.name).resolve().parent, ""
        if _DAY.fullmatch("/".join(folder.parts[-3:])):
            self._days = "../../.."
            home = "../../../.." if folder.parents[2].name == "sessions" else ""
        elif folder.name == "archived_sessions":
            self._days, home = "../sessions", ".."
        if home:
            self._archive, self._index = f"{home}/archived_sessions", f"{home}/session_index.jsonl"
        log.allow(*filter(None, (self._days, self._archive, self._index)))

    def find(self, rollout_id: str) -> Log | None:
        for folder in filter(None, (".", *self._day_folders(rollout_id), self._archive)):
            if folder not in self._by_id:
                self._by_id[folder] = {own_id(name): name for name in reversed(self._logs(folder))}
            if rollout_id and (name := self._by_id[folder].get(rollout_id)):
                return self._log.open(name)
        return None

    def parent(self) -> Log | None:
        """The rollout that started this subagent, if it lies where it can find this one."""
        meta = meta_of(self._log)
        own, parent = first_str(meta, "id"), parent_of(meta)
        if parent in ("", own) or own_id(self._log.filename) != own:
            return None
        if (as_int(spawn_of(meta).get("depth")) or 1) > MAX_SUBAGENT_DEPTH:
            return None
        return self.thread(parent)

    def thread(self, thread_id: str) -> Log | None:
        """The first rollout of a thread, even if its file was renamed."""
        return self.find(thread_id) or self._renamed(thread_id)

    def replacements(self) -> list[str]:
        """The later rollouts of this one's thread, the oldest first. Only a paginated thread can be reverted."""
        thread, own = thread_of(self._log.filename), own_id(self._log.filename)
        if not thread or meta_of(self._log).get("history_mode") != "paginated":
            return []
        folders = filter(None, (".", *self._days_since(own), self._archive))
        names = (name for folder in folders for name in self._logs(folder) if thread in name)
        later = {own_id(name): name for name in names if thread_of(name) == thread and own_id(name) > own}
        return [later[key] for key in sorted(later)]

    def name_of(self, thread_id: str) -> str:
        """The name that the user last gave a thread."""
        index = self._log.read_bytes(self._index) if self._index and thread_id else None
        lines = (line for line in reversed((index or b"").splitlines()) if thread_id.encode(errors="replace") in line)
        entries = (as_dict(parse_json(line.decode("utf-8-sig", errors="replace"))) for line in lines)
        return next((first_str(entry, "thread_name").strip() for entry in entries if entry.get("id") == thread_id), "")

    def _renamed(self, thread_id: str) -> Log | None:
        renamed = [name for name in self._logs(".") if not own_id(name)]
        logs = filter(None, map(self._log.open, renamed[:_MAX_RENAMED]))
        return next((log for log in logs if meta_of(log).get("id") == thread_id), None)

    def _logs(self, folder: str) -> list[str]:
        if folder not in self._listings:
            self._listings[folder] = [name for name in self._log.list(folder) if name.lower().endswith(_SUFFIXES)]
        return self._listings[folder]

    def _day_folders(self, rollout_id: str) -> list[str]:
        """Codex files a rollout under `YYYY/MM/DD` by local time, which is within a day of UTC."""
        began = id_time(rollout_id)
        if not began or not self._days:
            return []
        return [f"{self._days}/{began + timedelta(days=days):%Y/%m/%d}" for days in (0, -1, 1)]

    def _days_since(self, rollout_id: str) -> Iterator[str]:
        earliest = min(self._day_folders(rollout_id), default="")
        pending = [self._days] if earliest else []
        while pending:
            folder = pending.pop()
            if len(folder) >= len(earliest):
                yield folder
                continue
            below = (name for name in self._log.folders(folder) if posixpath.basename(name).isdigit())
            pending += (name for name in below if name >= earliest[: len(name)])
