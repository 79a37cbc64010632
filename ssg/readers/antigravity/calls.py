"""Antigravity's tools, and their results without the words that are meant for the model."""

from __future__ import annotations

import re
from typing import Any

from ssg.model import FileChange, ToolKind
from ssg.readers.common.builder import TranscriptBuilder
from ssg.readers.common.calls.call import Call, parse_questions
from ssg.readers.common.diffs import changes_from_diff
from ssg.readers.common.opening.json_text import parse_json
from ssg.readers.common.reads import strip_line_numbers
from ssg.readers.common.values import Record, as_dict, as_str, dicts, first_str, without

_KINDS: dict[str, ToolKind] = {
    "run_command": "run",
    "replace_file_content": "edit",
    "multi_replace_file_content": "edit",
    "find_by_name": "search",
    "read_url_content": "web",
    "invoke_subagent": "subagent",
}
_USUAL_NAMES = {
    "CommandLine": "command",
    "DirectoryPath": "path",
    "CodeContent": "content",
    "TargetContent": "old_string",
    "ReplacementContent": "new_string",
    "ReplacementChunks": "edits",
    "toolAction": "model_intent",
}
_SETTINGS = (
    *("toolSummary", "WaitMsBeforeAsync", "ArtifactMetadata", "IsArtifact", "Overwrite", "AllowMultiple"),
    *("StartLine", "EndLine", "Instruction", "Description"),
)
_CUT = re.compile(r"\n<truncated \d+ bytes>")
_RAN = re.compile(
    r"\s*The command (?:completed successfully\.|(?:failed with exit|exited with) code:? (-?\d{1,10})\.?)\s*"
    r"(?:Output:\r?\n\t*)?"
)


def add_call(builder: TranscriptBuilder, record: Record) -> Call:
    name, args = first_str(record, "name"), as_dict(record.get("args"))
    # The shorter file writes each value as JSON text.
    if all(isinstance(value, str) and (_CUT.search(value) or parse_json(value) is not None) for value in args.values()):
        args = {key: _decoded(value) for key, value in args.items()}
    if name == "call_mcp_tool":
        name = f"mcp__{first_str(args, 'ServerName')}__{first_str(args, 'ToolName')}"
        return builder.call(name, args.get("Arguments"), kind="other")
    call = builder.call(name, args := _renamed(args), kind=_KINDS.get(name))
    if "edits" in args:
        args["edits"] = [_renamed(edit) for edit in dicts(args["edits"])] or args["edits"]
    if call.known_kind == "edit" and any(_CUT.search(as_str(value)) for value in args.values()):
        # Its lines cannot be counted, so what is left of its text stays among the arguments.
        action = "add" if "content" in args else "update"
        call.args = {f"start of {key}" if key != "TargetFile" else key: value for key, value in args.items()}
        call.args["model_intent"] = call.args.pop("start of model_intent", None)
        call.set(changes=[FileChange(path=first_str(args, "TargetFile"), action=action)])
    elif call.kind == "subagent":
        call.set(target="\n\n".join(first_str(task, "Prompt") for task in dicts(args.pop("Subagents", None))))
    return call


def _renamed(args: Record) -> Record:
    return {_USUAL_NAMES.get(key, key): value for key, value in without(args, *_SETTINGS).items()}


def _decoded(value: str) -> Any:
    """A string that was cut short lacks its closing quote, and may end inside an escape."""
    if (whole := parse_json(value)) is not None or not (cut := _CUT.search(value)):
        return whole
    start = value[: cut.start()]
    closed = parse_json(f'{start}"') or parse_json(start.rpartition("\\")[0] + '"')
    return closed + cut[0] if isinstance(closed, str) else value


def answer(call: Call, *, is_cut: bool) -> None:
    """Refine a call that has just got its result."""
    text, kind = call.output, call.known_kind
    call.set(truncated=is_cut or None)
    if call.status == "error":
        call.output = text.removeprefix("Encountered error in step execution: ")
        if re.match(r"(?i).{0,200}user denied permission", text):
            call.set(status="declined", output="")
    elif kind == "run":
        command_result(call)
    elif kind == "read" and "<original_line>" in text:
        numbered = text.partition("<original_line>")[2].partition("\n")[2].partition("\nThe above content ")[0]
        shown, first_line = strip_line_numbers(numbered)
        total = re.search(r"(?m)^Total Lines: (\d{1,9})", text)
        call.set(output=shown, first_line=first_line, total_lines=int(total[1]) if total else None)
    elif kind == "edit":
        diff = text.partition("[diff_block_start]\n")[2].rpartition("[diff_block_end]")[0]
        changes = () if is_cut else changes_from_diff(diff, first_str(call.args, "TargetFile"))
        call.set(changes=changes or None, output="", truncated=False)
    elif kind == "question" and (answers := re.split(r"(?m)^A\d+: ", text)[1:]):
        questions = parse_questions(as_dict(call.args).get("questions"), [answer.strip() for answer in answers])
        call.set(questions=questions or None, output="" if questions else None)
    elif kind == "subagent":
        call.output = ""  # It only says where their logs are.


def command_result(call: Call) -> None:
    if ran := _RAN.match(call.output):
        call.output = re.sub(r"(?m)^\t*Std(?:out|err):\r?\n\t*", "", call.output[ran.end() :]).rstrip()
        call.set_exit_code(int(ran[1] or 0))
