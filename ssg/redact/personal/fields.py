"""The values in a text whose labels are about a person: in records of any notation, and in tables."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from ssg.redact.personal.labels import NUMBERS, Label, as_label
from ssg.redact.personal.numbers import length_of
from ssg.redact.rules.tables import cells_under
from ssg.redact.search_text import Span
from ssg.redact.values import is_stand_in

_WORD = rb"(?:[A-Za-z]|[\xc3-\xe1\xe4-\xed][\x80-\xbf]{1,2})(?:[\w-]|\.(?=\w)|[\xc3-\xe1\xe4-\xed][\x80-\xbf]{1,2})*+"
_PHRASE_OR_BRACKET = re.compile(rb"%b(?: %b(?!=\"))*+|[][{}]" % (_WORD, _WORD))
_VALUE = re.compile(
    rb"""
    (?: [ ]?[.\#]? (?:\\?["']|\]|\*\*)? [ \t]{0,40}+ (?: => | [:=] | \xef\xbc\x9a ) \*{0,2}
      | [ ]{1,40}+ \| (?![^\n|]{0,200}+\|)                                  # One record of psql
      | (?:[ ]\w{1,20}+="[^"\n]{0,40}+")?> (?:\s{0,40}+<(?i:number|value)>)? (?=[^<\n]{1,200}+</)
      | ["'], (?=[ ]?["'][^"'\n]{1,200}+["'][\])])                          # A pair
      | [ ]{2,40}+ (?=[^\s,]++(?:[ ][^\s,]++){0,4}+\r?\n) (?![A-Za-z]++\r?\n)   # One row of a data frame
      | (?:;[\w=,;]{1,40}+:) ;*+                                            # vCard
      | " (?: ,\s{0,40}+"[Vv]alue":  |  \r?\n[ ]{0,9}+[0-9]{1,9}+\) )          # The value is the next field or reply.
    ) [ \t]{0,40}+
    (?: \[\s{0,40}+(?=["']) | \{\s{0,40}+"?(?:[SN]|number|value)"?:[ ]?                  # What its type wraps it in
      | (?:[\w.]{0,20}[Dd]ate|Some)\( | ~D\[ )?
    (?: (?P<opens> [\[{] )
      | \\?" (?P<double> (?:[^"\\\n]|\\[nu]){1,200}+ ) \\?" | ' (?P<single> [^'\n]{1,200}+ ) '
      | (?P<bare> (?: (?! [,;]?[ ][\w.]{1,30}+[=:] ) [^\r\n|<>{}\[\]"&;\\] ){1,120}+ ) )""",
    re.VERBOSE,
)
# As in `her phone number is 0412…` and `SSN 538…`.
_IN_A_SENTENCE = re.compile(rb"(?: (?:is|was|to|of|on|at|now))*+\Z")
_NAME = re.compile(r"[^\W\d_]+(?:[ ,.'’-]{1,2}[^\W\d_]+){0,5}\.?")
_CODE = re.compile(r"^[a-z]+[A-Z]|[a-z][.(][a-z]{2}|[_$={@]|://|^0x|\d\.\d+\.|^[\w.]*:\d")
_NO_VALUES = frozenset(b"varchar nan nat unknown n/a date int integer".split())
_DATE = re.compile(
    rb"[0-9]{1,4}[-/., ]{1,2}\w{1,9}[-/., ]{1,2}[0-9]{1,4}|[A-Z][a-z]{2,8} [0-9]{1,2},? [0-9]{4}|[0-9]{8}"
)
_WRITTEN_PHONE = re.compile(
    rb"(?<![\w.:/+-])(?:(?:[0-9] )?\([0-9]{2,5}\) ?|[0-9]{3,4}-)[0-9]{3,8}+(?:-[0-9]{2,4}+){0,2}(?![\w-])"
)


class Field(NamedTuple):
    start: int
    end: int
    label: Label
    within: tuple[int, ...]
    """Where its object starts, and the one around that. Of a table's cell, only where the table does."""
    in_table: bool = False


def fields_in(text: bytes) -> list[Field]:
    """Those whose values could be what their labels say. `text` ends with a line break."""
    fields: list[Field] = []
    headings: list[Span] = []
    brackets = [-1, -1]
    # Under a label such as `customer` or `address`, an object is a part of the one around it.
    part = -1
    for phrase in _PHRASE_OR_BRACKET.finditer(text):
        if phrase[0] in b"[{":
            brackets.append(brackets[-1] if part <= phrase.start() <= part + 1 else phrase.start())
        elif phrase[0] in b"]}":
            del brackets[max(2, len(brackets) - 1) :]
        elif label := as_label(_IN_A_SENTENCE.sub(b"", phrase[0][-60:])):
            headings.append(phrase.span())
            value = _VALUE.match(text, phrase.end())
            if value and value["opens"]:
                part = value.start("opens")
                continue
            # In `[name] => …` and `["name", …]` the brackets are the field's own.
            is_own = text.startswith(b"[", brackets[-1]) and phrase.start() - brackets[-1] <= 2
            outer, inner = brackets[-3:-1] if is_own and len(brackets) > 2 else brackets[-2:]
            within = (inner, outer)
            if value:
                fields += _field(text, value.span(value.lastgroup or 0), label, within)
            elif (label.kind in NUMBERS or label.kind == "birth-date") and text.startswith(b" ", phrase.end()):
                fields += _field(text, (phrase.end() + 1, phrase.end() + 50), label, within)
    for cell, label, top, is_ruled in cells_under(text, headings, as_label):
        # Without a rule under them, such headings are a list in code, or one record of psql.
        if (
            is_ruled
            or not re.search(rb"\w, | \| ", text[top[0] : min(top[1], top[0] + 80)])
            or text[top[1]] == ord(")")
        ):
            fields += _field(text, cell, label, top[:1], in_table=True)
    return sorted([*fields, *_phones_after(text, headings)])


def _phones_after(text: bytes, labels: list[Span]) -> Iterator[Field]:
    """Whatever the layout, a number that is written as phone numbers are, soon after a label that says so."""
    done = 0
    for start, end in labels:
        if end > done and (label := as_label(text[start:end][-60:])) and label.kind == "phone":
            for number in _WRITTEN_PHONE.finditer(text, end, done := end + 400):
                if len(re.findall(rb"[0-9]", number[0])) >= 9:
                    yield from _field(text, (number.start(), number.end()), label, (start,))


def _field(text: bytes, span: Span, label: Label, within: tuple[int, ...], in_table: bool = False) -> Iterator[Field]:
    start, value = span[0], text[span[0] : min(span[1], span[0] + 200)].rstrip(b" ,)")
    if label.kind == "name" and not in_table:  # In a line of a log, a number may follow.
        value = re.split(rb" [0-9]", value)[0]
    if length := _length(value, label):
        yield Field(start, start + length, label, within, in_table)


def _length(value: bytes, label: Label) -> int:
    """How much of `value` is what its label says."""
    if label.kind in NUMBERS:
        return length_of(value, label.kind)
    if label.kind == "birth-date":
        date = _DATE.match(value)
        return date.end() if date else 0
    if label.kind == "account":
        return len(value) if re.fullmatch(rb"[0-9][0-9 -]{2,30}", value) else 0
    text = re.sub(r"\\u\w{4}", "e", value.decode(errors="replace"))
    if not value or is_stand_in(value) or value.lower() in _NO_VALUES or _CODE.search(text) or _is_only_a_label(value):
        return 0
    if label.kind == "name":
        fits = _NAME.fullmatch(text) and (label.sure or " " in text or not text.islower())
    else:
        fits = len(text) > 3 and (not text.islower() or re.search(r"\d", text)) and (label.sure or not text.isdigit())
    return len(value) if fits else 0


def _is_only_a_label(value: bytes) -> bool:
    """As in a form, a translation or a map of columns. `12 Mill Street` ends as a label does."""
    label = as_label(value)
    return bool(label) and not re.search(rb"[0-9]", value) and (label.kind != "address" or b" " not in value)
