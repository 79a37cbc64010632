"""Qwen Code and iFlow, which put Gemini CLI's tools in Claude Code's envelope, each in its own way.

Results are gathered first, since Gemini CLI's code takes a call with its result.
Left out: `system` records other than titles, slash commands and compactions; `hookContext` and the part that repeats
it; a `resultDisplay` that repeats the output; and the `<system-reminder>` after the text of a file.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import Any

from ssg.model import File, Text, Transcript
from ssg.readers.claude_code.session import Entry, load_session
from ssg.readers.common.builder import TranscriptBuilder
from ssg.readers.common.calls.call import Call
from ssg.readers.common.content.blocks import add_blocks, block_file, content_blocks, user_parts
from ssg.readers.common.log import Log
from ssg.readers.common.totals import parse_tokens
from ssg.readers.common.values import Record, as_dict, as_str, dicts, dig, first_str, keyword
from ssg.readers.gemini_cli.calls import add_call

_CONVERSATION = ("user", "assistant", "tool_result")

DROPPED = "type=system systemPayload toolCallResult toolUseResult resultDisplay functionResponse"
FILTERED = """
    message/parts/text message/content message/content/type=text/text message/content/type=thinking/thinking
    message/content/type=tool_use/input message/content/type=tool_result/content
    message/content/type=tool_result/content/type=text/text message/parts/functionCall/args
"""


def detect(log: Log) -> bool:
    return any("uuid" in record and (_is_qwen(record) or _is_iflow(record)) for record in log.head[:10])


def _is_qwen(record: Record) -> bool:
    return "sessionId" in record and ("systemPayload" in record or "parts" in as_dict(record.get("message")))


def _is_iflow(record: Record) -> bool:
    """Other logs may have been given such an id, but iFlow's also have this version."""
    return as_str(record.get("sessionId")).startswith("session-") and record.get("version") == "1.0.0"


def read(log: Log) -> Iterator[Transcript]:
    yield _iflow(log) if any(map(_is_iflow, log.head)) else _qwen_code(log)


def _call(builder: TranscriptBuilder, name: str, args: Any, result: Record) -> Call:
    call = add_call(builder, {"name": "replace" if name == "edit" else name, "args": args} | result)
    call.name = name
    if call.output.endswith("</system-reminder>"):
        call.output = call.output.rpartition("<system-reminder>")[0].removesuffix("\n\n")
    return call


def _last(records: Iterable[Record], key: str) -> str:
    return "".join([text for record in records if (text := as_str(record.get(key)))][-1:])


# Qwen Code


def _qwen_code(log: Log) -> Transcript:
    every = list(log.records())
    kept = _kept_branch(every)
    builder = TranscriptBuilder(log)
    waiting: dict[str, list[Record]] = {}
    for _, record in reversed(kept):
        for part in reversed(dicts(dig(record, "message", "parts"))):
            if response := part.get("functionResponse"):
                outcome = as_dict(record.get("toolCallResult"))
                result = outcome | {"result": [part], "timestamp": record.get("timestamp")}
                waiting.setdefault(first_str(response, "id", "name"), []).append(result)
    builder.add_records(kept, lambda record: _add(builder, record, waiting), key="uuid")
    records = [record for _, record in kept if keyword(record) in _CONVERSATION]
    return builder.finish(
        id=_last(records, "sessionId"),
        agent="Qwen Code",
        cwd=_last(records, "cwd"),
        branch=_last(records, "gitBranch"),
        rewound=sum(_is_prompt(record) for _, record in every) - sum(map(_is_prompt, records)),
    )


def _add(builder: TranscriptBuilder, record: Record, waiting: dict[str, list[Record]]) -> None:
    kind, subtype, payload = keyword(record), keyword(record, "subtype"), record.get("systemPayload")
    builder.note(title=first_str(payload, "customTitle"))
    if _is_prompt(record):
        builder.user(_said(record))
    elif kind == "user":
        builder.notice("task", text="\n\n".join(part.text for part in _said(record)))
    elif kind == "assistant":
        _reply(builder, record, waiting)
    elif subtype == "chat_compression":
        builder.notice("compaction")
    elif subtype == "slash_command" and dig(payload, "phase") != "result":
        builder.notice("command", first_str(payload, "rawCommand"))
    elif kind not in ("system", "tool_result"):
        builder.unknown("record", record.get("type"))


