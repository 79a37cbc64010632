"""Which destination is meant, by the flags, the site's settings and the user's."""

from collections.abc import Iterable
from pathlib import Path

from ssg.errors import UsageError
from ssg.settings import (
    DestinationKind,
    OwnShareSettings,
    Settings,
    ShareSettings,
    load_settings,
    load_user_settings,
    user_settings_file,
)
from ssg.share import gitlab, pages
from ssg.share.branch import Branch
from ssg.share.bucket import Bucket
from ssg.share.command import Command
from ssg.share.destination import Destination
from ssg.share.errors import ShareError
from ssg.share.gist import Gist
from ssg.share.pages import Pages
from ssg.share.pr import PullRequest

_FOR_PAGES = ("pages", "s3", "command")


def choose_destination(
    settings: Settings,
    site_file: Path | None,
    *,
    to: DestinationKind | None,
    pr: str | None,
    remote: str | None,
    branch: str | None,
    previewer: bool | None,
    nearby: Iterable[Path | None] = (),
) -> Destination:
    """By the flags, or else the site's settings, or else the user's. `nearby` is as for `require_allowed`."""
    site, user = settings.share, load_user_settings().share
    implied: dict[DestinationKind, object] = {"pr": pr, "pages": remote or branch, "gist": previewer}
    flagged: list[DestinationKind] = [kind for kind, flag in implied.items() if flag]
    kind = to or (flagged[0] if flagged else site.to or user.to or "gist")
    if any(other != kind for other in flagged):
        raise UsageError("--pr goes with --to pr, --remote and --branch with --to pages, --previewer with --to gist.")
    require_allowed(kind, site, nearby)
    if kind == "gist":
        return Gist(previewer=next((it for it in (previewer, site.previewer, user.previewer) if it is not None), False))
    if kind != "pr":
        return _for_pages(kind, settings, site_file, remote, branch)
    comment = gitlab.MergeRequest(pr or "") if gitlab.is_meant(pr or "") else PullRequest(pr or "")
    if page_kind := _page_kind(site) or _page_kind(user):
        try:
            require_allowed(page_kind, site, nearby)
            comment.link_to(_for_pages(page_kind, settings, site_file))
        except (ShareError, UsageError) as error:
            comment.notes = (f"The comment links to no full page. {error}",)
    return comment


def require_allowed(kind: DestinationKind, site: ShareSettings, nearby: Iterable[Path | None] = ()) -> None:
    """The user's list holds, the site's, and those in the `nearby` files, which --config would otherwise replace."""
    lists = [(str(user_settings_file()), load_user_settings().share.allow)]
    lists += [(str(file), load_settings(file).share.allow) for file in nearby if file]
    for owner, allowed in (*lists, ("the site's settings", site.allow)):
        if allowed is not None and kind not in allowed:
            choices = f"It allows: {', '.join(allowed)}." if allowed else "It allows none."
            raise UsageError(f"`allow` under [share] in {owner} forbids the destination {kind}. {choices}")


def base_url_for(kind: DestinationKind, table: ShareSettings) -> str:
    """A table has one `base_url`, which is that of its own destination for pages."""
    return table.base_url if kind == (_page_kind(table) or "pages") else ""


def usual_place_of(link: str, remote: str, branch: str, settings: Settings, site_file: Path | None) -> Destination:
    """Where a page that is not in the list would have been put."""
    if pages.parse_link(link):
        return shared_pages(remote, branch, settings, site_file)
    user = load_user_settings().share
    if (base_url := base_url_for("command", user)) and link.startswith(base_url):
        return Command(user, base_url)
    return _for_pages("s3", settings, site_file)


def _page_kind(table: ShareSettings) -> DestinationKind | None:
    """The destination for pages that a table sets."""
    if table.to in _FOR_PAGES:
        return table.to
    if table.remote or table.branch:
        return "pages"
    if table.bucket:
        return "s3"
    return "command" if isinstance(table, OwnShareSettings) and table.put else None


def _for_pages(
    kind: DestinationKind,
    settings: Settings,
    site_file: Path | None,
    remote: str | None = None,
    branch: str | None = None,
) -> Destination:
    site, user = settings.share, load_user_settings().share
    if kind == "command":
        return Command(user, base_url_for(kind, user))
    if kind == "s3":
        table = site if site.bucket else user
        if not table.bucket:
            advice = f'Set `bucket = "s3://NAME/PREFIX"` under [share], in the site\'s or in {user_settings_file()}.'
            raise UsageError(f"No settings name a bucket. {advice}")
        return Bucket(table.bucket, base_url=base_url_for(kind, table), expires=site.expires or user.expires)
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
        return Pages(pages_branch(None, name, user, Path()), base_url_for("pages", user))
    folder = site_file.parent if site_file else Path()
    target = pages_branch(remote, name, site, folder)
    if user.remote and target.remote.url != _url_of(user.remote):
        user = ShareSettings()
    if user.branch and not (name or site.branch):
        target = pages_branch(remote, user.branch, site, folder)
    return Pages(target, base_url_for("pages", site) or settings.base_url or base_url_for("pages", user))


def _url_of(remote: str) -> str:
    """Nothing if it is not known in this folder."""
    try:
        return Branch(remote).remote.url
    except ShareError:
        return ""
