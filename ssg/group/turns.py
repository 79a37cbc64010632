"""Groups the parts of each turn on a rail, and works out its state, its calls and its counts."""

from datetime import datetime

import msgspec
from msgspec.structs import replace

from ssg.group import words
from ssg.group.answers import all_shown, answers_first, ends_in_colon
from ssg.group.figures import active_seconds, clock, day, in_zone
from ssg.group.paging import Layout
from ssg.group.rail import UngroupedItem, UngroupedTurn, rail_of
from ssg.group.step_labels import digest
from ssg.group.steps import GroupedPart, Part, gather
from ssg.group.view import (
    AgentTurn,
    Answer,
    Card,
    RailItem,
    ShownCall,
    ShownNotice,
    Step,
    Thought,
    TurnStatus,
    UserTurn,
)
from ssg.model import Reasoning, Text, ToolCall, Transcript
from ssg.model.places import Anchors
from ssg.settings import Settings


class Context(msgspec.Struct, frozen=True):
    """What the turns of one conversation have in common."""

    settings: Settings
    cwd: str
    unfinished: str
    """The id of the turn that has not ended, if there is one."""
    live: bool
    last: str
    """The id of the last agent turn."""
    date: datetime | None
    """The header's. A time on another day names its own."""


def group(
    transcript: Transcript, layout: Layout, settings: Settings, *, live: bool, date: datetime | None
) -> list[tuple[RailItem, ...]]:
    """The rail of each page of the transcript. `live` says that an agent is still writing the log."""
    rail, pages = layout
    unfinished = _unfinished_turn(rail, transcript.finished, live)
    context = Context(settings, transcript.cwd, unfinished, live, _last_turn(rail), date)
    return [tuple(_grouped(item, context) for item in page) for page in pages]


def _unfinished_turn(rail: list[UngroupedItem], finished: bool | None, live: bool = False) -> str:
    """The id of the last turn if the log says that it goes on or, not saying, ends in a thought or a call."""
    last = next((item for item in reversed(rail) if not (isinstance(item, UserTurn) and item.pending)), None)
    if finished or not isinstance(last, UngroupedTurn) or _ending(last):
        return ""
    # A background task reports whenever it ends, which says nothing of the turn.
    work = [part for _, part in last.parts if not isinstance(part, ShownNotice)][-1:]
    ends_in_step = not last.unordered and any(isinstance(part, Reasoning | ToolCall) for part in work)
    announces_step = live and any(isinstance(part, Text) and ends_in_colon(part) for part in work)
    return last.id if finished is False or ends_in_step or announces_step else ""


def _last_turn(rail: list[UngroupedItem]) -> str:
    """The id of the last agent turn."""
    return next((item.id for item in reversed(rail) if isinstance(item, UngroupedTurn)), "")


def _grouped(item: UngroupedItem, context: Context) -> RailItem:
    if isinstance(item, UserTurn):
        return replace(item, when=_when(item.time, context))
    return _turn(item, context) if isinstance(item, UngroupedTurn) else item


def _when(time: datetime | None, context: Context) -> str:
    if not time:
        return ""
    zone = context.settings.timezone
    time = in_zone(time, zone)
    same_day = context.date and in_zone(context.date, zone).date() == time.date()
    return clock(time) if same_day else f"{day(time)}, {clock(time)}"


