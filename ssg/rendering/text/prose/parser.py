"""markdown-it-py, set up for transcripts.

The first rule of each chain counts the work. A message may take `BASE_STEPS` steps and `STEPS_PER_CHARACTER` for each
character, but no more than `MAX_STEPS`. Quotes and lists nest `MAX_DEPTH` levels deep (a list counts twice), and deeper
markers stay text.
"""

import re
from collections.abc import Callable
from functools import cache
from typing import Any

from markdown_it import MarkdownIt, rules_block, rules_inline
from markdown_it.rules_block import StateBlock
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token
from mdit_py_plugins.footnote.index import footnote_def

from ssg.rendering.text.budget import Budget
from ssg.rendering.text.prose import emphasis, fences, rules, tables, tags
from ssg.rendering.text.prose.footnotes import Footnotes
from ssg.rendering.text.prose.maths_rules import display_maths, inline_maths
from ssg.rendering.text.urls import safe_url

BASE_STEPS = 2_000
STEPS_PER_CHARACTER = 3
MAX_STEPS = 150_000
MAX_DEPTH = 24

Env = dict[str, Any]
_BlockRule = Callable[[StateBlock, int, int, bool], bool]

_UNDERLINE = re.compile(r"\n[ \t>]*+(?:=++|-++)[ \t]*+(?:\n|\Z)")

_INLINE_RULES = {
    "$": (inline_maths,),
    "\\": (inline_maths, rules.backslash),
    "`": (rules_inline.backtick,),
    "_": (rules.literal, emphasis.marks),
    "*": (emphasis.marks,),
    "~": (emphasis.marks,),
    "[": (rules.literal, rules.footnote_mention, rules_inline.link),
    "!": (rules_inline.image,),
    "<": (rules_inline.autolink, tags.line_break, tags.tag),
    "&": (rules_inline.entity,),
    **dict.fromkeys("hHwW", (rules.bare_link,)),
}
"""By the character that their markup starts with, in the order in which they are tried."""


def parse_blocks(text: str, breaks: bool) -> tuple[list[Token], Env]:
    """Block tokens, with their inline content still unparsed, and what `parse_inline` needs to know of the message."""
    budget = Budget(min(BASE_STEPS + STEPS_PER_CHARACTER * len(text), MAX_STEPS))
    env: Env = {"breaks": breaks, "budget": budget, "in_cell": False, "diagrams": 0}
    env["has_underline"] = bool(_UNDERLINE.search(text))
    parser, source = _parser(), tables.hide_pipes(text)
    tokens = parser.block.parse(source, parser, env, []) or []
    if source != text:
        tables.restore_pipes(tokens)
    if "</" in text:
        tags.pair_folds(tokens)
    labels = (token.meta["label"] for token in tokens if token.type == "footnote_reference_open")
    env["notes"] = Footnotes(f"{breaks} {text}", labels)
    return tokens, env


def parse_inline(text: str, env: Env) -> list[Token]:
    if text and not rules.MARKUP.search(text):
        env["budget"].spend()
        return [Token("text", "", 0, content=text)]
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
    parser.disable(["blockquote", "hr", "heading", "html_block", "fragments_join"])
    block, inline = parser.block.ruler, parser.inline.ruler
    # `alt` names the blocks that a rule can end.
    ends_text = ["paragraph", "reference", "blockquote"]
    block.before("table", "count", _count, {"alt": [*ends_text, "list"]})
    block.before("table", "too_deep", _too_deep)
    block.at("table", tables.table, {"alt": ["paragraph", "reference"]})
    block.at("code", _indented_code)
    ending_lists = {"`~": fences.fence, ">": rules_block.blockquote, "*-_": rules_block.hr}
    block.at("fence", _by_first_character(ending_lists), {"alt": [*ends_text, "list"]})
    others = {"*-+0123456789": rules_block.list_block, "#": rules_block.heading, "$\\": display_maths}
    block.at("list", _by_first_character(others | {"<": tags.fold_edge}), {"alt": ends_text})
    block.before("reference", "footnote", _by_first_character({"[": _footnote}), {"alt": ["paragraph", "reference"]})
    block.at("reference", _by_first_character({"[": _definition}))
    block.at("lheading", _underlined_heading)
    block.at("paragraph", _paragraph)
    inline.at("text", _inline)
    inline.enableOnly("text")
    parser.inline.ruler2.push("pair_tags", tags.pair_tags)
    return parser


def _by_first_character(rules: dict[str, _BlockRule]) -> _BlockRule:
    """Several rules as one, each under the characters that its block can start with. Most lines start none."""
    table = {character: rule for characters, rule in rules.items() for character in characters}

    def chosen(state: StateBlock, line: int, end: int, silent: bool) -> bool:
        start = state.bMarks[line] + state.tShift[line]
        rule = table.get(state.src[start : start + 1])
        return rule is not None and rule(state, line, end, silent)

    return chosen


def _inline(state: StateInline, silent: bool) -> bool:
    """Text up to the next markup, or that markup."""
    state.env["budget"].spend()
    if rules.words(state, silent):
        return True
    return any(rule(state, silent) for rule in _INLINE_RULES.get(state.src[state.pos], ()))


def _count(state: StateBlock, *_: Any) -> bool:
    state.env["budget"].spend()
    return False


def _too_deep(state: StateBlock, line: int, end: int, silent: bool) -> bool:
    return state.level >= MAX_DEPTH and (
        _indented_code(state, line, end, silent) or _paragraph(state, line, end, silent)
    )


def _indented_code(state: StateBlock, line: int, end: int, silent: bool) -> bool:
    """In a prompt, pasted code keeps its whole indent, to stay in line with the less indented text round it."""
    found = rules_block.code(state, line, end, silent)
    if found and state.env["breaks"]:
        state.tokens[-1].content = state.getLines(line, state.line, state.blkIndent, False)
    return found


def _underlined_heading(state: StateBlock, line: int, end: int, silent: bool) -> bool:
    """The rule reads each paragraph to its end, which is in vain where no line could be an underline."""
    return state.env["has_underline"] and rules_block.lheading(state, line, end, silent)


def _paragraph(state: StateBlock, line: int, end: int, silent: bool) -> bool:
    """In a prompt, a paragraph keeps the indent of its first line."""
    rules_block.paragraph(state, line, end, silent)
    if state.env["breaks"] and not state.level:
        state.tokens[-2].content = " " * state.sCount[line] + state.tokens[-2].content
    return True


def _footnote(state: StateBlock, line: int, end: int, silent: bool) -> bool:
    """A footnote, which stands within no other block."""
    return (silent or not state.level) and footnote_def(state, line, end, silent)


def _definition(state: StateBlock, line: int, end: int, silent: bool) -> bool:
    """A link reference definition, which works as usual and also stays on the page."""
    references = state.env.setdefault("references", {})
    known = len(references)
    if not rules_block.reference(state, line, end, silent):
        return False
    if len(references) > known and not safe_url(references[next(reversed(references))]["href"]):
        references.popitem()  # More likely a remark, such as `[warning]: deprecated`.
        return False
    state.push("definition", "p", 0).content = state.getLines(line, state.line, state.blkIndent, False).strip()
    return True
