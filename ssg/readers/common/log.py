"""A log as a reader sees it: records with line numbers, the files beside it, and somewhere to send warnings."""

from __future__ import annotations

import codecs
import json
import posixpath
import re
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from functools import cached_property, partial
from io import BytesIO
from itertools import chain
from pathlib import Path
from typing import IO, Any

from ssg.errors import SourceError
from ssg.readers.common.accounting.keys import step_of
from ssg.readers.common.opening.files import Archive, Exports, Folder, Place
from ssg.readers.common.opening.json_text import Scanner, mend
from ssg.readers.common.opening.report import Report
from ssg.readers.rollout_names import replaced_rollouts

MAX_BYTES = 1 << 30
MALFORMED = (TypeError, ValueError, LookupError, AttributeError, ArithmeticError, RecursionError)
"""What code raises when a record has a shape that nobody foresaw."""

_CHUNK = 1 << 16
_HEAD_RECORDS = 100
_HEAD_CHARACTERS = 1 << 22
_ZIP, _ZSTANDARD, _GZIP = b"PK", b"\x28\xb5\x2f\xfd", b"\x1f\x8b"
_SQLITE = b"SQLite format 3\0"
_BANNER = re.compile(rb"Exporting session: \w+")
"""What `opencode export` prints before the JSON, in some versions on the same line."""
_TYPE_NAME = re.compile(r"[A-Za-z][A-Za-z_./:-]{0,38}\d{0,2}")
_HEADS_KEPT = 1000
_sound_heads: set[Hashable] = set()
"""Files known to open without a warning. Each subagent opens its session's log, often only to see that it can."""


