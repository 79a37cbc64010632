"""A rollout to a transcript. What the model saw and said is shown; events add only what that lacks."""

from __future__ import annotations

from typing import Any

from ssg.model import File, Transcript
from ssg.readers.codex.calls import Calls
from ssg.readers.codex.messages import (
    QUESTION_REPLY,
    add_passage,
    answers_in_words,
    compaction_summary,
    review_in_words,
    split_user,
)
from ssg.readers.codex.outputs import unwrap_output
from ssg.readers.codex.relatives import meta_of, spawn_of
from ssg.readers.codex.thread import Thread, entries_of
from ssg.readers.common.accounting.bookkeeping import is_bookkeeping
from ssg.readers.common.builder import MAX_SUBAGENT_DEPTH, TranscriptBuilder
from ssg.readers.common.content.blocks import error_message, split_content
from ssg.readers.common.content.media import file_from_base64
from ssg.readers.common.content.tags import inner
from ssg.readers.common.facts import git_facts
from ssg.readers.common.log import Log
from ssg.readers.common.opening.json_text import parse_json
from ssg.readers.common.values import as_dict, as_list, as_str, dicts, dig, first, first_str, parse_role, parse_time

SILENT = (
    *("world_state", "ghost_snapshot", "compaction", "compaction_summary", "context_compaction", "other"),
    *("token_usage_record", "inter_agent_communication", "inter_agent_communication_metadata", "retained_context"),
)
_CALLS = ("function_call", "custom_tool_call")
_OUTPUTS = ("function_call_output", "custom_tool_call_output")
_SPAWN_EVENTS = ("collab_agent_spawn_end", "sub_agent_activity", "CollabAgentToolCall", "SubAgentActivity")
_REVIEW = "Code review"


def spawns(log: Log, thread_id: str) -> bool:
    """Whether a call in this rollout names the subagent that it started. Only then can its page hold that one."""
    calls = Calls(builder := TranscriptBuilder(log))
    for entry in entries_of(log):
        item = entry.payload
        with log.guard(entry.line):
            if entry.type in _CALLS and "spawn_agent" in first_str(item, "name") + first_str(item, "input"):
                calls.start(_tool_name(item), first(item, "arguments", "input"), item.get("call_id"), "")
            elif entry.type in _OUTPUTS and builder.find(item.get("call_id")):
                calls.answer(item.get("call_id"), item.get("output"))
            elif entry.type in _SPAWN_EVENTS:
                calls.agent_started(item)
        if thread_id in calls.agents.calls:
            return True
    return False


