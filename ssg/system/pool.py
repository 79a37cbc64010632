"""Sharing jobs between this process and others."""

import os
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from queue import Empty, SimpleQueue
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from ssg.errors import SsgError

if TYPE_CHECKING:
    from concurrent.futures import Future

    from ssg.system.worker import Worker

BYTES_PER_PROCESS = 2_000_000
"""The least work that repays starting a process. A job's weight is the size of a log that would take as long."""
BATCH_BYTES = 400_000
"""Small jobs travel together, to save round trips."""
BACKLOG = 2
"""A worker has its next batch at hand, so that it never waits for this process."""

_Tool = TypeVar("_Tool")
_Job = TypeVar("_Job")
_Result = TypeVar("_Result")


class WorkerError(SsgError):
    """A worker ended in the middle of these jobs."""

    def __init__(self, jobs: list[Any]) -> None:
        super().__init__("a worker process ended, perhaps for lack of memory. Try again.")
        self.jobs = jobs


def process_count(weights: Sequence[int], limit: int | None) -> int:
    """How many processes should share jobs of these weights, this one included."""
    # The biggest job may be of one piece, so only the rest counts.
    worth = 1 + (sum(weights) - max(weights, default=0)) // BYTES_PER_PROCESS
    return max(1, min(_most_processes(limit), worth, len(weights)))


def _most_processes(limit: int | None) -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return (limit or cores) if sys.executable and not hasattr(sys, "frozen") else 1


class Pool(Generic[_Tool]):
    """This process and its workers, which end with the `with` block. Each has its own copy of `tool`.

    `size` processes start at once. More follow, up to `limit` or the number of cores, if a job has many pieces.
    """

    def __init__(self, size: int, tool: _Tool, limit: int | None = None) -> None:
        self._tool, self._most = tool, _most_processes(limit)
        self._workers: list[Worker] = []
        self._grow_to(size)

    def __enter__(self) -> "Pool[_Tool]":
        return self

    def __exit__(self, *_: object) -> None:
        while self._workers:
            self._workers.pop().stop()

    def run(
        self,
        function: Callable[[_Tool, _Job], _Result],
        jobs: Sequence[_Job],
        weight: Callable[[_Job], int],
        here: Callable[[_Tool, _Job], _Result] | None = None,
    ) -> Iterator[tuple[_Job, _Result]]:
        """Each job with its result, in any order. An error in a worker is raised here.

        This process takes the biggest job. It calls `here`, if given, in place of `function`, and that may use `map`.
        """
        batches = _shrinking_batches(jobs, weight, len(self._workers) + 1)
        finished: SimpleQueue[tuple[list[_Job], Future[list[_Result]]]] = SimpleQueue()
        mine, left = _take(batches), len(jobs)
        for worker in self._workers:
            threading.Thread(target=_feed, args=(worker, function, batches, finished), daemon=True).start()
        while left:
            if finished.empty() and (mine := mine or _take(batches)):
                job = mine.pop(0)
                left -= 1
                try:
                    result = (here or function)(self._tool, job)
                except WorkerError as error:  # The worker was helping with the pieces of this job.
                    raise WorkerError([job]) from error
                yield job, result
                continue
            with suppress(Empty):  # In short steps, as Windows lets Ctrl-C through only between them.
                batch, future = finished.get(timeout=0.2)
                left -= len(batch)
                yield from zip(batch, _results(future, batch), strict=True)

    def map(
        self, function: Callable[[_Tool, _Job], _Result], pieces: Iterable[_Job], weight: Callable[[_Job], int]
    ) -> list[_Result]:
        """The results for the pieces of one job, in order. Workers with time to spare help.

        Only a few batches of pieces are in memory at once.
        """
        parts: list[list[_Result] | Future[list[_Result]]] = []
        batch: list[_Job] = []
        total = dealt = 0
        for piece in pieces:
            batch.append(piece)
            total += weight(piece)
            if total - dealt >= min(BATCH_BYTES, BYTES_PER_PROCESS):
                if worker := self._spare_worker(worth=1 + total // BYTES_PER_PROCESS):
                    parts.append(worker.submit(function, batch))
                else:
                    parts.append([function(self._tool, each) for each in batch])
                batch, dealt = [], total
        parts.append([function(self._tool, each) for each in batch])
        return [result for part in parts for result in (part if isinstance(part, list) else _results(part, []))]

    def _spare_worker(self, worth: int) -> "Worker | None":
        """One that can take another batch. It is a new one if all are busy and the work is `worth` more processes."""
        if all(worker.backlog >= BACKLOG for worker in self._workers):
            self._grow_to(min(len(self._workers) + 2, worth, self._most))
        return next((worker for worker in self._workers if worker.backlog < BACKLOG), None)

    def _grow_to(self, size: int) -> None:
        while len(self._workers) + 1 < size:
            from ssg.system.worker import Worker

            try:
                self._workers.append(Worker(self._tool))
            except (OSError, NotImplementedError):  # Some sandboxes allow no semaphores, or no processes.
                self._most = size = 1


def _shrinking_batches(jobs: Sequence[_Job], weight: Callable[[_Job], int], processes: int) -> deque[list[_Job]]:
    """Batches get smaller toward the end, so that all processes finish together."""
    batches: deque[list[_Job]] = deque()
    left, room = sum(map(weight, jobs)), -1
    for job in sorted(jobs, key=weight, reverse=True) if processes > 1 else jobs:
        if room < weight(job):
            batches.append([])
            room = min(BATCH_BYTES, left // (4 * processes))
        batches[-1].append(job)
        room -= weight(job)
        left -= weight(job)
    return batches


def _take(batches: deque[list[_Job]]) -> list[_Job]:
    try:
        return batches.popleft()
    except IndexError:
        return []


def _feed(
    worker: "Worker", function: Callable[[Any, Any], Any], batches: deque[list[Any]], finished: SimpleQueue[Any]
) -> None:
    """Keep a worker busy until no batch is left, or one fails."""
    sent: deque[tuple[list[Any], Future[list[Any]]]] = deque()
    while True:
        while len(sent) < BACKLOG and (batch := _take(batches)):
            sent.append((batch, worker.submit(function, batch)))
        if not sent:
            return
        batch, future = sent.popleft()
        error = future.exception()
        finished.put((batch, future))
        if error:
            return


def _results(future: "Future[list[_Result]]", jobs: list[Any]) -> list[_Result]:
    from concurrent.futures import BrokenExecutor

    try:
        return future.result()
    except BrokenExecutor as error:
        raise WorkerError(jobs) from error
