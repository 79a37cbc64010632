"""Finding the runs of lines that a call's text and a file have in common."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import accumulate
from typing import NamedTuple

from ssg.change.targets import Target
from ssg.change.work import CLOCKS_DIFFER
from ssg.change.writes import Write
from ssg.model.patch import says_something

_MOST_PLACES = 40
"""A run is looked for from this many of the places of one line, on either side. Its other lines find it elsewhere."""
_SHORTEST_START = 4
_SHORTEST_REWRAPPED = 20


class Tile(NamedTuple):
    """Adjacent lines that a write left in a file, and that still stand there."""

    write: Write
    pairs: list[tuple[int, int]]
    """The index in the file and in `write.after` of each line that the call wrote and the change adds."""
    size: int
    """How many lines that say something agree, those round the edit included."""
    is_whole: bool
    """All of the write agrees."""


class Tiler:
    """For one file."""

    def __init__(self, target: Target) -> None:
        self._target = target
        self._keys = [target.keys[index] for index in target.filled]
        self._says = [says_something(target.lines[index].text) for index in target.filled]
        self._places: defaultdict[str, list[int]] = defaultdict(list)
        for place, key in enumerate(self._keys):
            if len(key) >= _SHORTEST_START and len(self._places[key]) < _MOST_PLACES:
                self._places[key].append(place)

    def tiles(self, write: Write) -> Iterator[Tile]:
        ours, theirs = self._keys, [key for key, _ in write.after]
        reached: dict[int, int] = {}
        uses = Counter[str]()
        for at, key in enumerate(theirs):
            uses[key] += 1
            for place in self._places.get(key, ()) if uses[key] <= _MOST_PLACES else ():
                shift = place - at
                if at < reached.get(shift, 0):
                    continue
                start = end = at
                while start > max(0, -shift) and theirs[start - 1] == ours[start - 1 + shift]:
                    start -= 1
                while end < min(len(theirs), len(ours) - shift) and theirs[end] == ours[end + shift]:
                    end += 1
                reached[shift] = end
                pairs = [(self._target.filled[own + shift], own) for own in range(start, end) if write.after[own][1]]
                pairs = [pair for pair in pairs if self._may_be_from(write, pair[0])]
                size, is_whole = sum(self._says[start + shift : end + shift]), end - start == len(theirs)
                # Short lines alone, such as a list of imports, count only with a line on either side.
                if pairs and (size or (is_whole and len(theirs) > 2)):
                    yield Tile(write, pairs, size, is_whole)

    def rewrapped(self, write: Write, open_lines: list[int]) -> Iterator[Tile]:
        """Whole lines of the file that are whole lines of the write, which a formatter has joined or split."""
        written = [key if is_added else "\n" for key, is_added in write.after]
        text = "".join(written)
        starts = {offset: own for own, offset in enumerate(accumulate(map(len, written), initial=0))}
        keys, free = self._target.keys, set(open_lines)
        for first in open_lines:
            start = text.find(keys[first]) if first in free else -1
            if start not in starts or not self._may_be_from(write, first):
                continue
            last, end = first, start + len(keys[first])
            while end not in starts and last + 1 in free and text.startswith(keys[last + 1], end):
                last += 1
                end += len(keys[last])
            is_rewrapped = end in starts and (last > first or starts[end] > starts[start] + 1)
            if is_rewrapped and end - start >= _SHORTEST_REWRAPPED:
                free.difference_update(range(first, last + 1))
                yield Tile(write, [(index, starts[start]) for index in range(first, last + 1)], 2, False)

    def within_lines(self, write: Write, open_lines: list[int]) -> Iterator[Tile]:
        """The first and last line of an edit whose log has only the text that was replaced, not whole lines."""
        if not (write.is_fragment and write.after):
            return
        for own in {0, len(write.after) - 1}:
            key, is_added = write.after[own]
            places = [index for index in self._target.filled if key in self._target.keys[index]]
            is_plain = is_added and says_something(key) and len(places) == 1
            if is_plain and places[0] in open_lines and self._may_be_from(write, places[0]):
                yield Tile(write, [(places[0], own)], 2, False)

    def _may_be_from(self, write: Write, index: int) -> bool:
        """A call that came after a line's commit did not write it."""
        commit, time = self._target.lines[index].commit, write.call.time
        return commit is not None and (time is None or time <= commit.committed + CLOCKS_DIFFER)
