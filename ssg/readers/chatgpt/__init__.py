"""ChatGPT's data export: conversations whose messages are the nodes of a tree. The kept branch is shown."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Any

from ssg.model import File, Text, Transcript, UserPart
from ssg.readers.chatgpt import tools
from ssg.readers.chatgpt.assets import Assets, asset_id
from ssg.readers.chatgpt.canvas import Canvas
from ssg.readers.chatgpt.markers import resolve, unfence_drafts, unlink_files
from ssg.readers.chatgpt.message import Message
from ssg.readers.chatgpt.research import find_reports
from ssg.readers.common.branches import kept_branch
from ssg.readers.common.builder import TranscriptBuilder
from ssg.readers.common.calls.call import Call
from ssg.readers.common.content.documents import Documents
from ssg.readers.common.exports import is_account_file, is_export, read_export
from ssg.readers.common.log import Log
from ssg.readers.common.values import (
    Record,
    as_dict,
    as_float,
    as_list,
    as_str,
    dicts,
    dig,
    first_str,
    parse_time,
    unix_seconds,
)

_THOUGHT_FOR = re.compile(r"\b(\d{1,6}) seconds?$")

DROPPED = """
    content_type=user_editable_context content_type=model_editable_context content_type=reasoning_recap
    content_type=tether_browsing_display content_type=tether_quote content_type=sonic_webpage moderation_results
    safe_urls blocked_urls thoughts/chunks
"""
FILTERED = """
    mapping/message/content/parts|text|result|summary mapping/message/content/parts/text
    mapping/message/content/thoughts/content|summary
"""


def detect(log: Log) -> bool:
    return is_export(log, "mapping", _is_tree) or is_account_file(log)


def read(log: Log) -> Iterator[Transcript]:
    assets = Assets(log)
    return read_export(log, "mapping", lambda record, line: _conversation(log, assets, record, line))


def _is_tree(mapping: Any) -> bool:
    return isinstance(mapping, dict) and any(isinstance(node, dict) and "message" in node for node in mapping.values())


def _conversation(log: Log, assets: Assets, record: Record, line: int) -> Transcript:
    nodes = {key: as_dict(node) for key, node in record["mapping"].items()}
    messages = {key: Message(key, as_dict(node.get("message"))) for key, node in nodes.items() if node.get("message")}
    listed = {as_str(child): key for key, node in nodes.items() for child in as_list(node.get("children"))}
    parents = {key: as_str(node.get("parent")) or listed.get(key, "") for key, node in nodes.items()}
    leaf = as_str(record.get("current_node"))
    path = kept_branch(parents, leaf, lambda key: unix_seconds(dig(nodes[key], "message", "create_time")))
    if path and parents[path[0]] and len(path) < len(nodes):
        log.warn("has a conversation whose chain of messages is broken, so its start may be missing.", line)
    kept = [messages.pop(key) for key in path if key in messages]

    builder = TranscriptBuilder(log)
    chat = _Chat(builder, assets, kept, line)
    for message, results in _with_results(kept):
        with builder.record(line, message.key, message.record.get("create_time")):
            chat.add(message, results)
    chat.end_turn()
    if not any(message.metadata.get("model_slug") for message in kept) and record.get("default_model_slug") != "auto":
        builder.model(record.get("default_model_slug"))
    return builder.finish(
        id=first_str(record, "conversation_id", "id"),
        title=first_str(record, "title").strip(),
        agent="ChatGPT",
        started=parse_time(record.get("create_time")),
        rewound=sum(message.role == "user" and not message.hidden for message in messages.values()),
    )


def _with_results(messages: list[Message]) -> list[tuple[Message, list[Message]]]:
    """Each message and, for a call, the tool messages that follow it."""
    groups: list[tuple[Message, list[Message]]] = []
    for message in messages:
        if message.private:
            continue
        if message.role == "tool" and not message.is_thought and groups and _answers(message, groups[-1][0].tool):
            groups[-1][1].append(message)
        else:
            groups.append((message, []))
    return groups


def _answers(result: Message, tool: str) -> bool:
    """A private tool's message is never taken for the result of another."""
    private = tools.family(result.author) in tools.PRIVATE_TOOLS
    return tools.family(tool) in tools.PRIVATE_TOOLS if private else bool(tool)


def _thinking_times(messages: list[Message]) -> dict[str, float | None]:
    """A recap times all the thinking before it, so it says how long a thought took only if there was just one."""
    times: dict[str, float | None] = {}
    thoughts: list[str] = []
    for message in messages:
        if message.is_thought:
            thoughts.append(message.key)
            label = _THOUGHT_FOR.search(as_str(message.metadata.get("finished_text")))
            times[message.key] = float(label[1]) if label else None
        elif message.type == "reasoning_recap" or message.role == "user":
            if len(thoughts) == 1 and (seconds := as_float(message.metadata.get("finished_duration_sec"))):
                times[thoughts[0]] = seconds
            thoughts = []
    return times


