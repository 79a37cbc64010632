"""An item of a review, and how occurrences of one thing become one item, on a page and across a site."""

import json
from collections.abc import Collection, Iterable, Mapping
from typing import Literal, NamedTuple, get_args

import msgspec
from msgspec.structs import replace

from ssg.gate.inputs import encodable
from ssg.review.page_parts import PagePart

# Where two items are as serious, this is their order.
Kind = Literal["random", "key", "people", "dump", "file", "image", "host", "name", "unshown", "removed"]
Seriousness = Literal["high", "medium", "low", "note"]


class Item(msgspec.Struct, frozen=True, kw_only=True):
    """One thing to look at, or one kind of thing that was removed."""

    kind: Kind
    seriousness: Seriousness
    words: str
    """One line for a person. It quotes the transcript, so it is untrusted text."""
    count: int = 1
    """How often it stands there. Of `unshown`: how many characters."""
    turn: int = 0
    """Of its first place; 0 before the first prompt and in the header."""
    anchors: tuple[str, ...] = ()
    """Of all its places, the first one first. None for the header, or for what is no longer on the page."""
    cuts: tuple[str, ...] = ()
    """What to put in `cut` to leave out those places. For a file in a prompt it is not the prompt's anchor."""
    unresolved: bool = True
    setting: str = ""
    """The line of a page's settings file that removes it."""
    allow: str = ""
    """The text that resolves it, in `[redact] allow`."""
    quote: str = ""
    """The text by which to find it on the page: all of it, or the start of a random string."""
    pages: tuple[str, ...] = ()
    """In the review of a site: the pages that have it. The places and `setting` are for the first."""

    @property
    def anchor(self) -> str:
        """That of its first place."""
        return self.anchors[0] if self.anchors else ""


class Occurrence(NamedTuple):
    """An item at one place. One that is unresolved and has no setting is removed by a cut."""

    item: Item
    part: PagePart | None


def toml_list(key: str, values: Iterable[str]) -> str:
    return f"{key} = {json.dumps(list(values), ensure_ascii=False)}".replace("\x7f", "\\u007f")


def items_of_page(occurrences: Iterable[Occurrence], allowed: Collection[str]) -> tuple[Item, ...]:
    """One item for all the occurrences of each thing, without those that are `allowed`."""
    groups: dict[tuple[str, str], list[Occurrence]] = {}
    for occurrence in occurrences:
        groups.setdefault(_identity(occurrence.item), []).append(occurrence)
    items: list[Item] = []
    for group in groups.values():
        item = _encodable(min((item for item, _ in group), key=_rank))
        if item.unresolved and any(text and text in allowed for text in (item.allow, item.quote)):
            continue
        parts = [part for _, part in group if part]
        anchors = tuple(dict.fromkeys(part.anchor for part in parts if part.anchor))
        cuts = tuple(dict.fromkeys(part.cut for part in parts if part.cut))
        setting = item.setting
        if not setting and item.unresolved and cuts:
            setting = toml_list("cut", cuts)
        count, turn = sum(item.count for item, _ in group), parts[0].turn if parts else 0
        items.append(replace(item, count=count, turn=turn, anchors=anchors, cuts=cuts, setting=setting))
    return tuple(sorted(items, key=_rank))


def merged(pages: Mapping[str, Iterable[Item]]) -> tuple[Item, ...]:
    """One list for a site, from the items of each page by its name."""
    groups: dict[tuple[str, str], list[tuple[str, Item]]] = {}
    for page, items in pages.items():
        for item in items:
            groups.setdefault(_identity(item), []).append((page, item))
    joined: list[Item] = []
    for group in groups.values():
        group.sort(key=lambda pair: _rank(pair[1]))
        count, names = sum(item.count for _, item in group), tuple(page for page, _ in group)
        joined.append(replace(group[0][1], count=count, pages=names))
    return tuple(sorted(joined, key=_rank))


def _encodable(item: Item) -> Item:
    """A path or a file's name may hold half a surrogate pair, which JSON cannot."""
    return replace(item, words=encodable(item.words), allow=encodable(item.allow))


def _identity(item: Item) -> tuple[str, str]:
    return item.kind, item.allow or item.words


def _rank(item: Item) -> tuple[int, int]:
    return get_args(Seriousness).index(item.seriousness), get_args(Kind).index(item.kind)
