"""`ssg page`."""

import dataclasses
import os
from collections.abc import Sequence
from itertools import islice
from pathlib import Path
from typing import Any

import click

from ssg.cli.options import config_option, display_options, format_option, privacy_options, settings_from
from ssg.cli.outcome import finish, report_option, strict_option
from ssg.cli.pick import pick
from ssg.errors import Problem, SourceError, UsageError
from ssg.model import Transcript
from ssg.readers import read
from ssg.redact import redact, warm_up
from ssg.settings import RedactSettings, for_page, load_page_settings, page_settings_file
from ssg.site.output import write_file
from ssg.site.page import is_chosen, single_file, title_of
from ssg.site.workers import rare_collections


@click.command("page", short_help="Make one self-contained HTML file from a log.")
@click.argument("log", type=click.Path(path_type=Path))
@click.option(
    "-o",
    "--output",
    "target",
    metavar="FILE|-",
    help="A file, a folder, or - for standard output. Default: the log's name with .html, here.",
)
@display_options
@privacy_options
@click.option("--match", metavar="TEXT", help="Of several conversations, take the one with this in its title.")
@click.option("--id", "identity", metavar="ID", help="Of several conversations, take the one with this id.")
@format_option
@strict_option
@report_option
@config_option
def command(
    log: Path,
    target: str | None,
    match: str | None,
    identity: str | None,
    format: str | None,
    strict: bool,
    report: bool,
    config: Path | None,
    **flags: Any,
) -> None:
    """Turn LOG into one HTML file, with its styles and images inside, ready to send."""
    if log.is_dir():
        raise UsageError("is a folder. Name one log, or make a site of the folder with `ssg build`.", log)
    if not log.is_file():
        state = (
            "is not an ordinary file. Save the log to one first" if log.exists() else "does not exist. Check the path"
        )
        raise UsageError(f"{state}, or run `ssg add` to pick from your recent sessions.", log)
    warm_up()
    settings, own = settings_from(config, log, **flags), load_page_settings(log)
    rules = for_page(settings, own).redact
    with rare_collections():
        transcript, warnings, several = _choose(log, (format or own.format).lower(), match, identity, rules)
        name = log.name.encode(errors="replace").decode()
        html, ready = single_file(transcript, settings, own, name=name, warnings=warnings, several=several)
    if target == "-":
        click.echo(html.encode(), nl=False)
    else:
        file = _file_for(target, ready.page.url.rpartition("/")[2], log)
        write_file(file, html.encode())
        target = str(file)
    shown = str(log.parent / ready.name)
    problems = [dataclasses.replace(problem, file=problem.file or shown) for problem in ready.warnings]
    done = "Wrote the page to standard output" if target == "-" else f"Wrote {target}"
    finish(done, problems, [(shown, finding) for finding in ready.findings], strict=strict, report=report)


def _choose(
    log: Path, format: str, match: str | None, identity: str | None, rules: RedactSettings
) -> tuple[Transcript, Sequence[Problem], bool]:
    """The conversation meant, the reader's warnings, and whether the file has others. Few are in memory at once."""
    reading = read(log, format=format)
    first: Transcript | None = None
    places: list[int] = []
    rows: list[tuple[str, str, str]] = []
    total = 0
    for total, transcript in enumerate(reading.transcripts, 1):
        if (not identity or transcript.id.lower() == identity.strip().lower()) and (
            not match or is_chosen(transcript, match)
        ):
            first = first or transcript
            places.append(total - 1)
            rows.append(
                (f"{transcript.started:%Y-%m-%d}" if transcript.started else "", transcript.id, title_of(transcript))
            )
    warnings = [dataclasses.replace(w, file="" if w.file == str(log) else w.file) for w in reading.warnings]
    if not total:
        side = "belongs to another log, such as a subagent's does. Name the main log, and this is shown within it."
        raise SourceError(side if reading.side_file else "holds no messages, so there is no page to make.", log)
    if not first:
        raise UsageError("has no such conversation. Leave out --match and --id to see them all.", log)
    if len(rows) > 1:
        listed = [(date, key, title[:70]) for date, key, title in redact(rows, rules)[0]]
        (index,) = pick(listed, many=False, otherwise="Choose one of these conversations with --match TEXT or --id ID.")
        if index:
            first = next(islice(read(log, format=format).transcripts, places[index], None), None)
            if not first or title_of(first) != rows[index][2]:
                raise SourceError("changed in the meantime. Run the command again.", log)
    return first, warnings, total > 1


def _file_for(target: str | None, name: str, log: Path) -> Path:
    file = Path(target or name)
    if target and (file.is_dir() or target.endswith(("/", os.sep))):
        file /= name
    if file.exists() and any(source.exists() and file.samefile(source) for source in (log, page_settings_file(log))):
        raise UsageError("is the log itself or its settings. Choose another name with -o.", file)
    return file
