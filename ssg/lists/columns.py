"""An entry's facts in words: the cells of a table, and the lines of a list."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from ssg.errors import Problem, suggest
from ssg.group.figures import compact, day, dollars, score_text, time_taken
from ssg.group.short_text import shorten
from ssg.group.words import VERDICTS
from ssg.lists import words
from ssg.lists.entry import IndexEntry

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
        return [_built_in(kind) for kind in differing[:_MOST_DEFAULT] or ("date", "agent", "prompts")]
    # A score of 0 or 1 says what the verdict does, and a chat is not known by its model.
    scored = (entry for entry in entries if entry.score is not None)
    redundant = {"score"} if all(entry.verdict and entry.score in (0, 1) for entry in scored) else set()
    if not any(entry.task for entry in entries):
        redundant.add("model")
    return [_built_in(kind) for kind in differing if kind not in redundant]


def unknown_columns(names: Sequence[str], entries: Sequence[IndexEntry]) -> Iterator[Problem]:
    """A warning for each name that is neither built in nor among any page's `[facts]`."""
    known = {"title", *_BUILT_IN, *_own_facts(entries)} if names else set()
    for name in names:
        if _key(name) not in known and _key(name) not in _JSON_NAMES:
            yield Problem(f"columns: no transcript has a fact '{name}'. {suggest(name, known)}")


def _built_in(kind: str) -> Column:
    return Column(kind, words.COLUMNS[kind], kind in _FIGURES)


def _own_facts(entries: Sequence[IndexEntry]) -> dict[str, str]:
    return {_key(name): name for entry in entries for name in entry.facts}


def _key(name: str) -> str:
    return "_".join(name.casefold().replace("-", " ").split())


def _number(number: int) -> str:
    return f"{number:,}" if number else ""
