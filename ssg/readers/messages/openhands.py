"""OpenHands' history, which is a list of events: actions, and the observations that they cause."""

from __future__ import annotations

from typing import Any

from ssg.readers.common.diffs import change_from_files
from ssg.readers.common.values import Record, as_dict, as_int, as_str, dig, first_str
from ssg.readers.messages.chat import Chat

SILENT = ("null", "system", "recall", "change_agent_state", "agent_state_changed", "initialize", "condensation_request")
_SETTINGS = ("thought", "is_input", "blocking", "hidden", "confirmation_state", "security_risk", "impl_source")
_SETTINGS += ("is_static", "keep_prompt", "include_extra", "kernel_init_code", "start", "end")
_SETTINGS += ("translated_ipython_code",)


def is_event(item: Any) -> bool:
    item = as_dict(item)
    return "source" in item and (("action" in item and "args" in item) or ("observation" in item and "content" in item))


class Events:
    """Adds events to the builder of `chat`."""

    def __init__(self, chat: Chat) -> None:
        self._chat, self._builder = chat, chat.builder
        self._builder.note(agent="OpenHands")

    def add(self, event: Record) -> None:
        if event.get("action") == "system":
            self._chat.instruct(dig(event, "args", "content"))
        self._builder.cost(dig(event, "llm_metrics", "accumulated_cost"), "total")
        if first_str(event, "action", "observation") in SILENT:
            return
        if event.get("action"):
            self._act(as_str(event["action"]), as_dict(event.get("args")), event)
        elif call := self._builder.find(event.get("cause")):
            extras = as_dict(event.get("extras"))
            code = as_int(extras.get("exit_code", dig(extras, "metadata", "exit_code")))
            failed = event.get("observation") == "error" or (code or 0) > 0
            status = "declined" if event.get("observation") == "user_rejected" else "error" if failed else None
            self._chat.calls.answer(call, event.get("content"), status)
            call.set(exit_code=None if code == -1 else code, ended=self._builder.time)
            old, new = extras.get("old_content"), extras.get("new_content")
            if old and isinstance(old, str) and isinstance(new, str) and (path := first_str(extras, "path")):
                call.set(changes=[change_from_files(path, old, new)])
        elif event.get("observation") == "error":
            self._builder.notice("error", text=first_str(event, "content"))

    def _act(self, action: str, args: Record, event: Record) -> None:
        builder = self._builder
        if action == "message":
            role = "user" if event.get("source") == "user" else "assistant"
            self._chat.add({"role": role, "content": first_str(args, "content") or first_str(event, "message")})
        elif action == "think":
            builder.thinking(first_str(args, "thought"))
        elif action == "condensation":
            builder.notice("compaction", text=first_str(args, "summary"))
        elif action == "finish":
            answer = first_str(args, "final_thought", "thought") or first_str(event, "message")
            self._chat.calls.call(action, {"message": answer})
        else:
            response = dig(event, "tool_call_metadata", "model_response")
            builder.model(dig(response, "model"))
            self._chat.count_tokens(dig(response, "id"), dig(response, "usage"))
            self._chat.prose(first_str(args, "thought"))
            kept = {key: value for key, value in args.items() if key not in _SETTINGS and value != ""}
            call = self._chat.calls.call(action, kept, as_str(event.get("id")))
            call.kind = "run" if action == "run" else "web" if action.startswith("browse") else None
