"""Updates that become notices: the agent's own, compactions, and messages between sessions."""

from __future__ import annotations

from msgspec.structs import replace

from ssg.model import Message, Notice, Transcript
from ssg.readers.acp.content import blocks
from ssg.readers.common.builder import TranscriptBuilder
from ssg.readers.common.values import Record, first_str, keyword

KINDS = ("notice", "compaction_update", "compaction_summary_chunk", "session_message", "session_message_chunk")
STOPS = {
    "max_tokens": "The reply reached the limit on tokens.",
    "max_turn_requests": "The turn reached the limit on requests.",
    "refusal": "The agent refused to continue.",
}


class Notices:
    """A notice's text may come in chunks, before or after the notice itself, so it is filled in last."""

    def __init__(self, builder: TranscriptBuilder) -> None:
        self._builder = builder
        self._chunks: dict[str, list[str]] = {}
        self._shown: dict[str, list[str]] = {}
        """The chunks of each notice, by its anchor."""

    def add(self, kind: str, update: Record, session_id: str) -> None:
        builder = self._builder
        if kind == "notice":
            level = "error" if keyword(update, "severity") == "error" else "info"
            with builder.keeping_anchors():
                builder.notice(level, first_str(update, "title"), first_str(update, "description"))
            return
        key = f"{kind.partition('_')[0]}:{first_str(update, 'compactionId', 'messageId')}"
        is_new, chunks = key not in self._chunks, self._chunks.setdefault(key, [])
        if kind.endswith("_chunk"):
            chunks.append(_text(update.get("content"), ""))
        elif (field := "summary" if kind == "compaction_update" else "content") in update:
            chunks[:] = [_text(update[field], "\n\n")]
        if kind.startswith("session") and is_new:
            way = "to" if first_str(update, "senderSessionId") == session_id else "from"
            with builder.keeping_anchors():
                self._shown[builder.notice("task", f"Message {way} another agent")] = chunks
        elif update.get("status") == "completed":
            self._shown[builder.notice("compaction")] = chunks
            if not update.get("compactionId"):
                del self._chunks[key]
        elif update.get("status") == "failed":
            with builder.keeping_anchors():
                builder.notice("error", "Compaction failed", first_str(update, "error"))

    def fill(self, transcript: Transcript) -> Transcript:
        def filled(message: Message) -> Message:
            chunks = self._shown.get(message.id)
            return replace(message, text="".join(chunks)) if chunks and isinstance(message, Notice) else message

        return replace(transcript, messages=tuple(map(filled, transcript.messages)))


def _text(content: object, separator: str) -> str:
    return separator.join(first_str(block, "text") for block in blocks(content))
