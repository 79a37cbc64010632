"""Tool calls. A call's name, input and result can arrive in any of its updates, so it is classified after the last."""

from __future__ import annotations

import base64
import re
from dataclasses import dataclass, field
from typing import Any

from ssg.model import Artifact, File, FileChange, Outcome, Text, Todo, ToolKind, Transcript
from ssg.readers.acp.content import block_part, blocks, changes_of, error_text
from ssg.readers.acp.notices import STOPS
from ssg.readers.common.builder import TranscriptBuilder
from ssg.readers.common.calls.call import Call, parse_todos
from ssg.readers.common.calls.tools import PATH, PROPOSES_PLAN, TARGET, plain_name, tool_kind
from ssg.readers.common.content.blocks import split_content
from ssg.readers.common.values import Record, as_dict, as_int, as_list, as_str, dicts, dig, first, first_str, keyword

_KINDS: dict[str, ToolKind] = {
    **dict.fromkeys(("edit", "delete", "move"), "edit"),
    "read": "read",
    "search": "search",
    "execute": "run",
    "fetch": "web",
}
_STATUS: dict[str, Outcome] = {"completed": "completed", "failed": "error", "cancelled": "interrupted"}
_ENDINGS: dict[str, Outcome] = {"cancelled": "interrupted", "error": "error", **dict.fromkeys(STOPS, "error")}
"""Of a subagent, by the reason for which it stopped."""
_FENCE = re.compile(r"(`{3,20})[\w-]{0,20}\n")
_OUTPUT_KEYS = ("formatted_output", "aggregated_output", "output", "stdout", "content", "result", "error")
_BOOKKEEPING = ("call_id", "turn_id", "process_id", "parsed_cmd", "source", "auto_approved", "changes")
"""What Codex's adapter passes on as input."""


@dataclass(slots=True)
class _Terminal:
    chunks: list[bytes] = field(default_factory=list)
    exit_code: int | None = None
    truncated: bool = False

    def exited(self, code: Any) -> None:
        if as_int(code) is not None:
            self.exit_code = as_int(code)


@dataclass(slots=True)
class _Updates:
    """A call's updates, merged."""

    call: Call
    fields: Record = field(default_factory=dict)
    terminal: _Terminal = field(default_factory=_Terminal)
    description: str = ""
    """Text that was sent before the call ran."""
    diffs: list[Record] = field(default_factory=list)
    """The last that were sent. A failure's message replaces them in the content."""
    todos: tuple[Todo, ...] = ()
    verdict: Outcome | None = None
    """Why it did not succeed, if that was the user's doing."""
    proposed: bool = False
    before: _Updates | None = None
    """The call that had this id before."""

    @property
    def status(self) -> Outcome | None:
        return _STATUS.get(keyword(self.fields, "status"))


