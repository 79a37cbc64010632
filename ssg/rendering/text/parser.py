"""markdown-it-py, set up for transcripts.

markdown-it tries every rule at every place. Here one rule stands in for them all and picks by the first character,
which is quicker and lets the work be counted. A message may take `BASE_STEPS` steps and `STEPS_PER_CHARACTER` for
each character, but no more than `MAX_STEPS`. Quotes and lists nest `MAX_DEPTH` levels deep (a list counts twice), and
deeper markers stay text.
"""

import re
from collections.abc import Callable
from functools import cache
from typing import Any

from markdown_it import MarkdownIt, rules_block, rules_inline
from markdown_it.rules_block import StateBlock
from markdown_it.rules_block.table import escapedSplit, getLine
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token

from ssg.rendering.text import rules
from ssg.rendering.text.budget import Budget
from ssg.rendering.text.maths_rules import display_maths, inline_maths
from ssg.rendering.text.urls import safe_url

BASE_STEPS = 2_000
STEPS_PER_CHARACTER = 3
MAX_STEPS = 100_000
MAX_DEPTH = 24

Env = dict[str, Any]
BlockRule = Callable[[StateBlock, int, int, bool], bool]

_UNDERLINE = re.compile(r"[^\n]\n[ \t>]*+(?:=++|-++)[ \t]*+$", re.MULTILINE)
_DELIMITER_ROW = re.compile(r"[|:-][ \t|:-]++$", re.MULTILINE)


def parse_blocks(text: str, breaks: bool) -> tuple[list[Token], Env]:
    """Block tokens, with their inline content still unparsed, and what `parse_inline` needs to know of the message."""
    env = {
        "breaks": breaks,
        "budget": Budget(min(BASE_STEPS + STEPS_PER_CHARACTER * len(text), MAX_STEPS)),
        "tables": "|" in text,
        "underlines": bool(_UNDERLINE.search(text)),
    }
    parser = _parser()
    return parser.block.parse(text, parser, env, []) or [], env


def parse_inline(text: str, env: Env) -> list[Token]:
    env["budget"].spend(text.count("*") + text.count("~~") + text.count("__"))  # A run of them is one step.
    parser = _parser()
    return parser.inline.parse(text, parser, env, [])


class _Parser(MarkdownIt):
    """Passes every address on untouched: what becomes a link is decided when it is rendered."""

    def validateLink(self, url: str) -> bool:
        return True

    def normalizeLink(self, url: str) -> str:
        return url

    def normalizeLinkText(self, link: str) -> str:
        return link


@cache
def _parser() -> MarkdownIt:
    # Past maxNesting, markdown-it drops text. MAX_DEPTH is reached first.
    parser = _Parser("zero", {"maxNesting": MAX_DEPTH + 8})
    parser.block.ruler.push("ends_paragraph", _ends_paragraph, {"alt": ["paragraph", "reference"]})
    parser.block.ruler.push("ends_quote", _ends_quote, {"alt": ["blockquote"]})
    parser.block.ruler.push("ends_list", _ends_list, {"alt": ["list"]})
    # It goes by the name "code" because the state looks for that name to see whether indented code is on.
    parser.block.ruler.at("code", _block)
    parser.block.ruler.enableOnly(["code", "ends_paragraph", "ends_quote", "ends_list"])
    parser.inline.ruler.at("text", _inline)
    parser.inline.ruler2.enableOnly(["balance_pairs", "strikethrough", "emphasis"])
    return parser


