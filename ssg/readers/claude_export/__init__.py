"""The text that Claude Code's `/export` writes: the screen, wrapped to the terminal and with long output folded away.

Left out: the banner, which names the account, and the status lines that say how long a turn took.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import islice

from ssg.model import Artifact, Transcript
from ssg.readers.claude_code import markup
from ssg.readers.claude_export import screen
from ssg.readers.claude_export.calls import CALL, add_call
from ssg.readers.claude_export.screen import AGENT, PROMPT, Entry
from ssg.readers.common.builder import TranscriptBuilder
from ssg.readers.common.log import Log

_BANNER = re.compile(r"Welcome to Claude Code|[─▌▖▛█] +Claude Code v\d")
_MODEL = re.compile(r"\b((?:Opus|Sonnet|Haiku|Fable) \d[\d.]*)[^·│\n]{0,40} ·")
_FOLDER = re.compile(r"(?m)(?:cwd: |  )((?:~?/|[A-Z]:\\)\S*[/\\][^│\n]*|~/[^│\n]*)(?:│|$)")
_FOLDED = re.compile(r"(.*) \(ctrl\+[or] to expand\)")
_COMMAND = re.compile(r"/[a-z][\w:-]*(?:\s|$)")
_STOPPED = ("Interrupted", "[Request interrupted")


def detect(log: Log) -> bool:
    """A part of an export has no banner, and starts with a prompt or a step."""
    lines = list(islice((text for _, text in log.lines() if text.strip()), 200))
    if any(map(_BANNER.search, lines[:3])):
        return True
    has_steps = any(text.startswith("⏺ ") for text in lines) or any(text.startswith(screen.RESULT) for text in lines)
    return has_steps and lines[0][0] in PROMPT + AGENT


def read(log: Log) -> Iterator[Transcript]:
    banner, *entries = screen.entries(log)
    builder = TranscriptBuilder(log)
    conversation = _Conversation(builder, entries)
    for entry in entries:
        with builder.record(entry.line):
            conversation.add(entry)
    heading = "\n".join(line[:500] for line in banner.lines[:40])
    model, folder = _MODEL.search(heading), _FOLDER.search(heading)
    builder.model(model and model[1])
    cwd = folder[1].strip() if folder and "…" not in folder[1] else ""
    # Under the bare name, a check with no error would count as passed, though a pipe after it may be folded away.
    yield builder.finish(agent="Claude Code (export)", cwd=cwd)


def _sort(entry: Entry) -> str:
    if entry.mark in PROMPT:
        return "prompt"
    if entry.mark in AGENT:
        return "call" if entry.results and CALL.match(entry.lines[0][2:]) else "prose"
    return entry.mark


class _Conversation:
    def __init__(self, builder: TranscriptBuilder, entries: list[Entry]) -> None:
        self._builder = builder
        self._wrapping = screen.Wrapping(entries)

    def add(self, entry: Entry) -> None:
        builder, sort = self._builder, _sort(entry)
        lines = self._wrapping.text(entry.lines)
        text = "\n".join(lines).strip()
        results = [self._wrapping.output(result) for result in entry.results]
        if sort == "call":
            add_call(builder, text, results, entry.results)
            return
        if entry.mark == "!":
            builder.notice("shell", text, "\n".join(results))
            return
        if sort == "prompt" and _COMMAND.match(text):
            self._command(text.removesuffix(" is running…"), results)
            return
        if sort == "prompt":
            builder.user(text)
        elif text.startswith("Compact summary") or (sort != "prose" and "Conversation compacted" in entry.lines[0]):
            builder.notice("compaction")
        elif sort == "prose" and (folded := _FOLDED.fullmatch(text)):
            builder.result(builder.call("tools", kind="other"), intent=folded[1], target=", ".join(results))
        elif sort == "prose" and text.startswith(("Background command ", 'Agent "')):
            builder.notice("task", text)
        elif sort == "prose":
            builder.text(screen.markdown(lines))
        elif entry.mark == "╭" and "Plan to implement" in text:
            rows = [line.rstrip().strip("│")[1:].rstrip() for line in entry.lines if line.startswith("│")]
            builder.add(Artifact(kind="plan", text=screen.markdown(rows[1:])))
        elif text.startswith("Thinking…"):
            builder.thinking(screen.markdown(lines[1:]))
        self._notes(results)

    def _command(self, line: str, results: list[str]) -> None:
        if markup.request_in(line):
            self._builder.user(line)
            self._notes(results)
        else:
            self._builder.notice("command", line, "\n".join(text for text in results if text not in markup.FILLER))

    def _notes(self, results: list[str]) -> None:
        """Under anything but a call, the others only list what the harness loaded."""
        for text in results:
            if text.startswith(_STOPPED):
                self._builder.notice("interrupted")
            elif text.startswith("API Error"):
                self._builder.notice("error", text=text)
