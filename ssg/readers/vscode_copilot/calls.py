"""A call is recorded twice: as a part to display, which has its place, and for the model, which has its arguments.

The two have other ids and other names, so the calls of each tool are paired in order.
"""

from __future__ import annotations

import re
from collections import deque
from collections.abc import Iterator
from typing import Any

from ssg.model import FileChange, Question
from ssg.readers.common.builder import TranscriptBuilder
from ssg.readers.common.calls.call import Call
from ssg.readers.common.calls.tools import plain_name
from ssg.readers.common.diffs import change_at
from ssg.readers.common.opening.json_text import parse_json
from ssg.readers.common.values import (
    Record,
    as_dict,
    as_int,
    as_list,
    as_str,
    dicts,
    dig,
    first,
    first_str,
    keyword,
    path_of_uri,
)

_MODEL_NAMES = {
    "findTextInFiles": "grep_search",
    "findFiles": "file_search",
    "listDirectory": "list_dir",
    "searchCodebase": "semantic_search",
    "replaceString": "replace_string_in_file",
    "multiReplaceString": "multi_replace_string_in_file",
    "insertEdit": "insert_edit_into_file",
}
_NOTEBOOK_TOOLS = ("edit_notebook_file", "editNotebook")
_DENIED, _SKIPPED = 0, 5
"""Values of `isConfirmed.type`."""
_EDITED = "The following files were successfully edited"
_CANCELLED = "The user cancelled the tool call."
_FAILED = ("ERROR while calling tool", "ERROR: ", "String replacement failed", "Applying patch failed")
_LINES_READ = r"File: `[^\n]{1,1000}`\. Lines (\d{1,9}) to \d+ \((\d{1,9}) lines total\): *\n"


def words(message: Any) -> str:
    """Text that VS Code writes as a string or as `{value}`."""
    return as_str(message) or first_str(message, "value")


def _name(part: Record) -> str:
    name = first_str(part, "toolId").removeprefix("copilot_")
    return _MODEL_NAMES.get(name, name)


def _is_own_call(part: Record) -> bool:
    """Some tools hand their work to an internal one, which is displayed too."""
    is_call = keyword(part, "kind") == "toolinvocationserialized"
    return is_call and not _name(part).endswith("_internal") and not part.get("subAgentInvocationId")