class Calls:
    """The calls of one session."""

    def __init__(self, builder: TranscriptBuilder, cwd: str) -> None:
        self._builder, self._cwd = builder, cwd
        self._records: list[_Updates] = []
        self._latest: dict[str, _Updates] = {}
        self._terminals: dict[str, _Terminal] = {}
        self._todos: tuple[Todo, ...] = ()
        self._cancelled = 0
        self._starters: dict[str, Call] = {}
        """By a subagent's session: the agent's own call that names it."""
        self._delegations: dict[str, Call] = {}
        """By a subagent's session: the call that was made up to show it."""

    def is_new(self, kind: str, update: Record) -> bool:
        """Ids repeat in later turns, but a call that is announced again while it runs is the same call."""
        record = self._latest.get(first_str(update, "toolCallId"))
        return record is None or (kind == "tool_call" and bool(record.status or record.verdict == "interrupted"))

    def input_of(self, call_id: str) -> Any:
        return self._latest[call_id].fields.get("rawInput")

    def update(self, update: Record, *, is_new: bool, append: bool = False) -> None:
        key = first_str(update, "toolCallId")
        if is_new:
            self._latest[key] = _Updates(self._builder.call("", None, key), before=self._latest.get(key))
            self._records.append(self._latest[key])
        record = self._latest[key]
        fields, meta = record.fields, as_dict(update.get("_meta"))
        content = blocks(update.get("content"))
        for item in content:
            if item.get("type") == "session":
                self._starters.setdefault(first_str(item, "sessionId"), record.call)
        diffs = [item for item in content if item.get("type") == "diff"]
        if append:
            record.diffs += diffs
            fields["content"] = as_list(fields.get("content"))
            fields["content"] += content
            return
        record.diffs = diffs or record.diffs
        fields |= {name: value for name, value in update.items() if value is not None}
        if name := dig(meta, "claudeCode", "toolName") or first(meta, "toolName", "tool_name"):
            fields.setdefault("name", name)
        if record.status:
            record.call.ended = record.call.ended or self._builder.time
        elif "content" in update and (is_new or fields.get("status") in (None, "pending")):
            record.description = _content(update["content"])[0]
        if data := first_str(first(meta, "terminal_output_delta", "terminal_output"), "data"):
            record.terminal.chunks.append(data.encode())
        record.terminal.exited(dig(meta, "terminal_exit", "exit_code"))
        self._propose(record)

    def _propose(self, record: _Updates) -> None:
        """A call that asks to leave plan mode carries the plan as its description."""
        fields = record.fields
        about_plan = fields.get("kind") == "switch_mode" or keyword(fields, "title").startswith("plan")
        plan = first_str(fields.get("rawInput"), "plan") or record.description
        if about_plan and "\n" in plan and not record.proposed and plain_name(_name(fields)) not in PROPOSES_PLAN:
            record.proposed = True
            self._builder.add(Artifact(text=plan, kind="plan"))

    def asked(self, request: Record) -> None:
        """A request for permission describes a call, which some agents have not announced."""
        if update := as_dict(request.get("toolCall")):
            self.update(update, is_new=self.is_new("", update))

    def answered(self, method: str, request: Record, result: Record) -> None:
        """The client's reply to one of the agent's requests."""
        if method == "terminal/output":
            terminal = self._terminal(request)
            terminal.chunks, terminal.truncated = [first_str(result, "output").encode()], bool(result.get("truncated"))
        if method.startswith("terminal/"):
            self._terminal(request).exited(dig(result.get("exitStatus") or result, "exitCode"))
        elif record := self._latest.get(as_str(dig(request, "toolCall", "toolCallId"))):
            chosen = dig(result, "outcome", "optionId")
            kinds = [first_str(it, "kind") for it in dicts(request.get("options")) if it.get("optionId") == chosen]
            if "".join(kinds).startswith("reject"):
                record.verdict = "declined"
            elif dig(result, "outcome", "outcome") == "cancelled":
                record.verdict = "interrupted"

    def terminal(self, update: Record) -> None:
        """In version 2 the agent sends a terminal's bytes itself: all so far, or the next chunk."""
        terminal = self._terminal(update)
        if snapshot := as_dict(update.get("output")):
            terminal.chunks = []
        terminal.chunks.append(base64.b64decode(first_str(snapshot or update, "data")))
        terminal.exited(dig(update, "exitStatus", "exitCode"))

    def _terminal(self, fields: Record) -> _Terminal:
        return self._terminals.setdefault(first_str(fields, "terminalId"), _Terminal())

    def plan(self, entries: Any) -> None:
        """The to-do list, which the call just before may have set already."""
        todos = parse_todos(entries)
        if not todos or todos == self._todos:
            return
        self._todos = todos
        last = self._records[-1] if self._records else None
        given = last.fields.get("rawInput") if last else None
        if last and not last.todos and parse_todos(first(given, "todos", "plan", "entries") or given) == todos:
            last.todos = todos
        else:
            self._builder.call("plan", kind="plan").set(todos=todos, status="completed")

    def delegate(self, name: str, update: Record) -> None:
        """`subagent_update` names a subagent that has a session of its own. No call need have started it."""
        if name not in self._delegations:
            with self._builder.keeping_anchors():
                self._delegations[name] = self._builder.call("subagent", kind="subagent")
        call, state = self._delegations[name], as_dict(update.get("state"))
        call.set(intent=first_str(update, "title") or None, target=first_str(update, "description") or None)
        if (reason := first_str(state, "stopReason")) or state.get("state") == "idle":
            message = error_text(state.get("error")) or STOPS.get(reason, "")
            call.set(status=_ENDINGS.get(reason, "completed"), output=message, ended=self._builder.time)

    def nest(self, name: str, child: Transcript, task: str) -> None:
        """Where one of the agent's own calls names the child, the child belongs there."""
        call = self._delegations[name]
        if (own := self._starters.get(name)) and own.turn == call.turn and "subagent" not in own.fields:
            self._builder.drop(call)
            own.set(kind="subagent", status=call.status, output=call.output or None)
            own.fields, call = call.fields | own.fields, own
        status = call.status or ("completed" if child.finished else None)
        call.nest(child, target=task or None, status=status)

    def cancel(self) -> None:
        """Agents report the calls that a cancellation cut off as failed."""
        for record in self._records[self._cancelled :]:
            if not record.status:
                record.verdict = record.verdict or "interrupted"
        self._cancelled = len(self._records)

    def finish(self) -> None:
        for record in self._records:
            with self._builder.log.guard(None):
                self._take_early_result(record)
                for item in dicts(record.fields.get("content")):
                    record.terminal = self._terminals.get(first_str(item, "terminalId") or "\0", record.terminal)
                _set_result(record)
                _set_request(record, self._cwd)

    def _take_early_result(self, record: _Updates) -> None:
        """An update that ends a call may be logged before the call, where it looks like a call without a name."""
        early = record.before
        if not early or not early.status or _name(early.fields):
            return
        if not record.status and early.call.turn == record.call.turn:
            record.fields |= early.fields
            record.diffs, record.terminal = early.diffs or record.diffs, early.terminal
            record.call.ended = early.call.ended
            self._builder.drop(early.call)


