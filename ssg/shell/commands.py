"""A script to its simple commands, and what the script's exit code says of each."""

from __future__ import annotations

import re
from collections.abc import Iterator

from msgspec import Struct, field
from msgspec.structs import replace

from ssg.shell import programs
from ssg.shell.paths import resolve
from ssg.shell.tokens import MAX_DEPTH, Dialect, Token, Word, tokenize
from ssg.shell.wrappers import inner_script, program_name, unwrap

_MAX_FOLDER = 1000
_MAX_VARIABLES = 50
_SCRIPT_DEPTH = 4
"""A script in a script is read afresh, so it counts as this many brackets."""
_ASSIGNMENT = re.compile(r"(?:\$env:)?[A-Za-z_]\w*\+?=")
_VARIABLE = re.compile(r"\$\{?(\w+)\}?")
_TOP_FOLDER = "$(git rev-parse --show-toplevel)"
_OPENS_BLOCK, _CLOSES_BLOCK = ("if", "for", "while", "until", "case"), ("fi", "done", "esac")
_KEYWORDS = ("if", "while", "until", "then", "elif", "else", "do", "!", "{")


class Command(Struct, eq=False):
    """One run of a program. Of `CI=1 uv run pytest -q > log`, the `words` are `pytest` and `-q`."""

    words: list[str] = field(default_factory=list)
    """The program's plain name and its arguments. Empty if the command only assigns or redirects."""
    sources: list[Word] = field(default_factory=list)
    """How and where each of the `words` is written."""
    typed: list[str] = field(default_factory=list)
    """Its words with the wrappers before them, and the program as it was spelled."""
    wrappers: list[str] = field(default_factory=list)
    """What it runs under, from the outside in, such as `ssh`, `sudo` and `uv run`."""
    variables: dict[str, str] = field(default_factory=dict)
    """Those that the script sets in its environment, as in `GOOS=windows go test`."""
    assigned: dict[str, str] = field(default_factory=dict)
    """All that the script has set so far."""
    folder: str = ""
    stdin: Word | None = None
    """Its here-document or here-string. The word is empty if the here-document never ends."""
    reads: list[Word] = field(default_factory=list)
    """The files that its input comes from."""
    writes: list[Word] = field(default_factory=list)
    """The files that its output is sent to."""
    appends: bool = False
    """The last of those keeps what it held."""
    pipe: Command | None = None
    """The command that its output is sent to."""
    after: Command | None = None
    """The command that must succeed for this one to start."""
    decides: bool = True
    """If it fails, so does the script."""
    optional: bool = False
    """The script can succeed without running it."""
    captured: list[Command] = field(default_factory=list)
    """The commands whose output becomes one of its arguments or variables, as in `$(...)`."""
    is_guess: bool = False
    """The script is broken, huge or nested too deeply, so it may run other commands than those that were found."""

    @property
    def program(self) -> str:
        return self.words[0] if self.words else ""

    @property
    def input(self) -> str:
        return self.stdin.text if self.stdin else ""

    def expanded(self, word: str) -> str:
        """With the value of the variable that it starts with, if the script has set that."""
        variable = _VARIABLE.match(word)
        return (
            self.assigned[variable[1]] + word[variable.end() :] if variable and variable[1] in self.assigned else word
        )

    @property
    def is_remote(self) -> bool:
        """It runs on another machine or in a container."""
        return any(name in programs.REMOTE_WRAPPERS for name in self.wrappers)


def parse(script: str, folder: str = "") -> list[Command]:
    """The commands of a script that starts in `folder`, in the order in which they run. Any text is taken."""
    return _parse(script, folder, offset=0, dialect=None, depth=0)


def pipelines(commands: list[Command]) -> Iterator[list[Command]]:
    """The commands whose output is not captured, with those that are joined by pipes together."""
    fed = {command.pipe for command in commands}
    captured = {inner for command in commands for inner in command.captured}
    for command in commands:
        if command.words and command not in captured and command not in fed:
            pipeline = [command]
            while following := pipeline[-1].pipe:
                pipeline.append(following)
            yield pipeline


def _parse(script: str, folder: str, offset: int, dialect: Dialect | None, depth: int) -> list[Command]:
    tokens, is_guess = tokenize(script, offset, dialect)
    commands = _Parser(tokens, _State(folder), depth).commands()
    if is_guess:
        commands = commands or [Command(folder=folder)]
        for command in commands:
            command.is_guess, command.optional, command.decides = True, True, False
    return commands


