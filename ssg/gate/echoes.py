"""The lines of a file that was cut, where a later call or passage shows them again."""

import re
from typing import Any, TypeVar

from msgspec.structs import asdict

from ssg.model import ToolCall, Value

MARK = "[cut]"
_T = TypeVar("_T")
SHORTEST_IN_ITS_FILE = 4
SHORTEST_ELSEWHERE = 20
"""A shorter line, such as `import os`, stands in many files."""
_TEXTS = ("text", "target", "output", "args", "changes", "hunks", "files")
# What a diff, a search or a numbered listing puts in front of a line.
_FRONT = re.compile(r"[-+]?\s*+(?:(?:[^\s:]{1,300}+:)?+\d{1,9}+[-:\t→|]\s*+|[^\s:]{1,300}+:\s*+)?")


class Echoes:
    """Gathers the lines that cut calls read or wrote, and takes them out of what follows."""

    def __init__(self) -> None:
        self._by_file: dict[str, set[str]] = {}
        self._anywhere: set[str] = set()

    def add(self, call: ToolCall) -> None:
        if call.kind == "read":
            self._add(call.target, call.output.split("\n"))
        for change in call.changes:
            lines = (line for hunk in change.hunks for line in hunk.text.split("\n"))
            self._add(change.path, [line[1:] for line in lines if line.startswith(("+", "-"))])

    def removed_from(self, part: _T) -> _T:
        if not self._by_file:
            return part
        known = [self._anywhere]
        if isinstance(part, ToolCall):
            named = " ".join((part.target[:2000], *(change.path for change in part.changes)))
            known += [self._by_file[name] for name in re.split(r"""[\s/\\"';|]+""", named) if name in self._by_file]
        return _without(part, known)

    def _add(self, path: str, lines: list[str]) -> None:
        said = {line.strip() for line in lines if len(line.strip()) >= SHORTEST_IN_ITS_FILE}
        self._by_file.setdefault(re.split(r"[\s/\\]", path)[-1], set()).update(said)
        self._anywhere.update(line for line in said if len(line) >= SHORTEST_ELSEWHERE)


def _without(value: Any, known: list[set[str]]) -> Any:
    if isinstance(value, str):
        return "\n".join(_line(line, known) for line in value.split("\n"))
    if isinstance(value, Value):
        return type(value)(
            **{name: _without(it, known) if name in _TEXTS else it for name, it in asdict(value).items()}
        )
    if isinstance(value, tuple | list):
        return type(value)(_without(item, known) for item in value)
    if isinstance(value, dict):
        return {key: _without(item, known) for key, item in value.items()}
    return value


def _line(line: str, known: list[set[str]]) -> str:
    signed = line[1:] if line.startswith(("+", "-")) else line
    front = _FRONT.match(line)
    for said in (signed.strip(), line.strip(), line[front.end() if front else 0 :].strip()):
        if any(said in lines for lines in known):
            return line[: line.rindex(said)] + MARK
    return line
