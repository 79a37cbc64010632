"""Query a page in the product's words. All of it is read from the HTML, so it works for any markup with our names."""

from __future__ import annotations

from collections.abc import Iterable
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Any, TypeVar

from bs4 import Tag

import ssg
from ssg.check import check_html, markup
from ssg.check.document import CALL, STEP, Document, Node
from ssg.check.files import read_text
from ssg.check.outline import describe, outline, target, title
from ssg.model import Message, Transcript
from ssg.model.compose import transcript

_E = TypeVar("_E", bound="Element")


class Element:
    """A part of a page. Its lists never reach into a subagent, which has turns of its own."""

    def __init__(self, page: Page, node: Node) -> None:
        self.page = page
        self._node = node

    def __repr__(self) -> str:
        return f"<{describe(self._node) or type(self).__name__.lower()}>"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Element) and self._node is other._node

    def __hash__(self) -> int:
        return hash(self._node)

    @property
    def tag(self) -> Tag:
        """The BeautifulSoup element, for whatever has no word here."""
        return self._node.tag

    @property
    def id(self) -> str:
        return self._node["id"]

    @property
    def status(self) -> str:
        return self._node["data-status"]

    @property
    def text(self) -> str:
        """All its words on one line, folded or not."""
        return markup.text(self.tag)

    @property
    def visible_text(self) -> str:
        """The words that show before any click."""
        return markup.visible_text(self.tag)

    def select(self, selector: str) -> list[Tag]:
        return list(self.tag.select(selector))

    def _all(self, kind: type[_E], *names: str) -> list[_E]:
        return [kind(self.page, node) for node in self._nodes() if node.is_a(*names)]

    def _nodes(self) -> list[Node]:
        return [self._node, *self._node.below()]


class Fold(Element):
    """Something with a summary line."""

    @property
    def folded(self) -> bool:
        return self.tag.name == "details" and not self._node.has("open")

    @property
    def summary(self) -> str:
        return markup.text(self._node.summary.tag) if self._node.summary else ""

    @property
    def failures(self) -> int:
        """The N of the summary's `N failed`."""
        return int(self._node.summary_text("failures").partition(" ")[0] or 0)


class Call(Fold):
    """A tool call: on its own, in a read group, or a question on the rail."""

    @property
    def name(self) -> str:
        return self._node[CALL]

    @property
    def target(self) -> str:
        return target(self._node)

    @property
    def subagent(self) -> Conversation | None:
        node = self._node.first("subagent")
        return Conversation(self.page, node) if node else None


class ReadGroup(Fold):
    @property
    def label(self) -> str:
        return self._node.summary_text("read-label")

    @property
    def reads(self) -> list[Call]:
        return self._all(Call, "read-file")

    @property
    def paths(self) -> list[str]:
        return [read.target for read in self.reads]


class _HoldsCalls(Element):
    @property
    def calls(self) -> list[Call]:
        return self._all(Call, CALL)

    @property
    def read_groups(self) -> list[ReadGroup]:
        return self._all(ReadGroup, "read-group")


class Step(Fold, _HoldsCalls):
    """A run of thinking or of calls."""

    @property
    def kind(self) -> str:
        """`thinking` or `tools`."""
        return "thinking" if self._node.is_a("thinking") else "tools"

    @property
    def preview(self) -> str:
        return self._node.text_of("thinking-preview")

    @property
    def thought(self) -> str:
        return self._node.text_of("thinking-text")


class Container(Fold):
    @property
    def label(self) -> str:
        """Such as `3 steps`."""
        return self._node.summary_text("reasoning-status")

    @property
    def digest(self) -> str:
        return self._node.summary_text("reasoning-digest")


class Labelled(Element):
    """A notice or a card."""

    @property
    def kind(self) -> str:
        return self._node["data-kind"]


class _HoldsSteps(_HoldsCalls):
    @property
    def steps(self) -> list[Step]:
        return self._all(Step, *STEP)

    @property
    def answers(self) -> list[str]:
        """The text of each answer that is not a card."""
        return [answer.text for answer in self._all(Element, "answer") if not answer._node.is_a("card")]

    @property
    def cards(self) -> list[Labelled]:
        return self._all(Labelled, "card")

    @property
    def narration(self) -> list[str]:
        return [passage.text for passage in self._all(Element, "narration")]

    @property
    def notices(self) -> list[Labelled]:
        return self._all(Labelled, "notice")


class Turn(_HoldsSteps):
    @property
    def role(self) -> str:
        """`user` or `agent`."""
        return _kind(self._node)

    @property
    def prompt(self) -> str:
        return self._node.text_of("prompt")

    @property
    def container(self) -> Container | None:
        return next(iter(self._all(Container, "reasoning")), None)

    @property
    def flow(self) -> list[str]:
        """In order: `thinking`, `tools`, `narration`, `answer-link`, `answer`, or a card's or notice's kind."""
        return [
            _kind(node) for node in self._nodes() if node.is_a(*STEP, "narration", "answer-link", "answer", "notice")
        ]


class Conversation(_HoldsSteps):
    """A page's or a subagent's turns. Its steps, calls and answers are those of all its turns."""

    @property
    def turns(self) -> list[Turn]:
        return self._all(Turn, "turn")

    @property
    def rail(self) -> list[str]:
        """In order: `user`, `agent`, and the kind of each notice between turns."""
        return [_kind(node) for node in self._nodes() if node.is_a("turn") or (node.is_a("notice") and not node.turn)]

    def _nodes(self) -> list[Node]:
        def entered(node: Node) -> list[Node]:
            inside = node.below() if node.is_a("transcript", "turn") else ()
            return [node, *(each for child in inside for each in entered(child))]

        return [each for node in self._node.below() for each in entered(node)]


class Page(Conversation):
    """A page, or any piece of HTML that uses the contract's names."""

    def __init__(self, html: str) -> None:
        self.html = html
        self._document = Document(html)
        super().__init__(self, self._document.root)

    @classmethod
    def from_file(cls, file: str | PathLike[str]) -> Page:
        return cls(read_text(Path(file)))

    def __repr__(self) -> str:
        return f"<page {self.title!r}>"

    @property
    def title(self) -> str:
        return next(map(title, self._document.by_name["transcript"]), "")

    @cached_property
    def outline(self) -> str:
        """What `ssg outline` prints."""
        return outline(self._document)

    def check(self, *, skip: Iterable[str] = ()) -> None:
        """Fail the test if the page breaks a rule of `ssg check`. Links to other files are not followed."""
        __tracebackhide__ = True
        if findings := check_html(self.html, skip=skip):
            raise AssertionError("\n".join(["The page breaks the contract:", *map(str, findings)]))


def render(*messages: Message | Transcript, **settings: Any) -> Page:
    """The page for some messages, or for one transcript. Keywords are the settings of `ssg.toml`, such as `theme`."""
    match messages:
        case [Transcript() as whole]:
            return Page(ssg.render(whole, **settings))
        case _:
            return Page(ssg.render(transcript(*messages), **settings))  # pyright: ignore[reportArgumentType]


def _kind(node: Node) -> str:
    if node.is_a("notice", "card"):
        return node["data-kind"]
    words = {"turn-user": "user", "turn-agent": "agent", "tool-calls-disclosure": "tools"}
    words |= {name: name for name in ("thinking", "narration", "answer-link", "answer")}
    return next((word for name, word in words.items() if node.is_a(name)), "")
