"""Typed views of parsed JSON. None of them raises: a null or a wrong type gives the empty value."""

from __future__ import annotations

import json
import re
import warnings
from datetime import UTC, datetime, timedelta
from typing import Any, Literal
from unicodedata import normalize
from urllib.parse import unquote

Record = dict[str, Any]
"""A JSON object."""
Role = Literal["user", "assistant", "system", "tool", ""]

_LARGEST = 2**53
_ROLES: dict[str, Role] = {
    **dict.fromkeys(("user", "human", "prompter", "you", "me", "customer"), "user"),
    **dict.fromkeys(("assistant", "ai", "agent", "model", "bot", "gpt", "chatgpt", "claude"), "assistant"),
    **dict.fromkeys(("gemini", "bard", "brain", "chatbot"), "assistant"),
    **dict.fromkeys(("system", "developer"), "system"),
    **dict.fromkeys(("tool", "function", "observation", "ipython", "toolresult", "toolresponse"), "tool"),
    **dict.fromkeys(("functionresponse", "functionresult"), "tool"),
}
_UTC_OFFSET = re.compile(r"\(?\b(?:UTC|GMT) ?([+-])(\d{1,2})(?::?(\d\d))?\)?")
_SLASHED_DATE = re.compile(r" ?(\d\d?)[/-](\d\d?)[/-]\d{2,4}\b")
_DOTTED_DATE = re.compile(r" ?\d\d?\.\d\d?\.\d{4}")
_ZONE_HOURS = {"EST": -5, "EDT": -4, "CST": -6, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7}
_ZONE_HOURS |= {"CET": 1, "CEST": 2, "EET": 2, "EEST": 3, "BST": 1, "JST": 9}


def as_str(value: Any) -> str:
    """A string as it is. A number counts too, since ids are written both ways."""
    if isinstance(value, str):
        return value
    return str(value).removesuffix(".0") if type(value) in (int, float) else ""


def as_float(value: Any) -> float | None:
    """A number of ordinary size, which may be written as a string."""
    if type(value) not in (int, float, str):
        return None
    try:
        number = float(value)
    except (ValueError, OverflowError):
        return None
    return number if abs(number) < _LARGEST else None


def as_int(value: Any) -> int | None:
    if type(value) is int:
        return value if abs(value) < _LARGEST else None
    number = as_float(value)
    return None if number is None else int(number)


def as_dict(value: Any) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else []


def dicts(value: Any) -> list[dict[str, Any]]:
    """The objects in a list."""
    return [item for item in as_list(value) if isinstance(item, dict)]


def dig(value: Any, *steps: str | int) -> Any:
    """The value at a path of keys and indexes, or None."""
    for step in steps:
        if isinstance(value, dict):
            value = value.get(step)
        elif isinstance(value, list) and isinstance(step, int) and -len(value) <= step < len(value):
            value = value[step]
        else:
            return None
    return value


def first(record: Any, *keys: str) -> Any:
    """The first value under one of `keys` that is neither null nor empty."""
    fields = as_dict(record)
    for key in keys:
        if (value := fields.get(key)) or value == 0:
            return value
    return None


def first_str(record: Any, *keys: str) -> str:
    for key in keys if isinstance(record, dict) else ():
        if key in record and (text := value if type(value := record[key]) is str else as_str(value)):
            return text
    return ""


def keyword(record: Any, key: str = "type") -> str:
    """A field that holds one of a fixed set of words, whatever its letter case and padding."""
    return as_str(as_dict(record).get(key)).strip().lower()


def to_text(value: Any) -> str:
    """Any value as text to show."""
    if value is None:
        return ""
    return value if isinstance(value, str) else json.dumps(value, indent=2, ensure_ascii=False)


def without(record: Any, *keys: str) -> Record:
    return {key: value for key, value in as_dict(record).items() if key not in keys}


def path_of_uri(uri: object) -> str:
    """The path in a `file:` URI, or in the object that VS Code makes of one."""
    path = as_str(as_dict(uri).get("path")) or unquote(re.sub(r"^[\w-]+://[^/]*", "", as_str(uri)).partition("#")[0])
    return path[1:] if re.match(r"/[A-Za-z]:", path) else path


def parse_role(value: Any) -> Role:
    return _ROLES.get(re.sub(r"[\W_]", "", normalize("NFKC", as_str(value)[:40]).lower()), "")


def parse_time(value: Any) -> datetime | None:
    """A time in UTC, from ISO 8601, English prose, or a Unix time in any unit. With no zone it is taken as UTC."""
    try:
        time = _time(value)
        if time is None:
            return None
        time = time.astimezone(UTC) if time.tzinfo else time.replace(tzinfo=UTC)
    except (ValueError, ArithmeticError):
        return None
    # Programs write year 1 or 1970 for "not set".
    return time if 1971 <= time.year < 9999 else None


def unix_seconds(value: Any) -> float:
    """A time as a number to sort by, or 0 if it is not known."""
    time = parse_time(value)
    return time.timestamp() if time else 0


def seconds_between(start: Any, end: Any) -> float | None:
    """How long something took, if both times are known and the end is the later."""
    start, end = parse_time(start), parse_time(end)
    return (end - start).total_seconds() if start and end and end > start else None


def _time(value: Any) -> datetime | None:
    if isinstance(value, datetime):
        return value
    if type(value) in (int, float):
        return _unix_time(value)
    if not isinstance(value, str) or not 0 < len(value) < 100:
        return None
    if value[:9].isdigit():
        return _unix_time(float(value))
    try:
        return datetime.fromisoformat(value)
    except ValueError:
        return _prose_time(value)


def _unix_time(number: float) -> datetime | None:
    for per_second in (1, 10**3, 10**6, 10**9):
        if number < 10**11 * per_second:
            return datetime(1970, 1, 1, tzinfo=UTC) + timedelta(seconds=number / per_second)
    return None


def is_ambiguous_date(value: Any) -> bool:
    """Whether day and month could be either way round, as in 01/02/2026."""
    match = _SLASHED_DATE.match(value) if isinstance(value, str) else None
    return bool(match) and int(match[1]) != int(match[2]) and max(int(match[1]), int(match[2])) <= 12


def _prose_time(text: str) -> datetime | None:
    from dateutil import parser

    if not re.search(r"\d{4}", text) or is_ambiguous_date(text):
        return None
    # dateutil reads "UTC-5" as POSIX does, with the sign reversed.
    text = _UTC_OFFSET.sub(lambda match: f"{match[1]}{int(match[2]):02}:{match[3] or '00'}", text)
    with warnings.catch_warnings(action="ignore"):
        return parser.parse(
            text, default=datetime(1970, 1, 1), dayfirst=bool(_DOTTED_DATE.match(text)), tzinfos=_zone_offset
        )


def _zone_offset(name: str | None, offset: int | None) -> int:
    """Left to itself, dateutil would consult this machine's zone, and pages would differ between machines."""
    return _ZONE_HOURS.get(name or "", 0) * 3600 if offset is None else offset
