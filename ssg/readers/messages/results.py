"""Calls and their results, in formats that have no flag for failure and leave each harness's wrapping in the text."""

from __future__ import annotations

import re
from functools import partial
from typing import Any

from ssg.model import Outcome
from ssg.readers.common.builder import TranscriptBuilder
from ssg.readers.common.calls.call import Call
from ssg.readers.common.calls.results import is_refusal, split_exit_code
from ssg.readers.common.calls.tools import tool_kind
from ssg.readers.common.content.blocks import split_content
from ssg.readers.common.content.citations import unique, web_source
from ssg.readers.common.content.tags import split_tags
from ssg.readers.common.opening.json_text import parse_json
from ssg.readers.common.values import as_dict, as_int, as_list, as_str, dicts, dig, first, first_str, to_text, without
from ssg.readers.messages.responses import shell_output

_ERROR = re.compile(r"\s*(?:\w{0,30}Error|ERROR|error)(?::| executing\b| calling\b)")
_OUTCOMES: dict[str, Outcome | None] = {"text": None, "json": None, "content": None}
_OUTCOMES |= {"error-text": "error", "error-json": "error", "execution-denied": "declined"}
_OUTCOME_KEYS = {"type", "value", "reason", "providerOptions"}


class Calls:
    """Makes calls and answers them, and notes how the conversation stands."""

    def __init__(self, builder: TranscriptBuilder) -> None:
        self._builder = builder
        self._unanswered = 0
        self._any_result = self._went_on = False

    @property
    def results_recorded(self) -> bool:
        """A list that goes on after its calls, and never gives a result, leaves them out by design."""
        return self._any_result or not self._went_on

    def went_on(self) -> None:
        """Someone spoke."""
        self._went_on = self._went_on or self._unanswered > 0
        self._unanswered = 0
        self._builder.finished = None

    def call(self, name: str, args: Any, call_id: str = "") -> Call:
        call = self._builder.call(name, args, call_id)
        self._unanswered += 1
        self._builder.finished = None
        fields = as_dict(parse_json(args) or args)
        if name == "finish" and (answer := first_str(fields, "message")):
            call.args, call.status = without(fields, "message"), "completed"
            self._builder.text(answer, final=True)
            self._builder.finished = True
        return call

    def result(self, record: dict[str, Any]) -> None:
        """A result as a message or block of its own."""
        call_id = first_str(record, "tool_call_id", "tool_use_id", "call_id", "toolCallId")
        call_id = call_id or as_str(dig(record, "tool_call_ids", 0))
        content = first(record, "content", "output", "result")
        # One message may answer several calls, with a list.
        several = as_list(parse_json(content)) if not call_id and self._unanswered else []
        failed = record.get("is_error") or record.get("isError") or record.get("status") in ("error", "failed")
        status = "error" if failed else "completed" if record.get("is_error") is False else None
        unpack = len(several) == self._unanswered and (len(several) > 1 or any(map(_is_envelope, several)))
        for item in map(_content, several) if unpack else [content]:
            answer = partial(self.answer, content=item, status=status)
            self._builder.result(call_id, name=first_str(record, "name", "toolName"), refine=answer)

    def tagged_results(self, text: str) -> bool:
        """Take text that is nothing but `<tool_response>` tags as results."""
        if not text.lstrip().startswith("<tool_response>"):
            return False
        pieces = list(split_tags(text, "tool_response"))
        if any(body.strip() for tag, body, _ in pieces if not tag):
            return False
        for body in (body.strip() for tag, body, _ in pieces if tag):
            self.result({"content": _content(parsed) if isinstance(parsed := parse_json(body), dict) else body})
        return True

    def answer(self, call: Call, content: Any, status: Outcome | None = None) -> None:
        """Without a `status`, the content decides."""
        self._any_result = True
        self._unanswered = max(self._unanswered - 1, 0)
        if ran := shell_output(content):
            call.set(output=ran[0], status=ran[1], exit_code=ran[2])
            return
        fields = as_dict(content)
        if (kind := as_str(fields.get("type"))) in _OUTCOMES and fields.keys() <= _OUTCOME_KEYS:
            content, status = first(fields, "value", "reason"), _OUTCOMES[kind] or status
        elif kind.endswith("_error"):
            content, status = fields.get("error_code") or content, "error"
        pages = [item for item in dicts(content) if item.get("type") == "web_search_result"]
        call.output, files = ("", ()) if pages else split_content(content)
        call.set(files=files, sources=unique(map(web_source, pages)))
        kind = call.kind or tool_kind(call.name, parse_json(call.args) or call.args)
        if kind == "run":
            code = _unwrap_run(call)
            failed = call.output.startswith("Traceback (most recent call last)") if code is None else code != 0
        else:
            failed = _says_error(call.output)
        failed = failed or ("tool" in call.output[:80] and is_refusal(call.output))
        call.status = status or ("error" if failed else "completed")


def _is_envelope(result: Any) -> bool:
    """Whether a result is written as a small message of its own."""
    return {"name", "content"} <= as_dict(result).keys() <= {"name", "content", "tool_call_id"}


def _content(result: Any) -> Any:
    return result["content"] if _is_envelope(result) else result


def _says_error(text: str) -> bool:
    return bool(_ERROR.match(text) or ('"error"' in text[:100] and as_dict(parse_json(text)).get("error")))


def _unwrap_run(call: Call) -> int | None:
    """Take off what the harness put around a command's output, and give the exit code."""
    text, code = call.output, None
    fields = as_dict(parse_json(text)) if text.startswith("{") else {}
    code_key = next((key for key in ("returncode", "return_code", "exit_code") if key in fields), "")
    if code_key and fields.keys() & {"output", "output_head", "stdout"}:
        code = as_int(fields[code_key])
        streams = ("output", "output_head", "output_tail", "stdout", "stderr", "error", "exception_info")
        text = "\n".join(filter(None, (to_text(fields.get(key)).rstrip("\n") for key in streams)))
        call.set(truncated="output_head" in fields)
    elif text.startswith("<returncode>"):
        text, code = split_exit_code(text.rstrip(), "mini-swe-agent")
        if text.startswith("<output>") and text.endswith("</output>"):
            text = text.removeprefix("<output>").removesuffix("</output>").strip("\n")
    else:
        text, code = split_exit_code(text, "openhands")
    call.set(output=text, exit_code=code)
    return code
