"""`ssg add`."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import click

from ssg.add import Added, ContentFolder
from ssg.cli import console
from ssg.cli.ending import problems_of, report_option, tell_findings
from ssg.cli.logs import open_log, require_file, require_one_way, sessions
from ssg.cli.options import all_option, config_option, format_option, last_option, place_options, privacy_options
from ssg.cli.pick import pick
from ssg.cli.site import page_flags, settings_file, settings_in
from ssg.errors import OutputError, Problem, SettingsError, SourceError, UsageError
from ssg.gate import Choice, OpenLog, summary, warm_up
from ssg.settings import Settings
from ssg.stamps import is_inside

_CHANGES = {"added": "Added", "updated": "Updated", "unchanged": "Already up to date:"}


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
@place_options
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
    own, file = page_flags(flags), settings_file(config, to)
    settings, choice = settings_in(file, **flags), Choice(matches, ids, everything)
    to = Path(settings_in(file, to).content) if to else None
    logs = tuple(dict.fromkeys(logs)) or sessions("add", settings, last=last, wanted=choice, many=True)
    stored: list[Path] = []
    failed = False
    waiting = partial(console.say, "Waiting for another `ssg add` to finish. Ctrl-C stops this one.")
    with ContentFolder(settings, to, unlisted=unlisted, force=force, on_wait=waiting) as folder:
        for log in logs:
            for result in _add(open_log(log, settings, format, own), folder, choice):
                if isinstance(result, Problem):
                    console.report(result)
                    failed |= result.severity == "error"
                else:
                    stored.append(_tell(result, report))
    for word in choice.unmet:
        console.report(Problem(f"No conversation matches '{word}'. Leave that out to see a list.", severity="error"))
    if stored:
        console.say(_next_step(stored, folder.root, settings, config))
    if failed or choice.unmet or not stored:
        raise SystemExit(1)


def _add(log: OpenLog, folder: ContentFolder, choice: Choice) -> Iterator[Added | Problem]:
    ask = partial(pick, otherwise="Choose with --match TEXT, --id ID or --all.")
    try:
        for conversation in log.conversations(choice, ask):
            try:
                yield folder.add(conversation)
            except (OutputError, SettingsError) as error:
                yield error.problem
    except SourceError as error:
        yield from problems_of(log, error.problem)
        return
    yield from problems_of(log)
    if log.turns and is_inside(log.path, folder.root):
        yield Problem("lies in the content folder, so it is built too. Move it elsewhere.", str(log.path))


def _tell(added: Added, report: bool) -> Path:
    if report:
        tell_findings((str(added.file), finding) for finding in added.findings)
    moved = ", which was moved there, so its page has a new URL" if added.moved else ""
    console.say(
        "; ".join(filter(None, (f"{_CHANGES[added.change]} {added.file}{moved}", summary(added.findings)))) + "."
    )
    if added.still_omitted:
        left = ", ".join(added.still_omitted)
        console.say(f"Still left out, as before: {left}. To bring that back, delete the copy and add the log again.")
    return added.file


def _next_step(stored: list[Path], root: Path, settings: Settings, config: Path | None) -> str:
    """A folder other than the site's needs an output of its own, as a build removes the pages that it does not make."""
    build, flag = "", f" --config {console.typed(config)}" if config else ""
    if root != Path(settings.content):
        own_output = f" -o {console.typed(f'{root.resolve().name}_out')}" if Path(settings.content).exists() else ""
        build = f" {console.typed(root)}{own_output}"
    alone = f", or `ssg page {console.typed(stored[0])}{flag}` for one file to send" if len(stored) == 1 else ""
    return f"Next: `ssg build{build}{flag}` for the site{alone}."
