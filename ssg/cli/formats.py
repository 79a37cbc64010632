"""One cleared conversation as one file, in any format."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from ssg.cli import console
from ssg.gate import Cleared

Format = Literal["html", "markdown", "embed"]


class Output(NamedTuple):
    """A conversation in the formats that were asked for."""

    texts: dict[Format, str]
    title: str
    shortened: int
    """How many outputs and diffs lose their middle."""
    dropped: Sequence[str]
    """What the Markdown leaves out in order to fit."""

    def tell_dropped(self, max_chars: int | None) -> None:
        if self.dropped:
            console.say(f"To fit {max_chars:,} characters, the Markdown leaves out: {', '.join(self.dropped)}.")


def write(cleared: Cleared, formats: Sequence[Format], max_chars: int | None = None) -> Output:
    """`max_chars` is for Markdown."""
    from ssg.group import document
    from ssg.rendering import load_theme

    theme, whole = load_theme(cleared.settings.theme, cleared.settings.theme_options), document(cleared, one_page=True)
    texts: dict[Format, str] = {}
    dropped: Sequence[str] = ()
    if "html" in formats:
        from ssg.rendering import Renderer

        texts["html"] = Renderer(theme, cleared.settings).single_file(whole)
    if "embed" in formats:
        from ssg.rendering.embed import to_embed

        texts["embed"] = to_embed(whole, theme)
    if "markdown" in formats:
        from ssg.rendering.markdown import to_markdown

        texts["markdown"], dropped = to_markdown(whole, max_chars)
    return Output(texts, whole.header.title, whole.clipped, dropped)
