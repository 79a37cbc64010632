"""One message, in the spelling of any API: OpenAI's chat and Responses, Anthropic, Vercel's AI SDK, ShareGPT."""

from __future__ import annotations

from contextlib import nullcontext
from typing import Any

from ssg.model import File, Outcome, Source, Text, Transcript, UserPart
from ssg.readers.common.builder import TranscriptBuilder
from ssg.readers.common.calls.call import Call
from ssg.readers.common.content.blocks import block_file, content_blocks, split_content
from ssg.readers.common.content.citations import cite, unique, web_source
from ssg.readers.common.content.media import file_from_base64
from ssg.readers.common.harness import is_reminder
from ssg.readers.common.opening.json_text import parse_json
from ssg.readers.common.values import (
    Record,
    as_dict,
    as_list,
    as_str,
    dicts,
    dig,
    first,
    first_str,
    keyword,
    parse_role,
)
from ssg.readers.messages import responses
from ssg.readers.messages.prose import leading_reasoning, split_prose
from ssg.readers.messages.results import Calls

_CONTENT = ("parts", "content", "value", "text", "message")
_TEXT = ("text", "input_text", "output_text", "refusal")
_CALLS = ("tool_use", "server_tool_use", "mcp_tool_use", "tool_call", "toolcall", "function_call", "custom_tool_call")
SILENT = ("step_start", "redacted_thinking", "redacted_reasoning", "item_reference", "mcp_list_tools")
_STEERING = ("data_steer", "data_steering", "data_user_message")
_FINAL = ("stop", "end_turn", "stop_sequence")
_STATES: dict[str, Outcome | None] = {
    "output-available": None,
    "result": None,
    "output-error": "error",
    "output-denied": "declined",
}


def _speaker(item: Record) -> Any:
    return first(item, "role", "from", "speaker", "sender")


def _role(item: Record) -> str:
    """LangChain names the speaker in `type`."""
    return parse_role(_speaker(item) or item.get("type"))


def _type(block: Record) -> str:
    return keyword(block).replace("-", "_") or ("text" if "text" in block else "")


def _blocks(content: Any) -> list[Record]:
    """Google's API gives its parts no type, and tells them apart by their keys."""
    blocks = []
    for block in content_blocks(content):
        if call := as_dict(block.get("functionCall")):
            block = call | {"type": "function_call"}
        elif result := as_dict(block.get("functionResponse")):
            response = result.get("response")
            block = {"type": "tool_result", "call_id": result.get("id"), "content": dig(response, "output") or response}
        blocks.append(block | {"type": "thinking"} if block.get("thought") is True else block)
    return blocks


def is_message(item: Any) -> bool:
    item = as_dict(item)
    if _role(item):
        keys = (*_CONTENT, "tool_calls", "function_call") if _speaker(item) else ("content",)
        return any(key in item for key in keys)
    return _type(item) in ("function_call", "function_call_output") and "call_id" in item


def is_typed(message: Record) -> bool:
    """Whether it is a user's message with something in its `content`."""
    content = message.get("content")
    return parse_role(message.get("role")) == "user" and bool(content.strip() if isinstance(content, str) else content)


