"""The time and memory of whole processes."""

import os
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

Command = Sequence[str | Path]


class Cost(NamedTuple):
    """What some work took. CPU time and memory include child processes."""

    seconds: float
    cpu: float = 0
    megabytes: float = 0


def run(commands: Sequence[Command], folder: Path, environment: Mapping[str, str]) -> Cost:
    """Run `commands` one after another. A failure ends the benchmark."""
    costs = [_run(command, folder, environment) for command in commands]
    seconds, cpu, megabytes = zip(*costs, strict=True)
    return Cost(sum(seconds), sum(cpu), max(megabytes))


def in_turn(work: Mapping[str, Callable[[], Cost]], runs: int) -> dict[str, list[Cost]]:
    """Do each piece of work once a round, so that a drift in the machine's speed touches all alike."""
    rounds = [{name: measure() for name, measure in work.items()} for _ in range(runs)]
    return {name: [costs[name] for costs in rounds] for name in work}


def median(costs: Sequence[Cost]) -> Cost:
    return Cost(*map(statistics.median, zip(*costs, strict=True)))


@contextmanager
def on_cores(count: int) -> Iterator[None]:
    """Hold the commands that are run meanwhile to this many cores."""
    usual = os.sched_getaffinity(0)
    if len(usual) < count:
        sys.exit(f"This row needs {count} cores.")
    os.sched_setaffinity(0, sorted(usual)[:count])
    try:
        yield
    finally:
        os.sched_setaffinity(0, usual)


def _run(command: Command, folder: Path, environment: Mapping[str, str]) -> Cost:
    with tempfile.TemporaryFile() as said:
        start = time.perf_counter()
        process = subprocess.Popen(
            command, cwd=folder, env=environment, stdin=subprocess.DEVNULL, stdout=said, stderr=said
        )
        peaks: dict[int, int] = {}
        ended = threading.Event()
        watcher = threading.Thread(target=_watch_memory, args=(process.pid, peaks, ended), daemon=True)
        watcher.start()
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        ended.set()
        watcher.join()
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode:
            said.seek(0)
            sys.exit(f"{' '.join(map(str, command))} failed:\n{said.read().decode(errors='replace')[-2000:]}")
    # The kernel's figure is that of the largest process, and covers its last moments too.
    *smaller, largest = sorted(peaks.values()) or [0]
    kibibytes = sum(smaller) + max(largest, usage.ru_maxrss)
    return Cost(seconds, usage.ru_utime + usage.ru_stime, kibibytes * 1024 / 1e6)


def _watch_memory(root: int, peaks: dict[int, int], ended: threading.Event) -> None:
    """Note the highest resident size of each process in the tree. Their sum is never less than the tree's peak."""
    while not ended.wait(0.05):
        tree = [root]
        for pid in tree:
            with suppress(OSError, IndexError):  # It has ended.
                peaks[pid] = int(Path(f"/proc/{pid}/status").read_bytes().split(b"VmHWM:")[1].split()[0])
                for children in Path(f"/proc/{pid}/task").glob("*/children"):
                    tree += map(int, children.read_bytes().split())
