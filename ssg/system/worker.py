"""One worker process, on `concurrent.futures`. Importing this loads `multiprocessing`, which most runs do without."""

import atexit
import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import ExitStack, contextmanager, suppress
from types import ModuleType
from typing import Any

from ssg.system.garbage import collect_rarely

_ENVIRONMENT = {
    "PYTHONSAFEPATH": "1",  # A file such as `signal.py` in the current folder must not be taken for a module.
    "PYTHONWARNINGS": "ignore:resource_tracker",  # After a killed build, it clears up in silence.
}
_starting = threading.Lock()


class Worker:
    """A fresh interpreter with its own copy of `tool`. It ends on `stop`, or when this process does."""

    def __init__(self, tool: object) -> None:
        if multiprocessing.current_process().daemon:
            raise NotImplementedError("A daemonic process may have no children.")
        self._unfinished: set[Future[Any]] = set()
        with _starting, _apart_from_the_caller():
            context = multiprocessing.get_context("spawn")
            far_end, self._lifeline = context.Pipe(duplex=False)
            self._executor = ProcessPoolExecutor(1, context, _set_up, (tool, far_end))
            with far_end, _interrupts_blocked():
                self._executor.submit(int)  # The first call starts the process.

    @property
    def backlog(self) -> int:
        """How many batches it has not finished."""
        return len(self._unfinished)

    def submit(self, function: Callable[[Any, Any], Any], batch: list[Any]) -> Future[list[Any]]:
        """Have it call `function` with the tool and each job. If the process has ended, the future says so."""
        try:
            future = self._executor.submit(_do_batch, function, batch)
        except (BrokenProcessPool, RuntimeError) as error:
            future = Future[list[Any]]()
            future.set_exception(error)
        self._unfinished.add(future)
        future.add_done_callback(self._unfinished.discard)
        return future

    def stop(self) -> None:
        """End it, even in the middle of a job."""
        self._lifeline.close()
        self._executor.shutdown()


@contextmanager
def _apart_from_the_caller() -> Iterator[None]:
    """Start processes within this. `multiprocessing` would run the caller's script again in each, and has no option."""
    main, environment = sys.modules["__main__"], {name: os.environ.get(name) for name in _ENVIRONMENT}
    start_method = multiprocessing.get_start_method(allow_none=True)
    try:
        sys.modules["__main__"] = ModuleType("__main__")
        os.environ.update(_ENVIRONMENT)
        yield
    finally:
        sys.modules["__main__"] = main
        multiprocessing.set_start_method(start_method, force=True)  # Starting a process settles it for the caller too.
        for name, value in environment.items():
            if value is None:
                os.environ.pop(name, None)
            else:
                os.environ[name] = value


@contextmanager
def _interrupts_blocked() -> Iterator[None]:
    """A process inherits the block, so Ctrl-C cannot make it print a traceback while it is still loading."""
    with ExitStack() as stack:
        if sys.platform != "win32":
            usual = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
            stack.callback(signal.pthread_sigmask, signal.SIG_SETMASK, usual)
        yield


# The rest runs in the worker.

_tool: object = None
_between_jobs = threading.Lock()


def _set_up(tool: object, lifeline: Any) -> None:
    global _tool
    _tool = tool
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    collect_rarely()
    atexit.register(os._exit, 0)  # The parent waits for the end, and freeing every object takes a while.
    _between_jobs.acquire()
    threading.Thread(target=_end_with, args=(lifeline,), daemon=True).start()


def _do_batch(function: Callable[[Any, Any], Any], batch: list[Any]) -> list[Any]:
    _between_jobs.release()
    try:
        return [function(_tool, job) for job in batch]
    finally:
        _between_jobs.acquire()


def _end_with(lifeline: Any) -> None:
    """End once the parent has closed its end of the pipe, or is gone."""
    with suppress(EOFError, OSError):
        lifeline.recv()
    # Between jobs a result may be half sent, and the parent would wait for the other half for ever.
    _between_jobs.acquire(timeout=2)
    os._exit(1)
