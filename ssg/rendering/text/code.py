from markupsafe import Markup, escape
from ssg.rendering.text.console import plain


def highlight(code: str, *, language: str = "", path: str = "") -> Markup:
    return escape(plain(code))


def highlight_lines(code: str, *, language: str = "", path: str = "") -> list[Markup]:
    return [escape(plain(line)) for line in code.split("\n")]
