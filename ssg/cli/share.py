"""`ssg share`."""

from functools import partial
from pathlib import Path
from typing import Any, get_args

import click

from ssg.cli import console
from ssg.cli.change_option import or_change
from ssg.cli.ending import report_option, tell_findings
from ssg.cli.formats import write
from ssg.cli.logs import one_conversation
from ssg.cli.options import max_chars_option, page_options
from ssg.cli.sending import (
    ask_and_send,
    nearby_sites,
    require_markdown,
    sending_options,
    show_review,
    take_turns,
    write_for,
)
from ssg.cli.site import settings_file
from ssg.cli.withheld import tell_still_withheld
from ssg.settings import DestinationKind, page_settings_file


def _list_shares(ctx: click.Context, _param: click.Parameter, wanted: bool) -> None:
    if wanted:
        from ssg.share import shares

        for out in (listed := shares()):
            state = " (not confirmed: share it again)" if out.pending else ""
            if "comment" in out.route:
                state += " (the page of a comment)"
            if "signed" in out.route:
                state += f" (without its signature) {out.route['signed']}".rstrip()
            title = " ".join(out.title.split())
            console.emit(f"{out.time.astimezone():%Y-%m-%d}  {out.kind:7}  {out.handle}  {title}{state}")
        console.say("`ssg unshare LINK` takes one back." if listed else "Nothing is shared.")
        ctx.exit()


@click.command("share", short_help="Get a link to a conversation, such as a gist or a comment.")
@click.argument("log", required=False, type=click.Path(path_type=Path, allow_dash=True))
@click.option(
    "--to",
    type=click.Choice(get_args(DestinationKind), case_sensitive=False),
    help="A secret gist (the default), a comment on a pull or merge request, or a page on your Pages branch, "
    "in your S3 bucket or through your own command.",
)
@click.option("--pr", metavar="NUMBER|URL|BRANCH", help="The pull or merge request. Default: the current branch's.")
@sending_options
@click.option("--fresh", is_flag=True, help="Make a new link, and delete this conversation's earlier one.")
@click.option("--previewer", is_flag=True, default=None, help="Link to a gist's page through a third party's viewer.")
@click.option("--list", is_flag=True, expose_value=False, callback=_list_shares, help="List what is shared, and exit.")
@page_options
@max_chars_option
@report_option
@or_change("share")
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
    """Send LOG without its secrets, and print its link. First it lists what may be private, and asks.

    With no LOG, choose from your recent sessions. Sharing a conversation again keeps its link.
    """
    from ssg import share
    from ssg.review.logs import review_of

    where = {key: options.pop(key) for key in ("to", "pr", "remote", "branch", "previewer")}
    is_new_excerpt = bool(options["turns"])
    conversation = one_conversation("share", log, **options)
    conversation.require_no_draft()
    conversation.require_no_lost_edits()
    source, site_file = conversation.log, settings_file(options["config"], log, announce=False)
    destination = share.choose_destination(source.in_force(), site_file, nearby=nearby_sites(log), **where)
    require_markdown(destination, max_chars)
    take_turns(conversation.fingerprint.conversation)
    plan = share.SharePlan(conversation, destination, new_excerpt=is_new_excerpt, fresh=fresh)
    cleared = plan.cleared
    output = write_for(plan, max_chars, partial(write, cleared))

    if report:
        tell_findings((str(source.folder / cleared.name), finding) for finding in cleared.findings)
    settings_place = "ssg.toml" if log == Path("-") else str(page_settings_file(source.path))
    problems, is_unattended = source.problems(), yes and not dry_run
    show_review(review_of(conversation, cleared), problems, settings_place, yes=is_unattended, strict=strict)
    if is_unattended and any(problem.about_settings for problem in problems):
        console.say("Nothing was sent, as a setting may not do what you meant. Put that right, or leave out --yes.")
        raise SystemExit(1)
    tell_still_withheld(plan.still_withheld)
    ask_and_send(plan, output, fresh=fresh, yes=yes, dry_run=dry_run)
