"""`api_conversation_history.json`: Anthropic's messages, in which most that the user seems to say is a tool's result.

Left out: the blocks in `_INJECTED`, the sentences around the user's words, and `task_progress` in a call.
"""

from __future__ import annotations

import re
from collections import deque

from ssg.model import File, Text, Transcript
from ssg.readers.cline.calls import ANSWERS, TOOLS, add_call, answer, heading, parameters, typed
from ssg.readers.common.builder import TranscriptBuilder
from ssg.readers.common.calls.call import Call
from ssg.readers.common.content.blocks import add_blocks, block_file, content_blocks, split_content
from ssg.readers.common.content.tags import inner, split_tags
from ssg.readers.common.log import Log
from ssg.readers.common.values import Record, as_dict, as_str, dig, first_str, keyword

_INJECTED = (
    *("<environment_details>", "# task_progress", "# TODO LIST", "# Todo List", "<explicit_instructions"),
    *("[ERROR] You did not use a tool", "[TASK RESUMPTION]", "The user has provided feedback", "[NOTE] "),
)
_TYPED = (
    *("<task>", "<feedback>", "<user_message>", "<answer>", "[TASK RESUMPTION]", "New instructions for task"),
    *("The user has provided feedback", "The user provided the following feedback", "You seem to be having trouble"),
    "<explicit_instructions",
)
_NOT_RUN = ("Tool [", "Skipping tool [")
_CUT_SHORT = "\n\n[Response interrupted by "


def note_environment(builder: TranscriptBuilder, text: str) -> None:
    """Take the folder, model and agent from `<environment_details>`."""
    folder = re.search(r"(?m)^# Current Work(?:ing|space) Directory \((.+)\) Files", text)
    mode = text.partition("\n<slug>")[2]
    builder.model(inner(mode, "model"))
    builder.note(cwd=folder[1] if folder else "", agent="Roo Code" if mode else "")


def transcript(log: Log, totals: Record) -> Transcript:
    builder = TranscriptBuilder(log)
    builder.note(agent="Cline")
    builder.add_records(log.records(), _Task(builder).add, time="ts")
    return builder.finish(**totals)


