"""The settings in force: a site's file, with flags and then a page's own file laid over it."""

from __future__ import annotations

import os
from contextlib import suppress
from os import PathLike, fspath
from pathlib import Path
from typing import Any, get_args

import msgspec

from ssg.errors import SettingsError
from ssg.model import Omission
from ssg.settings.parsing import as_table, read_table, read_toml
from ssg.settings.tables import (
    MANIFEST,
    SITE_FILE,
    DestinationKind,
    Layout,
    NoteSettings,
    OwnShareSettings,
    PageSettings,
    RedactClass,
    RedactSettings,
    Settings,
    ShareSettings,
    Table,
    Thoughts,
    UserSettings,
    is_within,
    lifetime,
    turn_ranges,
)

__all__ = [
    "DISPLAY",
    "MANIFEST",
    "NO_TURNS",
    "SITE_FILE",
    "DestinationKind",
    "Layout",
    "NoteSettings",
    "OwnShareSettings",
    "PageSettings",
    "RedactClass",
    "RedactSettings",
    "Settings",
    "ShareSettings",
    "Table",
    "Thoughts",
    "combined",
    "for_page",
    "is_within",
    "lifetime",
    "load_page_settings",
    "load_settings",
    "load_user_settings",
    "page_settings",
    "page_settings_file",
    "read_toml",
    "rules_for_check",
    "turn_ranges",
    "user_settings_file",
    "with_user_rules",
]

DISPLAY = (
    "layout",
    "thoughts",
    "long_thought_lines",
    "output_lines",
    "page_kb",
    "timezone",
    "language",
    "system_prompt",
)
_NO_TURN = 999_999_999
NO_TURNS = str(_NO_TURN)
"""The `turns` of settings that have none in common."""


def load_settings(file: Path | None = None, **flags: Any) -> Settings:
    """Read `file`, if any, and lay the flags that are not None over it.

    Folders named in the file are relative to it. `omit` and `omit_turns` add to the file's, so that a flag never
    publishes what the file leaves out.
    """
    settings = Settings()
    if file:
        settings = read_table(file, Settings)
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
    parsed = as_table(given, Settings, "", "")
    changes = {key: getattr(parsed, key) for key in given}
    if "theme" in changes:
        changes["theme"] = str(_flagged_theme(parsed.theme, file))
    return msgspec.structs.replace(settings, **(changes | _combined(settings, parsed)))


def load_page_settings(log: Path) -> PageSettings:
    """The settings beside `log`, or the defaults."""
    file = page_settings_file(log)
    return read_table(file, PageSettings) if file.name != SITE_FILE and file.is_file() else PageSettings()


def user_settings_file() -> Path:
    """In the platform's folder for settings."""
    from platformdirs import user_config_path

    return user_config_path("transcript-ssg", appauthor=False) / SITE_FILE


def load_user_settings() -> UserSettings:
    """The user's own settings, or the defaults."""
    file = user_settings_file()
    if file.is_file():
        return read_table(file, UserSettings)
    refuse_misnamed(file.parent, "config.toml", "settings.toml")
    return UserSettings()


def refuse_misnamed(folder: Path, *guesses: str) -> None:
    """For a folder without a settings file. One under a wrong name is an error, since what it hides would be sent."""
    for name in (f"{SITE_FILE}.txt", SITE_FILE.upper(), *guesses):
        if os.path.isfile(folder / name):  # noqa: PTH113 (pathlib raises on a closed folder)
            cause = f"is not read, so its settings would do nothing. Rename it to {SITE_FILE}, or move it away."
            raise SettingsError(cause, folder / name)


def with_user_rules(site: Settings) -> Settings:
    """`site` with the `[redact]` of the user's own file, which holds for all that they store or send."""
    return for_page(site, PageSettings(redact=load_user_settings().redact))


def rules_for_check(site: Settings) -> RedactSettings:
    """The site's `[redact]`, with the values that its pages allow. Those may stand in the lists too."""
    allowed = list(site.redact.allow)
    for file in sorted(Path(site.content).rglob("*.toml")):
        with suppress(SettingsError):  # Another tool's file, or one whose log has no page.
            allowed += read_table(file, PageSettings).redact.allow
    return msgspec.structs.replace(site.redact, allow=tuple(dict.fromkeys(allowed)))


def page_settings(**flags: Any) -> PageSettings:
    """The flags that are not None, as a page's settings."""
    return as_table({key: value for key, value in flags.items() if value is not None}, PageSettings, "", "")


def page_settings_file(log: Path) -> Path:
    """`b.toml` for `b.jsonl`, and for `b.jsonl.zst`."""
    plain = log.with_suffix("") if log.suffix.lower() == ".zst" else log
    return plain.with_suffix(".toml")


def for_page(site: Settings, page: PageSettings) -> Settings:
    """The settings that hold for one page. Its `omit` and `[redact]` lists add to the site's."""
    display = {key: value for key in DISPLAY if (value := getattr(page, key)) is not None}
    return msgspec.structs.replace(site, **display, **_combined(site, page))


def combined(own: PageSettings, *others: PageSettings) -> PageSettings:
    """`own`, with the omissions, cuts and `[redact]` lists of the `others`, among them what those allow."""
    for other in others:
        own = msgspec.structs.replace(
            own,
            **_combined(own, other),
            draft=own.draft or other.draft,
            cut=tuple(dict.fromkeys(own.cut + other.cut)),
            turns=_common_turns(own.turns, other.turns),
            system_prompt=own.system_prompt if other.system_prompt is None else other.system_prompt,
        )
    return own


def _combined(base: Settings | PageSettings, more: Settings | PageSettings) -> dict[str, Any]:
    lists = {key: getattr(base.redact, key) + getattr(more.redact, key) for key in RedactSettings.__struct_fields__}
    return {
        "omit": tuple(kind for kind in get_args(Omission) if kind in base.omit + more.omit),
        "omit_turns": ",".join(filter(None, (base.omit_turns, more.omit_turns))),
        "redact": RedactSettings(**lists),
    }


def _common_turns(one: str, other: str) -> str:
    if not (one and other):
        return one or other
    pairs = ((max(a, c), min(b or _NO_TURN, d or _NO_TURN)) for a, b in turn_ranges(one) for c, d in turn_ranges(other))
    ends = ((first, last if last < _NO_TURN else "") for first, last in pairs if first <= last)
    return ",".join({str(first) if first == last else f"{first}-{last}": None for first, last in ends}) or NO_TURNS


def _theme_folder(base: Path, name: str) -> Path | None:
    """A theme of the site's own, named by its path or by its name under `themes/`."""
    return next((folder for folder in (base / name, base / "themes" / name) if (folder / "theme.toml").is_file()), None)


def _flagged_theme(name: str, file: Path | None) -> Path | str:
    """A path on the command line starts at the current folder, which need not be the site's."""
    if (Path(name) / "theme.toml").is_file():
        return name
    return _theme_folder(file.parent if file else Path(), name) or name
