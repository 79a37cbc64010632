"""A shell script to its simple commands, and what the script's exit code says of each.

It is tolerant: any text gives some commands, in one pass. Nothing is expanded, except `$(cat <<EOF ...)`, which is
how agents write a message.
"""

from __future__ import annotations

import re
from dataclasses import dataclass, field

from ssg.outcome.paths import resolve

_MAX_DEPTH = 20
_MAX_FOLDER = 1000
_TOKEN = re.compile(
    r"(?:[ \t\r]|\\\r?\n)*+(?:#[^\n]*+)?"
    r"(?:(?P<redirect>\d?<<[<-]?|&>>?|\d?>[>|&]?|\d?<&?)|(?P<operator>&&|\|[|&]?|[;&\n()])"
    r"|(?P<plain>[^\s;&|()<>'\"\\$`]++(?!['\"\\$`]))|(?P<end>\Z))?"
)
_BARE = re.compile(
    r"""(?P<text>[^ \t\r\n;&|()<>'"\\$`]+|`[^`]*`?|\$(?!\())|'(?P<single>[^']*)'?|\\(?P<escaped>.?)""", re.S
)
_QUOTED = re.compile(r"""(?P<text>[^"\\$]+|\$(?!\()|\\(?![\n"\\$`]))|\\(?P<escaped>.)""", re.S)
_LINE = re.compile(r"([^\n]*)\n?")
_ASSIGNMENT = re.compile(r"[A-Za-z_]\w*=")
_SHELLS = ("sh", "bash", "zsh")
_OPENS, _CLOSES = ("if", "for", "while", "until", "case"), ("fi", "done", "esac")
_KEYWORDS = ("if", "while", "until", "then", "elif", "else", "do", "!")


@dataclass(slots=True, eq=False)
class Command:
    """A program and its arguments, without quotes, redirections and leading assignments."""

    words: list[str] = field(default_factory=list)
    folder: str = ""
    stdin: str = ""
    """Its here-document."""
    writes: list[str] = field(default_factory=list)
    """The files that its output is sent to."""
    pipe: Command | None = None
    """The command that its output is sent to."""
    after: Command | None = None
    """The command that must succeed for this one to start."""
    decides: bool = True
    """If it fails, so does the script."""
    optional: bool = False
    """The script can succeed without running it."""

    @property
    def program(self) -> str:
        return program_name(self.words[0]) if self.words else ""


def names(text: str) -> frozenset[str]:
    """A set of programs or options, from a list with spaces between them."""
    return frozenset(text.split())


def program_name(word: str) -> str:
    return word.rpartition("/")[2].removesuffix(".exe")


def split(script: str, folder: str) -> list[Command]:
    """The commands of a script that starts in `folder`, in the order in which they run."""
    return _Parser(script, folder, 0).commands("")


@dataclass(slots=True)
class _Stage:
    """A command, or a group of them in brackets, and the operator that follows."""

    commands: list[Command]
    operator: str
    substituted: list[Command]
    pipefail: bool
    errexit: bool


