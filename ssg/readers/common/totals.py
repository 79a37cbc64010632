"""What adds up over a conversation: its models, tokens and cost."""

from __future__ import annotations

from typing import Any, Literal, NamedTuple

from ssg.model import Usage
from ssg.readers.common.calls.tools import plain_name
from ssg.readers.common.values import Record, as_dict, as_float, as_int, as_str

_SPELLINGS = {
    "input": "inputtokens prompttokens requesttokens prompttokencount tokensin input inputother prompt",
    "cache_read": """cachereadinputtokens cachereadtokens cachedreadtokens cacheread cachereads cached cachedtokens
        cachedinputtokens cachedcontenttokencount inputcacheread inputtokenscacheread inputtokendetailscacheread
        inputtokensdetailscachedtokens prompttokensdetailscachedtokens""",
    "cache_write": """cachecreationinputtokens cachecreationtokens cachedwritetokens cachewrite cachewrites
        inputcachecreation inputtokenscachewrite""",
    "output": "outputtokens completiontokens responsetokens candidatestokencount tokensout output completion",
    "total": "totaltokens total",
}
"""The keys of each count, as `plain_name` writes them. A key inside another follows it: `cache.read` is `cacheread`."""
_COUNTS = {key: count for count, keys in _SPELLINGS.items() for key in keys.split()}


class Tokens(NamedTuple):
    """The counts of one reply, as the log has them."""

    input: int = 0
    cache_read: int = 0
    cache_write: int = 0
    output: int = 0
    total: int = 0

    @property
    def with_cache(self) -> int:
        """All that was sent, if `input` leaves the cache out."""
        return self.input + self.cache_read + self.cache_write


def parse_tokens(usage: Any) -> Tokens:
    counts: dict[str, int] = {}
    for key, value in as_dict(usage).items():
        for inner_key, number in value.items() if isinstance(value, dict) else [("", value)]:
            if (count := _COUNTS.get(plain_name(key + inner_key))) and not counts.get(count):
                counts[count] = as_int(number) or 0
    return Tokens(**counts)


class Totals:
    """The part of a builder that counts."""

    def __init__(self) -> None:
        self._models: dict[str, None] = {}
        self._usage: dict[object, tuple[int, ...]] = {}
        self._costs: dict[object, float] = {}
        self.misses_tokens = False
        """Set by a reader whose log counts only some of the replies."""

    def model(self, name: Any) -> None:
        if isinstance(name, str) and name.strip() and not name.startswith("<"):
            self._models[name] = None

    def count_tokens(
        self, usage: Any, key: Any = None, *, cache: Literal["within", "apart", "either"] = "within"
    ) -> None:
        """Count a reply's tokens, in any spelling. `cache` says whether the format counts it within the input."""
        tokens = parse_tokens(usage)
        looks_apart = tokens.cache_read > tokens.input or tokens.total >= tokens.with_cache + tokens.output
        is_apart = cache == "apart" or (cache == "either" and looks_apart)
        self.usage(key, tokens.with_cache if is_apart else tokens.input, tokens.cache_read, tokens.output)

    def usage(self, key: Any = None, input: Any = 0, cached: Any = 0, output: Any = 0) -> None:
        """The same, from numbers. `input` includes `cached`. A reply logged again counts once, at its largest."""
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
        usage = None
        if sent or received:
            usage = Usage(input_tokens=sent, cached_tokens=cached, output_tokens=received, partial=self.misses_tokens)
        return {"models": tuple(self._models), "usage": usage, "cost": round(sum(self._costs.values()), 10) or None}
