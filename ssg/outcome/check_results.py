"""The result of each test and check in one run, from its exit code and the runners' summaries."""

from __future__ import annotations

import re
from collections import defaultdict
from itertools import pairwise
from typing import Any, Literal, NamedTuple

from ssg.outcome.filtering import shown
from ssg.outcome.findings import CheckKind, Counts
from ssg.outcome.runners import Runner, possible_runner, runner_of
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
from ssg.shell.programs import ALWAYS_SUCCEED, ECHOES
from ssg.shell.wrappers import program_name

_MAX_CHECKS = 100
"""In one script. Each is compared with all its output."""
_NOT_FOUND = (
    r"(?m)(?:not found: |No module named '?)([\w.-]+)'?$|([\w.-]{1,60}): (?:command )?not found$"
    r"|'([\w.-]{1,60})' is not recognized as"
)
_DID_NOT_START = (
    r"(?i)Missing script|Script not found|No rule to make target|does not contain main module"
    r"|could not determine executable|\A\W*ERROR\W+(?:EPERM|EACCES)"
    r"|\A\W*(?:ERR_PNPM_(?!\w*FAIL)|npm (?:ERR!|error) code E(?:NOENT|BAD))|The engine \S+ is incompatible"
    r"|Couldn't find a package\.json|\Aerror: could not find `Cargo\.toml`|no POM in this directory|error MSB10\d\d"
    r"|\A\W*(?:error: unexpected argument|ERROR: usage: |flag provided but not defined|error: unknown option)"
)
_FOUND_NO_TESTS = r"no tests ran|No tests? (?:files )?found|No test matches|No test is available|No tests executed"
_RAN_NOTHING = rf"{_FOUND_NO_TESTS}|[Nn]o tests to run|\brunning 0 tests|^Ran 0 tests"


class Result(NamedTuple):
    """How one test or check ended."""

    status: Literal["passed", "failed", "unknown"] = "unknown"
    counts: Counts | None = None
    printed_by: frozenset[str] = frozenset()
    """The runners whose summaries it printed."""
    is_empty: bool = False
    """Its summary shows that no test ran."""


def results(run: Run[Any]) -> dict[Command, tuple[Runner, Result]]:
    """Of the tests and checks that are shown to have run."""
    known = _runners(run)
    runners = known | _possible_runner(run, known)
    if not runners or not run.pieces or len(runners) > _MAX_CHECKS:
        return {}
    printed: dict[Command, Result] = {}
    sections = run.sections()
    for commands, output in sections:
        printed |= _printed_results(
            run, {command: runners[command] for command in commands if command in runners}, output
        )
    codes = _echoed_exit_codes(run)
    # In `a && b`, a sign of b shows that a went well.
    passed = {command for command, code in codes.items() if not code}
    passed |= {commands[0] for commands, _ in sections[1:]}
    for command in reversed(run.commands):
        if command.after and (command in printed or command in passed):
            passed.add(command.after)
    found = {}
    for command, runner in runners.items():
        result = printed.get(command, Result())
        if runner.kind == "test" and result.status == "unknown" and _ran_nothing(command, result, run, len(runners)):
            continue
        if command not in known:
            if not result.printed_by:
                continue
        elif run.succeeded(command) or (command in passed and not command.pipe):
            result = _after_success(result, runner, run)
        elif run.failed(command) or (codes.get(command) and run.started(command)):
            if not result.counts and re.search(_DID_NOT_START, run.output):
                continue
            result = result._replace(status="failed")
        elif command not in printed and not run.started(command) and command.after not in passed:
            continue
        found[command] = runner._replace(kind=_kind(runner, result)), result
    return found


def _kind(runner: Runner, result: Result) -> CheckKind:
    """A script that does several things is a test if its result is that of its tests."""
    counts = result.counts if result.counts and result.counts.unit != "problems" else Counts()
    if counts.failed or (counts.passed and result.status == "passed"):
        return "test"
    return "check" if runner.is_mixed and result.status == "failed" else runner.kind


def _runners(run: Run[Any]) -> dict[Command, Runner]:
    """Of the commands that are known to be tests or checks, and whose program was there."""
    runners = {command: runner for command in run.commands if command.words and (runner := runner_of(command.words))}
    if not runners or not re.search("not found|No module named|not recognized", run.output):
        return runners
    missing = {name for names in re.findall(_NOT_FOUND, run.output) for name in names}
    return {
        command: runner
        for command, runner in runners.items()
        if run.succeeded(command) or missing.isdisjoint((program_name(command.typed[0]), command.program))
    }


def _possible_runner(run: Run[Any], known: dict[Command, Runner]) -> dict[Command, Runner]:
    """The one command that can have printed a test runner's summary, where none is known to run tests."""
    if any(runner.kind in ("test", "check") for runner in known.values()):
        return {}
    others = (command for command in run.commands if command.words and command not in known)
    found = {command: runner for command in others if (runner := possible_runner(command))}
    return found if len(found) == 1 else {}


def _ran_nothing(command: Command, result: Result, run: Run[Any], checks: int) -> bool:
    """Whether it skipped every test or, being the one check in a script, says that it found none to run."""
    if result.is_empty and not run.failed(command):
        return True
    return checks == 1 and not result.counts and run.is_over and bool(re.search(_FOUND_NO_TESTS, run.output))


def _may_have_run_nothing(result: Result, run: Run[Any]) -> bool:
    return not (result.counts and result.counts.passed) and bool(re.search(_RAN_NOTHING, run.output, re.M))