class _Chat:
    """Adds messages to a builder, in order."""

    def __init__(self, builder: TranscriptBuilder, assets: Assets, messages: list[Message], line: int) -> None:
        self._builder, self._assets = builder, assets
        self._thinking_times = _thinking_times(messages)
        self._documents = Documents(builder)
        self._canvas = Canvas(self._documents)
        self._search: Call | None = None
        self._turn = 0
        self._reports, some_missing = find_reports(messages)
        if some_missing:
            advice = "Download that from ChatGPT."
            builder.log.warn(f"has a Deep Research task whose report is not in the export. {advice}", line)

    def end_turn(self) -> None:
        self._documents.show()
        if report := self._reports.get(self._turn):
            text, sources = resolve(report.text, report.metadata)
            with self._builder.keeping_anchors(report.record.get("create_time")):
                self._builder.text(unlink_files(text)[0].rstrip(), final=True)
                for source in sources:
                    self._builder.add(source)
            self._builder.finished = True
        self._turn += 1

    def add(self, message: Message, results: list[Message]) -> None:
        builder = self._builder
        if message.tool and (not message.hidden or tools.family(message.tool) == "canmore"):
            self._call(message.tool, message.text, results)
        elif message.hidden or message.type == "reasoning_recap":
            for result in results:
                self._images(result)
            return
        elif message.role == "user":
            self.end_turn()
            builder.user(self._prompt(message))
            self._search = builder.finished = None
            return
        elif message.is_thought:
            builder.thinking(resolve(_thought(message), {})[0], seconds=self._thinking_times.get(message.key))
        elif message.role == "tool":
            self._uncalled(message)
        elif message.role == "assistant":
            self._reply(message)
        else:
            builder.unknown("message", dig(message.record, "author", "role"))
        builder.model(message.metadata.get("model_slug"))
        if any(each.interrupted for each in (message, *results)):
            self._documents.show()
            builder.notice("interrupted")
            builder.finished = True

    def _prompt(self, message: Message) -> list[UserPart]:
        text = message.text
        if quoted := as_str(message.metadata.get("targeted_reply")).strip():
            text = "> " + quoted.replace("\n", "\n> ") + f"\n\n{text}"
        uploads = {first_str(file, "id", "name"): file for file in dicts(message.metadata.get("attachments"))}
        parts: list[UserPart] = [Text(text=text)]
        for pointer in message.images:
            parts.append(self._assets.image(pointer, first_str(uploads.pop(asset_id(pointer), None), "name")))
        for key, upload in uploads.items():
            name, media_type = first_str(upload, "name"), first_str(upload, "mime_type", "mimeType")
            is_image = media_type.startswith("image/")
            parts.append(self._assets.image(key, name) if is_image else File(name=name, media_type=media_type))
        return parts

    def _reply(self, message: Message) -> None:
        builder, record = self._builder, message.record
        text = as_str(dig(message.metadata, "model_dil_v2", "fallbackMarkdown")) or message.text
        if message.type == "system_error":
            builder.notice("error", first_str(message.content, "name"), text)
            return
        if not text and message.type not in ("text", "multimodal_text", "code"):
            builder.unknown("message", message.type)
        text, sources = resolve(text, message.metadata)
        text, files = unlink_files(unfence_drafts(text))
        final = record.get("end_turn") is True or record.get("channel") == "final"
        if final:
            self._documents.show()
        builder.text(text.rstrip(), final=final)
        self._images(message)
        for part in (*files, *sources):
            builder.add(part)
        # The pages that a search found may be filed under the answer.
        if self._search and not self._search.fields.get("sources"):
            self._search.set(sources=tools.found_pages(message))
        builder.finished = False if record.get("status") == "in_progress" else final or None

    def _call(self, name: str, text: str, results: list[Message]) -> None:
        call = self._builder.call(name, text)
        tools.describe(call)
        if results:
            tools.answer(call, results)
        else:
            call.set(status="completed", unconfirmed=True)  # Exports leave out the results of many tools.
        if call.kind == "web":
            self._search = call
        if tools.family(name) == "canmore" and call.status != "error":
            keys = (as_str(dig(result.metadata, "canvas", "textdoc_id")) for result in results)
            self._canvas.apply(call, next(filter(None, keys), ""))
        self._builder.finished = None
        for result in results:
            if result.type == "computer_output":
                call.set(files=[self._assets.image(pointer) for pointer in result.images])
            else:
                self._images(result)

    def _uncalled(self, message: Message) -> None:
        """A tool's message that follows no call. Most of these feed the model an upload, and were never on the page."""
        if tools.found_pages(message) or message.type in ("execution_output", "system_error"):
            self._call(message.author, as_str(dig(message.metadata, "aggregate_result", "code")), [message])
        else:
            self._images(message)

    def _images(self, message: Message) -> None:
        if not message.hidden and tools.family(message.author) not in (*tools.FILE_TOOLS, *tools.PRIVATE_TOOLS):
            for pointer in message.images:
                self._builder.add(self._assets.image(pointer))


def _thought(message: Message) -> str:
    pieces = []
    for thought in dicts(message.content.get("thoughts")):
        summary = first_str(thought, "summary").strip()
        pieces += [summary and f"**{summary}**", first_str(thought, "content")]
    return "\n\n".join(filter(None, pieces)) or message.text
