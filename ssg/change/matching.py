"""Which call wrote each line, and which made each commit.

1. A call wrote a line if its edit, here-document or script has that line, for a file of that path in any checkout, and
   it came before the line's commit. Spacing, commas, semicolons, the kind of quotes and line breaks do not matter.
2. A session is an author if it made one of the commits, or wrote lines that are new to their file. A commit is known
   by its hash or, after a rebase, by its subject and time.
3. Where several calls have a line, those before its commit was first made come first. Of those, the last edit that
   stands whole wins, and otherwise the longest run of lines. A line that was written once explains one line.
4. Three lines in a row are followed into a file of another name.
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from functools import partial
from typing import NamedTuple

from ssg.change.targets import Target
from ssg.change.tiles import Tile, Tiler
from ssg.change.work import CLOCKS_DIFFER, Work
from ssg.change.writes import Write
from ssg.model.calls import Call
from ssg.model.patch import Commit, DiffLine, key_of, says_something

_TELLING = 3
"""So many lines that say something do not agree by chance."""
_NEAR = timedelta(days=1)
"""One small edit from longer before the first commit may have been undone since, and typed again."""


class Author(NamedTuple):
    work: Work
    call: Call


@dataclass
class Matches:
    lines: dict[Target, dict[tuple[str, int], Author]] = field(default_factory=dict)
    """By `+` and a line's new number, or `-` and its old one."""
    commits: dict[str, Author] = field(default_factory=dict)
    """By hash."""

    def calls_of(self, work: Work) -> set[Call]:
        authors = [*self.commits.values(), *(it for lines in self.lines.values() for it in lines.values())]
        return {author.call for author in authors if author.work is work}


def touches(work: Work, targets: Sequence[Target], commits: Sequence[Commit]) -> bool:
    """Whether a session may have a part in the change."""
    for target in targets:
        keys = {key for key, line in zip(target.keys, target.lines, strict=True) if line.commit}
        keys.update(key_of(line.text) for run in target.removals for line in run)
        if any(
            write.deletes_file or not keys.isdisjoint(write.added | write.removed) for write in work.writes_to(target)
        ):
            return True
    return wrote_new_lines(work, targets) or any(map(work.call_that_made, commits))


def wrote_new_lines(work: Work, targets: Sequence[Target]) -> bool:
    """Whether it wrote something that the change is the first to say, in that file or, at some length, in any."""
    anywhere = {key for write in work.writes for key in write.added}
    for target in targets:
        if len(target.new_keys & anywhere) >= _TELLING:
            return True
        new = "".join(key for key, line in zip(target.keys, target.lines, strict=True) if line.commit)
        for write in work.writes_to(target):  # A formatter may have split its lines, or joined them.
            text = "".join(key for key, is_added in write.after if is_added)
            if any(key in text for key in target.new_keys) or any(
                says_something(key) and key in new for key in write.added
            ):
                return True
    return False


def match(
    works: Sequence[Work], targets: Sequence[Target], commits: Sequence[Commit], since: datetime | None
) -> Matches:
    """`since` is when the commit that the change starts from was written."""
    return _Matcher(works, targets, since).run(commits)


