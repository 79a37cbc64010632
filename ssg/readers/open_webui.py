"""Open WebUI's chat export: one chat or a whole account, each a tree of messages.

Models that answered side by side are shown one after another, each under its name.
"""

from __future__ import annotations

import html
import re
from collections.abc import Iterator
from typing import Any

from ssg.model import File, Text, Transcript
from ssg.readers.common.branches import kept_branch
from ssg.readers.common.builder import TranscriptBuilder
from ssg.readers.common.content.blocks import split_content, user_parts
from ssg.readers.common.content.citations import unique, web_source
from ssg.readers.common.content.media import file_from_url
from ssg.readers.common.content.tags import Piece
from ssg.readers.common.exports import ListedTurns
from ssg.readers.common.log import Log
from ssg.readers.common.opening.json_text import parse_json
from ssg.readers.common.values import (
    Record,
    as_dict,
    as_float,
    as_int,
    as_list,
    as_str,
    dicts,
    dig,
    first,
    first_str,
    keyword,
    parse_time,
    to_text,
)
from ssg.readers.messages.chat import is_typed
from ssg.readers.messages.dialogue import Dialogue

_TOKEN = re.compile(
    r'^ {0,3}(?P<fence>```+)|<details type="(?P<type>reasoning|tool_calls|code_interpreter)"'
    r'(?P<attributes>(?:\s{1,20}\w{1,30}="[^"]*+"){0,20})\s?>',
    re.M,
)
_ATTRIBUTE = re.compile(r'(\w{1,30})="([^"]*)"')

DROPPED = """
    originalContent lastSentence userContext annotation followUps statusHistory files sources tags meta params
"""
FILTERED = """
    chat/messages/content chat/history/messages/content chat/history/messages/output|error/content
    chat/history/messages/output/content|summary|output/text chat/history/messages/output/arguments
"""


def detect(log: Log) -> bool:
    return any("role" in node and "parentId" in node for record in log.head for node in _nodes(record).values())


def read(log: Log) -> Iterator[Transcript]:
    for number, (line, record) in enumerate(log.records(), 1):
        with log.guard(line):
            if nodes := _nodes(record):
                yield _conversation(Dialogue(TranscriptBuilder(log)), record, nodes, line)
            elif dig(_chat(record), "history", "messages") != {}:
                log.skip(f"chat {number}, which has no 'history'", line)


def _chat(record: Record) -> Record:
    return as_dict(record.get("chat")) or record


def _nodes(record: Record) -> dict[str, Record]:
    nodes = as_dict(dig(_chat(record), "history", "messages"))
    return {key: node for key, node in nodes.items() if isinstance(node, dict)}


def _conversation(dialogue: Dialogue, record: Record, nodes: dict[str, Record], line: int) -> Transcript:
    chat, builder = _chat(record), dialogue.builder
    dialogue.instruct(chat.get("system") or dig(chat, "params", "system"))
    listed = dicts(record.get("messages"))
    turns = ListedTurns(builder, [first_str(node, "id") for node in listed if is_typed(node)])
    branch = _branch(nodes, as_str(dig(chat, "history", "currentId")))
    abreast = _side_by_side(nodes, branch)
    for key in [each for kept in branch for each in abreast.get(kept, [kept])]:
        node = nodes[key]
        with builder.record(line, key, node.get("timestamp")):
            role = keyword(node, "role")
            if role == "assistant":
                if key in abreast:
                    with builder.keeping_anchors():
                        builder.notice("info", f"{first_str(node, 'modelName', 'model') or 'A model'} answered")
                _reply(dialogue, node)
            elif role != "user":
                dialogue.say(node.get("role"), node.get("content"))
            elif is_typed(node) or dicts(node.get("files")):
                parts: list[Text | File] = [*user_parts(builder, node.get("content")), *_files(node)]
                dialogue.ask(parts, numbered=turns.take(key, unlisted=not listed or is_typed(node)))
    replies = [nodes[key] for key in branch if keyword(nodes[key], "role") == "assistant"]
    if replies and not any(first(node, "content", "output", "error", "files") for node in replies):
        hint = "It may be from an app that keeps them elsewhere."
        builder.log.warn(f"has a chat whose replies are all empty. {hint}", line)
    return dialogue.finish(
        agent="Open WebUI",
        id=first_str(record, "id") or first_str(chat, "id"),
        title=(first_str(record, "title") or first_str(chat, "title")).strip(),
        started=parse_time(record.get("created_at") or chat.get("timestamp")),
        rewound=sum(is_typed(nodes[key]) for key in nodes.keys() - set(branch)),
        results_recorded=True,
    )


def _branch(nodes: dict[str, Record], current: str) -> list[str]:
    """If `current` is lost, the newest branch, and one that reaches a root before one that does not."""
    parents = {key: first_str(node, "parentId") for key, node in nodes.items()}
    children: dict[str, list[str]] = {}
    for key, parent in parents.items():
        children.setdefault(parent, []).append(key)
    rooted = children.pop("", [])
    for key in rooted:
        rooted += children.pop(key, [])
    if rooted and current not in parents:
        parents = {key: parents[key] for key in rooted}
    return kept_branch(parents, current, lambda key: as_float(nodes[key].get("timestamp")) or 0)


