"""`ui_messages.json`: what the panel showed. Results are in the next request to the model, where that was kept."""

from __future__ import annotations

from itertools import zip_longest

from ssg.model import Text, Transcript
from ssg.readers.cline.api import note_environment
from ssg.readers.cline.calls import ANSWERS, add_call, answer, heading, refusal
from ssg.readers.common.builder import TranscriptBuilder
from ssg.readers.common.calls.call import Call
from ssg.readers.common.calls.tools import tool_kind
from ssg.readers.common.content.media import file_from_url
from ssg.readers.common.diffs import changes_from_diff
from ssg.readers.common.log import Log
from ssg.readers.common.opening.json_text import parse_json
from ssg.readers.common.totals import Totals, parse_tokens
from ssg.readers.common.values import Record, as_dict, as_list, dicts, dig, first_str, keyword, parse_time, without

SILENT = (
    *("checkpoint_created", "checkpoint_saved", "task_progress", "resume_completed_task", "api_req_finished"),
    *("api_req_retried", "api_req_retry_delayed", "api_req_rate_limit_wait", "error_retry", "api_req_deleted"),
    *("deleted_api_reqs", "mcp_server_request_started", "shell_integration_warning", "user_feedback_diff"),
    *("auto_approval_max_req_reached", "load_mcp_documentation", "hook", "hook_status", "hook_output_stream"),
)
_OUTPUTS = (
    "command_output",
    "mcp_server_response",
    "codebase_search_result",
    "subtask_result",
    "browser_action_result",
)
_LISTINGS = ("list_files", "search_files", "list_code_definition_names")
"""The tools whose `content` is their result."""
_ERRORS = ("error", "diff_error", "api_req_failed", "mistake_limit_reached", "rooignore_error", "clineignore_error")
_TOOLS = {
    **dict.fromkeys(("listFilesTopLevel", "listFilesRecursive"), "list_files"),
    "readFile": "read_file",
    "newFileCreated": "write_to_file",
    "editedExistingFile": "replace_in_file",
    "appliedDiff": "apply_diff",
    "searchFiles": "search_files",
    "codebaseSearch": "codebase_search",
    "listCodeDefinitionNames": "list_code_definition_names",
    "updateTodoList": "update_todo_list",
    "webFetch": "web_fetch",
    "newTask": "new_task",
    "switchMode": "switch_mode",
}
_FOR_THE_PANEL = ("isOutsideWorkspace", "isProtected", "operationIsLocatedInWorkspace", "diffStats", "originalContent")


def _kind(record: Record) -> str:
    return keyword(record, "say") or keyword(record, "ask")


def _fields(record: Record) -> Record:
    return as_dict(parse_json(record.get("text")))


def totals(log: Log) -> Record:
    """The start, cost and tokens of a task, which the other file may lack."""
    counted = Totals()
    for _, record in log.peek_records():
        request = _fields(record) if _kind(record) == "api_req_started" else as_dict(record.get("contextCondense"))
        tokens = parse_tokens(request)
        # Roo Code, which names the protocol, may count the cache within the input.
        is_within = "apiProtocol" in request and tokens.input >= tokens.cache_read + tokens.cache_write
        counted.count_tokens(request, cache="within" if is_within else "apart")
        counted.cost(request.get("cost"))
    found, started = counted.totals(), parse_time(log.first_record.get("ts"))
    return {"cost": round(found["cost"] or 0, 8) or None, "usage": found["usage"], "started": started}


def transcript(log: Log) -> Transcript:
    records = list(log.records())
    upcoming, requests = "", []
    for _, record in reversed(records):
        upcoming = first_str(_fields(record), "request") if _kind(record) == "api_req_started" else upcoming
        requests.append(upcoming)
    builder = TranscriptBuilder(log)
    builder.note(agent="Cline")
    panel = _Panel(builder)

    def add(record: Record) -> None:
        kind = _kind(record)
        panel.add("task" if kind == "text" and record is records[0][1] else kind, record, requests.pop())

    builder.add_records(records, add, key="ts", time="ts")
    panel.close_output()
    return builder.finish(**totals(log))


