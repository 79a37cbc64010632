"""Sample transcripts that between them show every component of a theme in every state."""

from typing import Any, NamedTuple

from ssg.gate import Page
from ssg.model import Transcript
from ssg.rendering.gallery import samples


class Exhibit(NamedTuple):
    """A sample, and how it is shown."""

    transcript: Transcript
    page: Page
    settings: dict[str, Any]


def gallery() -> list[Exhibit]:
    """The gallery's sections, in order."""
    answers = {"layout": "answers", "thoughts": "folded", "output_lines": 24}
    long = answers | {"thoughts": "long", "long_thought_lines": 20}
    described = Page(title="A turn with steps", description="A description.", tags=("sample", "retry"), draft=True)
    return [
        Exhibit(samples.session(), described, answers),
        Exhibit(samples.session(), Page(title="The timeline layout"), {"layout": "timeline", "thoughts": "full"}),
        Exhibit(samples.tools(), Page(title="Every kind of tool"), answers),
        Exhibit(samples.states(), Page(title="Failed, declined, stopped, unfinished, pending"), answers),
        Exhibit(samples.notices(), Page(title="Notices, questions and omissions"), answers),
        Exhibit(samples.prose(), Page(title="Text, cards, long lines and right-to-left"), answers),
        Exhibit(samples.thoughts(done=True), Page(title="A short and a long thought, done"), long),
        Exhibit(samples.thoughts(done=False), Page(title="A long thought, streaming", live=True), long),
        Exhibit(samples.working(), Page(title="A live turn, calling a tool", live=True), answers),
        Exhibit(samples.unordered(), Page(title="A record with no known order"), answers),
    ]
