"""`ssg page`."""

from pathlib import Path
from typing import Any, get_args

import click

from ssg.cli.change_option import or_change
from ssg.cli.ending import finish, report_option, strict_option
from ssg.cli.formats import ENDINGS, Format, format_for, write
from ssg.cli.logs import one_conversation
from ssg.cli.options import max_chars_option, page_options
from ssg.cli.target import write_page
from ssg.cli.withheld import pass_on_to_copies, tell_still_withheld
from ssg.errors import UsageError
from ssg.gate.names import title_of
from ssg.urls import conversation_name


@click.command("page", short_help="Make one file from a log: a page, Markdown, an embed or JSON.")
@click.argument("log", required=False, type=click.Path(path_type=Path, allow_dash=True))
@click.option(
    "-o", "--output", "target", metavar="OUT", help="A file, a folder, or - for standard output. Default: a file here."
)
@click.option(
    "--format",
    "kind",
    type=click.Choice(get_args(Format), case_sensitive=False),
    help="Default: by the ending of OUT (.html, .md or .json), or else html.",
)
@max_chars_option
@page_options
@strict_option
@report_option
@or_change("page")
def command(
    log: Path | None,
    target: str | None,
    kind: Format | None,
    max_chars: int | None,
    strict: bool,
    report: bool,
    **options: Any,
) -> None:
    """Turn LOG into one file, ready to send. A page has its styles and images inside.

    With no LOG, choose from your recent sessions. A LOG of - is standard input.
    """
    kind = format_for(target, kind)
    if max_chars and kind != "markdown":
        raise UsageError("--max-chars fits Markdown. Add --format markdown.")
    conversation = one_conversation("page", log, **options)
    conversation.require_no_lost_edits()
    tell_still_withheld(conversation.still_withheld())
    pass_on_to_copies(conversation)
    source, cleared = conversation.log, conversation.clear()
    output = write(cleared, [kind], max_chars)
    output.tell_dropped(max_chars)
    name = cleared.page.url.rpartition("/")[2].removesuffix(".html")
    if log in (None, Path("-")) and not cleared.page.slug:  # Agents name their logs by id.
        name = conversation_name(cleared.page.title or title_of(cleared.transcript), "")
    name += ENDINGS[kind]
    done = write_page(output.texts[kind], target, name, source.path, source.in_force().redact.from_file)
    findings = [(str(source.folder / cleared.name), finding) for finding in cleared.findings]
    finish(done, source.problems(), findings, strict=strict, report=report, shortened=output.shortened)
