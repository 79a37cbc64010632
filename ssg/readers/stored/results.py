"""`tool-result` parts, whose `result` is any JSON. The keys that are understood are those of Coder's tools."""

from __future__ import annotations

from typing import Any

from ssg.readers.common.builder import TranscriptBuilder
from ssg.readers.common.calls.call import Call, parse_questions
from ssg.readers.common.content.blocks import split_content
from ssg.readers.common.content.media import file_from_base64
from ssg.readers.common.diffs import changes_from_diff
from ssg.readers.common.values import as_dict, as_int, as_str, dicts, dig, first_str, parse_time, to_text

_TEXT_KEYS = ("output", "content", "report", "text")
_INTERRUPTED = "tool call was interrupted"


def add_result(part: dict[str, Any], builder: TranscriptBuilder) -> None:
    fields = as_dict(part.get("result"))
    failed = part.get("is_error") or fields.get("error") or False in (fields.get("success"), fields.get("ok"))
    failed = bool(failed or as_int(fields.get("exit_code")))
    name = as_str(part.get("tool_name"))
    builder.result(part.get("tool_call_id"), error=failed, name=name, refine=lambda call: _refine(call, part))


def _refine(call: Call, part: dict[str, Any]) -> None:
    result = part.get("result")
    fields = as_dict(result)
    truncated = fields.get("truncated") is True or bool(as_dict(fields.get("truncated")))
    call.set(exit_code=as_int(fields.get("exit_code")), truncated=truncated, ended=parse_time(part.get("created_at")))
    if part.get("is_media"):
        image = file_from_base64(fields.get("data"), media_type=as_str(fields.get("mime_type")))
        call.set(output=as_str(fields.get("text")), files=[image])
    elif not fields:
        call.output, files = split_content(None if result == {} else result)
        call.set(files=files)
    else:
        _from_object(call, fields)
    if call.status == "error" and (first_str(fields, "error") or as_str(result)).startswith(_INTERRUPTED):
        call.set(status="interrupted", output=first_str(fields, "output"))


def _from_object(call: Call, result: dict[str, Any]) -> None:
    kind = call.known_kind
    key = next((key for key in _TEXT_KEYS if isinstance(result.get(key), str)), "")
    text = as_str(result.get(key))
    if call.status == "error":
        message = as_str(dig(result, "error", "message")) or first_str(result, "error", "message")
        call.output = "\n".join(filter(None, (text, message))) or ("" if kind != "other" else to_text(result))
        call.set(changes=())
    elif kind == "edit":
        files = dicts(result.get("files"))
        changes = [
            each for file in files for each in changes_from_diff(as_str(file.get("diff")), as_str(file.get("path")))
        ]
        call.set(output=text, changes=changes or None)
    elif kind == "question" and result.get("answers"):
        call.set(questions=parse_questions(dig(call.args, "questions"), result["answers"]) or None)
    elif call.name == "propose_plan" and text:
        call.args = as_dict(call.args) | {"plan": text}
    elif kind in ("read", "run", "subagent") and (key or "success" in result or "chat_id" in result):
        call.set(output=text, total_lines=as_int(result.get("total_lines")))
    else:
        call.output = text if key and (len(result) == 1 or key == "report") else to_text(result)
