"""Ways into a session: its prompts, the files that it changed and the calls that failed."""

from collections.abc import Iterator, Sequence

import msgspec

from ssg.group import words
from ssg.group.calls import tool_title
from ssg.group.view import AgentTurn, RailItem, ShownCall, UserTurn
from ssg.group.wording import relative_path, relative_paths, shorten
from ssg.model import ToolCall

Pages = Sequence[Sequence[RailItem]]


class Place(msgspec.Struct, frozen=True):
    """Where a link leads: a page of the transcript, from 1, and an anchor on it."""

    part: int
    id: str


class OutlinePrompt(msgspec.Struct, frozen=True, kw_only=True):
    """A prompt, with the number of calls that failed before the next one."""

    place: Place
    number: int
    numbered: bool
    preview: str
    failures: int


class ChangedFile(msgspec.Struct, frozen=True, kw_only=True):
    """The sum of the edits to one file that went through, those of subagents too."""

    path: str
    added: int
    removed: int
    deleted: bool
    edits: tuple[Place, ...]


class FailedCall(msgspec.Struct, frozen=True, kw_only=True):
    """It also unpacks as a pair of its place and its tool."""

    place: Place
    tool: ToolCall
    label: str
    text: str

    def __getitem__(self, index: int) -> Place | ToolCall:
        return (self.place, self.tool)[index]


def outline(pages: Pages) -> list[OutlinePrompt]:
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
        OutlinePrompt(
            place=Place(part, prompt.id),
            number=prompt.number,
            numbered=prompt.numbered,
            preview=shorten(prompt.preview, 90) or words.NO_TEXT,
            failures=failed,
        )
        for (part, prompt), failed in zip(prompts, failures[1:], strict=True)
    ]


def changed_files(pages: Pages) -> list[ChangedFile]:
    """By path."""
    found: dict[str, list] = {}
    for part, rail in enumerate(pages, 1):
        for call in _calls(rail):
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
    """Those of the main conversation, in order. The place is each one's body, so that a link to it opens the call."""
    turns = ((part, item) for part, rail in enumerate(pages, 1) for item in rail if isinstance(item, AgentTurn))
    return [
        FailedCall(
            place=Place(part, f"{call.id}--open"),
            tool=call.tool,
            label=shorten(tool_title(call.tool.tool_name), 40),
            text=shorten(relative_paths(call.tool.target or call.tool.intent, call.cwd), 160)
            or call.tool.tool_name
            or words.TOOL,
        )
        for part, turn in turns
        for call in turn.calls
        if call.failures
    ]


def _calls(rail: Sequence[RailItem]) -> Iterator[ShownCall]:
    for item in rail:
        for call in item.calls if isinstance(item, AgentTurn) else ():
            yield call
            yield from _calls(call.subagent)
