"""Logs to transcripts. A format is one module, with `detect` and `read`, and one row in `FORMATS`."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator
from importlib import import_module
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Protocol, cast

import msgspec
from msgspec.structs import replace

from ssg.errors import Problem, SourceError, UnknownFormatError, UsageError, suggest
from ssg.model import Notice, Transcript

if TYPE_CHECKING:  # The rest is imported on first use, so that a build with nothing to read starts sooner.
    from ssg.readers.common.log import Log
    from ssg.readers.common.opening.report import Report
    from ssg.system.stamps import Stamp

__all__ = ["FORMATS", "SOURCE_SUFFIXES", "Reading", "read"]

SOURCE_SUFFIXES = (".json", ".jsonl", ".ndjson", ".traj", ".zst", ".zip", ".eval")
_HOUSEKEEPING = ("command", "shell", "compaction", "session", "info")
"""The notices that can stand in a session in which the model was never asked."""
_UNKNOWN = (
    "holds no conversation in a known format. Use the agent's own log or the app's export (docs/formats.md says "
    "which), force a format with --from, such as claude-code, or convert it to ssg's own (docs/stored-format.md)."
)


class Reader(Protocol):
    """What a format's module provides. It may also have `DROPPED` and `FILTERED`, which name what it leaves out."""

    def detect(self, log: Log) -> bool: ...
    def read(self, log: Log) -> Iterator[Transcript]: ...


class Format(msgspec.Struct, frozen=True):
    """One row of the table."""

    module: str
    personal: bool = False
    """A file holds someone's whole history, so conversations must be chosen from it."""
    plain_text: bool = False
    """It is not JSON, and is not tried on a file that starts as JSON."""

    @property
    def reader(self) -> Reader:
        return cast(Reader, import_module(f"{__name__}.{self.module}"))


# Tried from the top, so the loosest shapes come last. A module is imported when its turn comes.
FORMATS = {
    "aider": Format("aider", personal=True, plain_text=True),
    "specstory": Format("specstory", plain_text=True),
    "claude-export": Format("claude_export", plain_text=True),
    "antigravity": Format("antigravity"),
    "droid": Format("droid"),
    "qwen": Format("qwen"),
    "claude-code": Format("claude_code"),
    "codex": Format("codex"),
    "copilot-cli": Format("copilot_cli"),
    "vscode-copilot": Format("vscode_copilot"),
    "cline": Format("cline"),
    "kimi": Format("kimi"),
    "amp": Format("amp"),
    "goose": Format("goose"),
    "gemini-stream": Format("gemini_stream"),
    "opencode-stream": Format("opencode_stream"),
    "coder": Format("coder"),
    "ssg": Format("stored"),
    "segments": Format("segments"),
    "acp": Format("acp"),
    "gemini-cli": Format("gemini_cli"),
    "opencode": Format("opencode"),
    "session-trace": Format("session_trace"),
    "pi": Format("pi"),
    "cursor": Format("cursor"),
    "chatgpt": Format("chatgpt", personal=True),
    "claude-ai": Format("claude_ai", personal=True),
    "atif": Format("atif"),
    "open-webui": Format("open_webui", personal=True),
    "librechat": Format("librechat", personal=True),
    "ai-studio": Format("ai_studio", personal=True),
    "inspect": Format("inspect_ai"),
    "pydantic-ai": Format("pydantic_ai"),
    "langchain": Format("langchain"),
    "otel": Format("otel"),
    "openhands": Format("openhands"),
    "messages": Format("messages"),
}


