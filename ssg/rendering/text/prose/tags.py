"""The few HTML tags that are drawn. They have no attributes, and only tags that pair up count: the rest stay text.

A prompt's tags are more often its subject than its layout, so there only `<br>` in a table's cell is drawn.
"""

import re

from markdown_it.rules_block import StateBlock
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token

MAX_FOLDS = 4

# `<b> and </b>`, with the spaces, speaks of the tags.
_NAMES = "kbd|sub|sup|b|strong|i|em|u|ins|s|del|mark|code"
_TAG = re.compile(rf"<({_NAMES})>(?!\s)|(?<!\s)</({_NAMES})>", re.IGNORECASE | re.ASCII)
_BREAK = re.compile(r"<br ?/?>", re.IGNORECASE)
_FOLD_START = re.compile(r"<details>\s*+(?:<summary>(?P<label>.*?)</summary>)?", re.IGNORECASE | re.DOTALL)
_FOLD_END = "</details>"
_LINES_OF_START = 5


def line_break(state: StateInline, silent: bool) -> bool:
    """`<br>`. Outside a cell it counts only straight after text, so that a sentence can name it."""
    if not (match := _BREAK.match(state.src, state.pos, state.posMax)) or match[0] == state.src:
        return False
    follows_text = state.src[state.pos - 1 : state.pos].strip(" \n(\"'")
    if not (state.env["in_cell"] or (follows_text and not state.env["breaks"])):
        return False
    if not silent:
        state.push("hardbreak", "br", 0)
    state.pos = match.end()
    return True


def tag(state: StateInline, silent: bool) -> bool:
    if state.env["breaks"] or not (match := _TAG.match(state.src, state.pos, state.posMax)):
        return False
    if not silent:
        token = state.push("lone_start" if match[1] else "lone_end", (match[1] or match[2]).lower(), 0)
        token.content = match[0]
    state.pos = match.end()
    return True


def pair_tags(state: StateInline) -> None:
    for start, end in _pairs(state.tokens):
        state.tokens[start].type, state.tokens[end].type = "tag_open", "tag_close"
        for token in (state.tokens[start], state.tokens[end]):
            token.markup = token.content


def fold_edge(state: StateBlock, line: int, end: int, silent: bool) -> bool:
    """`</details>` on a line of its own, or `<details>` with its summary and the rest of that line."""
    start = state.bMarks[line] + state.tShift[line]
    if state.env["breaks"] or state.is_code_block(line):
        return False
    if state.src[start : state.eMarks[line]].rstrip().lower() == _FOLD_END:
        if not silent:
            state.push("lone_end", "details", 0).content = _FOLD_END
            state.line = line + 1
        return True
    ahead = state.getLines(line, min(line + _LINES_OF_START, end), state.blkIndent, False).lstrip()
    if not (match := _FOLD_START.match(ahead)):
        return False
    if not silent:
        written = match[0].rstrip()
        rest = ahead[len(written) :].partition("\n")[0].strip()
        token = state.push("lone_start", "details", 0)
        token.content, token.info = written, (match["label"] or "").strip()
        closed = rest.lower().endswith(_FOLD_END)
        if body := rest[: -len(_FOLD_END)] if closed else rest:
            state.push("paragraph_open", "p", 1)
            state.push("inline", "", 0).content = body
            state.push("paragraph_close", "p", -1)
        if closed:
            state.push("lone_end", "details", 0).content = _FOLD_END
        state.line = line + written.count("\n") + 1
    return True


def pair_folds(tokens: list[Token]) -> None:
    """Only a fold with something in it is drawn, and none that has `MAX_FOLDS` levels of them within it."""
    levels: list[tuple[int, int]] = []  # The start of each outermost fold so far, and how many levels it has.
    for start, end in _pairs(tokens):
        inner = 0
        while levels and levels[-1][0] > start:
            inner = max(inner, levels.pop()[1])
        levels.append((start, inner + 1))
        if inner < MAX_FOLDS and any(tokens[index].content.strip() for index in range(start + 1, end)):
            tokens[start].type, tokens[end].type = "fold_open", "fold_close"


def _pairs(tokens: list[Token]) -> list[tuple[int, int]]:
    """The places of the tags that pair up without crossing each other or any other element, inner ones first."""
    pairs: list[tuple[int, int]] = []
    opened: list[list[int]] = [[]]  # The tags still open in each element that is.
    for index, token in enumerate(tokens):
        if token.nesting > 0:
            opened.append([])
        elif token.nesting < 0:
            opened.pop()
        elif token.type == "lone_start":
            opened[-1].append(index)
        elif token.type == "lone_end" and opened[-1] and tokens[opened[-1][-1]].tag == token.tag:
            pairs.append((opened[-1].pop(), index))
    return pairs