class _State(Struct):
    """What earlier commands have set. A subshell has a copy."""

    folder: str
    pipefail: bool = False
    errexit: bool = False
    left_folders: tuple[str, ...] = ()
    """Those that `popd` goes back to, the latest first."""
    assigned: dict[str, str] = field(default_factory=dict)
    exported: dict[str, str] = field(default_factory=dict)
    """Copies share both of these, so each is replaced and never changed."""

    def copy(self) -> _State:
        return replace(self)

    def change_folder(self, folder: str, pushes: bool) -> None:
        self.left_folders = (self.folder, *self.left_folders[:MAX_DEPTH]) if pushes else self.left_folders
        self.folder = resolve(folder.replace(_TOP_FOLDER, "."), self.folder)[:_MAX_FOLDER]

    def assign(self, words: list[str]) -> None:
        """Take in a command that may set variables: `A=1`, `export A=1` or `$A = 1`."""
        is_exported = words[0] == "export" or words[0].startswith("$env:")
        if len(self.assigned) < _MAX_VARIABLES:
            values = _assignments(
                ["".join(words).removeprefix("$").removeprefix("env:")]
                if words[1:2] == ["="]
                else words[:_MAX_VARIABLES]
            )
            self.assigned = self.assigned | values
            self.exported = self.exported | values if is_exported else self.exported


class _Stage(Struct):
    """A command, or a group of them in brackets, and the operator that follows."""

    state: _State
    commands: list[Command] = field(default_factory=list)
    captured: list[Command] = field(default_factory=list)
    operator: str = ""


class _Parser:
    def __init__(self, tokens: list[Token] | Iterator[Token], state: _State, depth: int) -> None:
        self._tokens, self._state, self._depth = iter(tokens), state, depth
        self._open_blocks = 0

    def commands(self, closer: str = "") -> list[Command]:
        """Read up to `closer`, or to the end."""
        if self._depth > MAX_DEPTH:
            return [Command(is_guess=True)]
        stages: list[_Stage] = []
        operator = ";"
        while operator not in ("", closer):
            stage = self._stage()
            operator = stage.operator
            if operator not in ("&&", "||", "|", "&"):
                stage.operator = ";"
            if stage.commands:
                stages.append(stage)
        _link(stages)
        _mark_deciding(stages)
        return [command for stage in stages for command in stage.captured + stage.commands]

    def _stage(self) -> _Stage:
        stage, command = _Stage(self._state.copy()), Command(folder=self._state.folder)
        command.captured = stage.captured
        words: list[Word] = []
        group: list[Command] = []
        redirection, has_braces, is_function = "", False, False
        for token in self._tokens:
            if isinstance(token, Word):
                stage.captured += self._captured(token)
                if redirection:
                    _redirect(command, redirection, token)
                else:
                    words.append(token)
                redirection = ""
            elif "<" in token or ">" in token:
                redirection = "" if re.search(r"&[\d-]$", token) else token
            elif token in ("(", "{"):
                inner = self._group(token, words)
                group += inner
                has_braces |= token == "{"
                is_function |= not inner
            else:
                stage.operator = token.replace("|&", "|")
                break
        if words and words[0].text in _OPENS_BLOCK and not has_braces:  # PowerShell's blocks end with their braces.
            self._open_blocks += 1
        elif words and words[0].text in _CLOSES_BLOCK and self._open_blocks:
            self._open_blocks -= 1
        if group and (is_function or _is_only_syntax(words)):
            group[-1].writes += command.writes
            stage.commands = group
        elif words or command.writes:
            stage.commands = self._finish(command, words) + group
        for each in stage.commands + stage.captured:
            each.optional |= self._open_blocks > 0
            each.decides &= not words or words[0].text != "!"
        return stage

    def _group(self, bracket: str, words_before: list[Word]) -> list[Command]:
        if bracket == "(":
            commands = _Parser(self._tokens, self._state.copy(), self._depth + 1).commands(")")
        else:
            state = self._state.copy() if words_before else self._state
            commands = _Parser(self._tokens, state, self._depth + 1).commands("}")
        if not _is_only_syntax(words_before) or (words_before and bracket == "{"):
            for command in commands:  # The body of a function, or a block of PowerShell, may never run.
                command.optional, command.decides = True, False
        return commands

    def _captured(self, word: Word) -> list[Command]:
        commands = []
        for tokens in word.substitutions:
            commands += _Parser(tokens, self._state.copy(), self._depth + 1).commands()
        for command in commands:
            command.decides = False
        return commands

    def _finish(self, command: Command, words: list[Word]) -> list[Command]:
        """The command itself, or those of the script that it gives to a shell."""
        texts, first = [word.text for word in words], _program_index(words)
        if texts and (first == len(texts) or texts[0] == "export" or (not first and texts[1:2] == ["="])):
            self._state.assign(texts)
        command.assigned = self._state.assigned
        command.variables = self._state.exported | _assignments(texts[:first])
        words, command.typed = words[first:], texts[first:]
        command.wrappers, start = unwrap(command.typed)
        command.sources = words[start:]
        if words:
            command.words = [program_name(command.typed[start]), *command.typed[start + 1 :]]
        if command.program == "cargo" and "".join(command.words[1:2]).startswith("+"):  # It names a toolchain.
            del command.words[1], command.sources[1]
        match command.words:
            case [program, *_, folder] if program in programs.CHANGE_FOLDER and not command.wrappers:
                self._state.change_folder(command.expanded(folder), pushes=program.startswith("push"))
            case ["popd" | "pop-location"] if self._state.left_folders:
                self._state.folder, self._state.left_folders = self._state.left_folders[0], self._state.left_folders[1:]
            case ["set", *options] if options:
                is_on = options[0].startswith("-")
                if "pipefail" in options:
                    self._state.pipefail = is_on
                if "e" in options[0] or "errexit" in options:
                    self._state.errexit = is_on
        return self._inner_commands(command) or [command]

    def _inner_commands(self, outer: Command) -> list[Command]:
        found = inner_script(outer.words)
        if not found:
            return []
        words = outer.sources[found.start : found.end]
        script = " ".join(word.text for word in words)
        if not words and outer.stdin:
            words, script = [outer.stdin], outer.input
        if not words:
            return []
        commands = _parse(script, outer.folder, words[0].start, found.dialect, self._depth + _SCRIPT_DEPTH)
        for command in commands:
            command.wrappers = [*outer.wrappers, outer.program, *command.wrappers]
            command.variables = outer.variables | command.variables
        if commands:
            commands[-1].writes += outer.writes
            if words[0] is not outer.stdin:
                commands[0].stdin = commands[0].stdin or outer.stdin
                if outer.stdin and len(commands) == 1:  # As in `ssh HOST bash <<END`.
                    return self._inner_commands(commands[0]) or commands
        return commands


