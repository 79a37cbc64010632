"""Two lists of lines to a diff, and a diff to its hunks."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence

from ssg.model import Hunk

Line = tuple[str, str]
"""A space, `+` or `-`, and the text."""
Pair = tuple[int, int]
"""Where one line stands on the old and on the new side."""
_Differ = Callable[[Sequence[str], Sequence[str]], list[Line]]

_CONTEXT = 3
_MAX_PAIRS = 400_000_000
"""Matching takes a bit of memory for each old line times each new one. Longer texts are matched half by half."""


def compare(old: Sequence[str], new: Sequence[str], untouched: Sequence[Pair] = ()) -> list[Line]:
    """A shortest diff. Lines that are known to be `untouched` stay, unless matching afresh gives a shorter one."""
    lines = _around(untouched, old, new, _matched)
    if untouched and len(lines) > max(len(old), len(new)):  # Some were removed, and some added.
        return min(lines, compare(old, new), key=len)
    return lines


def _around(pairs: Sequence[Pair], old: Sequence[str], new: Sequence[str], differ: _Differ) -> list[Line]:
    """A diff in which these lines stay, and what is between them is left to `differ`."""
    lines: list[Line] = []
    old_at = new_at = 0
    for old_end, new_end in [*pairs, (len(old), len(new))]:
        if old_at < old_end or new_at < new_end:
            lines += _inside_common_ends(old[old_at:old_end], new[new_at:new_end], differ)
        if old_end < len(old):
            lines.append((" ", old[old_end]))
        old_at, new_at = old_end + 1, new_end + 1
    return lines


def _inside_common_ends(old: Sequence[str], new: Sequence[str], differ: _Differ) -> list[Line]:
    shorter = min(len(old), len(new))
    head = next((at for at in range(shorter) if old[at] != new[at]), shorter)
    tail = next((at for at in range(shorter - head) if old[-1 - at] != new[-1 - at]), shorter - head)
    middle = differ(old[head : len(old) - tail], new[head : len(new) - tail])
    return [(" ", line) for line in old[:head]] + middle + [(" ", line) for line in old[len(old) - tail :]]


def _replaced(old: Sequence[str], new: Sequence[str]) -> list[Line]:
    return [("-", line) for line in old] + [("+", line) for line in new]


def _matched(old: Sequence[str], new: Sequence[str]) -> list[Line]:
    if set(old).isdisjoint(new):
        return _replaced(old, new)
    if len(old) * len(new) > _MAX_PAIRS:
        old_half, new_half = len(old) // 2, len(new) // 2
        return compare(old[:old_half], new[:new_half]) + compare(old[old_half:], new[new_half:])
    pairs = _common_lines(old, new)
    # A blank line or a lone bracket splits a block of changes only if that makes the diff shorter.
    with_words = [pair for pair in pairs if any(map(str.isalnum, old[pair[0]]))]
    return min(_around(with_words, old, new, _replaced), _around(pairs, old, new, _replaced), key=len)


def _common_lines(old: Sequence[str], new: Sequence[str]) -> list[Pair]:
    from rapidfuzz.distance import Indel

    numbers = {line: number for number, line in enumerate(old)}  # Given strings, it would compare their hashes.
    edits = Indel.editops([numbers[line] for line in old], [numbers.get(line, len(old)) for line in new])
    return [(run.a + at, run.b + at) for run in edits.as_matching_blocks() for at in range(run.size)]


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
