"""The scanner's exported rules: those in the package or, if they are of another version of it, a copy in the cache."""

from contextlib import ExitStack, suppress
from pathlib import Path

import msgspec

from ssg.redact.scanner.export import FILE_NAME, export_rules
from ssg.system.cache import cache_folder

PACKAGED = Path(__file__).with_name(FILE_NAME)


class _Companion(msgspec.Struct):
    rule_id: str


class Rule(msgspec.Struct):
    """The parts of a rule that say when it is needed."""

    pattern: str
    visible: bool
    path: str | None
    depends_on_rule: list[_Companion | None]


class Catalog(msgspec.Struct):
    version: str
    rules: dict[str, msgspec.Raw]

    def rule(self, name: str) -> Rule:
        return msgspec.json.decode(self.rules[name], type=Rule)

    def rule_file(self, name: str) -> bytes:
        """One rule with all that it depends on, as Kingfisher loads it."""
        return msgspec.json.encode({"rules": [self.rules[member] for member in dict.fromkeys(self._family(name))]})

    def _family(self, name: str) -> list[str]:
        companions = filter(None, self.rule(name).depends_on_rule)
        return [*(member for companion in companions for member in self._family(companion.rule_id)), name]


def load_catalog(version: str) -> Catalog:
    """The rules of this version of the scanner. Where they must be exported, only one process at a time does that."""
    if catalog := _read(PACKAGED, version):
        return catalog
    file = cache_folder("rules") / f"{version}-{FILE_NAME}"
    if catalog := _read(file, version):
        return catalog
    from filelock import FileLock

    with ExitStack() as stack:
        with suppress(OSError):  # Also a timeout: the lock only saves work.
            stack.enter_context(FileLock(file.with_name("lock"), timeout=60))
        if catalog := _read(file, version):
            return catalog
        exported = export_rules()
        with suppress(OSError):
            file.write_bytes(exported)
        return msgspec.json.decode(exported, type=Catalog)


def _read(file: Path, version: str) -> Catalog | None:
    """None if the file is missing, half written or of another version."""
    with suppress(OSError, msgspec.DecodeError):
        catalog = msgspec.json.decode(file.read_bytes(), type=Catalog)
        if catalog.version == version:
            return catalog
    return None
