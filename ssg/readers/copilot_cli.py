"""GitHub Copilot CLI: `events.jsonl`, which VS Code also writes, and the output of `--output-format json`.

Left out, besides the events in `_DROPPED`: `transformedContent` (the prompt again, among reminders), `reasoningOpaque`,
`encryptedContent`, `toolTelemetry`, `intentionSummary`, a `detailedContent` that is no diff, the text of a skill, and
calls of `report_intent`, which only sets the status line.
"""

from __future__ import annotations

import re
from collections.abc import Iterator

from msgspec.structs import replace

from ssg.model import File, FileChange, Text, Transcript
from ssg.readers.common.accounting.keys import type_names
from ssg.readers.common.builder import MAX_SUBAGENT_DEPTH, TranscriptBuilder
from ssg.readers.common.calls.call import Call, parse_questions
from ssg.readers.common.calls.results import split_exit_code
from ssg.readers.common.content.media import file_from_base64, file_from_url
from ssg.readers.common.diffs import changes_from_diff, changes_from_patch
from ssg.readers.common.harness import take_line_numbers
from ssg.readers.common.log import Log
from ssg.readers.common.opening.json_text import parse_json
from ssg.readers.common.totals import parse_tokens
from ssg.readers.common.values import Record, as_dict, as_int, as_str, dicts, dig, first, first_str, keyword

_SIGNS = ("session.start", "user.message", "assistant.message")
_SIDE_FILE = "vscode.metadata.json"
_APPENDED = re.compile(r"\n\n<current_datetime>[\dT:.Z+-]+</current_datetime>")
"""Older releases put the time, and any reminders, after what was typed."""
_DROPPED = (
    *("session.", "hook.", "permission.", "skill.", "subagent.", "system.notification", "pending_messages.", "result"),
    *("assistant.turn_", "assistant.message_", "assistant.reasoning", "assistant.streaming_", "assistant.intent"),
    *("assistant.usage", "assistant.idle", "tool.execution_partial_result", "tool.execution_progress", "model."),
    *("assistant.server_tool_progress", "assistant.tool_call_delta", "tool_search.", "external_tool.", "mcp.", "ui."),
    *("user_input.", "elicitation.", "sampling.", "exit_plan_mode.", "auto_mode_switch.", "session_limits_exhausted."),
    *("command.", "commands.", "capabilities.", "factory.", "mcp_app."),
)
"""How the types of events start that repeat others, or hold no conversation."""

DROPPED = """
    type=system.message transformedContent reasoningOpaque encryptedContent toolTelemetry intentionSummary
    detailedContent type=tool.user_requested/arguments name=report_intent taggedFilesEntry binaryResultsForLlm
"""
DROPPED += type_names(_DROPPED, starts=True)
FILTERED = """
    data/result/content data/arguments data/toolRequests/arguments data/error/message type=user.message/data/content
"""


def detect(log: Log) -> bool:
    return log.filename == _SIDE_FILE or any(
        record.get("type") in _SIGNS and isinstance(record.get("data"), dict) for record in log.head[:20]
    )


def read(log: Log) -> Iterator[Transcript]:
    if log.filename == _SIDE_FILE:
        log.side_file = True
        return
    session = _Session(log)
    for line, record in log.records():
        session.add(line, record)
    yield session.finish()


