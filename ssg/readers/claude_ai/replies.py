"""Claude's side of a chat. One message holds a whole turn: thinking, calls, their results, and prose."""

from __future__ import annotations

import html
import posixpath
import re
from itertools import pairwise
from typing import Any

from ssg.model import File, Source
from ssg.readers.common.builder import TranscriptBuilder
from ssg.readers.common.calls.call import Call
from ssg.readers.common.content.blocks import block_file, content_blocks, split_content
from ssg.readers.common.content.citations import cite, unique, web_source
from ssg.readers.common.content.documents import Documents
from ssg.readers.common.content.tags import split_tags
from ssg.readers.common.diffs import change_from_strings
from ssg.readers.common.opening.json_text import parse_json
from ssg.readers.common.values import (
    Record,
    as_dict,
    as_int,
    as_list,
    as_str,
    dicts,
    first_str,
    keyword,
    parse_time,
    seconds_between,
    to_text,
)

_ARTIFACT_TOOLS = ("artifacts", "create_artifact")
_PRIVATE_TOOL = re.compile(r"conversation_search|recent_chats|read_conversation|memory(?:_\w+)?|user_location\w*")
"""These quote other chats, or what Claude knows about the user. That they were called is shown, and nothing more."""
_PLACEHOLDER = re.compile(
    r"(?:```\n)?(?:This block is not supported on your current device yet"
    r"|Viewing artifacts created via the Analysis Tool web feature preview isn.t yet supported on mobile)\.(?:\n```)?"
)
SILENT = ("token_budget", "redacted_thinking", "flag")
_LANGUAGES = {"react": "jsx", "svg+xml": "xml", "code": "", "plain": ""}


def blocks_of(message: Record) -> list[Record]:
    """`text` is a poorer copy of `content`, for when that is empty."""
    blocks = [block | {"type": keyword(block) or "text"} for block in content_blocks(message.get("content") or [])]
    if any(block.get("type") != "text" or block.get("text") for block in blocks):
        return blocks
    return [{"type": "text", "text": as_str(message.get("text"))}]


class Replies:
    """Adds the replies of one conversation, and keeps its artifacts and files up to date."""

    def __init__(self, builder: TranscriptBuilder) -> None:
        self._builder = builder
        self._documents = Documents(builder)
        self._files: dict[str, dict[str, str]] = {}
        """The text of files that Claude wrote, by name and then by path."""
        self._cited: list[Source] = []
        self._found: dict[str, Source] = {}

    def add(self, message: Record) -> None:
        builder = self._builder
        blocks = _joined(blocks_of(message))
        results = _pair(blocks)
        last_use = {_artifact_id(block): index for index, block in enumerate(blocks)}
        self._cited = []
        for index, block in enumerate(blocks):
            kind = block["type"]
            if kind == "text":
                self._cited += block["sources"]
                self._prose("".join(block["pieces"]))
            elif kind == "voice_note":
                self._prose("\n\n".join(filter(None, (first_str(block, "title"), first_str(block, "text")))))
            elif kind == "thinking":
                summaries = "\n\n".join(first_str(summary, "summary") for summary in dicts(block.get("summaries")))
                seconds = seconds_between(block.get("start_timestamp"), block.get("stop_timestamp"))
                builder.thinking(first_str(block, "thinking") or summaries, seconds=seconds)
            elif index in results:
                self._call(block, results[index], stopped=message.get("stop_reason") == "user_canceled")
                if last_use[key := _artifact_id(block)] == index:
                    self._documents.show(key)
            elif file := block_file(block):
                builder.add(file)
            elif kind not in (*SILENT, "tool_result"):
                builder.unknown("block", kind)
        if message.get("stop_reason") in ("end_turn", "stop_sequence"):
            builder.mark_final()
        self._documents.show()
        for source in unique(self._cited):
            builder.add(source if source.title else self._found.get(source.url, source))
        builder.model(message.get("model"))
        if message.get("stop_reason") == "user_canceled":
            builder.notice("interrupted")
        if summary := split_content(message.get("compaction_summary") or "")[0]:
            builder.notice("compaction", text=summary)

    def _prose(self, text: str) -> None:
        """Older chats have thinking and artifacts as tags in the text."""
        text = _PLACEHOLDER.sub("*(The export leaves out what stood here.)*", text)
        for tag, body, attributes in split_tags(text, "antThinking", "antArtifact"):
            if tag == "antArtifact":
                key, title = attributes.get("identifier", ""), html.unescape(attributes.get("title", ""))
                self._documents.write(key, body.strip("\n"), title=title, language=_language(attributes))
                self._documents.show(key)
            elif tag:
                self._builder.thinking(body.strip())
            else:
                self._builder.text(body.lstrip("\n").removeprefix(" ").rstrip())

    def _call(self, use: Record, result: Record | None, *, stopped: bool) -> None:
        name = keyword(use, "name")
        private = _PRIVATE_TOOL.fullmatch(name)
        call = self._builder.call(as_str(use.get("name")), None if private else use.get("input"))
        call.set(started=parse_time(use.get("start_timestamp")))
        args = as_dict(call.args)
        if result:
            call.status = "error" if result.get("is_error") else "completed"
            call.ended = parse_time(result.get("stop_timestamp"))
            if not private:
                _read_result(call, result.get("content"))
                self._found |= {source.url: source for source in call.fields["sources"]}
        elif not stopped:
            call.set(status="completed", unconfirmed=True)  # Older exports record no results.
        if call.status == "error":
            return
        path = as_str(args.get("path"))
        files = self._files.setdefault(posixpath.basename(path), {})
        if name in _ARTIFACT_TOOLS:
            self._artifact(call, args)
        elif name == "create_file":
            files[path] = as_str(args.get("file_text"))
        elif name == "str_replace" and path in files:
            files[path] = _replaced(files[path], args) or ""
        elif name == "bash_tool":
            self._forget_files(as_str(args.get("command")))
        elif name == "present_files":
            self._present(call, [as_str(path) for path in as_list(args.get("filepaths"))])

    def _artifact(self, call: Call, args: Record) -> None:
        key = as_str(args.get("id"))
        whole = args.get("content") if args.get("command") != "update" else None
        text = whole if isinstance(whole, str) else _replaced(self._documents.text(key), args)
        call.output = "" if call.output == "OK" else call.output
        if self._documents.text(key) is None and isinstance(whole, str):
            call.set(intent="Created an artifact")
        if text is not None:
            text, sources = cite(text, args.get("md_citations"))
            self._cited += sources
            self._documents.write(key, text, title=first_str(args, "title"), language=_language(args), call=call)
        elif "old_str" in args:
            self._documents.lose(key)
            title = self._documents.title(key) or key
            change = change_from_strings(title, as_str(args["old_str"]), as_str(args.get("new_str")))
            call.args = None
            call.set(kind="edit", target=title, changes=[change])

    def _forget_files(self, command: str) -> None:
        """A command that names a file may have changed it."""
        for word in re.findall(r"[^\s/'\"<>;]+", command):
            self._files.pop(word, None)

    def _present(self, call: Call, paths: list[str]) -> None:
        """Files that are handed to the user are answers."""
        names = [posixpath.basename(path) for path in paths]
        call.args = None
        call.set(target=", ".join(names))
        for path, name in zip(paths, names, strict=True):
            if text := self._files.get(name, {}).get(path):
                self._documents.write(path, text, title=name, language=posixpath.splitext(name)[1][1:])
                self._documents.show(path)
            else:
                self._builder.add(File(name=name))


