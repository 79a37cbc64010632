"""Makes finished turns of the stretches on a rail: their state, their calls and their counts."""

from datetime import datetime

import msgspec
from msgspec.structs import replace

from ssg.group import words
from ssg.group.answers import all_shown, answers_first, ends_in_colon
from ssg.group.figures import clock, day, in_zone
from ssg.group.paging import Layout, layout_of
from ssg.group.rail import Laid, Stretch, lay
from ssg.group.step_labels import digest
from ssg.group.steps import Gathered, Part, gather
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
    transcript: Transcript,
    settings: Settings,
    *,
    live: bool = False,
    scope: str = "",
    date: datetime | None = None,
    layout: Layout | None = None,
) -> list[tuple[RailItem, ...]]:
    """The rail of each page of the transcript. `live` says that an agent is still writing the log."""
    rail, pages = layout or layout_of(transcript, settings, scope)
    unfinished = _unfinished_turn(rail, transcript.finished, live)
    context = Context(settings, transcript.cwd, unfinished, live, _last_turn(rail), date)
    return [tuple(_finished(item, context) for item in page) for page in pages]


def _unfinished_turn(rail: list[Laid], finished: bool | None, live: bool = False) -> str:
    """The id of the last turn if the log says that it goes on or, not saying, ends in a thought or a call."""
    last = next((item for item in reversed(rail) if not (isinstance(item, UserTurn) and item.pending)), None)
    if finished or not isinstance(last, Stretch) or _ending(last):
        return ""
    # A background task reports whenever it ends, which says nothing of the turn.
    work = [part for _, part in last.parts if not isinstance(part, ShownNotice)][-1:]
    ends_in_step = not last.unordered and any(isinstance(part, Reasoning | ToolCall) for part in work)
    announces_step = live and any(isinstance(part, Text) and ends_in_colon(part) for part in work)
    return last.id if finished is False or ends_in_step or announces_step else ""


def _last_turn(rail: list[Laid]) -> str:
    """The id of the last agent turn."""
    return next((item.id for item in reversed(rail) if isinstance(item, Stretch)), "")


def _finished(item: Laid, context: Context) -> RailItem:
    if isinstance(item, UserTurn):
        return replace(item, when=_when(item.time, context))
    return _turn(item, context) if isinstance(item, Stretch) else item


def _when(time: datetime | None, context: Context) -> str:
    if not time:
        return ""
    zone = context.settings.timezone
    time = in_zone(time, zone)
    same_day = context.date and in_zone(context.date, zone).date() == time.date()
    return clock(time) if same_day else f"{day(time)}, {clock(time)}"


def _turn(stretch: Stretch, context: Context) -> AgentTurn:
    running = stretch.id == context.unfinished
    live = running and context.live and not stretch.continues
    parts: list[Part] = [
        _call(anchor, part, running, context) if isinstance(part, ToolCall) else replace(part, id=anchor)
        for anchor, part in stretch.parts
    ]
    if stretch.unordered:
        parts.sort(key=lambda part: (not isinstance(part, Reasoning), not isinstance(part, ShownCall)))
    calls = tuple(part for part in parts if isinstance(part, ShownCall))
    items = gather(parts, context.settings)
    if live and (work := [place for place, item in enumerate(items) if not isinstance(item, ShownNotice)]):
        items[work[-1]] = _current(items[work[-1]])
    steps = sum(isinstance(item, Step) for item in items)
    items = _marked_overtaken(items, later_turns=stretch.id != context.last or stretch.continues)
    if steps and context.settings.layout == "answers" and not stretch.unordered:
        folded, shown = answers_first(items, live)
    else:
        folded, shown = [], all_shown(items)
    return AgentTurn(
        id=stretch.id,
        number=stretch.number,
        time=stretch.time,
        when=_when(stretch.time, context),
        status="running" if running else _ended_status(stretch, parts),
        folded=tuple(folded),
        shown=tuple(shown),
        calls=calls,
        steps=steps,
        digest=digest(calls),
        failures=sum(call.failures for call in calls),
        seconds=_seconds(stretch, calls),
        activity=_activity(calls) if live else "",
        unordered=stretch.unordered,
        continued=stretch.continued,
        continues=stretch.continues,
    )


def _call(anchor: str, tool: ToolCall, running: bool, context: Context) -> ShownCall:
    subagent: tuple[RailItem, ...] = ()
    if child := tool.subagent:
        rail = lay(child, Anchors(anchor))
        at_work = context.unfinished and (child.finished is False or (running and not tool.status))
        unfinished = _unfinished_turn(rail, child.finished) if at_work else ""
        inner = replace(context, cwd=context.cwd or child.cwd, unfinished=unfinished, live=False, last=_last_turn(rail))
        subagent = tuple(_finished(item, inner) for item in rail)
    return ShownCall(
        id=anchor,
        tool=tool,
        status=tool.status or ("running" if running else "interrupted"),
        cwd=context.cwd,
        subagent=subagent,
        inner_failures=sum(turn.failures for turn in subagent if isinstance(turn, AgentTurn)),
        reported=_ends_with(subagent, tool.output),
    )


def _ends_with(rail: tuple[RailItem, ...], report: str) -> bool:
    turns = [item for item in rail if isinstance(item, AgentTurn)][-1:]
    said = " ".join(item.text for turn in turns for item in turn.shown if isinstance(item, Answer))
    return bool(turns) and "".join(report.split()) in "".join(said.split())


def _marked_overtaken(items: list[Gathered], later_turns: bool) -> list[Gathered]:
    steps = [place for place, item in enumerate(items) if isinstance(item, Step)]
    end = len(items) if later_turns else max(steps, default=0)
    return [replace(item, overtaken=True) if isinstance(item, Card) else item for item in items[:end]] + items[end:]


def _current(item: Gathered) -> Gathered:
    """The newest item of a live turn is open, if it is a step."""
    if isinstance(item, Thought):
        return replace(item, folded=False)
    return replace(item, open=True) if isinstance(item, Step) else item


def _activity(calls: tuple[ShownCall, ...]) -> str:
    waiting = [call for call in calls if call.status == "running"]
    return words.CALLING.format(waiting[-1].tool.tool_name) if waiting else words.THINKING


def _ending(stretch: Stretch) -> TurnStatus | None:
    """How a notice at its end says that the turn stopped."""
    for _, part in reversed(stretch.parts):
        if not isinstance(part, ShownNotice):
            break
        if part.kind in ("error", "interrupted"):
            return part.kind
    return None


def _ended_status(stretch: Stretch, parts: list[Part]) -> TurnStatus:
    if stretch.continues:
        return "completed"
    cut_off = any(isinstance(part, ShownCall) and part.status == "interrupted" for part in parts[-1:])
    return _ending(stretch) or ("interrupted" if cut_off else "completed")


def _seconds(stretch: Stretch, calls: tuple[ShownCall, ...]) -> float | None:
    times = stretch.times + [time for call in calls for time in (call.tool.started, call.tool.ended) if time]
    return (max(times) - min(times)).total_seconds() or None if times else None
