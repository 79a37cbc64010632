"""Commands that print files."""

from __future__ import annotations

import re
from math import inf
from typing import NamedTuple

from ssg.shell import programs
from ssg.shell.commands import Command, parse, pipelines

_READ_START = re.compile(r"\s*(?:cat|nl|sed|head|tail)\s")
_NOT_PLAIN = re.compile(r"[;&<>`$*?(){}\n]|\|\|")
_LINE_RANGE = re.compile(r"(\d{1,9})(?:,\+?\d{1,9})?p((?:; ?\d{1,9}(?:,\d{1,9})?p)*)")
_ORDINARY_WORDS = {"type", "gc"}
_NAMES = (name.title() if "-" in name else name for name in sorted(programs.QUOTE_FILES - _ORDINARY_WORDS))
_PRINTER_NAME = rf"\b(?:{'|'.join(_NAMES)}|git (?:-C \S+ |--no-pager ){{0,3}}(?:show|blame|log -p))(?![\w./=-])"


def may_print_files(script: str) -> bool:
    """True in any doubt. The name of such a program counts wherever it stands, as after a wrapper that is not known."""
    return bool(re.search(_PRINTER_NAME, script)) or any(map(_may_print_files, parse(script)))


def _may_print_files(command: Command) -> bool:
    if command.is_guess or command.program in programs.QUOTE_FILES:
        return True
    option = programs.PRINT_FILES_IF_TOLD.get(command.program)
    return bool(option) and any(re.fullmatch(option, word) for word in command.words[1:])


def ends_in_search(script: str) -> bool:
    """Whether a script's exit code is that of `grep` or the like, where 1 means only that nothing was found."""
    match list(pipelines(parse(script))):
        case [[*_, last]]:
            return last.decides and last.program in programs.SEARCHES
    return False


class FileRead(NamedTuple):
    """What a shell command reads."""

    path: str
    first_line: int | None = None
    numbered: bool = False
    most: float = 0
    """How many lines it may print, so that fewer mean that the file ended. 0 if that is not known."""

    def total_lines(self, output: str) -> int | None:
        """The length of the file, if the command's whole output shows it."""
        count = output.removesuffix("\n").count("\n") + 1
        return self.first_line + count - 1 if self.first_line and output and count < self.most else None


def file_read(command: str) -> FileRead | None:
    """The file that a command prints, if that is all it does: `cat F`, `sed -n '5,9p' F`, `nl -ba F | head`."""
    if len(command) > 1000 or not _READ_START.match(command):
        return None
    if _NOT_PLAIN.search(re.sub(r"'[^'\n]*'", "", command.strip())):
        return None
    stages = [None if stage.is_guess or stage.wrappers else _stage(stage.words) for stage in parse(command)]
    source = stages[0]
    if source is None or not source.path:
        return None
    first_line, numbered = source.first_line, source.numbered
    for stage in stages[1:]:
        if stage is None or stage.path or stage.numbered:
            return None
        first_line = first_line + stage.first_line - 1 if first_line and stage.first_line else None
    # A pipe hides the failure of its first command, whose message would then pass for the file.
    return FileRead(source.path, first_line, numbered, source.most if len(stages) == 1 else 0)


def _stage(words: list[str]) -> FileRead | None:
    """One command of a pipeline. The path is empty if it reads from the pipe."""
    most: float = 0
    match words:
        case ["cat", "-n", *paths] | ["nl", "-ba", *paths] | ["nl", "-b", "a", *paths] | ["nl", *paths]:
            first_line, numbered, most = 1, True, inf
        case ["sed", "-n", script, *paths] if lines := _LINE_RANGE.fullmatch(script.replace(",$", "")):
            first_line, numbered = None if lines[2] else int(lines[1]), False
            if last := re.fullmatch(r"\d+,(\d+|\$)p", script):
                most = inf if last[1] == "$" else int(last[1]) - int(lines[1]) + 1
        case ["cat", *paths]:
            first_line, numbered, most = 1, False, inf
        case ["head", "-n", count, *paths]:
            first_line, numbered, most = 1, False, int(count) if re.fullmatch(r"[0-9]{1,9}", count) else 0
        case ["tail", "-n", count, *paths]:
            first_line, numbered = int(count) if re.fullmatch(r"\+\d{1,9}", count) else None, False
        case ["head" | "tail", *paths]:
            first_line, numbered = 1 if words[0] == "head" else None, False
            paths = paths[1:] if paths and re.fullmatch(r"-n?\d+", paths[0]) else paths
        case _:
            return None
    if len(paths) > 1 or any(path.startswith("-") for path in paths):
        return None
    return FileRead("".join(paths), first_line, numbered, most)
