"""From strings to their edits: run the rules, follow each value to its other copies, and put placeholders in."""

import json
import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import groupby
from typing import NamedTuple
from urllib.parse import quote_plus, unquote_to_bytes

from ssg.redact import scanner
from ssg.redact.credentials import Hit, credentials
from ssg.redact.custom import custom_matches
from ssg.redact.personal import emails, home_names
from ssg.redact.readings import Readings, Span, encode
from ssg.redact.values import is_path, is_random, is_stand_in
from ssg.settings import RedactSettings

_PLACEHOLDER = re.compile(rb"\[redacted:[a-z0-9.-]{1,60}\]")
_PREFIX = 6
# Up to this many values, a search for each is quicker than one search for all.
_FEW_VALUES = 24


class Edit(NamedTuple):
    """A string's new text, and the kind and line of each thing removed from it."""

    text: str
    removed: list[tuple[str, int | None]]


def edits_for(
    strings: Sequence[str],
    settings: RedactSettings,
    entries: Iterable[tuple[str, str]] = (),
    neighbours: Iterable[Sequence[str]] = (),
) -> dict[str, Edit]:
    """The edit of each of `strings`, which are distinct, that needs one."""
    readings = Readings(strings, entries, neighbours)
    allowed = _Spans(
        span for text in filter(None, settings.allow) for span in _occurrences(readings.data, encode(text))
    )
    hits = _sound(readings, [hit for hit in _hits(readings, settings) if not allowed.covers(hit[0], hit[1])])
    values: dict[bytes, str] = {}
    for start, end, kind in hits:
        if kind not in ("email", "home", "custom"):  # Those rules need no context, so they have found every copy.
            values.setdefault(readings.data[start:end], kind)
    hits += (hit for hit in _copies(readings.data, values) if not allowed.covers(hit[0], hit[1]))

    kept = _Spans(match.span() for match in _PLACEHOLDER.finditer(readings.data))
    by_string: defaultdict[int, list[tuple[int, int, int, str]]] = defaultdict(list)
    for rank, (start, end, kind) in enumerate(hits):
        for low, high in readings.sources(start, end):
            if not kept.covers(low, high) and not allowed.covers(low, high) and readings.data[low:high] != b"USER":
                by_string[readings.number(low)].append((*kept.widened(low, high), rank, kind))
    return {strings[number]: _edit(readings.data, readings.span(number), found) for number, found in by_string.items()}


def _hits(readings: Readings, settings: RedactSettings) -> Iterator[Hit]:
    """Where two hits start together and are as long, the earlier one names the kind."""
    data, lower = readings.data, readings.data.lower()
    # Our own rules go first, which gives a scanner that is still loading more time.
    own = [] if "secret" in settings.off else list(credentials(data, lower))
    if "email" not in settings.off:
        own += emails(data, lower)
    if "home" not in settings.off:
        own += home_names(data, lower)
    if "secret" not in settings.off:
        found = (hit for hit in scanner.scan(data) if not _is_false_alarm(data[hit[0] : hit[1]]))
        yield from sorted(set(found))
    yield from own
    yield from custom_matches(readings, settings)


def _is_false_alarm(value: bytes) -> bool:
    return is_path(value) or b"[redacted:" in value or (len(value) < 40 and is_stand_in(value))


def _sound(readings: Readings, hits: list[Hit]) -> list[Hit]:
    """Without the hits that only come from joining texts: across two strings, or a word glued to a whole secret."""
    direct = _Spans((start, end) for start, end, _ in hits if readings.number(start) < readings.originals)
    sound: list[Hit] = []
    for start, end, kind in hits:
        if end > readings.span(readings.number(start))[1]:
            continue
        if readings.number(start) in readings.seams:
            parts = readings.sources(start, end)
            rest = [readings.data[low:high] for low, high in parts if not direct.touches(low, high)]
            if len(parts) < 2 or (len(rest) < len(parts) and not is_random(b"".join(rest), 4)):
                continue
        if kind == "home" and re.search(
            rb"\\[^_u]", b"".join(readings.data[low:high] for low, high in readings.sources(start, end))
        ):
            continue  # In `C:\Users\dev\.ssh` the backslash is no escape.
        sound.append((start, end, kind))
    return sound


