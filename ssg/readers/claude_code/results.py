"""What each tool returned, without the words that the harness adds for the model."""

from __future__ import annotations

import re
from typing import Any

from msgspec.structs import replace

from ssg.model import Hunk, Source
from ssg.readers.claude_code.markup import without_injected
from ssg.readers.common.calls.call import Call, parse_questions
from ssg.readers.common.calls.results import refusal_reason, split_exit_code
from ssg.readers.common.calls.tools import tool_kind
from ssg.readers.common.content.tags import inner
from ssg.readers.common.diffs import change_from_content, change_from_files, change_from_hunks
from ssg.readers.common.opening.json_text import parse_json
from ssg.readers.common.values import as_dict, as_int, as_list, as_str, dicts, dig, first_str, without

_CUT = re.compile(r"\.\.\. \[\d+ (?:lines|characters) truncated\] \.\.\.")
_AGENT_ID = re.compile(r"agentId: ([\w-]+)")
_STOPPED = ("[Request interrupted by user", "Interrupted by user")
_SKIPPED = ("Sibling tool call errored", "Cancelled: parallel tool call")
"""The call did not fail itself: another, made at the same time, did."""


def spoken_refusal(output: str) -> str:
    """What the user told the agent to do instead of a call. It starts a turn, so it is a prompt and not an output."""
    text = _unwrapped(output)
    return (refusal_reason(text, "claude-code") or "") if "the user said:\n" in text else ""


def _unwrapped(output: str) -> str:
    text = without_injected(output)
    return inner(text, "tool_use_error", outermost=True) if text.startswith("<tool_use_error>") else text


def apply_result(call: Call, details: dict[str, Any]) -> None:
    """Refine a call that has just got its result."""
    text = _unwrapped(call.output)
    if text.startswith("<persisted-output>"):
        preview = inner(text, "persisted-output", outermost=True).strip("\n")
        text = preview.partition("\nPreview (")[2].partition("\n")[2] or preview
        call.set(truncated=True)
    call.output = text
    if call.status == "error":
        _failure(call)
        return
    if details.get("interrupted") is True:
        call.status = "interrupted"
    if refine := _REFINERS.get(call.name) or _REFINERS.get(tool_kind(call.name)):
        refine(call, details)


