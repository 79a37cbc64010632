"""What was read from a site's files when it last passed, so that only those that differ need be read again."""

from contextlib import suppress
from pathlib import Path

import msgspec

from ssg.check.files import Scan
from ssg.errors import OutputError
from ssg.system.cache import cache_folder
from ssg.system.files import write_file
from ssg.system.stamps import Stamp, digest_of, name_digest
from ssg.system.version import code_version


class Passed:
    """A scan is known by its file's bytes and suffix, the code, and the `rules` that it was made under."""

    def __init__(self, site: Path, files: list[Path], rules: object) -> None:
        self._file = cache_folder("checks") / name_digest(str(site))
        self._stamps = {file: Stamp.take(str(file)) for file in files}
        version = digest_of(code_version(), ascii(rules))
        self._keys = {file: digest_of(version, it.content, ascii(file.suffix)) for file, it in self._stamps.items()}
        self._saved: dict[str, Scan] = {}
        with suppress(OSError, msgspec.DecodeError):
            self._saved = msgspec.json.decode(self._file.read_bytes(), type=dict[str, Scan])

    def scans(self) -> dict[Path, Scan]:
        return {file: self._saved[key] for file, key in self._keys.items() if key in self._saved}

    def save(self, scans: dict[Path, Scan]) -> None:
        """A file that changed while it was checked is left out. A cache that cannot be written is let be."""
        if self._saved.keys() != set(self._keys.values()):
            kept = {key: scans[file] for file, key in self._keys.items() if self._stamps[file].matches(str(file))}
            with suppress(OutputError, UnicodeError):
                write_file(self._file, msgspec.json.encode(kept))
