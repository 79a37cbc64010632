"""Tables that lose no text: a `|` in code or maths ends no cell, and the last column takes a row's surplus cells."""

import re

from markdown_it import rules_block
from markdown_it.rules_block import StateBlock
from markdown_it.token import Token

# A control character, which clean text never holds, stands for such a `|` while the blocks are parsed.
_HIDDEN = "\x01"
_CODE_OR_MATHS = re.compile(
    r"(?<![`\\])(`{1,3}+)(?!`).{1,300}?(?<!`)\1(?!`)|\$[^\s$|][^$`\n]{0,200}+(?<![\s|])\$(?!\w)"
)
_PIPE = re.compile(r"(?<!\\)\|")


def hide_pipes(text: str) -> str:
    return _CODE_OR_MATHS.sub(lambda span: _PIPE.sub(_HIDDEN, span[0]), text) if "|" in text else text


def restore_pipes(tokens: list[Token]) -> None:
    for token in tokens:
        token.content, token.info, token.markup = map(_restored, (token.content, token.info, token.markup))


def _restored(text: str) -> str:
    return text.replace(_HIDDEN, "|")


def table(state: StateBlock, line: int, end: int, silent: bool) -> bool:
    first = len(state.tokens)
    if state.src.find("|", state.bMarks[line], state.eMarks[line]) < 0:
        return False
    if not rules_block.table(state, line, end, silent):
        return False
    state.env["budget"].spend((len(state.tokens) - first) // 3)
    row: list[Token] = []
    for token in state.tokens[first:]:
        if token.type == "inline":
            row.append(token)
        elif token.type == "tr_close":
            at = (row[0].map or [line])[0]
            _fill(row, state.src[state.bMarks[at] + state.tShift[at] : state.eMarks[at]])
            row = []
    return True


def _fill(row: list[Token], source: str) -> None:
    cells = _cells(_restored(source))
    if len(cells) != len(row):  # Where they fit, two lone backticks only looked like code.
        cells = _cells(source)
    last = len(row) - 1
    for token, cell in zip(row, [*cells[:last], "|".join(cells[last:])], strict=False):
        token.content = cell.replace("\\|", "|").strip()


def _cells(source: str) -> list[str]:
    cells = _PIPE.split(source.strip().removeprefix("|"))
    return cells if cells[-1] else cells[:-1]
