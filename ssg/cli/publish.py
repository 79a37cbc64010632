"""`ssg publish`."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import click

from ssg.cli import console
from ssg.cli.ending import counted
from ssg.cli.logs import site_of
from ssg.cli.options import all_option, config_option
from ssg.cli.progress import progress_bar
from ssg.cli.sending import agreed, nearby_sites, sending_options, show_review
from ssg.cli.site import settings_file, settings_in, with_sound_theme
from ssg.cli.withheld import tell_still_withheld_of_site, tell_updates
from ssg.gate.memory import Memory
from ssg.settings import with_user_rules
from ssg.site import SiteBuilder
from ssg.urls import is_transcript

if TYPE_CHECKING:
    from ssg.share import SitePlan

_LISTED = 15


@click.command("publish", short_help="Build and check the site, and push it to its Pages branch.")
@sending_options
@click.option("--force", is_flag=True, help="Also undo what was published from another checkout.")
@all_option
@click.option("--skip", metavar="RULE", multiple=True, help="Switch off a rule of `ssg check`. Repeatable.")
@config_option
def command(
    remote: str | None,
    branch: str | None,
    yes: bool,
    dry_run: bool,
    strict: bool,
    force: bool,
    everything: bool,
    skip: tuple[str, ...],
    config: Path | None,
) -> None:
    """Build the site, check it, show what would change with its review, ask, push it, and print its address.

    It refuses after an error, a failed check, or a warning about a page's settings.
    """
    from ssg.share import base_url_for, pages_branch, plan_site, publishing, require_allowed
    from ssg.share.hosts import DELAY

    file = settings_file(config)
    settings, site = with_user_rules(with_sound_theme(settings_in(file), file)), site_of(file)
    require_allowed("pages", settings.share, nearby_sites())
    builder = SiteBuilder(all=everything, site=site)
    target = pages_branch(remote, branch, settings.share, file.parent if file else Path())
    with progress_bar("Building") as progress:
        result = builder.build(settings, progress)
    for problem in result.problems:
        console.report(problem)
    publishing.require_publishable(result, settings, skip, lambda it: console.say(str(it).replace("\n", "\\n")))
    if strict and result.problems:
        raise publishing.refusal("--strict allows no warning")
    console.say(f"Built and checked {counted(len(result.pages), 'page')}.")
    tell_still_withheld_of_site(builder.still_withheld())

    base_url = base_url_for("pages", settings.share) or settings.base_url
    plan = plan_site(Path(settings.output), target, base_url, Path(settings.content))
    if not force:
        publishing.require_seen(plan)
    stale = list(publishing.stale_shares(plan, settings, Memory(site)))
    has_changes = bool(plan.new or plan.changed or plan.removed or stale)
    if has_changes:
        _tell_plan(plan)
        for share in stale:
            console.say(f"Removed, as it shows what is now withheld: {share.link}. `ssg share` makes a new link.")
        if sources := publishing.sources_to_review(list(builder.sources()), plan):
            from ssg.review.logs import review_site

            console.say("")
            items = review_site(sources, settings, everything=everything)[0]
            show_review(items, (), "ssg.toml or beside the log", yes=yes and not dry_run, strict=strict)
        console.say(f"\nThe site goes to {target}. {plan.hosting.audience}")
    if (has_changes or dry_run) and not agreed("Publish it?", yes=yes, dry_run=dry_run):
        return
    publishing.publish(plan, stale, builder.withholding(), settings, site, tell_updates)
    console.say(f"Published. {DELAY}" if has_changes else f"Nothing has changed since the site went to {target}.")
    for note in plan.hosting.notes:
        console.say(note)
    if plan.hosting.address:
        console.emit(plan.hosting.address)
    else:
        console.say("ssg cannot tell at what address that branch is served. Set `base_url` to have it printed.")


def _tell_plan(plan: "SitePlan") -> None:
    for label, paths in {"New": plan.new, "Changed": plan.changed, "Removed": plan.removed}.items():
        # What is removed may be somebody's own file, so all of that is named.
        named = sorted(
            (path for path in paths if is_transcript(path) or label == "Removed"),
            key=lambda path: not is_transcript(path),
        )
        if paths:
            pages = sum(map(is_transcript, paths))
            counts = [counted(n, noun) for n, noun in ((pages, "page"), (len(paths) - pages, "other file")) if n]
            console.say(f"{label}: {' and '.join(counts)}")
            _tell_some(named)
    if plan.foreign:
        console.say("Not published, as ssg did not build them:")
        _tell_some(plan.foreign)


def _tell_some(paths: Sequence[str]) -> None:
    for path in paths[:_LISTED]:
        console.say(f"  {path}".replace("\n", "\\n"))
    if paths[_LISTED:]:
        console.say(f"  and {len(paths) - _LISTED:,} more")
