"""A transcript as a fragment for someone else's page: the single file, within `<iframe srcdoc>`.

Only a frame keeps every theme as it is, with its `rem`, `:root`, media queries, `#` links and security policy. Within
`@scope` the host's rules still apply. A declarative shadow root takes the host's `rem`, has no `#` links, and is not
drawn at all where a script brings the page in, as with MkDocs Material's instant navigation. The price of a frame is
that it cannot grow with what it holds: its height is an estimate, and the reader can drag it.
"""

import re
from html import escape
from pathlib import Path

from msgspec.structs import replace

from ssg.gate import Cleared
from ssg.group import Document, as_document
from ssg.group.view import AgentTurn, Answer, Card, UserTurn
from ssg.rendering.renderer import Renderer
from ssg.rendering.text import plain
from ssg.rendering.theme import Theme

__all__ = ["to_embed"]

MAX_HEIGHT = 720
_STYLES = Path(__file__).with_name("embed.css")
_BOX = (
    "display:block;box-sizing:border-box;height:min(85vh,{}px);margin:1em 0;padding-bottom:12px;overflow:hidden;"
    "resize:vertical;border:1px solid #8886;border-radius:8px;background:#8882"
)
"""A frame takes the pointer for itself, so the grip is in a strip below it."""
_FRAME = "display:block;width:100%;height:100%;margin:0;padding:0;border:0;color-scheme:light dark"
_BASE = '<base href="about:srcdoc">'
"""Without it, a `#` link would load the host's page in the frame. It must come before the policy, which forbids it."""
_START_OF_HEAD = re.compile(r"(?i)(?=<(?:meta|title|link|style|body|main)\b)|\Z")
_OUTSIDE_LINK = re.compile(r"""(?i)<a\b(?=[^<>]*\shref=["']?(?:https?|mailto):)(?![^<>]*\starget=)""")
_MEANS_SOMETHING = re.compile(r"[\t\n\r`$|\\\u2028\u2029]|\{(?=[{%#])")
"""To Markdown, or to a template language that runs before it."""
_PIECE = re.compile(r"(?s).{1,4096}[^\n]*\n?")
"""Whole lines. Escaping a long page at once would hold several copies of it."""


def to_embed(transcript: Cleared | Document, theme: Theme) -> str:
    """One line of HTML, which runs no script and loads nothing."""
    whole = as_document(transcript, one_page=True)
    framed = replace(theme, stylesheets=(*theme.stylesheets, _STYLES), options={**theme.options, "copy_buttons": False})
    page = Renderer(framed, whole.cleared.settings).single_file(whole)
    page = _OUTSIDE_LINK.sub('<a target="_blank"', _START_OF_HEAD.sub(_BASE, page, count=1))
    attributes = {
        "title": plain(whole.header.title),
        "style": _style(_FRAME),
        "sandbox": "allow-popups allow-popups-to-escape-sandbox",
    }
    written = " ".join(f'{name}="{_inert(value)}"' for name, value in attributes.items())
    start = f'<div class="ssg-embed" style="{_style(_BOX.format(_height(whole)))}"><iframe {written} srcdoc="'
    pieces = [_inert(piece[0]) for piece in _PIECE.finditer(page)]
    del page
    return "".join([start, *pieces, '"></iframe></div>\n'])


def _style(rules: str) -> str:
    """They beat the host's. The reset is not important, or it would also beat the height that the reader drags to."""
    return "all:initial;" + ";".join(f"{rule}!important" for rule in rules.split(";"))


def _inert(value: str) -> str:
    return _MEANS_SOMETHING.sub(lambda match: f"&#{ord(match[0])};", escape(value))


def _height(whole: Document) -> int:
    """In pixels: about what the default theme needs with every fold closed, in a column of ordinary width."""
    height = 330 if whole.header.outcome else 230
    for node in whole.rails[0]:
        texts = node.texts if isinstance(node, UserTurn) else ()
        if isinstance(node, AgentTurn):
            texts = [item.text for item in node.shown if isinstance(item, Answer)]
            height += 40 * (len(node.shown) - len(texts) + bool(node.folded))
            height += 200 * sum(isinstance(item, Card) for item in node.shown)
        height += 70 + sum(24 * (len(line) // 80 + 1) for text in texts for line in text.split("\n"))
    return min(height, MAX_HEIGHT)
