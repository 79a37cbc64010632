"""Why a call was made: the prompt of its turn, what that prompt answers, and the agent's own words."""

import re
from typing import NamedTuple

from ssg.change.turns import led_to, points_back, prompts_of
from ssg.group.rail import UngroupedTurn, rail_of
from ssg.group.requests import own_words
from ssg.group.short_text import opening
from ssg.model import Artifact, Text, Transcript
from ssg.model.calls import calls_of
from ssg.model.places import Anchors, anchored, numbered, takes_number

_PROMPT_LENGTH = 260
_WORDS_LENGTH = 200
_OFFER = re.compile(
    r"(?i)\?\W*$|\b(?:want me to|shall I|should I|if you (?:want|like)|I(?: would|['’]d) |I can |I (?:recommend|suggest)"
    r"|next (?:\w+ ){0,3}(?:step|move|is|would))"
)


class Quote(NamedTuple):
    """The opening of something that was said, on one line, and its anchor."""

    text: str
    anchor: str


class Ask(NamedTuple):
    """One prompt."""

    session: str
    turn: int
    prompt: Quote
    request: Quote | None = None
    """If the prompt only points back, as "yes" does: the last one before it that asked for something."""
    proposal: Quote | None = None
    """If it points back: the end of the reply that it answers."""

    @property
    def context(self) -> list[tuple[str, Quote]]:
        """Those two, each with its label."""
        labelled = (("After the request", self.request), ("In answer to", self.proposal))
        return [(label, quote) for label, quote in labelled if quote and quote.text]


class Reason(NamedTuple):
    ask: Ask
    call: Quote
    """The agent's words before the call, and the call's anchor."""


class Reasons:
    """Of one cleared session. `scope` is that of its anchors on the page."""

    def __init__(self, name: str, transcript: Transcript, scope: str = "") -> None:
        self._name, self._texts = name, prompts_of(transcript)
        self.calls = {call.key: call for call in calls_of(transcript, scope)}
        self._prompts: dict[int, Quote] = {}
        self._endings: dict[int, Quote] = {}
        places = anchored(transcript.messages, Anchors(scope))
        for (turn, _), (anchor, message, _) in zip(numbered(transcript.messages), places, strict=True):
            if takes_number(message):
                text = self._texts[turn]
                self._prompts[turn] = Quote(opening(own_words(text) or text, _PROMPT_LENGTH), anchor)
        for item in rail_of(transcript, Anchors(scope)):
            for _, part in item.parts if isinstance(item, UngroupedTurn) else ():
                if isinstance(item, UngroupedTurn) and isinstance(part, Text | Artifact):
                    self._endings[item.number] = Quote(part.text, item.id)

    def of(self, key: str) -> Reason:
        call = self.calls[key]
        return Reason(self._ask(call.turn, call.anchor), Quote(opening(call.words, _WORDS_LENGTH), call.anchor))

    def _ask(self, turn: int, otherwise: str) -> Ask:
        prompt, before = self._prompts.get(turn, Quote("", otherwise)), led_to(turn, self._texts)
        if not before:
            return Ask(self._name, turn, prompt)
        request = None if points_back(self._texts[before[0]]) and before[0] > 1 else self._prompts[before[0]]
        ending = self._endings.get(turn - 1)
        return Ask(self._name, turn, prompt, request, ending and ending._replace(text=_proposal(ending.text)))


def _proposal(reply: str) -> str:
    """An agent makes its offer at the end, with a list after it or none. Failing that, the reply's opening."""
    paragraphs = reply.strip().split("\n\n")
    offers = (at for at in range(len(paragraphs))[-4:] if _OFFER.search(paragraphs[at]))
    return opening("\n".join(paragraphs[next(offers, 0) :]), _PROMPT_LENGTH)
