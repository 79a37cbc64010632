"""An entry's facts in words: the cells of a table, and the lines of a list."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from ssg.errors import Problem, suggest
from ssg.group.figures import clock, compact, day, dollars, score_text, time_taken
from ssg.group.short_text import shorten
from ssg.group.words import VERDICTS
from ssg.lists import words
from ssg.lists.entry import IndexEntry
from ssg.lists.facets import has_own_scores

_TEXTS: dict[str, Callable[[IndexEntry], str]] = {
    "verdict": lambda entry: VERDICTS.get(entry.verdict, ""),
    "task": lambda entry: shorten(entry.task, 120),
    "trial": lambda entry: entry.trial,
    "agent": lambda entry: entry.agent,
    "model": lambda entry: ", ".join(entry.models),
    "project": lambda entry: entry.project,
    "branch": lambda entry: entry.branch,
    "author": lambda entry: entry.author,
    "tags": lambda entry: ", ".join(entry.tags),
    "date": lambda entry: day(entry.date) if entry.date else "",
}
_FIGURES: dict[str, Callable[[IndexEntry], str]] = {
    "score": lambda entry: "" if entry.score is None else score_text(entry.score),
    "prompts": lambda entry: _number(entry.prompts),
    "tool_calls": lambda entry: _number(entry.tool_calls),
    "files": lambda entry: _number(len(entry.files)),
    "commits": lambda entry: _number(entry.commits),
    "failures": lambda entry: _number(entry.failures),
    "duration": lambda entry: time_taken(entry.seconds),
    "tokens": lambda entry: compact(entry.tokens) if entry.tokens else "",
    "cost": lambda entry: dollars(entry.cost) if entry.cost else "",
}
_BUILT_IN = _TEXTS | _FIGURES
_JSON_NAMES = {"models": "model", "seconds": "duration"}
_DEFAULT_IN_TABLE = (
    "verdict",
    "task",
    "trial",
    "model",
    "date",
    "agent",
    "project",
    "files",
    "commits",
    "failures",
    "cost",
    "tool_calls",
)
_MOST_DEFAULT = 6
_DEFAULT_IN_LIST = ("task", "trial", "score", "project", "model", "author", "cost")
IN_EVERY_ENTRY = ("verdict", "agent", "date", "prompts", "tool_calls", "tags", "files", "commits", "failures")


class Column(NamedTuple):
    """`kind` is a built-in name, or `own` for one of the author's `[facts]`."""

    kind: str
    name: str
    figure: bool = False

    def text(self, entry: IndexEntry) -> str:
        if self.kind == "own":
            return next((text for name, text in entry.facts.items() if _key(name) == _key(self.name)), "")
        return _BUILT_IN[self.kind](entry)


def columns_from_setting(names: Sequence[str], entries: Sequence[IndexEntry]) -> list[Column]:
    """The columns of the setting that some entry fills. An author's fact wins over a built-in name that none does."""
    own = _own_facts(entries)
    columns: list[Column] = []
    for key in map(_key, names):
        kind = _JSON_NAMES.get(key, key)
        if kind in _BUILT_IN and any(map(_BUILT_IN[kind], entries)):
            columns.append(_built_in(kind))
        elif key in own:
            columns.append(Column("own", own[key]))
    return list(dict.fromkeys(columns))


def default_columns(entries: Sequence[IndexEntry], table: bool) -> list[Column]:
    """Without the setting: the facts in which entries differ. A list's entry has the others in any case."""
    differing = [
        kind
        for kind in (_DEFAULT_IN_TABLE if table else _DEFAULT_IN_LIST)
        if len(set(map(_BUILT_IN[kind], entries))) > 1
    ]
    if table:
        filled = [kind for kind in ("date", "agent", "prompts") if any(map(_BUILT_IN[kind], entries))]
        return [_built_in(kind) for kind in differing[:_MOST_DEFAULT] or filled]
    redundant = set() if has_own_scores(entries) else {"score"}
    if not any(entry.task for entry in entries):  # A chat is not known by its model.
        redundant.add("model")
    return [_built_in(kind) for kind in differing if kind not in redundant]


def unknown_columns(names: Sequence[str], entries: Sequence[IndexEntry]) -> Iterator[Problem]:
    """A warning for each name that is neither built in nor among any page's `[facts]`."""
    known = {"title", *_BUILT_IN, *_own_facts(entries)} if names else set()
    for name in names:
        if _key(name) not in known and _key(name) not in _JSON_NAMES:
            yield Problem(f"columns: no transcript has a fact '{name}'. {suggest(name, known)}")


def distinctions(entries: Sequence[IndexEntry], columns: Sequence[Column], table: bool) -> dict[str, str]:
    """By URL, what tells apart the entries that have the same title, and would show the same facts."""
    # Figures, such as a count of calls, tell no one which is which.
    naming = [column for column in columns if not column.figure] + ([] if table else [_built_in("date")])
    alike: dict[tuple[str, ...], list[IndexEntry]] = {}
    for entry in entries:
        alike.setdefault((entry.title, *(column.text(entry) for column in naming)), []).append(entry)
    found: dict[str, str] = {}
    for twins in (group for group in alike.values() if len(group) > 1):
        for name in (run_name, _moment, lambda entry: entry.url.removesuffix(".html")):
            if len(set(map(name, twins))) == len(twins):
                found |= {entry.url: name(entry) for entry in twins}
                break
    return found


def run_name(entry: IndexEntry) -> str:
    """`Task 28, trial 0`, or nothing if it is no benchmark's run."""
    task = shorten(entry.task, 120)
    if task and entry.trial:
        return words.TASK_AND_TRIAL.format(task, entry.trial)
    return words.TASK.format(task) if task else ""


def _built_in(kind: str) -> Column:
    return Column(kind, words.COLUMNS[kind], kind in _FIGURES)


def _moment(entry: IndexEntry) -> str:
    return f"{day(entry.date)}, {clock(entry.date)}" if entry.date else ""


def _own_facts(entries: Sequence[IndexEntry]) -> dict[str, str]:
    return {_key(name): name for entry in entries for name in entry.facts}


def _key(name: str) -> str:
    return "_".join(name.casefold().replace("-", " ").split())


def _number(number: int) -> str:
    return f"{number:,}" if number else ""
