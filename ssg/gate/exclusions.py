"""What is withheld of a conversation."""

import msgspec

from ssg.model import Omission
from ssg.settings import PageSettings, RedactSettings, Settings, turn_ranges

_LISTS = ("omit", "omit_turns", "cut", "strings", "patterns")


class Exclusions(msgspec.Struct, frozen=True, kw_only=True, omit_defaults=True):
    """Things that are left out. It cannot say that anything is let in, so a union never shows more than its parts."""

    omit: tuple[Omission, ...] = ()
    omit_turns: tuple[str, ...] = ()
    """Each a number or a range, such as `2`, `5-7` or `10-`."""
    cut: tuple[str, ...] = ()
    strings: tuple[str, ...] = ()
    patterns: tuple[str, ...] = ()
    draft: bool = False

    @classmethod
    def of(cls, settings: Settings | PageSettings) -> "Exclusions":
        """What these settings leave out. An excerpt is a choice for one link or copy, and is not among it."""
        is_page = isinstance(settings, PageSettings)
        return NOTHING | cls(
            omit=settings.omit,
            omit_turns=tuple(turn_range(first, last) for first, last in turn_ranges(settings.omit_turns)),
            cut=settings.cut if is_page else (),
            strings=settings.redact.strings,
            patterns=settings.redact.patterns,
            draft=is_page and settings.draft,
        )

    def __or__(self, other: "Exclusions") -> "Exclusions":
        if not other:
            return self
        lists = {name: tuple(dict.fromkeys(getattr(self, name) + getattr(other, name))) for name in _LISTS}
        return Exclusions(**lists, draft=self.draft or other.draft)

    def __sub__(self, other: "Exclusions") -> "Exclusions":
        if not (self and other):
            return self
        lists = {name: _without(getattr(self, name), getattr(other, name)) for name in _LISTS}
        return Exclusions(**lists, draft=self.draft and not other.draft)

    def __bool__(self) -> bool:
        return self != NOTHING

    def only(self, *fields: str) -> "Exclusions":
        """With just these fields."""
        return Exclusions(**{name: getattr(self, name) for name in fields})

    @property
    def hidden(self) -> "Exclusions":
        """The strings and patterns, which nothing that is committed or sent may name."""
        return self.only("strings", "patterns")

    def as_settings(self) -> PageSettings:
        return PageSettings(
            omit=self.omit,
            omit_turns=",".join(self.omit_turns),
            cut=self.cut,
            redact=RedactSettings(strings=self.strings, patterns=self.patterns),
            draft=self.draft,
        )

    def in_words(self) -> str:
        """Such as `thinking, turns 2, 1 hidden string`. It names no string."""
        words: list[str] = list(self.omit)
        if self.omit_turns:
            words.append(f"turns {','.join(self.omit_turns)}")
        for noun, items in (("cut", self.cut), ("hidden string", self.strings), ("pattern", self.patterns)):
            if items:
                words.append(f"1 {noun}" if len(items) == 1 else f"{len(items):,} {noun}s")
        if self.draft:
            words.append("draft")
        return ", ".join(words)


NOTHING = Exclusions()


def turn_range(first: int, last: int | None) -> str:
    """The one spelling of a range of turns."""
    return str(first) if first == last else f"{first}-{last or ''}"


def _without(items: tuple, others: tuple) -> tuple:
    known = set(others)
    return tuple(item for item in items if item not in known)
