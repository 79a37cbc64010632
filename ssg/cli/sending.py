"""What `share` and `publish` have in common: their options, and asking first."""

import click

from ssg.cli import console, pick
from ssg.cli.options import together
from ssg.errors import UsageError

sending_options = together(
    click.option("--remote", metavar="NAME|URL", help="The git remote that has the Pages branch. Default: origin."),
    click.option("--branch", metavar="NAME", help="The Pages branch. Default: gh-pages."),
    click.option("-y", "--yes", is_flag=True, help="Do not ask. Needed without a terminal."),
    click.option("--dry-run", is_flag=True, help="Show what would be sent, and send nothing."),
)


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
