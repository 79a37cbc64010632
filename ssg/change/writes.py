"""The lines that a call wrote: by an edit, a here-document or a script."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from ssg.model import Hunk
from ssg.model.calls import Call
from ssg.model.patch import key_of
from ssg.shell import Command, parse
from ssg.shell.paths import resolve

_MAY_WRITE = re.compile(r"<<|\b(?:rm|python[\d.]*|node|perl|ruby|echo|printf)\s")
_INTERPRETER = re.compile(r"python[\d.]*|node|perl|ruby")
_WRITES_A_FILE = re.compile(r"\.write|write_?[Ff]ile|File\.open")
_QUOTED_PATH = re.compile(r"""["']([\w./-]{1,300}\.\w{1,10})["']""")
_STRING_EDGE = re.compile(r"""\n|\\n|\"\"\"|'''""")


@dataclass(frozen=True, eq=False)
class Write:
    """One stretch of one file, as a call left it."""

    call: Call
    path: str
    """With forward slashes. It starts at the file system's root where the log says enough."""
    lines: list[str]
    """Each starts with its sign, as in a diff."""
    deletes_file: bool = False
    is_fragment: bool = False
    """It may start and end in the middle of a line."""
    is_script: bool = False
    """The lines are those of a program that writes the file, so they hold the old text as well as the new."""

    @cached_property
    def after(self) -> list[tuple[str, bool]]:
        """The key of each line that it left there, but for blank ones, and whether it wrote that line."""
        return [(key, line[0] == "+") for line in self.lines if line[:1] != "-" and (key := key_of(line[1:]))]

    @cached_property
    def added(self) -> set[str]:
        return {key for key, is_added in self.after if is_added}

    @cached_property
    def removed(self) -> set[str]:
        return {key_of(line[1:]) for line in self.lines if line[:1] == "-"}


def writes_of(call: Call, cwd: str) -> Iterator[Write]:
    """An edit that failed wrote nothing. A script that failed may have, before it did."""
    tool = call.tool
    if tool.status == "declined" or (tool.kind != "run" and tool.status in ("error", "interrupted")):
        return
    for change in tool.changes:
        path = _path(change.moved_to or change.path, cwd)
        for hunk in change.hunks or (Hunk(text=""),):
            is_fragment = hunk.new_start is None and change.removed > 0
            yield Write(call, path, hunk.text.split("\n"), change.action == "delete", is_fragment)
    if tool.kind == "run" and tool.language:
        yield from _of_script(call, tool.target, cwd)
    elif tool.kind == "run" and not tool.changes and _MAY_WRITE.search(tool.target):
        for command in parse(tool.target, cwd):
            yield from () if command.is_remote else _of_command(call, command)


def _of_command(call: Call, command: Command) -> Iterator[Write]:
    given, words = command.input, command.words
    if command.program in ("cat", "tee", "echo", "printf"):
        text = given or " ".join(words[1:]).replace("\\n", "\n")
        files = words[1:] if command.program == "tee" else [file.text for file in command.writes]
        for file in files:
            yield Write(call, _path(file, command.folder), [f"+{line}" for line in text.split("\n")])
    elif command.program == "rm" or words[:2] == ["git", "rm"]:
        yield from (Write(call, _path(word, command.folder), [], deletes_file=True) for word in words[1:])
    elif _INTERPRETER.fullmatch(command.program):
        yield from _of_script(call, given or words[-1], command.folder)


def _of_script(call: Call, script: str, folder: str) -> Iterator[Write]:
    if _WRITES_A_FILE.search(script):
        lines = [f"+{line}" for line in _STRING_EDGE.split(script.replace("\\t", "\t").replace('\\"', '"'))]
        for path in dict.fromkeys(_QUOTED_PATH.findall(script)):
            yield Write(call, _path(path, folder), lines, is_script=True)


def _path(path: str, folder: str) -> str:
    return resolve(path, folder).replace("\\", "/")
