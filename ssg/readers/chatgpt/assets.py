"""Images, which messages name by id and the export stores as files whose names start with it."""

from __future__ import annotations

import posixpath
import re
from functools import cached_property

from ssg.model import File
from ssg.readers.common.content.media import file_from_bytes, file_from_url
from ssg.readers.common.log import Log

_ID = re.compile(r"file[-_][A-Za-z0-9]+")
_FOLDER = re.compile(r"dalle-generations|user-.*|[0-9a-f]{8}-[0-9a-f-]{27}")


def asset_id(pointer: str) -> str:
    """Of `sediment://file_12?x=y` it is `file_12`."""
    return pointer.partition("?")[0].rpartition("/")[2].rpartition("#")[2]


class Assets:
    """The files of one export, listed when the first is wanted."""

    def __init__(self, log: Log) -> None:
        self._log = log

    @cached_property
    def _names(self) -> dict[str, str]:
        names = self._log.list()
        for folder in filter(_FOLDER.fullmatch, self._log.folders()):
            names += self._log.list(folder, deep=True)
        return {found[0]: name for name in reversed(names) if (found := _ID.match(posixpath.basename(name)))}

    def image(self, pointer: str, name: str = "") -> File:
        """The image or, since exports leave many out, only its name."""
        if pointer.startswith(("data:", "http://", "https://")):
            return file_from_url(pointer, name)
        stored = self._names.get(asset_id(pointer))
        image = file_from_bytes(self._log.read_bytes(stored) if stored else None, name)
        return image if image.data else File(name=name or "image")
