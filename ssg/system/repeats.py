"""Doing work once, for a preview that makes a growing log's page again with each new line."""

from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import wraps
from typing import Any, ParamSpec, TypeVar

_Arguments = ParamSpec("_Arguments")
_Result = TypeVar("_Result")


class Memory:
    """What was worked out for one log the last time, and so far this time. Nothing older is kept."""

    def __init__(self) -> None:
        self.last: dict[Hashable, Any] = {}
        self.now: dict[Hashable, Any] = {}

    @contextmanager
    def in_use(self) -> Iterator[None]:
        """For one making of the page, in this thread."""
        token = _memory.set(self)
        try:
            yield
        finally:
            _memory.reset(token)
            self.last, self.now = self.now, {}


_memory: ContextVar[Memory | None] = ContextVar("memory", default=None)
current_memory = _memory.get


def repeatable(
    name: Callable[..., Hashable],
) -> Callable[[Callable[_Arguments, _Result]], Callable[_Arguments, _Result]]:
    """Give the last result again for equal arguments. Neither may be changed later.

    `name` gets the arguments too, and says which earlier call to compare with.
    """

    def decorate(function: Callable[_Arguments, _Result]) -> Callable[_Arguments, _Result]:
        @wraps(function)
        def remembered(*args: _Arguments.args, **kwargs: _Arguments.kwargs) -> _Result:
            if not (memory := current_memory()):
                return function(*args, **kwargs)
            key = function, name(*args, **kwargs)
            given, result = memory.last.get(key, (None, None))
            if given != (args, kwargs):
                result = function(*args, **kwargs)
            memory.now[key] = (args, kwargs), result
            return result

        return remembered

    return decorate
