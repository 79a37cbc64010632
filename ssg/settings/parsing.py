"""Reads settings as people type them, and tells a slip by its line and the way out."""

from __future__ import annotations

import datetime as dt
import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from ssg.errors import SettingsError, suggest
from ssg.settings.tables import (
    SITE_FILE,
    NoteSettings,
    OwnShareSettings,
    PageSettings,
    RedactSettings,
    Settings,
    ShareSettings,
    Table,
    UserSettings,
    lifetime,
    turn_ranges,
)

_TOML_FORM = 'Write one `key = value` a line, with text in straight quotes: title = "Our chats".'
_TOML_ADVICE = {
    "Unescaped": "Put a path or a pattern with backslashes in single quotes.",
    "Invalid hex": "Put a path or a pattern with backslashes in single quotes.",
    "Cannot": "Set each key and each [table] only once, with all of a key's values in one list.",
}
_PRIVACY_KEYS = ("draft", "unlisted", "omit", "omit_turns", "turns", "cut", "redact", "conversations")
_T = TypeVar("_T", bound=Table)


def read_toml(file: Path) -> tuple[dict[str, Any], str]:
    """A TOML file's table and its text."""
    import tomllib

    text = _read_text(file)
    try:
        return tomllib.loads(text), text
    except tomllib.TOMLDecodeError as error:
        line = int(found[1]) if (found := re.search(r"at line (\d+)", str(error))) else None
        typed = text.split("\n")[line - 1] if line else ""
        cause = str(error).partition(" (at ")[0]
        advice = next((advice for start, advice in _TOML_ADVICE.items() if cause.startswith(start)), _TOML_FORM)
        if re.search("[\xa0\u2018\u2019\u201c\u201d]", typed):
            advice = "The line has a curly quote or a no-break space: type plain ones."
        elif typed.lstrip().startswith("```"):
            advice = "Delete the ``` lines that were copied with the example."
        elif "\r" in typed.rstrip("\r"):
            advice = "Its lines end in CR alone. Save it with LF or CRLF."
        raise SettingsError(f"is not valid TOML: {cause}. {advice}", file, line) from error


def _read_text(file: Path) -> str:
    from json import detect_encoding

    try:
        data = file.read_bytes()
        return data.decode(detect_encoding(data))
    except OSError as error:
        raise SettingsError(f"cannot be read: {error.strerror}.", file) from error
    except UnicodeDecodeError as error:
        raise SettingsError("is not UTF-8 text. Save it as UTF-8.", file) from error


def key_of(written: str) -> str:
    """The key that is meant, however it is spelt."""
    return written.lower().replace("-", "_")


def spelling_in(table: Iterable[str], key: str) -> str:
    """`key` as this table spells it, or as it is if the table lacks it."""
    return next((written for written in table if key_of(written) == key), key)


def line_of(text: str, *path: str) -> int | None:
    """The line of a key in a TOML text, whether it stands under a [table], after a dot or within braces."""
    start, line = 0, None
    for key in path:
        name = "[-_]".join(map(re.escape, key_of(key).split("_")))
        pattern = re.compile(
            rf"""(?im)(?:^[ \t]*+#.*)|(?:^|[.,{{])[ \t]*+\[{{0,2}} ?["']?({name})["']?[ \t]*+(?=[=.\]])"""
        )
        if found := next((match for match in pattern.finditer(text, start) if match[1]), None):
            start, line = found.end(), text.count("\n", 0, found.end()) + 1
    return line


def read_table(file: Path, table: type[_T]) -> _T:
    """A settings file as one of the tables."""
    values, text = read_toml(file)
    return as_table(values, table, str(file), text)


def as_table(values: Mapping[str, Any], table: type[_T], file: str, text: str, *under: str) -> _T:
    """Check `values` key by key. To find a fault's line, `text` is their file's, and `under` names their table."""
    types = {field.name: field.type for field in msgspec.structs.fields(table)} if values else {}
    result: dict[str, Any] = {}
    for written, value in values.items():
        key = key_of(written)
        try:
            if key not in types:
                raise ValueError(_misplaced(key, table) or f"unknown setting '{written}'. {suggest(key, types)}")
            if key in result:
                raise ValueError("is set twice, in different spellings.")
            if key == "redact" and isinstance(value, dict):
                rules = as_table(value, RedactSettings, file, text, key)
                result[key] = _with_listed_strings(rules, Path(file).parent)
            elif key == "share" and isinstance(value, dict):
                result[key] = as_table(value, types[key], file, text, key)
            elif key == "notes":
                result[key] = tuple(
                    _note(note, file, text) for note in (value if isinstance(value, list | tuple) else [value])
                )
            else:
                meant = _as_meant(key, value, msgspec.inspect.type_info(types[key]))
                result[key] = msgspec.convert(_checked(key, meant), types[key])
        except (ValueError, msgspec.ValidationError) as error:
            cause = str(error)
            if isinstance(error, msgspec.ValidationError):
                cause = _expected(msgspec.inspect.type_info(types[key]))
            line = line_of(text, *under, written)
            raise SettingsError(f"{key}: {cause}" if key in types else cause, file, line) from error
    return table(**result)


