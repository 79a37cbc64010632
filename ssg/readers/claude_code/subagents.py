"""Finds each subagent's lines, in any of the three places where Claude Code has kept them.

They lie in the session file itself, in `agent-ID.jsonl` beside it, or under `SESSION/subagents/`. One that no call
claims is not lost: in a session's own file or folder it is adopted by that session, and elsewhere it gets a page.
Where its file is missing, the session's reports of its progress stand in for it.
"""

from __future__ import annotations

import posixpath
import re
from collections import deque
from collections.abc import Hashable
from datetime import datetime
from functools import cached_property

import msgspec

from ssg.readers.claude_code.entry import Entry
from ssg.readers.claude_code.session import Session, load_session, session_id
from ssg.readers.common.calls.call import Call
from ssg.readers.common.content.blocks import split_content
from ssg.readers.common.log import Log
from ssg.readers.common.values import as_str, dig, first_str, parse_time

CALLS = ("Task", "Agent")
_AGENT_FILE = re.compile(r"(?i)(?:.*/)?agent-([^/]+)\.jsonl")
_PLAIN_NAME = re.compile(r"[\w-]{1,100}")
_SESSIONS_KEPT = 1000
_known_claims: dict[Hashable, set[int]] = {}


class Delegation(msgspec.Struct):
    """A call that started a subagent."""

    call: Call
    call_id: str
    agent_id: str = ""


class Subagent(msgspec.Struct):
    """The lines of one subagent. `key` is its id, or that of its call."""

    key: str
    log: Log
    entries: list[Entry]
    type: str = ""
    description: str = ""
    is_partial: bool = False
    """Only its task, calls and results are known."""

    @property
    def opening(self) -> Entry | None:
        """The line that gave it its task. Stream output may have none."""
        entry = next((entry for entry in self.entries if entry.kind in ("user", "assistant")), None)
        return entry if entry and entry.kind == "user" and not entry.blocks("tool_result") else None

    @property
    def prompt(self) -> str:
        return self.opening.text.strip() if self.opening else ""

    @property
    def started(self) -> datetime | None:
        return parse_time(self.entries[0].record.get("timestamp")) if self.entries else None


class Subagents:
    """The subagents of one session, at every depth. Each is handed out once."""

    def __init__(self, log: Log, session: Session) -> None:
        self._log, self._session = log, session
        self._own = {key: Subagent(key, log, entries) for key, entries in session.inline.items()}
        self._taken = {_agent_id(log.filename)}
        for folder in dict.fromkeys((log.stem, session.id if _PLAIN_NAME.fullmatch(session.id) else log.stem)):
            for name in log.list(f"{folder}/subagents", deep=True):
                if subagent := self._load(name):
                    self._own[subagent.key] = subagent
        with_files = set(self._own)
        for (key, call_id), entries in session.progress.items():
            if key not in with_files and not log.exists(f"agent-{key}.jsonl"):
                subagent = Subagent(call_id if key in self._own else key, log, entries, is_partial=True)
                self._own[subagent.key] = self._own[call_id or key] = subagent
        self._by_prompt = _by_prompt(list(self._own.values()))

    def _load(self, name: str) -> Subagent | None:
        key = _agent_id(name)
        log = self._log.open(name) if key else None
        if log is None or is_housekeeping(log):
            return None
        about = self._log.first_record_of(f"{name[: -len('.jsonl')]}.meta.json")
        entries = load_session(log).entries
        return Subagent(key, log, entries, as_str(about.get("agentType")), as_str(about.get("description")))

    @cached_property
    def _in_shared_folder(self) -> dict[str, deque[Subagent]]:
        """This session's logs in the shared folder. Finding them opens every agent's file, so it is the last resort."""
        logs = {name: self._log.open(name) for name in self._log.list() if _agent_id(name)}
        ours = [name for name, log in logs.items() if log and _session_of(log) == self._session.id]
        return _by_prompt([subagent for name in ours if (subagent := self._load(name))])

    def claim(self, delegations: list[Delegation]) -> list[tuple[Call, Subagent]]:
        """Each call with the subagent that it started. Ids come first, so that a prompt never takes a twin's log."""
        named = [self._by_id(it.agent_id) or self._by_id(it.call_id, in_shared_folder=False) for it in delegations]
        found = []
        for delegation, subagent in zip(delegations, named, strict=True):
            if not subagent and not delegation.agent_id:
                prompt = as_str(dig(delegation.call.args, "prompt")).strip()
                subagent = self._next(self._by_prompt, prompt) or self._next(self._in_shared_folder, prompt)
            if subagent:
                found.append((delegation.call, subagent))
        return found

    def _by_id(self, key: str, *, in_shared_folder: bool = True) -> Subagent | None:
        if key in self._taken or not key:
            return None
        if key not in self._own and in_shared_folder and _PLAIN_NAME.fullmatch(key):
            return self._take(self._load(f"agent-{key}.jsonl"))
        return self._take(self._own.get(key))

    def _next(self, by_prompt: dict[str, deque[Subagent]], prompt: str) -> Subagent | None:
        waiting = by_prompt.get(prompt)
        while waiting:
            if subagent := self._take(waiting.popleft()):
                return subagent
        return None

    def _take(self, subagent: Subagent | None) -> Subagent | None:
        if subagent is None or subagent.key in self._taken:
            return None
        self._taken.add(subagent.key)
        return subagent

    def unclaimed(self) -> list[Subagent]:
        """Take all that are left, oldest first, but for those of calls that were rewound."""
        for entry in self._session.withdrawn:
            self._taken.add(as_str(entry.details.get("agentId")))
            for prompt in _prompts(entry):
                self._next(self._by_prompt, prompt)
        left = [subagent for subagent in self._own.values() if subagent.prompt != "Warmup" and self._take(subagent)]
        return _oldest_first([subagent for subagent in left if subagent.entries])


