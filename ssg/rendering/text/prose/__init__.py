"""Markdown to HTML that is safe to publish.

A message longer than `MAX_TEXT` characters or `MAX_LINES` lines, or one that takes the parser more steps than its
size warrants (see `parser`), is shown as it was typed.
"""

import re
from functools import lru_cache
from itertools import accumulate

import msgspec
from markupsafe import Markup

from ssg.rendering.text.characters import clean_prose, escape_text
from ssg.rendering.text.code import highlight
from ssg.rendering.text.prose.backslashes import without_continuations

MAX_TEXT = 500_000
MAX_LINES = 15_000
MAX_JSON_DEPTH = 20
_REMEMBERED_LENGTH = 20_000

_JSON_START = re.compile(r'\s*+(?:\{\s*+"|\[\s*+["{\[])')
_JSON_STRING = re.compile(r'"(?:[^"\\]|\\.)*+"?', re.DOTALL)
_WRAPPED = '<pre class="code wrap" tabindex="0"><code>{}</code></pre>\n'


def markdown(text: str, *, breaks: bool = False, heading_base: int = 2) -> Markup:
    """Render one message. `breaks` keeps line breaks and spacing as typed; `#` becomes `h{heading_base + 1}`."""
    return (_remembered if len(text) <= _REMEMBERED_LENGTH else _render)(text, breaks, heading_base)


def _render(text: str, breaks: bool, heading_base: int) -> Markup:
    text = clean_prose(text)
    if not text.strip():
        return Markup()
    if len(text) <= MAX_TEXT and text.count("\n") < MAX_LINES:
        from ssg.rendering.text.budget import OverBudgetError
        from ssg.rendering.text.prose.blocks import render_blocks

        if not breaks and (data := indented_json(text)):
            return Markup(_WRAPPED.format(highlight(data, language="json")))
        try:
            return Markup(render_blocks(without_continuations(text) if breaks else text, breaks, heading_base))
        except OverBudgetError:
            pass
    return Markup(_WRAPPED.format(escape_text(text)))


def indented_json(text: str) -> str:
    """A message that is nothing but a JSON object or list, with only its spacing changed. Any other gives ""."""
    if not _JSON_START.match(text):
        return ""
    brackets = re.findall(r"[\[\]{}]", _JSON_STRING.sub("", text))
    if max(accumulate(1 if bracket in "[{" else -1 for bracket in brackets)) > MAX_JSON_DEPTH:
        return ""
    try:
        return msgspec.json.format(text, indent=2)
    except msgspec.DecodeError:
        return ""


# A preview renders a growing log again with each new line.
_remembered = lru_cache(maxsize=256)(_render)
