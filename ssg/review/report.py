"""A review as text that fits a screen, and as JSON."""

from collections.abc import Iterator, Sequence

import msgspec

from ssg.group.short_text import count, shorten
from ssg.review.items import Item, Kind, toml_list

_HEADINGS: dict[Kind, str] = {
    "random": "Random-looking strings, which may be secrets",
    "key": "Secrets that were removed: change them, since they were in a log",
    "people": "Rows that look like people",
    "dump": "Commands whose output may be private",
    "file": "Files that may be private",
    "image": 'Images, which no scanner can read (omit = ["images"] removes all)',
    "host": "Hosts and IP addresses",
    "name": "Names and handles",
    "unshown": "Text that the copy holds and its page does not show",
    "removed": "Removed from the text",
}
_LINES = 29
_FEWEST = 2
_WORDS = 70
_CUTS = 3


def as_text(items: Sequence[Item], *, everything: bool = False) -> str:
    """At most 60 lines, unless `everything` is wanted. It quotes the transcript, with no control characters."""
    groups: dict[Kind, list[Item]] = {}
    for item in items:
        groups.setdefault(item.kind, []).append(item)
    most = len(items) if everything else _most_that_fit(list(groups.values()))
    lines = [line for kind, group in groups.items() for line in _section(kind, group, most, everything)]
    left = sum(item.unresolved for item in items)
    lines.append(
        f"{count(left, 'thing')} to look at. Remove each with the first setting, or accept it with the second."
        if left
        else "Nothing is left to look at. Rules miss things, so read the page too."
    )
    return "\n".join("".join(filter(str.isprintable, line)) for line in lines)


def as_json(items: Sequence[Item]) -> str:
    """`{"ssg": 1, "unresolved": N, "items": [...]}`, with every field of each item."""
    listed = [msgspec.structs.asdict(item) | {"anchor": item.anchor} for item in items]
    document = {"ssg": 1, "unresolved": sum(item.unresolved for item in items), "items": listed}
    return msgspec.json.format(msgspec.json.encode(document), indent=2).decode()


def _most_that_fit(groups: list[list[Item]]) -> int:
    """How many items of each kind to show. A few always are, which is what may take a review past one screen."""
    fitting = (
        most
        for most in range(_LINES, _FEWEST, -1)
        if sum(len(list(_section(group[0].kind, group[: most + 1], most, False))) for group in groups) <= _LINES
    )
    return next(fitting, _FEWEST)


def _section(kind: Kind, items: list[Item], most: int, whole: bool) -> Iterator[str]:
    if kind == "removed":
        yield f"{_HEADINGS[kind]}: {', '.join(f'{item.words} ({item.count:,})' for item in items)}"
        return
    yield _HEADINGS[kind]
    for item in items[:most]:
        times = f", {item.count:,} times" if item.count > 1 else ""
        words = item.words if whole else shorten(item.words, _WORDS)
        yield f"  {f'about {item.count:,} {words}' if kind == 'unshown' else words + times}: {_place(item)}"
        if item.unresolved:
            is_long = not whole and item.setting.startswith("cut") and len(item.cuts) > _CUTS
            setting = f"cut its {len(item.cuts):,} places, which `ssg review --all` lists" if is_long else item.setting
            yield f"      {setting}   or   {toml_list('redact.allow', [item.allow])}"
    if len(items) > most:
        yield f"  and {len(items) - most:,} more, which `ssg review --all` lists"


def _place(item: Item) -> str:
    if item.anchor:
        place = f"turn {item.turn} #{item.anchor}" if item.turn else f"#{item.anchor}"
    else:
        place = "in the header" if item.unresolved else "in the header, or in what was left out"
    if not item.pages:
        return place
    first, *others = item.pages
    return f"{first}, {place}, and {count(len(others), 'more page')}" if others else f"{first}, {place}"
