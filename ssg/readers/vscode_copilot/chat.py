"""A chat is a list of requests, each a prompt with the parts of its reply.

Left out, besides the parts in `SILENT`: `inputState` (an unsent draft), the user's name and avatar, `agent`,
`followups`, `contentReferences`, `codeCitations`, `message.parts`, attachments that VS Code added by itself, and all of
`result.metadata` but the calls and their results, since it repeats the reply or is context for the model.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator
from pathlib import PureWindowsPath
from typing import Any

from ssg.model import File, Text, Transcript
from ssg.readers.common.builder import TranscriptBuilder
from ssg.readers.common.content.media import file_from_base64
from ssg.readers.common.exports import ListedTurns
from ssg.readers.common.log import Log
from ssg.readers.common.totals import parse_tokens
from ssg.readers.common.values import (
    Record,
    as_dict,
    as_int,
    as_list,
    as_str,
    dicts,
    dig,
    first_str,
    keyword,
    parse_time,
    path_of_uri,
)
from ssg.readers.vscode_copilot.calls import Calls, words

SILENT = (
    *("preparetoolinvocation", "progresstaskserialized", "progresstask", "progressmessage", "mcpserversstarting"),
    *("undostop", "codeblockuri", "command", "elicitation", "elicitationserialized"),
)
HOOKS = ("hook", "disabledclaudehooks", "automoderesolution")
"""These show nothing either, but they end a passage."""
_PROSE = ("", "markdowncontent", "markdownvuln", "inlinereference")
_EDITS = ("texteditgroup", "notebookeditgroup")
_STOPPED = 2
"""A value of `modelState`."""


def transcript(log: Log, chat: Record, line: int) -> Transcript:
    builder, logged = TranscriptBuilder(log), dicts(chat.get("requests"))
    prompts = [str(number) for number, request in enumerate(logged, 1) if _is_prompt(request)]
    turns = ListedTurns(builder, prompts, "A request that was undone or hidden is not shown")
    requests: list[Record] = []
    for number, request in enumerate(logged, 1):
        if _is_undone(request) or request.get("hiddenFromTranscript"):
            continue
        requests.append(request := _as_displayed(request))
        log.where = f"request {number}"
        with builder.record(None, request.get("requestId"), request.get("timestamp")):
            turns.take(str(number), unlisted=False)
            _prompt(builder, request)
            _reply(builder, request)
    log.where = ""
    log.account_for(chat | {"requests": requests}, line)
    return builder.finish(
        id=first_str(chat, "sessionId"),
        title=first_str(chat, "customTitle").strip(),
        agent="Copilot Chat",
        cwd=_workspace(requests),
        started=parse_time(chat.get("creationDate")),
        finished=dig(requests, -1, "result") is not None or bool(dig(requests, -1, "isCanceled")),
        rewound=sum(_is_undone(request) and _is_prompt(request) for request in logged),
    )


def _is_prompt(request: Record) -> bool:
    return not first_str(request, "confirmation") and bool(_typed(request).strip() or _attachments(request))


def _is_undone(request: Record) -> bool:
    """VS Code keeps what the user undid until the next request, so that it can be redone."""
    return bool(request.get("shouldBeRemovedOnSend") or request.get("isHidden")) and not _undo_stop(request)


def _undo_stop(request: Record) -> str:
    """Where only the end of a reply was undone, the id of the part at which that starts."""
    return first_str(request.get("shouldBeRemovedOnSend"), "afterUndoStop")


def _as_displayed(request: Record) -> Record:
    if request.get("requestHiddenFromTranscript"):
        request = request | {"isSystemInitiated": True, "message": {"text": "The editor sent this request."}}
    parts = dicts(request.get("response"))
    stops = [first_str(part, "id") if keyword(part, "kind") == "undostop" else None for part in parts]
    if (stop := _undo_stop(request)) and stop in stops:
        # The stop itself stays, since it marks the code fence before it as that of an edit.
        request = request | {"response": parts[: stops.index(stop) + 1]}
    return request


def _workspace(requests: list[Record]) -> str:
    for request in requests:
        for item in dicts(dig(request, "result", "metadata", "renderedGlobalContext")):
            if listed := re.search(r"workspace with the following folders:((?:\n- .+)+)", first_str(item, "text")):
                folders = [folder.strip() for folder in listed[1].split("\n- ")[1:]]
                return folders[0] if len(folders) == 1 else _most_edited(folders, requests)
    return ""


def _most_edited(folders: list[str], requests: list[Record]) -> str:
    """Of a workspace with several folders. Without an edit, nothing says which of them the chat was about."""
    parts = (part for request in requests for part in dicts(request.get("response")) if keyword(part, "kind") in _EDITS)
    by_path = {PureWindowsPath(folder): folder for folder in folders}  # It takes either slash, in any letter case.
    parents = (parent for part in parts for parent in PureWindowsPath(path_of_uri(part.get("uri"))).parents)
    edits = Counter(by_path[parent] for parent in parents if parent in by_path)
    return max(edits, key=lambda folder: edits[folder], default="")


def _prompt(builder: TranscriptBuilder, request: Record) -> None:
    if button := first_str(request, "confirmation"):
        builder.notice("info", f"Pressed “{button}”")
        return
    builder.user([Text(text=_typed(request)), *_attachments(request)])
    if request.get("isSystemInitiated") and _is_prompt(request):
        title = first_str(request, "systemInitiatedLabel") or "A message that the user did not type"
        builder.prompt_to_notice("task", title, _typed(request))


def _typed(request: Record) -> str:
    return first_str(request.get("message"), "text") or first_str(request, "message")


def _attachments(request: Record) -> list[File]:
    return [
        _attachment(item)
        for item in dicts(dig(request, "variableData", "variables"))
        if keyword(item, "kind") in ("file", "image", "directory", "paste")
        and not (item.get("automaticallyAdded") or first_str(item, "id").startswith("vscode.implicit"))
    ]


def _attachment(item: Record) -> File:
    name = first_str(item, "name").removeprefix("file:")
    if data := dig(item, "value", "$base64"):
        return file_from_base64(data, name, first_str(item, "mimeType"))
    return File(name=name, text=first_str(item, "code"))


def _count_tokens(builder: TranscriptBuilder, request: Record) -> None:
    """A request records the tokens of only its last call to the model, and each round of tools is another call."""
    tokens = parse_tokens(as_dict(dig(request, "result", "usage")) or dig(request, "result", "metadata"))
    sent, received = request.get("promptTokens") or tokens.input, request.get("completionTokens") or tokens.output
    builder.usage(None, sent, tokens.cache_read, received)
    has_tools = any(keyword(part, "kind") == "toolinvocationserialized" for part in dicts(request.get("response")))
    if not sent or has_tools or len(as_list(dig(request, "result", "metadata", "toolCallRounds"))) > 1:
        builder.misses_tokens = True


def _reply(builder: TranscriptBuilder, request: Record) -> None:
    result, parts = as_dict(request.get("result")), dicts(request.get("response"))
    builder.at(None, request.get("responseId"), dig(request, "modelState", "completedAt") or _ended(request))
    builder.model(first_str(request, "modelId").removeprefix("copilot/"))
    _count_tokens(builder, request)
    calls = Calls(builder, parts, as_dict(result.get("metadata")), displayed_only=bool(_undo_stop(request)))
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
        elif kind == "questioncarousel":
            calls.add_questions(part)
        elif kind in ("workspaceedit", "externaledit"):
            calls.add_file_operations(part)
        elif kind in ("info", "systemnotification"):
            with builder.keeping_anchors():
                builder.notice("task", "VS Code said", words(part.get("content")))
        elif kind not in HOOKS:
            builder.unknown("part", part.get("kind"))
    calls.finish()
    if _undo_stop(request):
        with builder.keeping_anchors():
            builder.notice("info", "The rest of this reply was undone")
    error = as_dict(result.get("errorDetails"))
    if request.get("isCanceled") or error.get("code") == "canceled" or dig(request, "modelState", "value") == _STOPPED:
        builder.notice("interrupted")
    elif error:
        builder.notice("error", text=first_str(error, "message"))


def _ended(request: Record) -> Any:
    """Older releases record only how many milliseconds a reply took."""
    start = request.get("timestamp")
    return start + (as_int(dig(request, "result", "timings", "totalElapsed")) or 0) if isinstance(start, int) else start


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
