"""One file, sorted into the conversation that was kept and the subagents written into it.

Lines stay in file order. Parallel calls fork the tree of `parentUuid`, so walking it back from a leaf would lose them;
the tree serves only to find rewinds.
"""

from __future__ import annotations

from typing import Any

import msgspec

from ssg.readers.claude_code.markup import text_kind, without_injected
from ssg.readers.common import Log, as_dict, as_str, content_blocks, dig, first, first_str, keyword

BOOKKEEPING = frozenset(
    """progress file-history-snapshot file-history-delta last-prompt mode permission-mode bridge-session atis-latch
    pr-link queue-operation ai-title custom-title agent-name agent-color agent-setting tag worktree-state attachment
    attribution-snapshot content-replacement rate_limit_event stream_event tool_progress tool_use_summary auth_status
    control_request control_response keep_alive""".split()  # noqa: SIM905
)
# A session is in memory whole, so only what is used is kept. A result's other fields hold whole files.
_RECORD_KEYS = (
    *("uuid", "parentUuid", "logicalParentUuid", "sourceToolAssistantUUID", "parent_tool_use_id", "timestamp", "cwd"),
    *("sessionId", "session_id", "agentId", "isSidechain", "isMeta", "isSynthetic", "isCompactSummary", "origin"),
    *("isApiErrorMessage", "error"),
)
_DETAIL_KEYS = (
    *("type", "file", "filePath", "structuredPatch", "interrupted", "status", "agentId", "task", "plan"),
    *("questions", "answers"),
)
_USAGE_KEYS = ("input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens", "output_tokens")


class Entry(msgspec.Struct):
    """A line that may show."""

    line: int
    kind: str
    record: dict[str, Any]
    content: Any = None

    @property
    def uuid(self) -> str:
        return as_str(self.record.get("uuid"))

    @property
    def details(self) -> dict[str, Any]:
        """The structured form of a tool's result."""
        return as_dict(self.record.get("toolUseResult"))

    def blocks(self, kind: str) -> list[dict[str, Any]]:
        return [block for block in content_blocks(self.content) if block.get("type") == kind]

    @property
    def text(self) -> str:
        texts = (without_injected(as_str(block.get("text"))) for block in self.blocks("text"))
        return "\n".join(filter(None, texts))

    @property
    def is_typed(self) -> bool:
        """A prompt that the person typed."""
        if self.kind != "user" or self.record.get("isMeta") or self.record.get("isCompactSummary"):
            return False
        text = self.text
        return not self.blocks("tool_result") and (text_kind(text) == "prompt" if text else bool(self.blocks("image")))


class Session(msgspec.Struct):
    """`entries` is the conversation, `withdrawn` what rewinds took back, and `inline` each subagent's lines."""

    entries: list[Entry] = msgspec.field(default_factory=list)
    withdrawn: list[Entry] = msgspec.field(default_factory=list)
    inline: dict[str, list[Entry]] = msgspec.field(default_factory=dict)
    id: str = ""
    title: str = ""
    cwd: str = ""

    @property
    def rewound(self) -> int:
        return sum(entry.is_typed for entry in self.withdrawn)


def load_session(log: Log) -> Session:
    session = Session()
    parents: dict[str, str] = {}
    titles: dict[str, str] = {}
    summaries: list[dict[str, Any]] = []
    entries = []
    for line, record in log.records():
        if uuid := as_str(record.get("uuid")):
            if uuid in parents:
                continue
            parents[uuid] = first_str(record, "parentUuid", "logicalParentUuid")
        kind = keyword(record)
        if kind in ("ai-title", "custom-title"):
            titles[kind] = first_str(record, "customTitle", "aiTitle")
        elif kind == "summary":
            summaries.append(record)
        elif entry := _entry(line, kind, record):
            entries.append(entry)
        elif kind not in BOOKKEEPING:
            log.unknown("record", record.get("type"), line)

    _split_sidechains(session, entries, parents)
    _withdraw_rewinds(session, parents, log)
    # A summary usually describes some other session.
    own = [as_str(record.get("summary")) for record in summaries if as_str(record.get("leafUuid")) in parents]
    session.title = (titles.get("custom-title") or titles.get("ai-title") or "".join(own[-1:])).strip()
    session.cwd = next(filter(None, (as_str(entry.record.get("cwd")) for entry in entries)), "")
    # A forked session opens with lines copied from another, so its own id is the last one.
    session.id = next(filter(None, (session_id(entry.record) for entry in reversed(entries))), "")
    return session


