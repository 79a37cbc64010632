"""Writes a transcript within a limit, by giving up detail in a fixed order.

Within each rank the longest texts are shortened first. An emoji counts as two characters.

1. Outputs, thoughts, calls' inputs, calls' diffs.
2. Subagents' conversations and reports.
3. Calls within a step, remarks between steps, steps.
4. Attachments, the system prompt and other folded texts.
5. Net diffs, and the outcome's folded lists.
6. The ends of long prompts, then of long answers; changed files past the first 30.
7. Turns, from the second on, and then the first. Each leaves the start of its prompt in a list.
8. The ends of notes, the list of files, the end of the last answer, the outcome's rows.
9. The list of prompts, and the last turn.
"""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from ssg.errors import UsageError
from ssg.group.short_text import count
from ssg.rendering.markdown import words
from ssg.rendering.markdown.pieces import Kind, Part, Passage, Piece, Room, optional, write
from ssg.rendering.markdown.spans import italic, paragraph

SHORTEST = 300
"""A text is not shortened to fewer characters than this, except to use the last of the room."""
_KEPT_FILES = 30
"""A longer list of changed files is cut to this before any turn goes."""
_PROMPT_LINES = (100, 60, 30)
"""How many characters of its prompt stand for a turn, as the room gets less."""
_WITHIN_STEPS = (
    Kind.THOUGHT,
    Kind.INPUT,
    Kind.DIFF,
    Kind.INNER_STEP,
    Kind.INNER_TEXT,
    Kind.SUBAGENT,
    Kind.REPORT,
    Kind.CALL,
    Kind.REMARK,
)


class Written(NamedTuple):
    """Markdown, and what went to make it fit."""

    text: str
    dropped: tuple[str, ...] = ()
    """Such as `12 of 40 outputs`. The text says so too."""


class Limit(NamedTuple):
    """The most Markdown that fits."""

    size: int
    unit: Literal["character", "byte"] = "character"
    rest: str = ""
    """A sentence on where readers find what was left out."""

    def __str__(self) -> str:
        return count(self.size, self.unit)

    def measure(self, text: str) -> int:
        return len(text.encode()) if self.unit == "byte" else length(text)


class _Loss(NamedTuple):
    piece: Passage | Part
    room: int


def length(text: str) -> int:
    """In UTF-16 units, so an emoji counts twice. That is never under GitHub's own count, which is of characters."""
    return len(text.encode("utf-16-le")) // 2


def fitted(header: Sequence[Piece], body: Sequence[Piece], limit: Limit | None) -> Written:
    """Finds the fewest losses by bisection, writing the whole text each time, so what it measures is what it gives."""
    kinds: dict[Kind, list[Passage | Part]] = defaultdict(list)
    for piece in optional([*header, *body]):
        kinds[piece.kind].append(piece)

    def written(losses: Sequence[_Loss]) -> Written:
        room = dict(losses)
        dropped = tuple(_phrases(kinds, room))
        said = words.FITTED.format(limit, ", ".join(dropped), limit.rest).strip() if limit and dropped else ""
        return Written(write([*header, paragraph([italic(said)]), *body], room) + "\n", dropped)

    whole = written([])
    if limit is None or limit.measure(whole.text) <= limit.size:
        return whole
    losses = list(_losses(kinds))
    if (least := limit.measure(written(losses).text)) > limit.size:
        # The text names its limit, which may be longer.
        needed = min(least + len(f"{least:,}"), limit.measure(whole.text))
        raise UsageError(words.TOO_SMALL.format(limit, needed))

    def fits(losses: Sequence[_Loss]) -> bool:
        return limit.measure(written(losses).text) <= limit.size

    losses = losses[: bisect_left(range(len(losses)), True, key=lambda number: fits(losses[:number]))]
    last, room = losses[-1]
    if isinstance(last, Passage):  # It gets back what room is left.
        rooms = range(min(len(last.source) - 1, limit.size), max(room, SHORTEST // 4), -1)
        best = bisect_left(rooms, True, key=lambda room: fits([*losses, _Loss(last, room)]))
        losses += [_Loss(last, room) for room in rooms[best : best + 1]]
    return written(losses)


def _losses(kinds: dict[Kind, list[Passage | Part]]) -> Iterator[_Loss]:
    """The order in which detail goes, as the manual states it."""
    for kind in (Kind.OUTPUT, *_WITHIN_STEPS, Kind.STEP, Kind.BACKGROUND, Kind.NET_DIFF, Kind.OUTCOME_LIST):
        yield from _shortened(kinds[kind])
        yield from _removed(sorted(kinds[kind], key=lambda piece: -_size(piece)))
    yield from _shortened(kinds[Kind.PROMPT])
    yield from _shortened(kinds[Kind.ANSWER])
    yield from _removed(kinds[Kind.FILE][_KEPT_FILES:][::-1])
    turns = kinds[Kind.TURN]
    earlier = [*turns[1:-1], *turns[:-1][:1]]
    for room in _PROMPT_LINES:
        yield from (_Loss(turn, room) for turn in earlier)
    yield from _shortened(kinds[Kind.NOTE])
    yield from _removed(kinds[Kind.FILE][:_KEPT_FILES][::-1])
    yield from _shortened(kinds[Kind.LAST_ANSWER])
    yield from _removed(kinds[Kind.OUTCOME][::-1])
    yield from _removed([*earlier, *turns[-1:]])


def _size(piece: Passage | Part) -> int:
    return len(piece.source) if isinstance(piece, Passage) else 0


def _shortened(pieces: list[Passage | Part]) -> Iterator[_Loss]:
    """The longest are halved, and halved again, so that short ones stay whole for as long as they can."""
    longest_first = sorted(pieces, key=_size, reverse=True)
    for doublings in reversed(range((max(map(_size, pieces), default=0) // SHORTEST).bit_length())):
        room = SHORTEST << doublings
        yield from (_Loss(piece, room) for piece in longest_first if _size(piece) > room + SHORTEST // 4)


def _removed(pieces: list[Passage | Part]) -> Iterator[_Loss]:
    return (_Loss(piece, 0) for piece in pieces)


def _phrases(kinds: dict[Kind, list[Passage | Part]], room: Room) -> Iterator[str]:
    gone = Counter(piece.kind for piece, left in room.items() if not left)
    within = {inner for turn in kinds[Kind.TURN] if turn in room for inner in optional([turn]) if inner is not turn}
    shortened = Counter(piece.kind for piece, left in room.items() if left and piece not in within)
    no_steps = 0 < gone[Kind.STEP] == len(kinds[Kind.STEP])
    for kind in Kind:
        total = len(kinds[kind])
        if no_steps and kind in _WITHIN_STEPS:
            continue
        if gone[kind] == total > 1:
            yield words.ALL.format(kind.value + "s")
        elif gone[kind]:
            yield words.SOME.format(gone[kind], count(total, kind.value)) if total > 1 else count(1, kind.value)
        if shortened[kind]:
            yield (words.LISTED if kind is Kind.TURN else words.PARTS).format(count(shortened[kind], kind.value))
