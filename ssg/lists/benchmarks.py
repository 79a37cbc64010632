"""Tells the tasks of different benchmarks apart. Many benchmarks only number theirs, so all of them have a task 0.

No log names its benchmark. A batch, which is the runs of one folder and project, is taken to be of one. Two batches are
of the same if a numbered task starts with the same prompt in both.
"""

import re
from collections.abc import Mapping, Sequence

from ssg.lists import words
from ssg.lists.entry import IndexEntry
from ssg.lists.facets import Subset, stem_of

OF_BENCHMARK = "~of-"
"""In the URL of a task's list, it stands between the task and its benchmark."""
_NUMBERED = re.compile(r"(?i)(?:task|sample|problem|question|example|case|test)?[\W_]*\d+")


def benchmarks_of(entries: Sequence[IndexEntry]) -> dict[str, str]:
    """For each run of a numbered task, by URL, the name of its benchmark, which is that of the first batch."""
    batches: dict[str, list[IndexEntry]] = {}
    for entry in entries:
        if _NUMBERED.fullmatch(entry.task):
            name = ", ".join(filter(None, (entry.url.rpartition("/")[0], entry.project)))
            batches.setdefault(name, []).append(entry)
    by_start: dict[tuple[str, str], str] = {}
    by_url: dict[str, str] = {}
    for name, runs in sorted(batches.items()):
        starts = [(run.task, run.prompt) for run in runs if run.prompt]
        benchmark = min((by_start[start] for start in starts if start in by_start), default=name)
        by_start |= dict.fromkeys(starts, benchmark)
        by_url |= {run.url: benchmark for run in runs}
    return by_url


def by_benchmark(task: Subset, benchmarks: Mapping[str, str]) -> list[Subset]:
    """The runs of one name as a task for each benchmark. If there is only one, it keeps its name and its list."""
    parts: dict[str, list[IndexEntry]] = {}
    for run in task.entries:
        parts.setdefault(benchmarks.get(run.url, ""), []).append(run)
    if len(parts) == 1:
        return [task]
    return [
        Subset(
            words.TASK_OF.format(task.name, benchmark) if benchmark else task.name,
            task.stem + stem_of("task", benchmark).replace("index~task-", OF_BENCHMARK, 1),
            runs,
        )
        for benchmark, runs in sorted(parts.items())
    ]
