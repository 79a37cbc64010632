"""Which stars, underscores and tildes start or end emphasis: not those of globs and code, but those in CJK text."""

import re
from unicodedata import east_asian_width

from markdown_it import rules_inline
from markdown_it.rules_inline import StateInline

# Each of these is tried at the start of a run of marks.
_NOT_EMPHASIS = re.compile(
    r"""(?x)
      (?<=/) \*\*?+ (?= / | \.[A-Za-z0-9{] )                        # src/**/a, src/*.py
    | \* (?= \.[A-Za-z0-9{*] )                                      # *.py, a*.log
    | (?<![^\s(\[{"',=!]) \*\*?+ (?= /[^*\n]{0,200}+ (?<=/)\* )     # **/build/**
    | (?<=[A-Za-z0-9]) (?: \*(?=[A-Za-z0-9]) | \*\*(?=\d) )         # a*b, x**2
    """
)
_NOT_A_START = re.compile(
    r"""(?x)
      (?<=[/_.-]) \*++ [^\w`\[("“]                                  # src/**, data-*,
    | (?: (?<=[\])]) | (?<=\\[A-Za-z]) ) \*(?!\*)                   # [a-z]*, \s*
    | (?<=/) _                                                      # pages/_app
    | \* [),;\]}] | (?<=") \*" | (?<=') \*'                         # count(*), "*"
    """
)
# The widths of Chinese, Japanese and Korean characters. Those scripts put no space between punctuation and a word.
_CJK_WIDTHS = {"W", "F", "H"}


def marks(state: StateInline, silent: bool) -> bool:
    """A run of marks as markdown-it reads it, but for what it may start and end."""
    source, start, first = state.src, state.pos, len(state.delimiters)
    if not (rules_inline.emphasis.tokenize(state, silent) or rules_inline.strikethrough.tokenize(state, silent)):
        return False
    before, after = source[start - 1 : start] or " ", source[state.pos : state.pos + 1] or " "
    unspaced = source[start] != "_" and not _CJK_WIDTHS.isdisjoint(map(east_asian_width, before + after))
    ends_label = before == ":" and source[start : state.pos] == "**"  # **Note:**text
    may_close = not _NOT_EMPHASIS.match(source, start)
    may_open = may_close and not _NOT_A_START.match(source, start)
    for delimiter in state.delimiters[first:]:
        delimiter.open = may_open and (delimiter.open or (unspaced and not after.isspace()))
        delimiter.close = may_close and (delimiter.close or ends_label or (unspaced and not before.isspace()))
    return True