class Calls:
    """The calls of one reply. Where its end was undone, the model's record still holds the calls that went."""

    def __init__(
        self, builder: TranscriptBuilder, parts: list[Record], metadata: Record, *, displayed_only: bool
    ) -> None:
        self._builder, self._results = builder, as_dict(metadata.get("toolCallResults"))
        displayed = [plain_name(_name(part)) for part in parts if _is_own_call(part)]
        self._left, names = len(displayed), set(displayed)
        self._made: dict[str, deque[Record]] = {}
        """By tool. Those whose names are not among the displayed share the empty name."""
        for step in dicts(metadata.get("toolCallRounds")):
            for made in dicts(step.get("toolCalls")):
                name = plain_name(first_str(made, "name"))
                self._made.setdefault(name if name in names else "", deque()).append(made)
        self._displayed_only = displayed_only
        self._last_edit: Call | None = None
        self._notebook_edit: Call | None = None
        """A call of the tool for notebooks, if one came after `_last_edit`."""
        self._asking: Call | None = None
        self._by_id: dict[str, Call] = {}
        self._subagents: dict[str, TranscriptBuilder] = {}
        self._add_undisplayed()

    def add(self, part: Record) -> None:
        parent = first_str(part, "subAgentInvocationId")
        if _is_own_call(part):
            queue = self._made.get(plain_name(_name(part)), self._made.get(""))
            call = self._call(self._builder, queue.popleft() if queue else {}, part)
            self._by_id[first_str(part, "toolCallId")] = call
            self._left -= 1
            self._add_undisplayed()
        elif parent in self._by_id:
            self._call(self._subagents.setdefault(parent, self._builder.child(parent)), {}, part)
        elif parent:
            self._call(self._builder, {}, part)

    def add_edit(self, part: Record) -> None:
        """What was written to a file. It has only the new text, so it is no diff."""
        path = path_of_uri(part.get("uri"))
        edits = [edit for group in as_list(part.get("edits")) for edit in dicts(group)]
        text = "".join(first_str(edit, "text") for edit in edits)
        call = self._last_edit
        notebook = self._notebook_edit if path.lower().endswith(".ipynb") else None
        if notebook and notebook.fields.get("target") in (None, path) and (notebook.args or not text):
            notebook.set(target=path, changes=[FileChange(path=path)])
            self._keep_later_anchors()
            return
        if call and call.args:
            line = as_int(dig(edits, 0, "range", "startLineNumber"))
            if line and len(edits) == 1 and text == dig(call.args, "newString") and _is_file(call, path):
                own_path, old = first_str(call.args, "filePath"), first_str(call.args, "oldString")
                call.set(changes=[change_at(own_path, old, text, line, line)])
            return
        call = call or self._builder.call("edit_file")
        self._last_edit = None
        call.args = {"text": text} if text else {}
        call.set(status=call.status or "completed", target=path, changes=[FileChange(path=path)])

    def _keep_later_anchors(self) -> None:
        """Release 1.1 showed a notebook's edit again, as a call of its own. That anchor must now name nothing."""
        if not self._last_edit:
            self._builder.new_id("p")
        elif not self._last_edit.args:
            self._last_edit = None

    def add_questions(self, part: Record) -> None:
        """They belong to the call that asked them, if one did."""
        with self._builder.keeping_anchors():
            call, self._asking = self._asking or self._builder.call("ask_questions"), None
        questions = [_question(item, dig(part, "data", first_str(item, "id"))) for item in dicts(part.get("questions"))]
        call.args = None
        call.set(kind="question", questions=questions, output="", status="completed" if part.get("isUsed") else None)

    def add_file_operations(self, part: Record) -> None:
        """Files that were made, moved or deleted, unless the edit before says so itself."""
        asked = " ".join(map(as_str, as_dict(self._last_edit and self._last_edit.args).values()))
        for change in _file_operations(part):
            if change.path.lower() not in asked.replace("\\", "/").lower():
                with self._builder.keeping_anchors():
                    call = self._builder.call("delete_file" if change.action == "delete" else "edit_file")
                call.set(status="completed", target=change.path, changes=[change])

    def finish(self) -> None:
        for key, child in self._subagents.items():
            self._by_id[key].set(subagent=child.finish(agent=first_str(self._by_id[key].args, "agentName")))

    def _add_undisplayed(self) -> None:
        if self._left or self._displayed_only:
            return
        for queue in self._made.values():
            while queue:
                self._call(self._builder, queue.popleft(), {})

    def _call(self, builder: TranscriptBuilder, made: Record, part: Record) -> Call:
        details, data = part.get("resultDetails"), as_dict(part.get("toolSpecificData"))
        args = as_dict(parse_json(made.get("arguments") or dig(details, "input")) or data.get("rawInput"))
        call = builder.call(first_str(made, "name") or _name(part), args)
        result = self._results.get(first_str(made, "id"))
        output = "\n".join(_text(item.get("value")) for item in dicts(dig(result, "content") or dig(details, "output")))
        call.output = output or as_str(dig(data, "terminalCommandOutput", "text")) or first_str(data, "result")
        confirmed = part.get("isConfirmed")
        if confirmed is False or as_int(dig(confirmed, "type")) in (_DENIED, _SKIPPED):
            call.set(status="declined", output="")
        elif output == _CANCELLED:
            call.status = "interrupted"
        elif dig(details, "isError") or (call.known_kind != "run" and output.startswith(_FAILED)):
            call.status = "error"
        elif result or part.get("isComplete"):
            call.status = "completed"
        if command := first_str(data.get("commandLine"), "userEdited", "original") or first_str(data, "command"):
            args["command"] = command
        if not args:
            _describe(call, words(first(part, "pastTenseMessage", "invocationMessage")))
        call.read_ending(as_int(dig(data, "terminalCommandState", "exitCode")))
        _refine(call, args)
        if call.name in _NOTEBOOK_TOOLS:
            call.kind, self._notebook_edit = "edit", call
        elif call.known_kind == "edit":
            self._last_edit, self._notebook_edit = call, None
        elif plain_name(call.name).endswith("askquestions"):
            self._asking = call
        return call


