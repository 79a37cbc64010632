"""`ssg add`."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import click
from msgspec.structs import replace

from ssg.add import Added, ContentFolder
from ssg.cli import console
from ssg.cli.logs import missed_turns, require_file, require_one_way, row_of, sessions
from ssg.cli.options import all_option, config_option, format_option, last_option, privacy_options
from ssg.cli.outcome import report_option
from ssg.cli.pick import pick
from ssg.cli.site import settings_from
from ssg.errors import OutputError, Problem, SettingsError, SourceError, UsageError
from ssg.gate.clearing import is_chosen
from ssg.model import Transcript
from ssg.readers import read
from ssg.redact import redact, report_line, summary, warm_up
from ssg.settings import PageSettings, RedactSettings, for_page, load_page_settings

_OUTCOMES = {"added": "Added", "updated": "Updated", "unchanged": "Already up to date:"}


@dataclass(frozen=True, slots=True)
class Choice:
    """Which conversations the flags ask for."""

    matches: Sequence[str] = ()
    ids: Sequence[str] = ()
    everything: bool = False
    met: set[str] = field(default_factory=set)

    def __bool__(self) -> bool:
        return bool(self.matches or self.ids or self.everything)

    def takes(self, transcript: Transcript) -> bool:
        met = [text for text in self.matches if is_chosen(transcript, text)]
        met += (key for key in self.ids if key.strip().lower() == transcript.id.lower())
        self.met.update(met)
        return bool(met) or self.everything or not self


@click.command("add", short_help="Store cleaned copies of logs in the content folder.")
@click.argument("logs", metavar="[LOG]...", nargs=-1, type=click.Path(path_type=Path))
@last_option
@click.option(
    "--to",
    metavar="CONTENT",
    type=click.Path(file_okay=False, path_type=Path),
    help="Store in this folder, not the site's content folder.",
)
@click.option(
    "--match", "matches", metavar="TEXT", multiple=True, help="Take conversations with this in the title. Repeatable."
)
@click.option("--id", "ids", metavar="ID", multiple=True, help="Take the conversation with this id. Repeatable.")
@all_option
@privacy_options
@click.option("--unlisted", is_flag=True, help="Keep the page out of every index, under a name that cannot be guessed.")
@click.option("--force", is_flag=True, help="Replace the log's earlier copy even if that was edited.")
@format_option
@report_option
@config_option
def command(
    logs: tuple[Path, ...],
    last: bool,
    to: Path | None,
    matches: tuple[str, ...],
    ids: tuple[str, ...],
    everything: bool,
    unlisted: bool,
    force: bool,
    format: str | None,
    report: bool,
    config: Path | None,
    **flags: Any,
) -> None:
    """Store a copy of each LOG, without its secrets, in the content folder. Nothing is uploaded.

    With no LOG, choose from your recent sessions. Adding a log again updates its copy.
    """
    require_one_way(last, logs)
    if everything and not logs:
        raise UsageError("--all takes every conversation of an export. Name the export too.")
    for log in logs:
        instead = "or run `ssg add` alone to pick from your recent sessions."
        require_file(log, if_folder=f"Name the logs in it, {instead}", if_missing=f"Check the path, {instead}")
    warm_up()
    settings = settings_from(config, to, **flags)
    choice = Choice(matches, ids, everything)
    wanted = choice.takes if choice else None
    logs = tuple(dict.fromkeys(logs)) or sessions("add", settings.redact, last=last, wanted=wanted, many=True)
    folder = ContentFolder(settings, unlisted=unlisted, force=force)
    stored: list[Path] = []
    failed = False
    for log in logs:
        problems: list[Problem] = []
        rules = settings.redact
        try:
            own = load_page_settings(log)
            rules = for_page(settings, own).redact
            for transcript, page in _chosen(log, (format or own.format).lower(), own, choice, rules, problems):
                problems += (Problem(text, str(log)) for text in missed_turns(transcript, flags["omit_turns"]))
                try:
                    stored.append(_tell(folder.add(transcript, log, page), report))
                except (OutputError, SettingsError) as error:
                    console.report(error.problem)
                    failed = True
        except SourceError as error:
            problems.append(error.problem)
        if stored and log.resolve().is_relative_to(Path(settings.content).resolve()):
            problems.append(Problem("lies in the content folder, so it is built too. Move it elsewhere.", str(log)))
        for problem, message in zip(problems, redact([item.message for item in problems], rules)[0], strict=True):
            console.report(Problem(message, problem.file, problem.line, problem.severity))
            failed = failed or problem.severity == "error"
    unmet = [wish for wish in (*matches, *ids) if wish not in choice.met]
    for wish in unmet:
        console.report(Problem(f"No conversation matches '{wish}'. Leave that out to see a list.", severity="error"))
    if stored:
        console.say(_next_step(stored, to, config))
    if failed or unmet or not stored:
        raise SystemExit(1)


def _chosen(
    log: Path, format: str, own: PageSettings, choice: Choice, rules: RedactSettings, problems: list[Problem]
) -> Iterator[tuple[Transcript, PageSettings]]:
    """The conversations to store, one at a time, each with its settings."""
    reading = read(log, format=format)
    choice = choice or Choice(own.conversations)
    picked = None
    if reading.personal and not choice:
        rows = [row_of(transcript) for transcript in reading.transcripts]
        if len(rows) > 1:
            listed = redact(rows, rules)[0]
            picked = {rows[index] for index in pick(listed, otherwise="Choose with --match TEXT, --id ID or --all.")}
        reading = read(log, format=format)
    transcripts = reading.transcripts
    transcript = next(transcripts, None)
    if transcript is None and reading.side_file:
        raise SourceError("belongs to another log, as a subagent's does. Add the main log, and this comes along.", log)
    while transcript:
        following = next(transcripts, None)
        if following:  # A title or a slug would name the whole file, not each conversation in it.
            own = replace(own, title="", slug="")
        if choice.takes(transcript) and (picked is None or row_of(transcript) in picked):
            yield transcript, own
        transcript = following
    problems += reading.warnings


def _tell(added: Added, report: bool) -> Path:
    for finding in added.findings if report else ():
        console.say(report_line(str(added.file), finding).replace("\n", "\\n"))
    console.say("; ".join(filter(None, (f"{_OUTCOMES[added.outcome]} {added.file}", summary(added.findings)))) + ".")
    if added.still_omitted:
        left = ", ".join(added.still_omitted)
        console.say(f"Still left out, as before: {left}. To bring that back, delete the copy and add the log again.")
    return added.file


def _next_step(stored: list[Path], to: Path | None, config: Path | None) -> str:
    folder = f" {console.typed(to)}" if to else ""
    flag = f" --config {console.typed(config)}" if config else ""
    alone = f", or `ssg page {console.typed(stored[0])}{flag}` for one file to send" if len(stored) == 1 else ""
    return f"Next: `ssg build{folder}{flag}` for the site{alone}."
