"""From a call as the log has it to a `ToolCall`: arguments move into typed fields, and only the rest stay in `args`."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from datetime import datetime
from typing import Any

import msgspec

from ssg.model import Artifact, FileChange, Outcome, Question, Todo, ToolCall, ToolKind, Transcript
from ssg.readers.common.calls import tools
from ssg.readers.common.calls.results import refusal_reason, split_exit_code
from ssg.readers.common.calls.tools import plain_name
from ssg.readers.common.diffs import (
    change_from_content,
    change_from_strings,
    changes_from_diff,
    changes_from_patch,
    one_change_a_file,
)
from ssg.readers.common.opening.json_text import parse_json
from ssg.readers.common.reads import shell_command, strip_line_numbers, tagged_file
from ssg.readers.common.values import as_dict, as_int, as_list, as_str, dicts, dig, first, first_str
from ssg.shell.reads import ends_in_search

_Compare = Callable[[str, str, str], FileChange]
_TODO_STATUS: dict[str, Any] = {
    **dict.fromkeys(("inprogress", "active", "running", "doing"), "active"),
    **dict.fromkeys(("completed", "complete", "done"), "done"),
    **dict.fromkeys(("cancelled", "canceled", "deleted", "skipped"), "cancelled"),
}


class Call(msgspec.Struct):
    """A call that later records may still change. It is classified only when the transcript is finished."""

    id: str
    name: str
    args: Any = None
    kind: ToolKind | None = None
    status: Outcome | None = None
    output: str = ""
    started: datetime | None = None
    ended: datetime | None = None
    fields: dict[str, Any] = msgspec.field(default_factory=dict)
    turn: int = 0
    """The number of its turn. Text is never copied from one turn to another, since either may be left out."""

    def set(self, **fields: Any) -> None:
        """Set fields of the `ToolCall`, over what the arguments would give. None sets nothing."""
        for name, value in fields.items():
            if value is None:
                continue
            if name in ("kind", "status", "output", "started", "ended"):
                setattr(self, name, value)
            else:
                self.fields[name] = tuple(value) if isinstance(value, list) else value

    @property
    def known_kind(self) -> ToolKind:
        """The kind that a reader has set or, failing that, the one that the name gives."""
        return self.kind or tools.tool_kind(self.name, self.args)

    def nest(self, subagent: Transcript, **fields: Any) -> None:
        """Put a subagent's conversation under this call, unless it is empty."""
        self.set(subagent=subagent if subagent.messages else None, **fields)

    def read_ending(self, exit_code: int | None = None) -> None:
        """Correct an answered call by what its output says: that the user refused it, or how a command exited."""
        self._note_refusal()
        if self.known_kind == "run":
            self.output, noted = split_exit_code(self.output)
            self.set_exit_code(exit_code if noted is None else noted)

    def set_exit_code(self, code: int | None) -> None:
        """Any but 0 is a failure."""
        self.set(exit_code=code, status="error" if code and self.status == "completed" else None)

    def exited(self, code: int | None, status: Outcome | None = None) -> None:
        """A command that went on after this call returned has ended."""
        self.set(exit_code=code, status=status or ("error" if code else "completed"))

    def seen_to_exit(self, look: Call) -> None:
        """A later call, which is not itself at fault, has fetched the exit code and output of this command."""
        self.exited(look.fields.get("exit_code"))
        look.status = "completed"
        if look.turn == self.turn and look.output:
            self.output = look.output
            self.set(truncated=look.fields.get("truncated"))

    def finish(self) -> Iterator[ToolCall | Artifact]:
        """The call, and after it the plan that it proposes, if any."""
        self._note_refusal()
        args = _Arguments(self.args)
        kind = self.kind or tools.tool_kind(self.name, args.rest)
        name = plain_name(self.name)
        found: dict[str, Any] = {"kind": kind, "output": self.output, "status": self.status}
        plan = args.text("plan") if name in tools.PROPOSES_PLAN else ""
        found |= _typed_fields(kind, name, args, _unread if self.fields.get("changes") else change_from_strings)
        if name in tools.EDITORS and args.get("command") in ("view", "create", "str_replace"):
            args.text("command")
        if self.kind is None and kind in ("read", "edit") and args.rest and not self._acts_on_file(found):
            found["kind"] = "other"  # Some other tool that happens to be called `open` or `create`.
        if kind == "read":
            found |= self._file_text(args)
        found |= {"args": args.rest, "started": self.started, "ended": self.ended} | self.fields
        if found["kind"] == "read":
            _set_line_range(found)
        elif found["kind"] == "run" and found["status"] == "error" and _found_nothing(found):
            found["status"] = "completed"
        yield ToolCall(tool_name=self.name or "tool", id=self.id, **found)
        if plan.strip():
            yield Artifact(text=plan, id=f"{self.id}-plan", kind="plan")

    def _note_refusal(self) -> None:
        """Most logs flag a refusal as a failure. A command that has an exit code ran, whatever it printed."""
        if self.status not in ("error", "declined") or self.fields.get("exit_code"):
            return
        reason = refusal_reason(self.output)
        if reason or (reason is not None and self.status == "error"):
            self.status, self.output = "declined", reason

    def _acts_on_file(self, found: dict[str, Any]) -> bool:
        return any(fields.get(name) for fields in (found, self.fields) for name in ("target", "changes"))

    def _file_text(self, args: _Arguments) -> dict[str, Any]:
        if self.status != "completed" or "first_line" in self.fields:
            return {}
        if (file := tagged_file(self.output)) and (file.first_line or file.total_lines is not None):
            return {"output": file.text, "first_line": file.first_line, "total_lines": file.total_lines}
        text, number = strip_line_numbers(self.output)
        if number is None:
            number = as_int(args.get("offset", "startline") or dig(args.get("viewrange"), 0))
        return {"output": text, "first_line": number if number and number > 0 else None}