class Rollout:
    def __init__(self, builder: TranscriptBuilder) -> None:
        self.builder = builder
        self.thread = Thread(builder.log, nested=builder.depth > 0)
        self.calls = Calls(builder)
        self.cwd = first_str(self.thread.meta, "cwd")
        self.sessions = {first_str(self.thread.meta, key) for key in ("id", "forked_from_id")}
        self.git = self.thread.meta.get("git")
        self.marks_turns = False
        self.thoughts: set[str] = set()
        self.inherited: set[str] = set()
        """Subagents that the parent started before the fork. They belong on its page."""

    def read(self) -> Transcript:
        builder, thread, meta = self.builder, self.thread, self.thread.meta
        for entry in thread.entries:
            with builder.record(entry.line, entry.key, entry.time):
                (self.event if entry.is_event else self.item)(entry.type, entry.payload)
        self.calls.finish()
        builder.subagents_taken.add(first_str(meta, "id"))
        self.nest_subagents()
        builder.usage(None, *thread.tokens.used)
        return builder.finish(
            id=first_str(meta, "id"),
            title=thread.relatives.name_of(first_str(meta, "id")) or thread.title,
            agent=(builder.depth and _subagent_name(meta)) or "Codex",
            cwd=first_str(meta, "cwd") or self.cwd,
            started=parse_time(thread.started),
            rewound=thread.rewound,
            system_prompt=_base_instructions(builder.log),
            **git_facts(self.git),
        )

    def nest_subagents(self) -> None:
        seen = self.builder.subagents_taken
        for agent_id, call in self.calls.agents.calls.items():
            if agent_id in seen or agent_id in self.inherited or self.builder.depth >= MAX_SUBAGENT_DEPTH:
                continue
            if log := self.thread.relatives.find(agent_id):
                seen.add(agent_id)
                call.nest(Rollout(self.builder.child(agent_id, log)).read())

    def item(self, kind: str, item: dict[str, Any]) -> None:
        builder = self.builder
        if kind != "reasoning":
            self.thoughts.clear()
        match kind:
            case "message":
                self.message(item)
            case "reasoning":
                self.reasoning(item)
            case _ if kind in _CALLS:
                self.builder.finished = False if self.marks_turns else None
                self.calls.start(_tool_name(item), first(item, "arguments", "input"), item.get("call_id"), self.cwd)
            case "local_shell_call":
                self.calls.start("local_shell", item.get("action"), first(item, "call_id", "id"), self.cwd)
            case _ if kind in _OUTPUTS:
                self.calls.answer(item.get("call_id"), item.get("output"))
            case "tool_search_call":
                builder.call("tool_search", item.get("arguments"), item.get("call_id"), "search")
            case "tool_search_output":
                names = (first_str(tool, "name") for tool in dicts(item.get("tools")))
                builder.result(item.get("call_id"), "\n".join(names), name="tool_search")
            case "web_search_call":
                add_web_search(builder, item)
            case "image_generation_call":
                call = builder.call("image_generation", {"prompt": item.get("revised_prompt")}, kind="other")
                call.status = "error" if item.get("status") == "failed" else "completed"
                if image := first_str(item, "result"):
                    builder.add(file_from_base64(image))
            case "agent_message":
                self.agent_mail(item)
            case "compacted":
                builder.notice("compaction", text=compaction_summary(first_str(item, "message")))
            case "turn_context":
                builder.model(item.get("model"))
                self.cwd = first_str(item, "cwd") or self.cwd
            case "session_meta":
                self.session(item)
            case "realtime_item" if item.get("type") == "transcript_segment":
                self.speech(item)
            case _ if kind not in SILENT and not is_bookkeeping(item, ("timestamp",)):
                builder.unknown("record", kind)

    def event(self, kind: str, event: dict[str, Any]) -> None:
        """There are dozens of other events, all for the interface."""
        match kind:
            case "task_started" | "turn_started":
                self.builder.finished, self.marks_turns = False, True
            case "task_complete" | "turn_complete":
                self.builder.mark_final()
                self.builder.finished = True
                if message := first_str(event.get("error"), "message"):
                    add_error(self.builder, message)
            case "thread_rolled_back":
                self.builder.finished = True
            case "turn_aborted":
                self.interrupted()
            case "error":
                add_error(self.builder, first_str(event, "message"))
            case "exec_command_end" | "CommandExecution":
                self.calls.command_ended(event)
            case "patch_apply_end" | "FileChange":
                self.calls.patch_ended(event)
            case "mcp_tool_call_end" | "McpToolCall":
                self.calls.mcp_ended(event)
            case _ if kind in _SPAWN_EVENTS:
                self.calls.agent_started(event)
            case "fork":
                self.inherited = set(self.calls.agents.calls)
                name = _subagent_name(event)
                self.builder.notice("session", f"Subagent {name} starts here" if name else "Forked here")

    def reasoning(self, item: dict[str, Any]) -> None:
        """In a run of these, some models restate the whole summary so far in each."""
        texts = [as_str(part) or first_str(part, "text") for part in as_list(first(item, "content", "summary"))]
        self.builder.thinking("\n\n".join(text for text in texts if text not in self.thoughts))
        self.thoughts.update(texts)

    def speech(self, segment: dict[str, Any]) -> None:
        """What was said aloud in a voice session."""
        with self.builder.keeping_anchors():
            is_user = parse_role(segment.get("role")) == "user"
            (self.builder.user if is_user else self.builder.text)(first_str(segment, "text"))

    def session(self, meta: dict[str, Any]) -> None:
        """The header is written again on resuming, and a fork copies those of its ancestors."""
        own, parent = first_str(meta, "id"), first_str(meta, "forked_from_id")
        if own not in self.sessions:
            self.builder.notice("session", "Forked here" if parent else "")
        self.sessions |= {own, parent}
        if own == first_str(self.thread.meta, "id"):
            self.git = meta.get("git") or self.git

    def message(self, message: dict[str, Any]) -> None:
        builder, role = self.builder, parse_role(message.get("role"))
        if role == "assistant":
            text, files = split_content(message.get("content"))
            if builder.last_notice and builder.last_notice.title == _REVIEW:
                builder.amend_notice(text="")  # The agent repeats the findings.
            if dig(self.thread.meta, "source", "subagent") == "review":
                text = review_in_words(text)
            final = message.get("phase") == "final_answer"
            add_passage(builder, text, final=final)
            # A hook that saves the log runs before the turn's end is written.
            self.builder.finished = final or self.builder.finished
            for file in files:
                builder.add(file)
        elif role == "user":
            self.user(message.get("content"))
        else:
            builder.unknown("message", message.get("role"))

    def user(self, content: Any) -> None:
        parts, added = split_user(content, self.thread.typed)
        for tag, text in added:
            self.context(tag, text)
        files = [part for part in parts if isinstance(part, File)]
        if not parts or (len(files) == len(parts) and self.calls.attach(files)):
            return
        if not self.builder.awaits_task:
            self.builder.user(parts)
            self.builder.reword_prompt(answers_in_words)
        self.builder.awaits_task = False
        self.builder.finished = False if self.marks_turns else None

    def context(self, tag: str, text: str) -> None:
        """Something that Codex told the model in the user's name. A few of these matter to a reader too."""
        match tag:
            case "environment_context":
                self.cwd = self.cwd or _field(text, "cwd")
            case "turn_aborted":
                self.interrupted()
            case "user_shell_command":
                result = unwrap_output(_field(text, "result") + "\n")
                lines = (result.text.strip("\n"), f"Exit code {result.exit_code}" if result.exit_code else "")
                self.builder.notice("shell", _field(text, "command"), "\n".join(filter(None, lines)))
            case "user_action":
                self.builder.notice("info", _REVIEW, _field(text, "results").strip())
            case "subagent_notification":
                update = as_dict(parse_json(_field(text, tag)))
                agent_id = first_str(update, "agent_path", "agent_id")
                self.builder.notice("task", *self.calls.agents.report(agent_id, update.get("status")))
            case _ if tag == QUESTION_REPLY:
                with self.builder.keeping_anchors():
                    self.builder.user(answers_in_words(text))

    def agent_mail(self, item: dict[str, Any]) -> None:
        """A message from another agent, part of which may be encrypted."""
        text = "\n".join(filter(None, (first_str(part, "text") for part in dicts(item.get("content")))))
        if not self.builder.awaits_task:
            self.builder.notice("task", f"Message from {first_str(item, 'author') or 'another agent'}", text)
        self.builder.awaits_task = False

    def interrupted(self) -> None:
        last = self.builder.last_notice
        if not last or last.kind != "interrupted":
            self.builder.notice("interrupted")
        self.builder.finished = True


