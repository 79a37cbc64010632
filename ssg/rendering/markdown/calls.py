"""One tool call: its line, and what opens under it."""

from collections.abc import Iterator, Sequence
from functools import partial

from ssg.group import words
from ssg.group.calls import ShownCall, as_text
from ssg.group.short_text import count, shorten
from ssg.model import Question, Todo
from ssg.model.paths import relative_path
from ssg.rendering.markdown import texts
from ssg.rendering.markdown import words as own_words
from ssg.rendering.markdown.blocks import item, quoted
from ssg.rendering.markdown.pieces import Fold, Item, Kind, Passage, Piece, write
from ssg.rendering.markdown.prose import prose
from ssg.rendering.markdown.spans import Code, Span, bold, italic, joined, link, one_line, paragraph

_SHORT_VALUE = 200


def call_fold(call: ShownCall, conversation: Sequence[Piece], limit: int) -> Fold:
    """`conversation` is its subagent's, and `limit` the most lines of a listing."""
    return Fold(_line(call), list(_body(call, conversation, limit)), indented=bool(conversation))


def marks(failures: int, status: str = "", notes: int = 0, inside: int = 0) -> list[Span]:
    """What ends the line of a fold."""
    return joined(
        words.FAILED_INSIDE.format(inside) if inside else "",
        bold(words.FAILED.format(failures) if failures else ""),
        italic(words.CALL_STATES.get(status, "")),
        bold(count(notes, "note") if notes else ""),
    )


def questions(asked: Sequence[Question], kind: Kind) -> Iterator[Piece]:
    for question in asked:
        yield from texts.said(kind, question.text)
        for option in question.options:
            yield Item([bold(option), f" ({own_words.CHOSEN})"] if option == question.answer else [option])
        if question.answer and question.answer not in question.options:
            yield Passage(kind, question.answer, partial(_reply, own_words.USER))


def _line(call: ShownCall) -> list[Span]:
    label, target, is_prose = call.line
    return joined(
        joined(label, target if is_prose else Code(target), by=": " if is_prose else " "),
        call.read_range if call.tool.kind == "read" and call.status == "completed" else "",
        words.READ_TRUNCATED if call.tool.truncated and call.tool.kind != "read" else "",
        words.EXIT_CODE.format(call.tool.exit_code) if call.tool.exit_code else "",
        texts.diff_stat(*call.stat),
        marks(call.failures, call.status, call.notes, call.inner_failures),
        f"“{shorten(call.reason, 200)}”" if call.reason else "",
    )


def _body(call: ShownCall, conversation: Sequence[Piece], limit: int) -> Iterator[Piece]:
    tool = call.tool
    if call.intent:
        yield Passage(Kind.INPUT, call.intent, lambda intent: paragraph([italic(intent)]))
    yield from _target(call, limit)
    yield from _arguments(call, limit)
    yield from conversation
    if not call.reported:
        yield from _result(call, limit)
    for _, change, caption, state in call.changes:
        stat = texts.diff_stat(change.added, change.removed) if len(tool.changes) > 1 else ""
        title = joined(Code(caption), italic(state), stat) if caption != call.line.target or state else []
        yield texts.diff(Kind.DIFF, change, limit, title)
    if tool.sources:
        yield Passage(Kind.OUTPUT, write(texts.source_list(tool.sources), {}), prose)
    yield from (texts.attachment(Kind.OUTPUT, file, limit) for file in tool.files)


def _target(call: ShownCall, limit: int) -> Iterator[Piece]:
    """What the call was given, unless its line, which here is never cut to a width, has it all."""
    tool = call.tool
    unsaid = tool.target.strip() != call.line.target
    match tool.kind:
        case "run" if unsaid:
            yield from texts.code(Kind.INPUT, tool.target, limit, language=tool.language or "bash")
        case "subagent" if tool.target:
            yield Passage(Kind.INPUT, tool.target, partial(_titled, words.TASK, breaks=True))
        case "question":
            yield from questions(tool.questions, Kind.INPUT)
        case "plan" if tool.todos:
            yield Passage(Kind.INPUT, "\n".join(map(_todo, tool.todos)), prose)
        case "web" if tool.target.startswith(("http://", "https://")):
            yield Passage(Kind.INPUT, tool.target, lambda address: paragraph(link(address)))
        case "search" | "web" | "plan" | "other" if call.whole_target not in call.line.target:
            yield from texts.code(Kind.INPUT, call.whole_target, limit)


def _arguments(call: ShownCall, limit: int) -> Iterator[Piece]:
    short: list[str] = []
    for name, value in call.arguments:
        text = as_text(value)
        if "\n" in text or len(text) > _SHORT_VALUE:
            yield Fold([Code(name)], texts.output(Kind.INPUT, text, limit), label_only=True)
        else:
            short.append(item(one_line([f"{name}: ", Code(relative_path(text, call.cwd))])))
    if short:
        yield Passage(Kind.INPUT, "\n".join(short), prose)


def _result(call: ShownCall, limit: int) -> Iterator[Piece]:
    tool = call.tool
    if tool.kind == "read" and call.status == "completed":
        yield from texts.code(Kind.OUTPUT, tool.output, limit, path=tool.target)
        return
    yield from texts.output(Kind.OUTPUT, call.result, limit)
    if call.reason:
        yield Passage(Kind.INPUT, call.reason, partial(_reply, words.REASON))
    elif call.report:
        yield Passage(Kind.REPORT, call.report, partial(_titled, words.REPORT))


def _todo(todo: Todo) -> str:
    line = one_line(joined(todo.text, italic(own_words.TODO_STATES.get(todo.status, ""))))
    return item(f"[{'x' if todo.status == 'done' else ' '}] {line}")


def _titled(title: str, text: str, *, breaks: bool = False) -> str:
    return f"{paragraph([bold(title)])}\n\n{prose(text, breaks=breaks)}"


def _reply(label: str, text: str) -> str:
    return quoted(paragraph([bold(label), ": ", text.replace("\n", "  \n")]))
