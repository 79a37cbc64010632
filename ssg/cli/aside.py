"""Calls in a second process, which loads its libraries while this one does the work that comes before."""

import os
import pickle
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from typing import NoReturn, ParamSpec, TypeVar

_Arguments = ParamSpec("_Arguments")
_Result = TypeVar("_Result")


class Aside:
    """The second process, by the pipes to it, if there is one. A function must have no effect but its result."""

    def __init__(self, pipes: tuple[int, int] | None = None) -> None:
        self._pipes = pipes

    def prepare(
        self, function: Callable[_Arguments, object], *args: _Arguments.args, **kwargs: _Arguments.kwargs
    ) -> None:
        """Have it load something, without waiting for that."""
        if self._pipes:
            with suppress(Exception):
                _send(self._pipes[0], (partial(function, *args, **kwargs), False))

    def call(
        self, function: Callable[_Arguments, _Result], *args: _Arguments.args, **kwargs: _Arguments.kwargs
    ) -> _Result:
        """Its last work. If anything fails there, the call is made here, so errors are raised as usual."""
        if self._pipes:
            with suppress(Exception):
                _send(self._pipes[0], (partial(function, *args, **kwargs), True))
                with open(self._pipes[1], "rb", closefd=False) as replies:
                    return pickle.load(replies)
        return function(*args, **kwargs)


@contextmanager
def aside() -> Iterator[Aside]:
    """A second process, which ends with the block."""
    if sys.platform != "linux" or len(os.sched_getaffinity(0)) < 2 or threading.active_count() > 1:
        yield Aside()  # Forking is unsafe or gains nothing, and a fresh interpreter would be ready too late.
        return
    (their_input, requests), (replies, their_output) = os.pipe(), os.pipe()
    process = None
    with suppress(OSError):
        process = os.fork()
    if process == 0:
        os.close(requests)  # Otherwise it would never learn that its parent is gone.
        os.close(replies)
        _serve(their_input, their_output)
    os.close(their_input)
    os.close(their_output)
    try:
        yield Aside((requests, replies))
    finally:
        os.close(requests)
        os.close(replies)
        if process:
            with suppress(ProcessLookupError, ChildProcessError):
                os.kill(process, signal.SIGKILL)
                os.waitpid(process, 0)


def _serve(requests: int, replies: int) -> NoReturn:
    try:
        with open(requests, "rb") as stream:
            result, is_last = None, False
            while not is_last:
                work, is_last = pickle.load(stream)
                result = work()
            _send(replies, result)
    finally:
        os._exit(0)


def _send(pipe: int, value: object) -> None:
    with open(pipe, "wb", closefd=False) as stream:
        pickle.dump(value, stream)
