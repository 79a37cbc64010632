"""Sharing jobs between this process and others.

Workers are plain child interpreters that talk over their standard streams. Unlike those of `multiprocessing`, they
start the same way on every system and never run the caller's script again.
"""

import gc
import os
import pickle
import sys
import threading
from collections import defaultdict, deque
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from importlib import import_module
from queue import Empty, SimpleQueue
from time import monotonic
from typing import IO, Any, Generic, NamedTuple, Protocol, TypeVar

from ssg.errors import SsgError

BYTES_PER_PROCESS = 2_000_000
"""The least work that repays starting a process. A job's weight is the size of a log that would take as long."""
_BATCH_BYTES = 400_000
_QUICK_SECONDS = 0.02
_START = (
    "import gc, pickle, signal, sys; gc.disable(); signal.signal(signal.SIGINT, signal.SIG_IGN);"
    "sys.path[:] = pickle.load(sys.stdin.buffer); from ssg.pool import serve; serve()"
)
_Tool = TypeVar("_Tool", bound="Tool")
_Job = TypeVar("_Job")
_Result = TypeVar("_Result")
_ahead: list["_Worker"] = []


class WorkerError(SsgError):
    """A worker ended in the middle of these jobs."""

    def __init__(self, jobs: list[Any], status: int | None) -> None:
        super().__init__(f"a worker process ended (status {status}), perhaps for lack of memory. Try again.")
        self.jobs, self.status = jobs, status


def process_count(weights: Sequence[int], limit: int | None) -> int:
    """How many processes should share jobs of these weights, this one included."""
    # The biggest job may be of one piece, so only the rest counts.
    worth = 1 + (sum(weights) - max(weights, default=0)) // BYTES_PER_PROCESS
    return max(1, min(_most_processes(limit), worth, len(weights)))


def _most_processes(limit: int | None) -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return (limit or cores) if sys.executable and not hasattr(sys, "frozen") else 1


class Tool(Protocol):
    """What does the jobs. Each worker gets a copy."""

    def warm_up(self) -> None: ...


class Pool(Generic[_Tool]):
    """This process and its workers, which end with the `with` block.

    `size` processes start at once. More follow, up to `limit` or the number of cores, if a job has many pieces.
    """

    def __init__(self, size: int, tool: _Tool, limit: int | None = None) -> None:
        self._tool, self._most = tool, _most_processes(limit)
        self._workers = [_worker_with(tool) for _ in range(size - 1)]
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
        self._shares = [_batches(share, weight, processes) for share in _shares(jobs, weight, family, processes)]
        mine = _take(self._shares)
        # A worker stands idle until its feeder gets a turn in this process, which by default takes 5 ms, twice a batch.
        usual = sys.getswitchinterval()
        sys.setswitchinterval(0.0003)
        for number in range(1, processes):
            self._employ(number)
        try:
            for _ in jobs:
                if self._results.empty() and (mine := mine or _take(self._shares)):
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
                if total - offered >= min(_BATCH_BYTES, BYTES_PER_PROCESS):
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
            self._workers.append(_worker_with(self._tool))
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
        offer.answer(_attempt(offer.function, self._tool, offer.pieces), self._tool)
        return True


class _Offer(NamedTuple):
    """Some pieces of a job, for whichever process is free."""

    function: Callable[[Any, Any], Any]
    pieces: list[Any]
    reply: SimpleQueue[Iterable[Any]]

    def answer(self, results: list[Any] | None, tool: Tool) -> None:
        """Pieces that failed are done again by whoever reads the reply, so that the error is raised in its turn."""
        self.reply.put(results or map(partial(self.function, tool), self.pieces))


@contextmanager
def worker_ahead(module: str) -> Iterator[None]:
    """Start a worker now, which loads `module`. The next pool takes it; if none does, it ends with the block."""
    _ahead.append(_Worker(module))
    try:
        yield
    finally:
        while _ahead:
            _ahead.pop().stop()


def _worker_with(tool: Tool) -> "_Worker":
    worker = _ahead.pop() if _ahead else _Worker()
    worker.tell(tool)
    return worker