def _joined(blocks: list[Record]) -> list[Record]:
    """Citations cut a passage into blocks, even in the middle of a sentence. Put it together, with their links."""
    joined: list[Record] = []
    for previous, block in pairwise([{}, *blocks]):
        if block["type"] != "text":
            joined.append(block)
            continue
        if previous.get("type") != "text" or not (block.get("citations") or previous.get("citations")):
            joined.append({"type": "text", "pieces": [], "sources": []})
        text, sources = cite(as_str(block.get("text")), block.get("citations"))
        joined[-1]["pieces"].append(text)
        joined[-1]["sources"] += sources
    return joined


def _pair(blocks: list[Record]) -> dict[int, Record | None]:
    """The result of the call at each index: by id or else, for want of one, the nearest call that still waits."""
    results: dict[int, Record | None] = {}
    waiting: dict[int, None] = {}
    by_id: dict[str, int] = {}
    for index, block in enumerate(blocks):
        if block.get("type") == "tool_use":
            results[index] = waiting[index] = None
            by_id[as_str(block.get("id")) or f"#{index}"] = index
        elif block.get("type") == "tool_result":
            use = by_id.get(as_str(block.get("tool_use_id")), next(reversed(waiting), index))
            # The names must agree, lest a private tool's result show under another.
            if use in waiting and keyword(block, "name") in ("", keyword(blocks[use], "name")):
                del waiting[use]
                results[use] = block
            else:
                results[index] = block
    return results


def _read_result(call: Call, content: Any) -> None:
    items = content_blocks(content or [])
    pages = [item for item in items if web_source(item)]
    rest = [item for item in items if not web_source(item) and item.get("type") != "local_resource"]
    call.output, files = split_content([{"type": "text"} | item if "text" in item else item for item in rest])
    call.set(sources=unique(map(web_source, pages)), files=files)
    if call.name == "web_fetch" and pages:
        call.output = first_str(pages[0], "text")
    ran = as_dict(parse_json(call.output)) if call.name in ("bash_tool", "repl") else {}
    if (code := as_int(ran.get("returncode"))) is not None:
        streams = (as_str(ran.get(stream)).rstrip("\n") for stream in ("stdout", "stderr"))
        call.set(output="\n".join(filter(None, streams)), exit_code=code, status="error" if code else None)
    elif "logs" in ran:
        lines = map(to_text, (*as_list(ran["logs"]), ran.get("result"), ran.get("error")))
        call.set(output="\n".join(filter(None, lines)), status="error" if ran.get("status") == "error" else None)


def _artifact_id(block: Record) -> str:
    return first_str(block.get("input"), "id") if keyword(block, "name") in _ARTIFACT_TOOLS else "#"


def _replaced(text: str | None, args: Record) -> str | None:
    old = as_str(args.get("old_str"))
    return text.replace(old, as_str(args.get("new_str")), 1) if text and old and old in text else None


def _language(fields: Record) -> str:
    """Types are such as `text/html` and `application/vnd.ant.react`."""
    kind = re.split(r"[/.]", first_str(fields, "type"))[-1]
    return first_str(fields, "language") or _LANGUAGES.get(kind, kind)
