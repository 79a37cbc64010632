"""The grid of a benchmark's runs: a row for each task, and a column for each model or trial."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from ssg.group.figures import score_text
from ssg.group.short_text import count, shorten
from ssg.group.words import VERDICTS
from ssg.lists import words
from ssg.lists.entry import IndexEntry
from ssg.lists.facets import Subset, has_own_scores, natural_sort_key

MOST_TRIALS = 12
"""More trials than this share one column."""


class Rate(NamedTuple):
    """How many passed, of the runs that have a verdict, and how many runs have none."""

    passed: int
    judged: int
    unjudged: int = 0
    mean_score: str = ""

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
        if not self.judged:
            return ""
        text = words.RATE.format(self.passed, self.judged, self.percent)
        return f"{text}, {words.UNJUDGED.format(count(self.unjudged, 'run'))}" if self.unjudged else text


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
    caption: str
    by_model: bool
    """Its columns are agents or models, and not trials."""
    scored: bool
    """Its scores say more than its verdicts."""


def rate_of(entries: Iterable[IndexEntry]) -> Rate:
    """Entries that are no benchmark's runs do not count."""
    runs = [entry for entry in entries if entry.verdict or entry.task or entry.score is not None]
    verdicts = [run.verdict for run in runs if run.verdict]
    scores = [run.score for run in runs if run.score is not None]
    mean = f"{sum(scores) / len(scores):.2f}" if scores else ""
    return Rate(verdicts.count("passed"), len(verdicts), len(runs) - len(verdicts), mean)


def by_trial(entries: Iterable[IndexEntry]) -> list[IndexEntry]:
    """The runs of one task, in the order in which they are compared."""
    return sorted(entries, key=lambda entry: (_agent_and_models(entry), natural_sort_key(entry.trial), entry.url))


def grids(tasks: Sequence[Subset], size: int) -> Iterator[tuple[Grid, list[IndexEntry]]]:
    """Each page of `size` tasks, with its runs."""
    tasks = sorted(tasks, key=lambda task: natural_sort_key(task.name))
    runs = [run for task in tasks for run in task.entries]
    by_model = len(set(map(_agent_and_models, runs))) > 1
    columns = _columns(runs, by_model)
    rates = {name: rate_of(found) for name, found in columns.items()}
    column_of = {run.url: name for name, found in columns.items() for run in found}
    mixed = sum(rate_of(task.entries).mixed for task in tasks)
    summary = [count(len(tasks), "task")]
    if mixed:
        summary.append(words.MIXED.format(count(mixed, "task")))
    rate = rate_of(runs)
    caption, scored = _caption(runs, rate, by_model), has_own_scores(runs)
    for start in range(0, len(tasks), size):
        shown = tasks[start : start + size]
        own = [run for task in shown for run in task.entries]
        # Only the columns that these rows use, so that a sparse grid stays small.
        names = sorted({column_of[run.url] for run in own}, key=natural_sort_key)
        rows = [_row(task, names, column_of) for task in shown]
        yield Grid([(name, rates[name]) for name in names], rows, rate, summary, caption, by_model, scored), own


def _caption(runs: list[IndexEntry], rate: Rate, by_model: bool) -> str:
    """How to read the marks, and what all runs share that no column names."""
    shared = _shared_agent(runs) if by_model else _agent_and_models(runs[0])
    sentences = (
        words.LEGEND,
        words.LEGEND_UNJUDGED if rate.unjudged else "",
        words.ALL_RUNS_BY.format(shared) if shared else "",
    )
    return " ".join(filter(None, sentences))


def _shared_agent(runs: list[IndexEntry]) -> str:
    return runs[0].agent if all(run.agent == runs[0].agent and run.models for run in runs) else ""


def _columns(runs: list[IndexEntry], by_model: bool) -> dict[str, list[IndexEntry]]:
    if by_model and _shared_agent(runs):
        names = [", ".join(run.models) for run in runs]
    elif by_model:
        names = [_agent_and_models(run) or words.RUNS for run in runs]
    elif len({run.trial for run in runs}) <= MOST_TRIALS:
        names = [words.TRIAL.format(run.trial) if run.trial else words.RUNS for run in runs]
    else:
        names = [words.RUNS for _ in runs]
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
