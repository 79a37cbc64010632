"""Telling maths from prices, shell variables and escaped brackets."""

import re

from markdown_it.rules_block import StateBlock
from markdown_it.rules_inline import StateInline

MAX_FORMULA = 4_000
MAX_FORMULA_LINES = 100

_CLOSERS = {"$$": "$$", "\\[": "\\]", "\\(": "\\)"}
_BETWEEN_DOLLARS = re.compile(r"(?<![A-Za-z0-9$])\$(?![\s$])((?:[^$\\\n]|\\.)++)(?<!\s)\$(?![A-Za-z0-9_${(])")
_COMMAND = re.compile(r"\\[A-Za-z]{2}")
_OPERATOR = re.compile(r"[=^_+<>]|\\[A-Za-z]{2}")
_CODE_OR_PROSE = re.compile(
    r"""["@#]|&&|\*\*|\\\||^[{?!/,.;:)]|[/:=,;(\[_.-]$"""
    r"|\b(?!(?:sinh?|cosh?|tanh?|log|exp|max|min|mod|det|gcd|lim)\b)"
    r"(?:[A-Za-z]{4}|[A-Za-z]{2,3} [A-Za-z]{2}|[A-Z]{2,3}_[A-Z]|(?:and|or|to|vs)\b)"
    r"|^\d[\d,.]*+[kKMB]? [A-Za-z]++ "
)


def _is_maths(opener: str, source: str) -> bool:
    """Whether text that stands between maths delimiters within a line was meant as maths."""
    if not source or "`" in source or "[redacted" in source:
        return False
    if opener == "\\[" and not _OPERATOR.search(source):
        return False
    if _COMMAND.search(source) or (opener != "$" and ("=" in source or "^" in source)):
        return source[-1] != "\\"
    return not _CODE_OR_PROSE.search(source)


def inline_maths(state: StateInline, silent: bool) -> bool:
    text, start = state.src, state.pos
    limit = min(state.posMax, start + MAX_FORMULA)
    opener = text[start : start + 2]
    if closer := _CLOSERS.get(opener):
        state.env["budget"].spend(4)
        if (stop := text.find(closer, start + 2, limit)) < 0:
            return False
        source, stop = text[start + 2 : stop].strip(), stop + 2
        if opener in source:
            return False
    elif match := _BETWEEN_DOLLARS.match(text, start, limit):
        opener, source, stop = "$", match[1], match.end()
    else:
        return False
    if not _is_maths(opener, source):
        return False
    if not silent:
        state.env["budget"].spend(len(source))
        token = state.push("maths", "math", 0)
        token.content, token.markup = source, text[start:stop]
        token.info = "block" if opener in ("$$", "\\[") else "inline"
    state.pos = stop
    return True


def display_maths(state: StateBlock, line: int, end: int, silent: bool) -> bool:
    """A formula on lines of its own. It is found first, since its lines may look like lists and headings."""
    start = state.bMarks[line] + state.tShift[line]
    opener = state.src[start : start + 2]
    if opener not in ("$$", "\\[") or state.is_code_block(line):
        return False
    for last in range(line, min(end, line + MAX_FORMULA_LINES)):
        state.env["budget"].spend()
        if state.isEmpty(last) or state.eMarks[last] - start > MAX_FORMULA:
            return False
        stop = state.src.find(_CLOSERS[opener], max(start + 2, state.bMarks[last]), state.eMarks[last])
        if stop >= 0:
            break
    else:
        return False
    if state.src[stop + 2 : state.eMarks[last]].strip():
        return False
    written = state.getLines(line, last + 1, state.blkIndent, False).strip()
    source = written[2:-2].strip()
    if not (source if written[2] == "\n" else _is_maths(opener, source)):
        return False
    if not silent:
        state.env["budget"].spend(len(source))
        token = state.push("display_maths", "math", 0)
        token.content, token.markup = source, written
        state.line = last + 1
    return True
