"""What stands above a transcript: its title, its facts and totals, and what it lacks."""

import re
from collections.abc import Iterator
from datetime import datetime

import msgspec
from msgspec.structs import asdict

from ssg.gate import Cleared, Page
from ssg.group import words
from ssg.group.figures import compact, day, in_zone, time_taken
from ssg.group.wording import count, opening, shorten, visible
from ssg.model import AgentMessage, Omitted, Text, ToolCall, Transcript, Usage, UserMessage

TITLE_LENGTH = 80
_MISTYPED_COMMAND = re.compile(r"\s*/[\w-]*\s*")


class Totals(msgspec.Struct, frozen=True, kw_only=True):
    """The log's own totals, whatever was left out of the page."""

    first_prompt: str
    started: datetime | None
    seconds: float | None
    prompts: int
    tool_calls: int
    """Those of the main conversation."""
    usage: Usage | None
    """Subagents included."""


class Fact(msgspec.Struct, frozen=True):
    """A few words that read well alone, such as `7 prompts`."""

    kind: str
    text: str
    detail: str = ""
    """More, for those who ask."""


class Header(Page, frozen=True, kw_only=True):
    """The page with its title and date settled. Templates see it as `page`."""

    totals: Totals
    about: tuple[Fact, ...]
    """Who and when."""
    sizes: tuple[Fact, ...]
    left_out: str
    """A sentence, or nothing."""


def header_of(cleared: Cleared) -> Header:
    """It needs no grouping, so an index can have it cheaply."""
    transcript, page, totals = cleared.transcript, cleared.page, _totals(cleared.transcript)
    date = page.date or totals.started
    date = date and in_zone(date, cleared.settings.timezone)
    titles = (visible(page.title).strip(), shorten(transcript.title, 200), shorten(totals.first_prompt, TITLE_LENGTH))
    return Header(
        **asdict(page) | {"title": next(filter(None, titles), words.UNTITLED), "date": date},
        totals=totals,
        about=_known(
            Fact("draft", words.DRAFT if page.draft else ""),
            Fact("agent", transcript.agent),
            Fact("models", ", ".join(transcript.models)),
            Fact("date", day(date) if date else ""),
        ),
        sizes=_known(*_sizes(transcript, totals)),
        left_out=_left_out(transcript.omitted or Omitted()),
    )


def tool_calls(transcript: Transcript) -> Iterator[ToolCall]:
    """Those of this conversation, without its subagents'."""
    for message in transcript.messages:
        if isinstance(message, AgentMessage):
            yield from (part for part in message.content if isinstance(part, ToolCall))


def _known(*facts: Fact) -> tuple[Fact, ...]:
    return tuple(fact for fact in facts if fact.text)


def _sizes(transcript: Transcript, totals: Totals) -> Iterator[Fact]:
    if totals.prompts:
        yield Fact("prompts", count(totals.prompts, "prompt"))
    if totals.tool_calls:
        yield Fact("calls", count(totals.tool_calls, "tool call"))
    yield Fact("duration", time_taken(totals.seconds))
    if usage := totals.usage:
        tokens = words.TOKENS.format(compact(usage.input_tokens), compact(usage.output_tokens))
        yield Fact("tokens", tokens, words.CACHED.format(compact(usage.cached_tokens)))
    if transcript.rewound:
        yield Fact("rewound", words.REWOUND.format(count(transcript.rewound, "rewound prompt")))


def _left_out(omitted: Omitted) -> str:
    what = [kind.replace("-", " ") for kind in omitted.kinds]
    what += [count(omitted.turns, "turn")] if omitted.turns else []
    return words.LEFT_OUT_OF_PAGE.format(", ".join(what)) if what else ""


def _totals(transcript: Transcript) -> Totals:
    prompts = [message for message in transcript.messages if isinstance(message, UserMessage) and message.content]
    calls = list(tool_calls(transcript))
    times = [message.time for message in transcript.messages if message.time]
    times += [call.ended for call in calls if call.ended]
    texts = (part.text for prompt in prompts for part in prompt.content if isinstance(part, Text))
    texts = (text for text in texts if not _MISTYPED_COMMAND.fullmatch(text))
    before = transcript.omitted or Omitted()
    return Totals(
        first_prompt=next(filter(None, (opening(text, 240) for text in texts)), ""),
        started=transcript.started or min(times, default=None),
        seconds=(max(times) - min(times)).total_seconds() or None if times else None,
        prompts=max(len(prompts), before.prompts),
        tool_calls=max(len(calls), before.tool_calls),
        usage=_usage(transcript),
    )


def _usage(transcript: Transcript) -> Usage | None:
    children = (_usage(call.subagent) for call in tool_calls(transcript) if call.subagent)
    known = [usage for usage in (transcript.usage, *children) if usage]
    sums = {name: sum(getattr(usage, name) for usage in known) for name in Usage.__struct_fields__}
    return Usage(**sums) if any(sums.values()) else None
