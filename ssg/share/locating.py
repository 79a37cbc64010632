"""From a link, or an entry of the list, to the destination that has the share."""

import re
from collections.abc import Callable
from pathlib import Path

from ssg.errors import UsageError
from ssg.settings import load_user_settings
from ssg.share import gist, gitlab, pages, pr
from ssg.share.branch import Branch
from ssg.share.bucket import Bucket
from ssg.share.choosing import base_url_for
from ssg.share.command import Command
from ssg.share.destination import NAME_PATTERN, Destination, Location
from ssg.share.errors import ShareError
from ssg.share.programs import without_credentials
from ssg.share.share_list import Share
from ssg.system.stamps import name_digest

_FILE = re.compile(rf"/({NAME_PATTERN})\.html")


def is_link_of(share: Share, link: str) -> bool:
    """Whether `link` is the share's name, or its link in any spelling, with or without an anchor or a signature."""
    if share.name in (link, *re.findall(NAME_PATTERN, link.lower())):
        return True
    if share.kind == "command":
        address = link.partition("#")[0]
        return (bool(address) and address == share.link) or name_digest(address) == share.route.get("digest")
    return _identify(link) == (_identify(share.link) or "")


def reach_listed(share: Share, remote: str = "", branch: str = "", folder: Path = Path()) -> Destination:
    """The rest says where a page's branch is, in place of what the list says."""
    route = share.route
    if share.kind == "gist":
        return gist.Gist(host=route["host"])
    if share.kind == "pr":
        return gitlab.MergeRequest(share.place) if gitlab.is_meant(share.place) else pr.PullRequest(share.place)
    if share.kind == "s3":
        return Bucket(route["bucket"], endpoint=route["endpoint"], profile=route["profile"])
    if share.kind == "command":
        user = load_user_settings().share
        command = Command(user, base_url_for("command", user))
        if command.place != share.place:
            advice = "Set `put`, `delete` and `base_url` as they were, and run this again."
            raise ShareError(f"That went to {share.place}, and your settings now lead to {command.place}. {advice}")
        return command
    home = Path(route["folder"])
    folder = home if home.is_dir() and not remote else folder
    return pages.Pages(Branch(remote or route["remote"], branch or route["branch"], folder=folder))


def reach_unlisted(
    link: str, remote: str, branch: str, folder: Path, usual: Callable[[], Destination] | None
) -> tuple[Destination, Location]:
    """A page's link does not say where its file is, so that is looked for at the `usual` destination."""
    location = Location("", link)
    if found := gist.parse_link(link):
        return gist.Gist(host=found[0]), location
    if found := pr.parse_link(link):
        return pr.PullRequest(found[0]), location
    if found := gitlab.parse_link(link):
        return gitlab.MergeRequest(found[0]), location
    listing = "`ssg share --list` shows your links."
    try:
        if pages.parse_link(link):
            named = usual() if usual else pages.Pages(Branch(remote or "origin", branch or "gh-pages", folder=folder))
            return named, location
        if usual and (file := _FILE.search(link.lower())):
            return usual(), Location(file[1], link)
    except (ShareError, UsageError) as error:
        is_unset = isinstance(error, UsageError) or pages.parse_link(link)  # Nothing here names a bucket or a remote.
        if remote or branch or not is_unset:
            raise
        advice = "If it was shared from elsewhere, run this in its site, or name a Pages branch with --remote."
        cause = "That link is not in your list, so it may have been taken back already."
        raise ShareError(f"{cause} {listing} {advice}") from error
    advice = "It may have been taken back already. Otherwise give the whole link, in quotes if it has a # or a ?."
    raise UsageError(f"'{without_credentials(link)}' is not the link of a share. {advice} {listing}")


def _identify(link: str) -> object:
    """What all spellings of one link have in common, or None."""
    return gist.parse_link(link) or pr.parse_link(link) or gitlab.parse_link(link) or pages.parse_link(link)
