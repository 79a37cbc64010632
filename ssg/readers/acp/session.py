"""One session's updates to a transcript: chunks are joined, and a prompt that is logged twice shows once."""

from __future__ import annotations

from collections.abc import Callable
from itertools import groupby
from typing import Any

from ssg.model import Artifact, Source, Text, Transcript, UserPart
from ssg.readers.acp import notices
from ssg.readers.acp.calls import Calls
from ssg.readers.acp.content import block_part, blocks, error_text
from ssg.readers.common.accounting.bookkeeping import is_bookkeeping
from ssg.readers.common.builder import MAX_SUBAGENT_DEPTH, TranscriptBuilder
from ssg.readers.common.values import Record, as_dict, as_str, dicts, dig, first, first_str, keyword

SILENT = ("available_commands_update", "current_mode_update", "plan_removed")


class Session:
    """A conversation, or the part of one that a subagent carried out."""

    METHODS = ("session/update", "session/prompt", "session/request_permission", "mux/user_message", "mux/turn_result")
    """The messages that belong to a session even where they name none."""

    def __init__(self, builder: TranscriptBuilder, id: str = "", cwd: str = "") -> None:
        self.id = id
        self.calls = Calls(builder, cwd)
        self.replaying = False
        """The agent is sending again what the log already holds."""
        self._builder, self._cwd = builder, cwd
        self._place: tuple[int, Any] = (0, None)
        self._title = self._model = self._message_id = ""
        self._finished: bool | None = None
        self._stop = ""
        self._unanswered = ""
        """Which kind of record gave the last prompt, until the agent responds."""
        self._prompt_text = ""
        self._user_chunks: list[UserPart] = []
        self._user_place: tuple[int, Any] = (0, None)
        self._said: set[str] = set()
        self._children: dict[str, Session] = {}
        self._owners: dict[str, Session] = {}
        """For each call's id, this session or the subagent that made it."""
        self._marks_turns = False
        self._notices = notices.Notices(builder)
        self._after_prompt: list[Callable[[], None]] = []
        self.subagents: dict[str, Session] = {}
        """Those that have a session of their own, by its id."""
        self._task = ""

    @property
    def is_subagent(self) -> bool:
        return self._builder.depth > 0

    def at(self, line: int, time: Any) -> None:
        self._place = (line, time)
        self._builder.at(line, None, time)

    def finish(self, agent: str) -> Transcript:
        self._flush_user()
        self._note_stop()
        for call_id, child in self._children.items():
            if call := self._builder.find(call_id):
                call.set(subagent=child.finish(first_str(self.calls.input_of(call_id), "subagent_type")))
        self.calls.finish()
        for name, child in self.subagents.items():
            self.calls.nest(name, child.finish(""), child._task)
        finished = self._finished if self._marks_turns else None
        fields = {"id": self.id, "title": self._title, "agent": agent, "cwd": self._cwd, "finished": finished}
        return self._notices.fill(self._builder.finish(**fields))

    def request(self, method: str, params: Record) -> None:
        match method:
            case "session/update":
                if not self.replaying:
                    self._update(as_dict(params.get("update")) or params)
            case "session/prompt":
                self.replaying, self._marks_turns = False, True
                self._flush_user()
                self._prompt(_user_parts(params.get("prompt")), method)
            case "mux/user_message":
                images = [image | {"type": "image"} for image in dicts(params.get("images"))]
                self._prompt(_user_parts([first_str(params, "text"), *images]), method)
            case "mux/turn_result" if not self._finished:
                error = first_str(params, "errorText")
                self.end_turn("error" if error else first_str(params, "status"), error)
            case "session/load" | "session/resume":
                self.replaying = self._finished is not None
            case "session/request_permission":
                self.calls_for(params).asked(params)
            case "session/set_model":
                self._model = first_str(params, "modelId")

    def configure(self, options: list[Record], model: Any = None) -> None:
        self._model = as_str(model) or self._model
        for option in options:
            if "model" in (option.get("category"), option.get("id")) and (value := first_str(option, "currentValue")):
                groups = dicts(option.get("options"))
                choices = [choice for group in groups for choice in dicts(group.get("options")) or [group]]
                self._model = next((first_str(it, "name") for it in choices if it.get("value") == value), "") or value

    # Turns

    def end_turn(self, reason: str, message: str = "", usage: Any = None) -> None:
        self._builder.count_tokens(usage, cache="either")
        self._flush_user()
        self._finished, self._marks_turns, self._unanswered, self._stop = True, True, "", reason
        if reason == "cancelled":
            self.calls.cancel()
        elif reason == "error" or reason in notices.STOPS:
            self._builder.notice("error", text=message or notices.STOPS.get(reason, ""))
        else:
            self._builder.mark_final()

    def _note_stop(self) -> None:
        """The notice waits, because updates on the calls that were stopped can follow the end of the turn."""
        if self._stop == "cancelled":
            self._builder.notice("interrupted")
        self._stop = ""

    def _prompt(self, parts: list[UserPart], source: str) -> None:
        text = "".join(part.text for part in parts if isinstance(part, Text)).strip()
        is_echo = self._unanswered not in ("", source) and (source == "update" or text == self._prompt_text)
        if not is_echo:
            self._note_stop()
            self._builder.user(parts)
            self._builder.model(self._model)
            self._finished, self._unanswered, self._prompt_text = False, source, text

    def _flush_user(self) -> None:
        if not self._user_chunks:
            return
        parts: list[UserPart] = []
        for is_text, run in groupby(self._user_chunks, lambda part: isinstance(part, Text)):
            chunks = list(run)
            texts = (chunk.text for chunk in chunks if isinstance(chunk, Text))
            parts += [Text(text="".join(texts))] if is_text else chunks
        self._user_chunks = []
        now = self._place
        self.at(*self._user_place)
        if not self._builder.depth:
            self._prompt(parts, "update")
        elif not self._task:  # A subagent's prompt is its task, which the call shows.
            self._task = "\n".join(part.text for part in parts if isinstance(part, Text))
        self.at(*now)
        waiting, self._after_prompt = self._after_prompt, []
        for add in waiting:
            add()

    def _add_after_prompt(self, add: Callable[[], None]) -> None:
        """More of the prompt may yet come. To close it here would change its anchor, and might split it in two."""
        if self._user_chunks:
            self._after_prompt.append(add)
        else:
            add()

    def _agent_acts(self) -> None:
        self._flush_user()
        if self._finished:
            self._note_stop()
            self._builder.notice("info", "Next turn. The log does not hold its prompt.")
        self._builder.model(self._model)
        self._finished, self._unanswered = False, ""

    # Updates

    def calls_for(self, request: Record) -> Calls:
        """The calls of whichever agent a request for permission concerns."""
        return self._owners.get(first_str(request.get("toolCall"), "toolCallId"), self).calls

    def _update(self, update: Record) -> None:
        """Claude's adapter sends a subagent's steps in the parent's session, marked with the call that started it."""
        call_id = first_str(update, "toolCallId")
        parent_id = as_str(dig(update, "_meta", "claudeCode", "parentToolUseId"))
        session = self._owners.get(call_id, self) if update.get("sessionUpdate") != "tool_call" else self
        if (parent := self._owners.get(parent_id)) and parent._builder.depth < MAX_SUBAGENT_DEPTH:
            if parent_id not in parent._children:
                parent._children[parent_id] = Session(parent._builder.child(parent_id), cwd=self._cwd)
            session = parent._children[parent_id]
        if call_id:
            self._owners[call_id] = session
        if session is not self:
            session.at(*self._place)
        session._apply(update)

    def _apply(self, update: Record) -> None:
        builder, kind = self._builder, keyword(update, "sessionUpdate")
        match kind.removesuffix("_chunk"):
            case "user_message" | "agent_message" | "agent_thought":
                self._message(kind, update)
            case "tool_call" | "tool_call_update" | "tool_call_content":
                is_new = self.calls.is_new(kind, update)
                if is_new and self._stop != "cancelled":
                    self._agent_acts()
                self.calls.update(update, is_new=is_new, append=kind.endswith("_chunk"))
                if is_new and self._stop == "cancelled":
                    self.calls.cancel()
            case "terminal_update" | "terminal_output":
                self.calls.terminal(update)
            case "plan" | "plan_update":
                plan = as_dict(update.get("plan")) or update
                self._flush_user()
                if text := first_str(plan, "content"):
                    builder.add(Artifact(text=text, kind="plan"))
                self.calls.plan(plan.get("entries"))
            case "session_info_update":
                self._title = first_str(update, "title") or self._title
            case "config_option_update":
                self.configure(dicts(update.get("configOptions")))
            case "state_update":
                if reason := first_str(update, "stopReason"):
                    self.end_turn(reason, error_text(update.get("error")), update.get("usage"))
            case "usage_update":
                if keyword(update.get("cost"), "currency") == "usd":
                    builder.cost(dig(update, "cost", "amount"), "total")
            case "subagent_update":
                self._subagent(update)
            case "compaction_update" if update.get("status") == "completed":
                self._notices.add(kind, update, self.id)
            case _ if kind in notices.KINDS:
                self._add_after_prompt(lambda: self._notices.add(kind, update, self.id))
            case _ if kind not in SILENT and kind[:1] != "_" and not is_bookkeeping(update, ("sessionUpdate",)):
                builder.unknown("session update", kind)

    def _subagent(self, update: Record) -> None:
        """The child's own updates follow under its id."""
        name = first_str(update, "sessionId")
        if name not in self.subagents and name not in ("", self.id) and self._builder.depth < MAX_SUBAGENT_DEPTH:
            self.subagents[name] = Session(self._builder.child(f"session:{name}"), name, self._cwd)
        self._add_after_prompt(lambda: self.calls.delegate(name, update))

    def _message(self, kind: str, update: Record) -> None:
        message_id, is_chunk = first_str(update, "messageId"), kind.endswith("_chunk")
        if message_id and not is_chunk and kind + message_id in self._said:
            return  # The whole of a message that came in chunks.
        content = blocks(first(update, "content"))
        if content and message_id:
            self._said.add(kind.removesuffix("_chunk") + message_id)
        join = is_chunk and message_id == self._message_id
        self._message_id = message_id
        if kind.startswith("user"):
            if not join:
                self._flush_user()
            if not self._user_chunks:
                self._user_place = self._place
            self._user_chunks += _user_parts(content)
            return
        self._agent_acts()
        write = self._builder.thinking if kind.startswith("agent_thought") else self._builder.text
        for part in filter(None, map(block_part, content)):
            if isinstance(part, Text):
                write(part.text, join=join)
            else:
                self._builder.add(Source(url=part.url, title=part.name) if part.url and not part.media_type else part)
            join = True


def _user_parts(content: Any) -> list[UserPart]:
    return list(filter(None, map(block_part, blocks(content))))
