"""What `share` and `publish` have in common: their options, and asking first."""

import json
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import click

from ssg.cli import console, pick
from ssg.cli.ending import shortening
from ssg.cli.formats import Format, Output
from ssg.cli.options import together
from ssg.cli.site import settings_file
from ssg.cli.withheld import tell_updates
from ssg.errors import Problem, UsageError

if TYPE_CHECKING:
    from ssg.rendering.markdown import Limit
    from ssg.review import Item
    from ssg.share import Destination, SharePlan
    from ssg.share.change import ChangePlan

    Plan = SharePlan | ChangePlan

sending_options = together(
    click.option("--remote", metavar="NAME|URL", help="The git remote that has the Pages branch. Default: origin."),
    click.option("--branch", metavar="NAME", help="The Pages branch. Default: gh-pages."),
    click.option("-y", "--yes", is_flag=True, help="Do not ask. Needed without a terminal."),
    click.option("--dry-run", is_flag=True, help="Show what would be sent, and send nothing."),
    click.option("--strict", is_flag=True, help="Send nothing after a warning or an unresolved review item."),
)


def nearby_sites(log: Path | None = None) -> set[Path | None]:
    """The settings files of the log's site and of this folder's, whatever --config names."""
    return {settings_file(None, log, announce=False), settings_file(announce=False)}


def show_review(items: "Sequence[Item]", problems: Sequence[Problem], place: str, *, yes: bool, strict: bool) -> None:
    """Print the review and the warnings, and stop where nobody would look at them. `place` is for settings."""
    from ssg.review import as_text
    from ssg.review.logs import is_serious

    console.say(as_text(items))
    for problem in problems:
        console.report(problem)
    if strict and (problems or any(item.unresolved for item in items)):
        console.say("Nothing was sent, as --strict asks.")
        raise SystemExit(1)
    if yes and (serious := list(filter(is_serious, items))):
        allowed = json.dumps([item.allow for item in serious], ensure_ascii=False)
        console.say(
            f"Nothing was sent: --yes does not send what the review finds serious. Remove it with the setting shown, "
            f"or accept it with `redact.allow = {allowed}`, in {place}. Or leave out --yes, and answer in a terminal."
        )
        raise SystemExit(1)


def require_markdown(destination: "Destination", max_chars: int | None) -> None:
    if max_chars and "markdown" not in destination.formats:
        advice = "Send less with --turns or --omit."
        raise UsageError(f"--max-chars fits Markdown, and --to {destination.kind} sends none. {advice}")


def take_turns(name: str) -> None:
    """Until this command ends, another that shares the same thing waits."""
    from ssg.share import one_at_a_time

    waiting = partial(console.say, "Waiting for another `ssg share` of the same thing. Ctrl-C stops this one.")
    click.get_current_context().with_resource(one_at_a_time(name, waiting))


def write_for(
    plan: "Plan", max_chars: int | None, write: "Callable[[Sequence[Format], Limit | None], Output]"
) -> Output:
    """The texts that the destination takes. What does not fit there is refused before any question is asked."""
    from ssg.share import Parcel

    limit = plan.limit(max_chars)
    output = write(plan.offer.destination.formats, limit)
    output.tell_dropped(limit)
    plan.offer.check_fit(Parcel(output.title, output.texts.get("markdown", ""), output.texts.get("html", "")))
    return output


def ask_and_send(plan: "Plan", output: Output, *, fresh: bool, yes: bool, dry_run: bool) -> None:
    """Say where a share goes and what becomes of its earlier link, and send it if the user agrees."""
    offer = plan.offer
    for remark in plan.remarks():
        console.say(remark)
    if output.shortened:
        console.say(f"ssg {shortening(output.shortened)}.")
    console.say(f'\n"{" ".join(output.title.split())}" goes to {offer.outlook.where}. {offer.outlook.audience}')
    for note in offer.outlook.notes:
        console.say(note)
    if not fresh and plan.needs_fresh_link():
        console.say("This version leaves out more than the earlier one, which would stay readable at that link.")
        can_ask = not (yes or dry_run) and pick.can_ask()
        fresh = not can_ask or click.confirm("Make a fresh link, and delete the old one?", default=True, err=True)
    if offer.earlier:
        console.say(f"It {'gets a new link, and deletes' if fresh else 'replaces'} {offer.earlier.handle}")
    if agreed("Share it?", yes=yes, dry_run=dry_run):
        sent = plan.send(output.title, dict(output.texts.items()), fresh=fresh, on_update=tell_updates)
        console.emit(sent.link)
        for note in (*sent.notes, "`ssg unshare LINK` takes it back."):
            console.say(note)


def agreed(question: str, *, yes: bool, dry_run: bool) -> bool:
    """Whether to go on. Saying no, or having nobody to ask, ends the command."""
    if dry_run:
        console.say("Nothing was sent, as --dry-run asks.")
        return False
    if not (yes or pick.can_ask()):
        raise UsageError("Nothing was sent, as there is no terminal to ask in. Read the above, and add --yes.")
    if not (yes or click.confirm(question, err=True)):
        console.say("Nothing was sent.")
        raise SystemExit(1)
    return True
