"""Limits on the work that one text may take."""

from contextvars import ContextVar
from time import monotonic, thread_time


class OverBudgetError(Exception):
    """The text takes more work than its size warrants. The caller shows it plainly."""


class Budget:
    """A count of steps, so that giving up does not depend on the speed of the machine."""

    __slots__ = ("left",)

    def __init__(self, steps: int) -> None:
        self.left = steps

    def spend(self, steps: int = 1) -> None:
        self.left -= steps
        if self.left < 0:
            raise OverBudgetError


class Watch(Budget):
    """A budget that also watches this thread's CPU time, as the steps inside a regular expression cannot be counted.

    The longest gap between two checks is forgiven: it may have been an import or the garbage collector.
    """

    __slots__ = ("_due", "_last", "_longest", "_until", "depth")

    BATCH = 32
    _SECONDS_BETWEEN_CHECKS = 0.002  # Reading the CPU time is a system call, and reading the wall clock is not.

    def __init__(self, steps: int, seconds: float) -> None:
        super().__init__(steps)
        self.depth = 0  # How many lexers are running within each other.
        self._last = thread_time()
        self._until = self._last + seconds
        self._longest = 0.0
        self._due = monotonic() + self._SECONDS_BETWEEN_CHECKS

    def check(self) -> None:
        """Call this after every `BATCH` steps."""
        self.spend(self.BATCH)
        if monotonic() < self._due:
            return
        now, self._due = thread_time(), monotonic() + self._SECONDS_BETWEEN_CHECKS
        self._longest = max(self._longest, now - self._last)
        self._last = now
        if now - self._longest > self._until:
            raise OverBudgetError


# Pygments' callbacks stand between a lexer and those that it runs, and pass nothing on.
WATCH: ContextVar[Watch] = ContextVar("watch")
