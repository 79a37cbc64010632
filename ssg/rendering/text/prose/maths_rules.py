"""Telling maths from prices, shell variables and escaped brackets."""

import re

from markdown_it.rules_block import StateBlock
from markdown_it.rules_inline import StateInline

MAX_FORMULA = 4_000
MAX_FORMULA_LINES = 100

_CLOSERS = {"$$": "$$", "\\[": "\\]", "\\(": "\\)"}
_OPENER = re.compile(
    r"\$\$|\\[\[(]|\\begin\{(?:equation|displaymath|align|aligned|gather|gathered|multline|split|eqnarray|cases|array"
    r"|[pbBvV]?matrix)\*?\}"
)
_BETWEEN_DOLLARS = re.compile(r"(?<![A-Za-z0-9$])\$(?![\s$])((?:[^$\\\n]|\\.)++)(?<!\s)\$(?![A-Za-z0-9_${(])")
_TABULAR = re.compile(r"[&=]|\\\\")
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


def _delimiters(text: str, start: int) -> tuple[str, str]:
    """What opens a formula here, but for a lone dollar, and what would close it. Both are empty if nothing does."""
    opener = match[0] if (match := _OPENER.match(text, start)) else ""
    return opener, _CLOSERS.get(opener) or opener.replace("begin", "end")


def _formula(written: str, opener: str) -> str:
    """An environment is a part of its formula, and other delimiters are not."""
    return written[2:-2].strip() if opener in _CLOSERS else written


def inline_maths(state: StateInline, silent: bool) -> bool:
    text, start = state.src, state.pos
    limit = min(state.posMax, start + MAX_FORMULA)
    opener, closer = _delimiters(text, start)
    if opener:
        state.env["budget"].spend(4)
        if (stop := text.find(closer, start + 2, limit)) < 0 or opener in text[start + 2 : stop]:
            return False
        stop += len(closer)
        source = _formula(text[start:stop], opener)
        if opener not in _CLOSERS and not _TABULAR.search(source):  # A sentence about the two commands.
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
        token.info = "inline" if opener in ("$", "\\(") else "block"
    state.pos = stop
    return True


def display_maths(state: StateBlock, line: int, end: int, silent: bool) -> bool:
    """A formula on lines of its own. It is found first, since its lines may look like lists and headings."""
    start = state.bMarks[line] + state.tShift[line]
    opener, closer = _delimiters(state.src, start)
    if opener in ("", "\\(") or state.is_code_block(line):
        return False
    for last in range(line, min(end, line + MAX_FORMULA_LINES)):
        state.env["budget"].spend()
        if state.isEmpty(last) or state.eMarks[last] - start > MAX_FORMULA:
            return False
        stop = state.src.find(closer, max(start + 2, state.bMarks[last]), state.eMarks[last])
        if stop >= 0:
            break
    else:
        return False
    if state.src[stop + len(closer) : state.eMarks[last]].strip():
        return False
    written = state.getLines(line, last + 1, state.blkIndent, False).strip()
    source = _formula(written, opener)
    if not (source if written[2] == "\n" else _is_maths(opener, source)):
        return False
    if not silent:
        state.env["budget"].spend(len(source))
        token = state.push("display_maths", "math", 0)
        token.content, token.markup = source, written
        state.line = last + 1
    return True
