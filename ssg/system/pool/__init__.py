"""Sharing jobs between this process and others."""

import os
import sys
import threading
from collections import deque
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from queue import Empty, SimpleQueue
from typing import Any, Generic, NamedTuple, TypeVar

from ssg.system.pool.shares import BATCH_BYTES, batches_of, shares_of, take
from ssg.system.pool.worker import WorkerError, attempt, rare_collections, worker_with

__all__ = ["Pool", "WorkerError", "process_count", "rare_collections"]

BYTES_PER_PROCESS = 2_000_000
"""The least work that repays starting a process. A job's weight is the size of a log that would take as long."""
_Tool = TypeVar("_Tool")
_Job = TypeVar("_Job")
_Result = TypeVar("_Result")


def process_count(weights: Sequence[int], limit: int | None) -> int:
    """How many processes should share jobs of these weights, this one included."""
    # The biggest job may be of one piece, so only the rest counts.
    worth = 1 + (sum(weights) - max(weights, default=0)) // BYTES_PER_PROCESS
    return max(1, min(_most_processes(limit), worth, len(weights)))


def _most_processes(limit: int | None) -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return (limit or cores) if sys.executable and not hasattr(sys, "frozen") else 1


class Pool(Generic[_Tool]):
    """This process and its workers, which end with the `with` block.

    `size` processes start at once. More follow, up to `limit` or the number of cores, if a job has many pieces.
    """

    def __init__(self, size: int, tool: _Tool, limit: int | None = None) -> None:
        self._tool, self._most = tool, _most_processes(limit)
        self._workers = [worker_with(tool) for _ in range(size - 1)]
        self._shares: list[deque[list[Any]]] = []
        self._results: SimpleQueue[Any] = SimpleQueue()
        self._offers: SimpleQueue[_Offer | None] = SimpleQueue()

    def __enter__(self) -> "Pool[_Tool]":
        return self

    def __exit__(self, *_: object) -> None:
        while self._workers:
            self._workers.pop().stop()
            self._offers.put(None)

    def run(
        self,
        function: Callable[[_Tool, _Job], _Result],
        jobs: Sequence[_Job],
        weight: Callable[[_Job], int],
        here: Callable[[_Tool, _Job], _Result] | None = None,
        family: Callable[[_Job], Hashable] = lambda job: None,
    ) -> Iterator[tuple[_Job, _Result]]:
        """Each job with its result, in any order. A pool runs once. An `SsgError` in a worker is raised here.

        This process takes the biggest job. It calls `here`, if given, in place of `function`, and that may use `map`.
        The jobs of one `family` need the same things loaded, so they stay in one process while the others have work.
        """
        processes = len(self._workers) + 1
        self._function = function
        self._shares = [batches_of(share, weight, processes) for share in shares_of(jobs, weight, family, processes)]
        mine = take(self._shares)
        # A worker stands idle until its feeder gets a turn in this process, which by default takes 5 ms, twice a batch.
        usual = sys.getswitchinterval()
        sys.setswitchinterval(0.0003)
        for number in range(1, processes):
            self._employ(number)
        try:
            for _ in jobs:
                if self._results.empty() and (mine := mine or take(self._shares)):
                    job = mine.pop(0)
                    yield job, (here or function)(self._tool, job)
                elif isinstance(result := _next(self._results), BaseException):
                    raise result
                else:
                    yield result
        except BaseException:
            self.__exit__()
            raise
        finally:
            sys.setswitchinterval(usual)
            for share in self._shares:
                share.clear()
        for worker in self._workers:
            worker.kill()  # It is idle, so this process need not wait while the system clears it away.

    def map(
        self, function: Callable[[_Tool, _Job], _Result], pieces: Iterable[_Job], weight: Callable[[_Job], int]
    ) -> Iterator[_Result]:
        """The results for the pieces of one job, and the first error, in order. Workers that have no job help.

        Only a few batches of pieces are in memory at once.
        """
        due: deque[SimpleQueue[Iterable[_Result]]] = deque()
        faults: list[Exception] = []
        batch: list[_Job] = []
        total = offered = 0
        try:
            for piece in _until_fault(pieces, faults):
                batch.append(piece)
                total += weight(piece)
                if total - offered >= min(BATCH_BYTES, BYTES_PER_PROCESS):
                    due.append(SimpleQueue())
                    self._offers.put(_Offer(function, batch, due[-1]))
                    batch, offered = [], total
                    if self._offers.qsize() > 2 * len(self._workers):
                        self._grow(1 + total // BYTES_PER_PROCESS)
                        self._take_back()
                while due and not due[0].empty():
                    yield from due.popleft().get()
            while self._take_back():
                pass
            for reply in due:
                yield from _next(reply)
            yield from map(partial(function, self._tool), batch)
            if faults:
                raise faults.pop()
        finally:
            with suppress(Empty):
                while True:
                    self._offers.get_nowait()

    def _grow(self, worth: int) -> None:
        if len(self._workers) + 1 < min(worth, self._most):
            self._workers.append(worker_with(self._tool))
            self._employ(len(self._workers))

    def _employ(self, number: int) -> None:
        worker, shares = self._workers[number - 1], self._shares[number:] + self._shares[:number]

        def work() -> None:
            worker.feed(self._function, shares, self._results)
            while offer := self._offers.get():
                offer.answer(worker.attempt(offer.function, offer.pieces), self._tool)

        threading.Thread(target=work, daemon=True).start()

    def _take_back(self) -> bool:
        """Do the oldest batch of pieces that no worker has taken, if there is one."""
        try:
            offer = self._offers.get_nowait()
        except Empty:
            return False
        assert offer
        offer.answer(attempt(offer.function, self._tool, offer.pieces), self._tool)
        return True


class _Offer(NamedTuple):
    """Some pieces of a job, for whichever process is free."""

    function: Callable[[Any, Any], Any]
    pieces: list[Any]
    reply: SimpleQueue[Iterable[Any]]

    def answer(self, results: list[Any] | None, tool: object) -> None:
        """Pieces that failed are done again by whoever reads the reply, so that the error is raised in its turn."""
        self.reply.put(results or map(partial(self.function, tool), self.pieces))


def _until_fault(pieces: Iterable[_Job], faults: list[Exception]) -> Iterator[_Job]:
    try:
        yield from pieces
    except Exception as error:
        faults.append(error)


def _next(results: SimpleQueue[_Result]) -> _Result:
    """Wait in short steps, as Windows lets Ctrl-C through only between them."""
    while True:
        with suppress(Empty):
            return results.get(timeout=0.2)
