"""Tool calls in a rollout. Each is told by up to three records: the call, its output, and an event with more detail."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any

from ssg.model import File
from ssg.readers.codex import agents, scripts
from ssg.readers.codex.commands import applied_changes, command_text, set_changes, set_command
from ssg.readers.codex.outputs import Output, peel, printed
from ssg.readers.codex.thread import FORK_NOTE
from ssg.readers.common import (
    Builder,
    Call,
    as_dict,
    as_int,
    as_str,
    block_file,
    changes_from_patch,
    dicts,
    dig,
    first,
    first_str,
    parse_json,
    split_content,
    tool_kind,
)
from ssg.readers.common.tools import LABELS, plain_name

_SHELLS = ("shell", "shell_command", "exec_command", "local_shell", "container.exec")
_NO_NEWS = ("Plan updated", "Success. Updated the following files:", "attached local image path")
"""How results start that only repeat the call."""


@dataclass(slots=True)
class _Record:
    """All that the log has said of one call."""

    call: Call
    tool: str
    """The tool that did the work: for a script that calls only one, that one."""
    args: Any
    cwd: str
    script: scripts.Script | None = None
    output: Output | None = None
    pieces: list[Output] = field(default_factory=list)
    """What a script printed, piece by piece."""
    commands: list[dict[str, Any]] = field(default_factory=list)
    """Events for the commands that ended."""
    patches: list[dict[str, Any]] = field(default_factory=list)
    failed: bool = False
    polled: bool = False
    """A later call fetched more of its output."""
    end_seen: bool = False
    """That call also got its exit code."""


class Calls:
    """The calls of one thread."""

    def __init__(self, builder: Builder) -> None:
        self.agents = agents.Agents(builder)
        self._builder = builder
        self._records: dict[str, _Record] = {}
        self._script: _Record | None = None
        self._last: _Record | None = None
        self._processes: dict[str, tuple[_Record, str]] = {}

    def start(self, name: str, args: Any, call_id: Any, cwd: str) -> None:
        call = self._builder.call(name, args, call_id)
        record = self._last = self._records[call.id] = _Record(call, name, args, cwd)
        if name == "request_user_input_async":
            call.kind = "question"
        if isinstance(args, str) and isinstance(parsed := parse_json(args), dict):
            record.args = call.args = parsed
        elif name == "exec" and isinstance(args, str):
            self._script, record.script = record, scripts.scan(args)
            if record.script.complete and len(record.script.calls) == 1:
                record.tool, record.args = record.script.calls[0]
                call.args, call.kind = record.args, tool_kind(record.tool)
        if record.tool in agents.TOOLS and "cell_id" not in as_dict(record.args):
            self.agents.aim(call, as_dict(record.args))

    def answer(self, call_id: Any, content: Any) -> None:
        self._builder.result(call_id, refine=lambda call: self._answer(call, content))

    def _answer(self, call: Call, content: Any) -> None:
        record = self._records.setdefault(call.id, _Record(call, call.name, None, ""))
        if isinstance(content, dict) and "content" in content:
            record.failed, content = content.get("success") is False, content["content"]
        text, files = split_content(content)
        record.output = output = _script_output(record, content) if record.script else peel(text)
        if call.name.startswith("mcp__") and output.text.startswith('[{"type"'):
            output.text, more = split_content(parse_json(output.text) or output.text)
            files += more
        call.set(files=files or None, status=output.status, output=output.text, exit_code=output.exit_code)
        call.set(truncated=output.truncated)
        self._note_processes(record)
        self._interpret(record, output.text)

    def _note_processes(self, record: _Record) -> None:
        steps = record.script.calls if record.script else [(record.tool, record.args)]
        for (tool, args), piece in zip(steps, record.pieces or [record.output], strict=False):
            if piece and piece.session and tool in _SHELLS:
                self._processes[piece.session] = (record, command_text(first(args, "cmd", "command")))
            elif tool == "write_stdin" and (process := self._processes.get(first_str(args, "session_id"))):
                process[0].end_seen |= bool(piece and piece.exit_code is not None)
        labels = [self._label(tool, args) for tool, args in steps]
        if record.tool == "write_stdin" or (record.tool == "exec" and any(labels)):
            record.call.set(target="\n".join(filter(None, labels)))

    def _label(self, tool: str, args: Any) -> str:
        """The command that a step runs, or whose output it fetches."""
        if tool != "write_stdin":
            return command_text(first(args, "cmd", "command")) if tool in _SHELLS else ""
        if process := self._processes.get(first_str(args, "session_id")):
            process[0].polled = True
            return process[1]
        return ""

    def _interpret(self, record: _Record, text: str) -> None:
        """Put a result that is meant for the model into the fields that are meant for a reader."""
        call = record.call
        if call.status != "completed":
            return
        if record.tool == "spawn_agent":
            result = as_dict(parse_json(text))
            self.agents.spawned(call, first_str(result, "agent_id"), first_str(result, "nickname"))
            if result or text.startswith(FORK_NOTE):
                call.output = ""
        elif record.tool in agents.TOOLS and "cell_id" not in as_dict(record.args):
            call.output = self.agents.answer(text, as_dict(record.args))
        elif record.tool == "request_user_input" and (answers := dig(parse_json(text), "answers")) is not None:
            call.args, call.output = as_dict(call.args) | {"answers": answers}, ""
        elif record.tool == "request_user_input_async" and dig(parse_json(text), "accepted"):
            call.output = ""  # The answer is a later prompt.
        elif record.tool in ("update_plan", "apply_patch", "view_image") and (
            text.startswith(_NO_NEWS) or text == "{}"
        ):
            call.output = ""

    def attach(self, files: list[File]) -> bool:
        """Older releases send the picture that `view_image` asked for as a message from the user."""
        last = self._last
        if not last or last.tool != "view_image" or last.call.fields.get("files") or last.call.status == "error":
            return False
        last.call.set(files=files)
        return True

    # Events

    def _concerned(self, event: dict[str, Any]) -> _Record | None:
        """What a script starts has an id of its own, and belongs to the latest script."""
        call_id = first_str(event, "call_id", "event_id", "id")
        if call := self._builder.find(call_id):
            return self._records.get(call.id)
        return self._script if call_id.startswith("exec-") else None

    def command_ended(self, event: dict[str, Any]) -> None:
        if (record := self._concerned(event)) and event.get("source") != "user_shell":
            record.commands.append(event)

    def patch_ended(self, event: dict[str, Any]) -> None:
        if record := self._concerned(event):
            record.patches.append(event)

    def mcp_ended(self, event: dict[str, Any]) -> None:
        errors = (dig(event, "result", "Err"), dig(event, "result", "Ok", "isError"), event.get("status") == "failed")
        if (record := self._concerned(event)) and any(errors):
            record.failed = True

    def agent_started(self, event: dict[str, Any]) -> None:
        if (record := self._concerned(event)) and record.tool == "spawn_agent":
            agent_id = first_str(event, "new_thread_id", "agent_thread_id") or dig(event, "receiver_thread_ids", 0)
            self.agents.spawned(record.call, as_str(agent_id))

    def settle(self) -> None:
        """Give each call what its records add up to."""
        self._builder.pair_early_results()
        for record in self._records.values():
            with self._builder.log.guard(None):
                _settle(record)


def _script_output(record: _Record, content: Any) -> Output:
    """A header, and then one piece for each time that the script printed."""
    texts = [first_str(block, "text") for block in dicts(content) if not block_file(block)] or [as_str(content)]
    whole = peel(texts[0])
    record.pieces = [piece for text in ([whole.text] if whole.text else []) + texts[1:] for piece in printed(text)]
    total = _combine(record.pieces, [])
    total.status = whole.status if total.status == "completed" else total.status
    return total


def _combine(pieces: list[Output], commands: list[str]) -> Output:
    """One result from several. Where each belongs to a known command, that is put above it, as in a terminal."""
    texts = [piece.text.removesuffix("\n") if len(pieces) > 1 else piece.text for piece in pieces]
    if len(commands) == len(pieces) > 1:
        texts = [f"$ {command}\n{text}".rstrip("\n") + "\n" for command, text in zip(commands, texts, strict=True)]
    worst = next((piece for piece in pieces if piece.status != "completed"), pieces[-1] if pieces else Output(""))
    return Output("\n".join(filter(None, texts)), worst.status, worst.exit_code, any(p.truncated for p in pieces))


def _event_output(event: dict[str, Any]) -> Output:
    code = as_int(event.get("exit_code"))
    text = first_str(event, "aggregated_output", "formatted_output", "stdout", "stderr")
    if event.get("status") == "declined":
        return Output(text, "declined")
    return Output(text, "error" if code or event.get("status") == "failed" else "completed", code)


def _set_output(call: Call, output: Output) -> None:
    call.set(output=output.text, exit_code=output.exit_code, truncated=output.truncated)
    if call.status in (None, "completed") or output.status == "declined":
        call.status = output.status


def _settle(record: _Record) -> None:
    call, args = record.call, as_dict(record.args)
    if record.tool in _SHELLS:
        # The event has the whole output of a command, but so have the calls that polled it.
        if record.commands and not record.polled:
            ended, output = _event_output(record.commands[-1]), record.output
            if output and not output.session and output.exit_code is not None and ended.status != "declined":
                ended = output
            elif output and not ended.text:
                ended.text = output.text
            record.output = ended
            _set_output(call, ended)
        elif record.commands and not record.end_seen and (ended := _event_output(record.commands[-1])).exit_code:
            call.exited(ended.exit_code)
        set_command(call, args, record.cwd, record.output)
    elif record.tool == "write_stdin":
        typed = first_str(args, "chars")
        call.args = {"input": typed.replace("\x03", "^C").replace("\x04", "^D")} if typed else {}
        verb = "Typed into" if typed else "Waited for"
        _set_poll(call, verb if call.fields.get("target") else f"{verb} a command")
        if "\x03" in typed and call.fields.get("exit_code"):
            call.status = "interrupted"
    elif record.script and record.tool == "exec":
        _settle_script(record, record.script)
    elif record.tool == "apply_patch":
        call.kind = "edit"
    elif record.script and call.kind == "other":
        label = LABELS.get(plain_name(record.tool))
        call.set(intent=label, target=None if label else record.tool)
    if record.failed and call.status == "completed":
        call.status = "error"
    _settle_patches(record)


def _set_poll(call: Call, label: str) -> None:
    """The poll in which a command ends stands for that command: it has the exit code, and the end of the output."""
    if call.fields.get("target") and "exit_code" in call.fields:
        call.kind = "run"
    else:
        call.set(kind="other", intent=label)


def _settle_script(record: _Record, script: scripts.Script) -> None:
    call = record.call
    commands = [command_text(first(args, "cmd", "command")) for tool, args in script.calls if tool in _SHELLS]
    patches = [args for tool, args in script.calls if tool == "apply_patch"]
    changes = tuple(change for patch in patches for change in changes_from_patch(as_str(patch)))
    polls = [args for tool, args in script.calls if tool == "write_stdin" and not first_str(args, "chars")]
    told = script.complete and len(commands) + len(patches) + len(polls) == len(script.calls)
    if record.commands:
        commands = [command_text(event.get("command")) for event in record.commands]
        record.pieces = [_event_output(event) for event in record.commands] if told else record.pieces
        if not told and any(_event_output(event).status == "error" for event in record.commands):
            record.failed = True
    if told and record.pieces:
        _set_output(call, _combine(record.pieces, commands))
    call.args = {} if told or not commands else {"javascript": record.args}
    call.set(kind="run", changes=changes)
    if told and polls and not commands:
        _set_poll(call, "Waited for" if call.fields.get("target") else "Waited for commands")
    elif told and changes and not commands:
        call.kind = "edit"
    else:
        call.set(target="\n".join(commands) or record.args, language="" if commands else "javascript")


def _settle_patches(record: _Record) -> None:
    call = record.call
    changes = tuple(change for event in record.patches for change in applied_changes(event.get("changes")))
    set_changes(call, changes)
    for event in record.patches:
        if event.get("status") == "declined":
            call.status = "declined"
        elif event.get("status") == "failed" or event.get("success") is False:
            call.set(status="error", output=call.output or first_str(event, "stderr"))
        else:
            call.status = call.status or "completed"
    if call.kind == "edit" and call.status == "completed":
        call.fields.pop("exit_code", None)
        call.output = "" if call.output.startswith(_NO_NEWS) else call.output
