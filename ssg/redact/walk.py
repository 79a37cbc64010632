"""Visiting every leaf of a value, whatever its fields are called, so that no field can be forgotten."""

import dataclasses
import datetime as dt
from collections import Counter
from collections.abc import Iterable, Mapping
from functools import cache
from itertools import groupby
from operator import is_
from pathlib import PurePath
from typing import Any, Literal, get_args, get_origin, get_type_hints

import msgspec

from ssg.model import AgentMessage, File, Hunk, Reasoning, Text, ToolCall, Transcript, UserMessage
from ssg.model.places import numbered
from ssg.redact.context.requests import RECORDS_WITH_EXPECTATIONS, expected_secrets, printed_login
from ssg.redact.findings import BROKEN_IMAGE, IMAGE, Finding
from ssg.redact.personal.labels import as_label
from ssg.redact.search import Context, Edit
from ssg.redact.search_text import encode
from ssg.settings import Table

_TEXTS = (str, PurePath)
_SEQUENCES = (tuple, list)
_TEXTLESS_TYPES = frozenset({type(None), bool, int, float, dt.datetime, dt.date, dt.time, dt.timedelta})
# Settings that were checked against a closed grammar, and that would stop working if a digit were replaced.
_CHECKED_SETTINGS = ("omit_turns", "timezone")


@cache
def _free_text_fields(cls: type) -> tuple[str, ...]:
    """The fields that can hold free text: all but those that only take fixed words."""
    if issubclass(cls, msgspec.Struct):
        names = [name for name in cls.__struct_fields__ if not (issubclass(cls, Table) and name in _CHECKED_SETTINGS)]
    elif dataclasses.is_dataclass(cls):
        names = [field.name for field in dataclasses.fields(cls)]
    else:
        raise TypeError(f"cannot redact a value of type {cls.__name__}")
    hints = get_type_hints(cls)
    return tuple(name for name in names if not _holds_no_free_text(hints[name]))


def _filled_fields(record: Any) -> Iterable[tuple[str, Any]]:
    """The fields of free text that hold something, with their values."""
    return [(name, value) for name in _free_text_fields(type(record)) if (value := getattr(record, name))]


def _holds_no_free_text(hint: Any) -> bool:
    if get_origin(hint) is Literal or hint in _TEXTLESS_TYPES or hint is ...:
        return True
    return bool(get_args(hint)) and all(map(_holds_no_free_text, get_args(hint)))


class Leaves:
    """The distinct strings of a value, and what its structure says of them."""

    def __init__(self, value: object) -> None:
        self.strings: dict[str, None] = {}
        self.context = Context.empty()
        self.has_images = False
        self._visit(value)

    def _visit(self, value: Any, key: str = "") -> None:
        cls = type(value)
        if isinstance(value, msgspec.Struct):
            self._visit_record(value)
        elif isinstance(value, _TEXTS) or cls is int or cls is float:
            self.strings[text := str(value)] = None
            if key:
                self.context.entries[key, text] = None
                if len(text) < 200 and as_label(encode(key[-60:])):
                    self.context.arguments[-1].append((key, text))
        elif isinstance(value, _SEQUENCES):
            before = None
            for item in value:
                if isinstance(item, msgspec.Struct):
                    self._visit_record(item)
                    continue
                self._visit(item, key)
                if key and isinstance(before, str) and isinstance(item, str) and before.startswith("--"):
                    self.context.entries[before, item] = None
                before = item
        elif isinstance(value, dict):
            for name, item in value.items():
                self._visit(name)
                label = value.get("name", value.get("key")) if name == "value" else None
                self._visit(item, label if isinstance(label, str) else str(name))
        elif cls not in _TEXTLESS_TYPES:
            self._visit_record(value)

    def _visit_record(self, value: Any) -> None:
        cls = type(value)
        if cls is Transcript:
            self._find_neighbours(value)
        if cls in RECORDS_WITH_EXPECTATIONS:
            expected = self.context.expected
            for text, expectation in expected_secrets(value):
                if expectation and (text not in expected or expected[text].reach < expectation.reach):
                    expected[text] = expectation
        if cls is ToolCall:
            self.context.arguments.append([])
            self.context.logins.extend(printed_login(value))
        for name, item in _filled_fields(value):
            if type(item) is str:
                self.strings[item] = None
                if name == "author":
                    self.context.bylines.add(item)
            elif cls is File and name == "data":
                self.has_images = True
            else:
                self._visit(item)

    def _find_neighbours(self, transcript: Transcript) -> None:
        """Calls and thoughts between two passages do not part them, as those may be folded away or left out."""
        runs: list[list[str]] = []
        for _, group in groupby(transcript.messages, key=type):
            parts = [part for item in group if isinstance(item, (UserMessage, AgentMessage)) for part in item.content]
            runs += ([part.text for part in parts if isinstance(part, sort)] for sort in (Text, Reasoning))
        self.context.neighbours.update({tuple(run): None for run in runs if len(run) > 1})


