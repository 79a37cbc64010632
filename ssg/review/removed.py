"""What redaction took out, by kind. A stored copy has no findings of its own, so the placeholders count too."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator

from ssg.gate import Finding
from ssg.review.items import Item, Occurrence
from ssg.review.page_parts import PagePart

_PLACEHOLDER = re.compile(rb"\[redacted:([a-z0-9.-]{1,60})\]")
_HOME = re.compile(rb"USER(?:(?<=home[/\\_-]USER)|(?<=sers[/\\_-]USER)|(?<=sers\\\\USER))")
_NO_KEYS = {
    "email": "email addresses",
    "home": "user names in paths",
    "custom": "matches of your own rules",
    "broken-image": "unreadable images",
}


def occurrences(spots: Iterable[PagePart], findings: Iterable[Finding]) -> Iterator[Occurrence]:
    unplaced: Counter[str] = Counter()
    for finding in findings:
        unplaced[finding.kind] += finding.count * (finding.kind != "image")
    for spot in spots:
        counts = Counter(kind.decode() for kind in _PLACEHOLDER.findall(spot.text))
        counts["home"] += len(_HOME.findall(spot.text))
        if counts["private-key"]:  # Each of its lines has a placeholder.
            counts["private-key"] = max(1, spot.text.count(b"-----BEGIN"))
        unplaced.subtract(counts)
        yield from (Occurrence(_item(kind, count), spot) for kind, count in (+counts).items())
    # These stood in what was left out. They were in the log all the same.
    yield from (Occurrence(_item(kind, count), None) for kind, count in (+unplaced).items())


def _item(kind: str, count: int) -> Item:
    if kind in _NO_KEYS:
        return Item(kind="removed", seriousness="note", words=_NO_KEYS[kind], count=count, unresolved=False)
    return Item(kind="key", seriousness="high", words=kind, count=count, unresolved=False, quote=f"[redacted:{kind}]")
