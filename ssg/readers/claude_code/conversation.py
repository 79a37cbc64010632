"""Lines to messages, for a session and for each of its subagents."""

from __future__ import annotations

from typing import Any

from ssg.model import File, NoticeKind, Text, Transcript, UserPart
from ssg.readers.claude_code import markup
from ssg.readers.claude_code.background import OUTCOMES, Background
from ssg.readers.claude_code.entry import Entry
from ssg.readers.claude_code.outside_edits import OutsideEdits
from ssg.readers.claude_code.results import TaskList, agent_id, apply_result, spoken_refusal
from ssg.readers.claude_code.session import session_id
from ssg.readers.claude_code.subagents import CALLS, Delegation, Subagent, Subagents
from ssg.readers.common.builder import MAX_SUBAGENT_DEPTH, TranscriptBuilder
from ssg.readers.common.calls.call import Call, parse_todos
from ssg.readers.common.content.blocks import add_blocks, content_blocks, error_message, split_content, user_parts
from ssg.readers.common.content.tags import inner
from ssg.readers.common.totals import parse_tokens
from ssg.readers.common.values import as_dict, as_list, as_str, dig, first_str

_DENIALS = {"user-rejected": "declined", "interrupted": "interrupted"}
_TASK_KEYS = ("task_id", "tool_use_id", "status", "summary")