def listed_files(file: Path) -> list[Path]:
    """What `from_file` names in a settings file, even if those are missing or its other settings are at fault."""
    with suppress(SettingsError):
        table = read_toml(file)[0]
        rules = table.get(spelling_in(table, "redact"))
        if isinstance(rules, dict):
            names = rules.get(spelling_in(rules, "from_file"), [])
            return _beside(file.parent, map(str, names if isinstance(names, list) else [names]))
    return []


def _beside(folder: Path, names: Iterable[str]) -> list[Path]:
    return [(folder / Path(name).expanduser()).absolute() for name in names]


def _with_listed_strings(rules: RedactSettings, folder: Path) -> RedactSettings:
    """A file that is missing is an error, since without it the strings would be published."""
    files = _beside(folder, rules.from_file)
    if missing := next((file for file in files if not file.is_file()), None):
        raise SettingsError(
            "is missing, and `from_file` names it. Nothing is published without the strings that it hides. "
            "Put it there; in CI, write it from a secret.",
            missing,
        )
    lines = (line.strip() for file in files for line in _read_text(file).splitlines())
    return msgspec.structs.replace(
        rules, strings=(*rules.strings, *filter(None, lines)), from_file=tuple(map(str, files))
    )


def _note(value: Any, file: str, text: str) -> NoteSettings:
    note = as_table(value, NoteSettings, file, text, "notes") if isinstance(value, dict) else NoteSettings()
    if not (note.at and note.text.strip()):
        raise ValueError('each needs a [[notes]] line, with at = "ANCHOR" and text = "..." below it.')
    return note


def _expected(kind: msgspec.inspect.Type) -> str:
    """How to write a value of this type."""
    info = msgspec.inspect
    match kind:
        case info.UnionType():
            return _expected(kind.types[0])
        case info.BoolType():
            return "must be true or false, without quotes."
        case info.IntType():
            return f"must be a whole number from {kind.ge or 0} up, without quotes."
        case info.VarTupleType():
            return 'must be a list of texts, such as ["one", "two"].'
        case info.DateTimeType():
            return "must be a date, such as 2026-03-31."
        case info.StrType():
            return "must be text, in quotes."
        case _:
            return "must be a table: its name in [brackets], with its keys on the lines below."


def _misplaced(key: str, table: type[Table]) -> str:
    """Advice for a key that is right, but in another file or table."""
    if table is ShareSettings and key in OwnShareSettings.__struct_fields__:
        return f"'{key}' names a program to run, so it is taken only from your own settings, never from a site's."
    if table is RedactSettings and key == "redact":
        return "this line is under [redact] already. Delete the `redact.` before its key."
    if (
        table in (RedactSettings, ShareSettings, OwnShareSettings, NoteSettings)
        and key in Settings.__struct_fields__ + PageSettings.__struct_fields__
    ):
        return f"'{key}' belongs above the first [table] of this file. Move it up."
    if table is UserSettings:
        return f"only [redact] and [share] belong in this file. Put '{key}' in a site's {SITE_FILE}."
    if key in RedactSettings.__struct_fields__:
        return f"'{key}' belongs under [redact]."
    if key in PageSettings.__struct_fields__:
        return f"'{key}' is a setting of one page. Put it in NAME.toml, beside the log NAME."
    return (
        f"'{key}' is a setting of the whole site. Put it in {SITE_FILE}." if key in Settings.__struct_fields__ else ""
    )