class Log:
    """One file, as a rule of JSON. Its side files are named with `/`, relative to its folder, in a zip as on disk."""

    def __init__(self, place: Place, name: str, report: Report, folder_name: str = "") -> None:
        self.name = place.label(name)
        """The file's name in messages."""
        self.filename: str = mend(posixpath.basename(name))
        self.stem = posixpath.splitext(re.sub(r"(?i)\.zst$", "", self.filename))[0]
        self.folder_name: str = mend(posixpath.basename(posixpath.dirname(name)) or folder_name)
        self.in_archive = isinstance(place, Archive)
        self.named_alone = isinstance(place, Folder) and place.named_alone
        """The user named this file, and not a folder or zip that holds it."""
        self.side_file = False
        """Set by a reader that finds this file to be part of another's conversation, or to hold none by design."""
        self.parents: list[Log] = []
        """Set by the reader of a subagent's log or a twin: the logs whose settings hold for it, the nearest first."""
        self.lacks_session = False
        """Set by the reader of a subagent's log, if the log of its session is not there."""
        self.twin: Log | None = None
        """Set by a reader that finds the same conversation in another file."""
        self.renumbered = False
        """Set by a reader that cannot give this file's turns the numbers that an earlier release gave them."""
        self.where = ""
        """Set by a reader to place its warnings where a line cannot, as in `message 3`."""
        self._place, self._member, self._report = place, name, report
        self._is_counted = False
        self._said: dict[str, int] = {}
        self._warn_once = partial(_warn_once, report, self.name, self._said)
        self._unread: Iterator[tuple[int, Any]] | None = None

    # Records

    @cached_property
    def _first_pass(self) -> Scanner:
        return self._scanner()

    @property
    def starts_as_json(self) -> bool:
        """True also of a file with nothing in it."""
        return self._first_pass.opening in ("{", "[", "")

    @cached_property
    def _start(self) -> tuple[Scanner, list[tuple[int, Any]]]:
        scanner = self._first_pass
        self._unread = scanner.values(flatten=True)
        values = []
        for entry in self._unread:
            values.append(entry)
            if len(values) >= _HEAD_RECORDS or scanner.consumed > _HEAD_CHARACTERS:
                break
        return scanner, values

    @cached_property
    def head(self) -> list[dict[str, Any]]:
        """The first records, to tell the format by."""
        return [value for _, value in self._start[1] if isinstance(value, dict)]

    @property
    def first_record(self) -> dict[str, Any]:
        """Often a header. Empty if there is none."""
        return self.head[0] if self.head else {}

    @property
    def is_array(self) -> bool:
        return self._start[0].is_array

    @property
    def is_empty(self) -> bool:
        return not self._start[1]

    @property
    def version(self) -> Hashable:
        """A key under which to remember something about this file, for as long as it does not change."""
        return self._place.version(self._member)

    def records(self) -> Iterator[tuple[int, dict[str, Any]]]:
        """Each object with its line, streamed. A top-level array stands for its items."""
        return self._counted(self.peek_records())

    def peek_records(self) -> Iterator[tuple[int, dict[str, Any]]]:
        """The same, for a reader that does not mean to show them, and so need not account for their text."""
        head = self._start[1]
        if self._unread is None:
            values = self._scanner().values(flatten=True)
        else:
            values, self._unread = chain(head, self._unread), None
        for line, value in values:
            if isinstance(value, dict):
                yield line, value
            elif value is not None:
                self._warn_once("skipped a record that is not a JSON object.", line)

    def documents(self) -> Iterator[tuple[int, Any]]:
        """Each top-level value with its line. Arrays stay whole."""
        return self._counted(self._scanner().values(flatten=False))

    def account_for(self, value: Any, line: int) -> None:
        """Take on the text of a value that the reader has unpacked or pieced together, as if it were a record."""
        if self._report.account and isinstance(value, (dict, list)):
            self._report.account.add(value, self.name, line)

    def _counted(self, values: Iterator[tuple[int, Any]]) -> Iterator[tuple[int, Any]]:
        """Only a reader's first pass over the file counts."""
        is_first = not self._is_counted
        self._is_counted = self._is_counted or self._report.account is not None
        if is_first and not self.in_archive:
            self._report.files_read.append(self.name)
        for line, value in values:
            if is_first:
                self.account_for(value, line)
            yield line, value

    def lines(self) -> Iterator[tuple[int, str]]:
        """Each line of a log that is not JSON, with its number and without its ending, streamed."""
        return enumerate(_lines(_text(_bytes(self._place, self._member), self._warn_once)), 1)

    def require_sound(self) -> None:
        """Raise for the first damage seen so far."""
        if damage := self._start[0].damage:
            raise damage

    def _scanner(self) -> Scanner:
        """It holds no reference to this log, so that dropping the log frees its records and closes its file."""
        return Scanner(_text(_bytes(self._place, self._member), self._warn_once), self.name, self._warn_once)

    # Warnings

    def warn(self, message: str, line: int | None = None) -> None:
        """The message must not quote the transcript, which is not yet redacted."""
        self._report.warn(message, self.name, line, self.where)

    def skip(self, what: str, line: int | None) -> None:
        """Say that a record was skipped, which accounts for its text."""
        self._report.skipped.add((self.name, line))
        self.warn(f"skipped {what}.", line)

    def unknown(self, what: str, type_name: Any, line: int | None = None) -> None:
        """Say that a record or block was skipped. Its type is quoted only if it looks like the name of one."""
        name = f" '{type_name}'" if isinstance(type_name, str) and _TYPE_NAME.fullmatch(type_name) else ""
        self._report.skipped.add(step_of(type_name) if name else (self.name, line))
        self.warn(f"skipped {'an' if what[0] in 'aeiou' else 'a'} {what} of unknown type{name}.", line)

    @contextmanager
    def guard(self, line: int | None) -> Iterator[None]:
        """Let a malformed record cost only itself."""
        try:
            yield
        except MALFORMED as error:
            self.skip(f"a malformed record ({type(error).__name__})", line)

    # Side files

    def _member_name(self, name: str) -> str:
        return posixpath.normpath(posixpath.join(posixpath.dirname(self._member), name))

    def allow(self, *names: str) -> None:
        """Take in files or folders above this log's own, where its format always keeps the rest of a session."""
        if isinstance(self._place, Folder):
            for name in names:
                self._place.allow(self._member_name(name))

    def exists(self, name: str) -> bool:
        return self._place.size(self._member_name(name)) is not None

    def open(self, name: str) -> Log | None:
        """Another log. None if it is missing or outside the input, or, with a warning, if it cannot be read."""
        if not self.exists(name):
            return None
        log = Log(self._place, self._member_name(name), self._report, self.folder_name)
        if (version := log.version) in _sound_heads:
            return log
        try:
            log.head  # noqa: B018
        except SourceError as error:
            log._warn_once(error.problem.message, error.problem.line)
            return None
        if not log._said:
            if len(_sound_heads) >= _HEADS_KEPT:
                _sound_heads.clear()
            _sound_heads.add(version)
        return log

    def first_record_of(self, name: str) -> dict[str, Any]:
        """The object in a small side file, such as a session's settings. Empty if there is none."""
        other = self.open(name)
        return other.first_record if other else {}

    def read_bytes(self, name: str) -> bytes | None:
        """The content of a side file, on the same terms as `open`."""
        try:
            return b"".join(_bytes(self._place, self._member_name(name))) if self.exists(name) else None
        except SourceError as error:
            self._report.warn(error.problem.message, error.problem.file)
            return None

    def folders(self, folder: str = ".") -> list[str]:
        return self._names(folder, folders=True)

    def _names(self, folder: str, *, folders: bool) -> list[str]:
        entries = self._place.entries(self._member_name(folder))
        return [posixpath.normpath(posixpath.join(folder, name)) for name, is_folder in entries if is_folder == folders]

    def list(self, folder: str = ".", *, deep: bool = False) -> list[str]:
        """The names of the files in a folder, sorted, as `open` takes them."""
        names, pending = [], [folder]
        while pending:
            folder = pending.pop()
            names += self._names(folder, folders=False)
            pending += self.folders(folder) if deep else []
        return sorted(names)


