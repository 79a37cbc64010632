"""What search finds of a transcript: prompts, answers, notes, commands, paths and commits, each with its place."""

from collections.abc import Iterable, Iterator
from typing import Literal, NamedTuple

from ssg.group import Document
from ssg.group.calls import ShownCall, brief_target
from ssg.group.folding import Folded
from ssg.group.node import Node, ShownNote
from ssg.group.view import AgentTurn, Answer, Asked, Card, ReadGroup, Run, ShownNotice, UserTurn
from ssg.model.paths import relative_path

COMMAND_LENGTH = 2_000
"""Past this, a command is mostly the text of a file."""

Kind = Literal["plain", "markdown", "prompt", "edit"]


class Passage(NamedTuple):
    """A text, and the page of the transcript and the anchor at which it shows."""

    part: int
    id: str
    text: str
    kind: Kind = "plain"
    """A prompt is Markdown that keeps its line breaks. An edit is plain, and comes before other mentions."""


def passages(whole: Document) -> Iterator[Passage]:
    """All that is searched. Thoughts, narration and what calls returned are not."""
    if outcome := whole.header.outcome:
        for commit in (*outcome.commits, *outcome.other_commits):
            if commit.hash:
                yield Passage(commit.place.part, commit.place.id, f"Commit {commit.hash} {commit.subject}")
    for part, rail in enumerate(whole.rails, 1):
        yield from _passages(rail, part)


def _passages(nodes: Iterable[Node], part: int, in_subagent: bool = False) -> Iterator[Passage]:
    for node in nodes:
        match node:
            case AgentTurn():
                yield from _passages((*node.folded, *node.shown), part, in_subagent)
            case Run() | ReadGroup():
                yield from _passages(node.entries, part)
            case ShownCall():
                kind = "edit" if node.tool.kind == "edit" and node.status == "completed" else "plain"
                yield from (Passage(part, f"{node.id}--open", text, kind) for text in _call(node))
                yield from _passages(node.subagent, part, in_subagent=True)
            case ShownNote():
                yield Passage(part, node.id, node.text, "markdown")
            case _ if not in_subagent:
                yield from _said(node, part)


def _said(node: Node, part: int) -> Iterator[Passage]:
    match node:
        case UserTurn():
            for number, text in enumerate(node.passages, 1):
                yield from _folded(text, part, node.id, f"{node.id}--more{number}", "prompt")
            yield Passage(part, node.id, " ".join(file.name for file in node.files))
        case Answer():
            yield Passage(part, node.id, node.text, "markdown")
        case Card(kind="plan"):
            yield from _folded(node.plan, part, node.id, f"{node.id}--more", "markdown")
        case Card():
            artifact = (node.artifact.title, node.artifact.text) if node.artifact else ()
            texts = (*artifact, node.file.name if node.file else "", *(source.title for source in node.sources))
            yield Passage(part, node.id, " ".join(texts))
        case Asked():
            yield from (Passage(part, node.id, f"{asked.text} {asked.answer}") for asked in node.tool.questions)
        case ShownNotice():
            yield Passage(part, node.id, node.typed)


def _folded(text: Folded, part: int, anchor: str, fold: str, kind: Kind) -> Iterator[Passage]:
    yield Passage(part, anchor, text.start, kind)
    yield Passage(part, fold, text.rest, kind)
    yield Passage(part, anchor, text.end, kind)


def _call(call: ShownCall) -> Iterator[str]:
    """Its line, with every file that it changed. A command is found both as it ran and as its line shortens it."""
    label, target, _ = call.line
    tool = call.tool
    paths = (path for change in tool.changes for path in (change.path, change.moved_to) if path)
    changed = " ".join(dict.fromkeys(relative_path(path, call.cwd) for path in paths))
    if tool.kind == "edit":
        yield f"{label} {changed or target}"
        return
    if tool.kind == "run":
        target = tool.target[:COMMAND_LENGTH]
        if (brief := brief_target(tool, call.cwd)[:COMMAND_LENGTH]) not in tool.target:
            yield brief
    elif tool.kind == "other" and tool.tool_name not in label:
        target = f"({tool.tool_name}) {target}"
    yield f"{label}{':' if label == tool.intent else ''} {target} {changed}"
