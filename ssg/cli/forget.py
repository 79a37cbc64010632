"""`ssg forget`."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any, get_args

import click

from ssg.cli import console, pick
from ssg.cli.ending import counted
from ssg.cli.logs import memory_for, one_conversation
from ssg.cli.options import choice_options, config_option, format_option, last_option
from ssg.cli.site import settings_file, settings_in
from ssg.errors import SourceError, UsageError
from ssg.gate import Choice, Conversation, OpenLog, find_sources
from ssg.gate.forgetting import Forgetting, Part


@click.command("forget", short_help="Let ssg show again what you withheld from a conversation.")
@click.argument("log", metavar="[LOG|FOLDER]", required=False, type=click.Path(path_type=Path, allow_dash=True))
@last_option
@click.option(
    "--only",
    multiple=True,
    type=click.Choice(get_args(Part), case_sensitive=False),
    help="Forget only this kind of choice. Repeatable.",
)
@click.option("-y", "--yes", is_flag=True, help="Do not ask. Needed without a terminal.")
@choice_options
@format_option
@config_option
def command(log: Path | None, only: tuple[Part, ...], yes: bool, **options: Any) -> None:
    """List what you have withheld from LOG, or from each log in FOLDER, and forget it if you agree.

    No copy, link or page changes until you add, share or publish again. What a settings file still says stays in force.
    """
    if log and log.is_dir():
        conversations = _all_under(log, options["config"])
    else:
        conversations = [one_conversation("forget", log, omit_turns=None, turns=None, cut=None, **options)]
    due = [it for it in (Forgetting(conversation, only) for conversation in conversations) if _show(it)]
    if not due:
        console.say("There is nothing to forget.")
        return
    if not (yes or pick.can_ask()):
        raise UsageError("Nothing was forgotten, as there is no terminal to ask in. Read the above, and add --yes.")
    if not (yes or click.confirm("Let this be shown from now on?", err=True)):
        console.say("Nothing was forgotten.")
        raise SystemExit(1)
    for forgetting in due:
        forgetting.carry_out()
    console.say(f"Forgotten for {counted(len(due), 'conversation')}. Add or share the log again to show it.")


def _all_under(folder: Path, config: Path | None) -> Iterator[Conversation]:
    file = settings_file(config, folder)
    settings, memory = settings_in(file, folder), memory_for(file)
    for source in find_sources(Path(settings.content)):
        log = OpenLog(source, settings, root=Path(settings.content), memory=memory)
        try:
            yield from log.discovered(Choice(everything=True), drafts=True)
        except SourceError:  # Nothing can be known of what cannot be read.
            continue


def _show(forgetting: Forgetting) -> bool:
    """Say what would be lifted and what stays. False if there is nothing to lift."""
    lifted = forgetting.lifted
    for file, stays in forgetting.staying:
        console.say(f"{file} still asks for: {stays.in_words()}. To forget that, remove it from the file first.")
    if not (lifted or forgetting.lifts_edits):
        return False
    console.say(f"Withheld from {forgetting.log}:")
    lines = [
        *(f"omit: {kind}" for kind in lifted.omit),
        *(f"turns: {turns}" for turns in lifted.omit_turns),
        *(f"cut: #{anchor}" for anchor in lifted.cut),
        *(f"string: {text!r}" for text in lifted.strings),
        *(f"pattern: {text}" for text in lifted.patterns),
    ]
    if lifted.draft:
        lines.append("draft")
    if forgetting.lifts_edits:
        lines.append("edits: whatever you took out of its copy by hand")
    for line in lines:
        console.say(f"  {line}")
    return True
