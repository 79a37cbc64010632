"""Turns the ids of a transcript into anchors."""

import re
from hashlib import blake2s

# A double dash is kept for anchors made from others, such as `ID--run`, and a leading underscore for a theme's own.
_SAFE = re.compile(r"(?!.*--)[A-Za-z0-9](?:[A-Za-z0-9_-]{0,62}[A-Za-z0-9_])?")


class Anchors:
    """Hands out anchors, each once. Those of a subagent are scoped by the call that started it."""

    def __init__(self, scope: str = "") -> None:
        self._prefix = f"{scope}--in-" if scope else ""
        self._uses: dict[str, int] = {}

    def take(self, wanted: str) -> str:
        """`wanted` itself where it is safe and free."""
        if not _SAFE.fullmatch(wanted):
            wanted = "x" + blake2s(wanted.encode(errors="replace"), digest_size=4).hexdigest()
        use = self._uses[wanted] = self._uses.get(wanted, 0) + 1
        return self._prefix + (wanted if use == 1 else f"{wanted}--again{use}")
