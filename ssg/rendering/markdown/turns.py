"""The rail of a `Document` as pieces: prompts and answers in the open, and each turn's work in a fold."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

from ssg.group import Document, words
from ssg.group.calls import ShownCall
from ssg.group.node import CutMark, Node, ShownNote
from ssg.group.view import (
    AgentTurn,
    Answer,
    AnswerLink,
    Asked,
    Card,
    Narration,
    RailItem,
    ReadGroup,
    Run,
    ShownNotice,
    Thought,
    UserTurn,
)
from ssg.rendering.markdown import texts
from ssg.rendering.markdown import words as own_words
from ssg.rendering.markdown.blocks import quoted
from ssg.rendering.markdown.calls import call_fold, marks, questions
from ssg.rendering.markdown.pieces import Fold, Kind, Part, Passage, Piece, optional
from ssg.rendering.markdown.prose import prose
from ssg.rendering.markdown.spans import Code, bold, heading, italic, joined, paragraph


def conversation(whole: Document) -> list[Piece]:
    """A `Part` for each prompt, with all that follows it."""
    writer = _Writer(whole.cleared.settings.output_lines)
    turns: list[list[RailItem]] = [[]]
    prompted = False
    for node in whole.rails[0]:
        if isinstance(node, UserTurn):
            turns += [[]] if prompted else []
            prompted = True
        turns[-1].append(node)
    if not turns[0]:
        return [paragraph([italic(words.NO_MESSAGES)])]
    parts: list[Piece] = [Part(Kind.TURN, writer.pieces(turn), _preview(turn)) for turn in turns]
    for last in [piece for piece in optional(parts[-1:]) if piece.kind is Kind.ANSWER][-1:]:
        last.kind = Kind.LAST_ANSWER
    return parts


def _preview(turn: Iterable[RailItem]) -> str:
    return next((node.preview for node in turn if isinstance(node, UserTurn)), "") or words.LEFT_OUT


@dataclass(frozen=True)
class _Writer:
    limit: int
    """The most lines of a listing."""
    subagent: str = ""
    """The name of the one whose conversation this is."""

    def pieces(self, nodes: Iterable[Node]) -> list[Piece]:
        return [piece for node in nodes for piece in self._node(node)]

    def _kind(self, usual: Kind) -> Kind:
        """What a subagent said goes with its conversation, long before any prompt or answer."""
        return Kind.INNER_TEXT if self.subagent else usual

    def _node(self, node: Node) -> Iterable[Piece]:
        match node:
            case UserTurn():
                return self._prompt(node)
            case AgentTurn():
                return self._reply(node)
            case Answer():
                return texts.said(self._kind(Kind.ANSWER), node.text)
            case Narration():
                return texts.said(self._kind(Kind.REMARK), node.text)
            case AnswerLink():
                return [Passage(self._kind(Kind.REMARK), node.preview, _answer_link)]
            case Card():
                return self._card(node)
            case ShownNotice():
                return [self._notice(node)]
            case Asked():
                asker = paragraph([bold(words.ASKED.format(self.subagent or own_words.AGENT))])
                return [asker, *questions(node.tool.questions, self._kind(Kind.PROMPT))]
            case CutMark():
                return [paragraph([italic(f"✂ {words.CUT}: {node.hint}")])]
            case ShownNote():
                return [Passage(Kind.NOTE, node.text, partial(_note, node.label))]
            case _:
                return [self._optional(Kind.STEP, node)]

    def _optional(self, kind: Kind, step: Node) -> Piece:
        """A step that hides a note stays for as long as its turn does."""
        fold = self._step(step)
        return fold if step.notes else Part(Kind.INNER_STEP if self.subagent else kind, [fold])

    def _step(self, node: Node) -> Fold:
        match node:
            case Thought():
                line = joined(joined(words.THOUGHT, italic(node.preview), by=": "), node.duration)
                whole = [text for text in node.texts if node.texts != (node.preview,)]
                return Fold(line, [piece for text in whole for piece in texts.said(Kind.THOUGHT, text)], indented=True)
            case Run():
                line = joined(node.label, marks(node.failures, notes=node.notes, inside=node.inner_failures))
                return Fold(line, self._entries(node.entries), indented=True)
            case ReadGroup():
                line = joined(node.label, node.names, marks(node.failures, node.status, node.notes))
                return Fold(line, self._entries(node.entries), indented=True)
            case ShownCall():
                name = (node.tool.subagent and node.tool.subagent.agent) or words.SUBAGENT
                inner = replace(self, subagent=name).pieces(node.subagent)
                return call_fold(node, [Part(Kind.SUBAGENT, inner)] if inner and not node.notes else inner, self.limit)
        raise TypeError(f"{type(node).__name__} is not a step")

    def _entries(self, entries: Sequence[Node]) -> list[Piece]:
        pieces: list[Piece] = []
        for entry in entries:
            if isinstance(entry, ShownCall):
                pieces.append(self._optional(Kind.CALL, entry))
            else:
                pieces += [self._step(entry)] if isinstance(entry, ReadGroup) else self._node(entry)
        return pieces

    def _heading(self, name: str, node: UserTurn | AgentTurn) -> str:
        return heading(3 if self.subagent else 2, joined(name, node.when if node.time else "", node.state))

    def _prompt(self, node: UserTurn) -> Iterator[Piece]:
        yield self._heading(own_words.AGENT if self.subagent else own_words.USER, node)
        kind = self._kind(Kind.PROMPT)
        for text in node.texts:
            yield from texts.said(kind, text, breaks=True)
        yield from (texts.attachment(Kind.BACKGROUND, file, self.limit) for file in node.files)
        if node.cut:
            yield from self._node(node.cut)
        elif not node.texts and not node.files:
            yield paragraph([italic(words.LEFT_OUT)])

    def _reply(self, node: AgentTurn) -> Iterator[Piece]:
        yield self._heading(self.subagent or own_words.AGENT, node)
        if node.folded:
            ends = marks(node.failures, notes=node.notes, inside=node.inner_failures)
            line = joined(bold(words.REASONING), node.progress, node.digest, node.duration, ends)
            yield Fold(line, [piece for item in node.folded for piece in self._among_steps(item)], indented=True)
        yield from self.pieces(node.shown)
        if not node.folded and not node.shown:
            yield paragraph([italic(words.LEFT_OUT)])

    def _among_steps(self, node: Node) -> Iterable[Piece]:
        return (
            [Part(self._kind(Kind.REMARK), [self._notice(node)])] if isinstance(node, ShownNotice) else self._node(node)
        )

    def _card(self, node: Card) -> Iterator[Piece]:
        kind = self._kind(Kind.ANSWER)
        yield paragraph(joined(bold(node.label), node.hint))
        if node.artifact and node.kind == "plan":
            yield from texts.said(kind, node.artifact.text)
        elif node.artifact:
            yield from texts.code(
                kind, node.artifact.text, 0, language=node.artifact.language, path=node.artifact.title
            )
        elif node.file:
            yield texts.attachment(Kind.BACKGROUND, node.file, self.limit)
        else:
            yield from texts.source_list(node.sources)

    def _notice(self, node: ShownNotice) -> Piece:
        line = joined(joined(bold(node.label), Code(node.typed), by=" "), node.preview)
        if not node.folded:
            return paragraph(line)
        if node.printed:
            return Fold(line, texts.output(Kind.OUTPUT, node.text, self.limit))
        return Fold(line, texts.said(Kind.BACKGROUND, node.text), indented=True)


def _answer_link(preview: str) -> str:
    return paragraph([italic(f"{words.ANSWER_BELOW}: {preview}")])


def _note(label: str, text: str) -> str:
    """Under a heading of a level that a log's text never gets."""
    return quoted(f"{heading(3, [f'✎ {label}'])}\n\n{prose(text)}")
