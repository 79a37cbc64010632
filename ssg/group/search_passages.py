"""What search finds of a transcript: prompts, answers, notes, commands and paths, each with its place."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from ssg.group import Document
from ssg.group.calls import ShownCall, brief_target
from ssg.group.folding import Folded
from ssg.group.node import Node, ShownNote
from ssg.group.short_text import first_line
from ssg.group.view import AgentTurn, Answer, Asked, Card, ReadGroup, Run, ShownNotice, UserTurn
from ssg.model.paths import relative_path

COMMAND_LENGTH = 2_000
"""Past this, a command is mostly the text of a file."""
_UNSPACED = "[\u0e00-\u0e7f\u3005\u3041-\u30fa\u30fc-\u30ff\u3400-\u9fff\uac00-\ud7a3\U00020000-\U0003ffff]+"
"""Thai, Japanese, Chinese and Korean. The default theme's search.js cuts a query by the same rule."""
_NAME = re.compile(r"[\w./\\-]+")
_COMPOUND = re.compile(r"\w[./\\-]+\w")
_FOLDER_END = re.compile(r"[/\\]+")
_LONGEST_PATH = 300


class Passage(NamedTuple):
    """Plain text, and the page of the transcript and the anchor at which it shows."""

    part: int
    id: str
    text: str
    is_edit: bool = False
    """It is a completed edit. A search for a path lists those before other mentions of it."""


def passages(whole: Document) -> list[Passage]:
    """All that is searched, edits first. Thoughts, narration and what calls returned are not searched."""
    found = (passage for part, rail in enumerate(whole.rails, 1) for passage in _passages(rail, part))
    return sorted((passage for passage in found if passage.text.strip()), key=lambda passage: not passage.is_edit)


def inner_words(texts: Iterable[str]) -> list[str]:
    """What people search for that no space sets apart.

    These are the ends of a path, such as `retry.py` of `src/retry.py`, and each pair of characters in a script that
    has no spaces.
    """
    found: set[str] = set()
    for text in texts:
        for word in set(text.split()):
            if not word.isascii() and (runs := re.findall(_UNSPACED, word)):
                found.update(run[place : place + 2] for run in runs for place in range(len(run)))
                found.update(end for other in re.split(_UNSPACED, word) for end in _ends(other))
            elif not word.isalnum():
                found.update(end for end in _ends(word) if end != word and _COMPOUND.search(end))
    return sorted(found)


def _ends(word: str) -> Iterator[str]:
    for name in _NAME.findall(word):
        path = name[-_LONGEST_PATH:]
        yield path
        yield from (path[match.end() :] for match in _FOLDER_END.finditer(path))


def _passages(nodes: Iterable[Node], part: int, in_subagent: bool = False) -> Iterator[Passage]:
    for node in nodes:
        match node:
            case AgentTurn():
                yield from _passages((*node.folded, *node.shown), part, in_subagent)
            case Run() | ReadGroup():
                yield from _passages(node.entries, part)
            case ShownCall():
                changed = node.tool.kind == "edit" and node.status == "completed"
                yield Passage(part, f"{node.id}--open", _call(node), changed)
                yield from _passages(node.subagent, part, in_subagent=True)
            case ShownNote():
                yield Passage(part, node.id, _plain(node.text))
            case _ if not in_subagent:
                yield from (Passage(part, anchor, text) for anchor, text in _said(node))


def _said(node: Node) -> Iterator[tuple[str, str]]:
    match node:
        case UserTurn():
            for number, text in enumerate(node.passages, 1):
                yield from _folded(text, node.id, f"{node.id}--more{number}")
            yield node.id, " ".join(file.name for file in node.files)
        case Answer():
            yield node.id, _plain(node.text)
        case Card(kind="plan"):
            yield from _folded(node.plan, node.id, f"{node.id}--more")
        case Card():
            artifact = (node.artifact.title, node.artifact.text) if node.artifact else ()
            yield (
                node.id,
                " ".join((*artifact, node.file.name if node.file else "", *(it.title for it in node.sources))),
            )
        case Asked():
            yield node.id, " ".join(f"{question.text} {question.answer}" for question in node.tool.questions)
        case ShownNotice():
            yield node.id, node.typed


def _folded(text: Folded, anchor: str, fold: str) -> Iterator[tuple[str, str]]:
    yield from ((anchor, _plain(text.start)), (fold, _plain(text.rest)), (anchor, _plain(text.end)))


def _call(call: ShownCall) -> str:
    """Its line, with the whole command and every file that it changed."""
    label, target, _ = call.line
    paths = (path for change in call.tool.changes for path in (change.path, change.moved_to) if path)
    changed = " ".join(dict.fromkeys(relative_path(path, call.cwd) for path in paths))
    if call.tool.kind == "edit":
        return f"{label} {changed or target}"
    if call.tool.kind == "run":
        target = brief_target(call.tool, call.cwd)[:COMMAND_LENGTH]
    return f"{label}{':' if label == call.tool.intent else ''} {target} {changed}"


def _plain(markdown: str) -> str:
    return " ".join(first_line(line, len(line)) for line in markdown.split("\n") if line)
