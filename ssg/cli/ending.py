"""How commands end: warnings, the report, one line of result, and the exit status."""

import sys
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

import click

from ssg.cli import console
from ssg.errors import Problem

if TYPE_CHECKING:  # A build starts its worker before it loads the gate.
    from ssg.gate import Finding

strict_option = click.option("--strict", is_flag=True, help="Exit with status 1 on a warning too.")
report_option = click.option(
    "--report", is_flag=True, help="List what was redacted (kind, file and place, never the value) and every image."
)


def counted(number: int, noun: str) -> str:
    """Such as `1 page` or `2,000 pages`."""
    return f"1 {noun}" if number == 1 else f"{number:,} {noun}s"


def shortening(number: int) -> str:
    """What to say of the outputs and diffs that lose their middle."""
    what = "1 long output or diff" if number == 1 else f"{number:,} long outputs or diffs"
    return f"shortened {what} (`output_lines = 0` keeps all)" if number else ""


def tell_findings(findings: Iterable[tuple[str, "Finding"]]) -> None:
    """What `--report` prints."""
    from ssg.gate import report_lines

    for line in report_lines(findings):
        console.say(line.replace("\n", "\\n"))


def finish(
    done: str,
    problems: Sequence[Problem],
    findings: Sequence[tuple[str, "Finding"]],
    *,
    strict: bool,
    report: bool,
    shortened: int = 0,
) -> None:
    """Tell what happened, ending with `done` and the counts, and exit with status 1 if that was not good enough."""
    from ssg.gate import summary

    if report:
        tell_findings(findings)
    for problem in problems:
        console.report(problem)
    errors = sum(problem.severity == "error" for problem in problems)
    warnings = len(problems) - errors
    faults = ", ".join(counted(number, noun) for number, noun in ((errors, "error"), (warnings, "warning")) if number)
    if strict and warnings and not errors:
        faults += ", which --strict does not allow"
    console.say_clauses(done, summary(finding for _, finding in findings), shortening(shortened), faults)
    if errors or (strict and warnings):
        sys.exit(1)
