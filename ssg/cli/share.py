"""`ssg share`."""

import sys
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any, get_args

import click
import msgspec

from ssg.cli import console, pick
from ssg.cli.ending import counted, report_option, shortening, tell_findings
from ssg.cli.formats import write
from ssg.cli.logs import one_conversation
from ssg.cli.options import max_chars_option, page_options
from ssg.cli.sending import agreed, sending_options, shared_pages
from ssg.cli.site import settings_file
from ssg.errors import Problem, SourceError, UsageError
from ssg.gate import Cleared
from ssg.gate.receipt import Outline, Receipt, is_untouched, read_receipt
from ssg.gate.sent import SentRecord
from ssg.settings import (
    Destination,
    PageSettings,
    Settings,
    load_page_settings,
    load_user_settings,
    page_settings_file,
    turn_ranges,
    user_settings_file,
)

if TYPE_CHECKING:
    from ssg import share


def _list_shares(ctx: click.Context, _param: click.Parameter, wanted: bool) -> None:
    if wanted:
        from ssg.share import shares

        for out in (listed := shares()):
            state = " (not confirmed: share it again)" * out.pending
            title = " ".join(out.title.split())
            console.emit(f"{out.time.astimezone():%Y-%m-%d}  {out.kind:5}  {out.link or out.name}  {title}{state}")
        console.say("`ssg unshare LINK` takes one back." if listed else "Nothing is shared.")
        ctx.exit()