class Chat:
    """Adds messages to a builder. Files mix the dialects, so each message and block is taken for what it is."""

    def __init__(self, builder: TranscriptBuilder) -> None:
        self.builder = builder
        self.calls = Calls(builder)
        self._cited: list[Source | None] = []
        self._search: Call | None = None
        self._instructions: dict[str, None] = {}
        self._begun = False

    def add(self, item: Record) -> None:
        role, content = _role(item), first(item, *_CONTENT)
        self._begun = self._begun or role != "system"
        if not self._begun:
            self._instructions[split_content(content or "")[0]] = None
        elif role == "user":
            self._user(item, content)
        elif role == "assistant":
            self._assistant(item, content)
        elif role == "tool":
            self._tool(item, content)
        elif as_str(_speaker(item)).lower() in _CALLS:
            self._written_calls(content)
        elif _speaker(item) and not role:
            self.builder.unknown("message", _speaker(item))
        elif not role:
            self._block(item)

    def instruct(self, content: Any) -> None:
        """Add to the system prompt, unless it is there already."""
        self._instructions[split_content(content or "")[0].strip()] = None

    def finish(self, **facts: Any) -> Transcript:
        """The transcript, with any of its other fields."""
        system_prompt = "\n\n".join(filter(None, self._instructions))
        found: Record = {"system_prompt": system_prompt, "results_recorded": self.calls.results_recorded}
        return self.builder.finish(**found | facts)

    @property
    def counted(self) -> bool:
        """Whether any reply has said how many tokens it took."""
        return self.builder.totals()["usage"] is not None

    def count_tokens(self, key: Any, usage: Any) -> None:
        # Anthropic counts cached tokens apart from the input. The others count them within it.
        is_apart = first(usage, "cache_read_input_tokens") or first(usage, "cache_creation_input_tokens")
        self.builder.count_tokens(usage, key, cache="apart" if is_apart else "within")

    def prose(self, text: str, *, final: bool = False) -> None:
        """The model's text, which may hold its thinking and its calls as tags."""
        for tag, body in split_prose(text):
            if tag == "think":
                self.builder.thinking(body)
            elif tag:
                self._written_calls(body)
            elif body.strip():
                self.calls.went_on()
                thought, rest = leading_reasoning(body)
                with self.builder.keeping_anchors() if rest.strip() else nullcontext():
                    self.builder.thinking(thought)
                self.builder.text(rest, final=final)

    def _user(self, item: Record, content: Any) -> None:
        parts: list[UserPart] = []
        for block in _blocks(content):
            kind = _type(block)
            if kind in _TEXT:
                text = first_str(block, "text", "value")
                if not self.calls.tagged_results(text) and not is_reminder(text):
                    parts.append(Text(text=text))
            elif file := _file(block):
                parts.append(file)
            elif kind.endswith("tool_result"):
                self.calls.result(block)
            elif kind not in SILENT and not kind.startswith("data_"):
                self.builder.unknown("block", block.get("type"))
        parts += filter(None, (_file({"type": "file"} | file) for file in dicts(item.get("experimental_attachments"))))
        if parts:
            self.calls.went_on()
            self.builder.user(parts)
        for record in dicts(item.get("tool_calls")):  # In tau2-bench the simulated user has tools too.
            if record.get("requestor") == "user":
                with self.builder.keeping_anchors():
                    self._call(record).set(intent="The user called", target=first_str(record, "name"))

    def _assistant(self, item: Record, content: Any) -> None:
        builder = self.builder
        builder.finished = None
        builder.model(item.get("model"))
        self.count_tokens(item.get("id"), item.get("usage"))
        stopped = item.get("phase") == "final_answer" or first(item, "stop_reason", "finish_reason") in _FINAL
        final = stopped and not item.get("tool_calls")
        if not item.get("parts"):  # Beside `parts`, these fields are copies.
            builder.thinking(first_str(item, "reasoning_content", "reasoning", "thinking"))
        if isinstance(content, str):
            content = [{"type": "text", "text": content, "annotations": item.get("annotations")}]
        passage, cited = [], False
        # Citations cut a passage into blocks, even in the middle of a sentence.
        for block in _blocks(content):
            is_text = _type(block) in _TEXT
            if not is_text or not (cited or block.get("citations")):
                self.prose("".join(passage))
                passage = []
            cited = bool(block.get("citations"))
            if is_text:
                text, sources = cite(
                    first_str(block, "text", "value", "refusal"), first(block, "citations", "annotations")
                )
                passage.append(text)
                self._cited += sources
            else:
                self._block(block)
        self.prose("".join(passage) or first_str(item, "refusal"), final=final)
        for call in dicts([*as_list(item.get("tool_calls")), item.get("function_call")]):
            self._call(call)
        if not item.get("parts"):
            for invocation in dicts(item.get("toolInvocations")):
                self._tool_part(invocation)
        for source in unique(self._cited):
            builder.add(source)
        self._cited = []
        if final:
            builder.finished = True

    def _tool(self, item: Record, content: Any) -> None:
        if "requestor" in item:
            item = item | {"tool_call_id": item.get("id"), "is_error": item.get("error") or None}
        blocks = content_blocks(content)
        if blocks and all(_type(block) == "tool_result" for block in blocks):
            for block in blocks:
                self.calls.result(block)
            return
        if all(block.keys() == {"type", "value"} for block in blocks):
            content = "\n".join(first_str(block, "value") for block in blocks)
        if not self.calls.tagged_results(as_str(content)):
            self.calls.result(item | {"content": content})

    def _block(self, block: Record) -> None:
        """A part of the model's message, or a Responses item, which stands among the messages."""
        kind = _type(block)
        if kind in ("thinking", "reasoning"):
            summary = [first_str(part, "text") for part in dicts(first(block, "content", "summary"))]
            self.builder.thinking(first_str(block, "thinking", "text", "value", "reasoning") or "\n\n".join(summary))
        elif kind in _CALLS and "value" in block:
            self._written_calls(block["value"])
        elif kind in _CALLS:
            self._call(block)
        elif kind.endswith(("tool_result", "_call_output")):
            self.calls.result(block)
        elif kind.endswith("_call"):
            self._hosted_call(kind, block)
        elif kind == "tool_search_output":
            self._tools_found(block)
        elif kind in _STEERING:
            with self.builder.keeping_anchors():
                self.builder.user(as_str(block.get("data")) or first_str(block.get("data"), "text"))
        elif kind.startswith(("tool_approval", "data_")) or kind in SILENT:
            pass
        elif kind.startswith("tool_") or kind == "dynamic_tool":
            self._tool_part(as_dict(block.get("toolInvocation")) or block)
        elif kind in ("source", "source_url", "source_document"):
            self._cited.append(web_source(block.get("source") or block))
        elif kind == "compaction":
            self.builder.notice("compaction", text=first_str(block, "content"))
        elif file := _file(block):
            self.builder.add(file)
        else:
            self.builder.unknown("block", block.get("type"))

    def _call(self, record: Record) -> Call:
        fields = record | as_dict(first(record, "function", "custom"))
        name, call_id = first_str(fields, "name", "toolName"), first_str(fields, "call_id", "toolCallId", "id")
        return self.calls.call(name, first(fields, "arguments", "input", "args", "parameters"), call_id)

    def _written_calls(self, value: Any) -> None:
        """One call or a list of them, as JSON text."""
        parsed = parse_json(value) or value
        for record in dicts(parsed if isinstance(parsed, list) else [parsed]) or [{"arguments": value}]:
            self._call(record)

    def _tool_part(self, part: Record) -> None:
        """In the AI SDK's UI messages, one part holds a call and its result."""
        call = self._call(part | {"name": first_str(part, "toolName") or first_str(part, "type").removeprefix("tool-")})
        if (state := as_str(part.get("state"))) in _STATES:
            content = first(part, "errorText", "output", "result") or dig(part, "approval", "reason")
            self.calls.answer(call, content, _STATES[state])

    def _hosted_call(self, kind: str, item: Record) -> None:
        """A tool that the Responses API ran itself, or a built-in one that the client runs."""
        args = responses.arguments(kind, item)
        call = self.calls.call(first_str(item, "name") or kind.removesuffix("_call"), args, first_str(item, "call_id"))
        self._search = call if kind == "tool_search_call" else self._search
        if item.get("call_id"):
            return
        logs = "\n".join(first_str(output, "logs") for output in dicts(item.get("outputs")))
        failed = item.get("status") == "failed" or item.get("error")
        self.calls.answer(call, first(item, "error", "output", "results") or logs, "error" if failed else None)
        call.set(sources=unique(map(web_source, dicts(dig(item, "action", "sources")))))
        if kind == "image_generation_call" and item.get("result"):
            self.builder.add(file_from_base64(item["result"]))

    def _tools_found(self, item: Record) -> None:
        """A search that the server ran has no id."""
        if self._search and not item.get("call_id"):
            self._search.output, self._search = responses.tools_found(item), None
        else:
            self.calls.result(item | {"name": "tool_search", "output": responses.tools_found(item)})


def _file(block: Record) -> File | None:
    """The AI SDK gives an image as bare Base64, where others give a URL or an object."""
    if _type(block) == "image" and isinstance(block.get("image"), str):
        return file_from_base64(block["image"])
    return block_file(block)
