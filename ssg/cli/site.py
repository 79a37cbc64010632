"""Finding the site that a command is about."""

import os
import stat
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import takewhile
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from ssg.cli import console
from ssg.errors import SettingsError
from ssg.settings import SITE_FILE, PageSettings, Settings, for_page, load_settings, page_settings, refuse_misnamed


def settings_file(config: Path | None = None, named: Path | None = None, *, announce: bool = True) -> Path | None:
    """The settings file in force, for a command that was given the path `named`. One from elsewhere is announced."""
    if config:
        return config
    file = _first_file(_places(named))
    if file != Path(SITE_FILE):
        refuse_misnamed(Path())
    if announce and file and file != Path(SITE_FILE):
        console.say(f"Using {file}.")
    return file


def settings_in(file: Path | None, content: Path | None = None, **flags: Any) -> Settings:
    """The settings in `file`, with the command's flags laid over them. A site's own folder stands for its content."""
    if is_site(content, file) and Path(load_settings(file).content).is_dir():
        content = None
    with _named_as_typed(flags):
        settings = with_rules_of(other_site(file, content), load_settings(file, content=content, **flags))
    if flags.get("theme") and settings.theme_options and settings.theme != load_settings(file).theme:
        from ssg.rendering.theme import options_for

        options = options_for(settings.theme, settings.theme_options, written_for=load_settings(file).theme)
        return replace(settings, theme_options=options)
    return settings


def other_site(file: Path | None, named: Path | None) -> Path | None:
    """The settings file of the site in which `named` lies, if `file` won over it by being in the current folder."""
    other = _first_file(_places_above(named)) if file == Path(SITE_FILE) else None
    return None if other and other.samefile(SITE_FILE) else other


def with_rules_of(other: Path | None, settings: Settings) -> Settings:
    """`settings`, also leaving out what the site of the `other` file does. What that site allows is not taken."""
    if not other:
        return settings
    theirs = load_settings(other)
    hidden = replace(theirs.redact, allow=(), off=())
    return for_page(settings, PageSettings(omit=theirs.omit, omit_turns=theirs.omit_turns, redact=hidden))


def page_flags(flags: dict[str, Any]) -> PageSettings:
    """Take from `flags` those that name places in one log."""
    given = {key: flags.pop(key) for key in ("omit_turns", "turns", "cut")}
    with _named_as_typed(given):
        return page_settings(**given)


@contextmanager
def _named_as_typed(flags: dict[str, Any]) -> Iterator[None]:
    try:
        yield
    except SettingsError as error:
        key, _, cause = error.problem.message.partition(": ")
        if error.problem.file or key not in flags:
            raise
        raise SettingsError(f"--{key.replace('_', '-')}: {cause}") from error


def settings_from(config: Path | None, content: Path | None = None, **flags: Any) -> Settings:
    """Find the settings file, and read it."""
    file = settings_file(config, content)
    return with_sound_theme(settings_in(file, content, **flags), file)


def with_sound_theme(settings: Settings, file: Path | None) -> Settings:
    """Only here is it known which file named the theme, so a fault in that name or its options is told here."""
    if file and (settings.theme_options or settings.theme != Settings().theme):
        from ssg.rendering import load_theme

        load_theme(settings.theme, settings.theme_options, named_in=file)
    return settings


def is_site(folder: Path | None, file: Path | None) -> bool:
    """Whether `folder` is the one that has the settings file."""
    return bool(folder and file and folder.is_dir() and folder.samefile(file.parent))


def _first_file(places: Iterable[Path]) -> Path | None:
    files = (place / SITE_FILE for place in places)
    return next(filter(os.path.isfile, files), None)  # pathlib raises on a closed folder.


def _places(named: Path | None) -> Iterator[Path]:
    """Here, then from `named` up, and then from here up."""
    yield Path()
    yield from _places_above(named)
    for steps, _ in enumerate(_upwards(Path.cwd().parent), 1):
        yield Path(*[os.pardir] * steps)


def _places_above(named: Path | None) -> Iterator[Path]:
    """From `named` up, until that path joins the one from here."""
    here = Path.cwd()
    # As typed, and then where it leads: either a log or a content folder may be a link.
    for start in (os.path.abspath(named), os.path.realpath(named)) if named else ():  # noqa: PTH100 (keeps links)
        for folder in takewhile(lambda folder: not here.is_relative_to(folder), _upwards(Path(start))):
            yield folder.relative_to(here) if folder.is_relative_to(here) else folder


def _upwards(path: Path) -> Iterator[Path]:
    """`path` and its parents, short of a shared one such as /tmp, where anyone could have left settings and a theme."""

    def is_private(folder: Path) -> bool:
        try:
            return not folder.stat().st_mode & stat.S_ISVTX
        except OSError:
            return True

    return takewhile(is_private, (path, *path.parents))
