from markupsafe import Markup
from ssg.rendering.text.console import plain


def markdown(text: str, *, breaks: bool = False, heading_base: int = 2) -> Markup:
    from markdown_it import MarkdownIt

    return Markup(MarkdownIt("js-default", {"breaks": breaks}).disable("image").render(plain(text)))