class _Panel:
    def __init__(self, builder: TranscriptBuilder) -> None:
        self.builder = builder
        self._waiting: list[Call] = []
        """The calls since the last request."""
        self._output: list[str] = []

    def add(self, kind: str, record: Record, request: str) -> None:
        """`request` is the next that goes to the model."""
        builder, text = self.builder, first_str(record, "text")
        builder.model(dig(record, "modelInfo", "modelId"))
        if kind in ("task", "user_feedback"):
            self._prompt(text, as_list(record.get("images")), request)
        elif kind == "text":
            builder.text(text)
        elif kind == "reasoning":
            builder.thinking(text or first_str(record, "reasoning"))
        elif kind == "completion_result" or kind in ANSWERS:
            builder.text(first_str(_fields(record), "response") or text.removesuffix("HAS_CHANGES"), final=True)
            builder.finished = True
        elif kind == "api_req_started":
            self._request(request, _fields(record))
        elif kind in _OUTPUTS and self._waiting:
            self._output.append(text)
        elif kind in _ERRORS and self._waiting:
            builder.result(self._waiting[-1], text, error=True)
        elif kind in _ERRORS:
            builder.notice("error", text=text)
        elif kind == "resume_task":
            self.close_output()
            for call in self._waiting:  # The next request may yet hold its result.
                call.status = call.status or "interrupted"
        elif kind == "condense_context":
            builder.notice("compaction", text=first_str(record.get("contextCondense"), "summary"))
        elif call := _call_in(kind, record):
            self._call(*call)
        elif kind not in (*SILENT, *_OUTPUTS):
            builder.unknown("message", kind)

    def _prompt(self, text: str, images: list[object], request: str) -> None:
        call, opening = self._waiting[-1] if self._waiting else None, heading(request)
        if call and call.known_kind == "question":
            answer(call, f"<answer>{text}</answer>")
            text = ""
        elif call and opening and refusal(request[opening.end() :]) == text.strip():
            text = ""  # It will be the call's output.
        self.builder.user([Text(text=text), *map(file_from_url, images)])

    def _call(self, name: str, args: Record) -> None:
        if name == "finishTask":
            return
        self.close_output()
        self.builder.finished = False
        shown = first_str(args, "content") if name in _LISTINGS else ""
        diff = first_str(args, "diff", "content")
        if name == "replace_in_file":
            args["diff"] = diff
        if name == "new_task":
            args["message"] = args.get("content")
        if name != "write_to_file" and name in _TOOLS.values():
            args.pop("content", None)  # Of a read, it is the path again.
        call = add_call(self.builder, name, args)
        call.output = shown
        if name == "write_to_file" and diff.startswith(("@@ ", "--- ", "Index: ", "====")):
            call.set(changes=changes_from_diff(diff, first_str(args, "path")) or None)
        self._waiting.append(call)

    def close_output(self) -> None:
        if self._output and (call := self._waiting[-1]).status is None:
            call.output = "".join(text if text.endswith("\n") else f"{text}\n" for text in self._output if text)
        self._output = []

    def _request(self, request: str, fields: Record) -> None:
        results, found, details = request.rpartition("\n\n<environment_details>")
        note_environment(self.builder, details)
        if "apiProtocol" in fields:
            self.builder.note(agent="Roo Code")
        self.close_output()
        results = results if found else request
        if not self._waiting and (opening := heading(results)) and opening[1] not in ANSWERS:
            self._waiting.append(call := self.builder.call(opening[1]))  # It failed before it could be shown.
            call.set(target=(opening[2] or "").removeprefix("for '").removesuffix("'").removeprefix("undefined"))
        for call, following in zip_longest(self._waiting, self._waiting[1:]):
            if (opening := heading(results)) and tool_kind(opening[1]) == tool_kind(call.name):
                end = results.find(f"\n\n[{following.name}", opening.end()) if following else -1
                end = len(results) if end < 0 else end
                answer(call, results[opening.end() : end])
                results = results[end + 2 :]
            call.set(status=call.status or "completed")
        self._waiting = []
        if failure := first_str(fields, "streamingFailedMessage"):
            self.builder.notice("error", text=failure)


def _call_in(kind: str, record: Record) -> tuple[str, Record] | None:
    """The tool and arguments of a message that shows a call, as the model would have written them."""
    text, fields = first_str(record, "text"), _fields(record)
    if kind == "command":
        return "execute_command", {"command": text.removesuffix("REQ_APP")}
    if kind == "followup":
        offered = fields.get("options") or [first_str(item, "answer") for item in dicts(fields.get("suggest"))]
        return "ask_followup_question", {"question": first_str(fields, "question") or text, "options": offered}
    if kind == "use_mcp_server":
        names = {"server_name": fields.get("serverName"), "tool_name": fields.get("toolName") or fields.get("uri")}
        return "use_mcp_tool", names | {"arguments": fields.get("arguments")}
    if kind in ("browser_action", "browser_action_launch"):
        return "browser_action", fields or {"url": text}
    if kind != "tool":
        return None
    name = first_str(fields, "tool")
    if name == "readFile":
        fields = without(fields, "reason")
    shown = without(fields, *_FOR_THE_PANEL, "tool")
    args = {"files" if key == "batchFiles" else key: value for key, value in shown.items()}
    return _TOOLS.get(name, name), args
