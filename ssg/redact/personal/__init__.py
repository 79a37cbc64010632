"""Other people's data. A number can be checked, and a name cannot, so names go only from beside such a number."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator

from ssg.redact.personal.fields import Field, fields_in
from ssg.redact.personal.labels import NUMBERS
from ssg.redact.personal.numbers import by_shape
from ssg.redact.personal.words import vocabulary
from ssg.redact.search_text import SEPARATOR, Hit, Span, encode
from ssg.redact.signs import RarePattern, Signs

_NEAR = 600
# Only Latin letters are put in lower case for a search, so a Cyrillic word loses its first.
_NUMBER_LABELS = [
    RarePattern(re.sub("^[а-я]", "", words).encode() + rb"(?:[^a-z]|n[ou]|ad|home|work|raw|form)", group="labels")
    for words in re.findall(r"(?:\([^)]*\)|[^|])+", "|".join(NUMBERS.values()).replace(" ", ".?"))
]
# As `tel` is in `hotel`, and `cc` in a hash. No label starts there.
_INSIDE_A_WORD = re.compile(rb"(?<=[A-Za-z0-9])[a-z]")
# Six digits that are no date, an email address, or a passport, whose number is mostly letters.
_MAY_BE_ONE = re.compile(
    rb"[0-9](?<![0-9].)(?<![0-9][a-f].)(?![0-9]{3}-[01][0-9]-)(?:[ ./()-]{0,2}[0-9]){5}|passport|@(?<=\w@)[\w-]++\."
)
_PROPER = rb"(?!N')(?:[A-Z]|\xc3[\x80-\x9e])(?:[a-z]|[\xc3-\xc5][\x80-\xbf]|'{0,2}-?[A-Z](?=[a-z])){1,30}+"
# In a row with no headings, only its shape tells what a cell is. It follows no label, and is no part of a sentence.
_UNLABELLED = re.compile(
    rb"""(?<![\w\x80-\xff]) (?: (?<![A-Za-z][ =]) | (?<=[ ]for[ ]) )
    (?<![A-Za-z]=['"]) (?<![:>][ ]['"]) (?<!['"]:['"]) (?<![^s]:[ ])
    (?: (?P<name> %b (?:[ ]%b){1,2} ) | (?P<first> %b ) ['"]?[ ]{0,40}+[|,;\t][ ]?['"]? (?P<last> %b )
      | (?P<address> [0-9]{1,5}(?:[ ]%b){2,4} | %b(?:[ ]%b)?[ ][0-9]{1,3} )
      | (?P<born> (?:19[0-9]{2}|200[0-9])-[01][0-9]-[0-3][0-9] ) )
    (?![\w:-]|[ ][A-Za-z])"""
    % ((_PROPER,) * 7),
    re.VERBOSE,
)
_KIND_OF_CELL = {"name": "name", "first": "name", "last": "name", "address": "address", "born": "birth-date"}


def personal_data(data: bytes, lower: bytes, signs: Signs) -> Iterator[Hit]:
    """The start, end and kind of each personal value in `data`, whose texts each end with `SEPARATOR`."""
    hits = [
        (start + low, start + high, kind)
        for (start, end), numbers in _texts_with_numbers(data, lower, signs).items()
        for low, high, kind in _in_text(data[start:end], numbers)
    ]
    ordinary = vocabulary(data) if any(kind == "name" for _, _, kind in hits) else frozenset()
    for start, end, kind in hits:
        is_title = data[start:end].istitle() and b" " in data[start:end]
        if not (kind == "name" and is_title and ordinary.issuperset(lower[start:end].split())):
            yield start, end, kind


def _texts_with_numbers(data: bytes, lower: bytes, signs: Signs) -> dict[Span, list[Hit]]:
    """The few texts that are worth taking apart, each with the numbers that are known by their shape."""
    numbers = {hit[0]: hit for hit in by_shape(data, lower, signs)}
    places = (word.start() for label in _NUMBER_LABELS for word in signs.matches(label, lower))
    labels = sorted(place for place in places if not _INSIDE_A_WORD.match(data, place))
    texts: dict[Span, list[Hit]] = {}
    start = end = 0
    for place in sorted({*numbers, *_before_a_number(labels, lower)}):
        if place >= end:
            start, end = max(0, data.rfind(SEPARATOR, 0, place)), data.index(SEPARATOR, place) + 1
            texts[start, end] = []
        if number := numbers.get(place):
            texts[start, end].append((place - start, number[1] - start, number[2]))
    return texts


def _before_a_number(places: list[int], lower: bytes) -> Iterator[int]:
    """Those places that a number follows soon, in the same text. Most words such as `card` and `cell` have none."""
    searched = 0
    for place in places:
        end = lower.find(SEPARATOR, place, place + 2 * _NEAR)
        start, end = max(place, searched - 40), end if end >= 0 else place + 2 * _NEAR
        number = _MAY_BE_ONE.search(lower, start, end)
        searched = 0 if number else end
        if number:
            yield place


def in_arguments(calls: Iterable[list[tuple[str, str]]]) -> Iterator[tuple[str, str]]:
    """Each personal value, with its kind, among the named arguments of calls."""
    for arguments in filter(None, calls):
        data = encode("".join(f'{key}: "{text}"\n' for key, text in arguments)) + SEPARATOR
        texts, lower = {encode(text): text for _, text in arguments}, data.lower()
        for start, end, kind in personal_data(data, lower, Signs(lower)):
            if data[start:end] in texts:
                yield texts[data[start:end]], kind


def _in_text(text: bytes, numbers: list[Hit]) -> Iterator[Hit]:
    """`numbers` are those that were found by their shape."""
    fields = fields_in(text)
    labelled = [field for field in fields if field.label.kind in NUMBERS and field.label.kind != "email"]
    numbers = sorted([*numbers, *((field.start, field.end, field.label.kind) for field in labelled)])
    yield from numbers
    places = [start for start, _, _ in numbers]
    with_number = {start for field in labelled for start in field.within}
    with_email = {field.within[0] for field in fields if field.label.kind == "email"}
    addresses = [field.start for field in fields if field.label.kind == "email"]
    for field in (field for field in fields if field.label.kind not in NUMBERS):
        record = field.within[0]
        if field.in_table:
            goes = record in with_number or record in with_email or _is_near(field, places)
        elif field.label.sure:
            goes = _is_near(field, places) or (record in with_email and _is_near(field, addresses))
        else:  # The `name` in another object is that of a plan, and one beside an email address may be a package's.
            goes = _is_near(field, places) and (record in with_number or not labelled)
        if goes:
            yield field.start, field.end, field.label.kind
    names = [field.start for field in fields if field.label.kind == "name"]
    yield from _in_bare_rows(text, places, names)


def _is_near(field: Field, places: list[int]) -> bool:
    return bisect_left(places, field.start - _NEAR) < bisect_left(places, field.end + _NEAR)


def _in_bare_rows(text: bytes, numbers: list[int], names: list[int]) -> Iterator[Hit]:
    """The names, streets and old dates on the line of each number, if none of `names` stands there with a label."""
    end = 0
    for place in numbers:
        if place < end:
            continue
        floor, start, end = end, text.rfind(b"\n", 0, place) + 1, text.index(b"\n", place)
        if b"parameter" in text[start:place]:  # Some loggers give each a line.
            start, end = max(floor, start - _NEAR), min(len(text), end + _NEAR)
        if bisect_left(names, start) == bisect_left(names, end):
            for cell in _UNLABELLED.finditer(text, start, end):
                yield from ((*cell.span(group), kind) for group, kind in _KIND_OF_CELL.items() if cell[group])
