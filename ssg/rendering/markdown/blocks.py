"""Fences, folds, quotes and list items, which nothing within them can end."""

import re

from ssg.rendering.markdown.spans import MAX_BACKTICKS, Line, html
from ssg.rendering.text.characters import clean_code, escape_text

_QUICK_ACTION = re.compile(r"^/\w+(?!\S)", re.MULTILINE)
"""GitLab obeys a line such as `/merge`, and its older versions can lose track of a fence around one."""


def fence(code: str, language: str = "") -> str:
    code = clean_code(code)
    ticks = max(map(len, re.findall("``+", code)), default=2) + 1
    if ticks > MAX_BACKTICKS or _QUICK_ACTION.search(code.replace("\r", "")):
        return "<pre><code>{}</code></pre>".format(escape_text(code).replace("\n", "&#10;"))
    return f"{'`' * ticks}{language}\n{code}\n{'`' * ticks}"


def fold_edges(summary: Line, *, indented: bool = False) -> tuple[str, str]:
    """Each needs a blank line on both sides. GitHub indents nothing in a fold, so folds within folds need a quote."""
    start, end = f"<details><summary>{html(summary)}</summary>", "</details>"
    return (f"{start}<blockquote>", f"</blockquote>{end}") if indented else (start, end)


def quoted(markdown: str) -> str:
    return "\n".join(f"> {line}" if line else ">" for line in markdown.split("\n"))


def item(markdown: str, marker: str = "-") -> str:
    """An empty one would underline the text above it, which makes a heading."""
    return f"{marker} " + re.sub(r"\n(?=.)", "\n" + " " * (len(marker) + 1), markdown or "&nbsp;")
