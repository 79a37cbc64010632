"""A command's options and operands, and those of git."""

from __future__ import annotations

import re
from collections.abc import Collection, Sequence
from typing import NamedTuple

from ssg.shell.paths import resolve

_FILE = re.compile(r"(?:^|/)\.[\w.-]*$|\.[A-Za-z]\w{0,5}$|/$|\*|file$")


class Arguments(NamedTuple):
    """Options with their first values, and the other words. The value of `--` is how many of those precede it."""

    options: dict[str, str]
    operands: list[str]

    def has(self, *spellings: str) -> bool:
        return any(name in self.options for name in spellings)

    def value(self, *spellings: str) -> str:
        return next((self.options[name] for name in spellings if name in self.options), "")


def parse(words: Sequence[str], valued: Collection[str] = ()) -> Arguments:
    """Options as git takes them: `-qam TEXT` is three. `valued` are those that take a value."""
    found = Arguments({}, [])
    rest = iter(words)
    for word in rest:
        if word == "--":
            found.options["--"] = str(len(found.operands))
            found.operands.extend(rest)
        elif word.startswith("--"):
            name, equals, value = word.partition("=")
            found.options.setdefault(name, next(rest, "") if name in valued and not equals else value)
        elif word.startswith("-") and word != "-":
            for end, letter in enumerate(word[1:], 2):
                if f"-{letter}" in valued:
                    found.options.setdefault(f"-{letter}", word[end:] or next(rest, ""))
                    break
                found.options[f"-{letter}"] = ""
        else:
            found.operands.append(word)
    return found


class Git(NamedTuple):
    """A git command."""

    verb: str
    arguments: Arguments
    folder: str

    @property
    def starts_branch(self) -> bool:
        """It makes a branch where it stands, which changes neither the commit nor a file."""
        creates = self.verb in ("checkout", "switch") and self.arguments.has("-b", "-B", "-c", "--create")
        return creates and len(self.arguments.operands) == 1

    @property
    def gives_message(self) -> bool:
        return self.arguments.has("-m", "--message", "-F", "--file", "-C")

    @property
    def is_merge(self) -> bool:
        """It starts one. `merge --continue` only commits."""
        return self.verb in ("merge", "pull") and not self.arguments.has("--continue", "--abort", "--quit")

    @property
    def only_unstages(self) -> bool:
        """It takes edits out of git's index, and leaves the files as they are."""
        arguments = self.arguments
        if self.verb == "restore":
            return arguments.has("--staged", "-S") and not arguments.has("--worktree", "-W")
        is_plain = self.verb == "reset" and arguments.options.keys() <= {"-q", "--mixed", "--"}
        return is_plain and bool(self.paths or arguments.operands in ([], ["HEAD"]))

    @property
    def is_quiet(self) -> bool:
        return self.arguments.has("-q", "--quiet")

    @property
    def paths(self) -> list[str]:
        """Of `checkout`, `restore` or `reset`: the operands that name files, and no commit or branch."""
        operands = self.arguments.operands
        if self.arguments.has("--"):
            return operands[int(self.arguments.value("--")) :]
        if self.verb == "restore" or self.arguments.has("-b", "-B"):
            return operands if self.verb == "restore" else []
        return operands if operands and _FILE.search(operands[0]) else operands[1:]


_GIT_VALUES = ("-m", "--message", "-F", "--file", "-C", "-X", "--author", "--date", "--trailer")
_VERB_VALUES = {"log": ("-n",), "worktree": ("-b", "-B"), "restore": ("-s", "--source"), "rebase": ("--onto",)}


def git(words: list[str], folder: str) -> Git | None:
    if words[0] != "git":
        return None
    rest = iter(words[1:])
    for word in rest:
        if word in ("-C", "-c"):
            value = next(rest, "")
            folder = resolve(value, folder) if word == "-C" else folder
        elif not word.startswith("-"):
            valued = [*_GIT_VALUES, *_VERB_VALUES.get(word, ())]
            return Git(word, parse(list(rest), valued), folder)
    return None
