"""Hugging Face's session traces: a header that names the harness, then a message a line.

The web app of llama.cpp exports this too. Its messages form a tree, and may have attachments.
"""

from __future__ import annotations

from collections.abc import Iterator

from ssg.model import File, Text, Transcript
from ssg.readers.common.branches import kept_branch
from ssg.readers.common.builder import TranscriptBuilder
from ssg.readers.common.content.blocks import user_parts
from ssg.readers.common.content.media import file_from_url
from ssg.readers.common.exports import ListedTurns
from ssg.readers.common.log import Log
from ssg.readers.common.opening.json_text import parse_json
from ssg.readers.common.values import Record, as_dict, dicts, dig, first_str, keyword, parse_role
from ssg.readers.messages.chat import is_typed
from ssg.readers.messages.dialogue import Dialogue

DROPPED = "type=session base64Url base64Data images timings"
FILTERED = """
    message/content|reasoningContent|toolCalls message/extra/content message/toolCalls/function/arguments
"""


def detect(log: Log) -> bool:
    """A harness may also put its name on a session in pi's format, whose replies are lists of blocks."""
    if keyword(log.first_record) != "session" or "harness" not in log.first_record:
        return False
    replies = (entry for entry in log.head if _role(entry) == "assistant")
    is_pi = any(isinstance(dig(entry, "message", "content"), list) for entry in replies)
    return not is_pi and not any("parentId" in entry for entry in log.head)


def read(log: Log) -> Iterator[Transcript]:
    sessions: list[list[tuple[int, Record]]] = []
    for line, entry in log.records():
        if keyword(entry) == "session" or not sessions:
            sessions.append([])
        sessions[-1].append((line, entry))
    log.renumbered = len(sessions) > 1  # Release 1.1 ran them together.
    for entries in sessions:
        yield _transcript(log, entries)


def _role(entry: Record) -> str:
    return parse_role(dig(entry, "message", "role"))


def _transcript(log: Log, entries: list[tuple[int, Record]]) -> Transcript:
    header, builder = entries[0][1], TranscriptBuilder(log)
    messages = [as_dict(entry.get("message")) for _, entry in entries]
    dialogue, abandoned = Dialogue(builder), _abandoned(messages, first_str(header, "currNode"))
    prompts = [place for place, message in enumerate(messages) if is_typed(message)]
    turns = ListedTurns(builder, list(map(str, prompts)))
    for place, (line, entry) in enumerate(entries):
        message = messages[place]
        with builder.record(line, entry.get("id"), message.get("timestamp")):
            if keyword(entry) == "session" or place in abandoned:
                continue
            if keyword(entry) != "message":
                builder.unknown("entry", entry.get("type"))
            elif _role(entry) == "user":
                parts: list[Text | File] = [*user_parts(builder, message.get("content")), *_attachments(message)]
                dialogue.ask(parts, numbered=turns.take(str(place), unlisted=False))
            elif _role(entry) == "assistant":
                _reply(dialogue, message)
            elif _role(entry) == "tool":
                status = "error" if message.get("isError") else None
                dialogue.result(message.get("toolCallId"), message.get("content"), status)
            else:
                dialogue.say(message.get("role"), message.get("content"))
    return dialogue.finish(
        id=first_str(header, "id"),
        title=first_str(header, "name").strip(),
        agent=first_str(header, "harness"),
        cwd=first_str(header, "cwd"),
        rewound=len(abandoned.intersection(prompts)),
    )


def _abandoned(messages: list[Record], current: str) -> set[int]:
    """The places of the messages that an edit or a new attempt has replaced."""
    nodes = {place: message for place, message in enumerate(messages) if "parent" in message and "id" in message}
    kept = set(kept_branch({first_str(node, "id"): first_str(node, "parent") for node in nodes.values()}, current))
    return {place for place, node in nodes.items() if first_str(node, "id") not in kept}


def _attachments(message: Record) -> Iterator[File]:
    for item in dicts(message.get("extra")):
        if image := item.get("base64Url"):
            yield file_from_url(image, first_str(item, "name"))
        else:
            yield File(name=first_str(item, "name"), text=first_str(item, "content"))


def _reply(dialogue: Dialogue, message: Record) -> None:
    builder = dialogue.builder
    builder.model(message.get("model"))
    with builder.keeping_anchors():
        builder.thinking(first_str(message, "reasoningContent"))
    dialogue.say("assistant", message.get("content"))
    for call in dicts(parse_json(message.get("toolCalls")) or message.get("toolCalls")):
        dialogue.call(dig(call, "function", "name"), dig(call, "function", "arguments"), call.get("id"))
