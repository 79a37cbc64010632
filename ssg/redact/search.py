"""From strings to their edits: run the rules, follow each value to its other copies, and put placeholders in."""

import re
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import chain
from typing import NamedTuple

from ssg.redact import scanner
from ssg.redact.context.commands import in_sessions
from ssg.redact.context.outputs import ExpectedSecret, find_expected
from ssg.redact.copies import Copies, occurrences
from ssg.redact.findings import NOUNS, PLACEHOLDER
from ssg.redact.names import find_secret_words
from ssg.redact.ordinary import without_public_ids
from ssg.redact.personal import in_arguments, personal_data
from ssg.redact.personal.words import is_unique, names_among, spellings, uncommon
from ssg.redact.rules.assignments import assignments
from ssg.redact.rules.credentials import credentials
from ssg.redact.rules.custom import allowed_texts, custom_matches
from ssg.redact.rules.emails import emails
from ssg.redact.rules.homes import home_names
from ssg.redact.rules.layouts import layouts
from ssg.redact.rules.logins import logins
from ssg.redact.rules.sentences import told_passwords
from ssg.redact.rules.stored import stored
from ssg.redact.rules.urls import urls
from ssg.redact.search_text import Hit, SearchText, Span, encode
from ssg.redact.signs import Signs
from ssg.redact.values import is_identifier, is_ordinary, is_path, is_random, is_stand_in, is_stock_word
from ssg.settings import RedactSettings

_PLACEHOLDER = re.compile(PLACEHOLDER.encode())
_BATCH_SIZE = 4_000_000


class Edit(NamedTuple):
    """A string's new text, and the kind and line of each thing removed from it."""

    text: str
    removed: list[tuple[str, int | None]]


class Context(NamedTuple):
    """What a transcript knows of its strings that they do not say themselves."""

    entries: dict[tuple[str, str], None]
    """A dictionary's key with a value under it."""
    neighbours: dict[tuple[str, ...], None]
    """Passages that follow one another."""
    expected: dict[str, ExpectedSecret]
    """Texts that answer a request for a secret."""
    arguments: list[list[tuple[str, str]]]
    """For each call, those of its arguments whose names are about a person."""
    logins: list[str]
    """What `whoami` printed."""
    bylines: set[str]
    """The names that the user chose to sign with."""

    @classmethod
    def empty(cls) -> "Context":
        return cls({}, {}, {}, [[]], [], set())


def edits_for(strings: Collection[str], settings: RedactSettings, context: Context | None = None) -> dict[str, Edit]:
    """The edit of each of `strings` that needs one."""
    context = context or Context.empty()
    keys: defaultdict[str, list[str]] = defaultdict(list)
    for key, text in context.entries:
        keys[text].append(key)
    batches = list(_batches(strings, list(context.neighbours)))

    @lru_cache(maxsize=1)  # Most logs are one batch, which then serves both passes.
    def load(number: int) -> _Batch:
        return _Batch(batches[number], keys, settings)

    found: defaultdict[str, list[Hit]] = defaultdict(list)
    values: dict[bytes, str] = {}
    if "personal" not in settings.off:
        for text, kind in in_arguments(context.arguments):
            if text not in settings.allow:
                found[text].append((0, len(encode(text)), kind))
                values[encode(text)] = kind
    user_names: set[bytes] = set()
    homes: Counter[bytes] = Counter()
    for batch in map(load, range(len(batches))):
        hits = list(_hits(batch.search_text, settings, user_names))
        if context.expected and "secret" not in settings.off:
            hits += batch.expected_hits(context.expected, hits)
        hits = list(without_public_ids(batch.search_text.data, list(dict.fromkeys(hits))))
        hits = _without_join_artefacts(batch.search_text, batch.unless_allowed(hits))
        for start, end, kind in hits:
            value = batch.search_text.data[start:end]
            if kind == "home":
                homes[value] += 1
            # The rules for these two find every copy themselves.
            elif (
                kind not in ("email", "custom") and value not in values and (kind in NOUNS or _is_only_a_secret(value))
            ):
                values[value] = kind
        batch.trace(hits, found)

    names = names_among(values)
    if "personal" not in settings.off and "home" not in settings.off:
        # The user's home is the commonest. Others are those of examples and of tests.
        own = [*map(encode, context.logins), *(name for name, _ in homes.most_common(1))]
        names |= dict.fromkeys(spellings(own), "home")
    for batch in map(load, range(len(batches))) if names else ():
        names = {name: names[name] for name in uncommon(names, batch.search_text.data)}
    if values or names:
        copies = Copies({value: kind for value, kind in values.items() if is_unique(value, kind)}, names)
        for batch in map(load, range(len(batches))):
            batch.trace(batch.unless_allowed(copies.find(batch.search_text.data)), found)
    for text in context.bylines & found.keys():
        found[text] = [hit for hit in found[text] if hit[2] not in ("home", "name") or "/" in text or "\\" in text]
    return {text: _edit(encode(text), hits) for text, hits in found.items() if hits}


def _batches(strings: Collection[str], runs: list[Sequence[str]]) -> Iterator[list[Sequence[str]]]:
    """Runs of neighbours and lone strings, a few megabytes at a time, since a search makes several copies."""
    in_runs = {text for run in runs for text in run}
    every = [*((text,) for text in strings if text not in in_runs), *runs]
    batch: list[Sequence[str]] = []
    size = 0
    for run in every:
        batch.append(run)
        size += sum(map(len, run))
        if size > _BATCH_SIZE:
            yield batch
            batch, size = [], 0
    yield batch