def _kept_branch(every: list[tuple[int, Record]]) -> list[tuple[int, Record]]:
    """A `rewind` record takes back all that was written after its parent."""
    kept: list[tuple[int, Record]] = []
    places: dict[str, int] = {"": 0}
    for line, record in every:
        if keyword(record, "subtype") == "rewind":
            del kept[places.get(first_str(record, "parentUuid"), len(kept)) :]
        kept.append((line, record))
        places[first_str(record, "uuid") or "?"] = len(kept)
    return kept


def _is_prompt(record: Record) -> bool:
    return keyword(record) == "user" and keyword(record, "subtype") in ("", "mid_turn_user_message")


def _said(record: Record) -> list[Text | File]:
    parts = dicts(dig(record, "message", "parts"))
    texts = [text for part in parts if not (text := first_str(part, "text")).startswith("<qwen:")]
    text = as_str(dig(record, "systemPayload", "displayText")) or "\n".join(filter(None, texts))
    return [Text(text=text), *filter(None, map(block_file, parts))]


def _reply(builder: TranscriptBuilder, record: Record, waiting: dict[str, list[Record]]) -> None:
    tokens = parse_tokens(usage := record.get("usageMetadata"))
    builder.model(record.get("model"))
    builder.count_tokens(usage, f"{tokens.input}:{tokens.output}")  # One reply may span records.
    for part in dicts(dig(record, "message", "parts")):
        if call := as_dict(part.get("functionCall")):
            results = waiting.get(first_str(call, "id", "name"))
            _call(builder, first_str(call, "name"), call.get("args"), results.pop() if results else {})
        else:
            add_blocks(builder, part | {"type": "thinking"} if part.get("thought") else part)


# iFlow


def _iflow(log: Log) -> Transcript:
    session = load_session(log)
    subagents = {entries[0].text: entries[1:] for entries in session.inline.values()}
    builder = TranscriptBuilder(log)
    _add_entries(builder, session.entries, subagents)
    branch = _last(log.head, "gitBranch")
    return builder.finish(
        id=session.id, title=session.title, agent="iFlow", cwd=session.cwd, branch=branch, rewound=session.rewound
    )


def _add_entries(builder: TranscriptBuilder, entries: list[Entry], subagents: dict[str, list[Entry]]) -> None:
    results = {
        first_str(block, "tool_use_id"): _iflow_result(entry, block)
        for entry in entries
        for block in entry.blocks("tool_result")
    }
    seen: set[str] = set()
    for entry in entries:
        with builder.record(entry.line, entry.uuid, entry.record.get("timestamp")):
            if entry.kind != "assistant":
                _iflow_user(builder, entry)
                continue
            message = as_dict(entry.record.get("message"))
            builder.model(message.get("model"))
            builder.count_tokens(message.get("usage"), message.get("id"))
            for block in content_blocks(entry.content):
                if keyword(block) != "tool_use":
                    add_blocks(builder, block)
                elif (key := first_str(block, "id")) not in seen:  # Each record repeats the call before it.
                    seen.add(key)
                    call = _call(builder, first_str(block, "name"), block.get("input"), results.get(key, {}))
                    if not builder.depth and (own := subagents.pop(first_str(block.get("input"), "prompt"), None)):
                        _add_entries(child := builder.child(key), own, {})
                        call.set(subagent=child.finish())
    if subagents:
        builder.log.warn("left out the work of a subagent that no call started.")


def _iflow_user(builder: TranscriptBuilder, entry: Entry) -> None:
    if entry.record.get("isCompactSummary"):
        builder.notice("compaction", text=entry.text)
    elif entry.is_typed or (entry.text and entry.blocks("tool_result")):
        builder.user([Text(text=entry.text), *user_parts(builder, entry.blocks("image"))])
    elif entry.text and not entry.record.get("isMeta"):
        builder.notice("command", text=entry.text)


def _iflow_result(entry: Entry, block: Record) -> Record:
    content = block.get("content")
    return {
        "result": dig(content, "responseParts") or content,
        "resultDisplay": dig(content, "resultDisplay"),
        "status": "error" if block.get("is_error") else entry.details.get("status"),
        "timestamp": entry.record.get("timestamp"),
    }
