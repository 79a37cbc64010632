"""The tools of Cline and Roo Code. Calls may be tags in the model's text, and results are words for the model."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Any

from ssg.model import FileChange, Hunk
from ssg.readers.common.builder import TranscriptBuilder
from ssg.readers.common.calls.call import Call, parse_questions
from ssg.readers.common.calls.results import is_refusal, split_exit_code
from ssg.readers.common.content.tags import inner
from ssg.readers.common.diffs import change_at, change_from_hunks, change_from_strings
from ssg.readers.common.harness import checklist, take_line_numbers
from ssg.readers.common.opening.json_text import parse_json
from ssg.readers.common.values import Record, as_dict, as_list, as_str, dicts, first_str

ANSWERS = {"attempt_completion": "result", "plan_mode_respond": "response", "plan_mode_response": "response"}
ANSWERS |= {"act_mode_respond": "response"}
"""The tools through which the agent speaks to the user, and the argument that holds its words."""
TOOLS = (
    *ANSWERS,
    *("read_file", "write_to_file", "replace_in_file", "apply_diff", "apply_patch", "insert_content", "list_files"),
    *("search_and_replace", "search_files", "codebase_search", "list_code_definition_names", "execute_command"),
    *("browser_action", "web_fetch", "web_search", "use_mcp_tool", "access_mcp_resource", "ask_followup_question"),
    *("update_todo_list", "new_task", "switch_mode", "fetch_instructions", "summarize_task", "condense", "edit_file"),
    *("load_mcp_documentation", "run_slash_command", "use_skill", "new_rule", "generate_image"),
)
_FREE_TEXT = ("content", "diff", "result", "response", "args", "arguments", "message", "context", "input")
_HEADING = r"\[(\w{1,60})(?:\]|[ :](.*?)\]) Result:(?: |\n{1,2}|\Z)"
_APPROVED = "The user approved this operation and provided the following context:"
_WRITTEN = ("The content was successfully", "<file_write_result>")
_RAN = (
    r"Command (?:executed|failed).*\n?(?:(?:Exit code: |Command execution was not successful).*\n?){0,2}(?:Output:\n?)?"
)


def heading(text: str) -> re.Match[str] | None:
    """The `[tool for 'x'] Result:` that opens a result. The groups are the tool and the rest."""
    return re.match(_HEADING, text, re.S)


def parameters(text: str) -> Record:
    """The tags in a call. Nothing is escaped, so free text runs to the last tag that could close it."""
    found, position = {}, 0
    while opening := re.compile(r"<(\w{1,40})>").search(text, position):
        closing = f"</{opening[1]}>"
        end = (text.rfind if opening[1] in _FREE_TEXT else text.find)(closing, opening.end())
        end = len(text) if end < 0 else end
        found[opening[1]] = text[opening.end() : end].removeprefix("\n").removesuffix("\n")
        position = end + len(closing)
    return found


def add_call(builder: TranscriptBuilder, name: str, args: Record, call_id: Any = "") -> Call:
    for key in ("task_progress", "requires_approval", "line_count"):
        args.pop(key, None)
    if name == "use_mcp_tool" and args.get("tool_name"):
        label = f"mcp__{first_str(args, 'server_name')}__{first_str(args, 'tool_name')}"
        return builder.call(label, args.get("arguments"), call_id, "other")
    call = builder.call(name, args, call_id, "subagent" if name == "new_task" and "message" in args else None)
    if name == "read_file" and (files := _files(args)):
        call.set(target=", ".join(first_str(file, "path") for file in files))
    elif name in ("replace_in_file", "apply_diff"):
        files = _files(args) or [args]
        if changes := [change for file in files if (change := _replacements(file))]:
            call.set(changes=changes, target=changes[0].path)
            args.pop("diff", None)
    elif name == "insert_content" and "content" in args:
        added = change_from_strings(first_str(args, "path"), "", as_str(args.pop("content")))
        call.set(changes=[added])
    elif name == "update_todo_list" and isinstance(args.get("todos"), str):
        args["todos"] = checklist(args["todos"])
    elif name == "ask_followup_question":
        offered = args.pop("follow_up", None) or args.get("options")
        suggested = [piece.partition(">")[2].partition("</suggest>")[0] for piece in as_str(offered).split("<suggest")]
        args["options"] = as_list(parse_json(offered) or offered) or [text.strip() for text in suggested[1:]]
    return call


def _files(args: Record) -> list[Record]:
    """Roo Code lets one call name several files."""
    nested = [parameters(piece) for piece in as_str(args.pop("args", "")).split("<file>")[1:]]
    return nested or dicts(args.pop("files", None))


def _replacements(file: Record) -> FileChange | None:
    path, hunks, shift = first_str(file, "path"), list[Hunk](), 0
    for old, new, line in _blocks(first_str(file, "diff")):
        change = change_at(path, old, new, line, line + shift) if line else change_from_strings(path, old, new)
        hunks += change.hunks
        shift += change.added - change.removed
    return change_from_hunks(path, hunks) if hunks else None


def _blocks(diff: str) -> Iterator[tuple[str, str, int]]:
    """The old text, new text and first line, or 0, of each block from `SEARCH` to `REPLACE`."""
    sides: list[list[str]] = []
    start = 0
    for line in diff.replace("\r\n", "\n").split("\n"):
        if re.fullmatch(r"(?:<content>)?(?:<!\[CDATA\[)?[-<]{3,} SEARCH>?", line.strip()):
            sides, start = [[]], 0
        elif len(sides) == 1 and re.fullmatch(r"={3,}", line.strip()):
            sides.append([])
        elif len(sides) == 2 and re.match(r"[+>]{3,} REPLACE", line):
            yield "".join(sides[0]), "".join(sides[1]), start
            sides = []
        elif sides == [[]] and (place := re.fullmatch(r":start_line: ?(\d{1,9})|:end_line:.*|-------", line.strip())):
            start = int(place[1] or start)
        elif sides:
            sides[-1].append(f"{line}\n")


def typed(text: str) -> str:
    """The user's words in a text of the harness, which is known to hold no output of a tool."""
    tag = re.search(r"<(task|feedback|user_message|answer)>", text)
    # The files that a prompt mentions follow it, and may hold any tag.
    return inner(text[tag.start() :].partition("\n\n<file_content ")[0], tag[1], outermost=True).strip() if tag else ""


