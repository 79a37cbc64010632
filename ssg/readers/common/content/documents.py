"""Documents that a chat app keeps beside the conversation, and that the model revises: artifacts and canvases."""

from __future__ import annotations

from msgspec.structs import replace

from ssg.model import Artifact
from ssg.readers.common.builder import TranscriptBuilder
from ssg.readers.common.calls.call import Call
from ssg.readers.common.diffs import change_from_files


class Documents:
    """The latest version of each. A revision is a diff on its call, and the whole is shown once for many revisions."""

    def __init__(self, builder: TranscriptBuilder) -> None:
        self._builder = builder
        self._latest: dict[str, Artifact] = {}
        self._stale: set[str] = set()
        self._unshown: dict[str, None] = {}

    def text(self, key: str) -> str | None:
        """None if the log does not let us know."""
        return self._latest[key].text if key in self._latest and key not in self._stale else None

    def title(self, key: str) -> str:
        return self._latest[key].title if key in self._latest else ""

    def write(self, key: str, text: str, *, title: str = "", language: str = "", call: Call | None = None) -> None:
        """Store a version. `call` is the one that made it, and need then show neither the text nor its arguments."""
        before, old = self.text(key), self._latest.get(key, Artifact(text=""))
        new = self._latest[key] = replace(old, text=text, title=title or old.title, language=language or old.language)
        self._stale.discard(key)
        self._unshown[key] = None
        if call:
            call.args = None
            call.set(target=new.title)
            if before is not None:
                call.set(kind="edit", changes=[change_from_files(new.title or "document", before, text)])

    def lose(self, key: str) -> None:
        """A revision could not be replayed, so that no version may be passed off as its result."""
        self._stale.add(key)
        self.show(key)

    def show(self, key: str | None = None) -> None:
        """Add one document, or all, if changed since it was last shown."""
        for name in list(self._unshown) if key is None else self._unshown.keys() & {key}:
            del self._unshown[name]
            if self._latest[name].text.strip():
                self._builder.add(self._latest[name])
