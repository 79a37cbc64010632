"""Coder's own tools. Their results are objects written for the model, and some refer to earlier calls."""

from __future__ import annotations

from ssg.readers.common.calls.call import Call
from ssg.readers.common.calls.tools import tool_kind
from ssg.readers.common.opening.json_text import parse_json
from ssg.readers.common.values import Record, as_dict, as_str, dicts, first, first_str, to_text, without

_LABELS = {
    "message_agent": "Sent a message to",
    "interrupt_agent": "Interrupted a subagent",
    "process_output": "Checked a background task",
    "process_signal": "Stopped a background task",
    "process_list": "Listed the background tasks",
    "read_skill": "Used a skill",
    "advisor": "Asked the advisor",
    "find_tools": "Looked up tools",
}
_ABOUT_SUBAGENTS = ("wait_agent", "message_agent", "close_agent", "interrupt_agent")
_TEXT = {"read_skill": "body", "advisor": "advice", "process_signal": "message"}
"""The key of a result that holds all that a reader needs of it."""
_MAX_PLANS = 20


def error_text(error: object) -> str:
    """An error is a string in older chats, and an object in newer ones."""
    return as_str(error) or "\n".join(filter(None, (first_str(error, "message"), first_str(error, "detail"))))


class Tools:
    """The tools of one chat."""

    def __init__(self) -> None:
        self._processes: dict[str, Call] = {}
        self._written: dict[str, tuple[int, str]] = {}
        """The Markdown files whose whole text is known, each with the turn in which it was written."""

    def refine(self, call: Call, result: Record) -> None:
        args = as_dict(parse_json(call.args) or call.args)
        if call.name in _LABELS and not args.get("model_intent"):
            call.set(intent=_LABELS[call.name])
        if call.name in ("execute", "process_output"):
            self._process(call, args, result)
        elif call.name in _ABOUT_SUBAGENTS or tool_kind(call.name) == "subagent":
            _subagent(call, args, result)
        elif call.status != "completed":
            return
        elif call.name in ("write_file", "edit_files"):
            self._write(call, args)
        elif call.name == "propose_plan":
            self._plan(call, args, result)
        elif call.name == "ask_user_question" and "questions" in result and not result.get("answers"):
            call.args, call.output = {"questions": result["questions"]} | args, ""  # The answer is the next prompt.
        elif isinstance(text := result.get(_TEXT.get(call.name, "")), str):
            call.output = text
            if call.name == "read_skill":
                call.args = without(args, "name")
                call.set(target=first_str(args, "name") or first_str(result, "name"))

    def _process(self, call: Call, args: Record, result: Record) -> None:
        """Each result has an exit code, which means nothing while the command runs or if it never started."""
        command = first_str(args, "command")
        self._written = {path: file for path, file in self._written.items() if path.rpartition("/")[2] not in command}
        if "exit_code" not in result:
            return
        process = first_str(result, "background_process_id")
        running = process or result.get("running") or first_str(result, "note").startswith("process is still running")
        if running or (result.get("error") and result["exit_code"] in (0, -1)):
            call.fields.pop("exit_code", None)
        if call.name == "execute" and process:
            self._processes[process] = call
        elif call.name == "process_output" and call.status != "interrupted":
            call.output = "\n".join(filter(None, (first_str(result, "output"), first_str(result, "error"))))
            if "exit_code" in call.fields and (started := self._processes.get(first_str(args, "process_id"))):
                started.seen_to_exit(call)

    def _write(self, call: Call, args: Record) -> None:
        path = first_str(args, "path")
        if call.name == "write_file" and path.lower().endswith(".md"):
            self._written[path] = (call.turn, first_str(args, "content"))
            if len(self._written) > _MAX_PLANS:
                del self._written[next(iter(self._written))]
        for file in dicts(args.get("files")) or [args]:
            for edit in dicts(file.get("edits")):
                self._edit(first_str(edit, "path") or first_str(file, "path"), edit)

    def _edit(self, path: str, edit: Record) -> None:
        """Coder also matches loosely. After any edit but a plain one the text is unknown."""
        turn, text = self._written.pop(path, (0, ""))
        old, new = first_str(edit, "old_text", "search"), first_str(edit, "new_text", "replace")
        if old and text.count(old) == 1:
            self._written[path] = (turn, text.replace(old, new))

    def _plan(self, call: Call, args: Record, result: Record) -> None:
        if "plan" in args or not (path := first_str(result, "path") or first_str(args, "path")):
            return
        turn, text = self._written.get(path, (0, ""))
        call.args, call.output = without(args, "path") | {"plan": text if turn == call.turn else None}, ""
        call.set(target=path)


def _subagent(call: Call, args: Record, result: Record) -> None:
    if "chat_id" not in result or call.status != "completed":
        return
    if call.name in _ABOUT_SUBAGENTS and (title := first_str(result, "title")):
        call.args = without(args, "chat_id")
        call.set(target=title)
    call.output = to_text(first(result, "report")) or ("Timed out." if result.get("timed_out") else "")
    if result.get("status") == "error" and call.name == "wait_agent":
        call.set(status="error", output="\n\n".join(filter(None, (error_text(result.get("last_error")), call.output))))
