"""OpenCode's tools. A call's `state` holds its arguments, its result and facts about the result."""

from __future__ import annotations

import re

from msgspec.structs import replace

from ssg.model import FileChange, Outcome
from ssg.readers.common.builder import TranscriptBuilder
from ssg.readers.common.calls.call import Call, parse_questions, parse_todos
from ssg.readers.common.calls.results import split_exit_code
from ssg.readers.common.content.blocks import block_file, split_content
from ssg.readers.common.content.tags import inner
from ssg.readers.common.diffs import change_from_content, change_from_files, changes_from_diff
from ssg.readers.common.opening.json_text import parse_json
from ssg.readers.common.reads import strip_line_numbers, tagged_file
from ssg.readers.common.values import Record, as_dict, as_int, as_str, dicts, dig, first, first_str, keyword, parse_time

_STOPPED = ("Tool execution aborted", "Tool execution interrupted", "The operation was aborted")
_DONE = ("Edit applied successfully.", "Wrote file successfully.")
_MAX_INDENT = 200
_ACTIONS = {"add": "add", "delete": "delete"}


def add_call(builder: TranscriptBuilder, part: Record) -> Call:
    state = as_dict(part.get("state"))
    args, facts = dict(as_dict(state.get("input"))), as_dict(state.get("metadata"))
    call = builder.call(first_str(part, "tool", "name"), args)
    output, files = split_content(first(state, "output", "content") or "")
    attached = [file for item in dicts(state.get("attachments")) if (file := block_file(item | {"type": "file"}))]
    status: Outcome | None = None
    if error := first_str(state, "error") or as_str(dig(state, "error", "message")):
        stopped = error.removeprefix("Error: ").startswith(_STOPPED)
        # What is worth keeping of an interrupted call is its output so far.
        status, output = ("interrupted", as_str(facts.get("output"))) if stopped else ("error", error)
    elif (word := keyword(state, "status")) in ("completed", "error"):
        status = "error" if word == "error" or call.name == "invalid" else "completed"
    time = first(state, "time") or part.get("time")
    call.set(status=status, output=output, files=[*files, *attached], truncated=facts.get("truncated") is True)
    call.set(started=parse_time(first(time, "start", "ran")), ended=parse_time(first(time, "end", "completed")))
    if call.name == "skill":
        call.set(target=as_str(args.pop("name", "")))
    if status == "completed" and (refine := _TOOLS.get(call.name)):
        refine(call, args, facts)
    return call


def _read(call: Call, args: Record, facts: Record) -> None:
    if "<type>directory</type>" in call.output.partition("<content>")[0] and call.output.startswith("<path>"):
        entries = inner(call.output, "entries").strip()
        _listing(call, args, entries)
    elif call.output.startswith("Read directory "):
        _listing(call, args, call.output.partition("\n")[2])
    elif call.fields.get("files"):
        call.output = ""
    else:
        text, start, total, note = tagged_file(call.output) or (*strip_line_numbers(call.output), None, "")
        limit = args.get("limit")
        if start or note:
            args.pop("offset", None)
            args.pop("limit", None)
            if total and note.startswith("End of file") and text.endswith("\n"):
                total -= 1  # Older versions count what follows the last line break as a line.
            # The log calls any read that stops before the end truncated, also one that asked for just those lines.
            cut = note.startswith("Output ") or (call.fields["truncated"] and not limit)
            call.set(output=text, first_line=start or 1, total_lines=total, truncated=cut)


def _listing(call: Call, args: Record, entries: str) -> None:
    call.set(kind="search", target=as_str(args.pop("filePath", "") or args.pop("path", "")), output=entries)


def _shell(call: Call, args: Record, facts: Record) -> None:
    text, noted = split_exit_code(call.output)
    code = as_int(facts.get("exit"))
    if code not in (None, noted):  # Then such a last line is the command's own.
        text = call.output
    for tag in ("bash_metadata", "shell_metadata"):
        if text.endswith(f"</{tag}>"):
            body, _, note = text.removesuffix(f"</{tag}>").rpartition(f"<{tag}>")
            text = f"{body.rstrip()}\n\n{note.strip()}".strip("\n")
            call.status = "interrupted" if "User aborted" in note else "error" if "timeout" in note else call.status
    call.output = "" if text == "(no output)" else text
    call.set_exit_code(code)