class _Batch:
    """Some of the strings, with their search text and the spans that must stay."""

    def __init__(self, runs: list[Sequence[str]], keys: Mapping[str, list[str]], settings: RedactSettings) -> None:
        self._strings = list(dict.fromkeys(chain.from_iterable(runs)))
        entries = ((key, text) for text in self._strings if text in keys for key in keys[text])
        self.search_text = SearchText(self._strings, entries, (run for run in runs if len(run) > 1))
        data = self.search_text.data
        self._allowed = _Spans(span for text in allowed_texts(settings) for span in occurrences(data, encode(text)))
        self._placeholders = _Spans(match.span() for match in _PLACEHOLDER.finditer(data))

    def expected_hits(self, expected: Mapping[str, ExpectedSecret], hits: list[Hit]) -> Iterator[Hit]:
        """The secrets in the strings that are expected to hold one. Copies of other `hits` are found later."""
        known = {self.search_text.data[start:end] for start, end, kind in hits if kind not in NOUNS}
        for number, text in enumerate(self._strings):
            if text in expected:
                yield from find_expected(self.search_text.data, *self.search_text.span(number), expected[text], known)

    def unless_allowed(self, hits: Iterable[Hit]) -> list[Hit]:
        return [hit for hit in hits if not self._allowed.covers(hit[0], hit[1])]

    def trace(self, hits: Iterable[Hit], found: defaultdict[str, list[Hit]]) -> None:
        """Add each hit to `found`, as spans of the strings that it was read from."""
        search_text = self.search_text
        for start, end, kind in hits:
            for span in search_text.sources(start, end):
                if self._placeholders.covers(*span) or self._allowed.covers(*span):
                    continue
                low, high = self._placeholders.widened(*span)
                if search_text.data[low:high] != b"USER":
                    number = search_text.number(low)
                    offset = search_text.starts[number]
                    found[self._strings[number]].append((low - offset, high - offset, kind))


def _hits(search_text: SearchText, settings: RedactSettings, names: set[bytes]) -> Iterator[Hit]:
    """Where two hits start together and are as long, the earlier one names the kind."""
    data, lower = search_text.data, search_text.data.lower()
    signs = Signs(lower)
    own = [] if "secret" in settings.off else list(_secrets(data, lower, signs))
    if "email" not in settings.off:
        own += emails(data, lower)
    if "personal" not in settings.off:
        own += personal_data(data, lower, signs)
    if "home" not in settings.off:
        own += home_names(data, lower, signs, names)
    if "secret" not in settings.off:
        found = (hit for hit in scanner.scan(data) if not _is_false_alarm(data[hit[0] : hit[1]]))
        yield from sorted(set(found))
    yield from own
    yield from custom_matches(search_text, settings)


def _secrets(data: bytes, lower: bytes, signs: Signs) -> Iterator[Hit]:
    searches = find_secret_words(lower, signs)
    yield from credentials(data, lower, signs)
    yield from urls(data, lower, signs)
    assigned = list(assignments(data, lower, searches))
    yield from assigned
    yield from logins(data, lower, signs)
    yield from told_passwords(data, lower, signs)
    words = sorted(chain(*searches), key=re.Match.start)
    if b"[redacted:" in data:  # The kind in a placeholder names no value.
        placeholders = _Spans(match.span() for match in _PLACEHOLDER.finditer(data))
        words = [word for word in words if not placeholders.covers(*word.span())]
    taken = {start for start, _, _ in assigned}  # A name whose value is right behind it has no other.
    yield from layouts(data, (word for word in words if word.end() + 1 not in taken or data[word.end()] not in b"= "))
    yield from stored(data, lower, signs, map(re.Match.start, words))
    yield from in_sessions(data, signs)


def _is_only_a_secret(value: bytes) -> bool:
    """Gaps wherever `postgres` stood would give that password away. A host, a path or a date has other uses too."""
    return not is_stock_word(value) and (not is_ordinary(value[:300]) or is_identifier(value[:300]))


def _is_false_alarm(value: bytes) -> bool:
    is_plain = len(value) < 40 and (is_stand_in(value) or is_identifier(value))
    return is_plain or is_path(value) or b"[redacted:" in value


def _without_join_artefacts(search_text: SearchText, hits: list[Hit]) -> list[Hit]:
    """Without the hits that only come from joining texts: across two strings, or a word glued to a whole secret."""
    direct = _Spans((start, end) for start, end, _ in hits if search_text.number(start) < search_text.originals)
    sound: list[Hit] = []
    for start, end, kind in hits:
        if end > search_text.span(search_text.number(start))[1]:
            continue
        if search_text.number(start) in search_text.seams:
            parts = search_text.sources(start, end)
            rest = [search_text.data[low:high] for low, high in parts if not direct.touches(low, high)]
            if len(parts) < 2 or (len(rest) < len(parts) and not is_random(b"".join(rest), 4)):
                continue
        if kind == "home" and re.search(
            rb"\\[^_u ]", b"".join(search_text.data[low:high] for low, high in search_text.sources(start, end))
        ):
            continue  # In `C:\Users\dev\.ssh` the backslash is no escape.
        sound.append((start, end, kind))
    return sound


def _edit(data: bytes, found: list[Hit]) -> Edit:
    merged: list[Hit] = []
    for start, end, kind in sorted(found, key=lambda hit: (hit[0], -hit[1])):
        while data[start] & 0xC0 == 0x80:  # Never cut a character in two.
            start -= 1
        while end < len(data) and data[end] & 0xC0 == 0x80:
            end += 1
        if merged and start < merged[-1][1]:
            first, last, earlier = merged[-1]
            merged[-1] = (first, max(last, end), kind if earlier == "home" and end > last else earlier)
        else:
            merged.append((start, end, kind))
    at, line, previous = 0, 1, ""
    numbered = b"\n" in data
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
    pieces.append(data[at:])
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
