"""What the review mode tells a tab about its page: the items, where they stand, and what can be left out."""

import re
import tomllib
from collections.abc import Iterable, Mapping
from typing import Any

from ssg.gate import Cleared
from ssg.gate.cuts import anchors_in, base_of
from ssg.model import File, Notice, Reasoning, Source, ToolCall
from ssg.review import Item
from ssg.review.spots import Spot, spots_of
from ssg.stamps import digest

_ID = re.compile(rb"""\sid=["']([\w-]+)["']""")
_OF_AN_ENDING = {"--run": "step", "--reads": "group of reads", "--turn": "reply"}
_OF_A_RECORD = {ToolCall: "call", Reasoning: "thought", File: "file", Notice: "notice", Source: "list of sources"}


def sheet(cleared: Cleared, items: Iterable[Item], parts: Mapping[str, bytes]) -> dict[str, Any]:
    """`parts` are the transcript's pages by URL."""
    part_of: dict[str, str] = {}
    for url, page in parts.items():
        part_of = dict.fromkeys(map(bytes.decode, _ID.findall(page)), url) | part_of
    links, link = {}, ["", ""]
    for anchor in anchors_in(cleared.transcript):
        # What has no id in the page is drawn with what comes before it, as the parts of one thought are.
        links[anchor] = link = [part_of[anchor], anchor] if anchor in part_of else link
    spots = [spot for spot in spots_of(cleared) if spot.anchor]
    return {
        "items": [_entry(item, links) for item in items],
        "things": _things(part_of, links, spots),
        "images": _images(spots),
    }


def _entry(item: Item, links: Mapping[str, list[str]]) -> dict[str, Any]:
    setting = tomllib.loads(item.setting)
    removal = next(iter(setting.get("redact", setting).items()), None)
    shown = {
        name: getattr(item, name) for name in ("kind", "seriousness", "words", "count", "unresolved", "allow", "quote")
    }
    return shown | {"removal": removal, "places": [links[anchor] for anchor in item.anchors if links[anchor][1]]}


def _things(ids: Iterable[str], anchors: Iterable[str], spots: list[Spot]) -> dict[str, str]:
    """What to call each element that can be cut, by its id. The tab knows a prompt when it sees one."""
    nouns = dict.fromkeys(anchors, "reply")
    for spot in spots:
        nouns[spot.anchor] = _OF_A_RECORD.get(type(spot.record), "passage")
    bases = ((name, base) for name in ids if (base := base_of(name)) in nouns)
    named = ((name, nouns[base] if name == base else _OF_AN_ENDING.get(name[len(base) :])) for name, base in bases)
    return {name: noun for name, noun in named if noun}


def _images(spots: list[Spot]) -> dict[str, list[str]]:
    """The cuts that leave out each attached image, by the digest in its URL: it has no id."""
    cuts: dict[str, list[str]] = {}
    for spot in spots:
        if isinstance(spot.record, File) and spot.record.data:
            cuts.setdefault(digest(spot.record.data), []).append(spot.cut)
    return cuts
