"""A progress bar, for terminals only."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager

DELAY_SECONDS = 0.5


@contextmanager
def progress_bar(label: str) -> Iterator[Callable[[int, int], None] | None]:
    """Give a function to call with (done, total), or None off a terminal. Quick work shows no bar and loads no Rich."""
    if not sys.stderr.isatty():
        yield None
        return
    started = time.monotonic()
    show: Callable[[int, int], None] | None = None

    def update(done: int, total: int) -> None:
        nonlocal show
        if not show and done < total and time.monotonic() - started >= DELAY_SECONDS:
            show = _start(label, stack)
        if show:
            show(done, total)

    with ExitStack() as stack:
        yield update


def _start(label: str, stack: ExitStack) -> Callable[[int, int], None]:
    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeElapsedColumn

    columns = (label, BarColumn(), MofNCompleteColumn(), TimeElapsedColumn())
    bar = stack.enter_context(Progress(*columns, console=Console(stderr=True), transient=True, refresh_per_second=5))
    task = bar.add_task(label)
    return lambda done, total: bar.update(task, completed=done, total=total)
