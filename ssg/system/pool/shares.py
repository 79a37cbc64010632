"""Dealing jobs out to processes, in batches."""

from collections import defaultdict, deque
from collections.abc import Callable, Hashable, Sequence
from contextlib import suppress
from typing import TypeVar

BATCH_BYTES = 400_000
_Job = TypeVar("_Job")


def take(shares: list[deque[list[_Job]]]) -> list[_Job]:
    """The next batch of a process's own share, which comes first, or else of another's."""
    for share in shares:
        with suppress(IndexError):
            return share.popleft()
    return []


def shares_of(
    jobs: Sequence[_Job], weight: Callable[[_Job], int], family: Callable[[_Job], Hashable], processes: int
) -> list[list[_Job]]:
    """Whole families for each process, about as heavy in all. The first share holds the biggest job."""
    if processes == 1:
        return [list(jobs)]
    families: defaultdict[Hashable, list[_Job]] = defaultdict(list)
    for job in jobs:
        families[family(job)].append(job)
    shares: list[list[_Job]] = [[] for _ in range(processes)]
    loads = [0] * processes
    for members in sorted(families.values(), key=lambda members: -sum(map(weight, members))):
        lightest = loads.index(min(loads))
        shares[lightest] += members
        loads[lightest] += sum(map(weight, members))
    return sorted(shares, key=lambda share: -max(map(weight, share), default=0))


def batches_of(jobs: Sequence[_Job], weight: Callable[[_Job], int], processes: int) -> deque[list[_Job]]:
    """Small jobs travel together, to save round trips; batches shrink toward the end, so that all finish together."""
    batches: deque[list[_Job]] = deque()
    left, room = sum(map(weight, jobs)), -1
    for job in sorted(jobs, key=weight, reverse=True) if processes > 1 else jobs:
        if room < weight(job):
            batches.append([])
            room = min(BATCH_BYTES, left // (4 * processes))
        batches[-1].append(job)
        room -= weight(job)
        left -= weight(job)
    return batches
