"""A log that is piped in."""

import os
import sys
from contextlib import suppress
from pathlib import Path

import click

from ssg.cli import console
from ssg.errors import UsageError

NAME = "standard input"
_CHUNK = 1 << 20


def saved_input() -> Path:
    """Standard input as a private file, which lasts as long as the command. Readers go over a log more than once."""
    from tempfile import TemporaryDirectory

    from ssg.readers.common.log import MAX_BYTES

    folder = Path(click.get_current_context().find_root().with_resource(TemporaryDirectory(prefix="ssg-")))
    console.leave_out_folder(folder)
    with (folder / NAME).open("wb") as file:
        # A reader refuses what is past the limit, so one byte more is enough.
        while not sys.stdin.isatty() and file.tell() <= MAX_BYTES and (chunk := sys.stdin.buffer.read(_CHUNK)):
            file.write(chunk)
        if not file.tell():
            raise UsageError("is empty. Save the log to a file and name that, or pipe it in.", NAME)
    if sys.stderr.isatty():  # Questions can still be asked there.
        with suppress(OSError):
            sys.stdin = Path("CONIN$" if os.name == "nt" else "/dev/tty").open(encoding="utf-8")  # noqa: SIM115
    return folder / NAME
