"""What one build remembers for the next. It holds redacted text and digests only, and all of it can be made again."""

from contextlib import suppress
from pathlib import Path

import msgspec

from ssg.errors import Problem
from ssg.gate import Finding
from ssg.gate.fingerprint import Fingerprint
from ssg.lists.entry import IndexEntry
from ssg.system.cache import cache_folder
from ssg.system.stamps import Stamp, digest, name_digest

SITES_KEPT = 20


class BuiltPage(msgspec.Struct, array_like=True, gc=False):
    """One transcript's page."""

    wanted_url: str
    """The URL that it asked for, which is not the one it has if another page came first."""
    entry: IndexEntry
    files: dict[str, str]
    """The digest of each file that it needs, by path in the site."""


class BuiltSource(msgspec.Struct, array_like=True, gc=False):
    """What came of one source."""

    key: str = ""
    """The digest of the settings and code that it was made with; empty if it must be made again in any case."""
    name: str = ""
    inputs: dict[str, Stamp] = {}
    """What was read, by path from the log's folder, with the log's own name masked."""
    pages: list[BuiltPage] = []
    problems: list[Problem] = []
    findings: list[Finding] = []
    draft: bool = False
    has_slug: bool = False
    turns: int = 0
    """The most that one of its conversations has."""
    fingerprints: list[Fingerprint] = []
    """Of the conversations that the memory was asked about."""
    remembered: str = ""
    """A digest of its answers. Empty if no memory was used."""
    still_withheld: str = ""
    """In words, what its pages lack only because of the memory."""


class SharedFiles(msgspec.Struct, array_like=True):
    """Files that are made from all the pages together: the indexes, or the search index."""

    key: str = ""
    files: dict[str, str] = {}
    findings: list[Finding] = []
    problems: list[Problem] = []
    made_from: dict[str, str] = {}
    """The digest of all that each list's page depends on, by path."""


class State(msgspec.Struct, array_like=True):
    """One site. Each piece is checked against the disk before it is used, so an old state is never wrong."""

    sources: dict[str, BuiltSource] = {}
    """By the digest of the source's name."""
    lists: SharedFiles = msgspec.field(default_factory=SharedFiles)
    search: SharedFiles = msgspec.field(default_factory=SharedFiles)
    stamps: dict[str, Stamp] = {}
    """Of the files in the output."""

    def pages(self) -> list[BuiltPage]:
        return [page for source in self.sources.values() for page in source.pages]


class StateFile:
    """The saved state of one output folder."""

    def __init__(self, output: Path) -> None:
        self._path = cache_folder("sites") / name_digest(str(output.resolve()))
        self._checksum = b""

    def load(self) -> State:
        """The state as last saved, or an empty one if that is missing or damaged."""
        with suppress(OSError, msgspec.DecodeError), self._path.open("rb") as file:
            checksum, body = file.read(32), file.read()
            if checksum == digest(body).encode():
                self._checksum = checksum
                return msgspec.json.decode(body, type=State)
        return State()

    def save(self, state: State) -> None:
        """Save `state`, and forget the sites that were built longest ago. A cache that cannot be written is let be."""
        body = msgspec.json.encode(state)
        checksum = digest(body).encode()
        with suppress(OSError):
            self._path.parent.mkdir(parents=True, exist_ok=True)
            self._path.touch(mode=0o600)  # Private, as it names the unlisted pages.
            if checksum == self._checksum:
                return
            with self._path.open("wb") as file:
                file.writelines((checksum, body))
            for old in sorted(self._path.parent.iterdir(), key=lambda file: file.stat().st_mtime)[:-SITES_KEPT]:
                old.unlink()
