"""A page read back in the contract's names, with a theme's wrappers and other classes left out."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

from bs4 import Tag

from ssg.check import markup

PAGE_KINDS = ("transcript", "index", "not-found", "search", "gallery", "change")
STEP = ("thinking", "tool-calls-disclosure")
CALL = "data-tool"
"""Stands among a node's names when the element has this attribute."""

NAMES = frozenset({
    *("transcript", "transcript-header", "omitted", "draft", "notice", "subagent"),
    *("turn", "turn-user", "turn-agent", "turn-header", "permalink", "prompt"),
    *("reasoning", "reasoning-summary", "reasoning-status", "reasoning-digest", "reasoning-body"),
    *("thinking", "thinking-preview", "thinking-text", "narration", "answer", "answer-link", "card"),
    *("tool-calls-disclosure", "tool", "tool-label", "tool-target", "run-label", "failures", "status", "diff-stat"),
    *("read-group", "read-label", "read-file", "read-path", "summary"),
})  # fmt: skip
OPTIONAL = {
    "cut": "data-what",
    "note": "data-at",
    "verdict": "data-verdict",
    "outcome": "data-summary",
    "branch": "data-name",
    "commit": "data-status",
    "pull-request": "data-status",
    "test-run": "data-status",
    "net-diff": "data-path",
    "explained": "data-lines",
    "change-file": "data-path",
    "session": "data-id",
    "overview": "data-prompts",
    "caution": "data-kind",
}
"""Names that count only with their attribute, since a theme may use the bare class for something of its own."""
_SCOPES = frozenset({"transcript", "turn", "subagent"})
_CODE_TOKEN = re.compile(r'<span class="([\w -]*)">([^<]*)</span>')
_PIECE = re.compile(r"(?s).{1,500000}[^\n]*")
"""Whole lines. Taking a long page at once would hold several copies of it."""


@dataclass(slots=True, eq=False)
class Node:
    """An element that the contract names, or a `summary`."""

    tag: Tag
    names: frozenset[str]
    parent: Node | None = None
    children: list[Node] = field(default_factory=list)
    transcript: Node | None = None
    """The nearest `.transcript`, which may be this node."""
    turn: Node | None = None
    """The nearest turn, which may be this node."""
    failures: int = 0
    """How many calls at or below this node failed, a subagent's apart."""

    def __getitem__(self, attribute: str) -> str:
        return markup.attribute(self.tag, attribute)

    def has(self, attribute: str) -> bool:
        return attribute in self.tag.attrs

    def is_a(self, *names: str) -> bool:
        return not self.names.isdisjoint(names)

    def below(self) -> Iterator[Node]:
        """The nodes below, in order. A turn or subagent has its own counts, so it is listed but not entered."""
        stack = self.children[::-1]
        while stack:
            node = stack.pop()
            yield node
            if node.names.isdisjoint(_SCOPES):
                stack.extend(reversed(node.children))

    def all(self, *names: str) -> list[Node]:
        return [node for node in self.below() if node.is_a(*names)]

    def first(self, *names: str) -> Node | None:
        return next((node for node in self.below() if node.is_a(*names)), None)

    def text_of(self, name: str, limit: int | None = None) -> str:
        """The words of the first node below with this name."""
        node = self.first(name)
        return markup.text(node.tag, limit=limit) if node else ""

    @property
    def summary(self) -> Node | None:
        """A fold's `summary`, or the `.summary` line of what has nothing to open."""
        return next((child for child in self.children if child.is_a("summary")), None)

    def summary_text(self, name: str, limit: int | None = None) -> str:
        """The words of one named part of the summary."""
        summary = self.summary
        return summary.text_of(name, limit) if summary else ""


class Document:
    """One parsed page: every element in order, and the tree of those that the contract names."""

    def __init__(self, html: str | Iterator[str]) -> None:
        self.soup = markup.parse([html] if isinstance(html, str) else html)
        self.root = Node(self.soup, frozenset())
        self.tags: list[Tag] = []
        self.nodes: list[Node] = []
        self.by_tag: defaultdict[str, list[Tag]] = defaultdict(list)
        self.by_name: defaultdict[str, list[Node]] = defaultdict(list)

        stack = [(tag, self.root) for tag in reversed(markup.child_tags(self.soup))]
        while stack:
            tag, parent = stack.pop()
            self.tags.append(tag)
            self.by_tag[tag.name].append(tag)
            names = _names(tag)
            node = self._add(tag, names, parent) if names else parent
            stack.extend((child, node) for child in reversed(tag.contents) if isinstance(child, Tag))

        for node in reversed(self.nodes):
            if CALL in node.names and node["data-status"] == "error":
                node.failures += 1
            if node.parent and node.names.isdisjoint(_SCOPES):
                node.parent.failures += node.failures

        classes = {name for main in self.by_tag["main"] for name in markup.attribute(main, "class").split()}
        self.kind = next((kind for kind in PAGE_KINDS if kind in classes), "")

    @classmethod
    def without_colours(cls, html: str) -> Document:
        """The page without the spans that colour code: most of its elements, and of no interest to any rule."""
        return cls(_CODE_TOKEN.sub(_unless_colour, piece[0]) for piece in _PIECE.finditer(html))

    def _add(self, tag: Tag, names: frozenset[str], parent: Node) -> Node:
        node = Node(tag, names, parent)
        node.transcript = node if "transcript" in names else parent.transcript
        if "turn" in names:
            node.turn = node
        elif "subagent" not in names:
            node.turn = parent.turn
        parent.children.append(node)
        self.nodes.append(node)
        for name in names:
            self.by_name[name].append(node)
        return node


def _unless_colour(span: re.Match[str]) -> str:
    return span[2] if NAMES.isdisjoint(span[1].split()) else span[0]


def _names(tag: Tag) -> frozenset[str]:
    classes = markup.attribute(tag, "class").split()
    names = NAMES.intersection(classes).union(name for name in classes if OPTIONAL.get(name) in tag.attrs)
    if CALL in tag.attrs:
        names |= {CALL}
    return names | {"summary"} if tag.name == "summary" else names