def _found_nothing(found: dict[str, Any]) -> bool:
    return found.get("exit_code") == 1 and not found["output"].strip() and ends_in_search(found["target"])


def _set_line_range(found: dict[str, Any]) -> None:
    output = found["output"]
    if found["status"] != "completed" or not output:
        found["first_line"] = None
    elif found.get("first_line") and not found.get("last_line"):
        found["last_line"] = found["first_line"] + output.removesuffix("\n").count("\n")


class _Arguments:
    """Arguments by any spelling. Taking one removes it from `rest`."""

    def __init__(self, args: Any) -> None:
        if isinstance(args, str) and isinstance(parsed := parse_json(args), dict):
            args = parsed
        if not isinstance(args, dict):
            args = {} if args in (None, "") else {"input": args}
        self.rest: dict[str, Any] = {key: value for key, value in args.items() if value is not None}
        self._keys = {plain_name(key): key for key in self.rest}

    def get(self, *names: str) -> Any:
        return next((self.rest[key] for name in names if (key := self._keys.get(name)) in self.rest), None)

    def take(self, names: tuple[str, ...], kind: type | tuple[type, ...]) -> Any:
        for name in names:
            key = self._keys.get(name)
            if key is not None and isinstance(self.rest.get(key), kind):
                return self.rest.pop(key)
        return None

    def text(self, *names: str) -> str:
        return self.take(names, str) or ""


def _unread(path: str, _old: str, _new: str) -> FileChange:
    """Spares comparing the texts of an edit whose result has a diff."""
    return FileChange(path=path)


