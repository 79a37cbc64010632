"""Sharing the jobs of a build between this process and others.

Workers are plain child interpreters that talk over their standard streams. Unlike those of `multiprocessing`, they
start the same way on every system and never run the caller's script again.
"""

import gc
import os
import pickle
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from queue import SimpleQueue
from typing import IO, Any

from ssg.errors import SsgError
from ssg.redact import redact, warm_up
from ssg.site.maker import Job, Maker, Recipe
from ssg.site.output import Stage
from ssg.site.state import Record

BYTES_PER_PROCESS = 2_000_000
"""The least work that repays starting a process."""
_BYTES_PER_SOURCE = 30_000  # What any source costs, as a size of log.
_BATCH_BYTES = 400_000
_START = (
    "import gc, pickle, signal, sys; gc.disable(); signal.signal(signal.SIGINT, signal.SIG_IGN);"
    "sys.path[:] = pickle.load(sys.stdin.buffer); from ssg.site.workers import serve; serve()"
)


def process_count(jobs: Sequence[Job], limit: int | None) -> int:
    """How many processes should share `jobs`, this one included."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    weights = [_weight(job) for job in jobs]
    # The biggest job cannot be shared, so only the rest counts.
    worth = 1 + (sum(weights) - max(weights, default=0)) // BYTES_PER_PROCESS
    return max(1, min(limit or cores, worth, len(jobs))) if sys.executable and not hasattr(sys, "frozen") else 1


class Crew:
    """This process and its workers, which start at once and end with the `with` block."""

    def __init__(self, recipe: Recipe, size: int) -> None:
        self._workers = [_Worker(recipe) for _ in range(size - 1)]

    def __enter__(self) -> "Crew":
        return self

    def __exit__(self, *_: object) -> None:
        for worker in self._workers:
            worker.stop()

    def run(self, jobs: Sequence[Job], maker: Maker, stage: Stage, done: Callable[[Job, Record], None]) -> None:
        """Do `jobs`, biggest first. `done` is called in this thread."""
        batches = _batches(jobs, len(self._workers) + 1)
        results: SimpleQueue[tuple[Job, Record] | BaseException] = SimpleQueue()
        mine = _take(batches)
        # A worker stands idle until its feeder gets a turn in this process, which by default takes 5 ms, twice a batch.
        usual = sys.getswitchinterval()
        sys.setswitchinterval(0.0003)
        for worker in self._workers:
            threading.Thread(target=worker.feed, args=(batches, stage, results), daemon=True).start()
        try:
            for _ in jobs:
                if results.empty() and (mine := mine or _take(batches)):
                    job = mine.pop(0)
                    done(job, maker.make(job, stage))
                elif isinstance(result := results.get(), BaseException):
                    raise result
                else:
                    done(*result)
        finally:
            sys.setswitchinterval(usual)
            batches.clear()
            self.__exit__()
            self._workers = []


class _Worker:
    def __init__(self, recipe: Recipe) -> None:
        import subprocess

        self._rules = recipe.settings.redact
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-c", _START], stdin=subprocess.PIPE, stdout=subprocess.PIPE
        )
        assert self._process.stdin and self._process.stdout
        self._requests, self._replies = self._process.stdin, self._process.stdout
        with suppress(OSError):
            _send(self._requests, sys.path)
            _send(self._requests, recipe)

    def feed(self, batches: deque[list[Job]], stage: Stage, results: SimpleQueue[Any]) -> None:
        """Hand over batches until none is left. None is taken before the worker is ready, so none waits on it."""
        batch: list[Job] = []
        try:
            pickle.load(self._replies)
            while batch := _take(batches):
                _send(self._requests, (batch, stage))
                reply = pickle.load(self._replies)
                for result in [reply] if isinstance(reply, SsgError) else zip(batch, reply, strict=True):
                    results.put(result)
        except Exception:
            if batch:  # Otherwise nothing is lost, and the others do its share.
                results.put(self._death(batch))

    def _death(self, batch: list[Job]) -> SsgError:
        name = batch[0].source.name.encode(errors="replace").decode()
        with suppress(Exception):
            self._process.wait(1)
        return SsgError(
            f"a worker process ended (status {self._process.returncode}) while building "
            f"{redact(name, self._rules)[0]}{' and others' if batch[1:] else ''}, perhaps for lack of memory. "
            "The site is as it was. Build again, or try --jobs 1."
        )

    def stop(self) -> None:
        self._process.kill()
        self._process.wait()
        for stream in (self._requests, self._replies):
            with suppress(OSError):
                stream.close()


def serve() -> None:
    """The life of a worker."""
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # Whatever a library prints must not be taken for a reply.
    requests: SimpleQueue[Any] = SimpleQueue()
    threading.Thread(target=_listen, args=(requests,), daemon=True).start()
    warm_up()
    maker = Maker(requests.get())
    with suppress(SsgError):  # The parent meets the same fault.
        maker.renderer  # noqa: B018
    gc.freeze()
    gc.enable()
    with suppress(BrokenPipeError), rare_collections():
        _send(replies, None)
        while True:
            batch, stage = requests.get()
            try:
                _send(replies, [maker.make(job, stage) for job in batch])
            except SsgError as error:
                _send(replies, error)
    os._exit(0)


@contextmanager
def rare_collections() -> Iterator[None]:
    """A log is millions of objects and hardly a cycle, so looking for cycles at the usual rate is time lost."""
    usual = gc.get_threshold()
    gc.set_threshold(200_000, 20, 20)
    try:
        yield
    finally:
        gc.set_threshold(*usual)


def _listen(requests: SimpleQueue[Any]) -> None:
    """Pass on requests, and end the worker as soon as its parent is gone, even in the middle of a job."""
    try:
        while True:
            requests.put(pickle.load(sys.stdin.buffer))
    finally:
        os._exit(0)


def _send(stream: IO[bytes], value: object) -> None:
    stream.write(pickle.dumps(value))
    stream.flush()


def _take(batches: deque[list[Job]]) -> list[Job]:
    try:
        return batches.popleft()
    except IndexError:
        return []


def _weight(job: Job) -> int:
    return job.source.size + _BYTES_PER_SOURCE


def _batches(jobs: Sequence[Job], processes: int) -> deque[list[Job]]:
    """Small jobs travel together, to save round trips; batches shrink toward the end, so that all finish together."""
    batches: deque[list[Job]] = deque()
    left, room = sum(map(_weight, jobs)), 0
    for job in sorted(jobs, key=_weight, reverse=True):
        if room < _weight(job):
            batches.append([])
            room = min(_BATCH_BYTES, left // (4 * processes))
        batches[-1].append(job)
        room -= _weight(job)
        left -= _weight(job)
    return batches
