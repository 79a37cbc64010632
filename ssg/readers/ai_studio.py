"""Google AI Studio's saved prompts: a flat list of chunks, several to a turn."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import groupby

from ssg.model import File, Text, Transcript
from ssg.readers.common.builder import TranscriptBuilder
from ssg.readers.common.content.citations import unique, web_source
from ssg.readers.common.content.media import file_from_base64
from ssg.readers.common.log import Log
from ssg.readers.common.values import Record, as_dict, dicts, dig, first, first_str, parse_role, parse_time
from ssg.readers.messages.dialogue import Dialogue

_INLINE = ("inlineImage", "inlineAudio", "inlineFile", "inlineData")
_ELSEWHERE = {
    "driveImage": "Image on Google Drive",
    "driveDocument": "Document on Google Drive",
    "driveAudio": "Audio on Google Drive",
    "driveVideo": "Video on Google Drive",
    "youtubeVideo": "YouTube video",
}

# `pendingInputs` were typed and never sent.
DROPPED = """
    pendingInputs runSettings webSearchQueries inlineAudio inlineImage inlineFile branchParent branchChildren
"""
FILTERED = "chunkedPrompt/chunks/parts/text"


def detect(log: Log) -> bool:
    return any(isinstance(dig(record, "chunkedPrompt", "chunks"), list) for record in log.head)


def read(log: Log) -> Iterator[Transcript]:
    for line, record in log.records():
        dialogue = Dialogue(TranscriptBuilder(log))
        builder, instruction = dialogue.builder, as_dict(record.get("systemInstruction"))
        dialogue.instruct(_text(instruction))
        builder.model(first_str(record.get("runSettings"), "model").removeprefix("models/"))
        listed = dicts(dig(record, "chunkedPrompt", "chunks"))
        for role, run in groupby(listed, lambda chunk: parse_role(chunk.get("role"))):
            chunks = list(run)
            with builder.record(line, time=chunks[0].get("createTime")):
                if role == "user":
                    builder.user(part for chunk in chunks for part in (Text(text=_text(chunk)), *_files(chunk)))
                elif role == "assistant":
                    for chunk in chunks:
                        _reply(dialogue, chunk)
                else:
                    builder.unknown("chunk", chunks[0].get("role"))
        yield dialogue.finish(
            agent="Google AI Studio",
            id=first_str(record, "id"),
            title=first_str(record, "title", "displayName"),
            started=parse_time(first(record, "createTime", "create_time")),
        )


def _text(chunk: Record, *, thought: bool = False) -> str:
    parts = (first_str(part, "text") for part in dicts(chunk.get("parts")) if bool(part.get("thought")) == thought)
    return (first_str(chunk, "text") if bool(chunk.get("isThought")) == thought else "") or "".join(parts)


def _files(chunk: Record) -> Iterator[File]:
    for key in _INLINE:
        if inline := as_dict(chunk.get(key)):
            yield file_from_base64(inline.get("data"), media_type=first_str(inline, "mimeType"))
    yield from (File(name=name) for key, name in _ELSEWHERE.items() if chunk.get(key))


def _held(chunk: Record, key: str) -> list[Record]:
    """What a chunk has under this key, itself or else in its parts."""
    return dicts([chunk.get(key)]) or dicts([part.get(key) for part in dicts(chunk.get("parts"))])


def _reply(dialogue: Dialogue, chunk: Record) -> None:
    builder = dialogue.builder
    builder.thinking(_text(chunk, thought=True))
    for code in _held(chunk, "executableCode"):
        dialogue.call("code_execution", code)
    for result in _held(chunk, "codeExecutionResult"):
        status = "completed" if result.get("outcome") == "OUTCOME_OK" else "error"
        dialogue.result("", result.get("output"), status, "code_execution")
    if not chunk.get("isThought"):
        dialogue.say("assistant", _text(chunk), final=chunk.get("finishReason") == "STOP")
    cited = dicts(first(chunk.get("grounding"), "groundingSources", "corroborationSegments"))
    for part in (*_files(chunk), *unique(web_source(each | {"url": each.get("uri")}) for each in cited)):
        builder.add(part)
    if error := first_str(chunk, "errorMessage"):
        builder.notice("error", text=error)
