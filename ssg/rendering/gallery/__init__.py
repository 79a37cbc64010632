"""Sample transcripts that between them show every component of a theme in every state."""

from typing import Any

from msgspec.structs import replace

from ssg.change.explained import Change
from ssg.gate import Cleared, clear
from ssg.model import Transcript
from ssg.rendering.gallery import authored, outcome, samples
from ssg.rendering.gallery.change import sample_change
from ssg.settings import PageSettings, Settings


def gallery(site: Settings) -> list[Cleared]:
    """The gallery's sections, in order. What the site leaves out of its logs stays in, so that all can be seen."""
    base = _showing_all(site)

    def section(title: str, transcript: Transcript, live: bool = False, **own: Any) -> Cleared:
        return clear(transcript, base, PageSettings(title=title, output_lines=24, **own), live=live)

    long = {"thoughts": "long", "long_thought_lines": 20}
    described = {"description": "A description.", "tags": ("sample", "retry"), "draft": True}
    signed = {"author": "the sample’s author", "facts": {"Ticket": "RETRY-17"}, "system_prompt": True}
    return [
        section("A turn with steps", samples.session(), False, **described),
        section("The timeline layout", samples.session(), layout="timeline", thoughts="full"),
        section("Every kind of tool", samples.tools()),
        section("Failed, declined, stopped, unfinished, pending", samples.states()),
        section("Notices, questions and omissions", samples.notices()),
        section("Text, cards, long lines and right-to-left", samples.prose()),
        section("A short and a long thought, done", samples.thoughts(done=True), False, **long),
        section("A long thought, streaming", samples.thoughts(done=False), True, **long),
        section("A live turn, calling a tool", samples.working(), live=True),
        section("A record with no known order", samples.unordered()),
        section("Cuts, notes and facts", authored.annotated(), False, notes=authored.NOTES, **signed),
        section("An excerpt", authored.excerpt()),
        section("What came of a session", outcome.outcome()),
    ]


def gallery_change(site: Settings) -> Change:
    return sample_change(_showing_all(site))


def _showing_all(site: Settings) -> Settings:
    return replace(site, omit=(), omit_turns="", redact=Settings().redact, layout="answers", thoughts="folded")
