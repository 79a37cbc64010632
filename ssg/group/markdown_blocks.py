"""Finds the blocks of a Markdown text that would be drawn wrongly if a fold split them."""

import re
from collections.abc import Iterator

_FENCE = re.compile(r"(?P<lead>(?:[ \t>]|[-*+] |[0-9]{1,9}[.)] )*+)(?P<mark>`{3,}+(?!.*`)|~{3,}+)\s*+(?P<info>.*)")
_DOCUMENT = re.compile(r"(?i)(?:markdown|mdx?|text|txt|\S+\.md)(?!\w)")
_DETAILS = re.compile(r"(?i)\s*<details>")


def lines_and_blocks(text: str) -> Iterator[tuple[str, bool]]:
    """The text line by line, but with each such block in one piece. The flag says whether a piece is a block.

    The blocks are a diagram, a fence in a list or quotation, a fenced document with fences of its own, and `<details>`.
    """
    lines = text.split("\n")
    start = 0
    unclosed = False  # Having searched to the end once, it looks for no further `</details>`.
    while start < len(lines):
        end, whole = start + 1, False
        if fence := _FENCE.match(lines[start]):
            end, nested = _end_of_fence(lines, start, fence["mark"], bool(_DOCUMENT.match(fence["info"])))
            whole = nested or bool(fence["lead"]) or fence["info"].lower().startswith("mermaid")
        elif not unclosed and _DETAILS.match(lines[start]):
            closed = _end_of_details(lines, start)
            end, whole, unclosed = closed or end, bool(closed), not closed
        if whole:
            yield "\n".join(lines[start:end]), True
        else:
            yield from ((line, False) for line in lines[start:end])
        start = end


def _end_of_fence(lines: list[str], start: int, mark: str, is_document: bool) -> tuple[int, bool]:
    """The line after it, and whether it holds fences as long as its own. Those nest as in rendering/text/fences.py."""
    depth, nested = 1, False
    for at in range(start + 1, len(lines)):
        line = lines[at].strip(" \t\r>")
        if not line.startswith(mark):
            continue
        has_info = bool(line.lstrip(mark[0]))
        if is_document and (has_info or (depth == 1 and _is_introduced(lines, at))):
            depth, nested = depth + 1, True
        elif not has_info:
            depth -= 1
            if depth == 0:
                return at + 1, nested
    return len(lines), nested


def _is_introduced(lines: list[str], at: int) -> bool:
    before = lines[at - 1].strip()
    return bool("".join(lines[at + 1 : at + 2]).strip()) and (not before or before[-1] == ":" or before[0] == "#")


def _end_of_details(lines: list[str], start: int) -> int:
    """The line after it; 0 if it is never closed."""
    depth = 0
    for at in range(start, len(lines)):
        if _DETAILS.match(lines[at]):
            depth += 1
        if lines[at].rstrip().lower().endswith("</details>"):
            depth -= 1
        if not depth:
            return at + 1
    return 0
