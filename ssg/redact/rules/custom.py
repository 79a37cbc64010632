"""The strings and patterns of the user's own settings."""

import re
import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from ssg.errors import SourceError
from ssg.redact.search_text import Hit, SearchText, Span
from ssg.redact.spellings import MARKUP, has_marks, pattern_for
from ssg.settings import RedactSettings

# The processor time that one pattern may take.
SECONDS = 5.0
SECONDS_PER_MB = 1.0
_MARKUP = re.compile(rf"_*+[ ]?(?:{MARKUP})[ ]?_*+|_*+ _++|_++ ")


def custom_matches(search_text: SearchText, settings: RedactSettings) -> Iterator[Hit]:
    """Each match. Markdown within a string's match stays, so that its marks still pair up."""
    strings = [text for text in settings.strings if text.strip()]
    literals = list(map(pattern_for, strings))
    if not literals and not settings.patterns:
        return
    spans = map(search_text.span, range(len(search_text.starts) - 1))
    texts = [(start, search_text.data[start:end].decode(errors="surrogateescape")) for start, end in spans]
    for number, source in enumerate([*literals, *settings.patterns], 1 - len(literals)):
        pattern = re.compile(source, re.MULTILINE)
        with _time_limit(SECONDS + SECONDS_PER_MB * len(search_text.data) / 1e6, number):
            keeps_markup = number < 1 and not has_marks(strings[number - 1])
            matches = [
                (start, text, list(_spans(pattern, text, keeps_markup)))
                for start, text in texts
                if pattern.search(text)
            ]
        for offset, text, found in matches:
            done = 0
            for start, end in found:
                low = offset + len(text[done:start].encode(errors="surrogateescape"))
                offset, done = low + len(text[start:end].encode(errors="surrogateescape")), end
                yield low, offset, "custom"


def allowed_texts(settings: RedactSettings) -> list[str]:
    """The texts of `allow`, but for those that hold a hidden string: hiding wins, whichever was said first."""
    hidden = [pattern_for(text) for text in settings.strings if text.strip()]
    return [text for text in settings.allow if text and not any(re.search(pattern, text) for pattern in hidden)]


def _spans(pattern: re.Pattern[str], text: str, keeps_markup: bool) -> Iterator[Span]:
    for match in pattern.finditer(text):
        start, marks = match.start(), _MARKUP.finditer(text, *match.span()) if keeps_markup else ()
        for end, following in (*(mark.span() for mark in marks), (match.end(), match.end())):
            if text[start:end].strip() or (start < end and not keeps_markup):
                yield start, end
            # The address or the title of a link may have the string too.
            yield from (inner.span() for inner in pattern.finditer(text, end, following) if inner[0])
            start = following


@contextmanager
def _time_limit(seconds: float, number: int) -> Iterator[None]:
    """Stop a pattern that backtracks without end. Only a signal can, and only in a process's main thread."""
    if not hasattr(signal, "setitimer") or threading.current_thread() is not threading.main_thread():
        yield
        return

    def stop(*_: object) -> None:
        raise SourceError(
            f"pattern {number} under [redact] takes too long on this log, so the log was not used. "
            "Rewrite the pattern without a repeat inside a repeat, such as (a+)+. If `ssg forget` on the log still "
            "lists the old one, forget it with `--only strings`."
        )

    previous = signal.signal(signal.SIGVTALRM, stop)
    signal.setitimer(signal.ITIMER_VIRTUAL, seconds)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.signal(signal.SIGVTALRM, previous)
