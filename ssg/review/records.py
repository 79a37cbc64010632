"""Rows and records that look like people, and that redaction had no number to know by."""

import re
from collections.abc import Iterable, Iterator

from ssg.model import Reasoning, ToolCall
from ssg.redact.names import SOURCE_FILE
from ssg.redact.personal.fields import Field, fields_in
from ssg.review.items import Item, Occurrence
from ssg.review.page_parts import PagePart

_MAY_BE_PEOPLE = re.compile(
    rb"(?:first|last|given|family|full|sur|vor|nach|customer|patient|employee).?name|apellido|birth|dob\b|street"
    rb"|address|\[redacted:email\]"
)
_MADE_UP = re.compile(rb"(?i)\b(?:doe|mustermann|test\w*|example|sample|demo|john|jane|alice|bob|foo|bar|admin|user)\b")
_NEAR = 400


def occurrences(parts: Iterable[PagePart], *, is_benchmark: bool) -> Iterator[Occurrence]:
    """A benchmark's people are made up, as a rule, so there they stop nothing."""
    for part in parts:
        text = part.text
        if isinstance(part.record, ToolCall):  # What an agent writes itself, it has made up or has read before.
            is_code = any(map(SOURCE_FILE.search, part.record.target.encode(errors="replace").split()[-1:]))
            is_read = part.record.kind in ("read", "search") or b"python" not in text[:200]
            text = b"" if (is_code and is_read) or part.record.changes else part.record.output.encode(errors="replace")
        if isinstance(part.record, Reasoning) or not _MAY_BE_PEOPLE.search(text.lower()):
            continue
        if names := _names(text + b"\n"):
            is_shown = isinstance(part.record, ToolCall) or any(field.in_table for field in names)
            item = Item(
                kind="people",
                seriousness="high" if is_shown and not is_benchmark else "medium",
                words="names beside other details of the same people",
                count=len(names),
                allow="rows of people",
            )
            yield Occurrence(item, part)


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
        has_detail = any(other.label.sure for other in others)
        has_email = b"[redacted:email]" in text[start:end] and (field.label.sure or field.in_table)
        if (has_detail or has_email) and (field.label.sure or b" " in value):
            names.append(field)
    return names
