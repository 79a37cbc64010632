"""`ssg outline`: print a page's structure."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import click

from ssg.cli import console
from ssg.cli.logs import open_log, require_file
from ssg.cli.options import config_option, display_options, format_option, place_options, privacy_options
from ssg.cli.site import page_flags, settings_from
from ssg.errors import SourceError, UsageError
from ssg.gate import Choice
from ssg.system.garbage import free_young_cycles


@click.command("outline", short_help="Print the structure of a log's page, or of a built page.")
@click.argument("file", metavar="LOG|PAGE", type=click.Path(path_type=Path, allow_dash=True))
@display_options
@privacy_options
@place_options
@format_option
@config_option
def command(file: Path, config: Path | None, **flags: Any) -> None:
    """Print a page's turns, folds, labels and states as indented text.

    Give an HTML page, or a log to see the page that it would make. The outline is the same in every theme and holds no
    ids or times, so it is the thing to snapshot and diff.
    """
    from ssg.check.document import Document
    from ssg.check.files import is_page, read_text
    from ssg.check.outline import outline

    advice = "Name one log or one HTML page."
    file = require_file(file, if_folder=advice, if_missing=advice)
    if is_page(file) and (given := [name for name, value in flags.items() if value]):
        flag = "from" if given[0] == "format" else given[0].replace("_", "-")
        raise UsageError(f"is already built, so --{flag} cannot change it. Name its log.", file)
    for html in [read_text(file)] if is_page(file) else list(_pages(file, config, **flags)):  # The log is let go first.
        free_young_cycles()
        try:
            document = Document.without_colours(html)
        except SourceError as error:
            raise SourceError(error.problem.message, file, error.problem.line) from error
        if not document.kind and not document.nodes:
            raise UsageError("has no transcript in it. Name a page that ssg built, or a log.", file)
        console.emit(outline(document))


def _pages(file: Path, config: Path | None, format: str | None, **flags: Any) -> Iterator[str]:
    """The page of each conversation in a log."""
    from ssg.rendering import Renderer, load_theme

    own = page_flags(flags)
    log = open_log(file, settings_from(config, file, **flags), format, own)
    settings = log.in_force()
    renderer, found = Renderer(load_theme(settings.theme, settings.theme_options), settings), False
    for conversation in log.conversations(Choice(everything=True)):
        found = True
        yield renderer.single_file(conversation.clear())
    for problem in log.problems():
        console.report(problem)
    if not found:
        raise SourceError("holds no conversation of its own, so there is nothing to outline.", file)
