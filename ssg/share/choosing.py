"""Which destination is meant, by the flags, the site's settings and the user's."""

from pathlib import Path

from ssg.errors import UsageError
from ssg.settings import DestinationKind, Settings, ShareSettings, load_user_settings, user_settings_file
from ssg.share.branch import Branch
from ssg.share.destination import Destination
from ssg.share.errors import ShareError
from ssg.share.gist import Gist
from ssg.share.pages import Pages
from ssg.share.pr import PullRequest


def choose_destination(
    settings: Settings,
    site_file: Path | None,
    *,
    to: DestinationKind | None,
    pr: str | None,
    remote: str | None,
    branch: str | None,
    previewer: bool | None,
) -> Destination:
    """By the flags, or else the site's settings, or else the user's."""
    site, user = settings.share, load_user_settings().share
    implied = {"pr": pr, "pages": remote or branch, "gist": previewer}
    kind = to or next((kind for kind, flag in implied.items() if flag), None) or site.to or user.to or "gist"
    if any(flag for other, flag in implied.items() if other != kind):
        raise UsageError("--pr goes with --to pr, --remote and --branch with --to pages, --previewer with --to gist.")
    if kind == "gist":
        return Gist(previewer=next((it for it in (previewer, site.previewer, user.previewer) if it is not None), False))
    if kind == "pr":
        return PullRequest(pr or "")
    # With none of these, `origin` is the project's own code.
    if not (remote or user.remote or site_file or Path(Settings().content).is_dir()):
        advice = f'Run this in a site, give --remote, or set `remote = "URL"` under [share] in {user_settings_file()}.'
        raise UsageError(f"There is no site here to put the page on. {advice}")
    return shared_pages(remote, branch, settings, site_file)


def pages_branch(remote: str | None, name: str | None, settings: ShareSettings, folder: Path) -> Branch:
    """Flags win over settings. A path in a flag starts at the current folder, and one in settings at `folder`."""
    remote = str(Path(remote).absolute()) if remote and Path(remote).is_dir() and "/" in remote else remote
    return Branch(remote or settings.remote or "origin", name or settings.branch or "gh-pages", folder=folder)


def shared_pages(remote: str | None, name: str | None, settings: Settings, site_file: Path | None) -> Pages:
    """By the flags, or else the site's settings, or else the user's. If those name a remote, they hold only for it."""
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
    try:
        return Branch(remote).remote.url
    except ShareError:
        return ""
