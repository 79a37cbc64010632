"""A session at a glance: its totals, its prompts, the files that it changed and the calls that failed."""

import re
from collections.abc import Iterator, Sequence
from datetime import datetime

import msgspec

from ssg.group.view import AgentTurn, Call, RailItem, UserTurn
from ssg.group.wording import opening, relative_path
from ssg.model import AgentMessage, Text, ToolCall, Transcript, Usage, UserMessage

Pages = Sequence[Sequence[RailItem]]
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


class Place(msgspec.Struct, frozen=True):
    """Where a link leads: a page of the transcript, from 1, and an anchor on it."""

    part: int
    id: str


class OutlineEntry(msgspec.Struct, frozen=True, kw_only=True):
    """A prompt, with the number of calls that failed before the next one."""

    place: Place
    preview: str
    failures: int


class ChangedFile(msgspec.Struct, frozen=True, kw_only=True):
    """The sum of the edits to one file that went through, those of subagents too."""

    path: str
    added: int
    removed: int
    deleted: bool
    edits: tuple[Place, ...]


def totals(transcript: Transcript) -> Totals:
    """What the header and the index say of a transcript."""
    prompts = [message for message in transcript.messages if isinstance(message, UserMessage) and message.content]
    calls = list(_tool_calls(transcript))
    times = [message.time for message in transcript.messages if message.time]
    times += [call.ended for call in calls if call.ended]
    texts = (part.text for prompt in prompts for part in prompt.content if isinstance(part, Text))
    texts = (text for text in texts if not _MISTYPED_COMMAND.fullmatch(text))
    before = transcript.omitted
    return Totals(
        first_prompt=next(filter(None, (opening(text, 240) for text in texts)), ""),
        started=transcript.started or min(times, default=None),
        seconds=(max(times) - min(times)).total_seconds() or None if times else None,
        prompts=max(len(prompts), before.prompts if before else 0),
        tool_calls=max(len(calls), before.tool_calls if before else 0),
        usage=_usage(transcript),
    )


def outline(pages: Pages) -> list[OutlineEntry]:
    """The prompts of all pages."""
    prompts: list[tuple[int, UserTurn]] = []
    failures = [0]
    for part, rail in enumerate(pages, 1):
        for item in rail:
            if isinstance(item, UserTurn):
                prompts.append((part, item))
                failures.append(0)
            elif isinstance(item, AgentTurn):
                failures[-1] += item.failures
    return [
        OutlineEntry(place=Place(part, prompt.id), preview=prompt.preview, failures=failed)
        for (part, prompt), failed in zip(prompts, failures[1:], strict=True)
    ]


def changed_files(pages: Pages, cwd: str) -> list[ChangedFile]:
    """By path. The anchor of a call's Nth change is `ID--fileN`."""
    found: dict[str, list] = {}
    for part, rail in enumerate(pages, 1):
        for call in _calls(rail):
            for number, change in enumerate(call.tool.changes if call.status == "completed" else (), 1):
                place = Place(part, f"{call.id}--file{number}")
                found.setdefault(relative_path(change.moved_to or change.path, cwd), []).append((place, change))
    return [
        ChangedFile(
            path=path,
            added=sum(change.added for _, change in edits),
            removed=sum(change.removed for _, change in edits),
            deleted=edits[-1][1].action == "delete",
            edits=tuple(place for place, _ in edits),
        )
        for path, edits in sorted(found.items())
    ]


def failed_calls(pages: Pages) -> list[tuple[Place, ToolCall]]:
    """Those of the main conversation, in order. The place is each one's body, so that a link to it opens the call."""
    turns = ((part, item) for part, rail in enumerate(pages, 1) for item in rail if isinstance(item, AgentTurn))
    return [
        (Place(part, f"{call.id}--open"), call.tool) for part, turn in turns for call in turn.calls if call.failures
    ]


def _calls(rail: Sequence[RailItem]) -> Iterator[Call]:
    for item in rail:
        for call in item.calls if isinstance(item, AgentTurn) else ():
            yield call
            yield from _calls(call.subagent)


def _tool_calls(transcript: Transcript) -> Iterator[ToolCall]:
    for message in transcript.messages:
        if isinstance(message, AgentMessage):
            yield from (part for part in message.content if isinstance(part, ToolCall))


def _usage(transcript: Transcript) -> Usage | None:
    children = (_usage(call.subagent) for call in _tool_calls(transcript) if call.subagent)
    known = [usage for usage in (transcript.usage, *children) if usage]
    sums = {name: sum(getattr(usage, name) for usage in known) for name in Usage.__struct_fields__}
    return Usage(**sums) if any(sums.values()) else None
