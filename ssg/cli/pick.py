"""Asking the user to choose from a numbered list."""

import sys
from collections.abc import Sequence

import click

from ssg.cli import console
from ssg.errors import UsageError
from ssg.settings import turn_ranges


def can_ask() -> bool:
    """Whether someone is there to answer."""
    return sys.stdin.isatty()


def pick(rows: Sequence[Sequence[str]], *, otherwise: str, many: bool = True) -> list[int]:
    """List `rows` in columns and return the indexes of those chosen: exactly one, unless `many`.

    Without a terminal, the list is followed by a `UsageError` that says `otherwise`: how to choose with flags.
    """
    cells = [[console.printable(" ".join(cell.split())) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    for number, row in enumerate(cells, 1):
        line = "  ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True))
        console.say(f"{number:>{len(str(len(rows))) + 1}}  {line}".rstrip())
    if not can_ask():
        raise UsageError(otherwise)

    def parse(answer: str) -> list[int]:
        try:
            ranges = [(first, last or max(first, len(rows))) for first, last in turn_ranges(answer)]
        except ValueError:
            ranges = []
        if ranges and all(last <= len(rows) for _, last in ranges):
            chosen = sorted({index for first, last in ranges for index in range(first - 1, last)})
            if many or len(chosen) == 1:
                return chosen
        raise click.BadParameter(f"Type {'numbers' if many else 'one number'} from 1 to {len(rows)}.")

    return click.prompt("Which ones (such as 1 or 2,5-7)" if many else "Which one", value_proc=parse, err=True)
