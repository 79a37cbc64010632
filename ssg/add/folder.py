"""A content folder, and putting one transcript into it."""

import os
import re
import secrets
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import Any, Literal

import msgspec

from ssg.add.record import Outline, Record, is_untouched, read_record, with_record
from ssg.errors import OutputError
from ssg.gate.clearing import title_of
from ssg.model import Transcript
from ssg.readers.stored import dumps
from ssg.redact import Finding, omit, redact
from ssg.settings import PageSettings, Settings, for_page, load_page_settings, page_settings_file, read_toml
from ssg.site.output import write_file
from ssg.urls import conversation_name, fold

Outcome = Literal["added", "updated", "unchanged"]

_TOKEN_BYTES = 16
# The settings beside a log that `add` itself applies. The others go beside the copy.
_APPLIED = ("format", "conversations", "omit", "omit_turns", "redact")


@dataclass(frozen=True, slots=True)
class Added:
    """What became of one transcript."""

    file: Path
    outcome: Outcome
    findings: tuple[Finding, ...]
    still_omitted: tuple[str, ...]
    """What is left out only because an earlier `add` left it out."""


class ContentFolder:
    """The folder `settings.content`. It knows the copies in it wherever they were moved, and under any name."""

    def __init__(self, settings: Settings, *, unlisted: bool = False, force: bool = False) -> None:
        self._settings, self._unlisted, self._force = settings, unlisted, force
        self._root = Path(settings.content)
        self._copies: defaultdict[str, dict[Path, Record]] = defaultdict(dict)
        self._stems: set[str] = set()
        self._numbers: defaultdict[str, count[int]] = defaultdict(lambda: count(1))
        self._claimed: dict[Path, Path] = {}
        for file in _files(self._root):
            self._stems.add(fold(file.name.partition(".")[0]))
            is_ours = file.suffix.lower() == ".json" and file.is_file() and not file.is_symlink()
            if is_ours and (record := read_record(file)):
                self._copies[record.conversation][file] = record

    def add(self, transcript: Transcript, source: Path, own: PageSettings) -> Added:
        """Store a cleaned copy of `transcript`, which was read from `source` with the settings `own` beside it."""
        settings = for_page(self._settings, own)
        outline = Outline(transcript, redact(transcript.id, Settings().redact)[0])
        file, earlier = self._earlier_copy(outline, source, has_id=bool(transcript.id))
        still: list[str] = []
        if file and earlier:
            settings = for_page(settings, load_page_settings(file))
            still += (kind for kind in earlier.omit if kind not in settings.omit)
            still += (f"turns {item}" for item in _items(earlier.omit_turns) if item not in _items(settings.omit_turns))
            settings = for_page(settings, PageSettings(omit=earlier.omit, omit_turns=earlier.omit_turns))

        (transcript, page), findings = redact((transcript, _page_table(own)), settings.redact)
        title = page.get("title", "")
        # Without these the build would remove from the copy what it leaves in the original.
        if lenient := {key: value for key in ("allow", "off") if (value := getattr(own.redact, key))}:
            page = page | {"redact": lenient}
        transcript = omit(transcript, settings.omit, settings.omit_turns)
        if transcript.omitted and any(finding.kind == "image" for finding in findings):
            left = redact(transcript, settings.redact)[1]
            findings = (*(finding for finding in findings if finding.kind != "image"), *left)
        turns = ",".join(_items(settings.omit_turns))
        record = msgspec.structs.replace(outline.record(), omit=settings.omit, omit_turns=turns)
        data = with_record(dumps(transcript), record)

        try:
            target, outcome = self._store(data, file or self._new_file(transcript, title), file, page)
        except (OSError, OutputError) as error:
            cause = getattr(error.__cause__ or error, "strerror", None) or error
            message = f"cannot be written: {cause}. Put that right, or choose another folder with --to."
            raise OutputError(message, file or self._root) from error
        self._copies[record.conversation].pop(file or target, None)
        self._copies[record.conversation][target] = read_record(target) or record
        self._claimed[target] = source
        return Added(target, outcome, findings, tuple(still))

    def _store(self, data: bytes, target: Path, earlier: Path | None, page: dict[str, Any]) -> tuple[Path, Outcome]:
        if self._unlisted and not re.search(rf"-[0-9a-f]{{{2 * _TOKEN_BYTES}}}$", target.stem):
            target = target.with_stem(f"{target.stem}-{secrets.token_hex(_TOKEN_BYTES)}")
        # The settings go first: a copy without them would be listed, or built although it is a draft.
        self._write_page_settings(target, earlier, page)
        if target == earlier and target.read_bytes().replace(b"\r\n", b"\n") == data:
            return target, "unchanged"
        write_file(target, data)
        if earlier and earlier != target:
            earlier.unlink()
            page_settings_file(earlier).unlink(missing_ok=True)
        return target, "updated" if earlier else "added"

    def _earlier_copy(self, outline: Outline, source: Path, *, has_id: bool) -> tuple[Path | None, Record | None]:
        """The copy that this log may replace. Two conversations of one file never share a copy."""
        copies = self._copies[outline.conversation]
        free = [file for file in copies if self._claimed.get(file) != source]
        grown = [file for file in free if outline.continues(copies[file])]
        file = max(grown or (free if has_id else []), key=lambda file: copies[file].passages, default=None)
        if file is None:
            return None, None
        if file.samefile(source):
            raise OutputError("is itself the copy, and a source is never changed. Add the original log.", file)
        if not self._force and not grown:
            raise OutputError(
                "holds messages that the log no longer has, as after a rewind, so it was kept. --force replaces it.",
                file,
            )
        if not self._force and not is_untouched(file, copies[file]):
            raise OutputError("was edited after it was added, so it was kept. --force replaces it.", file)
        return file, copies[file]

    def _new_file(self, transcript: Transcript, title: str) -> Path:
        words = re.sub(r"\[redacted:[^\]]{1,60}\]", " ", title or title_of(transcript))
        name = conversation_name(words, "")
        if started := transcript.started or next(filter(None, (message.time for message in transcript.messages)), None):
            name = f"{started.date().isoformat()}-{name}"
        names = (f"{name}-{number}" if number > 1 else name for number in self._numbers[name])
        name = next(name for name in names if fold(name) not in self._stems and name != "ssg")
        self._stems.add(fold(name))
        return self._root / f"{name}.json"

    def _write_page_settings(self, target: Path, earlier: Path | None, page: dict[str, Any]) -> None:
        """Settings that stand beside an earlier copy are the user's, and stay, but for what `--unlisted` needs."""
        beside = page_settings_file(earlier or target)
        exists = beside.is_file()
        if not self._unlisted and (exists or earlier or not page):
            return
        import tomlkit

        table = tomlkit.parse(read_toml(beside)[1] if exists else tomlkit.dumps(page))
        if self._unlisted:
            for key in [key for key in table if key.lower() in ("slug", "unlisted")]:  # A slug could be guessed.
                del table[key]
            table["unlisted"] = True
        write_file(page_settings_file(target), table.as_string().encode())


def _page_table(own: PageSettings) -> dict[str, Any]:
    defaults = PageSettings()
    table = msgspec.structs.asdict(own)
    return {key: value for key, value in table.items() if key not in _APPLIED and value != getattr(defaults, key)}


def _items(turns: str) -> list[str]:
    return list(dict.fromkeys(filter(None, map(str.strip, turns.split(",")))))


def _files(root: Path) -> Iterator[Path]:
    for folder, folders, names in os.walk(root):
        folders[:] = sorted(name for name in folders if not name.startswith(".") and name != "node_modules")
        yield from (Path(folder, name) for name in sorted(names))
