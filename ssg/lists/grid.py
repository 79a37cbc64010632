"""The grid of a benchmark's runs: a row for each task, and a column for each model or trial."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from ssg.group.figures import score_text
from ssg.group.short_text import count, shorten
from ssg.group.words import VERDICTS
from ssg.lists import words
from ssg.lists.entry import IndexEntry
from ssg.lists.facets import Subset, natural_sort_key, subsets

MOST_TRIALS = 12
"""More trials than this share one column."""


class Rate(NamedTuple):
    """How many passed, of the runs that have a verdict."""

    passed: int
    judged: int

    @property
    def percent(self) -> str:
        """Rounding never makes it all or none."""
        if not self.judged:
            return ""
        share = 100 * self.passed / self.judged
        return f"{min(max(round(share), 1), 99) if self.mixed else round(share)}%"

    @property
    def mixed(self) -> bool:
        return 0 < self.passed < self.judged

    @property
    def text(self) -> str:
        return words.RATE.format(*self, self.percent) if self.judged else ""


class Mark(NamedTuple):
    """One run. Its `sign` is its score, if it has that and no verdict."""

    url: str
    verdict: str
    sign: str
    label: str


class Row(NamedTuple):
    """One task, with its runs in each column."""

    name: str
    url: str
    cells: list[list[Mark]]
    rate: Rate


class Grid(NamedTuple):
    """One page of rows. Rates and the summary are those of all pages."""

    columns: list[tuple[str, Rate]]
    rows: list[Row]
    rate: Rate
    summary: list[str]


def rate_of(entries: Iterable[IndexEntry]) -> Rate:
    verdicts = [entry.verdict for entry in entries if entry.verdict]
    return Rate(verdicts.count("passed"), len(verdicts))


def by_trial(entries: Iterable[IndexEntry]) -> list[IndexEntry]:
    """The runs of one task, in the order in which they are compared."""
    return sorted(entries, key=lambda entry: (_agent_and_models(entry), natural_sort_key(entry.trial), entry.url))


def grids(entries: Sequence[IndexEntry], size: int) -> Iterator[tuple[Grid, list[IndexEntry]]]:
    """Each page of `size` tasks, with its runs. There is none unless some runs share a task."""
    tasks = sorted(subsets("task", entries), key=lambda task: natural_sort_key(task.name))
    runs = [run for task in tasks for run in task.entries]
    if len(runs) == len(tasks):
        return
    columns = _columns(runs)
    rates = {name: rate_of(found) for name, found in columns.items()}
    column_of = {run.url: name for name, found in columns.items() for run in found}
    mixed = sum(rate_of(task.entries).mixed for task in tasks)
    summary = [count(len(tasks), "task")]
    if mixed:
        summary.append(words.MIXED.format(count(mixed, "task")))
    rate = rate_of(runs)
    for start in range(0, len(tasks), size):
        shown = tasks[start : start + size]
        own = [run for task in shown for run in task.entries]
        # Only the columns that these rows use, so that a sparse grid stays small.
        names = sorted({column_of[run.url] for run in own}, key=natural_sort_key)
        rows = [_row(task, names, column_of) for task in shown]
        yield Grid([(name, rates[name]) for name in names], rows, rate, summary), own


def _columns(runs: list[IndexEntry]) -> dict[str, list[IndexEntry]]:
    names = [_agent_and_models(run) or words.RUNS for run in runs]
    if len(set(names)) == 1 and len({run.trial for run in runs}) <= MOST_TRIALS:
        names = [words.TRIAL.format(run.trial) if run.trial else name for run, name in zip(runs, names, strict=True)]
    columns: dict[str, list[IndexEntry]] = {}
    for name, run in zip(names, runs, strict=True):
        columns.setdefault(name, []).append(run)
    return columns


def _row(task: Subset, names: list[str], column_of: dict[str, str]) -> Row:
    cells: dict[str, list[Mark]] = {name: [] for name in names}
    for run in by_trial(task.entries):
        verdict = VERDICTS.get(run.verdict, words.NO_VERDICT)
        sign = words.MARKS[run.verdict] if run.verdict or run.score is None else score_text(run.score)
        label = ", ".join(filter(None, (run.trial and words.TRIAL.format(run.trial), verdict)))
        if run.score is not None:
            label += f", {words.SCORE.format(score_text(run.score))}"
        cells[column_of[run.url]].append(Mark(run.url, run.verdict, sign, label))
    return Row(shorten(task.name, 120), f"{task.stem}.html", list(cells.values()), rate_of(task.entries))


def _agent_and_models(run: IndexEntry) -> str:
    return " · ".join(filter(None, (run.agent, ", ".join(run.models))))