class _Worker:
    def __init__(self, *modules: str) -> None:
        import subprocess

        # Without this process's UTF-8 mode, a worker would spell file names in the locale's encoding.
        command = [sys.executable, "-P", "-X", f"utf8={sys.flags.utf8_mode}", "-c", _START, *modules]
        self._process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        assert self._process.stdin and self._process.stdout
        self._requests, self._replies = self._process.stdin, self._process.stdout
        self.tell(sys.path)

    def tell(self, value: object) -> None:
        with suppress(OSError):
            _send(self._requests, value)

    def feed(self, function: object, shares: list[deque[list[Any]]], results: SimpleQueue[Any]) -> None:
        """Hand over batches until none is left. None is taken before the worker is ready, so none waits on it.

        After a quick batch it gets two at once, as waiting for the next would take as long as the work.
        """
        sent: deque[list[Any]] = deque()
        try:
            pickle.load(self._replies)
            most = 1
            while True:
                while len(sent) < most and (batch := _take(shares)):
                    sent.append(batch)
                    _send(self._requests, (function, batch))
                if not sent:
                    return
                start, reply = monotonic(), pickle.load(self._replies)
                most = 2 if monotonic() - start < _QUICK_SECONDS else 1
                for result in [reply] if isinstance(reply, SsgError) else zip(sent[0], reply, strict=True):
                    results.put(result)
                sent.popleft()
        except Exception:
            if sent:  # Otherwise nothing is lost, and the others do its share.
                with suppress(Exception):
                    self._process.wait(1)
                results.put(WorkerError(sent[0], self._process.returncode))

    def attempt(self, function: Callable[[Any, Any], Any], pieces: list[Any]) -> list[Any] | None:
        """The results for these pieces, or None if anything goes wrong."""
        with suppress(Exception):
            _send(self._requests, (partial(_attempt, function), [pieces]))
            return pickle.load(self._replies)[0]
        return None

    def kill(self) -> None:
        self._process.kill()

    def stop(self) -> None:
        self.kill()
        self._process.wait()
        for stream in (self._requests, self._replies):
            with suppress(OSError):
                stream.close()


def serve() -> None:
    """The life of a worker."""
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # Whatever a library prints must not be taken for a reply.
    for module in sys.argv[1:]:
        import_module(module)
    requests: SimpleQueue[Any] = SimpleQueue()
    threading.Thread(target=_listen, args=(requests,), daemon=True).start()
    tool = requests.get()
    with suppress(SsgError):  # The parent meets the same fault.
        tool.warm_up()
    gc.freeze()
    gc.enable()
    with suppress(BrokenPipeError), rare_collections():
        _send(replies, None)
        while True:
            function, batch = requests.get()
            try:
                _send(replies, [function(tool, job) for job in batch])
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


def _attempt(function: Callable[[_Tool, _Job], _Result], tool: _Tool, pieces: list[_Job]) -> list[_Result] | None:
    with suppress(Exception):
        return [function(tool, piece) for piece in pieces]
    return None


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


def _send(stream: IO[bytes], value: object) -> None:
    stream.write(pickle.dumps(value))
    stream.flush()


def _take(shares: list[deque[list[_Job]]]) -> list[_Job]:
    """The next batch of a process's own share, which comes first, or else of another's."""
    for share in shares:
        with suppress(IndexError):
            return share.popleft()
    return []


def _shares(
    jobs: Sequence[_Job], weight: Callable[[_Job], int], family: Callable[[_Job], Hashable], processes: int
) -> list[list[_Job]]:
    """Whole families for each process, about as heavy in all. The first share holds the biggest job."""
    if processes == 1:
        return [list(jobs)]
    families: defaultdict[Hashable, list[_Job]] = defaultdict(list)
    for job in jobs:
        families[family(job)].append(job)
    shares: list[list[_Job]] = [[] for _ in range(processes)]
    loads = [0] * processes
    for members in sorted(families.values(), key=lambda members: -sum(map(weight, members))):
        lightest = loads.index(min(loads))
        shares[lightest] += members
        loads[lightest] += sum(map(weight, members))
    return sorted(shares, key=lambda share: -max(map(weight, share), default=0))


def _batches(jobs: Sequence[_Job], weight: Callable[[_Job], int], processes: int) -> deque[list[_Job]]:
    """Small jobs travel together, to save round trips; batches shrink toward the end, so that all finish together."""
    batches: deque[list[_Job]] = deque()
    left, room = sum(map(weight, jobs)), -1
    for job in sorted(jobs, key=weight, reverse=True) if processes > 1 else jobs:
        if room < weight(job):
            batches.append([])
            room = min(_BATCH_BYTES, left // (4 * processes))
        batches[-1].append(job)
        room -= weight(job)
        left -= weight(job)
    return batches
