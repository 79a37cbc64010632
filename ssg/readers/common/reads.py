"""Reading a file: text with line numbers in it, and shell commands that do nothing else."""

from __future__ import annotations

import re
import shlex
from math import inf
from typing import Any, NamedTuple

from ssg.readers.common.values import as_list, as_str

_NUMBER = re.compile(r" {0,9}(\d{1,9})(→|\t|\| ?|: ?)")
_TOTAL = re.compile(r"(?:End of file - total|Showing lines \d+-\d+ of) (\d{1,9})")
_SHELL = re.compile(r"(?:.*[/\\])?(?:(?:ba|z|da|k|fi)?sh|pwsh|powershell|cmd)(?:\.exe)?", re.I)
_SCRIPT_FLAGS = ("-c", "-lc", "-ic", "-command", "/c")
_NOT_PLAIN = re.compile(r"[;&<>`$*?(){}\n]")
_QUOTED = re.compile(r"""'[^']*'|"(?:[^"\\]|\\.)*+\"""")
_LINE_RANGE = re.compile(r"(\d{1,9})(?:,\+?\d{1,9})?p((?:; ?\d{1,9}(?:,\d{1,9})?p)*)")


def strip_line_numbers(text: str) -> tuple[str, int | None]:
    """File text without the number before each line, and the first number. Other text is returned as it is.

    The numbers must run on without a gap, so that a table whose rows start with numbers is seldom taken for them. A
    heading before them is dropped, and so is a short note after them, set off by a blank line.
    """
    lines = text.split("\n")
    if lines[0].startswith(("Here's the result of running `cat -n`", "Here's the content of", "[File: ")):
        lines = lines[1:] or lines
    opening = _NUMBER.match(lines[0])
    if not opening:
        return text, None
    start, mark = int(opening[1]), opening[2][0]
    # A space after `:` or `|` belongs to the mark only if every line that is not blank has one.
    spaced = mark in ":|"
    kept = []
    for expected, line in enumerate(lines, start):
        number, found, rest = line.partition(mark)
        if number.strip().lstrip("0") != str(expected).lstrip("0") or not (found or number.strip()):
            break
        spaced = spaced and rest[:1] in ("", " ", "\r")
        kept.append(rest)
    after = lines[len(kept) :]
    is_time = mark == ":" and not spaced and len(kept) == 1
    if not kept or is_time or (after and (after[0].strip() or len(after) > 6)):
        return text, None
    return "\n".join([line.removeprefix(" ") for line in kept] if spaced else kept), max(start, 1)


class FileText(NamedTuple):
    """What a read tool printed, taken apart."""

    text: str
    first_line: int | None
    total_lines: int | None
    note: str
    """What followed the text in brackets, such as `End of file - total 9 lines)`."""


def tagged_file(output: str) -> FileText | None:
    """The file in `<path>…</path> <content>…</content>` or `<file>…</file>`, which OpenCode and its kin print."""
    tag = "file" if output.startswith("<file>") else "content"
    if not output.startswith(("<file>", "<path>")) or f"<{tag}>" not in output:
        return None
    # Every line of the file has a number before it, so the first closing tag on a line of its own is the real one.
    text, _, note = output.partition(f"<{tag}>")[2].partition(f"\n</{tag}>")[0].partition("\n\n(")
    total = _TOTAL.match(note)
    return FileText(*strip_line_numbers(text.strip("\n")), int(total[1]) if total else None, note)


def shell_command(command: Any) -> str:
    """A command as it would be typed. Of `["bash", "-lc", SCRIPT]` that is the script."""
    if isinstance(command, str):
        return command
    words = [as_str(word) for word in as_list(command)]
    if len(words) >= 3 and _SHELL.fullmatch(words[0][-100:]) and words[-2].lower() in _SCRIPT_FLAGS:
        return words[-1]
    return words[0] if len(words) == 1 else shlex.join(words)


def is_shell_search(command: str) -> bool:
    """Whether a command's exit status is that of `grep` or `rg`, where 1 means only that nothing was found."""
    bare = _QUOTED.sub("", command.strip()) if len(command) < 1000 else ""
    return not re.search(r"[;&\n]", bare) and bare.rpartition("|")[2].split()[:1] in (["rg"], ["grep"])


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


def shell_read(command: str) -> FileRead | None:
    """The file that a command prints, if that is all it does: `cat F`, `sed -n '5,9p' F`, `nl -ba F | head`."""
    if len(command) > 1000 or _NOT_PLAIN.search(re.sub(r"'[^'\n]*'", "", command.strip())):
        return None
    try:
        stages = [_stage(shlex.split(stage)) for stage in command.split("|")]
    except ValueError:
        return None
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