def _oldest_first(subagents: list[Subagent]) -> list[Subagent]:
    return sorted(subagents, key=lambda subagent: subagent.started.timestamp() if subagent.started else float("inf"))


def _by_prompt(subagents: list[Subagent]) -> dict[str, deque[Subagent]]:
    found: dict[str, deque[Subagent]] = {}
    for subagent in _oldest_first(subagents):
        if prompt := subagent.prompt:
            found.setdefault(prompt, deque()).append(subagent)
    return found


def _agent_id(name: str) -> str:
    match = _AGENT_FILE.fullmatch(name)
    return match[1] if match else ""


def _session_of(log: Log) -> str:
    return next(filter(None, map(session_id, log.head)), "")


def _prompts(entry: Entry) -> list[str]:
    calls = [block for block in entry.blocks("tool_use") if block.get("name") in CALLS]
    return [as_str(dig(block, "input", "prompt")).strip() for block in calls]


def _opening_prompt(log: Log) -> str:
    record = next((record for record in log.head if record.get("type") == "user"), None)
    return split_content(dig(record, "message", "content"))[0].strip()


def _is_subagent(log: Log) -> bool:
    lines = [record for record in log.head if record.get("type") in ("user", "assistant")]
    return bool(_agent_id(log.filename)) and all(record.get("isSidechain", True) for record in lines)


def is_housekeeping(log: Log) -> bool:
    """A subagent that the harness ran for itself: to warm a cache, compact the history or suggest a prompt."""
    if not _is_subagent(log):
        return False
    if _agent_id(log.filename).startswith(("acompact-", "aprompt_suggestion-")):
        return True
    if len(log.head) == 1 and log.head[0].get("type") == "assistant":
        return not log.head[0].get("parentUuid")  # Early versions logged only the reply to the warm-up.
    return _opening_prompt(log) == "Warmup"


def belongs_to_parent(log: Log) -> bool:
    """Whether this is a subagent's log that a session in the input shows."""
    if not _is_subagent(log):
        return False
    if log.folder_name == "subagents":
        parent = _parent(log, "../..")
        log.parents = [parent] if parent else []
        log.lacks_session = parent is None
        folders = (parent.stem, _session_of(log)) if parent else ()
        return any(log.exists(f"../../{folder}/subagents/{log.filename}") for folder in folders)
    if log.folder_name.startswith("wf_") and _parent(log, "../../../.."):
        return True
    parent = _parent(log, ".")
    if parent is None:
        log.lacks_session = True
        return False
    log.parents = [parent]
    claims = _claims(parent)
    return hash(("id", _agent_id(log.filename))) in claims or hash(("prompt", _opening_prompt(log))) in claims


def _claims(session: Log) -> set[int]:
    """Hashes of the ids and prompts of a session's subagents. They are kept, as each of those asks for them."""
    if (claims := _known_claims.get(version := session.version)) is None:
        claims = set()
        for line, record in session.peek_records():
            if key := as_str(dig(record, "toolUseResult", "agentId")):
                claims.add(hash(("id", key)))
            if record.get("type") == "assistant":
                prompts = _prompts(Entry(line, "", {}, dig(record, "message", "content")))
                claims.update(hash(("prompt", prompt)) for prompt in prompts)
        if len(_known_claims) >= _SESSIONS_KEPT:
            _known_claims.clear()
        _known_claims[version] = claims
    return claims


def _parent(log: Log, folder: str) -> Log | None:
    """The session's own log: under the name that Claude Code gave it or, if it was renamed, found by its content."""
    session = _session_of(log)
    if _PLAIN_NAME.fullmatch(session) and (parent := log.open(posixpath.join(folder, f"{session}.jsonl"))):
        return parent
    names = [name for name in log.list(folder) if name.lower().endswith(".jsonl") and not _agent_id(name)]
    others = filter(None, map(log.open, names))
    return next(
        (other for other in others if any(first_str(line, "sessionId") == session for line in other.head)), None
    )
