"""Grouped transcripts to HTML, through a theme.

`Renderer` is imported on first use, so that a build with nothing to do never loads Jinja or Pygments.
"""

from typing import TYPE_CHECKING

from ssg.rendering.theme import Theme, load_theme

if TYPE_CHECKING:
    from ssg.rendering.renderer import Renderer

__all__ = ["Renderer", "Theme", "load_theme"]


def __getattr__(name: str) -> object:
    if name != "Renderer":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from ssg.rendering.renderer import Renderer

    return Renderer
