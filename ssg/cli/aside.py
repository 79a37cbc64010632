"""Calls in a second process, which loads its libraries while this one does the work that comes before."""

import os
import pickle
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from typing import IO, ParamSpec, TypeVar

from ssg.system.fork import Fork, can_fork, fork, stop

_Arguments = ParamSpec("_Arguments")
_Result = TypeVar("_Result")


class Aside:
    """The second process, if there is one. A function must have no effect but its result."""

    def __init__(self, process: Fork | None = None) -> None:
        self._process = process

    def prepare(
        self, function: Callable[_Arguments, object], *args: _Arguments.args, **kwargs: _Arguments.kwargs
    ) -> None:
        """Have it load something, without waiting for that."""
        if self._process:
            with suppress(Exception):
                _send(self._process.stdin, (partial(function, *args, **kwargs), False))

    def call(
        self, function: Callable[_Arguments, _Result], *args: _Arguments.args, **kwargs: _Arguments.kwargs
    ) -> _Result:
        """Its last work. If anything fails there, the call is made here, so errors are raised as usual."""
        if self._process:
            with suppress(Exception):
                _send(self._process.stdin, (partial(function, *args, **kwargs), True))
                return pickle.load(self._process.stdout)
        return function(*args, **kwargs)


@contextmanager
def aside() -> Iterator[Aside]:
    """A second process, which ends with the block."""
    # A fresh interpreter would be ready too late, and on one core a second process gains nothing.
    process = fork(_serve) if can_fork() and len(os.sched_getaffinity(0)) > 1 else None
    try:
        yield Aside(process)
    finally:
        if process:
            stop(process)


def _serve(requests: IO[bytes], replies: IO[bytes]) -> None:
    result, is_last = None, False
    while not is_last:
        work, is_last = pickle.load(requests)
        result = work()
    _send(replies, result)


def _send(stream: IO[bytes], value: object) -> None:
    pickle.dump(value, stream)
    stream.flush()
