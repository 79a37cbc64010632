"""`ssg why`."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import click

from ssg.cli import console
from ssg.cli.change_option import sessions_option
from ssg.cli.options import config_option, text_or_json_option
from ssg.errors import UsageError

_PLACE = re.compile(r"(.+?)(?::L?([0-9]{1,9})(?:[-–,]L?([0-9]{1,9})|:[0-9]+)?:?)?", re.DOTALL)
_LABELS = {"request": "After", "proposal": "Answers", "agent_said": "Agent", "link": "Link"}


@click.command("why", short_help="Show the commit, the session and the prompt behind a line of code.")
@click.argument("place", metavar="FILE[:LINE[-LINE]]")
@sessions_option
@text_or_json_option("kind", "Text (the default), or JSON for tools.")
@config_option
def command(place: str, sessions: tuple[Path, ...], kind: str, config: Path | None) -> None:
    """Say why these lines are there, from git and from your agents' logs. Name only a file to explain all of it."""
    from ssg.change.gathering import of_lines, where_was_looked
    from ssg.change.git import Repository
    from ssg.cli.change import logs_and_settings
    from ssg.share.why import explain

    file, first, last = _parse(place)
    repository = Repository(file.resolve().parent)
    logs, settings = logs_and_settings(sessions, config, None)
    gathered = of_lines(repository, file, first, last, logs)
    stretches = explain(gathered.evidence, settings)
    if kind == "json":
        console.emit(json.dumps(stretches, indent=2))
    else:
        told: set[str] = set()
        console.emit("\n\n".join("\n".join(_as_text(file, stretch, told)) for stretch in stretches))
    for problem in gathered.problems:
        console.report(problem)
    if not gathered.evidence.authors:
        console.say(where_was_looked(gathered, logs))


def _parse(place: str) -> tuple[Path, int, int | None]:
    found = _PLACE.fullmatch(place)
    name, first, last = found.groups() if found and not Path(place).is_file() else (place, None, None)
    if not Path(name).is_file():
        raise UsageError("is not a file. Name one, and perhaps its lines, as in src/app.py:10-20.", name)
    if first and not 1 <= int(first) <= int(last or first):
        raise UsageError("Lines count from 1, and the lower number comes first, as in src/app.py:10-20.")
    return Path(name), int(first or 1), int(last or first) if first else None


def _as_text(file: Path, stretch: dict[str, Any], told: set[str]) -> Iterator[str]:
    """What a prompt answers is said once. `told` gathers that."""
    yield f"{file}:" + "-".join(map(str, dict.fromkeys((stretch["first"], stretch["last"]))))
    commit = stretch["commit"]
    yield f"  Commit   {commit['hash'][:7]} {commit['subject']}" if commit else "  Not committed yet."
    if not (session := stretch["session"]):
        yield f"  {stretch['remark']}"
        return
    yield f"  Session  {' '.join(filter(None, (session['name'], session['agent'])))} ({session['log']})"
    yield f"  Prompt   {stretch['turn']}: {stretch['prompt']}"
    yield from (
        f"  {label:8} {stretch[key]}" for key, label in _LABELS.items() if stretch[key] and stretch[key] not in told
    )
    told.update(filter(None, (stretch["request"], stretch["proposal"])))
