"""A quick rule for the commonest blocks: a paragraph of one line, and a list whose items have one line each.

It takes them only at the top level, and only where no other rule could read them in another way.
"""

import re

from markdown_it.rules_block import StateBlock

_TEXT = r"(?:[A-Za-z]|`[^`\n|]|\*\*[A-Za-z0-9`])[^\n|]*+"
_PARAGRAPH = re.compile(rf"{_TEXT}(?=\n\n|\n?\Z|\n(?:-|1\.) \S)")
_LIST = re.compile(rf"(?:(?:- {_TEXT}\n?)++|(?:[0-9]{{1,3}}\. {_TEXT}\n?)++)(?=\n*+\Z|\n++[^-\s0-9])")


def one_liners(state: StateBlock, line: int, end: int, silent: bool) -> bool:
    if state.level:
        return False
    if found := _PARAGRAPH.match(state.src, state.bMarks[line]):
        _push_paragraph(state, found[0], hidden=False)
        state.line = line + 1
    elif found := _LIST.match(state.src, state.bMarks[line]):
        items = [item.split(" ", 1) for item in found[0].removesuffix("\n").split("\n")]
        state.env["budget"].spend(3 * len(items))
        _push_list(state, items)
        state.line = line + len(items)
    return bool(found)


def _push_list(state: StateBlock, items: list[list[str]]) -> None:
    """Each item is its marker and its text."""
    first = items[0][0][:-1]
    kind, tag = ("ordered_list", "ol") if first else ("bullet_list", "ul")
    state.push(f"{kind}_open", tag, 1).attrs = {"start": int(first)} if first and int(first) != 1 else {}
    for marker, text in items:
        state.push("list_item_open", "li", 1).info = marker[:-1]
        _push_paragraph(state, text, hidden=True)
        state.push("list_item_close", "li", -1)
    state.push(f"{kind}_close", tag, -1)


def _push_paragraph(state: StateBlock, text: str, *, hidden: bool) -> None:
    state.push("paragraph_open", "p", 1).hidden = hidden
    state.push("inline", "", 0).content = text.rstrip(" \t")
    state.push("paragraph_close", "p", -1).hidden = hidden
