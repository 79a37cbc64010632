"""Finds the outcome from the calls, cuts and notices of a session and its subagents, in the order of their starts."""

from __future__ import annotations

import heapq
from collections.abc import Iterator, Sequence
from datetime import datetime
from itertools import count
from typing import TYPE_CHECKING, NamedTuple

from msgspec.structs import replace

from ssg.group.node import Place
from ssg.group.paging import Layout
from ssg.group.rail import UngroupedItem, UngroupedTurn, rail_of
from ssg.group.view import Asked, ShownNotice
from ssg.model import Cut, Message, Notice, ToolCall, Transcript
from ssg.model.places import Anchors

if TYPE_CHECKING:
    from ssg.outcome import Outcome
    from ssg.outcome.cautions import Caution


class Event(NamedTuple):
    """`place` has the thing's own anchor."""

    place: Place
    what: ToolCall | Cut | Notice

    @property
    def time(self) -> datetime | None:
        if isinstance(self.what, ToolCall):
            return self.what.started
        return self.what.time if isinstance(self.what, Notice) else None


class Findings(NamedTuple):
    """What a session's calls show, before it is put into words."""

    outcome: Outcome[Place] | None = None
    cautions: Sequence[Caution[Place]] = ()
    calls: frozenset[Place] = frozenset()
    has_worked: bool = False
    """It edited files or ran shell commands, and so is no plain chat."""

    def opened(self, place: Place) -> Place:
        """A link to a call opens its fold."""
        return Place(place.part, f"{place.id}--open") if place in self.calls else place


def findings_of(transcript: Transcript, layout: Layout) -> Findings:
    """The code that finds them is not even loaded for a plain chat."""
    if not transcript.pull_requests and not any(map(_can_act, transcript.messages)):
        return Findings()
    from ssg.outcome import outcome_of
    from ssg.outcome.cautions import cautions_of
    from ssg.outcome.paths import Project
    from ssg.outcome.runs import find_runs

    events, project = list(map(_unconfirmed, _events(layout.pages))), Project(transcript.cwd)
    runs = find_runs(events, project, transcript.agent)
    outcome = outcome_of(events, transcript.cwd, transcript.branch, transcript.agent, transcript.pull_requests, runs)
    return Findings(
        outcome=outcome,
        cautions=cautions_of(events, runs, project),
        calls=frozenset(place for place, what in events if isinstance(what, ToolCall)),
        has_worked=bool(outcome or runs),
    )


def _can_act(message: Message) -> bool:
    if isinstance(message, Notice):
        return message.kind == "shell"
    return any(isinstance(part, ToolCall) for part in message.content)


def _unconfirmed(event: Event) -> Event:
    """Where a log holds no results, a call only counts as completed. Nothing came of it, as far as the log shows."""
    if isinstance(event.what, ToolCall) and event.what.unconfirmed:
        return event._replace(what=replace(event.what, status=None))
    return event


def _events(pages: Sequence[Sequence[UngroupedItem]]) -> Iterator[Event]:
    """A subagent may work beside others, so its events go by their times. Without those, they precede its call."""
    return _with_subagents(event for part, page in enumerate(pages, 1) for event in _events_of_rail(page, part))


def _events_of_rail(rail: Sequence[UngroupedItem], part: int) -> Iterator[Event]:
    for item in rail:
        for anchor, what in item.parts if isinstance(item, UngroupedTurn) else [(item.id, item)]:
            if isinstance(what, ShownNotice):
                notice = Notice(kind=what.kind, title=what.title, text=what.text, time=what.time, cut=what.cut)
                yield Event(Place(part, anchor), notice)
            elif isinstance(what, ToolCall) and what.kind == "run" and what.changes:
                yield from (Event(Place(part, anchor), half) for half in _patch_and_script(what))
            elif isinstance(what, ToolCall | Cut | Asked):
                yield Event(Place(part, anchor), what.tool if isinstance(what, Asked) else what)


def _patch_and_script(call: ToolCall) -> tuple[ToolCall, ToolCall]:
    """Splits a script that applies a patch into the edit and the run. If it failed, the edit's result is unknown."""
    status = None if call.status == "error" else call.status
    return replace(call, kind="edit", status=status, subagent=None), replace(call, changes=())


def _with_subagents(own: Iterator[Event]) -> Iterator[Event]:
    waiting: list[tuple[datetime, int, Event]] = []
    serial = count()
    for event in own:
        now = event.time
        while waiting and (not now or waiting[0][0] <= now):
            yield heapq.heappop(waiting)[2]
        if isinstance(event.what, ToolCall) and (child := event.what.subagent):
            for inner in _with_subagents(_events_of_rail(rail_of(child, Anchors(event.place.id)), event.place.part)):
                if now:
                    now = max(now, inner.time or now)
                    heapq.heappush(waiting, (now, next(serial), inner))
                else:
                    yield inner
        yield event
    yield from (event for _, _, event in sorted(waiting))
