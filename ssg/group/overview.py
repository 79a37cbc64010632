"""The lists that link into a session: its prompts, the files that it changed and the calls that failed."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime
from typing import NamedTuple

import msgspec
from msgspec.structs import replace

from ssg.group import words
from ssg.group.calls import ShownCall, brief_target, tool_title
from ssg.group.figures import active_seconds
from ssg.group.node import Node, Place, PromptLink
from ssg.group.short_text import opening, shorten
from ssg.group.view import AgentTurn, Answer, RailItem, ShownNotice, UserTurn
from ssg.migrations import is_command_with_request
from ssg.model import ToolCall
from ssg.model.paths import relative_path

Pages = Sequence[Sequence[RailItem]]
_POLLS = ("write_stdin", "wait")
"""Codex's tools that wait for a command. What fails in them is the command."""
_SHORT_REPLY = re.compile(
    r"(?i)(?:please,? )?(?:y(?:es|e[ap]h?|up)?|no(?:pe)?|ok(?:ay)?|sure|fine|good|great|perfect|lgtm|thanks?|done|next"
    r"|again|continue|proceed|resume|retry|try again|approved?|both|option \w|go|keep going|carry on|(?:let'?s )?do"
    r" (?:it|that|\w)|sounds good|looks good|ja|oui|s[ií]m?|да)\b.{0,24}|.{1,4}"
)
"""A prompt that means something only after what came before it."""


class Link(msgspec.Struct, frozen=True):
    """Words that lead somewhere."""

    place: Place
    text: str


class OutlinePrompt(msgspec.Struct, frozen=True, kw_only=True):
    """A prompt, with the number of calls that failed before the next one."""

    place: Place
    number: int
    numbered: bool
    preview: str
    led_to: str
    """Where the prompt says little, or is repeated: the start of its answer, or else what was done."""
    failures: int
    href: str = ""
    """This and the fields after it are set for each page that has the outline."""
    more: int = 0
    """How many further prompts of another page the line stands for."""
    current: bool = False
    """The transcript is split, and the prompt is on this page."""


class ChangedFile(msgspec.Struct, frozen=True, kw_only=True):
    """The sum of the completed edits to one file, those of subagents too."""

    path: str
    added: int
    removed: int
    deleted: bool
    edits: tuple[Place, ...]


class FailedCall(msgspec.Struct, frozen=True, kw_only=True):
    """A call that failed. Templates may also unpack it as a pair of its place and its tool."""

    place: Place
    tool: ToolCall
    label: str
    text: str
    where: str

    def __getitem__(self, index: int) -> Place | ToolCall:
        return (self.place, self.tool)[index]


class Exchange(NamedTuple):
    """A prompt, or a command that carries a request, and all on the rail before the next one."""

    prompt: PromptLink
    numbered: bool
    time: datetime | None
    items: list[tuple[int, RailItem]]
    """Each with the number of its page."""

    @property
    def turns(self) -> list[AgentTurn]:
        return [turn for _, turn in self.placed_turns()]

    @property
    def seconds(self) -> float:
        """The agent's active time. A message typed mid-turn may have waited, so its time starts with the reply."""
        turns, waited = self.turns, None
        if self.numbered and self.time and turns and turns[0].time and turns[0].time > self.time:
            waited = active_seconds([self.time, turns[0].time])
        return (waited or 0) + sum(turn.seconds or 0 for turn in turns)

    def placed_turns(self) -> list[tuple[int, AgentTurn]]:
        return [(part, item) for part, item in self.items if isinstance(item, AgentTurn)]

    def calls(self) -> Iterator[tuple[Place, ShownCall]]:
        """Those of subagents too."""
        return ((Place(part, call.id), call) for part, item in self.items for call, _ in _calls([item]))


def exchanges_of(pages: Pages) -> list[Exchange]:
    found: list[Exchange] = []
    for part, rail in enumerate(pages, 1):
        for item in rail:
            place = Place(part, item.id)
            if isinstance(item, UserTurn):
                preview = shorten(item.preview, 90) or words.NO_TEXT
                found.append(Exchange(PromptLink(place, item.number, preview), item.numbered, item.time, []))
            elif isinstance(item, ShownNotice) and is_command_with_request(item.kind, item.title):
                found.append(Exchange(PromptLink(place, 0, shorten(item.title, 90)), False, item.time, []))
            elif found:
                found[-1].items.append((part, item))
    return found


