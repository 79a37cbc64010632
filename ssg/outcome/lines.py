"""Two lists of lines to the hunks of a diff."""

from __future__ import annotations

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Sequence

from ssg.model import Hunk

Line = tuple[str, str]
"""A space, `+` or `-`, and the text."""
Pair = tuple[int, int]
"""Where one line stands on the old and on the new side."""

_CONTEXT = 3
_MAX_REPEATS = 16


def compare(old: Sequence[str], new: Sequence[str], kept: Sequence[Pair]) -> list[Line]:
    """A diff, given the lines that no edit touched. Those stay, unless matching afresh gives a shorter diff."""
    lines = _diff(old, new, kept, refine=True)
    if len(lines) > max(len(old), len(new)):  # Some were removed, and some added.
        return min(lines, _diff(old, new, (), refine=True), key=len)
    return lines


def _diff(old: Sequence[str], new: Sequence[str], pairs: Sequence[Pair], refine: bool) -> list[Line]:
    lines: list[Line] = []
    old_at = new_at = 0
    for old_end, new_end in [*pairs, (len(old), len(new))]:
        if old_at < old_end or new_at < new_end:
            lines += _between(old[old_at:old_end], new[new_at:new_end], refine)
        if old_end < len(old):
            lines.append((" ", old[old_end]))
        old_at, new_at = old_end + 1, new_end + 1
    return lines


def _between(old: Sequence[str], new: Sequence[str], refine: bool) -> list[Line]:
    shorter = min(len(old), len(new))
    head = next((at for at in range(shorter) if old[at] != new[at]), shorter)
    tail = next((at for at in range(shorter - head) if old[~at] != new[~at]), shorter - head)
    gone, come = old[head : len(old) - tail], new[head : len(new) - tail]
    if refine and gone and come:
        middle = _diff(gone, come, _common(gone, come), refine=False)
    else:
        middle = [("-", line) for line in gone] + [("+", line) for line in come]
    return [(" ", line) for line in old[:head]] + middle + [(" ", line) for line in old[len(old) - tail :]]


def _common(old: Sequence[str], new: Sequence[str]) -> list[Pair]:
    """A longest common subsequence, by Hunt and Szymanski. Leaving out frequent lines keeps its time near linear."""
    places: defaultdict[str, list[int]] = defaultdict(list)
    for at in reversed(range(len(new))):
        places[new[at]].append(at)
    ends: list[int] = []
    chains: list[tuple] = [()]
    for old_at, line in enumerate(old):
        for new_at in places[line] if len(places[line]) <= _MAX_REPEATS else ():
            length = bisect_left(ends, new_at)
            if ends[length : length + 1] != [new_at]:
                ends[length : length + 1] = [new_at]
                chains[length + 1 : length + 2] = [((old_at, new_at), chains[length])]
    pairs, chain = [], chains[-1]
    while chain:
        pair, chain = chain
        pairs.append(pair)
    return pairs[::-1]


def to_hunks(lines: Sequence[Line], old: int, new: int) -> Iterator[Hunk]:
    """The changed parts of a diff that starts at these indexes. Each side of a hunk names its first line's number."""
    changed = [at for at, (sign, _) in enumerate(lines) if sign != " "]
    done = first = 0
    for index, at in enumerate(changed):
        if index + 1 < len(changed) and changed[index + 1] - at <= 2 * _CONTEXT + 1:
            continue
        start = max(changed[first] - _CONTEXT, 0)
        part = lines[start : at + _CONTEXT + 1]
        old, new = old + start - done, new + start - done
        yield Hunk(text="\n".join(sign + text for sign, text in part), old_start=old + 1, new_start=new + 1)
        old += sum(sign != "+" for sign, _ in part)
        new += sum(sign != "-" for sign, _ in part)
        done, first = start + len(part), index + 1
