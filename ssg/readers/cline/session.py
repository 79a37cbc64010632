"""`ID.messages.json`: Anthropic's messages, with tools that take several files, commands or queries in one call.

Each of those is a call of its own here. The title and the folder are in `ID.json`, beside it.
"""

from __future__ import annotations

import re
from typing import Any

from ssg.model import File, Text, ToolKind, Transcript
from ssg.readers.common.builder import TranscriptBuilder
from ssg.readers.common.calls.call import Call, parse_questions
from ssg.readers.common.content.blocks import add_blocks, content_blocks, split_content, user_parts
from ssg.readers.common.diffs import change_from_content
from ssg.readers.common.harness import take_line_numbers, without_reminders
from ssg.readers.common.log import Log
from ssg.readers.common.opening.json_text import parse_json
from ssg.readers.common.reads import shell_command
from ssg.readers.common.values import Record, as_dict, as_list, as_str, dicts, dig, first, first_str, keyword, without

_SUFFIX = ".messages.json"
_BATCHES: dict[str, tuple[ToolKind, str, tuple[str, ...]]] = {
    "read_files": ("read", "path", ("files", "paths", "file_paths")),
    "run_commands": ("run", "command", ("commands",)),
    "search_codebase": ("search", "query", ("queries",)),
    "fetch_web_content": ("web", "url", ("requests",)),
}
"""Of each tool: its kind, what an item is if it is a bare string, and where the list of items may be."""
_FROM_CLINE = (
    *("auto_compaction", "manual_compaction", "compaction_summary", "compaction_budget_emergency"),
    *("completion_reminder", "loop_detection_notice", "mistake_stop_notice", "recovery_notice"),
)
"""The kinds of message that Cline writes in the user's role."""
_CONTINUATIONS = ("[TASK RESUMPTION]", "The user approved switching to act mode. Continue with")
_WRAPPER = re.compile(r"<mode_notice>[^<]*</mode_notice>|</?user_input\b[^<>]*>|</user_command>")
_EXITED = re.compile(r"\[Command exited with code (-?\d{1,10})\]\n?")
_SHOWN = re.compile(r"\n\n\[Showing lines \d+-\d+ of .*\]\s*\Z")


def is_session(log: Log) -> bool:
    document = log.first_record
    return isinstance(document.get("messages"), list) and {"version", "updated_at", "sessionId"} <= document.keys()


def is_side_file(log: Log) -> bool:
    """The session's description, or the shortened copy of it that the model is given."""
    return log.filename.endswith(".json") and log.exists(log.stem.removesuffix(".compaction") + _SUFFIX)


def transcript(log: Log, document: Record, line: int) -> Transcript:
    builder = TranscriptBuilder(log)
    messages = ((line, message) for message in as_list(document.get("messages")))
    builder.add_records(messages, _Session(builder).add, time="ts")
    about = log.first_record_of(f"{log.filename.removesuffix(_SUFFIX)}.json")
    if keyword(document, "agent") in ("subagent", "teammate"):
        lead = log.open(first_str(document, "sessionId").partition("__")[0] + _SUFFIX)
        log.parents, log.lacks_session = [lead] if lead else [], lead is None
    return builder.finish(
        agent="Cline",
        id=first_str(document, "sessionId"),
        title=first_str(about.get("metadata"), "title").strip(),
        cwd=first_str(about, "cwd", "workspace_root"),
        system_prompt=first_str(document, "system_prompt"),
    )