def prompts_by_anchor(exchanges: list[Exchange]) -> dict[str, PromptLink]:
    """The prompt of each call, and of each thing on the rail. Empty if there is only one, which needs no naming."""
    prompts: dict[str, PromptLink] = {}
    for exchange in exchanges if len(exchanges) > 1 else ():
        prompts.update((item.id, exchange.prompt) for _, item in exchange.items)
        prompts.update((place.id, exchange.prompt) for place, _ in exchange.calls())
    return prompts


def with_prompts(pages: Pages, prompts: Mapping[str, PromptLink]) -> list[tuple[RailItem, ...]]:
    """The pages, where each turn that made calls knows its prompt."""

    def linked(item: RailItem) -> RailItem:
        return replace(item, prompt=prompts.get(item.id)) if isinstance(item, AgentTurn) and item.calls else item

    return [tuple(map(linked, rail)) for rail in pages]


def outline(exchanges: list[Exchange]) -> list[OutlinePrompt]:
    uses = Counter(exchange.prompt.preview for exchange in exchanges)

    def says_little(preview: str) -> bool:
        return preview == words.NO_TEXT or uses[preview] > 1 or bool(_SHORT_REPLY.fullmatch(preview))

    return [
        OutlinePrompt(
            place=exchange.prompt.place,
            number=exchange.prompt.number,
            numbered=exchange.numbered,
            preview=exchange.prompt.preview,
            led_to=_led_to(exchange.turns) if says_little(exchange.prompt.preview) else "",
            failures=sum(turn.failures + turn.inner_failures for turn in exchange.turns),
        )
        for exchange in exchanges
    ]


def _led_to(turns: list[AgentTurn]) -> str:
    answers = [item.text for turn in turns for item in turn.shown if isinstance(item, Answer)]
    said = opening(answers[-1], 80) if answers else ""
    done = next((turn.digest for turn in turns if turn.digest), "")
    return said if len(said) >= 20 else done or said


def last_answer(pages: Pages) -> Link | None:
    """A link to the last answer, with its opening words."""
    for part, rail in reversed(list(enumerate(pages, 1))):
        for turn in reversed(rail):
            for item in reversed(turn.shown) if isinstance(turn, AgentTurn) else ():
                if isinstance(item, Answer):
                    return Link(Place(part, item.id), opening(item.text, 140) or words.NO_TEXT)
    return None


def changed_files(pages: Pages) -> list[ChangedFile]:
    """The files that completed edits changed, sorted by path."""
    found: dict[str, list] = {}
    for part, rail in enumerate(pages, 1):
        for call, _ in _calls(rail):
            for anchor, change, *_ in call.changes if call.status == "completed" else ():
                path = relative_path(change.moved_to or change.path, call.cwd)
                found.setdefault(path, []).append((Place(part, anchor), change))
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


def failed_calls(pages: Pages) -> list[FailedCall]:
    """The calls that failed, those of subagents too. The place is each one's body, so that a link opens the call."""
    return [
        FailedCall(
            place=Place(part, f"{call.id}--open"),
            tool=call.tool,
            label=words.COMMAND if call.tool.tool_name in _POLLS else shorten(tool_title(call.tool.tool_name), 40),
            text=shorten(brief_target(call.tool, call.cwd) or call.tool.intent or call.tool.tool_name, 160)
            or words.TOOL,
            where=_where(call, origin),
        )
        for part, rail in enumerate(pages, 1)
        for call, origin in _calls(rail)
        if call.failures
    ]


class _Origin(NamedTuple):
    """The turn that a call belongs to, and the call of the subagent that made it, if one did."""

    turn: int
    subagent: ShownCall | None


def _where(call: ShownCall, origin: _Origin) -> str:
    places = [words.TURN.format(origin.turn)] if origin.turn else []
    if parent := origin.subagent:
        places.append(words.IN_SUBAGENT.format(f"“{shorten(parent.line.target or parent.line.label, 32)}”"))
    if any(value is True and "background" in name.lower() for name, value in call.tool.args.items()):
        places.append(words.IN_BACKGROUND)
    return ", ".join(places)


def _calls(rail: Sequence[Node], origin: _Origin | None = None) -> Iterator[tuple[ShownCall, _Origin]]:
    for turn in rail:
        if isinstance(turn, AgentTurn):
            here = origin or _Origin(turn.number, None)
            for call in turn.calls:
                yield call, here
                if call.subagent:
                    yield from _calls(call.subagent, _Origin(here.turn, call))
