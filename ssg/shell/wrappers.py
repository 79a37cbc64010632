"""Finding the program behind those that only start it, and the script that a shell is given."""

import re
import shlex
from functools import lru_cache
from typing import NamedTuple

from ssg.shell import programs
from ssg.shell.tokens import Dialect

_SETTING = re.compile(r"-|\w+=|[\d.]+[smh]?$|\w+@[\d.]+$")
"""An option, a variable, a time limit, or the version of a language."""


class InnerScript(NamedTuple):
    """Which of a command's words are a script. If none is, the script is the command's input."""

    start: int
    end: int
    dialect: Dialect | None = None


@lru_cache(maxsize=1024)
def program_name(word: str) -> str:
    """`C:\\bin\\Python3.exe` is `python`, and `eslint@9` is `eslint`."""
    name = word.replace("\\", "/").rpartition("/")[2].lower()
    name = re.sub(r"\.(?:exe|cmd|bat)$", "", name.partition("@")[0] or name)
    return "python" if name.rstrip("0123456789.") == "python" else name


def unwrap(words: list[str]) -> tuple[list[str], int]:
    """The wrappers that these words start with, and the index of the program. With nothing to run, `env` is one."""
    wrappers: list[str] = []
    start = 0
    while found := _wrapper_at(words, start):
        wrappers.append(found[0])
        start = found[1]
    return wrappers, start


def unwrapped(words: list[str]) -> list[str]:
    """`uv run --with x python3 -m pytest -q` is `pytest -q`."""
    start = unwrap(words)[1]
    return [program_name(words[start]), *words[start + 1 :]] if words else []


def _wrapper_at(words: list[str], start: int) -> tuple[str, int] | None:
    """The name of the wrapper that starts here, and where the command that it runs starts."""
    if start >= len(words):
        return None
    name, index = program_name(words[start]), start + 1
    while name in programs.WRAPPER_PREFIXES:
        while index < len(words) and words[index].startswith("-") and f"{name} {words[index]}" not in programs.WRAPPERS:
            index += 2 if words[index] in programs.OPTIONS_BEFORE_SUBCOMMAND else 1
        if index >= len(words):
            return None
        name, index = f"{name} {words[index]}", index + 1
    wrapper = programs.WRAPPERS.get(name)
    if not wrapper or (name == "command" and words[index : index + 1] in (["-v"], ["-V"])):
        return None
    index = _past_own_arguments(words, index, wrapper)
    return (name, index) if index < len(words) else None


def _past_own_arguments(words: list[str], index: int, wrapper: programs.Wrapper) -> int:
    operands, valued = wrapper.operands, wrapper.valued.split()
    while index < len(words):
        word = words[index]
        if word in wrapper.markers:
            return index + 1
        if word in valued:
            index += 1
        elif operands and not word.startswith("-"):
            operands -= 1
        elif not wrapper.markers and not _SETTING.match(word):
            break
        index += 1
    return index


def script_of(words: list[str]) -> str:
    """A list of arguments as it would be typed. Of `["bash", "-lc", SCRIPT]` that is the script."""
    found = inner_script(words) if words and program_name(words[0]) in programs.SHELLS else None
    if len(words) == 1 or (found and found.start == len(words) - 1):
        return words[-1]
    return shlex.join(words)


def without_shell(line: str) -> str:
    """The script of `bash -lc 'SCRIPT'`, where a list of arguments was joined. Any other line stays as it is."""
    if not re.match(r"\S{0,100}sh -l?c ", line):
        return line
    try:
        words = shlex.split(line)
    except ValueError:
        return line
    return words[2] if len(words) == 3 else line


def inner_script(words: list[str]) -> InnerScript | None:
    """Of a command without its wrappers, if it gives a script to a shell: `bash -lc SCRIPT`, `ssh HOST SCRIPT`."""
    program, end = program_name(words[0]) if words else "", len(words)
    if program == "ssh":
        return InnerScript(_past_own_arguments(words, 1, programs.SSH), end)
    if program == "eval":
        return InnerScript(1, end, "bash")
    if program not in programs.SHELLS:
        return None
    for index, word in enumerate(words[1:], 1):
        if re.fullmatch(programs.SHELLS[program], word):
            if program in ("pwsh", "powershell"):
                return InnerScript(index + 1, end, "powershell")
            return InnerScript(index + 1, end if program == "cmd" else index + 2, "bash")
    return InnerScript(end, end) if all(word.startswith("-") for word in words[1:]) else None
