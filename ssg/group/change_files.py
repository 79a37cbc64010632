"""One file of a change, as stretches of its diff with the prompt behind each."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from itertools import groupby
from typing import Literal, NamedTuple

from msgspec.structs import replace

from ssg.change.explained import Cause, Source
from ssg.gate.change import LineKey
from ssg.group.reasons import Ask, Quote, Reason, Reasons
from ssg.group.short_text import count
from ssg.model import FileChange, Hunk
from ssg.model.patch import DiffLine, is_lock_file, lines_of, path_of

Kind = Literal["why", "unexplained", "withheld", "unshown"]

REMARKS: dict[Kind, str] = {
    "unexplained": "No call in these sessions is seen to write this.",
    "withheld": "The author left out these lines, and what led to them.",
    "unshown": "This was written in a turn that is not on this page.",
}
_NO_CALL_REMOVED = "No call in these sessions is seen to remove this."
_THE_CALL = "The call"
_FEWEST_LINES_FOR_A_LONG_NOTE = 10
_MOST_OPEN_LINES = 600


class Stretch(NamedTuple):
    """Adjacent lines of a diff that have one prompt behind them, or none."""

    kind: Kind
    diff: FileChange
    """Without hunks where the diff is left out."""
    lines: str
    """Such as `12–30`, by the new numbers. Empty if it only removes lines."""
    added: int
    ask: Ask | None = None
    calls: tuple[tuple[str, str], ...] = ()
    """For each call, a label that names its first line here, and its anchor."""
    said: str = ""
    """The agent's words before the call that wrote the most, unless an earlier stretch of the file has them."""
    is_repeat: bool = False
    """An earlier stretch of the file has the same prompt."""

    @property
    def is_short(self) -> bool:
        """A long note beside it would tear the code apart."""
        return bool(self.diff.hunks) and self.added < _FEWEST_LINES_FOR_A_LONG_NOTE

    @property
    def remark(self) -> str:
        return _NO_CALL_REMOVED if self.kind == "unexplained" and not self.added else REMARKS.get(self.kind, "")


class ShownFile(NamedTuple):
    id: str
    path: str
    state: str
    """Such as `new` or `renamed from a.py`."""
    added: int
    removed: int
    unexplained: int
    """How many added lines that say something no call on the page wrote."""
    stretches: list[Stretch]
    folded: bool
    """It is long, deleted or made by a tool."""

    @property
    def gap(self) -> str:
        return f"{count(self.unexplained, 'line')} not explained" if self.unexplained else ""

    @property
    def asks(self) -> list[Ask]:
        return asks_behind(self.stretches)


def asks_behind(stretches: Iterable[Stretch]) -> list[Ask]:
    """Their prompts, the one behind the most lines first."""
    lines = Counter[Ask]()
    for stretch in stretches:
        if stretch.ask:
            lines[stretch.ask] += stretch.added
    return [ask for ask, _ in lines.most_common()]


def show_file(
    id: str,
    file: FileChange,
    sources: Mapping[LineKey, Source],
    counts: tuple[int, int],
    reasons: Mapping[str, Reasons],
) -> ShownFile:
    known = {it: reasons[it.session].of(it.key) for it in set(sources.values()) if isinstance(it, Cause)}
    behind: dict[LineKey, Reason | Kind] = {
        at: known[it] if isinstance(it, Cause) else it for at, it in sources.items()
    }
    stretches = list(stretches_of(file, behind)) if file.hunks else _without_lines(file, behind)
    states = {"add": "new", "delete": "deleted", "update": f"renamed from {file.path}" if file.moved_to else ""}
    state = states[file.action] or ("" if file.added or file.removed else "binary, or only its mode changed")
    is_long = file.added + file.removed > _MOST_OPEN_LINES
    folded = bool(file.hunks) and (is_long or file.action == "delete" or is_lock_file(path_of(file)))
    return ShownFile(id, path_of(file), state, file.added, file.removed, counts[1] - counts[0], stretches, folded)


class _Line(NamedTuple):
    hunk: int
    line: DiffLine
    behind: Reason | Kind

    @property
    def owner(self) -> Ask | Kind:
        return self.behind.ask if isinstance(self.behind, Reason) else self.behind


def stretches_of(file: FileChange, behind: Mapping[LineKey, Reason | Kind]) -> Iterator[Stretch]:
    seen: set[Ask | str] = set()
    for _, adjacent in groupby(_lines(file, behind), lambda it: it.owner):
        lines = list(adjacent)
        owner = lines[0].owner
        hunks = tuple(_hunk([it.line for it in same]) for _, same in groupby(lines, lambda it: it.hunk))
        numbers = [it.line.new for it in lines if it.line.sign == "+"]
        span = "–".join(map(str, dict.fromkeys([*numbers[:1], *numbers[-1:]])))
        stretch = Stretch(owner if isinstance(owner, str) else "why", replace(file, hunks=hunks), span, len(numbers))
        if isinstance(owner, Ask):
            made = [(it.behind.call, it.line) for it in lines if isinstance(it.behind, Reason) and it.line.sign != " "]
            said = Counter(call.text for call, _ in made).most_common(1)[0][0]
            stretch = stretch._replace(ask=owner, calls=_call_links(made), is_repeat=owner in seen)
            stretch = stretch._replace(said="" if said in seen else said)
            seen |= {owner, said}
        yield stretch


def _call_links(made: list[tuple[Quote, DiffLine]]) -> tuple[tuple[str, str], ...]:
    firsts: dict[str, int] = {}
    for call, line in made:
        firsts.setdefault(call.anchor, line.new)
    if len(firsts) == 1:
        return ((_THE_CALL, next(iter(firsts))),)
    return tuple((f"Call at line {number}", anchor) for anchor, number in firsts.items())


def _lines(file: FileChange, behind: Mapping[LineKey, Reason | Kind]) -> Iterator[_Line]:
    """An unchanged line goes with the changed line before it in its hunk, or else with the first."""
    for number, hunk in enumerate(file.hunks):
        lines = list(lines_of(hunk))
        found: list[Reason | Kind | None] = [
            None
            if line.sign == " "
            else behind.get((line.sign, line.old if line.sign == "-" else line.new), "unexplained")
            for line in lines
        ]
        last = next((index for index, it in enumerate(found) if it), 0)
        for index, line in enumerate(lines):
            last = index if found[index] else last
            yield _Line(number, line, found[last] or "unexplained")


def _hunk(lines: list[DiffLine]) -> Hunk:
    return Hunk(text="\n".join(it.sign + it.text for it in lines), old_start=lines[0].old, new_start=lines[0].new)


def _without_lines(file: FileChange, behind: Mapping[LineKey, Reason | Kind]) -> list[Stretch]:
    """Where the diff is left out, a file still names its prompts."""
    by_ask: dict[Ask, Stretch] = {}
    for (sign, _), reason in sorted(behind.items(), key=lambda pair: pair[0]):
        if isinstance(reason, Reason):
            first = Stretch("why", file, "", 0, reason.ask, ((_THE_CALL, reason.call.anchor),), reason.call.text)
            stretch = by_ask.setdefault(reason.ask, first)
            if sign == "+":
                by_ask[reason.ask] = stretch._replace(added=stretch.added + 1)
    return list(by_ask.values())