def refusal(text: str) -> str | None:
    """The user's reason, if this result says that the user refused the call."""
    fields = as_dict(parse_json(text)) if text.startswith('{"status":"denied"') else {}
    if fields or is_refusal(text, "cline"):
        return first_str(fields, "feedback") or typed(text)
    return None


def answer(call: Call, text: str) -> str:
    """Give a call its result. Returns what the user said in approving it."""
    said = ""
    if text.startswith(_APPROVED):
        words, _, text = text.partition("</feedback>")
        said, text = typed(words), text.lstrip("\n")
        text = text[again.end() :] if (again := heading(text)) else text
    elif text.startswith('{"status":"approved"'):
        words, _, text = text.partition("\n")
        said, text = first_str(parse_json(words), "feedback"), text.removeprefix("\n")
    call.set(status="completed", output=text)
    if (reason := refusal(text)) is not None:
        call.set(status="declined", output=reason)
    elif text.startswith("The tool execution failed"):
        call.set(status="error", output=inner(text, "error", outermost=True).strip() or text)
    elif text.startswith(('{"status":"error"', "Error executing ", "Unable to apply diff", "<error_details>")):
        call.status = "error"
    elif text.startswith("Task was interrupted before"):
        call.set(status="interrupted", output="")
    else:
        _unwrap(call, text)
    return said


def _unwrap(call: Call, text: str) -> None:
    kind = call.known_kind
    if kind == "run" and (ran := re.match(_RAN, text)):
        code = split_exit_code(ran[0], "cline")[1]
        failed = text.startswith("Command failed") if code is None else code != 0
        call.set(output=text[ran.end() :], exit_code=code, status="error" if failed else None)
    elif kind == "read":
        _unwrap_file(call, text)
    elif kind == "question" and (words := typed(text)):
        call.set(questions=parse_questions([call.args], [words]), output="")
    elif kind == "plan" or (kind == "edit" and text.startswith(_WRITTEN)):
        call.output = ""  # That of an edit repeats the whole file.


def _unwrap_file(call: Call, text: str) -> None:
    """Cline gives the text of a file as it is. Roo Code numbers its lines, and may put several files in tags."""
    if not text.startswith("<files>"):
        call.output = text.partition("\n")[2] if re.match(r"File: .*\n *\d+ \| ", text) else text
        if not take_line_numbers(call, " |"):
            call.set(first_line=1)
    elif text.count("\n<file><path>") == 1:
        before, _, content = text.partition("\n<content")
        if "<error>" in before:
            call.set(status="error", output=inner(before, "error"))
        elif content.count("\n</content>") == 1:
            call.output = content.partition(">\n")[2].rpartition("\n</content>")[0]
            take_line_numbers(call, " |")
