"""One file, sorted into the conversation that was kept and the subagents written into it.

Lines stay in file order. Parallel calls fork the tree of `parentUuid`, so walking it back from a leaf would lose them;
the tree serves only to find rewinds.
"""

from __future__ import annotations

from typing import Any

import msgspec

from ssg.readers.claude_code.entry import RECORD_KEYS, Entry, entry_of
from ssg.readers.claude_code.order import results_after_calls, without_superseded
from ssg.readers.claude_code.queue import replay_queue
from ssg.readers.common.accounting.bookkeeping import is_bookkeeping
from ssg.readers.common.log import Log
from ssg.readers.common.values import as_dict, as_str, dig, first_str, keyword

BOOKKEEPING = frozenset(
    """progress file-history-snapshot file-history-delta last-prompt mode permission-mode bridge-session atis-latch
    pr-link queue-operation ai-title custom-title agent-name agent-color agent-setting tag worktree-state attachment
    attribution-snapshot content-replacement rate_limit_event stream_event tool_progress tool_use_summary auth_status
    control_request control_response keep_alive""".split()  # noqa: SIM905
)


class Session(msgspec.Struct):
    """`entries` is the conversation, `withdrawn` what rewinds took back, and `inline` each subagent's lines."""

    entries: list[Entry] = msgspec.field(default_factory=list)
    withdrawn: list[Entry] = msgspec.field(default_factory=list)
    inline: dict[str, list[Entry]] = msgspec.field(default_factory=dict)
    progress: dict[tuple[str, str], list[Entry]] = msgspec.field(default_factory=dict)
    """Copies of each subagent's task, calls and results, which releases of early 2026 put in `progress` records.

    They go by its id and that of the call, since a later call may resume it.
    """
    id: str = ""
    title: str = ""
    cwd: str = ""
    branch: str = ""
    pull_requests: list[str] = msgspec.field(default_factory=list)
    costs: list[tuple[Any, str]] = msgspec.field(default_factory=list)
    """Dollars: running totals with their session's id or, in early versions, each reply's with its own."""

    @property
    def rewound(self) -> int:
        return sum(entry.is_typed for entry in self.withdrawn)


def load_session(log: Log) -> Session:
    session = Session()
    parents: dict[str, str] = {}
    titles: dict[str, str] = {}
    summaries: list[dict[str, Any]] = []
    reply_costs: list[tuple[Any, str]] = []
    entries = []
    for line, record in log.records():
        if uuid := as_str(record.get("uuid")):
            if uuid in parents:
                continue
            parents[uuid] = first_str(record, "parentUuid", "logicalParentUuid")
        kind = keyword(record)
        if total := record.get("totalCostUSD") or record.get("total_cost_usd"):
            session.costs.append((total, session_id(record) or "session"))
        elif cost := record.get("costUSD"):
            reply_costs.append((cost, first_str(record.get("message"), "id")))
        if kind in ("ai-title", "custom-title"):
            titles[kind] = first_str(record, "customTitle", "aiTitle")
        elif kind == "pr-link":
            session.pull_requests.append(first_str(record, "prUrl"))
        elif kind == "summary":
            summaries.append(record)
        elif kind == "progress" and dig(record, "data", "type") == "agent_progress":
            copy = as_dict(record["data"].get("message"))
            if entry := entry_of(line, keyword(copy), copy):
                entry.record["progressUuid"] = uuid
                ids = first_str(record["data"], "agentId"), first_str(record, "parentToolUseID")
                session.progress.setdefault(ids, []).append(entry)
        elif entry := entry_of(line, kind, record):
            entries.append(entry)
            if entry.kind == "queued":  # All other attachments are dropped.
                log.account_for(record["attachment"], line)
        elif kind not in BOOKKEEPING and not is_bookkeeping(record, RECORD_KEYS if uuid else ()):
            log.unknown("record", record.get("type"), line)

    session.costs = session.costs or reply_costs
    _split_sidechains(session, entries, parents)
    session.entries = replay_queue(session.entries)
    entries = [entry for entry in entries if entry.kind != "queue-operation"]
    _withdraw_rewinds(session, parents, log)
    for lines in (session.entries, *session.inline.values()):
        lines[:] = results_after_calls(without_superseded(lines))
    branches = (as_str(entry.record.get("gitBranch")) for entry in reversed(session.entries))
    session.branch = next((branch for branch in branches if branch not in ("", "HEAD")), "")
    # A summary usually describes some other session.
    own = [as_str(record.get("summary")) for record in summaries if as_str(record.get("leafUuid")) in parents]
    session.title = (titles.get("custom-title") or titles.get("ai-title") or "".join(own[-1:])).strip()
    session.cwd = next(filter(None, (as_str(entry.record.get("cwd")) for entry in entries)), "")
    # A forked session opens with lines copied from another, so its own id is the last one.
    session.id = next(filter(None, (session_id(entry.record) for entry in reversed(entries))), "")
    return session


def session_id(record: dict[str, Any]) -> str:
    return first_str(record, "sessionId", "session_id")


def _split_sidechains(session: Session, entries: list[Entry], parents: dict[str, str]) -> None:
    """Stream output names a subagent's call on each line. Old session files give each subagent a tree of its own."""
    whole_file = all(entry.record.get("isSidechain") for entry in entries if entry.kind in ("user", "assistant"))
    roots: dict[str, str] = {}
    for uuid, parent in parents.items():
        roots[uuid] = roots.get(parent, uuid)
    key = ""
    for entry in entries:
        if entry.kind == "queue-operation":
            session.entries.append(entry)
        elif call_id := as_str(entry.record.get("parent_tool_use_id")):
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
        if entry.kind != "assistant" and "<command-name>/clear<" in entry.text:
            clears += 1
        elif parents.get(entry.uuid) != "" or entry.record.get("isSidechain"):
            continue
        elif (name := session_id(entry.record)) and entry.is_typed:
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
    for copies in session.progress.values():
        copies[:] = [entry for entry in copies if entry.record["progressUuid"] not in abandoned]
    # A log with a broken chain looks the same, so more than one lost prompt is worth a word.
    if restarts and session.rewound > sum(len(uuids) - 1 for uuids in forks):
        message = "starts again here, so what came before is left out as rewound. To keep it, split the file here."
        log.warn(message, restarts[0][-1].line)
