"""Times and amounts as a page writes them, whatever the locale."""

from collections.abc import Container, Iterable
from datetime import UTC, datetime, timedelta
from itertools import pairwise

from ssg.group import words

_LONGEST_WAIT = timedelta(minutes=10)
"""A user who takes longer to reply was away."""
_LONGEST_STEP = timedelta(hours=1)
"""An agent that is silent for longer was waiting for permission, or its machine was asleep."""


def in_zone(moment: datetime, zone: str) -> datetime:
    """A date from a settings file that names no zone stays as it was written."""
    if moment.tzinfo is None or not 1 < moment.year < 9999:
        return moment
    if zone == "UTC":
        return moment.astimezone(UTC)
    from zoneinfo import ZoneInfo

    return moment.astimezone(ZoneInfo(zone))


def day(moment: datetime) -> str:
    """`3 Feb 2026`."""
    return f"{moment.day} {words.MONTHS[moment.month - 1]} {moment.year}"


def clock(moment: datetime) -> str:
    """`14:05 UTC`."""
    zone = moment.tzname() or ""
    return f"{moment:%H:%M} {'UTC' + zone if zone.startswith(('+', '-')) else zone}".rstrip()


def active_seconds(times: Iterable[datetime], asked: Container[datetime] = ()) -> float | None:
    """From the earliest time to the latest, without pauses. `asked` are those at which the user did something."""
    gaps = ((later - earlier, later in asked) for earlier, later in pairwise(sorted(times)))
    active = (gap for gap, is_wait in gaps if gap <= (_LONGEST_WAIT if is_wait else _LONGEST_STEP))
    return sum(active, timedelta()).total_seconds() or None


def duration(seconds: float) -> str:
    """`42s`, `3m 5s`, `2h 10m`, `3d 4h`."""
    left = max(round(seconds), 1) if 0 <= seconds < 1e12 else 0
    amounts = {"d": left // 86400, "h": left // 3600 % 24, "m": left // 60 % 60, "s": left % 60}
    units = list(amounts)
    first = next((place for place, unit in enumerate(units) if amounts[unit]), 0)
    return " ".join(f"{amounts[unit]}{unit}" for unit in units[first : first + 2] if amounts[unit])


def time_taken(seconds: float | None) -> str:
    """The duration, or nothing for less than a second."""
    return duration(seconds) if seconds and seconds >= 1 else ""


def dollars(amount: float) -> str:
    """`$1,204.50`, `$0.0031`."""
    if amount >= 0.01:
        return f"${amount:,.2f}"
    return f"${amount:.4f}" if amount >= 0.0001 else "<$0.0001"


def score_text(score: float) -> str:
    """`1`, `0.6667`."""
    return f"{round(score, 4):.12g}"


def compact(number: int) -> str:
    """`950`, `12.3k`, `4.5M`."""
    for size, unit in ((10**9, "B"), (10**6, "M"), (10**3, "k")):
        if size * 0.9995 <= number < 10**15:
            return f"{number / size:.{0 if number >= size * 100 else 1}f}".removesuffix(".0") + unit
    return str(number)