@click.command("share", short_help="Get a link to a log: a gist, a pull request comment or a page.")
@click.argument("log", required=False, type=click.Path(path_type=Path, allow_dash=True))
@click.option(
    "--to",
    type=click.Choice(get_args(Destination), case_sensitive=False),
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
    from ssg.cli.reviewing import review_of
    from ssg.review import as_text

    where = {key: options.pop(key) for key in ("to", "pr", "remote", "branch", "previewer")}
    is_new_excerpt = bool(options["turns"])
    conversation = one_conversation("share", log, **options)
    source, settings, outline = conversation.log, conversation.log.in_force(), conversation.outline
    if source.own.draft:
        is_own = load_page_settings(source.path).draft
        file = page_settings_file(source.path).name if is_own else "the settings of the log that it stands for"
        advice = f"Take `draft` out of {file} to share it."
        raise SourceError(f"is a draft, so it is held back. {advice}", source.path)
    destination = _destination(settings, settings_file(options["config"], log, announce=False), **where)
    if max_chars and "markdown" not in destination.formats:
        raise UsageError("--max-chars fits Markdown, and --to pages sends none. Send less with --turns or --omit.")
    added = read_receipt(source.path) if source.is_stored else None
    is_edited = added is not None and not is_untouched(source.path, added)
    offer = share.prepare(destination, _key(outline, added))
    before = SentRecord.read(offer.earlier.record) if offer.earlier else None
    # What the last version left out stays out. Only --turns can make another excerpt.
    still = before.receipt if before else None
    still = msgspec.structs.replace(still, turns="") if still and is_new_excerpt else still
    if still and still.is_old:
        conversation.require_same_numbers(still.left_out, "Unshare its copy first.")
    cleared = conversation.clear(still.left_out if still else PageSettings()).unlisted()
    receipt = outline.receipt(cleared).within(added) if added else outline.receipt(cleared)
    limit = min(filter(None, (max_chars, offer.outlook.max_chars)), default=None)
    output = write(cleared, settings, destination.formats, limit)
    output.tell_dropped(limit)

    items, problems, title = review_of(conversation, cleared), source.told(), output.title
    warnings = _shown_again(before, cleared, is_copy=added is not None) if before else ()
    problems += (Problem(warning, str(source.folder / cleared.name)) for warning in warnings)
    if report:
        tell_findings((str(source.folder / cleared.name), finding) for finding in cleared.findings)
    console.say(as_text(items))
    for problem in problems:
        console.report(problem)
    if strict and (problems or any(item.unresolved for item in items)):
        console.say("Nothing was sent, as --strict asks.")
        sys.exit(1)
    lacking = added.left_out if added else PageSettings()
    if left := ", ".join(receipt.beyond(source.in_force(lacking), source.asked(lacking))):
        console.say(f"Still left out, as before: {left}. To bring that back, `ssg unshare` it first.")
    if before and before.receipt.turns and turn_ranges(before.receipt.turns) != turn_ranges(cleared.turns):
        console.say(f"The link has turns {before.receipt.turns}, and this makes it turns {cleared.turns}.")
    if output.shortened:
        console.say(f"ssg {shortening(output.shortened)}.")
    console.say(f'\n"{" ".join(title.split())}" goes to {offer.outlook.where}. {offer.outlook.audience}')
    for note in offer.outlook.notes:
        console.say(note)
    fresh = fresh or _wants_fresh_link(offer, before, cleared, can_ask=not (yes or dry_run) and pick.can_ask())
    if offer.earlier:
        console.say(f"It {'gets a new link, and deletes' if fresh else 'replaces'} {offer.earlier.link}")
    if not agreed("Share it?", yes=yes, dry_run=dry_run):
        return

    kept = [before] if before and offer.outlook.keeps_revisions and not fresh else []
    record = msgspec.to_builtins(SentRecord.of(receipt, cleared, *kept, edited=is_edited))
    sent = share.send(offer, share.Parcel(title, record=record, **output.texts), fresh=fresh)
    console.emit(sent.link)
    for note in (*sent.notes, "`ssg unshare LINK` takes it back."):
        console.say(note)


def _destination(
    settings: Settings,
    site_file: Path | None,
    *,
    to: Destination | None,
    pr: str | None,
    remote: str | None,
    branch: str | None,
    previewer: bool | None,
) -> "share.Destination":
    """By the flags, or else the site's settings, or else the user's."""
    from ssg import share

    site, user = settings.share, load_user_settings().share
    implied = {"pr": pr, "pages": remote or branch, "gist": previewer}
    kind = to or next((kind for kind, flag in implied.items() if flag), None) or site.to or user.to or "gist"
    if any(flag for other, flag in implied.items() if other != kind):
        raise UsageError("--pr goes with --to pr, --remote and --branch with --to pages, --previewer with --to gist.")
    if kind == "gist":
        return share.Gist(
            previewer=next((it for it in (previewer, site.previewer, user.previewer) if it is not None), False)
        )
    if kind == "pr":
        return share.PullRequest(pr or "")
    # With none of these, `origin` is the project's own code.
    if not (remote or user.remote or site_file or Path(Settings().content).is_dir()):
        advice = f'Run this in a site, give --remote, or set `remote = "URL"` under [share] in {user_settings_file()}.'
        raise UsageError(f"There is no site here to put the page on. {advice}")
    return shared_pages(remote, branch, settings, site_file)


def _key(outline: Outline, added: Receipt | None) -> str:
    """What the list of shares knows this conversation by, however it has grown. A copy goes by its log's."""
    from ssg.share import shares

    if outline.id:
        return (added or outline).conversation
    records = ((out.key, SentRecord.read(out.record)) for out in shares())
    grown = (key for key, it in records if it and outline.is_grown_from(it.receipt))
    return next(grown, added.outline if added else outline.whole)


def _shown_again(before: SentRecord, cleared: Cleared, *, is_copy: bool) -> Iterator[str]:
    """Warnings of what the link has kept back by means that the list of shares cannot repeat."""
    if bared := before.bared(cleared):
        advice = "Unless you meant that, share it with the same ssg.toml, and the same .toml file beside it, as then."
        yield f"shows {counted(bared, 'thing')} that the shared version has redacted. {advice}"
    if before.edited and not is_copy:
        yield "lacks your edits to the copy that the shared version was made from. To keep them, share that copy."


def _wants_fresh_link(offer: "share.Offer", before: SentRecord | None, cleared: Cleared, *, can_ask: bool) -> bool:
    if not (offer.earlier and offer.outlook.keeps_revisions) or (before and not before.withdrawn(cleared)):
        return False
    doubt = "leaves out more than" if before else "may leave out more than"
    console.say(f"This version {doubt} an earlier one, whose revision stays readable at {offer.earlier.link}")
    if can_ask:
        return click.confirm("Make a fresh link, and delete that one?", default=True, err=True)
    console.say("Add --fresh to make a fresh link and delete that one.")
    return False