def _table(state: StateBlock, line: int, end: int, silent: bool) -> bool:
    """A table whose last column also takes a row's surplus cells, as when code in it holds a `|`."""
    if line + 2 > end or not _DELIMITER_ROW.match(state.src, state.bMarks[line + 1] + state.tShift[line + 1]):
        return False
    first = len(state.tokens)
    if not rules_block.table(state, line, end, silent):
        return False
    state.env["budget"].spend((len(state.tokens) - first) // 3)
    row: list[Token] = []
    for token in state.tokens[first:]:
        if token.type == "inline":
            row.append(token)
        elif token.type == "tr_close":
            source = getLine(state, (row[0].map or [line])[0]).strip().removeprefix("|")
            if source.removesuffix("|").count("|") >= len(row):
                cells = escapedSplit(source)
                row[-1].content = "|".join(cells[len(row) - 1 : None if cells[-1] else -1]).strip()
            row = []
    return True


def _definition(state: StateBlock, line: int, end: int, silent: bool) -> bool:
    """A link reference definition, which works as usual and also stays on the page."""
    references = state.env.setdefault("references", {})
    known = len(references)
    if not rules_block.reference(state, line, end, silent):
        return False
    if len(references) > known and not safe_url(references[next(reversed(references))]["href"]):
        references.popitem()  # More likely a footnote or a remark, such as `[warning]: deprecated`.
        return False
    state.push("definition", "p", 0).content = state.getLines(line, state.line, state.blkIndent, False).strip()
    return True


def _by_marker(*entries: tuple[str, Any]) -> dict[str, tuple[Any, ...]]:
    markers = {marker for characters, _ in entries for marker in characters}
    return {marker: tuple(rule for characters, rule in entries if marker in characters) for marker in markers}


_FENCES_QUOTES_RULES = (("`~", rules_block.fence), (">", rules_block.blockquote), ("*-_", rules_block.hr))
_INTERRUPTING = (*_FENCES_QUOTES_RULES, ("*+-0123456789", rules_block.list_block), ("#", rules_block.heading))
_ENDS_LIST = _by_marker(*_FENCES_QUOTES_RULES)
_ENDS_QUOTE = _by_marker(*_INTERRUPTING, ("$\\", display_maths))
_STARTS_BLOCK = _by_marker(*_INTERRUPTING, ("$\\", display_maths), ("[", _definition))


def _try(table: dict[str, tuple[BlockRule, ...]], state: StateBlock, line: int, end: int, silent: bool) -> bool:
    state.env["budget"].spend()
    start = state.bMarks[line] + state.tShift[line]
    for rule in table.get(state.src[start : start + 1], ()):  # noqa: SIM110 (a generator is slower)
        if rule(state, line, end, silent):
            return True
    return False


def _block(state: StateBlock, line: int, end: int, silent: bool) -> bool:
    env, first = state.env, len(state.tokens)
    if state.sCount[line] - state.blkIndent >= 4:
        rules_block.code(state, line, end, silent)
        if env["breaks"]:  # Pasted code must stay in line with the less indented text round it.
            state.tokens[-1].content = state.getLines(line, state.line, state.blkIndent, False)
        return True
    if state.level < MAX_DEPTH and (
        (env["tables"] and _table(state, line, end, silent))
        or _try(_STARTS_BLOCK, state, line, end, silent)
        or (env["underlines"] and rules_block.lheading(state, line, end, silent))
    ):
        return True
    rules_block.paragraph(state, line, end, silent)
    if env["breaks"] and not state.level:
        inline = state.tokens[first + 1]
        inline.content = " " * state.sCount[line] + inline.content
    return True


def _ends_paragraph(state: StateBlock, line: int, end: int, silent: bool) -> bool:
    return _try(_ENDS_QUOTE, state, line, end, True) or (state.env["tables"] and _table(state, line, end, True))


def _ends_quote(state: StateBlock, line: int, end: int, silent: bool) -> bool:
    return _try(_ENDS_QUOTE, state, line, end, True)


def _ends_list(state: StateBlock, line: int, end: int, silent: bool) -> bool:
    return _try(_ENDS_LIST, state, line, end, True)


_STARTS_INLINE = _by_marker(
    ("$\\", inline_maths),
    ("\\", rules.escape),
    ("`", rules_inline.backtick),
    ("_[", rules.literal),
    ("~", rules_inline.strikethrough.tokenize),
    ("*_", rules_inline.emphasis.tokenize),
    ("[", rules_inline.link),
    ("!", rules_inline.image),
    ("<", rules_inline.autolink),
    ("&", rules_inline.entity),
    ("hHwW", rules.bare_link),
)


def _inline(state: StateInline, silent: bool) -> bool:
    state.env["budget"].spend()
    source, start = state.src, state.pos
    for rule in _STARTS_INLINE.get(source[start], ()):
        if rule(state, silent):
            return True
    # A bracket is a step of its own, since that is how the end of a link's label is found.
    stop = start + 1
    if source[start] not in "[]":
        found = rules.MARKUP.search(source, stop, state.posMax)
        stop = found.start() if found else state.posMax
    rules.take_text(state, stop, silent)
    return True