def _side_by_side(nodes: dict[str, Record], branch: list[str]) -> dict[str, list[str]]:
    """For each reply that is shown beside those of other models, all of them in order.

    A column holds its reply on the branch or, failing that, the one that was generated last.
    """
    kept = set(branch)
    columns: dict[str, dict[int, str]] = {}
    for key in sorted(nodes, key=lambda key: (key in kept, as_float(nodes[key].get("timestamp")) or 0)):
        node, parent = nodes[key], first_str(nodes[key], "parentId")
        column, asked = as_int(node.get("modelIdx")), as_list(dig(nodes, parent, "models"))
        if column is None and node.get("model") in asked:  # Older releases do not number the columns.
            column = asked.index(node.get("model"))
        if keyword(node, "role") == "assistant" and column is not None:
            columns.setdefault(parent, {})[column] = key
    rows = ([key for _, key in sorted(row.items())] for row in columns.values() if len(row) > 1)
    return {key: row for row in rows if kept.intersection(row) for key in row}


def _files(node: Record) -> Iterator[File]:
    for file in dicts(node.get("files")):
        name, url = first_str(file, "name") or as_str(dig(file, "file", "filename")), first_str(file, "url")
        yield file_from_url(url, name) if url.startswith(("data:", "http")) else File(name=name or keyword(file))


def _reply(dialogue: Dialogue, node: Record) -> None:
    """`output` is the fuller record, but only `content` follows the user's edits."""
    builder, output = dialogue.builder, dicts(node.get("output"))
    builder.model(node.get("model"))
    dialogue.count_tokens(None, node.get("usage") or node.get("info"))
    builder.cost(dig(node, "usage", "cost"))
    content = split_content(node.get("content") or "")[0]
    pieces = list(_pieces(content))
    prose = "".join(piece.text for piece in pieces if not piece.tag)
    said = "".join(split_content(item.get("content"))[0] for item in output if keyword(item) == "message")
    if node.get("originalContent"):
        output = []
    elif output and (not content.strip() or "".join(prose.split()) == "".join(said.split())):
        pieces = []
    else:
        output = [item for item in output if keyword(item) != "message" and len(pieces) == 1]
    for item in output:
        _item(dialogue, item)
    for piece in pieces:
        _piece(dialogue, piece)
    cited = (each for source in dicts(node.get("sources")) for each in dicts(source.get("metadata")))
    sources = unique(web_source({"url": each.get("source"), "title": each.get("title")}) for each in cited)
    for part in (*_files(node), *sources):
        builder.add(part)
    if error := node.get("error"):
        builder.notice("error", text="" if error is True else to_text(first(error, "content") or error))


def _item(dialogue: Dialogue, item: Record) -> None:
    match keyword(item):
        case "message":
            dialogue.say("assistant", item.get("content"))
        case "reasoning":
            text = "\n\n".join(first_str(part, "text") for part in dicts(first(item, "content", "summary")))
            dialogue.builder.thinking(text, seconds=as_float(item.get("duration")))
        case "function_call":
            dialogue.call(item.get("name"), item.get("arguments"), first(item, "call_id", "id"))
        case "open_webui:code_interpreter":
            _ran(dialogue, first_str(item, "code"), first_str(item, "lang"), item.get("output"))
        case _:
            dialogue.add(item)


def _ran(dialogue: Dialogue, code: str, language: str, output: Any) -> None:
    call = dialogue.call("code_interpreter", {"code": code, "language": language or None})
    if output is not None:
        streams = [to_text(dig(output, name)) for name in ("stdout", "result", "stderr")]
        status = "error" if "Traceback" in streams[2] else None
        dialogue.result(call, "\n".join(filter(None, streams)) or output, status)


def _pieces(text: str) -> Iterator[Piece]:
    """Prose and the app's `<details>` blocks, whose attributes can be too long for `split_tags`. Code is prose."""
    start = position = 0
    fence = ""
    while token := _TOKEN.search(text, position):
        position = token.end()
        if token["fence"]:
            fence = "" if fence and token["fence"].startswith(fence) else fence or token["fence"]
        elif not fence:
            end = found if (found := text.find("</details>", position)) >= 0 else len(text)
            body = text[position:end].strip()
            body = body.partition("</summary>")[2] if body.startswith("<summary>") else body
            attributes = {name: html.unescape(value) for name, value in _ATTRIBUTE.findall(token["attributes"])}
            yield Piece("", text[start : token.start()], {})
            yield Piece(token["type"], html.unescape(body).strip(), attributes)
            start = position = end + len("</details>")
    yield Piece("", text[start:], {})


def _piece(dialogue: Dialogue, piece: Piece) -> None:
    tag, text, attributes = piece
    if tag == "reasoning":
        dialogue.builder.thinking(re.sub(r"(?m)^> ?", "", text), seconds=as_float(attributes.get("duration")))
    elif tag == "tool_calls":
        call = dialogue.call(attributes.get("name"), _decoded(attributes.get("arguments")), attributes.get("id"))
        if attributes.get("done") != "false":
            dialogue.result(call, _decoded(attributes.get("result") or text))
    elif tag:
        opening, _, code = text.partition("\n")
        _ran(dialogue, code.removesuffix("```").rstrip(), opening.strip("` "), _decoded(attributes.get("output")))
    else:
        dialogue.say("assistant", text.strip("\n"))


def _decoded(text: str | None) -> Any:
    return text if (value := parse_json(text)) is None else value
