"""What the review mode tells a tab about its page: the items, where they stand, and what can be left out."""

import re
import tomllib
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from ssg.gate import Cleared
from ssg.gate.cuts import anchors_in, base_of
from ssg.model import AgentMessage, File, Notice, Reasoning, Source, Text, ToolCall, Transcript, UserMessage
from ssg.review import Item
from ssg.review.page_parts import PagePart, parts_of
from ssg.system.stamps import digest

_ID = re.compile(rb"""\sid=["']([\w-]+)["']""")
_OF_AN_ENDING = {"--run": "step", "--reads": "group of reads", "--turn": "reply"}
_NOUNS = {
    UserMessage: "prompt",
    AgentMessage: "reply",
    ToolCall: "call",
    Reasoning: "thought",
    File: "file",
    Notice: "notice",
    Source: "list of sources",
}


def sheet(cleared: Cleared, items: Iterable[Item], parts: Mapping[str, bytes]) -> dict[str, Any]:
    """`parts` are the transcript's pages by URL."""
    part_of: dict[str, str] = {}
    for url, page in parts.items():
        part_of = dict.fromkeys(map(bytes.decode, _ID.findall(page)), url) | part_of
    links, link = {}, ["", ""]
    for anchor in anchors_in(cleared.transcript):
        # What has no id in the page is drawn with what comes before it, as the parts of one thought are.
        links[anchor] = link = [part_of[anchor], anchor] if anchor in part_of else link
    return {
        "items": [_entry(item, links) for item in items],
        "things": _things(part_of, cleared.transcript),
        "images": _images(parts_of(cleared)),
    }


def _entry(item: Item, links: Mapping[str, list[str]]) -> dict[str, Any]:
    setting = tomllib.loads(item.setting)
    removal = next(iter(setting.get("redact", setting).items()), None)
    shown = {
        name: getattr(item, name) for name in ("kind", "seriousness", "words", "count", "unresolved", "allow", "quote")
    }
    return shown | {"removal": removal, "places": [links[anchor] for anchor in item.anchors if links[anchor][1]]}


def _nouns(transcript: Transcript, anchors: Iterator[str]) -> Iterator[tuple[str, str]]:
    """What to call the thing at each anchor. A prompt's only passage has no name, so the prompt is offered."""
    for message in transcript.messages:
        yield next(anchors), _NOUNS[type(message)]
        parts = () if isinstance(message, Notice) else message.content
        is_one_passage = isinstance(message, UserMessage) and sum(isinstance(part, Text) for part in parts) == 1
        for part in parts:
            noun = "image" if isinstance(part, File) and part.data else _NOUNS.get(type(part), "passage")
            yield next(anchors), "" if is_one_passage and isinstance(part, Text) else noun
            if isinstance(part, ToolCall) and part.subagent:
                yield from _nouns(part.subagent, anchors)


def _things(ids: Iterable[str], transcript: Transcript) -> dict[str, str]:
    """What to call each element that can be cut, by its id."""
    nouns = dict(_nouns(transcript, anchors_in(transcript)))
    bases = ((name, base) for name in ids if (base := base_of(name)) in nouns)
    named = ((name, nouns[base] if name == base else _OF_AN_ENDING.get(name[len(base) :])) for name, base in bases)
    return {name: noun for name, noun in named if noun}


def _images(parts: Iterable[PagePart]) -> dict[str, list[str]]:
    """The cuts that leave out each attached image, by the digest in its URL: a theme may give it no id."""
    cuts: dict[str, list[str]] = {}
    for part in parts:
        if isinstance(part.record, File) and part.record.data:
            cuts.setdefault(digest(part.record.data), []).append(part.cut)
    return cuts