def add_error(builder: TranscriptBuilder, message: str) -> None:
    """Codex reports a failure both as an event and as the end of the turn."""
    last, message = builder.last_notice, error_message(message)
    if not last or (last.kind, last.text) != ("error", message):
        builder.notice("error", text=message)


def add_web_search(builder: TranscriptBuilder, item: dict[str, Any]) -> None:
    """The search runs at the model's provider, so the log has no result for it."""
    action = as_dict(item.get("action"))
    queries = [first_str(action, "url", "query") or first_str(item, "query"), *as_list(action.get("queries"))]
    target, *more = dict.fromkeys(filter(None, map(as_str, queries))) or [""]
    call = builder.call("web_search", {"more_queries": more or None, "pattern": action.get("pattern")}, kind="web")
    call.set(target=target, status="error" if item.get("status") == "failed" else "completed")


def _base_instructions(log: Log) -> str:
    """Codex's own. Those under `instructions`, and in the developer's messages, are the user's or their memory."""
    given = meta_of(log).get("base_instructions")
    return as_str(given) or first_str(given, "text")


def _field(text: str, tag: str) -> str:
    return inner(text, tag, outermost=True).strip("\n")


def _tool_name(item: dict[str, Any]) -> str:
    name, namespace = first_str(item, "name"), first_str(item, "namespace")
    return f"{namespace.rstrip('_')}__{name.lstrip('_')}" if namespace.startswith("mcp__") else name


def _subagent_name(meta: dict[str, Any]) -> str:
    name, role = (first_str(spawn_of(meta), key) for key in ("agent_nickname", "agent_role"))
    return f"{name} ({role})" if name and role else name or role
