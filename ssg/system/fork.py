"""A copy of this process, which starts with all that this one has loaded."""

import os
import signal
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import IO, TYPE_CHECKING

if TYPE_CHECKING:
    from subprocess import Popen


def can_fork() -> bool:
    """Only on Linux, and with no other thread, not even a library's: a copy could wait for ever on that one's locks."""
    with suppress(OSError):
        return sys.platform == "linux" and len(os.listdir("/proc/self/task")) == 1  # noqa: PTH208
    return False


class Fork:
    """The copy as the original sees it, under the names that `Popen` has."""

    def __init__(self, process: int, stdin: IO[bytes], stdout: IO[bytes]) -> None:
        self.stdin, self.stdout = stdin, stdout
        self.returncode: int | None = None
        self._process, self._lock = process, threading.Lock()

    def kill(self) -> None:
        with self._lock, suppress(ProcessLookupError):
            if self._process:
                os.kill(self._process, signal.SIGKILL)

    def wait(self) -> None:
        with self._lock, suppress(ChildProcessError):  # Where SIGCHLD is ignored, the system has cleared it away.
            process, self._process = self._process, 0  # The number may soon be another's.
            if process:
                self.returncode = os.waitstatus_to_exitcode(os.waitpid(process, 0)[1])


def fork(serve: Callable[[IO[bytes], IO[bytes]], object]) -> Fork | None:
    """A copy that calls `serve` with its streams for requests and replies, and ends. None if the system refuses."""
    (requests, stdin), (stdout, replies) = _pipe(), _pipe()
    original = os.getpid()
    with requests, replies:
        try:
            with suppress(OSError):
                if process := os.fork():
                    return Fork(process, stdin, stdout)
            stdin.close()  # Otherwise the copy would never learn that the original is gone.
            stdout.close()
            if os.getpid() != original:
                signal.signal(signal.SIGINT, signal.SIG_IGN)
                serve(requests, replies)
        finally:
            if os.getpid() != original:  # Whatever happens, the copy must not go on with the original's work.
                os._exit(1)
    return None


def stop(process: "Fork | Popen[bytes]") -> None:
    """End a process, and close the pipes to it."""
    process.kill()
    process.wait()
    for stream in filter(None, (process.stdin, process.stdout)):
        with suppress(OSError):
            stream.close()


def _pipe() -> tuple[IO[bytes], IO[bytes]]:
    read, write = os.pipe()
    return os.fdopen(read, "rb"), os.fdopen(write, "wb")