def session_id(record: dict[str, Any]) -> str:
    return first_str(record, "sessionId", "session_id")


def _only(value: Any, keys: tuple[str, ...]) -> dict[str, Any]:
    fields = as_dict(value)
    return {key: fields[key] for key in keys if key in fields}


def _entry(line: int, kind: str, record: dict[str, Any]) -> Entry | None:
    if kind in ("user", "assistant"):
        message = record.get("message")
        kept = _only(record, _RECORD_KEYS)
        if details := _only(first(record, "toolUseResult", "tool_use_result"), _DETAIL_KEYS):
            kept["toolUseResult"] = details
        if kind == "assistant":
            usage = _only(dig(message, "usage"), _USAGE_KEYS)
            kept["message"] = _only(message, ("id", "model", "stop_reason")) | {"usage": usage}
        return Entry(line, kind, kept, message.get("content") if isinstance(message, dict) else message)
    if kind == "attachment" and dig(record, "attachment", "type") == "queued_command":
        return Entry(line, "queued", record, record["attachment"].get("prompt"))
    return Entry(line, kind, record, record.get("content")) if kind in ("system", "result") else None


def _split_sidechains(session: Session, entries: list[Entry], parents: dict[str, str]) -> None:
    """Stream output names a subagent's call on each line. Old session files give each subagent a tree of its own."""
    whole_file = all(entry.record.get("isSidechain") for entry in entries if entry.kind in ("user", "assistant"))
    roots: dict[str, str] = {}
    for uuid, parent in parents.items():
        roots[uuid] = roots.get(parent, uuid)
    key = ""
    for entry in entries:
        if call_id := as_str(entry.record.get("parent_tool_use_id")):
            session.inline.setdefault(call_id, []).append(entry)
        elif entry.record.get("isSidechain") and not whole_file:
            root = roots.get(entry.uuid, "")
            if root in session.inline or entry.is_typed or not key:  # Otherwise its parent is missing.
                key = root or f"#{len(session.inline)}"
            session.inline.setdefault(as_str(entry.record.get("agentId")) or key, []).append(entry)
        else:
            session.entries.append(entry)


def _first_prompts(session: Session, parents: dict[str, str]) -> list[list[Entry]]:
    """The typed prompts that have no parent, by session. Several in one mean that its first prompt was rewound.

    A restart has another session id, or follows `/clear`. A file with no parents at all has lost them.
    """
    groups: dict[tuple[str, int], list[Entry]] = {}
    clears = 0
    for entry in session.entries if any(parents.values()) else ():
        name = session_id(entry.record)
        if entry.kind != "assistant" and "<command-name>/clear<" in entry.text:
            clears += 1
        elif name and parents.get(entry.uuid) == "" and not entry.record.get("isSidechain") and entry.is_typed:
            groups.setdefault((name, clears), []).append(entry)
    return [group for group in groups.values() if len(group) > 1]


def _withdraw_rewinds(session: Session, parents: dict[str, str], log: Log) -> None:
    """Of several typed prompts under one parent, only the one that the conversation went on from is kept."""
    prompts: dict[str, list[str]] = {}
    for entry in session.entries:
        if (parent := parents.get(entry.uuid)) and entry.is_typed:
            prompts.setdefault(parent, []).append(entry.uuid)
    restarts = _first_prompts(session, parents)
    forks = [uuids for uuids in prompts.values() if len(uuids) > 1]
    forks += [[entry.uuid for entry in group] for group in restarts]
    if not forks:
        return
    latest = {entry.uuid: index for index, entry in enumerate(session.entries) if entry.kind in ("user", "assistant")}
    for uuid, parent in reversed(parents.items()):
        latest[parent] = max(latest.get(parent, 0), latest.get(uuid, 0))
    abandoned = {uuid for uuids in forks for uuid in sorted(uuids, key=latest.__getitem__)[:-1]}
    for uuid, parent in parents.items():
        if parent in abandoned:
            abandoned.add(uuid)
    session.withdrawn = [entry for entry in session.entries if entry.uuid in abandoned]
    session.entries = [entry for entry in session.entries if entry.uuid not in abandoned]
    # A log with a broken chain looks the same, so more than one lost prompt is worth a word.
    if restarts and session.rewound > sum(len(uuids) - 1 for uuids in forks):
        message = "starts again here, so what came before is left out as rewound. To keep it, split the file here."
        log.warn(message, restarts[0][-1].line)
