"""`ssg build`."""

from pathlib import Path
from typing import Any

import click

from ssg.cli import console
from ssg.cli.ending import counted, finish, report_option, strict_option
from ssg.cli.options import all_option, config_option, display_options, format_option, privacy_options
from ssg.cli.progress import progress_bar
from ssg.cli.site import settings_from


@click.command("build", short_help="Build a site from a folder of logs.")
@click.argument("content", required=False, type=click.Path(path_type=Path))
@click.option(
    "-o", "--output", metavar="OUT", type=click.Path(path_type=Path), help="The site's folder. Default: site_out."
)
@display_options
@privacy_options
@click.option("--base-url", metavar="URL", help="Where the site will be, for canonical links and a sitemap.")
@all_option
@format_option
@strict_option
@report_option
@click.option(
    "-j", "--jobs", type=click.IntRange(min=1), metavar="N", help="Use at most N processes. Default: one per core."
)
@config_option
def command(
    content: Path | None,
    config: Path | None,
    everything: bool,
    format: str | None,
    strict: bool,
    report: bool,
    jobs: int | None,
    **flags: Any,
) -> None:
    """Build a site from CONTENT, a folder of logs or one log. Default: the site's content folder.

    Only what changed is built again. Pages whose log is gone are removed; files that ssg did not write are left alone.
    """
    from ssg.site import build

    settings = settings_from(config, content, **flags)

    def on_wait() -> None:
        console.say(f"Waiting for another build into {settings.output} to finish. Ctrl-C stops this one.")

    with progress_bar("Building") as progress:
        result = build(settings, all=everything, format=format or "", jobs=jobs, progress=progress, on_wait=on_wait)
    kept = len(result.pages) - result.rebuilt
    notes = []
    if kept:
        notes.append(f"{kept:,} unchanged")
    if result.removed:
        notes.append(f"{counted(result.removed, 'old page')} removed")
    if result.drafts:
        notes.append(f"{counted(result.drafts, 'draft')} left out")
    done = f"Built {counted(len(result.pages), 'page')} in {settings.output}"
    if notes:
        done += f" ({', '.join(notes)})"
    finish(done, result.problems, result.findings, strict=strict, report=report, shortened=result.shortened)
