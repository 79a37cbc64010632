"""Makes finished turns of the stretches on a rail: their state, their calls and their counts."""

import msgspec
from msgspec.structs import replace

from ssg.group.answers import all_shown, answers_first, ends_in_colon
from ssg.group.rail import Laid, Stretch, lay
from ssg.group.steps import Gathered, Part, gather
from ssg.group.view import AgentTurn, Answer, Call, Card, Note, RailItem, Step, Thought, TurnStatus, UserTurn
from ssg.group.wording import digest, relative_path
from ssg.model import Reasoning, Text, ToolCall
from ssg.places import Anchors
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


def unfinished_turn(rail: list[Laid], finished: bool | None, live: bool = False) -> str:
    """The id of the last turn if the log says that it goes on or, not saying, ends in a thought or a call."""
    last = next((item for item in reversed(rail) if not (isinstance(item, UserTurn) and item.pending)), None)
    if finished or not isinstance(last, Stretch) or _ending(last):
        return ""
    ends_in_step = not last.unordered and any(isinstance(part, Reasoning | ToolCall) for _, part in last.parts[-1:])
    announces_step = live and any(isinstance(part, Text) and ends_in_colon(part) for _, part in last.parts[-1:])
    return last.id if finished is False or ends_in_step or announces_step else ""


def last_turn(rail: list[Laid]) -> str:
    """The id of the last agent turn."""
    return next((item.id for item in reversed(rail) if isinstance(item, Stretch)), "")


def finish(rail: list[Laid], context: Context) -> tuple[RailItem, ...]:
    """The rail as it is shown."""
    return tuple(_turn(item, context) if isinstance(item, Stretch) else item for item in rail)


def _turn(stretch: Stretch, context: Context) -> AgentTurn:
    running = stretch.id == context.unfinished
    live = running and context.live and not stretch.continues
    parts: list[Part] = [
        _call(anchor, part, running, context) if isinstance(part, ToolCall) else replace(part, id=anchor)
        for anchor, part in stretch.parts
    ]
    if stretch.unordered:
        parts.sort(key=lambda part: (not isinstance(part, Reasoning), not isinstance(part, Call)))
    calls = tuple(part for part in parts if isinstance(part, Call))
    items = gather(parts, context.cwd, context.settings)
    if live and items:
        items[-1] = _current(items[-1])
    steps = sum(isinstance(item, Step) for item in items)
    items = _marked_overtaken(items, later_turns=stretch.id != context.last or stretch.continues)
    if steps and context.settings.layout == "answers" and not stretch.unordered:
        folded, shown = answers_first(items, live)
    else:
        folded, shown = [], all_shown(items)
    return AgentTurn(
        id=stretch.id,
        time=stretch.time,
        status="running" if running else _ended_status(stretch, parts),
        folded=tuple(folded),
        shown=tuple(shown),
        calls=calls,
        steps=steps,
        digest=digest(calls, context.cwd),
        failures=sum(call.failures for call in calls),
        seconds=_seconds(stretch, calls),
        activity=_activity(calls) if live else "",
        unordered=stretch.unordered,
        continued=stretch.continued,
        continues=stretch.continues,
    )


def _call(anchor: str, tool: ToolCall, running: bool, context: Context) -> Call:
    subagent: tuple[RailItem, ...] = ()
    if child := tool.subagent:
        rail = lay(child, Anchors(anchor))
        at_work = context.unfinished and (child.finished is False or (running and not tool.status))
        unfinished = unfinished_turn(rail, child.finished) if at_work else ""
        subagent = finish(rail, Context(context.settings, context.cwd or child.cwd, unfinished, False, last_turn(rail)))
    return Call(
        id=anchor,
        tool=tool,
        status=tool.status or ("running" if running else "interrupted"),
        path=relative_path(tool.target, context.cwd) if tool.kind == "read" else "",
        subagent=subagent,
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


def _activity(calls: tuple[Call, ...]) -> str:
    waiting = [call for call in calls if call.status == "running"]
    return f"Calling {waiting[-1].tool.tool_name}…" if waiting else "Thinking…"


def _ending(stretch: Stretch) -> TurnStatus | None:
    """How a notice at its end says that the turn stopped."""
    for _, part in reversed(stretch.parts):
        if not isinstance(part, Note):
            break
        if part.kind in ("error", "interrupted"):
            return part.kind
    return None


def _ended_status(stretch: Stretch, parts: list[Part]) -> TurnStatus:
    if stretch.continues:
        return "completed"
    cut_off = any(isinstance(part, Call) and part.status == "interrupted" for part in parts[-1:])
    return _ending(stretch) or ("interrupted" if cut_off else "completed")


def _seconds(stretch: Stretch, calls: tuple[Call, ...]) -> float | None:
    times = stretch.times + [time for call in calls for time in (call.tool.started, call.tool.ended) if time]
    return (max(times) - min(times)).total_seconds() or None if times else None