def _edit(call: Call, args: Record, facts: Record) -> None:
    path = first_str(args, "filePath", "path")
    changes = [change for file in dicts(facts.get("files")) for change in _patched(file)]
    changes = changes or _diff(as_dict(facts.get("filediff")), path) or _diff(facts, path)
    changes = [_indented(change, args) for change in changes]
    if not changes and facts.get("exists") is True and isinstance(args.get("content"), str):
        changes = [replace(change_from_content(path, args["content"]), action="update")]
    call.set(changes=changes or None)
    if call.output.startswith("Success. Updated the following files:"):
        call.output = call.output.partition("\n\n")[2]
    for words in _DONE:
        call.output = call.output.removeprefix(words).strip()  # What remains is the language server's findings.


def _diff(file: Record, path: str) -> tuple[FileChange, ...]:
    """The whole texts are best: OpenCode takes the indentation that all lines share out of its own diffs."""
    if path and isinstance(old := file.get("before"), str) and isinstance(new := file.get("after"), str):
        return (change_from_files(path, old, new) if old else change_from_content(path, new),)
    return changes_from_diff(first_str(file, "diff", "patch"), path)


def _indented(change: FileChange, args: Record) -> FileChange:
    """Put back what OpenCode took off every line, where the added lines, as the call gave them, agree on it."""
    given = first_str(args, "newString").split("\n")[1:]  # The first may start in the middle of a line.
    given += [line[1:] for line in first_str(args, "patchText").split("\n") if line.startswith("+")]
    forms: dict[str, set[str]] = {}
    for line in given:
        forms.setdefault(line.strip(), set()).add(line.rstrip())
    added = {line[1:].rstrip() for hunk in change.hunks for line in hunk.text.split("\n") if line.startswith("+")}
    pairs = [(line, *forms[text]) for line in added if (text := line.strip()) and len(forms.get(text, ())) == 1]
    indents = {whole.removesuffix(line) if whole.endswith(line) else "" for line, whole in pairs}
    if len(indents) != 1 or not 0 < len(indent := indents.pop()) <= _MAX_INDENT:
        return change
    hunks = (replace(hunk, text=re.sub(r"(?m)^.(?=.)", rf"\g<0>{indent}", hunk.text)) for hunk in change.hunks)
    return replace(change, hunks=tuple(hunks))


def _patched(file: Record) -> list[FileChange]:
    path, action = first_str(file, "filePath", "relativePath"), _ACTIONS.get(as_str(file.get("type")), "update")
    changes = _diff(file, path) or [FileChange(path=path)]
    return [replace(change, action=action, moved_to=as_str(file.get("movePath"))) for change in changes if path]


def _todos(call: Call, args: Record, facts: Record) -> None:
    call.set(todos=parse_todos(facts.get("todos") or parse_json(call.output)) or None, output="")


def _question(call: Call, args: Record, facts: Record) -> None:
    if answers := facts.get("answers"):
        call.set(questions=parse_questions(args.get("questions"), answers), output="")


def _task(call: Call, args: Record, facts: Record) -> None:
    text = call.output.partition("<task_metadata>")[0]
    if "<task_result>" in text and text.startswith(("task_id:", "<task")):
        text = inner(text, "task_result", outermost=True)
    call.output = text.strip()


def _skill(call: Call, args: Record, facts: Record) -> None:
    call.output = ""  # Instructions to the model.


_TOOLS = {
    **dict.fromkeys(("bash", "shell"), _shell),
    **dict.fromkeys(("edit", "write", "apply_patch", "patch"), _edit),
    **dict.fromkeys(("todowrite", "todoread"), _todos),
    "read": _read,
    "question": _question,
    "task": _task,
    "skill": _skill,
}
