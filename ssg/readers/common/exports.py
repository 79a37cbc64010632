"""What the data exports of chat apps have in common: many conversations a file, branches, and account files."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from typing import Any

from ssg.model import Transcript
from ssg.readers.common.builder import TranscriptBuilder
from ssg.readers.common.log import Log
from ssg.readers.common.values import dicts

_ACCOUNT_FILE = re.compile(
    r"""(?: users? | user_settings | projects | memories | ads | shopping | sora | group_chats | message_feedback
        | model_comparisons | shared_conversations | sectioned_conversations | export_manifest | library[_-]files
        | conversation_asset_file_names | login_history )\.json
    | file[-_][a-z0-9]{16,}\b.*""",
    re.I | re.X,
)
_ACCOUNT_FOLDER = re.compile(r"projects|memories|design_chats|textdocs|user-\w{16,}")
_ID_NAME = re.compile(r"[0-9a-f-]{24,}\.json|file[-_].*", re.I)


def is_account_file(log: Log) -> bool:
    """Whether this is one of the other files of an unpacked export: account details, memory or an upload."""
    if _ACCOUNT_FOLDER.fullmatch(log.folder_name) and _ID_NAME.fullmatch(log.filename):
        folder = ".."
    elif _ACCOUNT_FILE.fullmatch(log.filename):
        folder = "."
    else:
        return False
    return any(log.exists(f"{folder}/{name}") for name in ("conversations.json", "conversations-000.json"))


def _entries(record: dict[str, Any], key: str) -> list[dict[str, Any]]:
    return [record] if key in record else dicts(record.get("conversations")) or [record]


def is_export(log: Log, key: str, looks_right: Callable[[Any], bool]) -> bool:
    """Whether an early conversation has the right kind of value under `key`."""
    return any(looks_right(entry.get(key)) for record in log.head for entry in _entries(record, key))


def read_export(log: Log, key: str, convert: Callable[[dict[str, Any], int], Transcript]) -> Iterator[Transcript]:
    """Each conversation, one at a time. A bad one is a warning."""
    if is_account_file(log):
        log.side_file = True
        return
    number = 0
    for line, record in log.records():
        for entry in _entries(record, key):
            number += 1
            if isinstance(entry.get(key), (dict, list)):
                with log.guard(line):
                    yield convert(entry, line)
            else:
                log.skip(f"conversation {number}, which has no '{key}'", line)


class ListedTurns:
    """Turn numbers for one branch of an export that also reads as a plain list of messages.

    Settings written for that reading count the prompts in the list, on whichever branch they are.
    """

    def __init__(
        self, builder: TranscriptBuilder, prompts: list[str], title: str = "Prompts on other branches are not shown"
    ) -> None:
        self._builder, self._title = builder, title
        self._numbers = {prompt: number for number, prompt in enumerate(prompts, 1)}
        self._last = 0

    def take(self, prompt: str, *, unlisted: bool) -> bool:
        """Whether the next prompt is numbered, which for one not in the list is `unlisted`. Marks any gap before it."""
        number = self._numbers.get(prompt, self._last + unlisted)
        if number > self._last + 1:
            self._builder.notice("omitted", self._title, id=f"omitted-{self._last + 1}-{number - 1}")
        numbered, self._last = number > self._last, max(number, self._last)
        return numbered
