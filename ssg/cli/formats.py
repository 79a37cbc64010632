"""One cleared conversation as one file, in any format."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Literal, NamedTuple

from msgspec.structs import replace

from ssg.cli import console
from ssg.cli.target import is_folder
from ssg.errors import UsageError
from ssg.gate import Cleared

if TYPE_CHECKING:
    from ssg.rendering.markdown import Limit

Format = Literal["html", "markdown", "embed", "json"]

ENDINGS: dict[Format, str] = {"html": ".html", "markdown": ".md", "embed": ".embed.html", "json": ".cleaned.json"}
"""Of the files that the user does not name. No format replaces another, or a log."""
_BY_SUFFIX: dict[str, Format] = {
    "": "html",
    ".html": "html",
    ".htm": "html",
    ".md": "markdown",
    ".markdown": "markdown",
    ".json": "json",
}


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


def format_for(target: str | None, asked_for: Format | None) -> Format:
    """The format that `--format` names, or else the one that the name given to `-o` implies."""
    if not target or is_folder(target):
        return asked_for or "html"
    suffix = Path(target).suffix.lower()
    if suffix == ".pdf":
        raise UsageError("would not be a PDF. Give -o an .html name, and print that page from a browser.", target)
    if kind := asked_for or _BY_SUFFIX.get(suffix):
        return kind
    raise UsageError("does not end in .html, .md or .json. Choose such a name, or add --format.", target)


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
    if "json" in formats:
        from ssg.readers.stored import dumps

        title = cleared.page.title or cleared.transcript.title
        texts["json"] = dumps(replace(cleared.transcript, title=title)).decode()
    return Output(texts, whole.header.title, 0 if "json" in formats else whole.clipped, dropped)
