"""The lines that a withheld call read or wrote, wherever something that is shown has them again."""

import re
from collections import Counter, defaultdict, deque
from collections.abc import Iterable, Iterator
from typing import Any, TypeVar

from msgspec.structs import asdict, replace

from ssg.gate.cuts import cut
from ssg.model import File, Message, Notice, ToolCall, Transcript, Value
from ssg.model.patch import key_of, lines_of
from ssg.model.places import numbered
from ssg.redact import omit
from ssg.settings import Settings, is_within, turn_ranges

MARK = "[cut]"
SHORTEST_IN_ITS_FILE = 4
_SHORTEST_ELSEWHERE = 20
"""A shorter line, such as `import os`, stands in many files."""
_ATTACHMENT = "(attached)"
"""In place of a tool's name."""
_T = TypeVar("_T")
_TEXTS = ("text", "target", "output", "args", "changes", "hunks", "files", "subagent", "messages", "content")
"""The fields that may hold the lines of a file."""
# What a diff, a search or a numbered listing puts in front of a line.
_FRONT = re.compile(r"[-+]?\s*+(?:(?:[^\s:]{1,300}+:)?+\d{1,9}+[-:\t→|]\s*+|[^\s:]{1,300}+:\s*+)?")
_SCRIPT_PIECE = re.compile(r"""\n|\\n|\"\"\"|'''""")
_BETWEEN_NAMES = re.compile(r"""[\s/\\"';|<>()]+""")


class Echoes:
    """Is told of things in their order, and knows the lines that came from those that are withheld."""

    def __init__(self, shown: set[str] | None = None) -> None:
        """Several that follow one page can share the set of its `shown` lines, so that only one need be told."""
        self._by_file: defaultdict[str, set[str]] = defaultdict(set)
        self._anywhere: set[str] = set()
        self._shown = set[str]() if shown is None else shown

    def note_shown(self, value: Value) -> None:
        """Its lines are public, so a withheld call that reads them again does not make them private."""
        from ssg.redact.walk import Leaves

        lines = (line for text in Leaves(value).strings for line in text.split("\n"))
        self._shown.update(key_of(said) for line in lines for said in _readings(line))

    def add(self, call: ToolCall, *, even_if_shown: bool = False) -> None:
        """Take note of a call that is withheld."""
        for names, lines in _read_or_written(call):
            said = [line for line in map(str.strip, lines) if even_if_shown or key_of(line) not in self._shown]
            self._anywhere.update(key_of(line) for line in said if len(line) >= _SHORTEST_ELSEWHERE)
            short = {key_of(line) for line in said if SHORTEST_IN_ITS_FILE <= len(line) < _SHORTEST_ELSEWHERE}
            for name in names:
                self._by_file[name] |= short

    def has(self, line: str, names: Iterable[str]) -> bool:
        """Whether this line is withheld where files of these names are shown."""
        key = key_of(line.strip())
        return bool(key) and (key in self._anywhere or any(key in self._by_file.get(name, ()) for name in names))

    def removed_from(self, value: _T) -> _T:
        """Any value of the model, with a mark for each withheld line."""
        return self._without(value, []) if self._anywhere or self._by_file else value

    def _without(self, value: Any, names: list[str]) -> Any:
        if isinstance(value, str):
            return "\n".join(self._line(line, names) for line in value.split("\n"))
        if isinstance(value, Value):
            if call := _as_call(value):
                names = [name for name in _file_names(call) if name in self._by_file]
            texts = {key: self._without(item, names) for key, item in asdict(value).items() if key in _TEXTS}
            return replace(value, **texts)
        if isinstance(value, tuple | list):
            return type(value)(self._without(item, names) for item in value)
        if isinstance(value, dict):
            return {key: self._without(item, names) for key, item in value.items()}
        return value

    def _line(self, line: str, names: list[str]) -> str:
        for said in _readings(line):
            if self.has(said, names):
                return line[: line.rindex(said)] + MARK
        return line


def without_echoes(left: Transcript, whole: Transcript, settings: Settings, cuts: list[str]) -> Transcript:
    """What is `left` of a transcript, without the lines that an earlier cut call or omitted turn read or wrote.

    A file that an omitted turn only looked at is not its work. So a later call may show it, but nothing may quote it.
    """
    due = deque(_withheld(whole, settings, cuts) if cuts or settings.omit_turns else ())
    if not due:
        return left
    places = {(turn, piece.id): place for place, (turn, piece) in enumerate(_pieces(whole))}
    shown: set[str] = set()
    echoes, quotations = Echoes(shown), Echoes(shown)

    def cleared(turn: int, piece: Any) -> Any:
        while due and due[0][0] <= places.get((turn, piece.id), -1):
            _, call, is_cut = due.popleft()
            only_looked = not is_cut and call.tool_name != _ATTACHMENT
            echoes.add(replace(call, output="") if only_looked else call, even_if_shown=is_cut)
            if only_looked:
                quotations.add(call)
        piece = echoes.removed_from(piece)
        if not _as_call(piece):
            piece = quotations.removed_from(piece)
        if due:
            echoes.note_shown(piece)
        return piece

    messages: list[Message] = []
    for turn, message in numbered(left.messages):
        if isinstance(message, Notice):
            messages.append(cleared(turn, message))
        else:
            messages.append(replace(message, content=tuple(cleared(turn, part) for part in message.content)))
    return replace(left, messages=tuple(messages))


