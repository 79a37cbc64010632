"""Other people's data. A number can be checked, and a name cannot, so names go only from beside such a number."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator

from ssg.redact.personal.fields import Field, fields_in
from ssg.redact.personal.labels import NUMBERS
from ssg.redact.personal.numbers import by_shape
from ssg.redact.rules.emails import emails
from ssg.redact.search_text import SEPARATOR, Hit, Span, encode
from ssg.redact.signs import RarePattern, Signs

_NEAR = 600
_NUMBER_LABELS = [
    RarePattern(words.encode() + rb"(?:[^a-z]|n[ou])")
    for words in re.findall(r"(?:\([^)]*\)|[^|])+", "|".join(NUMBERS.values()).replace(" ", ".?"))
]
_SIX_DIGITS = re.compile(rb"[0-9](?<![0-9a-z].)(?![0-9]{3}-[01][0-9]-)(?:[ ./()-]{0,2}[0-9]){5}")
_RESERVED_DOMAIN = re.compile(rb"[@.](?:example|test|invalid|localhost|local)\b")
_PROPER = rb"(?:[A-Z]|\xc3[\x80-\x9e])(?:[a-z]|[\xc3-\xc5][\x80-\xbf]|['-]?[A-Z](?=[a-z]))++"
# In a row with no headings, only its shape tells what a cell is.
_UNLABELLED = re.compile(
    rb"""(?:^|(?<=[|,;\t(])|(?<=[0-9][ ]=))[ ]{0,40}+['"]?
    (?: (?P<name> %b (?:[ ]%b){1,2} ) | (?P<first> %b ) ['"]?[ ]{0,40}+[|,;\t][ ]?['"]? (?P<last> %b )
      | (?P<address> [0-9]{1,5}(?:[ ]%b){2,4} | %b(?:[ ]%b)?[ ][0-9]{1,3} )
      | (?P<born> (?:19[0-9]{2}|200[0-9])-[01][0-9]-[0-3][0-9] ) )
    (?=['"]?[ ]{0,40}+(?:[|,;\t)]|\r?$))"""
    % ((_PROPER,) * 7),
    re.VERBOSE,
)
_KIND_OF_CELL = {"name": "name", "first": "name", "last": "name", "address": "address", "born": "birth-date"}


def personal_data(data: bytes, lower: bytes, signs: Signs, addresses: Iterable[Hit]) -> Iterator[Hit]:
    """The start, end and kind of each personal value in `data`, whose texts each end with `SEPARATOR`."""
    marks = list(by_shape(data, lower, signs))
    marks += (hit for hit in addresses if not _RESERVED_DOMAIN.search(lower, *hit[:2]))
    places: list[tuple[int, Hit | None]] = [(hit[0], hit) for hit in marks]
    places += ((word.start(), None) for label in _NUMBER_LABELS for word in signs.matches(label, lower))
    texts: defaultdict[Span, list[Hit]] = defaultdict(list)
    start = end = 0
    for place, hit in sorted(places, key=lambda pair: pair[0]):
        if place >= end:
            start, end = max(0, data.rfind(SEPARATOR, 0, place)), data.index(SEPARATOR, place) + 1
        texts[start, end] += [(hit[0] - start, hit[1] - start, hit[2])] if hit else []
    for (start, end), marks in texts.items():
        if marks or _SIX_DIGITS.search(lower, start, end):
            yield from ((start + low, start + high, kind) for low, high, kind in _in_text(data[start:end], marks))


def in_arguments(calls: Iterable[list[tuple[str, str]]]) -> Iterator[tuple[str, str]]:
    """Each personal value, with its kind, among the named arguments of calls."""
    for arguments in filter(None, calls):
        data = encode("".join(f'{key}: "{text}"\n' for key, text in arguments)) + SEPARATOR
        texts, lower = {encode(text): text for _, text in arguments}, data.lower()
        for start, end, kind in personal_data(data, lower, Signs(lower), emails(data, lower)):
            if data[start:end] in texts:
                yield texts[data[start:end]], kind


def _in_text(text: bytes, marks: list[Hit]) -> Iterator[Hit]:
    """`marks` are the numbers that were found by their shape, and the email addresses."""
    fields = fields_in(text)
    labelled = [field for field in fields if field.label.kind in NUMBERS]
    numbers = [mark for mark in marks if mark[2] != "email"]
    yield from ((field.start, field.end, field.label.kind) for field in labelled)
    yield from numbers
    yield from _in_bare_rows(text, numbers, fields)
    near_number = sorted([*(start for start, _, _ in numbers), *(field.start for field in labelled)])
    near_email = [start for start, _, kind in marks if kind == "email"]
    records = {start for field in labelled for start in field.within}
    for field in fields:
        if field.label.kind in NUMBERS:
            continue
        if field.in_table:
            goes = field.within[0] in records or _is_near(field, near_number) or _is_near(field, near_email)
        elif field.label.sure:
            goes = _is_near(field, near_number) or _is_near(field, near_email)
        else:  # The `name` in another object is that of a plan or a product.
            goes = _is_near(field, near_number) and (field.within[0] in records or not labelled)
        if goes:
            yield field.start, field.end, field.label.kind


def _is_near(field: Field, places: list[int]) -> bool:
    return bisect_left(places, field.start - _NEAR) < bisect_left(places, field.end + _NEAR)


def _in_bare_rows(text: bytes, numbers: list[Hit], fields: list[Field]) -> Iterator[Hit]:
    """The names, streets and old dates on the line of each number, if no name there has a label."""
    names = [field.start for field in fields if field.label.kind == "name"]
    end = 0
    for place, _, _ in numbers:
        if place < end:
            continue
        start, end = text.rfind(b"\n", 0, place) + 1, text.index(b"\n", place)
        if bisect_left(names, start) == bisect_left(names, end):
            for cell in _UNLABELLED.finditer(text[start:end]):
                groups = (group for group in _KIND_OF_CELL if cell[group])
                yield from ((start + cell.start(key), start + cell.end(key), _KIND_OF_CELL[key]) for key in groups)
