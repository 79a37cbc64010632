"""A line of a log, cut down to what is used: a session is in memory whole."""

from __future__ import annotations

from typing import Any

import msgspec

from ssg.readers.claude_code.markup import is_from_peer, text_kind, without_injected
from ssg.readers.claude_code.outside_edits import versions
from ssg.readers.common.content.blocks import content_blocks
from ssg.readers.common.values import as_dict, as_str, dicts, dig, first

RECORD_KEYS = (
    *("uuid", "parentUuid", "logicalParentUuid", "sourceToolAssistantUUID", "parent_tool_use_id", "timestamp", "cwd"),
    *("sessionId", "session_id", "agentId", "isSidechain", "isMeta", "isSynthetic", "isCompactSummary", "origin"),
    *("isApiErrorMessage", "error", "gitBranch", "supersedes", "toolDenialKind"),
)
_DETAIL_KEYS = (
    *("type", "file", "filePath", "structuredPatch", "interrupted", "status", "agentId", "task", "plan"),
    *("questions", "answers", "backgroundTaskId"),
)
_USAGE_KEYS = ("input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens", "output_tokens")
_ADVISOR = "advisor_message"
"""The step of a reply in which another model gave advice. The reply's own counts leave it out."""


class Entry(msgspec.Struct):
    """A line that may show."""

    line: int
    kind: str
    record: dict[str, Any]
    content: Any = None
    absorbed: list[Entry] = msgspec.field(default_factory=list)
    """Messages that were typed mid-turn, reached the agent after this line, and have no line of their own."""
    uuid: str = ""

    def __post_init__(self) -> None:
        self.uuid = as_str(self.record.get("uuid"))

    @property
    def details(self) -> dict[str, Any]:
        """The structured form of a tool's result."""
        return as_dict(self.record.get("toolUseResult"))

    def blocks(self, kind: str) -> list[dict[str, Any]]:
        return [block for block in content_blocks(self.content) if block.get("type") == kind]

    @property
    def text(self) -> str:
        texts = [without_injected(as_str(block.get("text"))) for block in self.blocks("text")]
        return "\n".join(filter(None, texts))

    @property
    def origin(self) -> Any:
        return self.record.get("origin") or dig(self.record, "attachment", "origin")

    @property
    def is_from_peer(self) -> bool:
        """A message from another agent, in the user's role."""
        kind, text = dig(self.origin, "kind"), self.text
        return bool(text.strip()) and (kind in ("peer", "coordinator") or (kind != "human" and is_from_peer(text)))

    @property
    def is_typed(self) -> bool:
        """A prompt that the person typed."""
        if self.kind != "user" or self.record.get("isMeta") or self.record.get("isCompactSummary"):
            return False
        if self.blocks("tool_result"):
            return False
        return text_kind(text) == "prompt" if (text := self.text) else bool(self.blocks("image"))


def _only(value: Any, keys: tuple[str, ...]) -> dict[str, Any]:
    return {key: value[key] for key in keys if key in value} if isinstance(value, dict) else {}


def entry_of(line: int, kind: str, record: dict[str, Any]) -> Entry | None:
    if kind in ("user", "assistant"):
        message = record.get("message")
        kept = _only(record, RECORD_KEYS)
        result = first(record, "toolUseResult", "tool_use_result")
        if details := _only(result, _DETAIL_KEYS):
            needs_old_text = details.get("type") == "update" and not details.get("structuredPatch")
            kept["toolUseResult"] = details | _only(result, ("originalFile",) if needs_old_text else ())
            if "structuredPatch" in details:
                kept["toolUseResult"]["versions"] = versions(as_dict(result))
        if kind == "assistant":
            usage = _only(dig(message, "usage"), _USAGE_KEYS)
            if advice := [step for step in dicts(dig(message, "usage", "iterations")) if step.get("type") == _ADVISOR]:
                usage["advisors"] = [_only(step, (*_USAGE_KEYS, "model")) for step in advice]
            kept["message"] = _only(message, ("id", "model", "stop_reason")) | {"usage": usage}
        return Entry(line, kind, kept, message.get("content") if isinstance(message, dict) else message)
    if kind == "attachment" and dig(record, "attachment", "type") == "queued_command":
        return Entry(line, "queued", record, record["attachment"].get("prompt"))
    return Entry(line, kind, record, record.get("content")) if kind in ("system", "result", "queue-operation") else None
