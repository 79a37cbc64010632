"""How much of a command's output got through the filters after it."""

from __future__ import annotations

import re
from typing import Any

from ssg.outcome.runs import Run
from ssg.outcome.summaries import Shown
from ssg.shell import Command
from ssg.shell.programs import SEARCHES, names

_MAX_FILTERS = 8
_PASS_ALL = names("tee cat out-string out-host out-file tee-object")
_PRINTERS = names("tail cat get-content")
_ONLY_START = re.compile(r"(?i) -(?:totalcount|head|first) ")
_LIMIT = re.compile(r"(?i)(?:-n ?|-|-first |-last |-tail )(\d{1,9})|")


def shown(command: Command, run: Run[Any], output: str, when_failed: str) -> Shown:
    """`output` holds the command's, and `when_failed` the words with which it would tell of a failure."""
    if not run.is_over:
        return Shown.SOME
    least = Shown.ALL
    if run.truncated:
        least = Shown.END if run.ending != "unknown" else Shown.SOME
    stage = command
    for _ in range(_MAX_FILTERS):
        if file := _saved_in(stage):  # The script may go on to print that file, or its end.
            printer = next((it for it in run.commands if it.program in _PRINTERS and file in it.words), None)
            if not printer or run.truncated:
                return Shown.SOME
            least = min(least, Shown.SOME if _ONLY_START.search(" ".join(printer.words)) else Shown.END)
            stage = printer
        if not stage.pipe:
            return least
        stage = stage.pipe
        least = min(least, _let_through(stage, output, when_failed))
    return Shown.SOME


def _saved_in(stage: Command) -> str:
    """The file that takes all of a command's output."""
    if stage.writes:
        return stage.writes[-1].text
    return stage.words[-1] if stage.program == "out-file" else ""


def _let_through(stage: Command, output: str, when_failed: str) -> Shown:
    text = " ".join(stage.words[1:])
    if "xargs" in stage.wrappers:
        return Shown.SOME
    if stage.program in _PASS_ALL:
        return Shown.ALL
    if stage.program in ("head", "tail", "select-object", "select"):
        limit = _LIMIT.fullmatch(text)
        if limit and not stage.pipe and output.strip("\n").count("\n") + 2 < int(limit[1] or 10):
            return Shown.ALL
        return Shown.END if stage.program == "tail" or text.lower().startswith("-last") else Shown.SOME
    if stage.program not in SEARCHES:
        return Shown.SOME
    if re.match(r"(?i)-\w*v\b|-notmatch", text):
        return Shown.SOME if re.search("(?i)fail|err", text) else Shown.END
    if stage.program == "select-string" or re.search(r"(?:^| )-\w*i", text):
        text, when_failed = text.lower(), when_failed.lower()
    finds_failures = any(sought in when_failed for sought in re.findall(r"(?i)(?<!--- )fail\w*|test result", text))
    return Shown.END if finds_failures else Shown.SOME