def _copies(data: bytes, found: Mapping[bytes, str]) -> Iterator[Hit]:
    """Each place where a found value stands. A short one must be a whole word, and a very short one is let be."""
    values: dict[bytes, str] = {}
    for value, kind in found.items():
        if len(value) >= _PREFIX:
            escaped = json.dumps(value.decode(errors="replace"))[1:-1].encode()
            forms = (value, escaped, quote_plus(value).encode(), unquote_to_bytes(value))
            values |= {form: kind for form in forms if len(form) >= _PREFIX and form not in values}
    if len(values) <= _FEW_VALUES:
        spans = (span for value in values for span in _occurrences(data, value))
    else:
        spans = _occurrences_of_many(data, values)
    for start, end in sorted(spans):
        if end - start >= 10 or not (data[start - 1 : start].isalnum() or data[end : end + 1].isalnum()):
            yield start, end, values[data[start:end]]


def _occurrences(data: bytes, value: bytes) -> Iterator[Span]:
    end = 0
    while (start := data.find(value, end)) >= 0:
        yield start, (end := start + len(value))


def _occurrences_of_many(data: bytes, values: Mapping[bytes, str]) -> Iterator[Span]:
    """One pass, with a pattern shaped as a tree of the values' first bytes."""
    lengths: defaultdict[bytes, set[int]] = defaultdict(set)
    for value in values:
        lengths[value[:_PREFIX]].add(len(value))

    def tree(prefixes: Iterable[bytes]) -> bytes:
        groups = groupby(prefixes, key=lambda prefix: prefix[:1])
        branches = [re.escape(head) + tree([prefix[1:] for prefix in group]) for head, group in groups if head]
        return b"(?:%b)" % b"|".join(branches) if len(branches) > 1 else b"".join(branches)

    pattern, at = re.compile(tree(sorted(lengths))), 0
    ends: dict[bytes, int] = {}
    while match := pattern.search(data, at):
        start, at = match.start(), match.start() + 1
        for length in lengths[match[0]]:
            if (value := data[start : start + length]) in values and start >= ends.get(value, 0):
                ends[value] = start + len(value)
                yield start, ends[value]


def _edit(data: bytes, string: Span, found: list[tuple[int, int, int, str]]) -> Edit:
    merged: list[Hit] = []
    for start, end, _, kind in sorted(found, key=lambda hit: (hit[0], -hit[1], hit[2])):
        while data[start] & 0xC0 == 0x80:  # Never cut a character in two.
            start -= 1
        while data[end] & 0xC0 == 0x80:
            end += 1
        if merged and start < merged[-1][1]:
            first, last, earlier = merged[-1]
            merged[-1] = (first, max(last, end), kind if earlier == "home" and end > last else earlier)
        else:
            merged.append((start, end, kind))
    at, line, previous = string[0], 1, ""
    numbered = data.find(b"\n", *string) >= 0
    pieces: list[bytes] = []
    removed: list[tuple[str, int | None]] = []
    for start, end, kind in merged:
        line += data.count(b"\n", at, start)
        if not (kind == previous == "private-key" and start - at < 200 and b"BEGIN" not in data[at:start]):
            removed.append((kind, line if numbered else None))
        placeholder = b"USER" if kind == "home" else b"[redacted:%b]" % kind.encode()
        lines = data[start:end].split(b"\n")
        pieces += data[at:start], b"\n".join(placeholder if text.strip() else text for text in lines)
        at, line, previous = end, line + len(lines) - 1, kind
    pieces.append(data[at : string[1]])
    return Edit(b"".join(pieces).decode(errors="surrogatepass"), removed)


class _Spans:
    """Spans of the data, to ask what they cover."""

    def __init__(self, spans: Iterable[Span]) -> None:
        self._starts, self._ends = [-1], [-1]
        for start, end in sorted(spans):
            if start < self._ends[-1]:
                self._ends[-1] = max(end, self._ends[-1])
            else:
                self._starts.append(start)
                self._ends.append(end)

    def covers(self, start: int, end: int) -> bool:
        return self._ends[bisect_right(self._starts, start) - 1] >= end

    def touches(self, start: int, end: int) -> bool:
        return self._ends[bisect_right(self._starts, end - 1) - 1] > start

    def widened(self, start: int, end: int) -> Span:
        """The span, grown so that it cuts through none of these."""
        first, last = bisect_right(self._starts, start) - 1, bisect_right(self._starts, end - 1) - 1
        return self._starts[first] if self._ends[first] > start else start, max(end, self._ends[last])
