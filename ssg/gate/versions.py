"""Comparing two versions of a conversation, passage by passage."""

import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from ssg.redact.findings import PLACEHOLDER

Redactions = dict[str, tuple[int, int]]
"""For each place, the number of things redacted, and the length of the text around them."""

# These change as a session goes on, and tell nothing of it.
_UNSETTLED = ("role", "type", "kind", "status", "ended", "id", "url", "branch", "slug")
_PLACEHOLDER = re.compile(PLACEHOLDER)
_OWN = re.compile(r"\[redacted:custom\]")


def texts_in(value: Any, place: str = "") -> Iterator[tuple[str, str]]:
    """Each text in a nest of plain values, with a name for its place that outlasts omissions around it."""
    if isinstance(value, str) and value:
        yield place, value
    elif isinstance(value, dict):
        is_ours = "/args" not in place and "/facts" not in place
        for key, item in value.items():
            yield from () if is_ours and key in _UNSETTLED else texts_in(item, f"{place}/{key}")
    elif isinstance(value, list | tuple):
        for index, item in enumerate(value):
            yield from texts_in(item, f"{place}/{(isinstance(item, dict) and item.get('id')) or index}")


def hidden_in(texts: Iterable[tuple[str, str]], *, by_any_rule: bool = False) -> Redactions:
    """What the user's own strings and patterns hid in each text, or else what any rule did."""
    pieces = ((place, (_PLACEHOLDER if by_any_rule else _OWN).split(text)) for place, text in texts)
    return {place: (len(around) - 1, sum(map(len, around))) for place, around in pieces}


def no_longer_hidden(before: Mapping[str, tuple[int, int]], now: Redactions) -> int:
    """How many fewer things are hidden now, in texts that show more than they did."""
    pairs = ((counts, now[place]) for place, counts in before.items() if place in now)
    return sum(max(0, had - has) for (had, showed), (has, shows) in pairs if shows > showed)
