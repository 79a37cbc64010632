"""What a tool returned, without the wrappers that Codex puts around it for the model."""

from __future__ import annotations

import re
from dataclasses import dataclass
from typing import Any

from ssg.model import Outcome
from ssg.readers.common.calls.results import is_refusal, split_exit_code
from ssg.readers.common.opening.json_text import parse_json
from ssg.readers.common.values import as_dict, as_int, as_list, as_str, dig, first, first_str

_FIELD = (
    r"(?:Chunk ID:|Wall time|Exit code:|Duration:|Process exited with|Process running with|Original token count:"
    r"|Total output lines:|Script (?:completed|failed|running|terminated))[^\n]*+\n"
)
_HEADER = re.compile(rf"((?:{_FIELD})++)Output:\n?")
_DENIED = re.compile(r"failed in sandbox [^\n]{0,100}, exit code: (\d{1,3}), stdout: (.*?), stderr: (.*)", re.S)
_SESSION = re.compile(r"^Process running with session ID (\w+)", re.M)
_CUT_HEADER = re.compile(r"(?:Warning: truncated output[^\n]*\n)?Total output lines: \d+\n\n")
_CUT = re.compile(r"…\d+ (?:tokens|chars) truncated…|\[\.\.\. omitted \d+ of \d+ lines \.\.\.\]")
_ABORTED = re.compile(r"aborted(?: by user[^\n]*)?\s*\Z|Wall time[^\n]*\naborted by user\s*\Z")
_FAILED = re.compile(
    r"(?:apply_patch(?: verification)?|exec_command|write_stdin|collab \w+) failed|failed (?:to parse|in sandbox)"
    r"|unsupported (?:custom tool )?call|(?:execution|tool call|Script) error|patch rejected|approval policy is"
    r"|unable to locate image|agent with id \S+ not found"
)


@dataclass(slots=True)
class Output:
    """One result."""

    text: str
    status: Outcome = "completed"
    exit_code: int | None = None
    truncated: bool = False
    session: str = ""
    """Names the process, if it is still running."""


def unwrap_output(text: str) -> Output:
    return _with_status(_from_json(text) or _from_header(text) or Output(text))


def _with_status(output: Output) -> Output:
    if cut := _CUT_HEADER.match(output.text):
        output.text = output.text[cut.end() :]
    output.truncated = output.truncated or bool(cut) or (len(output.text) > 800 and bool(_CUT.search(output.text)))
    # After a command that succeeded, such words are only its output.
    if output.exit_code != 0 and not output.session:
        if is_refusal(output.text, "codex"):
            output.status, output.exit_code = "declined", None
        elif _ABORTED.match(output.text):
            output.status, output.exit_code, output.text = "interrupted", None, ""
        elif output.exit_code or _FAILED.match(output.text):
            output.status = "error"
    return output


def printed(text: str) -> list[Output]:
    """What a script printed at one go. It may put the results of its commands in objects and lists of its own."""
    if not text.startswith(("{", "[")) or not re.search(r'"exit_?[cC]ode"', text):
        return [unwrap_output(text)]
    value = parse_json(text)
    if value is None:
        items = [parse_json(line) for line in text.split("\n") if line.strip()]
    else:
        items = [value] if _command_result(value) else as_list(value) or list(as_dict(value).values())
    found = [_command_result(item) for item in items]
    return list(map(_with_status, filter(None, found))) if found and all(found) else [unwrap_output(text)]


def _command_result(value: Any) -> Output | None:
    fields = as_dict(first(value, "value", "result")) or as_dict(value)
    code, streams = as_int(first(fields, "exit_code", "exitCode")), ("output", "stdout", "stderr")
    if (code is None and not fields.get("session_id")) or not any(isinstance(fields.get(key), str) for key in streams):
        return None
    text = first_str(fields, "output") or "\n".join(filter(None, (first_str(fields, key) for key in streams)))
    return Output(text, exit_code=code, session=first_str(fields, "session_id"))


def _from_json(text: str) -> Output | None:
    value: Any = parse_json(text) if text.startswith("{") and '"output"' in text else None
    if not isinstance(dig(value, "output"), str):
        return None
    if "chunk_id" in value or "wall_time_seconds" in value:
        code, session = as_int(value.get("exit_code")), as_str(value.get("session_id"))
        return Output(value["output"], exit_code=code, session=session)
    code = as_int(dig(value, "metadata", "exit_code"))
    return None if code is None else Output(value["output"], exit_code=code)


def _from_header(text: str) -> Output | None:
    if denied := _DENIED.match(text):
        return Output("\n".join(filter(None, (denied[2].removesuffix("\n"), denied[3]))), exit_code=int(denied[1]))
    # The echo of the command may run over several lines.
    header = _HEADER.match(text, text.find("\nChunk ID: ") + 1 if text.startswith("Command: ") else 0)
    if not header:
        return None
    session = _SESSION.search(header[1])
    return Output(
        text[header.end() :],
        "error" if header[1].startswith("Script failed") else "completed",
        split_exit_code(header[1], "codex")[1],
        "Total output lines:" in header[1],
        session[1] if session else "",
    )
