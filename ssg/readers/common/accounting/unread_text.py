"""Accounts for the text in a log: it is shown, dropped by name, or counted in a warning.

Every string is counted under its *field*: the keys that lead to it, with the type or role of each object on the way. A
field is understood if samples of its text turn up in a transcript. What a reader leaves out there, such as a rewound
prompt, it leaves out knowingly. Any other field that holds text must be among the names that the reader drops.
Only a few samples of each field are kept, so memory does not grow with the log.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import msgspec

from ssg.model import Transcript
from ssg.readers.common.accounting.bookkeeping import is_prose
from ssg.readers.common.accounting.keys import (
    ARGUMENTS,
    NO_TEXT_KEY,
    FormatKeys,
    KeyPath,
    is_metadata_key,
    is_speech_key,
    is_within_speech,
    names_speech,
    step_of,
)

_SAMPLES = 6
_END = 400
"""How much of each end of a long text is kept as a sample."""
_MAX_FIELDS = 20_000
_MAX_OPEN = 50
"""Spots whose samples are looked for. Text at any further ones is counted as if it had no key."""
_BATCH = 32
_BY_ID = ("mapping", "messages")
"""Keys under which an object may stand for a list."""
_WORDS = re.compile(r"[^\W_]+(?:[,.:]? [^\W_]+|[_./-][^\W_]+){0,7}")
_USUAL = ("text", "content", "parts", "message", "output", "result", "error", "value", "command", "summary")
"""Keys whose text readers often take apart, so that only a piece of it is shown."""
_ALWAYS_TEXT = ("text", "content", "body", "output")
_PHRASE = re.compile(r"[^\W\d_]{2}[.!?]$|\w,? [^\W\d_]{2}")
_DISTINCT = 12
"""A run of words with this many bytes does not turn up by chance."""


class _Field(msgspec.Struct, eq=False):
    path: KeyPath
    accounted: bool = False
    """Its strings are known to be understood, or to be no text."""
    is_text: Callable[[str], object] = is_prose
    below: dict[Any, _Field | None] = {}
    """None for what is dropped."""
    file: str = ""
    line: int = 0
    samples: list[str] = []
    count: int = 0
    characters: int = 0
    found: int = 0
    missed: int = 0
    key: str = ""

    def __post_init__(self) -> None:
        self.key = self.path[-1] if self.path else ""


class Unread(NamedTuple):
    """Text at one field that no transcript shows."""

    path: KeyPath
    file: str
    line: int
    texts: int
    characters: int

    @property
    def message(self) -> str:
        keys = ".".join(step for step in self.path if "=" not in step)
        kind = next((step.partition("=")[2] for step in reversed(self.path) if "=" in step), "*")
        size = "1 character" if self.characters == 1 else f"{self.characters:,} characters"
        amount = f"a text of {size}" if self.texts == 1 else f"{self.texts:,} texts, {size} in all,"
        where = f" under '{keys}'" if keys else ""
        if kind != "*":
            where += f" (in '{kind}')"
        return f"left out {amount}{where} that ssg does not understand."


class TextAccount:
    """Give it each record with `add` and each transcript with `check`, and then ask what is `unread`."""

    def __init__(self, keys: FormatKeys) -> None:
        self._keys = keys
        self._root, self._elsewhere = _Field(()), _Field(())
        self._fields = 0
        self._open: dict[_Field, None] = {}
        self._needles: dict[str, list[bytes]] = {}
        self._checked = False
        self._file, self._line = "", 0

    def add(self, value: Any, file: str, line: int) -> None:
        if self._checked:  # The conversation that the samples came from is over.
            self._checked = False
            self._close_samples()
        self._file, self._line = file, line
        self._count(value, self._root)

    def _count(self, value: Any, field: _Field) -> None:
        if type(value) is list:
            for item in value:
                self._count(item, field)
        elif type(value) is str:
            if not field.accounted:
                self._count_text(value, field)
        elif type(value) is not dict:
            return
        elif field.key in ARGUMENTS and "role" not in value:
            if not field.accounted:  # A call shows all of its arguments or none, whatever their keys.
                self._count(list(value.values()), field)
        elif field.key in _BY_ID and all(type(item) is dict for item in value.values()):
            self._count(list(value.values()), field)
        else:
            self._count_object(value, field)

    def _count_object(self, record: dict[str, Any], field: _Field) -> None:
        shape = self._keys.shape(record)
        here = field
        for key in shape.kinds:
            if type(kind := record[key]) in (str, bool):
                here = here.below[cut] if (cut := (key, kind)) in here.below else self._kind_field(here, key, kind)
            if here is None:
                return
        known = here.below
        for key, step in shape.steps:
            below = known[step] if step in known else self._key_field(here, step)
            if below is not None and (value := record[key]) and not (below.accounted and type(value) is str):
                self._count(value, field if key == "children" and type(value) is list else below)

    def _kind_field(self, field: _Field, key: str, kind: str | bool) -> _Field | None:
        step = f"{step_of(key)}={step_of(kind)}"
        if step not in field.below:
            field.below[step] = self._new_field(field, step)
        if step.partition("=")[2] == str(kind):  # A short cut, of which there are no more than fields.
            field.below[key, kind] = field.below[step]
        return field.below[step]

    def _key_field(self, field: _Field, step: str) -> _Field | None:
        key, no_text_key = step.removesuffix(NO_TEXT_KEY), step.endswith(NO_TEXT_KEY)
        below = field.below[step] = self._new_field(field, key)
        if below is not None and below is not field:
            speaks = names_speech(field.path)
            if key in _ALWAYS_TEXT or (speaks and (no_text_key or is_speech_key(key))):
                below.is_text = _WORDS.search
            elif is_within_speech(field.path):
                below.is_text = _is_phrase
            is_metadata = is_metadata_key(key, labels=not (no_text_key and speaks))
            below.accounted = is_metadata or self._keys.filters(below.path)
        return below

    def _new_field(self, above: _Field, step: str) -> _Field | None:
        path = (*above.path, step)
        self._fields += 1
        if self._keys.drops(path):
            return None
        return above if self._fields > _MAX_FIELDS else _Field(path)  # So many keys are data, and count as one.

    def _count_text(self, text: str, field: _Field) -> None:
        if not field.is_text(text):
            return
        if not field.count and len(self._open) >= _MAX_OPEN:
            field = self._elsewhere
            if field.accounted:
                return
        if not field.count:
            field.file, field.line = self._file, self._line
            self._open[field] = None
        field.count += 1
        field.characters += len(text)
        # The first few, and then ever fewer, in case a log opens with much that was taken back.
        if field.count <= _SAMPLES or field.count.bit_count() == 1:
            field.samples.append(text if len(text) <= 2 * _END else f"{text[:_END]}\n{text[-_END:]}")

    def check(self, transcript: Transcript) -> None:
        """Look for the samples in what is shown."""
        self._checked = True
        waiting = [field for field in self._open if field.samples]
        for shown in _encoded(transcript):
            if not (waiting := [field for field in waiting if not self._look_for(field, shown)]):
                break

    def _look_for(self, field: _Field, shown: bytes) -> bool:
        """Whether the field is now understood. A few finds may be quotations, above all under an unusual key."""
        usual = field.key in _USUAL or field.key in ARGUMENTS
        for sample in tuple(field.samples):
            if sample not in self._needles:
                self._needles[sample] = _needles(sample, loosely=usual)
            if any(needle in shown for needle in self._needles[sample]):
                field.samples.remove(sample)
                field.found += 1
                if field.found >= (len(field.samples) + field.missed) * (1 if usual else 4):
                    field.accounted, field.samples = True, []
                    del self._open[field]
                    return True
        return False

    def _close_samples(self) -> None:
        self._needles.clear()
        for field in self._open:
            field.missed += len(field.samples)
            field.samples = []

    def unread(self) -> list[Unread]:
        """The largest first."""
        found = [Unread(field.path, field.file, field.line, field.count, field.characters) for field in self._open]
        return sorted(found, key=lambda unread: -unread.characters)


def _is_phrase(text: str) -> bool:
    """Beside a message's own text, a bare word is more likely a setting."""
    return is_prose(text) or (bool(_PHRASE.search(text[:_END])) and not text.startswith(("/", "~")))


def _encoded(transcript: Transcript) -> Iterator[bytes]:
    """The transcript as JSON, a piece at a time."""
    yield msgspec.json.encode(msgspec.structs.replace(transcript, messages=()))
    for start in range(0, len(transcript.messages), _BATCH):
        yield msgspec.json.encode(transcript.messages[start : start + _BATCH])


def _needles(text: str, *, loosely: bool) -> list[bytes]:
    """What to look for in JSON: runs of words, which outlast a reader's taking off tags, numbers and escapes."""
    whole = msgspec.json.encode(text.strip())
    runs = [run.encode() for run in _WORDS.findall(text.replace("\\n", "\n"))]
    longest = sorted(runs, key=len, reverse=True)[:3]
    if loosely:
        short = text.split() if len(whole) < _DISTINCT else ()  # A citation may stand between two words.
        last = runs[-1:] if "\n" in text.strip() else []
        return longest + last + [word.encode() for word in short if len(word) > 2]
    if distinct := [run for run in longest if len(run) >= _DISTINCT]:
        return distinct
    return [whole[1:-1]] if len(whole) >= _DISTINCT else [whole, whole[:-1] + b"\\n", b"\\n" + whole[1:]]
