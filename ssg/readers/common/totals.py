"""What adds up over a conversation: its models, tokens and cost."""

from __future__ import annotations

from typing import Any

from ssg.model import Usage
from ssg.readers.common.values import Record, as_float, as_int, as_str


class Totals:
    """The part of a builder that counts."""

    def __init__(self) -> None:
        self._models: dict[str, None] = {}
        self._usage: dict[object, tuple[int, ...]] = {}
        self._costs: dict[object, float] = {}

    def model(self, name: Any) -> None:
        if isinstance(name, str) and name.strip() and not name.startswith("<"):
            self._models[name] = None

    def usage(self, key: Any = None, input: Any = 0, cached: Any = 0, output: Any = 0) -> None:
        """Count a reply's tokens. `input` includes `cached`. One logged again counts once, at its largest."""
        slot = as_str(key) or len(self._usage)
        counts = (as_int(input) or 0, as_int(cached) or 0, as_int(output) or 0)
        self._usage[slot] = tuple(map(max, counts, self._usage.get(slot, (0, 0, 0))))

    def cost(self, dollars: Any, key: Any = None) -> None:
        """Count a recorded cost, or under a `key` a running total. Logs write 0 where nothing was measured."""
        if (amount := as_float(dollars) or 0) > 0:
            slot = as_str(key) or len(self._costs)
            self._costs[slot] = max(amount, self._costs.get(slot, 0))

    def totals(self) -> Record:
        """The fields of the transcript."""
        sent, cached, received = (sum(counts[index] for counts in self._usage.values()) for index in range(3))
        return {
            "models": tuple(self._models),
            "usage": Usage(input_tokens=sent, cached_tokens=cached, output_tokens=received)
            if sent or received
            else None,
            "cost": round(sum(self._costs.values()), 10) or None,
        }
