"""`ssg page`."""

import dataclasses
from collections.abc import Callable
from itertools import islice
from pathlib import Path
from typing import Any

import click

from ssg.cli.logs import missed_turns, require_file, require_one_way, row_of, sessions
from ssg.cli.options import config_option, display_options, format_option, last_option, privacy_options
from ssg.cli.outcome import finish, report_option, strict_option
from ssg.cli.pick import pick
from ssg.cli.site import settings_from
from ssg.cli.target import write_page
from ssg.errors import Problem, SourceError, UsageError
from ssg.gate.clearing import clear, is_chosen, public_settings, title_of
from ssg.model import Transcript
from ssg.readers import read
from ssg.redact import redact, warm_up
from ssg.settings import RedactSettings, for_page, load_page_settings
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
@click.option("--match", metavar="TEXT", help="Take the conversation with this in the title.")
@click.option("--id", "identity", metavar="ID", help="Take the conversation with this id.")
@format_option
@strict_option
@report_option
@config_option
def command(
    log: Path | None,
    last: bool,
    target: str | None,
    match: str | None,
    identity: str | None,
    format: str | None,
    strict: bool,
    report: bool,
    config: Path | None,
    **flags: Any,
) -> None:
    """Turn LOG into one HTML file, with its styles and images inside, ready to send.

    With no LOG, choose from your recent sessions.
    """

    def wanted(transcript: Transcript) -> bool:
        has_id = not identity or transcript.id.lower() == identity.strip().lower()
        return has_id and (not match or is_chosen(transcript, match))

    require_one_way(last, log)
    if named := log:
        require_file(
            named,
            if_folder="Name one log, or make a site of the folder with `ssg build`.",
            if_missing="Check the path, or run `ssg page` alone to pick from your recent sessions.",
        )
    warm_up()
    settings = settings_from(config, named, **flags)
    log = named or sessions("page", settings.redact, last=last, wanted=wanted if match or identity else None)[0]
    own = load_page_settings(log)
    rules = for_page(settings, own).redact
    transcript, warnings, several = _choose(log, (format or own.format).lower(), wanted, rules)
    warnings += map(Problem, missed_turns(transcript, flags["omit_turns"]))
    name = log.name.encode(errors="replace").decode()
    from ssg.rendering import Renderer, load_theme

    settings = public_settings(settings)[0]
    ready = clear(transcript, settings, own, name=name, warnings=warnings, several=several)
    html = Renderer(load_theme(settings.theme, settings.theme_options), settings).single_file(ready)
    file = ready.page.url.rpartition("/")[2]
    if not named and not own.slug:  # Agents name their logs by id.
        file = f"{conversation_name(ready.page.title or title_of(ready.transcript), '')}.html"
    done = write_page(html, target, file, log)
    shown = str(log.parent / ready.name)
    problems = [dataclasses.replace(problem, file=problem.file or shown) for problem in ready.warnings]
    finish(done, problems, [(shown, finding) for finding in ready.findings], strict=strict, report=report)


def _choose(
    log: Path, format: str, wanted: Callable[[Transcript], bool], rules: RedactSettings
) -> tuple[Transcript, list[Problem], bool]:
    """The conversation meant, the reader's warnings, and whether the file has others. Few are in memory at once."""
    reading = read(log, format=format)
    first: Transcript | None = None
    places: list[int] = []
    rows: list[tuple[str, str, str]] = []
    total = 0
    for total, transcript in enumerate(reading.transcripts, 1):
        if wanted(transcript):
            first = first or transcript
            places.append(total - 1)
            rows.append(row_of(transcript))
    warnings = [dataclasses.replace(w, file="" if w.file == str(log) else w.file) for w in reading.warnings]
    if not total:
        if reading.side_file:
            cause = "belongs to another log, as a subagent's does. Name the main log, and this is shown within it."
        elif format:
            cause = f"holds no messages in the {format} format. Leave out --from, and the format is detected."
        else:
            cause = "holds no messages, so there is no page to make. Name another log."
        raise SourceError(cause, log)
    if not first:
        raise UsageError("has no such conversation. Leave out --match and --id to see them all.", log)
    if len(rows) > 1:
        listed = redact(rows, rules)[0]
        (index,) = pick(listed, many=False, otherwise="Choose one of these conversations with --match TEXT or --id ID.")
        if index:
            first = next(islice(read(log, format=format).transcripts, places[index], None), None)
            if not first or title_of(first) != rows[index][2]:
                raise SourceError("changed in the meantime. Run the command again.", log)
    return first, warnings, total > 1