class _Task:
    def __init__(self, builder: TranscriptBuilder) -> None:
        self.builder = builder
        self._waiting: deque[tuple[str, Call | None]] = deque()
        """The tools that await a result, in order. One that only speaks has no call."""
        self._spoke: set[str] = set()
        self._last: Call | None = None
        self._said: list[Text | File] = []

    def add(self, message: Record) -> None:
        role, content = keyword(message, "role"), message.get("content")
        if message.get("isSummary"):
            texts = (first_str(block, "text") for block in content_blocks(content) if keyword(block) == "text")
            self.builder.notice("compaction", text="\n\n".join(text for text in texts if not text.startswith("<")))
        elif role == "user":
            self._user(content_blocks(content))
        elif role == "assistant":
            self._reply(message)
        elif keyword(message) == "reasoning":
            self.builder.thinking(first_str(message, "text"))
        else:
            self.builder.unknown("message", message.get("role"))

    # The agent

    def _reply(self, message: Record) -> None:
        builder = self.builder
        self._waiting.clear()
        builder.model(dig(message, "modelInfo", "modelId"))
        builder.count_tokens(dig(message, "metrics", "tokens"), cache="apart")
        for block in content_blocks(message.get("content")):
            if keyword(block) == "text":
                self._prose(first_str(block, "text"))
            elif keyword(block) == "tool_use":
                self._call(first_str(block, "name"), as_dict(block.get("input")), first_str(block, "id"))
            else:
                add_blocks(builder, block)

    def _prose(self, text: str) -> None:
        text, _, cause = text.partition(_CUT_SHORT)
        for tag, body, _ in split_tags(text, "thinking", *TOOLS):
            if tag == "thinking":
                self.builder.thinking(body.strip())
            elif tag:
                self._call(tag, parameters(body))
            else:
                self.builder.text(body.strip())
        if cause.startswith(("user]", "API Error")):
            self.builder.notice("interrupted" if cause.startswith("user") else "error")

    def _call(self, name: str, args: Record, call_id: str = "") -> None:
        self.builder.finished = name in ANSWERS
        if name in ANSWERS:
            self.builder.text(first_str(args, ANSWERS[name]), final=name != "act_mode_respond")
            self._spoke.add(call_id)
        self._waiting.append((name, None if name in ANSWERS else add_call(self.builder, name, args, call_id)))

    # The user's side

    def _user(self, blocks: list[Record]) -> None:
        self._said, self._last = [], None
        pending = deque(blocks)
        while pending:
            block = pending.popleft()
            text = first_str(block, "text")
            if keyword(block) == "tool_result":
                self._result_block(block)
            elif file := block_file(block):
                self._attach(file)
            elif keyword(block) != "text":
                self.builder.unknown("block", block.get("type"))
            elif opening := heading(text):
                text = text[opening.end() :]
                if not text and pending and _is_output(pending[0]):  # Roo Code gives the heading a block of its own.
                    text = first_str(pending.popleft(), "text")
                self._result(opening[1], text)
            else:
                self._text(text.strip())
        if self._last and self._last.status == "declined" and not self._last.output and len(self._said) == 1:
            self._last.output = self._said[0].text
            self._said = [part for part in self._said if isinstance(part, File)]
        self.builder.user(self._said)

    def _attach(self, file: File) -> None:
        if self._last and not self._said:
            self._last.set(files=[*self._last.fields.get("files", ()), file])
        else:
            self._said.append(file)

    def _text(self, text: str) -> None:
        if text.startswith("<environment_details>"):
            note_environment(self.builder, text)
        elif text.startswith(_TYPED) and (words := typed(text)):
            mentions = (piece.partition('">\n') for piece in text.split('\n\n<file_content path="')[1:])
            self._said.append(Text(text=words))
            self._said += (File(name=name, text=rest.rpartition("\n</file_content>")[0]) for name, _, rest in mentions)
        elif text.startswith(_INJECTED) or not text:
            pass
        elif text.startswith(_NOT_RUN) and self._waiting:
            if call := self._waiting.popleft()[1]:
                self.builder.result(call, text, status="interrupted")
        elif self._last:  # Whatever else follows a result may be more of it, and so is no prompt.
            self._last.output += f"\n\n{text}"
        elif self._waiting and self._waiting[0][1]:
            self._result(self._waiting[0][0], text)
        else:
            self._said.append(Text(text=text))

    def _result_block(self, block: Record) -> None:
        call_id = as_str(block.get("tool_use_id"))
        text, files = split_content(block.get("content") or "")
        opening = heading(text)
        text = text[opening.end() :] if opening else text
        if call_id in self._spoke:
            self._said += [Text(text=typed(text)), *files]
            self._waiting.clear()
            return
        self._answer(self.builder.result(call_id, files=files), text)
        if self._last and block.get("is_error") and self._last.status == "completed":
            self._last.status = "error"

    def _result(self, name: str, text: str) -> None:
        while self._waiting:
            waiting, call = self._waiting.popleft()
            if waiting == name and call:
                self._answer(self.builder.result(call), text)
                return
            if waiting == name:
                break
        if name in ANSWERS:
            self._said.append(Text(text=typed(text)))
        elif not (self._last and self._last.name == name):
            self._answer(self.builder.result(self.builder.call(name)), text)
        elif self._last.status != "declined":  # What the user said to a call may come as a result before its own.
            self._answer(self._last, "\n\n".join(filter(None, (self._last.output, text))))

    def _answer(self, call: Call, text: str) -> None:
        self._last = call
        if words := answer(call, text):
            self._said.append(Text(text=words))


def _is_output(block: Record) -> bool:
    text = first_str(block, "text")
    return keyword(block) == "text" and not text.startswith("<environment_details>") and not heading(text)
