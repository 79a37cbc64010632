"""Which turns of a session bear on a change."""

import re
from collections.abc import Collection, Iterable, Mapping
from itertools import pairwise

from ssg.change.work import Work
from ssg.model import AgentMessage, Notice, Text, ToolCall, Transcript, UserMessage
from ssg.model.calls import Call
from ssg.model.places import numbered, takes_number
from ssg.settings import is_within, turn_ranges

MOST_STEPS_BACK = 3
_MOST_WORDS = 14
_AGREES = re.compile(r"(?i)\W*(?:ye[sp]|yeah?|yup|sure|agreed|sounds good|go ahead|ok(?:ay)?\W+(?:then )?let['’]?s)\b")
_POINTS_BACK = re.compile(
    r"(?i)^\W*(?:y|ja|oui|s[ií]|ok(?:ay)?|oki doki|approved?|lgtm|makes sense|great|please|go|do|fix|apply)\W*$"
    r"|\b(?:go (?:on|for it|with)|continue|proceed|carry on|keep going|try again|retry|the plan|next|option)\b"
    r"|\b(?:that|th[eo]se|them|it|both|all|rest|findings|(?:first|second|third|last) one|\d\d?|do [a-d])\b"
    r"|\b(?:do|fix|add|try|apply|implement) this\b|\bthis\W*$"
)


def points_back(prompt: str) -> bool:
    """Whether a prompt, such as "yes" or "fix both", has its meaning from what was said before."""
    if _AGREES.match(prompt):
        return True
    return len(prompt.split(maxsplit=_MOST_WORDS)) <= _MOST_WORDS and bool(_POINTS_BACK.search(prompt))


def prompts_of(transcript: Transcript) -> dict[int, str]:
    """The text that starts each turn."""
    return {turn: text_of(message) for turn, message in numbered(transcript.messages) if takes_number(message)}


def text_of(message: object) -> str:
    if isinstance(message, UserMessage):
        return "\n".join(part.text for part in message.content if isinstance(part, Text))
    return message.title if isinstance(message, Notice) else ""


def interjections(transcript: Transcript) -> set[int]:
    """The turns whose prompt came while the agent was at work, which then may go on with what it was asked before."""
    turns: set[int] = set()
    for (_, before), (turn, message) in pairwise(numbered(transcript.messages)):
        is_stopped = isinstance(before, Notice) and before.kind == "interrupted"
        is_busy = isinstance(before, AgentMessage) and any(isinstance(it, ToolCall) for it in before.content[-1:])
        if takes_number(message) and (is_stopped or is_busy):
            turns.add(turn)
    return turns


def led_to(turn: int, prompts: Mapping[int, str], interjected: Collection[int]) -> range:
    """The turns just before this one without which its prompt cannot be understood."""
    first = turn
    while turn - first < MOST_STEPS_BACK and first - 1 in prompts:
        if first not in interjected and not points_back(prompts.get(first, "")):
            break
        first -= 1
    return range(first, turn)


def bearing_turns(work: Work, writers: Collection[Call], committers: Collection[Call]) -> set[int]:
    """Those that wrote or committed the change, the talk that led to the writing, and the checks that followed it."""
    prompts, interjected = prompts_of(work.transcript), interjections(work.transcript)
    turns = {max(call.turn, 1) for call in (*writers, *committers)}
    turns.update(earlier for call in writers for earlier in led_to(call.turn, prompts, interjected))
    last = max((call.turn for call in writers or committers), default=0)
    other_work = (write.call.turn for write in work.writes if write.call.turn > max(turns, default=0))
    end = min(other_work, default=max(prompts, default=0) + 1)
    # Only as far as the last commit, if there is one: later checks may be of another branch.
    end = max((call.turn + 1 for call in committers if call.turn >= last), default=min(end, last + 2))
    if outcome := work.outcome([call for call in work.calls if last < call.turn < end]):
        turns.update(check.place.turn for check in outcome.checks)
    return turns & prompts.keys()


def in_ranges(turns: Iterable[int], ranges: str) -> set[int]:
    """Those of the turns that a list such as `2,5-7,10-` names."""
    pairs = turn_ranges(ranges)
    return {turn for turn in turns if is_within(turn, pairs)}
