"""JSON values out of a stream of text: one a line, pretty-printed, run together, or the items of a huge array."""

from __future__ import annotations

import json
import math
import re
from collections.abc import Callable, Iterator
from functools import cached_property
from typing import Any

import msgspec

from ssg.errors import SourceError
from ssg.readers.common.opening.trees import unnest_export

MAX_DEPTH = 100
MAX_DAMAGED_LINES = 1000
_WHOLE = 1 << 23
"""A value with more characters than this is parsed piece by piece, so that its text is never all in memory."""
_PIECEWISE_DEPTH = 3

_SPACE = re.compile(r"[ \t\r\n\ufeff]*")
_OWN_LINE = re.compile(r"\n[^\s}\]]")
"""The start of a line that is not the inside or the end of a pretty-printed record."""
_SURROGATE_ESCAPE = re.compile(r"\\u[dD][89a-fA-F]")
_SURROGATE = re.compile("[\ud800-\udfff]")


def _finite(text: str) -> float | None:
    number = float(text)
    return number if math.isfinite(number) else None


_decode = json.JSONDecoder(parse_constant=_finite, parse_float=_finite).raw_decode


class _TooDeepError(Exception):
    pass


class _DamageError(Exception):
    pass


def mend(value: Any) -> Any:
    """Replace halves of surrogate pairs, which a harness leaves when it cuts text and which UTF-8 cannot hold."""
    if isinstance(value, str):
        return value if value.isascii() else _SURROGATE.sub("\ufffd", value)
    if isinstance(value, dict):
        return {mend(key): mend(item) for key, item in value.items()}
    return [mend(item) for item in value] if isinstance(value, list) else value


def _too_deep(value: Any, limit: int) -> bool:
    level = [[value]]
    for _ in range(limit + 1):
        level = [
            item
            for parent in level
            for item in (parent.values() if isinstance(parent, dict) else parent)
            if isinstance(item, (dict, list))
        ]
        if not level:
            return False
    return True


def _parse(text: str, start: int, limit: int) -> tuple[Any, int]:
    try:
        value, end = _decode(text, start)
    except RecursionError:
        raise _TooDeepError from None
    # Counting brackets is far cheaper than a walk, and clears most records.
    if text.count("{", start, end) + text.count("[", start, end) > limit and _too_deep(value, limit):
        value = unnest_export(value)
        if _too_deep(value, limit):
            raise _TooDeepError
    return (mend(value) if _SURROGATE_ESCAPE.search(text, start, end) else value), end


