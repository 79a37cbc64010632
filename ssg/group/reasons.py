"""Why a call was made: the prompt of its turn, what that prompt answers, and the agent's own words."""

import re
from typing import NamedTuple

from ssg.change.turns import interjections, led_to, prompts_of, text_of
from ssg.group import words
from ssg.group.rail import UngroupedTurn, rail_of
from ssg.group.requests import own_words
from ssg.group.short_text import opening
from ssg.model import Artifact, Text, Transcript
from ssg.model.calls import Call, calls_of
from ssg.model.places import Anchors, anchored, numbered, takes_number

_PROMPT_LENGTH = 260
_WORDS_LENGTH = 200
_CHOICE = re.compile(r"(?<![\w./-])[1-9](?![\w/-]|\.\d)")
_NEXT_ITEM = re.compile(r"\n[#*( ]{0,6}[1-9][.):]|\n\n.*\?")
_OFFER = re.compile(
    r"(?i)\?\W*$|\b(?:want me to|shall I|should I|if you (?:want|like)|I(?: would|['’]d) |I can "
    r"|I (?:recommend|suggest)|next (?:\w+ ){0,3}(?:step|move|is|would))"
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
        self._interjected = interjections(transcript)
        self.calls = {call.key: call for call in calls_of(transcript, scope)}
        self._prompts: dict[int, Quote] = {}
        self._typed: dict[str, str] = {}
        places = anchored(transcript.messages, Anchors(scope))
        for (turn, _), (anchor, message, _) in zip(numbered(transcript.messages), places, strict=True):
            self._typed[anchor] = text_of(message)
            if takes_number(message):
                self._prompts[turn] = self._quote(anchor)
        turns = (item for item in rail_of(transcript, Anchors(scope)) if isinstance(item, UngroupedTurn))
        self._endings = {
            turn.number: Quote(part.text, turn.id)
            for turn in turns
            for _, part in turn.parts
            if isinstance(part, Text | Artifact)
        }

    def of(self, key: str) -> Reason:
        call = self.calls[key]
        return Reason(self._ask(call), Quote(_last_words(call.words), call.anchor))

    def _ask(self, call: Call) -> Ask:
        ask, first = Ask(self._name, call.turn, self._quote(call.after)), self._prompts.get(call.turn)
        if ask.prompt != first:  # It was typed within the turn. A slash command says all by itself.
            return ask if ask.prompt.text.startswith("/") else ask._replace(request=first)
        if not (before := led_to(call.turn, self._texts, self._interjected)):
            return ask
        ask, text = ask._replace(request=self._prompts[before[0]]), self._texts[call.turn]
        ending = self._endings.get(call.turn - 1)
        if not ending or call.turn in self._interjected:
            return ask
        return ask._replace(proposal=ending._replace(text=_proposal(ending.text, text)))

    def _quote(self, anchor: str) -> Quote:
        text = self._typed.get(anchor, "")
        return Quote(opening(own_words(text) or text, _PROMPT_LENGTH) or words.NO_TEXT, anchor)


def _proposal(reply: str, answer: str) -> str:
    """The item that the answer picks by its number, or the offer at the reply's end, or else the reply's opening."""
    numbers = _CHOICE.findall(answer[:_PROMPT_LENGTH])
    items = list(re.finditer(rf"(?m)^[#*( ]{{0,6}}{numbers[0]}[.):]", reply)) if len(numbers) == 1 else []
    if len(items) == 1:
        return opening(_NEXT_ITEM.split(reply[items[0].start() :])[0], _PROMPT_LENGTH)
    paragraphs = reply.strip().split("\n\n")
    offers = (at for at in range(len(paragraphs))[-4:] if _OFFER.search(paragraphs[at]))
    return opening("\n".join(paragraphs[next(offers, 0) :]), _PROMPT_LENGTH)


def _last_words(passage: str) -> str:
    """A long passage reports on what is done, and comes to the next step in its last paragraph."""
    last = passage.strip().rpartition("\n\n")[2]
    return opening(last if len(passage) > _WORDS_LENGTH and last[:1].isalpha() else passage, _WORDS_LENGTH)