class Rewriter:
    """Puts edited strings and cleaned images into a value. Whatever holds neither is shared, not copied."""

    def __init__(self, edits: Mapping[str, Edit], taken: Mapping[str, None], *, images: bool) -> None:
        self.findings: list[Finding] = []
        self._edits, self._taken = edits, taken
        self._images: dict[bytes, tuple[bytes, str]] | None = {} if images else None
        self._ids: dict[str, str] = {}
        self._serial = 0

    def rewrite(self, value: Any, within: str = "", field: str = "") -> Any:
        cls = type(value)
        if isinstance(value, msgspec.Struct):
            return self._record(value, within)
        if isinstance(value, _TEXTS) or cls is int or cls is float:
            if not (edit := self._edits.get(str(value))):
                return value
            self._note(edit.removed, within + field)
            return cls(edit.text) if isinstance(value, PurePath) else edit.text
        if cls in _TEXTLESS_TYPES:
            return value
        if isinstance(value, _SEQUENCES):
            return _same_or_new(value, [self.rewrite(item, within, field) for item in value])
        if isinstance(value, dict):
            return self._dict(value, within, field)
        return self._record(value, within)

    def _dict(self, value: dict[Any, Any], within: str, field: str) -> dict[Any, Any]:
        result: dict[Any, Any] = {}
        for key, item in value.items():
            name = self.rewrite(key, within, field)
            if name is not key and (name in result or name in value):
                name = f"{name} ({len(result) + 1})"
            result[name] = self.rewrite(item, within, field)
        return value if all(key in result and result[key] is item for key, item in value.items()) else result

    def _record(self, value: Any, within: str) -> Any:
        cls = type(value)
        changes: dict[str, Any] = {}
        for name, old in _filled_fields(value):
            if type(old) is str and old not in self._edits:
                continue
            if cls is File and name == "data":
                continue
            if cls is Transcript and name == "messages":
                places = ((item, within or _turn_label(turn)) for turn, item in numbered(value.messages))
                new = _same_or_new(old, [self._record(item, place) for item, place in places])
            else:
                place = f"{within}subagent, " if name == "subagent" else within
                new = self.rewrite(old, place, _label(cls, name))
            if new is not old:
                changes[name] = self._fitted(cls, name, old, new)
        if cls is File and value.data:
            changes |= self._image(value, within)
        if not changes:
            return value
        if isinstance(value, msgspec.Struct):
            return msgspec.structs.replace(value, **changes)
        return dataclasses.replace(value, **changes)

    def _fitted(self, cls: type, name: str, old: Any, new: Any) -> Any:
        """Keep what later stages rely on: an id is an anchor, and each line of a diff starts with its sign."""
        if name == "id" and isinstance(old, str):
            while old not in self._ids:
                self._serial += 1
                if (anchor := f"redacted-{self._serial}") not in self._taken:
                    self._ids[old] = anchor
            return self._ids[old]
        if cls is Hunk and name == "text":
            lines = zip(old.split("\n"), new.split("\n"), strict=True)
            return "\n".join(
                was[0] + now if was[:1] in (" ", "+", "-") and now[:1] != was[0] else now for was, now in lines
            )
        return new

    def _image(self, file: File, within: str) -> dict[str, Any]:
        if self._images is None:
            return {}
        from ssg.redact.images import clean_image

        if file.data not in self._images:
            self._images[file.data] = clean_image(file.data)
        data, media_type = self._images[file.data]
        name = edit.text if (edit := self._edits.get(file.name)) else file.name
        self.findings.append(Finding(IMAGE if data else BROKEN_IMAGE, f"{within}file {name}".strip()))
        if not data:
            return {"data": b""}
        return {} if (data, media_type) == (file.data, file.media_type) else {"data": data, "media_type": media_type}

    def _note(self, removed: Iterable[tuple[str, int | None]], place: str) -> None:
        first: dict[str, int | None] = {}
        counts: Counter[str] = Counter()
        for kind, line in removed:
            first.setdefault(kind, line)
            counts[kind] += 1
        self.findings += (Finding(kind, place or "file name or warning", counts[kind], first[kind]) for kind in first)


def _turn_label(turn: int) -> str:
    return f"turn {turn}, " if turn else ""


@cache
def _label(cls: type, field: str) -> str:
    owner = getattr(getattr(cls, "__struct_config__", None), "tag", None) or cls.__name__.lower()
    return field if owner == field else f"{owner} {field}"


def _same_or_new(old: Any, items: list[Any]) -> Any:
    if all(map(is_, old, items)):
        return old
    return getattr(type(old), "_make", type(old))(items)