def _after_success(result: Result, runner: Runner, run: Run[Any]) -> Result:
    """A script may hide a runner's exit code, and a linter may count what it only warns of."""
    if runner.kind == "test":
        ran_nothing = _may_have_run_nothing(result, run)
        says_otherwise = runner.is_script and re.search(r"(?m)^\W*FAIL", run.output)
        if result.status != "unknown" or runner.name in ALWAYS_SUCCEED or ran_nothing or says_otherwise:
            return result
    return result._replace(status="passed")


def _echoed_exit_codes(run: Run[Any]) -> dict[Command, int]:
    """Of commands that the likes of `echo "exit=$?"` follow."""
    codes = {}
    for command, echo in pairwise(run.commands[:_MAX_CHECKS]):
        before, sign, after = " ".join(echo.words[1:]).partition("$?")
        if echo.program in ECHOES and sign and before.strip() and not command.pipe and not echo.after:
            printed = re.findall(rf"(?m)^{re.escape(before)}(\d{{1,3}}){re.escape(after)}$", run.output)
            if len(printed) == 1:
                codes[command] = int(printed[0])
    return codes


def _printed_results(run: Run[Any], runners: dict[Command, Runner], whole: str) -> dict[Command, Result]:
    """What the output says of each command, where it is clear which one printed it."""
    scripts = {command: runner for command, runner in runners.items() if runner.is_script}
    output = re.sub(TASK_LABEL, "", whole) if scripts else whole
    sharing: defaultdict[Format, list[Command]] = defaultdict(list)
    for command, runner in runners.items():
        for format in formats_of(runner):
            sharing[format].append(command)
    parts: defaultdict[Command, list[tuple[Format, list[Summary]]]] = defaultdict(list)
    for format, commands in sharing.items():
        for command, summaries in _shared_out(format, commands, output, runners).items():
            is_one_of_many = output != whole and not read_summaries(format, whole)  # It bears the label of a task.
            parts[command].append((format._replace(repeats=True) if is_one_of_many else format, summaries))
    printed = {command: _judge(found, command, run, whole) for command, found in parts.items()}
    complaints = "\n".join(re.findall(SCRIPT_FAILED, whole)) if scripts else ""
    blamed = [command for command, runner in scripts.items() if _is_named(runner, complaints)]
    if complaints and not blamed and len(scripts) == 1:
        blamed = list(filter(run.started, scripts))
    for command, runner in scripts.items():
        result = printed.get(command, Result())
        if command in blamed and not run.succeeded(command):
            printed[command] = result._replace(status="failed")
        elif len(scripts) == 1 and result.status != "failed" and re.search(SCRIPT_PASSED, output):
            is_doubtful = runner.kind == "test" and _may_have_run_nothing(result, run)
            printed[command] = result if is_doubtful else result._replace(status="passed")
        elif result.status == "passed" and (runner.kind != "test" or (complaints and not blamed)):
            printed[command] = result._replace(status="unknown")  # Its tests are only a part of it.
    return printed


def _is_named(script: Runner, complaints: str) -> bool:
    return bool(re.search(rf"""[\[ "`']{re.escape(script.name.split()[-1])}(?:[\]"`']|: )""", complaints))


def _shared_out(
    format: Format, commands: list[Command], output: str, runners: dict[Command, Runner]
) -> dict[Command, list[Summary]]:
    """The summaries of one format, by the command that printed them."""
    summaries = read_summaries(format, output)
    has_failure = bool(format.failure and re.search(format.failure, output, re.M))
    if len(commands) == 1:
        # A compiler's complaint may be that of another check in the script: an earlier one, or a later one.
        is_doubtful = len(runners) > 1 and format.unit == "problems" if summaries else _follows(commands[0], runners)
        runner = runners[commands[0]]
        is_own = not runner.is_script or (len(runners) == 1 and runner.kind == "test" and not runner.is_mixed)
        if has_failure and not is_doubtful and (summaries or is_own):
            summaries.append(Summary(None, failed=True))
        return {commands[0]: summaries} if summaries else {}
    if len(summaries) < len(commands):
        return {}
    if not format.repeats and len(summaries) == len(commands):
        is_clear = not has_failure or any(summary.failed for summary in summaries)
        return {command: [summary] for command, summary in zip(commands, summaries, strict=True) if is_clear}
    if has_failure or any(summary.failed for summary in summaries) or any(command.optional for command in commands):
        return {}
    return {command: [Summary(None, failed=False, is_uncounted=True)] for command in commands}


def _follows(command: Command, runners: dict[Command, Runner]) -> bool:
    """Whether it runs only if another of the checks goes well."""
    before = command.after
    while before and before not in runners:
        before = before.after
    return before is not None


def _judge(found: list[tuple[Format, list[Summary]]], command: Command, run: Run[Any], output: str) -> Result:
    summaries = [summary for _, some in found for summary in some]
    seen = {format: shown(command, run, output, format.when_failed) for format, _ in found}
    counts = total(summaries)
    is_partial = any(format.repeats and amount < Shown.ALL for format, amount in seen.items())
    names = frozenset(name for format in seen for name in format.runners.split(", "))
    is_loop = command.optional and len(summaries) > 1  # The same tests may be counted again and again.
    figures = None if is_partial or is_loop else counts
    if any(summary.failed for summary in summaries):
        return Result("failed", figures, names)
    if not ((counts and counts.passed) or summaries[0].is_uncounted or found[0][0].unit == "problems"):
        return Result(is_empty=not is_partial)
    is_clear = all(amount >= format.needs or format.unit == "problems" for format, amount in seen.items())
    return Result("passed", figures, names) if is_clear else Result()