class Conversation:
    def __init__(self, builder: TranscriptBuilder, subagents: Subagents) -> None:
        self._builder, self._subagents = builder, subagents
        self._session = ""
        self._queued: list[UserPart] = []
        self._has_reply = False
        self._calls: dict[tuple[str, str], Call] = {}
        self._delegations: dict[str, Delegation] = {}
        self._background: dict[str, Call] = {}
        self._commands = Background()
        self._tasks = TaskList()
        self._outside_edits = OutsideEdits()
        self._request = ""
        """The argument of the slash command that was the last prompt."""

    def add_all(self, entries: list[Entry]) -> None:
        builder = self._builder
        for entry in entries:
            with builder.record(entry.line, entry.uuid, entry.record.get("timestamp")):
                self._mark_new_session(entry.record)
                if entry.kind == "assistant":
                    self._assistant(entry)
                elif entry.kind == "system":
                    self._system(entry)
                elif entry.kind == "result":
                    self._result(entry.record)
                elif entry.kind != "superseded":
                    self._user(entry)
                for message in entry.absorbed:
                    with builder.keeping_anchors(message.record.get("timestamp")):
                        self._prompt(self._typed_parts(message), message)

    def finish(self, **fields: Any) -> Transcript:
        builder = self._builder
        builder.pair_early_results()
        if builder.depth < MAX_SUBAGENT_DEPTH:  # Those that lie deeper are adopted at the top instead.
            for call, subagent in self._subagents.claim(list(self._delegations.values())):
                self._read_subagent(call, subagent)
        if builder.depth == 0:
            self._adopt(self._subagents.unclaimed())
        return builder.finish(**fields)

    def _mark_new_session(self, record: dict[str, Any]) -> None:
        session = session_id(record)
        if session and self._session not in ("", session) and not first_str(record, "parentUuid", "logicalParentUuid"):
            self._builder.notice("session")
        self._session = session or self._session

    # The agent

    def _assistant(self, entry: Entry) -> None:
        builder, message = self._builder, as_dict(entry.record.get("message"))
        self._queued, self._has_reply, self._request = [], True, ""
        if entry.record.get("isApiErrorMessage") or entry.record.get("error"):
            builder.notice("error", text=error_message(entry.text))
            self._builder.finished = True
            return
        builder.model(message.get("model"))
        if usage := as_dict(message.get("usage")):
            # What was sent tells replies apart where a publisher has blanked their ids.
            tokens = parse_tokens(usage)
            key = f"{as_str(message.get('id')) or entry.uuid}:{tokens.with_cache}:{tokens.cache_read}"
            builder.usage(key, tokens.with_cache, tokens.cache_read, tokens.output)
            for place, advisor in enumerate(usage.get("advisors", ())):
                builder.model(advisor.get("model"))
                builder.count_tokens(advisor, f"{as_str(message.get('id')) or entry.uuid}:{place}", cache="apart")
        stop_reason = message.get("stop_reason")
        self._builder.finished = True if stop_reason == "end_turn" else False if stop_reason == "tool_use" else None
        for block in content_blocks(entry.content):
            if block.get("type") == "tool_use":
                self._call(entry, block)
            elif block.get("text") not in markup.FILLER:
                add_blocks(builder, block)
        if stop_reason == "end_turn":
            builder.mark_final()

    def _call(self, entry: Entry, block: dict[str, Any]) -> None:
        call_id = as_str(block.get("id"))
        call = self._builder.call(as_str(block.get("name")), block.get("input"), call_id)
        self._calls[entry.uuid, call_id] = call
        if call.name in CALLS:
            self._delegations[call.id] = Delegation(call, call_id)

    def _tool_result(self, entry: Entry, block: dict[str, Any], details: dict[str, Any]) -> None:
        call_id = as_str(block.get("tool_use_id"))
        output, files = split_content(block.get("content"))
        # A result also names the line of its call, which settles the matter where ids repeat.
        known = self._calls.pop((first_str(entry.record, "sourceToolAssistantUUID", "parentUuid"), call_id), None)
        pair = known if known and known.status is None and entry.uuid else call_id

        def refine(call: Call) -> None:
            if delegation := self._delegations.get(call.id):
                delegation.agent_id = agent_id(output, details)
                self._background[delegation.agent_id or call_id] = call
                self._outside_edits.forget()
            apply_result(call, details)
            self._outside_edits.note(call, details)
            if call.status == "error":
                call.set(status=_DENIALS.get(as_str(entry.record.get("toolDenialKind"))))
            self._commands.note_result(call, call_id, details)
            if call.name in ("TaskCreate", "TaskUpdate") and call.status == "completed":
                call.set(todos=parse_todos(self._tasks.update(call, details)), output="")

        self._builder.result(pair, output, error=bool(block.get("is_error")), files=files, refine=refine)
        if block.get("is_error") and (said := spoken_refusal(output)):
            self._builder.user(said)
            if choice := markup.choice_in_dialog(said):
                self._builder.prompt_to_notice("info", *choice)
        self._builder.finished = None

    # The user's lines, most of which the user did not type

    def _user(self, entry: Entry) -> None:
        builder, record = self._builder, entry.record
        results = entry.blocks("tool_result")
        for block in results:
            self._tool_result(entry, block, entry.details if len(results) == 1 else {})
        if record.get("isCompactSummary"):
            self._detail("compaction", markup.compaction_summary(entry.text))
            return
        if record.get("isMeta") or record.get("isSynthetic") or dig(record, "attachment", "isMeta"):
            if entry.is_from_peer:
                with builder.keeping_anchors():
                    self._prompt([Text(text=entry.text)], entry)
            return
        parts = self._typed_parts(entry)
        # A prompt that was queued may be logged again when it is delivered.
        if parts and not (entry.kind == "user" and parts == self._queued):
            self._prompt(parts, entry)
            self._builder.finished, self._has_reply = None, False
        if parts:
            self._queued = parts if entry.kind == "queued" else []

    def _typed_parts(self, entry: Entry) -> list[UserPart]:
        """The parts of a prompt. What else the line holds is added as notices."""
        parts: list[UserPart] = []
        blocks = [block for block in content_blocks(entry.content) if block.get("type") != "tool_result"]
        for part in user_parts(self._builder, blocks):
            if isinstance(part, File):
                parts.append(part)
            elif (kind := _kind(text := markup.without_injected(part.text), entry.record)) == "prompt":
                parts.append(Text(text=text))
            else:
                self._notice(kind, text)
        return parts

    def _prompt(self, parts: list[UserPart], entry: Entry) -> None:
        self._builder.user(parts)
        if entry.is_from_peer:
            sender = first_str(entry.origin, "name")
            self._builder.prompt_to_notice("task", *markup.peer_message(entry.text, sender))
        else:
            self._builder.reword_prompt(markup.as_typed)

    def _command(self, line: str) -> None:
        builder = self._builder
        self._request = markup.request_in(line)
        if self._request:
            builder.command_prompt(markup.as_typed(line))
        else:
            builder.notice("command", *markup.title_and_rest(line))

    def _command_output(self, text: str) -> None:
        """That of a request is left out where it only says the request again."""
        request, self._request = self._request, ""
        if not request:
            self._detail("command", text)
        elif text and not text.rstrip().endswith(request):
            with self._builder.keeping_anchors():
                self._builder.notice("command", text=text)

    def _notice(self, kind: str, text: str) -> None:
        builder = self._builder
        if kind == "command":
            self._command(markup.command_line(text))
        elif kind == "shell":
            builder.notice("shell", *markup.title_and_rest(inner(text, "bash-input", outermost=True)))
        elif kind == "command-output":
            self._command_output(markup.streams(text, "local-command"))
        elif kind == "shell-output":
            self._detail("shell", markup.unescaped(markup.streams(text, "bash")))
        elif kind == "task":
            self._task_ended(text)
        elif kind == "interrupted":
            builder.notice("interrupted")
            self._builder.finished = True

    def _detail(self, kind: NoticeKind, text: str) -> None:
        """Text that belongs to the notice before it."""
        notice = self._builder.last_notice
        if notice and notice.kind == kind and len(notice.text) < 10_000:
            self._builder.amend_notice(text="\n".join(filter(None, (notice.text, text))))
        elif text:
            self._builder.notice(kind, text=text)

    def _task_ended(self, text: str) -> None:
        head = text.partition("<result>")[0]
        summary = markup.unescaped(inner(head, "summary").strip())
        report = markup.unescaped(inner(text, "result", outermost=True).strip())
        task, call_id = inner(head, "task-id") or inner(head, "shell-id"), inner(head, "tool-use-id")
        self._commands.ended(task, call_id, inner(head, "status"), summary)
        call = self._background.get(task) or self._background.get(call_id)
        if call and not call.output:
            call.set(output=report, status=OUTCOMES.get(inner(head, "status")), ended=self._builder.time)
            report = ""
        elif text.lstrip().startswith("<teammate-message"):
            summary, report = "Message from a teammate", text.partition(">")[2].rpartition("</")[0].strip()
        elif not summary and not text.lstrip().startswith("<"):
            report = text
        self._builder.notice("task", summary.partition("\n")[0], report)

    # The harness

    def _system(self, entry: Entry) -> None:
        subtype = entry.record.get("subtype")
        if subtype == "compact_boundary":
            self._builder.notice("compaction")
        elif subtype == "local_command":
            text = entry.text
            if text.startswith("/"):
                self._command(text.strip())
            else:
                self._notice(markup.text_kind(text), text)
        elif subtype == "local_command_output":
            with self._builder.keeping_anchors():
                self._detail("command", markup.streams(entry.text, "local-command") or entry.text.strip("\n"))
        elif subtype == "task_notification":
            self._task_event(entry.record)
        elif subtype == "turn_duration":
            self._builder.mark_final()
            self._builder.finished = True

    def _task_event(self, record: dict[str, Any]) -> None:
        """Stream output also reports the end of work that was waited for, where the call's own result says enough."""
        task, call_id, status, summary = (first_str(record, key) for key in _TASK_KEYS)
        self._commands.ended(task, call_id, status, summary)
        if agent := self._background.get(task) or self._background.get(call_id):
            agent.set(status=OUTCOMES.get(status))
        call = self._builder.find(call_id)
        if status in OUTCOMES or not call or call.status:
            with self._builder.keeping_anchors():
                self._builder.notice("task", *markup.title_and_rest(summary))

    def _result(self, record: dict[str, Any]) -> None:
        """The last line of stream output. Its text repeats the answer, unless that was never logged."""
        builder, text = self._builder, as_str(record.get("result"))
        if not record.get("is_error"):
            if not self._has_reply:
                builder.text(text)
            builder.mark_final()
        elif not (builder.last_notice and builder.last_notice.kind == "error"):
            errors = "\n".join(map(as_str, as_list(record.get("errors"))))
            builder.notice("error", text=text or errors or as_str(record.get("subtype")))
        self._builder.finished, self._has_reply = True, False

    # Subagents

    def _adopt(self, subagents: list[Subagent]) -> None:
        """Give each subagent that no call started, such as those of a workflow, a call of its own."""
        for subagent in subagents:
            self._builder.at(None, f"agent-{subagent.key}", subagent.started)
            call = self._builder.call("Agent", {"prompt": subagent.prompt, "description": subagent.description})
            call.status = "completed"
            self._read_subagent(call, subagent)
        self._builder.place_by_time(len(subagents))

    def _read_subagent(self, call: Call, subagent: Subagent) -> None:
        builder = self._builder.child(subagent.key, subagent.log)
        builder.misses_tokens = subagent.is_partial
        child = Conversation(builder, self._subagents)
        opening = subagent.opening
        child.add_all([entry for entry in subagent.entries if entry is not opening])
        call.nest(child.finish(agent=as_str(dig(call.args, "subagent_type")) or subagent.type))


def _kind(text: str, record: dict[str, Any]) -> str:
    kind = markup.text_kind(text)
    by_machine = "task-notification" in (dig(record, "origin", "kind"), dig(record, "attachment", "commandMode"))
    return "task" if kind == "prompt" and by_machine else kind
