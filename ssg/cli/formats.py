"""One cleared conversation as one file, in any format."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Literal, NamedTuple

from ssg.cli import console
from ssg.gate import Cleared

if TYPE_CHECKING:
    from ssg.rendering.markdown import Limit

Format = Literal["html", "markdown", "embed"]


class Output(NamedTuple):
    """A conversation in the formats that were asked for."""

    texts: dict[Format, str]
    title: str
    shortened: int
    """How many outputs and diffs lose their middle."""
    dropped: Sequence[str]
    """What the Markdown leaves out in order to fit."""

    def tell_dropped(self, limit: "Limit | int | None") -> None:
        if self.dropped:
            size = f"{limit:,} characters" if isinstance(limit, int) else limit
            console.say(f"To fit {size}, the Markdown leaves out: {', '.join(self.dropped)}.")


def write(cleared: Cleared, formats: Sequence[Format], limit: "Limit | int | None" = None) -> Output:
    """`limit` is for Markdown."""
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

        texts["markdown"], dropped = to_markdown(whole, limit)
    return Output(texts, whole.header.title, whole.clipped, dropped)