class _Parser:
    def __init__(self, text: str, folder: str, depth: int) -> None:
        self._text, self._at, self._folder, self._depth = text, 0, folder, depth
        self._heredocs: list[tuple[str, Command]] = []
        self._substituted: list[Command] = []
        self._blocks = 0
        self._pipefail = self._errexit = False

    def commands(self, closer: str) -> list[Command]:
        """Read up to `closer`, or to the end."""
        self._depth += 1
        if self._depth > _MAX_DEPTH:
            self._at = len(self._text)
        outer = self._folder, self._substituted, self._pipefail, self._errexit
        self._substituted = []
        stages: list[_Stage] = []
        operator = ";"
        while operator not in ("", closer):
            commands, operator = self._stage(closer)
            if commands:
                ending = operator if operator in ("&&", "||", "|", "&") else ";"
                stages.append(_Stage(commands, ending, self._substituted, self._pipefail, self._errexit))
                self._substituted = []
        self._depth -= 1
        self._substituted = outer[1]
        if closer == ")":
            self._folder, _, self._pipefail, self._errexit = outer
        _link(stages)
        _weigh(stages)
        return [command for stage in stages for command in stage.substituted + stage.commands]

    def _stage(self, closer: str) -> tuple[list[Command], str]:
        command = Command(folder=self._folder)
        group: list[Command] = []
        while token := _TOKEN.match(self._text, self._at):
            self._at = token.end()
            if token["redirect"]:
                self._redirect(token["redirect"], command)
            elif token["operator"] == "(":
                group += self._group(")", defined=bool(command.words))
            elif token["operator"] or token["end"] is not None:
                if token["operator"] == "\n":
                    self._read_heredocs()
                operator = (token["operator"] or "").replace("|&", "|")
                if group:
                    group[-1].writes += command.writes
                return group or self._finish(command), operator
            elif token["plain"] == "{" and (len(command.words) < 2 or command.words[0] == "function"):
                group += self._group("}", defined=bool(command.words))
            elif token["plain"] == "}" == closer and not command.words:
                return group, closer
            else:
                command.words.append(token["plain"] or self._word())
        return [], ""

    def _group(self, closer: str, defined: bool) -> list[Command]:
        """After a word, brackets hold an array or the body of a function, which does not run here."""
        commands = self.commands(closer)
        return [] if defined else commands

    def _finish(self, command: Command) -> list[Command]:
        words = command.words
        if not words and not command.writes:
            return []
        start = next((i for i, word in enumerate(words) if word not in _KEYWORDS and not _ASSIGNMENT.match(word)), None)
        self._blocks += bool(words) and words[0] in _OPENS
        self._blocks -= bool(words and self._blocks) and words[0] in _CLOSES
        command.optional = self._blocks > 0
        command.decides = words[:1] != ["!"]
        command.words = [] if start is None else words[start:]
        match command.words:
            case ["cd" | "pushd", *_, folder]:
                self._folder = resolve(folder, self._folder)[:_MAX_FOLDER]
            case ["set", *options] if options:
                on = options[0].startswith("-")
                self._pipefail = on if "pipefail" in options else self._pipefail
                self._errexit = on if "e" in options[0] or "errexit" in options else self._errexit
            case [_, "-c" | "-lc", script] if command.program in _SHELLS and not command.optional and command.decides:
                return _Parser(script, self._folder, self._depth).commands("")
        return [command]

    def _redirect(self, sign: str, command: Command) -> None:
        while self._text.startswith((" ", "\t"), self._at):
            self._at += 1
        word = self._word()
        if sign.endswith("<<<"):
            command.stdin = word
        elif "<<" in sign:
            self._heredocs.append((word, command))
        elif sign.lstrip("1&") in (">", ">>", ">|"):
            command.writes.append(word)

    def _read_heredocs(self) -> None:
        for delimiter, command in self._heredocs:
            lines = []
            for line in _LINE.finditer(self._text, self._at):
                self._at = line.end()
                if line[1].strip() == delimiter:
                    break
                lines.append(line[1])
            command.stdin = "\n".join(lines)
        self._heredocs = []

    def _word(self) -> str:
        pieces, quoted = [], False
        while True:
            if piece := (_QUOTED if quoted else _BARE).match(self._text, self._at):
                self._at = piece.end()
                pieces.append("" if piece["escaped"] == "\n" else piece[piece.lastgroup or 0])
            elif self._text.startswith('"', self._at):
                self._at, quoted = self._at + 1, not quoted
            elif self._text.startswith("$(", self._at):
                self._at += 2
                pieces.append(self._substitution())
            else:
                return "".join(pieces)

    def _substitution(self) -> str:
        start = self._at - 2
        commands = self.commands(")")
        if len(commands) == 1 and commands[0].words == ["cat"]:
            return commands[0].stdin
        for command in commands:
            command.decides = False
        self._substituted += commands
        return self._text[start : self._at]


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


def _weigh(stages: list[_Stage]) -> None:
    """Say which commands' failures reach the script's exit code."""
    decides = True
    for index in reversed(range(len(stages))):
        stage = stages[index]
        if stage.operator == ";":
            # `set -e` does not stop at a failure in the middle of `a && b`, and then `b` has not even run.
            decides = index == len(stages) - 1 or (stage.errexit and _starts_a_list(stages, index))
        elif stage.operator in ("||", "&"):
            decides = False
        for command in stage.commands:
            command.decides &= decides and (stage.operator != "|" or stage.pipefail)


def _starts_a_list(stages: list[_Stage], index: int) -> bool:
    while index and stages[index - 1].operator == "|":
        index -= 1
    return not index or stages[index - 1].operator in (";", "&")
