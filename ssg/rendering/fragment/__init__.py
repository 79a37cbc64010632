"""A transcript as elements of someone else's page, and a stylesheet that reaches nothing else on that page.

A page has only one `html`, `body` and `main`, so a fragment has `ssg-html`, `ssg-body` and `ssg-main` in their place.
The theme's rules follow those names, and are all nested in one rule for the fragment's outer element.
"""

import re
from pathlib import Path

from ssg.errors import ThemeError
from ssg.gate import Cleared
from ssg.group import document
from ssg.rendering.assets import ThemeAssets
from ssg.rendering.renderer import Renderer
from ssg.rendering.theme import Theme
from ssg.system.stamps import digest_of

__all__ = ["fragment_css", "to_fragment"]

_STYLES = Path(__file__).with_name("fragment.css")
_COMMENT_OR_STRING = re.compile(r"""/\*.*?\*/|("(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*')""", re.DOTALL)
_SELECTOR_OR_DECLARATION = re.compile(r"[^{};]+\{?")
_PAGE_ELEMENT = re.compile(r"""(?<![\w.#="'-])(html|body|main)(?![\w-])""")
_CANNOT_NEST = re.compile(r"@(?:keyframes|font-face|property|counter-style)\b[^{}]*\{(?:[^{}]++|\{[^{}]*\})*\}")


def to_fragment(cleared: Cleared, theme: Theme, id_prefix: str | None = None) -> str:
    """The theme's `main` and footer. By default its ids start with a digest, so that two can share a page."""
    scope = id_prefix or "ssg-" + digest_of(cleared.transcript, cleared.page)[:8]
    page = Renderer(theme, cleared.settings).single_file(document(cleared, one_page=True, scope=scope))
    main = re.search(r"(?s)<main\b(.*)</main>\s*(<footer\b.*</footer>)?", page)
    if not main:
        raise ThemeError("has no <main> in transcript.html, which a fragment is made from.", theme.folders[0])
    root = re.search(r"<html\b([^<>]*)>", page)
    body = f"<ssg-body><ssg-main{main[1]}</ssg-main>{main[2] or ''}</ssg-body>"
    return f'<div class="ssg-fragment"><ssg-html data-root{root[1] if root else ""}>{body}</ssg-html></div>\n'


def fragment_css(theme: Theme) -> str:
    """The theme's stylesheets, with its fonts and images inside them."""
    css = _COMMENT_OR_STRING.sub(r"\1", ThemeAssets(theme).inline_css)
    for name in re.findall(r"@keyframes\s+([\w-]+)", css):  # These names are the whole page's.
        css = re.sub(rf"(@keyframes\s+|animation(?:-name)?:[^;{{}}]*?)(?<![\w-]){name}(?![\w-])", rf"\1ssg-{name}", css)
    nested = _SELECTOR_OR_DECLARATION.sub(_for_fragment, _CANNOT_NEST.sub("", css))
    frame = _STYLES.read_text(encoding="utf-8")
    return "\n".join([*_CANNOT_NEST.findall(css), frame.replace("/* THEME */", nested)])


def _for_fragment(match: re.Match[str]) -> str:
    if not match[0].endswith("{"):
        return match[0]
    return _PAGE_ELEMENT.sub(r"ssg-\1", match[0]).replace(":root", "[data-root]")
