"""Leaves out the middle of an output, file or diff longer than `output_lines`, and counts where that happens."""

from collections.abc import Iterator
from itertools import chain
from typing import NamedTuple

import msgspec

from ssg.group import words
from ssg.group.calls import is_prose
from ssg.group.outcome_view import ShownOutcome
from ssg.group.short_text import count
from ssg.model import File, FileChange, Notice, ToolCall, Transcript

_LINE_WIDTH = 200
"""Output is also cut past this many characters for each line allowed, so that one huge line cannot flood a page."""
_SPREAD_JSON = 20_000
"""Longer JSON stays on its line: indenting what is deeply nested multiplies its size."""
_USUAL_LINES = 400
_DIFF_LINES = 10_000
"""Only a generated file has more."""


class Clip(NamedTuple):
    """A whole text has only a `head`. The `gap` says in words how much is missing."""

    head: str
    gap: str = ""
    tail: str = ""
    tail_line: int = 0
    """How many lines come before the tail."""


def clip(text: str, limit: int) -> Clip:
    """At most `limit` lines: three quarters from the start, and the rest from the end. 0 keeps all."""
    if not limit or len(text) < limit or (len(text) <= limit * _LINE_WIDTH and text.count("\n") < limit):
        return Clip(text)
    last = max(limit // 4, 1)
    first = max(limit - last, 1)
    end = len("\n".join(text[: first * _LINE_WIDTH].split("\n", first)[:first]))
    start = max(end, len(text) - len("\n".join(text[-last * _LINE_WIDTH :].rsplit("\n", last)[-last:])))
    middle = text[end:start]
    if not middle.strip("\n"):
        return Clip(text)
    whole_lines = middle.startswith("\n") and middle.endswith("\n")
    amount = count(middle.count("\n") - 1, "line") if whole_lines else count(len(middle), "character")
    return Clip(text[:end], words.GAP.format(amount), text[start:], text.count("\n", 0, start))


def diff_limit(limit: int) -> int:
    """A diff is there to be reviewed, so it keeps far more lines than an output, unless `limit` was lowered."""
    return max(limit, _DIFF_LINES) if limit >= _USUAL_LINES else limit


def spread_json(text: str) -> str:
    """JSON on one line, spread over many; nothing for any other text."""
    if len(text) > _SPREAD_JSON or not text.startswith(("{", "[{", '["')) or "\n" in text.rstrip():
        return ""
    try:
        return msgspec.json.format(text, indent=2)
    except (ValueError, RecursionError):
        return ""


def count_clipped(transcript: Transcript, outcome: ShownOutcome | None, limit: int) -> int:
    files = (*outcome.files, *outcome.outside) if outcome else ()
    listings = chain(_listings(transcript), (change for file in files for change in file.diffs))
    return sum(bool(_clipped(listing, limit).gap) for listing in listings) if limit else 0


def _clipped(listing: str | FileChange, limit: int) -> Clip:
    if isinstance(listing, str):
        return clip(listing, limit)
    return clip("\n\n".join(hunk.text.removesuffix("\n") for hunk in listing.hunks), diff_limit(limit))


def _listings(transcript: Transcript) -> Iterator[str | FileChange]:
    for message in transcript.messages:
        if isinstance(message, Notice):
            yield _on_screen(message.text) if message.kind in ("command", "shell", "error") else ""
            continue
        for part in message.content:
            if isinstance(part, File):
                yield part.text.removesuffix("\n")
            elif isinstance(part, ToolCall):
                yield from _call_listings(part)


def _call_listings(call: ToolCall) -> Iterator[str | FileChange]:
    if call.kind == "read":
        yield call.output.removesuffix("\n") if call.status == "completed" else ""
    elif not is_prose(call):
        yield _on_screen(call.output)
    if call.kind in ("run", "other"):
        yield call.target.removesuffix("\n")
    yield from (_on_screen(value) for value in call.args.values() if isinstance(value, str))
    yield from call.changes
    yield from (file.text.removesuffix("\n") for file in call.files)
    if call.subagent:
        yield from _listings(call.subagent)


def _on_screen(output: str) -> str:
    if "\r" in output and "\x1b" not in output:
        output = "\n".join(line.rstrip().rpartition("\r")[2] for line in output.split("\n"))
    return spread_json(output) or output.rstrip().lstrip("\n")
