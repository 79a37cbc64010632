"""`ssg share`."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any, get_args

import click

from ssg.cli import console, pick
from ssg.cli.ending import report_option, shortening, tell_findings
from ssg.cli.formats import write
from ssg.cli.logs import one_conversation
from ssg.cli.options import max_chars_option, page_options
from ssg.cli.sending import agreed, sending_options
from ssg.cli.site import settings_file
from ssg.errors import UsageError
from ssg.settings import (
    DestinationKind,
    turn_ranges,
)

if TYPE_CHECKING:
    from ssg.share import SharePlan


def _list_shares(ctx: click.Context, _param: click.Parameter, wanted: bool) -> None:
    if wanted:
        from ssg.share import shares

        for out in (listed := shares()):
            state = " (not confirmed: share it again)" if out.pending else ""
            title = " ".join(out.title.split())
            console.emit(f"{out.time.astimezone():%Y-%m-%d}  {out.kind:5}  {out.link or out.name}  {title}{state}")
        console.say("`ssg unshare LINK` takes one back." if listed else "Nothing is shared.")
        ctx.exit()


@click.command("share", short_help="Get a link to a log: a gist, a pull request comment or a page.")
@click.argument("log", required=False, type=click.Path(path_type=Path, allow_dash=True))
@click.option(
    "--to",
    type=click.Choice(get_args(DestinationKind), case_sensitive=False),
    help="A secret gist (the default), a comment on a pull request, or a page on your Pages branch.",
)
@click.option("--pr", metavar="NUMBER|URL|BRANCH", help="The pull request. Default: the current branch's.")
@sending_options
@click.option("--fresh", is_flag=True, help="Make a new link, and delete this conversation's earlier one.")
@click.option("--previewer", is_flag=True, default=None, help="Link to a gist's page through a third party's viewer.")
@click.option("--list", is_flag=True, expose_value=False, callback=_list_shares, help="List what is shared, and exit.")
@page_options
@max_chars_option
@click.option("--strict", is_flag=True, help="Send nothing after a warning, or while the review is unresolved.")
@report_option
def command(
    log: Path | None,
    yes: bool,
    dry_run: bool,
    fresh: bool,
    max_chars: int | None,
    strict: bool,
    report: bool,
    **options: Any,
) -> None:
    """Send LOG, without its secrets, and print its link. It shows the review and who could read it, and asks first.

    With no LOG, choose from your recent sessions. Sharing a conversation again keeps its link.
    """
    from ssg import share
    from ssg.review import as_text
    from ssg.review.logs import review_of

    where = {key: options.pop(key) for key in ("to", "pr", "remote", "branch", "previewer")}
    is_new_excerpt = bool(options["turns"])
    conversation = one_conversation("share", log, **options)
    source, settings = conversation.log, conversation.log.in_force()
    share.require_no_draft(conversation)
    destination = share.choose_destination(settings, settings_file(options["config"], log, announce=False), **where)
    if max_chars and "markdown" not in destination.formats:
        raise UsageError("--max-chars fits Markdown, and --to pages sends none. Send less with --turns or --omit.")
    plan = share.SharePlan(conversation, destination, new_excerpt=is_new_excerpt)
    offer, before, cleared = plan.offer, plan.before, plan.cleared
    limit = min(filter(None, (max_chars, offer.outlook.max_chars)), default=None)
    output = write(cleared, settings, destination.formats, limit)
    output.tell_dropped(limit)

    items, problems, title = review_of(conversation, cleared), source.problems(), output.title
    problems += plan.warnings()
    if report:
        tell_findings((str(source.folder / cleared.name), finding) for finding in cleared.findings)
    console.say(as_text(items))
    for problem in problems:
        console.report(problem)
    if strict and (problems or any(item.unresolved for item in items)):
        console.say("Nothing was sent, as --strict asks.")
        sys.exit(1)
    if left := ", ".join(plan.still_left_out()):
        console.say(f"Still left out, as before: {left}. To bring that back, `ssg unshare` it first.")
    if before and before.receipt.turns and turn_ranges(before.receipt.turns) != turn_ranges(cleared.turns):
        console.say(f"The link has turns {before.receipt.turns}, and this makes it turns {cleared.turns}.")
    if output.shortened:
        console.say(f"ssg {shortening(output.shortened)}.")
    console.say(f'\n"{" ".join(title.split())}" goes to {offer.outlook.where}. {offer.outlook.audience}')
    for note in offer.outlook.notes:
        console.say(note)
    fresh = fresh or _wants_fresh_link(plan, can_ask=not (yes or dry_run) and pick.can_ask())
    if offer.earlier:
        console.say(f"It {'gets a new link, and deletes' if fresh else 'replaces'} {offer.earlier.link}")
    if not agreed("Share it?", yes=yes, dry_run=dry_run):
        return

    sent = plan.send(title, dict(output.texts.items()), fresh=fresh)
    console.emit(sent.link)
    for note in (*sent.notes, "`ssg unshare LINK` takes it back."):
        console.say(note)


def _wants_fresh_link(plan: "SharePlan", *, can_ask: bool) -> bool:
    offer = plan.offer
    if not (offer.earlier and plan.needs_fresh_link()):
        return False
    doubt = "leaves out more than" if plan.before else "may leave out more than"
    console.say(f"This version {doubt} an earlier one, whose revision stays readable at {offer.earlier.link}")
    if can_ask:
        return click.confirm("Make a fresh link, and delete that one?", default=True, err=True)
    console.say("Add --fresh to make a fresh link and delete that one.")
    return False
