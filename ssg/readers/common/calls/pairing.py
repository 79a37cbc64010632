"""Which call a result belongs to. Ids may be missing or repeat, and a result may be written before its call."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Iterator

from ssg.readers.common.calls.call import Call

Answer = Callable[[Call], object]
"""Gives a call its result."""


class Pairing:
    """The calls of one conversation, by the ids that the log gives them."""

    def __init__(self) -> None:
        self.latest: dict[str, Call] = {}
        self._waiting: dict[str, list[deque[Call]]] = {}
        self._batch_by_id: dict[str, deque[Call]] = {}
        self._batch: deque[Call] = deque()
        self._batch_over = False
        self._strays: dict[tuple[str, int], deque[tuple[Call, Answer]]] = {}
        self._after_strays: list[tuple[str, Call]] = []

    def add(self, call: Call, key: str) -> None:
        if self._batch_over:
            self._batch.clear()
            self._batch_by_id.clear()
            self._batch_over = False
        self._batch.append(call)
        if key:
            self.latest[key] = call
            if key not in self._batch_by_id:
                self._batch_by_id[key] = deque()
                self._waiting.setdefault(key, []).append(self._batch_by_id[key])
            self._batch_by_id[key].append(call)
            if (key, call.turn) in self._strays:
                self._after_strays.append((key, call))

    def end_batch(self) -> None:
        """The calls that follow were not made together with those before."""
        self._batch_over = True

    def unanswered(self, key: str) -> Call | None:
        """Ids repeat, so take the latest batch of calls in which one waits. With no id on one side, go by order."""
        batches = self._waiting.get(key, []) if key and self.latest else [self._batch]
        while batches:
            while batches[-1]:
                if (call := batches[-1].popleft()).status is None:
                    return call
            batches.pop()
        return None

    def stray(self, key: str, stand_in: Call, answer: Answer) -> None:
        """Note a result that has no call so far, and the call that was made up to show it."""
        self._strays.setdefault((key, stand_in.turn), deque()).append((stand_in, answer))

    def reunite(self) -> Iterator[Call]:
        """Give stray results to later calls of their turn that got none. Yields the stand-ins that this makes idle."""
        calls, self._after_strays = self._after_strays, []
        for key, call in calls:
            if call.status is None and (strays := self._strays[key, call.turn]):
                stand_in, answer = strays.popleft()
                answer(call)
                call.ended = stand_in.ended
                yield stand_in
