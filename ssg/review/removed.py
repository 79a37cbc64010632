"""What redaction took out, by kind. A stored copy has no findings of its own, so the placeholders count too."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator

from ssg.redact.findings import IMAGE, NOUNS, PLACEHOLDER, Finding
from ssg.review.items import Item, Occurrence
from ssg.review.page_parts import PagePart

_PLACEHOLDER = re.compile(PLACEHOLDER.encode())
_HOME = re.compile(rb"USER(?:(?<=home[/\\_-]USER)|(?<=sers[/\\_-]USER)|(?<=sers\\\\USER))")


def occurrences(parts: Iterable[PagePart], findings: Iterable[Finding]) -> Iterator[Occurrence]:
    unplaced: Counter[str] = Counter()
    for finding in findings:
        if finding.kind != IMAGE:
            unplaced[finding.kind] += finding.count
    for part in parts:
        counts = Counter(map(_kind_of, _PLACEHOLDER.findall(part.text)))
        counts["home"] += len(_HOME.findall(part.text))
        if counts["private-key"]:  # Each of its lines has a placeholder.
            counts["private-key"] = max(1, part.text.count(b"-----BEGIN"))
        unplaced.subtract(counts)
        yield from (Occurrence(_item(kind, count), part) for kind, count in (+counts).items())
    # These stood in what was left out. They were in the log all the same.
    yield from (Occurrence(_item(kind, count), None) for kind, count in (+unplaced).items())


def _kind_of(placeholder: bytes) -> str:
    return placeholder.decode().removeprefix("[redacted:").removesuffix("]")


def _item(kind: str, count: int) -> Item:
    if kind in NOUNS:
        _, plural = NOUNS[kind]
        return Item(kind="removed", seriousness="note", words=plural, count=count, unresolved=False)
    return Item(kind="key", seriousness="high", words=kind, count=count, unresolved=False, quote=f"[redacted:{kind}]")
