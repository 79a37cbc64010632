"""Markdown to HTML that is safe to publish.

A message longer than `MAX_TEXT` characters or `MAX_LINES` lines, or one that takes the parser more steps than its
size warrants (see `parser`), is shown as it was typed.
"""

from functools import lru_cache

from markupsafe import Markup

from ssg.rendering.text.characters import clean_prose, escape_text

MAX_TEXT = 500_000
MAX_LINES = 15_000
_REMEMBERED_LENGTH = 20_000


def markdown(text: str, *, breaks: bool = False, heading_base: int = 2) -> Markup:
    """Render one message. `breaks` keeps line breaks and spacing as typed; `#` becomes `h{heading_base + 1}`."""
    return (_remembered if len(text) <= _REMEMBERED_LENGTH else _render)(text, breaks, heading_base)


def _render(text: str, breaks: bool, heading_base: int) -> Markup:
    text = clean_prose(text)
    if not text.strip():
        return Markup()
    if len(text) <= MAX_TEXT and text.count("\n") < MAX_LINES:
        from ssg.rendering.text.blocks import render_blocks
        from ssg.rendering.text.budget import OverBudgetError

        try:
            return Markup(render_blocks(text, breaks, heading_base))
        except OverBudgetError:
            pass
    return Markup(f'<pre class="code wrap" tabindex="0"><code>{escape_text(text)}</code></pre>\n')


# A preview renders a growing log again with each new line.
_remembered = lru_cache(maxsize=256)(_render)
