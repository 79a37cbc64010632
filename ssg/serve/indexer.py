"""Keeps the search index up to date in the background, so that no save waits for it."""

import threading
import time
from collections.abc import Callable

_SHORTEST_REST = 0.5
_REST_PER_SECOND = 3
"""While a log keeps growing, indexing takes at most a quarter of the time."""
_LONGEST_REST = 30


class Indexer:
    """Calls `index` in a thread of its own, some time after each `wake`."""

    def __init__(self, index: Callable[[], None]) -> None:
        self._index = index
        self._due, self._stop = threading.Event(), threading.Event()
        self._thread = threading.Thread(target=self._run, daemon=True)
        self._thread.start()

    def wake(self) -> None:
        """The site has been built."""
        self._due.set()

    def close(self) -> None:
        """Wait for a run that has begun, which writes into the preview's folder."""
        self._stop.set()
        self._due.set()
        self._thread.join()

    def _run(self) -> None:
        rest = 0
        while self._due.wait() and not self._stop.wait(rest):
            self._due.clear()
            start = time.monotonic()
            self._index()
            rest = min(_SHORTEST_REST + _REST_PER_SECOND * (time.monotonic() - start), _LONGEST_REST)
