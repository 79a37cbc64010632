"""How a place in a transcript is named, in pages and in settings alike: by its anchor, or by its turn's number."""

import re
from collections.abc import Iterator, Sequence
from hashlib import blake2s

from ssg.model import AgentMessage, AgentPart, Message, Notice, ToolCall

# A double dash is kept for anchors made from others, such as `ID--run`, and a leading underscore for a theme's own.
_SAFE = re.compile(r"(?!.*--)[A-Za-z0-9](?:[A-Za-z0-9_-]{0,62}[A-Za-z0-9_])?")
# A gap's id records which turns it stands for, so that turns keep their numbers in a stored copy.
_GAP = re.compile(r"omitted-([0-9]{1,9})-([0-9]{1,9})")


def numbered(messages: Sequence[Message]) -> Iterator[tuple[int, Message]]:
    """Each message with the number of its turn in the whole log; 0 before the first prompt.

    Settings hold these numbers, so they never change: a prompt that a reader learns to show takes none, and one that
    it learns to show as a notice keeps its own.
    """
    turn = 0
    for message in messages:
        if takes_number(message):
            turn += 1
        elif turns := gap(message):
            turn = turns[1]
        yield turn, message


def takes_number(message: Message) -> bool:
    """Whether a numbered turn starts here."""
    return not isinstance(message, AgentMessage) and message.numbered


def gap(message: Message) -> tuple[int, int] | None:
    """The first and last of the turns that were left out here, if any were."""
    match = isinstance(message, Notice) and message.kind == "omitted" and _GAP.fullmatch(message.id)
    return (int(match[1]), int(match[2])) if match else None


def is_in_turn(notice: Notice) -> bool:
    """Whether a notice belongs to the agent's turn. The others end it."""
    return notice.kind in ("task", "error", "interrupted")


def is_on_rail(part: AgentPart) -> bool:
    """A question that the user answered stands between two turns of the agent."""
    return isinstance(part, ToolCall) and any(question.answer for question in part.questions)


class Anchors:
    """Hands out anchors, each once. Those of a subagent are scoped by the call that started it."""

    def __init__(self, scope: str = "") -> None:
        self._prefix = f"{scope}--in-" if scope else ""
        self._uses: dict[str, int] = {}

    def take(self, wanted: str) -> str:
        """`wanted` itself where it is safe and free."""
        if not _SAFE.fullmatch(wanted):
            wanted = "x" + blake2s(wanted.encode(errors="replace"), digest_size=4).hexdigest()
        use = self._uses[wanted] = self._uses.get(wanted, 0) + 1
        return self._prefix + (wanted if use == 1 else f"{wanted}--again{use}")


def anchored(
    messages: Sequence[Message], anchors: Anchors
) -> Iterator[tuple[str, Message, list[tuple[str, AgentPart]]]]:
    """Each message with its anchor, and its parts with theirs. One that has no id goes by its place."""
    for place, message in enumerate(messages, 1):
        anchor = anchors.take(message.id or f"m{place}")
        parts = enumerate(() if isinstance(message, Notice) else message.content, 1)
        yield anchor, message, [(anchors.take(part.id or f"m{place}-{index}"), part) for index, part in parts]
