"""A progress bar, for terminals only."""

import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

DELAY_SECONDS = 0.7


@contextmanager
def progress_bar(label: str) -> Iterator[Callable[[int, int], None] | None]:
    """Give a function to call with (done, total), or None off a terminal. Quick work shows no bar and loads no Rich."""
    if not sys.stderr.isatty():
        yield None
        return
    counts: tuple[int, int | None] = (0, None)
    finished = threading.Event()

    def update(done: int, total: int) -> None:
        nonlocal counts
        counts = done, total

    def draw() -> None:
        if finished.wait(DELAY_SECONDS):
            return
        from rich.console import Console
        from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeElapsedColumn

        columns = (label, BarColumn(), MofNCompleteColumn(), TimeElapsedColumn())
        with Progress(*columns, console=Console(stderr=True), transient=True, auto_refresh=False) as bar:
            task = bar.add_task(label, total=None)
            while not finished.is_set():
                bar.update(task, completed=counts[0], total=counts[1], refresh=True)
                finished.wait(0.2)

    # In a thread of its own, so that it also moves while one long log is being built.
    thread = threading.Thread(target=draw, daemon=True)
    thread.start()
    try:
        yield update
    finally:
        finished.set()
        thread.join()
