"""The settings of a site and of one page, and reading them from TOML."""

from __future__ import annotations

import datetime as dt
import re
import tomllib
from collections.abc import Mapping
from os import PathLike, fspath
from pathlib import Path
from typing import Annotated, Any, Literal, TypeVar, get_args

import msgspec

from ssg.errors import SettingsError, suggest
from ssg.model import Omission

SITE_FILE = "ssg.toml"

Layout = Literal["answers", "timeline"]
Thoughts = Literal["folded", "long", "full"]
RedactClass = Literal["secret", "email", "home"]
Count = Annotated[int, msgspec.Meta(ge=0)]


class Table(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """Base of the TOML tables."""


class RedactSettings(Table, frozen=True, kw_only=True):
    """The `[redact]` table."""

    strings: tuple[str, ...] = ()
    patterns: tuple[str, ...] = ()
    allow: tuple[str, ...] = ()
    off: tuple[RedactClass, ...] = ()


class Settings(Table, frozen=True, kw_only=True):
    """`ssg.toml`, with any flags laid over it. docs/settings.md describes each key."""

    title: str = "Transcripts"
    description: str = ""
    content: str = "content"
    output: str = "site_out"
    base_url: str = ""
    search: bool = False
    index_size: Annotated[int, msgspec.Meta(ge=1)] = 100
    theme: str = "default"
    theme_options: dict[str, Any] = {}
    layout: Layout = "answers"
    thoughts: Thoughts | None = None
    long_thought_lines: Count = 30
    output_lines: Count = 400
    page_kb: Count = 1500
    timezone: str = "UTC"
    omit: tuple[Omission, ...] = ()
    omit_turns: str = ""
    redact: RedactSettings = RedactSettings()


class PageSettings(Table, frozen=True, kw_only=True):
    """`name.toml` beside a log. Where a display setting is None, the site's holds."""

    title: str = ""
    description: str = ""
    slug: str = ""
    tags: tuple[str, ...] = ()
    date: dt.datetime | None = None
    draft: bool = False
    unlisted: bool = False
    format: str = ""
    conversations: tuple[str, ...] = ()
    layout: Layout | None = None
    thoughts: Thoughts | None = None
    long_thought_lines: Count | None = None
    output_lines: Count | None = None
    page_kb: Count | None = None
    timezone: str | None = None
    omit: tuple[Omission, ...] = ()
    omit_turns: str = ""
    redact: RedactSettings = RedactSettings()


_DISPLAY = ("layout", "thoughts", "long_thought_lines", "output_lines", "page_kb", "timezone")
_TOML_FORM = 'Write one `key = value` a line, with text in straight quotes: title = "Our chats".'
_TOML_ADVICE = {
    "Unescaped": "Put a path or a pattern with backslashes in single quotes.",
    "Invalid hex": "Put a path or a pattern with backslashes in single quotes.",
    "Cannot": "Set each key and each [table] only once.",
}
_T = TypeVar("_T", bound=Table)


def load_settings(file: Path | None = None, **flags: Any) -> Settings:
    """Read `file`, if any, and lay the flags that are not None over it.

    Folders named in the file are relative to it. `omit` and `omit_turns` add to the file's, so that a flag never
    publishes what the file leaves out.
    """
    settings = Settings()
    if file:
        settings = _read(file, Settings)
        theme = file.parent / settings.theme
        settings = msgspec.structs.replace(
            settings,
            content=str(file.parent / Path(settings.content).expanduser()),
            output=str(file.parent / Path(settings.output).expanduser()),
            theme=str(
                _theme_folder(file.parent, settings.theme) or (theme if "/" in settings.theme else settings.theme)
            ),
        )
    given = {
        key: fspath(value) if isinstance(value, PathLike) else value
        for key, value in flags.items()
        if value is not None
    }
    parsed = _convert(given, Settings, "", "")
    changes = {key: getattr(parsed, key) for key in given}
    if "theme" in changes:
        changes["theme"] = str(_flagged_theme(parsed.theme, file))
    return msgspec.structs.replace(settings, **(changes | _tightened(settings, parsed)))


def load_page_settings(log: Path) -> PageSettings:
    """The settings beside `log`, or the defaults."""
    file = page_settings_file(log)
    return _read(file, PageSettings) if file.name != SITE_FILE and file.is_file() else PageSettings()


def page_settings_file(log: Path) -> Path:
    """`b.toml` for `b.jsonl`, and for `b.jsonl.zst`."""
    plain = log.with_suffix("") if log.suffix.lower() == ".zst" else log
    return plain.with_suffix(".toml")


def for_page(site: Settings, page: PageSettings) -> Settings:
    """The settings that hold for one page. Its `omit` and `[redact]` lists add to the site's."""
    display = {key: value for key in _DISPLAY if (value := getattr(page, key)) is not None}
    return msgspec.structs.replace(site, **display, **_tightened(site, page))


def turn_ranges(text: str) -> list[tuple[int, int | None]]:
    """Parse `2,5-7,10-` to inclusive ranges, an open end being None."""
    ranges: list[tuple[int, int | None]] = []
    for item in filter(None, re.split(r"[,\s]+", re.sub(r"\s*(?:-|–|\.\.)\s*", "-", text))):
        match = re.fullmatch(r"([0-9]{1,9})(-([0-9]{1,9})?)?", item)
        first = int(match[1]) if match else 0
        last = first if not match or not match[2] else int(match[3]) if match[3] else None
        if first < 1 or (last is not None and last < first):
            raise ValueError(f"'{item}' is not a turn or a range of turns. Count prompts from 1, as in \"2,5-7,10-\".")
        ranges.append((first, last))
    return ranges


def _tightened(base: Settings, more: Settings | PageSettings) -> dict[str, Any]:
    lists = {key: getattr(base.redact, key) + getattr(more.redact, key) for key in RedactSettings.__struct_fields__}
    return {
        "omit": tuple(kind for kind in get_args(Omission) if kind in base.omit + more.omit),
        "omit_turns": ",".join(filter(None, (base.omit_turns, more.omit_turns))),
        "redact": RedactSettings(**lists),
    }


def _theme_folder(base: Path, name: str) -> Path | None:
    """A theme of the site's own, named by its path or by its name under `themes/`."""
    return next((folder for folder in (base / name, base / "themes" / name) if (folder / "theme.toml").is_file()), None)


def _flagged_theme(name: str, file: Path | None) -> Path | str:
    """A path on the command line starts at the current folder, which need not be the site's."""
    if (Path(name) / "theme.toml").is_file():
        return name
    return _theme_folder(file.parent if file else Path(), name) or name


def read_toml(file: Path) -> tuple[dict[str, Any], str]:
    """A TOML file's table and its text."""
    from json import detect_encoding

    try:
        data = file.read_bytes()
        text = data.decode(detect_encoding(data))
    except OSError as error:
        raise SettingsError(f"cannot be read: {error.strerror}.", file) from error
    except UnicodeDecodeError as error:
        raise SettingsError("is not UTF-8 text. Save it as UTF-8.", file) from error
    try:
        return tomllib.loads(text), text
    except tomllib.TOMLDecodeError as error:
        line = int(found[1]) if (found := re.search(r"at line (\d+)", str(error))) else None
        pasted = line and re.search("[\xa0\u2018\u2019\u201c\u201d]", text.split("\n")[line - 1])
        cause = str(error).partition(" (at ")[0]
        advice = next((advice for start, advice in _TOML_ADVICE.items() if cause.startswith(start)), _TOML_FORM)
        hint = "The line has a curly quote or a no-break space: type plain ones." if pasted else advice
        raise SettingsError(f"is not valid TOML: {cause}. {hint}", file, line) from error


def _read(file: Path, table: type[_T]) -> _T:
    values, text = read_toml(file)
    return _convert(values, table, str(file), text)


def _convert(values: Mapping[str, Any], table: type[_T], file: str, text: str) -> _T:
    fields = {field.name: field for field in msgspec.inspect.type_info(table).fields}  # pyright: ignore[reportAttributeAccessIssue]
    types = {field.name: field.type for field in msgspec.structs.fields(table)} if values else {}
    result: dict[str, Any] = {}
    for written, value in values.items():
        key = written.lower().replace("-", "_")
        try:
            if key not in fields:
                raise ValueError(_misplaced(key, table) or f"unknown setting '{written}'. {suggest(key, fields)}")
            if key in result:
                raise ValueError("is set twice, in different spellings.")
            if key == "redact" and isinstance(value, dict):
                result[key] = _convert(value, RedactSettings, file, text)
            else:
                result[key] = msgspec.convert(_checked(key, _as_meant(key, value, fields[key].type)), types[key])
        except (ValueError, msgspec.ValidationError) as error:
            found = re.search(rf"""^[ \t]*(?:\[|redact\.)?["']?{re.escape(written)}\b""", text, re.MULTILINE)
            line = text.count("\n", 0, found.start()) + 1 if found else None
            cause = _expected(fields[key].type) if isinstance(error, msgspec.ValidationError) else str(error)
            raise SettingsError(f"{key}: {cause}" if key in fields else cause, file, line) from error
    return table(**result)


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
    if table is RedactSettings and key in Settings.__struct_fields__ + PageSettings.__struct_fields__:
        return f"'{key}' belongs above the first [table] of this file. Move it up."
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
    if key == "omit_turns" and isinstance(value, list | tuple):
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


def _checked(key: str, value: Any) -> Any:
    """Hold a value to what its type cannot say."""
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
    elif key == "omit_turns":
        turn_ranges(value)
    elif key == "timezone" and value != "UTC":
        from zoneinfo import available_timezones

        zones = {zone.lower(): zone for zone in available_timezones()}
        if value.lower() not in zones:
            hint = suggest(value, zones.values())
            hint = hint if hint.startswith("Did") else "Use a name such as Europe/Paris."
            raise ValueError(f"'{value}' is not a time zone. {hint}")
        return zones[value.lower()]
    elif key == "base_url" and value:
        if not re.fullmatch(r"https?://[^\s/?#]+[^\s?#]*", value, re.IGNORECASE):
            raise ValueError(f"'{value}' is not the address of a site. Write it as https://example.org/chats/.")
        return value.rstrip("/") + "/"
    return value