class Reading:
    """A source being read. `warnings`, `side_file` and `inputs` are complete once `transcripts` is exhausted."""

    def __init__(
        self, format: str, logs: Iterable[tuple[str, Log]], report: Report, *, forced: bool, system_prompt: bool
    ) -> None:
        self.format = format
        self.personal = FORMATS[format].personal
        self.side_file = False
        self.parents: list[Path] = []
        """Of a subagent's log: the logs of its session, the nearest first."""
        self.lacks_session = False
        """It is a subagent's log, and the log of its session is not there. Never true of a zip."""
        self.twin: Path | None = None
        """Another file that holds the same conversation."""
        self.renumbered = False
        """An earlier release took this file for another format, or missed its first turns, and gave other numbers."""
        self._report, self._forced, self._system_prompt = report, forced, system_prompt
        self.transcripts: Iterator[Transcript] = self._read(logs)

    @property
    def warnings(self) -> list[Problem]:
        return [] if self.side_file else self._report.problems()

    @property
    def inputs(self) -> dict[str, Stamp]:
        """The other files and folders that the result depends on."""
        return self._report.looked_at

    @property
    def within(self) -> list[Path]:
        """The other logs that were read whole, so far, which its transcripts may show."""
        return [Path(name) for name in dict.fromkeys(self._report.files_read) if name != self._report.file]

    def _read(self, logs: Iterable[tuple[str, Log]]) -> Iterator[Transcript]:
        from ssg.readers.common.accounting.keys import keys_of
        from ssg.readers.common.accounting.unread_text import TextAccount
        from ssg.readers.common.log import MALFORMED

        found = side_file = False
        accounts: dict[str, TextAccount] = {}
        for format, log in logs:
            if FORMATS[format].personal and not self.personal:
                log.warn("is a chat export among other logs, so it is left out. Unpack the zip first.")
                continue
            reader = FORMATS[format].reader
            keys = keys_of(getattr(reader, "DROPPED", ""), getattr(reader, "FILTERED", ""))
            self._report.account = account = accounts.setdefault(format, TextAccount(keys))
            try:
                for transcript in reader.read(log):
                    account.check(transcript)
                    if transcript.messages:
                        found, self.renumbered = True, self.renumbered or log.renumbered
                        self.parents = [] if log.in_archive else [Path(parent.name) for parent in log.parents]
                        self.lacks_session = log.lacks_session and not log.in_archive
                        self.twin = Path(log.twin.name) if log.twin and not log.in_archive else None
                        yield transcript if self._system_prompt else replace(transcript, system_prompt="")
            except MALFORMED as error:
                message = f"is not laid out as the {format} format is ({type(error).__name__})."
                raise SourceError(f"{message} If it is in another format, name that with --from.", log.name) from error
            self._report.account = None
            side_file = side_file or log.side_file
            if log.side_file and not log.in_archive:
                self.parents = [Path(parent.name) for parent in log.parents]
        for account in accounts.values():
            self._report.warn_of_unread(account)
        self.side_file = side_file and not found
        if not found and not side_file:
            message = "holds no messages, so it has no page."
            if self._forced:
                message += f" It was read as {self.format}: leave that out, and the format is detected."
            self._report.warn(message, self._report.file)


def read(
    path: Path, *, data: bytes | None = None, root: Path | None = None, format: str = "", system_prompt: bool = False
) -> Reading:
    """Open a log, or a zip of logs. Nothing outside `root`, by default the file's folder, is read.

    Given its `data`, no file is read, and `path` only names it in messages.
    Raises `SourceError`, here or while the transcripts are taken, and `UnknownFormatError`.
    """
    from ssg.readers.common.opening.report import Report

    if format and format not in FORMATS:
        raise UsageError(f"There is no format '{format}'. {suggest(format, FORMATS)}")
    report = Report(str(path))
    named = ((_format_of(log, format), log) for log in _open(path, data, root, report))
    logs = ((name, log) for name, log in named if name)
    if first := next(logs, None):
        return Reading(first[0], chain([first], logs), report, forced=bool(format), system_prompt=system_prompt)
    raise UnknownFormatError(_UNKNOWN, path)


def has_conversation(transcript: Transcript) -> bool:
    """False for a session in which only the agent's own commands were used, as after `/clear`."""
    return not all(isinstance(message, Notice) and message.kind in _HOUSEKEEPING for message in transcript.messages)


def session_folder(name: str) -> str:
    """`a/ID` for `a/ID/subagents/b.jsonl`, where agents keep the subagents of the session `ID`. Otherwise nothing."""
    return name.partition("/subagents/")[0] if "/subagents/" in name else ""


def _open(path: Path, data: bytes | None, root: Path | None, report: Report) -> Iterable[Log]:
    from ssg.readers.common.log import open_data, open_logs
    from ssg.readers.pointers import is_pointer

    if data is not None:
        return open_data(data, path, report)
    if is_pointer(path):
        from ssg.readers.databases import open_session

        return [open_session(path, report)]
    return open_logs(path, root, report)


def _format_of(log: Log, forced: str) -> str:
    from ssg.readers.common.exports import is_account_file

    if log.in_archive:  # It also holds files that are no logs, such as account details. Those go in silence.
        return _detect(log, [forced] if forced else FORMATS)
    if forced:
        return forced
    if is_account_file(log):
        return "chatgpt"  # Whose reader passes over it as a side file.
    if log.starts_as_json and log.is_empty:
        return "ssg"  # Agents leave empty files behind. Any reader finds no messages in one.
    name = _detect(log, FORMATS)
    if not name:
        log.require_sound()
    return name


def _detect(log: Log, names: Collection[str]) -> str:
    if "ssg" in names and log.starts_as_json and "ssg" in log.first_record:
        return "ssg"  # Whatever its name or folder, by which other formats know their side files.
    likely = (name for name in names if not (FORMATS[name].plain_text and log.starts_as_json))
    return next((name for name in likely if FORMATS[name].reader.detect(log)), "")
