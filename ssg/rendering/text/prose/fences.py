"""A fenced Markdown document that has fences of its own, which models do not make the outer one longer for."""

import re

from markdown_it import rules_block
from markdown_it.rules_block import StateBlock

_DOCUMENT = re.compile(r"\s*(?:markdown|mdx?|text|txt|\S+\.md)(?!\w)", re.IGNORECASE)
_FENCE = re.compile(r"(`{3,}+|~{3,}+)([^`]*+)")


def fence(state: StateBlock, line: int, end: int, silent: bool) -> bool:
    """A fence. In a document it ends where those within it are balanced, if they ever are."""
    if not rules_block.fence(state, line, end, silent):
        return False
    if silent or not _DOCUMENT.match((token := state.tokens[-1]).info):
        return True
    if last := _balanced_end(state, line, end, token.markup):
        token.content = state.getLines(line + 1, last, state.sCount[line], True)
        state.line = last + 1
    return True


def _balanced_end(state: StateBlock, start: int, end: int, marker: str) -> int | None:
    depth = 1
    for line in range(start + 1, end):
        state.env["budget"].spend()
        text = _text(state, line)
        if text and state.sCount[line] < state.blkIndent:
            break
        if text.startswith(marker) and not state.is_code_block(line) and (match := _FENCE.fullmatch(text)):
            depth += 1 if match[2] or (depth == 1 and _introduced(state, line, end)) else -1
            if not depth:
                return line
    return None


def _introduced(state: StateBlock, line: int, end: int) -> bool:
    """Whether a bare fence stands as an opening one does: after a gap, colon or heading, and before text."""
    before = _text(state, line - 1)
    return line + 1 < end and not state.isEmpty(line + 1) and (not before or before[-1] == ":" or before[0] == "#")


def _text(state: StateBlock, line: int) -> str:
    return state.src[state.bMarks[line] + state.tShift[line] : state.eMarks[line]].rstrip()
