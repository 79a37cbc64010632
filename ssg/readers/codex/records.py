"""What the records of one call add up to."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any

from ssg.readers.codex import scripts
from ssg.readers.codex.commands import applied_changes, command_text, set_changes, set_command
from ssg.readers.codex.outputs import Output, printed, unwrap_output
from ssg.readers.common.calls.call import Call
from ssg.readers.common.calls.tools import LABELS, plain_name
from ssg.readers.common.content.blocks import block_file
from ssg.readers.common.diffs import changes_from_patch
from ssg.readers.common.values import as_dict, as_int, as_str, dicts, first, first_str

SHELLS = ("shell", "shell_command", "exec_command", "local_shell", "container.exec")
CONFIRMATIONS = ("Plan updated", "Success. Updated the following files:", "attached local image path")
"""How results start that only repeat the call."""


@dataclass(slots=True)
class CallRecord:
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

    @property
    def steps(self) -> list[tuple[str, Any]]:
        return self.script.calls if self.script else [(self.tool, self.args)]


def awaited_cell(record: CallRecord) -> str:
    """The script that this call waits for, if any."""
    return first_str(record.args, "cell_id") if record.tool == "wait" else ""


def script_output(record: CallRecord, content: Any) -> Output:
    """A header, and then one piece for each time that the script printed."""
    texts = [first_str(block, "text") for block in dicts(content) if not block_file(block)] or [as_str(content)]
    whole = unwrap_output(texts[0])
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


def finish_call(record: CallRecord) -> None:
    call, args = record.call, as_dict(record.args)
    if record.tool in SHELLS:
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
            call.output = ended.text or call.output  # The failure is counted here, so its message belongs here.
        set_command(call, args, record.cwd, record.output)
    elif record.tool == "write_stdin":
        typed = first_str(args, "chars")
        call.args = {"input": typed.replace("\x03", "^C").replace("\x04", "^D")} if typed else {}
        verb = "Typed into" if typed else "Waited for"
        _set_poll(call, verb if call.fields.get("target") else f"{verb} a command")
        if "\x03" in typed and call.fields.get("exit_code"):
            call.status = "interrupted"
    elif awaited_cell(record) and call.fields.get("target"):
        call.args = {}
        _set_poll(call, "Waited for")
    elif record.script and record.tool == "exec":
        _finish_script(record, record.script)
    elif record.tool == "apply_patch":
        call.kind = "edit"
    elif record.script and call.kind == "other":
        label = LABELS.get(plain_name(record.tool))
        call.set(intent=label, target=None if label else record.tool)
    if record.failed and call.status == "completed":
        call.status = "error"
    _finish_patches(record)


def _set_poll(call: Call, label: str) -> None:
    """The poll in which a command ends stands for that command: it has the exit code, and the end of the output."""
    if call.fields.get("target") and "exit_code" in call.fields:
        call.set(kind="run", intent=label if call.name == "exec" else None)
    else:
        call.set(kind="other", intent=label)


def _finish_script(record: CallRecord, script: scripts.Script) -> None:
    call = record.call
    commands = [command_text(first(args, "cmd", "command")) for tool, args in script.calls if tool in SHELLS]
    patches = [args for tool, args in script.calls if tool == "apply_patch"]
    changes = tuple(change for patch in patches for change in changes_from_patch(as_str(patch)))
    polls = [args for tool, args in script.calls if tool == "write_stdin" and not first_str(args, "chars")]
    fully_known = script.complete and len(commands) + len(patches) + len(polls) == len(script.calls)
    if record.commands:
        commands = [command_text(event.get("command")) for event in record.commands]
        record.pieces = [_event_output(event) for event in record.commands] if fully_known else record.pieces
        if not fully_known and any(_event_output(event).status == "error" for event in record.commands):
            record.failed = True
    if fully_known and record.pieces:
        _set_output(call, _combine(record.pieces, commands))
    call.args = {} if fully_known or not commands else {"javascript": record.args}
    call.set(kind="run", changes=changes)
    if fully_known and polls and not commands:
        _set_poll(call, "Waited for" if call.fields.get("target") else "Waited for commands")
    elif fully_known and changes and not commands:
        call.kind = "edit"
    else:
        call.set(target="\n".join(commands) or record.args, language="" if commands else "javascript")


def _finish_patches(record: CallRecord) -> None:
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
        call.output = "" if call.output.startswith(CONFIRMATIONS) else call.output
