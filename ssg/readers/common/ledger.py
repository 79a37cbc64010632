"""Accounts for the text in a log: it is shown, dropped by name, or counted in a warning.

Every string is booked at its *spot*: the keys that lead to it, with the type or role of each object on the way. A
spot is understood if samples of its text turn up in a transcript. What a reader leaves out there, such as a rewound
prompt, it leaves out knowingly. Any other spot that holds text must be among the names that the reader drops.
Only a few samples of each spot are kept, so memory does not grow with the log.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import msgspec

from ssg.model import Transcript
from ssg.readers.common.bookkeeping import is_prose
from ssg.readers.common.vocabulary import (
    ARGUMENTS,
    MUTE,
    Trail,
    Vocabulary,
    is_speech_key,
    is_within_speech,
    keeps_books,
    names_speech,
    step_of,
)

_SAMPLES = 6
_END = 400
"""How much of each end of a long text is kept as a sample."""
_MAX_SPOTS = 20_000
_MAX_OPEN = 50
"""Spots whose samples are looked for. Text at any further ones is booked as if it had no key."""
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


class _Spot(msgspec.Struct, eq=False):
    trail: Trail
    settled: bool = False
    """Its strings are known to be understood, or to be no text."""
    is_text: Callable[[str], object] = is_prose
    below: dict[Any, _Spot | None] = {}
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
        self.key = self.trail[-1] if self.trail else ""


class Unread(NamedTuple):
    """Text at one spot that no transcript shows."""

    trail: Trail
    file: str
    line: int
    texts: int
    characters: int

    @property
    def message(self) -> str:
        keys = ".".join(step for step in self.trail if "=" not in step)
        kind = next((step.partition("=")[2] for step in reversed(self.trail) if "=" in step), "*")
        size = f"{self.characters:,} character{'s' * (self.characters != 1)}"
        amount = f"a text of {size}" if self.texts == 1 else f"{self.texts:,} texts, {size} in all,"
        where = f" under '{keys}'" * bool(keys) + f" (in '{kind}')" * (kind != "*")
        return f"left out {amount}{where} that ssg does not understand."


class Ledger:
    """Give it each record with `book` and each transcript with `check`, and then ask what is `unread`."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        self._vocabulary = vocabulary
        self._root, self._elsewhere = _Spot(()), _Spot(())
        self._spots = 0
        self._open: dict[_Spot, None] = {}
        self._needles: dict[str, list[bytes]] = {}
        self._checked = False
        self._file, self._line = "", 0

    def book(self, value: Any, file: str, line: int) -> None:
        if self._checked:  # The conversation that the samples came from is over.
            self._checked = False
            self._close_samples()
        self._file, self._line = file, line
        self._book(value, self._root)

    def _book(self, value: Any, spot: _Spot) -> None:
        if type(value) is list:
            for item in value:
                self._book(item, spot)
        elif type(value) is str:
            if not spot.settled:
                self._book_text(value, spot)
        elif type(value) is not dict:
            return
        elif spot.key in ARGUMENTS and "role" not in value:
            if not spot.settled:  # A call shows all of its arguments or none, whatever their keys.
                self._book(list(value.values()), spot)
        elif spot.key in _BY_ID and all(type(item) is dict for item in value.values()):
            self._book(list(value.values()), spot)
        else:
            self._book_object(value, spot)

    def _book_object(self, record: dict[str, Any], spot: _Spot) -> None:
        shape = self._vocabulary.shape(record)
        here = spot
        for key in shape.kinds:
            if type(kind := record[key]) in (str, bool):
                here = here.below[cut] if (cut := (key, kind)) in here.below else self._kind_spot(here, key, kind)
            if here is None:
                return
        known = here.below
        for key, step in shape.steps:
            below = known[step] if step in known else self._key_spot(here, step)
            if below is not None and (value := record[key]) and not (below.settled and type(value) is str):
                self._book(value, spot if key == "children" and type(value) is list else below)

    def _kind_spot(self, spot: _Spot, key: str, kind: str | bool) -> _Spot | None:
        step = f"{step_of(key)}={step_of(kind)}"
        if step not in spot.below:
            spot.below[step] = self._new_spot(spot, step)
        if step.partition("=")[2] == str(kind):  # A short cut, of which there are no more than spots.
            spot.below[key, kind] = spot.below[step]
        return spot.below[step]

    def _key_spot(self, spot: _Spot, step: str) -> _Spot | None:
        key, mute = step.removesuffix(MUTE), step.endswith(MUTE)
        below = spot.below[step] = self._new_spot(spot, key)
        if below is not None and below is not spot:
            speaks = names_speech(spot.trail)
            if key in _ALWAYS_TEXT or (speaks and (mute or is_speech_key(key))):
                below.is_text = _WORDS.search
            elif is_within_speech(spot.trail):
                below.is_text = _is_phrase
            below.settled = keeps_books(key, labels=not (mute and speaks)) or self._vocabulary.sifts(below.trail)
        return below

    def _new_spot(self, above: _Spot, step: str) -> _Spot | None:
        trail = (*above.trail, step)
        self._spots += 1
        if self._vocabulary.drops(trail):
            return None
        return above if self._spots > _MAX_SPOTS else _Spot(trail)  # So many keys are data, and count as one.

    def _book_text(self, text: str, spot: _Spot) -> None:
        if not spot.is_text(text):
            return
        if not spot.count and len(self._open) >= _MAX_OPEN:
            spot = self._elsewhere
            if spot.settled:
                return
        if not spot.count:
            spot.file, spot.line = self._file, self._line
            self._open[spot] = None
        spot.count += 1
        spot.characters += len(text)
        # The first few, and then ever fewer, in case a log opens with much that was taken back.
        if spot.count <= _SAMPLES or spot.count.bit_count() == 1:
            spot.samples.append(text if len(text) <= 2 * _END else f"{text[:_END]}\n{text[-_END:]}")

    def check(self, transcript: Transcript) -> None:
        """Look for the samples in what is shown."""
        self._checked = True
        waiting = [spot for spot in self._open if spot.samples]
        for shown in _encoded(transcript):
            if not (waiting := [spot for spot in waiting if not self._look_for(spot, shown)]):
                break

    def _look_for(self, spot: _Spot, shown: bytes) -> bool:
        """Whether the spot is now understood. A few finds may be quotations, above all under an unusual key."""
        usual = spot.key in _USUAL or spot.key in ARGUMENTS
        for sample in tuple(spot.samples):
            if sample not in self._needles:
                self._needles[sample] = _needles(sample, loosely=usual)
            if any(needle in shown for needle in self._needles[sample]):
                spot.samples.remove(sample)
                spot.found += 1
                if spot.found >= (len(spot.samples) + spot.missed) * (1 if usual else 4):
                    spot.settled, spot.samples = True, []
                    del self._open[spot]
                    return True
        return False

    def _close_samples(self) -> None:
        self._needles.clear()
        for spot in self._open:
            spot.missed += len(spot.samples)
            spot.samples = []

    def unread(self) -> list[Unread]:
        """The largest first."""
        found = [Unread(spot.trail, spot.file, spot.line, spot.count, spot.characters) for spot in self._open]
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
        return longest + runs[-1:] * ("\n" in text.strip()) + [word.encode() for word in short if len(word) > 2]
    if distinct := [run for run in longest if len(run) >= _DISTINCT]:
        return distinct
    return [whole[1:-1]] if len(whole) >= _DISTINCT else [whole, whole[:-1] + b"\\n", b"\\n" + whole[1:]]
