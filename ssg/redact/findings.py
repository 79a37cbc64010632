"""What redaction reports. Nothing here ever holds a value that was found."""

from collections import Counter
from collections.abc import Iterable, Iterator

import msgspec

IMAGE = "image"
BROKEN_IMAGE = "broken-image"
PLACEHOLDER = r"\[redacted:[a-z0-9.-]{1,60}\]"
"""The pattern of what stands where something was removed."""

# Any kind that is not listed is a secret, such as `github-token`.
NOUNS = {
    "card": ("card number", "card numbers"),
    "iban": ("IBAN", "IBANs"),
    "account": ("detail of a bank account", "details of bank accounts"),
    "national-id": ("national id", "national ids"),
    "phone": ("phone number", "phone numbers"),
    "name": ("name of a person", "names of people"),
    "address": ("part of an address", "parts of addresses"),
    "birth-date": ("birth date", "birth dates"),
    "email": ("email address", "email addresses"),
    "home": ("user name in a path", "user names in paths"),
    "custom": ("match of your own rules", "matches of your own rules"),
    BROKEN_IMAGE: ("unreadable image", "unreadable images"),
}


class Finding(msgspec.Struct, frozen=True):
    """Something that was removed, or an image that was kept although no scanner can read it."""

    kind: str
    """One of `NOUNS`, `image`, or the type of a secret."""
    place: str = ""
    """Such as `turn 3, tool-call output`."""
    count: int = 1
    line: int | None = None
    """The first line of that text, from 1, on which it stands. None in a text of one line."""


def summary(findings: Iterable[Finding]) -> str:
    """Such as `removed 3 secrets, 2 email addresses; kept 1 image, which no scanner can read`. Empty for nothing."""
    counts: Counter[str] = Counter()
    for finding in findings:
        counts[finding.kind if finding.kind in NOUNS or finding.kind == IMAGE else "secret"] += finding.count
    nouns = {"secret": ("secret", "secrets")} | NOUNS
    removed = [_counted(counts[kind], *nouns[kind]) for kind in nouns if counts[kind]]
    clauses = [f"removed {', '.join(removed)}"] if removed else []
    if images := counts[IMAGE]:
        clauses.append(f"kept {_counted(images, 'image', 'images')}, which no scanner can read")
    return "; ".join(clauses)


def report_lines(findings: Iterable[tuple[str, Finding]]) -> Iterator[str]:
    """The lines of `--report`: one for each image, and one for each other kind in a file, with its first place.

    Such as `a.jsonl: github-token (2 times): turn 3, tool-call output, line 12`.
    """
    groups: dict[tuple[str, str, int], list[Finding]] = {}
    for number, (file, finding) in enumerate(findings):
        image_number = number if finding.kind == IMAGE else 0
        groups.setdefault((file, finding.kind, image_number), []).append(finding)
    for (file, kind, _), (first, *rest) in groups.items():
        count = first.count + sum(finding.count for finding in rest)
        more = f"and {_counted(len(rest), 'more place', 'more places')}" if rest else ""
        place = ", ".join(filter(None, (first.place, f"line {first.line}" if first.line else "", more)))
        what = f"{kind} ({count:,} times)" if count > 1 else kind
        yield ": ".join(filter(None, (file, what, place)))


def _counted(number: int, singular: str, plural: str) -> str:
    return f"{number:,} {singular if number == 1 else plural}"
