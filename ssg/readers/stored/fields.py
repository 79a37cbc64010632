"""JSON objects to the model's classes. A field that is wrong costs only itself."""

from __future__ import annotations

import re
from collections.abc import Collection
from datetime import UTC, datetime
from functools import cache
from typing import Any

import msgspec
from msgspec.structs import replace

from ssg.model import File, Source
from ssg.readers.common.builder import TranscriptBuilder
from ssg.readers.common.content.media import file_from_bytes
from ssg.readers.common.values import parse_time

_ANCHOR = re.compile(r"[A-Za-z][A-Za-z0-9_-]{0,63}")
_TIMES = ("time", "started", "ended")


def anchor(value: Any) -> str:
    """An id that may stand in a URL and an attribute as it is. For any other, the builder makes one."""
    return value if isinstance(value, str) and _ANCHOR.fullmatch(value) else ""


@cache
def _types(cls: type[msgspec.Struct]) -> dict[str, Any]:
    return {field.name: field.type for field in msgspec.structs.fields(cls)}


def read_fields(
    cls: type[msgspec.Struct], record: dict[str, Any], builder: TranscriptBuilder, *, skip: Collection[str] = ()
) -> dict[str, Any]:
    """The fields of `cls` that the record holds, each in the model's type."""
    fields = {}
    for name, kind in _types(cls).items():
        if name in skip or record.get(name) is None:
            continue
        try:
            value = record[name]
            fields[name] = _time(value) if name in _TIMES else _safe(msgspec.convert(value, kind, strict=False))
        except msgspec.ValidationError:
            message = f"left out the field '{name}' of a {cls.__name__}, whose value does not fit the stored format."
            builder.log.warn(message, builder.line)
    return fields


def _time(value: Any) -> datetime | None:
    try:
        time = msgspec.convert(value, datetime)
    except msgspec.ValidationError:
        return parse_time(value)
    return (time if time.tzinfo else time.replace(tzinfo=UTC)) if 1 < time.year < 9999 else None


def _safe(value: Any) -> Any:
    """Hold the files and sources inside a call to the model's promises."""
    if isinstance(value, tuple):
        return tuple(map(_safe, value))
    if isinstance(value, File):
        value = checked_file(value)
    return replace(value, id=anchor(value.id)) if isinstance(value, File | Source) else value


def checked_file(file: File) -> File:
    """Only a raster image keeps its bytes, whatever the file claims to be."""
    if not file.data:
        return file
    found = file_from_bytes(file.data, file.name, file.media_type)
    return replace(file, media_type=found.media_type, data=found.data, text=file.text or found.text)