def _question(item: Record, answer: Any) -> Question:
    labels = {first_str(option, "value"): first_str(option, "label") for option in dicts(item.get("options"))}
    selected = [dig(answer, "selectedValue"), *as_list(dig(answer, "selectedValues"))]
    given = [answer, *selected, dig(answer, "freeformValue")]
    return Question(
        text=words(item.get("message")) or first_str(item, "title"),
        options=tuple(labels.values()),
        answer=", ".join(labels.get(value) or value for value in map(as_str, given) if value),
    )


def _file_operations(part: Record) -> Iterator[FileChange]:
    places = [(edit.get("oldResource"), edit.get("newResource")) for edit in dicts(part.get("edits"))]
    if (kind := keyword(part, "editKind")) and (uri := part.get("uri")):  # Made outside the editor, by another agent.
        places.append((None if kind == "create" else part.get("originalUri") or uri, None if kind == "delete" else uri))
    added, removed = (as_int(dig(part, "diff", key)) or 0 for key in ("added", "removed"))
    for old, new in (map(path_of_uri, pair) for pair in places):
        if old and new:
            yield FileChange(path=old, moved_to="" if new == old else new, added=added, removed=removed)
        elif old or new:
            yield FileChange(path=old or new, action="delete" if old else "add", added=added, removed=removed)


def _is_file(call: Call, path: str) -> bool:
    return first_str(call.args, "filePath").replace("\\", "/").lower() == path.lower()


def _describe(call: Call, message: str) -> None:
    """Without arguments, there is only the line that was displayed, such as `Read [](file:///a.py)`."""
    link = r"\[\]\(([^()\s]{1,2000})\)"
    if call.known_kind in ("read", "edit") and (found := re.search(link, message)):
        call.set(target=path_of_uri(found[1]))
    elif call.known_kind != "edit":
        call.set(intent=re.sub(link, lambda found: path_of_uri(found[1]), message).strip())


def _refine(call: Call, args: Record) -> None:
    if "replacements" in args:
        args["edits"] = args.pop("replacements")
    if "urls" in args:
        call.set(target=" ".join(map(as_str, as_list(args.pop("urls")))))
    if call.known_kind == "edit":
        call.output = "" if call.output.startswith(_EDITED) else call.output
        if "code" in args:  # A sketch of the change, which a second model applies.
            call.set(changes=[FileChange(path=first_str(args, "filePath"))])
    elif call.known_kind == "read" and call.status == "completed":
        text = call.output
        if heading := re.match(_LINES_READ, text):
            text = text[heading.end() :]
            call.set(first_line=int(heading[1]), total_lines=int(heading[2]))
        if text.startswith("```") and text.rstrip().endswith("```"):
            call.output = text.partition("\n")[2].rstrip().rpartition("\n")[0]
            call.fields.setdefault("first_line", as_int(first(args, "startLine", "offset")) or 1)
        if "first_line" in call.fields:
            args.pop("startLine", None)
            args.pop("endLine", None)


def _text(value: Any) -> str:
    """A result is a string, or a tree in which a leaf may ask to start on a new line."""
    pieces: list[str] = []
    for leaf in _leaves(dig(value, "node")):
        if leaf.get("lineBreakBefore") and pieces and not pieces[-1].endswith("\n"):
            pieces.append("\n")
        pieces += filter(None, [first_str(leaf, "text")])
    return as_str(value) or "".join(pieces)


def _leaves(root: Any) -> Iterator[Record]:
    pending = [as_dict(root)]
    while pending:
        yield (node := pending.pop())
        pending += reversed(dicts(node.get("children")))
