"""Sharing and taking back, with the list kept true at every moment.

An entry is written before its files leave and dropped after they are gone. So wherever a command is stopped, all that
is out is in the list, and the next run finds it instead of sending a second copy.
"""

import dataclasses
import datetime as dt
import secrets
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from msgspec.structs import replace

from ssg.errors import UsageError
from ssg.share import gist, pages, pr
from ssg.share.branch import Branch
from ssg.share.destination import NAME_BYTES, Destination, Location, Outlook, Parcel, check_fit
from ssg.share.errors import ShareError, UnconfirmedError, stoppable
from ssg.share.programs import without_credentials
from ssg.share.share_list import Share, amend, shares


@dataclass(frozen=True, slots=True)
class Offer:
    """What sharing one conversation would do."""

    destination: Destination
    key: str
    outlook: Outlook
    earlier: Share | None
    """The share that would be updated. Its `record` is None if it is not known what that holds."""
    gone: Share | None
    """A listed share that the host does not have. Sending drops it from the list."""
    note: str = ""
    """What the earlier share itself keeps of its last `Parcel`."""


@dataclass(frozen=True, slots=True)
class Sent:
    link: str
    """The link to print: the previewer's, if that was asked for."""
    share: Share
    notes: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Removed:
    title: str
    """Empty if the list did not have it."""
    was_there: bool
    remains: str


def prepare(destination: Destination, key: str) -> Offer:
    """Find out what sharing the conversation `key` would do. Nothing is sent, and nothing changes."""
    *older, listed = [share for share in shares() if (share.key, share.place) == (key, destination.place)] or [None]
    outlook = destination.look()
    earlier, gone = None, listed
    if location := destination.find(key, listed):
        known = next((share for share in (listed, *older) if share and share.name == location.name), None)
        earlier = replace(known or _entry(destination, key), name=location.name, link=location.link)
        gone = None if known is listed else listed
    notes = [
        f"An older version may still be up, and is not updated: `ssg unshare {share.link or share.name}` removes it."
        for share in older
        if share and not (earlier and share.name == earlier.name)
    ]
    notes += [f"{gone.link} has been deleted, so the link will be another."] if gone and gone.link else []
    outlook = dataclasses.replace(outlook, notes=(*outlook.notes, *notes))
    return Offer(destination, key, outlook, earlier, gone, location.note if location else "")


def send(offer: Offer, parcel: Parcel, *, fresh: bool = False) -> Sent:
    """Send `parcel`, over any earlier share. With `fresh` it gets a new link, and the earlier share is deleted."""
    destination, earlier = offer.destination, offer.earlier
    check_fit(parcel, destination, offer.outlook)
    share = replace(_entry(destination, offer.key), title=parcel.title, record=parcel.record, pending=True)
    if earlier and not fresh:
        share = replace(share, name=earlier.name, link=earlier.link)
    with stoppable():
        amend(share, *([earlier] if earlier and fresh else []), drop=[offer.gone.name] if offer.gone else [])
        try:
            link = destination.put(share, parcel)
        except UnconfirmedError:
            raise
        except ShareError:
            amend(*([earlier] if earlier else []), drop=[share.name])
            raise
        share = replace(share, link=link, pending=False)
        amend(share)
        notes = (_retire(destination, earlier),) if earlier and fresh else ()
    return Sent(destination.link_to_print(share), share, notes)


def remove(
    link: str,
    *,
    remote: str = "",
    branch: str = "",
    folder: Path = Path(),
    usual: Callable[[], Destination] | None = None,
) -> Removed:
    """Take back the share with this link or name, even if it is not in the list.

    The rest says where a page's branch is, in place of what the list says. A page that is not in the list is looked
    for at the `usual` destination, if that is given.
    """
    link = link.strip()
    identity = _identify(link)
    listed = next(
        (share for share in shares() if share.name in (link, identity) or identity == (_identify(share.link) or "")),
        None,
    )
    with stoppable():
        destination = _reach(link, listed, remote, branch, folder, usual)
        was_there = destination.delete(Location(listed.name, listed.link) if listed else Location("", link))
        # Not finding it under another account or on another branch proves nothing. A renamed repository redirects.
        if not was_there and not (listed and (listed.place == destination.place or listed.kind == "pr")):
            hint = ""
            if destination.kind == "pages":
                hint = " If it is on another branch, name that with --remote and --branch."
            raise ShareError(f"Found no such share at {destination.place}. `ssg share --list` shows what is out.{hint}")
        if listed:
            amend(drop=[listed.name])
    return Removed(listed.title if listed else "", was_there, destination.remains)


def _entry(destination: Destination, key: str) -> Share:
    name, now = secrets.token_hex(NAME_BYTES), dt.datetime.now(dt.UTC)
    return Share(name=name, key=key, kind=destination.kind, place=destination.place, time=now, route=destination.route)


def _retire(destination: Destination, earlier: Share) -> str:
    """Delete a share that a fresh one replaces. The new link is out by now, so a failure must not hide it."""
    try:
        destination.delete(Location(earlier.name, earlier.link))
    except ShareError as error:
        return f"The earlier version is still up: run `ssg unshare {earlier.link}`. {error}"
    amend(drop=[earlier.name])
    return f"Removed {earlier.link}. {destination.remains}"


def _identify(link: str) -> object:
    """What all spellings of one link have in common, or None."""
    return gist.parse_link(link) or pr.parse_link(link) or pages.parse_link(link)


def _reach(
    link: str, listed: Share | None, remote: str, branch: str, folder: Path, usual: Callable[[], Destination] | None
) -> Destination:
    """The destination that has a share."""
    if listed and listed.kind == "gist":
        return gist.Gist(host=listed.route["host"])
    if listed and listed.kind == "pr":
        return pr.PullRequest(listed.place)
    if listed:
        home = Path(listed.route["folder"])
        folder = home if home.is_dir() and not remote else folder
        return pages.Pages(Branch(remote or listed.route["remote"], branch or listed.route["branch"], folder=folder))
    if found := gist.parse_link(link):
        return gist.Gist(host=found[0])
    if found := pr.parse_link(link):
        return pr.PullRequest(found[0])
    if pages.parse_link(link):
        return usual() if usual else pages.Pages(Branch(remote or "origin", branch or "gh-pages", folder=folder))
    advice = "Give the whole link, in quotes if it has a # or a ?. `ssg share --list` shows what is out."
    raise UsageError(f"'{without_credentials(link)}' is not the link of a share. {advice}")
