"""One worker, as this process sees it and from inside.

Workers are plain child interpreters that talk over their standard streams. Unlike those of `multiprocessing`, they
never run the caller's script again. Only one that starts ahead of its pool may be a fork.
"""

import gc
import os
import pickle
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from queue import SimpleQueue
from time import monotonic
from typing import IO, TYPE_CHECKING, Any, TypeVar

from ssg.errors import SsgError
from ssg.system.fork import Fork, stop
from ssg.system.pool.shares import take

if TYPE_CHECKING:
    from subprocess import Popen

_QUICK_SECONDS = 0.02
_START = (
    "import gc, pickle, signal, sys; gc.disable(); signal.signal(signal.SIGINT, signal.SIG_IGN);"
    "sys.path[:] = pickle.load(sys.stdin.buffer); from ssg.system.pool.worker import serve; serve()"
)
_Tool = TypeVar("_Tool")
_Job = TypeVar("_Job")
_Result = TypeVar("_Result")


class WorkerError(SsgError):
    """A worker ended in the middle of these jobs."""

    def __init__(self, jobs: list[Any], status: int | None) -> None:
        super().__init__(f"a worker process ended (status {status}), perhaps for lack of memory. Try again.")
        self.jobs, self.status = jobs, status


def worker_with(tool: object) -> "Worker":
    worker = Worker(_spawn())
    worker.tell(tool)
    return worker


def _spawn() -> "Popen[bytes]":
    import subprocess

    # Without this process's UTF-8 mode, a worker would spell file names in the locale's encoding.
    command = [sys.executable, "-P", "-X", f"utf8={sys.flags.utf8_mode}", "-c", _START]
    process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
    assert process.stdin
    with suppress(OSError):
        _send(process.stdin, sys.path)
    return process


class Worker:
    def __init__(self, process: "Fork | Popen[bytes]", begin: Callable[[], object] | None = None) -> None:
        assert process.stdin and process.stdout
        self._process, self._requests, self._replies = process, process.stdin, process.stdout
        self.tell(begin)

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
                while len(sent) < most and (batch := take(shares)):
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
                self.stop()
                results.put(WorkerError(sent[0], self._process.returncode))

    def attempt(self, function: Callable[[Any, Any], Any], pieces: list[Any]) -> list[Any] | None:
        """The results for these pieces, or None if anything goes wrong."""
        with suppress(Exception):
            _send(self._requests, (partial(attempt, function), [pieces]))
            return pickle.load(self._replies)[0]
        return None

    def kill(self) -> None:
        self._process.kill()

    def stop(self) -> None:
        stop(self._process)


def serve() -> None:
    """The life of a worker that is an interpreter of its own."""
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # Whatever a library prints must not be taken for a reply.
    _serve(sys.stdin.buffer, replies)


def _serve(incoming: IO[bytes], replies: IO[bytes]) -> None:
    if begin := pickle.load(incoming):
        begin()
    requests: SimpleQueue[Any] = SimpleQueue()
    threading.Thread(target=_listen, args=(incoming, requests), daemon=True).start()
    tool = requests.get()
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


def _listen(incoming: IO[bytes], requests: SimpleQueue[Any]) -> None:
    """Pass on requests, and end the worker as soon as its parent is gone, even in the middle of a job."""
    try:
        while True:
            requests.put(pickle.load(incoming))
    finally:
        os._exit(0)


def attempt(function: Callable[[_Tool, _Job], _Result], tool: _Tool, pieces: list[_Job]) -> list[_Result] | None:
    with suppress(Exception):
        return [function(tool, piece) for piece in pieces]
    return None


def _send(stream: IO[bytes], value: object) -> None:
    stream.write(pickle.dumps(value))
    stream.flush()
