"""Tells answers from narration. Answers always show; narration folds away with the steps in the turn's container."""

from collections.abc import Sequence

from msgspec.structs import replace

from ssg.group.node import CutMark
from ssg.group.short_text import first_line
from ssg.group.steps import GroupedPart
from ssg.group.view import Answer, AnswerLink, Card, Narration, ReadGroup, Run, ShownNotice, Step, Thought, TurnItem
from ssg.model import Source, Text

LONG_PASSAGE = 500
"""Between steps, passages longer than this are mostly plans and findings; shorter ones, remarks in passing."""


def all_shown(items: Sequence[GroupedPart]) -> list[TurnItem]:
    """A turn with no container: everything stays in its place, and all text is answer."""
    return [Answer(id=item.id, text=item.text) if isinstance(item, Text) else item for item in items]


def answers_first(items: Sequence[GroupedPart], live: bool) -> tuple[list[TurnItem], list[TurnItem]]:
    """What the container of a turn with steps holds, and what follows it."""
    last_step = max(place for place, item in enumerate(items) if isinstance(item, Step))
    answers = _answer_places(items, live, last_step)
    last_work = max(place for place, item in enumerate(items) if not isinstance(item, ShownNotice))
    only_step = not live and sum(isinstance(item, Step) for item in items) == 1
    folded: list[TurnItem] = []
    shown: list[TurnItem] = []
    cited: list[Card] = []
    endings: list[TurnItem] = []
    for place, item in enumerate(items):
        if isinstance(item, Card) and item.kind == "sources":
            cited.append(item)
        elif isinstance(item, Card) or (isinstance(item, Text) and place in answers):
            shown.append(Answer(id=item.id, text=item.text) if isinstance(item, Text) else item)
            if place < last_step:
                folded.append(AnswerLink(id=item.id, preview=_preview(item)))
        elif isinstance(item, Text):
            folded.append(Narration(id=item.id, text=item.text))
        elif isinstance(item, ShownNotice) and item.kind != "task" and place > last_work:
            endings.append(item)
        elif _is_cut_of(item, "image", "file", "passage") and place > last_step:  # An earlier mark separates steps.
            shown.append(item)
        elif isinstance(item, Run) and only_step:
            folded.append(replace(item, folded=False))
        elif isinstance(item, ReadGroup) and only_step:
            folded.append(replace(item, alone=True))
        else:
            folded.append(item)
    if only_step and not any(isinstance(item, Narration) for item in folded):  # Unlabelled, they would look alike.
        folded = [replace(item, alone=True) if isinstance(item, Thought) else item for item in folded]
    return folded, shown + _one_source_list(cited) + endings


def ends_in_colon(passage: Text) -> bool:
    """Whether the passage ends in a colon, even one inside bold or italics."""
    return passage.text.rstrip().rstrip("*_").endswith((":", "："))


def _answer_places(items: Sequence[GroupedPart], live: bool, last_step: int) -> set[int]:
    passages = [(place, item) for place, item in enumerate(items) if isinstance(item, Text)]
    certain = {place for place, item in passages if item.final or len(item.text.strip()) > LONG_PASSAGE}
    if any(_is_cut_of(item, "passage") for item in items[last_step:]):  # Narration never replaces a cut answer.
        passages = [(place, item) for place, item in passages if place > last_step]
    if live:
        return certain | {place for place, _ in passages[-1:]}
    closing = passages[-2:]
    if len(closing) == 2 and len(closing[0][1].text.strip()) <= len(closing[1][1].text.strip()):
        del closing[0]
    return certain | {place for place, item in closing if not _introduces_step(item, items[place + 1 : place + 2])}


def _introduces_step(passage: Text, following: Sequence[GroupedPart]) -> bool:
    return ends_in_colon(passage) and any(
        isinstance(item, Step) or _is_cut_of(item, "call", "read", "thought") for item in following
    )


def _is_cut_of(item: GroupedPart, *kinds: str) -> bool:
    return isinstance(item, CutMark) and any(kind in item.kinds for kind in kinds)


def _preview(item: Text | Card) -> str:
    if isinstance(item, Text):
        return first_line(item.text)
    if item.artifact:
        return item.artifact.title or first_line(item.artifact.text)
    return item.file.name if item.file else ""


def _one_source_list(cards: list[Card]) -> list[TurnItem]:
    sources: dict[str, Source] = {}
    for card in cards:
        for source in card.sources:
            sources.setdefault(source.url or source.id, source)
    return [Card(id=cards[0].id, kind="sources", sources=tuple(sources.values()))] if cards else []
