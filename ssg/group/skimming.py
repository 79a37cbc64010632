"""The header's overview, which says what each prompt led to, and its cautions."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, NamedTuple

import msgspec

from ssg.group import words
from ssg.group.figures import time_taken
from ssg.group.node import Place, PromptLink
from ssg.group.overview import Exchange, OutlinePrompt
from ssg.group.short_text import count, shorten
from ssg.group.view import ShownNotice
from ssg.model.paths import file_name

if TYPE_CHECKING:
    from ssg.group.events import Findings

LONG_SESSION = 10
"""From this many prompts, the overview is open."""
_MOST_UNFOLDED = 4


class ShownCaution(msgspec.Struct, frozen=True, kw_only=True):
    """A call that deserves a look."""

    place: Place
    kind: str
    label: str
    text: str
    """The command, or the file."""
    remark: str
    """That it failed, or that its result is not shown; and its prompt."""


class Mark(NamedTuple):
    """One thing that a prompt led to."""

    kind: str
    """`work`, `passed`, `failed`, `user` (the person stepped in) or `caution`."""
    text: str
    place: Place


class Row(msgspec.Struct, frozen=True, kw_only=True):
    """A prompt, and what happened before the next one."""

    prompt: OutlinePrompt
    marks: tuple[Mark, ...]
    duration: str
    share: int
    """Its active time, in hundredths of the longest row's."""


class Skim(msgspec.Struct, frozen=True, kw_only=True):
    """Templates see it as `page.skim`."""

    rows: tuple[Row, ...] = ()
    """There are none for a plain chat, or for a single prompt."""
    cautions: tuple[ShownCaution, ...] = ()
    other_cautions: tuple[ShownCaution, ...] = ()
    """Those that are folded."""

    @property
    def is_open(self) -> bool:
        return len(self.rows) >= LONG_SESSION

    @property
    def other_cautions_label(self) -> str:
        return count(len(self.other_cautions), words.MORE.format("caution"))


def skim(
    exchanges: list[Exchange], outline: list[OutlinePrompt], found: Findings, prompts: Mapping[str, PromptLink]
) -> Skim:
    """`prompts` has the prompt of each call, by the call's anchor."""
    cautions = list(_cautions(found, prompts))
    shown = cautions
    if len(cautions) > _MOST_UNFOLDED + 1:  # The first of each kind shows, the gravest kinds first.
        first = {caution.kind: caution for caution in reversed(cautions)}
        shown = [first[kind] for kind in words.CAUTIONS if kind in first][:_MOST_UNFOLDED]
    return Skim(
        rows=tuple(_rows(exchanges, outline, found, prompts)) if prompts and found.has_worked else (),
        cautions=tuple(shown),
        other_cautions=tuple(caution for caution in cautions if caution not in shown),
    )


def _cautions(found: Findings, prompts: Mapping[str, PromptLink]) -> Iterator[ShownCaution]:
    for place, kind, what, result in found.cautions:
        prompt = prompts.get(place.id)
        remarks = (words.CAUTION_RESULTS.get(result), prompt and prompt.label)
        yield ShownCaution(
            place=found.opened(place),
            kind=kind,
            label=words.CAUTIONS[kind],
            text=shorten(what, 200),
            remark=", ".join(filter(None, remarks)),
        )


def _rows(
    exchanges: list[Exchange], outline: list[OutlinePrompt], found: Findings, prompts: Mapping[str, PromptLink]
) -> Iterator[Row]:
    longest = max(1, *(exchange.seconds for exchange in exchanges))
    results = _results(found, prompts)
    for exchange, prompt in zip(exchanges, outline, strict=True):
        marks = (*results[prompt.place].marks(), *_troubles(exchange))
        yield Row(
            prompt=prompt,
            marks=tuple(mark._replace(place=found.opened(mark.place)) for mark in marks),
            duration=time_taken(exchange.seconds),
            share=round(100 * exchange.seconds / longest),
        )


class _Results(msgspec.Struct):
    """What the outcome and the cautions have of one prompt."""

    files: dict[str, Place] = {}
    commits: list[Place] = []
    requests: list[Mark] = []
    checks: dict[str, Mark] = {}
    """The last `test`, and the last other `check`."""
    cautions: dict[str, Place] = {}

    def marks(self) -> Iterator[Mark]:
        if self.files:
            path, place = next(iter(self.files.items()))
            text = shorten(file_name(path), 24) if len(self.files) == 1 else count(len(self.files), "file")
            yield Mark("work", words.DIGEST["edit"].format(text), place)
        if self.commits:
            yield Mark("work", count(len(self.commits), "commit"), self.commits[0])
        yield from self.requests
        for noun, mark in self.checks.items():
            # As in the outcome's one line, other checks are named only if one failed, or if no test ran.
            if noun == "test" or mark.kind == "failed" or "test" not in self.checks:
                yield mark
        yield from (Mark("caution", text, place) for text, place in self.cautions.items())


def _results(found: Findings, prompts: Mapping[str, PromptLink]) -> Mapping[Place, _Results]:
    """By the place of the prompt."""
    results: defaultdict[Place, _Results] = defaultdict(_Results)

    def at(place: Place) -> _Results:
        return results[prompts[place.id].place] if place.id in prompts else _Results()

    if outcome := found.outcome:
        for file in outcome.files:
            for edit in file.edits:
                at(edit.place).files.setdefault(file.change.moved_to or file.change.path, edit.place)
        for commit in outcome.commits:
            if commit.status not in ("failed", "retried"):
                at(commit.place).commits.append(commit.place)
        for request in outcome.pull_requests:
            if request.opened and request.place:
                text = words.OPENED.format(words.PULL_REQUEST.format(request.number))
                at(request.place).requests.append(Mark("work", text, request.place))
        for place, kind, status in outcome.check_runs:
            noun = "test" if kind == "test" else "check"
            if status == "unknown":
                at(place).checks[noun] = Mark("work", words.RAN_CHECKS.format(noun), place)
            else:
                at(place).checks[noun] = Mark(status, words.LAST_RUN.format(noun, words.CHECK_RESULTS[status]), place)
    for place, kind, _, result in found.cautions:
        remark = f" ({words.CAUTION_RESULTS[result]})" if result != "done" else ""
        at(place).cautions.setdefault(words.CAUTIONS[kind] + remark, place)
    return results


def _troubles(exchange: Exchange) -> Iterator[Mark]:
    """What failed, and where the person stepped in."""
    if failed := [place for place, call in exchange.calls() if call.failures]:
        yield Mark("failed", words.FAILED.format(len(failed)), failed[0])
    if declined := [place for place, call in exchange.calls() if call.status == "declined"]:
        yield Mark("user", words.DIGEST["declined"].format(len(declined)), declined[0])
    endings: dict[str, Mark] = {}
    for part, turn in exchange.placed_turns():
        for item in turn.shown:
            if isinstance(item, ShownNotice) and item.kind == "interrupted":
                endings[item.kind] = Mark("user", words.INTERRUPTED, Place(part, item.id))
        if turn.status == "error":
            endings[turn.status] = Mark("failed", words.ENDED_IN_ERROR, Place(part, turn.id))
    yield from endings.values()
