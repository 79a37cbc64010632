"""markdown-it-py, set up for transcripts.

The first rule of each chain counts the work. A message may take `BASE_STEPS` steps and `STEPS_PER_CHARACTER` for each
character, but no more than `MAX_STEPS`. Quotes and lists nest `MAX_DEPTH` levels deep (a list counts twice), and deeper
markers stay text.
"""

import re
from functools import cache
from typing import Any

from markdown_it import MarkdownIt, rules_block
from markdown_it.rules_block import StateBlock
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token

from ssg.rendering.text import rules
from ssg.rendering.text.budget import Budget
from ssg.rendering.text.maths_rules import display_maths, inline_maths
from ssg.rendering.text.urls import safe_url

BASE_STEPS = 2_000
STEPS_PER_CHARACTER = 3
MAX_STEPS = 150_000
MAX_DEPTH = 24

Env = dict[str, Any]

_BETWEEN_CELLS = re.compile(r"(?<!\\)\|")


def parse_blocks(text: str, breaks: bool) -> tuple[list[Token], Env]:
    """Block tokens, with their inline content still unparsed, and what `parse_inline` needs to know of the message."""
    env = {"breaks": breaks, "budget": Budget(min(BASE_STEPS + STEPS_PER_CHARACTER * len(text), MAX_STEPS))}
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
    parser = _Parser("js-default", {"maxNesting": MAX_DEPTH + 8})
    parser.disable(["html_block", "html_inline", "linkify", "text", "newline", "fragments_join"])
    block, inline = parser.block.ruler, parser.inline.ruler
    # `alt` names the blocks that a rule can end.
    block.before("table", "count", _count, {"alt": ["paragraph", "reference", "blockquote", "list"]})
    block.before("table", "too_deep", _too_deep)
    block.at("table", _table, {"alt": ["paragraph", "reference"]})
    block.at("code", _indented_code)
    block.at("reference", _definition)
    block.before("reference", "maths", display_maths, {"alt": ["paragraph", "reference", "blockquote"]})
    block.at("paragraph", _paragraph)
    inline.before("text", "count", _count)
    inline.before("escape", "maths", inline_maths)
    inline.at("escape", rules.escape)
    inline.before("emphasis", "literal", rules.literal)
    inline.push("bare_link", rules.bare_link)
    inline.push("words", rules.words)
    return parser


def _count(state: StateBlock | StateInline, *_: Any) -> bool:
    state.env["budget"].spend()
    return False


def _too_deep(state: StateBlock, line: int, end: int, silent: bool) -> bool:
    return state.level >= MAX_DEPTH and (
        _indented_code(state, line, end, silent) or _paragraph(state, line, end, silent)
    )


def _table(state: StateBlock, line: int, end: int, silent: bool) -> bool:
    """A table whose last column also takes a row's surplus cells, as when code in it holds a `|`."""
    first = len(state.tokens)
    if not rules_block.table(state, line, end, silent):
        return False
    state.env["budget"].spend((len(state.tokens) - first) // 3)
    row: list[Token] = []
    for token in state.tokens[first:]:
        if token.type == "inline":
            row.append(token)
        elif token.type == "tr_close":
            at = (row[0].map or [line])[0]
            source = state.src[state.bMarks[at] + state.tShift[at] : state.eMarks[at]].strip()
            cells = _BETWEEN_CELLS.split(source.removeprefix("|"))
            row[-1].content = "|".join(cells[len(row) - 1 : None if cells[-1] else -1]).replace("\\|", "|").strip()
            row = []
    return True


def _indented_code(state: StateBlock, line: int, end: int, silent: bool) -> bool:
    """In a prompt, pasted code keeps its whole indent, to stay in line with the less indented text round it."""
    found = rules_block.code(state, line, end, silent)
    if found and state.env["breaks"]:
        state.tokens[-1].content = state.getLines(line, state.line, state.blkIndent, False)
    return found


def _paragraph(state: StateBlock, line: int, end: int, silent: bool) -> bool:
    """In a prompt, a paragraph keeps the indent of its first line."""
    rules_block.paragraph(state, line, end, silent)
    if state.env["breaks"] and not state.level:
        state.tokens[-2].content = " " * state.sCount[line] + state.tokens[-2].content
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