def name_of(path: str) -> str:
    """The last word of a path, by which a command that names the file is known."""
    return _BETWEEN_NAMES.split(path)[-1]


def _file_names(call: ToolCall) -> set[str]:
    """The words of a call that may be the name of a file which it shows."""
    paths = (path for change in call.changes for path in (change.path, change.moved_to))
    return set(_BETWEEN_NAMES.split(" ".join((call.target[:2000], *paths)))) - {""}


def _withheld(whole: Transcript, settings: Settings, cuts: list[str]) -> Iterator[tuple[int, ToolCall, bool]]:
    """Each call that is cut or in an omitted turn, after its place among the pieces, and whether it is cut."""

    def counted(transcript: Transcript) -> Counter[tuple[int, str, str]]:
        return Counter((turn, it.id, it.target) for turn, piece in _pieces(transcript) for it in _calls_in(piece))

    gone = {}
    if cuts:  # A thought ends a run, so the cut of a run goes further without them.
        uncut = omit(whole, [kind for kind in settings.omit if kind == "thinking"], "")
        gone = counted(uncut) - counted(cut(uncut, cuts))
    ranges = turn_ranges(settings.omit_turns)
    for place, (turn, piece) in enumerate(_pieces(whole)):
        is_omitted = is_within(turn, ranges)
        for call in _calls_in(piece):
            if (is_cut := (turn, call.id, call.target) in gone) or is_omitted:
                yield place, call, is_cut


def _pieces(transcript: Transcript) -> Iterator[tuple[int, Any]]:
    """Each notice and each part of a message, with its turn."""
    for turn, message in numbered(transcript.messages):
        for piece in (message,) if isinstance(message, Notice) else message.content:
            yield turn, piece


def _calls_in(piece: Value) -> Iterator[ToolCall]:
    if call := _as_call(piece):
        yield call
        for _, inner in _pieces(call.subagent) if call.subagent else ():
            yield from _calls_in(inner)


def _as_call(value: Value) -> ToolCall | None:
    """To attach a file is to read it, and the user's own shell command is a run."""
    if isinstance(value, File):
        return ToolCall(tool_name=_ATTACHMENT, id=value.id, kind="read", target=value.name, output=value.text)
    if isinstance(value, Notice) and value.kind == "shell":
        return ToolCall(tool_name="shell", id=value.id, kind="run", target=value.title, output=value.text)
    return value if isinstance(value, ToolCall) else None


def _read_or_written(call: ToolCall) -> Iterator[tuple[list[str], Iterable[str]]]:
    """The names of some files, with lines that the call shows of them."""
    if call.kind == "read":
        yield [name_of(call.target)], call.output.split("\n")
    elif call.kind in ("run", "search"):
        lines = _of_run(call) if call.kind == "run" else _printed(call.output)
        yield [name for name in _file_names(call) if "." in name.strip(".")], lines
    for change in call.changes:
        lines = (line.text for hunk in change.hunks for line in lines_of(hunk) if line.sign != " ")
        yield [name_of(path) for path in (change.path, change.moved_to) if path], lines


def _of_run(call: ToolCall) -> Iterator[str]:
    """The texts that a script holds, and what it prints of files. Its commands are no file's lines."""
    from ssg.shell import parse, pipelines
    from ssg.shell.programs import QUOTE_FILES

    commands = [] if call.language else parse(call.target)
    texts = [call.target] if call.language or any(command.is_guess for command in commands) else []
    for command in commands:
        texts.append(command.input)
        texts += (word for word in command.words[1:] if command.program == "echo" or _SCRIPT_PIECE.search(word))
    for text in texts:
        yield from _SCRIPT_PIECE.split(text)
    sources = [pipeline[0] for pipeline in pipelines(commands) if not pipeline[-1].writes]
    if any(it.program in QUOTE_FILES for it in sources) or re.search(r"(?m)^@@ -[0-9]", call.output):
        yield from _printed(call.output)


def _printed(output: str) -> Iterator[str]:
    """Without the lines that only name a file."""
    for line in output.split("\n"):
        if not re.fullmatch(r"[\w/\\:@.-]*\.\w{1,9}", line):
            yield from _readings(line)


def _readings(line: str) -> tuple[str, ...]:
    """What a line may say of a file: what follows its sign, all of it, or what follows its place."""
    signed = line[1:] if line.startswith(("+", "-")) else line
    front = _FRONT.match(line)
    return signed.strip(), line.strip(), line[front.end() if front else 0 :].strip()
