"""Sharing and taking back, with the list kept true at every moment.

An entry is written before its files leave and dropped after they are gone. So wherever a command is stopped, all that
is out is in the list, and the next run finds it instead of sending a second copy.
"""

import dataclasses
import datetime as dt
import secrets
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path

from msgspec.structs import replace

from ssg.share.comment import with_page_link
from ssg.share.destination import NAME_BYTES, Destination, Location, Outlook, Parcel, check_fit
from ssg.share.errors import ShareError, UnconfirmedError, stoppable
from ssg.share.locating import is_link_of, reach_listed, reach_unlisted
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
    page: "Offer | None" = None
    """Of a comment: the same for the full page to which it links."""

    def covers(self, share: Share) -> bool:
        """Whether `share` is this conversation's at the destination, or the page of its comment there."""
        is_its_page = (share.key, share.route.get("comment")) == (self.key, self.destination.place)
        return is_its_page or _is_at(share, self.destination, self.key)

    def check_fit(self, parcel: Parcel) -> None:
        """Refuse what a host would."""
        check_fit(parcel, self.destination, self.outlook)
        if self.page:
            self.page.check_fit(parcel)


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
    notes: tuple[str, ...] = ()
    """What became of the page to which a comment linked."""


def prepare(destination: Destination, key: str) -> Offer:
    """Find out what sharing the conversation `key` would do. Nothing is sent, and nothing changes."""
    *older, listed = [share for share in shares() if _is_at(share, destination, key)] or [None]
    outlook = destination.look()
    earlier, gone = None, listed
    if location := destination.find(key, listed):
        known = next((share for share in (listed, *older) if share and share.name == location.name), None)
        earlier = replace(known or _entry(destination, key), name=location.name, link=location.link)
        gone = None if known is listed else listed
    notes = [
        f"An older version may still be up, and is not updated: `ssg unshare {share.handle}` removes it."
        for share in older
        if share and not (earlier and share.name == earlier.name)
    ]
    notes += [f"{gone.link} has been deleted, so the link will be another."] if gone and gone.link else []
    page = prepare(destination.page, key) if destination.page else None
    if page:
        notes += [f"The comment is short, and links to {page.outlook.where}. {page.outlook.audience}"]
        notes += page.outlook.notes
    notes += [
        f"{share.handle}, to which the comment linked, is deleted."
        for share in _pages_of(key, destination.place)
        if not (page and page.covers(share))
    ]
    outlook = dataclasses.replace(
        outlook,
        keeps_revisions=outlook.keeps_revisions or bool(page and page.outlook.keeps_revisions),
        notes=(*outlook.notes, *destination.notes, *notes, *_unlisted_page(destination)),
    )
    return Offer(destination, key, outlook, earlier, gone, location.note if location else "", page)


def send(offer: Offer, parcel: Parcel, *, fresh: bool = False) -> Sent:
    """Send `parcel`, over any earlier share. With `fresh` it gets a new link, and the earlier share is deleted."""
    offer.check_fit(parcel)
    unused = _pages_of(offer.key, offer.destination.place)
    if offer.page:
        unused = [share for share in unused if not offer.page.covers(share)]
        sent = _send_with_page(offer, offer.page, parcel, fresh=fresh)
    else:
        sent = _send_one(offer, parcel, fresh=fresh)
    with stoppable():
        return dataclasses.replace(sent, notes=(*sent.notes, *map(_retire, unused)))


def _send_with_page(offer: Offer, page_offer: Offer, parcel: Parcel, *, fresh: bool) -> Sent:
    # The comment's record is what holds the page to its turns, so a page whose comment is gone is not updated.
    page = _send_one(page_offer, parcel, fresh=fresh or not offer.earlier)
    markdown = with_page_link(parcel.markdown, page.link, page.share.route.get("signed", ""))
    try:
        sent = _send_one(offer, dataclasses.replace(parcel, markdown=markdown), fresh=fresh)
    except ShareError as error:
        left = f"The full page is up already: `ssg unshare {page.share.handle}` removes it."
        raise type(error)(" ".join([str(error), left, *page.notes])) from error
    return dataclasses.replace(sent, notes=(*sent.notes, f"It links to {page.share.link}", *page.notes))