def _as_meant(key: str, value: Any, expected: msgspec.inspect.Type) -> Any:
    """Accept the other ways in which people write a value: one item for a list, any letter case, a date as text."""
    info = msgspec.inspect
    if isinstance(expected, info.UnionType):
        expected = expected.types[0]
    if isinstance(expected, info.VarTupleType):
        items = value if isinstance(value, list | tuple) else [value]
        return [_as_meant(key, item, expected.item_type) for item in items]
    if isinstance(expected, info.LiteralType):
        word = str(value).strip().lower().replace("_", "-")
        if word not in expected.values:
            raise ValueError(f"'{value}' is not a choice. {suggest(word, map(str, expected.values))}")
        return word
    if isinstance(expected, info.DateTimeType):
        return _moment(value)
    if key in ("omit_turns", "turns") and isinstance(value, list | tuple):
        return ",".join(map(str, value))
    if isinstance(expected, info.StrType) and type(value) is int:
        return str(value)
    if isinstance(expected, info.IntType | info.BoolType) and isinstance(value, str):
        return msgspec.convert(value.strip(), int if isinstance(expected, info.IntType) else bool, strict=False)
    return value


def _moment(value: Any) -> dt.datetime:
    """A date or time as written. Without a zone it stays naive, and is shown as written."""
    if isinstance(value, str):
        from dateutil import parser

        try:
            readings = {
                parser.parse(value, dayfirst=first, default=dt.datetime(2000 + first, 1, 1))
                for first in ((False,) if re.match(r"\s*\d{4}", value) else (False, True))
            }
        except (ValueError, OverflowError):
            readings = set()
        if len(readings) != 1:
            raise ValueError(f"'{value}' is {'ambiguous' if readings else 'not a date'}. Write it as 2026-03-31.")
        return readings.pop()
    if isinstance(value, dt.date) and not isinstance(value, dt.datetime):
        return dt.datetime.combine(value, dt.time())
    return value


def _anchor(link: Any) -> Any:
    """An anchor, or a whole link to it."""
    return link.strip().rpartition("#")[2] if isinstance(link, str) else link


def _fact(name: str, value: Any) -> str:
    """A fact's value, as text. A key that was meant to keep something back must not end up as a fact."""
    if key_of(name) in _PRIVACY_KEYS:
        raise ValueError(f"'{name}' belongs above the first [table] of this file. Move it up.")
    if isinstance(value, dict):
        raise ValueError(f"'{name}' must be text, a number, a date or a list of those.")
    if isinstance(value, list | tuple):
        return ", ".join(_fact("", item) for item in value)
    return str(value).lower() if isinstance(value, bool) else str(value)


def _checked(key: str, value: Any) -> Any:
    """Hold a value to what its type cannot say."""
    if key == "cut":
        return [_anchor(link) for link in value]
    if key == "at":
        return _anchor(value)
    if key == "facts" and isinstance(value, dict):
        return {name: _fact(name, fact) for name, fact in value.items()}
    if key in ("put", "delete"):
        needed = "{file}" if key == "put" else "{name}"
        if not any(needed in str(argument) for argument in value[1:]):
            raise ValueError(f'must list a program and its arguments, such as ["my-tool", "{needed}"]. No shell runs.')
    if key == "patterns":
        for number, pattern in enumerate(value, 1):
            try:
                re.compile(str(pattern))
            except re.error as error:
                raise ValueError(
                    f"pattern {number} is not a regular expression: {error}. Plain text goes in `strings`."
                ) from error
    elif not isinstance(value, str):
        pass
    elif key in ("omit_turns", "turns"):
        turn_ranges(value)
    elif key == "timezone" and value != "UTC":
        from zoneinfo import available_timezones

        zones = {zone.lower(): zone for zone in available_timezones()}
        if value.lower() not in zones:
            hint = suggest(value, zones.values())
            hint = hint if hint.startswith("Did") else "Use a name such as Europe/Paris."
            raise ValueError(f"'{value}' is not a time zone. {hint}")
        return zones[value.lower()]
    elif key == "expires" and value:
        lifetime(value)
    elif key == "bucket" and value:
        if not (found := re.fullmatch(r"(?:s3://)?([\w.-]+(?:/.*)?)", value.strip(), re.IGNORECASE)):
            raise ValueError("must be written as s3://NAME/PREFIX. An endpoint goes in your AWS profile.")
        return f"s3://{found[1].rstrip('/')}/"
    elif key == "language" and value:
        if not re.fullmatch(r"[A-Za-z]{2,3}(?:[-_][A-Za-z0-9]{2,8}){0,3}", value.strip()):
            raise ValueError(f"'{value}' is not the code of a language. Write one such as en, pt-BR or ar.")
        return value.strip().replace("_", "-")
    elif key == "base_url" and value:
        if not re.fullmatch(r"https?://[^\s/?#]+[^\s?#]*", value, re.IGNORECASE):
            raise ValueError(f"'{value}' is not the address of a site. Write it as https://example.org/chats/.")
        return value.rstrip("/") + "/"
    return value
