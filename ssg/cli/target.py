"""Where a single page goes. `-o` means the same to every command that writes one."""

import os
from collections.abc import Sequence
from pathlib import Path

import click

from ssg.errors import UsageError
from ssg.readers import SOURCE_SUFFIXES
from ssg.system.files import write_file


def write_page(html: str, target: str | None, name: str, log: Path | None = None, lists: Sequence[str] = ()) -> str:
    """Write to `target`, or to `name` in it if it is a folder. Returns the words that say where.

    `lists` are the files of strings to hide.
    """
    if target == "-":
        click.echo(html.encode(), nl=False)
        return "Wrote the page to standard output"
    file = Path(target or name)
    if target and (file.is_dir() or target.endswith(("/", os.sep)) or not (file.suffix or file.exists())):
        file /= name
    if file.exists():
        if any(map(file.samefile, lists)):
            raise UsageError("lists strings to hide, so it is not replaced. Give -o an .html name.", file)
        if log and file.samefile(log):
            raise UsageError("is the log itself. Choose another name with -o.", file)
        if file.resolve().suffix.lower() in (*SOURCE_SUFFIXES, ".toml"):
            raise UsageError("looks like a log or its settings, so it is not replaced. Give -o an .html name.", file)
    write_file(file, html.encode())
    return f"Wrote {file}"