def _send_one(offer: Offer, parcel: Parcel, *, fresh: bool) -> Sent:
    destination, earlier = offer.destination, offer.earlier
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
        share = replace(share, link=link, pending=False, route=destination.route)
        amend(share)
        notes = [destination.afterword()]
        if earlier and fresh:
            notes.append(_retire(earlier, destination))
        elif earlier and earlier.link not in ("", link) and destination.kind == "command":
            notes.append(f"The link has changed, and ssg cannot tell whether {earlier.link} is still up.")
    return Sent(destination.link_to_print(share), share, tuple(filter(None, notes)))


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
    listed = next((share for share in shares() if is_link_of(share, link)), None)
    with stoppable():
        if listed:
            destination, location = reach_listed(listed, remote, branch, folder), Location(listed.name, listed.link)
        else:
            destination, location = reach_unlisted(link, remote, branch, folder, usual)
        was_there = destination.delete(location)
        # Not finding it under another account or on another branch proves nothing. A renamed repository redirects.
        if not was_there and not (listed and (listed.place == destination.place or listed.kind == "pr")):
            hint = "It may have been taken back already, and `ssg share --list` shows your links."
            if destination.kind == "pages":
                hint += " If it is on another branch, name that with --remote and --branch."
            raise ShareError(f"Found no such share at {destination.place}. {hint}")
        notes = list(_unlisted_page(destination))
        if listed:
            amend(drop=[listed.name])
        notes += map(_retire, _pages_left_by(listed, destination))
    return Removed(listed.title if listed else "", was_there, destination.remains, tuple(notes))


def _is_at(share: Share, destination: Destination, key: str) -> bool:
    """A comment's page is a share of its own, beside any that the user made at the same place."""
    is_for_same_comment = share.route.get("comment") == destination.route.get("comment")
    return (share.key, share.place) == (key, destination.place) and is_for_same_comment


def _pages_of(key: str, comment_place: str) -> list[Share]:
    return [share for share in shares() if (share.key, share.route.get("comment")) == (key, comment_place)]


def _pages_left_by(removed: Share | None, comment: Destination) -> list[Share]:
    """The pages that a deleted comment had, unless a newer comment of the conversation has taken them over."""
    if removed and not any(_is_at(share, comment, removed.key) for share in shares()):
        return _pages_of(removed.key, removed.place)
    return [share for share in shares() if comment.linked_page and is_link_of(share, comment.linked_page)]


def _unlisted_page(comment: Destination) -> Iterable[str]:
    if not comment.linked_page or any(is_link_of(share, comment.linked_page) for share in shares()):
        return ()
    link = without_credentials(comment.linked_page)
    return [f"The comment linked to a page that is not in your list. If that is still up, run `ssg unshare {link}`."]


def _entry(destination: Destination, key: str) -> Share:
    name, now = secrets.token_hex(NAME_BYTES), dt.datetime.now(dt.UTC)
    return Share(name=name, key=key, kind=destination.kind, place=destination.place, time=now, route=destination.route)


def _retire(earlier: Share, destination: Destination | None = None) -> str:
    """Delete a share that is no longer needed. The main work is done by now, and a failure must not hide it."""
    try:
        destination = destination or reach_listed(earlier)
        was_there = destination.delete(Location(earlier.name, earlier.link))
        if not was_there and destination.place != earlier.place:
            raise ShareError(f"It is not at {destination.place}.")
    except ShareError as error:
        return f"The earlier version is still up: run `ssg unshare {earlier.handle}`. {error}"
    amend(drop=[earlier.name])
    return f"Removed {earlier.handle}. {destination.remains}"
