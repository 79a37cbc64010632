"""Rows and records that look like people, and that redaction had no number to know by."""

import re
from collections.abc import Iterable, Iterator

from ssg.model import ToolCall
from ssg.redact.names import SOURCE_FILE
from ssg.redact.personal.fields import Field, fields_in
from ssg.redact.personal.labels import NUMBERS
from ssg.review.items import Item, Occurrence
from ssg.review.page_parts import PagePart
from ssg.shell.reads import may_print_files

_MAY_BE_PEOPLE = re.compile(
    rb"(?:first|last|given|family|full|sur|vor|nach|customer|patient|employee).?name|apellido|birth|dob\b|street"
    rb"|address|\[redacted:email\]"
)
_MADE_UP = re.compile(rb"(?i)\b(?:doe|mustermann|test\w*|example|sample|demo|john|jane|alice|bob|foo|bar|admin|user)\b")
_REMOVED = re.compile(rb"\[redacted:(?:card|iban|national-id|phone|name|birth-date)\]")
_DETAIL = re.compile(rb"birth|dob\b|street")
_OF_AUTHORS = re.compile(rb"(?i)author|maintainer|committer|contributor|owner|npm")
_EMAIL = re.compile(rb"""(?i)mail\w*+[\\"' ]*+[:=>]++[\\"' ]*+\[redacted:email\]""")
_NEAR = 300


def occurrences(parts: Iterable[PagePart], *, is_benchmark: bool) -> Iterator[Occurrence]:
    """A benchmark's people are made up, as a rule, so there they stop nothing."""
    for part in parts:
        if _REMOVED.search(part.text):
            words = "what is left beside personal data that was removed"
            yield Occurrence(Item(kind="people", seriousness="medium", words=words, allow="rest of the rows"), part)
        text = _data_in(part)
        if _MAY_BE_PEOPLE.search(text.lower()) and (names := _names(text + b"\n")):
            # One name in two parts may be an example, where no birth date or street stands by it.
            is_sure = len(names) > 2 or not all(field.label.sure for field in names) or _DETAIL.search(text.lower())
            is_sure = any(field.in_table for field in names) or (is_sure and isinstance(part.record, ToolCall))
            item = Item(
                kind="people",
                seriousness="high" if is_sure and not is_benchmark else "medium",
                words="names beside other details of the same people",
                count=len(names),
                allow="rows of people",
            )
            yield Occurrence(item, part)


def _data_in(part: PagePart) -> bytes:
    """The people in source code, and in what an agent writes to a file, are made up or were read before."""
    if not isinstance(call := part.record, ToolCall):
        return part.text
    target = call.target.encode(errors="replace")
    shows_code = call.kind == "read" or (call.kind == "run" and may_print_files(call.target))
    if call.changes or (shows_code and any(SOURCE_FILE.search(word) for word in target.split())):
        return b""
    return call.output.encode(errors="replace")


def _names(text: bytes) -> list[Field]:
    """The names that stand beside a second detail: another part of the name, a birth date or an address."""
    fields = [field for field in fields_in(text) if not _MADE_UP.search(text, field.start, field.end)]
    names: list[Field] = []
    for at, field in enumerate(fields):
        value = text[field.start : field.end]
        is_quoted = text[field.start - 1] in b"\"'>"
        if field.label.kind != "name" or (value.islower() and not (field.in_table or is_quoted)):
            continue
        start, end = max(0, field.start - _NEAR), field.end + _NEAR
        others = (other for other in fields[max(0, at - 4) : at + 5] if other != field and start < other.start < end)
        has_detail = any(other.label.sure and other.label.kind not in NUMBERS for other in others)
        has_email = b"[redacted:email]" in text[start:end] if field.in_table else _EMAIL.search(text, start, end)
        has_email = has_email and not _OF_AUTHORS.search(text, start, end)
        if (has_detail or has_email) and (field.label.sure or b" " in value):
            names.append(field)
    return names if len(names) > 1 or any(field.label.sure or field.in_table for field in names) else []
