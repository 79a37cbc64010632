"""The other rollouts that belong with one: its subagents, its parent, and the one whose history it continues."""

from __future__ import annotations

import re
from datetime import datetime, timedelta
from typing import Any

from ssg.readers.common.builder import MAX_SUBAGENT_DEPTH
from ssg.readers.common.log import Log
from ssg.readers.common.values import as_dict, as_int, as_str, dig, first_str, parse_time

_UUID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")
_SUFFIXES = (".jsonl", ".json", ".ndjson", ".zst")
_MAX_RENAMED = 100
"""How many renamed files are opened in search of a parent."""


def id_time(value: Any) -> datetime | None:
    """When a thread or turn began. Their ids are version 7 UUIDs, which start with the time."""
    text = as_str(value)
    return parse_time(int(text[:8] + text[9:13], 16)) if _UUID.fullmatch(text) and text[14] == "7" else None


def spawn_of(meta: dict[str, Any]) -> dict[str, Any]:
    """How a subagent was started. Empty for any other thread."""
    return as_dict(dig(meta, "source", "subagent", "thread_spawn"))


def meta_of(log: Log) -> dict[str, Any]:
    """The header of a rollout."""
    return as_dict(log.first_record.get("payload"))


def _id_in(name: str) -> str:
    """A reverted thread's file name has two ids. The last is the file's own."""
    return "".join(_UUID.findall(name.lower())[-1:])


class Relatives:
    """Finds rollouts by the id in their file names."""

    def __init__(self, log: Log) -> None:
        self._log = log
        self._folders: dict[str, dict[str, str]] = {}

    def find(self, thread_id: str) -> Log | None:
        for folder in (".", *self._day_folders(thread_id)):
            if folder not in self._folders:
                self._folders[folder] = {_id_in(name): name for name in reversed(self._logs(folder))}
            if thread_id and (name := self._folders[folder].get(thread_id)):
                return self._log.open(name)
        return None

    def parent(self) -> Log | None:
        """The rollout that started this subagent, if it lies where it can find this one."""
        spawn = spawn_of(meta := meta_of(self._log))
        own, parent = first_str(meta, "id"), first_str(spawn, "parent_thread_id")
        if parent in ("", own) or _id_in(self._log.filename) != own:
            return None
        if (as_int(spawn.get("depth")) or 1) > MAX_SUBAGENT_DEPTH:
            return None
        return self.thread(parent)

    def thread(self, thread_id: str) -> Log | None:
        """The rollout of a thread, even if its file was renamed."""
        return self.find(thread_id) or self._renamed(thread_id)

    def _renamed(self, thread_id: str) -> Log | None:
        renamed = [name for name in self._logs(".") if not _id_in(name)]
        logs = filter(None, map(self._log.open, renamed[:_MAX_RENAMED]))
        return next((log for log in logs if meta_of(log).get("id") == thread_id), None)

    def _logs(self, folder: str) -> list[str]:
        return [name for name in self._log.list(folder) if name.lower().endswith(_SUFFIXES)]

    def _day_folders(self, thread_id: str) -> list[str]:
        """Codex files a rollout under `YYYY/MM/DD` by local time, which is within a day of UTC."""
        began = id_time(thread_id)
        if not began or not re.fullmatch(r"\d\d", self._log.folder_name):
            return []
        return [f"../../../{began + timedelta(days=days):%Y/%m/%d}" for days in (0, -1, 1)]