def parse_json(text: Any) -> Any:
    """The value of JSON that a log holds as a string, or None if it is not JSON."""
    if not isinstance(text, str):
        return None
    text = text.strip()
    try:
        value, end = _parse(text, 0, MAX_DEPTH // 2)  # Half, so that it still fits once stored inside a transcript.
    except (ValueError, _TooDeepError):
        return None
    return value if end == len(text) else None


class Scanner:
    """One pass over a file's text. A damaged line is reported to `skip`, and costs only itself."""

    def __init__(self, chunks: Iterator[str], file: str, skip: Callable[[str, int], None]) -> None:
        self.is_array = False
        self.consumed = 0
        self.damage: SourceError | None = None
        """The first damage that was passed over."""
        self._chunks, self._file, self._skip = chunks, file, skip
        self._text, self._position, self._line = "", 0, 1
        self._count = self._damaged = 0

    @cached_property
    def opening(self) -> str:
        """The file's first character that is not white space; empty if there is none."""
        return self._peek()

    def values(self, *, flatten: bool) -> Iterator[tuple[int, Any]]:
        """Each top-level value with its line. With `flatten`, an array gives its items instead."""
        while opening := self.opening and self._peek():
            line, count = self._line, self._count
            try:
                if opening == "[" and flatten:
                    for item in self._items(1):
                        self.is_array = True
                        self._count += 1
                        yield item
                else:
                    value = self._whole_line() or self._value(0)
                    if opening not in "{[" and self._peek() and self._line == line:
                        raise _DamageError("text that is not JSON", line)
                    self._count += 1
                    yield line, value
            except _TooDeepError:
                message = f"is nested more than {MAX_DEPTH} levels deep, which is past the limit. Remove that record."
                raise SourceError(message, self._file, line) from None
            except _DamageError as error:
                cause, place = error.args
                failure = SourceError(f"is not valid JSON: {cause}. Repair it, or save it again.", self._file, place)
                if opening not in "{[" and not (self._count or self.damage):
                    what = "a web page" if opening == "<" else "plain text"
                    advice = "Use the agent's own .jsonl file, or the chat app's data export."
                    failure = SourceError(f"starts with {what}, not with the JSON of a log. {advice}", self._file, line)
                self.damage = self.damage or failure
                if self._count > count:
                    raise failure from None
                self._pass_damage(line)
        if self.damage and not self._count:
            raise self.damage

    def _pass_damage(self, line: int) -> None:
        """Move to the next line that opens a record, and report each damaged one on the way."""
        while True:
            self._damaged += 1
            if self._damaged > MAX_DAMAGED_LINES:
                message = f"has more than {MAX_DAMAGED_LINES:,} lines that are not JSON, which is past the limit."
                past_limit = SourceError(f"{message} Repair it, or save it again.", self._file, line)
                raise (past_limit if self._count else self.damage or past_limit) from None
            if not self._next_line():
                if self._count:  # Otherwise nothing could be read, which is an error.
                    self._skip("skipped the last record, which is cut short or is not JSON.", line)
                return
            self._skip("skipped a record that is not valid JSON.", line)
            if self._text[self._position] in "{[":
                return
            line = self._line

    def _next_line(self) -> bool:
        """Move to the next line that stands by itself. False at the end of the file."""
        while not (found := _OWN_LINE.search(self._text, self._position)):
            self._advance(max(self._position, len(self._text) - 1))
            if not self._extend():
                self._advance(len(self._text))
                return False
        self._advance(found.start() + 1)
        return True

    def _extend(self) -> bool:
        """Read on, by at least as much as is pending, so that parsing a long value again and again stays linear."""
        pending = self._text[self._position :]
        chunks, size = [pending], 0
        for chunk in self._chunks:
            chunks.append(chunk)
            size += len(chunk)
            if size > 2 * len(pending):
                break
        if size:
            self._text, self._position = "".join(chunks), 0
        return size > 0

    def _advance(self, position: int) -> None:
        self._line += self._text.count("\n", self._position, position)
        self.consumed += position - self._position
        self._position = position

    def _peek(self) -> str:
        """The next character that is not white space; empty at the end."""
        while True:
            self._advance(_SPACE.match(self._text, self._position).end())  # pyright: ignore[reportOptionalMemberAccess]
            if self._position < len(self._text) or not self._extend():
                return self._text[self._position : self._position + 1]

    def _whole_line(self) -> dict[str, Any] | None:
        """A record that fills its line and needs no mending, as most do. msgspec parses those in half the time."""
        if self._text[self._position - 1 : self._position + 1] != "\n{":
            return None
        while (end := self._text.find("\n", self._position)) < 0:
            if len(self._text) - self._position > _WHOLE or not self._extend():
                return None
        line = self._text[self._position : end]
        try:
            record = msgspec.json.decode(line)
        except (ValueError, RecursionError):
            return None
        if not record or (line.count("{") + line.count("[") > MAX_DEPTH and _too_deep(record, MAX_DEPTH)):
            return None
        self._position, self.consumed = end, self.consumed + len(line)
        return record

    def _value(self, depth: int) -> Any:
        while True:
            try:
                value, end = _parse(self._text, self._position, MAX_DEPTH - depth)
            except json.JSONDecodeError as error:
                # No token spans lines, so an error with a line break after it is not for want of more text.
                if self._text.find("\n", error.pos) < 0:
                    opening = self._text[self._position : self._position + 1]
                    if len(self._text) - self._position > _WHOLE and depth < _PIECEWISE_DEPTH and opening in "{[":
                        return self._object(depth + 1) if opening == "{" else [v for _, v in self._items(depth + 1)]
                    if self._extend():
                        continue
                cause = error.msg.removesuffix(" at").removesuffix(" starting").partition(" (")[0]
                line = self._line + self._text.count("\n", self._position, error.pos)
                raise _DamageError(cause[0].lower() + cause[1:], line) from None
            except ValueError:
                raise _DamageError("a number with thousands of digits", self._line) from None
            if type(value) in (int, float) and len(self._text) - end < 3 and self._extend():
                continue  # The number may go on in the next chunk.
            self._advance(end)
            return value

    def _take(self, *expected: str) -> str:
        found = self._peek()
        if found not in expected:
            raise _DamageError(f"expecting '{expected[0]}'" if found else "it is cut short", self._line)
        self._advance(self._position + 1)
        return found

    def _members(self, opening: str, closing: str) -> Iterator[None]:
        """Stop at the start of each member of an array or object."""
        self._take(opening)
        if self._peek() == closing:
            self._take(closing)
            return
        while True:
            self._peek()
            yield
            if self._take(",", closing) == closing:
                return

    def _items(self, depth: int) -> Iterator[tuple[int, Any]]:
        return ((self._line, self._value(depth)) for _ in self._members("[", "]"))

    def _object(self, depth: int) -> dict[str, Any]:
        members = {}
        for _ in self._members("{", "}"):
            key = str(self._value(depth))
            self._take(":")
            self._peek()
            members[key] = self._value(depth)
        return members
