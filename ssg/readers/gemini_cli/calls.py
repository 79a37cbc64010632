"""Gemini CLI's tools. A call and its result are one object, and results come wrapped in words meant for the model."""

from __future__ import annotations

import re
from typing import Any

from msgspec.structs import replace

from ssg.model import File, Outcome, Source
from ssg.readers.common.builder import TranscriptBuilder
from ssg.readers.common.calls.call import Call, parse_questions
from ssg.readers.common.calls.results import is_refusal, refusal_reason
from ssg.readers.common.content.blocks import block_file, content_blocks
from ssg.readers.common.diffs import change_from_files, changes_from_diff
from ssg.readers.common.opening.json_text import parse_json
from ssg.readers.common.values import (
    as_dict,
    as_int,
    as_list,
    as_str,
    dicts,
    dig,
    first,
    first_str,
    keyword,
    parse_time,
    to_text,
)
from ssg.readers.gemini_cli.prompts import texts

_STATUS: dict[str, Outcome] = {"success": "completed", "error": "error", "cancelled": "interrupted"}
_APPENDED = (
    ("\n\n<hook_context>", "</hook_context>"),
    ("\n\n--- Newly Discovered Project Context ---\n", "--- End Project Context ---"),
)
_SHELL_TRAILER = ("Process Group PGID", "Background PIDs", "Signal", "Exit Code", "Error")
_SHOWN = re.compile(
    r"\s*IMPORTANT: The file content has been truncated\.\nStatus: Showing lines (\d{1,9})-(\d{1,9}) of (\d{1,9})"
)
_SOURCE = re.compile(r"\[\d+\] (.*) \((https?://\S+)\)")
_REPORT = re.compile(r"Subagent '([^'\n]*)' finished\.\nTermination Reason: (\w+)\nResult:\s?")


def add_call(builder: TranscriptBuilder, record: dict[str, Any]) -> Call:
    args = dict(as_dict(record.get("args")))
    call = builder.call(as_str(record.get("name")), args)
    output, files, failed = _result(record.get("result"))
    status = _STATUS.get(keyword(record, "status")) or ("completed" if record.get("result") else None)
    if status == "completed" and failed:
        status = "error"
    elif status == "interrupted":
        status = "declined" if is_refusal(output, "gemini-cli") else status
        output = "" if output.startswith("[Operation Cancelled]") else output
    elif call.name == "exit_plan_mode" and (reason := refusal_reason(output)) is not None:
        status, output = "declined", reason
    elif status == "error" and not output:
        output = as_str(record.get("resultDisplay"))
    if output.startswith("Output too large. Showing first "):
        output = output.partition("\n")[2]
        call.set(truncated=True)
    call.set(status=status, output=output, files=files, ended=parse_time(record.get("timestamp")) if status else None)
    if record.get("agentId") or call.name == "invoke_agent" or _REPORT.match(output):
        _subagent(call, args)
    elif refine := _TOOLS.get(call.name):
        refine(call, args, as_dict(record.get("resultDisplay")))
    return call


def _result(result: Any) -> tuple[str, list[File], bool]:
    """The text and files of a result, and whether it is an error."""
    found, files, failed = [], [], False
    for part in content_blocks(result):
        response = dig(part, "functionResponse", "response")
        value = first(response, "error", "output", "content")
        failed = failed or bool(dig(response, "error"))
        if value is None and as_dict(response).keys() - {"error", "output", "content"}:
            value = response
        found += (texts(value) if isinstance(value, list) else None) or [to_text(value), *texts(part)]
        files += filter(None, map(block_file, [part, *dicts(dig(part, "functionResponse", "parts"))]))
    text = "\n".join(text for text in found if text and text != "Tool execution succeeded.")
    for opening, closing in _APPENDED:
        if text.rstrip().endswith(closing):
            text = text.partition(opening)[0]
    if text.startswith("<untrusted_context>\n"):
        text = text.removeprefix("<untrusted_context>\n").removesuffix("\n</untrusted_context>")
    return "" if files and text.startswith("Binary content") else text, files, failed


def _shell(call: Call, args: dict[str, Any], display: dict[str, Any]) -> None:
    text = call.output
    if text.startswith("Command: "):
        text = text.partition("\nDirectory: ")[2].partition("\n")[2] or text
    label, _, text = text.partition(": ")
    if label not in ("Output", "Stdout"):
        call.set(status="interrupted" if call.output.startswith("Command was cancelled by user") else None)
        return
    facts = {}
    for name in _SHELL_TRAILER:
        rest, _, last = text.rpartition("\n")
        # Any other last line that starts with "Error" may be the command's own, so it stays.
        if rest and last.startswith(f"{name}: ") and (name != "Error" or last == "Error: (none)"):
            text, facts[name] = rest, last.partition(": ")[2].replace("(none)", "")
    streams = text.split("\nStderr: ", 1) if label == "Stdout" else [text]
    was_killed = facts.get("Signal", "") not in ("", "0")  # A terminal reports signal 0 for an ordinary exit.
    if was_killed:
        streams.append(f"Signal: {facts['Signal']}")
    code = as_int(facts.get("Exit Code"))
    if "Process Group PGID" in facts and "Exit Code" not in facts and not was_killed:
        code = 0  # Newer releases name the code only if it is another.
    call.set(output="\n".join(stream for stream in streams if stream != "(empty)"), exit_code=code)
    if call.status == "completed" and (code or was_killed):
        call.status = "error"