def _typed_fields(kind: ToolKind, name: str, args: _Arguments, compare: _Compare) -> dict[str, Any]:
    found: dict[str, Any] = {}
    if kind == "run":
        found["target"] = shell_command(args.take(tools.TARGET[kind], (str, list)))
        language = args.text("language").lower() or tools.LANGUAGES.get(name, "")
        found["language"] = "" if language in ("bash", "sh", "shell", "zsh") else language
    else:
        found["target"] = args.text(*tools.TARGET.get(kind, ()))
    # To an unknown tool, `description` is as likely to be data, such as the body of a ticket.
    found["intent"] = args.text(*tools.INTENT[: 1 if kind == "other" else None])
    if kind == "other":
        found["intent"] = found["intent"] or tools.LABELS.get(name, "")
        found["target"] = found["target"] or (args.text("query") if name == "toolsearch" else "")
    elif kind == "subagent":
        found["intent"] = found["intent"] or args.text("title")
    elif kind == "edit":
        found["changes"] = changes = _changes(found["target"], name, args, compare)
        if len(changes) == 1 and not found["target"]:
            found["target"] = changes[0].path
    elif kind == "plan":
        found["todos"] = parse_todos(args.take(tools.TODOS, list))
    elif kind == "question":
        answers = args.take(("answers",), (dict, list))
        questions = args.take(("questions",), list)
        if questions is None and (text := args.text("question")):
            questions = [{"question": text, "options": args.take(("options",), list)}]
        found["questions"] = parse_questions(questions, answers)
    return found


def _changes(path: str, name: str, args: _Arguments, compare: _Compare) -> tuple[FileChange, ...]:
    if name in tools.DELETES:
        return (FileChange(path=path, action="delete"),) if path else ()
    if isinstance(patch := args.get(*tools.PATCH), str) and (
        changes := changes_from_patch(patch) or changes_from_diff(patch, path)
    ):
        args.text(*tools.PATCH)
        return changes
    if path and (content := args.take(tools.CONTENT, str)) is not None:
        return (change_from_content(path, content),)
    return one_change_a_file(_replacements(path, args, compare))


def _replacements(path: str, args: _Arguments, compare: _Compare) -> Iterator[FileChange]:
    """One old and new text, or lists of them, which may name files of their own."""
    if dicts(args.get("edits", "files")):
        for edit in dicts(args.take(("edits", "files"), list)):
            inner = _Arguments(edit)
            yield from _replacements(inner.text(*tools.PATH) or path, inner, compare)
    elif path:
        old, new = args.take(tools.OLD, str), args.take(tools.NEW, str)
        if args.get("replaceall") is False:
            args.take(("replaceall",), bool)
        if old is not None or new is not None:
            yield compare(path, old or "", new or "")


def parse_todos(items: Any) -> tuple[Todo, ...]:
    todos = []
    for item in as_list(items):
        fields = as_dict(item)
        text = as_str(item) or first_str(fields, "content", "step", "description", "text", "title", "subject")
        status = "done" if fields.get("completed") is True else plain_name(as_str(fields.get("status")))
        if text:
            todos.append(Todo(text=text, status=_TODO_STATUS.get(status.replace(" ", ""), "pending")))
    return tuple(todos)


def parse_questions(items: Any, answers: Any = None) -> tuple[Question, ...]:
    """`answers` is a list in the same order, or an object keyed by each question's text, id, header or index."""
    questions = []
    for index, item in enumerate(as_list(items)):
        text = as_str(item) or first_str(item, "question", "prompt", "text", "header", "title")
        keys = (text, first_str(item, "id"), first_str(item, "header"), str(index))
        answer = dig(answers, index) if isinstance(answers, list) else first(answers, *keys)
        if isinstance(answer, dict):
            answer = first(answer, "answers", "answer", "label")
        if text:
            options = _labels(first(item, "options", "choices"))
            questions.append(Question(text=text, options=options, answer=as_str(answer) or ", ".join(_labels(answer))))
    return tuple(questions)


def _labels(items: Any) -> tuple[str, ...]:
    return tuple(filter(None, (as_str(item) or first_str(item, "label", "text", "value") for item in as_list(items))))
