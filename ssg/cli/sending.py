"""What `share` and `publish` have in common: where the Pages branch is, and asking first."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from ssg.cli import console, pick
from ssg.cli.options import together
from ssg.errors import UsageError
from ssg.settings import Settings, ShareSettings, load_user_settings

if TYPE_CHECKING:
    from ssg.share import Branch, Pages

sending_options = together(
    click.option("--remote", metavar="NAME|URL", help="The git remote that has the Pages branch. Default: origin."),
    click.option("--branch", metavar="NAME", help="The Pages branch. Default: gh-pages."),
    click.option("-y", "--yes", is_flag=True, help="Do not ask. Needed without a terminal."),
    click.option("--dry-run", is_flag=True, help="Show what would be sent, and send nothing."),
)


def pages_branch(remote: str | None, name: str | None, settings: ShareSettings, folder: Path) -> "Branch":
    """Flags win over settings. A path in a flag starts at the current folder, and one in settings at `folder`."""
    from ssg.share import Branch

    remote = str(Path(remote).absolute()) if remote and Path(remote).is_dir() and "/" in remote else remote
    return Branch(remote or settings.remote or "origin", name or settings.branch or "gh-pages", folder=folder)


def shared_pages(remote: str | None, name: str | None, settings: Settings, site_file: Path | None) -> "Pages":
    """By the flags, or else the site's settings, or else the user's. If those name a remote, they hold only for it."""
    from ssg.share import Pages

    site, user = settings.share, load_user_settings().share
    if user.remote and not (site.remote or remote):
        return Pages(pages_branch(None, name, user, Path()), user.base_url)
    folder = site_file.parent if site_file else Path()
    target = pages_branch(remote, name, site, folder)
    if user.remote and target.remote.url != _url_of(user.remote):
        user = ShareSettings()
    if user.branch and not (name or site.branch):
        target = pages_branch(remote, user.branch, site, folder)
    return Pages(target, site.base_url or settings.base_url or user.base_url)


def _url_of(remote: str) -> str:
    """Nothing if it is not known in this folder."""
    from ssg.share import Branch, ShareError

    try:
        return Branch(remote).remote.url
    except ShareError:
        return ""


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