def _is_only_syntax(words: list[Word]) -> bool:
    return all(word.text in _KEYWORDS or word.text == "time" for word in words)


def _assignments(words: list[str]) -> dict[str, str]:
    pairs = (word.removeprefix("$env:").split("=", 1) for word in words if _ASSIGNMENT.match(word))
    return dict(pairs)


def _program_index(words: list[Word]) -> int:
    """Past keywords and assignments. PowerShell assigns a program's output with `$name = program`."""
    match words:
        case [Word(text=name), Word(text="="), Word(is_quoted=False), *_] if name.startswith("$"):
            return 2
    for index, word in enumerate(words):
        if word.text not in _KEYWORDS and not _ASSIGNMENT.match(word.text):
            return index
    return len(words)


def _redirect(command: Command, sign: str, word: Word) -> None:
    if sign == "<<<":
        command.stdin = word
    elif sign.startswith("<<"):
        command.stdin = Word("", "", word.start)
    elif sign == "<":
        command.reads.append(word)
    elif sign.lstrip("1&*") in (">", ">>", ">|") and word.text not in ("/dev/stdout", "/dev/stderr", "/dev/tty"):
        command.writes.append(word)
        command.appends = sign.endswith(">>")


def _link(stages: list[_Stage]) -> None:
    """Say what each command waits for, and where its output goes."""
    needed, optional = None, False
    for index, stage in enumerate(stages):
        for command in stage.commands:
            command.after = command.after or needed
            command.optional |= optional
            if stage.operator == "|" and index + 1 < len(stages):
                command.pipe = command.pipe or stages[index + 1].commands[0]
        if stage.operator != "|":
            needed = stage.commands[-1] if stage.operator == "&&" and not optional else None
            optional = stage.operator == "||"


def _mark_deciding(stages: list[_Stage]) -> None:
    """Say which commands' failures reach the script's exit code."""
    decides = True
    for index in reversed(range(len(stages))):
        stage = stages[index]
        if stage.operator == ";":
            # `set -e` does not stop at a failure in the middle of `a && b`, and then `b` has not even run.
            decides = index == len(stages) - 1 or (stage.state.errexit and _starts_a_list(stages, index))
        elif stage.operator in ("||", "&"):
            decides = False
        for command in stage.commands:
            command.decides &= decides and (stage.operator != "|" or stage.state.pipefail)


def _starts_a_list(stages: list[_Stage], index: int) -> bool:
    while index and stages[index - 1].operator == "|":
        index -= 1
    return not index or stages[index - 1].operator in (";", "&")