class _Session:
    def __init__(self, builder: TranscriptBuilder) -> None:
        self._builder = builder
        self._calls: dict[str, list[Call]] = {}

    def add(self, message: Record) -> None:
        role, blocks = keyword(message, "role"), content_blocks(message.get("content"))
        if role == "assistant":
            self._reply(message, blocks)
        elif role == "user":
            self._user(message, blocks)
        else:
            self._builder.unknown("message", message.get("role"))

    def _reply(self, message: Record, blocks: list[Record]) -> None:
        builder = self._builder
        builder.model(dig(message, "modelInfo", "id"))
        builder.count_tokens(message.get("metrics"))
        builder.cost(dig(message, "metrics", "cost"))
        builder.finished = not any(keyword(block) == "tool_use" for block in blocks)
        for block in blocks:
            if keyword(block) == "tool_use":
                self._calls[first_str(block, "id")] = self._call(first_str(block, "name"), block.get("input"))
            else:
                add_blocks(builder, block)

    def _call(self, name: str, args: Any) -> list[Call]:
        builder = self._builder
        if name not in _BATCHES:
            return [builder.call(name, args, kind="edit" if name == "editor" else None)]
        kind, bare, keys = _BATCHES[name]
        listed = first(args, *keys) or args
        items = [_arguments(item, bare) for item in as_list(listed) or [listed]]
        calls = [builder.call(name, items[0], kind=kind)]
        with builder.keeping_anchors():
            return calls + [builder.call(name, item, kind=kind) for item in items[1:]]

    def _user(self, message: Record, blocks: list[Record]) -> None:
        builder, said = self._builder, list[Text | File]()
        for block in blocks:
            if keyword(block) == "tool_result":
                self._results(block)
            elif keyword(block) == "file":
                said.append(File(name=first_str(block, "path"), text=first_str(block, "content")))
            else:
                said += without_reminders(user_parts(builder, block))
        text = "\n\n".join(_as_typed(part.text) for part in said if isinstance(part, Text))
        if not any(isinstance(part, File) or part.text.strip() for part in said):
            return
        builder.user(said)
        builder.finished = False
        kind, shown_as = (keyword(message.get("metadata"), key) for key in ("kind", "displayRole"))
        if kind in _FROM_CLINE and "compaction" in kind:
            builder.prompt_to_notice("compaction", "", text)
        elif kind in _FROM_CLINE or shown_as in ("system", "status", "error") or text.startswith(_CONTINUATIONS):
            builder.prompt_to_notice("task", "A message that the user did not type", text)
        else:
            builder.reword_prompt(_as_typed)

    def _results(self, block: Record) -> None:
        """A result for each item or, as when the user refuses the call, one for all."""
        content = parse_json(block.get("content")) or block.get("content")
        results = [item for item in dicts(content) or [as_dict(content)] if "success" in item and "query" in item]
        calls = self._calls.pop(first_str(block, "tool_use_id"), None) or [self._builder.call(first_str(block, "name"))]
        if len(results) != len(calls):
            whole = first_str(content, "error") or block.get("content")
            results = [{"result": whole, "success": not block.get("is_error")} for _ in calls]
        for call, result in zip(calls, results, strict=True):
            output, files = split_content(first(result, "result", "error") or "")
            self._builder.result(call, output, error=not result["success"], files=files)
            _refine(call)


def _arguments(item: Any, bare: str) -> Record:
    if not isinstance(item, dict):
        return {bare: item}
    if "args" in item:  # A program that is run without a shell.
        return {"command": shell_command([item.get("command"), *as_list(item["args"])])}
    return without(item, "start_line", "end_line")


def _as_typed(text: str) -> str:
    return re.sub(r'<user_command slash="([^"<>]*)">', r"/\1 ", _WRAPPER.sub("", text)).strip()


def _refine(call: Call) -> None:
    args = as_dict(call.args)
    if call.status == "error" and re.match(r'Tool "[^"]*" was denied by user', call.output):
        call.set(status="declined", output="")
    elif call.kind == "run" and (exited := _EXITED.match(call.output)):
        call.set(exit_code=int(exited[1]), output=call.output[exited.end() :])
    elif call.status != "completed":
        return
    elif call.kind == "read":
        call.output = _SHOWN.sub("", call.output)
        take_line_numbers(call, " |")
    elif call.name == "ask_question":
        call.set(questions=parse_questions([args], [call.output]), output="")
    elif call.known_kind == "edit":
        if call.output.startswith("File created successfully"):
            call.set(changes=[change_from_content(first_str(args, "path"), as_str(args.get("new_text")))])
        call.output = ""
