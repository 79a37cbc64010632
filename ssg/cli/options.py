"""The options that several commands share."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, get_args

import click

from ssg.model import Omission
from ssg.settings import SITE_FILE, Layout, Thoughts

_F = TypeVar("_F", bound=Callable[..., Any])


def _choice(literal: object) -> click.Choice:
    return click.Choice(get_args(literal), case_sensitive=False)


def _kinds(ctx: click.Context, param: click.Parameter, given: tuple[str, ...]) -> tuple[str, ...]:
    """Each `--omit` may be a list, as `--omit-turns` and `--skip` may."""
    words = (word for text in given for word in text.replace(",", " ").split() or [text])
    return tuple(_choice(Omission).convert(word, param, ctx) for word in words)


def _turns(_ctx: click.Context, _param: click.Parameter, given: tuple[str, ...]) -> str | None:
    return ",".join(given) if given else None


def together(*options: Callable[[Any], Any]) -> Callable[[_F], _F]:
    def decorate(function: _F) -> _F:
        for option in reversed(options):
            function = option(function)
        return function

    return decorate


def text_or_json_option(name: str, help: str) -> Callable[[_F], _F]:
    """`--format`, for a command that prints a report. `name` is that of the command's parameter."""
    kinds = click.Choice(["text", "json"], case_sensitive=False)
    return click.option("--format", name, type=kinds, default="text", help=help)


theme_option = click.option("--theme", metavar="NAME|DIR", help="A theme's name (see `ssg theme list`) or its folder.")

display_options = together(
    theme_option,
    click.option("--layout", type=_choice(Layout), help="Answers first (the default), or everything in its order."),
    click.option("--thoughts", type=_choice(Thoughts), help="Fold all thoughts, the long ones, or none."),
)

privacy_options = together(
    click.option(
        "--omit",
        callback=_kinds,
        multiple=True,
        metavar="KIND",
        help=f"Leave out any of: {', '.join(get_args(Omission))}. Repeatable.",
    ),
    click.option(
        "--omit-turns",
        callback=_turns,
        multiple=True,
        metavar="LIST",
        help="Leave out these prompts and their replies, such as 2,5-7,10-. Repeatable.",
    ),
)

place_options = together(
    click.option(
        "--turns",
        callback=_turns,
        multiple=True,
        metavar="LIST",
        help="Keep only these prompts and their replies, such as 3-5. Repeatable.",
    ),
    click.option(
        "--cut",
        metavar="ANCHOR",
        multiple=True,
        help="Leave out the call, thought or message with this # link. Repeatable.",
    ),
)

choice_options = together(
    click.option("--match", metavar="TEXT", help="Take the conversation with this in the title."),
    click.option("--id", "identity", metavar="ID", help="Take the conversation with this id."),
)

config_option = click.option(
    "--config",
    metavar="FILE",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help=f"The settings file. Default: the nearest {SITE_FILE}.",
)

last_option = click.option("--last", is_flag=True, help="Take the newest session of the project that you are in.")

all_option = click.option(
    "--all", "everything", is_flag=True, help="Take every conversation of an export of someone's history."
)

max_chars_option = click.option(
    "--max-chars", type=click.IntRange(min=1), metavar="N", help="Fit Markdown to this length, by dropping detail."
)

format_option = click.option(
    "--from", "format", metavar="FORMAT", help="Skip detection, and read logs as this: claude-code, codex, and so on."
)

page_options = together(
    last_option, choice_options, display_options, privacy_options, place_options, format_option, config_option
)
"""Those of every command that makes one file of one conversation."""
