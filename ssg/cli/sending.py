"""What `share` and `publish` have in common: their options, and asking first."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import click

from ssg.cli import console, pick
from ssg.cli.options import together
from ssg.cli.site import settings_file
from ssg.errors import Problem, UsageError

if TYPE_CHECKING:
    from ssg.review import Item
    from ssg.share import Sent, SharePlan
    from ssg.share.change import ChangePlan

sending_options = together(
    click.option("--remote", metavar="NAME|URL", help="The git remote that has the Pages branch. Default: origin."),
    click.option("--branch", metavar="NAME", help="The Pages branch. Default: gh-pages."),
    click.option("-y", "--yes", is_flag=True, help="Do not ask. Needed without a terminal."),
    click.option("--dry-run", is_flag=True, help="Show what would be sent, and send nothing."),
    click.option("--strict", is_flag=True, help="Send nothing if there is a warning, or any open review item."),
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


def settle_link(plan: "SharePlan | ChangePlan", title: str, *, fresh: bool, yes: bool, dry_run: bool) -> bool:
    """Say where a share goes and what becomes of its earlier link. True if it is to get a fresh one."""
    offer = plan.offer
    console.say(f'\n"{" ".join(title.split())}" goes to {offer.outlook.where}. {offer.outlook.audience}')
    for note in offer.outlook.notes:
        console.say(note)
    if not fresh and plan.needs_fresh_link():
        console.say("This version leaves out more than the earlier one, which would stay readable at that link.")
        can_ask = not (yes or dry_run) and pick.can_ask()
        fresh = not can_ask or click.confirm("Make a fresh link, and delete the old one?", default=True, err=True)
    if offer.earlier:
        console.say(f"It {'gets a new link, and deletes' if fresh else 'replaces'} {offer.earlier.handle}")
    return fresh


def tell_sent(sent: "Sent") -> None:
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
