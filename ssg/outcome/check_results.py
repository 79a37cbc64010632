"""The result of each test and check in one run, from its exit code and the runners' summaries."""

from __future__ import annotations

import re
from collections import defaultdict
from typing import Any, Literal, NamedTuple

from ssg.outcome.findings import Counts
from ssg.outcome.runners import Runner, runner_of
from ssg.outcome.runs import Run
from ssg.outcome.summaries import (
    SCRIPT_FAILED,
    SCRIPT_PASSED,
    TASK_LABEL,
    Format,
    Shown,
    Summary,
    formats_of,
    read_summaries,
    total,
)
from ssg.shell import Command
from ssg.shell.wrappers import program_name

_MAX_FILTERS = 8
_NOT_FOUND = r"(?m)(?:not found: |No module named '?)([\w.-]+)'?$|([\w.-]{1,60}): (?:command )?not found$"


class Result(NamedTuple):
    """How one test or check ended."""

    status: Literal["passed", "failed", "unknown"] = "unknown"
    counts: Counts | None = None


def results(run: Run[Any]) -> dict[Command, tuple[Runner, Result]]:
    """Of the tests and checks that are shown to have run."""
    runners = {command: runner for command, words in run.programs.items() if (runner := runner_of(words))}
    if runners and ("not found" in run.output or "No module named" in run.output):
        missing = {name for names in re.findall(_NOT_FOUND, run.output) for name in names}
        runners = {
            command: runner
            for command, runner in runners.items()
            if run.succeeded(command) or missing.isdisjoint((program_name(command.typed[0]), runner.name.split()[0]))
        }
    if not runners or not run.pieces:
        return {}
    printed = _printed_results(run, runners)
    # In `a && b`, a sign of b shows that a went well.
    passed: set[Command] = set()
    for command in reversed(run.commands):
        if command.after and (command in printed or command in passed):
            passed.add(command.after)
    found = {}
    for command, runner in runners.items():
        result = printed.get(command, Result())
        if run.succeeded(command) or (command in passed and not command.pipe):
            # A script may hide a runner's exit code, and a linter may count what it only warns of.
            result = result if result.status == "failed" and runner.kind == "test" else result._replace(status="passed")
        elif run.failed(command):
            result = result._replace(status="failed")
        elif command not in printed and not run.started(command) and command.after not in passed:
            continue
        found[command] = runner, result
    return found


def _printed_results(run: Run[Any], runners: dict[Command, Runner]) -> dict[Command, Result]:
    """What the output says of each command, where it is clear which one printed it."""
    scripts = [command for command, runner in runners.items() if runner.is_script]
    output = re.sub(TASK_LABEL, "", run.output) if scripts else run.output
    lines = output.rstrip("\n").count("\n") + 1
    sharing: defaultdict[Format, list[Command]] = defaultdict(list)
    for command, runner in runners.items():
        for format in formats_of(runner.name, runner.is_script and runner.kind in ("test", "check")):
            sharing[format].append(command)
    parts: defaultdict[Command, list[tuple[Format, list[Summary]]]] = defaultdict(list)
    for format, commands in sharing.items():
        summaries = read_summaries(format, output)
        if len(commands) == 1:
            if format.failure and re.search(format.failure, output, re.M):
                summaries.append(Summary(None, failed=True))
            if summaries:
                parts[commands[0]].append((format, summaries))
        elif len(commands) == len(summaries) and not (format.failure and re.search(format.failure, output, re.M)):
            for command, summary in zip(commands, summaries, strict=True):
                if not format.repeats:
                    parts[command].append((format, [summary]))
    printed = {command: _judge(found, _shown(command, run, lines)) for command, found in parts.items()}
    if len(scripts) == 1:
        result = printed.get(scripts[0], Result())
        if not run.succeeded(scripts[0]) and re.search(SCRIPT_FAILED, output):
            printed[scripts[0]] = result._replace(status="failed")
        elif result.status != "failed" and re.search(SCRIPT_PASSED, output):
            printed[scripts[0]] = result._replace(status="passed")
        elif result.status == "passed" and runners[scripts[0]].kind != "test":
            printed[scripts[0]] = result._replace(status="unknown")  # Its tests are only a part of it.
    return printed


def _judge(found: list[tuple[Format, list[Summary]]], shown: Shown) -> Result:
    summaries = [summary for _, some in found for summary in some]
    is_partial = shown < Shown.ALL and any(format.repeats for format, _ in found)
    counts = total(summaries)
    kept = None if is_partial else counts
    if any(summary.failed for summary in summaries):
        return Result("failed", kept)
    ran_something = bool(counts and counts.passed) or found[0][0].unit == "problems"
    is_clear = all(shown >= format.needs or format.unit == "problems" for format, _ in found)
    return Result("passed", kept) if ran_something and is_clear else Result()


def _shown(command: Command, run: Run[Any], lines: int) -> Shown:
    """How much of a command's output got through the filters after it."""
    if not run.is_over or command.writes:
        return Shown.SOME
    shown = Shown.ALL
    if run.truncated:
        shown = Shown.END if run.succeeded(command) else Shown.SOME
    stage = command.pipe
    for _ in range(_MAX_FILTERS):
        if not stage:
            return shown
        if stage.wrappers:
            return Shown.SOME
        text = " ".join(stage.words[1:])
        if stage.program in ("head", "tail"):
            limit = re.fullmatch(r"(?:-n ?|-)(\d{1,9})|", text)
            if stage.pipe or not limit or lines >= int(limit[1] or 10) - 1:
                shown = min(shown, Shown.END if stage.program == "tail" else Shown.SOME)
        elif stage.program == "grep" and re.match(r"-\w*v", text) and not re.search("(?i)fail|err", text):
            shown = min(shown, Shown.END)
        elif stage.program not in ("tee", "cat"):
            return Shown.SOME
        stage = stage.pipe
    return Shown.SOME