class _Matcher:
    def __init__(self, works: Sequence[Work], targets: Sequence[Target], since: datetime | None) -> None:
        self._works, self._targets, self._since = works, targets, since
        self._work_of = {write: work for work in works for write in work.writes}
        self._order = {write: order for order, write in enumerate(self._work_of)}
        self._tilers = {target: Tiler(target) for target in targets}
        self._tiles = {
            target: [tile for work in works for write in work.writes_to(target) for tile in tiler.tiles(write)]
            for target, tiler in self._tilers.items()
        }
        self._weight = Counter[Work]()
        for tile in (tile for tiles in self._tiles.values() for tile in tiles):
            self._weight[self._work_of[tile.write]] += len(tile.pairs)
        self._written: dict[Target, dict[int, Write]] = {target: {} for target in targets}
        self._used: set[tuple[Write, int]] = set()

    def run(self, commits: Sequence[Commit]) -> Matches:
        found = Matches()
        for commit in commits:
            makers = [Author(work, call) for work in self._works if (call := work.call_that_made(commit))]
            if makers:
                found.commits[commit.hash] = max(reversed(makers), key=lambda maker: self._weight[maker.work])
        first_turns = self._authors(found, min(commit.authored for commit in commits))
        for target in self._targets:
            fitting = (tile for tile in self._tiles[target] if self._is_authors(tile, target, first_turns))
            self._lay(target, fitting)
        for target in self._targets:
            self._lay_moved(target, first_turns)
            self._lay_rewrapped(target, first_turns)
            written = self._written[target].items()
            found.lines[target] = {("+", index + 1): self._author(write) for index, write in written}
            for run in target.removals:
                if write := self._remover(target, run, first_turns, commits):
                    found.lines[target] |= {("-", line.old): self._author(write) for line in run}
        return found

    def _authors(self, found: Matches, first_commit: datetime) -> dict[Work, int]:
        """The sessions that telling lines or a commit prove to be authors, each with the first turn that does."""
        proofs = list(found.commits.values())
        for target in self._targets:
            self._lay(target, (tile for tile in self._tiles[target] if self._is_telling(tile, target)))
        new = Counter[Work]()
        for target, written in self._written.items():
            new.update(
                self._work_of[write] for index, write in written.items() if target.keys[index] in target.new_keys
            )
        whole = {tile.write for tiles in self._tiles.values() for tile in tiles if tile.is_whole}
        committers = {author.work for author in proofs}
        for write in {write for written in self._written.values() for write in written.values()}:
            work = self._work_of[write]
            is_near = not (self._since and write.call.time) or first_commit - write.call.time < _NEAR
            if new[work] >= _TELLING or (write in whole and is_near) or self._is_recent(write) or work in committers:
                proofs.append(self._author(write))
        self._written, self._used = {target: {} for target in self._targets}, set()
        return {work: call.turn for work, call in sorted(proofs, key=lambda proof: -proof.call.turn)}

    def _is_telling(self, tile: Tile, target: Target) -> bool:
        """It has a line that is new to the file, or else it is an edit that stands in place with all around it."""
        new = [key for index, _ in tile.pairs if (key := target.keys[index]) in target.new_keys]
        if any(target.counts[key] == 1 for key in new) or (new and tile.size >= _TELLING):
            return True
        return tile.is_whole and tile.size > 1 and self._is_recent(tile.write)

    def _is_authors(self, tile: Tile, target: Target, first_turns: dict[Work, int]) -> bool:
        if self._work_of[tile.write] not in first_turns:
            return False
        is_in_time = self._is_in_time(tile.write, first_turns)
        return self._is_telling(tile, target) or (is_in_time and (tile.size > 1 or not tile.write.is_script))

    def _lay(self, target: Target, tiles: Iterable[Tile]) -> None:
        """Give each line to the best tile that has it. A line that a call wrote once explains one line."""
        written = self._written[target]
        for tile in sorted(tiles, key=partial(self._rank, target), reverse=True):
            free = [(index, own) for index, own in tile.pairs if index not in written]
            is_new = any(
                target.keys[index] in target.new_keys and target.counts[target.keys[index]] == 1 for index, _ in free
            )
            if tile.size == 1 and not (is_new or tile.is_whole or self._adjoins(target, tile)):
                continue
            # An edit that replaces every occurrence is in some logs only once.
            if not tile.write.call.tool.args.get("replace_all"):
                free = [(index, own) for index, own in free if (tile.write, own) not in self._used]
            written.update((index, tile.write) for index, _ in free)
            self._used.update((tile.write, own) for _, own in free)

    def _rank(self, target: Target, tile: Tile) -> tuple[object, ...]:
        """Of edits that stand whole, the last wins. Of the others, the longest.

        A call from after the commit was first made comes second, since it may only have settled a conflict.
        """
        write, commit = tile.write, target.lines[tile.pairs[0][0]].commit
        is_first = not (commit and write.call.time) or write.call.time <= commit.authored + CLOCKS_DIFFER
        is_in_place = tile.is_whole and tile.size >= _TELLING
        return not write.is_script, is_first, is_in_place, 0 if is_in_place else tile.size, *self._recency(write)

    def _recency(self, write: Write) -> tuple[float, int, int]:
        """Forks share their calls. Then the one that wrote more of the change has them."""
        time = write.call.time
        return time.timestamp() if time else 0, self._weight[self._work_of[write]], self._order[write]

    def _adjoins(self, target: Target, tile: Tile) -> bool:
        """Whether the same call wrote a line close by."""
        near = range(tile.pairs[0][0] - _TELLING, tile.pairs[-1][0] + _TELLING + 1)
        return any(write and write.call is tile.write.call for write in map(self._written[target].get, near))

    def _lay_rewrapped(self, target: Target, authors: dict[Work, int]) -> None:
        writes = {*self._written[target].values(), *(it for work in self._works for it in work.writes_to(target))}
        for write in sorted(writes, key=self._recency, reverse=True):
            if not (open_lines := self._open_lines(target)):
                return
            tiler = self._tilers[target]
            for tile in (*tiler.rewrapped(write, open_lines), *tiler.within_lines(write, open_lines)):
                is_new = any(target.keys[index] in target.new_keys for index, _ in tile.pairs)
                if is_new and (self._work_of[write] in authors or self._is_recent(write)):
                    self._lay(target, [tile])

    def _lay_moved(self, target: Target, first_turns: dict[Work, int]) -> None:
        """Lines that a call wrote to another file, which was then renamed or taken apart."""
        wanted = {target.keys[index] for index in self._open_lines(target)} & target.new_keys
        writes = [
            write
            for write in self._work_of
            if len(wanted & write.added) >= _TELLING and self._is_in_time(write, first_turns)
        ]
        for write in sorted(writes, key=self._recency, reverse=True):
            tiles = list(self._tilers[target].tiles(write))
            if any(tile.size >= _TELLING for tile in tiles):
                self._lay(target, tiles)

    def _open_lines(self, target: Target) -> list[int]:
        return [index for index in target.filled if target.lines[index].commit and index not in self._written[target]]

    def _remover(
        self, target: Target, run: list[DiffLine], first_turns: dict[Work, int], commits: Sequence[Commit]
    ) -> Write | None:
        """The last call that deleted the file, or that took out every one of these lines."""
        keys = {key_of(line.text) for line in run if says_something(line.text)}
        latest = max(commit.committed for commit in commits) + CLOCKS_DIFFER
        writes = [
            write
            for work in self._works
            for write in work.writes_to(target)
            if ((write.deletes_file and target.is_deleted) or (keys and keys <= write.removed - write.added))
            and (not write.call.time or write.call.time <= latest)
            and self._is_in_time(write, first_turns)
        ]
        return max(writes, key=self._recency, default=None)

    def _is_in_time(self, write: Write, first_turns: dict[Work, int]) -> bool:
        """A rebase moves the start of a change past its calls, so an author's own first turn counts too."""
        first = first_turns.get(self._work_of[write])
        return self._is_recent(write) or (first is not None and write.call.turn >= first)

    def _is_recent(self, write: Write) -> bool:
        return bool(self._since and write.call.time and write.call.time >= self._since)

    def _author(self, write: Write) -> Author:
        return Author(self._work_of[write], write.call)
