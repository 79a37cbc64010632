"""Looking for cycles less often than Python does, since a log is millions of objects and hardly a cycle."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager


def collect_rarely() -> None:
    """From now on, in a process that is ssg's own."""
    gc.set_threshold(200_000, 20, 20)


def free_young_cycles() -> None:
    """Now, after something large that is full of them. It leaves older objects alone, and so is quick."""
    gc.collect(1)


@contextmanager
def rare_collections() -> Iterator[None]:
    """Only within the block, in a process that may be another program's."""
    usual = gc.get_threshold()
    collect_rarely()
    try:
        yield
    finally:
        gc.set_threshold(*usual)