class _Session:
    """The events of subagents lie among the main agent's, so each event is first given to its builder."""

    def __init__(self, log: Log) -> None:
        self._main = TranscriptBuilder(log)
        self._main.note(agent="Copilot CLI")
        self._calls: dict[str, tuple[TranscriptBuilder, Call]] = {}
        self._subagents: dict[str, tuple[TranscriptBuilder, Call]] = {}
        self._started_by: dict[str, str] = {}
        self._shell_escapes: set[str] = set()
        self._unshown: set[str] = set()
        self._assets: dict[str, str] = {}
        """The Base64 of each image, which is logged once and then named by its id."""
        self._folder = ""
        """Where commands start, which may be below the root of the repository."""
        self._uncounted: list[list[int]] = [[]]
        """For each run, the output tokens of the replies that no shutdown counted: it is open, or was killed."""
        self._counted = self._restarts = 0
        """The output tokens at the last shutdown, and how often the count has started again."""

    def add(self, line: int, record: Record) -> None:
        kind, data = keyword(record), as_dict(record.get("data"))
        agent = as_str(record.get("agentId")) or as_str(data.get("parentToolCallId"))
        if kind == "subagent.started" and agent:
            self._started_by[agent] = as_str(data.get("toolCallId"))
        elif kind == "subagent.started":  # Release 1.1 gave all that follows to the subagent, and lost its prompts.
            self._main.log.renumbered = True
        builder = self._builder(self._started_by.get(agent) or agent)
        with builder.record(line, record.get("id"), record.get("timestamp")):
            self._event(builder, record)

    def _event(self, builder: TranscriptBuilder, record: Record) -> None:
        kind, data = keyword(record), as_dict(record.get("data"))
        if kind == "user.message":
            self._prompt(builder, data)
        elif kind == "assistant.message":
            self._reply(builder, data)
        elif kind == "tool.execution_start":
            if as_str(data.get("toolCallId")) not in self._shell_escapes:
                self._call(builder, data)
        elif kind == "tool.execution_complete":
            self._result(builder, data)
        elif kind == "tool.user_requested":
            self._shell_escapes.add(as_str(data.get("toolCallId")))
            builder.notice("shell", as_str(dig(data, "arguments", "command")))
        elif kind in ("session.error", "abort"):
            builder.notice("interrupted" if kind == "abort" else "error", text=as_str(data.get("message")))
            builder.finished = True
        elif kind == "session.compaction_complete" and data.get("success") is not False:
            builder.notice("compaction", text=as_str(data.get("summaryContent")))
        elif kind == "session.binary_asset":
            self._assets[first_str(data, "assetId")] = first_str(data, "data")
        elif kind != "system.message" and not kind.startswith(_DROPPED):
            builder.unknown("event", record.get("type"))
        elif builder is self._main:
            self._note_facts(kind, data)

    def finish(self) -> Transcript:
        for builder, call in reversed(self._subagents.values()):  # A child comes after its parent.
            builder.finished = None  # Its call says how it ended.
            call.nest(builder.finish(agent=as_str(as_dict(call.args).pop("agent_type", ""))))
        if any(self._uncounted) and self._main.totals()["usage"]:  # Without a shutdown, no input is known at all.
            self._main.usage(output=sum(map(sum, self._uncounted)))
            self._main.misses_tokens = True
        return self._main.finish()

    def _builder(self, call_id: str) -> TranscriptBuilder:
        if not call_id:
            return self._main
        if call_id not in self._subagents:
            parent, call = self._calls.get(call_id) or (self._main, self._main.call("task", None, call_id))
            if parent.depth >= MAX_SUBAGENT_DEPTH:
                return parent
            self._subagents[call_id] = parent.child(call_id), call
        return self._subagents[call_id][0]

    def _note_facts(self, kind: str, data: Record) -> None:
        main = self._main
        if kind == "session.resume":
            self._uncounted.append([])
        if kind in ("session.start", "session.resume", "session.context_changed"):
            context = as_dict(data.get("context")) or data
            main.note(id=first_str(data, "sessionId"), agent="Copilot Chat" if "vscodeVersion" in data else "")
            main.note(branch=first_str(context, "branch"), cwd=first_str(context, "gitRoot", "cwd"))
            self._folder = first_str(context, "cwd") or self._folder
            main.note(project=first_str(context, "repository").rpartition("/")[2])
        elif kind == "session.title_changed":
            main.note(title=first_str(data, "title"))
        elif kind == "system.message" and "system_prompt" not in main.facts:
            main.note(system_prompt=first_str(data, "content"))
        elif kind == "session.shutdown" and (metrics := as_dict(data.get("modelMetrics"))):
            self._count_tokens({model: dig(each, "usage") for model, each in metrics.items()})

    def _count_tokens(self, usages: Record) -> None:
        """Only a shutdown counts input tokens, those of subagents among them.

        After a resume, older releases count from zero and newer ones count on. The replies' own tokens tell which.
        """
        output, replies = sum(parse_tokens(usage).output for usage in usages.values()), self._uncounted[-1]
        if output < self._counted + sum(replies):
            self._restarts += 1
        elif self._counted and replies and not any(replies):
            self._main.misses_tokens = True
        for model, usage in usages.items():
            self._main.count_tokens(usage, f"{self._restarts}:{model}")
        self._counted = output
        replies.clear()

    def _prompt(self, builder: TranscriptBuilder, data: Record) -> None:
        source = as_str(data.get("source"))
        if builder.depth or data.get("isAutopilotContinuation") or source.startswith("skill-"):
            return
        text = _APPENDED.split(as_str(data.get("content")))[0]
        if source not in ("", "user"):
            builder.notice("task", "A message that the user did not type", text)
            return
        builder.user([Text(text=text), *map(self._file, dicts(data.get("attachments")))])
        if text.startswith("<skill-context "):
            builder.prompt_to_notice("task", "A skill was loaded")
        builder.finished = False

    def _file(self, item: Record) -> File:
        name, media_type = first_str(item, "displayName", "title"), first_str(item, "mimeType")
        if data := first_str(item, "data") or self._assets.get(first_str(item, "assetId")):
            return file_from_base64(data, name, media_type)
        return file_from_url(first(item, "path", "filePath", "url"), name, media_type)

    def _reply(self, builder: TranscriptBuilder, data: Record) -> None:
        requests = dicts(data.get("toolRequests"))
        builder.model(data.get("model"))
        self._uncounted[-1].append(as_int(data.get("outputTokens")) or 0)
        builder.thinking(as_str(data.get("reasoningText")))
        builder.text(as_str(data.get("content")), final=data.get("phase") == "final_answer")
        builder.finished = not requests
        for request in requests:
            self._call(builder, request, repeats=False)

    def _call(self, builder: TranscriptBuilder, data: Record, *, repeats: bool = True) -> None:
        call_id, name = as_str(data.get("toolCallId")), first_str(data, "name", "toolName")
        if name == "report_intent":
            self._unshown.add(call_id)
        elif not (repeats and builder.find(call_id)):
            args = data.get("arguments")
            args = as_dict(parse_json(args)) or args
            if name == "exit_plan_mode" and "summary" in as_dict(args):
                as_dict(args)["plan"] = as_dict(args).pop("summary")
            if name in ("bash", "powershell") and self._folder != self._main.facts.get("cwd", ""):
                as_dict(args).setdefault("cwd", self._folder)
            self._calls[call_id] = builder, builder.call(name, args, call_id)

    def _result(self, builder: TranscriptBuilder, data: Record) -> None:
        call_id, result = as_str(data.get("toolCallId")), data.get("result")
        output = first_str(result, "content") or first_str(data.get("error"), "message") or first_str(data, "error")
        if call_id in self._shell_escapes:
            builder.complete_notice("shell", output)
        elif call_id not in self._unshown:
            files = [self._file(item) for item in dicts(dig(result, "binaryResultsForLlm"))]
            call = builder.result(call_id, output, error=data.get("success") is False, files=files)
            call.read_ending()
            if call.status == "completed":
                self._refine(builder, call, first_str(result, "detailedContent"))

    def _refine(self, builder: TranscriptBuilder, call: Call, detail: str) -> None:
        args = as_dict(call.args)
        if call.known_kind == "edit":
            call.set(changes=_numbered_changes(call, detail), output="")
        elif call.known_kind == "read":
            take_line_numbers(call, ".")
        elif call.name in ("read_bash", "read_powershell"):  # The command that it asks after may have ended.
            call.output, code = split_exit_code(call.output)
            call.set(exit_code=code)
        elif call.name == "ask_user":
            answer = call.output.removeprefix("User selected: ").removeprefix("User responded: ")
            call.set(questions=parse_questions([args], [answer]), output="")
            args.pop("choices", None)
        elif call.name == "skill":
            call.output = ""
        elif call.name == "task_complete":
            call.output = ""
            builder.text(as_str(args.pop("summary", "")), final=True)
            builder.finished = True


def _numbered_changes(call: Call, diff: str) -> list[FileChange] | None:
    """The result's diff has the line numbers, and the arguments have the paths as they really are."""
    if call.name == "create":
        return None
    numbered = changes_from_diff(diff, first_str(call.args, "path"))
    asked = changes_from_patch(as_str(call.args) or first_str(call.args, "input")) or numbered
    if not numbered or len(asked) != len(numbered):
        return None
    return [
        replace(made, path=wanted.path, action=wanted.action, moved_to=wanted.moved_to)
        if wanted.path.replace("\\", "/").endswith(made.path.rpartition("/")[2])
        else wanted
        for wanted, made in zip(asked, numbered, strict=True)
    ]
