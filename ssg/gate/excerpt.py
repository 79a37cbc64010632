"""Keeping only some turns."""

from itertools import groupby

from msgspec.structs import replace

from ssg.errors import NoSuchPlaceError, SourceError
from ssg.model import Omitted, Transcript
from ssg.model.places import numbered, takes_number
from ssg.redact import omit
from ssg.settings import NO_TURNS, is_within, turn_ranges


def excerpt(transcript: Transcript, turns: str) -> Transcript:
    """`transcript` with just these turns, and without what the log says of the whole: its title, cost and score."""
    if not (ranges := turn_ranges(turns)):
        return transcript
    if turns == NO_TURNS:
        raise SourceError(
            "has no turn left, so it is held back: --turns, `turns` and an earlier copy or share each keep only their "
            "own, and these have none in common. Change `turns`, delete that copy, or give `ssg share` a new --turns."
        )
    present = [turn for turn, message in numbered(transcript.messages) if takes_number(message)]
    kept = {turn for turn in present if is_within(turn, ranges)}
    if not kept:
        has = "Its only turn is" if len(present) == 1 else "Its turns are"
        has = f"{has} {as_ranges(present)}" if present else "It has no prompt"
        cause = f"has none of the turns that --turns or `turns` asks for, so it is held back. {has}."
        raise NoSuchPlaceError(cause, "turns", turns)
    if len(kept) == len(present):
        return transcript
    rest = omit(transcript, (), as_ranges([turn for turn in present if turn not in kept]))
    return replace(
        rest,
        messages=tuple(message for turn, message in numbered(rest.messages) if turn or 1 in kept),
        omitted=replace(rest.omitted or Omitted(), prompts=0, tool_calls=0, excerpt=as_ranges(sorted(kept))),
        title="",
        started=None,
        usage=None,
        cost=None,
        pull_requests=(),
        rewound=0,
        score=None,
        grade="",
        verdict=None,
    )


def as_ranges(turns: list[int]) -> str:
    """`1,3-5`."""
    runs = ([turn for _, turn in run] for _, run in groupby(enumerate(turns), lambda pair: pair[1] - pair[0]))
    return ",".join(f"{run[0]}-{run[-1]}" if run[1:] else str(run[0]) for run in runs)
