"""One call in a second process, which loads its libraries while this one does the work that comes before."""

import os
import pickle
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any, NoReturn, ParamSpec, TypeVar

_Arguments = ParamSpec("_Arguments")
_Result = TypeVar("_Result")


@contextmanager
def aside(
    function: Callable[_Arguments, _Result], warm_up: Callable[[], None]
) -> Iterator[Callable[_Arguments, _Result]]:
    """A stand-in for `function`, which must have no effect but its result.

    If there can be no second process, or anything fails there, the call is made here. So errors are raised as usual.
    """
    if sys.platform != "linux" or len(os.sched_getaffinity(0)) < 2 or threading.active_count() > 1:
        yield function  # Forking is unsafe or gains nothing, and a fresh interpreter would be ready too late.
        return
    (their_input, requests), (replies, their_output) = os.pipe(), os.pipe()
    process = None
    with suppress(OSError):
        process = os.fork()
    if process == 0:
        os.close(requests)  # Otherwise it would never learn that its parent is gone.
        os.close(replies)
        _serve(function, warm_up, their_input, their_output)
    os.close(their_input)
    os.close(their_output)

    def call(*args: _Arguments.args, **kwargs: _Arguments.kwargs) -> _Result:
        with suppress(Exception):
            _send(requests, (args, kwargs))
            return _receive(replies)
        return function(*args, **kwargs)

    try:
        yield call
    finally:
        os.close(requests)
        os.close(replies)
        if process:
            with suppress(ProcessLookupError, ChildProcessError):
                os.kill(process, signal.SIGKILL)
                os.waitpid(process, 0)


def _serve(function: Callable[..., object], warm_up: Callable[[], None], requests: int, replies: int) -> NoReturn:
    try:
        warm_up()
        args, kwargs = _receive(requests)
        _send(replies, function(*args, **kwargs))
    finally:
        os._exit(0)


def _send(pipe: int, value: object) -> None:
    with open(pipe, "wb", closefd=False) as stream:
        pickle.dump(value, stream)


def _receive(pipe: int) -> Any:
    with open(pipe, "rb", closefd=False) as stream:
        return pickle.load(stream)
