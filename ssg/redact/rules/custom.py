"""The strings and patterns of the user's own settings."""

import re
import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from ssg.errors import SourceError
from ssg.redact.search_text import Hit, SearchText
from ssg.settings import RedactSettings

# The processor time that one pattern may take.
SECONDS = 5.0
SECONDS_PER_MB = 1.0


def custom_matches(search_text: SearchText, settings: RedactSettings) -> Iterator[Hit]:
    """Each match. Strings match in any letter case, across a wrapped line, and as names."""
    literals = [r"(?i)" + r"(?:\s+|[-_.+]|%20)?".join(map(re.escape, text.split())) for text in settings.strings]
    if not literals and not settings.patterns:
        return
    spans = map(search_text.span, range(len(search_text.starts) - 1))
    texts = [(start, search_text.data[start:end].decode(errors="surrogateescape")) for start, end in spans]
    for number, source in enumerate([*literals, *settings.patterns], 1 - len(literals)):
        pattern = re.compile(source, re.MULTILINE)
        with _time_limit(SECONDS + SECONDS_PER_MB * len(search_text.data) / 1e6, number):
            matches = [
                (start, text, [match.span() for match in pattern.finditer(text) if match[0]])
                for start, text in texts
                if pattern.search(text)
            ]
        for offset, text, found in matches:
            done = 0
            for start, end in found:
                low = offset + len(text[done:start].encode(errors="surrogateescape"))
                offset, done = low + len(text[start:end].encode(errors="surrogateescape")), end
                yield low, offset, "custom"


@contextmanager
def _time_limit(seconds: float, number: int) -> Iterator[None]:
    """Stop a pattern that backtracks without end. Only a signal can, and only in a process's main thread."""
    if not hasattr(signal, "setitimer") or threading.current_thread() is not threading.main_thread():
        yield
        return

    def stop(*_: object) -> None:
        raise SourceError(
            f"pattern {number} under [redact] takes too long on this log, so the log was not used. "
            "Rewrite the pattern without a repeat inside a repeat, such as (a+)+."
        )

    previous = signal.signal(signal.SIGVTALRM, stop)
    signal.setitimer(signal.ITIMER_VIRTUAL, seconds)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.signal(signal.SIGVTALRM, previous)
