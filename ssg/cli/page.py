"""`ssg page`."""

from pathlib import Path
from typing import Any

import click

from ssg.cli.ending import finish, problems_of, report_option, strict_option
from ssg.cli.logs import one_conversation
from ssg.cli.options import (
    choice_options,
    config_option,
    display_options,
    format_option,
    last_option,
    place_options,
    privacy_options,
)
from ssg.cli.target import write_page
from ssg.gate.names import title_of
from ssg.urls import conversation_name


@click.command("page", short_help="Make one self-contained HTML file from a log.")
@click.argument("log", required=False, type=click.Path(path_type=Path))
@last_option
@click.option(
    "-o",
    "--output",
    "target",
    metavar="OUT",
    help="A file, a folder, or - for standard output. Default: an .html file here.",
)
@display_options
@privacy_options
@place_options
@choice_options
@format_option
@strict_option
@report_option
@config_option
def command(log: Path | None, target: str | None, strict: bool, report: bool, **options: Any) -> None:
    """Turn LOG into one HTML file, with its styles and images inside, ready to send.

    With no LOG, choose from your recent sessions.
    """
    conversation = one_conversation("page", log, **options)
    from ssg.group import clipped
    from ssg.rendering import Renderer, load_theme, text

    settings, source = conversation.log.in_force(), conversation.log.path
    renderer = Renderer(load_theme(settings.theme, settings.theme_options), settings)
    text.warm_up()  # The scanner is still loading in its thread, and the gate would only wait for it.
    cleared = conversation.clear()
    name = cleared.page.url.rpartition("/")[2]
    if not log and not cleared.page.slug:  # Agents name their logs by id.
        name = f"{conversation_name(cleared.page.title or title_of(cleared.transcript), '')}.html"
    done = write_page(renderer.single_file(cleared), target, name, source)
    findings = [(str(source.parent / cleared.name), finding) for finding in cleared.findings]
    finish(done, problems_of(conversation.log), findings, strict=strict, report=report, shortened=clipped(cleared))
