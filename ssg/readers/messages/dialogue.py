"""What the readers of chat apps and agent frameworks share. Each turns its records into an API's messages."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from ssg.model import Outcome, UserPart
from ssg.readers.common.calls.call import Call
from ssg.readers.common.calls.tools import plain_name
from ssg.readers.common.opening.json_text import parse_json
from ssg.readers.common.values import as_dict, as_str, parse_role, to_text
from ssg.readers.messages.chat import Chat

_RENAMED = {
    "task": ("description", "prompt"),
    "tasktracker": ("task_list", "todos"),
    "executecode": ("lang", "language"),
}
"""Arguments that these tools spell in a way of their own."""


class Dialogue(Chat):
    """A `Chat` whose reader takes the messages apart itself, and adds each prompt, passage, call and result."""

    def ask(self, parts: Iterable[UserPart], *, numbered: bool = True) -> None:
        """Add a prompt whose parts the reader has made itself."""
        self.calls.went_on()
        self.builder.user(parts, numbered=numbered)

    def say(self, role: Any, content: Any, *, final: bool = False) -> None:
        """Add a message whose content is text, or blocks in any API's spelling."""
        if parse_role(role) == "system":
            self.instruct(content)
        else:
            self.add({"role": role or "unnamed", "content": content, "finish_reason": "stop" if final else None})

    def call(self, name: Any, args: Any, call_id: Any = "") -> Call:
        plain = plain_name(as_str(name))
        if plain in _RENAMED:
            own, usual = _RENAMED[plain]
            if own in (fields := as_dict(parse_json(args) or args)) and usual not in fields:
                args = {usual if key == own else key: value for key, value in fields.items()}
        return self.calls.call(as_str(name), args, as_str(call_id))

    def result(self, call: Any, content: Any, status: Outcome | None = None, name: Any = "") -> Call:
        """Answer a call, or the call with an id. Without a `status`, the content decides."""
        answered = self.builder.result(call, name=as_str(name))
        self.calls.answer(answered, content, status)
        return answered

    def conclude(self, call: Call) -> None:
        """The call's arguments are the answer: a lone text as it is, anything else as JSON."""
        answer = parse_json(call.args) or call.args
        if len(fields := as_dict(answer)) == 1 and fields.keys() <= {"answer", "response"}:
            (answer,) = fields.values()
        if answer not in (None, {}):
            call.args = None
            self.say("assistant", answer if isinstance(answer, str) else f"```json\n{to_text(answer)}\n```", final=True)
