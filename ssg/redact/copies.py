"""Finding a secret again where nothing around it says that it is one."""

import json
import re
from base64 import b64encode
from collections import defaultdict
from collections.abc import Iterator, Mapping
from urllib.parse import quote_plus, unquote_to_bytes

from ssg.redact.search_text import Hit, Span
from ssg.redact.values import decoded, is_plain_word, is_wordy

# A shorter value would match too much else, and one of middling length must stand as a whole word.
_SHORTEST = 6
_UNMISTAKABLE = 10
# A plain word is the secret only where it is called one, as in `the password is …`.
_CALLED_SECRET = (
    rb"(?i)(?:pass(?:word|phrase|wd)?|secret|token|credentials?|log ?in)(?: (?:is|was|to|with|of|now|set|\w+ ?/))*+"
    rb"""(?:(?<=is|to) |[ ]?[:=/`'"*(][ `'"*]{0,4})\Z"""
)
# Up to this many values, a search for each is quicker than a look at each byte.
_FEW = 200
# More values are looked up by this many of their first bytes. No name is shorter.
_INDEXED = 4


class Copies:
    """A search for values, given with their kinds, as they are and as JSON, URLs and Base64 spell them.

    `names` are found only as they are, and as whole words.
    """

    def __init__(self, found: Mapping[bytes, str], names: Mapping[bytes, str]) -> None:
        self._kinds: dict[bytes, str] = {}
        self._lengths: defaultdict[bytes, set[int]] = defaultdict(set)
        self._whole: dict[bytes, bytes] = {}
        for value, kind in found.items():
            # Agents cut titles and output short. Most of a key is still the key, but its first bytes are common.
            head = value[: max(20, len(value) * 2 // 3)]
            if head != value and (b"://" in value or is_wordy(head[:300])):
                head = value
            self._whole[head] = value
            for form in (value, head, *_escaped(value), decoded(value), b64encode(value), b64encode(value + b"\n")):
                if min(len(form), len(value)) >= _SHORTEST:
                    self._kinds.setdefault(form, kind)
        self._names = names
        self._only_names = names.keys() - self._kinds.keys()
        self._kinds = {**names, **self._kinds}
        for form in self._kinds:
            self._lengths[form[:_INDEXED]].add(len(form))

    def find(self, data: bytes) -> Iterator[Hit]:
        for start, end in sorted(self._spans(data)):
            form = data[start:end]
            is_word = not (data[start - 1 : start].isalnum() or data[end : end + 1].isalnum())
            if is_word or (len(form) >= _UNMISTAKABLE and form not in self._only_names):
                is_plain = form not in self._names and is_plain_word(form)
                if is_plain and not re.search(_CALLED_SECRET, data[max(0, start - 60) : start]):
                    continue
                for byte in self._whole.get(form, b"")[len(form) :]:
                    if data[end : end + 1] != bytes([byte]):
                        break
                    end += 1
                yield start, end, self._kinds[form]

    def _spans(self, data: bytes) -> Iterator[Span]:
        if len(self._kinds) <= _FEW:
            yield from (span for value in self._kinds for span in occurrences(data, value))
            return
        lengths = self._lengths
        for start in (at for at in range(len(data)) if data[at : at + _INDEXED] in lengths):
            for length in lengths[data[start : start + _INDEXED]]:
                if (value := data[start : start + length]) in self._kinds:
                    yield start, start + len(value)


def _escaped(value: bytes) -> tuple[bytes, ...]:
    """As JSON and URLs spell it, and as it reads if it is from a URL."""
    if not re.search(rb"[^\w.-]", value):
        return ()
    in_json = json.dumps(value.decode(errors="replace"))[1:-1].encode()
    return in_json, unquote_to_bytes(value), quote_plus(value).encode()


def occurrences(data: bytes, value: bytes) -> Iterator[Span]:
    end = 0
    while (start := data.find(value, end)) >= 0:
        yield start, (end := start + len(value))
