"""`ssg review`."""

import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from ssg.cli import console
from ssg.cli.change_option import or_change
from ssg.cli.logs import one_conversation
from ssg.cli.options import (
    choice_options,
    config_option,
    format_option,
    last_option,
    place_options,
    privacy_options,
    text_or_json_option,
)
from ssg.cli.site import settings_from
from ssg.cli.withheld import pass_on_to_copies, tell_still_withheld
from ssg.errors import Problem, UsageError
from ssg.gate import find_sources
from ssg.settings import page_settings_file, with_user_rules

if TYPE_CHECKING:
    from ssg.review import Item


@click.command("review", short_help="List what to look at before you share a log or a site.")
@click.argument("path", metavar="[LOG|CONTENT]", required=False, type=click.Path(path_type=Path, allow_dash=True))
@last_option
@click.option(
    "--all",
    "everything",
    is_flag=True,
    help="List every item. In a folder, also review every conversation of an export.",
)
@click.option("--strict", is_flag=True, help="Exit with status 1 while anything is unresolved.")
@text_or_json_option("kind", "One screen of text (the default), or JSON for tools.")
@privacy_options
@place_options
@choice_options
@format_option
@config_option
@or_change("review")
def command(path: Path | None, everything: bool, strict: bool, kind: str, **options: Any) -> None:
    """Show what redaction removed, and what stayed but may matter, each with the setting that removes it.

    Name one log, or a folder of logs. Default: the site's content folder, or else one of your recent sessions.
    """
    from ssg.review import as_json, as_text

    is_of_one = options["last"] or options["match"] or options["identity"]
    if (path.is_dir() if path else not is_of_one) and (found := _of_site(path, everything, options)):
        items, problems, where = found
    else:
        items, problems, where = _of_log(path, options)
    console.emit(as_json(items) if kind == "json" else as_text(items, everything=everything))
    for problem in problems:
        console.report(problem)
    unresolved = any(item.unresolved for item in items)
    if unresolved and kind == "text":
        console.say(where)
    if any(problem.severity == "error" or (strict and problem.about_settings) for problem in problems):
        sys.exit(1)
    sys.exit(strict and unresolved)


def _of_log(log: Path | None, options: dict[str, Any]) -> tuple[Sequence["Item"], list[Problem], str]:
    from ssg.review.logs import review_of

    conversation = one_conversation("review", log, **options)
    items = review_of(conversation, conversation.clear())
    tell_still_withheld(conversation.still_withheld())
    pass_on_to_copies(conversation)
    file = page_settings_file(conversation.log.path)
    if log == Path("-"):
        where = "Give --cut ANCHOR to the next command; other settings go in ssg.toml."
    elif log or options["last"]:
        typed = console.typed(log) if log else "--last"
        where = f"Put settings in {file}, or click in `ssg serve {typed} --review --open`."
    else:
        where = f"Put settings in {file}."
    return items, conversation.log.problems(), where


def _of_site(
    folder: Path | None, everything: bool, options: dict[str, Any]
) -> tuple[Sequence["Item"], list[Problem], str] | None:
    """None if no folder is named and there is no site here."""
    from ssg.review.logs import review_site

    settings = settings_from(options["config"], folder, omit=options["omit"], omit_turns=options["omit_turns"])
    settings = with_user_rules(settings)
    if not Path(settings.content).is_dir():
        return None
    if flag := next((key for key in ("last", "turns", "cut", "match", "identity") if options[key]), ""):
        raise UsageError(f"--{'id' if flag == 'identity' else flag} is about one log. Name that, and not a folder.")
    if not (sources := find_sources(Path(settings.content), Path(settings.output))):
        raise UsageError("holds no logs. Name one, or take this project's newest with --last.", settings.content)
    items, problems = review_site(sources, settings, everything=everything, format=options["format"] or "")
    where = "Put a page's settings in NAME.toml beside its log, or click in `ssg serve --review --open`."
    return items, problems, where