def _name(fields: Record) -> str:
    """The tool's own name if the agent gives it, or else its kind or title."""
    kind = first_str(fields, "kind")
    return first_str(fields, "name") or (kind if kind in _KINDS else first_str(fields, "title") or kind)


def _content(content: Any) -> tuple[str, list[File]]:
    items = [item for item in blocks(content) if item.get("type") not in ("diff", "terminal")]
    parts = [block_part(block) for item in items for block in blocks(item.get("content", item))]
    text = "\n".join(part.text for part in parts if isinstance(part, Text))
    return text, [part for part in parts if isinstance(part, File)]


def _unfenced(text: str) -> str:
    """Adapters put output in a code fence, since clients show it as Markdown."""
    fence = _FENCE.match(text)
    inside = text[fence.end() :].rstrip() if fence else ""
    if fence and inside.endswith(fence[1]) and f"\n{fence[1]}\n" not in inside:
        return inside.removesuffix(fence[1]).removesuffix("\n")
    return text


def _set_result(record: _Updates) -> None:
    call, terminal, raw = record.call, record.terminal, record.fields.get("rawOutput")
    text, files = _content(record.fields.get("content"))
    text = "" if text == record.description else _unfenced(text)
    text = b"".join(terminal.chunks).decode(errors="replace") or text
    if not text and not (record.diffs and record.status == "completed"):
        known = isinstance(raw, dict) and raw.keys() & _OUTPUT_KEYS
        text, more = split_content(first(raw, *_OUTPUT_KEYS) if known else raw or "")
        text = "\n".join(filter(None, (text, first_str(raw, "stderr") if "stdout" in as_dict(raw) else "")))
        files = files or list(more)
    code = as_int(first(raw, "exit_code", "exitCode") if terminal.exit_code is None else terminal.exit_code)
    status = "error" if code else record.status
    if record.verdict == "declined" or status != "completed":
        status = record.verdict or status
    call.set(output=text, files=files, exit_code=code, status=status, truncated=terminal.truncated)


def _set_request(record: _Updates, cwd: str) -> None:
    call, fields = record.call, record.fields
    call.name, title, given = _name(fields), first_str(fields, "title"), fields.get("rawInput")
    kind = tool_kind(first_str(fields, "name"), given)
    kind = _KINDS.get(keyword(fields, "kind"), kind) if kind == "other" else kind
    if isinstance(given, dict):
        noise = (*(_BOOKKEEPING if "call_id" in given else ()), *(("plan",) if record.proposed else ()))
        given = {key: value for key, value in given.items() if key not in noise and (key, value) != ("cwd", cwd)}
    values = {plain_name(key): value for key, value in as_dict(given).items()}
    path = as_str(dig(fields, "locations", 0, "path")) or first_str(values, *PATH)
    changes = changes_of(record.diffs)
    call.args, call.kind = given, kind
    if record.todos or record.proposed:
        call.args = given if record.proposed else None
        call.set(kind="plan", todos=record.todos)
    elif changes or kind == "edit":
        _set_edit(record, changes, path)
    elif kind == "read" and path:
        call.set(target=path)
    elif kind == "read":
        call.set(kind="other", target=title)
    elif kind in TARGET and kind != "other" and not first(values, *TARGET[kind]) and not isinstance(given, str):
        call.set(target=title.strip("`"))
    elif kind == "other" and title != call.name:
        call.set(intent=title)
    description = "" if record.proposed else record.description
    if description and description not in (given, *values.values()):
        if "\n" not in description and len(description) <= 200:
            call.set(intent=description)
        elif not call.output:
            call.output = description
        elif not isinstance(call.args, (str, list)):
            call.args = as_dict(call.args) | {"details": description}


def _set_edit(record: _Updates, changes: tuple[FileChange, ...], path: str) -> None:
    kind, fields = record.fields.get("kind"), record.fields
    if not changes and path and kind == "delete":
        changes = (FileChange(path=path, action="delete"),)
    elif not changes and path and kind == "move":
        changes = (FileChange(path=path, moved_to=as_str(dig(fields, "locations", 1, "path"))),)
    target = "" if len(changes) > 1 else changes[0].path if changes else path
    record.call.set(kind="edit", changes=changes or None, target=target or None)
    if not changes and not path:
        record.call.set(intent=first_str(fields, "title"))
