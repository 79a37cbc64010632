"""Cutting things out by the anchors of their `#` links. A mark keeps the place and the anchor of each."""

import re
from collections.abc import Collection, Iterator, Sequence
from typing import Any

from msgspec.structs import replace

from ssg.model import (
    AgentMessage,
    AgentPart,
    Cut,
    File,
    Message,
    Notice,
    Reasoning,
    Source,
    Text,
    ToolCall,
    Transcript,
    UserMessage,
)
from ssg.model.places import Anchors, anchored, is_in_turn, is_on_rail, numbered
from ssg.redact.omission import own_totals, quotes

# A page makes further anchors of an id: for the run or the reads that start there, for a fold, and so on.
_MADE = re.compile(r"(.+?)((?:--(?:run|reads|turn|open|steps|window|cut|(?:more|file)[0-9]*))*)", re.DOTALL)
_ECHO = 40
"""A text this long that stands in a report or a notice too was copied there."""


def anchors_in(transcript: Transcript) -> Iterator[str]:
    """Those of each message and part, as the page has them."""
    return (anchor for anchor, _ in _anchors_with_turns(transcript))


def turns_of(cuts: Collection[str], transcript: Transcript) -> dict[str, int]:
    """The turn in which each of these cuts lies. One that matches nothing is not among them."""
    turns = dict(_anchors_with_turns(transcript)) if cuts else {}
    return {anchor: turns[base_of(anchor)] for anchor in cuts if base_of(anchor) in turns}


def _anchors_with_turns(transcript: Transcript, scope: str = "") -> Iterator[tuple[str, int]]:
    places = anchored(transcript.messages, Anchors(scope))
    for (turn, _), (anchor, _, parts) in zip(numbered(transcript.messages), places, strict=True):
        yield anchor, turn
        for part_anchor, part in parts:
            yield part_anchor, turn
            if isinstance(part, ToolCall) and part.subagent:
                yield from ((inner, turn) for inner, _ in _anchors_with_turns(part.subagent, part_anchor))


def base_of(anchor: str) -> str:
    """The anchor of the message or part that `anchor` is, or is made of."""
    return match[1] if (match := _MADE.fullmatch(anchor)) else anchor


def cut(transcript: Transcript, anchors: Sequence[str]) -> Transcript:
    """`transcript` without the things at `anchors` and what retells them, and with a record of that."""
    before = own_totals(transcript)
    cutter = _Cutter(anchors)
    after = cutter.transcript(transcript, "")
    calls = (
        own_totals(replace(transcript, omitted=None)).tool_calls - own_totals(replace(after, omitted=None)).tool_calls
    )
    omitted = replace(
        before,
        tool_calls=max(before.tool_calls - calls, 0),
        cuts=before.cuts + cutter.count,
        anchors=(*before.anchors, *anchors),
    )
    return replace(after, omitted=omitted)


