"""LibreChat's JSON export of a conversation: its messages as a tree, nested or flat."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Any

from ssg.model import Artifact, File, Text, Transcript
from ssg.readers.common.branches import kept_branch
from ssg.readers.common.builder import TranscriptBuilder
from ssg.readers.common.content.blocks import block_file
from ssg.readers.common.content.citations import unique, web_source
from ssg.readers.common.exports import ListedTurns
from ssg.readers.common.log import Log
from ssg.readers.common.opening.trees import unnest
from ssg.readers.common.values import (
    Record,
    as_dict,
    as_str,
    dicts,
    dig,
    first,
    first_str,
    keyword,
    parse_role,
    to_text,
)
from ssg.readers.messages.chat import is_message
from ssg.readers.messages.dialogue import Dialogue

_CITATION = re.compile(r"(?:[\ue200-\ue206]|\\ue20[0-6])(?:turn\d{1,4}[a-z]{1,10}\d{1,4})?")
_ARTIFACT = re.compile(r"^:::artifact\{([^\n]*)\}\n(`{3,})(\w*)\n", re.M)

DROPPED = "feedback auth files attachments options type=agent_update"
FILTERED = """
    messages|messagesTree/text messages|messagesTree/content/text|think|error messages|messagesTree/content/text/value
    messages|messagesTree/content/tool_call/args|output
"""


def detect(log: Log) -> bool:
    return any({"messageId", "isCreatedByUser"} <= each.keys() for record in log.head for each in _roots(record)[:5])


def read(log: Log) -> Iterator[Transcript]:
    for number, (line, record) in enumerate(log.records(), 1):
        with log.guard(line):
            if _roots(record):
                yield _conversation(Dialogue(TranscriptBuilder(log)), record, line)
            else:
                log.skip(f"conversation {number}, which has no messages", line)


def _roots(record: Record) -> list[Record]:
    return dicts(first(record, "messagesTree", "messages"))


def _conversation(dialogue: Dialogue, record: Record, line: int) -> Transcript:
    builder, options = dialogue.builder, record.get("options")
    dialogue.instruct(first(options, "promptPrefix", "system", "instructions"))
    nodes = {first_str(node, "messageId") or f"#{place}": node for place, node in enumerate(unnest(_roots(record)), 1)}
    branch = _branch(nodes)
    # Where the file also reads as a plain list, its turn numbers, anchors and page names are that list's.
    listed = record["messages"] if any(map(is_message, dicts(record.get("messages")))) else []
    places = {first_str(node, "messageId"): f"#{place}" for place, node in enumerate(listed, 1)}
    turns = ListedTurns(builder, [first_str(node, "messageId") for node in listed if _is_listed_prompt(node)])
    for key in branch:
        node = nodes[key]
        with builder.record(line, places.get(key, key), node.get("createdAt")):
            if not node.get("isCreatedByUser"):
                builder.model(node.get("model") or first(options, "model"))
                _reply(dialogue, node)
            elif parts := [*filter(None, map(_user_part, _parts(node))), *_files(node.get("files"))]:
                dialogue.ask(parts, numbered=turns.take(key, unlisted=not listed))
    return dialogue.finish(
        agent="LibreChat",
        id=first_str(record, "id" if listed else "conversationId"),
        title=first_str(record, "title").strip(),
        rewound=sum(bool(nodes[key].get("isCreatedByUser")) for key in nodes.keys() - set(branch)),
        results_recorded=True,
    )


def _branch(nodes: dict[str, Record]) -> list[str]:
    """The last message at each fork, which is what the app shows. With no links, the messages in their order."""
    parents = {key: first_str(node, "parentMessageId") for key, node in nodes.items()}
    if not any(parent in nodes for parent in parents.values()):
        return list(nodes)
    last_child = {parent if parent in nodes else "": key for key, parent in parents.items()}
    leaf = ""
    while leaf in last_child:
        leaf = last_child.pop(leaf)
    return kept_branch(parents, leaf)


def _is_listed_prompt(node: Any) -> bool:
    return parse_role(first(node, "role", "sender")) == "user" and any(map(_user_part, _parts(as_dict(node))))


def _parts(node: Record) -> list[Record]:
    return dicts(node.get("content")) or [{"type": "text", "text": first_str(node, "content", "text")}]


def _value(part: Record) -> str:
    """A part keeps its text under its type's name, bare or as `value`."""
    value = first(part, keyword(part), "text")
    return first_str(value, "value") or as_str(value)


def _user_part(part: Record) -> Text | File | None:
    return block_file(part) or (Text(text=_value(part)) if _value(part).strip() else None)


def _files(files: Any) -> list[File]:
    """They lie on the server, so only their names are known."""
    return [File(name=name) for file in dicts(files) if (name := first_str(file, "filename", "filepath"))]


def _reply(dialogue: Dialogue, node: Record) -> None:
    builder = dialogue.builder
    for part in _parts(node):
        kind = keyword(part)
        if kind == "error" or (node.get("error") is True and not node.get("content")):
            builder.notice("error", text=_value(part))
        elif kind == "text":
            _prose(dialogue, _CITATION.sub("", _value(part)))
        elif kind == "think":
            builder.thinking(_value(part))
        elif kind == "tool_call":
            _call(dialogue, as_dict(part.get("tool_call")))
        elif kind == "image_file":
            builder.add(File(name=first_str(part.get(kind), "filename") or "image"))
        elif file := block_file(part):
            builder.add(file)
        elif kind != "agent_update":
            builder.unknown("part", part.get("type"))
    attachments = dicts(node.get("attachments"))
    found = (page for each in attachments for page in dicts(dig(each, "web_search", "organic")))
    sources = unique(web_source(page | {"url": page.get("link")}) for page in found)
    for part in (*_files(node.get("files")), *_files(attachments), *sources):
        builder.add(part)
    if node.get("unfinished") is True:
        builder.notice("interrupted")


def _prose(dialogue: Dialogue, text: str) -> None:
    start = 0
    while (opening := _ARTIFACT.search(text, start)) and (end := text.find(f"\n{opening[2]}\n:::", opening.end())) > 0:
        dialogue.say("assistant", text[start : opening.start()].strip("\n"))
        title = opening[1].partition('title="')[2].partition('"')[0]
        dialogue.builder.add(Artifact(text=text[opening.end() : end], title=title, language=opening[3]))
        start = end + len(f"\n{opening[2]}\n:::")
    dialogue.say("assistant", text[start:].strip("\n"))


def _call(dialogue: Dialogue, record: Record) -> None:
    """It holds its result. The Assistants endpoint nests both under the call's type."""
    fields = record | as_dict(record.get(keyword(record)))
    name = first_str(fields, "name") or keyword(record)
    call = dialogue.call(name, first(fields, "args", "arguments", "input"), record.get("id"))
    logs = "\n".join(first_str(each, "logs") for each in dicts(fields.get("outputs")))
    if (output := logs or fields.get("output")) is not None or "outputs" in fields:
        dialogue.result(call, output, "error" if to_text(output).startswith("Error processing tool") else None)
