"""One cleared conversation as one file, in any format."""

from typing import Literal

from ssg.cli import console
from ssg.gate import Cleared
from ssg.settings import Settings

Format = Literal["html", "markdown", "embed"]


class Writer:
    """It loads its libraries at once: the scanner is still loading in its thread, and the gate would wait for that."""

    def __init__(self, settings: Settings) -> None:
        from ssg.rendering import load_theme, text

        self._theme = load_theme(settings.theme, settings.theme_options)
        text.warm_up()

    def write(self, cleared: Cleared, format: Format, max_chars: int | None = None) -> str:
        """`max_chars` is for Markdown. What goes to fit it is said."""
        if format == "html":
            from ssg.rendering import Renderer

            return Renderer(self._theme, cleared.settings).single_file(cleared)
        if format == "embed":
            from ssg.rendering.embed import to_embed

            return to_embed(cleared, self._theme)
        from ssg.rendering.markdown import to_markdown

        text, dropped = to_markdown(cleared, max_chars)
        if dropped:
            console.say(f"To fit {max_chars:,} characters, the Markdown leaves out: {', '.join(dropped)}.")
        return text