def open_logs(path: Path, root: Path | None, report: Report) -> Iterator[Log]:
    """The file itself or, for a zip, each member that holds JSON."""
    folder = Folder(path, root, report.looked_at)
    with _reading(str(path)):
        path.stat()
        if not path.is_file():
            raise SourceError("is not a regular file. Name a log, or save the output to a file first.", path)
        with path.open("rb") as stream:
            start = stream.read(len(_SQLITE))
    if start == _SQLITE:
        advice = "Take a session from an agent's database with --last or --match TEXT, or pick it with `ssg page`."
        raise SourceError(f"is a database, not a log. {advice}", path)
    if start.startswith(_ZIP):
        yield from _open_zip(path, path, report)
    else:
        yield Log(folder, path.name, report, path.absolute().parent.name)


def open_data(data: bytes, path: Path, report: Report) -> Iterator[Log]:
    """The same for bytes in memory, which have no files beside them."""
    if data.startswith(_ZIP):
        yield from _open_zip(BytesIO(data), path, report)
    else:
        log = Log(Exports(path.parent, {path.name: data}), path.name, report)
        log.named_alone = True
        yield log


def _open_zip(file: Path | IO[bytes], path: Path, report: Report) -> Iterator[Log]:
    from zipfile import ZipFile

    with _reading(str(path)):
        archive = Archive(ZipFile(file), str(path))  # Closed when the last of its logs is dropped.
    names = sorted(name for name in archive.members if re.search(r"(?i)\.(json|jsonl|ndjson|traj|zst)$", name))
    names = [name for name in names if not posixpath.basename(name).startswith("._")]
    replaced = replaced_rollouts(names)
    names = [name for name in names if name not in replaced]
    # An export also holds the user's uploads, which may be logs themselves, or broken.
    exported = [name for name in names if re.search(r"(?i)(^|/)conversations(-\d+)?\.json$", name)]
    for name in exported or _eval_samples(names) or names:
        yield Log(archive, name, report)


def _eval_samples(names: list[str]) -> list[str]:
    """If the zip is an Inspect log, its samples, by id and epoch. Its other members repeat or describe them."""
    if "_journal/start.json" not in names and "header.json" not in names:
        return []
    samples = [name for name in names if re.fullmatch(r"samples/.+_epoch_\d+(/sample)?\.json", name)]
    return sorted(samples, key=lambda name: re.sub(r"\d+", lambda digits: digits[0].zfill(20), name))


def _warn_once(report: Report, file: str, said: dict[str, int], message: str, line: int | None) -> None:
    """For what a second pass over the file would find again."""
    if (line or 0) > said.get(message, -1):
        said[message] = line or 0
        report.warn(message, file, line)


def _text(chunks: Iterator[bytes], warn: Callable[[str, int | None], None]) -> Iterator[str]:
    decoder = None
    for chunk in chunks:
        decoder = decoder or codecs.getincrementaldecoder(json.detect_encoding(chunk))()
        state = decoder.getstate()
        try:
            yield decoder.decode(chunk)
        except UnicodeDecodeError:
            warn("has bytes that are not valid Unicode, which show as \ufffd. Save it as UTF-8.", None)
            decoder.setstate(state)
            decoder.errors = "replace"
            yield decoder.decode(chunk)


def _lines(chunks: Iterator[str]) -> Iterator[str]:
    pending: list[str] = []
    for chunk in chunks:
        *ended, rest = chunk.split("\n")
        for end in ended:
            yield "".join((*pending, end)).rstrip("\r")
            pending = []
        pending.append(rest)
    if last := "".join(pending):
        yield last


def _bytes(place: Place, name: str) -> Iterator[bytes]:
    label = place.label(name)
    _check_size(place.size(name) or 0, label)
    with _reading(label), place.open(name) as stream:
        chunk = stream.read(_CHUNK)
        if chunk.startswith(_GZIP):
            raise SourceError("is compressed with gzip. Unpack it first.", label)
        if chunk.startswith(_ZSTANDARD):
            yield from _unpack(partial(place.open, name), label)
            return
        if banner := _BANNER.match(chunk):
            chunk = chunk[banner.end() :]
        while chunk:
            yield chunk
            chunk = stream.read(_CHUNK)


def _check_size(size: int, file: str) -> None:
    if size > MAX_BYTES:
        raise SourceError("holds more than 1 GiB, which is past the limit. Split it into smaller files.", file)


def _unpack(opener: Callable[[], IO[bytes]], file: str) -> Iterator[bytes]:
    from zstandard import ZstdDecompressor

    def chunks() -> Iterator[bytes]:
        with ZstdDecompressor().stream_reader(opener(), read_across_frames=True) as reader:
            yield from iter(lambda: reader.read(_CHUNK), b"")

    # The header need not state the size. Measuring first costs little, and refuses a bomb before it fills memory.
    size = 0
    for chunk in chunks():
        size += len(chunk)
        _check_size(size, file)
    if not size:
        raise SourceError("unpacks to nothing, so it is empty or cut short. Copy it again.", file)
    yield from chunks()


@contextmanager
def _reading(file: str) -> Iterator[None]:
    try:
        yield
    except (SourceError, MemoryError):
        raise
    except OSError as error:
        raise SourceError(f"cannot be read: {error.strerror or error}.", file) from None
    except Exception as error:  # zipfile and each decompressor have errors of their own, with no common base.
        raise SourceError(f"cannot be unpacked: {error}. Download or copy it again.", file) from None
