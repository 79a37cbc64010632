"""Command lines of sh and PowerShell, taken apart. Nothing is ever run.

`parse` gives a script's simple commands, with their wrappers taken off. `programs` says what each program does.
"""

from ssg.shell.commands import Command, parse, pipelines
from ssg.shell.tokens import Word

__all__ = ["Command", "Word", "parse", "pipelines"]
