"""The lines of a session that can give it its title, for a search among thousands of logs."""

from collections.abc import Iterator

from ssg.readers.claude_code.entry import entry_of
from ssg.readers.claude_code.markup import as_typed
from ssg.readers.common.opening.json_text import parse_json
from ssg.readers.common.values import as_dict, keyword

_IN_TREE = b'{"parentUuid":'
"""How Claude Code starts each line of the conversation."""
_NO_TITLES = (_IN_TREE, b'{"type":"queue-operation"', b'{"type":"last-prompt"', b'{"type":"file-history')


def title_lines(lines: Iterator[bytes]) -> Iterator[bytes]:
    """Without the conversation after the first prompt. Lines that are laid out in another way all pass."""
    parents = set()
    for line in lines:
        yield line
        if line.startswith(_IN_TREE) and b'"type":"user"' in line:
            parents.add(_parent(line))
            if _is_plain_prompt(line):
                break
    for line in lines:
        if not line.startswith(_NO_TITLES):
            yield line
        elif _parent(line) in parents:  # The first prompt may have been rewound, and any other may take its place.
            yield line
            yield from lines


def _parent(line: bytes) -> bytes:
    return line[: line.find(b",")]


def _is_plain_prompt(line: bytes) -> bool:
    """Whether the page is sure to show this line as words of the user's."""
    record = as_dict(parse_json(line.decode(errors="replace")))
    entry = entry_of(0, keyword(record), record)
    if not entry or not entry.is_typed or entry.is_from_peer or record.get("isSidechain") or record.get("isSynthetic"):
        return False
    return keyword(entry.origin, "kind") in ("", "human") and bool(as_typed(entry.text).strip())