class _Cutter:
    def __init__(self, anchors: Collection[str]) -> None:
        self._endings: dict[str, str] = {}
        for anchor in anchors:
            base = base_of(anchor)
            self._endings[base] = self._endings.get(base, "") + anchor[len(base) :]
        self._gone: list[str] = []
        self.count = 0

    def transcript(self, transcript: Transcript, scope: str) -> Transcript:
        kept: list[Message] = []
        title, earlier, sweep = transcript.title, self.count, _Sweep()
        is_opening = True
        for anchor, message, parts in anchored(transcript.messages, Anchors(scope)):
            named = self._is_named(anchor)
            if isinstance(message, AgentMessage):
                sweep.in_turn |= named
                kept += self._reply(message, parts, sweep)
            elif isinstance(message, Notice):
                sweep = sweep.past_notice() if is_in_turn(message) else _Sweep()
                sweep.in_turn |= "--turn" in self._endings.get(anchor, "")
                if named:
                    kept.append(replace(message, title="", text="", cut=True))
                elif not sweep.in_turn:
                    retells = self._echoes(message.text) or (message.kind == "compaction" and self.count > earlier)
                    kept.append(replace(message, text="") if retells else message)
            else:
                sweep, prompt = _Sweep(), self._prompt(message, parts, named)
                # Agents make the title from the first prompt, in their own words.
                if _texts(prompt) != _texts(message) and (is_opening or quotes(title, message)):
                    title = ""
                is_opening &= not message.numbered
                kept.append(prompt)
        pull_requests = () if self.count > earlier else transcript.pull_requests
        return replace(transcript, messages=tuple(kept), title=title, pull_requests=pull_requests)

    def _is_named(self, anchor: str) -> bool:
        self.count += anchor in self._endings
        return anchor in self._endings

    def _prompt(self, message: UserMessage, parts: list[tuple[str, Any]], whole: bool) -> UserMessage:
        if whole:
            return replace(message, content=(Cut(what="prompt"),))
        return replace(message, content=tuple(self._mark(part) if self._is_named(at) else part for at, part in parts))

    def _reply(self, message: AgentMessage, parts: list[tuple[str, AgentPart]], sweep: "_Sweep") -> Iterator[Message]:
        content: list[AgentPart] = []
        was_marked, asked = sweep.is_marked, None
        for anchor, part in parts:
            named = self._is_named(anchor)
            if not sweep.takes(part, self._endings.get(anchor)):
                content.append(self._inside(part, anchor) if isinstance(part, ToolCall) else part)
            elif named and is_on_rail(part) and part is message.content[-1]:
                asked = Notice(id=part.id, cut=True)  # It still parts the two turns round it.
            elif (mark := self._mark(part)) and not sweep.in_turn:
                content.append(mark)
            elif not sweep.is_marked:
                sweep.is_marked = True
                content.append(Cut(id=part.id, what="turn"))
        if content or not (was_marked and message.id):
            yield replace(message, content=tuple(content))
        yield from filter(None, [asked])

    def _inside(self, call: ToolCall, anchor: str) -> ToolCall:
        earlier = self.count
        child = call.subagent and self.transcript(call.subagent, anchor)
        is_report = self.count > earlier and any(text in call.output or call.output in text for text in self._gone)
        return replace(call, subagent=child, output="" if is_report else call.output)

    def _mark(self, part: AgentPart) -> Cut:
        self._gone += filter(
            None, [part.output.strip() if isinstance(part, ToolCall) else getattr(part, "text", "").strip()]
        )
        match part:
            case Cut():
                return part
            case ToolCall():
                return Cut(id=part.id, what="read" if part.kind == "read" else "call")
            case File():
                return Cut(id=part.id, what="image" if part.data else "file")
            case _:
                return Cut(id=part.id, what="thought" if isinstance(part, Reasoning) else "passage")

    def _echoes(self, text: str) -> bool:
        return any(len(gone) >= _ECHO and gone in text for gone in self._gone)


class _Sweep:
    """How far a cut goes on past the part that was named: to the end of its thought, reads, run or turn."""

    def __init__(self) -> None:
        self.in_turn = self.is_marked = self._sources = False
        self._step = ""

    def past_notice(self) -> "_Sweep":
        self._step = ""
        return self

    def takes(self, part: AgentPart, ending: str | None) -> bool:
        """`ending` is what follows the part's own anchor in those that are cut; None if it is not named."""
        if is_on_rail(part):
            self.__init__()
            return ending is not None
        if isinstance(part, Source):  # A page lists those of a turn together.
            self._sources |= ending is not None
            return self.in_turn or self._sources
        if isinstance(part, Text | Reasoning) and not part.text.strip():
            return self.in_turn
        steps = _steps(part)
        self._step = self._step if self._step in steps else ""
        if ending is not None:
            self.in_turn |= "--turn" in ending
            self._step = next((step for step in steps if step in (self._step, "thought") or f"--{step}" in ending), "")
        return self.in_turn or bool(self._step) or ending is not None


def _steps(part: AgentPart) -> tuple[str, ...]:
    """The kinds of step that a part can go on with, the widest first."""
    if isinstance(part, Cut):
        return {"thought": ("thought",), "read": ("run", "reads"), "call": ("run",)}.get(part.what, ())
    if isinstance(part, ToolCall):
        return ("run", "reads") if part.kind == "read" else ("run",)
    return ("thought",) if isinstance(part, Reasoning) else ()


def _texts(message: UserMessage) -> list[Text]:
    return [part for part in message.content if isinstance(part, Text)]