def _failure(call: Call) -> None:
    text = call.output
    if (reason := refusal_reason(text, "claude-code")) is not None:
        call.set(status="declined", output="" if spoken_refusal(text) else reason)
        return
    call.output, code = split_exit_code(text, "claude-code")
    call.set(exit_code=code)
    half = call.output[: len(call.output) // 2].strip("\n")
    if code and "\n" in half and call.output.strip("\n") == f"{half}\n\n{half}":  # Some versions give it twice.
        call.output = half
    printed, _, last = call.output.rpartition("\n")
    if last.startswith(_STOPPED) and (code is not None or not printed):
        call.set(status="interrupted", output=printed)
    elif text.startswith(_SKIPPED):
        call.status = "interrupted"


def _read(call: Call, details: dict[str, Any]) -> None:
    file = as_dict(details.get("file"))
    if isinstance(content := file.get("content"), str):
        first_line = max(as_int(file.get("startLine")) or 1, 1)
        call.set(output=content, first_line=first_line, total_lines=as_int(file.get("totalLines")))


def _edit(call: Call, details: dict[str, Any]) -> None:
    hunks = [
        Hunk(
            text="\n".join(
                line for line in map(as_str, as_list(hunk.get("lines"))) if line.startswith((" ", "+", "-"))
            ),
            old_start=as_int(hunk.get("oldStart")),
            new_start=as_int(hunk.get("newStart")),
        )
        for hunk in dicts(details.get("structuredPatch"))
    ]
    path = as_str(dig(call.args, "file_path")) or as_str(details.get("filePath"))
    if path and any(hunk.text for hunk in hunks):
        call.set(changes=[change_from_hunks(path, hunks, "add" if details.get("type") == "create" else "update")])
    elif path and isinstance(content := dig(call.args, "content"), str):
        if isinstance(old := details.get("originalFile"), str):
            call.set(changes=[change_from_files(path, old, content)])
        elif details.get("type") == "update" or call.output.startswith(f"The file {path} has been updated"):
            call.set(changes=[replace(change_from_content(path, content), action="update")])
    if path and call.args:
        call.output = ""  # It only confirms the edit, and quotes the file again.


def _run(call: Call, details: dict[str, Any]) -> None:
    if " truncated] ..." in call.output and _CUT.search(call.output):
        call.set(truncated=True)
    rest, _, last = call.output.rpartition("\n")
    if last.startswith("Shell cwd was reset to "):
        call.output = rest
    elif not rest and last.startswith("Command running in background with ID: "):
        call.output = last.partition(". Output is being written to")[0]


def _acknowledged(call: Call, details: dict[str, Any]) -> None:
    call.output = first_str(parse_json(call.output), "message") or call.output


def _message(call: Call, details: dict[str, Any]) -> None:
    """The harness repeats the recipient and the start of the message under older names."""
    _acknowledged(call, details)
    args = as_dict(call.args)
    if recipient := first_str(args, "to", "recipient"):
        copies = ("to", "recipient", *(("type", "content") if "message" in args else ()))
        call.args = without(args, *copies)
        call.set(intent="Sent a message to", target=recipient)


def _workflow(call: Call, details: dict[str, Any]) -> None:
    if call.output.startswith("Workflow launched"):
        call.set(intent="Started a workflow", target=call.output.partition("\nSummary: ")[2].partition("\n")[0])
        call.output = ""


def _instructions(call: Call, details: dict[str, Any]) -> None:
    if call.output.startswith(("Launching skill: ", "Entered plan mode.")):
        call.output = ""


def _listing(call: Call, details: dict[str, Any]) -> None:
    call.output = call.output.partition("\nNOTE: do any of the files above")[0].rstrip("\n")


def _background_output(call: Call, details: dict[str, Any]) -> None:
    if call.output.startswith(("<status>", "<retrieval_status>")):
        streams = (inner(call.output, tag, outermost=True).strip("\n") for tag in ("stdout", "stderr"))
        text = inner(call.output, "output", outermost=True).strip("\n") if call.name == "TaskOutput" else ""
        text = text or "\n".join(filter(None, streams)) or inner(call.output, "status")
        call.set(exit_code=as_int(inner(call.output, "exit_code")), output=text)


def _web(call: Call, details: dict[str, Any]) -> None:
    if not call.output.startswith("Web search results for query:"):
        return
    sources, kept = {}, []
    for line in call.output.split("\n")[1:]:
        if line.startswith("Links: [") and (links := dicts(parse_json(line.removeprefix("Links: ")))):
            sources |= {as_str(link.get("url")): as_str(link.get("title")) for link in links}
        elif not line.startswith("REMINDER: You MUST include the sources"):
            kept.append(line)
    found = [Source(url=url, title=title) for url, title in sources.items() if url]
    call.set(output="\n".join(kept).strip(), sources=found)


def _plan(call: Call, details: dict[str, Any]) -> None:
    if call.name == "ExitPlanMode" and (plan := as_str(details.get("plan"))):
        call.args = as_dict(call.args) | {"plan": plan}  # As approved: the user may have edited it.
    if call.name in ("ExitPlanMode", "TodoWrite") and call.args:
        call.output = ""


def _question(call: Call, details: dict[str, Any]) -> None:
    asked = dig(call.args, "questions") or details.get("questions")
    answers = details.get("answers") or {
        question.text: re.split(r'"(?:, "|\. You can now| user notes:|$)', rest, maxsplit=1)[0]
        for question in parse_questions(asked)[:20]
        if (rest := call.output.partition(f'"{question.text}"="')[2])
    }
    questions = parse_questions(asked, answers)
    if any(question.answer for question in questions):
        call.set(questions=questions, output="")


def _subagent(call: Call, details: dict[str, Any]) -> None:
    report, found, trailer = f"\n{call.output}".rpartition("\nagentId: ")
    if details.get("status") == "async_launched" or call.output.startswith("Async agent launched"):
        call.output = ""
    elif found and len(trailer) < 1000:
        call.output = report.strip("\n")


def agent_id(output: str, details: dict[str, Any]) -> str:
    """The subagent that a result names."""
    return as_str(details.get("agentId")) or "".join(_AGENT_ID.findall(output[-1500:])[-1:])


_REFINERS = {
    "LS": _listing,
    "BashOutput": _background_output,
    "TaskOutput": _background_output,
    "KillShell": _acknowledged,
    "TaskStop": _acknowledged,
    "SendMessage": _message,
    "Workflow": _workflow,
    "Skill": _instructions,
    "EnterPlanMode": _instructions,
    "read": _read,
    "edit": _edit,
    "run": _run,
    "web": _web,
    "plan": _plan,
    "question": _question,
    "subagent": _subagent,
}


class TaskList:
    """Newer versions change the to-do list one item at a time. The model wants the whole list after each call."""

    _LONGEST = 200

    def __init__(self) -> None:
        self._tasks: dict[str, dict[str, Any]] = {}

    def update(self, call: Call, details: dict[str, Any]) -> list[dict[str, Any]]:
        args = as_dict(call.args)
        number = re.search(r"#(\w+)", call.output[:40])
        key = as_str(args.get("taskId") or dig(details, "task", "id")) or (number[1] if number else call.id)
        task = self._tasks.setdefault(key, {"subject": f"Task {key}"})
        task |= {name: args[name] for name in ("subject", "status") if args.get(name)}
        if task.get("status") == "deleted":
            del self._tasks[key]
        if len(self._tasks) > self._LONGEST:  # Or memory would grow with the square of the log's length.
            del self._tasks[next(iter(self._tasks))]
        return list(self._tasks.values())
