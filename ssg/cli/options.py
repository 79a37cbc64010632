"""The options that several commands share, and turning them into settings."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, get_args

import click

from ssg.model import Omission
from ssg.settings import SITE_FILE, Layout, Settings, Thoughts, load_settings

_F = TypeVar("_F", bound=Callable[..., Any])


def _choice(literal: object) -> click.Choice:
    return click.Choice(get_args(literal), case_sensitive=False)


def _together(*options: Callable[[Any], Any]) -> Callable[[_F], _F]:
    def decorate(function: _F) -> _F:
        for option in reversed(options):
            function = option(function)
        return function

    return decorate


theme_option = click.option("--theme", metavar="NAME|DIR", help="A theme's name (see `ssg theme list`) or its folder.")

display_options = _together(
    theme_option,
    click.option("--layout", type=_choice(Layout), help="Answers first (the default), or everything in its order."),
    click.option("--thoughts", type=_choice(Thoughts), help="Fold all thoughts, the long ones, or none."),
)

privacy_options = _together(
    click.option(
        "--omit",
        type=_choice(Omission),
        multiple=True,
        metavar="KIND",
        help=f"Leave out one of: {', '.join(get_args(Omission))}. Repeatable.",
    ),
    click.option("--omit-turns", metavar="LIST", help="Leave out these prompts and their replies, such as 2,5-7,10-."),
)

config_option = click.option(
    "--config",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help=f"The settings file. Default: {SITE_FILE} here, or else in or beside the content folder.",
)

all_option = click.option(
    "--all", "everything", is_flag=True, help="Build every conversation of a ChatGPT or Claude.ai export."
)

format_option = click.option(
    "--from", "format", metavar="FORMAT", help="Read logs as this format, without detecting it."
)


def settings_file(config: Path | None, content: Path | None = None) -> Path | None:
    """The settings file in force: the one named, the one here, or the one that goes with the content."""
    folder = content and (content if content.is_dir() else content.parent)
    places = [Path(), *([folder, folder.resolve().parent] if folder else [])]
    return config or next((place / SITE_FILE for place in places if (place / SITE_FILE).is_file()), None)


def settings_from(config: Path | None, content: Path | None = None, **flags: Any) -> Settings:
    """The settings file in force, with the command's flags laid over it."""
    return load_settings(settings_file(config, content), content=content, **flags)
