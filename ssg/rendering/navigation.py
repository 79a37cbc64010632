"""Links between the pages of one long transcript or index."""

import re
from collections.abc import Callable, Sequence
from itertools import groupby
from typing import NamedTuple
from urllib.parse import quote

from msgspec.structs import replace

from ssg.group.node import Place
from ssg.group.overview import OutlinePrompt
from ssg.urls import part_url

WHOLE_OUTLINE = 16
"""Past this many prompts, another page has one line in the outline, so that those of this page are in view."""


class Pager(NamedTuple):
    """One of several pages whose first is at `url`."""

    url: str
    number: int = 1
    last: int = 1

    def href(self, number: int) -> str:
        """The link from this page to another of them."""
        return quote(part_url(self.url, number).rpartition("/")[2])

    def to(self, place: Place) -> str:
        """The link from this page to an anchor on any of them."""
        return f"{'' if place.part == self.number else self.href(place.part)}#{place.id}"

    @property
    def near(self) -> list[int | None]:
        """The numbers to offer: the first, the last and those round this one, with None where some are skipped."""
        numbers = sorted({1, self.last, *range(max(self.number - 2, 1), min(self.number + 2, self.last) + 1)})
        return [each for number in numbers for each in ([number] if number - 1 in [0, *numbers] else [None, number])]


class Outline:
    """The prompts of a transcript, as each of its pages lists them."""

    def __init__(self, prompts: Sequence[OutlinePrompt]) -> None:
        self._whole = len(prompts) <= WHOLE_OUTLINE
        self._parts = {part: list(same) for part, same in groupby(prompts, lambda prompt: prompt.place.part)}
        self._failures = {part: sum(prompt.failures for prompt in same) for part, same in self._parts.items()}

    def lines(self, pager: Pager) -> list[OutlinePrompt]:
        """The outline on one page."""
        lines: list[OutlinePrompt] = []
        for part, prompts in self._parts.items():
            current = pager.last > 1 and part == pager.number
            if not self._whole and part != pager.number:
                prompts = [replace(prompts[0], failures=self._failures[part], more=len(prompts) - 1)]
            lines += (replace(prompt, href=pager.to(prompt.place), current=current) for prompt in prompts)
        return lines


class NetDiffAnchors:
    """The anchors that links to the net diffs lead to. They are on the first page, but a theme may leave them out."""

    def __init__(self) -> None:
        self._linked: set[str] = set()
        self._drawn: set[str] | None = None

    def can_link_to(self, anchor: str) -> bool:
        """Until the first page has been drawn, any anchor is taken to be there."""
        if self._drawn is None:
            self._linked.add(anchor)
            return True
        return anchor in self._drawn

    def first_page(self, draw: Callable[[], str]) -> str:
        """The HTML that `draw` gives. If it has links that lead nowhere, it is drawn again without them."""
        html = draw()
        self._drawn = set(re.findall(r""" id=["']?([^"'<>\s]+--(?:net|files))\b""", html))
        return html if self._linked <= self._drawn else draw()
