"""Asking the user to choose from a numbered list."""

import shutil
import sys
from collections.abc import Sequence

import click

from ssg.cli import console
from ssg.errors import UsageError
from ssg.settings import turn_ranges

_MOST_CELLS = 70
_FEWEST_CELLS = 24


def can_ask() -> bool:
    """Whether someone is there to answer."""
    return sys.stdin.isatty()


def pick(rows: Sequence[Sequence[str]], *, otherwise: str, many: bool = True) -> list[int]:
    """List `rows` in columns and return the indexes of those chosen: exactly one, unless `many`.

    The last column is cut to fit the terminal.
    Without a terminal, the list is followed by a `UsageError` that says `otherwise`: how to choose with flags.
    """
    from rich.cells import cell_len, set_cell_size

    cells = [
        [f" {number:>{len(str(len(rows)))}}", *(console.printable(" ".join(cell[:500].split())) for cell in row)]
        for number, row in enumerate(rows, 1)
    ]
    widths = [max(map(cell_len, column)) for column in list(zip(*cells, strict=True))[:-1]]
    room = shutil.get_terminal_size().columns - sum(widths) - 2 * len(widths) - 1 if can_ask() else _MOST_CELLS
    room = max(room, _FEWEST_CELLS)
    for *lead, title in cells:
        shown = title if cell_len(title) <= room else set_cell_size(title, room - 1).rstrip() + "…"
        console.say("  ".join([*map(set_cell_size, lead, widths), shown]).rstrip())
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