def _read(call: Call, args: dict[str, Any], display: dict[str, Any]) -> None:
    if call.status != "completed":
        return
    start, end, offset, limit = (as_int(args.pop(key, None)) for key in ("start_line", "end_line", "offset", "limit"))
    call.set(first_line=max(start or (offset or 0) + 1, 1))  # The older `offset` counts from 0.
    if shown := _SHOWN.match(call.output):
        start, last, total = map(int, shown.groups())
        wanted = min(end or (start + limit - 1 if limit else total), total)
        text = call.output.partition("--- FILE CONTENT (truncated) ---\n")[2]
        call.set(output=text or None, first_line=start, last_line=last, total_lines=total, truncated=last < wanted)


def _read_many(call: Call, args: dict[str, Any], display: dict[str, Any]) -> None:
    key = "paths" if args.get("paths") else "include"
    call.set(target=", ".join(map(as_str, as_list(args.pop(key, None)))))


def _edit(call: Call, args: dict[str, Any], display: dict[str, Any]) -> None:
    path = first_str(args, "file_path") or first_str(display, "filePath", "fileName")
    changes = changes_from_diff(as_str(display.get("fileDiff")), path)
    old, new = display.get("originalContent"), display.get("newContent")
    if old and isinstance(old, str) and isinstance(new, str):  # The log's own diff ignores changes of white space.
        changes = (change_from_files(path, old, new),)
    if changes:
        is_new = display.get("isNewFile", call.name == "write_file" and not display.get("originalContent"))
        call.set(changes=[replace(change, action="add") if is_new else change for change in changes])
        for key in ("old_string", "new_string", "content"):
            args.pop(key, None)
    if not args.get("allow_multiple"):
        args.pop("allow_multiple", None)
    if call.status == "completed":
        call.output = ""  # It repeats the new text.


def _listing(call: Call, args: dict[str, Any], display: dict[str, Any]) -> None:
    if call.output.startswith("Directory listing for "):
        call.output = call.output.partition("\n")[2]


def _web(call: Call, args: dict[str, Any], display: dict[str, Any]) -> None:
    text, found, listed = call.output.rpartition("\n\nSources:\n")
    matches = [_SOURCE.fullmatch(line) if len(line) < 2000 else None for line in listed.strip().split("\n")]
    if found and all(matches):
        call.set(output=text, sources=[Source(url=match[2], title=match[1]) for match in matches if match])
    if call.output.startswith("Web search results for "):
        call.output = call.output.partition("\n\n")[2]


def _question(call: Call, args: dict[str, Any], display: dict[str, Any]) -> None:
    answers = dig(parse_json(call.output), "answers")
    if answers is not None:
        call.set(questions=parse_questions(args.get("questions"), answers), output="")
    elif is_refusal(call.output, "gemini-cli"):
        call.set(status="declined", output="")


def _subagent(call: Call, args: dict[str, Any]) -> None:
    key = next((key for key in ("prompt", "objective", "request", "question") if as_str(args.get(key))), "")
    call.set(kind="subagent", target=as_str(args.pop(key, "")))
    if report := _REPORT.match(call.output):
        call.output = call.output[report.end() :]
        if call.status == "completed" and report[2] != "GOAL":
            call.status = "interrupted" if report[2] == "ABORTED" else "error"


def _topic(call: Call, args: dict[str, Any], display: dict[str, Any]) -> None:
    call.set(target=as_str(args.pop("title", "")), intent=as_str(args.pop("strategic_intent", "")))
    _no_output(call, args, display)


def _skill(call: Call, args: dict[str, Any], display: dict[str, Any]) -> None:
    call.set(target=as_str(args.pop("name", "")))
    _no_output(call, args, display)


def _no_output(call: Call, args: dict[str, Any], display: dict[str, Any]) -> None:
    """For a result that only repeats the arguments, or holds instructions to the model."""
    if call.status == "completed":
        call.output = ""


_TOOLS = {
    "run_shell_command": _shell,
    "read_file": _read,
    "read_many_files": _read_many,
    "list_directory": _listing,
    "replace": _edit,
    "write_file": _edit,
    "google_web_search": _web,
    "web_fetch": _web,
    "ask_user": _question,
    "update_topic": _topic,
    "activate_skill": _skill,
    "write_todos": _no_output,
}
