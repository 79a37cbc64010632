"""A chat is a list of requests, each a prompt with the parts of its reply.

Left out, besides the parts in `SILENT`: `inputState` (an unsent draft), the user's name and avatar, `agent`,
`followups`, `contentReferences`, `codeCitations`, `message.parts`, attachments that VS Code added by itself, and all of
`result.metadata` but the calls and their results, since it repeats the reply or is context for the model.
"""

from __future__ import annotations

import re
from collections.abc import Iterator

from ssg.model import File, Text, Transcript
from ssg.readers.common.builder import TranscriptBuilder
from ssg.readers.common.content.media import file_from_base64
from ssg.readers.common.harness import path_of_uri
from ssg.readers.common.log import Log
from ssg.readers.common.values import Record, as_dict, as_list, as_str, dicts, dig, first_str, keyword, parse_time
from ssg.readers.vscode_copilot.calls import Calls, words

SILENT = (
    *("preparetoolinvocation", "progresstaskserialized", "progresstask", "progressmessage", "mcpserversstarting"),
    *("undostop", "codeblockuri", "command", "elicitation", "elicitationserialized"),
)
_PROSE = ("", "markdowncontent", "markdownvuln", "inlinereference")
_EDITS = ("texteditgroup", "notebookeditgroup")
_STOPPED = 2
"""A value of `modelState`."""


def transcript(log: Log, chat: Record) -> Transcript:
    builder, requests = TranscriptBuilder(log), dicts(chat.get("requests"))
    for number, request in enumerate(requests, 1):
        log.where = f"request {number}"
        with builder.record(None, request.get("requestId"), request.get("timestamp")):
            _prompt(builder, request)
            _reply(builder, request)
    log.where = ""
    return builder.finish(
        id=first_str(chat, "sessionId"),
        title=first_str(chat, "customTitle").strip(),
        agent="Copilot Chat",
        cwd=_workspace(requests),
        started=parse_time(chat.get("creationDate")),
        finished=dig(requests, -1, "result") is not None or bool(dig(requests, -1, "isCanceled")),
    )


def _workspace(requests: list[Record]) -> str:
    for request in requests:
        for item in dicts(dig(request, "result", "metadata", "renderedGlobalContext")):
            if folder := re.search(r"workspace with the following folders:\n- (.+)", first_str(item, "text")):
                return folder[1].strip()
    return ""


def _prompt(builder: TranscriptBuilder, request: Record) -> None:
    if button := first_str(request, "confirmation"):
        builder.notice("info", f"Pressed “{button}”")
        return
    files = [
        _attachment(item)
        for item in dicts(dig(request, "variableData", "variables"))
        if keyword(item, "kind") in ("file", "image", "directory", "paste")
        and not (item.get("automaticallyAdded") or first_str(item, "id").startswith("vscode.implicit"))
    ]
    builder.user([Text(text=first_str(request.get("message"), "text") or first_str(request, "message")), *files])


def _attachment(item: Record) -> File:
    name = first_str(item, "name").removeprefix("file:")
    if data := dig(item, "value", "$base64"):
        return file_from_base64(data, name, first_str(item, "mimeType"))
    return File(name=name, text=first_str(item, "code"))


def _reply(builder: TranscriptBuilder, request: Record) -> None:
    result, parts = as_dict(request.get("result")), dicts(request.get("response"))
    builder.at(None, request.get("responseId"), dig(request, "modelState", "completedAt") or request.get("timestamp"))
    builder.model(first_str(request, "modelId").removeprefix("copilot/"))
    builder.count_tokens(as_dict(result.get("usage")) or result.get("metadata"))
    calls = Calls(builder, parts, as_dict(result.get("metadata")))
    for kind, part in _joined(parts):
        if kind == "":
            builder.text(part["value"])
        elif kind == "thinking":
            value = part.get("value")
            builder.thinking(as_str(value) or "".join(map(as_str, as_list(value))))
        elif kind == "toolinvocationserialized":
            calls.add(part)
        elif kind in _EDITS:
            calls.add_edit(part)
        elif kind in ("confirmation", "warning"):
            builder.text("\n\n".join(filter(None, (words(part.get(key)) for key in ("title", "message", "content")))))
        else:
            builder.log.unknown("part", part.get("kind"))
    calls.finish()
    error = as_dict(result.get("errorDetails"))
    if request.get("isCanceled") or error.get("code") == "canceled" or dig(request, "modelState", "value") == _STOPPED:
        builder.notice("interrupted")
    elif error:
        builder.notice("error", text=first_str(error, "message"))


def _joined(parts: list[Record]) -> Iterator[tuple[str, Record]]:
    """The parts by kind, with each run of prose as one, since a file's name in a sentence is a part of its own."""
    kinds = [keyword(part, "kind") for part in parts]
    fences = _fences_around_edits(parts, kinds)
    prose: list[str] = []
    for index, (kind, part) in enumerate(zip(kinds, parts, strict=True)):
        if kind in SILENT or index in fences:
            continue
        if kind in _PROSE:
            prose.append(_reference(part) if kind == "inlinereference" else words(part.get("content") or part))
            continue
        yield "", {"value": "".join(prose)}
        yield kind, part
        prose = []
    yield "", {"value": "".join(prose)}


def _fences_around_edits(parts: list[Record], kinds: list[str]) -> set[int]:
    """The places of parts that are only a code fence, and stand next to the parts of an edit."""
    return {
        index
        for index, part in enumerate(parts)
        if not kinds[index]
        and re.fullmatch(r"```+\w*", words(part).strip())
        and {*kinds[max(index - 1, 0) : index + 2]} & {"undostop", *_EDITS, "codeblockuri"}
        and not any(_shows_code(other) for other in parts[max(index - 1, 0) : index + 2])
    }


def _shows_code(part: Record) -> bool:
    """A `codeblockUri` may also label a block of code that is written out in the prose."""
    return keyword(part, "kind") == "codeblockuri" and not part.get("isEdit")


def _reference(part: Record) -> str:
    place = part.get("inlineReference")
    name = first_str(part, "name") or first_str(place, "name")
    return f"`{name or path_of_uri(dig(place, 'uri') or place).rstrip('/').rpartition('/')[2]}`"
