"""One file of a change, as stretches of its diff with the prompt behind each."""

from collections import Counter
from collections.abc import Iterator, Mapping
from itertools import groupby
from typing import Literal, NamedTuple

from msgspec.structs import replace

from ssg.change.explained import Cause, Source
from ssg.gate.change import LineKey
from ssg.group.reasons import Ask, Quote, Reason, Reasons
from ssg.model import FileChange, Hunk
from ssg.model.patch import DiffLine, is_lock_file, lines_of, path_of

Kind = Literal["why", "unexplained", "withheld", "unshown"]

REMARKS: dict[Kind, str] = {
    "unexplained": "No call in these sessions wrote this.",
    "withheld": "The author left out these lines, and what led to them.",
    "unshown": "This was written in a turn that is not on this page.",
}
_NO_CALL_REMOVED = "No call in these sessions is known to have removed this."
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
    calls: tuple[Quote, ...] = ()
    is_repeat: bool = False
    """An earlier stretch of the file has the same prompt."""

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
    def asks(self) -> list[Ask]:
        """The one behind the most lines first."""
        lines = Counter[Ask]()
        for stretch in self.stretches:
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
    behind = {at: known[it] if isinstance(it, Cause) else it for at, it in sources.items()}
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
    seen: set[Ask] = set()
    for owner, adjacent in groupby(_lines(file, behind), lambda it: it.owner):
        lines = list(adjacent)
        hunks = tuple(_hunk([it.line for it in same]) for _, same in groupby(lines, lambda it: it.hunk))
        numbers = [it.line.new for it in lines if it.line.sign == "+"]
        span = "–".join(map(str, dict.fromkeys([*numbers[:1], *numbers[-1:]])))
        stretch = Stretch(owner if isinstance(owner, str) else "why", replace(file, hunks=hunks), span, len(numbers))
        if isinstance(owner, Ask):
            calls = dict.fromkeys(it.behind.call for it in lines if isinstance(it.behind, Reason))
            stretch = stretch._replace(ask=owner, calls=tuple(calls), is_repeat=owner in seen)
            seen.add(owner)
        yield stretch


def _lines(file: FileChange, behind: Mapping[LineKey, Reason | Kind]) -> Iterator[_Line]:
    """An unchanged line goes with the changed line before it in its hunk, or else with the first."""
    for number, hunk in enumerate(file.hunks):
        lines = list(lines_of(hunk))
        found = [
            None
            if line.sign == " "
            else behind.get((line.sign, line.old if line.sign == "-" else line.new), "unexplained")
            for line in lines
        ]
        last: Reason | Kind = next(filter(None, found), "unexplained")
        for line, own in zip(lines, found, strict=True):
            last = own or last
            yield _Line(number, line, last)


def _hunk(lines: list[DiffLine]) -> Hunk:
    return Hunk(text="\n".join(it.sign + it.text for it in lines), old_start=lines[0].old, new_start=lines[0].new)


def _without_lines(file: FileChange, behind: Mapping[LineKey, Reason | Kind]) -> list[Stretch]:
    """Where the diff is left out, a file still names its prompts."""
    by_ask: dict[Ask, list[tuple[str, Quote]]] = {}
    for (sign, _), reason in sorted(behind.items(), key=lambda pair: pair[0]):
        if isinstance(reason, Reason):
            by_ask.setdefault(reason.ask, []).append((sign, reason.call))
    return [
        Stretch("why", file, "", sum(sign == "+" for sign, _ in lines), ask, tuple({call: None for _, call in lines}))
        for ask, lines in by_ask.items()
    ]