def _turn(turn: UngroupedTurn, context: Context) -> AgentTurn:
    running = turn.id == context.unfinished
    live = running and context.live and not turn.continues
    parts: list[Part] = [
        _call(anchor, part, running, context) if isinstance(part, ToolCall) else replace(part, id=anchor)
        for anchor, part in turn.parts
    ]
    if turn.unordered:
        parts.sort(key=lambda part: (not isinstance(part, Reasoning), not isinstance(part, ShownCall)))
    calls = tuple(part for part in parts if isinstance(part, ShownCall))
    items = gather(parts, context.settings)
    if live and (work := [place for place, item in enumerate(items) if not isinstance(item, ShownNotice)]):
        items[work[-1]] = _current(items[work[-1]])
    steps = sum(isinstance(item, Step) for item in items)
    items = _marked_overtaken(items, later_turns=turn.id != context.last or turn.continues)
    if steps and context.settings.layout == "answers" and not turn.unordered:
        folded, shown = answers_first(items, live)
    else:
        folded, shown = [], all_shown(items)
    return AgentTurn(
        id=turn.id,
        number=turn.number,
        time=turn.time,
        when=_when(turn.time, context),
        status="running" if running else _ended_status(turn, parts),
        folded=tuple(folded),
        shown=tuple(shown),
        calls=calls,
        steps=steps,
        digest=digest(calls),
        failures=sum(call.failures for call in calls),
        inner_failures=sum(call.inner_failures for call in calls),
        seconds=_seconds(turn, calls),
        activity=_activity(calls) if live else "",
        unordered=turn.unordered,
        continued=turn.continued,
        continues=turn.continues,
    )


def _call(anchor: str, tool: ToolCall, running: bool, context: Context) -> ShownCall:
    subagent: tuple[RailItem, ...] = ()
    if child := tool.subagent:
        rail = rail_of(child, Anchors(anchor))
        at_work = context.unfinished and (child.finished is False or (running and not tool.status))
        unfinished = _unfinished_turn(rail, child.finished) if at_work else ""
        inner = replace(context, cwd=context.cwd or child.cwd, unfinished=unfinished, live=False, last=_last_turn(rail))
        subagent = tuple(_grouped(item, inner) for item in rail)
    return ShownCall(
        id=anchor,
        tool=tool,
        status=tool.status or ("running" if running else "interrupted"),
        cwd=context.cwd,
        subagent=subagent,
        inner_failures=sum(turn.failures + turn.inner_failures for turn in subagent if isinstance(turn, AgentTurn)),
        reported=_ends_with(subagent, tool.output),
    )


def _ends_with(rail: tuple[RailItem, ...], report: str) -> bool:
    turns = [item for item in rail if isinstance(item, AgentTurn)][-1:]
    said = " ".join(item.text for turn in turns for item in turn.shown if isinstance(item, Answer))
    return bool(turns) and "".join(report.split()) in "".join(said.split())


def _marked_overtaken(items: list[GroupedPart], later_turns: bool) -> list[GroupedPart]:
    """Marks the cards after which the agent went on working."""
    steps = [place for place, item in enumerate(items) if isinstance(item, Step)]
    end = len(items) if later_turns else max(steps, default=0)
    return [replace(item, overtaken=True) if isinstance(item, Card) else item for item in items[:end]] + items[end:]


def _current(item: GroupedPart) -> GroupedPart:
    """The newest item of a live turn is open, if it is a step."""
    if isinstance(item, Thought):
        return replace(item, folded=False)
    return replace(item, open=True) if isinstance(item, Step) else item


def _activity(calls: tuple[ShownCall, ...]) -> str:
    waiting = [call for call in calls if call.status == "running"]
    return words.CALLING.format(waiting[-1].tool.tool_name) if waiting else words.THINKING


def _ending(turn: UngroupedTurn) -> TurnStatus | None:
    """How a notice at its end says that the turn stopped."""
    for _, part in reversed(turn.parts):
        if not isinstance(part, ShownNotice):
            break
        if part.kind in ("error", "interrupted"):
            return part.kind
    return None


def _ended_status(turn: UngroupedTurn, parts: list[Part]) -> TurnStatus:
    if turn.continues:
        return "completed"
    cut_off = any(isinstance(part, ShownCall) and part.status == "interrupted" for part in parts[-1:])
    return _ending(turn) or ("interrupted" if cut_off else "completed")


def _seconds(turn: UngroupedTurn, calls: tuple[ShownCall, ...]) -> float | None:
    times = turn.times + [time for call in calls for time in (call.tool.started, call.tool.ended) if time]
    return active_seconds(times)
