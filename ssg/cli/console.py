"""Messages for the terminal. They may quote a transcript or a file name, so control characters are shown as escapes."""

import os
import re
import shlex

import click

from ssg.errors import Problem

_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_unnamed: list[str] = []


def leave_out_folder(folder: os.PathLike[str]) -> None:
    """Name the files in a temporary folder without it, since the user knows nothing of that."""
    _unnamed[:] = [os.path.join(folder, "")]  # noqa: PTH118


def printable(text: str) -> str:
    """`text` with nothing in it that a terminal would act on, but for tabs and newlines."""
    for prefix in _unnamed:
        text = text.replace(prefix, "")
    return _CONTROL.sub(lambda match: ascii(match[0])[1:-1], text)


def typed(path: str | os.PathLike[str]) -> str:
    """`path` as one would type it in a command."""
    return f'"{path}"' if os.name == "nt" else shlex.quote(str(path))


def say(text: str) -> None:
    """Write a message to standard error."""
    click.echo(printable(text), err=True)


def say_clauses(*clauses: str) -> None:
    """Write one sentence of those that are not empty."""
    say("; ".join(filter(None, clauses)) + ".")


def emit(text: str) -> None:
    """Write a command's result to standard output, as UTF-8 whatever the locale."""
    click.echo(printable(text).encode())


def report(problem: Problem) -> None:
    """Write a warning or an error to standard error, on one line."""
    label = click.style(f"{problem.severity}:", fg="red" if problem.severity == "error" else "yellow", bold=True)
    text = printable(str(problem)).replace("\n", "\\n")
    click.echo(f"{label} {text}", err=True)
